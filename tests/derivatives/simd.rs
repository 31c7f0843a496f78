//! The `simd` option at lengths that leave every kind of tail after the full lanes.

use rlx_ad::differentiate;

use crate::check::{derivatives_of_f, differences};

const LENGTHS: [usize; 6] = [0, 1, 31, 32, 33, 100];

/// Distinct numbers in `[0.5, 1.5)`, which both precisions hold exactly.
fn point(len: usize) -> Vec<f64> {
    (0..len).map(|i| 0.5 + (i * 37 % 128) as f64 / 128.0).collect()
}

#[test]
fn a_sum_of_vector_functions_in_both_precisions() {
    #[differentiate(simd, name = simd_f)]
    fn f<T: num_traits::Float>(x: &[T]) -> T {
        let mut total = T::zero();
        for &v in x {
            total = total + v.exp() * v.ln() + v.ln_1p() * v.tanh();
        }
        total
    }

    for at in LENGTHS.map(point) {
        let (want, single) = (differences(f, &at), at.iter().map(|&v| v as f32).collect::<Vec<_>>());
        derivatives_of_f!(simd).are_near(&at, &want);
        derivatives_of_f!(simd).are_near(&single, &want);
    }
}

#[test]
fn sines_and_powers_in_both_precisions() {
    #[differentiate(simd, name = simd_f)]
    fn f<T: num_traits::Float>(x: &[T]) -> T {
        let mut total = T::zero();
        for &v in x {
            total = total + v.sin() * (v + v).cos() + v.powf(v.sqrt());
        }
        total
    }

    for at in LENGTHS.map(point) {
        let (want, single) = (differences(f, &at), at.iter().map(|&v| v as f32).collect::<Vec<_>>());
        derivatives_of_f!(simd).are_near(&at, &want);
        derivatives_of_f!(simd).are_near(&single, &want);
    }
}

#[test]
fn sines_and_powers_after_a_call() {
    #[differentiate]
    fn phase(x: &[f64], i: usize) -> f64 {
        x[i] * x[i / 2]
    }

    #[differentiate(simd, name = simd_f)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for (i, &exponent) in x.iter().enumerate() {
            let angle: f64 = phase(x, i);
            total += angle.sin() * angle.powf(exponent) + angle.cos();
        }
        total
    }

    for at in LENGTHS.map(point) {
        derivatives_of_f!(simd).are_near(&at, &differences(f, &at));
    }
}

#[test]
fn a_maximum_then_a_sum() {
    #[differentiate(simd, name = simd_f)]
    fn f(x: &[f64]) -> f64 {
        let top = x.iter().copied().fold(0.0, f64::max);
        top + (1.0 + x.iter().map(|v| (v - top).exp()).sum::<f64>()).ln()
    }

    for at in LENGTHS.map(point) {
        derivatives_of_f!(simd).match_differences(&at);
    }
}

#[test]
fn two_sums_and_an_adjoint_that_every_iteration_adds_to() {
    #[differentiate(simd, name = simd_f)]
    fn f(x: &[f64]) -> f64 {
        let scale = x.first().copied().unwrap_or(1.0);
        let (mut gains, mut losses) = (1.0, 2.0);
        for i in 0..x.len() {
            gains += scale * x[i] * x[x.len() - 1 - i];
            losses -= (scale * x[i]).exp();
        }
        gains * losses
    }

    for at in LENGTHS.map(point) {
        derivatives_of_f!(simd).match_differences(&at);
    }
}

#[test]
fn a_sum_that_the_loop_reads_keeps_its_order() {
    #[differentiate(simd, name = simd_f)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0_f64;
        for v in x {
            total += v / (1.0 + total);
        }
        total
    }

    for at in LENGTHS.map(point) {
        derivatives_of_f!(simd).match_differences(&at);
    }
}

#[test]
fn callees_that_write_and_sum() {
    #[differentiate]
    fn squash(values: &mut [f64]) {
        for value in values {
            *value = value.tanh();
        }
    }

    #[differentiate]
    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[differentiate(simd, name = simd_f)]
    fn f(x: &[f64]) -> f64 {
        let mut squashed = x.to_vec();
        squash(&mut squashed);
        dot(x, &squashed)
    }

    for at in LENGTHS.map(point) {
        derivatives_of_f!(simd).match_differences(&at);
    }
}

#[test]
fn without_the_option_a_sum_keeps_its_order() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().sum()
    }

    // In order, each 1 is rounded away. In lanes they would add up first.
    let mut at = vec![1.0; 100];
    at[0] = 1e16;
    assert_eq!(value_and_grad_f(&at), (1e16, vec![1.0; 100]));
}

#[test]
fn costly_functions_after_a_call_or_an_inner_loop() {
    #[differentiate]
    fn score(x: &[f64], i: usize) -> f64 {
        x[i] * x[i / 2]
    }

    #[differentiate(simd, name = simd_f)]
    fn f(x: &[f64]) -> f64 {
        let (mut total, mut other) = (0.0, 1.0);
        for (i, weight) in x.iter().enumerate() {
            let z = score(x, i);
            total += weight * z - z.exp().ln_1p();
        }
        for i in 0..x.len() {
            let inner: f64 = x[..i.min(3)].iter().sum();
            other += (inner * 0.1).tanh() * total;
        }
        // What the costly function gives is read by the next iteration's call, so this loop must keep its order.
        for i in 0..x.len() {
            let z = score(&[other, 1e-3], 1);
            other += z.tanh() * x[i];
        }
        other
    }

    for at in LENGTHS.map(point) {
        derivatives_of_f!(simd).are_near(&at, &differences(f, &at));
    }
}

#[test]
fn an_own_exp_keeps_its_order_among_calls() {
    thread_local!(static LOG: std::cell::RefCell<String> = const { std::cell::RefCell::new(String::new()) });

    fn log(event: char) {
        LOG.with_borrow_mut(|log| log.push(event));
    }

    #[derive(rlx_ad::Differentiable)]
    struct Angle(f64);

    #[differentiate]
    impl Angle {
        fn new(turns: f64) -> Self {
            log('n');
            Self(turns)
        }

        fn exp(self) -> f64 {
            log('e');
            self.0 * self.0
        }
    }

    #[differentiate(simd)]
    fn squares(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for &v in x {
            total += Angle::new(v).exp();
        }
        total
    }

    assert_eq!(grad_squares(&[1.0, 2.0, 3.0]), [2.0, 4.0, 6.0]);
    assert_eq!(LOG.take(), "nenene");
}
