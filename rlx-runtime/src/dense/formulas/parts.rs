//! The operands and results of formulas on a few numbers, as values that can stay in registers.

use crate::scalar::mode::Mode;
use crate::scalar::{Number, unrolled};
use crate::tangent::Floating;

/// A constant count of numbers.
pub trait Part<T: Floating, M: Mode>: Copy {
    /// That count.
    const LEN: usize;

    /// Takes them from `get`, from the position `start` on.
    fn read(get: &impl Fn(usize) -> Number<T, M>, start: usize) -> Self;
    /// One of them.
    fn at(&self, position: usize) -> Number<T, M>;

    /// The sum, number by number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plus(self, other: Self) -> Self {
        from_fn(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| self.at(at) + other.at(at),
        )
    }
}

impl<T: Floating, M: Mode> Part<T, M> for Number<T, M> {
    const LEN: usize = 1;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(get: &impl Fn(usize) -> Self, start: usize) -> Self {
        get(start)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, _: usize) -> Self {
        *self
    }
}

impl<T: Floating, M: Mode, P: Part<T, M>, const N: usize> Part<T, M> for [P; N] {
    const LEN: usize = N * P::LEN;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(get: &impl Fn(usize) -> Number<T, M>, start: usize) -> Self {
        let mut parts = [P::read(&|_| Number::NEUTRAL, 0); N];
        unrolled!(N, |index| {
            parts[index] = P::read(get, start + index * P::LEN);
        });
        parts
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, position: usize) -> Number<T, M> {
        self[position / P::LEN].at(position % P::LEN)
    }
}

impl<T: Floating, M: Mode, A: Part<T, M>, B: Part<T, M>> Part<T, M> for (A, B) {
    const LEN: usize = A::LEN + B::LEN;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(get: &impl Fn(usize) -> Number<T, M>, start: usize) -> Self {
        (A::read(get, start), B::read(get, start + A::LEN))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, position: usize) -> Number<T, M> {
        if position < A::LEN { self.0.at(position) } else { self.1.at(position - A::LEN) }
    }
}

/// A tuple of `N` parts.
pub trait Parts<T: Floating, M: Mode, const N: usize>: Copy {
    /// How many numbers each has.
    const LENS: [usize; N];
    /// How many they have together.
    const TOTAL: usize;

    /// `get` takes a part and a position in it.
    fn gather(get: impl Fn(usize, usize) -> Number<T, M>) -> Self;
    /// One number.
    fn number(&self, part: usize, position: usize) -> Number<T, M>;
    /// [`put`] for each.
    fn scatter(self, places: &mut [&mut [Number<T, M>]; N]);
}

macro_rules! tuples {
    ($($len:literal: $($part:ident $index:tt)*;)*) => {$(
        impl<T: Floating, M: Mode, $($part: Part<T, M>),*> Parts<T, M, $len> for ($($part,)*) {
            const LENS: [usize; $len] = [$($part::LEN),*];
            const TOTAL: usize = 0 $(+ $part::LEN)*;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn gather(get: impl Fn(usize, usize) -> Number<T, M>) -> Self {
                ($(from_fn(#[cfg_attr(not(debug_assertions), inline(always))] |at| get($index, at)),)*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn number(&self, part: usize, position: usize) -> Number<T, M> {
                match part {
                    $($index => self.$index.at(position),)*
                    _ => Number::NEUTRAL,
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn scatter(self, places: &mut [&mut [Number<T, M>]; $len]) {
                $(put(self.$index, places[$index]);)*
            }
        }
    )*};
}

tuples!(1: A 0; 2: A 0 B 1; 3: A 0 B 1 C 2; 4: A 0 B 1 C 2 D 3;);

/// The part with these numbers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn from_fn<P: Part<T, M>, T: Floating, M: Mode>(get: impl Fn(usize) -> Number<T, M>) -> P {
    P::read(&get, 0)
}

/// The part that `numbers` start with.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn part_of<P: Part<T, M>, T: Floating, M: Mode>(numbers: &[Number<T, M>]) -> P {
    from_fn(|at| numbers.get(at).copied().unwrap_or(Number::NEUTRAL))
}

/// Writes as many of its numbers as there are `places`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn put<P: Part<T, M>, T: Floating, M: Mode>(part: P, places: &mut [Number<T, M>]) {
    unrolled!(P::LEN, |at| {
        if let Some(place) = places.get_mut(at) {
            *place = part.at(at);
        }
    });
}
