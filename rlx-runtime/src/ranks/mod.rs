//! Messages between the processes of an MPI job, in differentiated code.
//!
//! Each message takes `&mut Ranks`, so rustc refuses whatever would run it twice or on another thread. The shadow of
//! that workspace makes each message active on every rank, and keeps loops from being reversed early.

mod channel;
mod rules;

use alloc::rc::Rc;

use mpi::traits::Communicator;

use crate::tangent::{Differentiable, Parameters};
use channel::{Channel, Message, PLAIN};

/// The processes of an MPI job, as one of them sees them.
///
/// Pass it as a `&mut` parameter, from the generated function down. All ranks then call that function together, and it
/// differentiates the whole job: each rank has inputs of its own, and gets their part of the gradient.
///
/// A message is any value with a tangent, such as a number, a vector or a struct. Its real numbers are sent, as `f64`,
/// and the rest of it stays as it is.
///
/// If a panic drops it, it ends the job.
pub struct Ranks(Rc<Channel>);

impl Ranks {
    /// All processes of the job. If MPI has not been started, this starts it, and dropping the result ends it.
    pub fn world() -> Self {
        let universe = mpi::initialize();
        Self(Rc::new(Channel::new(&mpi::topology::SimpleCommunicator::world(), universe)))
    }

    /// The processes of `communicator`, which all call this. Their messages cannot be mistaken for its own.
    pub fn of(communicator: &impl Communicator) -> Self {
        Self(Rc::new(Channel::new(communicator, None)))
    }

    /// The position of this process, from zero.
    pub fn rank(&self) -> usize {
        self.0.rank()
    }

    /// How many processes there are.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// How many bytes this process has handed to MPI through it, with those of derivatives and of checks.
    pub fn bytes_sent(&self) -> usize {
        self.0.bytes_sent()
    }

    /// Gives every rank the sum of all their values.
    ///
    /// # Panics
    ///
    /// If another rank makes a different call, or its value has more or fewer numbers.
    #[track_caller]
    pub fn sum<V: Differentiable>(&mut self, value: V) -> V {
        self.pass(Message::Sum, value, PLAIN)
    }

    /// Gives every rank the value of the rank `root`. The others' values only show its shape.
    ///
    /// # Panics
    ///
    /// As [`Ranks::sum`] does, and if there is no such rank.
    #[track_caller]
    pub fn broadcast<V: Differentiable>(&mut self, value: V, root: usize) -> V {
        self.pass(Message::Broadcast { root }, value, PLAIN)
    }

    /// Sends `value` to the rank `to`, and returns the one that the rank `from` sends, which has the same shape.
    /// Either may be `None`, as at the ends of a chain.
    ///
    /// # Panics
    ///
    /// If there is no such rank, or the value that arrives has more or fewer numbers.
    #[track_caller]
    pub fn exchange<V: Differentiable>(&mut self, value: V, to: Option<usize>, from: Option<usize>) -> Option<V> {
        let value = self.pass(Message::Exchange { to, from }, value, PLAIN);
        from.map(|_| value)
    }

    /// Replaces the numbers of `value` by those that arrive.
    #[track_caller]
    fn pass<V: Differentiable>(&self, message: Message, mut value: V, mode: usize) -> V {
        let mut numbers = value.to_flat();
        self.0.pass_values(message, &mut numbers, mode);
        value.read_flat(&numbers);
        value
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        // The other ranks would wait for this one for ever.
        if std::thread::panicking() {
            self.0.abort();
        }
    }
}
