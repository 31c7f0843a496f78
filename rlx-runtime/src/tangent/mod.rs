//! Tangent types, and how each type relates to its shadow.

mod containers;
mod digest;
mod entries;
mod extent;
mod leaves;
mod linker;
mod references;
mod space;
mod tuples;
mod visitor;

use alloc::format;
use alloc::string::String;
use core::borrow::BorrowMut;
use core::fmt::Debug;

pub use digest::Digest;
pub use entries::Entries;
pub use extent::{AXES, Extent};
#[cfg(feature = "ndarray-0_17")]
pub(crate) use leaves::without_tangent;
pub(crate) use linker::Hold;
pub use linker::{Linker, constant_shadow};
pub use space::{Parameters, VectorSpace};
pub(crate) use visitor::check_unshared;
pub use visitor::{Step, Visitor, beside};

use crate::kernel::Form;
use crate::mode::Mode;
use crate::shadow::{ShadowOf, Shape};

/// A type that can carry a derivative. Implement it with `#[derive(Differentiable)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no tangent type, so it cannot carry a derivative",
    label = "not `Differentiable`",
    note = "add `#[derive(Differentiable)]` to the type; or hold it constant, by leaving a parameter out of `#[differentiate(wrt(..))]` or marking a field `#[differentiable(skip)]`"
)]
pub trait Differentiable {
    /// The type of this type's tangents and gradients. It is its own tangent.
    type Tangent: Clone
        + Debug
        + PartialEq
        + BorrowMut<Self::Buffer>
        + Differentiable<Tangent = Self::Tangent, Buffer = Self::Buffer>
        + 'static;

    /// The borrowed form of the tangent, which callers pass by reference: a slice where the tangent is a `Vec`.
    type Buffer: ?Sized;

    /// Zeros in the shape of `self`.
    fn zero_tangent(&self) -> Self::Tangent;

    #[doc(hidden)]
    type Shape: Shape;

    /// Whether it owns a value of a derived type, whose `Clone` may do anything.
    #[doc(hidden)]
    const HAS_OWN_TYPE: bool = false;

    /// Where its numbers lie, if kernels can hold it.
    #[doc(hidden)]
    const FORM: Form = Form::Refused;

    /// The size of a value that is a table of reals.
    #[doc(hidden)]
    #[inline(always)]
    fn extent_of(_value: &Self) -> Extent {
        Extent::ONE
    }

    /// Adds what it owns to `digest`.
    #[doc(hidden)]
    #[inline(always)]
    fn digest(&self, _digest: &mut Digest) {}

    /// Checks that `tangent` has the shape of `self`.
    #[doc(hidden)]
    fn check_shape(&self, tangent: &Self::Buffer) -> Result<(), Mismatch>;

    /// Shows `visitor` its numbers, beside those of `other`, which has its shape.
    #[doc(hidden)]
    fn visit(&self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor);

    /// [`Differentiable::visit`], which also replaces each number.
    #[doc(hidden)]
    fn visit_mut(&mut self, other: Option<&Self::Buffer>, visitor: &mut impl Visitor);

    /// Gives every link in `shadow` something to point to.
    #[doc(hidden)]
    #[inline(always)]
    fn link<M: Mode>(&self, _shadow: &mut ShadowOf<Self, M>, _linker: &mut Linker<M>) {}

    /// [`Differentiable::link`] for the field with the key `name`.
    #[doc(hidden)]
    #[inline(always)]
    fn link_field<M: Mode>(&self, _name: u64, _shadow: &mut ShadowOf<Self, M>, _linker: &mut Linker<M>) {}

    /// Adds the numbers of `shadow`, which is in an arena, to `entries`.
    #[doc(hidden)]
    fn list<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>);

    /// Adds `tangent` to one part of the shadow's numbers.
    #[doc(hidden)]
    fn import<M: Mode>(tangent: &Self::Buffer, shadow: &mut ShadowOf<Self, M>, part: Part);

    /// Overwrites `tangent` with one part of the shadow's numbers.
    #[doc(hidden)]
    fn export<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Buffer, part: Part);
}

/// The tangent type of `T`.
pub type Tangent<T> = <T as Differentiable>::Tangent;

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

/// The first difference between the shapes of a value and of a tangent.
pub struct Mismatch {
    /// The way from the parameter to the difference, such as `.weights[2]`.
    pub(crate) path: String,
    pub(crate) value: String,
    pub(crate) tangent: String,
}

impl Mismatch {
    #[cold]
    pub(crate) fn lengths(value: usize, tangent: usize) -> Self {
        Self { path: String::new(), value: format!("length {value}"), tangent: format!("length {tangent}") }
    }

    /// The two are different variants of an enum.
    #[cold]
    pub fn variants(value: &str, tangent: &str) -> Self {
        Self { path: String::new(), value: format!("variant `{value}`"), tangent: format!("variant `{tangent}`") }
    }

    /// The difference lies inside the part that `step` leads to.
    #[cold]
    pub fn inside(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }
}
