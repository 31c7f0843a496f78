//! The transformations from a lowered function to its two sweeps. None of them makes or reads tokens.

mod adjoint;
mod analysis;
mod bundles;
mod copy;
mod dot_products;
mod drop_scopes;
mod exits;
mod fission;
pub(crate) mod lanes;
mod live_ranges;
mod partial_sums;
mod preaccumulation;
mod reclamation;
mod reductions;
mod sharing;
mod simplify;
mod speculation;
mod storage;
mod tangent;
#[cfg(test)]
mod tests;
mod unroll_and_jam;
mod versioning;

use crate::ir::{Function, Stmt, verify};

pub(crate) use exits::{MAX_DEPTH, depth};

/// A pass, by name.
type Pass = (&'static str, fn(&mut Function));

/// All passes, in order.
const PIPELINE: [Pass; 27] = [
    ("activity", analysis::activity::run),
    ("row positions", simplify::invariants::hoist_row_positions),
    ("versioning", versioning::run),
    ("fusion", simplify::fusion::run),
    ("subexpressions", simplify::subexpressions::run),
    ("invariants", simplify::invariants::run),
    ("unroll and jam", unroll_and_jam::run),
    ("dependence", analysis::dependence::run),
    ("plan fission", fission::plan),
    ("reductions", reductions::run),
    ("dot products", dot_products::run),
    ("operand sharing", sharing::run),
    ("tangent", tangent::run),
    ("preaccumulation", preaccumulation::run),
    ("exits", exits::run),
    ("adjoint", adjoint::run),
    ("storage", storage::run),
    ("stencil fission", fission::stencils::run),
    ("partial sums", partial_sums::run),
    ("drop scopes", drop_scopes::run),
    ("forward fission", fission::stages::run),
    ("reclamation", reclamation::run),
    ("bundles", bundles::run),
    ("eager reversal", reductions::eager::run),
    ("sinking", storage::sinking::run),
    ("speculation", speculation::run),
    ("live ranges", live_ranges::run),
];

/// Runs every pass on `function` and the closures in it, and verifies each result, which `inspect` sees too.
pub(crate) fn run(function: &mut Function, inspect: &mut dyn FnMut(&str, &Function)) -> Result<(), String> {
    let (mut outcome, fuses, precision) = (Ok(()), function.fuses, function.precision.clone());
    function.forward.rewrite(&mut |block| {
        let calls =
            block.stmts.iter_mut().filter_map(|stmt| if let Stmt::Call(call) = stmt { Some(call) } else { None });
        for callback in calls.flat_map(|call| &mut call.callbacks) {
            if let (Some(nested), Ok(())) = (callback.callable.function_mut(), &outcome) {
                (nested.fuses, nested.precision) = (fuses, precision.clone());
                outcome = run(nested, &mut |_, _| {});
            }
        }
    });
    outcome?;
    let mut is_provided = false;
    for (name, pass) in PIPELINE {
        pass(function);
        inspect(name, function);
        is_provided |= name == "storage";
        let provisions = if name == "storage" { verify::provisions(function) } else { Ok(()) };
        verify::scopes(function, is_provided).and(provisions).map_err(|fault| format!("after {name}, {fault}"))?;
    }
    Ok(())
}
