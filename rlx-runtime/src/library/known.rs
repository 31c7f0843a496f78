//! What generated code names of other crates, whether or not their features are on.
//!
//! A call whose callee has the name of such a crate's function offers a [`Candidate`], which applies only if it is that
//! very function. Without the feature, a stand-in has the name.

use core::marker::PhantomData;

use super::{Indexed, filling, shell};
use crate::call::{ByRef, Found, Function, Inherent, Method};
use crate::tangent::Differentiable;

/// The function `KEY` among a crate's `Functions`, the function that is called, and what the usual search has found.
pub struct Candidate<const KEY: u64, Functions, Known, Called, Usual>(Usual, PhantomData<(Functions, Known, Called)>);

/// Makes one.
#[inline(always)]
pub fn candidate<const KEY: u64, Functions, Known, Called, Usual>(
    _known: Known,
    _called: &Called,
    usual: Usual,
) -> Candidate<KEY, Functions, Known, Called, Usual> {
    Candidate(usual, PhantomData)
}

impl<const KEY: u64, Functions, F, Usual> Candidate<KEY, Functions, F, F, Usual> {
    /// It is the known function.
    #[inline(always)]
    pub fn choose<Rule>(self) -> Found<Rule>
    where
        (): Method<KEY, Inherent, Rule, ByRef, Functions>,
    {
        Found(<() as Method<KEY, Inherent, Rule, ByRef, Functions>>::RULE)
    }
}

/// One signature of the function `KEY`. It settles that function's generic arguments where another one is called.
pub trait Sample<const KEY: u64> {
    /// Its arguments.
    type Arguments;
    /// Its result.
    type Result;
}

/// The fallback of [`Candidate::choose`].
pub trait Namesake<Usual> {
    /// It is another function.
    fn choose(self) -> Usual;
}

impl<const KEY: u64, Functions, Known, Called, Usual> Namesake<Usual>
    for Candidate<KEY, Functions, Known, Called, Usual>
where
    Functions: Sample<KEY>,
    Known: Function<Functions::Arguments, Functions::Result>,
{
    #[inline(always)]
    fn choose(self) -> Usual {
        self.0
    }
}

/// The functions of a crate whose feature is off.
pub struct Absent;

impl<const KEY: u64> Sample<KEY> for Absent {
    type Arguments = ();
    type Result = ();
}

/// What has their names.
pub fn absent() {}

macro_rules! absent {
    ($($feature:literal $module:ident: $($name:ident)*;)*) => {$(
        #[cfg(not(feature = $feature))]
        #[allow(missing_docs)]
        pub mod $module {
            pub use super::{Absent as Functions, $(absent as $name),*};
        }
    )*};
}

absent! {
    "nalgebra-0_34" nalgebra_0_34: center convert distance distance_squared;
    "nalgebra-0_35" nalgebra_0_35: center convert distance distance_squared;
    "glam-0_34" glam_0_34: vec2 vec3 vec3a vec4 quat mat2 mat3 mat4 dvec2 dvec3 dvec4 dquat dmat2 dmat3 dmat4;
    "ndarray-0_17" ndarray_0_17: arr1 arr2 aview1 concatenate stack;
}

/// The macros for literals, each in a module of its own. Importing all of one clashes with any other macro of its alias.
#[allow(missing_docs)]
pub mod literals {
    macro_rules! of_nalgebra {
        ($($name:ident)*) => {$(
            // Both versions have the same macros.
            pub mod $name {
                #[cfg(not(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35")))]
                pub use ::core::stringify as only_the_macro_of_nalgebra_has_a_derivative;
                #[cfg(all(feature = "nalgebra-0_34", not(feature = "nalgebra-0_35")))]
                pub use ::nalgebra_0_34::$name as only_the_macro_of_nalgebra_has_a_derivative;
                #[cfg(feature = "nalgebra-0_35")]
                pub use ::nalgebra_0_35::$name as only_the_macro_of_nalgebra_has_a_derivative;
            }
        )*};
    }

    of_nalgebra!(vector dvector matrix dmatrix point);

    pub mod array {
        #[cfg(not(feature = "ndarray-0_17"))]
        pub use ::core::stringify as only_the_macro_of_ndarray_has_a_derivative;
        #[cfg(feature = "ndarray-0_17")]
        pub use ::ndarray_0_17::array as only_the_macro_of_ndarray_has_a_derivative;
    }
}

/// A literal without its entries, which it takes in the order of its shadow's.
pub struct Literal<T, Y, const N: usize>(pub fn([T; N]) -> Y);

shell!([T, Y, const N: usize] Literal<T, Y, N>, Indexed, array N);
shell!([T, Y, const N: usize] Literal<T, Y, N>, of T => Y = |literal, slots| literal.0(slots.map(filling)));

/// The shape of another crate's table.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes this for a constructor of nalgebra or ndarray, but it gives another type",
    note = "`collect` the items into a `Vec` first"
)]
pub trait OfLibrary {}

/// Compiles only for another crate's table.
pub fn is_table(_: &impl Differentiable<ShadowShape: OfLibrary>) {}

/// Without the feature there is nothing to ask of generic storage, which can still be a constant.
#[cfg(not(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35")))]
pub trait MatrixStorage<T> {
    /// Itself.
    type Lasting: MatrixStorage<T, Lasting = Self::Lasting>;
}

#[cfg(not(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35")))]
impl<T, S> MatrixStorage<T> for S {
    type Lasting = S;
}

/// The same for ndarray.
#[cfg(not(feature = "ndarray-0_17"))]
pub trait ArrayData {
    /// Itself.
    type Lasting: ArrayData<Lasting = Self::Lasting>;
}

#[cfg(not(feature = "ndarray-0_17"))]
impl<S> ArrayData for S {
    type Lasting = S;
}
