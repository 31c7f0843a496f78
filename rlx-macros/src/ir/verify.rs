//! The checks on the results of the passes. Each returns the first violation.

use std::collections::HashMap;

use super::{Block, Function, Stmt, Var};

/// Each variable is in scope where it is used. Until the reverse sweep `is_provided` for, it may read any forward one.
pub(crate) fn scopes(function: &Function, is_provided: bool) -> Result<(), String> {
    let mut scope = Scope { visible: vec![0; function.vars.len()], defined: Vec::new(), trusts_patterns: true };
    function.witnesses.iter().for_each(|witness| scope.define(witness));
    let witnesses = scope.defined.len();
    function.entry_vars().for_each(|var| scope.define(var));
    function.joint.iter().chain([&function.forward]).try_for_each(|sweep| scope.block(sweep))?;
    if is_provided {
        scope.leave(witnesses);
    } else if !function.reverse.stmts.is_empty() {
        function.forward.walk(&mut |stmt| stmt.defines().into_iter().for_each(|var| scope.define(var)));
    }
    scope.trusts_patterns = false;
    scope.block(&function.reverse)
}

struct Scope {
    /// How many definitions of each slot are in scope, and those in order.
    visible: Vec<usize>,
    defined: Vec<usize>,
    /// Whether opaque code may have defined a variable.
    trusts_patterns: bool,
}

impl Scope {
    fn define(&mut self, var: &Var) {
        self.visible[var.slot] += 1;
        self.defined.push(var.slot);
    }

    fn leave(&mut self, outer: usize) {
        self.defined.drain(outer..).for_each(|slot| self.visible[slot] -= 1);
    }

    fn block(&mut self, block: &Block) -> Result<(), String> {
        let outer = self.defined.len();
        block.stmts.iter().try_for_each(|stmt| self.stmt(stmt))?;
        self.leave(outer);
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), String> {
        let (mut missing, outer) = (None, self.defined.len());
        stmt.reads(&mut |var| {
            if self.visible[var.slot] == 0 && !(self.trusts_patterns && var.is_bound.get()) {
                missing = Some(var);
            }
        });
        if let Some(var) = missing {
            return Err(format!("a sweep reads `{}`, which it has not been given", var.name));
        }
        stmt.binds().into_iter().for_each(|var| self.define(var));
        stmt.blocks().into_iter().try_for_each(|inner| self.block(inner))?;
        self.leave(outer);
        stmt.brings_into_scope().into_iter().for_each(|var| self.define(var));
        Ok(())
    }
}

/// A reversed loop sees only its own iteration's values.
///
/// A forward variable is provided only in the mirror of the block that defines it: restored from a frame that this run
/// of the block saved it in, or replayed. Nothing that changes in the forward sweep is ever replayed or read by a replay.
pub(crate) fn provisions(function: &Function) -> Result<(), String> {
    let (homes, mut saved) = (function.homes(), HashMap::new());
    function.forward.walk(&mut |stmt| {
        if let Stmt::Open(frame) = stmt {
            saved.extend(frame.slots.iter().enumerate().map(|(slot, (var, _))| (var.id, (frame.var.id, slot))));
        }
    });
    let mut blocks = vec![&function.reverse];
    function.reverse.walk(&mut |stmt| blocks.extend(stmt.blocks()));
    for (block, stmt) in blocks.into_iter().flat_map(|block| block.stmts.iter().map(move |stmt| (block, stmt))) {
        for (var, home) in stmt.defines().into_iter().filter_map(|var| Some((var, homes.get(&var.id)?))) {
            let is_sound = match stmt {
                Stmt::Pop(_) => true,
                Stmt::Restore { frame, slot, .. } => saved.get(&var.id) == Some(&(frame.id, *slot)),
                Stmt::Define(define) => define.replay.is_some(),
                _ => false,
            };
            if *home != block.id {
                return Err(format!("`{}` is provided outside the mirror of the block that defines it", var.name));
            } else if !is_sound || var.mutable.get() {
                return Err(format!(
                    "`{}` is neither restored from its slot nor replayed from unchanging values",
                    var.name
                ));
            }
        }
    }
    Ok(())
}
