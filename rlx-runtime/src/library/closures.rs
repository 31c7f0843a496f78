//! Closures that are stored as `dyn Fn` or `dyn FnMut`. Their shadow is the callback of the closure inside.

#![allow(
    coherence_leak_check,
    reason = "a closure that takes any reference is of another type than one that takes a `T`"
)]

use super::declare::twin;
use crate::call::{
    Arguments, ByMut, ByRef, Callback, Inherent, Input, Invocation, Invoked, Method, NoBack, Role, Site,
    StoredCallback, Swept, check_rule, invoke,
};
use crate::flag::Flag;
use crate::key::key;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::Shadow;
use crate::tangent::{Differentiable, ShadowOf, constant_shadow};

/// The type that a pointer has to become.
pub struct Expected<T>(core::marker::PhantomData<fn(T) -> T>);

impl<T> Clone for Expected<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Expected<T> {}

impl<T> Expected<T> {
    /// One whose type may be left to inference.
    pub const NEW: Self = Self(core::marker::PhantomData);

    /// Stands for the pointer in code that never runs.
    pub fn value(self) -> T {
        unreachable!()
    }

    /// Lets Rust coerce `pointer`.
    #[inline(always)]
    pub fn coerced(self, pointer: T) -> T {
        pointer
    }
}

/// Lets Rust coerce a `pointer` that no derivative reaches.
#[inline(always)]
pub fn expected<T>(_: Expected<T>, pointer: T) -> T {
    pointer
}

/// A closure that has just been boxed.
#[inline(always)]
pub fn stored<T>(closure: T) -> T {
    closure
}

twin!(stored);
super::declare::by_name!(stored);

impl stored {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Differentiable<ShadowShape = StoredCallback<()>>, M: Mode>(
        self,
        _: Site<()>,
        _: Tape<M>,
        (closure,): (T,),
        (callback, ()): (Input<impl Role, Callback<M>>, ()),
    ) -> Swept<T, M, NoBack> {
        (closure, (StoredCallback(callback.shadow), NoBack))
    }
}

/// Calls a closure, which may be a constant without a rule unless an argument `is_active`.
#[inline(always)]
pub(super) fn call<A: Arguments<M>, R: Differentiable, M: Mode>(
    tape: Tape<M>,
    (StoredCallback(callback), is_active): (StoredCallback<M>, bool),
    (arguments, shadows): (A, A::Shadows),
    closure: impl FnOnce(A) -> R,
) -> Invocation<A, R, M> {
    if is_active || callback.has_rule() {
        return invoke(tape, callback, (arguments, shadows), closure);
    }
    let value = closure(arguments);
    let shadow = constant_shadow(tape, &value);
    (value, (shadow, Invoked::NOTHING))
}

/// The rule of a call of the closures with the signature number `N`.
#[derive(Clone, Copy)]
pub struct Calls<const N: u8, const MUTATES: bool>;

macro_rules! list {
    (type) => { () };
    (type $head:ty $(, $tail:ty)*) => { ($head, list!(type $($tail),*)) };
    () => { () };
    ($head:ident $($tail:ident)*) => { ($head, list!($($tail)*)) };
}

macro_rules! signatures {
    ($($number:literal $generics:tt $parameters:tt;)*) => {$(
        signatures!(@ $number false Fn ByRef [] $generics $parameters);
        signatures!(@ $number true FnMut ByMut [mut] $generics $parameters);
    )*};
    (
        @ $number:literal $mutates:literal $trait:ident $takes:ident [$($mut:tt)?] [$($generics:tt)*]
        ($($value:ident $input:ident $role:ident: $ty:ty as $passed:ty),*)
    ) => {
        crate::__passes_through!(pointers ['f, R, $($generics)*] dyn $trait($($ty),*) -> R + 'f, StoredCallback<()>);

        impl<'f, R, $($generics)*> Method<{ key("__rlx_call") }, Inherent, Calls<$number, $mutates>, $takes, dyn $trait($($ty),*) -> R + 'f> for () {
            const RULE: Calls<$number, $mutates> = Calls;
        }

        impl Calls<$number, $mutates> {
            /// The forward sweep.
            #[inline(always)]
            #[allow(clippy::type_complexity, clippy::extra_unused_lifetimes)]
            pub fn sweep<'a, R: Differentiable, $($generics)* M: Mode, F: Role $(, $role: Role)*>(
                self,
                _: Site<()>,
                tape: Tape<M>,
                (closure, $($value,)*): (&$($mut)? (dyn $trait($($ty),*) -> R + '_), $($passed,)*),
                (callback, list!($($input)*)): (Input<F, StoredCallback<M>>, list!(type $(Input<$role, ShadowOf<$passed, M>>),*)),
            ) -> Swept<R, M, Invoked<list!(type $(ShadowOf<$passed, M>),*), ShadowOf<R, M>, M>>
            where
                $($passed: Differentiable,)*
            {
                const { check_rule(F::Active::ON || !(false $(|| $role::Active::ON)*)) };
                let callback = if F::Active::ON { callback.shadow } else { Shadow::ZERO };
                $(let $input = $input.or_constant(tape, &$value);)*
                let is_active = false $(|| $role::Active::ON)*;
                call(tape, (callback, is_active), (($($value,)*), list!($($input)*)), |($($value,)*)| closure($($value),*))
            }
        }
    };
}

signatures! {
    0 [] ();
    1 [A,] (a da FA: A as A);
    2 [A: ?Sized,] (a da FA: &A as &'a A);
    3 [A, B,] (a da FA: A as A, b db FB: B as B);
    4 [A: ?Sized, B,] (a da FA: &A as &'a A, b db FB: B as B);
    5 [A, B: ?Sized,] (a da FA: A as A, b db FB: &B as &'a B);
    6 [A: ?Sized, B: ?Sized,] (a da FA: &A as &'a A, b db FB: &B as &'a B);
    7 [A: ?Sized, B: ?Sized,] (a da FA: &A as &'a A, b db FB: &mut B as &'a mut B);
    8 [A, B, C,] (a da FA: A as A, b db FB: B as B, c dc FC: C as C);
    9 [A, B: ?Sized, C: ?Sized,] (a da FA: A as A, b db FB: &B as &'a B, c dc FC: &mut C as &'a mut C);
}
