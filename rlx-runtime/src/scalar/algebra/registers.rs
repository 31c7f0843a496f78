//! Arithmetic on the tangents of several directions. Eight `f64` are written as x86's vector registers.
//!
//! The optimiser would have to find those vectors again in each operation, which takes much of a build's time.
//!
//! # Safety argument
//! The numbers of a mode are computed only in a session, which has checked that the processor has the mode's level.
//! An array is read as registers only if it consists of as many `f64` as they do.

use crate::scalar::{Guard, Math, Primitive, unrolled};
use crate::simd::Isa;

/// For eight `f64`, returns what the level's function of this `$name` gives.
macro_rules! on_x86 {
    ($name:ident($($array:ident),* $(; $factor:ident)?)) => {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if const { W == x86::WIDTH && size_of::<T>() == size_of::<f64>() } {
            use core::any::TypeId;

            use core::mem::transmute_copy;

            assert!(TypeId::of::<T>() == TypeId::of::<f64>());
            // SAFETY: see the module's argument.
            return unsafe {
                $(let $array = &*(&raw const $array).cast();)*
                $(let $factor = transmute_copy(&$factor);)?
                if const { I::BITS == 512 } {
                    transmute_copy(&x86::widest::$name($($array,)* $($factor)?))
                } else if const { I::BITS == 256 } {
                    transmute_copy(&x86::wide::$name($($array,)* $($factor)?))
                } else {
                    transmute_copy(&x86::narrow::$name($($array,)* $($factor)?))
                }
            };
        }
    };
}

/// `a + b`.
#[inline(always)]
pub(super) fn sum<I: Isa, T: Primitive, const W: usize>(mut a: [T; W], b: [T; W]) -> [T; W] {
    on_x86!(sum(a, b));
    unrolled!(W, |lane| {
        a[lane] = a[lane] + b[lane];
    });
    a
}

/// `a * factor`.
#[inline(always)]
pub(super) fn multiple<I: Isa, T: Primitive, const W: usize>(mut a: [T; W], factor: T) -> [T; W] {
    on_x86!(multiple(a; factor));
    unrolled!(W, |lane| {
        a[lane] = a[lane] * factor;
    });
    a
}

/// `total + a * factor` with one rounding, for a level that has that.
#[inline(always)]
pub(super) fn fused<I: Isa, T: Primitive, const W: usize>(mut total: [T; W], a: [T; W], factor: T) -> [T; W] {
    on_x86!(fused(total, a; factor));
    unrolled!(W, |lane| {
        total[lane] = a[lane].mul_add(factor, total[lane]);
    });
    total
}

/// Whether any is NaN.
#[inline(always)]
pub(super) fn has_nan<I: Isa, T: Primitive, const W: usize>(a: [T; W]) -> bool {
    on_x86!(has_nan(a));
    let mut has_nan = false;
    unrolled!(W, |lane| {
        has_nan |= a[lane].is_nan();
    });
    has_nan
}

/// [`Guard::scale_lane`] on each of the `changes`, for a guard that is not smooth.
#[inline(always)]
pub(super) fn by_slope<I: Isa, T: Primitive, const W: usize>(guard: Guard, mut changes: [T; W], slope: T) -> [T; W] {
    if !matches!(guard, Guard::Selects) {
        on_x86!(by_slope(changes; slope));
    }
    unrolled!(W, |lane| {
        changes[lane] = guard.scale_lane(changes[lane], slope);
    });
    changes
}

/// The same on each of the `slopes`.
#[inline(always)]
pub(super) fn by_change<I: Isa, T: Primitive, const W: usize>(guard: Guard, mut slopes: [T; W], change: T) -> [T; W] {
    if !matches!(guard, Guard::Selects) {
        on_x86!(by_change(slopes; change));
    }
    unrolled!(W, |lane| {
        slopes[lane] = guard.scale_lane(change, slopes[lane]);
    });
    slopes
}

/// Each operation is one function with its level's features, so that it costs one call where it cannot be inlined.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    pub(super) const WIDTH: usize = 8;

    /// The registers at these `$position`s, each of which is `$result` of those of the `$array`s.
    macro_rules! each {
        ([$($position:literal)*] $arrays:tt $result:expr) => { [$(each!(@ $position $arrays $result)),*] };
        (@ $position:literal ($($array:ident),*) $result:expr) => {{
            // SAFETY: the array has as many numbers as the level's registers.
            $(let $array = unsafe { $array.as_ptr().cast::<Register>().add($position).read_unaligned() };)*
            $result
        }};
    }

    macro_rules! level {
        (
            $level:ident, $features:literal, $register:ident $all:tt, $splat:ident, $add:ident, $mul:ident,
            fused |$a:ident, $b:ident, $c:ident| $fused:expr,
            guarded |$change:ident, $slope:ident| $guarded:expr,
            has_nan |$registers:pat_param| $has_nan:expr
        ) => {
            pub(in super::super) mod $level {
                use core::arch::x86_64::*;

                type Register = $register;
                type Given = [f64; super::WIDTH];
                type Registers = [Register; size_of::<Given>() / size_of::<Register>()];

                #[inline]
                #[target_feature(enable = $features)]
                pub fn sum(a: &Given, b: &Given) -> Registers {
                    each!($all (a, b) $add(a, b))
                }

                #[inline]
                #[target_feature(enable = $features)]
                pub fn multiple(a: &Given, factor: f64) -> Registers {
                    each!($all (a) $mul(a, $splat(factor)))
                }

                #[inline]
                #[target_feature(enable = $features)]
                pub fn fused($c: &Given, $a: &Given, factor: f64) -> Registers {
                    let $b = $splat(factor);
                    each!($all ($a, $c) $fused)
                }

                #[inline]
                #[target_feature(enable = $features)]
                pub fn by_slope($change: &Given, slope: f64) -> Registers {
                    let $slope = $splat(slope);
                    each!($all ($change) $guarded)
                }

                #[inline]
                #[target_feature(enable = $features)]
                pub fn by_change($slope: &Given, change: f64) -> Registers {
                    let $change = $splat(change);
                    each!($all ($slope) $guarded)
                }

                #[inline]
                #[target_feature(enable = $features)]
                pub fn has_nan(a: &Given) -> bool {
                    let $registers = each!($all (a) a);
                    $has_nan != 0
                }
            }
        };
    }

    // In the guards, a minimum is its second operand if either is NaN.
    level! {
        widest, "avx512f", __m512d [0], _mm512_set1_pd, _mm512_add_pd, _mm512_mul_pd,
        fused |a, b, c| _mm512_fmadd_pd(a, b, c),
        guarded |change, slope| {
            let smaller = _mm512_min_pd(_mm512_abs_pd(slope), _mm512_abs_pd(change));
            _mm512_maskz_mul_pd(_mm512_cmp_pd_mask::<_CMP_NEQ_UQ>(smaller, _mm512_setzero_pd()), change, slope)
        },
        has_nan |[a]| _mm512_cmp_pd_mask::<_CMP_UNORD_Q>(a, a)
    }

    level! {
        wide, "avx2,fma", __m256d [0 1], _mm256_set1_pd, _mm256_add_pd, _mm256_mul_pd,
        fused |a, b, c| _mm256_fmadd_pd(a, b, c),
        guarded |change, slope| {
            let zero = _mm256_set1_pd(-0.0);
            let smaller = _mm256_min_pd(_mm256_andnot_pd(zero, slope), _mm256_andnot_pd(zero, change));
            _mm256_and_pd(_mm256_cmp_pd::<_CMP_NEQ_UQ>(smaller, zero), _mm256_mul_pd(change, slope))
        },
        has_nan |[a, b]| _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_UNORD_Q>(a, b))
    }

    level! {
        narrow, "sse2", __m128d [0 1 2 3], _mm_set1_pd, _mm_add_pd, _mm_mul_pd,
        fused |a, b, c| _mm_add_pd(_mm_mul_pd(a, b), c),
        guarded |change, slope| {
            let zero = _mm_set1_pd(-0.0);
            let smaller = _mm_min_pd(_mm_andnot_pd(zero, slope), _mm_andnot_pd(zero, change));
            _mm_and_pd(_mm_cmpneq_pd(smaller, zero), _mm_mul_pd(change, slope))
        },
        has_nan |[a, b, c, d]| _mm_movemask_pd(_mm_or_pd(_mm_cmpunord_pd(a, b), _mm_cmpunord_pd(c, d)))
    }
}
