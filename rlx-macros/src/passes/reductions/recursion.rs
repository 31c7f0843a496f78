//! Eager reversal through a recursion that adds up its own results, as an expansion by minors or a sum over paths does.
//!
//! In an early round the adjoint of such a result is known before the call. So the callee gets it as a seed, and runs a
//! *joint* sweep: each of its iterations is reversed at once, and hands a seed on in turn. No call keeps a frame.

use std::collections::HashMap;

use proc_macro2::Span;

use super::eager::Holder;
use crate::ir::{
    Block, Define, Effect, Expr, Function, Lending, Linear, Rounds, Seeded, Stmt, Target, Ty, Var, Vars, intrinsic,
};
use crate::passes::adjoint::scaling::{Guarding, Scaling};
use crate::passes::analysis::uses::count_shadow_uses;

/// Runs once the early rounds are complete. Gives `None` if the function is not of that kind.
pub(super) fn run(function: &mut Function) -> Option<()> {
    let (is_sum, is_rewind) = (|it: &Stmt| matches!(it, Stmt::Rounds(_)), |it: &Stmt| matches!(it, Stmt::Rewind(_)));
    let (mut rounds, result) = (only_sum(function)?.clone(), function.result_shadow.clone()?);
    let (mut forward, mut reverse) = (function.forward.clone(), function.reverse.clone());
    let scope = |body| Stmt::Scope { label: None, end: None, body };
    let mut once = forward.clone();
    replace(&mut once, is_sum, scope(rounds.body.clone()));
    let is_pure = count(&once, |stmt| !is_recursive(stmt) && stmt.effect() != Effect::Computes) == 0;
    let uses = count_shadow_uses(&once, Some(&result));
    let mut seeder = Seeder { vars: &mut function.vars, uses, is_pure, rooms: Vec::new() };

    let (total, after) = (&rounds.totals[0].shadow, following(&function.forward, &is_sum)?);
    let (weight, passed) = seeder.adjoint(total, &after, &result, intrinsic!("recast", Expr::Seed))?;
    let needed = weight.variables();
    passed.iter().flat_map(|stmt| stmt.defines()).all(|var| !needed.contains(&var)).then_some(())?;
    seeder.seed_calls(&mut rounds.early, total, &rounds.seeds[0])?;

    let (whole, sums) = seeder.as_one_round(&rounds, weight);
    replace(&mut forward, is_sum, scope(whole));
    replace(&mut reverse, is_rewind, scope(sums));
    let (mut stmts, mut holder) = ([forward.stmts, reverse.stmts].concat(), Holder::default());
    (holder.enters_loops, holder.rooms) = (true, seeder.rooms);
    holder.hold(&mut stmts, &mut function.vars);
    function.joint = Some(Block { id: forward.id, stmts: [holder.rooms, stmts].concat() });
    replace(&mut function.forward, is_sum, Stmt::Rounds(Box::new(rounds)));
    Some(())
}

fn count(block: &Block, is_counted: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    block.walk(&mut |stmt| count += usize::from(is_counted(stmt)));
    count
}

fn replace(block: &mut Block, is_it: impl Fn(&Stmt) -> bool, new: Stmt) {
    block.rewrite(&mut |block| block.stmts.iter_mut().filter(|stmt| is_it(stmt)).for_each(|stmt| *stmt = new.clone()));
}

fn is_recursive(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Linear(_, Linear::Call { call, .. }) if call.is_recursive)
}

/// The function's sum, if its iterations are reversed at once and all else only reads numbers and computes with them.
///
/// A joint sweep then takes no memory, and nothing overwrites a number between its call and where its reverse would be.
fn only_sum(function: &Function) -> Option<&Rounds> {
    let mut only_computes = function.params.iter().all(|param| param.value.lending.get() == Lending::No);
    let mut sums = Vec::new();
    function.forward.walk(&mut |stmt| match stmt {
        Stmt::Rounds(rounds) => sums.push(&**rounds),
        Stmt::Linear(_, linear) => {
            only_computes &= match linear {
                Linear::Rule { .. } | Linear::Copy { .. } | Linear::Read { .. } => true,
                Linear::Adapt { to, .. } => to.ty() == Ty::Real,
                Linear::Assign { target, from, .. } | Linear::Sum { target, from, .. } => {
                    matches!(target, Target::Variable(_)) && from.ty() == Ty::Real
                }
                _ => is_recursive(stmt),
            }
        }
        _ => {}
    });
    let [rounds] = sums[..] else { return None };
    // The early round is a copy of the loop, in which no loop has been left a mirror of its own.
    let is_all_there = |is_it: fn(&Stmt) -> bool| {
        let [early, body, all] = [&rounds.early, &rounds.body, &function.forward].map(|block| count(block, is_it));
        early > 0 && early == body && all == early + body
    };
    let is_whole = is_all_there(is_recursive) && is_all_there(|stmt| matches!(stmt, Stmt::Loop(_)));
    (only_computes && rounds.is_immediate && is_whole).then_some(rounds)
}

/// The statements that always run next after the one that `is_start`, once each and in order.
fn following<'a>(block: &'a Block, is_start: &dyn Fn(&Stmt) -> bool) -> Option<Vec<&'a Stmt>> {
    fn flatten<'a>(stmts: &'a [Stmt], out: &mut Vec<&'a Stmt>) {
        for stmt in stmts {
            match stmt {
                Stmt::Scope { body, .. } | Stmt::Dropping { body, .. } => flatten(&body.stmts, out),
                other => out.push(other),
            }
        }
    }
    fn search<'a>(block: &'a Block, is_start: &dyn Fn(&Stmt) -> bool) -> Option<Vec<&'a Stmt>> {
        block.stmts.iter().enumerate().find_map(|(at, stmt)| {
            let inside = || stmt.blocks().into_iter().find_map(|inner| search(inner, is_start));
            let mut after = if is_start(stmt) { Vec::new() } else { inside()? };
            // The end of a loop's body leads to its start again.
            after.extend(matches!(stmt, Stmt::Loop(_)).then_some(stmt));
            flatten(&block.stmts[at + 1..], &mut after);
            Some(after)
        })
    }
    let is_straight = |stmt: &&Stmt| stmt.blocks().is_empty() && !stmt.can_exit();
    Some(search(block, is_start)?.into_iter().take_while(is_straight).collect())
}

struct Seeder<'a> {
    vars: &'a mut Vars,
    uses: HashMap<usize, usize>,
    /// Whether the function does nothing but compute, so that a panic may come before a call instead of after it.
    is_pure: bool,
    /// The definitions of the variables that it has added.
    rooms: Vec<Stmt>,
}

impl Seeder<'_> {
    fn room(&mut self, stem: &str) -> Var {
        let room = self.vars.auxiliary(stem, Ty::Inert, Span::call_site());
        self.rooms.push(Define::plain(&room, intrinsic!("blank")).into());
        room
    }

    /// The adjoint of `shadow`, if the statements `after` it lead it to `end` and nowhere else; and those up to there.
    /// `seed` is the adjoint of `end`.
    fn adjoint<'s>(
        &mut self,
        shadow: &Var,
        after: &'s [&Stmt],
        end: &Var,
        seed: Expr,
    ) -> Option<(Expr, &'s [&'s Stmt])> {
        let (mut current, mut scalings, mut left) = (shadow, Vec::new(), after.iter());
        while current != end {
            (self.uses.get(&current.id) == Some(&1)).then_some(())?;
            let meets = |linear: &&Linear| {
                linear.sources().contains(&current)
                    || matches!(linear, Linear::Assign { target, .. } if target.var() == current)
            };
            let mut linears =
                left.by_ref().filter_map(|stmt| if let Stmt::Linear(_, it) = stmt { Some(it) } else { None });
            current = match linears.find(meets)? {
                Linear::Rule { to, rule, operands, shortcut: None, .. } => {
                    let position = operands.iter().position(|it| it.shadow.as_ref() == Some(current))?;
                    scalings.push(Scaling::of(rule, operands, position));
                    to
                }
                Linear::Copy { to, .. } | Linear::Adapt { to, .. } => to,
                Linear::Assign { target, .. } if target.var() != current => target.var(),
                Linear::Sum { target, negate, .. } => {
                    scalings.extend(negate.then(Scaling::negation));
                    target.var()
                }
                _ => return None,
            };
        }
        let (mut bound, mut adjoint) = (Vec::new(), seed);
        for scaling in scalings.iter().rev() {
            let later = self.vars.auxiliary("b", Ty::Inert, shadow.span());
            bound.push((later.clone(), std::mem::replace(&mut adjoint, scaling.pull(&later, Guarding::Branch))));
        }
        Some((Expr::Let(bound, Box::new(adjoint)), &after[..after.len() - left.len()]))
    }

    /// Gives their seeds to the recursive calls in `early`, if each leads to `total` alone.
    fn seed_calls(&mut self, early: &mut Block, total: &Var, seed: &Var) -> Option<()> {
        let (mut calls, mut plans) = (Vec::new(), Vec::new());
        early.walk(&mut |stmt| calls.push(stmt));
        for stmt in calls {
            let Stmt::Linear(_, Linear::Call { to, saved, .. }) = stmt else { continue };
            let after = following(early, &|other| std::ptr::eq(other, stmt))?;
            let (seed, passed) = self.adjoint(to, &after, total, seed.into())?;
            let ahead = self.ahead(stmt, passed, &seed.variables())?;
            plans.push((to.clone(), saved.var.clone(), ahead, Seeded { seed, adjoints: self.room("adjoints") }));
        }
        for (shadow, back, ahead, seeded) in &plans {
            let is_reverse = |value: &Expr| {
                matches!(value, Expr::Intrinsic(it) if it.name == "reverse") && value.variables().contains(&back)
            };
            early.rewrite(&mut |block| {
                for at in (0..block.stmts.len()).rev() {
                    match &mut block.stmts[at] {
                        Stmt::Define(define) if is_reverse(&define.value) => define.value = (&seeded.adjoints).into(),
                        Stmt::Linear(_, Linear::Call { call, to, .. }) if to == shadow => {
                            call.seeded = Some(seeded.clone());
                            block.stmts.splice(at..at, ahead.iter().cloned());
                        }
                        _ => {}
                    }
                }
            });
        }
        early.stmts.splice(0..0, std::mem::take(&mut self.rooms));
        Some(())
    }

    /// The statements `after` a `call` that have to run before it too, for the sake of the `needed` variables.
    fn ahead(&self, call: &Stmt, after: &[&Stmt], needed: &[&Var]) -> Option<Vec<Stmt>> {
        let defines_needed = |stmt: &&Stmt| stmt.defines().iter().any(|var| needed.contains(var));
        let count = after.iter().rposition(defines_needed).map_or(0, |last| last + 1);
        let (mut later, mut ahead) = (call.defines(), Vec::new());
        for stmt in after[..count].iter().filter(|stmt| !matches!(stmt, Stmt::Save { .. })) {
            let may_panic = matches!(stmt, Stmt::Do(..)) || stmt.defines().iter().any(|var| var.is_value);
            let may_move = stmt.defines().iter().any(|var| var.is_value && var.may_drop());
            (is_recursive(stmt) || stmt.is_repeatable() && !may_move).then_some(())?;
            if is_recursive(stmt) || stmt.variables().iter().any(|var| later.contains(var)) {
                later.extend(stmt.defines());
            } else if self.is_pure || !may_panic {
                ahead.push((*stmt).clone());
            } else {
                return None;
            }
        }
        needed.iter().all(|var| !later.contains(var)).then_some(ahead)
    }

    /// The whole loop as one early round with the seed `weight`, and what takes the place of its reverse.
    fn as_one_round(&mut self, rounds: &Rounds, weight: Expr) -> (Block, Block) {
        let (mut start, mut end, mut sums) = (vec![Define::plain(&rounds.seeds[0], weight).into()], vec![], vec![]);
        for (adjoint, shadow) in &rounds.partials {
            let partial = self.room("partial");
            start.push(Define::plain(adjoint, intrinsic!("zero_like", Expr::shared(shadow))).into());
            end.push(Stmt::from(Expr::binary("=", &partial, adjoint)));
            sums.push(intrinsic!("add", Expr::exclusive(adjoint), &partial).into());
        }
        let ending = if rounds.limit.is_some() { rounds.ending() } else { Vec::new() };
        let mut whole = Block { id: rounds.body.id, stmts: [start, rounds.early.stmts.clone(), ending].concat() };
        whole.rewrite_loops(|looped, _| looped.round = None);
        whole.rewrite(&mut |block| {
            for mut stmt in std::mem::take(&mut block.stmts) {
                match &mut stmt {
                    Stmt::Define(define) if let Expr::Intrinsic(call) = &define.value => match call.name {
                        ".start" => define.value = 0.into(),
                        ".len" => define.value = call.args[1].clone(),
                        _ => {}
                    },
                    Stmt::Do(_, code) if code.variables().contains(&&rounds.state) => {
                        block.stmts.extend(end.iter().filter(|_| code.label() == ".close").cloned());
                        continue;
                    }
                    _ => {}
                }
                block.stmts.push(stmt);
            }
        });
        (whole, Block { stmts: sums, ..Block::default() })
    }
}
