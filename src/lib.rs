#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
// Generated code names this crate.
extern crate self as rlx_ad;

mod check;
mod structured;

pub use check::{RuleCheck, RuleError};
pub use rlx_ad_macros::{Differentiable, broadcast, differentiate};
#[doc(hidden)]
pub use rlx_ad_macros::{LenientlyDifferentiable, projections, unhidden_defaults};
#[doc(hidden)]
pub use rlx_ad_runtime::__private;
#[cfg(feature = "mpi")]
pub use rlx_ad_runtime::Ranks;
#[cfg(feature = "gpu")]
pub use rlx_ad_runtime::gpu;
pub use rlx_ad_runtime::{
    Differentiable, Layout, Matrix, NoTangent, Order, Parameters, Real, Scalar, Tangent, VectorSpace, constant,
    implicit_root, instruction_set, release_memory, special,
};
pub use rlx_ad_runtime::{
    SparseMatrix, Tolerance, approximate_root, approximate_root_with, implicit_root_with, linear_solve,
};
#[cfg(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35"))]
pub use rlx_ad_runtime::{Spectral, SymmetricMatrix, symmetric_function};
pub use structured::{Diagonal, LowerTriangular, UpperTriangular};

/// Runs the code in the manual's pages as doctests.
#[cfg(doctest)]
macro_rules! pages {
    ($($name:ident $file:literal,)*) => {$(
        #[doc = include_str!(concat!("../docs/", $file, ".md"))]
        mod $name {}
    )*};
}

#[cfg(doctest)]
pages! {
    guide "guide",
    existing_code "existing-code",
    solvers "solvers",
    sparse "sparse",
    kinks "kinks",
    higher_order "higher-order",
    tangents "tangents",
    custom_rules "custom-rules",
    lanes "lanes",
    threads "threads",
    ranks "ranks",
    kernels "kernels",
}
