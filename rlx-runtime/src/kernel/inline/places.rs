//! Variables, fields, elements and references.

use alloc::rc::Rc;
use alloc::vec::Vec;

use super::value::{Place, Sequence, Slice, Stored, Value};
use super::{Cell, Inliner, Outcome, Stop};
use crate::kernel::ir::{Binary, Builder, Comparison, Id, Op, Ty};
use crate::kernel::source::Syntax;
use crate::tangent::form::Form;

/// What a place expression stands for.
#[derive(Clone)]
pub(super) enum Location {
    Place(Place),
    /// A slice, or what a shared reference leads to.
    Value(Value),
}

impl Location {
    /// A `&mut` to it. Nothing is written to what is no place, so that stands for itself.
    pub(super) fn lent(self) -> Value {
        match self {
            Location::Place(place) => Value::Ref(place),
            Location::Value(value) => value,
        }
    }
}

const OUT_OF_BOUNDS: &str = "an index is out of bounds";

impl Inliner {
    pub(super) fn new_cell(&mut self, value: Value) -> usize {
        self.cells.push(Cell { is_deferred: matches!(value, Value::Never), value, mask: self.mask });
        self.cells.len() - 1
    }

    pub(super) fn new_variable(&mut self, value: Value) -> Location {
        Location::Place(Place { cell: self.new_cell(value), path: Vec::new() })
    }

    pub(super) fn index(&mut self, position: usize) -> Id {
        self.builder.constant(Ty::Usize, position as u64)
    }

    pub(super) fn locate(&mut self, syntax: &Syntax) -> Outcome<Location> {
        match (syntax.head, &syntax.parts[..]) {
            ("variable", [name]) => {
                Ok(Location::Place(Place { cell: self.frame.variables[name.head], path: Vec::new() }))
            }
            ("deref", [reference]) => Ok(match self.value(reference)? {
                Value::Ref(place) => Location::Place(place),
                value => Location::Value(value),
            }),
            ("field", [owner, name]) => {
                let owner = self.locate(owner)?;
                self.field(owner, name.key())
            }
            ("index", [owner, index, checks]) => {
                let (slice, is_checked) = (self.locate(owner).and_then(|it| self.as_slice(it))?, checks.head == "true");
                if let ("range", [start, end, is_closed]) = (index.head, &index.parts[..]) {
                    let [zero, extra] = [0, usize::from(is_closed.head == "true")].map(|number| self.index(number));
                    let start = start.given().map_or(Ok(zero), |start| self.number_of(start))?;
                    let end = end.given().map_or(Ok(slice.len), |end| self.number_of(end))?;
                    let end = if extra == zero { end } else { self.operator("add", &[end, extra])? };
                    return self.subslice(&slice, start, end, is_checked).map(Location::Value);
                }
                let index = self.number_of(index)?;
                if is_checked { self.checked_element(&slice, index) } else { self.slice_element(&slice, index) }
            }
            _ => self.value(syntax).map(Location::Value),
        }
    }

    /// Follows all references.
    pub(super) fn peel(&mut self, location: Location) -> Outcome<(Location, Value)> {
        match self.read(&location)? {
            Value::Ref(place) => self.peel(Location::Place(place)),
            value => Ok((location, value)),
        }
    }

    pub(super) fn referent(&mut self, value: Value) -> Outcome {
        Ok(self.peel(Location::Value(value))?.1)
    }

    /// `value` as a shared reference has it.
    pub(super) fn shared(&mut self, value: Value) -> Outcome {
        Ok(match self.referent(value)? {
            Value::Slice(ref slice) if let Sequence::Place(place) = &slice.of => {
                Value::slice(Sequence::Array(self.read(&Location::Place(place.clone()))?), slice.start, slice.len)
            }
            value => value,
        })
    }

    fn field(&mut self, owner: Location, key: u64) -> Outcome<Location> {
        let (owner, value) = self.peel(owner)?;
        let position = match value {
            Value::Parts(Some(Form::Record { fields, .. }), _)
            | Value::Stored(Stored { form: Form::Record { fields, .. }, .. })
                if !value.is_variant() =>
            {
                fields.iter().position(|field| field.key() == key)
            }
            Value::Parts(_, parts) => usize::try_from(key).ok().filter(|position| *position < parts.len()),
            _ => None,
        };
        let Some(position) = position else { return self.unsupported("a field of this value") };
        let position = self.index(position);
        self.step(owner, position)
    }

    fn step(&mut self, owner: Location, position: Id) -> Outcome<Location> {
        Ok(match owner {
            Location::Place(mut place) => {
                place.path.push(position);
                Location::Place(place)
            }
            Location::Value(value) => Location::Value(self.element(&value, position)?),
        })
    }

    pub(super) fn as_slice(&mut self, location: Location) -> Outcome<Slice> {
        let (location, value) = self.peel(location)?;
        let (of, len) = match (location, value) {
            (_, Value::Slice(slice)) => return Ok(Slice::clone(&slice)),
            (location, value) if let Some((_, is_some)) = value.as_optional() => {
                let of =
                    if let Location::Place(place) = location { Sequence::Place(place) } else { Sequence::Array(value) };
                return Ok(Slice { of, start: self.index(0), len: self.builder.cast(is_some, Ty::Usize) });
            }
            (Location::Place(place), Value::Parts(None, parts)) => (Sequence::Place(place), parts.len()),
            (Location::Place(place), Value::Stored(Stored { form: Form::Array { len, .. }, .. })) => {
                (Sequence::Place(place), *len)
            }
            (_, Value::Parts(None, parts)) => (Sequence::Array(Value::Parts(None, parts.clone())), parts.len()),
            (_, Value::Stored(array)) if let Form::Array { element, len, .. } = *array.form => {
                (Sequence::Stored(Stored { form: element, ..array }), len)
            }
            _ => return self.unsupported("this as an array, a slice or an iterator"),
        };
        Ok(Slice { of, start: self.index(0), len: self.index(len) })
    }

    pub(super) fn checked_element(&mut self, slice: &Slice, index: Id) -> Outcome<Location> {
        let is_inside = self.builder.compare(Comparison::Less, index, slice.len);
        self.require(is_inside, OUT_OF_BOUNDS);
        self.slice_element(slice, index)
    }

    /// The element at `index`, which is not checked.
    pub(super) fn slice_element(&mut self, slice: &Slice, index: Id) -> Outcome<Location> {
        let position = self.builder.binary(Binary::Add, slice.start, index);
        match &slice.of {
            Sequence::Stored(first) => Ok(Location::Value(self.nth(*first, position))),
            Sequence::Array(array) => self.element(array, position).map(Location::Value),
            Sequence::Place(place) => self.step(Location::Place(place.clone()), position),
        }
    }

    pub(super) fn subslice(&mut self, slice: &Slice, start: Id, end: Id, is_checked: bool) -> Outcome {
        for (low, high) in [(start, end), (end, slice.len)].into_iter().filter(|_| is_checked) {
            let is_ordered = self.builder.compare(Comparison::LessOrEqual, low, high);
            self.require(is_ordered, OUT_OF_BOUNDS);
        }
        let len = self.builder.binary(Binary::Sub, end, start);
        Ok(Value::slice(slice.of.clone(), self.builder.binary(Binary::Add, slice.start, start), len))
    }

    fn nth(&mut self, first: Stored, position: Id) -> Value {
        let (position, sizes) = (self.builder.cast(position, Ty::U32), first.form.extent(self.builder.target));
        let address = [0, 1, 2].map(|unit| {
            let size = self.builder.constant(Ty::U32, sizes[unit] as u64);
            let offset = self.builder.binary(Binary::Mul, position, size);
            self.builder.binary(Binary::Add, first.address[unit], offset)
        });
        self.load(Stored { address, ..first })
    }

    /// Reads a number. Anything larger stays where it is.
    pub(super) fn load(&mut self, stored: Stored) -> Value {
        let (&Form::Number(ty), [word, tangent, column]) = (stored.form, stored.address) else {
            return Value::Stored(stored);
        };
        // One read at a fixed address serves all paths.
        let mask = if self.builder.integer_value(word).is_some() { Builder::TRUE } else { self.mask };
        let args = [word, tangent, column, mask];
        let args = if stored.varies && ty.is_real() { &args[..] } else { &args[..1] };
        Value::Number(self.builder.pure(Op::Read(stored.port), ty, args))
    }

    /// The field or element at `position`.
    pub(super) fn element(&mut self, value: &Value, position: Id) -> Outcome {
        match (value, self.builder.integer_value(position).map(|position| position as usize)) {
            (_, None) if let Some((payload, _)) = value.as_optional() => Ok(payload.clone()),
            (Value::Parts(_, parts), Some(position)) => parts.get(position).cloned().ok_or(Stop::Diverged),
            (Value::Parts(_, parts), None) => parts.iter().enumerate().try_fold(Value::Never, |other, (at, part)| {
                let at = self.index(at);
                let is_chosen = self.builder.compare(Comparison::Equal, position, at);
                self.merge(is_chosen, part.clone(), other)
            }),
            (&Value::Stored(array @ Stored { form: Form::Array { element, .. }, .. }), _) => {
                Ok(self.nth(Stored { form: element, ..array }, position))
            }
            (&Value::Stored(record @ Stored { form: Form::Record { fields, .. }, .. }), Some(position)) => {
                let before = Form::record("", &fields[..position]);
                let (sizes, field) = (before.extent(self.builder.target), &fields[position]);
                let address = [0, 1, 2].map(|unit| self.builder.offset(record.address[unit], sizes[unit] as i64));
                Ok(self.load(Stored { form: field.form, address, varies: record.varies && !field.skipped, ..record }))
            }
            (Value::Never, _) => Err(Stop::Diverged),
            _ => self.unsupported("a part of this value"),
        }
    }

    /// The form of a struct, and the fields or elements of it or of a tuple or an array.
    pub(super) fn parts(&mut self, value: &Value) -> Outcome<(Option<&'static Form>, Rc<[Value]>)> {
        let (form, len) = match value {
            Value::Parts(form, parts) => return Ok((*form, parts.clone())),
            Value::Stored(Stored { form: Form::Array { len, .. }, .. }) => (None, *len),
            Value::Stored(Stored { form: form @ Form::Record { name, fields, .. }, .. }) => {
                ((!name.is_empty()).then_some(*form), fields.len())
            }
            _ => return self.unsupported("the parts of this value"),
        };
        let parts = (0..len).map(|at| {
            let at = self.index(at);
            self.element(value, at)
        });
        Ok((form, parts.collect::<Outcome<_>>()?))
    }

    pub(super) fn read(&mut self, location: &Location) -> Outcome {
        let value = match location {
            Location::Value(value) => value.clone(),
            Location::Place(Place { cell, path }) => {
                path.iter().try_fold(self.cells[*cell].value.clone(), |owner, &at| self.element(&owner, at))?
            }
        };
        if let Value::Never = value { Err(Stop::Diverged) } else { Ok(value) }
    }

    pub(super) fn write(&mut self, location: &Location, value: Value) -> Outcome<()> {
        let Location::Place(Place { cell, path }) = location else { return self.unsupported("a write to a temporary") };
        let Cell { value: ref old, mask: declared, is_deferred } = self.cells[*cell];
        let (old, is_near) = (old.clone(), is_deferred || declared == self.mask);
        let mask = is_near.then(|| self.conditions_since(declared)).flatten().unwrap_or(self.mask);
        self.cells[*cell].value = self.replaced(old, path, value, mask)?;
        Ok(())
    }

    fn replaced(&mut self, old: Value, path: &[Id], new: Value, mask: Id) -> Outcome {
        let Some((&position, rest)) = path.split_first() else { return self.merge(mask, new, old) };
        let position = if old.is_variant() { self.index(0) } else { position };
        let (form, parts) = self.parts(&old)?;
        let parts = parts.iter().enumerate().map(|(at, part)| {
            let at = self.index(at);
            let is_chosen = self.builder.compare(Comparison::Equal, position, at);
            match self.builder.and(mask, is_chosen) {
                Builder::FALSE => Ok(part.clone()),
                mask => self.replaced(part.clone(), rest, new.clone(), mask),
            }
        });
        Ok(Value::Parts(form, parts.collect::<Outcome<_>>()?))
    }
}
