//! The real numbers that the reverse sweep computes with: slopes, and the values that slopes are made from.
//!
//! Everything here is optional. The storage pass keeps what the reverse sweep needs, and drops the rest.

use super::Tangent;
use crate::ir::{
    Condition, Cost, Define, Expr, Linear, Loop, Op, Operand, Place, Replay, Rule, Snapshot, Stability, Step, Stmt,
    Target, Ty, Var, intrinsic,
};

impl Tangent<'_> {
    /// Defines the number of a real value, or the address of a stable reference, that has just been defined by `op`.
    pub(super) fn describe(&mut self, var: &Var, op: Option<&Op>, is_replayable: bool) {
        if var.mutable.get() || var.inline.is_some() {
            return;
        }
        match var.ty() {
            Ty::Real => {
                let replay = match op {
                    Some(Op::Read(place)) => self.recover(var, place),
                    _ => is_replayable.then(|| Replay::of(number(var, intrinsic!("zero")))),
                };
                self.define_number(var, replay);
            }
            Ty::Ref { mutable: false, to } if var.is_stable() && holds_only_reals(&to) => {
                let replay = match op {
                    Some(Op::Borrow(place)) => self.address(place),
                    Some(Op::Read(place)) if place.steps.is_empty() => {
                        self.addresses.get(&place.root.id).map(Expr::from)
                    }
                    _ => None,
                };
                // An annotation may have turned an array into a slice.
                let replay = replay.filter(|_| var.annotation.borrow().is_none());
                let replay = replay.map(|value| Replay { is_address: true, ..Replay::of(value) });
                let start = if matches!(*to, Ty::Vec(_)) { "Address::of_vector" } else { "Addressable::address" };
                let address = self.optional("at", var, intrinsic!(start, Expr::shared(var)), replay);
                self.addresses.insert(var.id, address);
            }
            _ => {}
        }
    }

    fn define_number(&mut self, var: &Var, replay: Option<Replay>) -> Var {
        let shadow = match self.homes.get(&var.id) {
            Some(Target::Variable(shadow)) => shadow.into(),
            Some(Target::Link(link)) => read_if_active(link),
            None => intrinsic!("zero"),
        };
        let number = self.optional("n", var, number(var, shadow), replay);
        self.numbers.insert(var.id, number.clone());
        number
    }

    fn optional(&mut self, stem: &str, of: &Var, value: Expr, replay: Option<Replay>) -> Var {
        let var =
            self.vars.auxiliary(stem, if stem == "at" { Ty::Inert.reference(false) } else { Ty::Number }, of.span());
        var.origin.set(of.origin.get());
        self.out.push(Define { optional: true, replay, ..Define::plain(&var, value) }.into());
        var
    }

    /// Where the value at `place` is, if that is behind a stable reference.
    pub(super) fn address(&self, place: &Place) -> Option<Expr> {
        let mut address: Expr = self.addresses.get(&place.root.id)?.into();
        for (position, step) in place.steps.iter().enumerate() {
            address = match step {
                Step::Deref { .. } if position == 0 => continue,
                Step::Elements(Ty::Slice(_)) => continue,
                Step::Elements(Ty::Vec(_)) if position == 1 => continue,
                Step::Elements(Ty::Array(_)) => intrinsic!("Address::first", address),
                Step::Index { index, .. } => intrinsic!("Address::offset", address, index.offset()?),
                _ => return None,
            };
        }
        place.is_behind_reference().then_some(address)
    }

    /// In front of `looped`.
    pub(super) fn take_snapshots(&mut self, looped: &mut Loop) {
        let Some(count) = &looped.limit else { return };
        for Snapshot { state, element, readers } in std::mem::take(&mut looped.snapshots) {
            let (root, index) = (&element.root, element.steps.len() - 1);
            let leaves = if root.is_active() { self.link_through(&element, index).into() } else { intrinsic!("blank") };
            let (values, active) = (Expr::shared(element.container(index)), Expr::Holds(root.activity.get().into()));
            let copy = self.vars.auxiliary("copy", Ty::Inert.reference(false), root.span());
            let taken = intrinsic!(".cover", state, Expr::Tape, values, leaves, active, count);
            let replay = Some(Replay { needs: root.stability.get(), ..Replay::of(intrinsic!("blank")) });
            self.out.push(Define { optional: true, is_on_demand: true, replay, ..Define::plain(&copy, taken) }.into());
            let number = intrinsic!("Address::load", intrinsic!("Address::offset", copy, &looped.counter));
            self.copied.extend(readers.iter().map(|reader| (reader.id, (number.clone(), root.stability.get()))));
        }
    }

    /// How to get the number at `place` again, from there or from a snapshot.
    fn recover(&self, var: &Var, place: &Place) -> Option<Replay> {
        let value = match (self.copied.get(&var.id), self.reread(var, place)) {
            (Some((copy, Stability::Never)), _) => copy.clone(),
            (Some((copy, stability)), Some(again)) if again.needs == *stability => {
                again.value.only_if(Condition::always().and(*stability, true), copy.clone())
            }
            (_, again) => return again,
        };
        Some(Replay { is_address: true, ..Replay::of(value) })
    }

    fn reread(&self, var: &Var, place: &Place) -> Option<Replay> {
        if place.steps.is_empty() {
            return self.numbers.get(&place.root.id).map(|number| Replay::of(number.into()));
        }
        let shadow = self.read_from.get(&var.id).map_or_else(|| intrinsic!("zero"), read_if_active);
        let value = number(intrinsic!("Address::load", self.address(place)?), shadow);
        Some(Replay { value, needs: place.root.stability.get(), is_address: true })
    }

    /// States the tangent of `value`, which `rule` has computed from `operands`, and the rule's slopes.
    pub(super) fn linearise(&mut self, value: &Var, rule: &Rule, operands: &[Var]) {
        let number_of = |operand: &Var| {
            self.numbers.get(&operand.id).map_or_else(|| number(operand, intrinsic!("zero")), Expr::from)
        };
        let numbers: Vec<Expr> = operands.iter().map(number_of).collect();
        let mut operands: Vec<_> = operands
            .iter()
            .map(|value| Operand { value: value.clone(), shadow: self.shadow(value), slope: None })
            .collect();
        let position = self.out.len();
        let to = value.is_active().then(|| self.shadow_like(value, value.activity.get()));
        if let Some(to) = &to {
            self.house(value, to.clone());
        }
        let (cost, point) = (rule.cost(), Expr::array(&numbers));
        let result =
            self.define_number(value, (cost == Cost::Cheap).then(|| Replay::of(intrinsic!("apply", rule, &point))));

        let Some(to) = to else { return };
        for (i, operand) in operands.iter_mut().enumerate().filter(|(_, operand)| operand.shadow.is_some()) {
            let slope = |result: Expr| match rule.is_factored(i) {
                true => intrinsic!("factors", rule, &point, result),
                false => intrinsic!("slope", rule, i, &point, result),
            };
            operand.slope = match &*rule.name {
                _ if rule.is_sum() => None,
                "mul" => Some(numbers[1 - i].clone()),
                "exp" => Some((&result).into()),
                name => {
                    let needs_result = cost == Cost::Quotient || name == "powi";
                    let replay = slope(if needs_result { (&result).into() } else { intrinsic!("blank") });
                    let replay = (cost <= Cost::Quotient).then(|| Replay::of(replay));
                    Some(self.optional("slope", value, slope((&result).into()), replay).into())
                }
            };
        }
        let linear = Linear::Rule {
            to: to.clone(),
            rule: rule.clone(),
            value: value.clone(),
            operands,
            shortcut: None,
            guard: None,
        };
        self.out.insert(position, Stmt::Linear(to.activity.get(), linear));
    }
}

fn number(value: impl Into<Expr>, shadow: Expr) -> Expr {
    intrinsic!("number", Expr::Tape, value.into(), shadow)
}

fn read_if_active(link: &Var) -> Expr {
    intrinsic!("Link::read", link).only_if(link.activity.get(), intrinsic!("zero"))
}

/// Whether a reference to `ty` points at nothing but real numbers, laid out in order.
fn holds_only_reals(ty: &Ty) -> bool {
    fn inline(ty: &Ty) -> bool {
        matches!(ty, Ty::Real) || matches!(ty, Ty::Array(element) if inline(element))
    }
    inline(ty) || matches!(ty, Ty::Slice(element) | Ty::Vec(element) if inline(element))
}
