//! The shadow of a decomposition whose factors are public fields.
//!
//! Where values repeat, the vectors jump, although what is made of them may be smooth. No slope for the vectors gives
//! that the right derivative, so the shadow refuses to lend them out.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::offset_of;

use super::formulas::spectral::{has_null_space, repeat};
use crate::flag::Yes;
use crate::key::key;
use crate::scalar::mode::{Mode, order};
use crate::shadow::{Fields, Leaf, Link, Ptr, Shadow, Shape, Slice, Tracked};
use crate::tangent::Floating;

/// Whether the vectors have a derivative.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub enum Ties {
    /// They have.
    None = 0,
    /// They have not, and the factors are still those of the matrix.
    Sealed,
    /// They have not, and the values may have been changed.
    Opened,
    /// They have not, and zeros among the values have none of the order that is asked for.
    Deficient,
}

/// Lets data be part of a shadow. It counts as a link that may lead to numbers, so that every mode reads it and hands it on.
macro_rules! notes {
    ($([$($generics:tt)*] $ty:ty = $zero:expr, |$this:pat_param| $words:expr;)*) => {$(
        impl<$($generics)*> Tracked for $ty {}

        impl<$($generics)*> Shadow for $ty {
            const ZERO: Self = $zero;
            const NUMBERS: bool = false;
            const LINKS: bool = true;
            type Varies = $crate::flag::Yes;
            type Indirect = $crate::flag::No;
            type Link = $crate::shadow::Ptr<Self>;

            fn add(&mut self, _: &Self) {}

            fn assign(&mut self, other: &Self) {
                *self = *other;
            }

            fn clear(&mut self) {}

            fn link(place: Self::Link) -> Self::Link {
                place
            }

            fn describe_links(&self, key: &mut alloc::vec::Vec<usize>) {
                let $this = *self;
                key.extend($words);
            }
        }
    )*};
}

notes!([] Ties = Self::None, |ties| [ties as usize];);

impl Ties {
    /// Panics unless the vectors have a derivative.
    #[track_caller]
    pub(crate) fn check(self) {
        assert!(
            self == Self::None,
            "#[differentiate] cannot follow eigenvectors or singular vectors where their values repeat, or where singular values \
             are zero: use `rlx_ad::symmetric_function`, or `polar` or `pseudo_inverse` on the matrix"
        );
    }

    /// After the values have been lent out.
    pub(crate) fn opened(self) -> Self {
        if self == Self::Sealed { Self::Opened } else { self }
    }

    /// Panics unless the values have a derivative.
    #[track_caller]
    pub(crate) fn check_values(self) {
        assert!(
            self != Self::Deficient,
            "#[differentiate] has no second derivative of singular values that are zero: use the eigenvalues of `m.tr_mul(&m)`, \
             or `pseudo_inverse` on the matrix"
        );
    }

    /// Those of a matrix of the size `dims` with these singular values, in the mode `M`.
    pub(crate) fn of_singular<T: Floating, M: Mode>(values: impl Iterator<Item = T>, dims: (usize, usize)) -> Self {
        let values = Vec::from_iter(values);
        match has_null_space(&values, dims) {
            true if order::<M>() >= 2 => Self::Deficient,
            false if !repeat(&values) => Self::None,
            _ => Self::Sealed,
        }
    }
}

/// The shadows `P` of the values and the vectors. With [`Ties`], it may also lead to leaves `S` for the whole matrix.
#[derive(Clone, Copy)]
pub struct Factors<P, S> {
    pub(crate) parts: P,
    pub(crate) whole: Slice<S>,
    pub(crate) ties: Ties,
}

crate::__shadow_of_parts!([P: Tracked, S: Tracked] Factors<P, S>, [], Yes,
    Factors { parts: P::ZERO, whole: Shadow::ZERO, ties: Ties::None }, parts: P, whole: Slice<S>, ties: Ties);

/// Its shape.
pub struct Factored<P, T>(PhantomData<(P, T)>);

impl<P: Shape, T: Floating> Shape for Factored<P, T> {
    type In<M: Mode> = Factors<P::In<M>, Leaf<T, M>>;
}

impl<P: Tracked, S: Tracked> Ptr<Factors<P, S>> {
    /// The values and the vectors, whether or not these have a derivative.
    pub(crate) fn parts(self) -> Ptr<P> {
        self.project(offset_of!(Factors<P, S>, parts), |it| &it.parts)
    }

    pub(crate) fn ties(self) -> Ties {
        if self.is_null() { Ties::None } else { self.project(offset_of!(Factors<P, S>, ties), |it| &it.ties).read() }
    }
}

macro_rules! tuples {
    ($($name:ident $all:ty: $($part:ident $at:tt)*;)*) => {$(
        impl<$($part: Tracked),*> Ptr<$all> {
            /// The place of each part.
            pub(crate) fn $name(self) -> ($(Ptr<$part>,)*) {
                ($(self.project(offset_of!($all, $at), |it| &it.$at),)*)
            }
        }
    )*};
}

tuples!(pair (A, B): A 0 B 1; triple (A, B, C): A 0 B 1 C 2;);

macro_rules! fields {
    (@ [$($all:ident)*] $name:ident $at:tt $part:ident) => {
        impl<const VARIANT: u64, S: Tracked, $($all: Tracked),*> Fields<VARIANT, { key(stringify!($name)) }, Ptr<$part>>
            for Factors<($($all,)*), S>
        {
            #[inline]
            #[track_caller]
            fn field(place: Ptr<Self>) -> Ptr<$part> {
                match ($at, place.ties()) {
                    (0, Ties::Sealed) => place.update(|it| it.ties = Ties::Opened),
                    (0, ties) => ties.check_values(),
                    (_, ties) => ties.check(),
                }
                place.parts().project(offset_of!(($($all,)*), $at), |it| &it.$at)
            }
        }
    };
    ($($all:tt: $($name:ident $at:tt $part:ident),*;)*) => {$($(fields!(@ $all $name $at $part);)*)*};
}

fields! {
    [A B]: eigenvalues 0 A, eigenvectors 1 B;
    [A B C]: singular_values 0 A, u 1 B, v_t 2 C;
}

/// Implements [`Differentiable`](crate::Differentiable) for a decomposition. Its tangent is the tuple of its fields'.
macro_rules! factors {
    ($([$($generics:tt)*] $ty:ty where [$($bounds:tt)*] { $($field:ident $at:tt: $part:ty),* })*) => {$(const _: () = {
        use $crate::dense::factors::Factored;
        use $crate::scalar::mode::Mode;
        use $crate::shadow::{Ptr, Shadow};
        use $crate::tangent::{Differentiable, Digest, Entries, Linker, Mismatch, Part, ShadowOf, Visitor, beside};

        impl<$($generics)*> Differentiable for $ty where $($part: Differentiable,)* $($bounds)* {
            type Tangent = ($(<$part as Differentiable>::Tangent,)*);
            type TangentBuffer = Self::Tangent;
            type ShadowShape = Factored<($(<$part as Differentiable>::ShadowShape,)*), T>;

            fn zero_tangent(&self) -> Self::Tangent {
                ($(self.$field.zero_tangent(),)*)
            }

            fn add_to_digest(&self, digest: &mut Digest) {
                $(self.$field.add_to_digest(digest);)*
            }

            fn check_tangent_shape(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
                $(self.$field.check_tangent_shape(::core::borrow::Borrow::borrow(&tangent.$at))?;)*
                Ok(())
            }

            fn visit_numbers(&self, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
                $(self.$field.visit_numbers(beside::<$part>(other.map(|it| &it.$at)), visitor);)*
            }

            fn visit_numbers_mut(&mut self, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
                $(self.$field.visit_numbers_mut(beside::<$part>(other.map(|it| &it.$at)), visitor);)*
            }

            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                $(self.$field.link_shadow(&mut shadow.parts.$at, linker);)*
                (shadow.whole, shadow.ties) = (Shadow::ZERO, shadow.ties.opened());
            }

            fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
                shadow.ties.check();
                $(entries.add(&self.$field, Ptr::to(&mut shadow.parts.$at));)*
            }

            fn import_tangent<M: Mode>(tangent: &Self::Tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
                shadow.ties.check();
                $(<$part>::import_tangent::<M>(::core::borrow::Borrow::borrow(&tangent.$at), &mut shadow.parts.$at, part);)*
            }

            fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Tangent, part: Part) {
                shadow.ties.check();
                $(<$part>::export_tangent::<M>(&shadow.parts.$at, ::core::borrow::BorrowMut::borrow_mut(&mut tangent.$at), part);)*
            }
        }
    };)*};
}

pub(crate) use {factors, notes};
