//! Long loops that add up terms, which are reversed early where their iterations are independent.

use rlx_ad::differentiate;

use crate::check::{assert_near, derivatives_of_f, differences, digest, gradient_tests};
use crate::heap::peak_bytes;

const AT: &[f64] = &[0.6, 1.2, -0.3];
const LONG: usize = 3000;

fn time(i: usize) -> f64 {
    i as f64 / LONG as f64
}

#[differentiate]
fn fill(scratch: &mut [f64], x: &[f64], at: f64) {
    for j in 0..scratch.len() {
        scratch[j] = (x[j] * at).sin();
    }
}

gradient_tests! {
    the_total_goes_through_more_code(x) {
        let (mut total, scale) = (x[2], x[0] * x[1]);
        for i in 0..LONG {
            total += (scale * time(i) + x[i % 3]).sin() / 1000.0;
        }
        (total * scale).cos() + x[1]
    }

    scratch_that_each_iteration_overwrites(x) {
        let (mut scratch, mut total) = (x.to_vec(), 0.0);
        for i in 0..LONG {
            fill(&mut scratch, x, time(i));
            total += digest(&scratch) / 1000.0;
        }
        total * digest(&scratch)
    }

    scratch_that_a_late_iteration_leaves_as_it_was(x) {
        let (mut scratch, mut total) = (vec![0.0; 3], 0.0);
        for i in 0..LONG {
            let len = if (1500..2500).contains(&i) { 2 } else { 3 };
            fill(&mut scratch[..len], x, time(i));
            total += digest(&scratch) / 1000.0;
        }
        total * total
    }

    scratch_that_moves(x) {
        let (mut scratch, mut total) = (Vec::new(), 0.0);
        for i in 0..LONG {
            scratch.clear();
            for j in 0..1 + i / 500 {
                scratch.push(x[j % 3] * time(i));
            }
            total += digest(&scratch) / 1000.0;
        }
        total.sin()
    }

    an_exit_in_the_middle(x) {
        let (mut total, mut i) = (0.0, 0);
        loop {
            let term = (x[0] * time(i)).exp() * x[1];
            if i == 2345 {
                return total * term;
            }
            total += term * x[2] / 1000.0;
            i += 1;
        }
    }

    an_exit_changes_what_the_terms_have_read(x) {
        let (mut total, mut rate) = (0.0, x[0] * x[1]);
        for i in 0..3000 {
            if i == 2345 {
                rate *= x[2];
                break;
            }
            total += (rate * time(i)).sin().exp() / 1000.0;
        }
        total * rate
    }

    an_exit_scales_the_total(x) {
        let mut total = 0.0;
        for i in 0..3000 {
            if i == 2345 {
                total *= x[2];
                break;
            }
            total += (x[0] * time(i)).sin().exp() * x[1] / 1000.0;
        }
        total
    }

    an_exit_adds_a_last_term_and_leaves_a_result(x) {
        let (mut total, mut last) = (0.0, x[1]);
        for i in 0..3000 {
            let term = (x[0] * time(i)).sin().exp() * x[1] / 1000.0;
            if i == 2345 {
                total += x[2] * x[0];
                last = term * x[2];
                break;
            }
            total += term;
        }
        total * last
    }

    several_totals(x) {
        let (mut sum, mut squares, mut sparse, scale) = (0.0, x[2], 0.0, x[0] * x[1]);
        for i in 0..10 * LONG {
            let term = digest(&[x[i % 3] * time(i), scale]) / 1000.0;
            sum += term;
            squares -= term * term * scale;
            if i % 7 == 0 {
                sparse += (x[2] * time(i)).cos() / 100.0;
            }
        }
        (sum * 0.1).sin() * squares + sparse * x[0]
    }

    several_totals_with_overlapping_inputs_and_scratch_that_comes_to_carry(x) {
        let (mut scratch, tail, mut first, mut second) = (vec![0.0; 3], &x[1..], 0.0, 0.0);
        for i in 0..10 * LONG {
            let len = if (20_000..25_000).contains(&i) { 2 } else { 3 };
            fill(&mut scratch[..len], x, time(i));
            first += digest(&scratch[..2]) * tail[0] / 1000.0;
            second += digest(&scratch) * digest(tail) / 1000.0;
        }
        first * second * digest(&scratch) / 1000.0
    }

    one_inside_another(x) {
        let mut total = 0.0;
        for i in 0..20 {
            let mut inner = 0.0;
            for j in 0..100 * i {
                inner += (x[0] * time(j) + x[i % 3]).cos() / 1000.0;
            }
            total += inner * inner * x[1];
        }
        total
    }

    a_triangle_of_pairs_with_a_cutoff(x) {
        let points: Vec<f64> = (0..60).map(|i| x[i % 3] + i as f64).collect();
        let mut total = 0.0;
        for i in 0..points.len() {
            let scaled = points[i] * x[0];
            for j in 0..i {
                if i - j < 40 {
                    total += (scaled - points[j]).cos() / 100.0;
                }
            }
        }
        total * x[1]
    }

    the_input_changes_before_and_after(x) {
        let mut values = x.to_vec();
        values[0] *= values[1];
        let total: f64 = (0..LONG).map(|i| (values[i % 3] * time(i)).tanh() / 1000.0).sum();
        values[1] *= total;
        digest(&values)
    }
}

#[test]
fn a_zero_seed_wins_over_an_infinite_slope_and_a_nan_seed_reaches_only_what_was_read() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (0..LONG).map(|i| (x[i % 2] * (1.0 + time(i))).sqrt()).sum()
    }

    assert_eq!(vjp_f(&[0.0, 1.0, 2.0], 0.0).1, [0.0; 3]);
    assert_eq!(grad_f(&[0.0, 1.0, 2.0])[0], f64::INFINITY);
    let gradient = vjp_f(&[1.0; 3], f64::NAN).1;
    assert!(gradient[0].is_nan() && gradient[1].is_nan() && gradient[2] == 0.0, "{gradient:?}");
}

#[test]
fn memory_stays_flat_through_calls_and_scratch() {
    #[differentiate(wrt(x))]
    #[differentiate(wrt(x), simd, name = simd_f)]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let (mut scratch, mut total) = (vec![0.0; 3], 0.0);
        for &at in data {
            fill(&mut scratch, x, at);
            total += digest(&scratch).powi(2);
        }
        total / data.len() as f64
    }

    let data: Vec<f64> = (0..10 * LONG).map(time).collect();
    let (short, long) = (&data[..LONG], &data[..]);
    derivatives_of_f!(short).match_differences(AT);
    derivatives_of_f!(simd, short).match_differences(AT);
    let [short, long] = [short, long].map(|data| peak_bytes(|| grad_f(AT, data)));
    assert!(long <= short + 4096 && long < 200_000, "{short} and {long} bytes");
}

#[test]
fn memory_stays_flat_with_a_question_mark_in_the_terms() {
    #[differentiate]
    fn term(x: &[f64], at: f64) -> Option<f64> {
        if at > 20.0 { None } else { Some((x[0] * at + x[1]).sin() * x[2]) }
    }

    #[differentiate(wrt(x))]
    fn mean(x: &[f64], len: usize) -> Option<f64> {
        let mut total = 0.0;
        for i in 0..len {
            total += term(x, time(i))?;
        }
        Some(total / len as f64)
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], len: usize) -> f64 {
        mean(x, len).unwrap_or(x[0] * x[1])
    }

    derivatives_of_f!(LONG).match_differences(AT);
    derivatives_of_f!(30 * LONG).have_gradient(AT, &[AT[1], AT[0], 0.0]);
    let [short, long] = [LONG, 10 * LONG].map(|len| peak_bytes(|| grad_f(AT, len)));
    assert!(long <= short + 4096, "{short} and {long} bytes");
}

#[test]
fn an_inner_sum_with_an_adjoint_of_zero_still_counts_at_second_order() {
    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for row in 0..2 {
            let mut residual = 0.0;
            for j in 0..x.len() {
                residual += x[j] * (j + row) as f64;
            }
            total += residual * residual;
        }
        total
    }

    let hessian = hessian_f(&[0.0; 2]);
    assert_eq!([hessian[(0, 0)], hessian[(0, 1)], hessian[(1, 1)]], [2.0, 4.0, 10.0]);
}

#[test]
fn memory_stays_flat_with_several_totals() {
    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], len: usize) -> f64 {
        let (mut sum, mut squares) = (0.0, 0.0);
        for i in 0..len {
            let scaled: Vec<f64> = x.iter().map(|value| value * time(i % LONG)).collect();
            let term = digest(&scaled);
            sum += term;
            squares += term * term;
        }
        squares / len as f64 - (sum / len as f64).powi(2)
    }

    derivatives_of_f!(3 * LONG).match_differences(AT);
    let hessian = hessian_f(AT, 3 * LONG);
    assert_near(&[0, 1, 2].map(|col| hessian[(1, col)]), &differences(|x| grad_f(x, 3 * LONG)[1], AT));
    let [short, long] = [3 * LONG, 30 * LONG].map(|len| peak_bytes(|| grad_f(AT, len)));
    assert!(long <= short + 4096 && long < 1 << 20, "{short} and {long} bytes");
}

/// Pushes a frame for each of its iterations, whose number the macro cannot tell.
#[differentiate]
fn iterated(mut value: f64, x: &[f64]) -> f64 {
    while value.abs() > 0.2 {
        value = 0.4 * (value * x[0]).sin();
    }
    value
}

#[derive(rlx_ad::Differentiable)]
struct Arrow(f64, f64);

#[differentiate]
impl Arrow {
    fn cross(&self, other: &Self) -> f64 {
        self.0 * other.1 - self.1 * other.0
    }
}

// Each iteration is reversed as soon as it has run.
crate::check::all_mode_tests! {
    an_iteration_without_a_term_drops_what_it_has_pushed(x) {
        let mut total = 0.0;
        for i in 0..400 {
            let outer = iterated(x[1] + time(i), x);
            for j in 0..i % 4 {
                let inner = iterated(x[2] - time(i + j), x);
                if (i + j) % 3 == 0 {
                    total += inner * outer;
                }
            }
        }
        total
    }

    a_term_after_continue(x) {
        let mut total = 0.0;
        for i in 0..400 {
            let near = iterated(x[1] + time(i), x);
            if i % 5 < 2 {
                continue;
            }
            total += near * x[2];
        }
        total
    }

    temporaries_are_borrowed_in_both_arms(x) {
        let mut total = 0.0;
        for i in 0..400 {
            let mut arrow = Arrow(x[0] * time(i), x[1]);
            let area = if i % 3 == 0 {
                let other = Arrow(x[2], arrow.0);
                other.cross(&arrow) * other.cross(&Arrow(1.0, x[0]))
            } else {
                arrow.1 *= x[2];
                arrow.cross(&Arrow(x[1], x[0])).sin()
            };
            total += area * arrow.1;
        }
        total
    }

    short_loops_fill_a_small_matrix(x) {
        let mut total = 0.0;
        for n in 0..400 {
            let mut matrix = [[time(n); 3]; 3];
            for i in 0..3 {
                for j in 1..=2 {
                    matrix[i][j] = (matrix[j][i] * x[(i + n) % 3]).sin();
                }
            }
            total += matrix[0][1] * matrix[1][2] + matrix[2][1];
        }
        total
    }
}
