//! rayon's iterators and `join`, whose two sweeps both run on several threads.
//!
//! The macro makes a *task* of the same chain on std's iterators, over a range of the items. Each task runs on a tape of
//! its own, with private copies of the shadows that it can reach, so no two threads share an adjoint. The calling thread
//! makes those copies, and after the reverse sweep adds their adjoints to the originals, in order. So the result depends
//! on the number of threads, and not on their timing.
//!
//! The threads are shared out among the tasks. Code that is left with one runs its tasks itself, without copies. So does
//! code whose tasks may change values that hold references.

mod captures;
mod sweeps;
mod tasks;
mod threads;

pub use captures::{Capture, Captures, Divides};
pub use sweeps::{joined, parallel};
pub use tasks::Task;
#[cfg(feature = "rayon")]
pub use threads::{ParallelSource, is_parallel, is_parallel_source, rayon};

pub use crate::__with_rayon as with_rayon;
