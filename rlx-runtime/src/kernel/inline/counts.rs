//! The arithmetic with which lowering counts the items of an iterator. It cannot overflow where its result matters.

use super::{Inliner, Outcome};
use crate::kernel::ir::{Binary, Comparison, Id, Ty};

impl Inliner {
    /// A comparison, or an operator of lowering's own.
    pub(super) fn binary(&mut self, symbol: &str, operands: &[Id]) -> Outcome<Id> {
        const COMPARISONS: [(&str, &str); 6] =
            [("==", "eq"), ("!=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];
        let op = match symbol {
            _ if let Some((_, name)) = COMPARISONS.iter().find(|it| it.0 == symbol) => {
                return self.operator(name, operands);
            }
            "+" => Binary::Add,
            "-" => Binary::Sub,
            "*" => Binary::Mul,
            "/" => Binary::Div,
            _ => Binary::Rem,
        };
        Ok(self.builder.binary(op, operands[0], operands[1]))
    }

    /// The runtime's function `name`, of its `library/sequence` module.
    pub(super) fn count(&mut self, name: &str, operands: &[Id]) -> Outcome<Id> {
        let zero = self.index(0);
        Ok(match (name, operands) {
            ("ENDLESS", []) => self.builder.integer(Ty::Usize, -1),
            ("size" | "is_on", &[only]) => only,
            ("positive", &[size]) => {
                let is_zero = self.builder.compare(Comparison::Equal, size, zero);
                self.fault(is_zero, "the size of a step, window or chunk is zero");
                size
            }
            ("least", _) => self.integer_method("min", operands)?.unwrap_or(zero),
            ("surplus", _) => self.integer_method("saturating_sub", operands)?.unwrap_or(zero),
            ("runs", &[count, len]) => {
                let [whole, rest] = [Binary::Div, Binary::Rem].map(|op| self.builder.binary(op, count, len));
                let has_rest = self.builder.compare(Comparison::Less, zero, rest);
                let last = self.builder.cast(has_rest, Ty::Usize);
                self.builder.binary(Binary::Add, whole, last)
            }
            ("range_item", &[start, position]) => {
                let distance = self.builder.cast(position, self.builder.ty(start));
                self.builder.binary(Binary::Add, start, distance)
            }
            ("range_len", &[start, end, is_closed]) => self.range_len(start, end, is_closed)?,
            _ => return self.unsupported(name),
        })
    }

    fn range_len(&mut self, start: Id, end: Id, is_closed: Id) -> Outcome<Id> {
        let unsigned = match self.builder.ty(start) {
            Ty::I32 | Ty::U32 => Ty::U32,
            Ty::I64 | Ty::U64 => Ty::U64,
            Ty::Isize | Ty::Usize => Ty::Usize,
            _ => return self.unsupported("a range that is not of integers"),
        };
        let is_ordered = self.builder.compare(Comparison::LessOrEqual, start, end);
        let distance = self.builder.binary(Binary::Sub, end, start);
        let (distance, zero) = (self.builder.cast(distance, unsigned), self.builder.constant(unsigned, 0));
        let distance = self.builder.select(is_ordered, distance, zero);
        let (len, has_last) = (self.convert(distance, Ty::Usize), self.builder.and(is_ordered, is_closed));
        let last = self.builder.cast(has_last, Ty::Usize);
        if self.builder.integer_value(last) == Some(0) { Ok(len) } else { self.operator("add", &[len, last]) }
    }
}
