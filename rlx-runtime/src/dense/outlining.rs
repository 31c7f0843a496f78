//! Where the code of an operation goes.
//!
//! LLVM's time grows faster than a function's length, and a model has hundreds of operations with a dozen loops each. As a
//! function of its own, each is optimised once for all its uses. But its operands then go through memory, which can
//! double the time of one on a few numbers.

use crate::memory::Tape;
use crate::scalar::Algebra;
use crate::scalar::mode::Mode;
use crate::simd::Isa;

/// The reverse half of an operation.
pub(crate) trait Sizes {
    /// Whether that of any operand or of the result is known only at run time.
    const VARY: bool;
}

/// With more tangents than this, each number takes longer than a call.
const MOST_INLINED: usize = 8;

/// Whether the mode serves only the few processors that have no wider instruction set.
const fn is_last_resort<M: Mode>() -> bool {
    cfg!(all(target_arch = "x86_64", feature = "std")) && !M::Isa::FMA
}

/// Runs one sweep of the operation that leaves a `B`.
#[inline(always)]
pub(crate) fn outlined<B: Sizes, M: Mode, R>(tape: Tape<M>, sweep: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn apart<M: Mode, R>(tape: Tape<M>, sweep: impl FnOnce() -> R) -> R {
        tape.run(sweep)
    }

    if const { !cfg!(debug_assertions) && (B::VARY || M::Algebra::LEN > MOST_INLINED || is_last_resort::<M>()) } {
        apart(tape, sweep)
    } else {
        sweep()
    }
}

/// [`outlined`] for the forward sweep.
#[inline(always)]
pub(crate) fn outlined_forward<Y, S, B: Sizes, M: Mode>(
    tape: Tape<M>,
    sweep: impl FnOnce() -> (Y, (S, B)),
) -> (Y, (S, B)) {
    outlined::<B, M, _>(tape, sweep)
}
