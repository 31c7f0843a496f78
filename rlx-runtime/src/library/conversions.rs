//! Conversions from a real number: `as`, `From`, `Into`, and num-traits' `from`, `from_f64` and `to_f64`.

use core::marker::PhantomData;

use num_traits::{NumCast, ToPrimitive};

use super::Whole;
use crate::call::{Back, CONVERT, List, NoBack, Operands, Operator, Role, Swept};
use crate::memory::Tape;
use crate::mode::{Mode, Perturbation};
use crate::scalar::{Number, Real};
use crate::shadow::{Leaf, Nil, Payload, Shadow, recast};

/// Between floats, num-traits converts with `as` and never fails.
#[inline(always)]
fn cast<From: ToPrimitive, To: Real>(value: From) -> To {
    <To as NumCast>::from(value).unwrap_or_else(To::nan)
}

#[inline(always)]
fn cast_leaf<From: Real, To: Real, M: Mode>(leaf: Leaf<From, M>) -> Leaf<To, M> {
    let tangent = |tangent: M::Perturbation<From>| Perturbation::splat(cast(tangent.first()));
    let adjoint = leaf.adjoint();
    Leaf::new(tangent(leaf.tangent), Number { value: cast(adjoint.value), tangent: tangent(adjoint.tangent) })
}

/// The rule, and the reverse half, of a conversion between reals. `OPTIONAL` ones return an `Option`.
#[derive(Clone, Copy)]
pub struct Precision<From, To, const OPTIONAL: bool>(PhantomData<(From, To)>);

impl<From: Real, To: Real, M: Mode, const OPTIONAL: bool> Back<M> for Precision<From, To, OPTIONAL> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let adjoint: Leaf<To, M> = if OPTIONAL { recast::<_, Payload<_>>(seed).0 } else { recast(seed) };
        Out::from_list((cast_leaf::<To, From, M>(adjoint), ()))
    }
}

macro_rules! between_reals {
    ($($optional:literal, $out:ty, $value:expr, $shadow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<From: Real, To: Real> Operator<CONVERT, Precision<From, To, $optional>, (), $out> for From {
            type Back<M: Mode, F0: Role, F1: Role> = Precision<From, To, $optional>;

            #[inline(always)]
            fn sweep<M: Mode, F0: Role, F1: Role>(
                _: Tape<M>,
                (x, ()): (From, ()),
                (dx, _): Operands<From, (), M, F0, F1>,
            ) -> Swept<$out, M, Precision<From, To, $optional>> {
                ($value(cast::<From, To>(x)), ($shadow(cast_leaf::<From, To, M>(dx.shadow)), Precision(PhantomData)))
            }
        }
    )*};
}

between_reals! {
    false, To, core::convert::identity, core::convert::identity;
    true, Option<To>, Some, Payload;
}

/// The rule of num-traits' conversions from a real to an integer.
pub struct Truncation;

#[diagnostic::do_not_recommend]
impl<From: Real, To: Whole + NumCast + crate::Differentiable<Shape = Nil>> Operator<CONVERT, Truncation, (), Option<To>>
    for From
{
    type Back<M: Mode, F0: Role, F1: Role> = NoBack;

    #[inline(always)]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        _: Tape<M>,
        (x, ()): (From, ()),
        _: Operands<From, (), M, F0, F1>,
    ) -> Swept<Option<To>, M, NoBack> {
        (<To as NumCast>::from(x), (Payload(Nil), NoBack))
    }
}
