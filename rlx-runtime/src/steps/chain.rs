//! The chain rule, for one operation on real numbers.

use crate::scalar::Math;

use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::{Mode, carries_tangents, has_one_tangent};
use crate::scalar::{Algebra, Guard, Number, Perturbation, Primitive, Rule, Working, cast, unrolled};
use crate::shadow::{EachLeaf, Leaf, Link, Shadow};
use crate::tangent::Floating;

/// A `T` with its tangent, in the precision that slopes are computed in.
#[derive(Clone, Copy)]
pub struct Factor<T: Floating, M: Mode>(pub(crate) Inner<T, M>);

type Inner<T, M> = Number<Working<T>, M>;

impl<T: Floating, M: Mode> Factor<T, M> {
    pub(crate) const NEUTRAL: Self = Self(Number::NEUTRAL);
}

/// The operands and the result, as a rule's slopes take them.
#[inline(always)]
pub(super) fn point<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    operands: [Factor<T, M>; N],
    Factor(mut result): Factor<T, M>,
) -> ([Inner<T, M>; N], Inner<T, M>) {
    let (mut numbers, mut values) = ([Number::NEUTRAL; N], [Number::<_, M>::NEUTRAL.value; N]);
    unrolled!(N, |i| {
        (numbers[i], values[i]) = (operands[i].0, operands[i].0.value);
    });
    // A result of 16 bits has too few digits left for a slope such as `1 - y²`.
    if const { size_of::<T>() < size_of::<Working<T>>() } {
        result.value = rule.value::<_, M::Isa>(values);
    }
    (numbers, result)
}

/// The value of `rule`, with the mode's choice of math.
#[inline(always)]
pub fn evaluate<R: Rule<N>, T: Floating, M: Mode, const N: usize>(_: Tape<M>, rule: R, operands: [T; N]) -> T {
    rule.value::<T, M::Isa>(operands)
}

/// The shadow of `value`, which `rule` computed from `operands`.
#[inline(always)]
pub fn tangent<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    tape: Tape<M>,
    rule: R,
    operands: [T; N],
    value: T,
    tracked: [bool; N],
    shadows: [Leaf<T, M>; N],
) -> Leaf<T, M> {
    let mut result = Leaf::ZERO;
    if const { carries_tangents::<M>() } {
        let mut numbers = [Factor::NEUTRAL; N];
        unrolled!(N, |i| {
            numbers[i] = number(tape, operands[i], shadows[i]);
        });
        let (numbers, own) = point(rule, numbers, number(tape, value, result));
        result.tangent = M::Algebra::push_forward(rule, numbers, own.value, tracked);
    }
    result
}

/// A value together with its tangent.
#[inline]
pub fn number<T: Floating, M: Mode>(_: Tape<M>, value: T, shadow: Leaf<T, M>) -> Factor<T, M> {
    Factor(Number { value: cast(value), tangent: shadow.tangent })
}

/// The number that `rule` makes of `operands`, rounded as the function's own is.
#[inline(always)]
pub fn apply<R: Rule<N>, T: Floating, M: Mode, const N: usize>(rule: R, operands: [Factor<T, M>; N]) -> Factor<T, M> {
    let result = Number::apply(rule, point(rule, operands, Factor::NEUTRAL).0);
    Factor(Number { value: cast(cast::<_, T>(result.value)), ..result })
}

/// One partial derivative of `rule`.
#[inline(always)]
pub fn slope<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    operand: usize,
    operands: [Factor<T, M>; N],
    value: Factor<T, M>,
) -> Factor<T, M> {
    let (operands, value) = point(rule, operands, value);
    Factor(rule.slope(operand, operands, value))
}

/// See [`Rule::factors`].
#[inline(always)]
pub fn factors<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    operands: [Factor<T, M>; N],
    value: Factor<T, M>,
) -> [Factor<T, M>; 2] {
    let (operands, value) = point(rule, operands, value);
    let [inner, outer] = rule.factors(operands, value);
    [Factor(inner), Factor(outer)]
}

/// The adjoint of an operand of `rule`, from the result's adjoint and the operand's slope.
#[inline(always)]
pub fn pull<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    _: R,
    adjoint: Leaf<T, M>,
    slope: Factor<T, M>,
) -> Leaf<T, M> {
    Leaf::of_adjoint(adjoint.adjoint().scaled(slope.0.cast(), Guard::of::<R, M, N>()))
}

/// [`pull`] for two operands. One test tells whether either product needs the guard.
#[inline(always)]
pub fn pull_both<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    adjoint: Leaf<T, M>,
    [first, second]: [Factor<T, M>; 2],
) -> [Leaf<T, M>; 2] {
    if const { !carries_tangents::<M>() && M::NanSafe::ON } {
        let left = adjoint.adjoint().unguarded(first.0.cast());
        let right = adjoint.adjoint().unguarded(second.0.cast());
        if !(left.value.is_nan() | right.value.is_nan()) {
            return [Leaf::of_adjoint(left), Leaf::of_adjoint(right)];
        }
        core::hint::cold_path();
        return [pull_in_lanes(rule, adjoint, first), pull_in_lanes(rule, adjoint, second)];
    }
    [pull(rule, adjoint, first), pull(rule, adjoint, second)]
}

/// [`pull`] in a loop that should be vectorised.
#[inline(always)]
pub fn pull_in_lanes<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    _: R,
    adjoint: Leaf<T, M>,
    slope: Factor<T, M>,
) -> Leaf<T, M> {
    Leaf::of_adjoint(adjoint.adjoint().scaled(slope.0.cast(), Guard::of::<R, M, N>().in_lanes()))
}

/// [`pull_in_lanes`] where all iterations share the adjoint, or else the slope. The optimiser tests that once, and
/// makes a copy of the loop without the guard.
#[inline(always)]
pub fn pull_shared<R: Rule<N>, T: Floating, M: Mode, const N: usize>(
    rule: R,
    adjoint: Leaf<T, M>,
    slope: Factor<T, M>,
    is_adjoint_shared: bool,
) -> Leaf<T, M> {
    let shared = if is_adjoint_shared { adjoint.adjoint() } else { slope.0.cast() };
    if shared.is_ordinary() {
        return Leaf::of_adjoint(adjoint.adjoint().unguarded(slope.0.cast()));
    }
    pull_in_lanes(rule, adjoint, slope)
}

/// [`pull`] with the product of several rules' slopes.
#[inline(always)]
pub fn pull_through<T: Floating, M: Mode>(adjoint: Leaf<T, M>, slope: Number<f64, M>) -> Leaf<T, M> {
    Leaf::of_adjoint(adjoint.adjoint().scaled(slope, Guard::Singular))
}

/// Adds `adjoint` to that at `link`. A zero need leave no mark in an `Unwatched` place: one that never changes and so is no
/// scratch, or one that takes a sum's partial derivative. With tangents, its value alone would not tell that it is zero.
#[inline(always)]
pub fn send<Unwatched: Flag, L: Link, M: Mode>(_: Tape<M>, link: L, adjoint: L::Target) {
    if const { Unwatched::ON && !carries_tangents::<M>() } {
        link.add_unmarked(adjoint)
    } else {
        link.accumulate(adjoint)
    }
}

/// In a vector loop, after a change of the adjoint at `link`: stores the tangent beside it too. LLVM scatters the parts of a
/// leaf one by one, unless it can store them all.
#[inline(always)]
pub fn store_whole<L: Link, M: Mode>(_: Tape<M>, link: L) {
    struct Rewrite;
    impl EachLeaf for Rewrite {
        #[inline(always)]
        fn apply<T: Primitive, M: Mode>(&mut self, leaf: &mut Leaf<T, M>, _: Leaf<T, M>) {
            leaf.tangent.set(0, leaf.tangent.get(0) + Math::zero());
        }
    }
    if const { has_one_tangent::<M>() && matches!(L::Target::LEAVES, Some(1)) } {
        link.update(|place| place.each(&Shadow::ZERO, &mut Rewrite));
    }
}

/// An adjoint of one, of the type of `_like`.
#[inline(always)]
pub fn unit_adjoint<T: Floating, M: Mode>(_: Tape<M>, _like: Leaf<T, M>) -> Leaf<T, M> {
    Leaf::of_adjoint(Number::literal(1.0))
}

/// Whether anything would come of passing `adjoint` on. Where a sum watches its scratch, even a zero leaves a mark.
#[inline(always)]
pub fn matters<T: Floating, M: Mode>(tape: Tape<M>, adjoint: Leaf<T, M>) -> bool {
    let Number { value, tangent } = adjoint.adjoint();
    let is_moved = || (0..M::Algebra::LEN).any(|position| tangent.get(position) != 0.0);
    M::Algebra::IS_STRUCTURAL || value != 0.0 || is_moved() || tape.is_repeatable()
}

/// The adjoint in `shadow`.
#[inline(always)]
pub fn adjoint_of<T: Floating, M: Mode>(shadow: Leaf<T, M>) -> Number<f64, M> {
    shadow.adjoint()
}

/// [`adjoint_of`] for a product of slopes, unless that has overflowed and should be taken in another order.
#[inline(always)]
pub fn finite_slope<T: Floating, M: Mode>(product: Leaf<T, M>) -> Option<Number<f64, M>> {
    // Under `simd`, all lanes of a vector would pay for the second attempt.
    if !M::NanSafe::ON || product.adjoint().is_finite() {
        return Some(product.adjoint());
    }
    core::hint::cold_path();
    None
}

/// The shadow with its tangent and adjoint negated.
#[inline]
pub fn negated<T: Floating, M: Mode>(shadow: Leaf<T, M>) -> Leaf<T, M> {
    Leaf::new(M::Algebra::opposite::<Working<T>, M>(shadow.tangent), -shadow.adjoint())
}

/// The shadow of a sum, in the forward sweep.
#[inline]
pub fn summed<T: Floating, M: Mode>(a: Leaf<T, M>, b: Leaf<T, M>) -> Leaf<T, M> {
    Leaf::of_tangent(M::Algebra::sum::<Working<T>, M>(a.tangent, b.tangent))
}

/// The shadow of a constant.
#[inline]
pub fn constant_leaf<T: Floating, M: Mode>(_: Tape<M>, _value: &T) -> Leaf<T, M> {
    Leaf::ZERO
}

/// `total += term`, which [`Floating`] alone does not give.
#[inline]
pub fn add_value<T: Floating>(total: &mut T, term: T) {
    *total = *total + term;
}

/// `-number`, where rustc may not know the number's type yet, as the operator needs it to.
#[inline(always)]
pub fn opposite<T: Floating>(number: T) -> T {
    -number
}

/// `array[position]`, where rustc may not know the array's type yet: it sees the reverse sweep of a closure first.
#[inline(always)]
pub fn nth<T: Copy, const N: usize>(array: [T; N], position: usize) -> T {
    array[position]
}
