//! The variables of a checkpointed loop, and copies of their shadows.
//!
//! # Safety argument
//! A [`Variable`] points to a value that the call of [`checkpoint`](super::checkpoint) borrows, or to a copy that a
//! store owns. The first kind is used only during that call, unless it is borrowed for the whole derivative call. The
//! second is used only before the store is released. A step gets a mutable reference only to what was lent mutably or
//! copied for it alone, and drops all references before it returns.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::slice::from_ref;

use super::copies::Recipe;
use super::{Copier, Keeping, Nature, copy};
use crate::driver::Copyable;
use crate::flag::Flag;
use crate::library::extend_shadow;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Buffer, Link, Nil, Opaque, Ptr, Router, Shadow, Shape, Slice, Tracked};
use crate::tangent::{Differentiable, Digest, Hold, Linker, ShadowOf};

/// The shadow of a reference to a `T`. The defaults suit one that leads to no number.
pub trait Follows<T: ?Sized, M: Mode>: Shadow {
    /// A link to a deep copy of this shadow, whose value is `value`.
    fn copied(self, _value: &T, _linker: &mut Linker<M>) -> Self {
        self
    }

    /// Overwrites the shadow at `to` with such a copy.
    fn copy_to(self, _to: Self, _value: &T, _linker: &mut Linker<M>) {}

    /// Adds the numbers of `value` to `digest`.
    fn digest(_value: &T, _digest: &mut Digest) {}
}

impl<T: ?Sized, M: Mode> Follows<T, M> for Opaque {}
impl<M: Mode> Follows<str, M> for Nil {}

impl<T: Differentiable<ShadowShape: Shape<In<M> = S>>, S: Shadow, M: Mode> Follows<[T], M> for Slice<S> {
    fn copied(self, values: &[T], linker: &mut Linker<M>) -> Self {
        linker.relink(values, self, Hold::Owned)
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
    fn copied(self, value: &T, linker: &mut Linker<M>) -> Self {
        self.as_slice().copied(from_ref(value), linker).at(0)
    }

    fn copy_to(self, to: Self, value: &T, linker: &mut Linker<M>) {
        self.as_slice().copy_to(to.as_slice(), from_ref(value), linker);
    }

    fn digest(value: &T, digest: &mut Digest) {
        value.add_to_digest(digest);
    }
}

/// The shadow of a reference to a vector. The defaults suit one that leads to no number.
pub trait Extends: Shadow {
    /// That of an empty vector.
    fn empty<M: Mode>(_tape: Tape<M>) -> Self {
        Self::ZERO
    }

    /// Appends the elements of `piece`, as `vec` has just done.
    fn extend<T, M: Mode>(self, _piece: Self, _vec: &Vec<T>, _router: &mut Router<M>) {}
}

impl Extends for Opaque {}

impl<S: Tracked> Extends for Ptr<Buffer<S>> {
    fn empty<M: Mode>(tape: Tape<M>) -> Self {
        Ptr::zeroed(tape)
    }

    fn extend<T, M: Mode>(self, piece: Self, vec: &Vec<T>, router: &mut Router<M>) {
        extend_shadow(router, self, vec, self.read().items.len(), piece.read().items);
    }
}

/// A value and the link to its shadow.
pub struct Variable<T: ?Sized, L, M> {
    value: *mut T,
    /// `Copyable` is not a bound on the list, so that a type without it gets only one error.
    recipe: Recipe<T>,
    access: Access<T, L, M>,
    /// The link.
    pub link: L,
}

/// What the loop does with a variable.
enum Access<T: ?Sized, L, M> {
    Changes,
    Reads,
    /// It reads what stays borrowed and unchanged until the derivative call ends.
    ReadsStable,
    /// It only pushes to this vector. So the variable is another, which takes the pushes of one segment.
    Pushes {
        whole: (*mut T, L),
        flush: Flush<T, L, M>,
    },
}

/// Moves the second vector's elements to the end of the first, and returns the second's new link.
type Flush<T, L, M> = fn((&mut T, L), (&mut T, L), &mut Router<M>) -> L;

copy!([L: Copy, M] Variable<T, L, M>, [L: Copy, M] Access<T, L, M>);

impl<T: ?Sized, L, M> Variable<T, L, M> {
    /// One that the loop may change.
    #[inline(always)]
    pub fn changed(link: L, (keeping, nature): (Keeping<T>, Nature<T>), value: &mut T) -> Self
    where
        T: Copyable,
    {
        Self { value, recipe: (T::boxed, keeping, nature), access: Access::Changes, link }
    }

    /// One that the loop only reads. It is `Stable` if it is borrowed until the derivative call ends.
    #[inline(always)]
    pub fn read<Stable: Flag>(link: L, (keeping, nature): (Keeping<T>, Nature<T>), value: &T) -> Self
    where
        T: Copyable,
    {
        let access = if Stable::ON { Access::ReadsStable } else { Access::Reads };
        Self { value: core::ptr::from_ref(value).cast_mut(), recipe: (T::boxed, keeping, nature), access, link }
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

    /// Whether it may differ from one segment to the next.
    fn varies(&self) -> bool {
        self.recipe.2.has_state || matches!(self.access, Access::Changes | Access::Pushes { .. })
    }
}

impl<T, L: Extends, M: Mode> Variable<Vec<T>, L, M> {
    /// For one that the loop only pushes to: no checkpoint needs what is in it.
    pub fn pushed_to(self, tape: Tape<M>) -> Self {
        if !self.recipe.1.is_owned() {
            return self;
        }
        let flush: Flush<Vec<T>, L, M> = |(whole, link), (piece, piece_link), router| {
            whole.append(piece);
            link.extend(piece_link, whole, router);
            L::empty(router.tape)
        };
        // SAFETY: the type is `'static`.
        let value = unsafe { tape.keep(Vec::new()) };
        Self { value, link: L::empty(tape), access: Access::Pushes { whole: (self.value, self.link), flush }, ..self }
    }
}

/// The fallback of [`Variable::pushed_to`].
pub trait NoVector<M>: Sized {
    /// Its `push` may do anything.
    fn pushed_to(self, _tape: Tape<M>) -> Self {
        self
    }
}

impl<T: ?Sized, L, M> NoVector<M> for Variable<T, L, M> {}

/// A list of [`Variable`]s, as nested pairs.
pub trait Variables<M: Mode>: Copy {
    /// The same shadows, with values that last as long as the current store. Those that `are_kept` serve if nothing can change them.
    fn with_copied_values(self, tape: Tape<M>, copier: &mut Copier, are_kept: Option<Self>) -> Self;
    /// The same values, with shadows that last as long as the current store.
    fn with_copied_shadows(self, linker: &mut Linker<M>) -> Self;
    /// The same values, with the shadows of `others`.
    fn with_shadows_of(self, others: Self) -> Self;
    /// After a segment: hands on what has been pushed.
    fn flushed(self, router: &mut Router<M>) -> Self;
    /// Overwrites the shadows of `others` with copies of these.
    fn copy_shadows_to(self, others: Self, linker: &mut Linker<M>);
    /// Adds the numbers that have shadows to `digest`.
    fn digest(self, digest: &mut Digest);
    /// About how many bytes the values take that each checkpoint copies.
    fn size(self) -> usize;
}

impl<M: Mode> Variables<M> for () {
    fn with_copied_values(self, _: Tape<M>, _: &mut Copier, _: Option<()>) {}
    fn with_copied_shadows(self, _: &mut Linker<M>) {}
    fn with_shadows_of(self, (): ()) {}
    fn flushed(self, _: &mut Router<M>) {}
    fn copy_shadows_to(self, (): (), _: &mut Linker<M>) {}
    fn digest(self, _: &mut Digest) {}

    fn size(self) -> usize {
        0
    }
}

impl<T: ?Sized, L: Follows<T, M>, Rest: Variables<M>, M: Mode> Variables<M> for (Variable<T, L, M>, Rest) {
    fn with_copied_values(self, tape: Tape<M>, copier: &mut Copier, are_kept: Option<Self>) -> Self {
        let value = match (self.0.varies(), self.0.access, are_kept) {
            (false, Access::ReadsStable, _) => self.0.value,
            (false, _, Some((kept, _))) => kept.value,
            (varies, ..) => copier.keep(tape, self.0.get(), self.0.recipe, !varies),
        };
        (Variable { value, ..self.0 }, self.1.with_copied_values(tape, copier, are_kept.map(|kept| kept.1)))
    }

    fn with_copied_shadows(self, linker: &mut Linker<M>) -> Self {
        let link = match self.0.access {
            Access::ReadsStable => self.0.link,
            _ => self.0.link.copied(self.0.get(), linker),
        };
        (Variable { link, ..self.0 }, self.1.with_copied_shadows(linker))
    }

    fn with_shadows_of(self, others: Self) -> Self {
        (Variable { link: others.0.link, ..self.0 }, self.1.with_shadows_of(others.1))
    }

    fn flushed(mut self, router: &mut Router<M>) -> Self {
        if let Access::Pushes { whole: (whole, link), flush } = self.0.access {
            let piece = self.0.link;
            // SAFETY: see the module's argument. Only the first run flushes.
            self.0.link = flush((unsafe { &mut *whole }, link), (self.0.get_mut(), piece), router);
        }
        (self.0, self.1.flushed(router))
    }

    fn copy_shadows_to(self, others: Self, linker: &mut Linker<M>) {
        self.0.link.copy_to(others.0.link, self.0.get(), linker);
        self.1.copy_shadows_to(others.1, linker);
    }

    fn digest(self, digest: &mut Digest) {
        L::digest(self.0.get(), digest);
        self.1.digest(digest);
    }

    fn size(self) -> usize {
        self.1.size() + if self.0.varies() { size_of::<Box<T>>() + (self.0.recipe.2.size)(self.0.get()) } else { 0 }
    }
}
