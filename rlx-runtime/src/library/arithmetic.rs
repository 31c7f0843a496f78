//! Operators on real numbers, references to them, and integers.

use core::marker::PhantomData;

use super::slopes::Slopes;
use crate::call::{Back, Divisible, Indivisible, List, NoBack, Off, Operands, Operator, Role, Swept};
use crate::flag::{Flag, Keep, No, Yes};
use crate::key::key;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Rule, cast, rules};
use crate::shadow::{Leaf, Link, Ptr, Shadow, recast};
use crate::tangent::{Differentiable, Floating, ShadowOf};

/// A real operand, or a reference to one. The adjoint of a reference goes through its link.
pub trait Operand<Referenced: Flag>: Differentiable {
    type Real: Floating;
    fn value(&self) -> Self::Real;
    fn leaf<M: Mode>(shadow: ShadowOf<Self, M>) -> Found<Referenced, Self::Real, M>;
}

type Found<Referenced, T, M> = (Leaf<T, M>, Home<Referenced, T, M>);
type Home<Referenced, T, M> = Keep<Referenced, Ptr<Leaf<T, M>>>;

impl<T: Floating> Operand<No> for T {
    type Real = T;

    #[inline(always)]
    fn value(&self) -> T {
        *self
    }

    #[inline(always)]
    fn leaf<M: Mode>(shadow: Leaf<T, M>) -> (Leaf<T, M>, ()) {
        (shadow, ())
    }
}

impl<T: Floating> Operand<Yes> for &T {
    type Real = T;

    #[inline(always)]
    fn value(&self) -> T {
        **self
    }

    #[inline(always)]
    fn leaf<M: Mode>(link: Ptr<Leaf<T, M>>) -> (Leaf<T, M>, Ptr<Leaf<T, M>>) {
        (link.read(), link)
    }
}

/// The link of an active operand that is a reference.
#[derive(Clone, Copy)]
pub struct Origin<Referenced: Flag, F: Role, T: Floating, M: Mode>(Keep<F::Active, Home<Referenced, T, M>>);

impl<Referenced: Flag, F: Role, T: Floating, M: Mode> Origin<Referenced, F, T, M> {
    #[inline(always)]
    fn of<O: Operand<Referenced, Real = T>>(shadow: ShadowOf<O, M>) -> (Leaf<T, M>, Self) {
        let (leaf, home) =
            if F::Active::ON { O::leaf(shadow) } else { (Leaf::ZERO, Referenced::keep(Ptr::<Leaf<T, M>>::ZERO)) };
        (leaf, Self(F::Active::keep(home)))
    }

    /// [`Origin::of`] for the right operand. In generic code its type may have another name, but std's operators leave it
    /// no other type.
    #[inline(always)]
    fn of_right<O: Operand<Referenced>>(shadow: ShadowOf<O, M>) -> (Leaf<T, M>, Self) {
        let found = Origin::<Referenced, F, O::Real, M>::of::<O>(shadow);
        *(&found as &dyn core::any::Any).downcast_ref().expect("#[differentiate] met operands of two precisions")
    }

    /// Sends `adjoint` through the link, if there is one. The caller's adjoint of a reference is empty anyway.
    #[inline(always)]
    fn send(self, adjoint: Leaf<T, M>) -> Leaf<T, M> {
        if let Some(link) = F::Active::kept(self.0).and_then(Referenced::kept::<Ptr<Leaf<T, M>>>) {
            link.accumulate(adjoint);
        }
        adjoint
    }
}

/// The reverse half of an operator on reals.
#[derive(Clone, Copy)]
pub struct Pulled<R: Rule<N>, const N: usize, A: Flag, B: Flag, T: Floating, M: Mode, F0: Role, F1: Role> {
    slopes: Slopes<R, N, T, M, F0, F1, Off>,
    left: Origin<A, F0, T, M>,
    right: Origin<B, F1, T, M>,
}

impl<R: Rule<N>, const N: usize, A: Flag, B: Flag, T: Floating, M: Mode, F0: Role, F1: Role> Divisible
    for Pulled<R, N, A, B, T, M, F0, F1>
{
    type IsPure = Yes;
    type Parts = <Slopes<R, N, T, M, F0, F1, Off> as Divisible>::Parts;
    type Rest = (<Slopes<R, N, T, M, F0, F1, Off> as Divisible>::Rest, Origin<A, F0, T, M>, Origin<B, F1, T, M>);

    #[inline(always)]
    fn divide(self) -> (Self::Parts, Self::Rest) {
        let (parts, rest) = self.slopes.divide();
        (parts, (rest, self.left, self.right))
    }

    #[inline(always)]
    fn unite(parts: Self::Parts, (rest, left, right): Self::Rest) -> Self {
        Self { slopes: Slopes::unite(parts, rest), left, right }
    }
}

impl<R: Rule<N>, const N: usize, A: Flag, B: Flag, T: Floating, M: Mode, F0: Role, F1: Role> Back<M>
    for Pulled<R, N, A, B, T, M, F0, F1>
{
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let [left, right, _] = self.slopes.pull(recast(seed));
        Out::from_list((self.left.send(left), (self.right.send(right), ())))
    }

    #[inline(always)]
    fn reverse_square<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let [left, right] = self.slopes.pull_square(recast(seed));
        Out::from_list((self.left.send(left), (self.right.send(right), ())))
    }
}

/// The reverse half of a compound assignment.
#[derive(Clone, Copy)]
pub struct Updated<R: Rule<2>, B: Flag, T: Floating, M: Mode, F1: Role> {
    slopes: Slopes<R, 2, T, M, (Yes, No), F1, Off>,
    target: Ptr<Leaf<T, M>>,
    right: Origin<B, F1, T, M>,
}

impl<R: Rule<2>, B: Flag, T: Floating, M: Mode, F1: Role> Indivisible for Updated<R, B, T, M, F1> {}

impl<R: Rule<2>, B: Flag, T: Floating, M: Mode, F1: Role> Back<M> for Updated<R, B, T, M, F1> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, _: Seed) -> Out {
        // A sum leaves the target's adjoint as it is.
        let [old, right, _] = self.slopes.pull(if R::Curved::ON { self.target.drain() } else { self.target.read() });
        if R::Curved::ON {
            self.target.accumulate(old);
        }
        Out::from_list(((), (self.right.send(right), ())))
    }
}

/// Tells the impls for reals apart from all others.
pub struct Reals<A, B>(PhantomData<(A, B)>);

macro_rules! binary {
    ($($name:ident $trait:ident $assign:ident $assigns:ident),*) => {$(
        // The bound by std's trait gives a literal on the right its type.
        #[diagnostic::do_not_recommend]
        impl<T: Floating, A: Flag, B: Flag, L: Operand<A, Real = T> + core::ops::$trait<R>, R: Operand<B>>
            Operator<{ key(stringify!($name)) }, Reals<A, B>, R, T> for L
        {
            type Back<M: Mode, F0: Role, F1: Role> = Pulled<rules::$name, 2, A, B, T, M, F0, F1>;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                tape: Tape<M>,
                (a, b): (L, R),
                (da, (db, ())): Operands<L, R, M, F0, F1>,
            ) -> Swept<T, M, Self::Back<M, F0, F1>> {
                let ((da, left), (db, right)) = (Origin::of::<L>(da.shadow), Origin::of_right::<R>(db.shadow));
                let (value, (shadow, slopes)) = Slopes::sweep(tape, rules::$name, [a.value(), cast(b.value())], [da, db]);
                (value, (shadow, Pulled { slopes, left, right }))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Floating + core::ops::$assigns<R>, B: Flag, R: Operand<B>> Operator<{ key(stringify!($assign)) }, Reals<Yes, B>, R, ()>
            for &mut T
        {
            type Back<M: Mode, F0: Role, F1: Role> = Updated<rules::$name, B, T, M, F1>;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                tape: Tape<M>,
                (a, b): (Self, R),
                (da, (db, ())): Operands<Self, R, M, F0, F1>,
            ) -> Swept<(), M, Updated<rules::$name, B, T, M, F1>> {
                let (target, (db, right)) = (da.or_constant(tape, &a), Origin::of_right::<R>(db.shadow));
                let (value, (shadow, slopes)) = Slopes::sweep(tape, rules::$name, [*a, cast(b.value())], [target.read(), db]);
                *a = value;
                target.write(shadow);
                ((), ((), Updated { slopes, target, right }))
            }
        }
    )*};
}

binary! {
    add Add add_assign AddAssign,
    sub Sub sub_assign SubAssign,
    mul Mul mul_assign MulAssign,
    div Div div_assign DivAssign,
    rem Rem rem_assign RemAssign
}

macro_rules! unary {
    ($($name:literal $rule:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Floating, A: Flag, L: Operand<A, Real = T>> Operator<{ key($name) }, Reals<A, No>, (), T> for L {
            type Back<M: Mode, F0: Role, F1: Role> = Pulled<rules::$rule, 1, A, No, T, M, F0, Off>;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                tape: Tape<M>,
                (a, ()): (L, ()),
                (da, _): Operands<L, (), M, F0, F1>,
            ) -> Swept<T, M, Self::Back<M, F0, F1>> {
                let (da, left) = Origin::of::<L>(da.shadow);
                let (value, (shadow, slopes)) = Slopes::sweep(tape, rules::$rule, [a.value()], [da]);
                (value, (shadow, Pulled { slopes, left, right: Origin(()) }))
            }
        }
    )*};
}

unary!("neg" neg, "scalar" identity);

/// A type of std whose operators and conversions involve no derivative.
pub trait Discrete: Differentiable {}

macro_rules! discrete {
    ($($ty:ty),*) => {$(
        impl Discrete for $ty {}
        impl Discrete for &$ty {}
        impl Discrete for &mut $ty {}
    )*};
}

crate::for_all_integers!(discrete);
discrete!(bool, char, (), alloc::string::String);
impl Discrete for &str {}

/// Tells the impl for discrete operands apart from all others.
pub struct Integers;

#[diagnostic::do_not_recommend]
impl<const OP: u64, L: Discrete, R: Discrete, Out: Differentiable> Operator<OP, Integers, R, Out> for L {
    type Back<M: Mode, F0: Role, F1: Role> = NoBack;

    fn sweep<M: Mode, F0: Role, F1: Role>(
        _: Tape<M>,
        _: (L, R),
        _: Operands<L, R, M, F0, F1>,
    ) -> Swept<Out, M, NoBack> {
        unreachable!("no operand is active, so the caller applies the operator itself")
    }
}
