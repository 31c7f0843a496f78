//! Common subexpressions: a number that has been read, stored or computed already is used again.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::effects::{all_changes, changes, is_accounted_for};
use crate::ir::{Block, Function, Op, Place, Step, Stmt, Ty, Var, Vars};
use crate::tokens::replace_idents;

pub(in crate::passes) fn run(function: &mut Function) {
    let (known, same, versions, added) = Default::default();
    Reuse { vars: &function.vars, known, same, versions, added }.block(&mut function.forward);
}

struct Reuse<'a> {
    vars: &'a Vars,
    /// The variable that holds each expression, as [`Reuse::spelled`].
    known: HashMap<String, Var>,
    /// For a variable that repeats an earlier one: that one.
    same: HashMap<Ident, Ident>,
    /// How often each variable may have changed. What was known of an older version is not found again.
    versions: HashMap<Ident, usize>,
    /// The keys of `known`, in order.
    added: Vec<String>,
}

fn is_fixed(var: &Var) -> bool {
    !var.mutable.get() && var.inline.is_none()
}

impl Reuse<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = self.added.len();
        for stmt in &mut block.stmts {
            self.definition(stmt);
            let changed = match stmt {
                Stmt::Loop(_) => all_changes(stmt, self.vars),
                _ => changes(stmt, self.vars).iter().map(|var| var.name.clone()).collect(),
            };
            changed.into_iter().for_each(|name| *self.versions.entry(name).or_default() += 1);
            if let Stmt::Store { place, value } = stmt
                && let Some(key) = self.number_at(place).filter(|_| value.ty() == Ty::Real && is_fixed(value))
            {
                self.remember(key, value);
            }
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
        }
        self.added.drain(outer..).for_each(|key| drop(self.known.remove(&key)));
    }

    fn definition(&mut self, stmt: &mut Stmt) {
        let Stmt::Let { var, code: Some(code), op } = stmt else { return };
        // Code without variables may have a different type each time.
        let key = match &op {
            _ if !is_fixed(var) || self.vars.read_by(code).is_empty() => None,
            Op::Read(place) => self.number_at(place),
            Op::Rule { .. } | Op::Constant { pure: true } => Some(self.spelled(code)),
            _ => None,
        };
        let Some(key) = key else { return };
        match self.known.get(&key).cloned() {
            // One that has no derivative only because nothing wanted it will not do.
            Some(earlier) if earlier.is_active() || !var.is_active() => {
                self.same.insert(var.name.clone(), self.same.get(&earlier.name).unwrap_or(&earlier.name).clone());
                if !matches!(op, Op::Constant { .. }) {
                    (*code, *op) = (quote!(#earlier), Op::Read(Place::whole(&earlier)));
                }
            }
            _ => self.remember(key, var),
        }
    }

    fn remember(&mut self, key: String, var: &Var) {
        self.known.insert(key.clone(), var.clone());
        self.added.push(key);
    }

    /// The key of a number in memory.
    fn number_at(&self, place: &Place) -> Option<String> {
        let is_plain =
            |step: &Step| !matches!(step, Step::Index { offset: None, .. } | Step::Index { located: Some(_), .. });
        let is_number = place.ty == Ty::Real && !place.steps.is_empty() && place.steps.iter().all(is_plain);
        (is_number && is_accounted_for(&place.root)).then(|| self.spelled(&place.code))
    }

    /// `code` on the earliest names of its variables, and on their present versions.
    fn spelled(&self, code: &TokenStream) -> String {
        let current = replace_idents(code.clone(), &mut |_, name, _| match self.versions.get(name) {
            Some(version) => Some(quote!(#name @ #version)),
            None => self.same.get(name).map(ToTokens::to_token_stream),
        });
        current.to_string()
    }
}
