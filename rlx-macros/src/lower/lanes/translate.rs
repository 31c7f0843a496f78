//! From a function that was lowered as for a kernel to a program for lanes. An error names what lanes lack.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use syn::{Lifetime, Lit, Result};

use super::builder::{Builder, Nesting};
use super::calls::IN_PLACE;
use super::source::{Site, Source};
use super::values::{Layout, UNIT, Value};
use crate::ir::lanes::{self, Id, Input, Kind, Op, Program};
use crate::ir::{self, Arm, Block, Callee, Expr, Function, Literal, Place, Step, Stmt, Ty, Var};

pub(super) struct Translator<'a> {
    pub(super) out: Builder,
    pub(super) source: &'a Source,
    /// By their slots.
    pub(super) variables: HashMap<usize, Value>,
    /// For the slot of a shared reference, the place that it was made from.
    pub(super) lent: HashMap<usize, Value>,
    /// What the spelling suggests of some registers, with the lengths of the arrays in that.
    pub(super) types: HashMap<Id, (Ty, Vec<usize>)>,
    pub(super) guesses: Guesses,
    /// The registers whose definitions can go if nothing reads them.
    pub(super) optional: HashSet<Id>,
    /// Whether short arrays have a register for each element.
    pub(super) splits_arrays: bool,
    /// How often unrolling repeats the current statement.
    pub(super) copies: usize,
    /// For each slot, how many statements read it.
    pub(super) uses: HashMap<usize, usize>,
    /// The slots of the variables whose elements may change.
    written: HashSet<usize>,
    /// Those of new arrays that only one statement names.
    fresh: HashSet<usize>,
    /// For each scope that has exits: which lanes are still in it.
    flags: HashMap<Lifetime, Id>,
}

/// What a program takes for granted, beside the meaning of names.
#[derive(Default)]
pub(super) struct Guesses {
    /// The methods of a number that may be called on a reference to one, where a trait's would be preferred.
    pub(super) methods: BTreeSet<String>,
    /// The sites of the calls that change an argument, each with its position.
    pub(super) updates: BTreeMap<usize, usize>,
}

/// The flags of the scopes that a statement may leave.
pub(super) type Exits = Vec<Id>;

/// What a function is to lanes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Sum,
    Callee,
    /// A callee whose result is the new value of the parameter at this position.
    Update(usize),
}

/// Short arrays are split, unless that cannot be done for all.
pub(super) fn translate(
    function: &Function,
    source: &Source,
    inputs: &[Input],
    purpose: Purpose,
) -> Result<(Program, Guesses)> {
    let attempt = |splits_arrays| {
        let (written, uses) = (written(&function.forward), uses(function));
        let (variables, lent, types, guesses, optional, flags) = Default::default();
        let (out, fresh) = (Builder::new(function.result.span()), fresh(&function.forward, &uses));
        Translator {
            out,
            source,
            variables,
            lent,
            types,
            guesses,
            optional,
            splits_arrays,
            copies: 1,
            uses,
            written,
            fresh,
            flags,
        }
        .function(function, inputs, purpose)
    };
    attempt(true).or_else(|_| attempt(false))
}

fn written(body: &Block) -> HashSet<usize> {
    let mut slots = HashSet::new();
    body.walk(&mut |stmt| {
        slots.extend(match stmt {
            Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } if !place.steps.is_empty() => {
                Some(place.root.slot)
            }
            Stmt::Let { var, op: ir::Op::Borrow(place), .. } if var.ty().is_mutable_reference() => {
                Some(place.root.slot)
            }
            Stmt::Call(call) if let Callee::Method { receiver, name, .. } = &call.callee => {
                IN_PLACE.iter().any(|known| name == known).then_some(receiver.root.slot)
            }
            _ => None,
        });
    });
    slots
}

fn uses(function: &Function) -> HashMap<usize, usize> {
    let mut uses = HashMap::from([(function.result.slot, 1)]);
    function.forward.walk(&mut |stmt| {
        let named: HashSet<usize> = stmt.variables().iter().map(|var| var.slot).collect();
        named.into_iter().for_each(|slot| *uses.entry(slot).or_default() += 1);
    });
    uses
}

fn fresh(body: &Block, uses: &HashMap<usize, usize>) -> HashSet<usize> {
    let mut fresh = HashSet::new();
    for pair in [body].into_iter().chain(blocks(body)).flat_map(|block| block.stmts.windows(2)) {
        let made = match &pair[0] {
            Stmt::Let { var, op: ir::Op::Build { .. }, .. } if matches!(var.ty(), Ty::Array(_)) => var,
            Stmt::Call(call) if super::calls::allocates(call) => &call.result,
            _ => continue,
        };
        fresh.extend(pair[1].variables().contains(&made).then_some(made.slot));
    }

    fresh.retain(|slot| uses.get(slot) == Some(&1));
    fresh
}

fn blocks(body: &Block) -> Vec<&Block> {
    let mut all = Vec::new();
    body.walk(&mut |stmt| all.extend(stmt.blocks()));
    all
}

impl Translator<'_> {
    fn function(mut self, function: &Function, inputs: &[Input], purpose: Purpose) -> Result<(Program, Guesses)> {
        let mut updated = None;
        for (position, ir::Param { value: var, .. }) in function.params.iter().enumerate() {
            let Some(input) = inputs.get(position) else {
                let id = self.out.define(Op::Constant(self.source.constants[position - inputs.len()].1.clone()))?;
                self.out.frozen.insert(id);
                self.variables.insert(var.slot, Value::Register(id));
                continue;
            };
            let id = self.out.define(Op::Input(position))?;
            let is_written = input.is_written && (self.written.contains(&var.slot) || purpose != Purpose::Sum);
            self.out.program.inputs.push(Input { is_written, ..input.clone() });
            self.out.reached.extend(input.is_active.then_some(id));
            self.out.frozen.extend((!is_written).then_some(id));
            self.out.differing.extend(input.varies.then_some(id));
            self.out.records.extend(input.declared.as_ref().filter(|it| it.is_foreign).map(|_| id));
            self.suggest(id, &input.known, &input.lens)?;
            match (var.ty(), Value::Register(id)) {
                (_, value) if purpose == Purpose::Update(position) => {
                    let place = updated.insert(self.variable_like(&value, 0)).clone();
                    self.variables.insert(var.slot, Value::Exclusive(Box::new(place.clone())));
                    self.assign(place, value, false)?;
                }
                (Ty::Ref { mutable: true, .. }, value) => self.bind(var, Value::Exclusive(Box::new(value)), true)?,
                (Ty::Ref { .. }, value) => self.bind(var, Value::Shared(Box::new(value)), true)?,
                (_, value) => self.bind(var, value, !var.mutable.get())?,
            }
        }
        self.block(&function.forward.stmts)?;
        let result = match updated.map_or_else(|| self.variable(&function.result), Ok)? {
            Value::Whole(_, parts) if parts.is_empty() => None,
            value => Some(self.register(value)?),
        };
        if let (Some(result), Ty::Real) = (result, function.result.ty()) {
            self.out.require(result, Kind::Real)?;
        }
        Ok((self.out.finish(result, purpose == Purpose::Sum, &self.optional)?, self.guesses))
    }

    /// Arrays are shared until a variable is written to. `is_own` says that `value` needs no copy for that.
    fn bind(&mut self, var: &Var, value: Value, is_own: bool) -> Result<()> {
        let is_split = matches!(value, Value::Whole(..));
        let value = if is_own && !is_split { value } else { self.for_variable(var, value)? };

        if var.mutable.get() || is_split && self.written.contains(&var.slot) {
            let place = self.variable_like(&value, self.out.block.id);
            self.variables.insert(var.slot, place.clone());
            return self.assign(place, value, false);
        }
        self.variables.insert(var.slot, value);
        Ok(())
    }

    fn for_variable(&mut self, var: &Var, value: Value) -> Result<Value> {
        let may_be_array = !matches!(var.ty(), Ty::Ref { .. } | Ty::Real | Ty::Discrete);
        if may_be_array && self.written.contains(&var.slot) { self.owned(value, |_, _| true) } else { Ok(value) }
    }

    /// The value at `place`, which later changes of that do not reach.
    fn copy(&mut self, place: &Place, found: Value) -> Result<Value> {
        let (is_element, value) = (matches!(found, Value::Element(..)), self.read(found)?);
        let may_change =
            self.written.contains(&place.root.slot) || place.steps.iter().any(|it| matches!(it, Step::Deref { .. }));
        let is_moved = matches!(place.ty, Ty::Vec(_) | Ty::Ref { .. } | Ty::Real | Ty::Discrete) || is_element;
        if may_change && !is_moved { self.owned(value, |this, id| !this.out.frozen.contains(&id)) } else { Ok(value) }
    }

    pub(super) fn block(&mut self, stmts: &[Stmt]) -> Result<Exits> {
        for (at, stmt) in stmts.iter().enumerate() {
            let mut exits = self.statement(stmt)?;
            if !exits.is_empty() {
                if !matches!(stmt, Stmt::Exit(_)) && at + 1 < stmts.len() {
                    let stays = self.all_of(&exits)?;
                    exits.extend(self.under(stays, |this| this.block(&stmts[at + 1..]))?);
                }
                exits.sort();
                exits.dedup();
                return Ok(exits);
            }
        }
        Ok(Vec::new())
    }

    pub(super) fn all_of(&mut self, flags: &[Id]) -> Result<Id> {
        let first = self.out.define(Op::Copy(flags[0]))?;
        flags[1..].iter().try_fold(first, |all, flag| {
            let flag = self.out.define(Op::Copy(*flag))?;
            self.out.define(Op::And(all, flag))
        })
    }

    pub(super) fn under<R>(&mut self, condition: Id, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.nested(Nesting::Branch, condition, build)
    }

    pub(super) fn nested<R>(
        &mut self,
        nesting: Nesting,
        condition: Id,
        build: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        self.out.open(nesting);
        let result = build(self)?;
        let body = self.out.close();
        if !body.stmts.is_empty() {
            self.out.push(lanes::Stmt::If(condition, body))?;
        }
        Ok(result)
    }

    fn flags_of(&self, stmt: &Stmt) -> Exits {
        let mut flags = Vec::new();
        stmt.walk(&mut |inner| {
            if let Stmt::Exit(label) = inner {
                flags.extend(self.flags.get(label).filter(|flag| !flags.contains(*flag)));
            }
        });
        flags
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<Exits> {
        match stmt {
            Stmt::Let { var, .. } if var.inline.is_some() => {}
            Stmt::Let { var, value, op } => {
                self.out.span = var.span();
                let is_own = match op {
                    ir::Op::Read(place) => self.fresh.contains(&place.root.slot),
                    ir::Op::Constant => matches!(var.ty(), Ty::Vec(_)),
                    _ => false,
                };
                self.definition(var, value.as_ref(), op).and_then(|value| self.bind(var, value, is_own))?;
            }
            Stmt::Call(call) => {
                self.out.span = call.span;
                self.call(call).and_then(|value| self.bind(&call.result, value, false))?;
            }
            Stmt::Declare(var) => drop(self.variables.insert(var.slot, Value::Declared(self.out.block.id))),
            Stmt::Store { place, value } => {
                self.out.span = place.span;
                let mut value = self.variable(value)?;
                if !place.is_indexed() && !place.steps.iter().any(|step| matches!(step, Step::Deref { .. })) {
                    value = self.for_variable(&place.root, value)?;
                }
                if let Some(&Value::Declared(home)) = self.variables.get(&place.root.slot) {
                    let variable = self.variable_like(&value, home);
                    self.variables.insert(place.root.slot, variable);
                }
                match self.locate(place)?.0 {
                    // The variable's other uses may share the new array.
                    target
                        if target.is_variable()
                            && !place.steps.is_empty()
                            && !matches!(place.ty, Ty::Real | Ty::Discrete) =>
                    {
                        self.owned(value, |_, _| true).and_then(|value| self.assign(target, value, false))?;
                    }
                    target => self.assign(target, value, false)?,
                }
            }
            Stmt::Accumulate { place, value, negate } => {
                self.out.span = place.span;
                let (target, value) = (self.locate(place)?.0, self.operand(value)?);
                self.out.require(value, Kind::Real)?;
                self.update(if *negate { "sub" } else { "add" }, target, value, None)?;
            }
            Stmt::Do(_, code) | Stmt::Verbatim(code) => drop(self.expression(code)?),
            Stmt::Branch { scrutinee, arms } => return self.arms(scrutinee, arms),
            Stmt::Loop(looped) => {
                self.looped(looped, self.flags_of(stmt))?;
                return Ok(self.flags_of(stmt));
            }
            Stmt::Scope { label, end, body } => return self.scope(label.as_ref(), end.as_ref(), body),
            Stmt::Exit(label) => {
                let Some(&flag) = self.flags.get(label) else { return self.out.lacks("this jump") };
                let value = self.out.define(Op::Truth(false))?;
                return self.out.push(lanes::Stmt::Assign { variable: flag, value, adds: false }).map(|()| vec![flag]);
            }
            Stmt::Locate { .. } | Stmt::Enter | Stmt::Leave(_) => {}
            _ => return self.out.lacks("this statement"),
        }
        Ok(Vec::new())
    }

    fn scope(&mut self, label: Option<&Lifetime>, end: Option<&Var>, body: &Block) -> Result<Exits> {
        let mut is_left = false;
        body.walk(&mut |stmt| is_left |= matches!(stmt, Stmt::Exit(to) if Some(to) == label));
        if let Some(label) = label.filter(|_| is_left) {
            let (variable, value) =
                (self.out.register(Kind::Truth, self.out.block.id, true), self.out.define(Op::Truth(true))?);
            self.out.push(lanes::Stmt::Assign { variable, value, adds: false })?;
            self.flags.insert(label.clone(), variable);
        }
        let mut exits = self.block(&body.stmts)?;
        let own = label.and_then(|label| self.flags.remove(label));
        exits.retain(|flag| Some(*flag) != own);
        self.variables.extend(end.map(|end| (end.slot, UNIT)));
        Ok(exits)
    }

    /// The last arm takes all that is left.
    fn arms(&mut self, scrutinee: &Expr, arms: &[Arm]) -> Result<Exits> {
        let (arm, others) = match arms {
            [] => return self.out.push(lanes::Stmt::Fail).map(|()| Vec::new()),
            [last] => return self.block(&last.body.stmts),
            [arm, others @ ..] => (arm, others),
        };
        let is_condition = matches!(others[0].pattern, Some(Expr::Literal(Literal::Bool(false))));
        let test = self.evaluate(arm.pattern.as_ref().filter(|_| !is_condition).unwrap_or(scrutinee))?;
        match self.out.truth(test) {
            Some(true) => return self.block(&arm.body.stmts),
            Some(false) => return self.arms(scrutinee, others),
            None => {}
        }
        let (opposite, mut exits) =
            (self.out.define(Op::Not(test))?, self.under(test, |this| this.block(&arm.body.stmts))?);
        exits.extend(self.under(opposite, |this| this.arms(scrutinee, others))?);
        Ok(exits)
    }

    fn definition(&mut self, var: &Var, value: Option<&Expr>, op: &ir::Op) -> Result<Value> {
        match (op, value) {
            (ir::Op::Rule { rule, operands }, _) => {
                let operands = operands.iter().map(|operand| self.operand(operand)).collect::<Result<Vec<_>>>()?;
                operands.iter().try_for_each(|operand| self.out.require(*operand, Kind::Real).map(drop))?;
                self.rule(&rule.name, operands, rule.parameter.as_ref())
            }
            (ir::Op::Constant, Some(value)) => self.expression(value),
            (ir::Op::Constant, None) => self.out.lacks("this value"),
            (ir::Op::Read(place), _) => self.locate(place).and_then(|(found, _)| self.copy(place, found)),
            (ir::Op::Borrow(place), _) => {
                let found = self.locate(place)?.0;
                self.lent.insert(var.slot, found.clone());
                self.borrow(found, var.ty().is_mutable_reference())
            }
            (ir::Op::Bind(place), _) => match self.locate(place)? {
                (found, Some(is_exclusive)) => self.borrow(found, is_exclusive),
                (found, None) => self.copy(place, found),
            },
            (ir::Op::Build { variant, fields, base: None }, _) => {
                let parts = fields.iter().map(|(_, part)| self.variable(part)).collect::<Result<_>>()?;
                match (variant, var.site.get().and_then(|site| self.source.sites.get(&site))) {
                    (0, _) if matches!(var.ty(), Ty::Array(_)) => self.array(parts),
                    (0, _) => Ok(Value::Whole(Layout::Tuple, parts)),
                    (_, Some(Site::Literal)) => {
                        Ok(Value::Whole(Layout::Record(fields.iter().map(|it| it.0).collect()), parts))
                    }
                    _ => self.out.lacks("an enum"),
                }
            }
            (ir::Op::Build { .. }, _) => self.out.lacks("a struct that takes fields from another"),
        }
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Id> {
        self.expression(expr).and_then(|value| self.register(value))
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Result<Value> {
        let op = match expr {
            Expr::Var(var) => return self.variable(var),
            Expr::Place(place) => return self.locate(place).and_then(|(found, _)| self.copy(place, found)),
            Expr::List(parts) if parts.is_empty() => return Ok(UNIT),
            Expr::Literal(Literal::Written(Lit::Float(it))) => Op::Real(it.base10_parse()?),
            Expr::Literal(Literal::Written(Lit::Int(it))) if it.suffix() == "f64" => Op::Real(it.base10_parse()?),
            Expr::Literal(Literal::Written(Lit::Int(it))) => Op::Integer(it.base10_parse()?),
            Expr::Literal(Literal::Size(size)) => Op::Integer(*size),
            Expr::Literal(Literal::Bool(truth)) => Op::Truth(*truth),
            Expr::Unary("-", of) => Op::Rule("neg".into(), vec![self.evaluate(of)?], None),
            Expr::Unary("!", of) => Op::Not(self.evaluate(of)?),
            Expr::Len(place) => return self.locate(place).and_then(|(found, _)| self.len(found)).map(Value::Register),
            Expr::If(parts) => return self.choice(&parts[0], &parts[1], &parts[2]),
            Expr::Binary("&&", left, right) => return self.choice(left, right, &false.into()),
            Expr::Binary("||", left, right) => return self.choice(left, &true.into(), right),
            Expr::Binary(symbol @ ("=" | "+="), counter, value) => {
                let Expr::Var(counter) = &**counter else { return self.out.lacks("this assignment") };
                let (target, value) = (self.locate(&Place::whole(counter))?.0, self.evaluate(value)?);
                let done = if *symbol == "=" {
                    self.assign(target, Value::Register(value), false)
                } else {
                    self.update("add", target, value, None)
                };
                return done.map(|()| UNIT);
            }
            Expr::Binary(symbol, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                return self.binary(symbol, left, right).map(Value::Register);
            }
            Expr::Intrinsic(call) => return self.intrinsic(call.name, &call.args),
            _ => return self.out.lacks("this expression"),
        };
        self.out.define(op).map(Value::Register)
    }

    fn choice(&mut self, condition: &Expr, yes: &Expr, no: &Expr) -> Result<Value> {
        let (test, variable) = (self.evaluate(condition)?, self.out.register(Kind::Any, self.out.block.id, true));
        for (test, side) in [(test, yes), (self.out.define(Op::Not(test))?, no)] {
            self.under(test, |this| {
                this.expression(side).and_then(|it| this.assign(Value::Variable(variable), it, false))
            })?;
        }
        self.read(Value::Variable(variable))
    }
}
