//! Runs the functions of the option `gpu` as compute shaders, through wgpu.
//!
//! Open a [`Gpu`], [`upload`](Gpu::upload) the arguments once, and pass the [`Buffer`]s to `gpu_grad_f` and its
//! relatives. A call returns as soon as it is queued. Its results stay on the device until they are
//! [`download`](Buffer::download)ed, which also reports what went wrong on the way to them.

mod adapter;
mod buffer;
mod call;
mod device;
mod error;
mod kernel;
pub(super) mod launch;
mod pipeline;
mod pool;
mod queue;
mod shader;
mod status;
mod sums;
mod windows;

pub use buffer::Buffer;
pub use device::Gpu;
pub use error::Error;
// Tests and benchmarks reach wgpu. Its version is no part of the public interface.
#[doc(hidden)]
pub use wgpu;
