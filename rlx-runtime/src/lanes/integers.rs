//! Integers, which all lanes share or each has its own.
//!
//! Their types are unknown, but have at least 32 bits. So any result that is negative or does not fit an `i32` is a
//! reason to stop.

use super::pack::{LANES, Mask, Pack, each_lane};
use super::value::{Step, Stop};

pub(super) const LARGEST: usize = i32::MAX as usize;

/// One that all lanes share.
#[derive(Clone, Copy)]
pub struct Integer(pub(super) usize);

/// One for each lane.
#[derive(Clone, Copy)]
pub struct Integers(pub(super) [u32; LANES]);

macro_rules! operations {
    ($($name:ident |$a:ident, $b:ident| $result:expr;)*) => {
        impl Integer {$(
            #[doc = concat!("`", stringify!($result), "`.")]
            #[inline(always)]
            pub fn $name(self, other: Integer, _: Mask) -> Step<Integer> {
                let ($a, $b) = (self.0 as u64, other.0 as u64);
                let result: u64 = $result;
                if result <= LARGEST as u64 { Ok(Integer(result as usize)) } else { Stop::Failed.raise() }
            }
        )*}

        impl Integers {$(
            #[doc = concat!("`", stringify!($result), "`, in the lanes of `mask`.")]
            #[inline(always)]
            pub fn $name(self, other: Integers, mask: Mask) -> Step<Integers> {
                let (mut results, mut all) = ([0u64; LANES], 0);
                for lane in 0..LANES {
                    let ($a, $b) = (u64::from(self.0[lane]), u64::from(other.0[lane]));
                    results[lane] = $result;
                    all |= results[lane];
                }
                if all > LARGEST as u64 && (mask & Mask::from_fn(|lane| results[lane] > LARGEST as u64)).any() {
                    return Err(Stop::Failed);
                }
                Ok(Integers(each_lane!(|lane| results[lane] as u32 & LARGEST as u32)))
            }
        )*}
    };
}

#[allow(clippy::should_implement_trait)]
const _: () = {
    operations! {
        add |a, b| a + b;
        sub |a, b| a.wrapping_sub(b);
        mul |a, b| a * b;
        div |a, b| a.checked_div(b).unwrap_or(u64::MAX);
        rem |a, b| a.checked_rem(b).unwrap_or(u64::MAX);
        min |a, b| a.min(b);
        max |a, b| a.max(b);
        surplus |a, b| a.saturating_sub(b);
    }
};

impl Integer {
    /// The most that a loop counts to.
    pub const LARGEST: usize = LARGEST;

    /// `self < other`.
    #[inline(always)]
    pub fn lt(self, other: Integer) -> Mask {
        Mask::of(self.0 < other.0)
    }

    /// `self <= other`.
    #[inline(always)]
    pub fn le(self, other: Integer) -> Mask {
        Mask::of(self.0 <= other.0)
    }

    /// `self == other`.
    #[inline(always)]
    #[allow(clippy::should_implement_trait)]
    pub fn eq(self, other: Integer) -> Mask {
        Mask::of(self.0 == other.0)
    }

    /// `self as f64`.
    #[inline(always)]
    pub fn real(self) -> f64 {
        f64::from(self.0 as i32)
    }

    /// One that is written out, or a count. It is at most `i32::MAX`.
    #[inline(always)]
    pub fn new(value: usize) -> Integer {
        Integer(value & LARGEST)
    }

    /// Its value.
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0
    }

    /// The same in every lane.
    #[inline(always)]
    pub fn spread(self) -> Integers {
        Integers([self.0 as u32; LANES])
    }
}

impl Integers {
    /// The one that the lanes of `mask` agree on.
    #[inline(always)]
    pub fn common(self, mask: Mask) -> Step<Integer> {
        let first = self.0[mask.0.trailing_zeros() as usize % LANES];
        let others = mask & Mask::from_fn(|lane| self.0[lane] != first);
        if others.any() { Err(Stop::Diverged) } else { Ok(Integer(first as usize)) }
    }

    /// `self` in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, mask: Mask, other: Integers) -> Integers {
        Integers(each_lane!(|lane| if mask.has(lane) { self.0[lane] } else { other.0[lane] }))
    }

    /// `self < other`.
    #[inline(always)]
    pub fn lt(self, other: Integers) -> Mask {
        Mask::from_fn(|lane| self.0[lane] < other.0[lane])
    }

    /// `self <= other`.
    #[inline(always)]
    pub fn le(self, other: Integers) -> Mask {
        !other.lt(self)
    }

    /// `self == other`.
    #[inline(always)]
    #[allow(clippy::should_implement_trait)]
    pub fn eq(self, other: Integers) -> Mask {
        Mask::from_fn(|lane| self.0[lane] == other.0[lane])
    }

    /// `self as f64`.
    #[inline(always)]
    pub fn real(self) -> Pack {
        Pack(each_lane!(|lane| f64::from(self.0[lane] as i32)))
    }

    /// From reals that hold integers exactly.
    #[inline(always)]
    pub(super) fn of_whole(reals: Pack) -> Integers {
        // Adding 2⁵² leaves the integer in the low bits.
        Integers(each_lane!(|lane| (reals.0[lane] + 4503599627370496.0).to_bits() as u32 & LARGEST as u32))
    }

    /// The same, where the lanes outside `mask` have that of its first.
    #[inline(always)]
    pub(super) fn like_first(self, mask: Mask) -> Integers {
        if mask == Mask::ALL {
            self
        } else {
            self.or(mask, Integers([self.0[mask.0.trailing_zeros() as usize % LANES]; LANES]))
        }
    }

    /// Positions below `len`, where the lanes outside `mask` get one too.
    #[inline(always)]
    pub(super) fn below(self, len: usize, mask: Mask) -> Step<Integers> {
        let positions = if mask == Mask::ALL { self } else { self.or(mask, Integer(0).spread()) };
        if (positions.0.into_iter().fold(0, u32::max) as usize) < len { Ok(positions) } else { Stop::Diverged.raise() }
    }
}
