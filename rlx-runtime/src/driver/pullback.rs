//! A recorded run that outlives its call, and can be reversed from any number of seeds.

use alloc::boxed::Box;

use super::Recorder;
use super::recorder::Ports;
use crate::scalar::mode::Mode;
use crate::tangent::{Differentiable, Label};

/// A recorder of any mode.
trait Recording {
    fn ports(&self) -> &Ports;
    fn rewind(&self);
    fn reverse(&self);
}

impl<M: Mode> Recording for Recorder<M> {
    fn ports(&self) -> &Ports {
        self.ports.as_ref().expect("a pullback's recorder has ports")
    }

    fn rewind(&self) {
        Recorder::rewind(self);
    }

    fn reverse(&self) {
        Recorder::reverse(self);
    }
}

/// What the closure of `pullback_f` holds. It reads the shared references among the arguments, so it keeps them too.
pub struct Pullback<Borrowed>(Box<dyn Recording>, Borrowed);

impl Pullback<()> {
    /// After the run of a repeatable recorder with ports.
    pub fn new<M: Mode>(recorder: Recorder<M>) -> Self {
        Self(Box::new(recorder), ())
    }

    /// Keeps the arguments borrowed.
    pub fn borrowing<Borrowed>(self, arguments: Borrowed) -> Pullback<Borrowed> {
        Pullback(self.0, arguments)
    }
}

impl<Borrowed> Pullback<Borrowed> {
    /// Forgets the last seeds and their gradient.
    pub fn clear(&self) {
        self.0.rewind();
    }

    /// Seeds the result at `position`, whose tangent is a `G`.
    #[track_caller]
    pub fn seed<G: Differentiable + 'static>(&self, position: usize, label: Label, seed: &G::TangentBuffer) {
        self.0.ports().seed::<G>(position, label, seed);
    }

    /// Runs the reverse sweep.
    pub fn reverse(&self) {
        self.0.reverse();
    }

    /// The gradient of the input at `position`.
    pub fn gradient<G: Differentiable + Clone + 'static>(&self, position: usize) -> G {
        self.0.ports().gradient(position)
    }
}
