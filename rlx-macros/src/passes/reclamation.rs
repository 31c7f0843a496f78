//! Lets shadows die with their values, where no reverse sweep follows. The cell of a variable gets a lodging on the
//! machine's stack, and a loop gives back the memory that it no longer reaches: see the runtime's `shadow/reclaimer.rs`.

use std::collections::HashSet;

use proc_macro2::Span;

use super::tangent::each_housing;
use crate::ir::{Block, Callee, Define, Expr, Function, Linear, Stmt, Ty, Var, Vars, intrinsic};
use crate::names::real_operands;

pub(super) fn run(function: &mut Function) {
    function.forward.rewrite(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            // In stages, an iteration's variables wait for the next stage.
            if let Stmt::Loop(looped) = &mut stmt
                && looped.later.is_empty()
            {
                lodge(&mut looped.body, &mut function.vars);
            }
            if let (Some(roots), Stmt::Loop(looped)) = (roots(&stmt), &mut stmt) {
                let state = function.vars.auxiliary("reclaimer", Ty::Inert, looped.counter.span());
                let mark = function.vars.auxiliary("chunks", Ty::Discrete, looped.counter.span());
                looped.body.stmts.insert(0, Define::plain(&mark, intrinsic!("Reclaimer::mark", Expr::Tape)).into());
                looped.body.stmts.push(intrinsic!(".visit", &state, Expr::Tape, &mark, Expr::Roots(roots)).into());
                block.stmts.push(Define::plain(&state, intrinsic!("Reclaimer::new", Expr::Tape)).into());
            }
            block.stmts.push(stmt);
        }
    });
    // A closure may return a reference to what it has captured.
    if !function.vars.is_nested() {
        lodge(&mut function.forward, &mut function.vars);
    }
}

/// Gives a lodging to each cell for a variable that `block` defines outside its loops.
fn lodge(block: &mut Block, vars: &mut Vars) {
    let (mut inside, mut lodgings) = (HashSet::new(), Vec::new());
    block.walk(&mut |stmt| inside.extend(stmt.defines().iter().map(|var| var.id)));
    each_housing(&mut block.stmts, &mut |housing, receiver| {
        if receiver.is_none_or(|shadow| inside.contains(&shadow.id)) {
            let lodging = vars.auxiliary("lodging", Ty::Inert, Span::call_site());
            lodgings.push(Define::plain(&lodging, Expr::Constant("Lodging::VACANT")).into());
            *housing = intrinsic!("lodged", Expr::Tape, Expr::Address(lodging), &*housing);
        }
    });
    block.stmts.splice(0..0, lodgings);
}

/// If `stmt` is a loop that may leave garbage: the shadows from outside through which it could keep a link.
fn roots(stmt: &Stmt) -> Option<Vec<Var>> {
    let Stmt::Loop(looped) = stmt else { return None };
    let (mut inside, mut roots, mut allocates) = (HashSet::new(), Vec::new(), false);
    // In stages, links of earlier iterations wait where no survey finds them.
    looped.later.is_empty().then_some(())?;
    // A few iterations leave little behind, and a test would keep them from being unrolled.
    looped.trips.is_none().then_some(())?;
    stmt.walk(&mut |stmt| {
        inside.extend(stmt.defines().into_iter().chain(stmt.binds()).map(|var| var.id));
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
