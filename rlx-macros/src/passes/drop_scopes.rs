//! Turns drop scopes into blocks, once no pass needs to see through them any more.

use std::collections::HashSet;

use crate::ir::{Block, Function, Stmt, Ty, Var};

pub(super) fn run(function: &mut Function) {
    let mut reversed = HashSet::new();
    function.reverse.stmts.iter().for_each(|stmt| stmt.mentions(&mut |var| reversed.extend([var.slot])));
    // A round that is reversed early reads the forward sweep's own variables.
    let is_needed = |var: &Var| {
        reversed.contains(&var.slot) && (!var.is_value || matches!(var.ty(), Ty::Real | Ty::Discrete | Ty::Receipt))
    };
    function.forward.rewrite(&mut |block| {
        if block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Enter)) {
            nest(block, &is_needed);
        }
    });
}

/// `stmts`, with what follows an exit in line again, since a scope may end in there.
fn in_line(stmts: Vec<Stmt>, out: &mut Vec<Stmt>) {
    for stmt in stmts {
        match stmt {
            Stmt::Rest(rest) => in_line(rest.stmts, out),
            other => out.push(other),
        }
    }
}

/// Scopes that start in a [`Stmt::Rest`] end there too, and have been nested already.
fn nest(block: &mut Block, is_needed: &dyn Fn(&Var) -> bool) {
    let mut stmts = Vec::new();
    in_line(std::mem::take(&mut block.stmts), &mut stmts);
    // From the end, so that it is known what is used later.
    let (mut later, mut open, mut current) = (HashSet::new(), Vec::new(), Vec::new());
    for stmt in stmts.into_iter().rev() {
        match stmt {
            Stmt::Leave(kept) => open.push((kept, later.clone(), std::mem::take(&mut current))),
            Stmt::Enter => {
                let Some((kept, used, outer)) = open.pop() else { continue };
                let stmts: Vec<Stmt> = std::mem::replace(&mut current, outer).into_iter().rev().collect();
                let mut exports: Vec<Var> = Vec::new();
                for var in stmts.iter().flat_map(defined) {
                    let is_kept = kept.iter().any(|kept| kept.slot == var.slot);
                    if (is_kept || used.contains(&var.slot) || is_needed(var))
                        && exports.iter().all(|other| other.slot != var.slot)
                    {
                        exports.push(var.clone());
                    }
                }
                current.push(Stmt::Dropping { exports, body: Block { id: block.id, stmts } });
            }
            other => {
                other.mentions(&mut |var| later.extend([var.slot]));
                current.push(other);
            }
        }
    }
    // The other ends of these are in the block around this one.
    for (kept, _, outer) in open.into_iter().rev() {
        let inner = std::mem::replace(&mut current, outer);
        current.extend([Stmt::Leave(kept)].into_iter().chain(inner));
    }
    block.stmts = current.into_iter().rev().collect();
}

/// The Rust variables that `stmt` brings into scope.
fn defined(stmt: &Stmt) -> Vec<&Var> {
    match stmt {
        // This only records which way control went.
        Stmt::Let { var, .. } if !var.is_value => Vec::new(),
        other => other.brings_into_scope().into_iter().filter(|var| var.inline.is_none()).collect(),
    }
}
