//! Nests whatever follows a possible exit in a block of its own, so that every block runs whole or not at all.
//!
//! The exits stay real jumps: turning them into flags would break Rust's checks of moves and initialisation.

use crate::ir::{Block, Function, Stmt};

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
