//! Operators, casts and methods on numbers. Integer overflow is a fault in every build.

use alloc::format;
use alloc::vec::Vec;

use super::value::Value;
use super::{Inliner, Outcome};
use crate::kernel::ir::{Binary, Builder, Comparison, Function, Id, Op, Target, Ty};
use crate::kernel::rules::Row;
use crate::kernel::source::Syntax;
use crate::scalar::rules;

const OVERFLOW: &str = "an integer overflowed";

impl Inliner {
    /// Evaluates numbers, after `first`. A bare literal has the type of the others.
    pub(super) fn operands(&mut self, first: Option<Id>, others: &[Syntax]) -> Outcome<Vec<Id>> {
        let mut number = |it| self.value(it).map(Value::comparable).and_then(|it| self.number(it));
        let typed = others.iter().map(|it| (it.head != "literal").then(|| number(it)).transpose());
        let typed = typed.collect::<Outcome<Vec<_>>>()?;
        let ty = first.or(typed.iter().find_map(|id| *id)).map_or(Ty::I32, |id| self.builder.ty(id));
        let others = others.iter().zip(typed).map(|(syntax, id)| id.map_or_else(|| self.literal(syntax, ty), Ok));
        first.map(Ok).into_iter().chain(others).collect()
    }

    pub(super) fn literal(&mut self, literal: &Syntax, ty: Ty) -> Outcome<Id> {
        let text = literal.parts[0].head;
        let bits = match ty {
            Ty::F32 => text.parse().ok().map(|value: f32| value.to_bits().into()),
            Ty::F64 => text.parse().ok().map(f64::to_bits),
            _ => text.parse().ok().map(|value: i128| value as u64),
        };
        let Some(bits) = bits else { return self.unsupported(&format!("the literal `{text}`")) };
        let id = self.builder.constant(ty, bits);
        self.check_fits(id).map(|()| id)
    }

    /// Refuses a constant `usize` that is too large for the target.
    pub(super) fn check_fits(&mut self, constant: Id) -> Outcome<()> {
        match self.builder.integer_value(constant) {
            Some(value) if self.builder.integer(self.builder.ty(constant), value) != constant => {
                self.unsupported(&format!("{value} as a `usize` or `isize`, which have 32 bits on a GPU"))
            }
            _ => Ok(()),
        }
    }

    /// Whether `ty` has fewer bits here than in the original function.
    fn is_narrowed(&self, ty: Ty) -> bool {
        self.builder.target.bits(ty) < Target::Cpu.bits(ty)
    }

    pub(super) fn apply(&mut self, row: &Row, operands: &[Id]) -> Id {
        let rules = &mut self.rules;
        let position = rules.iter().position(|known| known.identity == row.identity).unwrap_or_else(|| {
            rules.push(row.clone());
            rules.len() - 1
        });
        let args: Vec<Id> = operands.iter().copied().chain([self.mask]).collect();
        self.builder.pure(Op::Rule(position), self.builder.ty(operands[0]), &args)
    }

    /// The operator whose method in std's trait is `name`.
    pub(super) fn operator(&mut self, name: &str, operands: &[Id]) -> Outcome<Id> {
        let (a, b, ty) = (operands[0], operands[operands.len() - 1], self.builder.ty(operands[0]));
        let op = match name {
            "lt" => return Ok(self.builder.compare(Comparison::Less, a, b)),
            "le" => return Ok(self.builder.compare(Comparison::LessOrEqual, a, b)),
            "gt" => return Ok(self.builder.compare(Comparison::Less, b, a)),
            "ge" => return Ok(self.builder.compare(Comparison::LessOrEqual, b, a)),
            "eq" => return Ok(self.builder.compare(Comparison::Equal, a, b)),
            "ne" => return self.operator("eq", operands).map(|equal| self.builder.not(equal)),
            "not" if !self.is_narrowed(ty) => return Ok(self.builder.not(a)),
            "neg" if ty.is_real() => return Ok(self.apply(&Row::of(rules::neg), operands)),
            "neg" => {
                let zero = self.builder.constant(ty, 0);
                return self.operator("sub", &[zero, a]);
            }
            "add" => Binary::Add,
            "sub" => Binary::Sub,
            "mul" => Binary::Mul,
            "div" => Binary::Div,
            "rem" => Binary::Rem,
            "bitand" => Binary::And,
            "bitor" => Binary::Or,
            "bitxor" => Binary::Xor,
            "shl" => Binary::Shl,
            "shr" => Binary::Shr,
            _ => return self.unsupported("`!` on a `usize` or `isize`, which have 32 bits on a GPU"),
        };
        Ok(match Row::of_operator(op).filter(|_| ty.is_real()) {
            Some(row) => self.apply(&row, operands),
            None => self.checked(op, a, b),
        })
    }

    fn equals(&mut self, a: Id, value: i128) -> Id {
        let constant = self.builder.integer(self.builder.ty(a), value);
        self.builder.compare(Comparison::Equal, a, constant)
    }

    fn is_negative(&mut self, a: Id) -> Id {
        let (ty, zero) = (self.builder.ty(a), self.builder.constant(self.builder.ty(a), 0));
        if ty.is_signed() { self.builder.compare(Comparison::Less, a, zero) } else { Builder::FALSE }
    }

    fn checked(&mut self, op: Binary, a: Id, mut b: Id) -> Id {
        let (ty, bits) = (self.builder.ty(a), self.builder.target.bits(self.builder.ty(a)));
        match op {
            Binary::Add | Binary::Sub | Binary::Mul => {
                let overflows = self.builder.pure(Op::Overflows(op), Ty::Bool, &[a, b]);
                self.fault(overflows, OVERFLOW);
            }
            Binary::Div | Binary::Rem => {
                let by_zero = self.equals(b, 0);
                self.fault(by_zero, "an integer was divided by zero");
                if ty.is_signed() {
                    let (is_least, by_minus_one) = (self.equals(a, -1 << (bits - 1)), self.equals(b, -1));
                    let overflows = self.builder.and(is_least, by_minus_one);
                    self.fault(overflows, OVERFLOW);
                }
            }
            Binary::Shl | Binary::Shr => {
                let (allowed, is_negative) =
                    (self.builder.integer(self.builder.ty(b), bits.into()), self.is_negative(b));
                let is_large = self.builder.compare(Comparison::LessOrEqual, allowed, b);
                let overflows = self.builder.or(is_negative, is_large);
                self.fault(overflows, OVERFLOW);
                b = self.builder.cast(b, ty);
            }
            _ => {}
        }
        let result = self.builder.binary(op, a, b);
        if op == Binary::Shl && self.is_narrowed(ty) {
            let restored = self.builder.binary(Binary::Shr, result, b);
            let is_whole = self.builder.compare(Comparison::Equal, restored, a);
            self.require(is_whole, OVERFLOW);
        }
        result
    }

    /// `value as to`.
    pub(super) fn convert(&mut self, value: Id, to: Ty) -> Id {
        let (from, result) = (self.builder.ty(value), self.builder.cast(value, to));
        if self.is_narrowed(to) && from.is_real() {
            let limit = self.builder.real(from, if to.is_signed() { 2147483648.0 } else { 4294967296.0 });
            let size = if to.is_signed() { self.function(Function::abs, &[value]) } else { value };
            let overflows = self.builder.compare(Comparison::LessOrEqual, limit, size);
            self.fault(overflows, OVERFLOW);
        } else if self.is_narrowed(to) && from != to && from != Ty::Bool {
            let (back, signs) = (self.builder.cast(result, from), [value, result].map(|it| self.is_negative(it)));
            for (a, b) in [(back, value), (signs[0], signs[1])] {
                let is_same = self.builder.compare(Comparison::Equal, a, b);
                self.require(is_same, OVERFLOW);
            }
        }
        result
    }

    /// A function of which only a condition is made.
    fn function(&mut self, function: Function, operands: &[Id]) -> Id {
        self.builder.pure(Op::Function(function), self.builder.ty(operands[0]), operands)
    }

    pub(super) fn is_nan(&mut self, x: Id) -> Id {
        self.builder.pure(Op::IsNan, Ty::Bool, &[x])
    }

    pub(super) fn has_sign(&mut self, x: Id, is_positive: bool) -> Id {
        let infinity = self.builder.real(self.builder.ty(x), f64::INFINITY);
        let signed = self.function(Function::copysign, &[infinity, x]);
        let is_same = self.builder.compare(Comparison::Equal, signed, infinity);
        if is_positive { is_same } else { self.builder.not(is_same) }
    }

    /// The method `name` of real numbers, if it is theirs. `row` is the one of that name.
    pub(super) fn real_method(&mut self, name: &str, row: Option<Row>, operands: &[Id]) -> Outcome<Option<Value>> {
        let (x, ty) = (operands[0], self.builder.ty(operands[0]));
        let (infinity, size) = (self.builder.real(ty, f64::INFINITY), self.function(Function::abs, &[x]));
        if let ("clamp", &[_, low, high]) = (name, operands) {
            let is_ordered = self.builder.compare(Comparison::LessOrEqual, low, high);
            self.require(is_ordered, "the bounds of `clamp` are out of order or NaN");
        }
        Ok(Some(Value::Number(match (name, operands, row) {
            (.., Some(row)) => self.apply(&row, operands),
            ("powi", &[_, exponent], _) => match self.builder.integer_value(exponent) {
                Some(exponent) => self.apply(&Row::powi(exponent as i32), &[x]),
                None => self.apply(&Row::varying_powi(), operands),
            },
            ("sin_cos", ..) => {
                let both = [Row::of(rules::sin), Row::of(rules::cos)].map(|row| Value::Number(self.apply(&row, &[x])));
                return Ok(Some(Value::tuple(both)));
            }
            ("is_nan", ..) => self.is_nan(x),
            ("is_finite", ..) => self.builder.compare(Comparison::Less, size, infinity),
            ("is_infinite", ..) => self.builder.compare(Comparison::Equal, size, infinity),
            ("is_sign_negative" | "is_sign_positive", ..) => self.has_sign(x, name == "is_sign_positive"),
            _ => return Ok(None),
        })))
    }

    /// The method `name` of integers, if kernels have it.
    pub(super) fn integer_method(&mut self, name: &str, operands: &[Id]) -> Outcome<Option<Id>> {
        let (a, b, ty) = (operands[0], operands[operands.len() - 1], self.builder.ty(operands[0]));
        let zero = self.builder.constant(ty, 0);
        Ok(Some(match name {
            "min" | "max" => {
                let is_kept = self.operator(if name == "min" { "lt" } else { "gt" }, operands)?;
                self.builder.select(is_kept, a, b)
            }
            "clamp" => {
                let is_ordered = self.operator("le", &operands[1..])?;
                self.require(is_ordered, "the bounds of `clamp` are out of order");
                let raised = self.integer_method("max", &operands[..2])?.unwrap_or(a);
                return self.integer_method("min", &[raised, b]);
            }
            "abs" => {
                let (is_negative, negated) = (self.is_negative(a), self.operator("neg", &[a])?);
                self.builder.select(is_negative, negated, a)
            }
            "pow" => {
                let (one, count) = (Value::Number(self.builder.constant(ty, 1)), self.builder.cast(b, Ty::Usize));
                let power = self.new_variable(one);
                self.count_up(count, &mut |this, _| {
                    let so_far = this.read(&power).and_then(|power| this.number(power))?;
                    let next = this.checked(Binary::Mul, so_far, a);
                    this.write(&power, Value::Number(next))
                })?;
                self.read(&power).and_then(|power| self.number(power))?
            }
            "signum" => {
                let (is_positive, is_negative) = (self.operator("gt", &[a, zero])?, self.is_negative(a));
                let (up, down) = (self.builder.cast(is_positive, ty), self.builder.cast(is_negative, ty));
                self.builder.binary(Binary::Sub, up, down)
            }
            "div_euclid" => {
                let (quotient, remainder) = (self.checked(Binary::Div, a, b), self.builder.binary(Binary::Rem, a, b));
                let (is_below, sign) = (self.is_negative(remainder), self.integer_method("signum", &[b])?.unwrap_or(b));
                let moved = self.builder.binary(Binary::Sub, quotient, sign);
                self.builder.select(is_below, moved, quotient)
            }
            "rem_euclid" => {
                let (remainder, is_negative) = (self.checked(Binary::Rem, a, b), self.is_negative(b));
                let (lowered, raised) =
                    (self.builder.binary(Binary::Sub, remainder, b), self.builder.binary(Binary::Add, remainder, b));
                let (moved, is_below) =
                    (self.builder.select(is_negative, lowered, raised), self.is_negative(remainder));
                self.builder.select(is_below, moved, remainder)
            }
            "saturating_sub" if !ty.is_signed() => {
                let (is_less, difference) = (self.operator("lt", operands)?, self.builder.binary(Binary::Sub, a, b));
                self.builder.select(is_less, zero, difference)
            }
            "wrapping_add" | "wrapping_sub" | "wrapping_mul" if self.is_narrowed(ty) => {
                self.operator(&name["wrapping_".len()..], operands)?
            }
            "wrapping_add" => self.builder.binary(Binary::Add, a, b),
            "wrapping_sub" => self.builder.binary(Binary::Sub, a, b),
            "wrapping_mul" => self.builder.binary(Binary::Mul, a, b),
            "rotate_left" | "rotate_right" if matches!(ty, Ty::U32 | Ty::U64) => {
                let (amount, low) = (self.builder.cast(b, ty), self.builder.target.bits(ty) - 1);
                let (opposite, low) =
                    (self.builder.binary(Binary::Sub, zero, amount), self.builder.integer(ty, low.into()));
                let amounts = if name == "rotate_left" { [amount, opposite] } else { [opposite, amount] };
                let [left, right] = amounts.map(|amount| self.builder.and(amount, low));
                let (left, right) =
                    (self.builder.binary(Binary::Shl, a, left), self.builder.binary(Binary::Shr, a, right));
                self.builder.or(left, right)
            }
            _ => return Ok(None),
        }))
    }
}
