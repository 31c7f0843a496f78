//! Colourings, refills and signatures.

use rlx_ad::{Differentiable, SparseMatrix, differentiate};

use super::{assert_same, pattern, wave};

#[differentiate(jacobian, sparse)]
fn band(u: &[f64]) -> Vec<f64> {
    u.windows(3).map(|w| w[0] - 2.0 * w[1] + w[2] + w[1].exp()).collect()
}

#[test]
fn a_band_needs_three_colours() {
    let u = wave(20_000, 0.0);
    let j = sparse_jacobian_band(&u);
    assert_eq!((j.rows(), j.cols(), j.nonzeros(), j.colours()), (19_998, 20_000, 3 * 19_998, 3));
    for (r, c, value) in j.entries() {
        let want = if c == r + 1 { u[c].exp() - 2.0 } else { 1.0 };
        assert!((r..r + 3).contains(&c) && (value - want).abs() < 1e-14, "({r}, {c}) is {value}");
    }
    assert_eq!(j.get(0, 7), 0.0);
}

#[test]
fn its_arrays_are_compressed_columns() {
    let j = sparse_jacobian_band(&[0.0; 4]);
    assert_eq!((j.column_starts(), j.row_indices()), (&[0, 1, 3, 5, 6][..], &[0, 0, 1, 0, 1, 1][..]));
    assert_eq!(j.values(), [1.0, -1.0, 1.0, 1.0, -1.0, 1.0]);
    let mut refilled = SparseMatrix::default();
    assert_eq!(write_sparse_jacobian_band(&[0.0; 4], &mut refilled), [1.0, 1.0]);
    assert_eq!(refilled, j);
    let empty = sparse_jacobian_band(&[1.0]);
    assert_eq!(format!("{empty:?}"), "SparseMatrix { rows: 0, cols: 1, entries: [] }");
}

#[test]
#[should_panic(expected = "the Jacobian has 3 rows and 5 columns, but the matrix to refill has 2 rows and 4 columns")]
fn a_matrix_of_another_shape() {
    write_sparse_jacobian_band(&[0.0; 5], &mut sparse_jacobian_band(&[0.0; 4]));
}

#[test]
#[should_panic(expected = "a matrix of 2 rows and 4 columns has no entry (2, 0)")]
fn an_entry_outside_the_matrix() {
    sparse_jacobian_band(&[0.0; 4]).get(2, 0);
}

#[differentiate(jacobian, sparse)]
#[differentiate(jacobian(forward), sparse, name = by_columns)]
#[differentiate(jacobian(reverse), sparse, name = by_rows)]
fn arrow(x: &[f64]) -> Vec<f64> {
    let mut c: Vec<f64> = x.iter().map(|v| x[0] * v).collect();
    c[0] = x.iter().map(|v| v * v).sum();
    c
}

#[test]
fn a_full_row_and_a_full_column_need_few_colours() {
    let j = sparse_jacobian_arrow(&Vec::from_iter((1..=5000).map(f64::from)));
    assert_eq!((j.nonzeros(), j.colours()), (3 * 5000 - 2, 3));
    assert_eq!((j.get(0, 9), j.get(9, 0), j.get(9, 9)), (20.0, 10.0, 1.0));
}

#[test]
fn one_direction_alone_gives_the_same_matrix() {
    let x = wave(70, 0.3);
    let (by_columns, by_rows) = (sparse_jacobian_by_columns(&x), sparse_jacobian_by_rows(&x));
    assert_eq!((by_columns.colours(), by_rows.colours()), (70, 70));
    for matrix in [by_columns, by_rows, sparse_jacobian_arrow(&x)] {
        assert_same(&matrix, &jacobian_arrow(&x));
    }
}

#[differentiate(wrt(speed, level), jacobian, sparse)]
fn upwind(speed: f64, level: &[f64]) -> Vec<f64> {
    let upstream = |i: usize| if speed > 0.0 { i - 1 } else { i + 1 };
    (1..level.len() - 1).map(|i| speed * (level[i] - level[upstream(i)])).collect()
}

#[test]
fn another_branch_makes_the_pattern_grow() {
    let level = wave(12, 0.0);
    let mut j = sparse_jacobian_upwind(1.5, &level);
    assert_eq!(j.nonzeros(), 30);
    for speed in [-2.0, 0.5, -1.0] {
        write_sparse_jacobian_upwind(speed, &level, &mut j);
        assert_eq!(j.nonzeros(), 40);
        assert_same(&j, &jacobian_upwind(speed, &level));
    }
}

#[differentiate(wrt(x), jacobian, sparse)]
fn gather(x: &[f64], from: &[usize], tiny: f64) -> Vec<f64> {
    from.iter().enumerate().map(|(i, &j)| x[i] + tiny * x[j]).collect()
}

/// All columns have one colour at first, so the new entry hides behind one that is 10¹⁰⁰ times as large.
#[test]
fn other_constant_indices_make_it_grow_too() {
    let mut j = sparse_jacobian_gather(&[1.0; 3], &[0, 1, 2], 1e-100);
    write_sparse_jacobian_gather(&[1.0; 3], &[0, 2, 2], 1e-100, &mut j);
    assert_eq!(Vec::from_iter(j.entries()), [(0, 0, 1.0), (1, 1, 1.0), (1, 2, 1e-100), (2, 2, 1.0)]);
}

#[differentiate(jacobian, sparse)]
fn squarings(x: &[f64], start: usize, shift: usize) -> f64 {
    (0..64).fold(x[start], |y, _| y * y + x[shift])
}

/// There are 2⁶⁴ paths from the start, and one fewer from the shift.
#[test]
fn an_input_with_very_many_paths_is_still_told_apart() {
    let (x, mut j) = ([0.25; 4], SparseMatrix::default());
    for (start, shift) in [(0, 1), (0, 2), (3, 2)] {
        write_sparse_jacobian_squarings(&x, start, shift, &mut j);
        assert_same(&j, &jacobian_squarings(&x, start, shift));
    }
    assert_eq!(j.nonzeros(), 4);
}

#[derive(Clone, Differentiable)]
struct Chain {
    positions: Vec<[f32; 2]>,
    stiffness: f64,
    links: Vec<(usize, usize)>,
}

#[differentiate(sparse)]
impl Chain {
    fn length(&self, (a, b): (usize, usize)) -> f64 {
        let (a, b) = (self.positions[a], self.positions[b]);
        f64::from((a[0] - b[0]).hypot(a[1] - b[1]))
    }

    #[differentiate(jacobian, outputs(forces))]
    fn tensions(&self, mut slack: Vec<f64>, forces: &mut Vec<f64>) -> Option<f64> {
        forces.clear();
        for link in &self.links {
            forces.push(self.stiffness * (self.length(*link) - slack.pop()?));
        }
        Some(self.stiffness.sqrt())
    }
}

#[test]
fn structs_precisions_outputs_and_failures() {
    let positions = vec![[0.0, 0.0], [1.0, 0.5], [2.0, 2.0], [0.0, 3.0]];
    let chain = Chain { positions, stiffness: 4.0, links: vec![(0, 1), (1, 2), (3, 2)] };
    let mut forces = Vec::new();
    let mut j = chain.sparse_jacobian_tensions(vec![0.5; 3], &mut forces);
    assert_eq!((j.nonzeros(), forces.len()), (1 + 3 * 6, 3));
    assert_same(&j, &chain.jacobian_tensions(vec![0.5; 3], &mut forces));

    let mut failed = chain.sparse_jacobian_tensions(vec![], &mut forces);
    assert_eq!((failed.rows(), failed.cols(), failed.nonzeros()), (0, 9, 0));
    assert_eq!(chain.write_sparse_jacobian_tensions(vec![0.5; 3], &mut forces, &mut failed), Some(2.0));
    assert_eq!(failed, j);
    assert_eq!(chain.write_sparse_jacobian_tensions(vec![], &mut forces, &mut j), None);
    assert!(pattern(&j) == pattern(&failed) && j.values().iter().all(|&value| value == 0.0));
}

#[differentiate(jacobian, sparse, simd, chunk = 2)]
fn diffuse<T: rlx_ad::Real>(u: &mut [T], steps: usize) {
    for _ in 0..steps {
        let old = u.to_vec();
        for i in 1..u.len() - 1 {
            u[i] = old[i].tanh() + old[i - 1] * old[i + 1];
        }
    }
}

#[test]
fn every_run_starts_from_the_same_mutable_input() {
    let (start, mut u) = (wave(30, 1.0), wave(30, 1.0));
    let j = sparse_jacobian_diffuse(&mut u, 3);
    assert_eq!(j.colours(), 7);
    let mut once = start.clone();
    assert_same(&j, &jacobian_diffuse(&mut once, 3));
    assert_eq!(u, once);
}

#[differentiate(jacobian, sparse)]
fn trajectory(rates: &[f64], offsets: &[f64]) -> Vec<f64> {
    let (mut state, mut seen) = ([1.0, 0.5, 0.2], Vec::new());
    for (step, offset) in offsets.iter().enumerate() {
        let [a, b, c] = state;
        state = [a - 1e-3 * rates[step % 5] * b, b + 1e-3 * (a - c), c + 1e-3 * a * b * rates[0]];
        seen.push(state[0] + offset);
    }
    seen
}

/// Each row has the whole history below it, and a search through that for each would take 10¹⁰ steps.
#[test]
fn a_long_history_is_searched_once() {
    let j = sparse_jacobian_trajectory(&[0.5; 5], &vec![0.0; 50_000]);
    assert_eq!((j.nonzeros(), j.colours()), (6 * 50_000 - 10, 6));
}
