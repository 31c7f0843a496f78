//! Split sums: partial sums that a loop can update in parallel.

use super::Real;
use crate::memory::blank;
use crate::mode::Mode;
use crate::shadow::{Leaf, Shadow};

/// Four AVX-512 registers of `f64`, which is how far LLVM unrolls a vector loop.
const WIDTH: usize = 32;

/// How many iterations run between two visits of the same lane. Without `split` all run in one block.
#[inline(always)]
pub const fn block_len(split: bool) -> usize {
    if split { WIDTH } else { usize::MAX }
}

/// A value or an adjoint that can be summed in any order.
pub trait Term: Copy {
    /// `self + other`.
    fn plus(self, other: Self) -> Self;
}

impl<T: Real> Term for T {
    #[inline(always)]
    fn plus(self, other: T) -> T {
        self + other
    }
}

impl<T: Real, M: Mode> Term for Leaf<T, M> {
    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        self.add(&other);
        self
    }
}

/// The partial sums of one accumulator.
pub struct Lanes<T>([T; WIDTH]);

impl<T: Term> Lanes<T> {
    /// Zeros of the accumulator's type.
    #[inline(always)]
    pub fn beside(_accumulator: &T) -> Self {
        Self([blank(); WIDTH])
    }

    /// Adds `term` to one lane, which is below [`block_len`].
    #[inline(always)]
    pub fn add(&mut self, lane: usize, term: T) {
        debug_assert!(lane < WIDTH);
        // SAFETY: generated code counts `lane` up to at most `block_len(true)`.
        let sum = unsafe { self.0.get_unchecked_mut(lane) };
        *sum = sum.plus(term);
    }

    /// Adds all lanes to `accumulator`.
    #[inline(always)]
    pub fn finish(mut self, accumulator: &mut T) {
        for width in [16, 8, 4, 2, 1] {
            for lane in 0..width {
                self.0[lane] = self.0[lane].plus(self.0[lane + width]);
            }
        }
        *accumulator = accumulator.plus(self.0[0]);
    }
}
