//! Split sums: partial sums that a loop can update in parallel.

use super::Real;
use crate::memory::blank;
use crate::mode::Mode;
use crate::shadow::{Leaf, Shadow};

/// Four AVX-512 registers of `f64`, which is how far LLVM unrolls a vector loop.
const WIDTH: usize = 32;

/// Whether one run of a loop splits its sums.
#[derive(Clone, Copy)]
pub struct Split(bool);

impl Split {
    /// A short loop is faster without lanes.
    #[inline(always)]
    pub fn new(allowed: bool, trips: usize) -> Self {
        Self(allowed && trips >= WIDTH)
    }

    /// How many of the `remaining` iterations run before the lanes start over.
    #[inline(always)]
    pub fn block_len(self, remaining: usize) -> usize {
        if self.0 { remaining.min(WIDTH) } else { remaining }
    }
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

/// The partial sums of one total, if the loop splits it.
pub struct Lanes<T>(Option<[T; WIDTH]>);

impl<T: Term> Lanes<T> {
    /// Zeros of the total's type.
    #[inline(always)]
    pub fn new(split: Split, _total: &T) -> Self {
        Self(if split.0 { Some([blank(); WIDTH]) } else { None })
    }

    /// Adds `term` to one lane, or else to `total`.
    #[inline(always)]
    pub fn add(&mut self, lane: usize, total: &mut T, term: T) {
        match &mut self.0 {
            Some(lanes) => {
                debug_assert!(lane < WIDTH);
                // SAFETY: generated code counts `lane` up to `Split::block_len`, which is at most `WIDTH` here.
                let sum = unsafe { lanes.get_unchecked_mut(lane) };
                *sum = sum.plus(term);
            }
            None => *total = total.plus(term),
        }
    }

    /// Adds all lanes to `total`.
    #[inline(always)]
    pub fn finish(self, total: &mut T) {
        let Some(mut lanes) = self.0 else { return };
        for width in [16, 8, 4, 2, 1] {
            for lane in 0..width {
                lanes[lane] = lanes[lane].plus(lanes[lane + width]);
            }
        }
        *total = total.plus(lanes[0]);
    }
}
