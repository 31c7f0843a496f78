//! Shadows that lead to memory whose layout they do not show: those of trait objects and of maps.
//!
//! # Safety argument
//! A [`Directory`] points to a table that the store of its maker owns, like a block of the arena, so the argument of the
//! `link` module holds for it. A survey gives up at it, so no loop releases that store or any of its places early. No
//! reference to the table outlives one method here.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Boxed, Coerce, Container, Custom, Derived, Nil, Ptr, Shadow, Shape, Slice};
use crate::flag::Yes;
use crate::memory::Tape;
use crate::scalar::mode::Mode;

/// Implements [`Shadow`] for a link whose `address` is zero if it belongs to a constant.
macro_rules! handle {
    ([$($generics:tt)*] $ty:ty, $varies:ty, $zero:expr, |$this:ident| $address:expr) => {
        impl<$($generics)*> $crate::shadow::Shadow for $ty {
            const ZERO: Self = $zero;
            const NUMBERS: bool = false;
            const LINKS: bool = true;
            type Varies = $varies;
            type Indirect = $crate::flag::Yes;
            type Link = $crate::shadow::Ptr<Self>;
            #[inline]
            fn add(&mut self, _: &Self) {}
            #[inline]
            fn assign(&mut self, other: &Self) {
                *self = *other;
            }
            #[inline]
            fn clear(&mut self) {}
            #[inline]
            fn link(place: Self::Link) -> Self::Link {
                place
            }
            fn survey(&self, survey: &mut $crate::shadow::Survey) {
                let $this = self;
                survey.allowance = survey.allowance.filter(|_| $address == 0);
            }
            fn describe_links(&self, key: &mut alloc::vec::Vec<usize>) {
                let $this = self;
                key.push($address);
            }
        }

        impl<$($generics)*> $crate::shadow::Tracked for $ty {}
    };
}
pub(crate) use handle;

/// Makes a handle the shadow of every pointer to an unsized value, and the link to that value.
macro_rules! unsized_target {
    ([$($generics:tt)*] $ty:ty) => {
        impl<$($generics)*> $crate::shadow::Link for $ty {
            type Target = $crate::shadow::Nil;
            #[inline]
            fn place(self) -> $crate::shadow::Ptr<Self::Target> {
                $crate::shadow::Shadow::ZERO
            }
        }

        impl<$($generics)*> $crate::shadow::Points for $ty {
            type To = Self;
            #[inline]
            fn target(place: $crate::shadow::Ptr<Self>) -> Self {
                $crate::shadow::Link::read(place)
            }
        }

        impl<$($generics)*> $crate::shadow::Coerce<$ty> for $crate::shadow::Ptr<$ty> {
            #[inline]
            fn coerce(self) -> Option<$ty> {
                Some($crate::shadow::Link::read(self))
            }
        }
    };
}
pub(crate) use unsized_target;

/// The shadow of a pointer to a trait object: the link to the shadow of the value inside, and its size.
#[derive(Clone, Copy)]
pub struct Object(Ptr<Nil>, usize);

handle!([] Object, Yes, Object(Ptr::ZERO, 0), |object| object.0.as_slice().address());
unsized_target!([] Object);

impl Shape for Object {
    type In<M: Mode> = Object;
}

impl Object {
    /// The link to the value, unless that is a constant.
    pub(crate) fn value<S: Shadow>(self) -> Option<Ptr<S>> {
        assert!(
            self.0.is_null() || self.1 == size_of::<S>(),
            "#[differentiate] met a trait object of an unexpected type"
        );
        (!self.0.is_null()).then(|| self.0.cast())
    }
}

impl<S: Derived> Coerce<Object> for Ptr<S> {
    #[inline]
    fn coerce(self) -> Option<Object> {
        Some(Object(self.cast(), size_of::<S>()))
    }
}

impl<S: Shadow> Coerce<Object> for Boxed<S> {
    #[inline]
    fn coerce(self) -> Option<Object> {
        Some(Object(self.0.cast(), size_of::<S>()))
    }
}

type Table = BTreeMap<Vec<u8>, Ptr<Nil>>;

/// The shadow of a map: the place of each value's shadow, by the bytes of its key. That of a borrowed constant is null.
pub struct Directory<S>(*mut Table, PhantomData<S>);

impl<S> Clone for Directory<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Directory<S> {}

handle!([S: Shadow] Directory<S>, S::Varies, Directory(core::ptr::null_mut(), PhantomData), |directory| directory.0.addr());

impl<S: Shape> Shape for Directory<S> {
    type In<M: Mode> = Directory<S::In<M>>;
}

impl<S: Shadow> Container for Directory<S> {
    type Items = Custom;
    #[inline]
    fn items(_: Ptr<Self>) -> Custom {
        Custom
    }
}

impl<S: Shadow> Directory<S> {
    /// One with these `keys`, whose values have the `shadows` in the same order.
    pub(crate) fn new<M: Mode>(tape: Tape<M>, keys: impl IntoIterator<Item = Vec<u8>>, shadows: Slice<S>) -> Self {
        if !super::varies::<S>() {
            return Self::ZERO;
        }
        let table: Table = keys.into_iter().enumerate().map(|(at, key)| (key, shadows.at(at).cast())).collect();
        // SAFETY: dropping the table touches nothing else.
        Self(unsafe { tape.keep(table) }, PhantomData)
    }

    pub(crate) fn is_constant(self) -> bool {
        self.0.is_null()
    }

    fn table<R>(self, job: impl FnOnce(&mut Table) -> R) -> Option<R> {
        // SAFETY: see the module's argument. No `job` gets to a directory.
        unsafe { self.0.as_mut() }.map(job)
    }

    /// The place for `key`, unless the map is a constant.
    pub(crate) fn get(self, key: &[u8]) -> Option<Ptr<S>> {
        Some(self.table(|table| table.get(key).copied())?.unwrap_or_else(|| super::lost_track()).cast())
    }

    /// The place for a key that the map has just got.
    pub(crate) fn add<M: Mode>(self, tape: Tape<M>, key: Vec<u8>) -> Ptr<S> {
        let place = Ptr::<S>::zeroed(tape);
        if super::varies::<S>() && self.table(|table| table.insert(key, place.cast()).is_none()) != Some(true) {
            super::lost_track();
        }
        place
    }

    pub(crate) fn remove(self, key: &[u8]) {
        self.table(|table| table.remove(key));
    }

    pub(crate) fn remove_all(self) {
        self.table(Table::clear);
    }
}
