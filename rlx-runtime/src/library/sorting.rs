//! The order that std's sorts would give, as positions. The elements and their shadows are then moved together.
//!
//! std chooses its algorithm by the size and kind of the elements, and that decides how an unstable sort leaves ties and
//! which comparisons are made. So the positions are sorted inside values of the elements' own layout.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::ManuallyDrop;

/// A position among elements of the type `T`.
trait Position<T> {
    fn of(position: usize) -> Self;
    fn get(&self) -> usize;
}

impl<T> Position<T> for usize {
    fn of(position: usize) -> usize {
        position
    }

    fn get(&self) -> usize {
        *self
    }
}

/// A position with the size of a `T`, if that has room for it. It is `Copy` if `T` is, and has a cell if `T` has one.
#[repr(C)]
union Slot<T> {
    position: [u8; 4],
    layout: ManuallyDrop<T>,
}

impl<T: Copy> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy> Copy for Slot<T> {}

impl<T> Position<T> for Slot<T> {
    fn of(position: usize) -> Self {
        Self { position: (position as u32).to_ne_bytes() }
    }

    fn get(&self) -> usize {
        // SAFETY: it is the only field that is ever written.
        u32::from_ne_bytes(unsafe { self.position }) as usize
    }
}

fn order<T>(items: &[T], is_stable: bool, compare: impl FnMut(&T, &T) -> Ordering) -> Vec<usize> {
    if size_of::<T>() >= size_of::<u32>() && u32::try_from(items.len()).is_ok() {
        order_as::<T, Slot<T>>(items, is_stable, compare)
    } else {
        order_as::<T, usize>(items, is_stable, compare)
    }
}

fn order_as<T, P: Position<T>>(
    items: &[T],
    is_stable: bool,
    mut compare: impl FnMut(&T, &T) -> Ordering,
) -> Vec<usize> {
    let mut positions: Vec<P> = (0..items.len()).map(P::of).collect();
    let compare = |a: &P, b: &P| compare(&items[a.get()], &items[b.get()]);
    if is_stable {
        positions.sort_by(compare);
    } else {
        positions.sort_unstable_by(compare);
    }
    positions.iter().map(P::get).collect()
}

/// The order after the slice's method of this name.
pub fn sort_by<T>(items: &[T], compare: impl FnMut(&T, &T) -> Ordering) -> Vec<usize> {
    order(items, true, compare)
}

/// See [`sort_by`].
pub fn sort_unstable_by<T>(items: &[T], compare: impl FnMut(&T, &T) -> Ordering) -> Vec<usize> {
    order(items, false, compare)
}

/// See [`sort_by`].
pub fn sort_by_key<T, K: Ord>(items: &[T], mut key: impl FnMut(&T) -> K) -> Vec<usize> {
    order(items, true, |a, b| key(a).cmp(&key(b)))
}

/// See [`sort_by`].
pub fn sort_unstable_by_key<T, K: Ord>(items: &[T], mut key: impl FnMut(&T) -> K) -> Vec<usize> {
    order(items, false, |a, b| key(a).cmp(&key(b)))
}

/// See [`sort_by`].
pub fn sort_by_cached_key<T, K: Ord>(items: &[T], mut key: impl FnMut(&T) -> K) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..items.len()).collect();
    positions.sort_by_cached_key(|&position| key(&items[position]));
    positions
}
