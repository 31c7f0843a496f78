//! Finds out what stands between a loop and its lanes: a recurrence, wide strides or few iterations, which nothing
//! helps, or bounds checks.
//!
//! LLVM finishes a loop with such checks one iteration at a time. So a block of lanes is entered only if the indices
//! of its last iteration are in bounds, which lets LLVM drop them.

use std::collections::HashSet;

use super::indices::Strides;
use super::uses::{Use, place_of};
use crate::ir::{Block, Expr, Function, Loop, Op, Place, Step, Stmt, Subscript, Ty, Var};

pub(in crate::passes) fn run(function: &mut Function) {
    function.forward.bound_loops();
    function.forward.rewrite_loops(|looped, _| {
        looped.is_independent |= is_independent(looped);
        let stmts = looped.straight().unwrap_or_default();
        let mut strides = Strides::of(looped, &stmts);
        (looped.fits, looped.is_scattered, looped.is_indirect, looped.is_serial) = (
            fits(looped, &stmts, &stmts),
            is_scattered(&stmts, &mut strides),
            is_indirect(&stmts, &mut strides),
            has_recurrence(&looped.body) || has_recurrence_in_memory(&stmts, &mut strides),
        );
    });
}

/// Whether it stores numbers, and each iteration touches only its own element of the containers that it stores to.
fn is_independent(looped: &Loop) -> bool {
    let Some(stmts) = looped.straight() else { return false };
    let (mut strides, mut accesses) = (Strides::of(looped, &stmts), Vec::new());
    for stmt in &stmts {
        match (place_of(stmt), stmt) {
            (_, Stmt::Call(_)) => return false,
            (Some((place, used)), _) if !strides.is_inside(&place.root) || !place.steps.is_empty() => {
                let Some((root, stride)) = strides.place(place).filter(|(root, _)| *root == place.root) else {
                    return false;
                };
                let position = match place.indices().collect::<Vec<_>>()[..] {
                    [Subscript::Position(position)] if stride != 0 && place.ty == Ty::Real => Some(position.id),
                    _ if used == Use::Read && place.ty == Ty::Real => None,
                    _ => return false,
                };
                accesses.push((root.id, position, used != Use::Read));
            }
            _ => {}
        }
    }
    let is_own = |&(root, position, _): &(_, _, _)| accesses.iter().all(|other| other.0 != root || other.1 == position);
    accesses.iter().any(|access| access.2) && accesses.iter().filter(|access| access.2).all(is_own)
}

fn is_scattered(stmts: &[&Stmt], strides: &mut Strides) -> bool {
    elements(stmts).any(|(_, index, _)| strides.integer(&index.into()).is_some_and(|stride| stride.abs() > 2))
}

fn is_indirect(stmts: &[&Stmt], strides: &mut Strides) -> bool {
    let mut indices = stmts.iter().filter_map(|stmt| place_of(stmt)).flat_map(|(place, _)| place.indices());
    indices.any(|index| matches!(index, Subscript::Position(index) | Subscript::Other(index) if strides.integer(&index.into()).is_none()))
}

/// Whether an iteration reads the element that the one before it has stored.
fn has_recurrence_in_memory(stmts: &[&Stmt], strides: &mut Strides) -> bool {
    elements(stmts).filter(|(place, _, used)| *used == Use::Write && place.indices().count() == 1).any(
        |(stored, at, _)| {
            let stride = strides.integer(&at.into()).filter(|stride| *stride != 0);
            let mut others = elements(stmts).filter(|(place, ..)| place.root == stored.root);
            stride.is_some() && others.any(|(_, other, _)| strides.distance(at, other) == stride)
        },
    )
}

/// The numbers that `stmts` reach by a position.
fn elements<'a>(stmts: &[&'a Stmt]) -> impl Iterator<Item = (&'a Place, &'a Var, Use)> {
    stmts.iter().filter_map(|stmt| match place_of(stmt)? {
        (place, used) if let Some(Step::Index { index: Subscript::Position(index), .. }) = place.steps.last() => {
            (place.ty == Ty::Real).then_some((place, index, used))
        }
        _ => None,
    })
}

/// The test that the indices of an iteration are in bounds, as far as [`in_bounds`] tells for the `tested` ones of its `stmts`.
pub(in crate::passes) fn fits(looped: &Loop, stmts: &[&Stmt], tested: &[&Stmt]) -> Option<Expr> {
    let mut strides = Strides::of(looped, stmts);
    let places = tested.iter().filter_map(|stmt| match stmt {
        Stmt::Let { op: Op::Read(place), .. } | Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => {
            Some(place)
        }
        _ => None,
    });
    let tests = places.filter_map(|place| in_bounds(place, &mut strides));
    let all = tests.reduce(|all, test| Expr::binary("&&", all, test))?;
    let (mut needed, mut integers): (Vec<&Var>, _) = (all.variables(), Vec::new());
    for (var, value) in stmts.iter().rev().filter_map(|stmt| stmt.pure()) {
        if needed.contains(&var) && var.ty() == Ty::Discrete && strides.integer(value).is_some() {
            needed.retain(|other| *other != var);
            needed.extend(value.variables());
            integers.insert(0, (var.clone(), value.clone()));
        }
    }
    // An integer that has a stride may still be computed from one that has none.
    let is_closed = needed.iter().all(|var| !strides.is_inside(var) || **var == looped.counter);
    is_closed.then(|| Expr::Let(integers, Box::new(all.clone())))
}

/// The test that the index of `place` is in bounds, if it counts up through a container that stays the same.
pub(in crate::passes) fn in_bounds(place: &Place, strides: &mut Strides) -> Option<Expr> {
    let [
        ..,
        Step::Elements(Ty::Slice(_) | Ty::Vec(_)),
        Step::Index { index: Subscript::Position(index), written: Some(_), .. },
    ] = &place.steps[..]
    else {
        return None;
    };
    let (root, stride) = strides.place(place)?;
    let len = Expr::Len(Box::new(place.container(place.steps.len() - 1)));
    (root == place.root && stride > 0).then(|| Expr::binary("<", index, len))
}

/// Whether `body` gives a number from outside a new value, other than by adding a term that has a derivative.
fn has_recurrence(body: &Block) -> bool {
    let (mut inside, mut found) = (HashSet::new(), false);
    body.walk(&mut |stmt| {
        inside.extend(stmt.defines().iter().map(|var| var.slot));
        if matches!(stmt, Stmt::Store { .. } | Stmt::Verbatim(_)) {
            found |= stmt.writes().iter().any(|var| var.ty() == Ty::Real && !inside.contains(&var.slot));
        }
    });
    found
}
