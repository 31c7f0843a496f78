//! Tangent types, and how each type relates to its shadow.

mod containers;
mod counted;
mod deque;
mod destructor;
mod digest;
mod entries;
mod extent;
pub(crate) mod form;
mod keys;
mod leaves;
mod lengths;
pub mod lenient;
mod linker;
mod maps;
mod mismatch;
mod passing;
mod real;
mod references;
mod space;
mod stored;
mod tuples;
mod value;
mod visitor;
mod whole;

use core::borrow::BorrowMut;
use core::fmt::Debug;

pub use counted::SharedTarget;
pub use destructor::{Destructor, NoDestructor, destructor};
pub use digest::Digest;
pub use entries::Entries;

pub use extent::Extent;
pub(crate) use form::Form;
pub use keys::MapKey;
pub(crate) use keys::bytes_of;
#[cfg(feature = "dense")]
#[allow(unused_imports, reason = "not every crate has such types")]
pub(crate) use leaves::without_tangent;
pub use lengths::Meets;
#[cfg(feature = "dense")]
pub(crate) use lengths::Unmeasured;
pub(crate) use linker::Hold;
pub use linker::{Linker, constant_shadow, fresh_shadow};
pub(crate) use mismatch::Label;
pub use mismatch::{Mismatch, check};
pub use passing::{no_input, unlisted};
pub use real::{Floating, Real};
pub use space::{Parameters, VectorSpace};
pub(crate) use value::IsNumber;
pub use value::{Unadapted, Unshadowed, Value, put, take_field, value};
pub(crate) use visitor::check_unshared;
pub use visitor::{Step, Visitor, beside};
pub use whole::Whole;

use crate::scalar::mode::Mode;
use crate::shadow::Shape;

/// A type that can carry a derivative. Implement it with `#[derive(Differentiable)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no tangent type, so it cannot carry a derivative",
    label = "not `Differentiable`",
    note = "add `#[derive(Differentiable)]` to the type; in place of another container, use a `Vec` or a map",
    note = "or hold it constant: leave a parameter out of `#[differentiate(wrt(..))]`, or mark a field `#[differentiable(skip)]` or a method `#[differentiate(skip)]`"
)]
pub trait Differentiable {
    /// The type of this type's tangents and gradients. It is its own tangent.
    type Tangent: Clone
        + Debug
        + PartialEq
        + BorrowMut<Self::TangentBuffer>
        + Differentiable<Tangent = Self::Tangent, TangentBuffer = Self::TangentBuffer>
        + 'static;

    /// The borrowed form of the tangent, which callers pass by reference: a slice where the tangent is a `Vec`.
    type TangentBuffer: ?Sized;

    /// Zeros in the shape of `self`.
    fn zero_tangent(&self) -> Self::Tangent;

    #[doc(hidden)]
    type ShadowShape: Shape;

    /// Whether it owns a value of a derived type, whose `Clone` may do anything.
    #[doc(hidden)]
    const HAS_OWN_TYPE: bool = false;

    /// Whether code that owns it could write a real number through it, to somewhere else.
    #[doc(hidden)]
    const WRITES_OUTSIDE: bool = false;

    /// Whether it has a skipped field that a shared borrow may be able to change.
    #[doc(hidden)]
    const HAS_HIDDEN_STATE: bool = false;

    /// Panics if it has a `Drop` that could lose a derivative.
    #[doc(hidden)]
    #[inline(always)]
    fn check_destructor() {}

    /// Where its numbers lie, if kernels can hold it.
    #[doc(hidden)]
    const FORM: Form = Form::Refused;

    /// That of what it refers to, or else its own.
    #[doc(hidden)]
    const FORM_BEHIND: Form = Self::FORM;

    /// The size of a value that is a table of reals.
    #[doc(hidden)]
    #[inline(always)]
    fn table_extent_of(_value: &Self) -> Extent {
        Extent::ONE
    }

    /// The length of a slice or a vector, or of one that it refers to.
    #[doc(hidden)]
    #[inline]
    fn element_count_of(_value: &Self) -> Option<usize> {
        None
    }

    /// Adds what it owns to `digest`.
    #[doc(hidden)]
    #[inline(always)]
    fn add_to_digest(&self, _digest: &mut Digest) {}

    /// Whether `_other` is known to be the same, bit for bit.
    #[doc(hidden)]
    #[inline]
    fn is_identical_to(&self, _other: &Self) -> bool {
        false
    }

    /// A clone, if the type is known to have one.
    #[doc(hidden)]
    fn try_to_clone(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// Checks that `tangent` has the shape of `self`.
    #[doc(hidden)]
    fn check_tangent_shape(&self, tangent: &Self::TangentBuffer) -> Result<(), Mismatch>;

    /// Shows `visitor` its numbers, beside those of `other`, which has its shape.
    #[doc(hidden)]
    fn visit_numbers(&self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor);

    /// [`Differentiable::visit_numbers`], which also replaces each number.
    #[doc(hidden)]
    fn visit_numbers_mut(&mut self, other: Option<&Self::TangentBuffer>, visitor: &mut impl Visitor);

    /// Gives every link in `shadow` something to point to.
    #[doc(hidden)]
    #[inline(always)]
    fn link_shadow<M: Mode>(&self, _shadow: &mut ShadowOf<Self, M>, _linker: &mut Linker<M>) {}

    /// [`Differentiable::link_shadow`] for the field with the key `name`.
    #[doc(hidden)]
    #[inline(always)]
    fn link_field_shadow<M: Mode>(&self, _name: u64, _shadow: &mut ShadowOf<Self, M>, _linker: &mut Linker<M>) {}

    /// Adds the numbers of `shadow`, which is in an arena, to `entries`.
    #[doc(hidden)]
    fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>);

    /// Adds `tangent` to one part of the shadow's numbers.
    #[doc(hidden)]
    fn import_tangent<M: Mode>(tangent: &Self::TangentBuffer, shadow: &mut ShadowOf<Self, M>, part: Part);

    /// Overwrites `tangent` with one part of the shadow's numbers.
    #[doc(hidden)]
    fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::TangentBuffer, part: Part);
}

/// The tangent type of `T`.
pub type Tangent<T> = <T as Differentiable>::Tangent;

/// The shadow of a `T` in mode `M`.
pub type ShadowOf<T, M> = <<T as Differentiable>::ShadowShape as Shape>::In<M>;

/// The tangent of a value that has no derivative: an integer, a `bool`, a string or a skipped field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NoTangent;

/// One of the numbers in a shadow's leaf.
#[derive(Clone, Copy)]
pub enum Part {
    /// A coefficient of what flows forward.
    Tangent(usize),
    /// The first of those, which importing sets to one.
    Unit,
    /// What flows back.
    Adjoint,
    /// The tangent of the adjoint, in forward over reverse. It is only exported.
    AdjointTangent,
}
