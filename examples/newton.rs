//! Finds the shape of a hanging chain by Newton's method, with a generated gradient and Hessian.

use rlx_ad::{Matrix, differentiate};

const LINKS: usize = 12;

/// The energy of a chain of springs that hangs from `(0, 0)` and `(1, 0)`. `joints` holds `x` and `y` for each.
#[differentiate(hessian)]
fn energy(joints: &[f64]) -> f64 {
    let (mut previous, mut total) = ([0.0, 0.0], 0.0);
    for joint in joints.chunks_exact(2).map(|joint| [joint[0], joint[1]]).chain([[1.0, 0.0]]) {
        let stretch = (joint[0] - previous[0]).hypot(joint[1] - previous[1]) - 1.2 / LINKS as f64;
        total += 200.0 * stretch * stretch + joint[1];
        previous = joint;
    }
    total
}

/// Solves `matrix · x = right` by elimination, which needs no pivoting for a positive definite matrix.
fn solve(matrix: &Matrix, right: &[f64]) -> Vec<f64> {
    let size = matrix.rows();
    let mut rows: Vec<Vec<f64>> = (0..size).map(|row| [matrix.row(row), &[right[row]]].concat()).collect();
    for column in 0..size {
        let pivot: Vec<f64> = rows[column].iter().map(|entry| entry / rows[column][column]).collect();
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
        rows[column] = pivot;
    }
    rows.iter().map(|row| row[size]).collect()
}

fn main() {
    // A deep sag puts every spring under tension, where the energy is convex.
    let start = (1..LINKS).map(|i| i as f64 / LINKS as f64).flat_map(|x| [x, -(2.0 * x).min(2.0 - 2.0 * x)]);
    let mut joints: Vec<f64> = start.collect();
    for step in 0..20 {
        let (value, gradient) = value_and_grad_energy(&joints);
        let size = gradient.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        println!("step {step:2}   energy {value:12.8}   gradient {size:8.1e}");
        if size < 1e-10 {
            return println!("the chain sags by {:.4}", -joints[LINKS - 1]);
        }
        let change = solve(&hessian_energy(&joints), &gradient);
        joints.iter_mut().zip(change).for_each(|(joint, change)| *joint -= change);
    }
    panic!("Newton's method has not converged");
}
