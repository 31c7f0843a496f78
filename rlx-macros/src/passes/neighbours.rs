//! Lets the reverse of a stencil be vectorised.
//!
//! A loop that reads `x[i]` and `x[i + 1]` adds to both adjoints on the way back, and so each iteration waits for the
//! one before. Instead, all but one of those sums are put off, and get loops of their own after a block of iterations.

use std::collections::{HashMap, HashSet};

use quote::{format_ident, quote};

use super::simplify::effects::all_changes;
use super::strides::Strides;
use crate::ir::{Block, Function, Loop, Op, Stmt, Ty, Var, Vars};

/// Before the tangent pass: marks the reads whose adjoints are put off.
pub(super) fn mark(function: &mut Function) {
    function.forward.walk(&mut |stmt| {
        let Stmt::Loop(looped) = stmt else { return };
        let Some(stmts) = looped.limit.as_ref().and_then(|_| looped.body.straight()) else { return };
        if stmts.iter().any(|stmt| matches!(stmt, Stmt::Call(_))) {
            return;
        }
        let (strides, changed) =
            (Strides::of(&looped.counter, &stmts, &function.vars), all_changes(stmt, &function.vars));
        let mut walked = HashSet::new();
        for stmt in stmts {
            if let Stmt::Let { var, op: Op::Read(place), .. } = stmt
                && var.is_active()
                && place.ty == Ty::Real
                && let Some((root, 1 | -1)) = strides.place(place)
                && !changed.contains(&root.name)
            {
                var.is_put_off.set(!walked.insert(root.id));
            }
        }
    });
}

/// After the storage pass: gives those sums their loops.
pub(super) fn put_off(function: &mut Function) {
    let vars = &function.vars;
    function.reverse.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            if let Stmt::Loop(looped) = stmt {
                divide(looped, vars);
            }
        }
    });
}

fn divide(looped: &mut Loop, vars: &Vars) {
    let Some(stmts) = looped.body.straight() else { return };
    let definitions: HashMap<usize, Vec<usize>> =
        stmts.iter().enumerate().fold(HashMap::new(), |mut all, (at, stmt)| {
            stmt.defines().iter().for_each(|var| all.entry(var.id).or_default().push(at));
            all
        });
    let stash = |link: &Var| format_ident!("waiting_{}", link.name);
    let mut later = Vec::new();
    for stmt in &stmts {
        let Stmt::Send { when, link, .. } = stmt else { continue };
        if link.is_put_off.get() {
            // The statements that lead to the link only read frames and compute positions, so they can run again.
            let (mut needed, mut pending) = (std::collections::BTreeSet::new(), vec![link.clone()]);
            while let Some(var) = pending.pop() {
                for &at in definitions.get(&var.id).into_iter().flatten().filter(|&&at| needed.insert(at)) {
                    pending.extend(vars.read_by(&stmts[at].reverse_code()));
                }
            }
            let (needed, stash) = (needed.into_iter().map(|at| stmts[at]), stash(link));
            let send = quote!(__rt::Link::accumulate(#link, __rt::Waiting::take(&mut #stash, __place)););
            later.push((stash, quote!(if #when { #(#needed)* #send })));
        }
    }
    looped.put_off = later;
    looped.body.rewrite(&mut |block: &mut Block| {
        for stmt in &mut block.stmts {
            if let Stmt::Send { when, link, adjoint } = stmt
                && link.is_put_off.get()
            {
                let stash = stash(link);
                *stmt = Stmt::When(*when, quote!(__rt::Waiting::put(&mut #stash, __place, #adjoint);));
            }
        }
    });
}
