//! A number for each lane, and arithmetic on those. Each lane gets the bits that scalar code would.
//!
//! # Safety argument
//! A [`Vector`] exists only on a processor that has its level: a tape proves that, and only a machine runs code that makes packs. All other unsafe code views lanes as registers.

#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::*;
use core::marker::PhantomData;
#[cfg(target_arch = "x86_64")]
use core::mem::transmute;
use core::ops::{BitAnd, BitOr, Not};

use super::stop::{Step, Stop};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::simd::Isa;

pub(super) const LANES: usize = 16;

/// An array with an element for each lane. std's functions for that are not always inlined.
macro_rules! each_lane {
    (|$lane:ident| $element:expr) => {{
        let mut all = [Default::default(); $crate::lanes::pack::LANES];
        for $lane in 0..all.len() {
            all[$lane] = $element;
        }
        all
    }};
}

pub(super) use each_lane;

/// An `f64` for each lane.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Pack(pub(super) [f64; LANES]);

/// A `bool` for each lane.
#[derive(Clone, Copy, PartialEq)]
pub struct Mask(pub(super) u16);

impl Mask {
    /// Every lane.
    pub const ALL: Mask = Mask(!0);

    /// The same in every lane.
    #[inline(always)]
    pub fn of(truth: bool) -> Mask {
        if truth { Mask::ALL } else { Mask(0) }
    }

    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// `yes` in its lanes, and `no` in the others.
    #[inline(always)]
    pub fn choose(self, yes: Mask, no: Mask) -> Mask {
        self & yes | !self & no
    }

    /// Confirms that it has all lanes of `other`.
    #[inline(always)]
    pub fn covers(self, other: Mask) -> Step<()> {
        if self & other == other { Ok(()) } else { Stop::Diverged.raise() }
    }

    #[inline(always)]
    pub(super) fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline(always)]
    pub(super) fn from_fn(mut test: impl FnMut(usize) -> bool) -> Mask {
        Mask((0..LANES).fold(0, |bits, lane| bits | u16::from(test(lane)) << lane))
    }
}

impl BitAnd for Mask {
    type Output = Mask;

    #[inline(always)]
    fn bitand(self, other: Mask) -> Mask {
        Mask(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Mask;

    #[inline(always)]
    fn bitor(self, other: Mask) -> Mask {
        Mask(self.0 | other.0)
    }
}

impl Not for Mask {
    type Output = Mask;

    #[inline(always)]
    fn not(self) -> Mask {
        Mask(!self.0)
    }
}

/// The vector unit of the level `I`. Plain arrays would not be vectorised reliably.
#[derive(Clone, Copy)]
pub(super) struct Vector<I>(PhantomData<I>);

/// Returns the result of the x86 code for the level, which sees the `$pack`s as arrays of registers.
macro_rules! on_x86 {
    ($($pack:ident),* => $wide:expr, $narrow:expr) => {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: see the module's argument.
        unsafe {
            if const { I::BITS == 512 } {
                $(let $pack = transmute::<Pack, [__m512d; 2]>($pack);)*
                return $wide;
            } else if const { I::BITS == 256 } {
                $(let $pack = transmute::<Pack, [__m256d; 4]>($pack);)*
                return $narrow;
            }
        }
    };
}

/// A pack from its registers, each of which `$at` numbers.
#[cfg(target_arch = "x86_64")]
macro_rules! registers {
    (wide |$at:ident| $register:expr) => { transmute::<[__m512d; 2], Pack>(registers!([0 1] $at $register)) };
    (narrow |$at:ident| $register:expr) => { transmute::<[__m256d; 4], Pack>(registers!([0 1 2 3] $at $register)) };
    ([$($position:literal)*] $at:ident $register:expr) => { [$({ let $at: usize = $position; $register }),*] };
}

pub(super) use on_x86;
#[cfg(target_arch = "x86_64")]
pub(super) use registers;

macro_rules! operators {
    ($($name:ident $symbol:tt $wide:ident $narrow:ident;)*) => {$(
        #[doc = concat!("`a ", stringify!($symbol), " b`.")]
        #[inline(always)]
        pub(super) fn $name(self, a: Pack, b: Pack) -> Pack {
            on_x86!(a, b => registers!(wide |at| $wide(a[at], b[at])), registers!(narrow |at| $narrow(a[at], b[at])));
            Pack(each_lane!(|lane| a.0[lane] $symbol b.0[lane]))
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident $symbol:tt $predicate:ident;)*) => {$(
        #[doc = concat!("`a ", stringify!($symbol), " b`.")]
        #[inline(always)]
        pub(super) fn $name(self, a: Pack, b: Pack) -> Mask {
            on_x86!(a, b =>
                Mask(u16::from_le_bytes(registers!([0 1] at _mm512_cmp_pd_mask::<$predicate>(a[at], b[at])))),
                {
                    let [a, b, c, d] = registers!([0 1 2 3] at _mm256_movemask_pd(_mm256_cmp_pd::<$predicate>(a[at], b[at])));
                    Mask((a | b << 4 | c << 8 | d << 12) as u16)
                }
            );
            Mask::from_fn(|lane| a.0[lane] $symbol b.0[lane])
        }
    )*};
}

impl<I: Isa> Vector<I> {
    #[inline(always)]
    pub(super) fn of<M: Mode<Isa = I>>(_proof: Tape<M>) -> Self {
        Self(PhantomData)
    }

    /// For code that only a machine runs.
    pub(super) const ASSUMED: Self = Self(PhantomData);

    /// What changes no sum, so that the optimiser drops the first addition. It would not see through a constant this wide.
    #[inline(always)]
    pub(super) fn nothing() -> Pack {
        Self::ASSUMED.all(-0.0)
    }

    /// Runs `job` in a function of its own, which all its uses share.
    #[inline(always)]
    pub(super) fn apart<R>(self, job: impl FnOnce() -> R) -> R {
        // SAFETY: see the module's argument.
        unsafe { I::run_apart(job) }
    }

    /// Runs `job` with the level switched on. As a parameter, `state` is known to overlap nothing else.
    #[inline(always)]
    #[rustfmt::skip]
    pub(super) fn run<S, R>(self, state: &mut S, job: impl FnOnce(&mut S) -> R) -> R {
        // SAFETY: see the module's argument.
        unsafe {
            I::run_on(
                state, (), (), (), (), (), (), (), (), (), (), (), (),
                #[inline(always)] |state, _, _, _, _, _, _, _, _, _, _, _, _| job(state),
            )
        }
    }

    /// The same number in every lane.
    #[inline(always)]
    pub(super) fn all(self, x: f64) -> Pack {
        on_x86!(=> registers!(wide |_at| _mm512_set1_pd(x)), registers!(narrow |_at| _mm256_set1_pd(x)));
        Pack([x; LANES])
    }

    /// `*pack`, as registers.
    #[inline(always)]
    pub(super) fn load(self, pack: &Pack) -> Pack {
        on_x86!(=>
            registers!(wide |at| _mm512_load_pd(pack.0.as_ptr().add(8 * at))),
            registers!(narrow |at| _mm256_load_pd(pack.0.as_ptr().add(4 * at)))
        );
        *pack
    }

    operators! {
        add + _mm512_add_pd _mm256_add_pd;
        sub - _mm512_sub_pd _mm256_sub_pd;
        mul * _mm512_mul_pd _mm256_mul_pd;
        div / _mm512_div_pd _mm256_div_pd;
    }

    comparisons! {
        lt < _CMP_LT_OQ;
        le <= _CMP_LE_OQ;
        eq == _CMP_EQ_OQ;
    }

    /// `-a`.
    #[inline(always)]
    pub(super) fn neg(self, a: Pack) -> Pack {
        on_x86!(a =>
            registers!(wide |at| _mm512_xor_pd(a[at], _mm512_set1_pd(-0.0))),
            registers!(narrow |at| _mm256_xor_pd(a[at], _mm256_set1_pd(-0.0)))
        );
        Pack(each_lane!(|lane| -a.0[lane]))
    }

    /// `a.sqrt()`.
    #[inline(always)]
    pub(super) fn sqrt(self, a: Pack) -> Pack {
        on_x86!(a => registers!(wide |at| _mm512_sqrt_pd(a[at])), registers!(narrow |at| _mm256_sqrt_pd(a[at])));
        Pack(each_lane!(|lane| num_traits::Float::sqrt(a.0[lane])))
    }

    /// `total + a * b`, for adjoints, whose rounding is free.
    #[inline(always)]
    pub(super) fn add_product(self, total: Pack, a: Pack, b: Pack) -> Pack {
        on_x86!(total, a, b =>
            registers!(wide |at| _mm512_fmadd_pd(a[at], b[at], total[at])),
            registers!(narrow |at| _mm256_fmadd_pd(a[at], b[at], total[at]))
        );
        self.add(total, self.mul(a, b))
    }

    /// `yes` in the lanes of `mask`, and `no` in the others.
    #[inline(always)]
    pub(super) fn choose(self, mask: Mask, yes: Pack, no: Pack) -> Pack {
        // Only AVX-512 blends for less than a branch costs.
        if const { I::BITS < 512 } && mask == Mask::ALL {
            return yes;
        }
        on_x86!(yes, no =>
            registers!(wide |at| _mm512_mask_blend_pd((mask.0 >> (8 * at)) as u8, no[at], yes[at])),
            registers!(narrow |at| {
                let signs = _mm256_sllv_epi64(_mm256_set1_epi64x(i64::from(mask.0 >> (4 * at))), _mm256_set_epi64x(60, 61, 62, 63));
                _mm256_blendv_pd(no[at], yes[at], _mm256_castsi256_pd(signs))
            })
        );
        Pack(each_lane!(|lane| if mask.has(lane) { yes.0[lane] } else { no.0[lane] }))
    }

    /// The sum of all lanes, in an order that is the same at every level.
    #[inline(always)]
    pub(super) fn total(self, a: Pack) -> f64 {
        #[cfg(target_arch = "x86_64")]
        macro_rules! of_four {
            ($four:expr) => {{
                let four = $four;
                let two = _mm_add_pd(_mm256_castpd256_pd128(four), _mm256_extractf128_pd::<1>(four));
                _mm_cvtsd_f64(_mm_add_sd(two, _mm_unpackhi_pd(two, two)))
            }};
        }
        on_x86!(a =>
            {
                let eight = _mm512_add_pd(a[0], a[1]);
                of_four!(_mm256_add_pd(_mm512_castpd512_pd256(eight), _mm512_extractf64x4_pd::<1>(eight)))
            },
            of_four!(_mm256_add_pd(_mm256_add_pd(a[0], a[2]), _mm256_add_pd(a[1], a[3])))
        );
        let [a, b, c, d] = core::array::from_fn(|at| (a.0[at] + a.0[at + 8]) + (a.0[at + 4] + a.0[at + 12]));
        (a + c) + (b + d)
    }
}
