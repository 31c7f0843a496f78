//! The variables of a checkpointed loop, and copies of them that outlast the function.
//!
//! # Safety argument
//! A [`Variable`] points to a value that the call of [`checkpoint`](super::checkpoint) borrows, or to a copy that a
//! store owns. The first kind is used only during that call, and the second only before the store is released. A step
//! gets a mutable reference only to what was lent mutably or copied, and drops all references before it returns.

use alloc::boxed::Box;
use core::slice::from_ref;

use crate::driver::Copyable;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Nil, Opaque, Ptr, Shadow, Shape, Slice};
use crate::tangent::{Differentiable, Digest, Linker, ShadowOf};

/// The shadow of a reference to a `T`. The defaults suit one that leads to no number.
pub trait Follows<T: ?Sized, M: Mode>: Shadow {
    /// A link to new memory of the same size.
    fn fresh(self, _tape: Tape<M>) -> Self {
        self
    }

    /// Overwrites the shadow at `to` with a deep copy of this one, whose value is `value`.
    fn copy_to(self, _to: Self, _value: &T, _linker: &mut Linker<M>) {}

    /// Adds the numbers of `value` to `digest`.
    fn digest(_value: &T, _digest: &mut Digest) {}
}

impl<T: ?Sized, M: Mode> Follows<T, M> for Opaque {}
impl<M: Mode> Follows<str, M> for Nil {}

impl<T: Differentiable<ShadowShape: Shape<In<M> = S>>, S: Shadow, M: Mode> Follows<[T], M> for Slice<S> {
    fn fresh(self, tape: Tape<M>) -> Self {
        Slice::zeroed(tape, self.len())
    }

    fn copy_to(self, to: Self, values: &[T], linker: &mut Linker<M>) {
        linker.router.copy::<ShadowOf<T, M>>(self, to);
        linker.link_each(values, to);
    }

    fn digest(values: &[T], digest: &mut Digest) {
        values.add_to_digest(digest);
    }
}

impl<T: Differentiable<ShadowShape: Shape<In<M> = S>>, S: Shadow, M: Mode> Follows<T, M> for Ptr<S> {
    fn fresh(self, tape: Tape<M>) -> Self {
        Ptr::zeroed(tape)
    }

    fn copy_to(self, to: Self, value: &T, linker: &mut Linker<M>) {
        self.as_slice().copy_to(to.as_slice(), from_ref(value), linker);
    }

    fn digest(value: &T, digest: &mut Digest) {
        value.add_to_digest(digest);
    }
}

/// A value and the link to its shadow.
pub struct Variable<T: ?Sized, L> {
    value: *mut T,
    /// Not a bound on the list, so that a type without it gets only one error.
    copy: fn(&T) -> Box<T>,
    /// Whether a shared borrow may be able to change it.
    has_state: bool,
    /// The link.
    pub link: L,
}

impl<T: ?Sized, L: Copy> Clone for Variable<T, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, L: Copy> Copy for Variable<T, L> {}

impl<T: ?Sized, L> Variable<T, L> {
    /// One that the loop may change.
    #[inline(always)]
    pub fn changed(link: L, value: &mut T) -> Self
    where
        T: Copyable + 'static,
    {
        Self { value, copy: T::boxed, has_state: true, link }
    }

    /// One that the loop only reads.
    #[inline(always)]
    pub fn read(link: L, value: &T, has_state: bool) -> Self
    where
        T: Copyable + 'static,
    {
        Self { value: core::ptr::from_ref(value).cast_mut(), copy: T::boxed, has_state, link }
    }

    /// The value.
    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: see the module's argument.
        unsafe { &*self.value }
    }

    /// The value of one that is [`Variable::changed`].
    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        // SAFETY: see the module's argument.
        unsafe { &mut *self.value }
    }
}

/// A value that a loop only borrows. Its own method applies if it can be shared between threads, and so has no cell.
pub struct Borrowed<'a, T: ?Sized>(pub &'a T);

impl<T: Sync + ?Sized> Borrowed<'_, T> {
    /// No. A copy of a lock or an atomic may differ all the same, which the second run finds out.
    #[inline(always)]
    pub fn has_state(&self) -> bool {
        false
    }
}

/// The fallback of [`Borrowed::has_state`].
pub trait MayHaveState {
    /// Yes.
    #[inline(always)]
    fn has_state(&self) -> bool {
        true
    }
}

impl<T: ?Sized> MayHaveState for Borrowed<'_, T> {}

/// A list of [`Variable`]s, as nested pairs.
pub trait Variables<M: Mode>: Copy {
    /// The same shadows, with copies of the values that the current store owns. `earlier` ones serve if nothing can change them.
    fn with_copied_values(self, tape: Tape<M>, earlier: Option<Self>) -> Self;
    /// The same values, with copies of the shadows in the current store.
    fn with_copied_shadows(self, linker: &mut Linker<M>) -> Self;
    /// Overwrites the shadows of `others` with copies of these.
    fn copy_shadows_to(self, others: Self, linker: &mut Linker<M>);
    /// Adds the numbers that have shadows to `digest`.
    fn digest(self, digest: &mut Digest);
}

impl<M: Mode> Variables<M> for () {
    fn with_copied_values(self, _: Tape<M>, _: Option<()>) {}
    fn with_copied_shadows(self, _: &mut Linker<M>) {}
    fn copy_shadows_to(self, (): (), _: &mut Linker<M>) {}
    fn digest(self, _: &mut Digest) {}
}

impl<T: ?Sized, L: Follows<T, M>, Rest: Variables<M>, M: Mode> Variables<M> for (Variable<T, L>, Rest) {
    fn with_copied_values(self, tape: Tape<M>, earlier: Option<Self>) -> Self {
        let value = match earlier.filter(|_| !self.0.has_state) {
            Some((copy, _)) => copy.value,
            // SAFETY: a variable is made only of a `'static` type, and nothing else has the new box's address.
            None => unsafe { &raw mut **tape.keep((self.0.copy)(self.0.get())) },
        };
        (Variable { value, ..self.0 }, self.1.with_copied_values(tape, earlier.map(|earlier| earlier.1)))
    }

    fn with_copied_shadows(self, linker: &mut Linker<M>) -> Self {
        let link = self.0.link.fresh(linker.router.tape);
        self.0.link.copy_to(link, self.0.get(), linker);
        (Variable { link, ..self.0 }, self.1.with_copied_shadows(linker))
    }

    fn copy_shadows_to(self, others: Self, linker: &mut Linker<M>) {
        self.0.link.copy_to(others.0.link, self.0.get(), linker);
        self.1.copy_shadows_to(others.1, linker);
    }

    fn digest(self, digest: &mut Digest) {
        L::digest(self.0.get(), digest);
        self.1.digest(digest);
    }
}
