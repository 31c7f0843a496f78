//! Symbolic values. A shared reference is the value that it refers to, since that cannot change while it lives.

use alloc::rc::Rc;
use alloc::vec::Vec;

use super::{Inliner, Outcome};
use crate::kernel::ir::{Builder, Id, Op, Ty};
use crate::kernel::source::{Function, Syntax};
use crate::tangent::form::Form;

#[derive(Clone)]
pub(super) enum Value {
    /// That of a variable before its first assignment, of a path that no item finishes, or of the payload of a `None`.
    Never,
    /// A text, or the payload of an `Err`.
    Unreadable,
    Number(Id),
    /// A tuple or an array, or a struct of this form.
    Parts(Option<&'static Form>, Rc<[Value]>),
    /// The same, still in a shared port.
    Stored(Stored),
    Slice(Rc<Slice>),
    /// A `&mut`.
    Ref(Place),
    Closure(Rc<Closure>),
}

#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub(super) port: usize,
    pub(super) form: &'static Form,
    /// Where it starts, in the three units of [`Form::extent`].
    pub(super) address: [Id; 3],
    pub(super) varies: bool,
}

/// A cell, and the positions of fields and elements that lead into it.
#[derive(Clone, PartialEq)]
pub(super) struct Place {
    pub(super) cell: usize,
    pub(super) path: Vec<Id>,
}

#[derive(Clone)]
pub(super) struct Slice {
    pub(super) of: Sequence,
    pub(super) start: Id,
    pub(super) len: Id,
}

#[derive(Clone)]
pub(super) enum Sequence {
    /// By its first element.
    Stored(Stored),
    Array(Value),
    /// The array in a place that can be written to.
    Place(Place),
}

pub(super) struct Closure {
    /// The function whose sites it uses.
    pub(super) function: Rc<Function>,
    pub(super) syntax: Syntax,
    /// Its first arguments.
    pub(super) captures: Vec<Value>,
}

impl Value {
    pub(super) fn unit() -> Value {
        Value::tuple([])
    }

    pub(super) fn tuple(parts: impl Into<Rc<[Value]>>) -> Value {
        Value::Parts(None, parts.into())
    }

    pub(super) fn slice(of: Sequence, start: Id, len: Id) -> Value {
        Value::Slice(Rc::new(Slice { of, start, len }))
    }

    /// Whether both are copies of one value.
    pub(super) fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Never, Value::Never) | (Value::Unreadable, Value::Unreadable) => true,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Parts(_, a), Value::Parts(_, b)) => Rc::ptr_eq(a, b),
            (Value::Stored(a), Value::Stored(b)) => a.is_like(b) && a.address == b.address,
            (Value::Slice(a), Value::Slice(b)) => Rc::ptr_eq(a, b),
            (Value::Ref(a), Value::Ref(b)) => a == b,
            (Value::Closure(a), Value::Closure(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub(super) fn is_struct(&self) -> bool {
        match self {
            Value::Parts(form, _) => form.is_some() && !self.is_variant(),
            Value::Stored(stored) => matches!(stored.form, Form::Record { name, .. } if !name.is_empty()),
            _ => false,
        }
    }

    pub(super) fn holds_struct(&self) -> bool {
        fn in_form(form: &Form) -> bool {
            match form {
                Form::Array { element, .. } => in_form(element),
                Form::Record { name, fields, .. } => !name.is_empty() || fields.iter().any(|it| in_form(it.form)),
                _ => false,
            }
        }
        match self {
            Value::Parts(_, parts) => self.is_struct() || parts.iter().any(Value::holds_struct),
            Value::Stored(stored) => in_form(stored.form),
            _ => false,
        }
    }
}

impl Stored {
    fn is_like(&self, other: &Stored) -> bool {
        self.port == other.port && core::ptr::eq(self.form, other.form) && self.varies == other.varies
    }
}

type Join<'a> = &'a mut dyn FnMut(&mut Builder, Id, Id) -> Id;

impl Inliner {
    /// A value of `form`, with its numbers from `number`.
    pub(super) fn build(&mut self, form: &'static Form, number: &mut dyn FnMut(&mut Builder, Ty) -> Id) -> Value {
        match *form {
            Form::Number(ty) => Value::Number(number(&mut self.builder, ty)),
            Form::Array { element, len, .. } => {
                Value::Parts(None, (0..len).map(|_| self.build(element, number)).collect())
            }
            Form::Record { name, fields, .. } => Value::Parts(
                (!name.is_empty()).then_some(form),
                fields.iter().map(|field| self.build(field.form, number)).collect(),
            ),
            Form::Refused | Form::Vector { .. } => Value::Never,
        }
    }

    /// The number that `value` is or refers to.
    pub(super) fn number(&mut self, value: Value) -> Outcome<Id> {
        let Value::Number(id) = self.referent(value)? else { return self.unsupported("this operation on no number") };
        let node = &self.builder.program[id];
        Ok(if node.op == Op::Select && node.args[0] == self.mask { node.args[1] } else { id })
    }

    /// All numbers of `value`, in order.
    pub(super) fn numbers(&mut self, value: &Value) -> Outcome<Vec<Id>> {
        let mut numbers = Vec::new();
        self.map(value, &mut |_, id| {
            numbers.push(id);
            id
        })?;
        Ok(numbers)
    }

    pub(super) fn map(&mut self, value: &Value, change: &mut dyn FnMut(&mut Builder, Id) -> Id) -> Outcome {
        self.zip(value, value, &mut |builder, id, _| change(builder, id))
    }

    /// `yes` where `condition` holds, and `no` elsewhere.
    pub(super) fn merge(&mut self, condition: Id, yes: Value, no: Value) -> Outcome {
        match (&yes, &no) {
            (Value::Never, _) => Ok(no),
            (_, Value::Never) => Ok(yes),
            _ if condition == Builder::TRUE || yes.is(&no) => Ok(yes),
            _ => self.zip(&yes, &no, &mut |builder, yes, no| builder.select(condition, yes, no)),
        }
    }

    /// `old`, if `new` has a value where that has none: with zeros there.
    pub(super) fn widened(&mut self, old: &Value, new: &Value) -> Outcome<Option<Value>> {
        Ok(match (old, new) {
            (_, Value::Never) => None,
            (Value::Never, _) => Some(self.map(new, &mut |builder, id| builder.constant(builder.ty(id), 0))?),
            (Value::Parts(form, old), Value::Parts(_, new)) if !Rc::ptr_eq(old, new) => {
                let wider =
                    old.iter().zip(&**new).map(|(old, new)| self.widened(old, new)).collect::<Outcome<Vec<_>>>()?;
                let is_wider = wider.iter().any(Option::is_some);
                let parts = wider.into_iter().zip(&**old).map(|(wider, old)| wider.unwrap_or_else(|| old.clone()));
                is_wider.then(|| Value::Parts(*form, parts.collect()))
            }
            _ => None,
        })
    }

    /// Joins two values of one type, number by number.
    pub(super) fn zip(&mut self, a: &Value, b: &Value, join: Join) -> Outcome {
        Ok(match (a, b) {
            (Value::Number(a), Value::Number(b)) => Value::Number(join(&mut self.builder, *a, *b)),
            (Value::Never, Value::Never) => Value::Never,
            (Value::Never, only) | (only, Value::Never) => self.zip(only, only, join)?,
            (Value::Parts(..) | Value::Stored(_), Value::Parts(..) | Value::Stored(_)) => {
                let ((form, a), (_, b)) = (self.parts(a)?, self.parts(b)?);
                if a.len() != b.len() {
                    return self.unsupported("a choice between arrays of different lengths");
                }
                Value::Parts(form, a.iter().zip(&*b).map(|(a, b)| self.zip(a, b, join)).collect::<Outcome<_>>()?)
            }
            (Value::Slice(a), Value::Slice(b)) => {
                let of = match (&a.of, &b.of) {
                    (Sequence::Stored(a), Sequence::Stored(b)) if a.is_like(b) => {
                        let address = [0, 1, 2].map(|unit| join(&mut self.builder, a.address[unit], b.address[unit]));
                        Sequence::Stored(Stored { address, ..*a })
                    }
                    (Sequence::Array(a), Sequence::Array(b)) => Sequence::Array(self.zip(a, b, join)?),
                    (Sequence::Place(a), Sequence::Place(b)) if a == b => Sequence::Place(a.clone()),
                    _ => return self.unsupported("a choice between slices of different parameters or variables"),
                };
                Value::slice(of, join(&mut self.builder, a.start, b.start), join(&mut self.builder, a.len, b.len))
            }
            _ if a.is(b) => a.clone(),
            _ => return self.unsupported("a choice between closures or `&mut` references"),
        })
    }
}
