//! A recorded run that outlives its call, and can be reversed from any number of seeds.

use alloc::boxed::Box;
use core::cell::Cell;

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
pub struct Pullback<Borrowed> {
    recording: Box<dyn Recording>,
    /// Still set if a reverse sweep has panicked, which leaves the recording in no known state.
    is_reversing: Cell<bool>,
    _arguments: Borrowed,
}

impl Pullback<()> {
    /// After the run of a repeatable recorder with ports.
    pub fn new<M: Mode>(recorder: Recorder<M>) -> Self {
        Self { recording: Box::new(recorder), is_reversing: Cell::new(false), _arguments: () }
    }

    /// Keeps the arguments borrowed.
    pub fn borrowing<Borrowed>(self, arguments: Borrowed) -> Pullback<Borrowed> {
        Pullback { recording: self.recording, is_reversing: self.is_reversing, _arguments: arguments }
    }
}

impl<Borrowed> Pullback<Borrowed> {
    /// Forgets the last seeds and their gradient.
    pub fn clear(&self) {
        assert!(
            !self.is_reversing.get(),
            "a pullback of #[differentiate] cannot be called again after it has panicked"
        );
        self.recording.rewind();
    }

    /// Seeds the result at `position`, whose tangent is a `G`.
    #[track_caller]
    pub fn seed<G: Differentiable + 'static>(&self, position: usize, label: Label, seed: &G::TangentBuffer) {
        self.recording.ports().seed::<G>(position, label, seed);
    }

    /// Runs the reverse sweep.
    pub fn reverse(&self) {
        self.is_reversing.set(true);
        self.recording.reverse();
        self.is_reversing.set(false);
    }

    /// The gradient of the input at `position`.
    pub fn gradient<G: Differentiable + Clone + 'static>(&self, position: usize) -> G {
        self.recording.ports().gradient(position)
    }
}
