//! Accuracy and special values, at every level that the machine supports.

mod inputs;
mod quadrants;
mod reference;

use core::hint::black_box;
use std::vec::Vec;

use self::reference::{Pair, Scaled, scale};
use super::{Exact, Isa, Portable, VectorMath, Wide, Widest};

/// The distance from `exact` to `got` in units of the last place of `exact`, for a format with the given parameters.
fn ulps(got: f64, &Scaled(Pair(high, low), k): &Scaled, digits: u32, min_exp: i32) -> f64 {
    let exponent = (high.abs().to_bits() >> 52) as i32 - 1022 + k;
    let last_place = exponent.max(min_exp) - digits as i32;
    scale((scale(got, -k) - high - low).abs(), k - last_place)
}

/// Tests one function against `$reference`, or against the standard library where that gives zero, infinity or NaN.
macro_rules! accuracy_test {
    ($float:ident, $std:ident($x:ident $(, $y:ident)?), $vector:ident, $inputs:ident, $reference:expr, $bound:expr) => {
        #[test]
        fn $float() {
            type Operands = [$float; [stringify!($x) $(, stringify!($y))?].len()];

            fn same(a: $float, b: $float) -> bool {
                a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
            }

            fn check<I: Isa>(inputs: &[Operands], exact: &[Option<Scaled>]) {
                if !I::is_supported() {
                    return;
                }
                let mut results = std::vec![0.0; inputs.len()];
                // SAFETY: support was checked above.
                unsafe {
                    I::run(
                        #[inline(always)]
                        || {
                            for (result, &[$x $(, $y)?]) in results.iter_mut().zip(inputs) {
                                *result = $x.$vector::<I>($($y)?);
                            }
                        },
                    );
                }
                let mut worst = 0.0_f64;
                for ((&input, got), exact) in inputs.iter().zip(results).zip(exact) {
                    // An optimised build has run the loop above in lanes, but cannot do so here.
                    let [$x $(, $y)?] = black_box(input);
                    let alone = $x.$vector::<I>($($y)?);
                    assert!(same(got, alone), "{}: {input:?} gave {got:e} in a loop, but {alone:e} alone", I::NAME);
                    if let Some(exact) = exact {
                        let error = ulps(got.into(), exact, $float::MANTISSA_DIGITS, $float::MIN_EXP);
                        assert!(error <= $bound, "{}: {input:?} gave {got:e}, {error} ulp off", I::NAME);
                        worst = worst.max(error);
                    } else {
                        let expected = $x.$std($($y)?);
                        assert!(same(got, expected), "{}: {input:?} gave {got:e}, not {expected:e}", I::NAME);
                    }
                }
                std::println!("{} {}, {}: at most {worst:.2} ulp off", stringify!($float), stringify!($std), I::NAME);
            }

            let inputs = inputs::$float::$inputs();
            let ordinary = |y: $float| y.is_finite() && y != 0.0;
            let exact: Vec<_> =
                inputs.iter().map(|&[$x $(, $y)?]| ordinary($x.$std($($y)?)).then(|| $reference)).collect();
            check::<Exact>(&inputs, &exact);
            check::<Portable>(&inputs, &exact);
            check::<Wide>(&inputs, &exact);
            check::<Widest>(&inputs, &exact);
        }
    };
}

macro_rules! accuracy_tests {
    ($std:ident($x:ident $(, $y:ident)?), $vector:ident, $inputs:ident, $bound:expr) => {
        mod $std {
            use super::*;

            fn in_f64($x: f32 $(, $y: f32)?) -> Scaled {
                Scaled(Pair(f64::from($x).$std($($y.into())?), 0.0), 0)
            }

            accuracy_test!(f32, $std($x $(, $y)?), $vector, $inputs, in_f64($x $(, $y)?), $bound);
            accuracy_test!(f64, $std($x $(, $y)?), $vector, $inputs, reference::$std($x $(, $y)?), $bound);
        }
    };
}

accuracy_tests!(exp(x), vector_exp, general, 2.0);
accuracy_tests!(ln(x), vector_ln, general, 2.0);
accuracy_tests!(ln_1p(x), vector_ln_1p, general, 2.0);
accuracy_tests!(tanh(x), vector_tanh, general, 3.0);
accuracy_tests!(sin(x), vector_sin, angles, 3.0);
accuracy_tests!(cos(x), vector_cos, angles, 3.0);
accuracy_tests!(powf(x, y), vector_powf, powers, 3.0);

/// Otherwise `asin`, `acos` or `√(1 - sin²)` of the result would be NaN.
#[test]
fn sin_and_cos_peak_at_exactly_one() {
    fn check<I: Isa>() {
        for quarter in (0..4000).chain(1_000_000..1_004_000) {
            let x = f64::from(quarter) * core::f64::consts::FRAC_PI_2;
            assert_eq!(x.vector_sin::<I>().abs().max(x.vector_cos::<I>().abs()), 1.0, "{}: {x}", I::NAME);
        }
    }
    check::<Portable>();
    check::<Wide>();
}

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
