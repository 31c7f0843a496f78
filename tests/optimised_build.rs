//! What only an optimised build does. Run it with `--release` too.

use std::cell::Cell;

use approx::assert_relative_eq;
use rlx_ad::{Layout, differentiate};

#[differentiate(wrt(x, scale), jacobian)]
#[differentiate(wrt(x, scale), jacobian(reverse), name = by_rows)]
fn coupled(x: &mut [f64], scale: f32, runs: &Cell<usize>) -> Vec<f64> {
    runs.set(runs.get() + 1);
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    x[0] *= f64::from(scale);
    x.iter().map(|v| (v * mean).sin()).collect()
}

#[differentiate(wrt(x), jacobian(forward))]
fn through_an_array(x: &[f64], runs: &Cell<usize>) -> f64 {
    runs.set(runs.get() + 1);
    let squares: [f64; 300] = std::array::from_fn(|i| x[i] * x[i]);
    squares.iter().sum()
}

fn point() -> Vec<f64> {
    (0..300).map(|i| f64::from(i).cos()).collect()
}

#[test]
fn a_large_jacobian_goes_on_in_wide_chunks() {
    let (runs, mut entries) = (Cell::new(0), vec![f64::NAN; 600 * 301]);
    write_jacobian_coupled(&mut point(), 1.5, &runs, Layout::RowMajor, &mut entries);
    assert_eq!(runs.get(), if cfg!(debug_assertions) { 38 } else { 6 });
    assert_relative_eq!(&entries[..], jacobian_by_rows(&mut point(), 1.5, &runs).as_slice(), epsilon = 1e-7);
}

#[test]
fn large_values_keep_the_chunks_narrow() {
    let runs = Cell::new(0);
    let twice: Vec<f64> = point().iter().map(|x| 2.0 * x).collect();
    assert_eq!(jacobian_through_an_array(&point(), &runs).as_slice(), twice);
    assert_eq!(runs.get(), 38);
}
