//! The shadow of another crate's number, vector, matrix or rotation of a constant size.

use super::{Container, Fields, Index, Points, Ptr, Tracked};
use crate::key::key;

/// `C` columns of `R` leaves. It has the fields of all such types: the value's own code has shown which exist.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Packed<S, const R: usize, const C: usize>(pub(crate) [[S; R]; C]);

crate::__shadow_of_parts!([S: Tracked, const R: usize, const C: usize] Packed<S, R, C>, [], S::Varies,
    Packed([[S::ZERO; R]; C]), 0: [[S; R]; C]);

impl<S: Tracked, const R: usize, const C: usize> Ptr<Packed<S, R, C>> {
    /// The part that starts at the leaf with this position.
    #[inline]
    fn starting_at<Part>(self, position: usize) -> Ptr<Part> {
        debug_assert!(position * size_of::<S>() + size_of::<Part>() <= size_of::<Packed<S, R, C>>());
        self.cast::<S>().offset(position as isize).cast()
    }
}

macro_rules! fields {
    (@ [$($generics:tt)*] $whole:ty, $part:ty, $name:ident $position:expr) => {
        impl<const VARIANT: u64, S: Tracked, $($generics)*> Fields<VARIANT, { key(stringify!($name)) }, Ptr<$part>> for $whole {
            #[inline]
            fn field(place: Ptr<Self>) -> Ptr<$part> {
                place.starting_at($position)
            }
        }
    };
    ($($generics:tt $whole:ty => $part:ty: $($name:ident $position:expr),*;)*) => {$($(
        fields!(@ $generics $whole, $part, $name $position);
    )*)*};
}

fields! {
    [const R: usize, const C: usize] Packed<S, R, C> => S: x 0, y 1, z 2, w 3, a 4, b 5, i 0, j 1, k 2, re 0, im 1;
    [const R: usize] Packed<S, R, 1> => Packed<S, R, 1>: coords 0, vector 0;
    [const R: usize, const C: usize] Packed<S, R, C> => Packed<S, R, 1>: x_axis 0, y_axis R, z_axis 2 * R, w_axis 3 * R;
}

// A triplet of faer has one number, beside its position.
fields! {
    [] Packed<S, 1, 1> => S: val 0;
    [] Packed<S, 1, 1> => super::Nil: row 0, col 0;
}

// An affine map of glam holds its matrix, and then its translation.
fields! {
    [] Packed<S, 2, 3> => Packed<S, 2, 2>: matrix2 0;
    [] Packed<S, 2, 3> => Packed<S, 2, 1>: translation 4;
    [] Packed<S, 3, 4> => Packed<S, 3, 3>: matrix3 0;
    [] Packed<S, 3, 4> => Packed<S, 3, 1>: translation 9;
}

/// An isometry holds the rows and columns of its rotation, and then its translation.
macro_rules! isometries {
    ($($len:literal = $rows:literal x $cols:literal + $dimension:literal),*) => {$(
        fields! {
            [] Packed<S, $len, 1> => Packed<S, $rows, $cols>: rotation 0;
            [] Packed<S, $len, 1> => Packed<S, $dimension, 1>: translation $rows * $cols;
        }
    )*};
}

isometries!(4 = 2 x 1 + 2, 7 = 4 x 1 + 3, 6 = 2 x 2 + 2, 12 = 3 x 3 + 3);

/// The position of the entry that a name such as `m23` gives the row and the column of.
const fn entry(name: &str, rows: usize) -> usize {
    (name.as_bytes()[1] - b'1') as usize + (name.as_bytes()[2] - b'1') as usize * rows
}

macro_rules! entries {
    ($($name:ident)*) => {
        fields!([const R: usize, const C: usize] Packed<S, R, C> => S: $($name const { entry(stringify!($name), R) }),*;);
    };
}

entries!(
    m11 m12 m13 m14 m15 m16 m21 m22 m23 m24 m25 m26 m31 m32 m33 m34 m35 m36
    m41 m42 m43 m44 m45 m46 m51 m52 m53 m54 m55 m56 m61 m62 m63 m64 m65 m66
);

/// A unit vector or quaternion dereferences to the same numbers.
impl<S: Tracked, const R: usize, const C: usize> Points for Packed<S, R, C> {
    type To = Ptr<Self>;

    #[inline]
    fn target(place: Ptr<Self>) -> Ptr<Self> {
        place
    }
}

impl<S: Tracked, const R: usize, const C: usize> Container for Packed<S, R, C> {
    type Items = Ptr<Self>;

    #[inline]
    fn items(place: Ptr<Self>) -> Ptr<Self> {
        place
    }
}

impl<S: Tracked, const R: usize, const C: usize> Index<usize> for Ptr<Packed<S, R, C>> {
    type Out = Ptr<S>;

    #[inline]
    fn index(self, position: &usize) -> Ptr<S> {
        self.starting_at(*position)
    }
}

impl<S: Tracked, const R: usize, const C: usize> Index<(usize, usize)> for Ptr<Packed<S, R, C>> {
    type Out = Ptr<S>;

    #[inline]
    fn index(self, (row, col): &(usize, usize)) -> Ptr<S> {
        self.starting_at(row + col * R)
    }
}
