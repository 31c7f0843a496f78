//! Splits the sums of innermost counted loops into lanes, since LLVM will not vectorise a sum that keeps its order.
//!
//! Tangents and adjoints may always be summed in another order. Values may only with `simd`, which the runtime decides
//! by the mode. Without it, each lane takes one term, and the lanes are added in order.

use quote::{ToTokens, quote};

use crate::ir::{Add, Function, Linear, Loop, Order, Split, Stmt, Summed, Target, Ty, Var, Vars};

/// With fewer rules for each term, a sum in order waits for its own additions anyway.
const WORTHWHILE_RULES: usize = 4;

pub(super) fn run(function: &mut Function) {
    let vars = &function.vars;
    for sweep in [&mut function.forward, &mut function.reverse] {
        sweep.rewrite(&mut |block| {
            for stmt in block.stmts.iter_mut().filter(|stmt| matches!(stmt, Stmt::Loop(_)) && !stmt.can_exit()) {
                if let Stmt::Loop(looped) = stmt {
                    split(looped, vars);
                }
            }
        });
    }
}

/// The variable that `stmt` adds to, and how often it names it for that.
fn total(stmt: &Stmt) -> Option<(&Var, Summed, usize)> {
    match stmt {
        Stmt::Add(add) if add.total.ty() == Ty::Real => Some((&add.total, add.of, 1)),
        Stmt::Linear(_, Linear::Sum { target: Target::Variable(total), .. }) => Some((total, Summed::Tangents, 2)),
        _ => None,
    }
}

fn split(looped: &mut Loop, vars: &Vars) {
    let (mut is_divided, mut sums, mut rules) = (false, Vec::new(), 0);
    looped.body.walk(&mut |stmt| {
        is_divided |= matches!(stmt, Stmt::Loop(_) | Stmt::Stage);
        sums.extend(total(stmt));
        rules += usize::from(matches!(stmt, Stmt::Linear(_, Linear::Rule { .. })));
    });
    if is_divided || looped.is_serial || looped.limit.is_none() || looped.order == Order::Listed || sums.is_empty() {
        return;
    }
    // Any other mention of a total defines or reads it.
    let (mentions, mut splits) = (vars.read_by(&looped.body.to_token_stream()), Vec::<Split>::new());
    for &(total, of, _) in &sums {
        let own = || sums.iter().filter(|(other, ..)| other.name == total.name);
        let is_only_added_to =
            mentions.iter().filter(|var| var.name == total.name).count() == own().map(|it| it.2).sum();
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
                let term = if *negate { quote!(__rt::negated(#from)) } else { quote!(#from) };
                let (total, when) = (target.var().clone(), *when);
                *stmt = Stmt::Add(Box::new(Add { total, term, of: Summed::Tangents, when, split: true }));
            } else if let Stmt::Add(add) = stmt {
                add.split = true;
            }
        }
    });
    looped.split = splits;
}
