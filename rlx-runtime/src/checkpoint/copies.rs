//! Copies of values that outlast the function, and with it all that the values have borrowed.
//!
//! # Safety argument
//! A copy either has a `'static` type, or is [`Detach`]ed: each of its references then points into a shared copy. The
//! store owns the copy together with a count on each of those, and drops the copy first.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::{Nature, copy};
use crate::driver::Copyable;
use crate::memory::{Constants, Tape};
use crate::scalar::mode::Mode;

/// How many copies a later loop looks through for one of its own data.
const RECENT: usize = 64;

/// A value of this size that owns nothing is cheaper to copy again than to look for.
const SMALL: usize = 64;

/// A copy that several checkpoints may share, and the address of its original.
struct Shared<T: ?Sized> {
    original: usize,
    value: Box<T>,
}

/// Makes the copies of one run of a loop.
pub struct Copier {
    constants: Constants,
    /// The shared copies, by the address and size of the original and of the copy itself. No original changes or
    /// moves while the loop runs, and only copies are asked for afterwards.
    known: BTreeMap<(usize, usize, TypeId), Rc<dyn Any>>,
    /// What the copy that is being made points to.
    needed: Vec<Rc<dyn Any>>,
}

fn address<T: ?Sized>(value: &T) -> usize {
    core::ptr::from_ref(value).addr()
}

fn is_large<T: ?Sized>(value: &T) -> bool {
    core::mem::needs_drop::<T>() || size_of_val(value) > SMALL
}

impl Copier {
    pub(super) fn new<M>(tape: Tape<M>) -> Self {
        Self { constants: tape.constants(), known: BTreeMap::new(), needed: Vec::new() }
    }

    /// A copy of `value` that the current store owns. One that `is_read_only` may be an earlier one.
    pub(super) fn keep<T: ?Sized, M: Mode>(
        &mut self,
        tape: Tape<M>,
        value: &T,
        (copy, keeping, nature): Recipe<T>,
        is_read_only: bool,
    ) -> *mut T {
        if let Keeping(Way::Owned(share)) = keeping
            && is_read_only
            && is_large(value)
        {
            let shared = share(self, value, copy, &|earlier| (nature.is_identical)(value, earlier));
            // SAFETY: they borrow nothing.
            unsafe { tape.keep(core::mem::take(&mut self.needed)) };
            return shared.cast_mut();
        }
        let mut copy = copy(value);
        if let Keeping(Way::Borrowing(detach)) = keeping {
            detach(&mut copy, self, nature);
        }
        // SAFETY: see the module's argument. Nothing else has the new box's address.
        unsafe { &raw mut *(*tape.keep((copy, core::mem::take(&mut self.needed)))).0 }
    }

    /// A copy of `value` that nothing changes: the one that is known for it, or a recent one that `fits`, or a new one.
    fn share<T: ?Sized + 'static>(&mut self, value: &T, copy: fn(&T) -> Box<T>, fits: &dyn Fn(&T) -> bool) -> *const T {
        let key = |value: &T| (address(value), size_of_val(value), TypeId::of::<T>());
        let known = self.known.get(&key(value)).and_then(|known| known.clone().downcast().ok());
        let shared: Rc<Shared<T>> = known.unwrap_or_else(|| {
            let mut recent = self.constants.exchange_copies(Vec::new());
            let earlier = (recent.iter().rev().filter_map(|copy| copy.upgrade()?.downcast::<Shared<T>>().ok()))
                .find(|earlier| earlier.original == address(value) && fits(&earlier.value));
            let shared = earlier.unwrap_or_else(|| {
                let shared = Rc::new(Shared { original: address(value), value: copy(value) });
                recent.drain(..recent.len().saturating_sub(RECENT));
                recent.push(Rc::<Shared<T>>::downgrade(&shared));
                shared
            });
            self.constants.exchange_copies(recent);
            shared
        });
        self.known.insert(key(value), shared.clone());
        self.known.insert(key(&shared.value), shared.clone());
        self.needed.push(shared.clone());
        &raw const *shared.value
    }
}

/// All that it takes to copy a `T`.
pub(super) type Recipe<T> = (fn(&T) -> Box<T>, Keeping<T>, Nature<T>);

/// Proof that a copy of a `T` can outlast the function.
pub struct Keeping<T: ?Sized>(Way<T>);

type Share<T> = fn(&mut Copier, &T, fn(&T) -> Box<T>, &dyn Fn(&T) -> bool) -> *const T;

enum Way<T: ?Sized> {
    Owned(Share<T>),
    Borrowing(fn(&mut T, &mut Copier, Nature<T>)),
}

copy!([] Keeping<T>, [] Way<T>);

impl<T: ?Sized> Keeping<T> {
    pub(super) fn owned() -> Self
    where
        T: 'static,
    {
        Self(Way::Owned(Copier::share))
    }

    pub(super) fn borrowing() -> Self
    where
        T: Detach,
    {
        Self(Way::Borrowing(T::detach))
    }

    pub(super) fn is_owned(self) -> bool {
        matches!(self.0, Way::Owned(_))
    }
}

/// A type that borrows, and can let go of what it borrows. The derive implements it for a type with references as fields.
pub trait Detach {
    /// Makes every reference in it point to a copy.
    fn detach(&mut self, copier: &mut Copier, nature: Nature<Self>);
}

impl<T: Copyable + ?Sized + 'static> Detach for &T {
    fn detach(&mut self, copier: &mut Copier, nature: Nature<Self>) {
        let original = *self;
        let copy = if nature.has_state || !is_large(original) {
            let copy = Rc::new(original.boxed());
            copier.needed.push(copy.clone());
            &raw const **copy
        } else {
            // SAFETY: the reference is only compared, while `earlier` is borrowed.
            let fits = |earlier: &T| (nature.is_identical)(&original, &unsafe { &*core::ptr::from_ref(earlier) });
            copier.share(original, T::boxed, &fits)
        };
        // SAFETY: see the module's argument.
        *self = unsafe { &*copy };
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T: Detach, $($generics)*> Detach for $ty {
            fn detach(&mut self, copier: &mut Copier, nature: Nature<Self>) {
                self.iter_mut().for_each(|item| item.detach(copier, Nature::opaque(nature.has_state)));
            }
        }
    )*};
}

containers!([] [T], [] Vec<T>, [] Option<T>, [const N: usize] [T; N]);
