//! Containers with an `Index` of their own that keep their numbers in one slice, such as matrices. The fast version of a
//! loop borrows that slice, and computes the positions itself.

use core::any::Any;
use core::mem::transmute_copy;
use core::num::Wrapping;

use super::guesses::{Guess, Inspected, same};
use crate::flag::{Flag, Keep, No, Or};
use crate::memory::{Tape, blank};
use crate::scalar::mode::Mode;
use crate::shadow::Elements;

/// A container whose element at an `I` is in one slice, at a position that is affine in the index.
///
/// If `I` is `usize`, the index is the position, and needs no check but the slice's.
pub trait Strided<I> {
    /// Whether that holds only for some values of the type.
    type Varies: Flag;
    /// The integers that positions and checks depend on.
    type Sizes: Copy + AsRef<[usize]>;
    /// What the reverse sweep keeps to find a position again.
    type Layout: Positions;
    /// Identifies the code of a user's `Index`.
    const SPELLING: u64 = 0;

    /// Those of this value, if it is strided.
    fn measure(&self) -> Option<(Self::Sizes, Self::Layout)>;

    /// Panics where `Index` would, before it gets to the slice.
    #[inline(always)]
    fn check(_sizes: Self::Sizes, _index: &[usize]) {}

    /// What is guessed to be the slice.
    fn numbers(&self) -> &impl ?Sized;
}

/// A container that is written through the same slice.
pub trait StridedMut<I> {
    /// Whether `IndexMut` does for this value what an `Index` with this spelling and these sizes does.
    #[inline(always)]
    fn agrees(&self, _spelling: u64, _sizes: &[usize]) -> bool {
        true
    }

    /// See [`Strided::numbers`].
    fn numbers_mut(&mut self) -> &mut impl ?Sized;
}

/// Leads from the link `L` to a strided container to the shadow of its slice.
pub trait StridedShadow<I, L, M> {
    /// What is guessed to be that shadow.
    fn leaves(link: L) -> impl Any;
}

/// The rule from an index to a position.
pub trait Positions: Copy + 'static {
    /// It differs between indices that differ along one axis, wherever both are in the slice.
    fn position(self, index: &[usize]) -> usize;
}

/// For one axis.
impl Positions for () {
    #[inline(always)]
    fn position(self, index: &[usize]) -> usize {
        index[0]
    }
}

/// A stride for each of `N` axes. That of the axis `UNIT` is one, which the optimiser has to know in both sweeps.
#[derive(Clone, Copy)]
pub struct Strides<const N: usize, const UNIT: usize> {
    first: usize,
    strides: [usize; N],
}

impl<const N: usize, const UNIT: usize> Strides<N, UNIT> {
    /// Those of an affine `formula`, unless an axis stands still.
    #[inline(always)]
    pub fn of(formula: impl Fn([Wrapping<usize>; N]) -> Wrapping<usize>) -> Option<Self> {
        let (first, mut strides) = (formula([Wrapping(0); N]), [0; N]);
        for (axis, stride) in strides.iter_mut().enumerate() {
            let mut step = [Wrapping(0); N];
            step[axis] = Wrapping(1);
            *stride = (formula(step) - first).0;
            // A multiple of a larger power of two could wrap around to zero.
            if stride.trailing_zeros() >= usize::BITS / 2 || axis == UNIT && *stride != 1 {
                return None;
            }
        }
        Some(Self { first: first.0, strides })
    }
}

impl<const N: usize, const UNIT: usize> Positions for Strides<N, UNIT> {
    #[inline(always)]
    fn position(self, index: &[usize]) -> usize {
        let mut position = self.first;
        for (axis, stride) in self.strides.into_iter().enumerate() {
            position = position.wrapping_add(index[axis].wrapping_mul(if axis == UNIT { 1 } else { stride }));
        }
        position
    }
}

/// Stands for all containers that are not [`Strided`]. Those of std are slices themselves.
pub struct Flat;

impl Strided<usize> for Flat {
    type Varies = No;
    type Sizes = [usize; 0];
    type Layout = ();

    #[inline(always)]
    fn measure(&self) -> Option<([usize; 0], ())> {
        Some(([], ()))
    }

    #[inline(always)]
    fn numbers(&self) -> &impl ?Sized {
        self
    }
}

impl<L: Elements, M> StridedShadow<usize, L, M> for Flat {
    #[inline(always)]
    fn leaves(link: L) -> impl Any {
        link.elements()
    }
}

/// What a loop knows of a container before it starts.
pub struct Measured<T: Strided<I> + ?Sized, I> {
    is_strided: bool,
    sizes: T::Sizes,
    layout: T::Layout,
}

impl<T: Strided<I> + ?Sized, I> Clone for Measured<T, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Strided<I> + ?Sized, I> Copy for Measured<T, I> {}

impl<T: Strided<I> + ?Sized, I> Measured<T, I> {
    #[inline(always)]
    fn of(container: &T) -> Self {
        container.measure().map_or_else(blank, |(sizes, layout)| Self { is_strided: true, sizes, layout })
    }

    /// See [`Strided::Layout`].
    #[inline(always)]
    pub fn layout(self) -> T::Layout {
        self.layout
    }

    /// See [`Strided::check`].
    #[inline(always)]
    pub fn check<const N: usize>(self, index: [usize; N]) {
        T::check(self.sizes, &index);
    }

    /// Whether this container is strided, and those before it.
    #[inline(always)]
    pub fn and<F: Flag>(self, others: AllStrided<F>) -> AllStrided<Or<T::Varies, F>> {
        AllStrided(<Or<T::Varies, F>>::keep((self.is_strided || !T::Varies::ON) && others.holds()))
    }
}

/// Which version of a loop has run. It takes no room unless the answer `Varies` between values of the same types.
#[derive(Clone, Copy)]
pub struct AllStrided<Varies: Flag>(Keep<Varies, bool>);

/// The answer for no container.
pub const ALL_STRIDED: AllStrided<No> = AllStrided(());

impl<Varies: Flag> AllStrided<Varies> {
    /// The answer.
    #[inline(always)]
    pub fn holds(self) -> bool {
        Varies::kept(self.0).unwrap_or(true)
    }
}

/// The position of an element.
#[inline(always)]
pub fn position_in<const N: usize>(layout: impl Positions, index: [usize; N]) -> usize {
    layout.position(&index)
}

/// Whether the user's index has the type that the container is strided for.
#[inline(always)]
pub fn is_indexed_by<T: ?Sized, I, Found: ?Sized>(_: Guess<T, I>, _: Guess<Found, usize>) -> bool {
    same::<I, Found>()
}

/// See [`StridedShadow::leaves`].
#[inline(always)]
pub fn strided_link<T: StridedShadow<I, L, M> + ?Sized, I, L, M: Mode>(
    _: Guess<T, I>,
    _: Tape<M>,
    link: L,
) -> impl Any {
    T::leaves(link)
}

/// A borrow of a container, for an index of type `I`. Its inherent methods come before [`Unstrided`]'s.
pub struct Subscripted<Reference, I>(Reference, I);

impl<Reference> Inspected<Reference> {
    /// Goes on for an index like `sample`.
    #[inline(always)]
    pub fn by<I>(self, sample: I) -> Subscripted<Reference, I> {
        Subscripted(self.0, sample)
    }
}

impl<'a, T: Strided<I> + ?Sized, I: 'a> Subscripted<&'a T, I> {
    /// For a loop that only reads the container.
    #[inline(always)]
    pub fn measure(self, _: Guess<T, I>) -> Measured<T, I> {
        Measured::of(self.0)
    }

    /// See [`Strided::numbers`].
    #[inline(always)]
    pub fn numbers(self) -> &'a impl ?Sized {
        self.0.numbers()
    }
}

impl<T: Strided<I> + StridedMut<I> + ?Sized, I> Subscripted<&T, I> {
    /// For a loop that writes to it.
    #[inline(always)]
    pub fn measure_mut(self, _: Guess<T, I>) -> Measured<T, I> {
        let mut measured = Measured::of(self.0);
        measured.is_strided &= self.0.agrees(T::SPELLING, measured.sizes.as_ref());
        measured
    }
}

impl<'a, T: Strided<I> + StridedMut<I> + ?Sized, I: 'a> Subscripted<&'a mut T, I> {
    /// See [`StridedMut::numbers_mut`].
    #[inline(always)]
    pub fn numbers(self) -> &'a mut impl ?Sized {
        self.0.numbers_mut()
    }
}

/// The answers for all other containers.
pub trait Unstrided: Sized {
    /// The borrow.
    type Reference;

    /// It may be a slice already.
    fn numbers(self) -> Self::Reference;

    /// See the inherent method.
    #[inline(always)]
    fn measure(self, _: Guess<Flat, usize>) -> Measured<Flat, usize> {
        Measured::of(&Flat)
    }

    /// See the inherent method.
    #[inline(always)]
    fn measure_mut(self, guess: Guess<Flat, usize>) -> Measured<Flat, usize> {
        self.measure(guess)
    }
}

impl<Reference, I> Unstrided for Subscripted<Reference, I> {
    type Reference = Reference;

    #[inline(always)]
    fn numbers(self) -> Reference {
        self.0
    }
}

/// One of the [`Strided::Sizes`], with the type of the field that it was copied from.
#[inline(always)]
pub fn as_field<T: ?Sized>(size: &usize) -> &T {
    assert!(same::<T, usize>(), "#[differentiate] took a field for a `usize` that is none");
    // SAFETY: the types are the same.
    unsafe { transmute_copy(&size) }
}
