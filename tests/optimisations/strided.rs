//! Loops over containers with an `Index` of their own. Where that is affine, the fast version goes to the slice behind it.

use std::ops::{Index, IndexMut};

use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, derivatives_of_f, digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.9, 0.4, -0.7];

/// A type with numbers in `data`, and these bodies for its `Index` and its `IndexMut`.
macro_rules! container {
    ($name:ident { $($fields:tt)* }, $index:ty, |$this:ident, $at:pat_param| $read:block, $write:block) => {
        #[derive(Clone, Differentiable)]
        struct $name {
            data: Vec<f64>,
            $($fields)*
        }

        #[differentiate]
        impl Index<$index> for $name {
            type Output = f64;

            fn index(&$this, $at: $index) -> &f64 $read
        }

        #[differentiate]
        impl IndexMut<$index> for $name {
            fn index_mut(&mut $this, $at: $index) -> &mut f64 $write
        }
    };
}

#[derive(Clone, Differentiable)]
struct Matrix<T> {
    rows: usize,
    cols: usize,
    data: Vec<T>,
}

#[differentiate]
impl<T: Float> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    fn index(&self, (i, j): (usize, usize)) -> &T {
        assert!(i < self.rows && j < self.cols, "({i}, {j}) is outside {} x {}", self.rows, self.cols);
        &self.data[i * self.cols + j]
    }
}

#[differentiate]
impl<T: Float> IndexMut<(usize, usize)> for Matrix<T> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        assert!(i < self.rows && j < self.cols, "({i}, {j}) is outside {} x {}", self.rows, self.cols);
        &mut self.data[i * self.cols + j]
    }
}

/// The other spelling of the index leads elsewhere.
#[differentiate]
impl<T: Float> Index<[usize; 2]> for Matrix<T> {
    type Output = T;

    fn index(&self, index: [usize; 2]) -> &T {
        &self.data[index[0] + index[1] * self.rows]
    }
}

#[differentiate]
impl<T: Float> Index<usize> for Matrix<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.data[position]
    }
}

/// A literal chooses this one.
#[differentiate]
impl<T: Float> Index<i32> for Matrix<T> {
    type Output = T;

    fn index(&self, position: i32) -> &T {
        &self.data[position as usize + 1]
    }
}

#[differentiate]
impl<T: Float> Matrix<T> {
    fn times(&self, other: &Self) -> Self {
        let mut product = Self { rows: self.rows, cols: other.cols, data: vec![T::zero(); self.rows * other.cols] };
        for i in 0..self.rows {
            for k in 0..self.cols {
                for j in 0..other.cols {
                    product[(i, j)] = product[(i, j)] + self[(i, k)] * other[(k, j)];
                }
            }
        }
        product
    }
}

#[differentiate]
fn matrix(rows: usize, x: &[f64]) -> Matrix<f64> {
    Matrix { rows, cols: x.len() / rows, data: x.to_vec() }
}

#[derive(Clone, Differentiable)]
struct Stepped {
    data: Vec<f64>,
    steps: [usize; 2],
}

#[differentiate]
impl Index<(usize, usize)> for Stepped {
    type Output = f64;

    fn index(&self, index: (usize, usize)) -> &f64 {
        let (i, j) = index;
        let row = (i - 1) * self.steps[0];
        &self.data[row + self.steps[1] * (j - 1)]
    }
}

#[differentiate]
impl IndexMut<(usize, usize)> for Stepped {
    fn index_mut(&mut self, index: (usize, usize)) -> &mut f64 {
        let (i, j) = index;
        let row = (i - 1) * self.steps[0];
        &mut self.data[row + self.steps[1] * (j - 1)]
    }
}

#[differentiate]
fn scaled(x: &[f64], steps: [usize; 2]) -> f64 {
    let mut grid = Stepped { data: x.to_vec(), steps };
    for i in 1..3 {
        for j in 1..4 {
            grid[(i, j)] *= x[j].sin();
        }
    }
    digest(&grid.data)
}

#[derive(Clone, Copy, Differentiable)]
struct Fixed<const ROWS: usize, const LEN: usize>([f64; LEN]);

#[differentiate]
impl<const ROWS: usize, const LEN: usize> Index<[usize; 3]> for Fixed<ROWS, LEN> {
    type Output = f64;

    fn index(&self, [i, j, k]: [usize; 3]) -> &f64 {
        debug_assert!(k * ROWS < self.0.len());
        &self.0[(k * ROWS + (ROWS - 1 - j)) + i * 3]
    }
}

#[derive(Differentiable)]
struct Window<'a> {
    values: &'a [f64],
    shape: (usize, usize),
}

#[differentiate]
impl Index<(usize, usize)> for Window<'_> {
    type Output = f64;

    fn index(&self, index: (usize, usize)) -> &f64 {
        if index.0 >= self.shape.0 {
            panic!("no row {}", index.0);
        }
        &self.values[index.0 * self.shape.1 + index.1]
    }
}

container!(
    Narrow { cols: u8, label: String },
    (usize, usize),
    |self, (i, j)| {
        assert!(j < self.cols as usize, "{}", self.label);
        &self.data[i * 3 + j]
    },
    { &mut self.data[i * 3 + j] }
);

container!(
    Triangle {},
    (usize, usize),
    |self, (i, j)| {
        let (i, j) = (i.max(j), i.min(j));
        &self.data[i + j]
    },
    { &mut self.data[i + j] }
);

#[derive(Differentiable)]
struct Model {
    layers: Vec<Matrix<f64>>,
    #[differentiable(skip)]
    fixed: Matrix<f64>,
}

all_mode_tests! {
    a_product_of_matrices(x) {
        digest(&matrix(2, x).times(&matrix(3, x)).times(&matrix(2, x)).data)
    }

    a_sweep_in_place_along_each_axis(x) {
        let mut grid = matrix(2, x);
        for j in 1..3 {
            for i in 0..2 {
                grid[(i, j)] = grid[(i, j - 1)] * grid[(1 - i, j)].cos();
            }
        }
        for i in 0..2 {
            for j in 0..3 {
                grid[(i, j)] *= grid[(0, 1)];
            }
        }
        digest(&grid.data)
    }

    strides_that_are_known_only_at_run_time(x) {
        scaled(x, [3, 1]) + 2.0 * scaled(x, [1, 2])
    }

    an_axis_that_stands_still(x) {
        scaled(x, [3, 1]) + scaled(x, [1, 0]) * scaled(x, [0, 1])
    }
}

gradient_tests! {
    a_diagonal(x) {
        let mut grid = matrix(2, x);
        for i in 0..2 {
            grid[(i, i)] *= grid[(i, i + 1)];
        }
        digest(&grid.data)
    }

    two_spellings_of_an_index_in_one_loop(x) {
        let (grid, mut total) = (matrix(2, x), 0.0);
        for j in 0..3 {
            total += grid[(1, j)] * grid[[1, j]].sin();
        }
        for j in 0..3 {
            total += grid[(1, j)] * grid[j].sin();
        }
        total
    }

    an_index_of_another_type_of_integer(x) {
        let (grid, mut total) = (matrix(2, x), 0.0);
        for j in 0..3_usize {
            let second: f64 = grid[1];
            total += grid[j].sin() * second;
        }
        for j in 0..3_i32 {
            total += grid[j] * grid[j + 1];
        }
        total
    }

    constant_sizes_and_an_axis_that_runs_backwards(x) {
        let (cube, mut total) = (Fixed::<3, 6>([x[0], x[1], x[2], x[3], x[4], x[5]]), 0.0);
        for j in 0..3 {
            total += cube[[0, j, 1]] * cube[[0, 2 - j, 0]].exp();
        }
        total
    }

    borrowed_numbers(x) {
        let mut total = 0.0;
        for start in 0..2 {
            let window = Window { values: &x[start..], shape: (2, 2) };
            for i in 0..2 {
                total += window[(i, 0)] * window[(i, 1)].sin();
            }
        }
        total
    }

    sizes_that_are_no_usize(x) {
        let mut grid = Narrow { data: x.to_vec(), cols: 3, label: String::new() };
        for j in 0..3 {
            grid[(0, j)] *= grid[(1, j)];
        }
        digest(&grid.data)
    }

    an_index_that_is_changed_first(x) {
        let (grid, mut total) = (Triangle { data: x.to_vec() }, 0.0);
        for j in 0..3 {
            total += grid[(1, j)] * grid[(2, j)].sin();
        }
        total
    }

    matrices_in_a_vector_and_in_a_skipped_field(x) {
        let fixed = Matrix { rows: 1, cols: 2, data: vec![0.5, 1.5] };
        let (mut model, mut total) = (Model { layers: vec![matrix(2, x), matrix(3, x)], fixed }, 0.0);
        for layer in 0..3 {
            for j in 0..2 * usize::from(layer < 2) {
                model.layers[layer][(1, j)] *= x[j].sin();
            }
        }
        for j in 0..2 {
            total += model.layers[1][(1, j)] * model.fixed[(0, j)];
        }
        let fixed = &model.fixed;
        for j in 0..2 {
            total += x[j].sin() * fixed[(0, j)];
        }
        total + digest(&model.layers[0].data)
    }

    an_axis_that_is_looked_up(x) {
        let (mut grid, columns) = (matrix(2, x), [2, 0, 2]);
        for j in 0..3 {
            grid[(1, columns[j])] *= grid[(0, j)];
        }
        digest(&grid.data)
    }
}

#[test]
fn in_single_precision() {
    #[differentiate]
    fn f(x: &[f32]) -> f32 {
        let square = Matrix { rows: 2, cols: 2, data: x.to_vec() };
        square.times(&square)[(0, 1)]
    }

    derivatives_of_f!().are_near(&[1.0, 2.0, 3.0, 4.0], &[2.0, 5.0, 0.0, 2.0]);
}

#[test]
#[should_panic(expected = "(0, 3) is outside 2 x 3")]
fn the_checks_of_an_index_still_run() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (grid, mut total) = (matrix(2, x), 0.0);
        for j in 0..4 {
            total += grid[(0, j)] * x[0];
        }
        total
    }

    grad_f(AT);
}

#[test]
#[should_panic(expected = "to lead to the same `f64`")]
fn an_index_mut_that_leads_elsewhere_is_refused() {
    container!(Skewed {}, (usize, usize), |self, (i, j)| { &self.data[i * 3 + j] }, { &mut self.data[i + 2 * j] });

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut grid = Skewed { data: x.to_vec() };
        for j in 0..3 {
            grid[(0, j)] *= x[0];
        }
        digest(&grid.data)
    }

    grad_f(AT);
}

#[test]
fn a_product_keeps_no_frame_for_its_innermost_loop() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let square = matrix(32, x);
        square.times(&square)[(0, 0)]
    }

    let x = vec![0.5; 32 * 32];
    assert!(crate::heap::peak_bytes(|| grad_f(&x)) < 32 * 32 * 32 * 16);
}
