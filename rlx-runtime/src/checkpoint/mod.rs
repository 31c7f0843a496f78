//! Loops marked `#[differentiate(checkpoint)]`, whose frames are made again on the way back.
//!
//! The forward sweep runs the loop in *segments*. It keeps a copy of the loop's variables between each two, and no
//! frames. The reverse sweep runs each segment again from its copy, last to first, and reverses it at once.
//!
//! A segment ends once its frames outweigh all copies so far. So `n` steps on a state of constant size take memory in
//! proportion to √n, and a state that grows is copied ever more rarely.

mod copies;
mod iterators;
mod nature;
mod segments;
mod variables;

pub use copies::{Copier, Detach, Keeping};
pub use iterators::{Iterable, OwnIterator};
pub use nature::{Nature, Subject, UnknownNature};
pub use segments::{Steps, checkpoint};
pub use variables::{Follows, NoVector, Variable, Variables};

pub use crate::__nature as nature;

/// Implements `Copy` for types that only point to a `T`, which the derive would need to be `Copy` too.
macro_rules! copy {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T: ?Sized, $($generics)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: ?Sized, $($generics)*> Copy for $ty {}
    )*};
}

use copy;

/// The first statement of a marked loop, in place of its attribute.
#[inline(always)]
pub fn checkpoint_mark() {}
