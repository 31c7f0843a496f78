//! The numbers of a value's shadow as a flat list, for the operators that seed and read them by position.
//!
//! # Safety argument
//! An entry is made only of a leaf in an arena, which exposes the provenance of its chunks, and is read as
//! that leaf's type. Its users drop it before that arena is reset.

use alloc::vec::Vec;
use core::any::TypeId;
use core::ptr::with_exposed_provenance_mut as place;

use super::{Differentiable, Floating, ShadowOf};
use crate::scalar::Number;
use crate::scalar::mode::Mode;
use crate::shadow::{Leaf, Link, Ptr, Shadow, Slice, cast_leaf};

/// Lends a function the leaf at an address, as one of `f64`.
type Lend<M> = fn(usize, &mut dyn FnMut(&mut Leaf<f64, M>));

/// A leaf of any precision, seen as one of `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Entry<M: Mode> {
    address: usize,
    /// Absent if the leaf is one of `f64`.
    converted: Option<Lend<M>>,
    /// The shadow that led to the leaf, and is released no later.
    #[cfg(debug_assertions)]
    home: Ptr<u8>,
}

impl<M: Mode> Entry<M> {
    #[inline(always)]
    pub(crate) fn read(&self) -> Leaf<f64, M> {
        self.update(|leaf| *leaf)
    }

    /// Adds to its adjoint.
    pub(crate) fn send(&self, adjoint: Number<f64, M>) {
        self.update(|leaf| Ptr::to(leaf).send(adjoint));
    }

    /// Changes the leaf, and returns what `change` does.
    #[inline(always)]
    pub(crate) fn update<R>(&self, mut change: impl FnMut(&mut Leaf<f64, M>) -> R) -> R {
        #[cfg(debug_assertions)]
        self.home.checked();
        let Some(lend) = self.converted else {
            // SAFETY: see the module's argument.
            return change(unsafe { &mut *place(self.address) });
        };
        let mut result = None;
        lend(self.address, &mut |leaf| result = Some(change(leaf)));
        result.expect("the leaf has been lent")
    }
}

/// Entries in the order of fields and elements.
///
/// In a *packed* list an entry also stands for the leaves of `f64` that follow it in memory, so a slice takes only one.
pub struct Entries<M: Mode>(pub(crate) Vec<Entry<M>>, Option<Packing>);

struct Packing {
    /// The position of each entry's first leaf among all, and how many there are.
    firsts: Vec<usize>,
    len: usize,
    /// The address of a leaf that would go on from the last, or zero.
    next: usize,
}

impl<M: Mode> Entries<M> {
    pub(crate) const NONE: Self = Self(Vec::new(), None);
    pub(crate) const PACKED: Self = Self(Vec::new(), Some(Packing { firsts: Vec::new(), len: 0, next: 0 }));

    /// How many leaves it has.
    pub(crate) fn len(&self) -> usize {
        self.1.as_ref().map_or(self.0.len(), |packing| packing.len)
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
        if let Some(packing) = &mut self.1 {
            packing.firsts.clear();
            (packing.len, packing.next) = (0, 0);
        }
    }

    /// The address of each entry's first leaf, and how many it stands for.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().map(|(at, entry)| (entry.address, self.first(at + 1) - self.first(at)))
    }

    /// The position of the first leaf of the entry `at`.
    #[inline(always)]
    fn first(&self, at: usize) -> usize {
        self.1.as_ref().map_or(at, |it| it.firsts.get(at).copied().unwrap_or(it.len))
    }

    /// Lets `change` have each leaf, after its position.
    #[inline(always)]
    pub(crate) fn each(&self, mut change: impl FnMut(usize, &mut Leaf<f64, M>)) {
        for (at, entry) in self.0.iter().enumerate() {
            let mut entry = *entry;
            for position in self.first(at)..self.first(at + 1) {
                entry.update(
                    #[inline(always)]
                    |leaf| change(position, leaf),
                );
                entry.address += size_of::<Leaf<f64, M>>();
            }
        }
    }

    /// Adds the numbers of `value`, whose shadow is in the arena at `home`.
    pub(crate) fn add<T: Differentiable>(&mut self, value: &T, home: Ptr<ShadowOf<T, M>>) {
        #[cfg(debug_assertions)]
        let known = self.0.len();
        home.update(|shadow| value.list_shadow(shadow, self));
        #[cfg(debug_assertions)]
        self.0[known..].iter_mut().for_each(|entry| entry.home = home.first_byte());
    }

    /// [`Entries::add`] for each of `values`. A packed list need not visit shadows that are all leaves of `f64`.
    pub(crate) fn add_all<T: Differentiable>(&mut self, values: &[T], homes: Slice<ShadowOf<T, M>>) {
        let before = self.len();
        for (at, value) in values.iter().enumerate() {
            self.add(value, homes.at(at));
            if let (0, Some(packing), Some(leaves)) = (at, &mut self.1, <ShadowOf<T, M>>::LEAVES)
                && packing.next != 0
                && packing.len == before + leaves
                && homes.len() == values.len()
            {
                let rest = leaves * (values.len() - 1);
                (packing.len, packing.next) = (packing.len + rest, packing.next + rest * size_of::<Leaf<f64, M>>());
                return;
            }
        }
    }

    #[inline]
    pub(crate) fn push<T: Floating>(&mut self, leaf: &mut Leaf<T, M>) {
        let lend: Lend<M> = |address, change| {
            // SAFETY: see the module's argument.
            let leaf = unsafe { &mut *place::<Leaf<T, M>>(address) };
            let mut wide = cast_leaf(*leaf);
            change(&mut wide);
            *leaf = cast_leaf(wide);
        };
        let converted = (TypeId::of::<T>() != TypeId::of::<f64>()).then_some(lend);
        let address = core::ptr::from_mut(leaf).addr();
        if let Some(packing) = &mut self.1 {
            let goes_on = converted.is_none() && address == packing.next;
            packing.next = if converted.is_none() { address + size_of::<Leaf<f64, M>>() } else { 0 };
            packing.len += 1;
            if goes_on {
                return;
            }
            packing.firsts.push(packing.len - 1);
        }
        self.0.push(Entry {
            address,
            converted,
            #[cfg(debug_assertions)]
            home: Ptr::to(leaf).first_byte(),
        });
    }
}
