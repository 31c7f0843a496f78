//! Every row of the rule table inside a loop, where a reverse sweep could see another iteration's operands.

use rlx_ad::differentiate;

use crate::check::{derivatives_of_f, differences};

const TRIPS: [usize; 4] = [0, 1, 3, 10];

/// The operands stay in `(0, 1)`, and further from every kink than the differences reach.
const AT: [f32; 3] = [0.23, 0.87, 0.56];

/// Checks one precision, with and without `simd`. The operands rotate, so that each side of a selection is taken.
macro_rules! in_a_loop {
    ($module:ident, $real:ident, |$a:ident, $b:ident, $c:ident| $row:expr) => {
        mod $module {
            use super::*;

            #[differentiate]
            #[differentiate(simd, name = simd_f)]
            pub fn f(x: &[$real], trips: usize) -> $real {
                let (mut $a, mut $b, mut $c) = (x[0], x[1], x[2]);
                let mut total = x[0];
                for _ in 0..trips {
                    let y: $real = $row;
                    total += y * $c;
                    ($a, $b, $c) = ($b, $c, 0.9 * $a);
                }
                total
            }

            #[test]
            fn matches_differences() {
                let at = AT.map($real::from);
                for trips in TRIPS {
                    let want = differences(|x| double::f(x, trips), &AT.map(f64::from));
                    derivatives_of_f!(trips).are_near(&at, &want);
                    derivatives_of_f!(simd, trips).are_near(&at, &want);
                }
            }

            #[test]
            fn passes_the_rule_checker() {
                rlx_ad::RuleCheck::new(AT.map($real::from).to_vec(), |x| f(x, 3))
                    .forward(|x, tangent| jvp_f(x, 3, tangent))
                    .reverse(|x, seed| vjp_f(x, 3, seed))
                    .assert();
            }
        }
    };
}

macro_rules! rows {
    (|$a:ident, $b:ident, $c:ident| $($(#[$lint:meta])* $name:ident: $row:expr;)*) => {$(
        $(#[$lint])*
        mod $name {
            use super::*;

            in_a_loop!(double, f64, |$a, $b, $c| $row);
            in_a_loop!(single, f32, |$a, $b, $c| $row);
        }
    )*};
}

rows! {
    |a, b, c|
    add: a + b;
    sub: a - b;
    neg: -a;
    // What turns a borrowed operand into a number.
    identity: [a, b].iter().sum();
    mul: a * b;
    div: a / b;
    rem: (a + 2.0) % (b + 0.5);

    to_degrees: a.to_degrees();
    to_radians: a.to_radians();
    midpoint: a.midpoint(b);
    fract: (3.0 * a).fract();
    next_up: a.next_up();
    next_down: a.next_down();

    floor: (3.0 * a).floor();
    ceil: (3.0 * a).ceil();
    round: (3.0 * a).round();
    round_ties_even: (3.0 * a).round_ties_even();
    trunc: (3.0 * a).trunc();
    signum: (a - 0.6).signum();
    div_euclid: (a - 2.0).div_euclid(b + 0.5);

    recip: a.recip();
    sqrt: a.sqrt();
    cbrt: (a - 0.6).cbrt();
    hypot: a.hypot(b);
    powf: a.powf(b);
    powi: a.powi(3) + b.powi(-2) + c.powi(1) + a.powi(0);
    mul_add: a.mul_add(b, c);
    rem_euclid: (a - 2.0).rem_euclid(b + 0.5);

    exp: a.exp();
    exp2: a.exp2();
    exp_m1: (4.0 * a - 3.0).exp_m1();
    ln: a.ln();
    ln_1p: a.ln_1p();
    log2: a.log2();
    log10: a.log10();
    log: a.log(b + 1.5);

    sin: a.sin();
    cos: a.cos();
    tan: a.tan();
    asin: a.asin();
    acos: a.acos();
    atan: (2.0 * a).atan();
    atan2: a.atan2(-b);

    sinh: a.sinh();
    cosh: a.cosh();
    tanh: (4.0 * a).tanh();
    asinh: a.asinh();
    acosh: (a + 1.5).acosh();
    atanh: a.atanh();

    abs: (a - 0.6).abs();
    copysign: (a - 0.6).copysign(b - 0.3);
    max: a.max(b);
    min: a.min(b);
    #[allow(deprecated, reason = "it is still a method of the float types")]
    abs_sub: a.abs_sub(b);
    clamp: a.clamp(0.5 * b, 0.5 * b + c);
}
