//! The runtime of [rlx-ad](https://docs.rs/rlx-ad): tangent types, rules, stacks and vector math.
//!
//! Depend on `rlx-ad`, which re-exports everything here that is meant for users.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod broadcast;
mod call;
mod checkpoint;
mod custom;
#[cfg(feature = "dense")]
mod dense;
mod driver;
#[cfg(feature = "dense")]
mod ecosystem;
mod flag;
mod kernel;
mod key;
mod lanes;
mod library;
mod memory;
mod parallel;
#[cfg(feature = "mpi")]
mod ranks;
mod rounds;
mod scalar;
mod shadow;
mod simd;
mod sparse;
mod steps;
mod tangent;

pub use custom::{Tolerance, approximate_root, approximate_root_with, implicit_root, implicit_root_with, linear_solve};
#[cfg(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35"))]
pub use dense::{
    formulas::spectral::Spectral,
    symmetric::{SymmetricMatrix, symmetric_function},
};
pub use driver::{Layout, Matrix, Order, Scalar};
#[cfg(feature = "gpu")]
pub use kernel::gpu;
pub use library::{constant, special};
pub use memory::release_memory;
#[cfg(feature = "mpi")]
pub use ranks::Ranks;
pub use simd::instruction_set;
pub use sparse::SparseMatrix;
pub use tangent::{Differentiable, NoTangent, Parameters, Real, Tangent, VectorSpace};

macro_rules! for_all_integers {
    ($callback:ident) => {
        $callback!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    };
}

macro_rules! for_each_tuple {
    ($callback:ident) => {
        crate::for_each_tuple!($callback [] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
    };
    ($callback:ident [$($done:tt)*]) => {
        $callback!($($done)*);
    };
    ($callback:ident [$($done:tt)*] $index:tt $part:ident $($rest:tt)*) => {
        $callback!($($done)*);
        crate::for_each_tuple!($callback [$($done)* $index $part] $($rest)*);
    };
}

use {for_all_integers, for_each_tuple};
