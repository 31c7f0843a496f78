//! The rule of `grad_g`, for differentiated code that calls it.
//!
//! `g` runs in a session of its own, on numbers that carry what the caller's do, so the gradient comes out with its own
//! tangents. A Hessian is symmetric, so the caller's reverse sweep needs a Hessian-vector product. For that `g` runs
//! again, on copies of its arguments, with the caller's adjoints on an infinitesimal of their own.

use alloc::vec::Vec;

use super::Recorder;
use crate::call::{Cells, Input, Postponed, Role};
use crate::flag::Yes;
use crate::memory::{Deferred, Tape, blank};
use crate::scalar::mode::{Mode, With, order};
use crate::scalar::{Algebra, Conventional, Layers, Nested, Number, Offset, Perturbation};
use crate::shadow::{Leaf, Link, Ptr, cell};
use crate::tangent::{Differentiable, Digest, Entries, ShadowOf, fresh_shadow};

/// The modes in which `g` runs for a caller in mode `M`: first, and on the way back.
pub type First<M> = With<M, Conventional<<M as Mode>::Algebra>, Yes>;
/// See [`First`].
pub type Second<M> = With<M, Nested<<M as Mode>::Algebra>, Yes>;

/// The shadow of a call's result, and its reverse half.
type Outcome<S, C, M> = (S, Postponed<S, C, M>);

/// One call.
pub struct InnerGradient<M: Mode> {
    tape: Tape<M>,
    recorder: Recorder<First<M>>,
    /// The numbers of the inputs, in the caller's memory.
    inputs: Entries<M>,
}

impl<M: Mode> InnerGradient<M> {
    /// Starts the call.
    pub fn new(tape: Tape<M>) -> Self {
        let recorder = Recorder::new(false).with_ports();
        recorder.tape().exchange_trace(Some(0));
        Self { tape, recorder, inputs: Entries::NONE }
    }

    /// Adds the next input, and returns where its adjoint will be.
    pub fn input<T: Differentiable>(
        &mut self,
        value: &T,
        input: Input<impl Role, ShadowOf<T, M>>,
    ) -> Ptr<ShadowOf<T, M>> {
        let home = cell(self.tape, input.or_constant(self.tape, value));
        self.inputs.add(value, home);
        self.recorder.add_input(value);
        home
    }

    /// The recorder for the first run, with the tangents of the inputs.
    pub fn recorder(&mut self) -> &mut Recorder<First<M>> {
        for (column, input) in self.recorder.columns.0.iter().zip(&self.inputs.0) {
            column.update(|leaf| leaf.tangent = Offset::none(input.read().tangent));
        }
        &mut self.recorder
    }

    /// After the first run: reverses it.
    pub fn reverse(&self) {
        self.recorder.seed_result(Number::literal(1.0));
        self.recorder.reverse();
    }

    /// The gradient of the input at `position`.
    pub fn gradient<G: Differentiable + Clone + 'static>(&self, position: usize) -> G {
        self.recorder.ports.as_ref().expect("its recorder has ports").gradient(position)
    }

    /// Ends the call, whose `outcome` has the numbers of the gradient, after that of the value if it `has_value`.
    ///
    /// `copy` makes what runs `g` again. That adds the inputs to a recorder, lets it be seeded, and records. It borrows nothing.
    pub fn finish<T: Differentiable, C: Cells, Again: Fn(&mut Recorder<Second<M>>, &dyn Fn(&Recorder<Second<M>>))>(
        self,
        (outcome, has_value): (&T, bool),
        cells: C,
        again: Option<Again>,
    ) -> Outcome<ShadowOf<T, M>, C, M> {
        let Self { tape, recorder, inputs } = self;
        let first = run_digest(&recorder);
        first.add_to_trace(tape);
        let (home, mut outputs) = (cell(tape, fresh_shadow(tape, outcome)), Entries::NONE);
        outputs.add(outcome, home);
        let value = recorder.rows.0.iter().take(usize::from(has_value)).map(|row| {
            if order::<M>() > 1 {
                return row.read().tangent.carried;
            }
            // The run has taken sides at ties, which a first derivative does not.
            let terms = recorder.columns.0.iter().zip(&inputs.0).map(|(column, input)| {
                let change = Number::<f64, M> { value: 0.0, tangent: input.read().tangent };
                M::Algebra::integral(change, Number::constant(column.read().adjoint().value))
            });
            terms.fold(Perturbation::ZERO, Perturbation::plus)
        });
        let gradient = recorder.columns.0.iter().map(|column| column.read().adjoint().tangent.carried);
        for (output, tangent) in outputs.0.iter().zip(value.chain(gradient)) {
            output.update(|leaf| leaf.tangent = tangent);
        }
        let job = again.map_or(blank(), |again| {
            Deferred::owning(tape, move |_| add_product((&again, first), &inputs, &outputs, has_value))
        });
        (home.read(), Postponed { home, cells, job })
    }
}

/// The constants that the run of `recorder` has met.
fn run_digest<M: Mode>(recorder: &Recorder<M>) -> Digest {
    Digest::of_trace(recorder.tape().exchange_trace(None))
}

/// Adds the Hessian times the adjoints of `outputs` to those of `inputs`, and the gradient times that of the value.
fn add_product<M: Mode>(
    (again, first): (&impl Fn(&mut Recorder<Second<M>>, &dyn Fn(&Recorder<Second<M>>)), Digest),
    inputs: &Entries<M>,
    outputs: &Entries<M>,
    has_value: bool,
) {
    let mut seeds: Vec<Number<f64, M>> = outputs.0.iter().map(|output| output.update(Leaf::take_adjoint)).collect();
    // After `None` or `Err` there is no number.
    if seeds.is_empty() {
        return;
    }
    let (of_value, mut recorder) = (if has_value { seeds.remove(0) } else { Number::NEUTRAL }, Recorder::new(false));
    recorder.tape().exchange_trace(Some(0));
    again(&mut recorder, &|recorder| {
        for ((column, input), seed) in recorder.columns.0.iter().zip(&inputs.0).zip(&seeds) {
            column.update(|leaf| leaf.tangent = Layers::join(input.read().tangent, *seed));
        }
    });
    assert!(
        run_digest(&recorder) == first,
        "#[differentiate] needs the function of an inner gradient to do the same when it runs again on copies of its arguments"
    );
    recorder.seed_result(Number { value: 1.0, tangent: Layers::join(Perturbation::ZERO, of_value) });
    recorder.reverse();
    for (column, input) in recorder.columns.0.iter().zip(&inputs.0) {
        let [_, product] = column.read().adjoint().tangent.split(0.0);
        input.send(product);
    }
}
