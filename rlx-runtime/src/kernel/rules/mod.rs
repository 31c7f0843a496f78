//! The rule table as nodes: each row is run on [`Symbol`]s, so kernels have no formulas of their own.

mod symbol;

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::TypeId;

use symbol::Symbol;

use super::ir::{Binary, Builder, Comparison, Function, Id, Op, Ty};
use crate::flag::{No, Yes};
use crate::scalar::mode::Reverse;
use crate::scalar::{Factored, Guard, Number, Rule, rules};
use crate::simd::Portable;

/// What a row is asked for.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Value,
    /// That for an operand.
    Slope(usize),
    /// One of the two of the operand that is factored.
    Factor(usize),
}

/// The numbers are the operands, and then the value unless that is wanted.
type Formula = dyn Fn(&mut Builder, Wanted, &[Id]) -> Id;

/// A row of the rule table.
#[derive(Clone)]
pub(super) struct Row {
    /// Equal for rows that compute the same.
    pub(super) identity: (TypeId, i32),
    formula: Rc<Formula>,
    /// Without and with `nan_safe`.
    guards: [Guard; 2],
    /// The operand whose slope has two factors.
    factored: usize,
}

/// Vector code has no use for a slope's shortcuts. Which math runs is up to the back end.
type Traced = Reverse<Portable>;

impl Row {
    pub(super) fn of<R: Rule<N> + 'static, const N: usize>(rule: R) -> Row {
        let formula = move |builder: &mut Builder, wanted: Wanted, numbers: &[Id]| {
            let operands: [Symbol; N] = core::array::from_fn(|at| Symbol::Node(numbers[at]));
            let (point, value) = (operands.map(Number::constant), || Number::constant(Symbol::Node(numbers[N])));
            symbol::trace(builder, builder.ty(numbers[0]), &|| match wanted {
                Wanted::Value => rule.value::<Symbol, Portable>(operands),
                Wanted::Slope(operand) => rule.slope::<Symbol, Traced>(operand, point, value()).value,
                Wanted::Factor(which) => rule.factors::<Symbol, Traced>(point, value())[which].value,
            })
        };
        let guards = [Guard::of::<R, Reverse<Portable, No>, N>(), Guard::of::<R, Reverse<Portable, Yes>, N>()];
        Row { identity: (TypeId::of::<R>(), 0), formula: Rc::new(formula), guards, factored: R::Factored::POSITION }
    }

    /// For a rule whose value has no formula, but is a function of the back ends.
    pub(super) fn of_primitive<R: Rule<1> + 'static>(rule: R, function: Function) -> Row {
        let row = Row::of(rule);
        let slopes = row.formula.clone();
        let formula = move |builder: &mut Builder, wanted: Wanted, numbers: &[Id]| match wanted {
            Wanted::Value => builder.pure(Op::Function(function), builder.ty(numbers[0]), numbers),
            _ => slopes(builder, wanted, numbers),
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
        let formula = |builder: &mut Builder, wanted: Wanted, numbers: &[Id]| {
            let (x, n, ty) = (numbers[0], numbers[1], builder.ty(numbers[0]));
            if wanted == Wanted::Value {
                return builder.pure(Op::Powi, ty, &[x, n]);
            }
            let (factor, none, one) = (builder.cast(n, ty), builder.constant(Ty::I32, 0), builder.real(ty, 1.0));
            let is_negative = builder.compare(Comparison::Less, n, none);
            if wanted == Wanted::Factor(1) {
                let outer = builder.binary(Binary::Mul, factor, numbers[2]);
                return builder.select(is_negative, outer, one);
            }
            let (is_positive, lower) = (builder.compare(Comparison::Less, none, n), builder.offset(n, -1));
            let lowered = builder.pure(Op::Powi, ty, &[x, lower]);
            let (slope, reciprocal) =
                (builder.binary(Binary::Mul, factor, lowered), builder.binary(Binary::Div, one, x));
            // An exponent of zero is its own slope.
            let other = builder.select(is_negative, reciprocal, factor);
            builder.select(is_positive, slope, other)
        };
        Row { identity: (TypeId::of::<Row>(), 0), formula: Rc::new(formula), ..Row::powi(0) }
    }

    /// Whether computing it again costs no more than saving it.
    pub(super) fn is_cheap(&self) -> bool {
        let cheap = [TypeId::of::<rules::add>(), TypeId::of::<rules::sub>(), TypeId::of::<rules::mul>()];
        cheap.contains(&self.identity.0) || self.identity.0 == TypeId::of::<rules::neg>()
    }

    pub(super) fn value(&self, builder: &mut Builder, operands: &[Id]) -> Id {
        (self.formula)(builder, Wanted::Value, operands)
    }

    /// The result's share of an operand's `tangent`, or `None` if that is always zero.
    pub(super) fn push(&self, builder: &mut Builder, at: &Point, operand: usize, tangent: Id) -> Option<Id> {
        self.scale(builder, at, operand, tangent, [0, 1])
    }

    /// An operand's share of the result's `adjoint`, or `None` if that is always zero.
    pub(super) fn pull(&self, builder: &mut Builder, at: &Point, operand: usize, adjoint: Id) -> Option<Id> {
        self.scale(builder, at, operand, adjoint, [1, 0])
    }

    /// `change` times the slope for one operand, or times its `factors` in their order. It keeps its precision.
    fn scale(&self, builder: &mut Builder, at: &Point, operand: usize, change: Id, factors: [usize; 2]) -> Option<Id> {
        let numbers: Vec<Id> = at.operands.iter().copied().chain([at.value]).collect();
        let (guard, ty) = (self.guards[usize::from(at.nan_safe)], builder.ty(change));
        let times = |builder: &mut Builder, change: Id, slope: Id| {
            let slope = builder.cast(slope, ty);
            product(builder, change, slope, !matches!(guard, Guard::Smooth | Guard::Constant))
        };
        if operand == self.factored {
            return Some(factors.into_iter().fold(change, |change, which| {
                let factor = (self.formula)(builder, Wanted::Factor(which), &numbers);
                times(builder, change, factor)
            }));
        }
        let slope = (self.formula)(builder, Wanted::Slope(operand), &numbers);
        if !matches!(guard, Guard::Selects) {
            return Some(times(builder, change, slope));
        }
        if builder.real_value(slope) == Some(0.0) {
            return None;
        }
        // A GPU need not keep the sign of a zero, so the operand itself tells whether it is ignored.
        let (product, flat, zero) =
            (times(builder, change, slope), builder.constant(builder.ty(slope), 0), builder.constant(ty, 0));
        let is_nan = builder.pure(Op::IsNan, Ty::Bool, &[at.operands[operand]]);
        let is_flat = builder.compare(Comparison::Equal, slope, flat);
        let is_ignored = builder.and(is_nan, is_flat);
        Some(builder.select(is_ignored, zero, product))
    }
}

/// `change * slope`, without the work that their being constants saves.
fn product(builder: &mut Builder, change: Id, slope: Id, is_guarded: bool) -> Id {
    let ty = builder.ty(change);
    let op = match (builder.real_value(change), builder.real_value(slope)) {
        (Some(1.0), _) => return slope,
        (_, Some(1.0)) => return change,
        (Some(-1.0), _) => return builder.pure(Op::Neg, ty, &[slope]),
        (_, Some(-1.0)) => return builder.pure(Op::Neg, ty, &[change]),
        (Some(known), _) | (_, Some(known)) if known.is_finite() && known != 0.0 => Op::Binary(Binary::Mul),
        _ if is_guarded => Op::Scale,
        _ => Op::Binary(Binary::Mul),
    };
    // Signs move outwards, where sums absorb them.
    let [(change, flips), (slope, flips_again)] = [change, slope].map(|id| match &builder.program[id] {
        node if node.op == Op::Neg => (node.args[0], true),
        _ => (id, false),
    });
    let product = builder.pure(op, ty, &[change, slope]);
    if flips == flips_again { product } else { builder.pure(Op::Neg, ty, &[product]) }
}

/// Where a rule is differentiated.
pub(super) struct Point {
    pub(super) operands: Vec<Id>,
    pub(super) value: Id,
    pub(super) nan_safe: bool,
}
