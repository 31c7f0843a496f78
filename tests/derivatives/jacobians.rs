//! Jacobians by chunks and by rows, structured inputs, and pullbacks.

use std::cell::Cell;

use approx::assert_relative_eq;
use rlx_ad::{Diagonal, Differentiable, Layout, LowerTriangular, UpperTriangular, differentiate};

use crate::check::{differences, digest};
use crate::heap::bytes_allocated;

thread_local! {
    static RUNS: Cell<usize> = const { Cell::new(0) };
}

fn count_run() {
    RUNS.set(RUNS.get() + 1);
}

#[differentiate(jacobian)]
#[differentiate(jacobian(forward), chunk = 3, name = by_columns)]
#[differentiate(jacobian(reverse), simd, name = by_rows)]
fn waves(x: &[f64], rows: usize) -> Vec<f64> {
    count_run();
    (0..rows).map(|row| x.iter().enumerate().map(|(i, v)| (v * x[0] + (row * i) as f64).sin()).sum::<f64>()).collect()
}

fn point(len: usize) -> Vec<f64> {
    (0..len).map(|i| 0.3 + 0.01 * i as f64).collect()
}

#[test]
fn every_sweep_and_layout_gives_the_same_matrix() {
    for (rows, cols) in [(0, 0), (2, 0), (0, 2), (1, 1), (3, 8), (5, 9), (2, 41)] {
        let x = point(cols);
        for jacobian in [jacobian_waves(&x, rows), jacobian_by_columns(&x, rows), jacobian_by_rows(&x, rows)] {
            assert_eq!((jacobian.rows(), jacobian.cols()), (rows, cols));
            for row in 0..rows {
                assert_relative_eq!(jacobian.row(row), &differences(|x| waves(x, rows)[row], &x)[..], epsilon = 1e-8);
            }
        }
        let (jacobian, mut entries) = (jacobian_waves(&x, rows), vec![f64::NAN; rows * cols]);
        assert_eq!(write_jacobian_waves(&x, rows, Layout::RowMajor, &mut entries), waves(&x, rows));
        assert_eq!(entries, jacobian.as_slice());
        write_jacobian_waves(&x, rows, Layout::ColumnMajor, &mut entries);
        assert!((0..rows * cols).all(|at| entries[at] == jacobian[(at % rows, at / rows)]));
    }
}

#[test]
fn the_shape_chooses_the_sweep_unless_the_attribute_does() {
    let runs = |job: &dyn Fn(&[f64]) -> rlx_ad::Matrix| {
        RUNS.set(0);
        job(&point(80));
        RUNS.get()
    };
    assert_eq!([runs(&|x| jacobian_waves(x, 80)), runs(&|x| jacobian_waves(x, 2))], [10, 2]);
    assert_eq!([runs(&|x| jacobian_by_columns(x, 2)), runs(&|x| jacobian_by_rows(x, 80))], [27, 1]);
}

#[test]
fn no_chunk_allocates() {
    #[differentiate(jacobian(forward), chunk = 1, outputs(out))]
    #[differentiate(jacobian(forward), chunk = 2, outputs(out), name = wider)]
    fn f(x: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(x).for_each(|(out, v)| *out = v * v);
    }

    let (x, mut out, mut entries) = (point(64), vec![0.0; 64], vec![0.0; 64 * 64]);
    let mut bytes = |write: fn(&[f64], &mut [f64], Layout, &mut [f64])| {
        [0; 3].map(|_| bytes_allocated(|| write(&x, &mut out, Layout::RowMajor, &mut entries)))[2]
    };
    assert_eq!(bytes(write_jacobian_f), bytes(write_jacobian_wider));
}

#[test]
#[should_panic(expected = "the matrix has 2 rows and 3 columns, but its buffer has length 5")]
fn a_buffer_of_the_wrong_length_panics() {
    write_jacobian_waves(&point(3), 2, Layout::RowMajor, &mut [0.0; 5]);
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
enum Mass {
    Point(f32),
    Rod { ends: Vec<f64>, label: String },
}

#[test]
fn each_run_starts_from_the_same_arguments() {
    #[differentiate(jacobian(forward), chunk = 1, wrt(masses, scale), outputs(out))]
    #[differentiate(jacobian(reverse), wrt(masses, scale), outputs(out), name = g)]
    fn f(masses: &mut Vec<Mass>, mut scale: Vec<f64>, out: &mut f64, offset: impl Fn() -> f64) -> Option<f64> {
        let Mass::Rod { ends, .. } = masses.pop()? else { return None };
        scale.push(ends[0] * scale[0] + offset());
        *out = ends[1] * ends[1];
        masses.push(Mass::Point(scale[1] as f32));
        Some(scale[0])
    }

    let start = vec![Mass::Point(7.0), Mass::Rod { ends: vec![2.0, 3.0], label: String::new() }];
    let want = [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0], [0.0, 5.0, 0.0, 2.0], [0.0, 0.0, 6.0, 0.0]];
    for jacobian in [jacobian_f, jacobian_g] {
        let (mut masses, mut out) = (start.clone(), 0.0);
        assert_eq!(jacobian(&mut masses, vec![5.0], &mut out, (|| 1.0) as fn() -> f64).as_slice(), want.as_flattened());
        assert_eq!((masses, out), (vec![Mass::Point(7.0), Mass::Point(11.0)], 9.0));
    }
}

#[test]
fn a_structured_input_has_only_its_own_columns() {
    #[differentiate(jacobian, pullback)]
    fn f(scales: &Diagonal<f64>, lower: &LowerTriangular<f64>, upper: UpperTriangular<f64>) -> Vec<f64> {
        let mut y = upper.times(&lower.times(&scales.times(&[1.0, 10.0])));
        y[0] += lower.at(0, 1) + upper.at(1, 0) + scales.at(0, 1) + lower.at(1, 0) * upper.entries()[1];
        y
    }

    let (scales, lower) = (Diagonal::new(vec![1.0, 2.0]), LowerTriangular::new(vec![3.0, 4.0, 5.0]));
    let upper = UpperTriangular::new(vec![6.0, 7.0, 8.0]);
    assert_eq!((lower.size(), lower.at(1, 0), upper.at(0, 1)), (2, 4.0, 7.0));
    let jacobian = jacobian_f(&scales, &lower, upper.clone());
    assert_eq!(jacobian.row(0), [46.0, 350.0, 6.0, 14.0, 140.0, 3.0, 108.0, 0.0]);
    assert_eq!(jacobian.row(1), [32.0, 400.0, 0.0, 8.0, 160.0, 0.0, 0.0, 104.0]);
    let (of_scales, of_lower, _) = pullback_f(&scales, &lower, upper).1(vec![0.0, 1.0]);
    assert_eq!((of_scales, of_lower), (Diagonal::new(vec![32.0, 400.0]), LowerTriangular::new(vec![0.0, 8.0, 160.0])));
}

#[test]
#[should_panic(expected = "no triangle has 4 entries")]
fn a_triangle_needs_the_right_number_of_entries() {
    LowerTriangular::new(vec![0.0; 4]);
}

#[test]
fn a_pullback_gives_what_vjp_does_every_time() {
    #[differentiate(pullback)]
    fn f(x: &[f64], state: &mut Vec<f64>, rate: f64) -> (f64, usize) {
        let (mut scratch, mut total) = (x.to_vec(), 0.0);
        for i in 0..2000 {
            for j in 0..if i == 1500 { 2 } else { 3 } {
                scratch[j] = (x[j] * rate + i as f64).sin();
            }
            total += digest(&scratch);
        }
        #[differentiate(checkpoint)]
        for _ in 0..20 {
            state[0] += 0.1 * (state[0] * x[1]).cos();
        }
        state.push(total.sin() * scratch[0]);
        (total, state.len())
    }

    let (x, mut state) = (point(3), vec![0.5]);
    let (value, back) = pullback_f(&x, &mut state, 0.7);
    assert_eq!(value, f(&x, &mut vec![0.5], 0.7));
    for (seed, of_state) in [(1.0, [0.0, 0.0]), (0.0, [2.0, -1.0]), (1.0, [0.0, 0.0])] {
        let seed = (seed, rlx_ad::NoTangent);
        assert_eq!(back(seed, &of_state), vjp_f(&x, &mut vec![0.5], 0.7, seed, &of_state).1);
    }
}

#[test]
#[should_panic(expected = "`result` has length 2, but its seed has length 3")]
fn a_pullback_checks_the_shape_of_its_seed() {
    #[differentiate(pullback)]
    fn f(x: f64) -> Vec<f64> {
        vec![x; 2]
    }

    pullback_f(1.0).1(vec![1.0; 3]);
}

#[test]
fn a_failure_has_a_jacobian_of_zeros() {
    #[differentiate(jacobian)]
    #[differentiate(jacobian(reverse), name = logs_by_rows)]
    fn logs(x: &[f64]) -> Result<Vec<f64>, usize> {
        (0..x.len()).map(|i| if x[i] > 0.0 { Ok(x[i].ln()) } else { Err(i) }).collect()
    }

    for write in [write_jacobian_logs, write_jacobian_logs_by_rows] {
        let mut entries = [1.0; 4];
        assert_eq!(write(&[2.0, -1.0], Layout::RowMajor, &mut entries), Err(1));
        assert_eq!(entries, [0.0; 4]);
        assert!(write(&[2.0, 4.0], Layout::RowMajor, &mut entries).is_ok());
        assert_eq!(entries, [0.5, 0.0, 0.0, 0.25]);
    }
    let matrix = jacobian_logs(&[2.0, -1.0]);
    assert_eq!((matrix.rows(), matrix.cols()), (0, 2));
}
