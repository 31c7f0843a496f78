//! The methods of slices and arrays. Those that start an iterator have become loops.

use alloc::format;
use alloc::rc::Rc;

use super::places::Location;
use super::value::{Slice, Value};
use super::{Inliner, Outcome};
use crate::kernel::ir::{Builder, Comparison, Id};

impl Inliner {
    pub(super) fn slice_method(&mut self, name: &str, receiver: Location, arguments: &[Value]) -> Outcome {
        let mut slice = self.as_slice(receiver)?;
        if !matches!(name, "swap" | "fill" | "copy_from_slice") {
            let shared = self.shared(Value::Slice(Rc::new(slice)))?;
            slice = self.as_slice(Location::Value(shared))?;
        }
        let (len, zero) = (slice.len, self.index(0));
        match (name, arguments) {
            ("len", []) => Ok(Value::Number(len)),
            ("is_empty", []) => Ok(Value::Number(self.builder.compare(Comparison::Equal, len, zero))),
            ("as_slice", []) => Ok(Value::Slice(Rc::new(slice))),
            ("first", []) => self.get(&slice, zero),
            ("last", []) => {
                let last = self.builder.offset(len, -1);
                self.get(&slice, last)
            }
            ("get", [at]) => self.number(at.clone()).and_then(|at| self.get(&slice, at)),
            ("split_at", [middle]) => {
                let middle = self.number(middle.clone())?;
                Ok(Value::tuple([
                    self.subslice(&slice, zero, middle, true)?,
                    self.subslice(&slice, middle, len, false)?,
                ]))
            }
            ("swap", [a, b]) => {
                let (a, b) = (self.number(a.clone())?, self.number(b.clone())?);
                let (a, b) = (self.checked_element(&slice, a)?, self.checked_element(&slice, b)?);
                self.swap(&a, &b)
            }
            ("fill", [value]) => {
                self.cloned(value.clone()).and_then(|value| self.fill(&slice, &|_, _| Ok(value.clone())))
            }
            ("copy_from_slice", [source]) => {
                let source = self.as_slice(Location::Value(source.clone()))?;
                let fits = self.builder.compare(Comparison::Equal, len, source.len);
                self.require(fits, "the slices of `copy_from_slice` differ in length");
                self.fill(&slice, &|this, at| this.slice_element(&source, at).and_then(|element| this.read(&element)))
            }
            _ => self.unsupported(&format!("the method `{name}` here")),
        }
    }

    fn get(&mut self, slice: &Slice, at: Id) -> Outcome {
        let is_inside = self.builder.compare(Comparison::Less, at, slice.len);
        let mut element = |this: &mut Self| {
            let element = this.slice_element(slice, at)?;
            Ok(Value::optional(this.read(&element)?, Builder::TRUE))
        };
        self.branch(is_inside, &mut element, &mut |_| Ok(Value::none()))
    }

    fn fill(&mut self, slice: &Slice, value: &dyn Fn(&mut Self, Id) -> Outcome) -> Outcome {
        self.count_up(slice.len, &mut |this, at| {
            let (element, value) = (this.slice_element(slice, at)?, value(this, at)?);
            this.write(&element, value)
        })?;
        Ok(Value::unit())
    }
}
