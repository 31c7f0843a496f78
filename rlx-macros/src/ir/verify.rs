//! Checks the rule that makes a reversed loop see only its own iteration's values.
//!
//! The reverse sweep may read a variable only if an enclosing reverse block has provided it. A forward variable may be
//! provided only in the mirror of the block that defines it: restored from a frame that this run of the block saved it
//! in, or replayed. Nothing that changes in the forward sweep is ever replayed or read by a replay.

use std::collections::{HashMap, HashSet};

use super::{Block, BlockId, Function, Stmt, Var};

/// Returns the first violation.
pub(crate) fn verify(function: &Function) -> Result<(), String> {
    let mut saved = HashMap::new();
    function.forward.walk(&mut |stmt| {
        if let Stmt::Open(frame) = stmt {
            saved.extend(frame.slots.iter().enumerate().map(|(slot, (var, _))| (var.id, (frame.var.id, slot))));
        }
    });
    let visible = function.witnesses.iter().map(|witness| witness.id).collect();
    Verifier { function, homes: function.homes(), saved, visible }.block(&function.reverse)
}

struct Verifier<'a> {
    function: &'a Function,
    homes: HashMap<usize, BlockId>,
    saved: HashMap<usize, (usize, usize)>,
    visible: HashSet<usize>,
}

impl Verifier<'_> {
    fn block(&mut self, block: &Block) -> Result<(), String> {
        let mut own = Vec::new();
        for stmt in &block.stmts {
            let reads = self.function.vars.read_by(&stmt.reverse_code());
            if let Some(read) = reads.iter().find(|read| !self.visible.contains(&read.id)) {
                return Err(format!("the reverse sweep reads `{}`, which it has not been given", read.name));
            }
            for var in stmt.defines() {
                self.provision(stmt, var, block.id)?;
                self.visible.insert(var.id);
                own.push(var.id);
            }
            if let Stmt::Loop(looped) = stmt {
                self.visible.insert(looped.counter.id);
            }
            stmt.blocks().into_iter().try_for_each(|inner| self.block(inner))?;
            if let Stmt::Loop(looped) = stmt {
                self.visible.remove(&looped.counter.id);
            }
        }
        for id in own {
            self.visible.remove(&id);
        }
        Ok(())
    }

    fn provision(&self, stmt: &Stmt, var: &Var, block: BlockId) -> Result<(), String> {
        let Some(home) = self.homes.get(&var.id) else { return Ok(()) };
        let sound = match stmt {
            Stmt::Pop(_) => true,
            Stmt::Restore { frame, slot, .. } => self.saved.get(&var.id) == Some(&(frame.id, *slot)),
            Stmt::Define(define) => define.replay.is_some(),
            _ => false,
        };
        if *home != block {
            Err(format!("`{}` is provided outside the mirror of the block that defines it", var.name))
        } else if !sound || var.mutable.get() {
            Err(format!("`{}` is neither restored from its slot nor replayed from unchanging values", var.name))
        } else {
            Ok(())
        }
    }
}
