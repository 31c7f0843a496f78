//! Loop-invariant code motion: moves what a counted loop reads or computes alike in every iteration in front of it.
//!
//! Such a number is then saved once, and its adjoint adds up in a register.

use std::collections::HashSet;

use crate::ir::{Block, Function, Op, Place, Step, Stmt, Ty, Var};
use crate::passes::analysis::uses::place_of;

/// Integers alone are left to LLVM.
pub(in crate::passes) fn run(function: &mut Function) {
    hoist(function, |_, var| var.ty() != Ty::Discrete);
}

/// Before versioning, which finds a row once if its position is known before the loop.
pub(in crate::passes) fn hoist_row_positions(function: &mut Function) {
    hoist(function, |body, var| {
        let mut is_position = false;
        body.walk(&mut |stmt| {
            let Some((place, _)) = place_of(stmt).filter(|(place, _)| place.root.is_active()) else { return };
            let [rows @ .., Step::Elements(row), Step::Index { .. }] = &place.steps[..] else { return };
            let is_at = |step: &Step| matches!(step, Step::Index { index, .. } if index.operands().any(|it| it == var));
            is_position |= !matches!(row, Ty::Array(_)) && rows.iter().any(is_at);
        });
        is_position
    });
}

/// Moves the invariants out of each loop in whose body one of them `is_worthwhile`.
fn hoist(function: &mut Function, is_worthwhile: impl Fn(&Block, &Var) -> bool) {
    let vars = &mut function.vars;
    function.forward.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            let Stmt::Loop(looped) = stmt else { continue };
            let Some(count) = looped.limit.clone() else { continue };
            let mut search = Invariants::of(stmt);
            let Stmt::Loop(looped) = stmt else { continue };
            search.find(&looped.body);
            if search.found.iter().any(|var| is_worthwhile(&looped.body, var)) {
                let mut stmts = Vec::new();
                extract(&mut looped.body, &search.found, &mut stmts);
                stmts.push(std::mem::replace(stmt, Stmt::Cut));
                *stmt = Stmt::NonEmpty { count, body: Block { id: vars.block_id(), stmts } };
            }
        }
    });
}

fn extract(block: &mut Block, found: &[Var], out: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        match &mut stmt {
            Stmt::Let { var, .. } if found.contains(var) => {
                out.push(stmt);
                continue;
            }
            Stmt::Scope { body, .. } => extract(body, found, out),
            _ => {}
        }
        block.stmts.push(stmt);
    }
}

struct Invariants {
    /// The variables that the loop defines or may change.
    varying: HashSet<usize>,
    /// Those that it uses as places or names in the user's own code, and so may change without `mut`.
    handled: HashSet<usize>,
    found: Vec<Var>,
}

impl Invariants {
    fn of(looped: &Stmt) -> Self {
        let (mut varying, mut handled) = (looped.all_writes(), HashSet::new());
        if let Stmt::Loop(looped) = looped {
            varying.insert(looped.counter.slot);
            looped.body.walk(&mut |stmt| {
                varying.extend(stmt.brings_into_scope().into_iter().chain(stmt.binds()).map(|var| var.slot));
                handled.extend(place_of(stmt).map(|(place, _)| place.root.id));
            });
        }
        Self { varying, handled, found: Vec::new() }
    }

    /// Looks at the statements that every iteration runs. Returns whether it has reached the end.
    fn find(&mut self, block: &Block) -> bool {
        block.stmts.iter().all(|stmt| match stmt {
            Stmt::Let { var, value: Some(_), op } => {
                if self.is_invariant(stmt, var, op) {
                    self.varying.remove(&var.slot);
                    self.found.push(var.clone());
                }
                true
            }
            Stmt::Scope { body, .. } => self.find(body),
            Stmt::Item(_) => false,
            other => !other.can_exit(),
        })
    }

    fn is_invariant(&self, stmt: &Stmt, var: &Var, op: &Op) -> bool {
        let is_movable = match op {
            Op::Constant => stmt.pure().is_some(),
            Op::Rule { .. } => true,
            Op::Read(place) => place.root.is_accounted_for() && self.is_copied(var, place),
            _ => false,
        };
        is_movable && !var.mutable.get() && stmt.variables().iter().all(|read| !self.varying.contains(&read.slot))
    }

    /// Whether reading `place` only copies. Nothing can be moved out of an element.
    fn is_copied(&self, var: &Var, place: &Place) -> bool {
        let is_element = matches!(place.steps.last(), Some(Step::Index { .. })) && var.is_active();
        place.has_plain_indices() && (place.ty == Ty::Real || is_element && !self.handled.contains(&var.id))
    }
}
