//! The adjoint pass: builds the reverse sweep by transposing the linear statements, last to first.
//!
//! Each reverse block mirrors one forward block. It reads forward variables freely; the storage pass provides them.

mod lanes;
mod rows;
pub(super) mod scaling;
mod trips;
mod unrolling;

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;

use super::analysis::uses::count_shadow_uses;
use crate::ir::{
    Activity, Add, Annotation, Arm, Block, BlockId, Define, Expr, Function, Linear, Literal, Loop, Op, Operand, Order,
    Rewind, Rounds, Stmt, Summed, Target, Ty, Var, intrinsic,
};
use lanes::Lanes;
use scaling::{Guarding, Scaling};

pub(super) fn run(function: &mut Function) {
    let (homes, uses) = (function.homes(), count_shadow_uses(&function.forward, function.result_shadow.as_ref()));
    let mut forward = std::mem::take(&mut function.forward);
    let mut pass = Adjoint {
        function,
        homes,
        uses,
        lanes: None,
        adjoints: HashMap::new(),
        shadows: HashMap::new(),
        zeros: HashMap::new(),
        in_loop: false,
        around: None,
        out: Block::default(),
    };

    pass.out.id = forward.id;
    if let Some(result) = pass.function.result_shadow.clone() {
        pass.contribute(&result, intrinsic!("recast", Expr::Seed), Typed::No);
    }
    let seed = std::mem::take(&mut pass.out.stmts);
    let reverse = pass.block(&mut forward, seed);

    for param in &mut pass.function.params {
        param.adjoint = param.shadow.as_ref().and_then(|shadow| pass.adjoints.get(&shadow.id).cloned());
    }
    (function.forward, function.reverse) = (forward, reverse);
}

struct Adjoint<'a> {
    function: &'a mut Function,
    homes: HashMap<usize, BlockId>,
    uses: HashMap<usize, usize>,
    /// The loop that is being reversed, if that may be vectorised.
    lanes: Option<Lanes>,
    /// The adjoint of each shadow that has received something so far.
    adjoints: HashMap<usize, Var>,
    /// The shadow of each of those.
    shadows: HashMap<usize, Var>,
    /// The adjoints that each reverse block starts at zero.
    zeros: HashMap<BlockId, Vec<Stmt>>,
    /// An inner loop always runs backwards, so that all saved rows are read in one direction.
    in_loop: bool,
    /// What the statement that has just been reversed needs before and after it.
    around: Option<(Stmt, Stmt)>,
    out: Block,
}

/// Whether a contribution's type follows from its code, so that it can define the adjoint.
#[derive(PartialEq)]
enum Typed {
    Yes,
    No,
}

impl Adjoint<'_> {
    /// The mirror of `block`, which gets the marks that the mirror needs.
    fn block(&mut self, block: &mut Block, first: Vec<Stmt>) -> Block {
        let outer = std::mem::replace(&mut self.out, Block { id: block.id, stmts: first });
        for position in (0..block.stmts.len()).rev() {
            if let Some(control) = self.stmt(&mut block.stmts[position]) {
                block.stmts.insert(position, Stmt::Let { var: control, value: None, op: Op::Constant });
            }
            if let Some((before, after)) = self.around.take() {
                block.stmts.insert(position + 2, after);
                block.stmts.insert(position + 1, before);
            }
        }
        let mut mirror = std::mem::replace(&mut self.out, outer);
        mirror.stmts.splice(0..0, self.zeros.remove(&block.id).unwrap_or_default());
        mirror
    }

    /// Reverses `stmt`. Returns the variable that records its control flow, if it needs one.
    fn stmt(&mut self, stmt: &mut Stmt) -> Option<Var> {
        match stmt {
            Stmt::Linear(when, linear) => self.transpose(*when, linear),
            Stmt::Scope { body, .. } => {
                let body = self.block(body, Vec::new());
                if !body.stmts.is_empty() {
                    self.out.stmts.push(Stmt::Scope { label: None, end: None, body });
                }
            }
            Stmt::NonEmpty { count, body } => {
                let body = self.block(body, Vec::new());
                if !body.stmts.is_empty() {
                    self.out.stmts.push(Stmt::NonEmpty { count: count.clone(), body });
                }
            }
            Stmt::Branch { scrutinee: scrutinee @ Expr::Confirmed(_), arms } => {
                let mirror =
                    |arm: &mut Arm| Arm { pattern: arm.pattern.clone(), body: self.block(&mut arm.body, Vec::new()) };
                let arms = arms.iter_mut().map(mirror).collect();
                self.out.stmts.push(Stmt::Branch { scrutinee: scrutinee.clone(), arms });
            }
            Stmt::Branch { .. } | Stmt::Rest(_) => return self.branch(stmt.blocks_mut()),
            Stmt::Loop(looped) if let Some(product) = looped.dot_product.clone() => self.pull_rows(looped, &product),
            Stmt::Loop(_) => {
                let can_exit = stmt.can_exit();
                if let Stmt::Loop(looped) = stmt {
                    return self.repeat(looped, can_exit);
                }
            }
            Stmt::Rounds(rounds) => self.rewind(rounds),
            _ => {}
        }
        None
    }

    /// Reverses the one of `blocks` that ran, if any did.
    fn branch(&mut self, blocks: Vec<&mut Block>) -> Option<Var> {
        let (mut taken, mut arms) = (None, Vec::new());
        let narrow = blocks.len() < usize::from(u8::MAX);
        for block in blocks {
            let body = self.block(block, Vec::new());
            if !body.stmts.is_empty() {
                let var = taken.get_or_insert_with(|| self.control("taken")).clone();
                let tag = arms.len() + 1;
                let tag = Expr::Literal(if narrow { Literal::Byte(tag as u8) } else { Literal::Size(tag) });
                block.stmts.insert(0, Stmt::Mark { var, value: tag.clone() });
                arms.push(Arm { pattern: Some(tag), body });
            }
        }
        let taken = taken?;
        arms.push(Arm { pattern: None, body: Block::default() });
        self.out.stmts.push(Stmt::Branch { scrutinee: (&taken).into(), arms });
        Some(taken)
    }

    fn repeat(&mut self, looped: &mut Loop, can_exit: bool) -> Option<Var> {
        let is_inner = std::mem::replace(&mut self.in_loop, true);
        self.lanes = Lanes::of(looped, &self.uses);
        let body = self.block(&mut looped.body, Vec::new());
        (self.in_loop, self.lanes) = (is_inner, None);
        if body.stmts.is_empty() {
            return None;
        }
        let is_counted = !can_exit && looped.limit.is_some();
        let is_free = looped.is_independent || is_counted && !is_inner && is_order_free(&looped.body);
        let order = if is_free { Order::Forwards } else { Order::Backwards };
        let mut mirror = Loop {
            round: looped.round.clone(),
            order,
            is_serial: looped.is_serial,
            trips: looped.trips,
            ..Loop::new(looped.counter.clone(), looped.limit.clone(), body)
        };
        let seldom = trips::seldom_arm(&looped.body).filter(|_| is_counted);
        let trips = (!is_counted || seldom.is_some()).then(|| self.control("trips"));
        if let Some(trips) = &trips {
            mirror.limit = Some(trips.clone());
            match seldom {
                Some(arm) => {
                    mirror.order = Order::Listed;
                    self.around = Some(trips::list(looped, arm, trips, &mut self.function.vars));
                }
                None => trips::count(looped, &mut mirror, trips),
            }
        }
        if let (None, Some(bound)) = (&trips, &looped.bound) {
            unrolling::plan(&mut mirror, bound, &mut self.function.vars);
        }
        let mut mirror = Stmt::Loop(Box::new(mirror));
        if let Some(total) = only_total(looped).filter(|_| is_inner && trips.is_none()) {
            let scrutinee = intrinsic!("matters", Expr::Tape, self.adjoint(total));
            let body = Block { id: self.function.vars.block_id(), stmts: vec![mirror] };
            let arms = vec![Arm { pattern: Some(true.into()), body }, Arm { pattern: None, body: Block::default() }];
            mirror = Stmt::Branch { scrutinee, arms };
        }
        self.out.stmts.push(mirror);
        trips
    }

    fn rewind(&mut self, rounds: &mut Rounds) {
        let seeds: Vec<Var> = rounds.totals.iter().map(|total| self.adjoint(&total.shadow)).collect();
        let body = self.block(&mut rounds.body, Vec::new());
        let mut inside = HashSet::from([rounds.body.id]);
        rounds.body.walk(&mut |stmt| inside.extend(stmt.blocks().iter().map(|block| block.id)));
        let mut partials = Vec::new();
        body.walk(&mut |stmt| {
            for adjoint in stmt.variables().into_iter().cloned() {
                let shadow = self.shadows.get(&adjoint.id).filter(|shadow| !inside.contains(&self.homes[&shadow.id]));
                if let Some(shadow) = shadow.filter(|_| !seeds.contains(&adjoint) && !partials.contains(&adjoint)) {
                    rounds.partials.push((adjoint.clone(), shadow.clone()));
                    partials.push(adjoint);
                }
            }
        });
        rounds.seeds = seeds.clone();
        self.out.stmts.push(Stmt::Rewind(Rewind { seeds, partials, body }));
    }

    fn control(&mut self, stem: &str) -> Var {
        self.function.vars.auxiliary(stem, Ty::Discrete, Span::call_site())
    }

    fn transpose(&mut self, when: Activity, linear: &Linear) {
        match linear {
            Linear::Cell { link, from } => self.contribute(from, intrinsic!("Link::read", link), Typed::No),
            Linear::Assign { target, from, .. } => {
                if from.ty().has_adjoint() {
                    let (taken, typed) = match target {
                        Target::Variable(shadow) => {
                            (intrinsic!("take", Expr::exclusive(self.adjoint(shadow))), Typed::Yes)
                        }
                        Target::Link(link) => (intrinsic!("Link::drain", link), Typed::No),
                    };
                    let taken = self.define(taken, when, None);
                    if let Target::Link(link) = target {
                        self.store_whole(when, link);
                    }
                    let term = if typed == Typed::Yes { (&taken).into() } else { intrinsic!("recast", &taken) };
                    self.contribute(from, term, typed);
                }
            }
            Linear::Sum { target, from, negate } => {
                let term = match target {
                    Target::Variable(shadow) => self.adjoint(shadow).into(),
                    Target::Link(link) => intrinsic!("Link::read", link),
                };
                self.contribute(from, if *negate { intrinsic!("negated", &term) } else { term }, Typed::Yes);
            }
            Linear::Call { to, saved, receiver, args, call, .. } => {
                let seed = self.received(to).map_or(Expr::Constant("Opaque"), Expr::from);
                let method = matches!(call.callee, crate::ir::Callee::Method { .. });
                let wanted = |arg: &Option<Var>| arg.as_ref().is_some_and(|shadow| shadow.ty().has_adjoint());
                let types = method.then_some(receiver.is_some()).into_iter().chain(args.iter().map(wanted));
                let types = Some(Annotation::Adjoints(types.collect()));
                let reverse = if call.is_square() { "reverse_square" } else { "reverse" };
                let list = self.define(intrinsic!(reverse, &saved.back, Expr::Tape, seed), when, types);
                let item = |position: usize| {
                    let rest = (0..position).fold((&list).into(), |pair, _| Expr::Field(Box::new(pair), 1));
                    Expr::Field(Box::new(rest), 0)
                };
                if let Some(receiver) = receiver {
                    let (receipt, adjoint, source) = (&receiver.receipt, item(0), receiver.source.var());
                    let settled = intrinsic!("Receipt::settle", receipt, adjoint);
                    match &receiver.source {
                        Target::Variable(_) if source.ty().has_adjoint() => self.contribute(source, settled, Typed::No),
                        _ => drop(self.define(settled, source.activity.get(), Some(Annotation::Untracked))),
                    }
                }
                for (position, arg) in args.iter().enumerate() {
                    if let Some(arg) = arg {
                        self.contribute(arg, item(position + usize::from(method)), Typed::No);
                    }
                }
            }
            _ => {
                if let Some(adjoint) = linear.defines().first().and_then(|to| self.received(to)) {
                    self.pull(when, linear, &adjoint);
                }
            }
        }
    }

    /// Transposes a statement that only defines a shadow, given that shadow's `adjoint`.
    fn pull(&mut self, when: Activity, linear: &Linear, adjoint: &Var) {
        match linear {
            Linear::Rule { shortcut: Some((source, slope)), .. } => {
                self.contribute(source, intrinsic!("pull_through", adjoint, slope), Typed::Yes);
            }
            Linear::Rule { rule, operands, .. }
                if self.lanes.is_none()
                    && rule.name == "mul"
                    && let [
                        Operand { shadow: Some(left), slope: Some(first), .. },
                        Operand { shadow: Some(right), slope: Some(second), .. },
                    ] = &operands[..]
                    && left.activity == right.activity =>
            {
                let both = intrinsic!("pull_both", rule, adjoint, Expr::array([first, second]));
                let both = self.define(both, left.activity.get(), None);
                self.contribute(left, intrinsic!("nth", &both, 0), Typed::Yes);
                self.contribute(right, intrinsic!("nth", &both, 1), Typed::Yes);
            }
            Linear::Rule { to, rule, operands, .. } => {
                for (position, operand) in operands.iter().enumerate() {
                    if let Some(shadow) = &operand.shadow {
                        let guarding = self.lanes.as_ref().map(|lanes| lanes.guarding(to, rule, operands, position));
                        let scaling = Scaling::of(rule, operands, position);
                        self.contribute(
                            shadow,
                            scaling.pull(adjoint, guarding.unwrap_or(Guarding::Branch)),
                            Typed::Yes,
                        );
                    }
                }
            }
            Linear::Copy { from: Some(from), .. } => self.contribute(from, adjoint.into(), Typed::Yes),
            Linear::Adapt { from: Some(from), .. } => self.contribute(from, intrinsic!("recast", adjoint), Typed::No),
            Linear::Read { link, .. } => {
                let (adjoint, is_unwatched) = (adjoint.clone(), link.stability.get());
                self.out.stmts.push(Stmt::Send { when, link: link.clone(), adjoint, is_unwatched });
                self.store_whole(when, link);
            }
            Linear::Bind { link, .. } => self.run(when, intrinsic!("unbind", link, adjoint)),
            Linear::Pick { receipt, from, key, .. } => {
                let whole = Expr::exclusive(self.adjoint(from));
                self.run(when, intrinsic!("unpick"; [*key], 2, whole, receipt, adjoint));
            }
            Linear::Build { variant, fields, base, .. } => {
                for (key, field) in fields {
                    let field = field.as_ref().filter(|field| field.ty().has_adjoint());
                    if field.is_some() || base.is_some() {
                        let taken = intrinsic!("take_field"; [*variant, *key], 3, Expr::exclusive(adjoint));
                        let taken = self.define(taken, when, field.is_none().then_some(Annotation::Untracked));
                        field.inspect(|field| self.contribute(field, taken.into(), Typed::No));
                    }
                }
                if let Some(Some(base)) = base {
                    self.contribute(base, intrinsic!("recast", adjoint), Typed::No);
                }
            }
            _ => {}
        }
    }

    fn store_whole(&mut self, when: Activity, link: &Var) {
        if self.lanes.as_ref().is_some_and(|lanes| lanes.walks(link)) {
            self.run(when, intrinsic!("store_whole", Expr::Tape, link));
        }
    }

    /// The adjoint of `shadow`, at its definition, unless nothing has reached it.
    fn received(&self, shadow: &Var) -> Option<Var> {
        self.adjoints.get(&shadow.id).cloned()
    }

    /// The adjoint of `shadow`, which starts at zero.
    fn adjoint(&mut self, shadow: &Var) -> Var {
        if let Some(adjoint) = self.adjoints.get(&shadow.id) {
            return adjoint.clone();
        }
        let (adjoint, witness) = (self.new_adjoint(shadow), self.function.witness(shadow));
        let zero = Define::plain(&adjoint, intrinsic!("Witness::zero", &witness));
        self.zeros.entry(self.homes[&shadow.id]).or_default().push(zero.into());
        adjoint
    }

    fn new_adjoint(&mut self, shadow: &Var) -> Var {
        let stem = shadow.stem();
        let name = format!("b_{}", stem.strip_prefix("d_").unwrap_or(&stem));
        let adjoint = self.function.vars.auxiliary(&name, shadow.ty(), shadow.span());
        self.adjoints.insert(shadow.id, adjoint.clone());
        adjoint.activity.set(shadow.activity.get());
        self.shadows.insert(adjoint.id, shadow.clone());
        adjoint
    }

    /// Adds `term` to the adjoint of `shadow`.
    fn contribute(&mut self, shadow: &Var, term: Expr, typed: Typed) {
        if !shadow.ty().has_adjoint() {
            return;
        }
        let when = shadow.activity.get();
        let first = !self.adjoints.contains_key(&shadow.id) && !shadow.mutable.get();
        if first && typed == Typed::Yes && self.homes[&shadow.id] == self.out.id {
            let adjoint = self.new_adjoint(shadow);
            self.out.stmts.push(Define { when: when.into(), ..Define::plain(&adjoint, term) }.into());
        } else {
            let total = self.adjoint(shadow);
            self.out.stmts.push(Stmt::Add(Box::new(Add { total, term, of: Summed::Adjoints, when, split: false })));
        }
    }

    fn define(&mut self, value: Expr, when: Activity, ty: Option<Annotation>) -> Var {
        let var = self.function.vars.auxiliary("b", Ty::Unknown, Span::call_site());
        var.annotation.replace(ty);
        self.out.stmts.push(Define { when: when.into(), ..Define::plain(&var, value) }.into());
        var
    }

    fn run(&mut self, when: Activity, expr: Expr) {
        self.out.stmts.push(Stmt::Do(when, expr));
    }
}

/// The total that a loop adds to, if its reverse starts from nothing else and pops nothing. It can then be left out where
/// the total's adjoint is zero, as it is for all but the least of several distances.
fn only_total(looped: &Loop) -> Option<&Var> {
    let stmts = looped.straight().filter(|_| !looped.is_immediate && looped.round.is_none())?;
    let mut totals = stmts.into_iter().filter_map(|stmt| match stmt {
        Stmt::Linear(_, Linear::Sum { target: Target::Variable(total), .. }) => Some(Some(total)),
        Stmt::Linear(_, Linear::Sum { .. } | Linear::Assign { .. } | Linear::Call { .. }) => Some(None),
        _ => None,
    });
    let total = totals.next()??;
    let is_outside = looped.straight()?.iter().all(|stmt| !stmt.defines().contains(&total));
    (is_outside && totals.all(|other| other == Some(total))).then_some(total)
}

/// Whether the reverse iterations of a counted loop only add to adjoints that none of them reads, and so may run
/// forwards, which vectorises better. Nested blocks and calls use the stack, which has one order.
fn is_order_free(body: &Block) -> bool {
    let (mut free, mut sums, mut reads) = (true, Vec::new(), Vec::new());
    body.walk(&mut |stmt| match stmt {
        Stmt::Linear(_, Linear::Sum { target: Target::Variable(total), .. }) => sums.push(total),
        Stmt::Linear(_, Linear::Copy { from, .. } | Linear::Adapt { from, .. }) => reads.extend(from),
        Stmt::Linear(_, Linear::Sum { .. } | Linear::Assign { .. } | Linear::Call { .. }) => free = false,
        Stmt::Branch { .. } | Stmt::Loop(_) | Stmt::Rest(_) => free = false,
        _ => {}
    });
    free && !sums.iter().any(|total| reads.contains(total))
}
