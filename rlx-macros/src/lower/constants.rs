//! A bare `constant(..)`, which is rlx-ad's or a function of the user's.
//!
//! Only rustc can tell, so its result has to be tracked. But that of rlx-ad's may go where a tracked value is refused.

use std::collections::HashSet;

use crate::ir::{Callee, Function, Op, Stmt, Var};
use crate::names::real_operands;

/// Whether `function`, in which such results are tracked, compiles as well as if they were not.
pub(super) fn can_be_either(function: &Function) -> bool {
    let (mut results, mut exposed) = (HashSet::new(), Vec::new());
    function.forward.walk(&mut |stmt| match stmt {
        Stmt::Call(call) => match &call.callee {
            Callee::Function { path, .. } if path.is_ident("constant") => results.extend([call.result.id]),
            Callee::Operator(_) => {}
            Callee::Method { name, .. } if real_operands(&name.to_string()).is_some() => {}
            Callee::Method { receiver, .. } => exposed.extend(stmt.operands().into_iter().chain([&receiver.root])),
            _ => exposed.extend(stmt.operands()),
        },
        Stmt::Let { op: Op::Build { .. }, .. } => exposed.extend(stmt.operands()),
        Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } if !place.steps.is_empty() => {
            exposed.push(&place.root)
        }
        _ => {}
    });
    let reached = |start: HashSet<usize>, can_enter: &dyn Fn(&Var) -> bool| {
        let mut reached = start;
        while let Some((_, to)) = function
            .flows
            .iter()
            .find(|(from, to)| reached.contains(&from.id) && can_enter(to) && !reached.contains(&to.id))
        {
            reached.insert(to.id);
        }
        reached
    };
    let inputs = function.params.iter().filter(|param| param.is_tracked()).map(|param| param.value.id).collect();
    let anyway = reached(inputs, &|var| !results.contains(&var.id));
    let through_them = reached(results.clone(), &|_| true);
    exposed.iter().all(|var| anyway.contains(&var.id) || !through_them.contains(&var.id))
}
