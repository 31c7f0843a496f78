//! The options `forward` and `reverse`, whose functions work on the user's own tangents.

use alloc::boxed::Box;
use core::borrow::Borrow;

use crate::call::Postponed;
use crate::library::declare::functions;
use crate::memory::{Deferred, Tape, blank};
use crate::scalar::mode::{Mode, is_structural, order, records};
use crate::scalar::{Algebra, Number, Perturbation};
use crate::shadow::{Link, Ptr, cell};
use crate::tangent::{Differentiable, Entries, Parameters, ShadowOf, check, fresh_shadow};

/// Stands for the rule of a mode that has none.
pub struct NoRuleGiven;

/// The forward rule of a function from the inputs `X` and the constants `C` to `R`.
#[diagnostic::on_unimplemented(
    message = "this is no forward rule for the function",
    note = "it takes the arguments and then the inputs' tangents, as `jvp_f` does; arguments that are passed by value must be `Clone`"
)]
pub trait Forwards<X: Differentiable, C, R: Differentiable> {
    /// Whether there is one.
    const EXISTS: bool = true;
    /// Runs it.
    fn run(&self, inputs: &X, constants: &C, tangent: X::Tangent) -> (R, R::Tangent);
}

#[diagnostic::do_not_recommend]
impl<X: Differentiable + Clone, C: Clone, R: Differentiable, F: Fn(X, C, X::Tangent) -> (R, R::Tangent)>
    Forwards<X, C, R> for F
{
    fn run(&self, inputs: &X, constants: &C, tangent: X::Tangent) -> (R, R::Tangent) {
        self(inputs.clone(), constants.clone(), tangent)
    }
}

impl<X: Differentiable, C, R: Differentiable> Forwards<X, C, R> for NoRuleGiven {
    const EXISTS: bool = false;

    fn run(&self, _: &X, _: &C, _: X::Tangent) -> (R, R::Tangent) {
        unreachable!("a mode without a rule does not compile")
    }
}

type Pullback<Seed, Gradient> = Box<dyn Fn(Seed) -> Gradient>;

/// Its reverse rule.
#[diagnostic::on_unimplemented(
    message = "this is no reverse rule for the function",
    note = "it takes the arguments, and returns the value and a `'static` closure from a seed to the gradient, as `pullback_f` does"
)]
pub trait Pulls<X: Differentiable, C, R: Differentiable> {
    /// Whether there is one.
    const EXISTS: bool = true;
    /// Runs it.
    fn run(self, inputs: X, constants: C) -> (R, Pullback<R::Tangent, X::Tangent>);
}

#[diagnostic::do_not_recommend]
impl<X: Differentiable, C, R: Differentiable, F, B> Pulls<X, C, R> for F
where
    F: FnOnce(X, C) -> (R, B),
    B: Fn(R::Tangent) -> X::Tangent + 'static,
{
    fn run(self, inputs: X, constants: C) -> (R, Pullback<R::Tangent, X::Tangent>) {
        let (result, pullback) = self(inputs, constants);
        (result, Box::new(pullback))
    }
}

impl<X: Differentiable, C, R: Differentiable> Pulls<X, C, R> for NoRuleGiven {
    const EXISTS: bool = false;

    fn run(self, _: X, _: C) -> (R, Pullback<R::Tangent, X::Tangent>) {
        unreachable!("a mode without a rule does not compile")
    }
}

/// A function's constants, its own body and its rules.
pub struct Rules<C, Body, F, B>(C, Body, F, B);

/// Puts them together.
#[inline(always)]
pub fn rules_of<C, Body, F, B>(constants: C, body: Body, forward: F, reverse: B) -> Rules<C, Body, F, B> {
    Rules(constants, body, forward, reverse)
}

/// Runs the body.
#[inline(always)]
pub fn custom<X, C, R, Body: FnOnce(X, C) -> R, F, B>(inputs: X, rules: Rules<C, Body, F, B>) -> R {
    (rules.1)(inputs, rules.0)
}

const fn check_mode<M: Mode>(has_forward: bool, has_reverse: bool) {
    assert!(
        order::<M>() <= 1,
        "a higher derivative passes through a function with `forward` or `reverse` rules, which give only the first: \
         state its `slopes`, or let #[differentiate] see its body"
    );
    assert!(
        has_reverse || !records::<M>(),
        "a gradient passes through a function that has only a `forward` rule: add `reverse = ..` to its #[differentiate]"
    );
    assert!(
        has_forward || records::<M>() || is_structural::<M>(),
        "a tangent passes through a function that has only a `reverse` rule: add `forward = ..` to its #[differentiate]"
    );
}

/// A new shadow for `value`, and its numbers.
pub(super) fn housed<T: Differentiable, M: Mode>(tape: Tape<M>, value: &T) -> (Ptr<ShadowOf<T, M>>, Entries<M>) {
    let (home, mut entries) = (cell(tape, fresh_shadow(tape, value)), Entries::NONE);
    entries.add(value, home);
    (home, entries)
}

/// `zero`, with a number from `next` in each place.
fn filled<T: Differentiable>(mut zero: T, mut next: impl Iterator<Item = f64>) -> T {
    zero.visit_numbers_mut(None, &mut |own, _| next.next().unwrap_or(own));
    zero
}

functions! {
    impl [X: Differentiable] |_, tape|

    fn custom[C, R: Differentiable, Body: FnOnce(X, C) -> R, F: Forwards<X, C, R>, B: Pulls<X, C, R>](
        values: X => input, rules: Rules<C, Body, F, B>
    ) -> R, Postponed<ShadowOf<R, M>, (Ptr<ShadowOf<X, M>>, ()), M> {
        const { check_mode::<M>(F::EXISTS, B::EXISTS) };
        let (source, mut inputs, zero) = (cell(tape, input.shadow), Entries::NONE, values.zero_tangent());
        inputs.add(&values, source);
        let (Rules(constants, body, forward, reverse), cells) = (rules, (source, ()));
        if const { records::<M>() } {
            let (result, pullback) = reverse.run(values, constants);
            let ((home, outputs), no_seed) = (housed(tape, &result), result.zero_tangent());
            let job = Deferred::owning(tape, move |_| {
                let seeds = outputs.0.iter().map(|output| output.update(|leaf| leaf.take_adjoint().value));
                let gradient = pullback(filled(no_seed.clone(), seeds));
                check(("gradient from the reverse rule", "inputs"), &zero, gradient.borrow());
                inputs.0.iter().zip(gradient.to_flat()).for_each(|(input, adjoint)| input.send(Number::constant(adjoint)));
            });
            return (result, (home.read(), Postponed { home, cells, job }));
        }
        if const { is_structural::<M>() } {
            // The rules say nothing of their pattern, so every result may depend on every input.
            let all = inputs.0.iter().map(|input| input.read().tangent).fold(Perturbation::ZERO, Perturbation::plus);
            let result = body(values, constants);
            let (home, outputs) = housed(tape, &result);
            outputs.each(|_, leaf| leaf.tangent = all);
            return (result, (home.read(), Postponed { home, cells, job: blank() }));
        }
        let mut outcome = None;
        for lane in 0..<M::Algebra as Algebra>::LEN {
            let tangents = || inputs.0.iter().map(|input| 0.0 + input.read().tangent.get(lane));
            if tangents().any(|tangent| tangent != 0.0) {
                let (result, tangent) = forward.run(&values, &constants, filled(zero.clone(), tangents()));
                let (result, (_, outputs)) = outcome.get_or_insert_with(|| {
                    let numbers = housed(tape, &result);
                    (result, numbers)
                });
                check(("tangent from the forward rule", "result"), result, tangent.borrow());
                outputs.0.iter().zip(tangent.to_flat()).for_each(|(output, it)| output.update(|leaf| leaf.tangent.set(lane, it)));
            }
        }
        let (result, home) = match outcome {
            Some((result, (home, _))) => (result, home),
            None => {
                let result = body(values, constants);
                let (home, _) = housed(tape, &result);
                (result, home)
            }
        };
        (result, (home.read(), Postponed { home, cells, job: blank() }))
    }
}
