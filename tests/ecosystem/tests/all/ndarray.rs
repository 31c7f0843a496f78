//! ndarray.

use ndarray::prelude::*;
use rlx_ad::{Differentiable, Parameters, RuleCheck, differentiate};

use crate::check::{checked, weigh};

#[differentiate]
fn all<D: Dimension + 'static>(array: ArrayView<f64, D>) -> f64 {
    let numbers: Vec<f64> = array.iter().copied().collect();
    weigh(&numbers)
}

#[differentiate]
fn matrix(x: &[f64]) -> Array2<f64> {
    Array2::from_shape_vec((3, 4), x.to_vec()).unwrap()
}

checked! {
    broadcasting(x) {
        let (m, row, k) = (matrix(x), Array1::from(x[1..5].to_vec()), x[0]);
        let column = Array1::from_vec(x[5..8].to_vec()).insert_axis(Axis(1));
        let cube = Array3::from_shape_fn((2, 1, 4), |(i, _, l)| x[i] * x[l + 2]);
        let mut changed = Array2::from_elem((3, 4), k);
        changed += &row;
        changed *= &column;
        changed /= k;
        changed -= &m;
        let results = [&m + &row, &m / &column, &column * &row, m.clone() - &m * k, k / &m, 2.0 - -&m, changed];
        [results.map(|it| all(it.view())).to_vec(), vec![all((&cube * &column).view()), all((&m.t() + &column.t()).view())]].concat()
    }

    sums_in_place(x) {
        let (m, mut total) = (matrix(x), 0.0);
        let (mut carried, mut scratch) = (m.row(0).to_owned(), Array1::zeros(4));
        for i in 0..600 {
            scratch.fill(x[i % 12]);
            scratch -= &m.row(i % 3);
            scratch += x[1];
            total += scratch.dot(&scratch) / 600.0;
        }
        for i in 0..3 {
            let row = m.row(i);
            total *= carried[1];
            carried += &(&row * &carried);
            let mut tail = carried.slice_mut(s![1..]);
            tail -= &row.slice(s![..3]);
        }
        [total, all(carried.view())]
    }

    reductions(x) {
        let m = matrix(x);
        let cube = m.clone().into_shape_with_order((2, 3, 2)).unwrap();
        [
            m.sum(), m.mean().unwrap(), m.product(), all(m.sum_axis(Axis(0)).view()), all(m.t().sum_axis(Axis(0)).view()),
            all(m.mean_axis(Axis(1)).unwrap().view()), all(cube.sum_axis(Axis(1)).view()), cube[[1, 2, 0]] * cube[(0, 1, 1)],
        ]
    }

    products(x) {
        let m = matrix(x);
        let large = Array2::from_shape_fn((9, 8), |(i, j)| x[(i + 3 * j) % 12] * 0.3);
        [
            m.row(0).dot(&m.row(2)), all(m.dot(&m.row(1)).view()), all(m.column(3).dot(&m).view()), all(m.t().dot(&m).view()),
            all(m.dot(&m.t().slice(s![.., 1..])).view()), all(large.dot(&large.t()).view()),
        ]
    }

    each_number(x) {
        let (m, k) = (matrix(x), x[0]);
        let results = [
            m.mapv(|e| (e * k).tanh()), m.mapv(f64::exp), m.map(|e| e * k), m.t().map(|&e| e * e), m.clone().mapv_into(|e| e.max(0.0)),
            m.abs().sqrt().ln().sin(), m.pow2() + m.powi(3), m.exp().powf(k), m.clamp(x[2] - 0.1, x[6] + 0.1),
        ];
        results.map(|it| all(it.view()))
    }

    views(x) {
        let mut m = matrix(x);
        let first = m.row(0).to_owned();
        m.row_mut(2).assign(&(&first * x[1]));
        m.column_mut(1).fill(x[2]);
        m.slice_mut(s![..2, 2..])[[1, 0]] *= x[3];
        for entry in m.index_axis_mut(Axis(1), 3).iter_mut() {
            *entry *= x[4];
        }
        let (rows, cols) = m.dim();
        let mut fresh = Array2::zeros(m.raw_dim());
        for i in 0..rows {
            fresh[[i, cols - 1 - i]] = m[(i, m.shape()[0] - 1)] * first[i];
        }
        [
            all(m.slice(s![..;-1, 1..;2])), all(m.slice(s![-1, NewAxis, -3..-1;-2])), all(m.index_axis(Axis(0), 1)), all(fresh.view()),
            weigh(m.as_slice().unwrap()), weigh(&m.column(2).to_vec()),
        ]
    }
}

#[derive(Clone, Differentiable)]
struct Layer {
    weights: Array2<f32>,
    bias: Array1<f32>,
}

#[differentiate(wrt(layers))]
fn cross_entropy(layers: &[Layer], inputs: ArrayView2<f32>, labels: &Array2<f32>) -> f32 {
    let mut signal = inputs.to_owned();
    for layer in layers {
        signal = signal.mapv(f32::tanh).dot(&layer.weights) + &layer.bias;
    }
    let totals = signal.mapv(f32::exp).sum_axis(Axis(1)).mapv(f32::ln).insert_axis(Axis(1));
    -((signal - totals) * labels).sum() / labels.nrows() as f32
}

#[test]
fn a_classifier_learns() {
    let layer = |from, to| Layer {
        weights: Array2::from_shape_fn((from, to), |(i, j)| ((3 * i + 7 * j + 1) as f32).sin()),
        bias: Array1::zeros(to),
    };
    let mut layers = vec![layer(2, 5), layer(5, 2)];
    let (inputs, labels) = (
        array![[-1.0, -1.0, 1.0, 1.0], [-1.0, 1.0, -1.0, 1.0]],
        array![[1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0]],
    );
    RuleCheck::new(layers.clone(), |layers| cross_entropy(layers, inputs.t(), &labels))
        .forward(|layers, tangent| jvp_cross_entropy(layers, inputs.t(), &labels, tangent))
        .reverse(|layers, seed| vjp_cross_entropy(layers, inputs.t(), &labels, seed))
        .assert();
    for _ in 0..600 {
        layers.step(-0.5, &grad_cross_entropy(&layers, inputs.t(), &labels));
    }
    assert!(cross_entropy(&layers, inputs.t(), &labels) < 0.05);
}

#[differentiate]
fn corner(array: &ArrayD<f64>) -> f64 {
    array[[0, 1]] * array.sum()
}

#[test]
fn an_input_that_is_stored_by_columns() {
    let input = array![[1.0, 2.0], [3.0, 4.0]].reversed_axes().into_dyn();
    assert_eq!(grad_corner(&input), array![[3.0, 13.0], [3.0, 3.0]].into_dyn());
    assert_eq!(input.to_flat(), [1.0, 3.0, 2.0, 4.0]);
}

#[test]
#[should_panic(expected = "`array` has shape [2, 2], but its tangent has shape [4]")]
fn a_tangent_of_another_shape() {
    jvp_corner(&ArrayD::zeros(vec![2, 2]), &ArrayD::zeros(vec![4]));
}

#[differentiate(jacobian)]
fn three_of_two(x: f64, y: f64) -> [f64; 3] {
    [x * y, x, 4.0 * y]
}

#[test]
fn a_jacobian_becomes_an_array() {
    assert_eq!(Array2::from(jacobian_three_of_two(2.0, 3.0)), array![[3.0, 2.0], [1.0, 0.0], [0.0, 4.0]]);
}
