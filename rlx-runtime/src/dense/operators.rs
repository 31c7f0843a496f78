//! Operators and conversions between tables. The kinds of the operands choose the formula.

use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::apply::Added;
use super::formulas::Elementwise;
use super::{Application, Dense, Formula, Kind, Numbers, Operand, Origin, Pulled, Single, Size, forward_sweep};
use crate::call::{CONVERT, Off, Operands, Operator, Role, Swept};
use crate::flag::Flag;
use crate::key::key;
use crate::lanes::Operates;
use crate::lanes::vectors::OnVectors;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::rules;
use crate::shadow::Link;
use crate::tangent::{Differentiable, Extent, fresh_shadow};

/// A type of another crate, or a reference to one. A literal whose type is still open is known not to be one.
pub trait Foreign {}

impl<X: Foreign> Foreign for &X {}

/// The kind `Self` has the operator `OP` with the kind `Right`.
pub trait Combines<const OP: u64, Right> {
    /// Its calculus.
    type Formula: Formula<2>;
    /// That for operands of these sizes.
    fn formula(left: &Extent, right: &Extent) -> Self::Formula;
}

/// `-` negates each number of this kind.
pub trait Negates {}

/// `From` leads from this kind to the kind `To`.
pub trait Converts<To> {
    /// Its calculus.
    type Formula: Formula<1> + Default;
}

/// Rows of `[generics] From => To: Formula, ..;`.
macro_rules! convert {
    (@ [$($generics:tt)*] $from:ty, $to:ty, $formula:ty) => {
        impl<$($generics)*> $crate::dense::operators::Converts<$to> for $from {
            type Formula = $formula;
        }
    };
    ($($generics:tt $from:ty => $($to:ty: $formula:ty),*;)*) => {$($(
        $crate::dense::operators::convert!(@ $generics $from, $to, $formula);
    )*)*};
}

/// A result through which nothing can be written to what it was made from, so that its shadow may be a copy.
pub trait Detached {}

impl<X, const N: usize> Detached for [X; N] {}
impl<X> Detached for alloc::vec::Vec<X> {}
impl<X> Detached for (X, X) {}
impl<X> Detached for (X, X, X) {}
impl<X> Detached for (X, X, X, X) {}

/// Rows of `[generics] Left, Right: operator => Formula, ..;`.
macro_rules! combine {
    (@ [$($generics:tt)*] $left:ty, $right:ty, $operator:ident $formula:ty) => {
        impl<$($generics)*> $crate::dense::operators::Combines<{ $crate::key::key(stringify!($operator)) }, $right> for $left {
            type Formula = $formula;

            #[inline]
            fn formula(_: &$crate::tangent::Extent, _: &$crate::tangent::Extent) -> $formula {
                Default::default()
            }
        }
    };
    ($($generics:tt $left:ty, $right:ty: $($operator:ident => $formula:ty),*;)*) => {$($(
        $crate::dense::operators::combine!(@ $generics $left, $right, $operator $formula);
    )*)*};
}

/// Gives kinds the operators of a vector space.
macro_rules! linear {
    ($($kind:ty),*) => {$(const _: () = {
        use $crate::dense::Single;
        use $crate::dense::formulas::Elementwise;
        use $crate::scalar::rules;

        impl $crate::dense::operators::Negates for $kind {}

        $crate::dense::operators::combine! {
            [] $kind, $kind: add => Elementwise<rules::add>, sub => Elementwise<rules::sub>;
            [] $kind, Single: mul => Elementwise<rules::mul>, div => Elementwise<rules::div>;
            [] Single, $kind: mul => Elementwise<rules::mul>;
        }
    };)*};
}

/// Lets `Iterator::sum` add up a type whose `Sum` folds with `+` from `$zero`.
macro_rules! adds_up {
    ($([$($generics:tt)*] $ty:ty = $zero:expr;)*) => {$(
        impl<$($generics)*> $crate::library::AddsUp for $ty {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::library::Summand for $ty {
            #[inline]
            fn empty_sum() -> Self {
                $zero
            }
        }
    )*};
}

pub(crate) use {adds_up, combine, convert, linear};

/// Tells these impls apart from all others, and from each other.
pub struct Tables<const LEFT_IS_FOREIGN: bool>;

impl<const OP: u64, const SIDE: bool, L: Differentiable, R: Differentiable, Out: Outcome<L>> Operates<OP, L, R, Out>
    for Tables<SIDE>
{
    type Rule = OnVectors<OP, L, R, Out::InLanes>;
}

/// The result of an operator with an `L` on its left.
pub trait Outcome<L> {
    /// That of a compound assignment is its target.
    type InLanes: Differentiable;
}

impl<L: Differentiable> Outcome<L> for () {
    type InLanes = L;
}

impl<L, Out: Tabular> Outcome<L> for Out {
    type InLanes = Out;
}

/// A type whose shape is [`Dense`].
pub trait Tabular: Differentiable<ShadowShape: Dense> {}

impl<X: Differentiable<ShadowShape: Dense>> Tabular for X {}

type RealOf<X> = <Shape<X> as Dense>::Real;
type Shape<X> = <X as Differentiable>::ShadowShape;
type From<X, F, M> = Origin<Shape<X>, <F as Role>::Active, M>;
type Binary<F, L, R, Out, M, F0, F1> = Pulled<F, (From<L, F0, M>, (From<R, F1, M>, ())), Shape<Out>, M, 2>;
type Updating<F, L, R, M, F0, F1> = Binary<F, L, R, L, M, F0, F1>;
type Adding<F, L, R, M, F1> = Added<Updating<F, L, R, M, Off, F1>>;
type Unary<F, X, Out, M, F0> = Pulled<F, (From<X, F0, M>, ()), Shape<Out>, M, 1>;
type Chosen<const OP: u64, L, R> = <Kind<L> as Combines<OP, Kind<R>>>::Formula;

macro_rules! binary {
    ($($trait:ident $name:ident $assigns:ident $assign:ident => $back:ident $(<$role:ident>)? $finish:ident),*) => {$(
        binary!(@ $trait $name true [L: Foreign]);
        binary!(@ $trait $name false [R: Foreign, Shape<L>: Dense<Kind = Single>]);

        #[diagnostic::do_not_recommend]
        impl<'a, L: Foreign + Tabular + $assigns<R>, R: Numbers<RealOf<L>>>
            Operator<{ key(stringify!($assign)) }, Tables<true>, R, ()> for &'a mut L
        where
            Kind<L>: Combines<{ key(stringify!($name)) }, Kind<R>>,
        {
            type Back<M: Mode, F0: Role, F1: Role> = $back<Chosen<{ key(stringify!($name)) }, L, R>, &'a mut L, R, M, $($role,)? F1>;

            #[inline(always)]
            #[track_caller]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                tape: Tape<M>,
                (a, b): (Self, R),
                inputs: Operands<Self, R, M, F0, F1>,
            ) -> Swept<(), M, Self::Back<M, F0, F1>> {
                forward_sweep!(tape, {
                    let before = L::table_extent_of(a);
                    let formula = Kind::<L>::formula(&before, &R::table_extent_of(&b));
                    let application = Application::new(tape, formula, (Operand(&a), (Operand(&b), ())), inputs);
                    L::$assign(a, b);
                    let place = inputs.0.or_constant(tape, &a);
                    // `*=` replaces a dynamic matrix by the product, which may have another size.
                    if <<Shape<L> as Dense>::Size as Size>::Varies::ON && L::table_extent_of(a).lens != before.lens {
                        place.write(fresh_shadow(tape, &*a));
                    }
                    application.$finish(&a, place)
                })
            }
        }
    )*};
    (@ $trait:ident $name:ident $left:literal [$($bounds:tt)*]) => {
        #[diagnostic::do_not_recommend]
        impl<L: Tabular + $trait<R, Output = Out>, R: Numbers<RealOf<L>>, Out: Numbers<RealOf<L>>>
            Operator<{ key(stringify!($name)) }, Tables<$left>, R, Out> for L
        where
            $($bounds)*,
            Kind<L>: Combines<{ key(stringify!($name)) }, Kind<R>>,
        {
            type Back<M: Mode, F0: Role, F1: Role> = Binary<Chosen<{ key(stringify!($name)) }, L, R>, L, R, Out, M, F0, F1>;

            #[inline(always)]
            #[track_caller]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                tape: Tape<M>,
                (a, b): (L, R),
                inputs: Operands<L, R, M, F0, F1>,
            ) -> Swept<Out, M, Self::Back<M, F0, F1>> {
                forward_sweep!(tape, {
                    let formula = Kind::<L>::formula(&L::table_extent_of(&a), &R::table_extent_of(&b));
                    Application::new(tape, formula, (Operand(&a), (Operand(&b), ())), inputs).gives(a.$name(b))
                })
            }
        }
    };
}

binary! {
    Add add AddAssign add_assign => Adding adds_to,
    Sub sub SubAssign sub_assign => Adding adds_to,
    Mul mul MulAssign mul_assign => Updating<F0> fills,
    Div div DivAssign div_assign => Updating<F0> fills
}

macro_rules! unary {
    ($($key:expr, $formula:ty, |$value:ident| $result:expr, where [$($bounds:tt)*];)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<X: Tabular, Out: Numbers<RealOf<X>>> Operator<{ $key }, Tables<true>, (), Out> for X where $($bounds)* {
            type Back<M: Mode, F0: Role, F1: Role> = Unary<$formula, X, Out, M, F0>;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                tape: Tape<M>,
                ($value, ()): (X, ()),
                (input, _): Operands<X, (), M, F0, F1>,
            ) -> Swept<Out, M, Self::Back<M, F0, F1>> {
                forward_sweep!(tape, {
                    Application::new(tape, <$formula>::default(), (Operand(&$value), ()), (input, ())).gives($result)
                })
            }
        }
    )*};
}

unary! {
    key("neg"), Elementwise<rules::neg>, |value| -value, where [X: Foreign + Neg<Output = Out>, Kind<X>: Negates];
    CONVERT, <Kind<X> as Converts<Kind<Out>>>::Formula, |value| value.into(), where [X: Into<Out>, Out: Detached, Kind<X>: Converts<Kind<Out>>];
}
