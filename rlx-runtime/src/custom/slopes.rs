//! The option `slopes`. They are a function of their own, which is differentiated where a higher order needs that.

use crate::call::{Back, Indivisible, List};
use crate::flag::{And, Flag, No, Or};
use crate::library::declare::functions;
use crate::memory::Tape;
use crate::scalar::mode::{Mode, With, order};
use crate::scalar::{Algebra, Guard, Number, Perturbation, Working, cast};
use crate::shadow::{Leaf, Shadow, recast};
use crate::steps::number;
use crate::tangent::Floating;

/// The mode in which the slopes run for a caller in mode `M`.
pub type Sloping<M> = With<M, <M as Mode>::Algebra, No>;

/// Whether mode `M` may need derivatives of slopes.
pub type Curves<M> = Or<
    <<M as Mode>::Algebra as Algebra>::Higher,
    And<<<M as Mode>::Algebra as Algebra>::Carries, <M as Mode>::Reverse>,
>;

type Shadows<T, M, const N: usize> = [Leaf<T, Sloping<M>>; N];

/// The function that gives the slopes, and whether it `uses_result`.
pub struct Slopes<F> {
    evaluate: F,
    uses_result: bool,
}

/// `evaluate` gets the inputs and the result. With their shadows, it has to differentiate the slopes.
#[inline(always)]
pub fn slopes_of<T: Floating, M: Mode, const N: usize, F>(_: Tape<M>, uses_result: bool, evaluate: F) -> Slopes<F>
where
    F: Fn([T; N], T, Option<(Tape<Sloping<M>>, Shadows<T, M, N>, Leaf<T, Sloping<M>>)>) -> ([T; N], Shadows<T, M, N>),
{
    Slopes { evaluate, uses_result }
}

/// The value of a function's own body.
#[inline(always)]
pub fn evaluated<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// `result`, which a function with these slopes has computed from the inputs.
#[inline(always)]
pub fn sloped<T, F, const N: usize>(_inputs: [T; N], result: T, _: Slopes<F>) -> T {
    result
}

/// The reverse half: the slopes.
#[derive(Clone, Copy)]
pub struct Stated<T: Floating, M: Mode, const N: usize>([Number<Working<T>, M>; N]);

impl<T: Floating, M: Mode, const N: usize> Indivisible for Stated<T, M, N> {}

impl<T: Floating, M: Mode, const N: usize> Back<M> for Stated<T, M, N> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        let seed = recast::<_, Leaf<T, M>>(seed).adjoint();
        Out::from_list((self.0.map(|slope| Leaf::<T, M>::of_adjoint(seed.scaled(slope.cast(), Guard::Singular))), ()))
    }
}

functions! {
    impl [T: Floating] |_, tape|

    fn sloped[F, const N: usize](values: [T; N] => input, result: T, given: Slopes<F>) -> T, Stated<T, M, N>
    where [F: Fn([T; N], T, Option<(Tape<Sloping<M>>, Shadows<T, M, N>, Leaf<T, Sloping<M>>)>) -> ([T; N], Shadows<T, M, N>)] {
        let evaluate = |shadows| {
            let (slopes, shadows) = (given.evaluate)(values, result, shadows);
            core::array::from_fn(|at| Number { value: cast(slopes[at]), tangent: shadows[at].tangent })
        };
        let integrate = |slopes: &[Number<Working<T>, M>; N]| {
            let each = (0..N).map(|at| M::Algebra::integral(number(tape, values[at], input.shadow[at]).0, slopes[at]));
            Leaf::<T, M>::of_tangent(each.fold(Perturbation::ZERO, Perturbation::plus))
        };
        let mut slopes = evaluate(None);
        if Curves::<M>::ON {
            // Slopes may call their own function. That is then needed to one order less, which ends the recursion.
            let outer = tape.exchange_order(None);
            let wanted = outer.unwrap_or(order::<M>()).saturating_sub(1);
            tape.exchange_order(Some(wanted));
            let forward = |leaf: Leaf<T, M>| Leaf::of_tangent(leaf.tangent);
            for _ in 0..if given.uses_result { wanted } else { wanted.min(1) } {
                slopes = evaluate(Some((tape.in_mode(), input.shadow.map(forward), forward(integrate(&slopes)))));
            }
            tape.exchange_order(outer);
        }
        (result, (integrate(&slopes), Stated(slopes)))
    }
}
