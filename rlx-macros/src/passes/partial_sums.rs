//! Splits the sums of innermost counted loops into lanes, since LLVM will not vectorise a sum that keeps its order.
//!
//! Tangents and adjoints may always be summed in another order. Values may only with `simd`, which the runtime decides
//! by the mode. Without it, each lane takes one term, and the lanes are added in order.

use crate::ir::{Add, Expr, Function, Linear, Loop, Order, Split, Stmt, Summed, Target, Ty, Var, intrinsic};

/// With fewer rules for each term, a sum in order waits for its own additions anyway.
const WORTHWHILE_RULES: usize = 4;

pub(super) fn run(function: &mut Function) {
    for sweep in [&mut function.forward, &mut function.reverse] {
        sweep.rewrite_loops(|looped, can_exit| {
            if !can_exit {
                split(looped);
            }
        });
    }
}

/// The variable that `stmt` adds to.
fn total(stmt: &Stmt) -> Option<(&Var, Summed)> {
    match stmt {
        Stmt::Add(add) if add.total.ty() == Ty::Real => Some((&add.total, add.of)),
        Stmt::Linear(_, Linear::Sum { target: Target::Variable(total), .. }) => Some((total, Summed::Tangents)),
        _ => None,
    }
}

fn split(looped: &mut Loop) {
    let (mut is_divided, mut sums, mut rules) = (false, Vec::new(), 0);
    looped.body.walk(&mut |stmt| {
        is_divided |= matches!(stmt, Stmt::Loop(_) | Stmt::Cut);
        sums.extend(total(stmt));
        rules += usize::from(matches!(stmt, Stmt::Linear(_, Linear::Rule { .. })));
    });
    let is_short = looped.trips.is_some() || looped.limit.is_none();
    let is_scalar = looped.is_serial || looped.is_indirect && looped.later.is_empty();
    if is_divided || is_scalar || is_short || looped.order == Order::Listed || sums.is_empty() {
        return;
    }
    // Any other mention of a total defines or reads it.
    let (mut mentions, mut splits) = (Vec::new(), Vec::<Split>::new());
    looped.body.stmts.iter().for_each(|stmt| stmt.mentions(&mut |var| mentions.push(var.slot)));
    for &(total, of) in &sums {
        let own = || sums.iter().filter(|(other, _)| other.slot == total.slot);
        let is_only_added_to = mentions.iter().filter(|slot| **slot == total.slot).count() == own().count();
        if is_only_added_to && splits.iter().all(|split| split.total != *total) {
            splits.push(Split {
                total: total.clone(),
                of,
                can_keep_order: own().count() == 1 && rules >= WORTHWHILE_RULES,
            });
        }
    }
    looped.body.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            if !total(stmt).is_some_and(|(total, ..)| splits.iter().any(|split| split.total == *total)) {
                continue;
            }
            if let Stmt::Linear(when, Linear::Sum { target, from, negate }) = stmt {
                let term = if *negate { intrinsic!("negated", &*from) } else { Expr::from(&*from) };
                let (total, when) = (target.var().clone(), *when);
                *stmt = Stmt::Add(Box::new(Add { total, term, of: Summed::Tangents, when, split: true }));
            } else if let Stmt::Add(add) = stmt {
                add.split = true;
            }
        }
    });
    looped.split = splits;
}
