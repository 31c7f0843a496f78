//! The kernel layer: one function and its derivatives over many items, on vector lanes or on a GPU.
//!
//! Each module uses only those before it: `refusal`, `ir`, `ports`, `packing`, `rules`, `source`, `inline`, `operators`, and
//! the back ends `cpu` and `gpu`.
//!
//! Every annotated function can describe itself: its body as text, and what rustc has resolved in it. A first call
//! inlines these descriptions into one typed program without branches, differentiates that, and hands it to a back end.

#[cfg(feature = "std")]
mod cpu;
mod features;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "std")]
mod inline;
#[cfg(feature = "std")]
mod ir;
#[cfg(feature = "std")]
mod operators;
#[cfg(feature = "std")]
mod packing;
#[cfg(feature = "std")]
mod ports;
#[cfg(feature = "std")]
mod refusal;
#[cfg(feature = "std")]
mod rules;
#[cfg(feature = "std")]
mod source;

/// What generated code uses.
pub mod generated {
    pub use super::features::{with_gpu, with_std};
    #[cfg(feature = "gpu")]
    pub use super::gpu::launch::Launch;
    #[cfg(feature = "std")]
    pub use super::{
        cpu::Batch,
        operators::Entry,
        packing::zeros,
        ports::{Operator, Role, Sharing},
        refusal::check_form,
        source::*,
    };
    pub use crate::scalar::rules;
    pub use crate::tangent::form::{Field, Form, Inspect, Uninspected, struct_form};
}
