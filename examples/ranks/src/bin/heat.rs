//! Heat in a plate, of which each rank has some rows. The gradient for the initial temperatures is checked against one process.
//!
//! `mpirun -n 2 target/release/heat [side]`, after `cargo build --release --package ranks`.

use approx::assert_relative_eq;
use ranks::report;
use rlx_ad::{Ranks, differentiate};

const STEPS: usize = 50;

/// One time step of some rows, between the rows `above` and `below`. Heat flows faster where it is hot.
#[differentiate]
fn step(rows: &[f64], above: &[f64], below: &[f64]) -> Vec<f64> {
    let (width, mut next) = (above.len(), vec![0.0; rows.len()]);
    for start in (0..rows.len()).step_by(width) {
        let row = &rows[start..start + width];
        let up = if start == 0 { above } else { &rows[start - width..start] };
        let down = if start + width == rows.len() { below } else { &rows[start + width..start + 2 * width] };
        for i in 1..width - 1 {
            let excess = row[i - 1] + row[i + 1] + up[i] + down[i] - 4.0 * row[i];
            next[start + i] = row[i] + 0.1 * (1.0 + row[i] * row[i]) * excess;
        }
    }
    next
}

#[differentiate]
fn squares(rows: &[f64]) -> f64 {
    rows.iter().map(|it| it * it).sum()
}

#[differentiate(wrt(start))]
fn energy(start: &[f64], width: usize, ranks: &mut Ranks) -> f64 {
    let previous = ranks.rank().checked_sub(1);
    let next = Some(ranks.rank() + 1).filter(|&next| next < ranks.size());
    let mut rows = start.to_vec();
    for _ in 0..STEPS {
        let above = ranks.exchange(rows[rows.len() - width..].to_vec(), next, previous);
        let below = ranks.exchange(rows[..width].to_vec(), previous, next);
        rows = step(&rows, &above.unwrap_or(vec![0.0; width]), &below.unwrap_or(vec![0.0; width]));
    }
    ranks.sum(squares(&rows))
}

#[differentiate]
fn energy_alone(start: &[f64], width: usize) -> f64 {
    let (mut rows, cold) = (start.to_vec(), vec![0.0; width]);
    for _ in 0..STEPS {
        rows = step(&rows, &cold, &cold);
    }
    squares(&rows)
}

fn main() {
    let side: usize = std::env::args().nth(1).map_or(256, |side| side.parse().expect("a number of cells"));
    let mut ranks = Ranks::world();
    assert!(side >= ranks.size().max(3), "each rank needs a row");
    let plate: Vec<f64> = (0..side * side).map(|cell| (cell as f64 / 97.0).sin().powi(2)).collect();
    let [first, end] = [ranks.rank(), ranks.rank() + 1].map(|rank| rank * side / ranks.size() * side);
    let own = &plate[first..end];

    let (value, gradient) = value_and_grad_energy(own, side, &mut ranks);
    let (expected, whole) = value_and_grad_energy_alone(&plate, side);
    assert_relative_eq!(value, expected, max_relative = 1e-12);
    assert_relative_eq!(gradient[..], whole[first..end], epsilon = 1e-12);
    let slope = jvp_energy(own, side, &mut ranks, own).1;
    assert_relative_eq!(slope, jvp_energy_alone(&plate, side, &plate).1, max_relative = 1e-12);

    report(&mut ranks, "function", |ranks| energy(own, side, ranks));
    report(&mut ranks, "gradient", |ranks| grad_energy(own, side, ranks));
}
