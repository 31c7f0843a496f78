//! Without `simd`: divides a loop over elements where one of the library's costly functions would wait for another.
//!
//! The processor overlaps calls that are independent, but looks only so far ahead. All of an iteration's effects but its
//! stores stay in the first stage, and so keep their order.

use std::collections::HashSet;

use super::stages::is_arithmetic;
use crate::ir::{Block, Callee, Expr, Function, Loop, Step, Stmt, Subscript, Ty, Var};
use crate::passes::analysis::dependence::{fits, in_bounds};
use crate::passes::analysis::indices::Strides;
use crate::passes::analysis::uses::{Use, place_of};

pub(super) fn mark(function: &mut Function) {
    if function.simd {
        return;
    }
    function.forward.rewrite_loops(|looped, _| {
        let Some((cuts, stored, test)) = plan(looped) else { return };
        (looped.stored, looped.fits) = (stored, Some(test));
        let (body, skipped) = last_scope(&mut looped.body);
        cuts.into_iter().rev().for_each(|cut| body.stmts.insert(cut - skipped, Stmt::Cut));
    });
}

/// The scope that ends `body` or else that itself, and how many statements come before.
fn last_scope(body: &mut Block) -> (&mut Block, usize) {
    match body.stmts.len().checked_sub(1).filter(|last| matches!(body.stmts[*last], Stmt::Scope { .. })) {
        Some(last) => (body.stmts[last].blocks_mut().remove(0), last),
        None => (body, 0),
    }
}

/// The positions at which stages start, the containers that the loop stores to, and the test that later stages cannot panic.
fn plan(looped: &Loop) -> Option<(Vec<usize>, Vec<Var>, Expr)> {
    let stmts = looped.straight()?;
    let (last, before) = looped.body.stmts.split_last()?;
    let (skipped, own) = match last {
        Stmt::Scope { end: None, body, .. } => (before.len(), &body.stmts[..]),
        _ => (0, &looped.body.stmts[..]),
    };
    let is_flat = |stmts: &[Stmt]| stmts.iter().all(|stmt| stmt.blocks().is_empty());
    let cuts = cuts(&stmts);
    let first = *cuts.first().filter(|first| **first >= skipped && is_flat(before) && is_flat(own))?;
    let (mut strides, later) = (Strides::of(looped, &stmts), &stmts[first..]);
    let stored = stored(&stmts, &mut strides)?;
    let is_quiet = |stmt: &&Stmt| match place_of(stmt) {
        Some((place, _)) if place.is_indexed() => {
            place.ty == Ty::Real && place.indices().count() == 1 && in_bounds(place, &mut strides).is_some()
        }
        // An integer may overflow.
        _ => is_arithmetic(stmt) && stmt.defines().iter().all(|var| var.ty() != Ty::Discrete),
    };
    later.iter().all(is_quiet).then_some(())?;
    Some((cuts, stored, fits(looped, &stmts, later)?))
}

/// A stage ends with the last costly statement before a transcendental function that needs the result of one.
fn cuts(stmts: &[&Stmt]) -> Vec<usize> {
    let (mut cuts, mut waiting, mut end) = (Vec::new(), HashSet::new(), 0);
    for (position, stmt) in stmts.iter().enumerate() {
        let waits = stmt.variables().iter().any(|var| waiting.contains(&var.slot));
        if waits && stmt.is_transcendental() {
            cuts.push(end);
            waiting.clear();
        }
        let is_call = matches!(stmt, Stmt::Call(call) if !matches!(call.callee, Callee::Operator(_)));
        if is_call || stmt.is_transcendental() {
            end = position + 1;
        } else if !waits {
            continue;
        }
        waiting.extend(stmt.defines().into_iter().chain(stmt.writes()).map(|var| var.slot));
    }
    cuts
}

/// The containers that are stored to, if there are any and each iteration touches only its own number in them.
fn stored(stmts: &[&Stmt], strides: &mut Strides) -> Option<Vec<Var>> {
    let stores = stmts.iter().filter_map(|stmt| element(stmt)).filter(|(.., used)| *used == Use::Write);
    let mut roots = Vec::new();
    for (root, at, _) in stores {
        let is_own = |stmt: &&Stmt| match element(stmt) {
            Some((other, position, _)) if other == root => position == at,
            _ => stmt.variables().iter().all(|var| var.slot != root.slot),
        };
        let moves = strides.integer(&at.into()).is_some_and(|stride| stride != 0);
        (moves && !strides.is_inside(root) && stmts.iter().all(is_own)).then_some(())?;
        roots.push(root.clone());
    }
    (!roots.is_empty()).then_some(roots)
}

/// The container, the position and the use of the number that `stmt` reads or writes.
fn element(stmt: &Stmt) -> Option<(&Var, &Var, Use)> {
    let (place, used @ (Use::Read | Use::Write)) = place_of(stmt)? else { return None };
    let [path @ .., Step::Elements(_), Step::Index { index: Subscript::Position(at), located: None, .. }] =
        &place.steps[..]
    else {
        return None;
    };
    (place.ty == Ty::Real && path.iter().all(|step| matches!(step, Step::Deref { .. }))).then_some((
        &place.root,
        at,
        used,
    ))
}
