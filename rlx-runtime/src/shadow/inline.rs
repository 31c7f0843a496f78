//! Shadows that hold their parts in place: numbers, tuples, arrays, and the payload of `Option` and `Result`.

use core::marker::PhantomData;
use core::mem::offset_of;

use super::{EachLeaf, Fields, Link, Opaque, Ptr, Shadow, Shape, Survey, Tracked};
use crate::flag::{Flag, Keep, No, Or, Yes};
use crate::key::key;
use crate::scalar::mode::{Mode, Tangents};
use crate::scalar::{Algebra, Number, Perturbation, Primitive, Working};

/// The shadow of a real number. Either part has size zero in a mode that does not use it.
///
/// The adjoint is an `f64` in every precision. It is a sum of terms from all uses of the number, and any callee may
/// have widened the number first, which nothing here can know.
#[derive(Clone, Copy)]
pub struct Leaf<T: Primitive, M: Mode> {
    pub(crate) tangent: Tangents<Working<T>, M>,
    adjoint: Keep<M::Reverse, Number<f64, M>>,
}

impl<T: Primitive, M: Mode> Leaf<T, M> {
    #[inline(always)]
    pub(crate) fn new(tangent: Tangents<Working<T>, M>, adjoint: Number<f64, M>) -> Self {
        Self { tangent, adjoint: M::Reverse::keep(adjoint) }
    }

    #[inline(always)]
    pub(crate) fn of_tangent(tangent: Tangents<Working<T>, M>) -> Self {
        Self::new(tangent, Number::NEUTRAL)
    }

    #[inline(always)]
    pub(crate) fn of_adjoint(adjoint: Number<f64, M>) -> Self {
        Self::new(Perturbation::ZERO, adjoint)
    }

    #[inline(always)]
    pub(crate) fn adjoint(self) -> Number<f64, M> {
        M::Reverse::kept(self.adjoint).unwrap_or(Number::NEUTRAL)
    }

    #[inline(always)]
    pub(crate) fn set_adjoint(&mut self, adjoint: Number<f64, M>) {
        self.adjoint = M::Reverse::keep(adjoint);
    }

    /// Returns the adjoint and leaves zero.
    #[inline(always)]
    pub(crate) fn take_adjoint(&mut self) -> Number<f64, M> {
        let adjoint = self.adjoint();
        self.clear();
        adjoint
    }

    /// Whether the adjoint is still the negative zero that clearing leaves. See [`Link::accumulate`](super::Link).
    #[inline(always)]
    pub(crate) fn is_untouched(self) -> bool {
        let adjoint = self.adjoint().value;
        (adjoint == 0.0) & adjoint.is_sign_negative()
    }
}

/// The shadow in another precision.
#[inline(always)]
pub(crate) fn cast_leaf<From: Primitive, To: Primitive, M: Mode>(leaf: Leaf<From, M>) -> Leaf<To, M> {
    Leaf::new(M::Algebra::cast::<Working<From>, Working<To>>(leaf.tangent), leaf.adjoint())
}

impl<T: Primitive, M: Mode> Ptr<Leaf<T, M>> {
    /// Adds to the number's adjoint.
    #[inline(always)]
    pub(crate) fn send(self, adjoint: Number<f64, M>) {
        self.accumulate(Leaf::of_adjoint(adjoint));
    }
}

impl<T: Primitive, M: Mode> Shadow for Leaf<T, M> {
    const ZERO: Self =
        Self { tangent: Perturbation::ZERO, adjoint: crate::flag::keep::<M::Reverse, _>(Number::<f64, M>::NEUTRAL) };
    const NUMBERS: bool = true;
    const LINKS: bool = false;
    const LEAVES: Option<usize> = Some(1);
    type Varies = Yes;
    type Indirect = No;
    type Link = Ptr<Self>;

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.set_adjoint(self.adjoint() + other.adjoint());
    }

    #[inline(always)]
    fn assign(&mut self, other: &Self) {
        self.tangent = other.tangent;
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.set_adjoint(Number::NEUTRAL);
    }

    #[inline(always)]
    fn link(place: Ptr<Self>) -> Ptr<Self> {
        place
    }

    #[inline(always)]
    fn each(&mut self, other: &Self, job: &mut impl EachLeaf) {
        job.apply(self, *other);
    }
}

impl<T: Primitive, M: Mode> Tracked for Leaf<T, M> {}

impl<T: Primitive> Shape for PhantomData<T> {
    type In<M: Mode> = Leaf<T, M>;
}

/// Implements [`Shadow`] for a type from the list of its parts. The derive uses it too.
#[doc(hidden)]
#[macro_export]
macro_rules! __shadow_of_parts {
    ($(fails = $fails:expr,)? [$($generics:tt)*] $ty:ty, [$($bounds:tt)*], $varies:ty, $zero:expr, $($part:tt: $part_ty:ty),*) => {
        impl<$($generics)*> $crate::__private::Shadow for $ty where $($bounds)* {
            const ZERO: Self = $zero;
            const NUMBERS: bool = false $(|| <$part_ty as $crate::__private::Shadow>::NUMBERS)*;
            const LINKS: bool = false $(|| <$part_ty as $crate::__private::Shadow>::LINKS)*;
            $(const MAY_FAIL: bool = $fails;)?
            type Varies = $varies;
            type Indirect = $crate::__private::No;
            type Link = $crate::__private::Ptr<Self>;

            #[inline(always)]
            fn add(&mut self, _other: &Self) {
                $($crate::__private::Shadow::add(&mut self.$part, &_other.$part);)*
            }

            #[inline(always)]
            fn assign(&mut self, _other: &Self) {
                $($crate::__private::Shadow::assign(&mut self.$part, &_other.$part);)*
            }

            #[inline(always)]
            fn clear(&mut self) {
                $($crate::__private::Shadow::clear(&mut self.$part);)*
            }

            #[inline(always)]
            fn link(place: Self::Link) -> Self::Link {
                place
            }

            #[inline(always)]
            fn each(&mut self, _other: &Self, _job: &mut impl $crate::__private::EachLeaf) {
                $($crate::__private::Shadow::each(&mut self.$part, &_other.$part, _job);)*
            }

            #[inline]
            fn survey(&self, _survey: &mut $crate::__private::Survey) {
                $($crate::__private::Shadow::survey(&self.$part, _survey);)*
            }

            #[inline]
            fn describe_links(&self, _key: &mut $crate::__private::Vec<::core::primitive::usize>) {
                $($crate::__private::Shadow::describe_links(&self.$part, _key);)*
            }
        }

        impl<$($generics)*> $crate::__private::Tracked for $ty where $($bounds)* {}
    };
}

macro_rules! any_varies {
    () => { No };
    ($first:ident $($rest:ident)*) => { Or<$first::Varies, any_varies!($($rest)*)> };
}

macro_rules! tuple_fields {
    ([$($all:ident)*]) => {};
    ([$($all:ident)*] $index:tt $part:ident $($rest:tt)*) => {
        impl<const VARIANT: u64, $($all: Tracked),*> Fields<VARIANT, $index, Ptr<$part>> for ($($all,)*) {
            #[inline(always)]
            fn field(place: Ptr<Self>) -> Ptr<$part> {
                place.project(offset_of!(Self, $index), |this| &this.$index)
            }
        }
        tuple_fields!([$($all)*] $($rest)*);
    };
}

macro_rules! tuple_shadow {
    ($($index:tt $part:ident)*) => {
        __shadow_of_parts!(fails = false $(|| $part::MAY_FAIL)*, [$($part: Tracked),*] ($($part,)*), [], any_varies!($($part)*),
            ($($part::ZERO,)*), $($index: $part),*);
        tuple_fields!([$($part)*] $($index $part)*);

        impl<$($part: Shape),*> Shape for ($($part,)*) {
            type In<M: Mode> = ($($part::In<M>,)*);
        }
    };
}

crate::for_each_tuple!(tuple_shadow);

impl<S: Tracked, const N: usize> Shadow for [S; N] {
    const ZERO: Self = [S::ZERO; N];
    const LEAVES: Option<usize> = if let Some(each) = S::LEAVES { Some(each * N) } else { None };
    const NUMBERS: bool = S::NUMBERS;
    const LINKS: bool = S::LINKS;
    const MAY_FAIL: bool = S::MAY_FAIL;
    type Varies = S::Varies;
    type Indirect = No;
    type Link = Ptr<Self>;

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for (part, other) in self.iter_mut().zip(other) {
            part.add(other);
        }
    }

    #[inline(always)]
    fn assign(&mut self, other: &Self) {
        for (part, other) in self.iter_mut().zip(other) {
            part.assign(other);
        }
    }

    #[inline(always)]
    fn clear(&mut self) {
        for part in self {
            part.clear();
        }
    }

    #[inline(always)]
    fn link(place: Ptr<Self>) -> Ptr<Self> {
        place
    }

    #[inline(always)]
    fn each(&mut self, other: &Self, job: &mut impl EachLeaf) {
        self.iter_mut().zip(other).for_each(|(part, other)| part.each(other, job));
    }

    #[inline]
    fn survey(&self, survey: &mut Survey) {
        self.iter().for_each(|part| part.survey(survey));
    }

    #[inline]
    fn describe_links(&self, key: &mut alloc::vec::Vec<usize>) {
        self.iter().for_each(|part| part.describe_links(key));
    }
}

impl<S: Tracked, const N: usize> Tracked for [S; N] {}

impl<S: Shape, const N: usize> Shape for [S; N] {
    type In<M: Mode> = [S::In<M>; N];
}

/// The shadow of an `Option` or `Result`. Like that of any enum it has no tag: the value knows the variant.
#[derive(Clone, Copy)]
pub struct Payload<S>(pub(crate) S);

__shadow_of_parts!(fails = true, [S: Tracked] Payload<S>, [], S::Varies, Payload(S::ZERO), 0: S);

impl<S: Shape> Shape for Payload<S> {
    type In<M: Mode> = Payload<S::In<M>>;
}

impl<S: Tracked> Ptr<Payload<S>> {
    #[inline(always)]
    pub(crate) fn payload(self) -> Ptr<S> {
        self.project(offset_of!(Payload<S>, 0), |this| &this.0)
    }
}

macro_rules! payload_fields {
    ($($variant:expr),*) => {$(
        impl<S: Tracked> Fields<{ $variant }, 0, Ptr<S>> for Payload<S> {
            #[inline(always)]
            fn field(place: Ptr<Self>) -> Ptr<S> {
                place.payload()
            }
        }
    )*};
}

// Code that serves both `Option` and `Result` names no variant.
payload_fields!(key("Some"), key("Ok"), 0);

impl<S: Tracked> Fields<{ key("Err") }, 0, Opaque> for Payload<S> {
    #[inline(always)]
    fn field(_: Ptr<Self>) -> Opaque {
        Opaque
    }
}
