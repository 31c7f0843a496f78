//! Every row of the rule table, in both precisions, over all magnitudes and at the special values.

use num_traits::Float;
use rlx_ad::special::{erf, erfc, normal_cdf, sigmoid, softplus};

#[cfg(feature = "gpu")]
use crate::check::{download, upload};

/// Defines `any`, which applies the function that `which` picks, and their `NAMES`.
macro_rules! table {
    ($real:ty; $x:ident $y:ident; $($which:literal $value:expr;)*) => {
        kernel!([batch]
        fn any(which: u32, $x: $real, $y: $real) -> $real {
            match which {
                $($which => $value,)*
                _ => unreachable!(),
            }
        });

        const NAMES: &[&str] = &[$(stringify!($value)),*];
    };
}

macro_rules! precision {
    ($module:ident, $real:ty) => {
        mod $module {
            use super::*;

            table! { $real; x y;
                0 x.exp(); 1 x.exp2(); 2 x.exp_m1(); 3 x.ln(); 4 x.ln_1p(); 5 x.log2(); 6 x.log10(); 7 x.log(y);
                8 x.sin(); 9 x.cos(); 10 x.tan(); 11 x.asin(); 12 x.acos(); 13 x.atan(); 14 x.atan2(y);
                15 x.sinh(); 16 x.cosh(); 17 x.tanh(); 18 x.asinh(); 19 x.acosh(); 20 x.atanh();
                21 x.sqrt(); 22 x.cbrt(); 23 x.hypot(y); 24 x.powf(y); 25 x.powi(3); 26 x.powi(-2); 27 x.recip();
                28 x.floor(); 29 x.ceil(); 30 x.round(); 31 x.round_ties_even(); 32 x.trunc(); 33 x.fract();
                34 x.abs(); 35 x.signum(); 36 x.copysign(y); 37 x.max(y); 38 x.min(y); 39 x.clamp(-1.0, 2.0);
                40 x % y; 41 x.rem_euclid(y); 42 x.div_euclid(y); 43 x.midpoint(y); 44 x.abs().mul_add(y, y);
                45 x.to_degrees(); 46 x.to_radians(); 47 x.next_up(); 48 x.next_down(); 49 x / y;
                50 (x as i32) as $real; 51 (x as u32) as $real;
                52 erf(x); 53 erfc(x); 54 normal_cdf(x); 55 sigmoid(x); 56 softplus(x);
            }

            #[test]
            fn values_and_slopes() {
                let (which, x, y) = points::<$real>(NAMES.len());
                let compare = |place: &str, values: Vec<$real>, for_x: Vec<$real>, for_y: Vec<$real>| {
                    let mut wrong = Vec::new();
                    for at in 0..x.len() {
                        let (name, x, y) = (NAMES[which[at] as usize], x[at], y[at]);
                        let (value, slopes) = value_and_grad_any(which[at], x, y);
                        let (found, expected) = ([values[at], for_x[at], for_y[at]], [value, slopes.0, slopes.1]);
                        let growth = match name {
                            "x.powf(y)" => 1.0 + ((y.abs() + 1.0) * x.abs().ln().abs()).min(800.0) / 8.0,
                            // The standard library's own result loses digits near -1.
                            "x.atanh()" => 1.0 / (1.0 + x).max(1e-3).min(1.0),
                            "normal_cdf(x)" => 1.0 + x.abs().min(40.0).powi(2) / 8.0,
                            _ => 1.0,
                        };
                        if !(0..3).all(|part| is_close(found[part], expected[part], 16.0 * growth)) {
                            wrong.push(format!("{name} at {x:e}, {y:e} is {found:?}, not {expected:?}"));
                        }
                    }
                    assert!(wrong.is_empty(), "{place}:\n{}", wrong.join("\n"));
                };
                let (values, (for_x, for_y)) = batch_value_and_grad_any(&which, &x, &y);
                compare("batch", values, for_x, for_y);
                #[cfg(feature = "gpu")]
                {
                    let (values, (for_x, for_y)) =
                        gpu_value_and_grad_any(&upload(&which), &upload(&x), &upload(&y)).unwrap();
                    compare("gpu", download(&values), download(&for_x), download(&for_y));
                }
            }
        }
    };
}

precision!(single, f32);
precision!(double, f64);

/// A device may flush a subnormal value to zero, and with it the slopes that are small multiples of that.
fn is_close<T: Float>(found: T, expected: T, ulps: T) -> bool {
    let tolerance = expected.abs() * T::epsilon() * ulps + T::min_positive_value() * ulps;
    found == expected
        || found.is_nan() && expected.is_nan()
        || expected.is_finite() && (found - expected).abs() <= tolerance
}

fn points<T: Float>(functions: usize) -> (Vec<u32>, Vec<T>, Vec<T>) {
    let sizes = [
        0.0,
        1e-15,
        1e-4,
        0.3,
        0.5,
        0.71,
        0.999,
        1.0,
        1.001,
        1.5,
        2.0,
        2.5,
        3.0,
        7.7,
        30.1,
        89.0,
        710.0,
        1e5,
        3e9,
        3e9 + 0.75,
        1e15,
    ];
    let signed = sizes.into_iter().chain([f64::INFINITY]).flat_map(|size| [size, -size]).chain([f64::NAN]);
    let all: Vec<T> = signed.map(|value| T::from(value).unwrap()).collect();
    let mut points = (Vec::new(), Vec::new(), Vec::new());
    for which in 0..functions as u32 {
        all.iter().for_each(|&x| points.extend(all.iter().map(|&y| (which, x, y))));
    }
    points
}
