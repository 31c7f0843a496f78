//! Copies of statements, with new variables for those that they define.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use crate::ir::{Block, Loop, Op, Place, Rule, Step, Stmt, Var, Vars};
use crate::tokens::replace_idents;

pub(super) struct Copier<'a> {
    pub(super) vars: &'a mut Vars,
    renamed: HashMap<Ident, Var>,
}

impl<'a> Copier<'a> {
    pub(super) fn new(vars: &'a mut Vars) -> Self {
        Self { vars, renamed: HashMap::new() }
    }

    pub(super) fn rename(&mut self, old: &Var, new: &Var) {
        self.renamed.insert(old.name.clone(), new.clone());
    }

    /// A new variable like `old`, which stands for it from here on.
    pub(super) fn define(&mut self, old: &Var) -> Var {
        let new = self.vars.like(old);
        self.rename(old, &new);
        new
    }

    pub(super) fn var(&self, old: &Var) -> Var {
        self.renamed.get(&old.name).unwrap_or(old).clone()
    }

    fn code(&self, code: &TokenStream) -> TokenStream {
        replace_idents(code.clone(), &mut |_, name, _| {
            Some(self.renamed.get(name)?.at(name.span()).into_token_stream())
        })
    }

    fn place(&self, place: &Place) -> Place {
        let steps = place.steps.iter().map(|step| match step {
            Step::Index { index, offset, located } => Step::Index {
                index: self.code(index),
                offset: offset.as_ref().map(|offset| self.code(offset)),
                located: located.clone(),
            },
            other => other.clone(),
        });
        Place {
            root: self.var(&place.root),
            steps: steps.collect(),
            code: self.code(&place.code),
            ty: place.ty.clone(),
        }
    }

    pub(super) fn block(&mut self, block: &Block, out: &mut Vec<Stmt>) {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt, out));
    }

    /// Copies a statement that only computes, or a counted loop of such. Scopes are left out, since no exit needs them.
    pub(super) fn stmt(&mut self, stmt: &Stmt, out: &mut Vec<Stmt>) {
        let copy = match stmt {
            Stmt::Let { var, code, op } => {
                let op = match op {
                    Op::Rule { rule, operands } => Op::Rule {
                        rule: Rule {
                            name: rule.name.clone(),
                            parameter: rule.parameter.as_ref().map(|it| self.var(it)),
                        },
                        operands: operands.iter().map(|operand| self.var(operand)).collect(),
                    },
                    Op::Read(place) => Op::Read(self.place(place)),
                    Op::Borrow(place) => Op::Borrow(self.place(place)),
                    other => Op::Constant { pure: matches!(other, Op::Constant { pure: true }) },
                };
                // A variable that wakes is defined by what it held.
                let code = self.code(&code.clone().unwrap_or_else(|| var.to_token_stream()));
                Stmt::Let { code: Some(code), var: self.define(var), op }
            }
            Stmt::Store { place, value } => Stmt::Store { place: self.place(place), value: self.var(value) },
            Stmt::Accumulate { place, value, negate } => {
                Stmt::Accumulate { place: self.place(place), value: self.var(value), negate: *negate }
            }
            Stmt::Run(code) => Stmt::Run(self.code(code)),
            Stmt::Scope { body, .. } => return self.block(body, out),
            _ => {
                let mut copy = self.without_body(stmt);
                for (from, to) in stmt.blocks().into_iter().zip(copy.blocks_mut()) {
                    self.block(from, &mut to.stmts);
                }
                copy
            }
        };
        out.push(copy);
    }

    /// A counted loop, or the test in front of one, with nothing in it.
    pub(super) fn without_body(&mut self, stmt: &Stmt) -> Stmt {
        let body = Block { id: self.vars.block_id(), stmts: Vec::new() };
        match stmt {
            Stmt::Loop(looped) => {
                let limit = looped.limit.as_ref().map(|limit| self.var(limit));
                Stmt::Loop(Box::new(Loop::new(self.define(&looped.counter), limit, body)))
            }
            Stmt::NonEmpty { count, .. } => Stmt::NonEmpty { count: self.var(count), body },
            _ => Stmt::Scope { label: None, end: None, body },
        }
    }
}
