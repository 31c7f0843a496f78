//! Nests whatever follows a possible exit in a block of its own, so that every block runs whole or not at all.
//!
//! The exits stay real jumps: turning them into flags would break Rust's checks of moves and initialisation.

use crate::ir::{Block, Function, Stmt};

/// How deep the result may be. The later passes and rustc recurse through it.
pub(crate) const MAX_DEPTH: usize = 400;

/// How deeply `block` will be nested after this pass.
pub(crate) fn depth(block: &Block) -> usize {
    block.stmts.iter().rev().fold(0, |rest, stmt| {
        let inner = stmt.blocks().into_iter().map(|block| 1 + depth(block)).max().unwrap_or(0);
        inner.max(rest + usize::from(stmt.can_exit()))
    })
}

pub(super) fn run(function: &mut Function) {
    let vars = &mut function.vars;
    function.forward.rewrite(&mut |block| {
        for position in (1..block.stmts.len()).rev() {
            if block.stmts[position - 1].can_exit() {
                let rest = Block { id: vars.block_id(), stmts: block.stmts.split_off(position) };
                block.stmts.push(Stmt::Rest(rest));
            }
        }
    });
}
