//! What the generated `grad_f`, `jvp_f` and their relatives do around the sweeps.

mod boundary;
mod objective;
mod types;

pub use boundary::*;
pub use objective::{Scalar, unit_seed};
pub use types::*;
