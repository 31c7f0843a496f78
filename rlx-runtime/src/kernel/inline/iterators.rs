//! Iterators. Each has a known length, and gives the item at any position.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use super::places::Location;
use super::value::{Slice, Value};
use super::{Inliner, Outcome};
use crate::kernel::ir::{Binary, Comparison, Id, Ty};
use crate::kernel::source::Syntax;

pub(super) struct Stream {
    len: Id,
    items: Items,
}

enum Items {
    /// Integers from this one.
    Counting(Id),
    Elements(Slice),
    /// Slices like this one, whose starts are a step apart.
    Windows(Slice, Id),
    Zipped(Rc<Stream>, Rc<Stream>),
    Mapped(Rc<Stream>, Value),
    Copied(Rc<Stream>),
    Cloned(Rc<Stream>),
    /// From a first position, by a step that may wrap.
    Strided(Rc<Stream>, Id, Id),
}

fn stream(len: Id, items: Items) -> Outcome {
    Ok(Value::Stream(Rc::new(Stream { len, items })))
}

impl Inliner {
    pub(super) fn range(&mut self, start: &Syntax, end: &Syntax, is_closed: bool) -> Outcome {
        let start = self.number_of(start)?;
        let Some(end) = end.given() else { return stream(self.builder.integer(Ty::Usize, -1), Items::Counting(start)) };
        let end = self.number_of(end)?;
        let has_items = self.operator(if is_closed { "le" } else { "lt" }, &[start, end])?;
        let unsigned = match self.builder.ty(start) {
            Ty::I32 | Ty::U32 => Ty::U32,
            Ty::I64 | Ty::U64 => Ty::U64,
            Ty::Isize | Ty::Usize => Ty::Usize,
            _ => return self.unsupported("a range that is not of integers"),
        };
        let distance = self.builder.binary(Binary::Sub, end, start);
        let (distance, zero) = (self.builder.cast(distance, unsigned), self.builder.constant(unsigned, 0));
        let distance = self.builder.select(has_items, distance, zero);
        let mut len = self.convert(distance, Ty::Usize);
        if is_closed {
            let last = self.builder.cast(has_items, Ty::Usize);
            len = self.operator("add", &[len, last])?;
        }
        stream(len, Items::Counting(start))
    }

    /// `value.into_iter()`.
    pub(super) fn stream(&mut self, value: Value) -> Outcome<Rc<Stream>> {
        if let Value::Stream(stream) = value {
            return Ok(stream);
        }
        let slice = self.as_slice(Location::Value(value))?;
        Ok(Rc::new(Stream { len: slice.len, items: Items::Elements(slice) }))
    }

    pub(super) fn for_each(
        &mut self,
        stream: &Stream,
        body: &mut dyn FnMut(&mut Self, Value) -> Outcome<()>,
    ) -> Outcome {
        self.count_up(stream.len, &mut |this, at| this.item_at(stream, at).and_then(|item| body(this, item)))?;
        Ok(Value::unit())
    }

    fn item_at(&mut self, stream: &Stream, at: Id) -> Outcome {
        Ok(match &stream.items {
            Items::Counting(start) => {
                let distance = self.builder.cast(at, self.builder.ty(*start));
                Value::Number(self.builder.binary(Binary::Add, *start, distance))
            }
            Items::Elements(slice) => self.slice_element(slice, at).map(|element| self.item(element))?,
            Items::Windows(first, step) => {
                Value::slice(first.of.clone(), self.stride(first.start, *step, at), first.len)
            }
            Items::Zipped(a, b) => Value::tuple([self.item_at(a, at)?, self.item_at(b, at)?]),
            Items::Mapped(source, closure) => {
                let item = self.item_at(source, at)?;
                let before: Vec<Value> = self.cells.iter().map(|cell| cell.value.clone()).collect();
                let result = self.invoke(closure, vec![item])?;
                // Adaptors that skip items would skip their effects too, which Rust's do not.
                if !before.iter().zip(&self.cells).all(|(before, cell)| before.is(&cell.value)) {
                    return self.unsupported("a `map` whose closure changes a variable: write a `for` loop");
                }
                result
            }
            Items::Copied(source) => self.item_at(source, at).and_then(|item| self.referent(item))?,
            Items::Cloned(source) => self.item_at(source, at).and_then(|item| self.cloned(item))?,
            Items::Strided(source, first, step) => {
                let at = self.stride(*first, *step, at);
                self.item_at(source, at)?
            }
        })
    }

    fn stride(&mut self, first: Id, step: Id, count: Id) -> Id {
        let distance = self.builder.binary(Binary::Mul, step, count);
        self.builder.binary(Binary::Add, first, distance)
    }

    fn lengths(&mut self, method: &str, a: Id, b: Id) -> Outcome<Id> {
        Ok(self.integer_method(method, &[a, b])?.unwrap_or(a))
    }

    fn step_size(&mut self, value: &Value) -> Outcome<Id> {
        let (size, zero) = (self.number(value.clone())?, self.index(0));
        let is_zero = self.builder.compare(Comparison::Equal, size, zero);
        self.fault(is_zero, "the size of a step, window or chunk is zero");
        Ok(size)
    }

    pub(super) fn slice_method(&mut self, name: &str, receiver: Location, arguments: &[Value]) -> Outcome {
        let mut slice = self.as_slice(receiver)?;
        if !name.ends_with("_mut") && name != "swap" {
            let shared = self.shared(Value::Slice(Rc::new(slice)))?;
            slice = self.as_slice(Location::Value(shared))?;
        }
        let (len, zero, one) = (slice.len, self.index(0), self.index(1));
        match (name, arguments) {
            ("len", []) => Ok(Value::Number(len)),
            ("is_empty", []) => Ok(Value::Number(self.builder.compare(Comparison::Equal, len, zero))),
            ("iter" | "iter_mut", []) => stream(len, Items::Elements(slice)),
            ("windows", [size]) => {
                let size = self.step_size(size)?;
                let overlap = self.builder.offset(size, -1);
                stream(self.lengths("saturating_sub", len, overlap)?, Items::Windows(Slice { len: size, ..slice }, one))
            }
            ("chunks_exact", [size]) => {
                let size = self.step_size(size)?;
                stream(self.builder.binary(Binary::Div, len, size), Items::Windows(Slice { len: size, ..slice }, size))
            }
            ("swap", [a, b]) => {
                let (a, b) = (self.number(a.clone())?, self.number(b.clone())?);
                let (a, b) = (self.checked_element(&slice, a)?, self.checked_element(&slice, b)?);
                self.swap(&a, &b)
            }
            _ => self.unsupported(&format!("the method `{name}` here")),
        }
    }

    pub(super) fn iterator_method(
        &mut self,
        name: &str,
        made: &Syntax,
        source: &Rc<Stream>,
        args: &[Value],
    ) -> Outcome {
        let (source, len, zero, one) = (source.clone(), source.len, self.index(0), self.index(1));
        match (name, args) {
            ("len", []) => Ok(Value::Number(len)),
            ("copied", []) => stream(len, Items::Copied(source)),
            ("cloned", []) => stream(len, Items::Cloned(source)),
            ("map", [closure]) => stream(len, Items::Mapped(source, closure.clone())),
            ("enumerate", []) => {
                stream(len, Items::Zipped(Rc::new(Stream { len, items: Items::Counting(zero) }), source))
            }
            ("zip", [other]) => {
                let other = self.stream(other.clone())?;
                stream(self.lengths("min", len, other.len)?, Items::Zipped(source, other))
            }
            ("rev", []) => {
                stream(len, Items::Strided(source, self.builder.offset(len, -1), self.builder.offset(zero, -1)))
            }
            ("take", [count]) => {
                let count = self.number(count.clone())?;
                stream(self.lengths("min", len, count)?, Items::Strided(source, zero, one))
            }
            ("skip", [count]) => {
                let count = self.number(count.clone())?;
                stream(self.lengths("saturating_sub", len, count)?, Items::Strided(source, count, one))
            }
            ("step_by", [step]) => {
                let (step, last) = (self.step_size(step)?, self.builder.offset(len, -1));
                let (steps, is_empty) =
                    (self.builder.binary(Binary::Div, last, step), self.operator("eq", &[len, zero])?);
                let count = self.builder.offset(steps, 1);
                stream(self.builder.select(is_empty, zero, count), Items::Strided(source, zero, step))
            }
            ("for_each", [closure]) => {
                self.for_each(&source, &mut |this, item| this.invoke(closure, vec![item]).map(drop))
            }
            ("fold", [first, closure]) => {
                self.fold(&source, first.clone(), &mut |this, total, item| this.invoke(closure, vec![total, item]))
            }
            ("sum" | "product", []) => {
                let (ty, is_sum) = (self.number_type(made)?, name == "sum");
                let first = match ty.is_real() {
                    true => self.builder.real(ty, if is_sum { -0.0 } else { 1.0 }),
                    false => self.builder.constant(ty, u64::from(!is_sum)),
                };
                self.fold(&source, Value::Number(first), &mut |this, total, item| {
                    let operands = [this.number(total)?, this.number(item)?];
                    this.operator(if is_sum { "add" } else { "mul" }, &operands).map(Value::Number)
                })
            }
            _ => self.unsupported(&format!("the method `{name}` of an iterator")),
        }
    }

    fn fold(
        &mut self,
        stream: &Stream,
        first: Value,
        step: &mut dyn FnMut(&mut Self, Value, Value) -> Outcome,
    ) -> Outcome {
        let total = self.new_variable(first);
        self.for_each(stream, &mut |this, item| {
            let next = this.read(&total).and_then(|total| step(this, total, item))?;
            this.write(&total, next)
        })?;
        self.read(&total)
    }
}
