//! Short vectors of numbers, and the formulas of geometry.

use core::ops::{Add, Div, Index, Mul, Neg, Sub};

use super::guards::{Multiplies, singular};
use super::lengths::is_moderate;
use super::parts::Part;
use super::smooth::smooth;
use crate::scalar::mode::{Mode, order};
use crate::scalar::{Math, Number, unrolled};
use crate::tangent::Floating;

/// `D` numbers.
#[derive(Clone, Copy)]
pub struct V<T: Floating, M: Mode, const D: usize>(pub [Number<T, M>; D]);

impl<T: Floating, M: Mode, const D: usize> Part<T, M> for V<T, M, D> {
    const LEN: usize = D;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(get: &impl Fn(usize) -> Number<T, M>, start: usize) -> Self {
        Self(Part::read(get, start))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, position: usize) -> Number<T, M> {
        self[position]
    }
}

impl<T: Floating, M: Mode, const D: usize> V<T, M, D> {
    pub(crate) const ZERO: Self = Self([Number::NEUTRAL; D]);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn from_fn(entry: impl Fn(usize) -> Number<T, M>) -> Self {
        let mut numbers = [Number::NEUTRAL; D];
        unrolled!(D, |at| {
            numbers[at] = entry(at);
        });
        Self(numbers)
    }

    /// The unit vector along an axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn axis(axis: usize) -> Self {
        Self::from_fn(|at| Number::literal(if at == axis { 1.0 } else { 0.0 }))
    }

    /// Its tangents, with values of zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn changes(self) -> Self {
        Self::from_fn(|at| Number { value: T::zero(), ..self[at] })
    }

    /// Cut short, or extended with zeros.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn resized<const E: usize>(self) -> V<T, M, E> {
        V::from_fn(|at| if at < D { self[at] } else { Number::NEUTRAL })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn dot(self, other: Self) -> Number<T, M> {
        self.dot_with(other, Number::mul)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn dot_with(self, other: Self, times: impl Multiplies<T, M>) -> Number<T, M> {
        let mut total = Number::NEUTRAL;
        unrolled!(D, |at| {
            total += times(self[at], other[at]);
        });
        total
    }

    /// `self * factor`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn by(self, factor: Number<T, M>, times: impl Multiplies<T, M>) -> Self {
        Self::from_fn(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| times(self[at], factor),
        )
    }

    /// `factor * self`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn after(self, factor: Number<T, M>, times: impl Multiplies<T, M>) -> Self {
        Self::from_fn(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| times(factor, self[at]),
        )
    }

    /// It follows `hypot` at the origin, and has that function's range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn length(self) -> Number<T, M> {
        // The second derivative of a root of squares would cancel along an axis.
        if const { order::<M>() < 2 } {
            let length = self.dot(self).sqrt();
            if is_moderate(length.value) {
                return length;
            }
        }
        self.careful_length()
    }

    #[inline(never)]
    fn careful_length(self) -> Number<T, M> {
        self.0.into_iter().reduce(Number::hypot).unwrap_or(Number::NEUTRAL)
    }

    /// The constant factor that gives its largest number the magnitude one, or else one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn scale(self) -> Number<T, M> {
        let mut largest = T::zero();
        unrolled!(D, |at| {
            largest = largest.max(self[at].value.abs());
        });
        Number::constant(if largest.is_normal() { largest.recip() } else { T::one() })
    }

    /// The same direction, with squares that can neither overflow nor vanish.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rescaled(self) -> Self {
        self * self.scale()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn normalised(self) -> Self {
        let scaled = self.rescaled();
        scaled * scaled.dot(scaled).sqrt().recip()
    }

    /// The matrix with these `columns`, times it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn through<const R: usize>(self, columns: [V<T, M, R>; D]) -> V<T, M, R> {
        self.through_with(columns, Number::mul)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn through_with<const R: usize>(
        self,
        columns: [V<T, M, R>; D],
        times: impl Multiplies<T, M>,
    ) -> V<T, M, R> {
        let mut total = V::ZERO;
        unrolled!(D, |at| {
            total = total + columns[at].by(self[at], times);
        });
        total
    }

    /// The reverse of [`V::through`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pull_through<const R: usize>(
        self,
        columns: [V<T, M, R>; D],
        seed: V<T, M, R>,
        times: impl Multiplies<T, M>,
    ) -> ([V<T, M, R>; D], Self) {
        let (mut of_columns, mut of_self) = (columns, self);
        unrolled!(D, |at| {
            (of_columns[at], of_self.0[at]) = (seed.by(self[at], times), seed.dot_with(columns[at], times));
        });
        (of_columns, of_self)
    }

    /// Its homogeneous coordinates with this `weight`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn weighted<const H: usize>(self, weight: f64) -> V<T, M, H> {
        V::from_fn(|at| if at < D { self[at] } else { Number::literal(weight) })
    }
}

impl<T: Floating, M: Mode> V<T, M, 3> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn cross(self, other: Self) -> Self {
        self.cross_with(other, Number::mul)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn cross_with(self, other: Self, times: impl Multiplies<T, M>) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        V([times(b, z) - times(c, y), times(c, x) - times(a, z), times(a, y) - times(b, x)])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn extended(self, last: Number<T, M>) -> V<T, M, 4> {
        V([self[0], self[1], self[2], last])
    }
}

impl<T: Floating, M: Mode, const D: usize> Index<usize> for V<T, M, D> {
    type Output = Number<T, M>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn index(&self, at: usize) -> &Number<T, M> {
        &self.0[at]
    }
}

macro_rules! operators {
    ($($trait:ident $(<$right:ty>)? $name:ident($own:ident $(, $other:ident: $ty:ty)?) = |$at:ident| $entry:expr;)*) => {$(
        impl<T: Floating, M: Mode, const D: usize> $trait $(<$right>)? for V<T, M, D> {
            type Output = Self;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $name(self $(, $other: $ty)?) -> Self {
                let $own = self;
                Self::from_fn(#[cfg_attr(not(debug_assertions), inline(always))] |$at| $entry)
            }
        }
    )*};
}

operators! {
    Add add(a, b: Self) = |at| a[at] + b[at];
    Sub sub(a, b: Self) = |at| a[at] - b[at];
    Neg neg(a) = |at| -a[at];
    Mul<Number<T, M>> mul(a, factor: Number<T, M>) = |at| a[at] * factor;
    Div<Number<T, M>> div(a, divisor: Number<T, M>) = |at| a[at] / divisor;
    Mul<f64> mul(a, factor: f64) = |at| a[at] * factor;
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn projection<T: Floating, M: Mode, const D: usize>(a: V<T, M, D>, onto: V<T, M, D>) -> V<T, M, D> {
    let onto = onto.rescaled();
    onto * (a.dot(onto) / onto.dot(onto))
}

/// The vector with a length from `least` to `most`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn clamped<T: Floating, M: Mode, const D: usize>(v: V<T, M, D>, least: Number<T, M>, most: Number<T, M>) -> V<T, M, D> {
    let squared = v.dot(v).value;
    match (squared < least.value * least.value, squared > most.value * most.value) {
        (false, false) => v,
        (is_short, _) => v.normalised() * if is_short { least } else { most },
    }
}

/// A homogeneous matrix with `H` rows, times a point, or times a vector if the `weight` is zero.
#[cfg_attr(not(debug_assertions), inline(always))]
fn homogeneous<T: Floating, M: Mode, const D: usize, const H: usize>(
    m: [V<T, M, H>; H],
    v: V<T, M, D>,
    weight: f64,
) -> V<T, M, H> {
    v.weighted(weight).through(m)
}

/// The reverse of [`homogeneous`].
#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_homogeneous<T: Floating, M: Mode, const D: usize, const H: usize>(
    (m, v, weight): ([V<T, M, H>; H], V<T, M, D>, f64),
    seed: V<T, M, H>,
    times: impl Multiplies<T, M>,
) -> ([V<T, M, H>; H], V<T, M, D>) {
    let (of_m, of_v) = v.weighted(weight).pull_through(m, seed, times);
    (of_m, of_v.resized())
}

smooth! {
    /// `a × b`.
    Cross(a: V<T, M, 3>, b: V<T, M, 3>) = a.cross(b),
        back |seed: V<T, M, 3>, times| (-seed.cross_with(b, times), seed.cross_with(a, times));
    /// The matrix that takes the cross product with `v`.
    CrossMatrix(v: V<T, M, 3>) = [0, 1, 2].map(|axis| v.cross(V::axis(axis)));
    /// The cross product in the plane.
    PerpDot(a: V<T, M, 2>, b: V<T, M, 2>) = a[0] * b[1] - a[1] * b[0];
    /// A quarter turn.
    Perp(v: V<T, M, 2>) = [-v[1], v[0]];
    /// One over the length.
    LengthRecip[; D](v: V<T, M, D>) = {
        let (scaled, scale) = (v.rescaled(), v.scale());
        if scaled.dot(scaled) == 0.0 { Number::NEUTRAL } else { scaled.dot(scaled).sqrt().recip() * scale }
    };
    /// The part of `a` along `b`.
    Projection[; D](a: V<T, M, D>, b: V<T, M, D>) = projection(a, b);
    /// The part of `a` across `b`.
    Rejection[; D](a: V<T, M, D>, b: V<T, M, D>) = a - projection(a, b);
    /// [`Projection`] for a unit vector.
    UnitProjection[; D](a: V<T, M, D>, b: V<T, M, D>) = b * a.dot(b);
    /// [`Rejection`] for a unit vector.
    UnitRejection[; D](a: V<T, M, D>, b: V<T, M, D>) = a - b * a.dot(b);
    /// A ray after a mirror.
    Reflection[; D](v: V<T, M, D>, normal: V<T, M, D>) = v - normal * (v.dot(normal) * 2.0);
    /// A ray after an interface, or zero if it cannot pass.
    Refraction[; D](v: V<T, M, D>, normal: V<T, M, D>, ratio: Number<T, M>) = {
        let incidence = normal.dot(v);
        let squared = 1.0 - ratio * ratio * (1.0 - incidence * incidence);
        if squared >= 0.0 { v * ratio - normal * (ratio * incidence + squared.sqrt()) } else { V::ZERO }
    };
    /// The vector with its length clamped.
    Clamped[; D](v: V<T, M, D>, least: Number<T, M>, most: Number<T, M>) = clamped(v, least, most);
    /// The vector with its length limited.
    Shortened[; D](v: V<T, M, D>, most: Number<T, M>) = clamped(v, Number::literal(0.0), most);
    /// The vector with at least this length.
    Lengthened[; D](v: V<T, M, D>, least: Number<T, M>) = clamped(v, least, Number::literal(f64::INFINITY));
    /// A point after an affine map.
    MappedPoint[; D, H](m: [V<T, M, H>; H], point: V<T, M, D>) = homogeneous(m, point, 1.0).resized::<D>(),
        back |seed: V<T, M, D>, times| pull_homogeneous((m, point, 1.0), seed.resized(), times);
    /// A vector after an affine map.
    MappedVector[; D, H](m: [V<T, M, H>; H], v: V<T, M, D>) = homogeneous(m, v, 0.0).resized::<D>(),
        back |seed: V<T, M, D>, times| pull_homogeneous((m, v, 0.0), seed.resized(), times);
    /// A point after a projective map.
    ProjectedPoint(m: [V<T, M, 4>; 4], point: V<T, M, 3>) = {
        let image = homogeneous(m, point, 1.0);
        image.resized::<3>() / image[3]
    }, back |seed: V<T, M, 3>, times| {
        let image = homogeneous(m, point, 1.0);
        let of_image = seed.by(image[3].recip(), singular);
        let of_weight = -of_image.dot_with(image.resized() / image[3], singular);
        pull_homogeneous((m, point, 1.0), of_image.extended(of_weight), times)
    };
}
