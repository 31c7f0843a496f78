//! Eager reversal: the code of a round that is reversed early.
//!
//! Where a loop has no scratch, each iteration is reversed as soon as it has run, so that its frame stays in registers.
//! That reaches into the loop that ends the body, if that adds to the same
//! total, since the total's adjoint is the seed there too.

use std::collections::{HashMap, HashSet};

use super::sums::Sum;
use crate::ir::{Block, Define, Expr, Frame, Function, Loop, Stmt, Ty, Var};

/// Before the tangent pass: marks `stmt`, a loop that adds to `total`, and the loops that it reaches into.
pub(super) fn mark(stmt: &mut Stmt, total: &Var, cells: &HashSet<usize>) {
    let can_exit = stmt.can_exit();
    let body = match stmt {
        Stmt::Loop(looped) => {
            let sum = Sum::of(looped, cells)
                .filter(|sum| sum.totals == [total.clone()] && sum.scratch.is_empty() && sum.receivers.is_empty());
            looped.is_immediate = sum.is_some() && !can_exit && looped.limit.is_some() && looped.body.can_be_copied();
            if !looped.is_immediate {
                return;
            }
            &mut looped.body
        }
        Stmt::Scope { body, end: None, .. } | Stmt::NonEmpty { body, .. } => body,
        _ => return,
    };
    if !body.stmts.iter().any(Stmt::can_exit) {
        body.stmts.last_mut().into_iter().for_each(|last| mark(last, total, cells));
    }
}

/// After the other passes: gives each loop's forward sweep the reverse of one round.
pub(in crate::passes) fn run(function: &mut Function) {
    let mut reverses = HashMap::new();
    function.reverse.walk(&mut |stmt| {
        if let Stmt::Rewind(rewind) = stmt {
            reverses.insert(rewind.body.id, &rewind.body);
        }
    });
    function.forward.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            if let Stmt::Rounds(rounds) = stmt
                && let Some(reverse) = reverses.get(&rounds.body.id)
            {
                let inner = nested(&rounds.body, reverse);
                rounds.is_immediate = inner.is_some();
                let early = if inner.is_some() { merged(&rounds.body, reverse, inner) } else { reverse.stmts.clone() };
                rounds.early.stmts.extend(early);
            }
        }
    });
}

fn marked_loop(stmt: &Stmt) -> Option<&Loop> {
    match stmt {
        Stmt::Loop(looped) => Some(&**looped).filter(|looped| looped.is_immediate),
        Stmt::Scope { body, .. } | Stmt::NonEmpty { body, .. } => body.stmts.iter().find_map(marked_loop),
        _ => None,
    }
}

/// The statement in `forward` that leads to a marked loop and its mirror in `reverse`, by position, and the two as one.
fn nested(forward: &Block, reverse: &Block) -> Option<(usize, usize, Stmt)> {
    let at = forward.stmts.iter().position(|stmt| marked_loop(stmt).is_some())?;
    let inner = forward.stmts[at].blocks()[0];
    let mirrors = |stmt: &Stmt| stmt.blocks().first().is_some_and(|block| block.id == inner.id);
    let back = reverse.stmts.iter().position(mirrors)?;
    let mirror = reverse.stmts[back].blocks()[0];
    let body = Block { id: inner.id, stmts: merged(inner, mirror, nested(inner, mirror)) };
    let both = match (&forward.stmts[at], &reverse.stmts[back]) {
        (Stmt::Loop(looped), Stmt::Loop(mirror)) if mirror.later.is_empty() && looped.later.is_empty() => {
            Stmt::Loop(Box::new(Loop {
                round: looped.round.clone(),
                split: looped.split.iter().chain(&mirror.split).cloned().collect(),
                fits: looped.fits.clone(),
                ..Loop::new(looped.counter.clone(), looped.limit.clone(), body)
            }))
        }
        (Stmt::NonEmpty { count, .. }, _) => Stmt::NonEmpty { count: count.clone(), body },
        (Stmt::Scope { label, .. }, _) => Stmt::Scope { label: label.clone(), end: None, body },
        _ => return None,
    };
    Some((at, back, both))
}

/// `forward` and then `reverse`, which finds the block's frames where they were filled.
fn merged(forward: &Block, reverse: &Block, inner: Option<(usize, usize, Stmt)>) -> Vec<Stmt> {
    let (at, back, mut both) = inner.map_or((None, None, None), |it| (Some(it.0), Some(it.1), Some(it.2)));
    let unused_rows = at.into_iter().flat_map(|at| match &forward.stmts[at] {
        Stmt::Loop(looped) => &looped.body.stmts[..],
        _ => &[],
    });
    let unused_rows: Vec<&Var> = unused_rows
        .filter_map(|stmt| if let Stmt::Push(Frame { row: Some((rows, _)), .. }) = stmt { Some(rows) } else { None })
        .collect();
    // The inner loop adds to the adjoints that the reverse block starts at zero.
    let starts_early = |position: usize, stmt: &Stmt| {
        Some(position) < back && matches!(stmt, Stmt::Define(define) if define.replay.is_none())
    };
    let mut out = Vec::new();
    for (position, stmt) in forward.stmts.iter().enumerate() {
        match stmt {
            _ if Some(position) == at => {
                let early = reverse.stmts.iter().enumerate().filter(|(position, stmt)| starts_early(*position, stmt));
                out.extend(early.map(|(_, stmt)| stmt.clone()).chain(both.take()));
            }
            Stmt::Define(define) if unused_rows.contains(&&define.var) => {
                out.push(Define::plain(&define.var, Expr::Constant("Rows::NONE")).into());
            }
            Stmt::Push(_) => {}
            other => out.push(other.clone()),
        }
    }
    // Both sweeps share the forward sweep's locals.
    let is_room = |stmt: &Stmt| matches!(stmt, Stmt::Define(it) if it.var.is_local.get() && it.var.ty() == Ty::Inert);
    let is_left = |(position, stmt): &(usize, &Stmt)| {
        Some(*position) != back && !starts_early(*position, stmt) && !matches!(stmt, Stmt::Pop(_)) && !is_room(stmt)
    };
    out.extend(reverse.stmts.iter().enumerate().filter(is_left).map(|(_, stmt)| stmt.clone()));
    out
}
