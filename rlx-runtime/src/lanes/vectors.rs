//! The operators and the common methods of other crates' small vectors. Each takes the steps that its crate does.

use core::any::type_name;
use core::marker::PhantomData;

use super::callee::{Callee, Lanewise, Sweep};
use super::held::{Adjoint, AdjointOf, Held, Type};
use super::identity::Identity;
use super::lists::Parts;
use super::machine::Machine;
use super::operators::{Operation, of_reals, reals};
use super::pack::Mask;
use super::real::{Arithmetic, Real};
use super::small::{Shape, Small, is_number, require, width};
use super::stop::{Step, Stop};
use crate::key::key;
use crate::scalar::mode::Mode;
use crate::scalar::unrolled;
use crate::tangent::{Differentiable, Form};

/// The shape of a vector or a number of the type `T`, or behind it.
pub struct Coordinates<T>(PhantomData<T>);

impl<T> Clone for Coordinates<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Coordinates<T> {}

impl<T: Differentiable> Shape for Coordinates<T> {
    const FORM: &'static Form = match T::FORM_BEHIND {
        Form::Vector { .. } | Form::Number(_) => &T::FORM_BEHIND,
        _ => &Form::Refused,
    };
    type Room<M: Mode> = Vector<M>;
}

type Vector<M> = [Real<M>; 3];
type Of<T, M> = Small<Coordinates<T>, M>;

const fn len<T: Differentiable>() -> usize {
    width(Coordinates::<T>::FORM)
}

/// A number stands in each coordinate.
#[inline(always)]
fn take<T: Differentiable, M: Mode>(machine: &mut Machine<M>, from: impl Held<M>, mask: Mask) -> Step<Vector<M>> {
    let (own, last) = (Of::<T, M>::take(machine, from, mask)?, const { len::<T>().saturating_sub(1) });
    Ok([own.words()[0], own.words()[last.min(1)], own.words()[last]])
}

/// The reverse of [`take`], for an operation on `len` coordinates.
#[inline(always)]
fn give<T: Differentiable, H: Held<M>, M: Mode>(
    machine: &mut Machine<M>,
    mut adjoint: Vector<M>,
    len: usize,
    mask: Mask,
) -> Step<AdjointOf<H, M>> {
    if const { is_number(Coordinates::<T>::FORM) } {
        adjoint[0] = total(machine.unit, adjoint, len);
    }
    Of::<T, M>::give::<H>(machine, Small::of(&adjoint), mask)
}

#[inline(always)]
fn total<M: Mode>(unit: Arithmetic<M>, [x, y, z]: Vector<M>, len: usize) -> Real<M> {
    if len == 2 { unit.add(x, y) } else { unit.add(unit.add(x, y), z) }
}

macro_rules! each {
    (|$at:ident| $coordinate:expr) => { [each!(@ $at 0 $coordinate), each!(@ $at 1 $coordinate), each!(@ $at 2 $coordinate)] };
    (@ $at:ident $position:literal $coordinate:expr) => {{ let $at: usize = $position; $coordinate }};
}

#[inline(always)]
fn dot<M: Mode>(unit: Arithmetic<M>, a: Vector<M>, b: Vector<M>, len: usize) -> Real<M> {
    total(unit, each!(|at| unit.mul(a[at], b[at])), len)
}

#[inline(always)]
fn cross<M: Mode>(unit: Arithmetic<M>, a: Vector<M>, b: Vector<M>) -> Vector<M> {
    each!(|at| unit.sub(unit.mul(a[(at + 1) % 3], b[(at + 2) % 3]), unit.mul(a[(at + 2) % 3], b[(at + 1) % 3])))
}

#[inline(always)]
fn save<M: Mode>(machine: &mut Machine<M>, [x, y, z]: Vector<M>, len: usize) -> Step<()> {
    machine.save_real(x)?;
    machine.save_real(y)?;
    if len == 3 { machine.save_real(z) } else { Ok(()) }
}

#[inline(always)]
fn restore<M: Mode>(machine: &mut Machine<M>, len: usize) -> Step<Vector<M>> {
    let (z, y) = (if len == 3 { machine.restore_real()? } else { Real::nothing() }, machine.restore_real()?);
    Ok([machine.restore_real()?, y, z])
}

#[derive(Clone, Copy, PartialEq)]
enum Formula {
    /// On each coordinate.
    Each(Operation),
    Dot,
    Cross,
    /// Of the first operand, or of its difference from the second.
    SquaredLength,
    Length,
    Normalised,
    /// From its coordinates, or zero without any.
    New,
}

impl Formula {
    /// That of the operator or the method with this key, and how many operands it has.
    const fn of(name: u64) -> Option<(Formula, usize)> {
        macro_rules! methods {
            ($($($name:ident)* => $formula:expr, $arity:literal;)*) => {$(
                if false $(|| name == key(stringify!($name)))* {
                    return Some(($formula, $arity));
                }
            )*};
        }
        methods! {
            dot => Formula::Dot, 2;
            cross => Formula::Cross, 2;
            norm_squared magnitude_squared length_squared => Formula::SquaredLength, 1;
            norm magnitude length => Formula::Length, 1;
            distance_squared => Formula::SquaredLength, 2;
            distance metric_distance => Formula::Length, 2;
            normalize => Formula::Normalised, 1;
            component_mul => Formula::Each(Operation::Mul), 2;
            new zeros => Formula::New, 0;
            neg => Formula::Each(Operation::Neg), 1;
        }
        if let Some((operation, _)) = Operation::of(name) { Some((Formula::Each(operation), 2)) } else { None }
    }
}

/// The operator or the method with the key `NAME`, on an `L` and an `R`. It gives an `Out`.
pub struct OnVectors<const NAME: u64, L, R, Out>(PhantomData<*const (L, R, Out)>);

impl<const NAME: u64, L, R, Out> Clone for OnVectors<NAME, L, R, Out> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<const NAME: u64, L, R, Out> Copy for OnVectors<NAME, L, R, Out> {}

impl<const NAME: u64, L: Differentiable, R: Differentiable, Out: Differentiable> OnVectors<NAME, L, R, Out> {
    const NEW: Self = Self(PhantomData);
    const LEN: usize = if len::<L>() > len::<R>() { len::<L>() } else { len::<R>() };
    const FORMULA: (Formula, usize) = if let Some(known) = Formula::of(NAME) { known } else { (Formula::New, 0) };

    /// A number is the first coordinate of the result.
    #[inline(always)]
    fn forward<M: Mode>(machine: &mut Machine<M>, [a, b]: [Vector<M>; 2], mask: Mask) -> Step<Vector<M>> {
        let (unit, len, (formula, arity)) = (machine.unit, Self::LEN, Self::FORMULA);
        machine.count(Self::WORK);
        let mut result = a;
        match formula {
            Formula::Each(operation) => unrolled!(Self::LEN, |at| {
                result[at] = operation.forward(machine, [a[at], b[at]])?;
            }),
            Formula::Dot | Formula::Cross => {
                result = if formula == Formula::Dot { [dot(unit, a, b, len); 3] } else { cross(unit, a, b) };
                save(machine, a, len).and(save(machine, b, len))?;
            }
            _ => {
                let own = if arity == 2 { each!(|at| unit.sub(a[at], b[at])) } else { a };
                let square = dot(unit, own, own, len);
                // Where the square is out of range, only the scalar rule finds the slope.
                let is_normal = unit.le(unit.all(f64::MIN_POSITIVE), square) & unit.le(square, unit.all(f64::MAX));
                if formula != Formula::SquaredLength && is_normal & mask != mask {
                    return Stop::Failed.raise();
                }
                let length = if formula == Formula::SquaredLength { square } else { unit.sqrt(square) };
                result = match (formula, Coordinates::<L>::FORM) {
                    (Formula::Normalised, Form::Vector { takes_reciprocal: true, .. }) => {
                        each!(|at| unit.mul(own[at], unit.div(unit.all(1.0), length)))
                    }
                    (Formula::Normalised, _) => each!(|at| unit.div(own[at], length)),
                    _ => [length; 3],
                };
                save(machine, if formula == Formula::Normalised { result } else { own }, len)
                    .and(machine.save_real(length))?;
            }
        }
        Ok(result)
    }

    #[inline(always)]
    fn reverse<M: Mode>(machine: &mut Machine<M>, seed: Vector<M>) -> Step<[Vector<M>; 2]> {
        let (unit, len, (formula, _)) = (machine.unit, Self::LEN, Self::FORMULA);
        let [mut left, mut right] = [seed; 2];
        match formula {
            Formula::Each(operation) => unrolled!(Self::LEN, |later| {
                let at = len - 1 - later;
                [left[at], right[at]] = operation.reverse(machine, seed[at])?;
            }),
            Formula::Dot => {
                let (b, a) = (restore(machine, len)?, restore(machine, len)?);
                (left, right) = (each!(|at| unit.mul(seed[0], b[at])), each!(|at| unit.mul(seed[0], a[at])));
            }
            Formula::Cross => {
                let (b, a) = (restore(machine, len)?, restore(machine, len)?);
                (left, right) = (cross(unit, b, seed), cross(unit, seed, a));
            }
            _ => {
                let (length, own) = (machine.restore_real()?, restore(machine, len)?);
                let inverse = unit.div(unit.all(1.0), length);
                left = match formula {
                    Formula::SquaredLength => each!(|at| unit.mul(unit.add(seed[0], seed[0]), own[at])),
                    Formula::Length => each!(|at| unit.mul(seed[0], unit.mul(own[at], inverse))),
                    _ => {
                        each!(|at| unit.mul(unit.sub(seed[at], unit.mul(own[at], dot(unit, own, seed, len))), inverse))
                    }
                };
                right = each!(|at| unit.neg(left[at]));
            }
        }
        Ok([left, right])
    }
}

impl<const NAME: u64, L: Differentiable, R: Differentiable, Out: Differentiable> Lanewise
    for OnVectors<NAME, L, R, Out>
{
    const EXISTS: bool = Formula::of(NAME).is_some()
        && Self::LEN > 1
        && (len::<L>() == Self::LEN || len::<L>() == 1)
        && (len::<R>() == Self::LEN || len::<R>() == 1 || Self::FORMULA.1 < 2)
        && (len::<Out>() == Self::LEN || len::<Out>() == 1)
        && (Self::LEN == 3 || !matches!(Self::FORMULA.0, Formula::Cross));
    const WORK: usize =
        if matches!(Self::FORMULA.0, Formula::Each(_) | Formula::New) { Self::LEN } else { 3 * Self::LEN };
    const UPDATES: Option<usize> = if matches!(Operation::of(NAME), Some((_, true))) { Some(0) } else { None };

    /// A function of one of the crates is what its name says.
    fn is_of<F>(self, _: Identity<F>) -> bool {
        let name = type_name::<F>();
        (name.starts_with("nalgebra::") || name.starts_with("glam::"))
            && name.rsplit("::").next().map(key) == Some(NAME)
    }

    #[inline(always)]
    fn result<M: Mode>(unit: Arithmetic<M>) -> Type<impl Held<M>, M> {
        unit.holding::<Of<Out, M>>()
    }

    #[inline(always)]
    fn sweep<M: Mode, S: Sweep<M>>(self, machine: &mut Machine<M>, mask: Mask, sweep: S) -> Step<S::Output> {
        type Rest<S, M> = <<S as Sweep<M>>::Arguments as Parts<M>>::Rest;
        require!(Self::EXISTS);
        let (is_new, is_binary) = const { (matches!(Self::FORMULA.0, Formula::New), Self::FORMULA.1 == 2) };
        if const { S::IS_FORWARD } {
            let (first, rest) = sweep.arguments().split();
            let result = if is_new {
                if NAME == const { key("zeros") } { [machine.unit.all(0.0); 3] } else { reals(sweep.arguments())? }
            } else {
                let a = take::<L, M>(machine, first, mask)?;
                let b = if is_binary { take::<R, M>(machine, rest.split().0, mask)? } else { a };
                Self::forward(machine, [a, b], mask)?
            };
            return Ok(S::returned(Held::take(machine, Of::<Out, M>::of(&result), mask)?));
        }
        let seed = S::Result::give::<Of<Out, M>>(machine, sweep.seed(), mask)?;
        let seed = each!(|at| seed.words()[at]);
        if is_new {
            return Ok(S::passed(of_reals::<M, S::Arguments, 3>(seed)));
        }
        let [left, right] = Self::reverse(machine, seed)?;
        let right = if is_binary {
            give::<R, <Rest<S, M> as Parts<M>>::First, M>(machine, right, Self::LEN, mask)?
        } else {
            Adjoint::zero()
        };
        let left = give::<L, <S::Arguments as Parts<M>>::First, M>(machine, left, Self::LEN, mask)?;
        Ok(S::passed(S::Arguments::unite(left, Rest::<S, M>::unite(right, Adjoint::zero()))))
    }
}

impl<T: Differentiable> Identity<T> {
    /// The rule for `zeros`, a function that returns one.
    pub fn zeros(self) -> crate::call::Found<OnVectors<{ key("zeros") }, T, T, T>> {
        crate::call::Found(OnVectors::NEW)
    }
}

/// The rule of a method of another crate's type.
pub trait OfVectors: Copy {
    /// Its rule for lanes.
    type Rule: Lanewise;
}

impl<T: OfVectors> Lanewise for T {
    const EXISTS: bool = T::Rule::EXISTS;
    const WORK: usize = T::Rule::WORK;

    #[inline(always)]
    fn is_of<F>(self, callee: Identity<F>) -> bool {
        Callee::<T::Rule>::rule().is_of(callee)
    }

    #[inline(always)]
    fn result<M: Mode>(unit: Arithmetic<M>) -> Type<impl Held<M>, M> {
        T::Rule::result(unit)
    }

    #[inline(always)]
    fn sweep<M: Mode, S: Sweep<M>>(self, machine: &mut Machine<M>, mask: Mask, sweep: S) -> Step<S::Output> {
        Callee::<T::Rule>::rule().sweep(machine, mask, sweep)
    }
}

/// Gives the `Rule` in scope its lanes, if it is for one of the common methods.
macro_rules! in_lanes {
    ($($out:ty: $($name:ident)*;)*) => {
        macro_rules! with_lanes {
            $($(($name) => {
                impl<Owner: $crate::tangent::Differentiable> $crate::lanes::vectors::OfVectors for Rule<Owner> {
                    type Rule = $crate::lanes::vectors::OnVectors<{ $crate::key::key(stringify!($name)) }, Owner, Owner, $out>;
                }
            };)*)*
            ($other:ident) => {};
        }

        pub(crate) use with_lanes;
    };
}

in_lanes! {
    Owner: new cross normalize component_mul;
    f64: dot norm magnitude length norm_squared magnitude_squared length_squared distance metric_distance distance_squared;
}
