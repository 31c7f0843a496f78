//! The values of a function that follow from one parameter alone. What it saves of those, its caller can share.

use crate::ir::{Block, Expr, Function, Op, Stmt, Ty, Var};

/// Sets their `origin`, if the caller keeps the function's frame. Returns the results of the calls that always run.
pub(super) fn mark(function: &Function) -> Vec<Var> {
    let (mut calls, mut has_loops) = (Vec::new(), false);
    function.forward.walk(&mut |stmt| has_loops |= matches!(stmt, Stmt::Loop(_)));
    if function.carried.is_some() && !has_loops {
        for (position, param) in function.params.iter().enumerate().take(super::MAX_ARGUMENTS) {
            let is_fixed = !param.value.can_change() && !matches!(param.value.ty(), Ty::Callable(_));
            param.value.origin.set(is_fixed.then_some(position));
        }
        follow(&function.forward, &mut calls);
    }
    calls
}

/// Goes as far as the first statement that may exit: what comes later is blank in some frames. Returns whether none may.
fn follow(block: &Block, calls: &mut Vec<Var>) -> bool {
    block.stmts.iter().all(|stmt| {
        match stmt {
            Stmt::Scope { body, .. } => return follow(body, calls),
            Stmt::Call(call) => calls.push(call.result.clone()),
            Stmt::Let { var, value, op } if !var.can_change() => {
                let mut sources = stmt.variables();
                match (value, op) {
                    (Some(Expr::Place(_)) | None, Op::Read(place) | Op::Bind(place))
                        if place.has_plain_indices() && (place.root.is_active() || place.ty.is_known()) =>
                    {
                        place.reads(&mut |var| sources.push(var));
                    }
                    (_, Op::Rule { .. }) => {}
                    _ if stmt.pure().is_some() => {}
                    _ => sources.clear(),
                }
                let origin = sources.first().and_then(|first| first.origin.get());
                var.origin.set(origin.filter(|_| sources.iter().all(|source| source.origin.get() == origin)));
            }
            _ => {}
        }
        !stmt.can_exit()
    })
}
