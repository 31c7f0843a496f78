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
    let (mut stages, mut originals) = (vec![Vec::new()], HashMap::<usize, &Var>::new());
    for (at, stmt) in stmts.iter().copied().enumerate() {
        stmt.defines().iter().for_each(|var| definitions.entry(var.id).or_default().push(at));
        let link = match stmt {
            Stmt::Send { link, .. } if link.is_put_off.get() => link,
            _ => {
                // The terms of a sum all have its adjoint, which then waits only once.
                match stmt {
                    Stmt::Define(it) if let Expr::Var(from) = &it.value => {
                        let original = originals.get(&from.id).copied().unwrap_or(from);
                        originals.extend(definitions.contains_key(&from.id).then_some((it.var.id, original)));
                    }
                    Stmt::Add(add) => originals.retain(|id, from| *id != add.total.id && **from != add.total),
                    Stmt::Do(..) => originals.clear(),
                    _ => {}
                }
                stages[0].push(stmt.clone());
                continue;
            }
        };
        // The statements that lead to the link only read frames and compute positions, so they can run again.
        let (mut needed, mut pending) = (BTreeSet::new(), vec![link]);
        while let Some(var) = pending.pop() {
            for &at in definitions.get(&var.id).into_iter().flatten().filter(|&&at| needed.insert(at)) {
                pending.extend(stmts[at].variables());
            }
        }
        let mut send = stmt.clone();
        if let Stmt::Send { adjoint, .. } = &mut send {
            originals.get(&adjoint.id).inspect(|&&original| *adjoint = original.clone());
        }
        stages.push(needed.into_iter().map(|at| stmts[at].clone()).chain([send]).collect());
    }
    (stages.len() > 1).then_some(stages)
}
