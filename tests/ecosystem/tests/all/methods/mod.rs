//! The less basic methods of each crate. nalgebra's versions share their tables, so one of them is enough here.

mod glam;
mod nalgebra;
mod ndarray;
