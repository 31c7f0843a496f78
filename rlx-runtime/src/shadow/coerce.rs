//! Rust's implicit coercions, applied to shadows.

use super::{Boxed, Buffer, Link, Nil, Opaque, Ptr, Shadow, Slice, Tracked};

/// A shadow whose value can coerce to a type with the shadow `To`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow the implicit conversion of this value",
    label = "converted here",
    note = "write the conversion out, for example `&**value` or `&value[..]`"
)]
pub trait Coerce<To>: Shadow {
    /// The converted shadow, or `None` for a constant, whose shadow is built from the value instead.
    fn coerce(self) -> Option<To>;
}

/// Converts a link.
#[inline]
pub fn coerce<To: Shadow>(from: impl Coerce<To>) -> To {
    from.coerce().unwrap_or(To::ZERO)
}

/// What the shadow of a constant can become. Where a callee takes any shadow, this settles which.
pub trait Vacant {}

impl<S: Tracked> Vacant for S {}

impl<To: Vacant> Coerce<To> for Opaque {
    #[inline]
    fn coerce(self) -> Option<To> {
        None
    }
}

macro_rules! coercions {
    ($([$($generics:tt)*] $from:ty => $to:ty = |$link:pat_param| $converted:expr;)*) => {$(
        impl<$($generics)*> Coerce<$to> for $from {
            #[inline]
            fn coerce(self) -> Option<$to> {
                let $link = self;
                Some($converted)
            }
        }
    )*};
}

coercions! {
    [S: Tracked] S => S = |same| same;
    [] Ptr<Nil> => Nil = |_| Nil;
    [S: Tracked] Ptr<Ptr<S>> => Ptr<S> = |link| link.read();
    [S: Tracked] Ptr<Ptr<Ptr<S>>> => Ptr<S> = |link| link.read().read();
    [S: Tracked] Boxed<S> => Ptr<S> = |boxed| boxed.0;
    [S: Tracked] Ptr<Boxed<S>> => Ptr<S> = |link| link.read().0;
    [S: Tracked] Ptr<Ptr<Boxed<S>>> => Ptr<S> = |link| link.read().read().0;
    [S: Tracked] Ptr<Slice<S>> => Slice<S> = |link| link.read();
    [S: Tracked] Ptr<Ptr<Slice<S>>> => Slice<S> = |link| link.read().read();
    [S: Tracked] Ptr<Buffer<S>> => Slice<S> = |link| link.read().items;
    [S: Tracked] Ptr<Ptr<Buffer<S>>> => Slice<S> = |link| link.read().read().items;
    [S: Tracked] Ptr<Ptr<Ptr<Buffer<S>>>> => Slice<S> = |link| link.read().read().read().items;
    [S: Tracked, const N: usize] Ptr<[S; N]> => Slice<S> = |link| link.items();
    [S: Tracked, const N: usize] Boxed<[S; N]> => Buffer<S> = |boxed| Buffer { items: boxed.0.items(), capacity: N };
}

/// Has no value. As a second choice for every shadow, it keeps inference from choosing the target before
/// the callee has.
#[derive(Clone, Copy)]
pub enum Undecided {}

#[diagnostic::do_not_recommend]
impl<S: Tracked> Coerce<Undecided> for S {
    fn coerce(self) -> Option<Undecided> {
        None
    }
}
