//! The slopes of the rules that have kinks.
//!
//! A first derivative at a tie follows a convention. No convention can serve a second derivative, in which slopes are
//! multiplied: with `abs'(0) = 0`, the square of `abs` would be flat. So from the second order on, each tie takes the
//! side that the tangents move to, and the earliest coefficient that moves it decides. All ties then describe the same
//! smooth piece, whose derivatives are the function's wherever it has them. These are lexicographic derivatives.

use core::cmp::Ordering;

use super::guard::IGNORED;
use super::mode::{Mode, order};
use super::{Algebra, Math, Number, Perturbation, Primitive};

/// The first coefficient that `moves` a tie, if mode `M` lets it choose the side.
#[inline(always)]
fn deciding<M: Mode>(moves: impl Fn(usize) -> bool) -> Option<usize> {
    if const { order::<M>() < 2 } {
        return None;
    }
    (0..M::Algebra::LEN).find(|&position| moves(position)).filter(|&position| M::Algebra::decides::<M>(position))
}

/// The slope where `a` equals `b`: one of those for `a` moving below and above `b`, or else the `convention`.
#[inline(always)]
fn tied<T: Primitive, M: Mode>([a, b]: [Number<T, M>; 2], [below, convention, above]: [f64; 3]) -> Number<T, M> {
    let position = deciding::<M>(|position| a.tangent.get(position) != b.tangent.get(position));
    let sided = match position.and_then(|position| a.tangent.get(position).partial_cmp(&b.tangent.get(position))) {
        Some(Ordering::Less) => below,
        Some(Ordering::Greater) => above,
        _ => return Number::literal(convention),
    };
    M::Algebra::at_tie(T::nearest_to_f64(convention), T::nearest_to_f64(sided))
}

/// The slope of `abs`. It is NaN at NaN.
#[inline(always)]
pub(super) fn sign<T: Primitive, M: Mode>(x: Number<T, M>) -> Number<T, M> {
    if x == 0.0 { tied([x, Number::NEUTRAL], [-1.0, 0.0, 1.0]) } else { Number::constant(x.value.signum()) }
}

/// The share of `this` in the result `y` of `max`, or else of `min`.
#[inline(always)]
pub(super) fn chosen<T: Primitive, M: Mode>([this, other, y]: [Number<T, M>; 3], is_max: bool) -> Number<T, M> {
    if this.value == other.value {
        return tied([this, other], if is_max { [0.0, 0.5, 1.0] } else { [1.0, 0.5, 0.0] });
    }
    let flat = if this.value.is_nan() { IGNORED } else { 0.0 };
    Number::literal(if this.value == y.value { 1.0 } else { flat })
}

/// One where `a` is above `b`, and else zero.
#[inline(always)]
pub(super) fn exceeds<T: Primitive, M: Mode>(a: Number<T, M>, b: Number<T, M>) -> Number<T, M> {
    if const { order::<M>() >= 2 } && a.value == b.value {
        return tied([a, b], [0.0, 0.0, 1.0]);
    }
    Number::literal(if a.value > b.value { 1.0 } else { 0.0 })
}

/// The way in which a vector leaves the origin: the deciding coefficient, and the length of that in all components.
#[derive(Clone, Copy)]
pub(crate) struct Heading<T>(Option<(usize, T)>);

impl<T: Primitive> Heading<T> {
    /// A length is not linear in its directions, so lanes that share their slopes cannot all be right. If several move,
    /// the slopes are NaN, which tells the driver to run those columns one by one.
    #[inline]
    pub(crate) fn of<M: Mode>(components: impl Iterator<Item = Number<T, M>> + Clone) -> Self {
        let along = |position| components.clone().map(move |component| component.tangent.get(position));
        let moves = |position| along(position).any(|change| change != T::zero());
        let Some(position) = deciding::<M>(moves) else { return Self(None) };
        if (position + 1..M::Algebra::LANES).any(moves) {
            return Self(Some((position, T::nan())));
        }
        let speed = along(position).fold(T::zero(), T::hypot);
        Self(speed.is_finite().then_some((position, speed)))
    }

    /// The slope of the length for one component.
    #[inline]
    pub(crate) fn slope<M: Mode>(self, component: Number<T, M>) -> Number<T, M> {
        match self.0 {
            Some((position, speed)) => M::Algebra::at_tie(T::zero(), component.tangent.get(position) / speed),
            None => Number::literal(0.0),
        }
    }
}
