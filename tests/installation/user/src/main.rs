//! A user's program. Its manifest is written by the script beside it, and calls the dependency `ad`.

use ad::{Differentiable, broadcast, differentiate};

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f64,
}

#[differentiate(hessian)]
fn energy(spring: &Spring, x: &[f64]) -> f64 {
    spring.stiffness * broadcast!(x.square().sum()) + ad::constant(x[0])
}

#[differentiate(batch)]
fn halved_square(x: f64) -> f64 {
    x * ad::constant(x)
}

fn main() {
    let (spring, x) = grad_energy(&Spring { stiffness: 2.0 }, &[1.0, 3.0]);
    assert_eq!((spring.stiffness, x), (10.0, vec![4.0, 12.0]));
    assert_eq!(hessian_energy(&Spring { stiffness: 2.0 }, &[1.0, 3.0])[(1, 1)], 4.0);
    assert_eq!(batch_grad_halved_square(&[2.0, 5.0]), [2.0, 5.0]);
}
