//! Sums whose terms have loops or calls in them, which a gradient runs sixteen at a time. Run it with `--release` too.

#[allow(unused, clippy::needless_range_loop)]
#[path = "support/check.rs"]
mod check;

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.8];
/// Two whole blocks of lanes and a part of one.
const COUNT: usize = 37;

fn time(i: usize) -> f64 {
    (1.3 * i as f64).sin()
}

fn times(count: usize) -> Vec<f64> {
    (0..count).map(time).collect()
}

#[differentiate]
fn polynomial(coefficients: &[f64], t: f64) -> f64 {
    coefficients.iter().fold(0.0, |sum, coefficient| sum * t + coefficient)
}

#[differentiate]
fn fill(scratch: &mut [f64], x: &[f64], t: f64) {
    for j in 0..scratch.len() {
        scratch[j] = (x[j] * t).sin();
    }
}

#[track_caller]
fn assert_lanes(report: &str) {
    assert!(report.contains("tries lanes"), "{}", report.lines().find(|it| it.contains("lanes")).unwrap_or_default());
}

/// Defines a test for each `name(x, data) { body }`, which has to get lanes, on several numbers of items.
macro_rules! lane_tests {
    ($($name:ident($x:ident, $data:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate(wrt($x), explain)]
            fn f($x: &[f64], $data: &[f64]) -> f64 {
                $($body)*
            }

            assert_lanes(explain_f());
            for count in [15, 16, COUNT] {
                derivatives_of_f!(&times(count)).match_differences(AT);
            }
        }
    )*};
}

lane_tests! {
    the_total_starts_active_and_goes_on(x, data) {
        let mut total = x[0] * x[1];
        for &t in data {
            total -= polynomial(x, t).powi(2) / 50.0;
        }
        total.sin() * x[2]
    }

    a_sum_of_an_iterator(x, data) {
        let scale = x[0] * x[3];
        data.iter().enumerate().map(|(i, t)| scale * polynomial(&x[i % 2..][..2], *t).cos()).sum::<f64>()
    }

    lanes_that_are_masked_hold_nan(x, data) {
        let mut total = 0.0;
        for &t in data {
            let u = polynomial(x, t) - 0.9;
            total += if u > 0.0 { u * u * u.sqrt().ln_1p() } else { u * u * (0.5 - u).sqrt() };
        }
        total
    }

    lanes_leave_a_loop_at_different_times(x, data) {
        let mut total = 0.0;
        for &t in data {
            let (mut level, mut u) = (t.abs() + 0.01, x[0]);
            while level < 1.0 {
                (level, u) = (level * 2.0, (u * x[1]).sin() + x[2]);
            }
            if t < -0.9 {
                continue;
            }
            total += u;
        }
        total
    }

    lanes_read_the_same_element(x, data) {
        let mut total = 0.0;
        for (i, &t) in data.iter().enumerate() {
            total += x[i * i % 3] * polynomial(&x[i % 2..i % 2 + 3], t);
        }
        total
    }

    rows_of_different_lengths(x, data) {
        let mut total = 0.0;
        for (i, &t) in data.iter().enumerate() {
            total += polynomial(&x[..1 + i % 4], t).sin();
        }
        total
    }

    windows_of_constant_data(x, data) {
        let mut total = 0.0;
        for window in data.windows(3) {
            total += polynomial(window, x[0]) * polynomial(x, window[1]);
        }
        total
    }

    scratch_that_each_item_overwrites(x, data) {
        let (mut scratch, mut total) = (vec![0.0; 4], 0.0);
        for &t in data {
            fill(&mut scratch, x, t);
            total += polynomial(&scratch, x[1]);
        }
        total
    }

    scratch_that_carries_a_number_to_the_next_item(x, data) {
        let (mut scratch, mut total) = (vec![0.5; 4], 0.0);
        for &t in data {
            total += polynomial(&scratch, x[1]);
            fill(&mut scratch, x, t);
        }
        total
    }

    scratch_that_only_some_items_overwrite(x, data) {
        let (mut scratch, mut total) = (vec![0.5; 4], 0.0);
        for &t in data {
            if t > 0.0 {
                fill(&mut scratch, x, t);
            }
            total += polynomial(&scratch, x[1]);
        }
        total
    }

    a_vector_grows_in_each_item(x, data) {
        let mut total = 0.0;
        for &t in data {
            let mut path = vec![t];
            for j in 0..9 {
                path.push((path[j] * x[j % 4]).cos());
            }
            total += polynomial(&path, 0.5);
        }
        total
    }

    an_input_that_changes_after_the_loop(x, data) {
        let (mut own, mut total) = (x.to_vec(), 0.0);
        for round in 0..2 {
            for &t in data {
                total += polynomial(&own, t).sin();
            }
            own[round] *= own[3];
        }
        total
    }

    a_zero_adjoint_meets_an_infinite_slope(x, data) {
        let mut total = 0.0;
        for &t in data {
            total += polynomial(x, t) + 0.0 * (x[0] - x[0]).sqrt();
        }
        total
    }
}

#[test]
fn layers_in_a_struct() {
    #[derive(Differentiable)]
    struct Layer {
        rows: Vec<[f64; 2]>,
        gain: f64,
        #[differentiable(skip)]
        offset: f64,
    }

    #[differentiate]
    impl Layer {
        fn apply(&self, input: &[f64]) -> Vec<f64> {
            self.rows
                .iter()
                .map(|row| (self.gain * polynomial(row, input[0]) + input[1] + self.offset).tanh())
                .collect()
        }
    }

    #[differentiate(wrt(x), explain)]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let layer = |at: usize| Layer { rows: vec![[x[at], x[2]], [x[3], 0.5]], gain: x[1 - at], offset: 0.25 };
        let (layers, mut total) = (vec![layer(0), layer(1)], 0.0);
        for &t in data {
            let mut signal = vec![t, 1.0];
            for layer in &layers {
                signal = layer.apply(&signal);
            }
            total += signal[0] * signal[1];
        }
        total
    }

    assert_lanes(explain_f());
    derivatives_of_f!(&times(COUNT)).match_differences(AT);
}

#[test]
#[should_panic(expected = "the len is 4 but the index is 4")]
fn a_panic_is_that_of_the_function() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (0..COUNT).map(|i| polynomial(x, x[i / 9])).sum::<f64>()
    }

    grad_f(AT);
}

#[test]
fn integers_below_zero() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], shifts: &[i32]) -> f64 {
        let mut total = 0.0;
        for &shift in shifts {
            total += polynomial(x, ((shift - 20) / 3 % 4) as f64);
        }
        total
    }

    derivatives_of_f!(&(-3..COUNT as i32).collect::<Vec<_>>()).match_differences(AT);
    derivatives_of_f!(&(0..COUNT as i32).collect::<Vec<_>>()).match_differences(AT);
}

#[test]
fn data_in_single_precision() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], data: &[f32]) -> f64 {
        let mut total = 0.0;
        for &t in data {
            total += polynomial(x, (t * 0.1 + 0.3) as f64);
        }
        total
    }

    derivatives_of_f!(&times(COUNT).iter().map(|t| *t as f32).collect::<Vec<_>>()).match_differences(AT);
}

#[test]
fn a_method_of_the_users_named_like_a_reals() {
    trait Doubled {
        fn abs(self) -> f64;
    }

    impl Doubled for &f64 {
        fn abs(self) -> f64 {
            2.0 * *self
        }
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let mut total = 0.0;
        for t in data {
            total += polynomial(x, t.abs());
        }
        total
    }

    derivatives_of_f!(&times(COUNT)).match_differences(AT);
}

#[test]
fn an_iterator_of_the_users_named_like_a_slices() {
    trait Backwards {
        fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>>;
    }

    impl Backwards for Vec<f64> {
        fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>> {
            self[..].iter().rev()
        }
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], weights: &Vec<f64>) -> f64 {
        let mut total = 0.0;
        for i in 0..COUNT {
            let weight: f64 = weights.iter().take(1).sum();
            total += weight * polynomial(x, i as f64 / 40.0);
        }
        total
    }

    derivatives_of_f!(&times(4)).match_differences(AT);
}

#[test]
fn a_callee_with_an_effect_runs_once_for_each_item() {
    use std::cell::Cell;

    #[differentiate(wrt(x))]
    fn counted(x: &[f64], t: f64, calls: &Cell<usize>) -> f64 {
        calls.set(calls.get() + 1);
        polynomial(x, t)
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], data: &[f64], calls: &Cell<usize>) -> f64 {
        data.iter().map(|t| counted(x, *t, calls)).sum::<f64>()
    }

    let (calls, data) = (Cell::new(0), times(COUNT));
    assert_eq!(grad_f(AT, &data, &calls)[3], COUNT as f64);
    assert_eq!(calls.get(), COUNT);
}

#[test]
fn explain_says_why_a_loop_has_none() {
    #[differentiate(explain)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for i in 0..COUNT {
            total += polynomial(x, total * i as f64);
        }
        total
    }

    assert!(explain_f().contains("a total that is read"), "{}", explain_f());
}
