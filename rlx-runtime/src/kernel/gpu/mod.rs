//! Runs the functions of the option `gpu` as compute shaders, through wgpu.
//!
//! Open a [`Gpu`], [`upload`](Gpu::upload) the arguments once, and pass the [`Buffer`]s to `gpu_grad_f` and its
//! relatives. Results stay on the device until they are [`download`](Buffer::download)ed.

mod buffer;
mod device;
mod error;
pub(super) mod launch;
mod pipeline;
mod shader;
mod sums;
mod windows;

pub use buffer::Buffer;
pub use device::Gpu;
pub use error::Error;
// Tests and benchmarks reach wgpu. Its version is no part of the public interface.
#[doc(hidden)]
pub use wgpu;
