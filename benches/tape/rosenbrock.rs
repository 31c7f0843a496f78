//! The extended Rosenbrock function.

use reverse::Var;

use super::sum;

pub fn objective<'t>(theta: &[Var<'t>], _: &()) -> Var<'t> {
    sum(theta.windows(2).map(|w| {
        let (bend, gap) = (w[1] - w[0] * w[0], w[0] - 1.0);
        100.0 * (bend * bend) + gap * gap
    }))
}
