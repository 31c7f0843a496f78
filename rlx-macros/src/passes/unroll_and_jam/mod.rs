//! Unroll and jam: vectorises an outer loop, by running a block of its iterations side by side.
//!
//! Each stretch of statements between inner loops becomes a loop over the block's lanes, and a number that passes from
//! one stretch to another gets an array. What is the same in all lanes runs once. Every iteration still does the same
//! operations in the same order, so the value does not change. A plain copy of the loop takes the iterations left over.

mod plan;

use std::collections::HashMap;

use super::copy::Copier;
use crate::ir::{Block, Expr, Function, Loop, Op, Place, Stmt, Ty, Var, Vars, intrinsic};
use plan::{Part, Plan};

const LANES: Expr = Expr::Constant("LANES");

pub(super) fn run(function: &mut Function) {
    search(&mut function.forward, &mut function.vars);
}

fn search(block: &mut Block, vars: &mut Vars) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        if let Stmt::Loop(looped) = &stmt
            && let Some(limit) = &looped.limit
            && let Some(plan) = Plan::of(&stmt)
        {
            block.stmts.extend(jam(looped, limit, &plan, vars));
        } else {
            stmt.blocks_mut().into_iter().for_each(|inner| search(inner, vars));
            block.stmts.push(stmt);
        }
    }
}

fn integer(vars: &mut Vars, like: &Var, value: Expr, out: &mut Vec<Stmt>) -> Var {
    let var = vars.fresh(&like.stem(), Ty::Discrete, like.span());
    out.push(Stmt::Let { var: var.clone(), value: Some(value), op: Op::Constant });
    var
}

fn counted(vars: &mut Vars, counter: Var, limit: Var, stmts: Vec<Stmt>) -> Loop {
    Loop::new(counter, Some(limit), Block { id: vars.block_id(), stmts })
}

fn jam(Loop { counter, body, .. }: &Loop, limit: &Var, plan: &Plan, vars: &mut Vars) -> Vec<Stmt> {
    let (mut out, span) = (Vec::new(), counter.span());
    let blocks = integer(vars, counter, limit / LANES, &mut out);
    let left = integer(vars, counter, limit % LANES, &mut out);

    // What is left over comes first. Its terms show the size of a total, so that no block has to keep its frames.
    let (step, mut stmts, mut copier) = (vars.fresh("i", Ty::Discrete, span), Vec::new(), Copier::new(vars));
    copier.rename(counter, &step);
    copier.block(body, &mut stmts);
    out.push(Stmt::Loop(Box::new(counted(vars, step, left.clone(), stmts))));

    let (block, mut stmts) = (vars.fresh("block", Ty::Discrete, span), Vec::new());
    let arrays = plan.crossing.iter().map(|var| (var.id, array(vars, var, &mut stmts))).collect();
    let mut lanes = Lanes { copier: Copier::new(vars), counter, block: block.clone(), first: left, arrays };
    lanes.parts(&plan.parts, &mut stmts);
    out.push(Stmt::Loop(Box::new(counted(vars, block, blocks, stmts))));
    out
}

/// Declares the array that holds `var` for each lane.
fn array(vars: &mut Vars, var: &Var, out: &mut Vec<Stmt>) -> Var {
    let array = vars.fresh(&var.stem(), Ty::Array(Box::new(var.ty())), var.span());
    array.mutable.set(true);
    array.activity.set(var.activity.get());
    out.push(Stmt::Let { var: array.clone(), value: Some(intrinsic!("blank_lanes")), op: Op::Constant });
    array
}

struct Lanes<'a> {
    copier: Copier<'a>,
    /// That of the loop as it was, and that of the loop over blocks.
    counter: &'a Var,
    block: Var,
    /// The iteration that the first block starts with.
    first: Var,
    arrays: HashMap<usize, Var>,
}

impl Lanes<'_> {
    fn parts(&mut self, parts: &[Part], out: &mut Vec<Stmt>) {
        for part in parts {
            match part {
                Part::Once(stmt) => self.copier.stmt(stmt, out),
                Part::Stretch { stmts, loads, stores, is_last } => {
                    let looped = self.stretch(stmts, loads, stores);
                    out.push(Stmt::Loop(Box::new(Loop { is_independent: !is_last, ..looped })));
                }
                Part::Around(stmt, inner) => {
                    let (mut copy, mut stmts) = (self.copier.without_body(stmt), Vec::new());
                    self.parts(inner, &mut stmts);
                    copy.blocks_mut().into_iter().for_each(|body| body.stmts.append(&mut stmts));
                    out.push(copy);
                }
            }
        }
    }

    fn stretch(&mut self, stmts: &[&Stmt], loads: &[Var], stores: &[Var]) -> Loop {
        let (vars, block, mut out) = (&mut *self.copier.vars, &self.block, Vec::new());
        let lane = vars.fresh("lane", Ty::Discrete, self.counter.span());
        let current = integer(vars, self.counter, block * LANES + &self.first + &lane, &mut out);
        self.copier.rename(self.counter, &current);
        let element = |var: &Var| Place::whole(&self.arrays[&var.id]).element(&lane, var.ty());
        // A total that is only added to stays in its array, so that the reverse only reads its adjoint.
        let adds_to = |stmt: &Stmt, var: &Var| matches!(stmt, Stmt::Accumulate { place, .. } if place.steps.is_empty() && place.root.slot == var.slot);
        let is_total = |var: &&Var| {
            let mentions = |stmt: &&&Stmt| plan::mentions(stmt).iter().any(|it| it.slot == var.slot);
            stmts.iter().filter(mentions).all(|stmt| adds_to(stmt, var) && stmt.operands()[0].slot != var.slot)
        };
        let totals: Vec<&Var> = loads.iter().filter(is_total).collect();
        for var in loads.iter().filter(|var| !totals.contains(var)) {
            let (var, place) = (self.copier.define(var), element(var));
            out.push(Stmt::Let { var, value: Some(place.clone().into()), op: Op::Read(place) });
        }
        for stmt in stmts {
            match (stmt, totals.iter().find(|total| adds_to(stmt, total))) {
                (Stmt::Accumulate { value, negate, .. }, Some(total)) => {
                    out.push(Stmt::Accumulate {
                        place: element(total),
                        value: self.copier.var(value),
                        negate: *negate,
                    });
                }
                _ => self.copier.stmt(stmt, &mut out),
            }
        }
        for var in stores.iter().filter(|var| !totals.contains(var)) {
            let (current, value) = (self.copier.var(var), self.copier.define(var));
            value.mutable.set(false);
            out.push(Stmt::Let {
                var: value.clone(),
                value: Some(Place::whole(&current).into()),
                op: Op::Read(Place::whole(&current)),
            });
            out.push(Stmt::Store { place: element(var), value });
        }
        let width = self.copier.vars.inline(LANES, Ty::Discrete, lane.span());
        counted(self.copier.vars, lane, width, out)
    }
}
