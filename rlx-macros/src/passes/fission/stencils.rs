//! Lets the reverse of a stencil be vectorised.
//!
//! A loop that reads `x[i]` and `x[i + 1]` adds to both adjoints on the way back, and so each iteration waits for the
//! one before. Instead, all but one of those sums are put off to stages of their own.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ir::{Expr, Function, Loop, Op, Stmt, Ty, Var};
use crate::passes::analysis::indices::Strides;

/// Marks the reads whose adjoints are put off.
pub(super) fn mark(function: &mut Function) {
    function.forward.walk(&mut |stmt| {
        let Stmt::Loop(looped) = stmt else { return };
        let Some(stmts) = looped.straight().filter(|all| !all.iter().any(|it| matches!(it, Stmt::Call(_)))) else {
            return;
        };
        let (mut strides, changed, mut walked) = (Strides::of(looped, &stmts), stmt.all_writes(), HashSet::new());
        for stmt in stmts {
            if let Stmt::Let { var, op: Op::Read(place), .. } = stmt
                && var.is_active()
                && place.ty == Ty::Real
                && let Some((root, 1 | -1)) = strides.place(place)
                && !changed.contains(&root.slot)
            {
                var.is_put_off.set(!walked.insert(root.id));
            }
        }
    });
}

/// After the storage pass: gives those sums their stages.
pub(in crate::passes) fn run(function: &mut Function) {
    function.reverse.rewrite_loops(|looped, _| {
        if let Some(stages) = stages(looped).filter(|_| looped.trips.is_none()) {
            looped.unrolled = None;
            super::distribute(looped, stages, "PUT_OFF");
        }
    });
}

fn stages(looped: &Loop) -> Option<Vec<Vec<Stmt>>> {
    let (stmts, mut definitions) = (looped.body.straight()?, HashMap::<usize, Vec<usize>>::new());
    let (mut stages, originals) = (vec![Vec::new()], originals(&stmts));
    for (at, stmt) in stmts.iter().copied().enumerate() {
        stmt.defines().iter().for_each(|var| definitions.entry(var.id).or_default().push(at));
        let mut send = stmt.clone();
        let link = match &mut send {
            Stmt::Send { link, adjoint, .. } if link.is_put_off.get() => {
                originals.get(&adjoint.id).inspect(|&&original| *adjoint = original.clone());
                link.clone()
            }
            _ => {
                stages[0].push(send);
                continue;
            }
        };
        // The statements that lead to the link only read frames and compute positions, so they can run again.
        let (mut needed, mut pending) = (BTreeSet::new(), vec![&link]);
        while let Some(var) = pending.pop() {
            for &at in definitions.get(&var.id).into_iter().flatten().filter(|&&at| needed.insert(at)) {
                pending.extend(stmts[at].variables());
            }
        }
        stages.push(needed.into_iter().map(|at| stmts[at].clone()).chain([send]).collect());
    }
    (stages.len() > 1).then_some(stages)
}

/// For each adjoint that is a copy of another from start to end: that one. All terms of a sum then wait as one number.
fn originals<'a>(stmts: &[&'a Stmt]) -> HashMap<usize, &'a Var> {
    fn lends(expr: &Expr) -> bool {
        matches!(expr, Expr::Borrow { mutable: true, .. }) || expr.parts().into_iter().any(lends)
    }
    let changed = stmts.iter().flat_map(|stmt| match stmt {
        Stmt::Add(add) => vec![&add.total],
        Stmt::Define(define) if !lends(&define.value) => Vec::new(),
        Stmt::Send { .. } => Vec::new(),
        other => other.variables(),
    });
    let (changed, mut originals): (HashSet<usize>, HashMap<_, _>) =
        (changed.map(|var| var.id).collect(), HashMap::new());
    for stmt in stmts {
        if let Stmt::Define(define) = stmt
            && !changed.contains(&define.var.id)
        {
            let copied = if let Expr::Var(from) = &define.value { originals.get(&from.id).copied() } else { None };
            originals.insert(define.var.id, copied.unwrap_or(&define.var));
        }
    }
    originals
}
