//! Moves what a counted loop reads or computes alike in every iteration in front of it.
//!
//! Such a number is then saved once, and its adjoint adds up in a register.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};

use super::effects::{all_changes, is_accounted_for};
use crate::ir::{Block, Function, Op, Place, Step, Stmt, Ty, Var, Vars};
use crate::passes::uses::place_of;

pub(in crate::passes) fn run(function: &mut Function) {
    let vars = &mut function.vars;
    function.forward.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            let Stmt::Loop(looped) = stmt else { continue };
            let Some(count) = looped.limit.clone() else { continue };
            let mut search = Invariants::of(stmt, vars);
            let Stmt::Loop(looped) = stmt else { continue };
            search.find(&looped.body);
            if search.found.iter().any(|var| var.ty() != Ty::Discrete) {
                let mut stmts = Vec::new();
                extract(&mut looped.body, &search.found, &mut stmts);
                stmts.push(std::mem::replace(stmt, Stmt::Stage));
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

struct Invariants<'a> {
    vars: &'a Vars,
    /// The variables that the loop defines or may change.
    varying: HashSet<Ident>,
    /// Those that it uses as places or names in the user's own code, and so may change without `mut`.
    handled: HashSet<usize>,
    found: Vec<Var>,
}

impl<'a> Invariants<'a> {
    fn of(looped: &Stmt, vars: &'a Vars) -> Self {
        let (mut varying, mut handled) = (all_changes(looped, vars), HashSet::new());
        if let Stmt::Loop(looped) = looped {
            varying.insert(looped.counter.name.clone());
            looped.body.walk(&mut |stmt| {
                varying.extend(stmt.defines().iter().map(|var| var.name.clone()));
                handled.extend(place_of(stmt).map(|(place, _)| place.root.id));
                if let Stmt::Scope { end: Some(end), .. } = stmt {
                    varying.insert(end.name.clone());
                }
            });
        }
        Self { vars, varying, handled, found: Vec::new() }
    }

    /// Looks at the statements that every iteration runs. Returns whether it has reached the end.
    fn find(&mut self, block: &Block) -> bool {
        block.stmts.iter().all(|stmt| match stmt {
            Stmt::Let { var, code: Some(code), op } => {
                if self.is_invariant(var, code, op) {
                    self.varying.remove(&var.name);
                    self.found.push(var.clone());
                }
                true
            }
            Stmt::Scope { body, .. } => self.find(body),
            // The user's own code may be an item, which gives a name a new meaning, or a check that comes first.
            Stmt::Run(code) => syn::parse2::<syn::Item>(code.clone()).is_err(),
            other => !other.can_exit(),
        })
    }

    fn is_invariant(&self, var: &Var, code: &TokenStream, op: &Op) -> bool {
        let is_movable = match op {
            Op::Constant { pure } => *pure,
            Op::Rule { .. } => true,
            Op::Read(place) => is_accounted_for(&place.root) && self.is_copied(var, place),
            _ => false,
        };
        is_movable
            && !var.mutable.get()
            && self.vars.read_by(code).iter().all(|read| !self.varying.contains(&read.name))
    }

    /// Whether reading `place` only copies. Nothing can be moved out of an element.
    fn is_copied(&self, var: &Var, place: &Place) -> bool {
        let is_own_index =
            |step: &Step| matches!(step, Step::Index { located: Some(_), .. } | Step::Index { offset: None, .. });
        let is_element = matches!(place.steps.last(), Some(Step::Index { .. })) && var.is_active();
        !place.steps.iter().any(is_own_index) && (place.ty == Ty::Real || is_element && !self.handled.contains(&var.id))
    }
}
