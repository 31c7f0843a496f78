//! The private interface of generated code. It is sound only in the sequences that the macro emits.

pub mod unoptimised;

pub use alloc::boxed::Box;
pub use alloc::collections::VecDeque;
pub use alloc::vec::Vec;
pub use num_traits::Signed;
#[cfg(feature = "serde")]
pub use serde;

pub use crate::__nothing as nothing;
pub use crate::__passes_through as passes_through;
pub use crate::__shadow_of_parts as shadow_of_parts;
pub use crate::__tangent_operators as tangent_operators;
pub use crate::__with_serde as with_serde;
pub use crate::broadcast::{Plane, plane, precision, total, widest};
pub use crate::call::*;
pub use crate::checkpoint::*;
pub use crate::custom::{Curves, NoRuleGiven, Sloping, evaluated, rules_of, slopes_of, solvers};
pub use crate::driver::*;
pub use crate::flag::{And, Flag, No, Not, Or, Yes};
pub use crate::kernel::generated as kernel;
pub use crate::library::*;
pub use crate::memory::*;
pub use crate::parallel::*;
pub use crate::rounds::*;
pub use crate::scalar::mode::*;
pub use crate::scalar::*;
pub use crate::shadow::*;
pub use crate::simd::{Exact, Level, Portable, Wide, Widest, level};
pub use crate::sparse::Compression;
pub use crate::steps::*;
pub use crate::tangent::*;

/// The functions, macros and storage of other crates.
pub mod known {
    #[cfg(feature = "dense")]
    #[allow(unused_imports, reason = "not every crate has any")]
    pub use crate::ecosystem::known::*;
    pub use crate::library::known::*;
}

/// What the sweeps for lanes use.
pub mod lanes {
    pub use crate::lanes::*;
    pub use crate::tangent::form::{Inspect, Uninspected};
}

/// Importing all of this clashes with any other trait named `Float`.
pub mod float {
    pub use num_traits::Float;
}

/// Each name is both the type of a rule and the plain function that runs when no argument is active.
pub mod functions {
    pub use crate::broadcast::{conj, converted, element, imaginary_part, real_part};
    pub use crate::checkpoint::checkpoint;
    pub use crate::custom::{custom, sloped};
    pub use crate::lanes::{attached, resumed, role};
    pub use crate::library::functions::*;
    pub use crate::parallel::{joined, parallel};
}
