//! Lets a loop that only adds up terms compute its tangents without guards first. See the runtime's `steps/speculation.rs`.

use proc_macro2::Span;

use crate::ir::{Expr, Function, Linear, Loop, Speculation, Stmt, Summed, Target, Ty, Var};

pub(super) fn run(function: &mut Function) {
    function.forward.rewrite_loops(|looped, _| {
        let Some((values, shadows)) = totals(looped) else { return };
        let is_guarded = function.vars.auxiliary("is_guarded", Ty::Discrete, Span::call_site());
        looped.body.rewrite(&mut |block| {
            for stmt in &mut block.stmts {
                if let Stmt::Linear(_, Linear::Rule { guard, .. }) = stmt {
                    *guard = Some(is_guarded.clone());
                }
            }
        });
        looped.speculation = Some(Speculation { is_guarded, values, shadows, is_polynomial: is_polynomial(looped) });
    });
}

/// Whether `looped` only adds and multiplies, keeps its frames in rows, and has no reverse in it.
fn is_polynomial(looped: &Loop) -> bool {
    looped.straight().into_iter().flatten().all(|stmt| match stmt {
        Stmt::Linear(_, Linear::Rule { rule, .. }) => rule.is_sum() || matches!(&*rule.name, "mul" | "powi"),
        Stmt::Push(frame) => frame.row.is_some(),
        Stmt::Do(_, code) => matches!(code, Expr::Borrow { mutable: false, .. }),
        _ => true,
    })
}

/// The values and the shadows that `looped` adds to, if it has a product and can run twice.
fn totals(looped: &Loop) -> Option<(Vec<Var>, Vec<Var>)> {
    let stmts = looped.straight().filter(|_| looped.later.is_empty())?;
    let (mut values, mut shadows, mut multiplies) = (Vec::new(), Vec::new(), false);
    for stmt in &stmts {
        let (totals, total) = match stmt {
            Stmt::Add(add) if add.of == Summed::Values => (&mut values, &add.total),
            Stmt::Add(add) if add.of == Summed::Tangents => (&mut shadows, &add.total),
            Stmt::Linear(_, Linear::Sum { target: Target::Variable(total), .. }) => (&mut shadows, total),
            _ => {
                multiplies |= matches!(stmt, Stmt::Linear(_, Linear::Rule { rule, .. }) if !rule.is_sum());
                stmt.is_repeatable().then_some(())?;
                continue;
            }
        };
        if !totals.contains(total) && stmts.iter().all(|stmt| !stmt.defines().contains(&total)) {
            totals.push(total.clone());
        }
    }
    (multiplies && !shadows.is_empty()).then_some((values, shadows))
}
