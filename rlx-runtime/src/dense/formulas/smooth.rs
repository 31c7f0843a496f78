//! Formulas on a few numbers, which are stated once, as the function that the other crate computes.
//!
//! The reverse sweep evaluates one again with a lane for each number of the operands. The most common ones have their
//! reverse written out instead.

use super::formula;
use super::guards::{Multiplies, Unguarded, in_mode, need_guard, tangents_need_guard, times, unguarded};
use crate::dense::Block;
use crate::dense::reads::Operands;
use crate::flag::No;
use crate::scalar::mode::{Mode, With, carries_tangents};
use crate::scalar::{Directions, Guard, Layers, Nested, Number, Perturbation};
use crate::tangent::Real;

/// A constant count of numbers.
pub trait Part<T: Real, M: Mode>: Copy {
    /// Takes them from `next`.
    fn read(next: &mut impl FnMut() -> Number<T, M>) -> Self;
    /// Hands them to `put`.
    fn write(self, put: &mut impl FnMut(Number<T, M>));
}

impl<T: Real, M: Mode> Part<T, M> for Number<T, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(next: &mut impl FnMut() -> Self) -> Self {
        next()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, put: &mut impl FnMut(Self)) {
        put(self);
    }
}

impl<T: Real, M: Mode, P: Part<T, M>, const N: usize> Part<T, M> for [P; N] {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(next: &mut impl FnMut() -> Number<T, M>) -> Self {
        let mut parts = [P::read(&mut || Number::NEUTRAL); N];
        for part in &mut parts {
            *part = P::read(next);
        }
        parts
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, put: &mut impl FnMut(Number<T, M>)) {
        for part in self {
            part.write(put);
        }
    }
}

impl<T: Real, M: Mode, A: Part<T, M>, B: Part<T, M>> Part<T, M> for (A, B) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(next: &mut impl FnMut() -> Number<T, M>) -> Self {
        (A::read(next), B::read(next))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, put: &mut impl FnMut(Number<T, M>)) {
        self.0.write(put);
        self.1.write(put);
    }
}

/// A function of `N` operands.
pub trait Function<const N: usize>: Copy + 'static {
    /// `get` takes an operand and a position in it.
    fn evaluate<T: Real, M: Mode>(self, get: impl Fn(usize, usize) -> Number<T, M>, put: impl FnMut(Number<T, M>));

    /// Whether it has a [`Function::reverse`]. It then has two operands.
    const HAS_REVERSE: bool = false;

    /// Writes the `adjoints`. `times` multiplies an adjoint by a slope.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<T: Real, M: Mode>(
        self,
        _x: &[Block<T, M>; N],
        _seed: &[Number<T, M>],
        _adjoints: &mut [&mut [Number<T, M>]; N],
        _times: impl Multiplies<T, M>,
    ) {
    }
}

/// The formula of a [`Function`].
#[derive(Clone, Copy, Default)]
pub struct Smooth<F>(pub F);

/// The lanes of one evaluation in the reverse sweep of a first derivative.
const LANES: usize = 4;

/// How many numbers the active operands before `operand` have.
#[cfg_attr(not(debug_assertions), inline(always))]
fn before<T: Real, M: Mode>(x: &[Block<T, M>], operand: usize) -> usize {
    let mut count = 0;
    for block in &x[..operand] {
        count += if block.varies { block.count() } else { 0 };
    }
    count
}

/// Calls `job` with the adjoints of the active operands, and with the position of each among them all.
#[cfg_attr(not(debug_assertions), inline(always))]
fn each_adjoint<T: Real, M: Mode>(adjoints: &mut [&mut [Number<T, M>]], mut job: impl FnMut(usize, &mut Number<T, M>)) {
    let mut position = 0;
    for adjoint in adjoints {
        for adjoint in adjoint.iter_mut() {
            job(position, adjoint);
            position += 1;
        }
    }
}

formula! {
    impl [F: Function<N>, const N: usize] N for Smooth<F>, reads Operands;

    forward |this, x, y, _| {
        evaluate_in::<Unguarded<M>, F, T, M, N>(this.0, &x, y);
        if tangents_need_guard(y) {
            out_of_line(|| evaluate_in::<M, F, T, M, N>(this.0, &x, y));
        }
    }

    reverse |this, x, _, seed, mut adjoints| {
        if const { F::HAS_REVERSE } {
            this.0.reverse(&x, seed, &mut adjoints, unguarded);
            if need_guard(adjoints[0]) | need_guard(adjoints[N - 1]) {
                this.0.reverse(&x, seed, &mut adjoints, times);
            }
            return;
        }
        if const { !carries_tangents::<M>() } {
            match before(&x, N) {
                0..=LANES => by_lanes::<LANES, Unguarded<M>, F, T, M, N>(this.0, &x, seed, &mut adjoints),
                _ => by_lanes::<{ 2 * LANES }, Unguarded<M>, F, T, M, N>(this.0, &x, seed, &mut adjoints),
            }
            if adjoints.iter().any(|adjoint| need_guard(adjoint)) {
                out_of_line(|| by_lanes::<LANES, M, F, T, M, N>(this.0, &x, seed, &mut adjoints));
            }
            return;
        }
        each_adjoint(&mut adjoints, |input, adjoint| {
            let get = |operand: usize, at: usize| {
                let (own, is_input) = (x[operand][at], x[operand].varies && before(&x, operand) + at == input);
                let direction = Number::<T, M>::literal(if is_input { 1.0 } else { 0.0 });
                Number { value: own.value, tangent: Layers::join(own.tangent, direction) }
            };
            let mut seeds = seed.iter();
            this.0.evaluate::<T, With<M, Nested<M::Algebra>, No>>(get, |y| {
                let [_, slope] = y.tangent.split(y.value);
                *adjoint += seeds.next().map_or(Number::NEUTRAL, |seed| seed.scaled(slope, Guard::Singular));
            });
        });
    }
}

#[cold]
#[inline(never)]
fn out_of_line(job: impl FnOnce()) {
    job();
}

/// The forward sweep, with the options of the mode `In`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn evaluate_in<In: Mode<Algebra = M::Algebra>, F: Function<N>, T: Real, M: Mode, const N: usize>(
    function: F,
    x: &[Block<T, M>; N],
    y: &mut [Number<T, M>],
) {
    let mut y = y.iter_mut();
    function
        .evaluate::<T, In>(|operand, at| in_mode(x[operand][at]), |number| _ = y.next().map(|y| *y = in_mode(number)));
}

/// The reverse sweep of a first derivative, with the options of the mode `In`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn by_lanes<const W: usize, In: Mode, F: Function<N>, T: Real, M: Mode, const N: usize>(
    function: F,
    x: &[Block<T, M>; N],
    seed: &[Number<T, M>],
    adjoints: &mut [&mut [Number<T, M>]; N],
) {
    for start in (0..before(x, N)).step_by(W) {
        let (mut seeds, mut totals) = (seed.iter(), [T::NEUTRAL; W]);
        function.evaluate::<T, With<In, Directions<W>, No>>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |operand, at| {
                let (mut tangent, lane) = (<[T; W]>::ZERO, (before(x, operand) + at).wrapping_sub(start));
                if x[operand].varies && lane < W {
                    tangent[lane] = T::one();
                }
                Number { value: x[operand][at].value, tangent }
            },
            #[cfg_attr(not(debug_assertions), inline(always))]
            |y| {
                let seed = seeds.next().map_or(T::zero(), |seed| seed.value);
                for (total, slope) in totals.iter_mut().zip(y.tangent) {
                    *total = *total + Guard::Singular.scale_lane(seed, slope);
                }
            },
        );
        each_adjoint(adjoints, |position, adjoint| {
            if let Some(total) = totals.as_slice().get(position.wrapping_sub(start)) {
                *adjoint = Number::constant(*total);
            }
        });
    }
}

/// The part that `numbers` start with.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn part_of<P: Part<T, M>, T: Real, M: Mode>(numbers: &[Number<T, M>]) -> P {
    let mut numbers = numbers.iter();
    P::read(&mut || numbers.next().copied().unwrap_or(Number::NEUTRAL))
}

/// Writes as many of its numbers as there are `places`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn put<T: Real, M: Mode>(part: impl Part<T, M>, places: &mut [Number<T, M>]) {
    let mut places = places.iter_mut();
    part.write(&mut |number| _ = places.next().map(|place| *place = number));
}

/// Rows of `Name[generics](operands) = result;`, where operands and the result are [`Part`]s, and `T` and `M` are in
/// scope. A formula with a constant parameter has `{name: Type}` before its operands. A reverse is written
/// `, back |seed: Part, times| (adjoint, adjoint)` after the result.
macro_rules! smooth {
    (@back $operands:tt) => {};
    (@back [$a:tt: $a_part:ty, $b:tt: $b_part:ty] |$seed:ident: $seed_part:ty, $times:ident| $adjoints:expr) => {
        const HAS_REVERSE: bool = true;

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn reverse<T: Real, M: Mode>(
            self,
            [a, b]: &[$crate::dense::Block<T, M>; 2],
            seed: &[Number<T, M>],
            [of_a, of_b]: &mut [&mut [Number<T, M>]; 2],
            $times: impl Multiplies<T, M>,
        ) {
            use $crate::dense::formulas::smooth::{part_of, put};
            let ($a, $b, $seed): ($a_part, $b_part, $seed_part) = (part_of(a), part_of(b), part_of(seed));
            let (first, second) = $adjoints;
            put(first, of_a);
            put(second, of_b);
        }
    };
    ($(
        $(#[$doc:meta])*
        $name:ident $([$($ty:ident: $bound:path),* ; $($size:ident),*])? $({$field:ident: $field_ty:ty})?
        ($($operand:tt: $part:ty),+) = $result:expr
        $(, back |$seed:ident: $seed_part:ty, $times:ident| $adjoints:expr)?;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name<$($($ty,)* $(const $size: usize),*)?>($(pub $field_ty,)? $($(core::marker::PhantomData<$ty>,)*)?);

        impl<$($($ty: $bound,)* $(const $size: usize),*)?> $crate::dense::formulas::smooth::Function<{ [$(stringify!($operand)),+].len() }>
            for $name<$($($ty,)* $($size),*)?>
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn evaluate<T: Real, M: Mode>(self, get: impl Fn(usize, usize) -> Number<T, M>, mut put: impl FnMut(Number<T, M>)) {
                use $crate::dense::formulas::smooth::Part;
                let mut operands = 0..;
                $(
                    let (operand, mut at) = (operands.next().unwrap_or(0), 0..);
                    let $operand: $part = Part::read(&mut || get(operand, at.next().unwrap_or(0)));
                )+
                $(let $field = self.0;)?
                Part::write($result, &mut put);
            }

            smooth!(@back [$($operand: $part),+] $(|$seed: $seed_part, $times| $adjoints)?);
        }
    )*};
}

pub(crate) use smooth;
