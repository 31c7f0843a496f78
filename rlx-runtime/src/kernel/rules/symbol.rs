//! A real number that writes down what is done to it.
//!
//! A comparison has to answer with a `bool`. So a formula is run once for each way through it, and selects join the runs.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::cmp::Ordering;
use core::num::FpCategory;
use core::ops::{Add, Div, Mul, Neg, Rem, Sub};

use num_traits::{Float, Num, NumCast, One, ToPrimitive, Zero};

use crate::kernel::ir::{Binary, Builder, Comparison, Function, Id, Op, Target, Ty};
use crate::scalar::Primitive;
use crate::simd::{Isa, VectorMath};

/// A number of the precision that is being traced.
#[derive(Clone, Copy, Debug)]
#[allow(private_interfaces)]
pub enum Symbol {
    Literal(f64),
    Node(Id),
}

struct Tracer {
    builder: Builder,
    ty: Ty,
    /// The conditions that this run takes as settled.
    answers: Vec<(Id, bool)>,
    /// The first other condition that it has met.
    open: Option<Id>,
}

std::thread_local! {
    /// `T::zero()` and its like have no operand through which to reach the builder.
    static TRACER: RefCell<Option<Tracer>> = const { RefCell::new(None) };
}

fn with<R>(job: impl FnOnce(&mut Tracer) -> R) -> R {
    TRACER.with_borrow_mut(|tracer| job(tracer.as_mut().expect("symbols exist only while a rule is traced")))
}

/// The node for the result of `formula`.
pub(super) fn trace(builder: &mut Builder, ty: Ty, formula: &dyn Fn() -> Symbol) -> Id {
    let lent = core::mem::replace(builder, Builder::new(Target::Cpu));
    TRACER.set(Some(Tracer { builder: lent, ty, answers: Vec::new(), open: None }));
    let result = explore(formula);
    with(|tracer| core::mem::swap(builder, &mut tracer.builder));
    result
}

fn explore(formula: &dyn Fn() -> Symbol) -> Id {
    let result = formula().id();
    let Some(condition) = with(|tracer| tracer.open.take()) else { return result };
    let [yes, no] = [true, false].map(|answer| {
        with(|tracer| tracer.answers.push((condition, answer)));
        let result = explore(formula);
        with(|tracer| tracer.answers.pop());
        result
    });
    with(|tracer| tracer.builder.select(condition, yes, no))
}

fn decide(condition: Id) -> bool {
    with(|tracer| match tracer.answers.iter().find(|(asked, _)| *asked == condition) {
        _ if condition == Builder::TRUE || condition == Builder::FALSE => condition == Builder::TRUE,
        Some(&(_, answer)) => answer,
        None => {
            tracer.open.get_or_insert(condition);
            false
        }
    })
}

fn test(op: Op, operands: &[Symbol]) -> Id {
    let args: Vec<Id> = operands.iter().map(|operand| operand.id()).collect();
    with(|tracer| tracer.builder.pure(op, Ty::Bool, &args))
}

fn apply(op: Op, operands: &[Symbol]) -> Symbol {
    let args: Vec<Id> = operands.iter().map(|operand| operand.id()).collect();
    Symbol::Node(with(|tracer| tracer.builder.pure(op, tracer.ty, &args)))
}

/// A constant that differs between the precisions by more than rounding.
fn by_precision(single: f32, double: f64) -> Symbol {
    Symbol::Literal(if with(|tracer| tracer.ty) == Ty::F32 { single.into() } else { double })
}

fn opaque() -> ! {
    panic!("a kernel cannot use this function: #[differentiate] has no formula for it in terms of std's float methods")
}

impl Symbol {
    fn id(self) -> Id {
        match self {
            Symbol::Literal(value) => with(|tracer| tracer.builder.real(tracer.ty, value)),
            Symbol::Node(id) => id,
        }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:expr;)*) => {$(
        impl $trait for Symbol {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                apply($op, &[self, other])
            }
        }
    )*};
}

operators! {
    Add add Op::Binary(Binary::Add);
    Sub sub Op::Binary(Binary::Sub);
    Mul mul Op::Binary(Binary::Mul);
    Div div Op::Binary(Binary::Div);
    Rem rem Op::Function(Function::rem);
}

impl Neg for Symbol {
    type Output = Self;

    fn neg(self) -> Self {
        apply(Op::Neg, &[self])
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        decide(test(Op::Compare(Comparison::Equal), &[*self, *other]))
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match () {
            () if self < other => Some(Ordering::Less),
            () if self > other => Some(Ordering::Greater),
            () => (self == other).then_some(Ordering::Equal),
        }
    }

    fn lt(&self, other: &Self) -> bool {
        decide(test(Op::Compare(Comparison::Less), &[*self, *other]))
    }

    fn le(&self, other: &Self) -> bool {
        decide(test(Op::Compare(Comparison::LessOrEqual), &[*self, *other]))
    }

    fn gt(&self, other: &Self) -> bool {
        other.lt(self)
    }

    fn ge(&self, other: &Self) -> bool {
        other.le(self)
    }
}

/// Defines methods, each as `name(parameters) -> Type = body;`.
macro_rules! methods {
    ($($name:ident $params:tt -> $result:ty = $body:expr;)*) => {$(
        fn $name $params -> $result {
            $body
        }
    )*};
}

/// Defines methods that are functions of the back ends.
macro_rules! functions {
    ($($name:ident $(<$isa:ident>)? $(as $function:ident)? ($($other:ident),*))*) => {$(
        fn $name $(<$isa: Isa>)? (self $(, $other: Self)*) -> Self {
            apply(Op::Function(functions!(@first $($function)? $name)), &[self $(, $other)*])
        }
    )*};
    (@first $name:ident $($ignored:ident)?) => { Function::$name };
}

impl Zero for Symbol {
    methods! {
        zero() -> Self = Symbol::Literal(0.0);
        is_zero(&self) -> bool = *self == Self::zero();
    }
}

impl One for Symbol {
    methods!(one() -> Self = Symbol::Literal(1.0););
}

impl Num for Symbol {
    type FromStrRadixErr = ();
    methods!(from_str_radix(_: &str, _: u32) -> Result<Self, ()> = Err(()););
}

impl ToPrimitive for Symbol {
    methods! {
        to_i64(&self) -> Option<i64> = opaque();
        to_u64(&self) -> Option<u64> = opaque();
    }
}

impl NumCast for Symbol {
    fn from<T: ToPrimitive>(number: T) -> Option<Self> {
        number.to_f64().map(Symbol::Literal)
    }
}

impl Float for Symbol {
    functions! {
        floor() ceil() round() trunc() abs() sqrt() cbrt() exp() exp2() exp_m1() ln() ln_1p() log2() log10() sin() cos()
        tan() asin() acos() atan() sinh() cosh() tanh() asinh() acosh() atanh() powf(p) max(b) min(b) hypot(b) atan2(b)
        copysign(sign) mul_add(b, c)
    }

    methods! {
        nan() -> Self = Symbol::Literal(f64::NAN);
        infinity() -> Self = Symbol::Literal(f64::INFINITY);
        neg_infinity() -> Self = Symbol::Literal(f64::NEG_INFINITY);
        neg_zero() -> Self = Symbol::Literal(-0.0);
        min_value() -> Self = by_precision(f32::MIN, f64::MIN);
        max_value() -> Self = by_precision(f32::MAX, f64::MAX);
        min_positive_value() -> Self = by_precision(f32::MIN_POSITIVE, f64::MIN_POSITIVE);
        epsilon() -> Self = by_precision(f32::EPSILON, f64::EPSILON);
        is_nan(self) -> bool = decide(test(Op::IsNan, &[self]));
        is_infinite(self) -> bool = self.abs() == Self::infinity();
        is_finite(self) -> bool = self.abs() < Self::infinity();
        is_normal(self) -> bool = self.is_finite() && self.abs() >= Self::min_positive_value();
        is_sign_positive(self) -> bool = !self.is_sign_negative();
        is_sign_negative(self) -> bool = Self::one().copysign(self) < Self::zero();
        classify(self) -> FpCategory = opaque();
        integer_decode(self) -> (u64, i16, i8) = opaque();
        fract(self) -> Self = self - self.trunc();
        signum(self) -> Self = if self.is_nan() { self } else { Self::one().copysign(self) };
        recip(self) -> Self = Self::one() / self;
        log(self, base: Self) -> Self = self.ln() / base.ln();
        to_degrees(self) -> Self = self * by_precision(1_f32.to_degrees(), 1_f64.to_degrees());
        to_radians(self) -> Self = self * by_precision(1_f32.to_radians(), 1_f64.to_radians());
        abs_sub(self, other: Self) -> Self = if self <= other { Self::zero() } else { self - other };
        sin_cos(self) -> (Self, Self) = (self.sin(), self.cos());
        clamp(self, low: Self, high: Self) -> Self = if self < low { low } else if self > high { high } else { self };
    }

    /// The same multiplications as the standard library's.
    fn powi(self, exponent: i32) -> Self {
        let (mut product, mut square, mut bits) = (None, self, exponent.unsigned_abs());
        while bits != 0 {
            if bits & 1 == 1 {
                product = Some(product.map_or(square, |product| product * square));
            }
            (square, bits) = (square * square, bits >> 1);
        }
        let product = product.unwrap_or_else(Self::one);
        if exponent < 0 { product.recip() } else { product }
    }
}

impl VectorMath for Symbol {
    functions! {
        vector_exp<I> as exp() vector_ln<I> as ln() vector_ln_1p<I> as ln_1p() vector_tanh<I> as tanh()
        vector_sin<I> as sin() vector_cos<I> as cos() vector_powf<I> as powf(exponent)
    }
}

impl Primitive for Symbol {
    const NEUTRAL: Self = Symbol::Literal(-0.0);
    type WorkingPrecision = Self;
    crate::scalar::primitive::as_num_traits!();

    functions!(halfway_to as midpoint(other) neighbour_above as next_up());
    methods!(nearest_to_f64(value: f64) -> Self = Symbol::Literal(value););
}
