//! The tangent pass: gives every active value a shadow, and states what each statement does to shadows.
//!
//! Its output is forward mode as it stands, and the linear program that the adjoint pass transposes.

mod homes;
mod lengths;
mod links;
mod numbers;
mod parts;
mod rows;

use std::collections::{HashMap, HashSet};

use crate::ir::{
    Activity, Add, Block, Call, Callee, Define, Expr, Function, Linear, Op, Place, Receiver, Replay, Rounds, Stability,
    Step, Stmt, Summed, Target, Ty, Var, Vars, intrinsic,
};

pub(super) use homes::each_housing;

pub(super) fn run(function: &mut Function) {
    let locals = homes::locals(function);
    let mut pass = Tangent {
        locals,
        rooms: Vec::new(),
        cells: super::analysis::uses::addressed(&function.forward),
        fixed: lengths::fixed(&function.forward),
        compared: Vec::new(),
        params: function.params.iter().map(|param| param.value.id).collect(),
        vars: &mut function.vars,
        witnesses: &mut function.witnesses,
        homes: HashMap::new(),
        numbers: HashMap::new(),
        addresses: HashMap::new(),
        copied: HashMap::new(),
        hoisted: Vec::new(),
        read_from: HashMap::new(),
        declared: HashMap::new(),
        backs: HashMap::new(),
        reused: None,
        out: Vec::new(),
    };
    for param in &mut function.params {
        if param.is_tracked() {
            let given = if param.given == function.inputs { Activity::ALWAYS } else { param.given };
            let shadow = pass.shadow_like(&param.value, given);
            shadow.origin.set(param.value.origin.get());
            param.shadow = Some(shadow.clone());
            pass.settle(&param.value, Some(shadow), false);
        }
        pass.describe(&param.value, None, false);
    }
    let entry = [std::mem::take(&mut pass.rooms), std::mem::take(&mut pass.out)].concat();
    pass.block(&mut function.forward);
    function.forward.stmts.splice(0..0, entry);
    let result = pass.homes[&function.result.id].var().clone();
    function.result_shadow = Some(result);
}

/// Whether `stmt` defines a scalar that the reverse sweep can compute again.
fn is_replayable(stmt: &Stmt) -> bool {
    let Stmt::Let { var, op, .. } = stmt else { return false };
    let is_copy =
        matches!(op, Op::Read(from) if from.steps.is_empty() && !from.root.mutable.get() && from.ty == Ty::Discrete);
    !var.mutable.get() && (stmt.pure().is_some() || is_copy && var.ty() == Ty::Discrete)
}

struct Tangent<'a> {
    vars: &'a mut Vars,
    witnesses: &'a mut Vec<Var>,
    params: HashSet<usize>,
    /// The values whose shadow needs an address.
    cells: HashSet<usize>,
    /// Those of them that may have it on the machine's stack, and the room for those of the current block.
    locals: HashMap<usize, homes::Local>,
    rooms: Vec<Stmt>,
    /// Where each active value's shadow is.
    homes: HashMap<usize, Target>,
    /// For each real value: the value with its tangent.
    numbers: HashMap<usize, Var>,
    /// For each stable reference: where it points.
    addresses: HashMap<usize, Var>,
    /// For each number that a snapshot has: how to get it from there, and the stability that makes that needless.
    copied: HashMap<usize, (Expr, Stability)>,
    /// Links that the enclosing loops cannot change: the root, the steps, and the link.
    hoisted: Vec<(usize, links::Prefix, Var)>,
    /// The containers that are compared with their shadows where they are defined.
    fixed: HashMap<usize, Place>,
    /// The containers whose lengths are known to be those of their shadows.
    compared: Vec<(usize, links::Prefix)>,
    /// For each value that was read from shadow memory: the link.
    read_from: HashMap<usize, Var>,
    /// For each variable that is assigned after its declaration: its first shadow, whose type is still open.
    declared: HashMap<usize, Var>,
    /// For the result of each call: its reverse half.
    backs: HashMap<usize, Var>,
    /// In a loop: the definitions of the cells that its method calls reuse.
    reused: Option<Vec<Stmt>>,
    out: Vec<Stmt>,
}

impl Tangent<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = (std::mem::take(&mut self.rooms), std::mem::take(&mut self.out));
        for stmt in std::mem::take(&mut block.stmts) {
            self.stmt(stmt);
        }
        block.stmts = std::mem::replace(&mut self.rooms, outer.0);
        block.stmts.extend(std::mem::replace(&mut self.out, outer.1));
    }

    fn stmt(&mut self, mut stmt: Stmt) {
        match stmt {
            Stmt::Let { ref var, ref value, ref op } => self.definition(var, value.clone(), op, is_replayable(&stmt)),
            Stmt::Declare(var) => {
                self.out.push(Stmt::Declare(var.clone()));
                if var.is_active() {
                    let to = self.shadow_like(&var, var.activity.get());
                    to.mutable.set(true);
                    self.linear(&to, Linear::Copy { to: to.clone(), from: None });
                    self.declared.insert(var.id, to.clone());
                    self.house(&var, to);
                }
            }
            Stmt::Store { place, value } => self.store(&place, &value),
            Stmt::Accumulate { place, value, negate } => self.accumulate(&place, &value, negate),
            Stmt::Call(call) => self.call(call),
            Stmt::Locate { var, place, index, writes } => self.locate(&var, &place, &index, writes),
            _ => {
                let (depth, compared) = (self.hoisted.len(), self.compared.len());
                let can_exit = matches!(stmt, Stmt::Loop(_)) && stmt.can_exit();
                if let Stmt::Loop(looped) = &mut stmt {
                    self.hoist(&looped.body, can_exit);
                    self.keep_rows(looped);
                    self.take_snapshots(looped);
                } else if let Stmt::Rounds(rounds) = &mut stmt {
                    self.find_shadows(rounds);
                }
                let outer = matches!(stmt, Stmt::Loop(_)).then(|| self.reused.replace(Vec::new()));
                stmt.blocks_mut().into_iter().for_each(|block| self.block(block));
                self.out
                    .extend(outer.and_then(|outer| std::mem::replace(&mut self.reused, outer)).into_iter().flatten());
                self.hoisted.truncate(depth);
                self.compared.truncate(compared);
                self.out.push(stmt);
            }
        }
    }

    /// Replaces the values that `rounds` names by their shadows. That of a number in a local has no links to follow.
    fn find_shadows(&self, rounds: &mut Rounds) {
        let linked = |value: &Var| match self.homes.get(&value.id)? {
            Target::Variable(_) if value.ty() == Ty::Real => None,
            home => Some(home.var().clone()),
        };
        for values in [&mut rounds.read, &mut rounds.scratch] {
            *values = values.iter().filter_map(linked).collect();
        }
        rounds.receivers.retain_mut(|(_, root)| linked(root).map(|shadow| *root = shadow).is_some());
        rounds.totals.iter_mut().for_each(|total| total.shadow = self.homes[&total.value.id].var().clone());
    }

    fn definition(&mut self, var: &Var, value: Option<Expr>, op: &Op, is_replayable: bool) {
        self.out.push(match value {
            Some(value) => {
                let replay = is_replayable.then(|| Replay::of(value.clone()));
                Define { replay, ..Define::plain(var, value) }.into()
            }
            None => Stmt::Let { var: var.clone(), value: None, op: Op::Constant },
        });
        if let Op::Rule { rule, operands } = op {
            return self.linearise(var, rule, operands);
        }
        if var.is_active() {
            let shadow = self.shadow_of_op(var, op);
            let converted = var.annotation.borrow().is_some() || var.ty() == Ty::Real;
            self.settle(var, shadow, converted);
        }
        self.describe(var, Some(op), is_replayable);
    }

    /// The shadow that `op` gives `var`, or `None` if that is a constant.
    fn shadow_of_op(&mut self, var: &Var, op: &Op) -> Option<Var> {
        let place = match op {
            Op::Constant | Op::Rule { .. } => return None,
            Op::Build { variant, fields, base } => {
                let fields = fields.iter().map(|(key, field)| (*key, self.shadow(field))).collect();
                let base = base.as_ref().map(|base| self.shadow(base));
                let to = self.shadow_like(var, var.activity.get());
                self.linear(&to, Linear::Build { to: to.clone(), value: var.clone(), variant: *variant, fields, base });
                return Some(to);
            }
            Op::Read(place) | Op::Borrow(place) | Op::Bind(place) => place,
        };
        let home = self.homes.get(&place.root.id)?.clone();
        let to = self.shadow_like(var, place.root.activity.get());
        to.ty.replace(place.ty.clone());
        if var.inline.is_some() {
            self.check_bounds(place);
        }
        let linear = match (op, &home, &place.steps[..]) {
            (Op::Read(_), Target::Variable(from), []) if !from.mutable.get() => return Some(from.clone()),
            (Op::Read(_), Target::Variable(from), []) => Linear::Copy { to: to.clone(), from: Some(from.clone()) },
            (Op::Read(_), Target::Variable(from), [Step::Field { key, .. }]) => {
                let receipt = self.vars.auxiliary("picked", Ty::Receipt, var.span());
                Linear::Pick { to: to.clone(), receipt, from: from.clone(), key: *key }
            }
            (Op::Read(_), ..) => {
                let link = self.link(place);
                self.read_from.insert(var.id, link.clone());
                link.is_put_off.set(var.is_put_off.get());
                if place.is_behind_reference() {
                    link.stability.set(place.root.stability.get());
                }
                Linear::Read { to: to.clone(), link }
            }
            (Op::Bind(_), ..) => Linear::Bind { to: to.clone(), value: var.clone(), link: self.link(place) },
            _ => return Some(self.link(place)),
        };
        self.linear(&to, linear);
        Some(to)
    }

    /// Makes `shadow` that of `var`, after adapting it if `var` has its own type or is active more often.
    fn settle(&mut self, var: &Var, shadow: Option<Var>, converted: bool) {
        let exact = |shadow: &Var| shadow.activity.get() == var.activity.get();
        let shadow = match shadow {
            Some(shadow)
                if exact(&shadow)
                    && !var.mutable.get()
                    && (!converted || var.ty() == Ty::Real && shadow.ty() == Ty::Real) =>
            {
                shadow
            }
            from => {
                let to = self.adapted(var.into(), var, from);
                to.mutable.set(var.mutable.get());
                to
            }
        };
        self.house(var, shadow);
        self.compare_if_fixed(var);
    }

    /// A new shadow for `value`, with the type and activity of `like`, from `from` or from nothing.
    fn adapted(&mut self, value: Expr, like: &Var, from: Option<Var>) -> Var {
        let to = self.shadow_like(like, like.activity.get());
        // A real's shadow is zero while it is inactive. A constant's type is left to the value.
        let linear = match from {
            Some(from) if like.ty() == Ty::Real && from.ty() == Ty::Real => {
                Linear::Copy { to: to.clone(), from: Some(from) }
            }
            from => Linear::Adapt { to: to.clone(), value, from },
        };
        self.linear(&to, linear);
        to
    }

    /// The shadow of a value that is used whole.
    fn shadow(&mut self, var: &Var) -> Option<Var> {
        match self.homes.get(&var.id)?.clone() {
            Target::Variable(shadow) => Some(shadow),
            Target::Link(link) => {
                let to = self.shadow_like(var, var.activity.get());
                self.linear(&to, Linear::Read { to: to.clone(), link });
                Some(to)
            }
        }
    }

    fn target(&mut self, place: &Place) -> Option<Target> {
        match self.homes.get(&place.root.id)? {
            Target::Variable(shadow) if place.steps.is_empty() => Some(Target::Variable(shadow.clone())),
            _ => Some(Target::Link(self.link(place))),
        }
    }

    fn store(&mut self, place: &Place, value: &Var) {
        self.out.push(Stmt::Store { place: place.clone(), value: value.clone() });
        if !place.root.is_active() {
            return;
        }
        let source = self.shadow(value);
        let like = self.vars.auxiliary("stored", place.ty.clone(), place.span);
        like.activity.set(place.root.activity.get());
        let from = match &source {
            Some(source) if place.ty == Ty::Real && source.ty() == Ty::Real => source.clone(),
            _ => self.adapted(place.clone().into(), &like, source.clone()),
        };
        if let (Some(first), []) = (self.declared.get(&place.root.id), &place.steps[..]) {
            self.out.push(intrinsic!("same_type", Expr::shared(first), Expr::shared(&from)).into());
        }
        if let Some(target) = self.target(place) {
            self.linear(&like, Linear::Assign { target, from, source });
        }
    }

    fn accumulate(&mut self, place: &Place, value: &Var, negate: bool) {
        self.out.push(if place.steps.is_empty() && !self.cells.contains(&place.root.id) {
            let term = if negate { intrinsic!("opposite", value) } else { value.into() };
            let add = Add { total: place.root.clone(), term, of: Summed::Values, when: Activity::ALWAYS, split: false };
            Stmt::Add(Box::new(add))
        } else {
            Stmt::Accumulate { place: place.clone(), value: value.clone(), negate }
        });
        if let Some(from) = self.shadow(value)
            && let Some(target) = self.target(place)
        {
            self.linear(&from.clone(), Linear::Sum { target, from, negate });
        }
    }

    fn call(&mut self, mut call: Box<Call>) {
        for callback in &mut call.callbacks {
            callback.shadows = callback.captures.iter().map(|capture| self.shadow(capture)).collect();
        }
        let args: Vec<_> = call.args.iter().map(|(arg, _)| self.shadow(arg)).collect();
        let mut receiver = match &call.callee {
            Callee::Method { receiver, .. } if receiver.root.is_active() => {
                self.check_bounds(receiver);
                let receipt = self.vars.auxiliary("receipt", Ty::Receipt, call.span);
                self.target(receiver).map(|source| Receiver { source, receipt, housing: Expr::Tape })
            }
            _ => None,
        };
        let result = call.result.clone();
        let captures_derivatives = call.callbacks.iter().any(|callback| call.args[callback.position].0.is_active());
        if receiver.is_none() && args.iter().all(Option::is_none) && !captures_derivatives {
            return self.definition(&result, Some(call.original), &Op::Constant, false);
        }
        let to = self.shadow_like(&result, result.activity.get());
        if let Some(Receiver { source: Target::Variable(_), housing, .. }) = &mut receiver {
            *housing = self.housing(&call, &to);
        }
        let back = self.vars.auxiliary("back", Ty::Inert, call.span);
        back.witness.replace(call.witness.clone());
        let (saved, division) = self.divide(&call, &back);
        self.out
            .push(Stmt::Linear(Activity::ALWAYS, Linear::Call { call, to: to.clone(), back, saved, receiver, args }));
        self.out.extend(division);
        if result.is_active() {
            self.settle(&result, Some(to), false);
        }
        self.describe(&result, None, false);
    }

    /// Shadows are not bounds-checked, so the value's own check must come first.
    fn check_bounds(&mut self, place: &Place) {
        if place.is_indexed() {
            self.out.push(Expr::shared(place.clone()).into());
        }
    }

    fn shadow_like(&mut self, value: &Var, activity: Activity) -> Var {
        let shadow = self.vars.auxiliary(&format!("d_{}", value.stem()), value.ty(), value.span());
        shadow.activity.set(activity);
        shadow.calls_mutate.set(value.calls_mutate.get());
        shadow
    }

    /// Emits `linear`, to run whenever `owner` is active.
    fn linear(&mut self, owner: &Var, linear: Linear) {
        self.out.push(Stmt::Linear(owner.activity.get(), linear));
    }
}
