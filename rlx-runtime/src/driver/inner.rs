//! The rules of `grad_g` and `jvp_g`, for differentiated code that calls them.
//!
//! `g` runs in a session of its own, on numbers that carry what the caller's do, so its derivative comes out with its own
//! tangents. The caller's reverse sweep needs a product with `g`'s second derivatives. For that `g` runs again, on copies
//! of its arguments, with one more infinitesimal.

use alloc::vec::Vec;

use super::Recorder;
use crate::call::{Cells, Input, Postponed, Role};
use crate::flag::{Flag, Yes};
use crate::memory::{Deferred, Tape, blank};
use crate::scalar::mode::{Mode, With, order, records};
use crate::scalar::{Algebra, Conventional, Layers, Nested, Number, Offset, Perturbation};
use crate::shadow::{Leaf, Link, Ptr, Shadow, cell};
use crate::tangent::{Differentiable, Digest, Entries, NoTangent, Parameters, ShadowOf, fresh_shadow};

/// The modes in which `g` runs for a caller in mode `M`: first, and on the way back.
pub type First<M> = With<M, Conventional<<M as Mode>::Algebra>, Yes>;
/// See [`First`].
pub type Second<M> = With<M, Nested<<M as Mode>::Algebra>, Yes>;

/// The shadow of a call's result, and its reverse half.
type Outcome<S, C, M> = (S, Postponed<S, C, M>);

/// What runs `g` on copies of its arguments. It adds the inputs to a recorder, lets that be seeded, and records.
pub trait Rerun<M: Mode>: Fn(&mut Recorder<Second<M>>, &dyn Fn(&Recorder<Second<M>>)) {}

impl<M: Mode, F: Fn(&mut Recorder<Second<M>>, &dyn Fn(&Recorder<Second<M>>))> Rerun<M> for F {}

impl<M: Mode> Recorder<M> {
    /// Adds the next input if it is `Active`, and otherwise leaves its place empty.
    pub fn add_input_if<Active: Flag, T: Differentiable>(&mut self, value: &T) {
        if Active::ON { self.add_input(value) } else { self.add_input(&NoTangent) }
    }

    /// [`Self::input`] for such an input.
    pub fn input_if<Active: Flag, T: Differentiable>(
        &mut self,
        position: usize,
        value: &T,
    ) -> (ShadowOf<T, M>, Ptr<ShadowOf<T, M>>) {
        if Active::ON { self.input(position, value) } else { (Shadow::ZERO, cell(self.tape(), <ShadowOf<T, M>>::ZERO)) }
    }
}

/// The arguments of one call.
pub struct InnerCall<M: Mode> {
    tape: Tape<M>,
    /// The numbers of the inputs, in the caller's memory, and whether each is among those of `wrt`.
    inputs: Entries<M>,
    is_chosen: Vec<bool>,
    /// The numbers of the tangents that `jvp_g` gets, and their values.
    directions: Entries<M>,
    steps: Vec<f64>,
}

impl<M: Mode> InnerCall<M> {
    /// Starts the call.
    pub fn new(tape: Tape<M>) -> Self {
        Self { tape, inputs: Entries::NONE, is_chosen: Vec::new(), directions: Entries::NONE, steps: Vec::new() }
    }

    /// Adds the next input, and returns where its adjoint will be. A constant counts only if it `is_chosen`.
    pub fn input<T: Differentiable, F: Role>(
        &mut self,
        is_chosen: bool,
        value: &T,
        input: Input<F, ShadowOf<T, M>>,
    ) -> Ptr<ShadowOf<T, M>> {
        if !is_chosen && !F::Active::ON {
            return cell(self.tape, <ShadowOf<T, M>>::ZERO);
        }
        let home = cell(self.tape, input.or_constant(self.tape, value));
        self.inputs.add(value, home);
        self.is_chosen.resize(self.inputs.0.len(), is_chosen);
        home
    }

    /// Likewise the tangent of the next chosen input.
    pub fn direction<T: Differentiable>(
        &mut self,
        value: &T,
        input: Input<impl Role, ShadowOf<T, M>>,
    ) -> Ptr<ShadowOf<T, M>> {
        let home = cell(self.tape, input.or_constant(self.tape, value));
        self.directions.add(value, home);
        self.steps.extend(value.to_flat());
        home
    }

    /// Gives `outcome` a shadow, and lists its numbers.
    fn outputs<T: Differentiable>(&self, outcome: &T) -> (Ptr<ShadowOf<T, M>>, Entries<M>) {
        let (home, mut outputs) = (cell(self.tape, fresh_shadow(self.tape, outcome)), Entries::NONE);
        outputs.add(outcome, home);
        (home, outputs)
    }

    /// Runs `g` again, with the next of the `steps` on the new infinitesimal of each chosen input. Returns what it has met.
    fn run(&self, again: &impl Rerun<M>, steps: &[Number<f64, M>]) -> (Recorder<Second<M>>, Digest) {
        let mut recorder = Recorder::new(false);
        recorder.tape().exchange_trace(Some(0));
        again(&mut recorder, &|recorder| {
            let mut steps = steps.iter().copied();
            for ((column, input), &is_chosen) in recorder.columns.0.iter().zip(&self.inputs.0).zip(&self.is_chosen) {
                let step = is_chosen.then(|| steps.next()).flatten().unwrap_or(Number::literal(0.0));
                column.update(|leaf| leaf.tangent = Layers::join(input.read().tangent, step));
            }
        });
        let digest = run_digest(&recorder);
        (recorder, digest)
    }

    /// Reverses such a run, and adds the part on its infinitesimal to the inputs' adjoints. Returns the other parts.
    fn reverse(&self, recorder: &Recorder<Second<M>>) -> Vec<Number<f64, M>> {
        recorder.reverse();
        let each = recorder.columns.0.iter().zip(&self.inputs.0).map(|(column, input)| {
            let adjoint = column.read().adjoint();
            let [plain, product] = adjoint.tangent.split(adjoint.value);
            input.send(product);
            plain
        });
        each.collect()
    }

    /// The recorder for the first run of a gradient, to which the inputs still have to be added.
    pub fn gradient_recorder(&self) -> Recorder<First<M>> {
        let recorder = Recorder::new(false).with_ports();
        recorder.tape().exchange_trace(Some(0));
        recorder
    }

    /// Gives the inputs of that `recorder` their tangents.
    pub fn seed(&self, recorder: &Recorder<First<M>>) {
        for (column, input) in recorder.columns.0.iter().zip(&self.inputs.0) {
            column.update(|leaf| leaf.tangent = Offset::none(input.read().tangent));
        }
    }

    /// After the first run: reverses it.
    pub fn reverse_first(&self, recorder: &Recorder<First<M>>) {
        recorder.seed_result(Number::literal(1.0));
        recorder.reverse();
    }

    /// The gradient of the input at `position`.
    pub fn gradient<G: Differentiable + Clone + 'static>(&self, recorder: &Recorder<First<M>>, position: usize) -> G {
        recorder.ports.as_ref().expect("its recorder has ports").gradient(position)
    }

    /// Ends a call whose `outcome` has the numbers of the gradient, after that of the value if it `has_value`.
    ///
    /// A Hessian is symmetric, so the adjoints of the gradient serve as a direction. `again` borrows nothing.
    pub fn finish_gradient<T: Differentiable, C: Cells>(
        self,
        recorder: Recorder<First<M>>,
        (outcome, has_value): (&T, bool),
        cells: C,
        again: Option<impl Rerun<M>>,
    ) -> Outcome<ShadowOf<T, M>, C, M> {
        let (tape, first, (home, outputs)) = (self.tape, run_digest(&recorder), self.outputs(outcome));
        first.add_to_trace(tape);
        let value = recorder.rows.0.iter().take(usize::from(has_value)).map(|row| {
            if order::<M>() > 1 {
                return row.read().tangent.carried;
            }
            // The run has taken sides at ties, which a first derivative does not.
            let terms = recorder.columns.0.iter().zip(&self.inputs.0).map(|(column, input)| {
                let change = Number::<f64, M> { value: 0.0, tangent: input.read().tangent };
                M::Algebra::integral(change, Number::constant(column.read().adjoint().value))
            });
            terms.fold(Perturbation::ZERO, Perturbation::plus)
        });
        let chosen = recorder.columns.0.iter().zip(&self.is_chosen).filter(|(_, is_chosen)| **is_chosen);
        let gradient = chosen.map(|(column, _)| column.read().adjoint().tangent.carried);
        for (output, tangent) in outputs.0.iter().zip(value.chain(gradient)) {
            output.update(|leaf| leaf.tangent = tangent);
        }
        let job = again.map_or(blank(), |again| {
            Deferred::owning(tape, move |_| {
                let mut seeds = adjoints(&outputs);
                // After `None` or `Err` there is no number.
                if seeds.is_empty() {
                    return;
                }
                let of_value = if has_value { seeds.remove(0) } else { Number::NEUTRAL };
                let (recorder, digest) = self.run(&again, &seeds);
                check_same(digest == first);
                recorder.seed_result(Number { value: 1.0, tangent: Layers::join(Perturbation::ZERO, of_value) });
                self.reverse(&recorder);
            })
        });
        (home.read(), Postponed { home, cells, job })
    }

    /// Ends a call whose `outcome` is a value and its tangent. `again` borrows nothing, and compares its value with that one.
    pub fn finish_tangent<T: Differentiable, C: Cells>(
        self,
        outcome: &T,
        cells: C,
        again: impl Rerun<M>,
    ) -> Outcome<ShadowOf<T, M>, C, M> {
        let (tape, (home, outputs)) = (self.tape, self.outputs(outcome));
        let steps = self
            .directions
            .0
            .iter()
            .zip(&self.steps)
            .map(|(entry, &value)| Number { value, tangent: entry.read().tangent });
        let steps: Vec<_> = steps.collect();
        let (recorder, first) = self.run(&again, &steps);
        first.add_to_trace(tape);
        check_same(2 * recorder.rows.0.len() == outputs.0.len());
        let (values, tangents) = outputs.0.split_at(recorder.rows.0.len());
        for ((row, value), tangent) in recorder.rows.0.iter().zip(values).zip(tangents) {
            for (output, part) in [value, tangent].into_iter().zip(row.read().tangent.split::<M>(0.0)) {
                output.update(|leaf| leaf.tangent = part.tangent);
            }
        }
        drop(recorder);
        let reverse = move |_| {
            let (seeds, (recorder, digest)) = (adjoints(&outputs), self.run(&again, &steps));
            check_same(digest == first);
            let (of_values, of_tangents) = seeds.split_at(seeds.len() / 2);
            for ((row, of_value), of_tangent) in recorder.rows.0.iter().zip(of_values).zip(of_tangents) {
                let seed = Number { value: of_tangent.value, tangent: Layers::join(of_tangent.tangent, *of_value) };
                row.update(|leaf| leaf.set_adjoint(leaf.adjoint() + seed));
            }
            let chosen = self.reverse(&recorder).into_iter().zip(&self.is_chosen).filter(|(_, is_chosen)| **is_chosen);
            self.directions.0.iter().zip(chosen).for_each(|(direction, (adjoint, _))| direction.send(adjoint));
        };
        let job = if records::<M>() { Deferred::owning(tape, reverse) } else { blank() };
        (home.read(), Postponed { home, cells, job })
    }
}

fn adjoints<M: Mode>(outputs: &Entries<M>) -> Vec<Number<f64, M>> {
    outputs.0.iter().map(|output| output.update(Leaf::take_adjoint)).collect()
}

/// The constants that the run of `recorder` has met.
fn run_digest<M: Mode>(recorder: &Recorder<M>) -> Digest {
    Digest::of_trace(recorder.tape().exchange_trace(None))
}

/// Whether `value` has these `numbers`.
pub fn has_numbers(value: &impl Differentiable, numbers: &[f64]) -> bool {
    value.to_flat().iter().map(|it| it.to_bits()).eq(numbers.iter().map(|it| it.to_bits()))
}

/// Panics unless a run on copies `is_same` as the first.
pub fn check_same(is_same: bool) {
    assert!(
        is_same,
        "#[differentiate] needs the function of an inner derivative to do the same when it runs again on copies of its arguments"
    );
}
