//! A struct that owns the buffers, with a constant size.

use rlx_ad::{Differentiable, differentiate};

use super::{Recording, SIDE};

#[derive(Differentiable)]
struct Membrane {
    courant: Vec<f64>,
    previous: Vec<f64>,
    current: Vec<f64>,
    next: Vec<f64>,
}

#[differentiate]
impl Membrane {
    fn at_rest(courant: &[f64], heights: &[f64]) -> Self {
        Self {
            courant: courant.to_vec(),
            previous: heights.to_vec(),
            current: heights.to_vec(),
            next: heights.to_vec(),
        }
    }

    fn height(&self, row: usize, column: usize) -> f64 {
        self.current[row * SIDE + column]
    }

    fn laplacian(&self, i: usize, j: usize) -> f64 {
        self.height(i - 1, j) + self.height(i + 1, j) + self.height(i, j - 1) + self.height(i, j + 1)
            - 4.0 * self.height(i, j)
    }

    fn step(&mut self) {
        for i in 1..SIDE - 1 {
            for j in 1..SIDE - 1 {
                let cell = i * SIDE + j;
                self.next[cell] =
                    2.0 * self.current[cell] - self.previous[cell] + self.courant[cell] * self.laplacian(i, j);
            }
        }
        std::mem::swap(&mut self.previous, &mut self.current);
        std::mem::swap(&mut self.current, &mut self.next);
    }

    fn misfit(&self, observed: &[f64]) -> f64 {
        self.current.iter().zip(observed).map(|(height, seen)| (height - seen).powi(2)).sum()
    }
}

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], recording: &Recording) -> f64 {
    let mut membrane = Membrane::at_rest(theta, &recording.initial);
    for _ in 0..recording.steps {
        membrane.step();
    }
    membrane.misfit(&recording.observed)
}
