//! Where the code of an operation goes.
//!
//! LLVM's time grows faster than a function's length, and a model has hundreds of operations with a dozen loops each. As a
//! function of its own, each is optimised once for all its uses. But its operands then go through memory, which slows
//! one on a few numbers.

use crate::memory::Tape;
use crate::scalar::Algebra;
use crate::scalar::mode::{Mode, has_free_lanes, records};
use crate::simd::Isa;

/// The reverse half of an operation, which tells how much work that is.
pub(crate) trait Effort {
    /// Whether it has loops of a length that is known only at run time, beyond one that reads its operands.
    const IS_LONG: bool;
    /// Whether it only adds and moves numbers.
    const IS_LINEAR: bool;
}

/// With more tangents than this, each number takes longer than a call.
const MOST_INLINED: usize = 8;

const fn is_outlined<B: Effort, M: Mode>() -> bool {
    let is_of_hessian = records::<M>() && !has_free_lanes::<M>();
    B::IS_LONG || M::Algebra::LEN > MOST_INLINED || is_of_hessian && !B::IS_LINEAR || M::Isa::IS_LAST_RESORT
}

/// Runs one sweep of the operation that leaves a `B`.
#[inline(always)]
pub(crate) fn outlined<B: Effort, M: Mode, R>(tape: Tape<M>, sweep: impl FnOnce() -> R) -> R {
    if const { !cfg!(debug_assertions) && is_outlined::<B, M>() } { tape.run_apart(sweep) } else { sweep() }
}

/// [`outlined`] for the forward sweep.
#[inline(always)]
pub(crate) fn outlined_forward<Y, S, B: Effort, M: Mode>(
    tape: Tape<M>,
    sweep: impl FnOnce() -> (Y, (S, B)),
) -> (Y, (S, B)) {
    outlined::<B, M, _>(tape, sweep)
}

/// [`outlined_forward`] of a block.
macro_rules! forward_sweep {
    ($tape:ident, $sweep:expr) => {
        $crate::dense::outlined_forward(
            $tape,
            #[cfg_attr(not(debug_assertions), inline(always))]
            move || $sweep,
        )
    };
}

pub(crate) use forward_sweep;
