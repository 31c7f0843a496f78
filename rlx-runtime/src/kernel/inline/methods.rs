//! Method calls, and the functions of std that kernels know.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use super::places::Location;
use super::value::Value;
use super::{Inliner, Outcome};
use crate::kernel::ir::Op;
use crate::kernel::source::{Resolved, Syntax};
use crate::tangent::form::Form;

impl Inliner {
    /// `site` has an annotated method of this name, if there is one, and `rule` its row of the rule table.
    pub(super) fn method(
        &mut self,
        name: &str,
        site: &Syntax,
        rule: &Syntax,
        receiver: &Syntax,
        args: &[Syntax],
    ) -> Outcome {
        let (location, value) = self.locate(receiver).and_then(|receiver| self.peel(receiver))?;
        let mut arguments = match (&value, args.iter().any(|arg| arg.head == "literal")) {
            (Value::Number(x), true) => self.operands(Some(*x), args)?.into_iter().skip(1).map(Value::Number).collect(),
            _ => self.values(args)?,
        };
        // Inherent methods come before those of traits.
        if let Some(result) = self.number_method(name, rule, &value, &arguments)? {
            return Ok(result);
        }
        if let Some(result) = self.optional_method(name, &location, &arguments)? {
            return Ok(result);
        }
        if let Some(function) = self.callee(site) {
            arguments.insert(0, if function.syntax.head == "mutator" { location.lent() } else { value });
            return self.call(&function, arguments);
        }
        match (name, &value, &arguments[..]) {
            ("clone", Value::Closure(_), []) => self.unsupported("a clone of a closure"),
            ("clone", _, []) => self.cloned(value),
            ("then_some", Value::Number(is_some), [payload]) => Ok(Value::optional(payload.clone(), *is_some)),
            ("cmp" | "partial_cmp" | "total_cmp", Value::Number(a), [b]) => {
                self.number(b.clone()).and_then(|b| self.order(name, *a, b))
            }
            ("map", Value::Parts(None, _) | Value::Stored(_), [closure]) => {
                let (_, parts) = self.parts(&value)?;
                let parts = parts.iter().map(|part| self.invoke(closure, vec![part.clone()]));
                Ok(Value::Parts(None, parts.collect::<Outcome<_>>()?))
            }
            (_, Value::Number(_), _) => self.unsupported(&format!("the method `{name}` of this number")),
            _ => self.slice_method(name, location, &arguments),
        }
    }

    fn number_method(&mut self, name: &str, rule: &Syntax, receiver: &Value, args: &[Value]) -> Outcome<Option<Value>> {
        if ![receiver].into_iter().chain(args).all(|it| matches!(it, Value::Number(_))) {
            return Ok(None);
        }
        let operands =
            [receiver].into_iter().chain(args).map(|it| self.number(it.clone())).collect::<Outcome<Vec<_>>>()?;
        if !self.builder.ty(operands[0]).is_real() {
            return Ok(self.integer_method(name, &operands)?.map(Value::Number));
        }
        let row = if let Resolved::Rule(row) = self.site(rule) { Some(row.clone()) } else { None };
        self.real_method(name, row, &operands)
    }

    /// A struct's `Clone` may do anything.
    pub(super) fn cloned(&mut self, value: Value) -> Outcome {
        let value = self.referent(value)?;
        if value.holds_struct() { self.unsupported("a clone of a struct: copy it instead") } else { Ok(value) }
    }

    pub(super) fn std_function(&mut self, name: &str, made: &Syntax, arguments: Vec<Value>) -> Outcome {
        match (name, &arguments[..], self.form(made)) {
            ("constant", [value], _) => {
                let value = self.shared(value.clone())?;
                if let Value::Slice(_) = value {
                    return self.unsupported("`constant` on a slice: apply it to the elements");
                }
                self.map(&value, &mut |builder, id| match builder.ty(id) {
                    ty if ty.is_real() => builder.pure(Op::Hold, ty, &[id]),
                    _ => id,
                })
            }
            ("from_fn", [closure], Form::Array { len, .. }) => {
                let parts = (0..*len).map(|at| {
                    let at = Value::Number(self.index(at));
                    self.invoke(closure, vec![at])
                });
                Ok(Value::Parts(None, parts.collect::<Outcome<_>>()?))
            }
            ("swap", [Value::Ref(a), Value::Ref(b)], _) => {
                self.swap(&Location::Place(a.clone()), &Location::Place(b.clone()))
            }
            ("replace", [Value::Ref(place), new], _) => {
                let place = Location::Place(place.clone());
                self.read(&place).and_then(|old| self.write(&place, new.clone()).and(Ok(old)))
            }
            _ => self.unsupported(&format!("this call of `{name}`")),
        }
    }

    pub(super) fn swap(&mut self, a: &Location, b: &Location) -> Outcome {
        let (first, second) = (self.read(a)?, self.read(b)?);
        self.write(a, second)?;
        self.write(b, first).map(|()| Value::unit())
    }
}
