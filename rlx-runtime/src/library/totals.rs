//! `sum` and `product`, which are lowered to a loop that starts from what std gives for no items.

use super::backs::{Loaded, Passed};
use crate::call::{Operands, Operator, Role, Swept};
use crate::flag::{Flag, No, Yes};
use crate::key::key;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Route};
use crate::tangent::{Differentiable, Floating, ShadowOf};

/// A number, or a type whose `Sum` is annotated.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports this operation on numbers, and `{Self}` is not one",
    note = "for `sum`, put #[differentiate] on the type's `impl Sum`; for `product`, use `fold` with its operator"
)]
pub trait Summand {
    /// The sum of nothing, as std has it.
    fn empty_sum() -> Self;
}

/// A type of the user's that is a [`Summand`].
pub trait AddsUp {}

#[diagnostic::do_not_recommend]
impl<T: Floating> Summand for T {
    #[inline]
    fn empty_sum() -> T {
        T::NEUTRAL
    }
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Summand for $ty {
            #[inline]
            fn empty_sum() -> $ty {
                0
            }
        }
    )*};
}

crate::for_all_integers!(integers);

/// See [`Summand::empty_sum`].
#[inline]
pub fn empty_sum<T: Summand>() -> T {
    T::empty_sum()
}

/// The product of nothing.
#[inline]
pub fn empty_product<T: num_traits::NumCast + num_traits::One>() -> T {
    T::one()
}

/// The number `T` itself (`Referenced` is [`No`]) or a reference to it.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports this operation on numbers, and `{Self}` is not one",
    note = "for `sum`, put #[differentiate] on the type's `impl Sum`; for `product`, use `fold` with its operator"
)]
pub trait AsScalar<T, Referenced: Flag> {
    /// The number.
    fn scalar(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Summand> AsScalar<T, No> for T {
    #[inline]
    fn scalar(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Summand + Copy> AsScalar<T, Yes> for &T {
    #[inline]
    fn scalar(self) -> T {
        *self
    }
}

/// The number that `value` is or refers to.
#[inline]
pub fn scalar<T, Referenced: Flag>(value: impl AsScalar<T, Referenced>) -> T {
    value.scalar()
}

/// Tells the rules of [`scalar`] for the user's types apart from all others.
pub struct Own<const REFERENCED: bool>;

#[diagnostic::do_not_recommend]
impl<T: AddsUp + Differentiable> Operator<{ key("scalar") }, Own<false>, (), T> for T {
    type Back<M: Mode, F0: Role, F1: Role> = Passed;

    #[inline]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        _: Tape<M>,
        (value, ()): (T, ()),
        (input, _): Operands<T, (), M, F0, F1>,
    ) -> Swept<T, M, Passed> {
        (value, (input.shadow, Passed))
    }
}

#[diagnostic::do_not_recommend]
impl<T: AddsUp + Differentiable + Copy> Operator<{ key("scalar") }, Own<true>, (), T> for &T {
    type Back<M: Mode, F0: Role, F1: Role> = Loaded<ShadowOf<T, M>, false>;

    #[inline]
    fn sweep<M: Mode, F0: Role, F1: Role>(
        _: Tape<M>,
        (value, ()): (Self, ()),
        (input, _): Operands<Self, (), M, F0, F1>,
    ) -> Swept<T, M, Self::Back<M, F0, F1>> {
        (*value, (input.shadow.read(), Loaded { place: input.shadow, route: Route::NONE }))
    }
}
