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
    /// `site` has an annotated method of this name, if there is one. `detail` is a rule, or the type of the result.
    pub(super) fn method(
        &mut self,
        name: &str,
        site: &Syntax,
        detail: &Syntax,
        receiver: &Syntax,
        args: &[Syntax],
    ) -> Outcome {
        let written = self.locate(receiver)?;
        let (location, value) = self.peel(written.clone())?;
        if let (Value::Stream(_), Value::Ref(_)) = (&value, self.read(&written)?) {
            return self.unsupported("a `&mut` to an iterator");
        }
        let mut arguments = match (&value, args.iter().any(|arg| arg.head == "literal")) {
            (Value::Number(x), true) => self.operands(Some(*x), args)?.into_iter().skip(1).map(Value::Number).collect(),
            _ => self.values(args)?,
        };
        // A number's inherent methods come before those of traits.
        if let Some(result) = self.number_method(name, detail, &value, &arguments)? {
            return Ok(result);
        }
        if let Some(function) = self.callee(site) {
            arguments.insert(0, if function.syntax.head == "mutator" { self.lend(location) } else { value });
            return self.call(&function, arguments);
        }
        match (name, &value, &arguments[..]) {
            ("clone", Value::Stream(_) | Value::Closure(_), []) => {
                self.unsupported("a clone of an iterator or a closure")
            }
            ("clone", _, []) => self.cloned(value),
            ("into", _, []) => {
                let (value, ty) = (self.number(value)?, self.number_type(detail)?);
                Ok(Value::Number(self.convert(value, ty)))
            }
            ("map", Value::Parts(..) | Value::Stored(_), [closure]) => {
                let (_, parts) = self.parts(&value)?;
                let parts = parts.iter().map(|part| self.invoke(closure, vec![part.clone()]));
                Ok(Value::Parts(None, parts.collect::<Outcome<_>>()?))
            }
            ("into_iter", ..) => self.read(&written).and_then(|items| self.stream(items)).map(Value::Stream),
            (_, Value::Stream(stream), _) => self.iterator_method(name, detail, stream, &arguments),
            (_, Value::Number(_), _) => self.unsupported(&format!("the method `{name}` of this number")),
            _ => self.slice_method(name, location, &arguments),
        }
    }

    fn number_method(
        &mut self,
        name: &str,
        detail: &Syntax,
        receiver: &Value,
        args: &[Value],
    ) -> Outcome<Option<Value>> {
        if ![receiver].into_iter().chain(args).all(|it| matches!(it, Value::Number(_))) {
            return Ok(None);
        }
        let operands =
            [receiver].into_iter().chain(args).map(|it| self.number(it.clone())).collect::<Outcome<Vec<_>>>()?;
        if !self.builder.ty(operands[0]).is_real() {
            return Ok(self.integer_method(name, &operands)?.map(Value::Number));
        }
        let row = if let Resolved::Rule(row) = self.site(detail) { Some(row.clone()) } else { None };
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
            _ => self.unsupported(&format!("this call of `{name}`")),
        }
    }

    pub(super) fn swap(&mut self, a: &Location, b: &Location) -> Outcome {
        let (first, second) = (self.read(a)?, self.read(b)?);
        self.write(a, second)?;
        self.write(b, first).map(|()| Value::unit())
    }
}
