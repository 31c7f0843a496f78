//! What passes between pieces of code that the macro has compiled apart.

use super::integers::{Integer, Integers};
use super::objects::Object;
use super::pack::{Mask, Pack};
use super::sequence::Sequence;

/// Why the lanes cannot go on.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// They disagree on something that they have to share. Each alone may get through.
    Diverged,
    /// A guess was wrong, or the function would panic.
    Failed,
    /// A buffer has to grow first.
    Full,
}

impl Stop {
    /// It as an error, on a path that is known to be rare.
    #[inline(always)]
    pub fn raise<T>(self) -> Step<T> {
        core::hint::cold_path();
        Err(self)
    }
}

/// The result of an operation that may have to stop.
pub type Step<T> = Result<T, Stop>;

/// An input, an argument or a result.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Value {
    /// `()`, or one of any other type.
    Other,
    Real(Pack),
    Integer(Integer),
    Integers(Integers),
    Truth(Mask),
    Sequence(Sequence),
    Object(Object),
}

macro_rules! guesses {
    ($($name:ident $variant:ident $ty:ty;)*) => {$(
        #[doc = concat!("Confirms that it is a [`Value::", stringify!($variant), "`].")]
        #[inline(always)]
        pub fn $name(&self, _: Mask) -> Step<$ty> {
            if let Value::$variant(found) = self { Ok(*found) } else { Stop::Failed.raise() }
        }
    )*};
}

impl Value {
    guesses! {
        real Real Pack;
        truth Truth Mask;
        sequence Sequence Sequence;
    }

    /// Confirms that it is an integer on which the lanes of `mask` agree.
    #[inline(always)]
    pub fn integer(&self, mask: Mask) -> Step<Integer> {
        if let Value::Integer(found) = self { Ok(*found) } else { self.integers(mask)?.common(mask) }
    }

    /// Confirms that it is an integer.
    #[inline(always)]
    pub fn integers(&self, _: Mask) -> Step<Integers> {
        match self {
            Value::Integer(found) => Ok(found.spread()),
            Value::Integers(found) => Ok(*found),
            _ => Err(Stop::Failed),
        }
    }
}
