//! What the generated `grad_f`, `jvp_f` and their relatives do around the sweeps.

mod boundary;
mod chunks;
mod compressed;
mod copies;
mod inner;
mod matrix;
mod objective;
mod orders;
mod pullback;
mod recorder;
mod scratch;
mod types;

pub use boundary::*;
pub use chunks::{CHUNK, Chunks, WIDE_CHUNK};
pub use compressed::{Compressed, Detection, Needs};
pub use copies::{Again, Copyable, copy_of};
pub use inner::{First, InnerCall, Second, check_same, has_numbers};
pub use matrix::{Layout, Matrix, Table};
pub use objective::{Scalar, unit_seed};
pub use orders::{Derivative, Directional, Order, SingleInput, derivative};
pub use pullback::Pullback;
pub use recorder::Recorder;
pub use scratch::Scratch;
pub use types::*;
