//! rayon in differentiated code, on pools of several sizes.

#![allow(
    clippy::needless_range_loop,
    clippy::useless_vec,
    reason = "how a function is spelled is part of what is tested"
)]

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../support/check.rs"]
mod check;

mod chains;
mod data;
mod joins;
mod memory;
mod nesting;
mod sparse;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9, 0.45, -0.7, 0.25];

fn on_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

/// Defines a test for each `name(x) { body }`, which checks all modes with one thread, with a few, and with more than
/// there are items.
macro_rules! threaded_tests {
    ($($name:ident($x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            use $crate::AT;
            use $crate::check::{Derivatives, assert_near, derivatives_of_f, differences};

            #[rlx_ad::differentiate(pullback, hessian)]
            fn f($x: &[f64]) -> f64 {
                $($body)*
            }

            for threads in [1, 2, 3, 9] {
                $crate::on_threads(threads, || {
                    // rayon adds in an order of its own.
                    Derivatives { simd: true, ..derivatives_of_f!() }.match_differences(AT);
                    let (_, pullback) = pullback_f(AT);
                    assert_eq!(pullback(1.0), pullback(1.0));
                    assert_near(&pullback(1.0), &grad_f(AT));
                    let column: Vec<f64> = differences(|x| grad_f(x)[1], AT);
                    assert_near(&hvp_f(AT, &$crate::check::unit(AT.len(), 1)), &column);
                });
            }
        }
    )*};
}

use threaded_tests;
