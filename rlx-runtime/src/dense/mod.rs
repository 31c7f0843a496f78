//! Rules for other crates' vectors, matrices and numbers, which are all tables of reals.
//!
//! The value of an operation always comes from its own crate. Its derivative comes from a [`Formula`], which works on
//! the operands' numbers as flat blocks, and so serves every crate, size and mode.

#![cfg_attr(
    not(all(feature = "glam-0_34", feature = "nalgebra-0_35", feature = "ndarray-0_17")),
    allow(unused, reason = "each crate needs only some formulas")
)]

mod apply;
mod block;
pub(crate) mod declare;
pub(crate) mod formulas;
mod generate;
mod operands;
pub(crate) mod operators;
mod outlining;
pub(crate) mod reads;
mod shapes;
mod size;
pub(crate) mod table;

pub(crate) use apply::{Application, Pulled};
pub(crate) use block::{Block, Formula, Precision, Reversal, with_scratch};
pub(crate) use generate::{Generated, Generator};
pub(crate) use operands::{Operand, Origin, Origins, constant};
pub(crate) use outlining::{forward_sweep, outlined_forward};
pub(crate) use shapes::{Dense, Flattens, Gridded, Kind, Leaves, Listed, Numbers, Packing, Single};
pub(crate) use size::{Constant, Size, Varying};
