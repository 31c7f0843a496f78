//! The guesses on which the fast version of a loop rests: that values of unknown types are numbers, or slices of them.
//!
//! Each guess has a witness, which learns the true types from its uses in that version. The version compiles whatever
//! they are, and runs only if all its guesses hold. The optimiser sees the answers, and drops the other version.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;
use core::mem::transmute_copy;
use core::ops::Deref;

use super::sequence::{Exclusive, Shared};
use crate::call::{Back, Ran, Unchanged};
use crate::flag::{Flag, No, Yes};
use crate::memory::{Tape, Witness};
use crate::scalar::mode::Mode;
use crate::shadow::{Leaf, Link, Ptr, Slice};
use crate::steps::OfArray;
use crate::tangent::Floating;

/// That a `Found` is a `Wanted` or a reference to one; or with a link `L`, that it can be seen as a slice of them.
pub type Guess<Found, Wanted, L = ()> = Witness<PhantomData<(*const Found, Wanted, L)>>;

const WRONG: &str = "#[differentiate] ran a loop whose types it had guessed wrongly";

/// Whether the types are the same apart from their lifetimes.
#[inline(always)]
pub(super) fn same<A: ?Sized, B: ?Sized>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

/// `found` as a slice, if it is one, or is one number or a reference to one.
#[inline(always)]
fn as_slice<Found: ?Sized, T: 'static>(found: &Found) -> &[T] {
    if same::<Found, [T]>() {
        // SAFETY: `T` has no lifetimes, so the types are the same.
        return unsafe { transmute_copy(&found) };
    }
    let first = core::ptr::from_ref(found).cast::<T>();
    assert!(same::<Found, T>() || same::<Found, &T>(), "{WRONG}");
    // SAFETY: it is a `T`, or a reference that lasts at least as long as the borrow of it.
    core::slice::from_ref(unsafe { if same::<Found, T>() { &*first } else { *first.cast::<&T>() } })
}

/// Whether a constant is what [`assumed`] takes it for.
#[inline(always)]
pub fn is_assumed<Found: ?Sized, T>(_: Guess<Found, T>) -> bool {
    same::<Found, T>() || same::<Found, &T>()
}

/// A constant, as a real number.
#[inline(always)]
pub fn assumed<Found: ?Sized, T: Floating>(_: Guess<Found, T>, found: &Found) -> T {
    as_slice(found)[0]
}

/// A constant, as a position.
#[inline(always)]
pub fn assumed_index<Found: ?Sized>(_: Guess<Found, usize>, found: &Found) -> usize {
    as_slice(found)[0]
}

/// A constant, as the exponent of `powi`.
#[inline(always)]
pub fn assumed_exponent<Found: ?Sized>(_: Guess<Found, i32>, found: &Found) -> i32 {
    as_slice(found)[0]
}

/// Whether [`as_index`] can take an integer.
#[inline(always)]
pub fn is_index<Found>(_: Witness<Found>) -> bool {
    same::<Found, usize>()
}

/// [`assumed_index`] without its witness, for the reverse sweep to repeat.
#[inline(always)]
pub fn as_index<Found: Copy>(found: Found) -> usize {
    as_slice(&found)[0]
}

/// Whether an active place is what [`view`] takes it for, or [`view_mut`] if it is `written`.
#[inline(always)]
pub fn is_viewed<Found: ?Sized, T: Floating, L, M: Mode>(_: Guess<Found, T, L>, _: Tape<M>, written: bool) -> bool {
    same::<(&Found, L), (&[T], Slice<Leaf<T, M>>)>()
        || same::<(&Found, L), (&T, Ptr<Leaf<T, M>>)>()
        || same::<(&Found, L), (&&T, Ptr<Ptr<Leaf<T, M>>>)>() && !written
}

/// Gives a view a precision, where nothing in its loop tells which.
#[inline(always)]
pub fn has_precision<Found: ?Sized, T, L>(_: Guess<Found, T, L>, _: Witness<T>) -> bool {
    true
}

/// Whether a call in the general version has found the row `R` of the rule table.
#[inline(always)]
pub fn applies<Any: Flag, B: Back<M>, M: Mode, R>(_: Witness<Ran<Any, B>>, _: Tape<M>, _: R) -> bool {
    B::rule() == Some(typeid::of::<R>())
}

/// The numbers at an active place. One number is a slice of one.
#[inline(always)]
pub fn view<Found: ?Sized, T: Floating, L>(_: Guess<Found, T, L>, found: &Found) -> &[T] {
    as_slice(found)
}

/// [`view`] for a place that is written to.
#[inline(always)]
pub fn view_mut<Found: ?Sized, T: Floating, L>(_: Guess<Found, T, L>, found: &mut Found) -> &mut [T] {
    let place = core::ptr::from_mut(found);
    assert!(same::<Found, [T]>() || same::<Found, T>(), "{WRONG}");
    // SAFETY: `T` has no lifetimes, so it is a `[T]` or a `T`, and `found` is not used again.
    unsafe {
        if same::<Found, T>() {
            core::slice::from_mut(&mut *place.cast())
        } else {
            &mut *transmute_copy::<_, *mut [T]>(&place)
        }
    }
}

/// The shadow of a view, from the `link` to its place.
#[inline(always)]
pub fn view_link<Found: ?Sized, T: Floating, L: Any, M: Mode>(
    _: Guess<Found, T, L>,
    _: Tape<M>,
    link: L,
) -> Slice<Leaf<T, M>> {
    let link: &dyn Any = &link;
    let one = || link.downcast_ref().copied().or_else(|| link.downcast_ref().copied().map(Ptr::<Ptr<_>>::read));
    link.downcast_ref().copied().or_else(|| one().map(Ptr::as_slice)).expect(WRONG)
}

/// Lets code follow that is typed, and whose borrows conflict with none.
pub fn diverge() -> ! {
    unreachable!()
}

/// A borrow of a container, or of a struct on the way to a field. Its inherent methods come before [`Unrecognised`]'s.
pub struct Inspected<Reference>(pub(super) Reference);

/// Starts to look at what `reference` leads to.
#[inline(always)]
pub fn inspected<Reference>(reference: Reference) -> Inspected<Reference> {
    Inspected(reference)
}

macro_rules! inspections {
    ($($name:ident[$($generics:tt)*] $from:ty => $to:ty = |$it:ident| $body:expr;)*) => {$(
        impl<'a, $($generics)*> Inspected<$from> {
            /// Looks behind a pointer, at the length or the elements of a container of std, or at a size.
            #[inline(always)]
            pub fn $name(self) -> $to {
                let $it = self.0;
                $body
            }
        }
    )*};
}

inspections! {
    strip[T: ?Sized] &'a &T => Inspected<&'a T> = |it| Inspected(it);
    strip[T: ?Sized] &'a &mut T => Inspected<&'a T> = |it| Inspected(it);
    strip[T: ?Sized] &'a Box<T> => Inspected<&'a T> = |it| Inspected(it);
    strip[T: ?Sized] &'a alloc::rc::Rc<T> => Inspected<&'a T> = |it| Inspected(it);
    strip[T: ?Sized] &'a mut &mut T => Inspected<&'a mut T> = |it| Inspected(it);
    strip[T: ?Sized] &'a mut Box<T> => Inspected<&'a mut T> = |it| Inspected(it);
    sizing[T, const N: usize] &'a [T; N] => Witness<OfArray<N>> = |_array| Witness::NEW;
    elements[T] &'a Vec<T> => &'a [T] = |it| it;
    elements[T] &'a mut Vec<T> => &'a mut [T] = |it| it;
    elements[T, const N: usize] &'a [T; N] => &'a [T] = |it| it;
    elements[T, const N: usize] &'a mut [T; N] => &'a mut [T] = |it| it;
    elements[T] &'a Shared<'_, T> => &'a [T] = |it| it.0;
    elements[T] &'a Exclusive<'_, T> => &'a [T] = |it| it.all();
    elements[T] &'a mut Exclusive<'_, T> => &'a mut [T] = |it| it.all_mut();
    size[] &'a usize => Option<usize> = |it| Some(*it);
    count[T] &'a [T] => Option<usize> = |it| Some(it.len());
}

#[cfg(target_has_atomic = "ptr")]
inspections! {
    strip[T: ?Sized] &'a alloc::sync::Arc<T> => Inspected<&'a T> = |it| Inspected(it);
}

impl Inspected<&[usize]> {
    /// The size at `position`.
    #[inline(always)]
    pub fn size_at(self, position: usize) -> Option<usize> {
        self.0.get(position).copied()
    }
}

impl<T: Deref + ?Sized> Inspected<&T> {
    /// A field may be reached through the user's `Deref`, which may have effects.
    pub fn directness(self) -> Witness<Yes> {
        Witness::NEW
    }
}

/// Tells `witness` whether there is a `Deref`.
pub fn has_deref<F: Flag>(_witness: Witness<F>, _answer: Witness<F>) -> bool {
    F::ON
}

/// The answers for all other types.
pub trait Unrecognised: Sized {
    /// The borrow.
    type Reference;

    /// It is a slice already, or no container of std.
    fn elements(self) -> Self::Reference;

    /// It is no array.
    #[inline(always)]
    fn sizing(self) -> Witness<usize> {
        Witness::NEW
    }

    /// It is no `usize`.
    fn size(self) -> Option<usize> {
        None
    }

    /// It is no slice of them.
    fn size_at(self, _position: usize) -> Option<usize> {
        None
    }

    /// It is no slice.
    fn count(self) -> Option<usize> {
        None
    }

    /// It has no `Deref`.
    fn directness(self) -> Witness<No> {
        Witness::NEW
    }
}

impl<Reference> Unrecognised for Inspected<Reference> {
    type Reference = Reference;

    #[inline(always)]
    fn elements(self) -> Reference {
        self.0
    }
}

impl<Reference> Unchanged for Inspected<Reference> {}
