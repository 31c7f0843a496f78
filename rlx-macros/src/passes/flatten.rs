//! Keeps rustc's work on a long function in proportion to its length.
//!
//! Each `let` nests a scope, and a few thousand nested scopes overflow the stack of rustc's back end. So runs of
//! statements declare their variables together. And rustc revisits every type that is still open at each step of
//! inference. So witnesses are handed down in groups, whose types are spelled out only where they are
//! about to be found.

use std::collections::HashSet;

use proc_macro2::Span;
use quote::{ToTokens, quote};

use crate::ir::{Block, Frame, Function, Stmt, Ty, Var, Vars};

/// A function with fewer variables is left as it is, and so stays readable.
pub(super) const LONG: usize = 400;

/// How many variables, or witnesses, are declared together.
const GROUP: usize = 24;

pub(super) fn run(function: &mut Function) {
    let mut grouping = Grouping { vars: &mut function.vars, grouped: HashSet::new(), unpacking: Vec::new() };
    let outermost = grouping.block(&mut function.forward);
    function.witnesses.retain(|witness| !grouping.grouped.contains(&witness.id));
    function.witnesses.extend(outermost);
    function.reverse.stmts.splice(0..0, grouping.unpacking.into_iter().rev());
    for sweep in [&mut function.forward, &mut function.reverse] {
        sweep.rewrite(&mut |block| declare_together(block, function.values));
    }
}

struct Grouping<'a> {
    vars: &'a mut Vars,
    grouped: HashSet<usize>,
    /// What takes the groups apart, inner ones first.
    unpacking: Vec<Stmt>,
}

impl Grouping<'_> {
    /// Returns the witnesses and groups that have to be declared outside `block`.
    fn block(&mut self, block: &mut Block) -> Vec<Var> {
        let (mut groups, mut run, mut start) = (Vec::new(), Vec::new(), 0);
        for mut stmt in std::mem::take(&mut block.stmts) {
            let own = stmt.defines().into_iter().filter_map(|var| var.witness.borrow().clone());
            let own: Vec<Var> = own.collect();
            self.grouped.extend(own.iter().map(|witness| witness.id));
            run.extend(own);
            if let Stmt::Save { frame, .. } = &stmt {
                block.stmts.extend(refine(frame));
            } else if let Stmt::Open(Frame { var, witness, row: None, .. }) = &stmt {
                var.annotation.swap(&witness.annotation);
                self.grouped.insert(witness.id);
                run.push(witness.clone());
            }
            let outside = self.unpacking.len();
            stmt.blocks_mut().into_iter().for_each(|inner| run.extend(self.block(inner)));
            if let Stmt::Rounds(rounds) = &mut stmt {
                rounds.early = self.unpacking[outside..].iter().rev().map(ToTokens::to_token_stream).collect();
            }
            block.stmts.push(stmt);
            if run.len() >= GROUP {
                let (group, members) =
                    (self.vars.fresh("witnesses", Ty::Inert, Span::call_site()), std::mem::take(&mut run));
                let types =
                    members.iter().map(|member| member.annotation.borrow().clone().unwrap_or(quote!(__rt::Witness<_>)));
                let declaration = quote!(let (#(#members,)*): (#(#types,)*) = #group;);
                let unpack = || Stmt::Run(declaration.clone());
                group.annotation.replace(Some(quote!(_)));
                block.stmts.insert(start, unpack());
                self.unpacking.push(unpack());
                groups.push(group);
                start = block.stmts.len();
            }
        }
        groups.extend(run);
        groups
    }
}

/// Spells out the slots of `frame`, if this is its first use.
fn refine(frame: &Var) -> Option<Stmt> {
    let witness = frame.annotation.take()?;
    Some(Stmt::Run(quote!(__rt::Witness::sees(<#witness>::NEW, #frame);)))
}

/// The first `values` variables are the user's. Those of them that may hold a guard or a temporary keep their `let`.
fn declare_together(block: &mut Block, values: usize) {
    let (mut declared, mut run, mut start) = (HashSet::new(), Vec::new(), 0);
    let stmts = std::mem::take(&mut block.stmts);
    let last = stmts.len();
    for (position, stmt) in stmts.into_iter().enumerate() {
        let is_plain = |var: &&Var| match &stmt {
            Stmt::Define(_) | Stmt::Restore { .. } => {
                var.id >= values || matches!(var.ty(), Ty::Real | Ty::Discrete) || var.is_active()
            }
            other => matches!(other, Stmt::Linear(..) | Stmt::Declare(_)),
        };
        run.extend(stmt.defines().into_iter().filter(is_plain).filter(|var| declared.insert(var.id)).cloned());
        block.stmts.push(stmt);
        if run.len() >= GROUP || position + 1 == last && !run.is_empty() {
            let vars = std::mem::take(&mut run);
            vars.iter().for_each(|var| var.declared_early.set(true));
            let types = vars.iter().map(|var| var.annotation.borrow().clone().unwrap_or(quote!(_)));
            block.stmts.insert(start, Stmt::Run(quote!(let (#(mut #vars,)*): (#(#types,)*);)));
            start = block.stmts.len();
        }
    }
}
