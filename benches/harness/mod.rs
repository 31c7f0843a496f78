//! What the benchmarks of derivatives share: inputs, checks, measurements and the command line.

mod heap;
mod jobs;
mod options;
mod reference;
mod rng;
mod table;

pub use jobs::{Figures, Jobs};
pub use options::Options;
pub use reference::{Precision, Reference};
pub use rng::Rng;
pub use table::{print_header, print_row};
