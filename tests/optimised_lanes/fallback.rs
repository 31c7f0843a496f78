//! When the scalar loop takes over, with the same result.

use crate::*;

lane_tests! {
    @scalar rows_of_different_lengths(x, data) {
        let mut total = 0.0;
        for (i, &t) in data.iter().enumerate() {
            total += polynomial(&x[..1 + i % 4], t).sin();
        }
        total
    }

    @scalar scratch_that_carries_a_number_to_the_next_item(x, data) {
        let (mut scratch, mut total) = (vec![0.5; 4], 0.0);
        for &t in data {
            total += polynomial(&scratch, x[1]);
            fill(&mut scratch, x, t);
        }
        total
    }

    @scalar scratch_that_only_some_items_overwrite(x, data) {
        let (mut scratch, mut total) = (vec![0.5; 4], 0.0);
        for &t in data {
            if t > 0.0 {
                fill(&mut scratch, x, t);
            }
            total += polynomial(&scratch, x[1]);
        }
        total
    }

    @scalar a_length_that_is_guessed_wrong(x, data) {
        let mut total = 0.0;
        for &t in data {
            total += transposed(&[[x[0], t], [x[1] * t, x[2]]]).iter().flatten().fold(x[3], |sum, it| sum * t + it);
        }
        total
    }

    @scalar a_range_of_those_rows(x, data) {
        let mut total = 0.0;
        for &t in data {
            total += outer(x, t)[1..].iter().map(|row| polynomial(row, t)).sum::<f64>();
        }
        total
    }

    @scalar a_zero_adjoint_meets_an_infinite_slope(x, data) {
        let mut total = 0.0;
        for &t in data {
            total += polynomial(x, t) + 0.0 * (x[0] - x[0]).sqrt();
        }
        total
    }
}

#[test]
fn types_that_only_look_like_arrays_or_numbers() {
    #[derive(Clone, Copy, Differentiable)]
    struct Reversed(f64, f64);

    #[differentiate]
    impl std::ops::Index<usize> for Reversed {
        type Output = f64;

        fn index(&self, at: usize) -> &f64 {
            if at == 0 { &self.1 } else { &self.0 }
        }
    }

    #[derive(Clone, Copy, Differentiable)]
    struct Narrow {
        gain: f32,
    }

    #[differentiate]
    fn reversed(a: f64, b: f64) -> Reversed {
        Reversed(a, b)
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let first: f64 = data.iter().map(|t| reversed(polynomial(x, *t), x[1])[0] * t).sum();
        first + data.iter().map(|t| Narrow { gain: 0.1 }.gain as f64 * polynomial(x, *t)).sum::<f64>()
    }

    derivatives_of_f!(&times(COUNT)).match_differences(AT);
    assert_eq!(value_and_grad_f(AT, &times(COUNT)).0, f(AT, &times(COUNT)));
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
fn only_a_long_sum_waits_for_a_block_that_diverges() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        (0..data.len()).map(|i| polynomial(&x[..if i == 3 { 2 } else { 4 }], data[i]).sin()).sum::<f64>()
    }

    let before = COMPLETED.get();
    grad_f(AT, &times(COUNT));
    assert_eq!(COMPLETED.get(), before);
    in_lanes(|| drop(grad_f(AT, &times(1100))));
    derivatives_of_f!(&times(1100)).match_differences(AT);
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

#[test]
fn a_size_that_is_not_the_one_in_the_file() {
    #[allow(dead_code, reason = "it misleads the macro")]
    mod unrelated {
        const SIDES: usize = 2;
    }

    use crate::AXES as SIDES;

    #[differentiate(wrt(x), explain)]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let mut total = 0.0;
        for &t in data {
            for side in 0..SIDES {
                total += polynomial(x, t + side as f64).sin();
            }
        }
        total
    }

    assert_lanes(explain_f());
    derivatives_of_f!(&times(COUNT)).match_differences(AT);
}
