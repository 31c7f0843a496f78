//! Macros that a function defines, and conditional code.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn local_macros() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let scale = x[1];
        macro_rules! horner { ($t:expr; $c:expr) => { $c }; ($t:expr; $c:expr, $($rest:expr),+) => { $c + $t * horner!($t; $($rest),+) }; }
        macro_rules! bump {
            ($v:ident) => {
                let t = $v * scale;
                $v += t;
            };
        }
        let mut y = horner!(x[0] + 1.0; 1.0, x[1], 3.0);
        let t = y.sin();
        bump!(y);
        y * t * scale
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn conditional_code() {
    #[derive(Differentiable)]
    struct Pair {
        a: f64,
        #[cfg(any())]
        b: f64,
    }

    #[differentiate]
    fn root(v: f64) -> f64 {
        #[cfg(test)]
        {
            v.sqrt()
        }
        #[cfg(not(test))]
        {
            missing(v)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut y = root(x[0]);
        #[cfg(any())]
        let y = nonsense;
        #[cfg(debug_assertions)]
        {
            y *= x[1];
        }
        #[cfg(not(debug_assertions))]
        for _ in 0..1 {
            y *= x[1];
        }
        let pair = Pair {
            a: y,
            #[cfg(any())]
            b: y,
        };
        match x.len() {
            #[cfg(any())]
            2 => 0.0,
            _ => [
                pair.a,
                #[cfg(any())]
                1.0,
                x[0],
            ]
            .iter()
            .product(),
        }
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
