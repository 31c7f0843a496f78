//! Programs in the style of ten fields, written as if they were not going to be differentiated.

mod physics;
mod signals;
mod statistics;
