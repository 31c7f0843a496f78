//! The values and places of a function, while it is translated. References and the parts of literals exist only then.

use syn::Result;

use super::translate::Translator;
use crate::ir::lanes::{INDEXED, Id, Kind, Op, Stmt};
use crate::ir::{Expr, Place, Step, Subscript, Ty, Var};

#[derive(Clone)]
pub(super) enum Value {
    Register(Id),
    /// Its parts may be places too.
    Whole(Layout, Vec<Value>),
    Shared(Box<Value>),
    Exclusive(Box<Value>),

    /// The rest are places, which have to be read.
    Variable(Id),
    /// A variable that holds a reference, as the number or the sequence behind it.
    Pointer(Id),
    Element(Id, Id),
    /// The part of another place that has this key.
    Member(Box<Value>, u64),
    /// A variable of this block whose shape has yet to show.
    Declared(usize),
}

#[derive(Clone, PartialEq)]
pub(super) enum Layout {
    Tuple,
    Array,
    /// A struct with these keys.
    Record(Vec<u64>),
}

pub(super) const UNIT: Value = Value::Whole(Layout::Tuple, Vec::new());

/// The most elements of an array that have a register each.
pub(super) const LONGEST_ARRAY: usize = 9;

impl Layout {
    fn keys(&self, count: usize) -> Vec<u64> {
        match self {
            Layout::Record(keys) => keys.clone(),
            Layout::Tuple => (0..count as u64).collect(),
            Layout::Array => (INDEXED..INDEXED + count as u64).collect(),
        }
    }
}

impl Value {
    pub(super) fn tuple(parts: impl IntoIterator<Item = Value>) -> Value {
        Value::Whole(Layout::Tuple, parts.into_iter().collect())
    }

    /// Whether it is a variable or a part of one.
    pub(super) fn is_variable(&self) -> bool {
        match self {
            Value::Whole(_, parts) => parts.iter().any(Value::is_variable),
            Value::Member(whole, _) => whole.is_variable(),
            other => matches!(other, Value::Variable(_) | Value::Pointer(_)),
        }
    }
}

impl Translator<'_> {
    /// What is at `place` now.
    pub(super) fn read(&mut self, place: Value) -> Result<Value> {
        Ok(match place {
            Value::Variable(id) => Value::Register(self.out.define(Op::Copy(id))?),
            Value::Pointer(id) => Value::Shared(Box::new(self.read(Value::Variable(id))?)),
            Value::Element(sequence, position) => {
                let element = match self.out.literal(position) {
                    Some(position) => self.out.get(sequence, INDEXED | position as u64),
                    None => self.out.define(Op::Load(sequence, position)),
                };
                self.element_of(sequence, element?)?
            }
            Value::Member(whole, key) => {
                let whole = self.register(*whole)?;
                self.out.get(whole, key).and_then(|part| self.element_of(whole, part))?
            }
            Value::Whole(layout, parts) => {
                Value::Whole(layout, parts.into_iter().map(|it| self.read(it)).collect::<Result<_>>()?)
            }
            Value::Declared(_) => return self.out.lacks("a variable that is never assigned"),
            value => value,
        })
    }

    /// Notes that `id` seems to have the type `ty`, whose arrays have these `lens`.
    pub(super) fn suggest(&mut self, id: Id, ty: &Ty, lens: &[usize]) -> Result<()> {
        self.types.insert(id, (ty.peeled().clone(), lens.to_vec()));
        let kind = match ty.peeled() {
            Ty::Real => Kind::Real,
            Ty::Slice(_) | Ty::Vec(_) => Kind::Sequence,
            _ => Kind::Any,
        };
        self.out.require(id, kind).map(drop)
    }

    fn element_of(&mut self, whole: Id, element: Id) -> Result<Value> {
        if let Some((ty, lens)) = self.types.get(&whole).cloned()
            && let Some(own) = ty.element()
        {
            self.suggest(
                element,
                own,
                if matches!(ty, Ty::Array(_)) { lens.get(1..).unwrap_or_default() } else { &[] },
            )?;
        }
        Ok(Value::Register(element))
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

    /// One register with what `value` is, or refers to.
    pub(super) fn register(&mut self, value: Value) -> Result<Id> {
        let (place, behind) = self.peel(value)?;
        // That would be a copy.
        if matches!(place, Value::Whole(..)) && (behind == Some(true) || place.is_variable()) {
            return self.out.lacks("a tuple or an array that changes through a reference or an index");
        }
        match self.read(place)? {
            Value::Register(id) => Ok(id),
            Value::Whole(layout, parts) => {
                let parts = parts.into_iter().map(|part| self.register(part)).collect::<Result<Vec<_>>>()?;
                let whole = self.out.frozen_join(layout.keys(parts.len()), parts)?;
                Ok(whole).inspect(|id| _ = layout != Layout::Array && self.out.suspect_record(*id))
            }
            _ => self.out.lacks("this reference"),
        }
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

    /// The length of what is at `place`.
    pub(super) fn len(&mut self, place: Value) -> Result<Id> {
        let sequence = match self.peel(place)?.0 {
            Value::Whole(Layout::Array, elements) => return self.out.integer(elements.len()),
            other => self.sequence(other)?,
        };
        match self.types.get(&sequence) {
            Some((Ty::Array(_), lens)) if let [len, ..] = lens[..] => self.out.integer(len),
            _ => self.out.define(Op::Len(sequence)),
        }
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
                (Step::Deref { .. }, Value::Whole(Layout::Record(_), _)) => return self.out.lacks("a `Deref`"),
                (_, other) => self.peel(other)?,
            };
            found = match (step, whole) {
                (Step::Field { key, .. }, Value::Whole(layout, mut parts)) => {
                    let Some(at) = layout.keys(parts.len()).iter().position(|own| [*key, INDEXED | key].contains(own))
                    else {
                        return self.out.lacks("a `Deref`");
                    };
                    parts.swap_remove(at)
                }
                (Step::Field { key, .. }, whole) => Value::Member(Box::new(whole), *key),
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
        let mut from_end = |count: usize| {
            let (len, count) = (self.len(whole.clone())?, self.out.integer(count)?);
            self.out.define(Op::Arithmetic("sub", len, count))
        };
        let (start, end) = match index {
            Subscript::Standard(_) => return Ok(whole),
            Subscript::FromEnd(count) => return from_end(*count).and_then(|at| self.element(whole, at)),
            Subscript::Between(before, after) => {
                from_end(*after).and_then(|end| Ok((self.out.integer(*before)?, Some(end))))?
            }
            Subscript::Position(at) | Subscript::Other(at) => {
                return self.operand(at).and_then(|at| self.element(whole, at));
            }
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
        if let (Value::Whole(Layout::Array, all), Some(start)) = (&whole, self.out.literal(start))
            && let Some(part) =
                end.map_or(Some(all.len()), |end| self.out.literal(end)).and_then(|end| all.get(start..end))
        {
            return Ok(Value::Whole(Layout::Array, part.to_vec()));
        }
        self.sequence(whole).and_then(|whole| self.part(whole, start, end)).map(Value::Register)
    }

    fn element(&mut self, whole: Value, position: Id) -> Result<Value> {
        Ok(match (whole, self.out.literal(position)) {
            (Value::Whole(Layout::Array, mut all), Some(at)) if at < all.len() => all.swap_remove(at),
            (whole @ Value::Member(..), Some(at)) if whole.is_variable() => {
                Value::Member(Box::new(whole), INDEXED | at as u64)
            }
            (whole, _) => Value::Element(self.sequence(whole)?, position),
        })
    }

    /// [`Self::register`] for what is indexed. A tuple struct with an `Index` of its own must not pass for an array.
    pub(super) fn sequence(&mut self, value: Value) -> Result<Id> {
        match self.peel(value.clone())?.0 {
            Value::Whole(Layout::Record(_), _) => self.out.lacks("an index or a method of the user's own"),
            _ => self.register(value),
        }
    }

    pub(super) fn part(&mut self, whole: Id, start: Id, end: Option<Id>) -> Result<Id> {
        // `&x[start..][..len]` is one part, which all lanes have one length for.
        let op = match (self.out.definition(whole), end) {
            (Some(&Op::Part(outer, first, None)), Some(end)) if self.out.program[whole].home == self.out.block.id => {
                self.optional.insert(whole);
                let start = if self.out.literal(start) == Some(0) { first } else { self.binary("+", first, start)? };
                Op::Part(outer, start, Some(self.binary("+", first, end)?))
            }
            _ => Op::Part(whole, start, end),
        };
        let part = self.out.define(op)?;
        self.out.frozen.extend(self.out.frozen.contains(&whole).then_some(part));
        if let Some(element) = self.types.get(&whole).and_then(|(ty, _)| ty.element()) {
            self.suggest(part, &Ty::Slice(Box::new(element.clone())), &[])?;
        }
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
            Value::Register(id) if needs_copy(self, id) && !self.out.is_number(id) => {
                Value::Register(self.out.define(Op::Duplicate(id, None))?)
            }
            Value::Whole(layout, parts) => {
                Value::Whole(layout, parts.into_iter().map(|part| self.owned(part, needs_copy)).collect::<Result<_>>()?)
            }
            other => other,
        })
    }

    /// Variables of the block `home` that can hold `value`.
    pub(super) fn variable_like(&mut self, value: &Value, home: usize) -> Value {
        match value {
            Value::Whole(layout, parts) => {
                Value::Whole(layout.clone(), parts.iter().map(|part| self.variable_like(part, home)).collect())
            }
            Value::Shared(_) | Value::Exclusive(_) => Value::Pointer(self.out.register(Kind::Any, home, true)),
            _ => Value::Variable(self.out.register(Kind::Any, home, true)),
        }
    }

    /// `place = value`, or `+=` if it `adds`.
    pub(super) fn assign(&mut self, place: Value, value: Value, adds: bool) -> Result<()> {
        let stmt = match (place, value) {
            (Value::Whole(layout, places), whole) if !adds => {
                let keys = layout.keys(places.len());
                let mut part = |key: u64| match &whole {
                    Value::Whole(own, parts) => match own.keys(parts.len()).iter().position(|own| *own == key) {
                        Some(at) if parts.len() == keys.len() => Ok(parts[at].clone()),
                        _ => self.out.lacks("this assignment"),
                    },
                    other => self.read(Value::Member(Box::new(other.clone()), key)),
                };
                let parts = keys.iter().map(|key| part(*key)).collect::<Result<Vec<_>>>()?;
                return places.into_iter().zip(parts).try_for_each(|(place, part)| self.assign(place, part, adds));
            }
            (Value::Variable(variable) | Value::Pointer(variable), value) => {
                Stmt::Assign { variable, value: self.register(value)?, adds }
            }
            (Value::Element(sequence, position), value) => {
                Stmt::Store { sequence, position, value: self.register(value)?, adds }
            }
            (Value::Member(whole, key), value) => return self.assign_member(*whole, key, value, adds),
            (Value::Register(to), value) if !adds => Stmt::Overwrite { to, from: self.register(value)? },
            _ => return self.out.lacks("a change of a number from outside, other than the one total"),
        };
        self.out.push(stmt)
    }

    fn assign_member(&mut self, whole: Value, key: u64, value: Value, adds: bool) -> Result<()> {
        let (old, mut part) = (self.register(whole.clone())?, self.register(value)?);
        if key < 2 * INDEXED && (self.out.kind(old) == Kind::Sequence || !whole.is_variable()) {
            let position = self.out.integer((key & !INDEXED) as usize)?;
            return self.assign(Value::Element(old, position), Value::Register(part), adds);
        } else if !whole.is_variable() {
            return self.out.lacks("a change of a struct from outside");
        } else if adds {
            part = self.out.get(old, key).and_then(|before| self.binary("+", before, part))?;
        }
        let new = self.out.define(Op::Set(old, key, part))?;
        self.assign(whole, Value::Register(new), false)
    }

    /// An array of these `elements`.
    pub(super) fn array(&mut self, elements: Vec<Value>) -> Result<Value> {
        match self.splits_arrays && (1..=LONGEST_ARRAY).contains(&elements.len()) {
            true => Ok(Value::Whole(Layout::Array, elements)),
            false => self.vector(elements),
        }
    }

    /// The same in memory.
    pub(super) fn vector(&mut self, elements: Vec<Value>) -> Result<Value> {
        let elements = elements.into_iter().map(|it| self.register(it).and_then(|id| self.out.require(id, Kind::Real)));
        let elements: Vec<Id> = elements.collect::<Result<_>>()?;
        let vector = self.out.define(Op::Join(Layout::Array.keys(elements.len()), elements))?;
        self.out.require(vector, Kind::Sequence).map(Value::Register)
    }
}
