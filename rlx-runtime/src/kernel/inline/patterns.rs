//! Patterns.

use super::places::Location;
use super::value::Value;
use super::{Inliner, Outcome};
use crate::kernel::ir::{Builder, Comparison, Id};
use crate::kernel::source::Syntax;

impl Inliner {
    /// Declares the variables of `pattern`, and returns whether `value` matches it.
    pub(super) fn bind(&mut self, pattern: &Syntax, value: Value) -> Outcome<Id> {
        match (pattern.head, &pattern.parts[..]) {
            ("variable", [name]) => {
                let cell = self.new_cell(value);
                self.frame.variables.insert(name.head, cell);
                Ok(Builder::TRUE)
            }
            ("deref", [inner]) => match value {
                Value::Ref(place) => self.read(&Location::Place(place)).and_then(|value| self.bind(inner, value)),
                value => self.bind(inner, value),
            },
            ("all" | "any", parts) => {
                self.join(pattern.head == "all", parts, |this, _, part| this.bind(part, value.clone()))
            }
            ("fields", fields) => self.join(true, fields, |this, _, field| {
                let part = match value {
                    Value::Never => Value::Never,
                    _ => this.field(Location::Value(value.clone()), field.parts[0].head).map(|it| this.item(it))?,
                };
                this.bind(&field.parts[1], part)
            }),
            ("elements", parts) => {
                let (slice, len) = (self.as_slice(Location::Value(value))?, self.index(parts.len()));
                let fits = self.builder.compare(Comparison::Equal, slice.len, len);
                if fits == Builder::FALSE {
                    return Ok(fits);
                }
                let matches = self.join(true, parts, |this, at, part| {
                    let at = this.index(at);
                    let element = this.slice_element(&slice, at).map(|element| this.item(element))?;
                    this.bind(part, element)
                })?;
                Ok(self.builder.and(fits, matches))
            }
            ("compare", [name, literal]) => {
                let subject = self.number(value)?;
                let operands = self.operands(Some(subject), core::slice::from_ref(literal))?;
                self.operator(name.head, &operands)
            }
            _ => Ok(Builder::TRUE),
        }
    }

    /// What a binding or an iterator makes of a part: a `&mut` if the whole was one.
    pub(super) fn item(&mut self, location: Location) -> Value {
        match location {
            Location::Place(place) => Value::Ref(place),
            Location::Value(value) => value,
        }
    }

    fn join(
        &mut self,
        needs_all: bool,
        parts: &[Syntax],
        mut test: impl FnMut(&mut Self, usize, &Syntax) -> Outcome<Id>,
    ) -> Outcome<Id> {
        let neutral = if needs_all { Builder::TRUE } else { Builder::FALSE };
        parts.iter().enumerate().try_fold(neutral, |so_far, (at, part)| {
            let matches = test(self, at, part)?;
            Ok(if needs_all { self.builder.and(so_far, matches) } else { self.builder.or(so_far, matches) })
        })
    }
}
