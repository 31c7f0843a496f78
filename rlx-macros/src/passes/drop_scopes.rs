//! Turns drop scopes into blocks, once no pass needs to see through them any more.

use std::collections::HashSet;

use proc_macro2::Ident;
use quote::ToTokens;

use crate::ir::{Block, Function, Stmt, Ty, Var};
use crate::tokens::for_each_ident;

pub(super) fn run(function: &mut Function) {
    let Function { forward, reverse, values, .. } = function;
    let mut reversed = None;
    forward.rewrite(&mut |block| {
        if block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Enter)) {
            let reversed = reversed.get_or_insert_with(|| {
                let mut names = HashSet::new();
                note_names(reverse, &mut names);
                names
            });
            // A round that is reversed early reads the forward sweep's own variables.
            let is_needed = |var: &Var| {
                reversed.contains(&var.name) && (var.id >= *values || matches!(var.ty(), Ty::Real | Ty::Discrete))
            };
            nest(block, *values, &is_needed);
        }
    });
}

fn note_names(code: &impl ToTokens, names: &mut HashSet<Ident>) {
    for_each_ident(code.to_token_stream(), &mut |name| names.extend([name.clone()]));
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
fn nest(block: &mut Block, values: usize, is_needed: &dyn Fn(&Var) -> bool) {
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
                for var in stmts.iter().flat_map(|stmt| defined(stmt, values)) {
                    let is_kept = kept.iter().any(|kept| kept.name == var.name);
                    if (is_kept || used.contains(&var.name) || is_needed(var))
                        && exports.iter().all(|other| other.name != var.name)
                    {
                        exports.push(var.clone());
                    }
                }
                current.push(Stmt::Dropping { exports, body: Block { id: block.id, stmts } });
            }
            other => {
                note_names(&other, &mut later);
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
fn defined(stmt: &Stmt, values: usize) -> Vec<&Var> {
    match stmt {
        Stmt::Dropping { exports, .. } => exports.iter().collect(),
        Stmt::Scope { end, .. } => end.iter().collect(),
        // This only records which way control went.
        Stmt::Let { var, .. } if var.id >= values => Vec::new(),
        other => other.defines().into_iter().filter(|var| var.inline.is_none()).collect(),
    }
}
