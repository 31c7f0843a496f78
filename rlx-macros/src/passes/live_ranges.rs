//! Live range splitting: gives the totals of an innermost loop registers of their own.
//!
//! No vector register survives a call. If a total outlives one, however cold, LLVM keeps it in memory in its loop too, where
//! each addition then waits four times as long.

use std::collections::HashSet;

use crate::ir::{Block, Expr, Function, Linear, Loop, Stmt, Target, Ty, Var, intrinsic};

pub(super) fn run(function: &mut Function) {
    split(&mut function.forward, &mut HashSet::new());
}

/// `own` has the slots that the loop around `block` defines. Its other totals would wait for each split.
fn split(block: &mut Block, own: &mut HashSet<usize>) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        own.extend(stmt.brings_into_scope().iter().map(|var| var.slot));
        let mut ends = Vec::new();
        if let Stmt::Loop(looped) = &stmt {
            let length = looped.bound.as_ref().map_or(0.into(), |bound| bound.length.clone());
            let end = |total| Stmt::from(intrinsic!("split_live_range", Expr::exclusive(total), &length));
            ends.extend(totals(looped).into_iter().filter(|total| own.contains(&total.slot)).map(end));
        }
        let (is_loop, mut inner) = (matches!(stmt, Stmt::Loop(_)), HashSet::new());
        stmt.blocks_mut().into_iter().for_each(|block| split(block, if is_loop { &mut inner } else { own }));
        block.stmts.extend(ends.iter().cloned().chain([stmt]).chain(ends.iter().cloned()));
    }
}

/// Those of a loop that does nothing but arithmetic, and may be long.
fn totals(looped: &Loop) -> Vec<&Var> {
    let may_be_long = looped.trips.is_none() && looped.unrolled.is_none() && looped.later.is_empty();
    let (mut totals, mut inside, mut is_arithmetic) = (Vec::new(), HashSet::new(), may_be_long);
    looped.body.walk(&mut |stmt| {
        inside.extend(stmt.defines().iter().map(|var| var.slot));
        match stmt {
            Stmt::Add(add) => totals.push(&add.total),
            Stmt::Linear(_, Linear::Sum { target: Target::Variable(total), .. }) => totals.push(total),
            Stmt::Loop(_) | Stmt::Exit(_) | Stmt::Linear(_, Linear::Call { .. }) => is_arithmetic = false,
            _ => {}
        }
    });
    totals.retain(|total| is_arithmetic && total.ty() == Ty::Real && !inside.contains(&total.slot));
    totals.sort_by_key(|total| total.slot);
    totals.dedup_by_key(|total| total.slot);
    totals
}
