//! Formulas on a few numbers, which are stated as the function that the other crate computes.
//!
//! The reverse sweep evaluates one again with a lane for each number of the operands. Where that would take many lanes
//! or repeat much work, the reverse is written out instead.

use super::formula;
use super::guards::{Multiplies, Unguarded, in_mode, need_guard, singular, tangents_need_guard, times, unguarded};
use super::parts::{Part, Parts, from_fn, put};
use crate::dense::Block;
use crate::dense::reads::Operands;
use crate::flag::No;
use crate::scalar::mode::{Mode, Run, With, carries_tangents, has_free_lanes};
use crate::scalar::{Directions, Guard, Layers, Math, Nested, Number, Perturbation, unrolled};
use crate::simd::{Exact, Isa};
use crate::tangent::Floating;

/// A function of `N` operands.
pub trait Function<const N: usize>: Copy + 'static {
    /// Those.
    type Operands<T: Floating, M: Mode>: Parts<T, M, N>;

    /// Its result.
    fn evaluate<T: Floating, M: Mode>(self, x: Self::Operands<T, M>) -> impl Part<T, M>;

    /// The adjoints of the operands, or at least of those that `vary`. `times` multiplies an adjoint by a slope, with the
    /// options of the mode `In`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<T: Floating, M: Mode, In: Mode, Seed: Part<T, M>>(
        self,
        x: Self::Operands<T, M>,
        vary: [bool; N],
        seed: Seed,
        _times: impl Multiplies<T, M>,
    ) -> Self::Operands<T, M> {
        if const { carries_tangents::<M>() } {
            one_by_one(self, x, vary, seed)
        } else if const { <Self::Operands<T, M>>::TOTAL <= LANES } {
            in_lanes::<LANES, In, Self, T, M, Seed, N>(self, x, vary, seed)
        } else {
            in_lanes::<{ 2 * LANES }, In, Self, T, M, Seed, N>(self, x, vary, seed)
        }
    }

    /// Whether [`Function::reverse`] is written out.
    const HAS_REVERSE: bool = false;
}

/// The formula of a [`Function`].
#[derive(Clone, Copy, Default)]
pub struct Smooth<F>(pub F);

/// The lanes of one evaluation in the reverse sweep of a first derivative.
const LANES: usize = 4;

formula! {
    impl [F: Function<N>, const N: usize] N for Smooth<F>, reads Operands;

    forward |this, x, y, _| {
        let function = this.0;
        if const { !is_only_guarded::<M>() } {
            let result = function.evaluate::<T, Unguarded<M>>(operands(&x));
            for (at, y) in y.iter_mut().enumerate().take(len_of(&result)) {
                y.tangent = result.at(at).tangent;
            }
        }
        if is_only_guarded::<M>() || tangents_need_guard(y) {
            let guarded = guarded_forward::<F, T, Anywhere<M>, N>(function, operands(&x));
            put(like(|| function.evaluate::<T, M>(operands(&x)), |at| in_mode(guarded.at(at))), y);
        }
    }

    reverse |this, blocks, _, seed, mut adjoints| {
        let (function, x, vary) = (this.0, operands(&blocks), Block::which_vary(&blocks));
        let seed = like(|| function.evaluate::<T, M>(x), |at| seed.get(at).copied().unwrap_or(Number::NEUTRAL));
        if const { !(F::HAS_REVERSE && is_only_guarded::<M>()) } {
            function.reverse::<T, M, Unguarded<M>, _>(x, vary, seed, unguarded).scatter(&mut adjoints);
        }
        if const { F::HAS_REVERSE || !carries_tangents::<M>() } && (is_only_guarded::<M>() || any_needs_guard(&adjoints)) {
            let x = operands(&blocks);
            let seed = like(|| function.evaluate::<T, Anywhere<M>>(x), |at| in_mode(seed.at(at)));
            let guarded = guarded_reverse(function, x, vary, seed);
            <F::Operands<T, M>>::gather(|operand, at| in_mode(guarded.number(operand, at))).scatter(&mut adjoints);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn operands<P: Parts<T, In, N>, In: Mode<Algebra = M::Algebra>, T: Floating, M: Mode, const N: usize>(
    x: &[Block<T, M>; N],
) -> P {
    P::gather(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |operand, at| in_mode(x[operand][at]),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn len_of<P: Part<T, M>, T: Floating, M: Mode>(_: &P) -> usize {
    P::LEN
}

/// The numbers of `get`, in the form that a function returns.
#[cfg_attr(not(debug_assertions), inline(always))]
fn like<P: Part<T, M>, T: Floating, M: Mode>(_: impl FnOnce() -> P, get: impl Fn(usize) -> Number<T, M>) -> P {
    from_fn(get)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn any_needs_guard<T: Floating, M: Mode, const N: usize>(adjoints: &[&mut [Number<T, M>]; N]) -> bool {
    let mut any = false;
    unrolled!(N, |operand| {
        any |= need_guard(adjoints[operand]);
    });
    any
}

/// Whether the mode goes straight to the code with guards, which the other levels have built already.
const fn is_only_guarded<M: Mode>() -> bool {
    M::Isa::IS_LAST_RESORT && !has_free_lanes::<M>()
}

/// The mode `M` for code that seldom runs, which is then compiled once for all instruction sets.
type Anywhere<M> = Run<Exact, <M as Mode>::NanSafe, <M as Mode>::Algebra, <M as Mode>::Reverse>;

/// It owns its numbers, which lets the caller keep its own in registers.
#[cold]
#[inline(never)]
fn guarded_forward<F: Function<N>, T: Floating, M: Mode, const N: usize>(
    function: F,
    x: F::Operands<T, M>,
) -> impl Part<T, M> {
    function.evaluate(x)
}

#[cold]
#[inline(never)]
fn guarded_reverse<F: Function<N>, T: Floating, M: Mode, const N: usize>(
    function: F,
    x: F::Operands<T, M>,
    vary: [bool; N],
    seed: impl Part<T, M>,
) -> F::Operands<T, M> {
    function.reverse::<T, M, M, _>(x, vary, seed, times)
}

/// Numbers the inputs, which are the numbers of the operands that `vary`. Returns each operand's first, and their count.
#[cfg_attr(not(debug_assertions), inline(always))]
fn inputs<const N: usize>(lens: [usize; N], vary: [bool; N]) -> ([usize; N], usize) {
    let (mut firsts, mut count) = ([0; N], 0);
    unrolled!(N, |operand| {
        firsts[operand] = count;
        count += if vary[operand] { lens[operand] } else { 0 };
    });
    (firsts, count)
}

/// The reverse of a first derivative, with the options of the mode `In`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn in_lanes<const W: usize, In: Mode, F: Function<N>, T: Floating, M: Mode, Seed: Part<T, M>, const N: usize>(
    function: F,
    x: F::Operands<T, M>,
    vary: [bool; N],
    seed: Seed,
) -> F::Operands<T, M> {
    let (mut adjoints, (firsts, count)) = (x, inputs(<F::Operands<T, M>>::LENS, vary));
    for round in 0..count.div_ceil(W) {
        let lane =
            |operand: usize, at: usize| if vary[operand] { (firsts[operand] + at).wrapping_sub(round * W) } else { W };
        let y = function.evaluate::<T, With<In, Directions<W>, No>>(Parts::gather(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |operand, at| {
                let mut tangent = <[T; W]>::ZERO;
                if lane(operand, at) < W {
                    tangent[lane(operand, at)] = T::one();
                }
                Number { value: x.number(operand, at).value, tangent }
            },
        ));
        let mut totals = [T::NEUTRAL; W];
        for at in 0..Seed::LEN {
            let (seed, slopes) = (seed.at(at).value, y.at(at).tangent);
            unrolled!(W, |lane| {
                totals[lane] = totals[lane] + Guard::Singular.scale_lane(seed, slopes[lane]);
            });
        }
        adjoints = Parts::gather(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |operand, at| match lane(operand, at) {
                lane if lane < W => Number::constant(totals[lane]),
                _ => adjoints.number(operand, at),
            },
        );
    }
    adjoints
}

/// The reverse of a higher derivative, with one more infinitesimal for one input after the other.
#[cfg_attr(not(debug_assertions), inline(always))]
fn one_by_one<F: Function<N>, T: Floating, M: Mode, Seed: Part<T, M>, const N: usize>(
    function: F,
    x: F::Operands<T, M>,
    vary: [bool; N],
    seed: Seed,
) -> F::Operands<T, M> {
    let (mut adjoints, (firsts, count)) = (x, inputs(<F::Operands<T, M>>::LENS, vary));
    for input in 0..count {
        let is_input = |operand: usize, at: usize| vary[operand] && firsts[operand] + at == input;
        let y = function.evaluate::<T, With<M, Nested<M::Algebra>, No>>(Parts::gather(|operand, at| {
            let (own, direction) = (x.number(operand, at), if is_input(operand, at) { 1.0 } else { 0.0 });
            Number { value: own.value, tangent: Layers::join(own.tangent, Number::<T, M>::literal(direction)) }
        }));
        let mut total = Number::NEUTRAL;
        for at in 0..Seed::LEN {
            let [_, slope] = y.at(at).tangent.split(y.at(at).value);
            total += singular(seed.at(at), slope);
        }
        adjoints =
            Parts::gather(|operand, at| if is_input(operand, at) { total } else { adjoints.number(operand, at) });
    }
    adjoints
}

/// The same numbers as another part.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn regrouped<P: Part<T, M>, T: Floating, M: Mode>(part: impl Part<T, M>) -> P {
    from_fn(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| part.at(at),
    )
}

/// Rows of `Name[generics](operands) = result;`, where operands and the result are [`Part`]s, and `T` and `M` are in
/// scope. A formula with a constant parameter has `{name: Type}` before its operands. A reverse is written
/// `, back |seed: Part, times| (adjoint, ..)` after the result.
macro_rules! smooth {
    (@back $arity:tt $operands:tt) => {};
    (@back $arity:tt $operands:tt |$seed:ident: $part:ty, $times:tt| $adjoints:expr) => {
        const HAS_REVERSE: bool = true;

        #[cfg_attr(not(debug_assertions), inline(always))]
        #[allow(unused_variables, reason = "a linear function's reverse reads no operand")]
        fn reverse<T: Floating, M: Mode, In: Mode, Seed: $crate::dense::formulas::parts::Part<T, M>>(
            self,
            $operands: Self::Operands<T, M>,
            _: [bool; $arity],
            seed: Seed,
            $times: impl Multiplies<T, M>,
        ) -> Self::Operands<T, M> {
            let $seed: $part = $crate::dense::formulas::smooth::regrouped(seed);
            $adjoints
        }
    };
    ($(
        $(#[$doc:meta])*
        $name:ident $([$($ty:ident: $bound:path),* ; $($size:ident),*])? $({$field:ident: $field_ty:ty})?
        ($($operand:tt: $part:ty),+) = $result:expr
        $(, back |$seed:ident: $seed_part:ty, $times:tt| $adjoints:expr)?;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name<$($($ty,)* $(const $size: usize),*)?>($(pub $field_ty,)? $($(core::marker::PhantomData<$ty>,)*)?);

        impl<$($($ty: $bound,)* $(const $size: usize),*)?> $crate::dense::formulas::smooth::Function<{ [$(stringify!($operand)),+].len() }>
            for $name<$($($ty,)* $($size),*)?>
        {
            type Operands<T: Floating, M: Mode> = ($($part,)+);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn evaluate<T: Floating, M: Mode>(
                self,
                ($($operand,)+): Self::Operands<T, M>,
            ) -> impl $crate::dense::formulas::parts::Part<T, M> {
                $(let $field = self.0;)?
                $result
            }

            smooth!(@back { [$(stringify!($operand)),+].len() } ($($operand,)+) $(|$seed: $seed_part, $times| $adjoints)?);
        }
    )*};
}

pub(crate) use smooth;
