//! `Option`, `Result` and `Ordering`, as structs with a tag. The payload of an `Err` is not kept.

use alloc::rc::Rc;
use alloc::vec;

use super::places::Location;
use super::value::Value;
use super::{Inliner, Outcome, Stop};
use crate::kernel::ir::{Binary, Builder, Comparison, Id, Ty};
use crate::key::key;
use crate::tangent::form::Form;

/// Its parts are the payload, and whether there is one.
static FALLIBLE: Form = Form::record("Option", &[]);
/// Its part is -1, 0 or 1.
static ORDERING: Form = Form::record("Ordering", &[]);

const ORDERS: [u64; 3] = [key("Less"), key("Equal"), key("Greater")];

impl Value {
    pub(super) fn optional(payload: Value, is_some: Id) -> Value {
        Value::Parts(Some(&FALLIBLE), Rc::new([payload, Value::Number(is_some)]))
    }

    pub(super) fn none() -> Value {
        Value::optional(Value::Never, Builder::FALSE)
    }

    /// The payload and whether there is one, if it is an `Option` or a `Result`.
    pub(super) fn as_optional(&self) -> Option<(&Value, Id)> {
        match self.parts_of(&FALLIBLE)? {
            [payload, Value::Number(is_some)] => Some((payload, *is_some)),
            _ => None,
        }
    }

    pub(super) fn is_variant(&self) -> bool {
        self.parts_of(&FALLIBLE).or(self.parts_of(&ORDERING)).is_some()
    }

    /// An `Ordering` as a number, and anything else as it is.
    pub(super) fn comparable(self) -> Value {
        self.parts_of(&ORDERING).map_or(self.clone(), |parts| parts[0].clone())
    }

    fn parts_of(&self, form: &Form) -> Option<&[Value]> {
        if let Value::Parts(Some(own), parts) = self { core::ptr::eq(*own, form).then_some(parts) } else { None }
    }
}

impl Inliner {
    /// The variant without fields whose name has this key.
    pub(super) fn variant(&mut self, name: u64) -> Value {
        match ORDERS.iter().position(|order| *order == name) {
            Some(at) => {
                Value::Parts(Some(&ORDERING), Rc::new([Value::Number(self.builder.integer(Ty::I32, at as i128 - 1))]))
            }
            None => Value::none(),
        }
    }

    /// Whether `value` matches a pattern whose name has this key.
    pub(super) fn is_variant(&mut self, name: u64, value: Value) -> Outcome<Id> {
        let value = self.referent(value)?;
        match (value.as_optional(), value.parts_of(&ORDERING), ORDERS.iter().position(|order| *order == name)) {
            (Some((_, is_some)), ..) if [key("Some"), key("Ok")].contains(&name) => Ok(is_some),
            (Some((_, is_some)), ..) if [key("None"), key("Err")].contains(&name) => Ok(self.builder.not(is_some)),
            (_, Some(&[Value::Number(order)]), Some(at)) => {
                let expected = self.builder.integer(Ty::I32, at as i128 - 1);
                Ok(self.builder.compare(Comparison::Equal, order, expected))
            }
            // Any other name is that of a struct, whose patterns cannot fail.
            (None, None, None) if value.is_struct() && ![key("Some"), key("None")].contains(&name) => Ok(Builder::TRUE),
            _ => self.unsupported("this pattern, or this method of an `Option` on another type"),
        }
    }

    /// `cmp`, `partial_cmp` or `total_cmp`. The last takes all NaNs of one sign for equal.
    pub(super) fn order(&mut self, name: &str, a: Id, b: Id) -> Outcome {
        let mut sides = [(a, b), (b, a)].map(|(a, b)| self.builder.compare(Comparison::Less, a, b));
        let is_equal = self.builder.compare(Comparison::Equal, a, b);
        let is_unequal = self.builder.or(sides[0], sides[1]);
        if name == "total_cmp" {
            let ranks = [a, b].map(|number| self.rank(number));
            for (side, (a, b)) in sides.iter_mut().zip([(ranks[0], ranks[1]), (ranks[1], ranks[0])]) {
                let is_below = self.builder.compare(Comparison::Less, a, b);
                *side = self.builder.or(*side, is_below);
            }
        }
        let [below, above] = sides.map(|side| self.builder.cast(side, Ty::I32));
        let order =
            Value::Parts(Some(&ORDERING), Rc::new([Value::Number(self.builder.binary(Binary::Sub, above, below))]));
        Ok(if name == "partial_cmp" { Value::optional(order, self.builder.or(is_unequal, is_equal)) } else { order })
    }

    /// The sign of a real number, doubled for a NaN.
    fn rank(&mut self, number: Id) -> Id {
        let (is_nan, is_negative) = (self.is_nan(number), self.has_sign(number, false));
        let [up, down] = [[2, 1], [-2, -1]].map(|sizes| {
            let [far, near] = sizes.map(|size| self.builder.integer(Ty::I32, size));
            self.builder.select(is_nan, far, near)
        });
        self.builder.select(is_negative, down, up)
    }

    /// The runtime's function of this name, for `max_by_key` and `min_by_key`.
    pub(super) fn improves(&mut self, best: Value, key: Id, is_max: Id) -> Outcome {
        let (location, old) = self.peel(Location::Value(best))?;
        let Some((&Value::Number(old), is_some)) = old.as_optional() else {
            return self
                .write(&location, Value::optional(Value::Number(key), Builder::TRUE))
                .map(|()| Value::Number(Builder::TRUE));
        };
        let is_less = self.builder.compare(Comparison::Less, key, old);
        let (is_better, is_first) = (self.builder.binary(Binary::Xor, is_less, is_max), self.builder.not(is_some));
        let improves = self.builder.or(is_first, is_better);
        let best = Value::Number(self.builder.select(improves, key, old));
        self.write(&location, Value::optional(best, Builder::TRUE)).map(|()| Value::Number(improves))
    }

    /// The method `name` of the `Option` or `Result` at `location`, if kernels have it.
    pub(super) fn optional_method(
        &mut self,
        name: &str,
        location: &Location,
        args: &[Value],
    ) -> Outcome<Option<Value>> {
        let value = self.read(location)?;
        let Some((payload, is_some)) = value.as_optional().map(|(payload, is_some)| (payload.clone(), is_some)) else {
            return Ok(None);
        };
        let otherwise = |this: &mut Self, yes: &dyn Fn(&mut Self) -> Outcome, no: &Value| {
            this.branch(is_some, &mut |this| yes(this), &mut |_| Ok(no.clone()))
        };
        Ok(Some(match (name, args) {
            ("is_some" | "is_ok", []) => Value::Number(is_some),
            ("is_none" | "is_err", []) => Value::Number(self.builder.not(is_some)),
            ("unwrap", []) | ("expect", [_]) => {
                self.require(is_some, "a `None` or an `Err` was unwrapped");
                if let Value::Never = payload { Err(Stop::Diverged) } else { Ok(payload) }?
            }
            ("unwrap_or", [other]) => otherwise(self, &|_| Ok(payload.clone()), other)?,
            ("or", [other]) => otherwise(self, &|_| Ok(value.clone()), other)?,
            ("ok", []) => value,
            ("copied" | "as_ref" | "cloned" | "map", _) => {
                let change = |this: &mut Self| match (name, args) {
                    ("map", [closure]) => this.invoke(closure, vec![payload.clone()]),
                    ("cloned", _) => this.cloned(payload.clone()),
                    _ => this.shared(payload.clone()),
                };
                otherwise(self, &|this| Ok(Value::optional(change(this)?, Builder::TRUE)), &Value::none())?
            }
            ("take", []) => self.write(location, Value::none()).map(|()| value)?,
            _ => return Ok(None),
        }))
    }
}
