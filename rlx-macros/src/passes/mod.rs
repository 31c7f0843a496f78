//! The transformations from a lowered function to its two sweeps.

mod activity;
mod adjoint;
mod copy;
mod drop_scopes;
mod exits;
mod flatten;
mod interleave;
mod neighbours;
mod obstacles;
mod rounds;
mod shortcuts;
mod simplify;
mod split;
mod stages;
mod storage;
mod strides;
mod tangent;
#[cfg(test)]
mod tests;
mod uses;

use crate::ir::{Function, Stmt};

pub(crate) use exits::{MAX_DEPTH, depth};

/// A pass, by name.
type Pass = (&'static str, fn(&mut Function));

/// All passes, in order.
const PIPELINE: [Pass; 16] = [
    ("activity", activity::run),
    ("fuse", simplify::fuse::run),
    ("reuse", simplify::reuse::run),
    ("hoist", simplify::hoist::run),
    ("interleave", interleave::run),
    ("obstacles", obstacles::run),
    ("stages", stages::mark),
    ("neighbours", neighbours::mark),
    ("rounds", rounds::run),
    ("tangent", tangent::run),
    ("shortcuts", shortcuts::run),
    ("exits", exits::run),
    ("adjoint", adjoint::run),
    ("storage", storage::run),
    ("put_off", neighbours::put_off),
    ("split", split::run),
];

/// Runs every pass on `function` and the closures in it, and verifies the result. `inspect` sees each stage.
pub(crate) fn run(function: &mut Function, inspect: &mut dyn FnMut(&str, &Function)) -> Result<(), String> {
    let (mut outcome, fuses) = (Ok(()), function.fuses);
    function.forward.rewrite(&mut |block| {
        let calls =
            block.stmts.iter_mut().filter_map(|stmt| if let Stmt::Call(call) = stmt { Some(call) } else { None });
        for callback in calls.flat_map(|call| &mut call.callbacks) {
            if let (Some(nested), Ok(())) = (callback.callable.function_mut(), &outcome) {
                nested.fuses = fuses;
                outcome = run(nested, &mut |_, _| {});
            }
        }
    });
    for (name, pass) in PIPELINE {
        pass(function);
        inspect(name, function);
    }
    outcome.and_then(|()| crate::ir::verify::verify(function))?;
    drop_scopes::run(function);
    let is_long = function.vars.len() >= flatten::LONG;
    if is_long {
        flatten::run(function);
    }
    rounds::copy_reverses(function, is_long);
    if !is_long {
        stages::build(function);
    }
    Ok(())
}
