//! The fit of a polynomial to the sign function.

use reverse::Var;

use super::constant;

pub fn objective<'t>(theta: &[Var<'t>], points: &usize) -> Var<'t> {
    let mut total = constant(theta, 0.0);
    for i in 0..*points {
        let t = 2.0 * i as f64 / (*points - 1) as f64 - 1.0;
        let mut residual = constant(theta, if t == 0.0 { 0.0 } else { t.signum() });
        let mut power = 1.0;
        for &coefficient in theta {
            residual = residual + coefficient * -power;
            power *= t;
        }
        total = total + residual * residual;
    }
    0.5 * total
}
