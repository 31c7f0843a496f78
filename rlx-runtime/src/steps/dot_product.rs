//! The reverse of a loop that adds up the products of two rows.
//!
//! A row that may change before the reverse sweep is copied. The rows of a matrix come by in every step, and a vector with
//! every row, so a copy serves again if it has the same bits. The loop waits for its additions, which hides that test.
//!
//! # Safety argument
//! A [`Row`] is read only once its loop has read all its numbers, and with the same length. It leads to memory that is
//! borrowed for the whole derivative call, or to a copy in the store that holds its frame.

use core::slice::from_raw_parts;

use super::{Factor, Length, matters, number, pull_in_lanes, store_whole};
use crate::flag::{Flag, Keep};
use crate::memory::{Address, Tape, blank};
use crate::scalar::mode::{Mode, carries_tangents, has_plain_tangents, records};
use crate::scalar::{Algebra, Directions, Perturbation, Primitive, Working, cast, rules};
use crate::shadow::{Leaf, Link, Shadow, Slice, lost_track};
use crate::tangent::Floating;

/// A shorter row takes less time to copy than to find.
const SHORTEST_SHARED: usize = 8;

type Leaves<T, M> = Slice<Leaf<T, M>>;

/// Where the reverse sweep finds the numbers of a row.
#[derive(Clone, Copy)]
pub struct Row<T: Floating, M: Mode> {
    /// In a copy, each value is followed by its tangents.
    first: Address<T>,
    /// Otherwise the tangents are here, unless there are none.
    leaves: Keep<<M::Algebra as Algebra>::Carries, Leaves<T, M>>,
}

/// Runs a block for runs of `WIDTH` positions from `$at` on, as wide as they fit. A vector loop would leave short rows
/// to its scalar tail.
macro_rules! in_runs {
    ($len:expr, |$at:ident| $body:block) => {
        let mut $at = 0;
        in_runs!(@ while 8, $len, $at $body);
        in_runs!(@ if 4, $len, $at $body);
        in_runs!(@ if 2, $len, $at $body);
        in_runs!(@ if 1, $len, $at $body);
        debug_assert!($at == $len);
    };
    (@ $repeat:tt $width:literal, $len:expr, $at:ident $body:block) => {
        $repeat $len - $at >= $width {
            const WIDTH: usize = $width;
            $body
            $at += WIDTH;
        }
    };
}

/// Whether the numbers of the mode are nothing but their values.
const fn is_bare<T: Floating, M: Mode>() -> bool {
    !carries_tangents::<M>() && size_of::<T>() == size_of::<Working<T>>()
}

fn bits<T: Primitive>(number: T) -> u64 {
    cast::<T, f64>(number).to_bits()
}

impl<T: Floating, M: Mode> Row<T, M> {
    /// The row from `start` on of a slice that stays unchanged. Its `leaves` are valid if it `is_active`.
    #[inline(always)]
    pub fn in_place(_: Tape<M>, values: Address<T>, leaves: Leaves<T, M>, is_active: bool, start: usize) -> Self {
        let leaves = if is_active { leaves.part(start, leaves.len()) } else { Slice::ZERO };
        Self { first: values.offset(start), leaves: <M::Algebra as Algebra>::Carries::keep(leaves) }
    }

    /// A copy of so many of the `values`.
    #[inline(always)]
    pub fn copied(
        tape: Tape<M>,
        values: &[T],
        leaves: Leaves<T, M>,
        is_active: bool,
        start: usize,
        len: usize,
    ) -> Self {
        // A loop that goes further panics before it is reversed.
        let Some(values) = values.get(start..).and_then(|rest| rest.get(..len)).filter(|_| records::<M>()) else {
            return blank();
        };
        let has_tangents = carries_tangents::<M>() && is_active;
        if has_tangents && leaves.len() < start + len {
            lost_track();
        }
        let at =
            |at: usize| number(tape, values[at], if has_tangents { leaves.at(start + at).read() } else { Leaf::ZERO });
        // By its numbers, and not by their address, so that every call takes the same memory.
        let key = ((has_plain_tangents::<M>() || !carries_tangents::<M>()) && len >= SHORTEST_SHARED)
            .then(|| bits(values[0]) ^ bits(values[len / 2]).rotate_left(21) ^ bits(values[len - 1]).rotate_left(42));
        let known = key.and_then(|key| tape.copy_like::<Factor<T, M>>(key, len));
        // SAFETY: the store lists only copies that it holds, and these consist of numbers.
        let copy = match known.map(|first| unsafe { from_raw_parts(first, len) }) {
            Some(copy) if Self::has_bits(copy, values, at) => copy,
            _ => {
                let first = tape.reserve::<Factor<T, M>>(len);
                // SAFETY: there is room for them. A bare number has the bytes of its value.
                unsafe {
                    if const { is_bare::<T, M>() } {
                        in_runs!(len, |at| {
                            first
                                .add(at)
                                .cast::<[T; WIDTH]>()
                                .write(values.as_ptr().add(at).cast::<[T; WIDTH]>().read());
                        });
                    } else {
                        (0..len).for_each(|position| first.add(position).write(at(position)));
                    }
                }
                key.inspect(|key| tape.list_copy(*key, first, len));
                // SAFETY: they have just been written.
                unsafe { from_raw_parts(first, len) }
            }
        };
        Self::of_copy(Address::of_vector(copy))
    }

    /// The row of the numbers from `first` on.
    #[inline(always)]
    pub fn of_copy(first: Address<Factor<T, M>>) -> Self {
        Self { first: first.cast(), leaves: blank() }
    }

    /// Whether `copy` has those of the `values`, with the tangents that `number` gives.
    #[inline(always)]
    fn has_bits(copy: &[Factor<T, M>], values: &[T], number: impl Fn(usize) -> Factor<T, M>) -> bool {
        let mut differences = 0;
        if const { is_bare::<T, M>() } {
            in_runs!(values.len(), |at| {
                // SAFETY: both have so many numbers, which have no padding.
                let [own, kept] = [values.as_ptr(), copy.as_ptr().cast()]
                    .map(|first| unsafe { from_raw_parts(first.add(at).cast::<u8>(), WIDTH * size_of::<T>()) });
                if own != kept {
                    return false;
                }
            });
            return true;
        }
        for (at, Factor(kept)) in copy.iter().enumerate() {
            let Factor(own) = number(at);
            differences |= bits(own.value) ^ bits(kept.value);
            for position in 0..M::Algebra::LEN {
                differences |= bits(own.tangent.get(position)) ^ bits(kept.tangent.get(position));
            }
        }
        differences == 0
    }

    #[inline(always)]
    fn at(self, tape: Tape<M>, is_in_place: bool, at: usize) -> Factor<T, M> {
        if !is_in_place {
            return self.first.cast::<Factor<T, M>>().offset(at).load();
        }
        let leaves = <M::Algebra as Algebra>::Carries::kept(self.leaves).filter(|leaves| leaves.len() != 0);
        number(tape, self.first.offset(at).load(), leaves.map_or(Leaf::ZERO, |leaves| leaves.at(at).read()))
    }
}

/// Adds the `other` row times the `seed` to the adjoints of so many `leaves` from `start` on.
#[inline(always)]
pub fn pull_row<T: Floating, M: Mode>(
    tape: Tape<M>,
    seed: Leaf<T, M>,
    (leaves, start, len): (Leaves<T, M>, usize, usize),
    (other, is_in_place): (Row<T, M>, bool),
) {
    if const { !records::<M>() } || len == 0 {
        return;
    }
    let (leaves, factor) = (leaves.part(start, start + len), seed.adjoint());
    if const { is_bare::<T, M>() } && (factor.is_ordinary() || !M::NanSafe::ON) {
        // SAFETY: without tangents a leaf is its adjoint, an `f64`. The forward sweep has found each of them.
        let adjoints = unsafe { leaves.at(len - 1).checked().sub(len - 1).cast::<f64>() };
        in_runs!(len, |at| {
            let values = other.first.offset(at).cast::<[T; WIDTH]>().load().map(cast::<T, f64>);
            let terms = Directions::<WIDTH>::multiple::<f64, M>(values, factor.value);
            // A positive zero leaves the mark that a sum looks for in its scratch.
            let terms = Directions::<WIDTH>::sum::<f64, M>(terms, [0.0; WIDTH]);
            // SAFETY: the run ends within the row.
            let adjoints = unsafe { &mut *adjoints.add(at).cast() };
            *adjoints = Directions::<WIDTH>::sum::<f64, M>(*adjoints, terms);
        });
    } else if matters(tape, seed) {
        for at in 0..len {
            leaves.at(at).accumulate(pull_in_lanes(rules::mul, seed, other.at(tape, is_in_place, at)));
            store_whole(tape, leaves.at(at));
        }
    }
}

/// Whether a loop with this bound has a constant length, and so keeps frames like any other.
#[inline(always)]
pub fn is_constant<L: Length>(_bound: L) -> bool {
    L::IsConstant::ON
}
