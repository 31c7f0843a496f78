//! The log-sum-exp.

use reverse::Var;

use super::log_sum_exp;

pub fn objective<'t>(theta: &[Var<'t>], _: &()) -> Var<'t> {
    log_sum_exp(theta)
}
