//! Loop fission: a block of iterations runs in stages, each a loop of its own, so that each can be vectorised, or its
//! calls can overlap.

mod chains;
pub(super) mod stages;
pub(super) mod stencils;
mod transcendentals;

use std::collections::HashSet;

use crate::ir::{Block, Function, Loop, Stage, Stmt, Var};

/// Before the tangent pass: marks what is to go into later stages.
pub(super) fn plan(function: &mut Function) {
    transcendentals::mark(function);
    chains::mark(function);
    stencils::mark(function);
}

/// Makes the first of `stages` the body of `looped`, and lets the others follow each `block_len` iterations of it.
fn distribute(looped: &mut Loop, stages: Vec<Vec<Stmt>>, block_len: &'static str) {
    // The variables of an iteration, each with the last stage that has had it.
    let mut holders: Vec<(Var, usize)> = Vec::new();
    for (number, stmts) in stages.into_iter().enumerate() {
        let (mut own, mut taken) = (HashSet::new(), Vec::new());
        for stmt in &stmts {
            stmt.walk(&mut |inner| {
                inner.reads(&mut |var| {
                    let held = holders.iter_mut().find(|(held, stage)| held.slot == var.slot && *stage < number);
                    if let Some((var, stage)) = held.filter(|_| !own.contains(&var.slot)) {
                        taken.push((var.clone(), std::mem::replace(stage, number)));
                    }
                });
                own.extend(inner.defines().iter().map(|var| var.slot));
            });
            let is_new = |var: &&Var| holders.iter().all(|(held, _)| held.slot != var.slot);
            let defined: Vec<Var> = stmt.brings_into_scope().into_iter().filter(is_new).cloned().collect();
            holders.extend(defined.into_iter().map(|var| (var, number)));
        }
        let body = Block { id: looped.body.id, stmts };
        if number == 0 {
            looped.body = body;
            continue;
        }
        looped.later.push(Stage { left: Vec::new(), taken: taken.iter().map(|(var, _)| var.clone()).collect(), body });
        taken.into_iter().for_each(|(var, holder)| looped.later[holder].left.push(var));
    }
    looped.block_len = block_len;
}
