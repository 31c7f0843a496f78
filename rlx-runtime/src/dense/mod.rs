//! Rules for other crates' vectors, matrices and numbers, which are all tables of reals.
//!
//! The value of an operation always comes from its own crate. Its derivative comes from a [`Formula`], which works on
//! the operands' numbers as flat blocks, and so serves every crate, size and mode.

#![cfg_attr(
    not(all(feature = "faer-0_24", feature = "glam-0_34", feature = "nalgebra-0_35", feature = "ndarray-0_17")),
    allow(unused, reason = "each crate needs only some formulas")
)]

mod apply;
mod block;
mod casts;
pub(crate) mod declare;
pub(crate) mod factors;
pub(crate) mod formulas;
pub(crate) mod generate;
pub(crate) mod iterators;
mod operands;
pub(crate) mod operators;
mod outlining;
pub(crate) mod pieces;
mod placement;
pub(crate) mod reads;
mod shapes;
mod size;
#[cfg(any(feature = "nalgebra-0_34", feature = "nalgebra-0_35"))]
pub(crate) mod symmetric;
pub(crate) mod table;

pub(crate) use apply::{Application, Pulled};
pub(crate) use block::{Block, Formula, Precision, Reversal, with_scratch};
pub(crate) use casts::{Cast, Converted, cast};
pub(crate) use generate::{Generated, Generator};
pub(crate) use operands::{Operand, Origin, Origins, constant};
pub(crate) use outlining::{forward_sweep, outlined_forward};
pub(crate) use pieces::Pieces;
pub(crate) use placement::{EntriesOf, Holds, InPlace, Linked, Packing, Placed, Placement, Tabled};
pub(crate) use shapes::{Dense, Flattens, Kind, Leaves, Listed, Numbers, ShapeOf, Single};
pub(crate) use size::{Constant, Size, Varying};
