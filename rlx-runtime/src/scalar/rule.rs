//! What a row of the rule table states.

use super::algebra::series::{Point, Terms};
use super::{Guard, Number, Primitive};
use crate::flag::{Flag, No};
use crate::scalar::mode::Mode;
use crate::simd::Isa;

/// A real function of `N` real operands, with its partial derivatives.
pub trait Rule<const N: usize>: Copy {
    /// How a slope is multiplied with a tangent or an adjoint.
    const GUARD: Guard;
    /// Whether it is a length, which has a kink where it is zero.
    const IS_LENGTH: bool = false;
    /// Whether the slopes depend on the operands. If not, nothing is saved for the reverse sweep.
    type Curved: Flag;
    /// Whether it has two operands, and the slope for each is the other.
    type Bilinear: Flag;
    /// The operand whose slope is applied as two [`Rule::factors`].
    type Factored: Factored;

    /// The function's value.
    fn value<T: Primitive, I: Isa>(self, operands: [T; N]) -> T;

    /// The partial derivative for one operand. It is a [`Number`], so that it can be differentiated again.
    fn slope<T: Primitive, M: Mode>(
        self,
        operand: usize,
        operands: [Number<T, M>; N],
        value: Number<T, M>,
    ) -> Number<T, M>;

    /// Two numbers whose product is the slope of the operand that is [`Rule::Factored`]. A tangent meets them in this
    /// order, and an adjoint in the other.
    ///
    /// The slope of a negative power leaves the range of floats long before its value or a derivative through it does.
    #[inline(always)]
    fn factors<T: Primitive, M: Mode>(self, operands: [Number<T, M>; N], value: Number<T, M>) -> [Number<T, M>; 2] {
        [self.slope(Self::Factored::POSITION, operands, value), Number::literal(1.0)]
    }

    /// The Taylor series of the result, if a recurrence gives it. Other rules' slopes must lead to rules that have one.
    #[inline(always)]
    fn series<const K: usize>(self, _at: &Point<K, N>) -> Option<Terms<K>> {
        None
    }

    /// What an operand gets of the result's `adjoint`.
    #[inline(always)]
    fn pull<T: Primitive, M: Mode>(
        self,
        operand: usize,
        point: ([Number<T, M>; N], Number<T, M>),
        adjoint: Number<T, M>,
    ) -> Number<T, M> {
        self.pull_guarded(operand, point, adjoint, Guard::of::<Self, M, N>())
    }

    /// [`Rule::pull`], with another `guard`.
    #[inline(always)]
    fn pull_guarded<T: Primitive, M: Mode>(
        self,
        operand: usize,
        (operands, value): ([Number<T, M>; N], Number<T, M>),
        adjoint: Number<T, M>,
        guard: Guard,
    ) -> Number<T, M> {
        if const { Self::Factored::POSITION < N } && operand == Self::Factored::POSITION {
            let [inner, outer] = self.factors(operands, value);
            return adjoint.scaled(outer, guard).scaled(inner, guard);
        }
        let slope = self.slope(operand, operands, value);
        if const { matches!(Guard::of::<Self, M, N>(), Guard::Constant) } {
            adjoint.by_constant(slope)
        } else {
            adjoint.scaled(slope, guard)
        }
    }
}

/// One of a rule's first two operands, or neither.
pub trait Factored {
    /// Which one. Neither is beyond all operands.
    const POSITION: usize;
    /// That one's flag.
    type Among<First: Flag, Second: Flag>: Flag;
}

/// The operand at a position.
pub struct At<const POSITION: usize>;

impl Factored for () {
    const POSITION: usize = usize::MAX;
    type Among<First: Flag, Second: Flag> = No;
}

impl Factored for At<0> {
    const POSITION: usize = 0;
    type Among<First: Flag, Second: Flag> = First;
}

impl Factored for At<1> {
    const POSITION: usize = 1;
    type Among<First: Flag, Second: Flag> = Second;
}
