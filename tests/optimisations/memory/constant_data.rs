//! Borrowed constant data beside active fields.

use approx::assert_relative_eq;
use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, digest};
use crate::heap::{bytes_allocated, peak_bytes, within};

const AT: &[f64] = &[0.6, 1.2, -0.3];

#[derive(Clone, Differentiable)]
struct Fit<'a> {
    slope: f64,
    rows: &'a [Vec<f64>],
}

#[differentiate]
impl<'a> Fit<'a> {
    fn residual(&self, i: usize) -> f64 {
        self.slope * self.rows[i][0] - self.rows[i][1]
    }

    fn loss(&self) -> f64 {
        let mut total = 0.0;
        for row in self.rows {
            total += row.iter().map(|value| value * self.slope).sum::<f64>().powi(2);
        }
        total
    }

    fn scaled(&self, factor: f64) -> Fit<'a> {
        Fit { slope: self.slope * factor, rows: &self.rows[1..] }
    }
}

#[differentiate(wrt(slope))]
fn loss(slope: f64, rows: &[Vec<f64>]) -> f64 {
    Fit { slope, rows }.loss()
}

#[derive(Clone, Differentiable)]
struct Observation {
    label: f64,
    features: Vec<f32>,
    parts: Option<Vec<Vec<f64>>>,
}

#[derive(Differentiable)]
struct Dataset {
    observations: Vec<Observation>,
}

fn dataset(len: usize) -> Dataset {
    let observation = |i: usize| Observation {
        label: (i % 5) as f64,
        features: vec![0.5; 1 + i % 3],
        parts: i.is_multiple_of(2).then(|| vec![vec![0.25; 1 + i % 4]; 2]),
    };
    Dataset { observations: (0..len).map(observation).collect() }
}

#[derive(Differentiable)]
struct Problem<'a> {
    weights: &'a [f64],
    data: &'a Dataset,
}

#[differentiate]
impl Problem<'_> {
    fn loss(&self) -> f64 {
        let mut total = 0.0;
        for observation in &self.data.observations {
            let mut score = -observation.label;
            for (feature, weight) in observation.features.iter().zip(self.weights) {
                score += *feature as f64 * weight;
            }
            if let Some(parts) = &observation.parts {
                score += self.weights[0] * digest(&parts[1]);
            }
            total += score.sin();
        }
        total
    }
}

fn table(len: usize) -> Vec<Vec<f64>> {
    (0..len).map(|i| vec![0.1 * (i % 7) as f64; 2 + i % 3]).collect()
}

#[test]
fn wrapping_it_in_each_step_costs_a_few_numbers() {
    #[differentiate(wrt(slope))]
    fn descend(mut slope: f64, rows: &[Vec<f64>]) -> f64 {
        for i in 0..rows.len() {
            slope -= 0.001 * Fit { slope, rows }.residual(i);
        }
        slope
    }

    let rows = vec![vec![1.0, 2.0]; 1000];
    assert_relative_eq!(within(1 << 19, || grad_descend(0.5, &rows)), 0.999_f64.powi(1000), epsilon = 1e-10);
}

#[test]
fn a_sum_over_it_takes_the_same_memory_for_any_length() {
    #[differentiate(wrt(weights))]
    fn nested(weights: &[f64], data: &Dataset) -> f64 {
        Problem { weights, data }.loss()
    }

    #[differentiate(wrt(slope))]
    fn total(slope: f64, rows: &[Vec<f64>]) -> f64 {
        let fit = &Fit { slope, rows };
        (0..rows.len()).map(|i| fit.residual(i)).sum()
    }

    let rows = vec![vec![1.0; 8]; 50_000];
    assert_eq!(within(1 << 17, || grad_loss(0.5, &rows)), 64.0 * 50_000.0);
    assert_eq!(within(1 << 17, || jvp_total(0.5, &rows, 1.0)).1, 50_000.0);
    let (short, long) = (dataset(60), dataset(60 * 500));
    let (want, got) = (grad_nested(AT, &short), within(1 << 17, || grad_nested(AT, &long)));
    want.iter().zip(got).for_each(|(want, got)| assert_relative_eq!(500.0 * want, got, max_relative = 1e-10));
}

#[test]
fn all_flat_slices_share_one_block() {
    #[derive(Differentiable)]
    struct Line<'a> {
        slope: f64,
        xs: &'a [f64],
        ys: &'a [f64],
    }

    #[differentiate(wrt(slope))]
    fn f(slope: f64, xs: &[f64], ys: &[f64]) -> f64 {
        let mut total = 0.0;
        for i in 0..xs.len() {
            let line = Line { slope, xs, ys };
            total += (line.slope * line.xs[i] - line.ys[i]).powi(2) * 0.5;
        }
        total
    }

    let (xs, ys) = (vec![2.0; 50_000], vec![1.0; 50_000]);
    assert_eq!(within(size_of_val(&xs[..]) + (1 << 17), || grad_f(1.0, &xs, &ys)), 100_000.0);
}

#[test]
fn repeated_gradients_allocate_nothing_for_it() {
    let (rows, mut slope) = (table(100), 0.0);
    let mut gradient = || bytes_allocated(|| write_grad_loss(0.5, &rows, &mut slope));
    assert_eq!([gradient(), gradient(), gradient()][2], 0);
}

#[test]
fn the_reverse_sweep_does_not_look_at_it() {
    #[differentiate]
    fn f(slope: f64, len: usize) -> f64 {
        let mut samples = vec![Observation { label: 2.0, features: Vec::new(), parts: None }; 20];
        let total = copied_labels(&(slope, &samples[..]));
        samples.iter_mut().for_each(|sample| sample.features.resize(len, 0.0));
        total
    }

    #[differentiate]
    fn copied_labels((slope, samples): &(f64, &[Observation])) -> f64 {
        let samples: &[Observation] = samples;
        let mut total = samples.to_vec()[3].label * slope;
        for i in 0..samples.len() {
            total = total * 0.5 + samples[i].clone().label * slope;
        }
        total
    }

    let extra =
        |len| peak_bytes(|| assert_relative_eq!(grad_f(1.0, len), 4.0, epsilon = 1e-5)) - peak_bytes(|| f(1.0, len));
    assert!(extra(20_000) < 1 << 16, "{} bytes", extra(20_000));
}

#[test]
fn a_result_that_holds_it_has_zeros_there() {
    #[differentiate(wrt(slope))]
    fn wrapped(slope: f64, rows: &[Vec<f64>]) -> Fit<'_> {
        Fit { slope: slope * slope, rows }
    }

    let rows = table(20);
    let (fit, tangent) = jvp_wrapped(3.0, &rows, 1.0);
    assert_eq!(tangent, FitTangent { slope: 6.0, ..fit.zero_tangent() });
    assert_eq!(vjp_wrapped(3.0, &rows, FitTangent { slope: 1.0, rows: rows.clone() }).1, 6.0);
}

#[derive(Differentiable)]
struct Tree {
    value: f64,
    children: Vec<Tree>,
}

fn tree(depth: u32) -> Tree {
    Tree { value: 0.1 * f64::from(depth), children: (0..depth).map(tree).collect() }
}

#[differentiate]
fn weight(tree: &Tree, scale: f64) -> f64 {
    (tree.value * scale + tree.children.iter().map(|child| 0.3 * weight(child, scale)).sum::<f64>()).sin()
}

all_mode_tests! {
    structs_and_options_in_it(x) {
        Problem { weights: x, data: &dataset(30) }.loss()
    }

    deep_and_recursive_data(x) {
        let (cube, rows) = (vec![table(12); 10], table(20));
        let (views, tree): (Vec<&[f64]>, _) = (rows.iter().map(Vec::as_slice).collect(), tree(5));
        let all = (x[0], &cube[..], &views[..], &tree);
        let mut total = weight(all.3, x[1]);
        for i in 0..10 {
            for j in 0..12 {
                total += (all.0 * all.1[i][j][1] + all.1[9 - i][11 - j][0] * x[2] + digest(all.2[i + j / 2])).sin();
            }
        }
        total
    }

    parts_of_it(x) {
        let rows = table(30);
        let fit = Fit { slope: x[0], rows: &rows }.scaled(x[1]).scaled(x[2]);
        let (pairs, rest) = fit.rows[3..].as_chunks::<2>();
        let [first, .., last] = fit.rows else { return 0.0 };
        let ends = digest(first) * digest(last) * digest(&pairs[4][1]) * digest(&rest[0]);
        fit.loss() + fit.residual(5) * ends + fit.rows.chunks(4).map(|chunk| (chunk[1][1] * x[0]).sin()).sum::<f64>()
    }

    copies_of_it_can_be_written(x) {
        let (rows, mut spare) = (table(12), table(12));
        let fit = Fit { slope: x[0], rows: &rows };
        let (mut all, mut one) = (fit.rows.to_vec(), fit.rows[3].clone());
        all.append(&mut spare);
        (all[0][1], all[12][0], one[0]) = (x[1] * x[0], x[2].sin(), x[1].cos());
        all[3].push(x[2]);
        all.iter().map(|row| digest(row)).sum::<f64>() * digest(&one) + fit.loss()
    }

    it_changes_shape_between_uses(x) {
        let (mut rows, mut total) = (table(12), 0.0);
        for round in 0..3 {
            total = (total + Fit { slope: x[round], rows: &rows }.residual(11)).sin();
            total += Fit { slope: x[round], rows: &rows }.scaled(x[0]).loss() * 0.01;
            total += digest(&Fit { slope: total, rows: &rows }.rows[11]);
            rows[11].push(0.3);
        }
        total
    }
}
