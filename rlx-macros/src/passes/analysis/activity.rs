//! Finds the variables that need a shadow: those that depend on an input and reach something that matters.

use crate::ir::{Activity, Callee, Function, Stmt, Var};

pub(in crate::passes) fn run(function: &mut Function) {
    let mut successors = vec![Vec::new(); function.vars.len()];
    let mut predecessors = successors.clone();
    for (from, to) in &function.flows {
        successors[from.id].push(to);
        predecessors[to.id].push(from);
    }

    for param in &function.params {
        function.inputs = function.inputs.or(param.given);
        for var in reachable(vec![&param.value], &successors) {
            var.activity.set(var.activity.get().or(param.given));
        }
    }

    let mut useful = vec![false; function.vars.len()];
    reachable(sinks(function), &predecessors).iter().for_each(|var| useful[var.id] = true);
    for var in function.vars.iter() {
        if !useful[var.id] {
            var.activity.set(Activity::NEVER);
        } else if var.activity.get() == function.inputs && var.is_active() {
            var.activity.set(Activity::ALWAYS);
        }
    }
    // The caller expects a shadow of the result even if it is a constant.
    function.result.activity.set(Activity::ALWAYS);
}

/// What must keep its derivative: results, and whatever goes where it might be lost, which has to be refused.
fn sinks(function: &Function) -> Vec<&Var> {
    let mut sinks = vec![&function.result];
    sinks.extend(function.params.iter().map(|param| &param.value));
    function.forward.walk(&mut |stmt| match stmt {
        Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } if !place.steps.is_empty() => {
            sinks.push(&place.root)
        }
        Stmt::Call(call) => {
            sinks.extend(call.args.iter().map(|(arg, _)| arg));
            if let Callee::Method { receiver, .. } = &call.callee {
                sinks.push(&receiver.root);
            }
        }
        _ => {}
    });
    sinks
}

fn reachable<'a>(mut pending: Vec<&'a Var>, edges: &[Vec<&'a Var>]) -> Vec<&'a Var> {
    let (mut seen, mut found) = (vec![false; edges.len()], Vec::new());
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut seen[var.id], true) {
            found.push(var);
            pending.extend(&edges[var.id]);
        }
    }
    found
}
