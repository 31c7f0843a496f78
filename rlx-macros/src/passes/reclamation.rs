//! Lets a loop give back the shadows of the values that it has dropped, where no reverse sweep follows. See the runtime's
//! `shadow/reclaimer.rs`.

use std::collections::HashSet;

use crate::ir::{Callee, Define, Expr, Function, Linear, Stmt, Ty, Var, intrinsic};
use crate::names::real_operands;

pub(super) fn run(function: &mut Function) {
    function.forward.rewrite(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            if let (Some(roots), Stmt::Loop(looped)) = (roots(&stmt), &mut stmt) {
                let state = function.vars.auxiliary("reclaimer", Ty::Inert, looped.counter.span());
                looped.body.stmts.insert(0, intrinsic!(".visit", &state, Expr::Tape, Expr::Roots(roots)).into());
                block.stmts.push(Define::plain(&state, intrinsic!("Reclaimer::new", Expr::Tape)).into());
            }
            block.stmts.push(stmt);
        }
    });
}

/// If `stmt` is a loop that may leave garbage: the shadows from outside through which it could keep a link.
fn roots(stmt: &Stmt) -> Option<Vec<Var>> {
    let Stmt::Loop(looped) = stmt else { return None };
    let (mut inside, mut roots, mut allocates) = (HashSet::new(), Vec::new(), false);
    // In stages, links of earlier iterations wait where no survey finds them.
    looped.later.is_empty().then_some(())?;
    stmt.walk(&mut |stmt| {
        inside.extend(stmt.defines().iter().map(|var| var.id));
        allocates |= matches!(stmt, Stmt::Linear(_, linear) if may_allocate(linear));
    });
    stmt.mentions(&mut |var| {
        let holds_links = match var.ty() {
            Ty::Callable(_) => var.calls_mutate.get(),
            other => other != Ty::Real,
        };
        if !var.is_value && var.is_active() && holds_links && inside.insert(var.id) {
            roots.push(var.clone());
        }
    });
    allocates.then_some(roots)
}

/// Arithmetic whose results are not kept is taken for that of numbers, since a test in its loop would prevent vectors.
fn may_allocate(linear: &Linear) -> bool {
    match linear {
        Linear::Call { call, .. } => match &call.callee {
            Callee::Operator(_) => false,
            Callee::Method { name, .. } => real_operands(&name.to_string()).is_none(),
            _ => true,
        },
        Linear::Assign { from, .. } => from.ty() != Ty::Real,
        Linear::Adapt { to, from: None, .. } => !matches!(to.ty().peeled(), Ty::Real | Ty::Unknown),
        other => matches!(other, Linear::Cell { link, .. } if !link.is_local.get()),
    }
}
