//! Common subexpression elimination: a number that has been read, stored or computed already is used again.

use std::collections::HashMap;

use crate::ir::{Block, Function, Op, Place, Stmt, Ty, Var};
use crate::passes::analysis::indices::{Numbering, Value};

pub(in crate::passes) fn run(function: &mut Function) {
    Available::default().block(&mut function.forward);
}

#[derive(Default)]
struct Available {
    numbering: Numbering,
    holders: HashMap<Value, Var>,
    /// The keys of `holders`, in order.
    added: Vec<Value>,
}

fn is_fixed(var: &Var) -> bool {
    !var.mutable.get() && var.inline.is_none()
}

impl Available {
    fn block(&mut self, block: &mut Block) {
        let outer = self.added.len();
        for stmt in &mut block.stmts {
            self.numbering.define(stmt);
            self.definition(stmt);
            match stmt {
                Stmt::Loop(_) => stmt.walk(&mut |inner| self.numbering.forget(inner)),
                _ => self.numbering.forget(stmt),
            }
            if let Stmt::Store { place, value } = stmt
                && let Some(key) = self.number_at(place).filter(|_| value.ty() == Ty::Real && is_fixed(value))
            {
                self.remember(key, value);
            }
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
        }
        self.added.drain(outer..).for_each(|key| drop(self.holders.remove(&key)));
    }

    fn definition(&mut self, stmt: &mut Stmt) {
        let Stmt::Let { var, value: Some(value), op } = stmt else { return };
        let key = match &op {
            // Code without variables may have a different type each time.
            _ if !is_fixed(var) || value.variables().is_empty() => None,
            Op::Read(place) => self.number_at(place),
            Op::Rule { .. } => Some(self.numbering.value(value, false)),
            _ => None,
        };
        let Some(key) = key else { return };
        match self.holders.get(&key).cloned() {
            // One that has no derivative only because nothing wanted it will not do.
            Some(earlier) if earlier.is_active() || !var.is_active() => {
                let same = self.numbering.variable(&earlier);
                self.numbering.equate(var, same);
                (*value, *op) = (Place::whole(&earlier).into(), Op::Read(Place::whole(&earlier)));
            }
            _ => self.remember(key, var),
        }
    }

    fn remember(&mut self, key: Value, var: &Var) {
        self.holders.insert(key.clone(), var.clone());
        self.added.push(key);
    }

    /// The key of a number in memory, or in a variable that changes.
    fn number_at(&mut self, place: &Place) -> Option<Value> {
        let is_number =
            place.ty == Ty::Real && (place.root.mutable.get() || !place.steps.is_empty()) && place.has_plain_indices();
        (is_number && place.root.is_accounted_for()).then(|| self.numbering.place(place))
    }
}
