//! The values and places of a function, while it is translated. Tuples and references exist only then.

use syn::Result;

use super::translate::Translator;
use crate::ir::lanes::{Id, Kind, Op, Stmt};
use crate::ir::{Expr, Place, Step, Subscript, Var};

#[derive(Clone)]
pub(super) enum Value {
    Register(Id),
    Tuple(Vec<Value>),
    Shared(Box<Value>),
    Exclusive(Box<Value>),

    /// The rest are places, which have to be read.
    Variable(Id),
    /// A variable that holds a reference, as the number or the sequence behind it.
    Pointer(Id),
    Element(Id, Id),
    /// A variable of this block whose shape has yet to show.
    Declared(usize),
}

pub(super) const UNIT: Value = Value::Tuple(Vec::new());

/// The keys of named fields are hashes.
const POSITIONS: u64 = 64;

impl Translator {
    /// What is at `place` now.
    pub(super) fn read(&mut self, place: Value) -> Result<Value> {
        Ok(match place {
            Value::Variable(id) => Value::Register(self.out.define(Op::Copy(id))?),
            Value::Pointer(id) => Value::Shared(Box::new(self.read(Value::Variable(id))?)),
            Value::Element(sequence, position) => Value::Register(self.out.define(Op::Load(sequence, position))?),
            Value::Tuple(parts) => Value::Tuple(parts.into_iter().map(|it| self.read(it)).collect::<Result<_>>()?),
            Value::Declared(_) => return self.out.lacks("a variable that is never assigned"),
            value => value,
        })
    }

    /// The place behind all references, and whether one is exclusive, if there are any.
    pub(super) fn peel(&mut self, mut place: Value) -> Result<(Value, Option<bool>)> {
        let mut behind = None;
        loop {
            let is_exclusive = matches!(place, Value::Exclusive(_) | Value::Pointer(_));
            place = match place {
                Value::Shared(target) | Value::Exclusive(target) => *target,
                Value::Pointer(id) => self.read(Value::Variable(id))?,
                other => return Ok((other, behind)),
            };
            behind = Some(is_exclusive && behind != Some(false));
        }
    }

    /// The number or the sequence that `value` is, or refers to.
    pub(super) fn register(&mut self, value: Value) -> Result<Id> {
        let (place, _) = self.peel(value)?;
        if let Value::Register(id) = self.read(place)? { Ok(id) } else { self.out.lacks("a tuple here") }
    }

    pub(super) fn variable(&mut self, var: &Var) -> Result<Value> {
        match (&var.inline, self.variables.get(&var.slot)) {
            (Some(expr), _) => self.expression(expr),
            (_, Some(place)) => self.read(place.clone()),
            _ => self.out.lacks("this value"),
        }
    }

    pub(super) fn operand(&mut self, var: &Var) -> Result<Id> {
        self.variable(var).and_then(|value| self.register(value))
    }

    /// Also tells, like [`Self::peel`], about the references that Rust goes through on its own after all written steps.
    pub(super) fn locate(&mut self, place: &Place) -> Result<(Value, Option<bool>)> {
        let mut found = match (&place.root.inline, self.variables.get(&place.root.slot)) {
            (Some(Expr::Place(inner)), _) => self.locate(inner)?.0,
            (None, Some(place)) => place.clone(),
            _ => self.variable(&place.root)?,
        };
        let mut behind = None;
        for step in &place.steps {
            let (whole, own) = match (step, found) {
                (Step::Deref { .. }, Value::Shared(target)) => (*target, Some(false)),
                (Step::Deref { .. }, Value::Exclusive(target)) => (*target, Some(true)),
                (_, other) => self.peel(other)?,
            };
            found = match (step, whole) {
                (Step::Field { variant: 0, key, .. }, Value::Tuple(mut parts)) if *key < parts.len() as u64 => {
                    parts.swap_remove(*key as usize)
                }
                (Step::Field { variant: 0, key, .. }, whole) if *key < POSITIONS => {
                    Value::Element(self.register(whole)?, self.out.integer(*key as usize)?)
                }
                (Step::Field { .. }, _) => return self.out.lacks("a struct or an enum"),
                (Step::Index { index, .. }, whole) => self.index(whole, index)?,
                (_, whole) => whole,
            };
            let is_range = matches!(step, Step::Index { index: Subscript::Range { .. }, .. });
            behind = match (step.is_written(), own) {
                (true, _) if !is_range => None,
                (_, Some(is_exclusive)) => Some(is_exclusive && behind != Some(false)),
                _ => behind,
            };
        }
        Ok((found, behind))
    }

    fn index(&mut self, whole: Value, index: &Subscript) -> Result<Value> {
        let whole = self.register(whole)?;
        let mut from_end = |count: usize| {
            let (len, count) = (self.out.define(Op::Len(whole))?, self.out.integer(count)?);
            self.out.define(Op::Arithmetic("sub", len, count))
        };
        let (start, end) = match index {
            Subscript::Standard => return Ok(Value::Register(whole)),
            Subscript::FromEnd(count) => return Ok(Value::Element(whole, from_end(*count)?)),
            Subscript::Between(before, after) => {
                from_end(*after).and_then(|end| Ok((self.out.integer(*before)?, Some(end))))?
            }
            Subscript::Position(at) | Subscript::Other(at) => return Ok(Value::Element(whole, self.operand(at)?)),
            Subscript::Range { start, end, inclusive } => {
                let start = if let Some(start) = start { self.operand(start) } else { self.out.integer(0) }?;
                let mut end = end.as_ref().map(|end| self.operand(end)).transpose()?;
                if let (Some(last), true) = (end, inclusive) {
                    let one = self.out.integer(1)?;
                    end = Some(self.out.define(Op::Arithmetic("add", last, one))?);
                }
                (start, end)
            }
        };
        self.part(whole, start, end).map(Value::Register)
    }

    pub(super) fn part(&mut self, whole: Id, start: Id, end: Option<Id>) -> Result<Id> {
        let part = self.out.define(Op::Part(whole, start, end))?;
        self.out.frozen.extend(self.out.frozen.contains(&whole).then_some(part));
        Ok(part)
    }

    /// Nothing changes behind a shared reference, so it can be read at once. That also tests its bounds.
    pub(super) fn borrow(&mut self, place: Value, is_exclusive: bool) -> Result<Value> {
        if let (Value::Element(..), true) = (&place, is_exclusive) {
            self.read(place.clone())?;
        }
        Ok(if is_exclusive { Value::Exclusive(Box::new(place)) } else { Value::Shared(Box::new(self.read(place)?)) })
    }

    /// `value` with arrays of its own, unless `needs_copy` says of one that it can be shared.
    pub(super) fn owned(&mut self, value: Value, needs_copy: fn(&Self, Id) -> bool) -> Result<Value> {
        Ok(match value {
            Value::Register(id) if needs_copy(self, id) => Value::Register(self.out.define(Op::Duplicate(id, None))?),
            Value::Tuple(parts) => {
                Value::Tuple(parts.into_iter().map(|part| self.owned(part, needs_copy)).collect::<Result<_>>()?)
            }
            other => other,
        })
    }

    /// Variables of the block `home` that can hold `value`.
    pub(super) fn variable_like(&mut self, value: &Value, home: usize) -> Value {
        match value {
            Value::Tuple(parts) => Value::Tuple(parts.iter().map(|part| self.variable_like(part, home)).collect()),
            Value::Shared(_) | Value::Exclusive(_) => Value::Pointer(self.out.register(Kind::Any, home, true)),
            _ => Value::Variable(self.out.register(Kind::Any, home, true)),
        }
    }

    /// `place = value`, or `+=` if it `adds`.
    pub(super) fn assign(&mut self, place: Value, value: Value, adds: bool) -> Result<()> {
        let stmt = match (place, value) {
            (Value::Tuple(places), Value::Tuple(parts)) if places.len() == parts.len() => {
                return places.into_iter().zip(parts).try_for_each(|(place, part)| self.assign(place, part, adds));
            }
            (Value::Variable(variable) | Value::Pointer(variable), value) => {
                Stmt::Assign { variable, value: self.register(value)?, adds }
            }
            (Value::Element(sequence, position), value) => {
                Stmt::Store { sequence, position, value: self.register(value)?, adds }
            }
            (Value::Register(to), value) if !adds => Stmt::Overwrite { to, from: self.register(value)? },
            _ => return self.out.lacks("a change of a number from outside, other than the one total"),
        };
        self.out.push(stmt)
    }

    /// An array of these reals.
    pub(super) fn array(&mut self, elements: Vec<Value>) -> Result<Value> {
        let elements = elements.into_iter().map(|it| self.register(it).and_then(|id| self.out.require(id, Kind::Real)));
        let elements = elements.collect::<Result<_>>()?;
        self.out.define(Op::Array(elements)).map(Value::Register)
    }
}
