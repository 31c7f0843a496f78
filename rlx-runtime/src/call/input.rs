//! What a callee learns about each argument.

use core::marker::PhantomData;

use crate::flag::{And, Flag, No, Or};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Coerce, Shadow, Shape, coerce};
use crate::tangent::{Differentiable, constant_shadow};

/// The compile-time facts about one argument.
pub trait Role: Copy + 'static {
    /// Whether it carries a derivative. If not, its shadow is null and must not be followed.
    type Active: Flag;
    /// Whether what it borrows stays unchanged until the derivative call ends, so that it can be read again.
    type Stable: Flag;
}

impl<Active: Flag, Stable: Flag> Role for (Active, Stable) {
    type Active = Active;
    type Stable = Stable;
}

/// The role of a constant.
pub type Off = (No, No);

/// The shadow of one argument, with its role.
#[derive(Clone, Copy)]
pub struct Input<F, S> {
    /// Valid if the role is active.
    pub shadow: S,
    role: PhantomData<F>,
}

impl<F: Role, S: Shadow> Input<F, S> {
    #[inline]
    pub(crate) fn new(shadow: S) -> Self {
        Self { shadow, role: PhantomData }
    }

    /// The same input in the type that its callee has for it.
    #[inline(always)]
    pub fn coerced<To: Shadow>(self) -> Input<F, To>
    where
        S: Coerce<To>,
    {
        Input::new(if F::Active::ON { coerce(self.shadow) } else { To::ZERO })
    }

    /// A shadow that is valid in either role. `value` is the argument.
    #[inline]
    pub(crate) fn or_constant<T: Differentiable, M: Mode>(self, tape: Tape<M>, value: &T) -> S
    where
        T::ShadowShape: Shape<In<M> = S>,
    {
        if F::Active::ON { self.shadow } else { constant_shadow::<T, M>(tape, value) }
    }
}

/// Converts an argument's shadow to the one that the callee expects.
#[inline]
pub fn input<Active: Flag, Stable: Flag, From: Coerce<To>, To: Shadow>(
    shadow: From,
) -> Input<(And<Active, From::Varies>, Stable), To> {
    let active = Active::ON && From::Varies::ON;
    Input::new(if active { coerce(shadow) } else { To::ZERO })
}

/// [`input`] for a callee that takes any shadow.
#[inline]
pub fn input_as_it_is<Active: Flag, S: Shadow>(shadow: S) -> Input<(And<Active, S::Varies>, No), S> {
    Input::new(shadow)
}

/// An input whose shadow is valid.
#[inline]
pub fn active_input<S: Shadow>(shadow: S) -> Input<(crate::flag::Yes, No), S> {
    Input::new(shadow)
}

/// A list of [`Input`]s, as nested pairs.
pub trait Inputs: Copy {
    /// Whether any is active.
    type Any: Flag;
}

impl Inputs for () {
    type Any = No;
}

impl<F: Role, S: Shadow, Rest: Inputs> Inputs for (Input<F, S>, Rest) {
    type Any = Or<F::Active, Rest::Any>;
}
