//! Code sinking: reads each slot of a long row where the reverse sweep first needs it.
//!
//! LLVM cannot move a load past the stores to adjoints. It would read the whole row at once, and spill most of it again.

use std::collections::HashMap;

use crate::ir::{Block, Function, Stmt};

/// Fewer slots than this fit the registers, unless calls have left them.
const LONG_ROW: usize = 8;

pub(in crate::passes) fn run(function: &mut Function) {
    for sweep in [&mut function.forward, &mut function.reverse] {
        sweep.rewrite_loops(|looped, _| {
            let is_long = |stmt: &Stmt| matches!(stmt, Stmt::Pop(it) if it.row.is_some() && it.slots.len() >= LONG_ROW);
            if looped.later.is_empty() && looped.body.stmts.iter().any(is_long) {
                looped.body.rewrite(&mut sink);
            }
        });
    }
}

/// Moves what provides `block` with forward variables down to their first uses.
fn sink(block: &mut Block) {
    fn place(stmt: Stmt, waiting: &mut HashMap<usize, Stmt>, out: &mut Vec<Stmt>) {
        let mut needed = Vec::new();
        stmt.mentions(&mut |var| needed.extend(waiting.remove(&var.id)));
        needed.into_iter().for_each(|provision| place(provision, waiting, out));
        out.push(stmt);
    }
    let mut waiting = HashMap::new();
    for stmt in std::mem::take(&mut block.stmts) {
        match &stmt {
            Stmt::Restore { var, .. } if !waiting.contains_key(&var.id) => drop(waiting.insert(var.id, stmt)),
            _ => place(stmt, &mut waiting, &mut block.stmts),
        }
    }
    let mut unused: Vec<_> = waiting.into_iter().collect();
    unused.sort_by_key(|(id, _)| *id);
    block.stmts.extend(unused.into_iter().map(|(_, stmt)| stmt));
}
