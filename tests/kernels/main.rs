//! Kernels against the scalar derivatives of the same functions. With the feature `gpu`, also on a GPU, which must exist.

#[macro_use]
mod check;

mod calls;
mod control;
mod conventions;
mod data;
#[cfg(feature = "gpu")]
mod device;
mod faults;
mod functions;
mod iterators;
mod operators;
mod options;
#[cfg(feature = "gpu")]
mod queue;
mod reproducible;
#[cfg(feature = "gpu")]
mod sums;
