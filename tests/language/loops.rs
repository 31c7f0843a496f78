//! Loops, branches and early exits.

use rlx_ad::differentiate;

use crate::check::derivatives_of_f;

#[test]
fn each_iteration_has_its_own_divisor() {
    #[differentiate]
    fn stale_divisor(x: f64, y: f64) -> f64 {
        let mut v = x;
        for _ in 0..3 {
            v = y / (1.0 + v);
        }
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        stale_divisor(x[0], x[1])
    }

    derivatives_of_f!().match_differences(&[3.0, 2.0]);
}

#[test]
fn a_rule_after_the_loop() {
    #[differentiate]
    fn after_loop(xs: &[f64]) -> f64 {
        let mut t = 2.0_f64;
        for &x in xs {
            t += x * x;
        }
        t.ln()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        after_loop(x)
    }

    derivatives_of_f!().have_gradient(&[1.0, 2.0, 3.0], &[0.125, 0.25, 0.375]);
}

#[test]
fn an_array_local_to_the_body() {
    #[differentiate]
    fn loop_local(x: f64, y: f64) -> f64 {
        let (mut s, mut k) = (0.0, 0);
        loop {
            let mut t = [0.0; 2];
            t[k % 2] += x * y;
            t[1] += x;
            s += t[0] * t[1];
            k += 1;
            if k == 3 {
                break s;
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        loop_local(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[24.0, 8.0]);
}

#[test]
fn break_in_the_middle_of_the_body() {
    #[differentiate]
    fn break_midway(xs: &[f64]) -> f64 {
        let mut p = 1.0;
        for i in 0..xs.len() {
            p *= xs[i];
            if p > 5.0 {
                break;
            }
            p += 1.0;
        }
        p
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        break_midway(x)
    }

    derivatives_of_f!().have_gradient(&[1.5, 3.0, 7.0], &[3.0, 2.5, 0.0]);
}

#[test]
fn return_from_nested_loops() {
    #[differentiate]
    fn early_return(x: f64, y: f64) -> f64 {
        if x < 0.0 {
            return x * y;
        }
        let mut p = y;
        for i in 0..3 {
            for _ in 0..=i {
                p *= x;
                if p > 20.0 {
                    return p * y;
                }
            }
        }
        p
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        early_return(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[108.0, 48.0]);
}

#[test]
fn inner_loops_of_different_lengths() {
    #[differentiate]
    fn ragged(xs: &[f64], lens: &[usize]) -> f64 {
        let (mut s, mut at) = (0.0, 0);
        for &n in lens {
            let mut p = 1.0;
            for _ in 0..n {
                p *= xs[at];
                at += 1;
            }
            s += p * p;
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        ragged(x, &[2, 0, 1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0, 4.0], &[36.0, 24.0, 8.0]);
}

#[test]
fn an_active_loop_counter() {
    #[differentiate]
    fn float_counter(start: f64, h: f64) -> f64 {
        let (mut t, mut s) = (start, 0.0);
        while t < 2.0 {
            s += t * h;
            t += h;
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        float_counter(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[0.25, 0.5], &[2.0, 7.0]);
}

#[test]
fn effects_in_conditions() {
    #[differentiate]
    fn cond_effects(x: f64, y: f64) -> f64 {
        let mut v = x;
        while {
            v *= y;
            v < 10.0
        } {}
        if v > 0.0 || {
            v *= x;
            true
        } {
            v += y;
        }
        if v > 0.0 && {
            v *= x;
            v < 0.0
        } {
            v = 0.0;
        }
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        cond_effects(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[1.5, 2.0], &[26.0, 28.5]);
}

#[test]
fn variables_that_trade_places() {
    #[differentiate]
    fn rotate(x: f64, y: f64, z: f64) -> f64 {
        let (mut a, mut b, mut c) = (x, y, z);
        for _ in 0..4 {
            (a, b, c) = (b, c, a);
        }
        a * a * b + c
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        rotate(x[0], x[1], x[2])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0, 5.0], &[1.0, 30.0, 9.0]);
}

#[test]
fn constant_arm() {
    #[differentiate]
    fn const_arm(x: f64) -> f64 {
        let r = if x > 1.0 { 0.0 } else { x * x };
        r * x + x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        const_arm(x[0]) + const_arm(x[1])
    }

    derivatives_of_f!().have_gradient(&[0.5, 2.0], &[1.75, 1.0]);
}

#[test]
fn hundred_thousand_steps() {
    #[differentiate]
    fn compound(x: f64, n: usize) -> f64 {
        let mut v = 1.0;
        for _ in 0..n {
            v *= 1.0 + x / n as f64;
        }
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        compound(x[0], 100_000)
    }

    derivatives_of_f!().match_differences(&[0.5]);
}

#[test]
fn labelled_exits() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = x[0];
        'rows: for i in (0..6).rev() {
            for j in (0..9).step_by(2) {
                s = (s * x[j % 3]).sin() + x[i % 3];
                if j > i {
                    continue 'rows;
                }
                if i == 1 {
                    break 'rows;
                }
                s *= x[1];
            }
        }
        'value: {
            if s > 0.0 {
                break 'value s * s;
            }
            -s
        }
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4]);
}

#[test]
fn newton_until_converged() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut anomaly = x[0];
        loop {
            let step = (anomaly - x[1] * anomaly.sin() - x[0]) / (1.0 - x[1] * anomaly.cos());
            anomaly -= step;
            if step.abs() < 1e-15 {
                return anomaly;
            }
        }
    }

    derivatives_of_f!().match_differences(&[2.0, 0.3]);
}

#[test]
fn match_with_guards() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 1.0;
        for i in 0..7usize {
            let term;
            match (i % 4, x[i % 3]) {
                (0, v) if v > 0.0 => term = v.ln(),
                (0 | 1, v) => term = v * s,
                (2, _) => continue,
                (_, v) => term = s / v,
            }
            s += term;
        }
        s
    }

    derivatives_of_f!().match_differences(&[0.7, -1.3, 2.4]);
}

#[test]
fn every_unary_function() {
    macro_rules! carried {
        ($($name:ident $shift:literal),*) => {
            $(#[differentiate]
            fn $name(start: f64, scale: f64, trips: usize) -> f64 {
                let (mut v, mut total) = (start, 0.0);
                for _ in 0..trips {
                    let y = (v + $shift).$name();
                    total += y * v;
                    v = 0.5 + 0.4 * (scale * y).sin();
                }
                total
            })*
            #[differentiate]
            fn all(a: f64, b: f64, trips: usize) -> f64 { 0.0 $(+ $name(a, b, trips))* }
        };
    }

    carried!(sin 0.0, cos 0.0, tan 0.0, asin 0.0, acos 0.0, atan 0.0, sinh 0.0, cosh 0.0, tanh 0.0, asinh 0.0,
        acosh 1.5, atanh 0.0, exp 0.0, exp2 0.0, exp_m1 0.0, ln 0.0, ln_1p 0.0, log2 0.0, log10 0.0, sqrt 0.0,
        cbrt 0.0, recip 1.0, abs 0.0, fract 1.0, floor 1.0, signum 0.0, to_radians 0.0);
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        all(x[0], x[1], 0) + all(x[0], x[1], 1) + all(x[0], x[1], 3) + all(x[0], x[1], 10)
    }

    derivatives_of_f!().match_differences(&[0.3, 0.45]);
}

#[test]
fn every_binary_function() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut a, b, c) = (x[0], x[1], x[2]);
        let mut s = 0.0;
        for _ in 0..3 {
            let (sine, cosine) = a.sin_cos();
            s += a % b + a.rem_euclid(b) + a.powf(b) + a.log(c) + a.atan2(b) + a.hypot(b) + a.mul_add(b, c);
            s += a.copysign(b) * a.min(c) + b.clamp(a - 2.0, 9.0) + f64::exp(b) * sine / cosine + c.powi(-3);
            a += 0.11 * c;
        }
        s
    }

    derivatives_of_f!().match_differences(&[2.3, -0.7, 1.4]);
}
