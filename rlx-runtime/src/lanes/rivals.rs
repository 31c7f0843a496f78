//! Tells whether a trait of the user's takes over a slice's method on a vector or an array, in code that never runs.
//!
//! Rust looks at the container before it looks at the slice, and there at `&mut self` last. So the methods of [`Last`] are
//! found if no other is.

use alloc::vec::Vec;

use super::input::Pointer;

/// The result of a method that has no rival.
pub struct Unrivalled;

macro_rules! last {
    ($($name:ident($($argument:ty),*))*) => {
        /// Namesakes of the methods of a slice.
        #[allow(missing_docs, clippy::wrong_self_convention)]
        pub trait Last {$(
            fn $name(&mut self, $(_: $argument),*) -> Unrivalled {
                Unrivalled
            }
        )*}
    };
}

last! {
    iter() iter_mut() to_vec() len() is_empty() fill(()) swap((), ()) copy_from_slice(()) split_at(()) split_at_mut(())
    windows(()) chunks(()) chunks_mut(()) chunks_exact(()) chunks_exact_mut(())
    rchunks(()) rchunks_mut(()) rchunks_exact(()) rchunks_exact_mut(())
}

impl<T> Last for Vec<T> {}
impl<T, const N: usize> Last for [T; N] {}
impl Last for Unrivalled {}

/// A value of any type.
pub fn imagined<T>() -> T {
    unreachable!()
}

impl<T> Pointer<Vec<T>> {
    /// The receiver for a method that only slices have.
    pub fn as_container(self) -> Vec<T> {
        imagined()
    }
}

impl<T, const N: usize> Pointer<[T; N]> {
    /// The receiver for a method that only slices have.
    pub fn as_container(self) -> [T; N] {
        imagined()
    }

    /// The receiver for one that vectors have too.
    pub fn as_array(self) -> [T; N] {
        imagined()
    }
}

/// The receivers for all other types. They are slices, or the lanes stop when they meet them.
#[allow(missing_docs, clippy::wrong_self_convention)]
pub trait NoContainer: Sized {
    fn as_container(self) -> Unrivalled {
        Unrivalled
    }

    fn as_array(self) -> Unrivalled {
        Unrivalled
    }
}

impl<T: ?Sized> NoContainer for Pointer<T> {}
