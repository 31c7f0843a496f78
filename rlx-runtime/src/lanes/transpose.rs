//! Between numbers that each lane has at an address of its own, and packs.
//!
//! # Safety argument
//! Callers vouch for the addresses. A [`Vector`] exists only on a processor that has its level.

#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::*;
#[cfg(target_arch = "x86_64")]
use core::mem::transmute;

#[cfg(target_arch = "x86_64")]
use super::pack::registers;
use super::pack::{LANES, Pack, Vector, each_lane, on_x86};
use crate::simd::Isa;

/// An address for each lane, whose provenance has been exposed.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Addresses(pub(super) [usize; LANES]);

impl Addresses {
    #[inline(always)]
    pub(super) fn at(&self, lane: usize) -> *const u8 {
        core::ptr::with_exposed_provenance(self.0[lane])
    }

    /// That of the number so many `bytes` and `columns` further, where the first may wrap around.
    #[inline(always)]
    fn number(&self, lane: usize, bytes: usize, columns: usize) -> *mut f64 {
        core::ptr::with_exposed_provenance_mut(self.0[lane].wrapping_add(bytes).wrapping_add(8 * columns))
    }
}

impl<I: Isa> Vector<I> {
    /// # Safety
    /// `address` must give that of a number for each lane.
    #[inline(always)]
    pub(super) unsafe fn gather(self, address: impl Fn(usize) -> *const f64) -> Pack {
        // SAFETY: the caller's contract.
        let number = |lane: usize| unsafe { address(lane).read_unaligned() };
        #[cfg(target_arch = "x86_64")]
        macro_rules! four {
            ($lane:expr) => {
                _mm256_setr_pd(number($lane), number($lane + 1), number($lane + 2), number($lane + 3))
            };
        }
        on_x86!(=>
            registers!(wide |at| _mm512_insertf64x4::<1>(_mm512_castpd256_pd512(four!(8 * at)), four!(8 * at + 4))),
            registers!(narrow |at| four!(4 * at))
        );
        Pack(each_lane!(|lane| number(lane)))
    }

    /// The two numbers at each of eight addresses.
    #[inline(always)]
    unsafe fn pairs(self, address: impl Fn(usize) -> *const f64) -> Pack {
        #[cfg(target_arch = "x86_64")]
        macro_rules! two {
            ($at:expr) => {
                _mm256_loadu2_m128d(address($at + 1), address($at))
            };
        }
        on_x86!(=>
            registers!(wide |at| _mm512_insertf64x4::<1>(_mm512_castpd256_pd512(two!(4 * at)), two!(4 * at + 2))),
            registers!(narrow |at| two!(2 * at))
        );
        // SAFETY: the caller's contract.
        Pack(each_lane!(|lane| unsafe { address(lane / 2).add(lane % 2).read_unaligned() }))
    }

    /// Transposes each square of two neighbouring lanes in `a` and `b`.
    #[inline(always)]
    fn interleave(self, a: Pack, b: Pack) -> [Pack; 2] {
        on_x86!(a, b =>
            [registers!(wide |at| _mm512_unpacklo_pd(a[at], b[at])), registers!(wide |at| _mm512_unpackhi_pd(a[at], b[at]))],
            [registers!(narrow |at| _mm256_unpacklo_pd(a[at], b[at])), registers!(narrow |at| _mm256_unpackhi_pd(a[at], b[at]))]
        );
        let side = |side: usize| Pack(each_lane!(|lane| [&a, &b][lane % 2].0[lane / 2 * 2 + side]));
        [side(0), side(1)]
    }

    /// Writes each column of the `rows` to its `place`. All start so many bytes `later`.
    ///
    /// # Safety
    /// Each row must have `len` numbers, and each place room for a pack.
    #[inline(always)]
    pub(super) unsafe fn gather_rows(
        self,
        (rows, later): (&Addresses, usize),
        len: usize,
        place: impl Fn(usize) -> *mut Pack,
    ) {
        // SAFETY: the caller's contract.
        unsafe {
            let number = |lane: usize, column: usize| rows.number(lane, later, column).cast_const();
            for column in (0..len / 2).map(|pair| 2 * pair) {
                let (even, odd) =
                    (self.pairs(|at| number(2 * at, column)), self.pairs(|at| number(2 * at + 1, column)));
                let [first, second] = self.interleave(even, odd);
                place(column).write(first);
                place(column + 1).write(second);
            }
            if len % 2 == 1 {
                place(len - 1).write(self.gather(|lane| number(lane, len - 1)));
            }
        }
    }

    #[inline(always)]
    unsafe fn add_four(self, to: *mut f64, [first, second]: [*const f64; 2]) {
        // SAFETY: the caller has four numbers at `to`, and two at each of the others.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if const { I::BITS >= 256 } {
                return _mm256_storeu_pd(to, _mm256_add_pd(_mm256_loadu_pd(to), _mm256_loadu2_m128d(second, first)));
            }
            add_pair(to, first);
            add_pair(to.add(2), second);
        }
    }

    /// Adds the pack at each `place` to a column of the `rows`, which may overlap.
    ///
    /// # Safety
    /// As for [`Vector::gather_rows`], and the rows must be writable.
    #[inline(always)]
    pub(super) unsafe fn scatter_rows(
        self,
        (rows, later): (&Addresses, usize),
        len: usize,
        place: impl Fn(usize) -> *const Pack,
    ) {
        // SAFETY: the caller's contract.
        unsafe {
            let number = |lane: usize, column: usize| rows.number(lane, later, column);
            macro_rules! pairs {
                ($column:expr) => {
                    self.interleave(self.load(&*place($column)), self.load(&*place($column + 1)))
                };
            }
            let pair = |sides: &[Pack; 2], lane: usize| sides[lane % 2].0.as_ptr().add(lane / 2 * 2);
            for column in (0..len / 4).map(|four| 4 * four) {
                let (first, second) = (pairs!(column), pairs!(column + 2));
                for lane in 0..LANES {
                    self.add_four(number(lane, column), [pair(&first, lane), pair(&second, lane)]);
                }
            }
            if len % 4 >= 2 {
                let sides = pairs!(len / 4 * 4);
                for lane in 0..LANES {
                    add_pair(number(lane, len / 4 * 4), pair(&sides, lane));
                }
            }
            if len % 2 == 1 {
                let last = &*place(len - 1);
                for lane in 0..LANES {
                    *number(lane, len - 1) += last.0[lane];
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn add_pair(to: *mut f64, terms: *const f64) {
    // SAFETY: the caller has two numbers at each.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        _mm_storeu_pd(to, _mm_add_pd(_mm_loadu_pd(to), _mm_loadu_pd(terms)));
        #[cfg(not(target_arch = "x86_64"))]
        to.cast::<[f64; 2]>().write([*to + *terms, *to.add(1) + *terms.add(1)]);
    }
}
