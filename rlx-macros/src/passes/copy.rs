//! Copies of statements, with new variables for those that they define.

use std::collections::HashMap;

use crate::ir::{Block, Loop, Op, Stmt, Var, Vars};

pub(super) struct Copier<'a> {
    pub(super) vars: &'a mut Vars,
    /// By the slot of the old variable.
    renamed: HashMap<usize, Var>,
}

impl<'a> Copier<'a> {
    pub(super) fn new(vars: &'a mut Vars) -> Self {
        Self { vars, renamed: HashMap::new() }
    }

    pub(super) fn rename(&mut self, old: &Var, new: &Var) {
        self.renamed.insert(old.slot, new.clone());
    }

    /// A new variable like `old`, which stands for it from here on.
    pub(super) fn define(&mut self, old: &Var) -> Var {
        let new = self.vars.like(old);
        self.rename(old, &new);
        new
    }

    pub(super) fn var(&self, old: &Var) -> Var {
        self.renamed.get(&old.slot).unwrap_or(old).clone()
    }

    pub(super) fn block(&mut self, block: &Block, out: &mut Vec<Stmt>) {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt, out));
    }

    /// Copies a statement that only computes, or a counted loop of such. Scopes are left out, since no exit needs them.
    pub(super) fn stmt(&mut self, stmt: &Stmt, out: &mut Vec<Stmt>) {
        let mut copy = match stmt {
            Stmt::Scope { body, .. } => return self.block(body, out),
            Stmt::Loop(_) | Stmt::NonEmpty { .. } => self.without_body(stmt),
            other => other.clone(),
        };
        let rename = &|var: &mut Var| *var = self.var(var);
        match &mut copy {
            Stmt::Let { var, value, op } => {
                match op {
                    Op::Rule { rule, operands } => operands.iter_mut().chain(&mut rule.parameter).for_each(rename),
                    Op::Read(place) | Op::Borrow(place) | Op::Bind(place) => place.rename(rename),
                    _ => {}
                }
                // A variable that wakes is defined by what it held.
                value.get_or_insert_with(|| (&*var).into()).rename(rename);
                *var = self.define(var);
            }
            Stmt::Store { place, value } | Stmt::Accumulate { place, value, .. } => {
                place.rename(rename);
                rename(value);
            }
            Stmt::Verbatim(code) | Stmt::Do(_, code) => code.rename(rename),
            other => (stmt.blocks().into_iter().zip(other.blocks_mut()))
                .for_each(|(from, to)| self.block(from, &mut to.stmts)),
        }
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
