#![doc = include_str!("../README.md")]
#![no_std]

pub use rlx_ad_macros::{Differentiable, differentiate};
#[doc(hidden)]
pub use rlx_ad_runtime::{__private, unoptimised as __unoptimised};
pub use rlx_ad_runtime::{Differentiable, NoTangent, Real, Scalar, Tangent, constant, instruction_set, release_memory};

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
mod guide {}
