//! Shadows that hold nothing, and the refusal to turn a derivative into one.

use super::{Coerce, Shape, Tracked};
use crate::flag::No;
use crate::scalar::mode::Mode;

/// The shadow of an integer, a `bool`, a `char` or a string.
#[derive(Clone, Copy)]
pub struct Nil;

crate::__shadow_of_parts!([] Nil, [], No, Nil,);

impl Shape for Nil {
    type In<M: Mode> = Nil;
}

/// Makes a unit struct a shadow, and its own link.
macro_rules! holds_nothing {
    ($name:ident) => {
        impl $crate::shadow::Shadow for $name {
            const ZERO: Self = $name;
            const NUMBERS: bool = false;
            const LINKS: bool = false;
            type Varies = $crate::flag::No;
            type Indirect = $crate::flag::No;
            type Link = Self;

            #[inline]
            fn add(&mut self, _: &Self) {}

            #[inline]
            fn assign(&mut self, _: &Self) {}

            #[inline]
            fn clear(&mut self) {}

            #[inline]
            fn link(_: $crate::shadow::Ptr<Self>) -> Self {
                $name
            }
        }

        impl $crate::shadow::Vacant for $name {}

        impl $crate::shadow::Link for $name {
            type Target = Self;

            #[inline]
            fn place(self) -> $crate::shadow::Ptr<Self> {
                $crate::shadow::Shadow::ZERO
            }
        }
    };
}

pub(crate) use holds_nothing;

/// Declares a marker that only a shadow without numbers coerces to, with the error for any other.
macro_rules! untracked {
    ($(#[$doc:meta])* $name:ident, $allowed:ident, $message:literal, $label:literal, $note:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name;

        holds_nothing!($name);

        /// Holds for the flag of a shadow that carries no derivative.
        #[diagnostic::on_unimplemented(message = $message, label = $label, note = $note)]
        pub trait $allowed {}

        #[diagnostic::do_not_recommend]
        impl $allowed for No {}

        impl<S: Tracked<Varies: $allowed>> Coerce<$name> for S {
            #[inline]
            fn coerce(self) -> Option<$name> {
                Some($name)
            }
        }
    };
}

untracked!(
    /// The shadow of a value that is known to be constant: a skipped field, or a type without a tangent.
    Opaque,
    FitsUntrackedPlace,
    "this value depends on an input, but is stored where its derivative would be lost",
    "the destination has no tangent",
    "add `#[derive(Differentiable)]` to its type or remove `#[differentiable(skip)]` from the field; or wrap the value in `rlx_ad::constant(..)`"
);

untracked!(
    /// What a callee takes for a parameter that it holds constant.
    Fixed,
    FitsConstantParameter,
    "this argument depends on an input, but the callee holds its parameter constant",
    "its derivative would be lost",
    "add the parameter to the callee's `#[differentiate(wrt(..))]`, or wrap the argument in `rlx_ad::constant(..)`"
);

untracked!(
    /// What a callee without a derivative takes for every parameter.
    NoRule,
    FitsPlainCall,
    "this value depends on an input, but is passed to a function or method that has no derivative",
    "its derivative would be lost",
    "put #[differentiate] on the callee or its `impl` block; if it is not yours, call it in a function that has a custom rule, such as `#[differentiate(slopes(x = ..))]`"
);

untracked!(
    /// What a value of a type that is not `Differentiable` takes for its parts.
    Underived,
    FitsUnderivedType,
    "this value depends on an input, but goes into a type that has no tangent",
    "its derivative would be lost",
    "add `#[derive(Differentiable)]` to that type, or wrap the value in `rlx_ad::constant(..)`"
);

/// Compiles only if `shadow` carries no derivative.
#[inline]
pub fn refuse(_shadow: impl Coerce<NoRule>) {}

/// The link to a place that can take an update by a value with the shadow `Source`. An untracked one takes no derivative.
pub trait Updated<Source>: Sized {
    /// Compiles only if so.
    #[inline]
    fn by(self, _tracked: bool, _source: Source) {}
}

impl<L: Tracked, Source> Updated<Source> for L {}

impl<Source: Coerce<Opaque>> Updated<Source> for Opaque {}
