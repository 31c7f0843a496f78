//! Which numbers a formula's reverse reads. These are types, so that what it does not read takes no room in a frame.

use core::marker::PhantomData;

use crate::flag::{Flag, No, Yes};

/// The numbers that are saved for the reverse sweep. Sizes always are.
pub trait Reads {
    /// Whether an operand is, given whether any `Other` is active.
    type Operand<Other: Flag>: Flag;
    /// Whether the result is.
    type Result: Flag;
    /// Whether it reads nothing. The forward sweep then needs only the operands' tangents.
    const IS_LINEAR: bool = !<Self::Operand<Yes> as Flag>::ON && !<Self::Result as Flag>::ON;
}

/// Each operand if `Always`, or if `ForOthers` and another one is active; and the result if `Result`.
pub struct Each<Always, ForOthers, Result>(PhantomData<(Always, ForOthers, Result)>);

impl<Always: Flag, ForOthers: Flag, Result: Flag> Reads for Each<Always, ForOthers, Result> {
    type Operand<Other: Flag> = Always::Or<ForOthers::And<Other>>;
    type Result = Result;
}

/// For a linear operation.
pub type Nothing = Each<No, No, No>;
/// For the adjoint of each operand, all the others.
pub type Others = Each<No, Yes, No>;
/// All operands.
pub type Operands = Each<Yes, No, No>;
/// The result.
pub type Output = Each<No, No, Yes>;
/// The operands and the result.
pub type Everything = Each<Yes, No, Yes>;
