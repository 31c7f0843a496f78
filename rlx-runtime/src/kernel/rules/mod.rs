//! The rule table as nodes: each row is run on [`Symbol`]s, so kernels have no formulas of their own.

mod symbol;

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::TypeId;

use symbol::Symbol;

use super::ir::{Binary, Builder, Comparison, Function, Id, Op, Ty, Zero};
use crate::flag::{No, Yes};
use crate::scalar::mode::Reverse;
use crate::scalar::{Guard, Number, Rule, rules};
use crate::simd::Portable;

/// The value if there is no operand to differentiate for. The numbers are the operands, and then for a slope the value.
type Formula = dyn Fn(&mut Builder, Option<usize>, &[Id]) -> Id;

/// A row of the rule table.
#[derive(Clone)]
pub(super) struct Row {
    /// Equal for rows that compute the same.
    pub(super) identity: (TypeId, i32),
    formula: Rc<Formula>,
    /// Without and with `nan_safe`.
    guards: [Guard; 2],
}

/// Vector code has no use for a slope's shortcuts. Which math runs is up to the back end.
type Traced = Reverse<Portable>;

impl Row {
    pub(super) fn of<R: Rule<N> + 'static, const N: usize>(rule: R) -> Row {
        let formula = move |builder: &mut Builder, operand: Option<usize>, numbers: &[Id]| {
            let operands: [Symbol; N] = core::array::from_fn(|at| Symbol::Node(numbers[at]));
            symbol::trace(builder, builder.ty(numbers[0]), &|| match operand {
                None => rule.value::<Symbol, Portable>(operands),
                Some(operand) => {
                    let value = Number::constant(Symbol::Node(numbers[N]));
                    rule.slope::<Symbol, Traced>(operand, operands.map(Number::constant), value).value
                }
            })
        };
        let guards = [Guard::of::<R, Reverse<Portable, No>, N>(), Guard::of::<R, Reverse<Portable, Yes>, N>()];
        Row { identity: (TypeId::of::<R>(), 0), formula: Rc::new(formula), guards }
    }

    /// For a rule whose value has no formula, but is a function of the back ends.
    pub(super) fn of_primitive<R: Rule<1> + 'static>(rule: R, function: Function) -> Row {
        let row = Row::of(rule);
        let slopes = row.formula.clone();
        let formula = move |builder: &mut Builder, operand: Option<usize>, numbers: &[Id]| match operand {
            None => builder.pure(Op::Function(function), builder.ty(numbers[0]), numbers),
            Some(_) => slopes(builder, operand, numbers),
        };
        Row { formula: Rc::new(formula), ..row }
    }

    pub(super) fn of_operator(op: Binary) -> Option<Row> {
        Some(match op {
            Binary::Add => Row::of(rules::add),
            Binary::Sub => Row::of(rules::sub),
            Binary::Mul => Row::of(rules::mul),
            Binary::Div => Row::of(rules::div),
            Binary::Rem => Row::of(rules::rem),
            _ => return None,
        })
    }

    pub(super) fn powi(exponent: i32) -> Row {
        Row { identity: (TypeId::of::<rules::powi>(), exponent), ..Row::of(rules::powi(exponent)) }
    }

    /// `powi` with an exponent that is known only as the kernel runs, and so is an operand.
    pub(super) fn varying_powi() -> Row {
        let formula = |builder: &mut Builder, operand: Option<usize>, numbers: &[Id]| {
            let (x, n, ty) = (numbers[0], numbers[1], builder.ty(numbers[0]));
            if operand.is_none() {
                return builder.pure(Op::Powi, ty, &[x, n]);
            }
            let (factor, lower, zero) = (builder.cast(n, ty), builder.offset(n, -1), builder.constant(Ty::I32, 0));
            let (is_positive, is_zero) =
                (builder.compare(Comparison::Less, zero, n), builder.compare(Comparison::Equal, zero, n));
            let lowered = builder.pure(Op::Powi, ty, &[x, lower]);
            let power = builder.select(is_positive, lowered, numbers[2]);
            let product = builder.binary(Binary::Mul, factor, power);
            let (quotient, flat) = (builder.binary(Binary::Div, product, x), builder.constant(ty, 0));
            let other = builder.select(is_zero, flat, quotient);
            builder.select(is_positive, product, other)
        };
        Row { identity: (TypeId::of::<Row>(), 0), formula: Rc::new(formula), ..Row::powi(0) }
    }

    /// Whether computing it again costs no more than saving it.
    pub(super) fn is_cheap(&self) -> bool {
        let cheap = [TypeId::of::<rules::add>(), TypeId::of::<rules::sub>(), TypeId::of::<rules::mul>()];
        cheap.contains(&self.identity.0) || self.identity.0 == TypeId::of::<rules::neg>()
    }

    pub(super) fn value(&self, builder: &mut Builder, operands: &[Id]) -> Id {
        (self.formula)(builder, None, operands)
    }

    /// `change` times the slope for one operand, or `None` if that is always zero.
    pub(super) fn scale(&self, builder: &mut Builder, at: &Point, operand: usize, change: Id) -> Option<Id> {
        let numbers: Vec<Id> = at.operands.iter().copied().chain([at.value]).collect();
        let slope = (self.formula)(builder, Some(operand), &numbers);
        let guard = match self.guards[usize::from(at.nan_safe)] {
            Guard::Smooth => None,
            Guard::Singular => Some(Zero::Singular),
            Guard::Selects => Some(Zero::Selects),
            Guard::SelectsSafely => Some(Zero::SelectsSafely),
        };
        let ty = builder.ty(slope);
        let op = match (builder.real_value(change), builder.real_value(slope), guard) {
            (_, Some(0.0), Some(Zero::Selects | Zero::SelectsSafely)) => return None,
            (Some(1.0), ..) => return Some(slope),
            (_, Some(1.0), _) => return Some(change),
            (Some(-1.0), ..) => return Some(builder.pure(Op::Neg, ty, &[slope])),
            (_, Some(-1.0), _) => return Some(builder.pure(Op::Neg, ty, &[change])),
            (_, Some(slope), _) if slope.is_finite() && slope != 0.0 => Op::Binary(Binary::Mul),
            (.., guard) => guard.map_or(Op::Binary(Binary::Mul), Op::Scale),
        };
        // Signs move outwards, where sums absorb them.
        let [(change, flips), (slope, flips_again)] = [change, slope].map(|id| match &builder.program[id] {
            node if node.op == Op::Neg => (node.args[0], true),
            _ => (id, false),
        });
        let product = builder.pure(op, ty, &[change, slope]);
        Some(if flips == flips_again { product } else { builder.pure(Op::Neg, ty, &[product]) })
    }
}

/// Where a rule is differentiated.
pub(super) struct Point {
    pub(super) operands: Vec<Id>,
    pub(super) value: Id,
    pub(super) nan_safe: bool,
}
