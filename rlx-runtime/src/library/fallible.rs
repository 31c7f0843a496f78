//! Methods of `Option` and `Result`. The payload of an `Err` has no shadow.

use core::fmt::Debug;
use core::marker::PhantomData;

use super::backs::{Chosen, Loaded, Offered, Replaced, Unwrapped, Zipped};
use super::clone::clone_of;
use super::control::HarmlessError;
use super::declare::{answer, methods, view};
use crate::call::NoBack;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Payload, Ptr, Route, Shadow, coerce};
use crate::tangent::{Differentiable, Digest, ShadowOf};

type Copied<S> = (Payload<S>, Loaded<S, true>);

/// The shadow of an optional `copy` of what `reference` points to.
#[inline(always)]
fn copy_of<T: Differentiable + Clone, M: Mode>(
    tape: Tape<M>,
    (original, copy): (Digest, Option<&T>),
    reference: Payload<Ptr<ShadowOf<T, M>>>,
) -> Copied<ShadowOf<T, M>> {
    let (shadow, back) = match copy {
        Some(copy) => clone_of(tape, (original, copy), reference.0),
        None => (Shadow::ZERO, Loaded { place: Ptr::ZERO, route: Route::NONE }),
    };
    (Payload(shadow), back)
}

/// The digest of the payload, if there is one.
#[inline(always)]
fn digest_of<'a, P: Differentiable + 'a>(optional: impl IntoIterator<Item = &'a P>) -> Digest {
    optional.into_iter().next().map_or(Digest::of(&()), Digest::of)
}

/// The methods that both types have. `$error` is the parameter that only `Result` has.
macro_rules! common {
    ($kind:ident $(<$error:ident>)?, $is_full:ident, $is_empty:ident) => {
        methods! {
            impl [T: Differentiable $(, $error)?] Inherent for $kind<T $(, $error)?>, |tape|

            ByRef fn $is_full(this: &$kind<T $(, $error)?> => _) -> bool, NoBack {
                answer(this.$is_full())
            }

            ByRef fn $is_empty(this: &$kind<T $(, $error)?> => _) -> bool, NoBack {
                answer(this.$is_empty())
            }

            ByValue fn unwrap(this: $kind<T $(, $error)?> => input) -> T, Unwrapped<ShadowOf<T, M>, false>
            where [$($error: Debug)?] {
                (this.unwrap(), (input.shadow.0, Unwrapped(PhantomData)))
            }

            ByValue fn expect(this: $kind<T $(, $error)?> => input, message: &str)
                -> T, Unwrapped<ShadowOf<T, M>, false>
            where [$($error: Debug)?] {
                (this.expect(message), (input.shadow.0, Unwrapped(PhantomData)))
            }

            ByValue fn unwrap_or(this: $kind<T $(, $error)?> => input, default: T => defaults)
                -> T, Chosen<ShadowOf<T, M>, false>
            {
                let full = this.$is_full();
                let shadow = if full { input.or_constant(tape, &this).0 } else { defaults.or_constant(tape, &default) };
                (this.unwrap_or(default), (shadow, Chosen { full, shadow: PhantomData }))
            }

            ByRef fn as_ref(this: &'a $kind<T $(, $error)?> => input) -> $kind<&'a T $(, &'a $error)?>, NoBack {
                view(this.as_ref(), Payload(input.shadow.payload()))
            }

            ByMut fn as_mut(this: &'a mut $kind<T $(, $error)?> => input)
                -> $kind<&'a mut T $(, &'a mut $error)?>, NoBack
            {
                view(this.as_mut(), Payload(input.shadow.payload()))
            }
        }

        copies!(shared [] $kind $($error)?);
        copies!(mutable [mut] $kind $($error)?);
    };
}

/// `copied` and `cloned`, which std has for both kinds of reference.
macro_rules! copies {
    ($module:ident [$($mut:tt)?] $kind:ident $($error:ident)?) => {
        mod $module {
            use super::*;

            methods! {
                impl [T: Differentiable $(, $error)?] Inherent for $kind<&$($mut)? T $(, $error)?>, |tape|

                ByValue fn copied(this: $kind<&$($mut)? T $(, $error)?> => input)
                    -> $kind<T $(, $error)?>, Loaded<ShadowOf<T, M>, true>
                where [T: Copy] {
                    let (digest, copy) = (digest_of(&this), this.copied());
                    let swept = copy_of(tape, (digest, copy.iter().next()), input.shadow);
                    (copy, swept)
                }

                ByValue fn cloned(this: $kind<&$($mut)? T $(, $error)?> => input)
                    -> $kind<T $(, $error)?>, Loaded<ShadowOf<T, M>, true>
                where [T: Clone] {
                    let (digest, copy) = (digest_of(&this), this.cloned());
                    let swept = copy_of(tape, (digest, copy.iter().next()), input.shadow);
                    (copy, swept)
                }
            }
        }
    };
}

mod option {
    use super::*;

    common!(Option, is_some, is_none);

    macro_rules! as_deref {
        ($($pointer:ty => $target:ty),*) => {$(
            const _: () = {
                methods! {
                    impl [T: Differentiable] Inherent for Option<$pointer>, |_|

                    ByRef fn as_deref(this: &'a Option<$pointer> => input) -> Option<&'a $target>, NoBack {
                        let target = if this.is_some() { coerce(input.shadow.payload()) } else { Shadow::ZERO };
                        view(this.as_deref(), Payload(target))
                    }
                }
            };
        )*};
    }

    as_deref!(alloc::vec::Vec<T> => [T], alloc::boxed::Box<T> => T);

    methods! {
        impl [T: Differentiable] Inherent for Option<T>, |tape|

        ByValue fn ok_or[E](this: Option<T> => input, error: E) -> Result<T, E>, Unwrapped<ShadowOf<T, M>, true> {
            (this.ok_or(error), (input.shadow, Unwrapped(PhantomData)))
        }

        ByValue fn or(this: Option<T> => input, other: Option<T> => others) -> Option<T>, Chosen<ShadowOf<T, M>, true> {
            let full = this.is_some();
            let shadow = if full { input.or_constant(tape, &this) } else { others.or_constant(tape, &other) };
            (this.or(other), (shadow, Chosen { full, shadow: PhantomData }))
        }

        ByValue fn xor(this: Option<T> => input, other: Option<T> => others)
            -> Option<T>, Chosen<ShadowOf<T, M>, true> {
            let full = this.is_some();
            let shadow = if full { input.or_constant(tape, &this) } else { others.or_constant(tape, &other) };
            (this.xor(other), (shadow, Chosen { full, shadow: PhantomData }))
        }

        ByValue fn and[U: Differentiable](this: Option<T> => _, other: Option<U> => others)
            -> Option<U>, Chosen<ShadowOf<U, M>, true>
        {
            let shadow = others.or_constant(tape, &other);
            (this.and(other), (shadow, Chosen { full: false, shadow: PhantomData }))
        }

        ByValue fn zip[U: Differentiable](this: Option<T> => input, other: Option<U> => others)
            -> Option<(T, U)>, Zipped<ShadowOf<T, M>, ShadowOf<U, M>>
        {
            let shadow = Payload((input.or_constant(tape, &this).0, others.or_constant(tape, &other).0));
            (this.zip(other), (shadow, Zipped(PhantomData)))
        }

        ByMut fn take(this: &mut Option<T> => input) -> Option<T>, Replaced<ShadowOf<T, M>, true> {
            let (taken, shadow) = (this.take(), input.shadow.read());
            input.shadow.write(Shadow::ZERO);
            (taken, (shadow, Replaced(input.shadow.payload())))
        }

        ByMut fn replace(this: &mut Option<T> => input, value: T => values)
            -> Option<T>, Replaced<ShadowOf<T, M>, true>
        {
            let (place, new) = (input.or_constant(tape, &this), values.or_constant(tape, &value));
            let (old, shadow) = (this.replace(value), place.read());
            place.write(Payload(new));
            (old, (shadow, Replaced(place.payload())))
        }
    }
}

methods! {
    impl [T: Differentiable] Inherent for Option<Option<T>>, |_|

    ByValue fn flatten(this: Option<Option<T>> => input) -> Option<T>, Unwrapped<Payload<ShadowOf<T, M>>, false> {
        (this.flatten(), (input.shadow.0, Unwrapped(PhantomData)))
    }
}

mod result {
    use super::*;

    common!(Result<E>, is_ok, is_err);

    methods! {
        impl [T: Differentiable, E] Inherent for Result<T, E>, |tape|

        ByValue fn ok(this: Result<T, E> => input) -> Option<T>, Unwrapped<ShadowOf<T, M>, true> {
            (this.ok(), (input.shadow, Unwrapped(PhantomData)))
        }

        // Without these bounds, a `Result` whose `T` holds no number would pass for a constant.
        ByValue fn err(this: Result<T, E> => _) -> Option<E>, NoBack where [E: HarmlessError] {
            answer(this.err())
        }

        ByValue fn unwrap_err(this: Result<T, E> => _) -> E, NoBack where [T: Debug, E: HarmlessError] {
            answer(this.unwrap_err())
        }

        ByValue fn expect_err(this: Result<T, E> => _, message: &str) -> E, NoBack where [T: Debug, E: HarmlessError] {
            answer(this.expect_err(message))
        }

        ByValue fn or[F](this: Result<T, E> => input, other: Result<T, F> => others)
            -> Result<T, F>, Chosen<ShadowOf<T, M>, true>
        {
            let full = this.is_ok();
            let shadow = if full { input.or_constant(tape, &this) } else { others.or_constant(tape, &other) };
            (this.or(other), (shadow, Chosen { full, shadow: PhantomData }))
        }
    }
}

methods! {
    impl [] Inherent for bool, |tape|

    ByValue fn then_some[T: Differentiable](this: bool => _, value: T => input) -> Option<T>, Offered<ShadowOf<T, M>> {
        (this.then_some(value), (Payload(input.shadow), Offered(this, PhantomData)))
    }
}
