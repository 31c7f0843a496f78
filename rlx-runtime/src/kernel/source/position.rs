//! Where a site is: in which function, and how many calls deep. A refusal names that place.

use core::marker::PhantomData;

use super::{Function, Kernel};
use crate::kernel::refusal::require;

/// How deeply a call is nested. Counting in types makes recursion a compile error.
pub trait Depth {
    /// That of a callee.
    type Next: Depth;
    /// Whether there is room for one.
    const HAS_ROOM: bool = true;
}

/// The depth with this many levels left.
pub struct Levels<const LEFT: u8>;

/// The depth of a kernel's own function.
pub type Outermost = Levels<20>;

macro_rules! levels {
    ($($left:literal)*) => {$(
        impl Depth for Levels<$left> {
            type Next = Levels<{ $left - 1 }>;
        }
    )*};
}

levels!(20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1);

impl Depth for Levels<0> {
    type Next = Self;
    const HAS_ROOM: bool = false;
}

/// Site number `SITE` of the function `K`.
pub struct At<K, D, const SITE: usize>(PhantomData<(K, D)>);

/// See [`At`].
pub trait Position {
    const LABEL: &str;
    type Depth: Depth;
}

impl<K: Kernel, D: Depth, const SITE: usize> Position for At<K, D, SITE> {
    const LABEL: &str = K::LABELS[SITE];
    type Depth = D;
}

/// Describes a function whose syntax kernels lack. Its only label says why.
#[inline]
pub fn refuse<P: Position>() -> Function {
    const { require(false, P::LABEL, &[]) };
    unreachable!("a kernel that calls this function does not compile")
}
