//! Lanes: the partial sums of a split loop, and the values that wait between the stages of one.

use core::mem::MaybeUninit;

use super::Length;
use crate::flag::Flag;
use crate::scalar::mode::Mode;
use crate::scalar::{Algebra, Working};
use crate::shadow::{Leaf, Shadow};
use crate::tangent::Floating;

/// Four AVX-512 registers of `f64`, which is how far LLVM unrolls a vector loop.
pub const LANES: usize = 32;

/// How many iterations run before the sums that they have put off. The first stores should have left the CPU's queue.
pub const PUT_OFF: usize = 256;

/// Room for a scalar of each lane.
#[inline(always)]
pub fn blank_lanes<T: Copy>() -> [T; LANES] {
    crate::simd::align_frame();
    [crate::memory::blank(); LANES]
}

/// A value or a shadow that can be summed in any order.
pub trait Term: Copy {
    /// What changes no sum, not even the sign of a zero.
    const NOTHING: Self;
    /// `self + other`.
    fn plus(self, other: Self) -> Self;
}

impl<T: Floating> Term for T {
    const NOTHING: T = T::NEUTRAL;

    #[inline(always)]
    fn plus(self, other: T) -> T {
        self + other
    }
}

impl<T: Floating, M: Mode> Term for Leaf<T, M> {
    const NOTHING: Self = Self::ZERO;

    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        self.add(&other);
        add_tangent(&mut self, other);
        self
    }
}

/// `*sum += term`, where `sum` is a lane or the total.
#[inline(always)]
pub fn add_term<T: Term>(sum: &mut T, term: T) {
    *sum = sum.plus(term);
}

/// [`add_term`] for the tangent alone, in the forward sweep.
#[inline(always)]
pub fn add_tangent<T: Floating, M: Mode>(sum: &mut Leaf<T, M>, term: Leaf<T, M>) {
    sum.tangent = M::Algebra::sum::<Working<T>, M>(sum.tangent, term.tangent);
}

/// Makes `total` a new value to the register allocator, unless the `_bound` of its loop may let that be unrolled.
#[inline(always)]
pub fn split_live_range<T: Copy, L: Length>(total: &mut T, _bound: L) {
    if const { size_of::<T>() <= size_of::<f64>() && !L::IsConstant::ON } {
        let copy = *total;
        // SAFETY: it is a reference. Unlike `black_box`, this leaves all other memory to the optimiser.
        *total = unsafe { core::ptr::read_volatile(&copy) };
    }
}

/// The partial sums of one total.
#[repr(align(64))]
pub struct Lanes<T, const N: usize = LANES>([T; N]);

impl<T: Term> Lanes<T> {
    /// Zeros of the total's type.
    #[inline(always)]
    pub fn new(_total: &T) -> Self {
        Self([T::NOTHING; LANES])
    }

    /// One partial sum.
    #[inline(always)]
    pub fn at(&mut self, lane: usize) -> &mut T {
        &mut self.0[lane]
    }

    /// Adds the lanes to `total` one after the other, and empties them.
    #[inline(always)]
    pub fn flush(&mut self, total: &mut T) {
        // Unless the terms go through memory, they are computed one by one, as they are needed.
        core::hint::black_box(&mut *self);
        *total = core::mem::replace(&mut self.0, [T::NOTHING; LANES]).into_iter().fold(*total, T::plus);
    }

    /// Adds all lanes to `total`.
    #[inline(always)]
    pub fn finish(self, total: &mut T) {
        // Left alone, the vectoriser starts from the last addition and so never uses more than two lanes. Storing a
        // whole register's worth gives it a wider place to start.
        let Self(lanes) = self;
        let mut stored = Lanes([T::NOTHING; 8]);
        for (i, sum) in stored.0.iter_mut().enumerate() {
            *sum = lanes[i].plus(lanes[i + 8]).plus(lanes[i + 16].plus(lanes[i + 24]));
        }
        core::hint::black_box(&stored);
        let [a, b, c, d, e, f, g, h] = stored.0;
        *total = total.plus(a.plus(e).plus(c.plus(g)).plus(b.plus(f).plus(d.plus(h))));
    }
}

/// One variable of a block of iterations, between two stages of a loop.
#[repr(align(64))]
pub struct Waiting<T, const N: usize = LANES> {
    lanes: [MaybeUninit<T>; N],
    #[cfg(debug_assertions)]
    is_filled: [bool; N],
}

impl<T, const N: usize> Waiting<T, N> {
    /// No lane has a value.
    pub const EMPTY: Self = Self {
        lanes: [const { MaybeUninit::uninit() }; N],
        #[cfg(debug_assertions)]
        is_filled: [false; N],
    };

    /// Gives an empty lane its value.
    #[inline(always)]
    pub fn put(&mut self, lane: usize, value: T) {
        #[cfg(debug_assertions)]
        {
            *self.is_filled.get_mut(lane).expect("#[differentiate] went past the last lane") = true;
        }
        // SAFETY: generated code counts `lane` up to at most `N`.
        unsafe { self.lanes.get_unchecked_mut(lane) }.write(value);
    }

    /// Empties a lane.
    #[inline(always)]
    pub fn take(&mut self, lane: usize) -> T {
        #[cfg(debug_assertions)]
        assert!(self.is_filled.get_mut(lane).is_some_and(core::mem::take), "#[differentiate] read an empty lane");
        // SAFETY: an earlier stage has put a value in each lane of the block, and this stage takes each once.
        unsafe { self.lanes.get_unchecked(lane).assume_init_read() }
    }
}
