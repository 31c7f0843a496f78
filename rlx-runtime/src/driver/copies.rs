//! Copies of arguments and variables, for what runs the user's code more than once.

use alloc::boxed::Box;

/// A value that is `Clone`, or a slice of such.
#[diagnostic::on_unimplemented(
    message = "this derivative runs its code more than once, on copies, but `{Self}` is not `Clone`",
    label = "copied for another run",
    note = "add `#[derive(Clone)]` to the type"
)]
pub trait Copyable {
    /// A copy.
    fn boxed(&self) -> Box<Self>;

    /// A copy without a box.
    fn copied(&self) -> Self
    where
        Self: Sized,
    {
        *self.boxed()
    }

    /// Overwrites an earlier copy.
    fn copy_into(&self, copy: &mut Box<Self>) {
        *copy = self.boxed();
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Copyable for T {
    fn boxed(&self) -> Box<T> {
        Box::new(self.clone())
    }

    fn copied(&self) -> T {
        self.clone()
    }

    fn copy_into(&self, copy: &mut Box<T>) {
        T::clone_from(copy, self);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Copyable for [T] {
    fn boxed(&self) -> Box<[T]> {
        self.into()
    }

    fn copy_into(&self, copy: &mut Box<[T]>) {
        copy.clone_from_slice(self);
    }
}

#[diagnostic::do_not_recommend]
impl Copyable for str {
    fn boxed(&self) -> Box<str> {
        self.into()
    }
}

/// A copy of an argument that is passed by value.
pub fn copy_of<T: Copyable>(value: &T) -> T {
    value.copied()
}

/// What a `&mut` argument held at the start, and room for each later run to change.
pub struct Again<T: ?Sized> {
    start: Box<T>,
    scratch: Box<T>,
}

impl<T: Copyable + ?Sized> Again<T> {
    /// Remembers `value`.
    pub fn new(value: &T) -> Self {
        Self { start: value.boxed(), scratch: value.boxed() }
    }

    /// The argument for another run.
    pub fn fresh(&mut self) -> &mut T {
        T::copy_into(&self.start, &mut self.scratch);
        &mut self.scratch
    }
}
