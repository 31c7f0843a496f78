//! The iterator of a checkpointed loop, as a variable that can be copied.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::slice;

use super::{Copier, Detach, Nature};

/// What a loop goes through. Its own methods apply to collections, whose iterators would be dear or impossible to keep.
pub struct Iterable<C>(pub C);

/// A collection, and how many of its items have been taken.
#[derive(Clone)]
pub struct Cursor<C> {
    items: C,
    taken: usize,
}

impl<'a, C: ?Sized> Iterable<&'a C> {
    /// Its items.
    pub fn resumable(self) -> Cursor<&'a C> {
        Cursor { items: self.0, taken: 0 }
    }
}

impl<'a, T> Iterable<slice::Iter<'a, T>> {
    /// Its remaining items.
    pub fn resumable(self) -> Cursor<&'a [T]> {
        Iterable(self.0.as_slice()).resumable()
    }
}

impl<T> Iterable<Vec<T>> {
    /// Copies of its items.
    pub fn resumable(self) -> Cursor<Rc<Vec<T>>> {
        Cursor { items: Rc::new(self.0), taken: 0 }
    }
}

/// The fallback of [`Iterable`]'s `resumable`.
pub trait OwnIterator<C> {
    /// Its iterator.
    fn resumable(self) -> C::IntoIter
    where
        C: IntoIterator;
}

impl<C> OwnIterator<C> for Iterable<C> {
    fn resumable(self) -> C::IntoIter
    where
        C: IntoIterator,
    {
        self.0.into_iter()
    }
}

impl<'a, C: ?Sized> Iterator for Cursor<&'a C>
where
    &'a C: IntoIterator,
{
    type Item = <&'a C as IntoIterator>::Item;

    fn next(&mut self) -> Option<Self::Item> {
        self.taken += 1;
        self.items.into_iter().nth(self.taken - 1)
    }
}

impl<T: Clone> Iterator for Cursor<Rc<Vec<T>>> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.taken += 1;
        self.items.get(self.taken - 1).cloned()
    }
}

impl<C: Detach> Detach for Cursor<C> {
    fn detach(&mut self, copier: &mut Copier, nature: Nature<Self>) {
        self.items.detach(copier, Nature::opaque(nature.has_state));
    }
}
