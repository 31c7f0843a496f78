//! Accuracy and special values, at every level that the machine supports.

mod reference;

use std::vec::Vec;

use self::reference::{Pair, Scaled, scale};
use super::{Exact, Isa, Portable, VectorMath, Wide, Widest};

/// Inputs of each kind: spread over all bit patterns, and over each interval.
const SAMPLES: u64 = 2000;

/// An evenly spread sequence over all of `u64`: multiples of the golden ratio.
fn spread() -> impl Iterator<Item = u64> {
    (1..=SAMPLES).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Special values, the points where a reduction changes `k` or a result leaves the range, and samples in between.
macro_rules! inputs {
    ($float:ident, $bits:ty) => {{
        let (tiny, max) = ($float::from_bits(1), $float::MAX);
        let mut edges = std::vec![0.0, tiny, $float::MIN_POSITIVE, $float::EPSILON, 20.0, max, $float::INFINITY];
        edges.extend([tiny.ln(), tiny.ln() - core::$float::consts::LN_2, $float::MIN_POSITIVE.ln(), max.ln()]);
        edges.extend([$float::NAN, 1.0 / $float::EPSILON, max / 2.0, max / 4.0]);
        for i in -24..=24 {
            let power = (i as $float / 2.0).exp2();
            edges.extend([power, power - 1.0, i as $float * core::$float::consts::LN_2 / 4.0]);
        }
        let mut inputs: Vec<$float> =
            edges.iter().flat_map(|x| [x.next_down(), *x, x.next_up()]).flat_map(|x| [x, -x]).collect();

        let patterns = || spread().map(|bits| (bits >> (64 - <$bits>::BITS)) as $bits);
        inputs.extend(patterns().map($float::from_bits));
        inputs.extend(patterns().map(|bits| $float::from_bits(bits | $float::INFINITY.to_bits())).take(100));
        inputs.extend(patterns().map(|bits| $float::from_bits(bits & !$float::INFINITY.to_bits())));
        for radius in [0.01, 0.5, 1.0, 3.0, 25.0, 1.01 * f64::from(-tiny.ln())] {
            inputs.extend(spread().map(|bits| (bits as i64 as f64 / i64::MAX as f64 * radius) as $float));
        }
        inputs
    }};
}

/// The distance from `exact` to `got` in units of the last place of `exact`, for a format with the given parameters.
fn ulps(got: f64, &Scaled(Pair(high, low), k): &Scaled, digits: u32, min_exp: i32) -> f64 {
    let exponent = (high.abs().to_bits() >> 52) as i32 - 1022 + k;
    let last_place = exponent.max(min_exp) - digits as i32;
    scale((scale(got, -k) - high - low).abs(), k - last_place)
}

/// Tests one function against `$reference`, or against the standard library where that gives zero, infinity or NaN.
macro_rules! accuracy_test {
    ($test:ident, $float:ident, $bits:ty, $vector:ident, $std:ident, $reference:expr, $bound:expr) => {
        #[test]
        fn $test() {
            fn check<I: Isa>(inputs: &[$float], exact: &[Option<Scaled>]) {
                if !I::is_supported() {
                    return;
                }
                let mut results = inputs.to_vec();
                // SAFETY: support was checked above.
                unsafe {
                    I::run(
                        #[inline(always)]
                        || {
                            for x in &mut results {
                                *x = x.$vector::<I>();
                            }
                        },
                    );
                }
                for ((x, got), exact) in inputs.iter().zip(results).zip(exact) {
                    if let Some(exact) = exact {
                        let error = ulps(got.into(), exact, $float::MANTISSA_DIGITS, $float::MIN_EXP);
                        assert!(error <= $bound, "{}: {x:e} gave {got:e}, {error} ulp off", I::NAME);
                    } else {
                        let expected = x.$std();
                        let same = got.to_bits() == expected.to_bits() || got.is_nan() && expected.is_nan();
                        assert!(same, "{}: {x:e} gave {got:e}, not {expected:e}", I::NAME);
                    }
                }
            }

            let inputs = inputs!($float, $bits);
            let ordinary = |y: $float| y.is_finite() && y != 0.0;
            let exact: Vec<_> = inputs.iter().map(|&x| ordinary(x.$std()).then(|| $reference(x))).collect();
            check::<Exact>(&inputs, &exact);
            check::<Portable>(&inputs, &exact);
            check::<Wide>(&inputs, &exact);
            check::<Widest>(&inputs, &exact);
        }
    };
}

macro_rules! accuracy_tests {
    ($std:ident, $vector:ident, $bound:expr) => {
        mod $std {
            use super::*;

            fn in_f64(x: f32) -> Scaled {
                Scaled(Pair(f64::from(x).$std(), 0.0), 0)
            }

            accuracy_test!(single, f32, u32, $vector, $std, in_f64, $bound);
            accuracy_test!(double, f64, u64, $vector, $std, reference::$std, $bound);
        }
    };
}

accuracy_tests!(exp, vector_exp, 2.0);
accuracy_tests!(ln, vector_ln, 2.0);
accuracy_tests!(ln_1p, vector_ln_1p, 2.0);
accuracy_tests!(tanh, vector_tanh, 3.0);

/// The derivative `1 - tanh²` must never be negative, and must vanish for large arguments.
#[test]
fn tanh_saturates_at_exactly_one() {
    fn check<I: Isa>() {
        for x in (0..4000).map(|i| f64::from(i) / 100.0).chain([f64::MAX, f64::INFINITY]) {
            for y in [x.vector_tanh::<I>(), f64::from((x as f32).vector_tanh::<I>())] {
                assert!(if x < 20.0 { y <= 1.0 } else { y == 1.0 }, "{}: {x} gave {y}", I::NAME);
            }
        }
    }
    check::<Portable>();
    check::<Wide>();
}

#[test]
fn ulps_counts_neighbouring_floats_as_one() {
    for x in [0.0, 1e-310, f64::MIN_POSITIVE, 1.0, 1.5, 1e300] {
        assert_eq!(ulps(x.next_up(), &Scaled(Pair(x, 0.0), 0), f64::MANTISSA_DIGITS, f64::MIN_EXP), 1.0);
    }
    for x in [0.0, 1e-40, f32::MIN_POSITIVE, 1.0, 1.5, 1e30] {
        assert_eq!(ulps(x.next_up().into(), &Scaled(Pair(x.into(), 0.0), 0), f32::MANTISSA_DIGITS, f32::MIN_EXP), 1.0);
    }
}
