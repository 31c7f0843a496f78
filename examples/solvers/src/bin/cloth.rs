//! Finds the flick that swings the hem of a hanging cloth to a target, through checkpointed time steps.
//!
//! It draws the result to the file that its argument names, or to `cloth.svg`.

use indicatif::ProgressIterator;
use plotters::prelude::*;
use rlx_ad::{Differentiable, Parameters, differentiate};

const SIDE: usize = 6;
const SPACING: f64 = 0.2;
const STEPS: usize = 400;
const TIME_STEP: f64 = 0.001;
const STIFFNESS: f64 = 2000.0;

/// Points of unit mass, row after row. The first row is pinned.
#[derive(Clone, Differentiable)]
struct Cloth {
    positions: Vec<[f64; 2]>,
    velocities: Vec<[f64; 2]>,
}

fn at_rest(point: usize) -> [f64; 2] {
    [SPACING * (point % SIDE) as f64, -SPACING * (point / SIDE) as f64]
}

fn springs() -> impl Iterator<Item = (usize, usize)> {
    let across = (SIDE..SIDE * SIDE).filter(|point| point % SIDE != 0).map(|point| (point - 1, point));
    across.chain((SIDE..SIDE * SIDE).map(|point| (point - SIDE, point)))
}

#[differentiate]
impl Cloth {
    fn advance(&mut self) {
        for (a, b) in springs() {
            let apart = [0, 1].map(|axis| self.positions[b][axis] - self.positions[a][axis]);
            let pull = TIME_STEP * STIFFNESS * (1.0 - SPACING / apart[0].hypot(apart[1]));
            for (axis, apart) in apart.into_iter().enumerate() {
                self.velocities[a][axis] += pull * apart;
                self.velocities[b][axis] -= pull * apart;
            }
        }
        for (position, velocity) in self.positions.iter_mut().zip(&mut self.velocities).skip(SIDE) {
            velocity[1] -= TIME_STEP * 9.81;
            *position = [position[0] + TIME_STEP * velocity[0], position[1] + TIME_STEP * velocity[1]];
        }
    }
}

/// The cloth after each row has been given its own speed to the right.
#[differentiate]
fn flicked(speeds: &[f64; SIDE]) -> Cloth {
    let mut cloth = Cloth {
        positions: (0..SIDE * SIDE).map(at_rest).collect(),
        velocities: (0..SIDE * SIDE).map(|point| [speeds[point / SIDE], 0.0]).collect(),
    };
    #[differentiate(checkpoint)]
    for _ in 0..STEPS {
        cloth.advance();
    }
    cloth
}

#[differentiate(wrt(speeds))]
fn miss(speeds: &[f64; SIDE], target: f64) -> f64 {
    (flicked(speeds).positions[SIDE * SIDE - 1][0] - target).powi(2)
}

fn main() -> anyhow::Result<()> {
    let (mut speeds, target) = ([0.0; SIDE], 1.4);
    for _ in (0..25).progress() {
        speeds.step(-5.0, &grad_miss(&speeds, target));
    }
    println!("the speeds {speeds:.2?} miss by {:.1e}", miss(&speeds, target).sqrt());
    assert!(miss(&speeds, target).sqrt() < 1e-3);

    let path = std::env::args().nth(1).unwrap_or("cloth.svg".into());
    let page = SVGBackend::new(&path, (570, 420)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page).build_cartesian_2d(-0.2..1.7, -1.3..0.1)?;
    for (cloth, colour) in [(flicked(&[0.0; SIDE]), BLACK.mix(0.2)), (flicked(&speeds), BLUE.mix(1.0))] {
        let line = |(a, b)| PathElement::new([a, b].map(|end: usize| cloth.positions[end].into()), colour);
        chart.draw_series(springs().map(line))?;
    }
    chart.draw_series(LineSeries::new([(target, -1.3), (target, 0.1)], RED))?;
    Ok(page.present()?)
}
