//! Simplifications that change no result. Those on integers and masks let loops unroll and dead paths vanish.

use super::{Binary, Builder, Comparison, Id, Op, Target, Ty};

impl Builder {
    /// The value of a constant integer or `bool`.
    pub(in crate::kernel) fn integer_value(&self, id: Id) -> Option<i128> {
        match (self.program[id].op, self.ty(id)) {
            (Op::Constant(bits), ty) if ty.is_signed() => Some(i128::from(bits as i64)),
            (Op::Constant(bits), ty) if !ty.is_real() => Some(i128::from(bits)),
            _ => None,
        }
    }

    pub(in crate::kernel) fn real_value(&self, id: Id) -> Option<f64> {
        match (self.program[id].op, self.ty(id)) {
            (Op::Constant(bits), Ty::F32) => Some(f64::from(f32::from_bits(bits as u32))),
            (Op::Constant(bits), Ty::F64) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The constant that `value` wraps to.
    pub(in crate::kernel) fn integer(&mut self, ty: Ty, value: i128) -> Id {
        self.constant(ty, wrapped(self.target, ty, value) as u64)
    }

    pub(super) fn fold(&mut self, op: Op, ty: Ty, args: &[Id]) -> Option<Id> {
        let value = |at: usize| args.get(at).and_then(|&arg| self.integer_value(arg));
        let inner = |id: Id, op: Op| (self.program[id].op == op).then(|| &self.program[id].args[..]);
        let folded = match (op, value(0), value(1)) {
            (Op::Select, Some(condition), _) => return Some(args[if condition == 1 { 1 } else { 2 }]),
            (Op::Select, ..) => {
                let [condition, yes, no] = [args[0], args[1], args[2]];
                let settled =
                    |id, side: usize| inner(id, Op::Select).filter(|it| it[0] == condition).map(|it| it[side]);
                return match (settled(yes, 1), settled(no, 2)) {
                    _ if yes == no => Some(yes),
                    (None, None) if yes == Self::TRUE => Some(self.or(condition, no)),
                    (None, None) if no == Self::FALSE => Some(self.and(condition, yes)),
                    (None, None) => None,
                    (a, b) => Some(self.select(condition, a.unwrap_or(yes), b.unwrap_or(no))),
                };
            }
            (Op::Cast, ..) if self.ty(args[0]) == ty => return Some(args[0]),
            (Op::Cast, Some(a), _) if ty == Ty::F32 => return Some(self.real(ty, f64::from(a as f32))),
            (Op::Cast, Some(a), _) if ty == Ty::F64 => return Some(self.real(ty, a as f64)),
            (Op::Cast, Some(a), _) => a,
            (Op::Not, Some(a), _) => !a,
            (Op::Neg, ..) if let Some(a) = self.real_value(args[0]) => return Some(self.real(ty, -a)),
            (Op::Not | Op::Neg, ..) => return inner(args[0], op).map(|args| args[0]),
            (Op::Compare(Comparison::Less), Some(a), Some(b)) => (a < b).into(),
            (Op::Compare(Comparison::LessOrEqual), Some(a), Some(b)) => (a <= b).into(),
            (Op::Compare(Comparison::Equal), Some(a), Some(b)) => (a == b).into(),
            (Op::Compare(comparison), ..) => {
                let (a, b) = (self.real_value(args[0])?, self.real_value(args[1])?);
                (a == b && comparison != Comparison::Less || a < b && comparison != Comparison::Equal).into()
            }
            (Op::Overflows(op), Some(a), Some(b)) => {
                exact(op, a, b).is_none_or(|it| it != wrapped(self.target, self.ty(args[0]), it)).into()
            }
            (Op::Binary(op), Some(a), Some(b)) => exact(op, a, b).unwrap_or(a.wrapping_mul(b)),
            (Op::Binary(Binary::And | Binary::Or), ..) if args[0] == args[1] => return Some(args[0]),
            (Op::Binary(Binary::And | Binary::Mul), Some(0), _)
            | (Op::Binary(Binary::And | Binary::Mul), _, Some(0)) => 0,
            (Op::Binary(Binary::Or), Some(1), _) | (Op::Binary(Binary::Or), _, Some(1)) if ty == Ty::Bool => 1,
            (Op::Binary(op), a, b) => {
                let neutral = match op {
                    Binary::Add | Binary::Or | Binary::Sub => Some(0),
                    Binary::And if ty != Ty::Bool => None,
                    Binary::Mul | Binary::And | Binary::Div => Some(1),
                    _ => None,
                };
                let commutes = !matches!(op, Binary::Sub | Binary::Div);
                return match (op, inner(args[0], Op::Neg), inner(args[1], Op::Neg)) {
                    _ if b.is_some() && b == neutral => Some(args[0]),
                    _ if a.is_some() && a == neutral && commutes => Some(args[1]),
                    (Binary::Add, _, Some(&[negated])) => Some(self.binary(Binary::Sub, args[0], negated)),
                    (Binary::Add, Some(&[negated]), _) => Some(self.binary(Binary::Sub, args[1], negated)),
                    _ => None,
                };
            }
            _ => return None,
        };
        Some(self.integer(ty, folded))
    }
}

/// `None` if a product needs more than 128 bits.
fn exact(op: Binary, a: i128, b: i128) -> Option<i128> {
    Some(match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a.checked_mul(b)?,
        Binary::Div => a.checked_div(b).unwrap_or(0),
        Binary::Rem => a.checked_rem(b).unwrap_or(0),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a.wrapping_shl(b as u32),
        Binary::Shr => a.wrapping_shr(b as u32),
    })
}

fn wrapped(target: Target, ty: Ty, value: i128) -> i128 {
    let spare = 128 - if ty == Ty::Bool { 1 } else { target.bits(ty) };
    if ty.is_signed() { (value << spare) >> spare } else { (((value << spare) as u128) >> spare) as i128 }
}
