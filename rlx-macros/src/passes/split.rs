//! Splits the sums of innermost counted loops into lanes, since LLVM will not vectorise a sum that keeps its order.
//!
//! Adjoints may always be summed in another order. Values may only with `simd`, which the runtime decides by the mode.

use quote::ToTokens;

use crate::ir::{Block, Function, Loop, Order, Stmt, Ty, Var, Vars};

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

fn split(looped: &mut Loop, vars: &Vars) {
    let (mut is_divided, mut sums) = (false, Vec::new());
    looped.body.walk(&mut |stmt| match stmt {
        Stmt::Loop(_) | Stmt::Stage => is_divided = true,
        Stmt::Add(add) if add.total.ty() == Ty::Real => sums.push(add.total.clone()),
        _ => {}
    });
    if is_divided || looped.limit.is_none() || looped.order == Order::Listed || sums.is_empty() {
        return;
    }
    // Each addition names its total once. Any other mention defines or reads it.
    let mentions = vars.read_by(&looped.body.to_token_stream());
    let count = |vars: &[Var], total: &Var| vars.iter().filter(|var| var.name == total.name).count();
    for total in &sums {
        if count(&mentions, total) == count(&sums, total) && !looped.split.contains(total) {
            looped.split.push(total.clone());
        }
    }
    looped.body.rewrite(&mut |block: &mut Block| {
        for stmt in &mut block.stmts {
            if let Stmt::Add(add) = stmt {
                add.split = looped.split.contains(&add.total);
            }
        }
    });
}
