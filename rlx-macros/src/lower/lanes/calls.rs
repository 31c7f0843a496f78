//! The operators, methods and functions that lanes know.

use syn::Result;

use super::kinds::on_numbers;
use super::source::{CALLEE, FILLED, REPEATED, Site, TERM, VECTOR};
use super::translate::Translator;
use super::values::{LONGEST_ARRAY, Layout, UNIT, Value};
use crate::ir::lanes::{Exponent, Id, Kind, Op, Stmt};
use crate::ir::{Call, Callee, Expr, Ty, Var};
use crate::names::{key, real_operands};

/// The methods that change their receivers.
pub(super) const IN_PLACE: [&str; 7] =
    ["fill", "copy_from_slice", "swap", "push", "clear", "split_at_mut", "as_mut_slice"];

/// The others that lanes know, beside those of numbers and iterators.
pub(super) const OTHERS: &str = "sin_cos is_nan saturating_sub len is_empty clone to_vec as_slice split_at into_iter";

/// The name of each operator, its symbol, and the name of its compound assignment.
const ARITHMETIC: [(&str, &str, &str); 5] = [
    ("add", "+", "add_assign"),
    ("sub", "-", "sub_assign"),
    ("mul", "*", "mul_assign"),
    ("div", "/", "div_assign"),
    ("rem", "%", "rem_assign"),
];

/// The greatest exponent for which `powi` is written out.
const GREATEST_EXPONENT: i32 = 16;

/// Whether the result of `call` shares no memory.
pub(super) fn allocates(call: &Call) -> bool {
    match &call.callee {
        Callee::Function { path, .. } => [FILLED, REPEATED, VECTOR].iter().any(|name| path.is_ident(name)),
        Callee::Method { name, .. } => name == "clone" || name == "to_vec",
        _ => false,
    }
}

impl Translator<'_> {
    pub(super) fn binary(&mut self, symbol: &str, a: Id, b: Id) -> Result<Id> {
        let op = match symbol {
            _ if let Some((name, ..)) = ARITHMETIC.iter().find(|it| symbol == it.0 || symbol == it.1) => {
                Op::Arithmetic(name, a, b)
            }
            "<" => Op::Compare("lt", a, b),
            ">" => Op::Compare("lt", b, a),
            "<=" => Op::Compare("le", a, b),
            ">=" => Op::Compare("le", b, a),
            "==" => Op::Compare("eq", a, b),
            "!=" => Op::Not(self.binary("==", a, b)?),
            _ => return self.out.lacks("this operator"),
        };
        self.out.define(op)
    }

    /// `target += value` and its relatives. One that may be the user's own has a `site`.
    pub(super) fn update(&mut self, name: &str, target: Value, value: Id, site: Option<usize>) -> Result<()> {
        let (target, _) = self.peel(target)?;
        if let (Some(site), true) = (site, target.is_variable())
            && let Some((.., name)) = ARITHMETIC.iter().find(|it| it.0 == name)
            && let old = self.read(target.clone()).and_then(|old| self.register(old))?
            && !self.out.are_numbers(name, &[old, value])
        {
            self.guesses.updates.insert(site, 0);
            let new = self.out.define(Op::Operator(site, name, vec![old, value]))?;
            return self.assign(target, Value::Register(new), false);
        }
        match (name, &target) {
            ("add", _) => self.assign(target, Value::Register(value), true),
            // Only reals are stored, and `a - b` has the bits of `a + -b`.
            ("sub", Value::Element(..)) => {
                self.rule("neg", vec![value], None).and_then(|it| self.assign(target, it, true))
            }
            ("sub", _) if self.out.kind(value) == Kind::Real => {
                self.rule("neg", vec![value], None).and_then(|it| self.assign(target, it, true))
            }
            _ => {
                let old = self.register(target.clone())?;
                self.binary(name, old, value).and_then(|new| self.assign(target, Value::Register(new), false))
            }
        }
    }

    pub(super) fn rule(&mut self, name: &str, operands: Vec<Id>, exponent: Option<&Var>) -> Result<Value> {
        let exponent = exponent.map(|exponent| match Expr::from(exponent).literal() {
            Some(written) => Ok(Exponent::Written(written as i32)),
            None => self.operand(exponent).map(Exponent::Computed),
        });
        let op = match (name, &operands[..], exponent.transpose()?) {
            ("add" | "sub" | "mul" | "div" | "rem", &[a, b], _) => return self.binary(name, a, b).map(Value::Register),
            ("identity", &[only], _) => return Ok(Value::Register(only)),
            ("powi", &[base], Some(Exponent::Written(exponent @ 1..=GREATEST_EXPONENT))) => {
                return self
                    .out
                    .require(base, Kind::Real)
                    .and_then(|base| self.power(base, exponent))
                    .map(Value::Register);
            }
            ("recip", &[only], _) => Op::Arithmetic("div", self.out.define(Op::Real(1.0))?, only),
            ("min", &[a, b], _) => Op::Arithmetic("min", a, b),
            ("max", &[a, b], _) => Op::Arithmetic("max", a, b),
            ("sin" | "cos", &[angle], _) => {
                return Ok(Value::Register(self.sin_cos(angle)?[usize::from(name == "cos")]));
            }
            (_, _, exponent) if name == "neg" || real_operands(name) == Some(operands.len()) => {
                Op::Rule(name.into(), operands, exponent)
            }
            _ => return self.out.lacks(&format!("`{name}`")),
        };
        self.out.define(op).map(Value::Register)
    }

    /// The products that `powi` takes, in its order.
    fn power(&mut self, base: Id, exponent: i32) -> Result<Id> {
        let (mut square, mut product) = (base, None);
        for bit in 0..=exponent.ilog2() {
            square = if bit == 0 { base } else { self.binary("*", square, square)? };
            if exponent >> bit & 1 == 1 {
                product = Some(product.map_or(Ok(square), |product| self.binary("*", product, square))?);
            }
        }
        Ok(product.unwrap_or(base))
    }

    /// Each is the other's slope, so both are always computed.
    fn sin_cos(&mut self, of: Id) -> Result<[Id; 2]> {
        let known = self.out.block.stmts.iter().find_map(|stmt| match *stmt {
            Stmt::SinCos { sine, cosine, angle } if angle == of => Some([sine, cosine]),
            _ => None,
        });
        known.map(Ok).unwrap_or_else(|| {
            let [sine, cosine] = [(); 2].map(|()| self.out.register(Kind::Real, self.out.block.id, false));
            self.out.push(Stmt::SinCos { sine, cosine, angle: of }).map(|()| [sine, cosine])
        })
    }

    /// The arithmetic with which lowering counts items, and the like.
    pub(super) fn intrinsic(&mut self, name: &str, args: &[Expr]) -> Result<Value> {
        if name == "unreadable" {
            return Ok(UNIT);
        }
        let args = args.iter().map(|arg| self.evaluate(arg)).collect::<Result<Vec<_>>>()?;
        let op = match (name, &args[..]) {
            ("size" | "is_on", &[only]) => return Ok(Value::Register(only)),
            ("empty_sum", []) => Op::Real(-0.0),
            ("empty_product", []) => Op::Real(1.0),
            ("is_overloaded", []) => Op::Truth(false),
            ("zeros", &[len]) => Op::Allocate(len),
            ("least", &[a, b]) => Op::Arithmetic("min", a, b),
            ("surplus", &[a, b]) => Op::Arithmetic("surplus", a, b),
            ("range_item", &[start, position]) if self.out.literal(start) == Some(0) => {
                return Ok(Value::Register(position));
            }
            ("range_item", &[start, position]) => Op::Arithmetic("add", start, position),
            // A division by zero stops the lanes.
            ("positive", &[size]) => return self.binary("/", size, size).map(|_| Value::Register(size)),
            ("runs", &[count, len]) => {
                let (one, both) = (self.out.integer(1)?, self.binary("+", count, len)?);
                Op::Arithmetic("div", self.binary("-", both, one)?, len)
            }
            ("range_len", &[start, end, is_closed]) => {
                let (is_open, one) = (self.out.truth(is_closed) == Some(false), self.out.integer(1)?);
                Op::Arithmetic("surplus", if is_open { end } else { self.binary("+", end, one)? }, start)
            }
            _ => return self.out.lacks("an `Option`, an order, or this adaptor"),
        };
        self.out.define(op).map(Value::Register)
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<Value> {
        let args: Vec<&Var> = call.args.iter().map(|(arg, _)| arg).collect();
        match (&call.callee, &args[..]) {
            _ if !call.callbacks.is_empty() => self.out.lacks("a closure that is passed on"),
            (Callee::Operator(operator), _) => self.operator(*operator, &args, &call.result),
            (Callee::Method { receiver, name, .. }, _) => {
                let receiver = self.locate(receiver)?;
                self.method(&name.to_string(), receiver, &args)
            }
            (Callee::Builtin("panic"), _) => self.out.push(Stmt::Fail).map(|()| UNIT),
            (Callee::Builtin("push"), [vector, value]) => {
                self.variable(vector).and_then(|vector| self.method("push", (vector, None), &[value]))
            }
            (Callee::Function { path, .. }, _) if let Some(name) = path.get_ident() => {
                let name = name.to_string();
                match (name.strip_prefix(CALLEE).and_then(|site| site.parse().ok()), &args[..]) {
                    (Some(site), _) => self.call_at(site, &args, &call.result),
                    (_, [term]) if name == TERM => {
                        self.operand(term).and_then(|it| self.out.push(Stmt::Term(it))).map(|()| UNIT)
                    }
                    (_, [elements]) if name == VECTOR => match self.variable(elements)? {
                        Value::Whole(_, elements) => self.vector(elements),
                        other => Ok(other),
                    },
                    (_, [value, len]) if name == FILLED || name == REPEATED => {
                        let (value, len) = (self.variable(value)?, self.operand(len)?);
                        if let (Some(len @ 1..=LONGEST_ARRAY), true) =
                            (self.out.literal(len), name == REPEATED && self.splits_arrays)
                        {
                            return self.array(vec![value; len]);
                        }
                        let (value, sequence) = (self.register(value)?, self.out.define(Op::Allocate(len))?);
                        self.fill(sequence, value).map(|()| Value::Register(sequence))
                    }
                    _ => self.out.lacks("this function"),
                }
            }
            _ => self.out.lacks("this function"),
        }
    }

    /// A call of the user's function or method.
    fn call_at(&mut self, site: usize, args: &[&Var], result: &Var) -> Result<Value> {
        let is_method = matches!(self.source.sites.get(&site), Some(Site::Method));
        let mut values = args.iter().map(|arg| self.variable(arg)).collect::<Result<Vec<_>>>()?;
        let lends = |value: &Value| matches!(value, Value::Exclusive(_));
        // A call for no result is taken to change the one record that it is lent, or else its receiver.
        let lent: Vec<usize> = (usize::from(is_method)..values.len()).filter(|at| lends(&values[*at])).collect();
        let (position, changed) = match lent[..] {
            _ if self.uses.contains_key(&result.slot) => (0, None),
            [] if is_method => (0, self.lent.get(&args[0].slot).cloned()),
            [only] => (only, Some(values[only].clone())),
            _ => (0, None),
        };
        let updated =
            changed.map(|changed| self.peel(changed)).transpose()?.map(|(place, _)| place).filter(
                |place| match place {
                    Value::Variable(id) => is_method && position == 0 || self.out.is_record(*id),
                    Value::Whole(layout, _) => *layout != Layout::Array && place.is_variable(),
                    other => other.is_variable(),
                },
            );
        if let Some(place) = &updated {
            values[position] = self.read(place.clone())?;
            self.guesses.updates.insert(site, position);
        }
        let mut operands = Vec::new();
        for value in values {
            let (may_change, id) = (self.peel(value.clone())?.1 == Some(true), self.register(value)?);
            operands.push(
                self.out.require(
                    id,
                    if may_change && !self.out.frozen.contains(&id) { Kind::Sequence } else { Kind::Any },
                )?,
            );
        }
        if is_method && !self.out.reaches(&operands) {
            return self.out.lacks("a method that no derivative reaches");
        } else if is_method {
            self.out.suspect_record(operands[0]);
        }
        let id = self.out.define(Op::Call(site, operands))?;
        if matches!(self.source.sites.get(&site), Some(Site::Constructor(_))) {
            self.out.suspect_record(id);
        }
        let value = Value::Register(id);
        updated.map_or(Ok(value.clone()), |place| self.assign(place, value, false).map(|()| UNIT))
    }

    fn operator(&mut self, operator: u64, args: &[&Var], result: &Var) -> Result<Value> {
        let (is, site) = (|name: &str| operator == key(name), result.site.get());
        let name = ARITHMETIC.iter().map(|it| it.0).chain(["neg"]).find(|name| is(name));
        let op = match args {
            [target, value] if let Some((name, ..)) = ARITHMETIC.iter().find(|it| is(it.2)) => {
                let (target, value) = (self.variable(target)?, self.operand(value)?);
                return self.update(name, target, value, site).map(|()| UNIT);
            }
            _ if let Some(name) = name => {
                let operands = args.iter().map(|arg| self.operand(arg)).collect::<Result<Vec<_>>>()?;
                match site.filter(|_| !self.out.are_numbers(name, &operands)) {
                    Some(site) => Op::Operator(site, name, operands),
                    None => on_numbers(name, &operands),
                }
            }
            [only] if is("not") => Op::Not(self.operand(only)?),
            [only] if is("from") && result.ty() == Ty::Real => Op::Convert(self.operand(only)?),
            [only] if is("scalar") || is("from") && result.ty() == Ty::Discrete => {
                let kind = if is("scalar") { Kind::Number } else { Kind::Integer };
                return self.operand(only).and_then(|it| self.out.require(it, kind)).map(Value::Register);
            }
            _ => return self.out.lacks("this operator or conversion"),
        };
        self.out.define(op).map(Value::Register)
    }

    fn fill(&mut self, sequence: Id, value: Id) -> Result<()> {
        let len = self.out.define(Op::Len(sequence))?;
        self.repeat((Some(len), Vec::new()), |this, position| {
            this.out.push(Stmt::Store { sequence, position, value, adds: false })
        })
    }

    /// The `receiver` is what [`Self::locate`] has found.
    fn method(&mut self, name: &str, (receiver, behind): (Value, Option<bool>), args: &[&Var]) -> Result<Value> {
        let (place, references) = self.peel(receiver)?;
        match (name, &place, args) {
            ("len", _, []) => return self.len(place).map(Value::Register),
            (_, Value::Whole(..), _) if IN_PLACE.contains(&name) => return self.out.lacks("a change of a whole array"),
            _ => {}
        }
        let own = self.read(place.clone()).and_then(|own| self.sequence(own))?;
        if real_operands(name) == Some(args.len() + usize::from(name != "powi")) {
            // An input may be a reference too.
            if references.or(behind).is_some() || self.out.frozen.contains(&own) {
                self.guesses.methods.insert(name.to_owned());
            }
            let others = args.iter().filter(|_| name != "powi").map(|arg| self.operand(arg));
            let operands = [Ok(own)].into_iter().chain(others).collect::<Result<_>>()?;
            return self.rule(name, operands, args.first().copied().filter(|_| name == "powi"));
        }
        let operands = args.iter().map(|arg| self.operand(arg)).collect::<Result<Vec<_>>>()?;
        let lent = |part| if name.contains("mut") { Value::Exclusive(part) } else { Value::Shared(part) };
        let op = match (name, &operands[..], &place) {
            ("sin_cos", [], _) => return Ok(Value::tuple(self.sin_cos(own)?.map(Value::Register))),
            ("is_nan", [], _) => Op::Not(self.out.require(own, Kind::Real).and_then(|it| self.binary("==", it, it))?),
            ("saturating_sub", &[other], _) => Op::Arithmetic("surplus", self.out.require(own, Kind::Integer)?, other),

            ("is_empty", [], _) => Op::Compare("eq", self.out.define(Op::Len(own))?, self.out.integer(0)?),
            ("clone", [], _) => {
                self.out.clones.push(own);
                Op::Duplicate(own, None)
            }
            ("to_vec", [], _) => Op::Duplicate(self.out.require(own, Kind::Sequence)?, None),
            ("as_slice" | "as_mut_slice", [], _) => return Ok(lent(Box::new(Value::Register(own)))),
            ("split_at" | "split_at_mut", &[middle], _) => {
                let start = self.out.integer(0)?;
                let parts = [self.part(own, start, Some(middle))?, self.part(own, middle, None)?];
                return Ok(Value::tuple(parts.map(|part| lent(Box::new(Value::Register(part))))));
            }
            ("fill", &[value], _) => return self.fill(own, value).map(|()| UNIT),
            ("copy_from_slice", &[from], _) => return self.out.push(Stmt::Overwrite { to: own, from }).map(|()| UNIT),
            ("swap", &[a, b], _) => {
                let places = Value::tuple([a, b].map(|at| Value::Element(own, at)));
                let values = self.read(Value::tuple([b, a].map(|at| Value::Element(own, at))))?;
                return self.assign(places, values, false).map(|()| UNIT);
            }
            ("clear", [], Value::Variable(_)) => {
                let empty = self.out.integer(0).and_then(|len| self.out.define(Op::Resized(own, len)))?;
                return self.assign(place, Value::Register(empty), false).map(|()| UNIT);
            }
            ("push", &[value], Value::Variable(_)) => return self.append(place, own, value).map(|()| UNIT),
            _ => return self.out.lacks(&format!("the method `{name}` on this value")),
        };
        self.out.define(op).map(Value::Register)
    }

    /// Pushes `value` to the vector `old`, which is in `variable`.
    fn append(&mut self, variable: Value, old: Id, value: Id) -> Result<()> {
        let (position, one, is_full) =
            (self.out.define(Op::Len(old))?, self.out.integer(1)?, self.out.define(Op::IsFull(old))?);
        let len = self.binary("+", position, one)?;
        self.under(is_full, |this| {
            let room = this.binary("+", len, len)?;
            let moved = this.out.define(Op::Duplicate(old, Some(room)))?;
            this.assign(variable.clone(), Value::Register(moved), false)
        })?;
        let sequence = self.register(variable.clone()).and_then(|roomy| self.out.define(Op::Resized(roomy, len)))?;
        self.assign(variable, Value::Register(sequence), false)?;
        self.out.push(Stmt::Store { sequence, position, value, adds: false })
    }
}
