//! The messages as linear maps on lists of numbers, and their transposes.

use alloc::vec::Vec;
use core::cell::Cell;

use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};

use crate::memory::Peers;

/// The mode of a message without derivatives. The others have higher numbers.
pub(super) const PLAIN: usize = 0;

/// The exit code of a Rust program that has panicked.
const PANICKED: i32 = 101;

/// What a rank states in place of a message's code once its function has returned.
const RETURNED: i64 = -1;

/// MPI promises no higher tag.
const LAST_TAG: usize = 32767;

#[derive(Clone, Copy)]
pub(super) enum Message {
    Sum,
    Broadcast { root: usize },
    Exchange { to: Option<usize>, from: Option<usize> },
}

pub(super) struct Channel {
    communicator: SimpleCommunicator,
    bytes_sent: Cell<usize>,
    /// Whether the running derivative has had a message on this rank.
    pub(super) is_involved: Cell<bool>,
    /// Ends MPI, so it is dropped after the communicator.
    _universe: Option<Universe>,
}

impl Channel {
    pub(super) fn new(communicator: &impl Communicator, universe: Option<Universe>) -> Self {
        Self {
            communicator: communicator.duplicate(),
            bytes_sent: Cell::new(0),
            is_involved: Cell::new(false),
            _universe: universe,
        }
    }

    pub(super) fn rank(&self) -> usize {
        self.communicator.rank() as usize
    }

    pub(super) fn size(&self) -> usize {
        self.communicator.size() as usize
    }

    pub(super) fn bytes_sent(&self) -> usize {
        self.bytes_sent.get()
    }

    pub(super) fn abort(&self) -> ! {
        self.communicator.abort(PANICKED)
    }

    /// [`Channel::pass`] after a check that the other ranks mean the same, which then holds for the derivatives too.
    #[track_caller]
    pub(super) fn pass_values(&self, message: Message, numbers: &mut [f64], mode: usize) {
        let code = match message {
            Message::Sum => 0,
            Message::Broadcast { root } => 1 + i64::from(self.process(root).rank()),
            Message::Exchange { to, from } => return self.replace(numbers, to, from, mode.min(LAST_TAG) as i32),
        };
        let [(fewest, most), modes, _] = self.extremes(code, [numbers.len() as i64, mode as i64, 0]);
        assert!(fewest == most, "the ranks' values differ in shape: one has {fewest} numbers, and another {most}");
        check_modes(modes.0 == modes.1);
        self.pass(message, numbers);
    }

    /// Replaces `numbers` by those that arrive, if any do.
    pub(super) fn pass(&self, message: Message, numbers: &mut [f64]) {
        match message {
            Message::Sum => {
                let own = self.counted(&*numbers).to_vec();
                self.communicator.all_reduce_into(&own[..], numbers, SystemOperation::sum());
            }
            Message::Broadcast { root } => {
                self.counted(if root == self.rank() { &*numbers } else { &[] });
                self.process(root).broadcast_into(numbers);
            }
            Message::Exchange { to, from } => self.replace(numbers, to, from, 0),
        }
    }

    /// The transpose of [`Channel::pass`].
    pub(super) fn pass_back(&self, message: Message, adjoints: &mut [f64]) {
        match message {
            Message::Sum => self.pass(message, adjoints),
            Message::Broadcast { root } if root == self.rank() => {
                self.process(root).reduce_into_root(&adjoints.to_vec()[..], adjoints, SystemOperation::sum());
            }
            Message::Broadcast { root } => {
                self.process(root).reduce_into(self.counted(&*adjoints), SystemOperation::sum());
                adjoints.fill(0.0);
            }
            Message::Exchange { to, from } => {
                let terms = self.exchange(adjoints, from, to, 0);
                if from.is_some() {
                    adjoints.fill(0.0);
                }
                adjoints.iter_mut().zip(terms.into_iter().flatten()).for_each(|(adjoint, term)| *adjoint += term);
            }
        }
    }

    #[track_caller]
    fn replace(&self, numbers: &mut [f64], to: Option<usize>, from: Option<usize>, tag: i32) {
        if let Some(arrived) = self.exchange(numbers, to, from, tag) {
            numbers.copy_from_slice(&arrived);
        }
    }

    /// The send does not block, so a ring of ranks cannot deadlock.
    #[track_caller]
    fn exchange(&self, numbers: &[f64], to: Option<usize>, from: Option<usize>, tag: i32) -> Option<Vec<f64>> {
        let [receiver, sender] = [to, from].map(|rank| rank.map(|rank| self.process(rank)));
        let (arrived, status) = mpi::request::scope(|scope| {
            let sent = receiver.map(|receiver| receiver.immediate_send_with_tag(scope, self.counted(numbers), tag));
            let arrived = sender.map(|sender| sender.receive_vec::<f64>());
            sent.map(|request| request.wait());
            arrived
        })?;
        check_modes(status.tag() == tag);
        let (source, theirs, ours) = (status.source_rank(), arrived.len(), numbers.len());
        assert!(theirs == ours, "rank {source} has sent {theirs} numbers for a value that has {ours}");
        Some(arrived)
    }

    /// The least and the greatest of each of the `words` among the ranks, which all have to state the same `code`.
    #[track_caller]
    fn extremes(&self, code: i64, words: [i64; 3]) -> [(i64, i64); 3] {
        // The complement reverses the order.
        let (own, mut greatest) = ([code, words[0], words[1], words[2]].map(|word| [!word, word]), [[0; 2]; 4]);
        let own = self.counted(own.as_flattened());
        self.communicator.all_reduce_into(own, greatest.as_flattened_mut(), SystemOperation::max());
        let [codes, words @ ..] = greatest.map(|[least, greatest]| (!least, greatest));
        assert!(codes.0 != RETURNED || codes.1 == RETURNED, "a rank's function has returned while another still sends");
        assert!(codes.0 == codes.1, "the ranks make different calls: all need the same sums and broadcasts, in order");
        words
    }

    #[track_caller]
    fn process(&self, rank: usize) -> Process<'_> {
        assert!(rank < self.size(), "there is no rank {rank} among {}", self.size());
        self.communicator.process_at_rank(rank as i32)
    }

    fn counted<'a, T>(&self, sent: &'a [T]) -> &'a [T] {
        self.bytes_sent.update(|bytes| bytes + size_of_val(sent));
        sent
    }
}

#[track_caller]
fn check_modes(are_the_same: bool) {
    assert!(are_the_same, "the ranks compute different derivatives: all have to call the same generated function");
}

impl Peers for Channel {
    fn counts_result(&self, result: Option<f64>) -> bool {
        let bits = result.map_or(0, |number| if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() });
        let words = [i64::from(self.is_involved.get()), i64::from(result.is_some()), bits as i64];
        let [involved, exists, bits] = self.extremes(RETURNED, words);
        if involved.1 == 0 {
            return true;
        }
        assert!(exists.0 == exists.1, "there is no gradient, since some ranks have a result and others have failed");
        assert!(
            bits.0 == bits.1,
            "a gradient needs the same result on all ranks, and got {} and {}: return their `sum`, or give `vjp_` seeds",
            f64::from_bits(bits.0 as u64),
            f64::from_bits(bits.1 as u64),
        );
        self.rank() == 0
    }
}
