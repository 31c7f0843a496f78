//! Integers, which all lanes share or each has its own.
//!
//! Their types are unknown, but have at least 32 bits. So any result that is negative or does not fit an `i32` is a
//! reason to stop.
//!
//! # Safety argument
//! An [`Arithmetic`] exists only on a processor that has its level. All other unsafe code views lanes as registers.

#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::*;
#[cfg(target_arch = "x86_64")]
use core::mem::transmute;

#[cfg(target_arch = "x86_64")]
use super::pack::registers;
use super::pack::{LANES, Mask, Pack, each_lane};
use super::real::{Arithmetic, Real};
use super::stop::{Step, Stop};
use super::transpose::Addresses;
use crate::scalar::mode::Mode;
#[cfg(target_arch = "x86_64")]
use crate::simd::Isa;

pub(super) const LARGEST: usize = i32::MAX as usize;

/// One that all lanes share.
#[derive(Clone, Copy)]
pub struct Integer(pub(super) usize);

/// One for each lane.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Integers(pub(super) [u32; LANES]);

/// Returns the result of the x86 code for the level, which sees each `$operand` as one register or as two.
macro_rules! on_x86 {
    ($($operand:ident),* => $wide:expr, $narrow:expr) => {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: see the module's argument.
        unsafe {
            if const { <M::Isa as Isa>::BITS == 512 } {
                $(let $operand = transmute::<Integers, __m512i>($operand);)*
                return $wide;
            } else if const { <M::Isa as Isa>::BITS == 256 } {
                $(let $operand = transmute::<Integers, [__m256i; 2]>($operand);)*
                return $narrow;
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
macro_rules! integers {
    (|$at:ident| $half:expr) => { transmute::<[__m256i; 2], Integers>(registers!([0 1] $at $half)) };
    ($whole:expr) => { transmute::<__m512i, Integers>($whole) };
}

macro_rules! shared_operations {
    ($($name:ident |$a:ident, $b:ident| $result:expr;)*) => {
        #[allow(clippy::should_implement_trait)]
        impl Integer {$(
            #[doc = concat!("`", stringify!($result), "`.")]
            #[inline(always)]
            pub fn $name(self, other: Integer) -> Step<Integer> {
                let ($a, $b) = (self.0 as u64, other.0 as u64);
                let result: u64 = $result;
                if result <= LARGEST as u64 { Ok(Integer(result as usize)) } else { Stop::Failed.raise() }
            }
        )*}
    };
}

shared_operations! {
    add |a, b| a + b;
    sub |a, b| a.wrapping_sub(b);
    mul |a, b| a * b;
    div |a, b| a.checked_div(b).unwrap_or(u64::MAX);
    rem |a, b| a.checked_rem(b).unwrap_or(u64::MAX);
    min |a, b| a.min(b);
    max |a, b| a.max(b);
    surplus |a, b| a.saturating_sub(b);
}

impl Integer {
    /// The most that a loop counts to.
    pub const LARGEST: usize = LARGEST;

    /// `self < other`.
    #[inline(always)]
    pub fn lt(self, other: Integer) -> Mask {
        Mask::of(self.0 < other.0)
    }

    /// `self <= other`.
    #[inline(always)]
    pub fn le(self, other: Integer) -> Mask {
        Mask::of(self.0 <= other.0)
    }

    /// `self == other`.
    #[inline(always)]
    #[allow(clippy::should_implement_trait)]
    pub fn eq(self, other: Integer) -> Mask {
        Mask::of(self.0 == other.0)
    }

    /// `self as f64`.
    #[inline(always)]
    pub fn real(self) -> f64 {
        f64::from(self.0 as i32)
    }

    /// One that is written out, or a count. It is at most `i32::MAX`.
    #[inline(always)]
    pub fn new(value: usize) -> Integer {
        Integer(value & LARGEST)
    }

    /// Its value.
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0
    }
}

macro_rules! wrapping_operations {
    ($($name:ident $scalar:ident $wide:ident $narrow:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, a: Integers, b: Integers) -> Integers {
            on_x86!(a, b => integers!($wide(a, b)), integers!(|at| $narrow(a[at], b[at])));
            Integers(each_lane!(|lane| a.0[lane].$scalar(b.0[lane])))
        }
    )*};
}

/// Each has the result in the lanes of the mask, and in the others any integer that is in range.
macro_rules! operations {
    ($($name:ident |$unit:ident, $a:ident, $b:ident| $result:expr, unless $fails:expr;)*) => {$(
        #[doc = concat!("See [`Integer`].")]
        #[inline(always)]
        pub fn $name(self, $a: Integers, $b: Integers, mask: Mask) -> Step<Integers> {
            let $unit = self;
            if (mask & $fails).any() { Stop::Failed.raise() } else { Ok(self.least_of($result, self.spread(Integer(LARGEST)))) }
        }
    )*};
}

impl<M: Mode> Arithmetic<M> {
    wrapping_operations! {
        sum_of wrapping_add _mm512_add_epi32 _mm256_add_epi32;
        difference_of wrapping_sub _mm512_sub_epi32 _mm256_sub_epi32;
        product_of wrapping_mul _mm512_mullo_epi32 _mm256_mullo_epi32;
        least_of min _mm512_min_epu32 _mm256_min_epu32;
        greatest_of max _mm512_max_epu32 _mm256_max_epu32;
    }

    operations! {
        integers_add |it, a, b| it.sum_of(a, b), unless it.integers_lt(it.sum_of(a, b), a);
        integers_sub |it, a, b| it.difference_of(a, b), unless it.integers_lt(a, b);
        integers_mul |it, a, b| it.product_of(a, b), unless it.lt(it.all(LARGEST as f64), it.mul(it.convert(a), it.convert(b)));
        integers_div |it, a, b| it.quotient_of(a, b), unless it.integers_eq(b, it.spread(Integer(0)));
        integers_rem |it, a, b| it.difference_of(a, it.product_of(it.quotient_of(a, b), b)), unless it.integers_eq(b, it.spread(Integer(0)));
        integers_min |it, a, b| it.least_of(a, b), unless Mask::of(false);
        integers_max |it, a, b| it.greatest_of(a, b), unless Mask::of(false);
        integers_surplus |it, a, b| it.difference_of(it.greatest_of(a, b), b), unless Mask::of(false);
    }

    /// A quotient of such small integers never rounds to the next one.
    #[inline(always)]
    fn quotient_of(self, a: Integers, b: Integers) -> Integers {
        self.truncated(self.0.div(self.convert(a).value, self.convert(b).value))
    }

    /// The same in every lane.
    #[inline(always)]
    pub fn spread(self, Integer(integer): Integer) -> Integers {
        on_x86!(=> integers!(_mm512_set1_epi32(integer as i32)), integers!(|_at| _mm256_set1_epi32(integer as i32)));
        Integers([integer as u32; LANES])
    }

    /// `*integers`, as registers.
    #[inline(always)]
    pub(super) fn load_integers(self, integers: &Integers) -> Integers {
        on_x86!(=>
            integers!(_mm512_load_si512(integers.0.as_ptr().cast())),
            integers!(|at| _mm256_load_si256(integers.0.as_ptr().add(8 * at).cast()))
        );
        *integers
    }

    /// What `integer` gives for each lane. It fails if one is missing or too large.
    #[inline(always)]
    pub(super) fn collect(self, integer: impl Fn(usize) -> Option<u64>) -> Step<Integers> {
        let all: [u64; LANES] = each_lane!(|lane| integer(lane).unwrap_or(u64::MAX));
        let fits = all.iter().fold(0, |any, integer| any | integer) <= LARGEST as u64;
        if fits { Ok(self.load_integers(&Integers(each_lane!(|lane| all[lane] as u32)))) } else { Err(Stop::Failed) }
    }

    /// `integers as f64`.
    #[inline(always)]
    pub fn convert(self, integers: Integers) -> Real<M> {
        on_x86!(integers =>
            Real::constant(registers!(wide |at| _mm512_cvtepi32_pd(transmute::<__m512i, [__m256i; 2]>(integers)[at]))),
            Real::constant(registers!(narrow |at| _mm256_cvtepi32_pd(transmute::<[__m256i; 2], [__m128i; 4]>(integers)[at])))
        );
        Real::constant(Pack(each_lane!(|lane| f64::from(integers.0[lane]))))
    }

    /// The whole parts of `reals`, where those are in range.
    #[inline(always)]
    pub(super) fn truncated(self, reals: Pack) -> Integers {
        on_x86!(=>
            integers!(|at| _mm512_cvttpd_epi32(transmute::<Pack, [__m512d; 2]>(reals)[at])),
            transmute::<[__m128i; 4], Integers>(registers!([0 1 2 3] at _mm256_cvttpd_epi32(transmute::<Pack, [__m256d; 4]>(reals)[at])))
        );
        Integers(each_lane!(|lane| reals.0[lane] as u32))
    }

    /// `a < b`, where one that is too large counts as negative.
    #[inline(always)]
    pub fn integers_lt(self, a: Integers, b: Integers) -> Mask {
        on_x86!(a, b => Mask(_mm512_cmplt_epi32_mask(a, b)), {
            let [low, high] = registers!([0 1] at _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b[at], a[at]))));
            Mask((low | high << 8) as u16)
        });
        Mask::from_fn(|lane| (a.0[lane] as i32) < b.0[lane] as i32)
    }

    /// `a <= b`.
    #[inline(always)]
    pub fn integers_le(self, a: Integers, b: Integers) -> Mask {
        !self.integers_lt(b, a)
    }

    /// `a == b`.
    #[inline(always)]
    pub fn integers_eq(self, a: Integers, b: Integers) -> Mask {
        self.integers_le(a, b) & self.integers_le(b, a)
    }

    /// `yes` in the lanes of `mask`, and `no` in the others.
    #[inline(always)]
    pub(super) fn choose_integers(self, mask: Mask, yes: Integers, no: Integers) -> Integers {
        on_x86!(yes, no => integers!(_mm512_mask_blend_epi32(mask.0, no, yes)), integers!(|at| {
            let signs = _mm256_sllv_epi32(_mm256_set1_epi32(i32::from(mask.0 >> (8 * at))), _mm256_set_epi32(24, 25, 26, 27, 28, 29, 30, 31));
            _mm256_blendv_epi8(no[at], yes[at], _mm256_srai_epi32::<31>(signs))
        }));
        Integers(each_lane!(|lane| if mask.has(lane) { yes.0[lane] } else { no.0[lane] }))
    }

    /// The greatest in the lanes of `mask`.
    #[inline(always)]
    pub fn greatest(self, integers: Integers, mask: Mask) -> Integer {
        let all = self.choose_integers(mask, integers, self.spread(Integer(0)));
        on_x86!(all => Integer(_mm512_reduce_max_epu32(all) as usize), {
            let all = _mm256_max_epu32(all[0], all[1]);
            let four = _mm_max_epu32(_mm256_castsi256_si128(all), _mm256_extracti128_si256::<1>(all));
            let two = _mm_max_epu32(four, _mm_shuffle_epi32::<0b1110>(four));
            Integer(_mm_cvtsi128_si32(_mm_max_epu32(two, _mm_shuffle_epi32::<1>(two))) as usize)
        });
        Integer(all.0.into_iter().fold(0, u32::max) as usize)
    }

    /// That of some lane of `mask`.
    #[inline(always)]
    fn one_of(self, integers: Integers, mask: Mask) -> Integer {
        if mask.has(0) { Integer(integers.0[0] as usize) } else { self.greatest(integers, mask) }
    }

    /// The integer that the lanes of `mask` agree on, if they do.
    #[inline(always)]
    pub(super) fn agreed(self, integers: Integers, mask: Mask) -> Option<Integer> {
        let one = self.one_of(integers, mask);
        if (mask & !self.integers_eq(integers, self.spread(one))).any() { None } else { Some(one) }
    }

    /// The same, where they have to.
    #[inline(always)]
    pub fn common(self, integers: Integers, mask: Mask) -> Step<Integer> {
        self.agreed(integers, mask).ok_or(Stop::Diverged)
    }

    /// The first of the `integers`, if they count up from it.
    #[inline(always)]
    pub(super) fn consecutive(self, integers: Integers) -> Option<Integer> {
        self.agreed(self.difference_of(integers, Integers(each_lane!(|lane| lane as u32))), Mask::ALL)
    }

    /// `positions`, if those in the lanes of `mask` are at most `last`. The other lanes get one of them.
    #[inline(always)]
    pub(super) fn up_to(self, positions: Integers, last: Option<usize>, mask: Mask) -> Step<Integers> {
        let last = self.spread(Integer(last.ok_or(Stop::Diverged)?));
        if (mask & self.integers_lt(last, positions)).any() {
            return Stop::Diverged.raise();
        }
        Ok(if mask == Mask::ALL {
            positions
        } else {
            self.choose_integers(mask, positions, self.spread(self.one_of(positions, mask)))
        })
    }

    /// Those of the elements at `positions`, which take `stride` bytes each and start at `first`.
    #[inline(always)]
    pub(super) fn addresses(self, first: *const u8, positions: Integers, stride: u32) -> Addresses {
        let first = first.expose_provenance();
        on_x86!(positions =>
            transmute::<[__m512i; 2], Addresses>(registers!([0 1] at {
                let positions = _mm512_cvtepu32_epi64(transmute::<__m512i, [__m256i; 2]>(positions)[at]);
                _mm512_add_epi64(_mm512_set1_epi64(first as i64), _mm512_mul_epu32(positions, _mm512_set1_epi64(stride.into())))
            })),
            transmute::<[__m256i; 4], Addresses>(registers!([0 1 2 3] at {
                let positions = _mm256_cvtepu32_epi64(transmute::<[__m256i; 2], [__m128i; 4]>(positions)[at]);
                _mm256_add_epi64(_mm256_set1_epi64x(first as i64), _mm256_mul_epu32(positions, _mm256_set1_epi64x(stride.into())))
            }))
        );
        Addresses(each_lane!(|lane| first + positions.0[lane] as usize * stride as usize))
    }
}
