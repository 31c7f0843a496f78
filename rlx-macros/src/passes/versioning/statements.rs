//! The statements of the fast version: operators and methods become rules, and the user's own code is copied.

use super::{Converter, Stand};
use crate::ir::{Arm, Block, Call, Callee, Expr, Literal, Op, Place, Rule, Stmt, Ty, Var, intrinsic};
use crate::names::{key, real_operands};

const OPERATORS: [&str; 6] = ["add", "sub", "mul", "div", "rem", "neg"];

impl Converter<'_> {
    fn block(&mut self, block: &Block) -> Option<Block> {
        let outer = std::mem::take(&mut self.out);
        block.stmts.iter().try_for_each(|stmt| self.stmt(stmt))?;
        Some(Block { id: self.copier.vars.block_id(), stmts: std::mem::replace(&mut self.out, outer) })
    }

    fn nested(&mut self, block: &Block) -> Option<Block> {
        self.depth += 1;
        let block = self.block(block);
        self.depth -= 1;
        block
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) -> Option<()> {
        let copy = match stmt {
            Stmt::Loop(looped) => {
                looped.limit.as_ref().filter(|_| self.is_unaffected(stmt))?;
                let mut copy = self.copier.without_body(stmt);
                *copy.blocks_mut()[0] = self.nested(&looped.body)?;
                copy
            }
            Stmt::Scope { label, end: None, body } => {
                Stmt::Scope { label: label.clone(), end: None, body: self.block(body)? }
            }
            Stmt::Branch { scrutinee, arms } => {
                let scrutinee = self.condition(scrutinee)?;
                let arm = |Arm { pattern, body }: &Arm| {
                    let is_plain = matches!(pattern, Some(Expr::Literal(Literal::Bool(_))));
                    Some(Arm { pattern: is_plain.then_some(pattern.clone())?, body: self.nested(body)? })
                };
                Stmt::Branch { scrutinee, arms: arms.iter().map(arm).collect::<Option<_>>()? }
            }
            Stmt::Exit(_) | Stmt::Enter => {
                self.depth += usize::from(stmt.can_exit());
                stmt.clone()
            }
            Stmt::Leave(kept) => Stmt::Leave(kept.iter().map(|var| self.copier.var(var)).collect()),
            Stmt::Locate { .. } => return Some(()),
            Stmt::Verbatim(Expr::Opaque(code)) if code.never_runs => return Some(()),
            Stmt::Verbatim(Expr::Opaque(code)) if !code.binds => return self.keep(stmt),
            Stmt::Do(..) => return self.keep(stmt),
            Stmt::Declare(var) if var.is_active() && var.ty() != Ty::Real => Stmt::Declare(self.number_for(var)?),
            Stmt::Declare(var) => Stmt::Declare(self.copier.define(var)),
            Stmt::Let { var, value, op } => return self.definition(stmt, var, value.as_ref(), op),
            Stmt::Store { place, .. } if place.root.is_filled_in_order.get() => return None,
            Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } if !place.root.is_active() => {
                return self.keep(stmt);
            }
            Stmt::Store { place, value } => {
                let (value, place) = (self.real(value)?, self.place(place)?);
                return self.store(place, value);
            }
            Stmt::Accumulate { place, value, negate } => {
                let (value, place) = (self.real(value)?, self.place(place)?);
                return self.accumulate(place, value, *negate);
            }
            Stmt::Call(call) => return self.call(call),
            _ => return None,
        };
        self.out.push(copy);
        Some(())
    }

    /// Whether all variables of `stmt` have copies of their own types.
    fn is_unaffected(&self, stmt: &Stmt) -> bool {
        stmt.variables().iter().all(|var| !self.stands.contains_key(&var.slot))
    }

    fn keep(&mut self, stmt: &Stmt) -> Option<()> {
        self.is_unaffected(stmt).then(|| self.copier.stmt(stmt, &mut self.out))?;
        // A copy may have lost the use that gave the original its type.
        let numbers = stmt.defines().into_iter().filter(|var| matches!(var.ty(), Ty::Real | Ty::Discrete));
        self.copies.extend(numbers.map(|var| (var.clone(), self.copier.var(var))));
        Some(())
    }

    /// The number that stands for `old` from here on.
    fn number_for(&mut self, old: &Var) -> Option<Var> {
        if old.ty() == Ty::Real {
            let new = self.copier.define(old);
            self.copies.push((old.clone(), new.clone()));
            return Some(new);
        }
        let new = self.number(old, old).filter(|_| matches!(old.ty().peeled(), Ty::Unknown | Ty::Real))?;
        new.mutable.set(old.mutable.get());
        self.stands.insert(old.slot, Stand::Number(new.clone()));
        Some(new)
    }

    /// A new number, which is active when `owner` is.
    pub(super) fn number(&mut self, named: &Var, owner: &Var) -> Option<Var> {
        let new = self.copier.vars.fresh(&named.stem(), Ty::Real, named.span());
        new.activity.set(owner.activity.get());
        self.open.insert(new.id);
        Some(new)
    }

    fn definition(&mut self, stmt: &Stmt, var: &Var, value: Option<&Expr>, op: &Op) -> Option<()> {
        if var.inline.is_some() || var.is_bound.get() {
            return None;
        }
        let is_plain = !var.mutable.get() && !var.is_traced.get();
        match (op, value) {
            (Op::Rule { rule, operands }, _) => {
                let operands = operands.iter().map(|operand| self.real(operand)).collect::<Option<_>>()?;
                let parameter = rule.parameter.iter().map(|it| self.copier.var(it)).next();
                let result = self.number_for(var)?;
                self.apply(result, Rule { parameter, ..rule.clone() }, operands);
            }
            (Op::Constant | Op::Read(_), Some(value)) if !var.is_active() && self.is_unaffected(stmt) => {
                self.formulas.extend(is_plain.then(|| (var.slot, value.clone())));
                self.keep(stmt)?;
            }
            (Op::Constant | Op::Read(_), Some(value)) if is_plain && self.integers.contains(&var.slot) => {
                self.formulas.insert(var.slot, value.clone());
                self.stands.insert(var.slot, Stand::Index);
            }
            (Op::Build { .. }, _) => return None,
            _ if !var.is_active() || var.ty() == Ty::Real && matches!(op, Op::Constant) => self.keep(stmt)?,
            (Op::Constant, None) if var.ty() == Ty::Unknown => {
                let start = self.assumed(&self.copier.var(var).into(), var);
                let woken = self.number_for(var)?;
                self.read_into(woken, Place::whole(&start));
            }
            (Op::Read(place), Some(Expr::Place(_) | Expr::Var(_))) => self.load(var, place)?,
            (Op::Constant | Op::Read(_), _) => return None,
            (Op::Borrow(_) | Op::Bind(_), _) if !is_plain => return None,
            (Op::Borrow(place), _) if place.root.ty().is_known() && self.is_unaffected(stmt) => self.keep(stmt)?,
            (Op::Borrow(place) | Op::Bind(place), value) => {
                let place = match value {
                    Some(Expr::Opaque(item)) => self.item(place, item.reads().next()?)?,
                    _ => self.place(place)?,
                };
                self.stands.insert(var.slot, Stand::Reference(place));
            }
        }
        Some(())
    }

    /// `var` is a copy of what is at `place`.
    fn load(&mut self, var: &Var, place: &Place) -> Option<()> {
        let whole = place.steps.is_empty().then_some(&place.root);
        let from = match whole.and_then(|root| self.stands.get(&root.slot)).cloned() {
            Some(reference @ Stand::Reference(_)) if !var.mutable.get() && var.ty() != Ty::Real => {
                self.stands.insert(var.slot, reference);
                return Some(());
            }
            Some(Stand::Reference(target)) => target,
            _ if matches!(var.ty(), Ty::Ref { .. }) && var.ty().is_known() && whole.is_some() && !var.mutable.get() => {
                let stmt =
                    Stmt::Let { var: var.clone(), value: Some(place.clone().into()), op: Op::Read(place.clone()) };
                return self.keep(&stmt);
            }
            _ if !place.root.is_active() => Place::whole(&self.real(whole?)?),
            _ => self.place(place)?,
        };
        let new = self.number_for(var)?;
        self.read_into(new, from);
        Some(())
    }

    fn read_into(&mut self, var: Var, place: Place) {
        self.note_read(&place);
        self.out.push(Stmt::Let { var, value: Some(place.clone().into()), op: Op::Read(place) });
    }

    /// The number at `place`, which is one of the fast version.
    pub(super) fn read(&mut self, place: Place) -> Option<Var> {
        let var = self.number(&place.root, &place.root)?;
        self.read_into(var.clone(), place);
        Some(var)
    }

    /// The number that `var` is, or refers to.
    pub(super) fn real(&mut self, var: &Var) -> Option<Var> {
        let place = match (self.stands.get(&var.slot).cloned(), var.ty()) {
            (Some(Stand::Number(number)), _) => return Some(number),
            (Some(Stand::Reference(place)), _) => place,
            (None, Ty::Real) => return Some(self.copier.var(var)),
            (None, Ty::Ref { to, .. }) if *to == Ty::Real => Place::whole(&self.copier.var(var)).dereferenced(),
            (None, ty) if *ty.peeled() == Ty::Unknown && var.inline.is_none() => match var.is_active() {
                true => self.place(&Place::whole(var))?,
                false => return self.constant(var),
            },
            _ => return None,
        };
        self.read(place)
    }

    fn apply(&mut self, var: Var, rule: Rule, operands: Vec<Var>) {
        let value = Some(intrinsic!(var.span()=> "evaluate", Expr::Tape, &rule, Expr::array(&operands)));
        self.out.push(Stmt::Let { var, value, op: Op::Rule { rule, operands } });
    }

    /// `total = total + term` becomes an addition in place, which the later passes look for.
    fn store(&mut self, place: Place, value: Var) -> Option<()> {
        self.note_write(&place, true)?;
        if let [
            ..,
            Stmt::Let { var: old, op: Op::Read(from), .. },
            Stmt::Let { var, op: Op::Rule { rule, operands }, .. },
        ] = &self.out[..]
            && (*var == value && rule.name == "add" && operands[0] == *old && operands[1] != *old)
            && (from.root == place.root && from.steps.is_empty() && place.steps.is_empty())
        {
            self.replaced.extend([old.slot, var.slot]);
            return self.accumulate(place, operands[1].clone(), false);
        }
        self.out.push(Stmt::Store { place, value });
        Some(())
    }

    fn accumulate(&mut self, place: Place, value: Var, negate: bool) -> Option<()> {
        self.note_write(&place, false)?;
        // `+=` does not tell rustc that both sides have one type. Only their shadows would.
        if !value.is_active() && (self.open.contains(&place.root.id) || self.open.contains(&value.id)) {
            self.out.push(intrinsic!("same_type", Expr::shared(place.clone()), Expr::shared(&value)).into());
        }
        self.out.push(Stmt::Accumulate { place, value, negate });
        Some(())
    }

    fn call(&mut self, call: &Call) -> Option<()> {
        let (result, args) = (&call.result, call.args.iter().map(|(arg, _)| arg).collect::<Vec<_>>());
        self.gains = true;
        let (mut operands, mut parameter) = (Vec::new(), None);
        let (name, others) = match (&call.callee, &args[..]) {
            (Callee::Operator(_), _) if self.integers.contains(&result.slot) => {
                self.formulas.insert(result.slot, super::constants::formula(call)?);
                self.stands.insert(result.slot, Stand::Index);
                return Some(());
            }
            (Callee::Operator(operator), [only]) if *operator == key("scalar") => {
                let (number, new) = (self.real(only)?, self.number_for(result)?);
                self.read_into(new, Place::whole(&number));
                return Some(());
            }
            (Callee::Operator(operator), [target, value]) if target.ty().is_mutable_reference() => {
                let name = OPERATORS.into_iter().find(|name| *operator == key(&format!("{name}_assign")))?;
                let Stand::Reference(place) = self.stands.get(&target.slot)?.clone() else { return None };
                return self.update(place, name, value);
            }
            (Callee::Operator(operator), _) => {
                (OPERATORS.into_iter().find(|it| *operator == key(it))?.to_owned(), &args[..])
            }
            (Callee::Method { receiver, name, .. }, _) => {
                let name = name.to_string();
                let is_power = name == "powi";
                let fits = real_operands(&name)? + usize::from(is_power) == args.len() + 1 && call.turbofish.is_none();
                (fits && (receiver.root.is_active() || args.iter().any(|arg| arg.is_active()))).then_some(())?;
                operands.push(match receiver.steps.is_empty() && !receiver.root.mutable.get() {
                    true => self.real(&receiver.root)?,
                    false => self.place(receiver).and_then(|place| self.read(place))?,
                });
                let (witness, rule) = (self.witness(), Rule { name: name.clone(), parameter: None });
                self.guesses.push(intrinsic!("applies", &witness, Expr::Tape, &rule));
                self.rules.insert(result.id, witness);
                parameter = if is_power { Some(self.exponent(args[0])?) } else { None };
                (name, if is_power { &[] } else { &args[..] })
            }
            _ => return None,
        };
        for other in others {
            operands.push(self.real(other)?);
        }
        let result = self.number_for(result)?;
        self.apply(result, Rule { name, parameter }, operands);
        Some(())
    }

    /// A compound assignment.
    fn update(&mut self, place: Place, name: &str, value: &Var) -> Option<()> {
        let value = self.real(value)?;
        if matches!(name, "add" | "sub") {
            return self.accumulate(place, value, name == "sub");
        }
        let (old, new) = (self.read(place.clone())?, self.number(&value, &place.root)?);
        self.apply(new.clone(), Rule { name: name.to_owned(), parameter: None }, vec![old, value]);
        self.store(place, new)
    }
}
