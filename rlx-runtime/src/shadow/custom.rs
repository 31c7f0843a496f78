//! Places behind a user's own `Index` and `Deref`.
//!
//! Where the macro does not know a container's type, it asks a [`Locator`] before each access. For std's containers
//! the answer is empty, so that the link stays a matter of arithmetic.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::marker::PhantomData;
use core::ops::Deref;

use super::{Coerce, Elements, Fields, Index, Link, Opaque, Points, Ptr, Shadow, Slice, Tracked, deref};
use crate::memory::Tape;
use crate::scalar::mode::Mode;

/// The shadow of a type with `#[derive(Differentiable)]`.
pub trait Derived: Tracked {}

/// The shape of such a type.
pub trait DerivedShape: super::Shape {}

/// An annotated `Deref` that leads to a field.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot dereference `{Self}`",
    note = "put #[differentiate] on its `impl Deref`, which must return a field; or name the field here"
)]
pub trait Derefs<M: Mode> {
    /// The type's shadow.
    type Whole: Shadow;
    /// The link to the target.
    type To: Link;
    /// Follows the field.
    fn link(place: Ptr<Self::Whole>) -> Self::To;
    /// Whether it has no `DerefMut`, or an annotated one that returns the same field.
    fn is_consistent() -> bool;
}

/// An annotated `DerefMut` that returns the field whose path has the key `PATH`.
pub trait DerefsMutably<const PATH: u64> {}

/// Finds out what [`Derefs::is_consistent`] tells. The first of its methods that applies answers.
pub struct Consistency<const PATH: u64, T: ?Sized>(pub PhantomData<T>);

impl<const PATH: u64, T: DerefsMutably<PATH> + ?Sized> Consistency<PATH, T> {
    /// Both return the same field.
    pub fn holds(self) -> bool {
        true
    }
}

/// See [`Consistency`].
pub trait Inconsistent: Sized {
    /// It has another `DerefMut`.
    fn holds(self) -> bool {
        false
    }
}

impl<const PATH: u64, T: core::ops::DerefMut + ?Sized> Inconsistent for Consistency<PATH, T> {}

/// See [`Consistency`].
pub trait OnlyRead {
    /// It has none.
    fn holds(&self) -> bool {
        true
    }
}

impl<const PATH: u64, T: ?Sized> OnlyRead for Consistency<PATH, T> {}

/// The shadow of a derived struct whose fields have names.
pub trait Record: Derived {}

/// The link to a field of the target of a `Deref`. Its type keeps it apart from a field of the value itself.
pub struct Through<L>(pub(super) L);

/// The field `NAME` of what the `T` whose shadow is at `place` dereferences to.
#[inline(always)]
pub fn field_through<const NAME: u64, T: Derefs<M, To = Ptr<S>> + ?Sized, S: Fields<0, NAME, Out>, Out, M: Mode>(
    place: Ptr<T::Whole>,
) -> Through<Out> {
    let target = T::link(place);
    // The reverse sweep finds a field again from the start of its value, so no link may lie between them.
    let offset = target.as_slice().address().wrapping_sub(place.as_slice().address());
    assert!(
        (offset <= size_of::<T::Whole>() || !super::varies::<S>()) && T::is_consistent(),
        "#[differentiate] reaches a field through the `Deref` of `{}` only if that returns a field that it holds in place, \
         as its annotated `DerefMut` does: name that field",
        core::any::type_name::<T>()
    );
    Through(S::field(target))
}

/// A type with [`Derefs`].
pub trait HasDeref {}

/// The link to the field that `Deref` returns.
#[inline]
pub fn deref_target<To: Shadow>(field: impl Coerce<To>) -> To {
    field.coerce().expect("#[differentiate] cannot follow a `Deref` to a skipped field")
}

#[diagnostic::do_not_recommend]
impl<S: Derived + Points<To: Elements<Items = Slice<E>>>, E: Tracked> Coerce<Slice<E>> for Ptr<S> {
    #[inline]
    fn coerce(self) -> Option<Slice<E>> {
        Some(deref(self).elements())
    }
}

/// What stands for the index where a loop goes through a container by the method with this key.
#[derive(Clone, Copy)]
pub struct Traversal<const METHOD: u64>;

/// The field with this key.
pub struct FieldKey<const KEY: u64>;

/// An annotated `iter`, `iter_mut` or `IntoIterator` that only goes through the field `F`.
pub trait IteratesOver<const METHOD: u64, F> {}

/// An annotated `Index<I>`.
pub trait Indexes<I, Rule> {
    /// The type's shadow.
    type Whole<M: Mode>: Shadow;
    /// The link to an element.
    type Element<M: Mode>: Link;
    /// Runs the forward sweep of `index`.
    fn locate<M: Mode>(&self, tape: Tape<M>, index: I, place: Ptr<Self::Whole<M>>) -> Self::Element<M>;
}

/// An annotated `IndexMut<I>`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot see what the `IndexMut` of `{Self}` does",
    note = "put #[differentiate] on its `impl IndexMut`"
)]
pub trait IndexesMutably<I, Rule> {}

/// Panics if running the `Index` of `T` once more `could_be_noticed`.
#[inline(always)]
pub fn check_repeatable<T: ?Sized>(could_be_noticed: bool) {
    assert!(
        !could_be_noticed,
        "#[differentiate] runs the `Index` of `{}` more than once, so it must call no method that could change a skipped field",
        core::any::type_name::<T>()
    );
}

/// The elements of a derived type, which only a [`Locator`] can find.
#[derive(Clone, Copy)]
pub struct Custom;

crate::__shadow_of_parts!([] Custom, [], crate::flag::No, Custom,);

impl Link for Custom {
    type Target = Opaque;

    #[inline]
    fn place(self) -> Ptr<Opaque> {
        Ptr::ZERO
    }
}

/// The answer for a container of std.
#[derive(Clone, Copy)]
pub struct Standard;

/// The answer for a type with `Deref`: the elements of its target.
#[derive(Clone, Copy)]
pub struct Among<L>(pub(crate) L);

/// The answer for a type with `Index`: the element.
#[derive(Clone, Copy)]
pub struct Exactly<L>(L);

/// Combines the elements that links lead to with a [`Locator`]'s answer.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot index or iterate this value",
    note = "put #[differentiate] on the type's `impl Index` or `impl Deref`, or name the field that holds the numbers"
)]
pub trait Located<Items, I>: Sized {
    /// The link to the element or the sub-slice.
    type Out: Link;
    /// The place `items[index]`.
    fn index(self, items: Items, index: &I) -> Self::Out;

    /// See [`Index::checked_index`].
    #[inline]
    fn checked_index(self, items: Items, index: &I) -> Self::Out {
        self.index(items, index)
    }

    /// See [`Index::index_again`].
    #[inline]
    fn index_again(self, items: Items, index: &I) -> Self::Out {
        self.index(items, index)
    }
}

#[diagnostic::do_not_recommend]
impl<Items: Index<I>, I> Located<Items, I> for Standard {
    type Out = Items::Out;

    #[inline]
    fn index(self, items: Items, index: &I) -> Items::Out {
        items.index(index)
    }

    #[inline]
    fn checked_index(self, items: Items, index: &I) -> Items::Out {
        items.checked_index(index)
    }

    #[inline]
    fn index_again(self, items: Items, index: &I) -> Items::Out {
        items.index_again(index)
    }
}

impl<L: Index<I>, Items, I> Located<Items, I> for Among<L> {
    type Out = L::Out;

    #[inline]
    fn index(self, _: Items, index: &I) -> L::Out {
        self.0.index(index)
    }

    #[inline]
    fn checked_index(self, _: Items, index: &I) -> L::Out {
        self.0.checked_index(index)
    }

    #[inline]
    fn index_again(self, _: Items, index: &I) -> L::Out {
        self.0.index_again(index)
    }
}

impl<L: Link, Items, I> Located<Items, I> for Exactly<L> {
    type Out = L;

    #[inline]
    fn index(self, _: Items, _: &I) -> L {
        self.0
    }
}

/// The link to a container whose shadow is a `Whole`, or to one in a skipped field.
#[diagnostic::on_unimplemented(message = "#[differentiate] cannot index or iterate this value")]
pub trait LeadsTo<Whole> {
    /// `Found`, or [`Standard`] if there is no shadow to look in.
    type Answer<Found: Copy + 'static>: Copy + 'static;
    /// Lets `find` look in the shadow.
    fn look<Found: Copy + 'static>(self, find: impl FnOnce(Ptr<Whole>) -> Found) -> Self::Answer<Found>;
}

impl<S, Whole: Shadow> LeadsTo<Whole> for Ptr<S>
where
    Self: Coerce<Ptr<Whole>>,
{
    type Answer<Found: Copy + 'static> = Found;

    #[inline(always)]
    fn look<Found: Copy + 'static>(self, find: impl FnOnce(Ptr<Whole>) -> Found) -> Found {
        find(deref_target(self))
    }
}

impl<Whole> LeadsTo<Whole> for Opaque {
    type Answer<Found: Copy + 'static> = Standard;

    #[inline(always)]
    fn look<Found: Copy + 'static>(self, _: impl FnOnce(Ptr<Whole>) -> Found) -> Standard {
        Standard
    }
}

/// Finds out how a `T` is indexed by an `I`. Each `STEP` dereferences to the next, and the first that applies answers.
pub struct Locator<const STEP: u8, T: ?Sized, I, Rule>(PhantomData<(*const T, I, Rule)>);

/// Starts the search.
#[inline]
pub fn locator<T: ?Sized, I, Rule>(_container: &T, _index: &I) -> Locator<0, T, I, Rule> {
    Locator(PhantomData)
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: ?Sized, I, Rule> Locator<0, $pointer, I, Rule> {
            /// Looks behind the pointer.
            #[inline]
            pub fn strip(self) -> Locator<0, T, I, Rule> {
                Locator(PhantomData)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Rc<T>);
#[cfg(target_has_atomic = "ptr")]
pointers!(alloc::sync::Arc<T>);

macro_rules! steps {
    ($($step:literal -> $next:literal),*) => {$(
        impl<T: ?Sized, I, Rule> Deref for Locator<$step, T, I, Rule> {
            type Target = Locator<$next, T, I, Rule>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                Box::leak(Box::new(Locator(PhantomData)))
            }
        }
    )*};
}

steps!(0 -> 1, 1 -> 2, 2 -> 3, 3 -> 4);

impl<T: Indexes<I, Rule> + ?Sized, I: Clone, Rule> Locator<0, T, I, Rule> {
    /// Before a write: compiles only if the `IndexMut` is annotated, and so known to change no number.
    #[inline]
    pub fn confirm<Other>(&self)
    where
        T: IndexesMutably<I, Other>,
    {
    }

    /// The sweep only computes a link, so nothing that it saves is needed.
    #[inline]
    pub fn locate<M: Mode, L: LeadsTo<T::Whole<M>>>(
        &self,
        tape: Tape<M>,
        container: &T,
        index: &I,
        link: L,
    ) -> L::Answer<Exactly<T::Element<M>>> {
        link.look(|place| Exactly(tape.unrecorded(|| container.locate(tape, index.clone(), place))))
    }
}

/// A plain `Index` comes before a `Deref`, and is refused.
impl<T: core::ops::Index<I> + ?Sized, I> Locator<1, T, I, ()> {
    /// See the other steps.
    #[inline]
    pub fn locate<M, L>(&self, _: Tape<M>, _: &T, _: &I, _: L) -> Standard {
        Standard
    }

    /// See the other steps.
    #[inline]
    pub fn confirm(&self) {}
}

impl<T: IteratesOver<METHOD, FieldKey<FIELD>> + ?Sized, const METHOD: u64, const FIELD: u64>
    Locator<2, T, Traversal<METHOD>, FieldKey<FIELD>>
{
    /// See the other steps.
    #[inline]
    pub fn locate<M, L: Fields<0, FIELD, Out>, Out: Elements>(
        &self,
        _: Tape<M>,
        _: &T,
        _: &Traversal<METHOD>,
        mut link: L,
    ) -> Among<Out::Items> {
        Among(L::field(Ptr::to(&mut link)).elements())
    }
}

impl<T: HasDeref + ?Sized, I> Locator<3, T, I, ()> {
    /// See the other steps.
    #[inline]
    pub fn confirm(&self) {}

    /// See the other steps.
    #[inline]
    pub fn locate<M: Mode, L: LeadsTo<T::Whole>>(
        &self,
        _: Tape<M>,
        _: &T,
        _: &I,
        link: L,
    ) -> L::Answer<Among<<T::To as Elements>::Items>>
    where
        T: Derefs<M, To: Elements>,
    {
        link.look(|place| Among(T::link(place).elements()))
    }
}

impl<T: ?Sized, I> Locator<4, T, I, ()> {
    /// See the other steps.
    #[inline]
    pub fn locate<M, C: ?Sized, L>(&self, _: Tape<M>, _: &C, _: &I, _: L) -> Standard {
        Standard
    }

    /// See the other steps.
    #[inline]
    pub fn confirm(&self) {}
}

/// `written`, once it is known to be the place that a shared borrow leads to, whose shadow has been found.
#[inline(always)]
pub fn same_place<E: ?Sized>(read: *const E, written: &mut E) -> &mut E {
    assert!(
        core::ptr::addr_eq(read, written),
        "#[differentiate] needs `IndexMut` and `DerefMut` to lead to the same `{}` as `Index` and `Deref`",
        core::any::type_name::<E>()
    );
    written
}
