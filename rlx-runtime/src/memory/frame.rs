//! Frames: what one run of a block saves for its reverse.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::{Provenance, Tape};
use crate::flag::{Flag, Keep};
use crate::scalar::Number;
use crate::scalar::mode::{Mode, records};

/// The stand-in for a value that a compile-time condition has switched off.
///
/// Generated code uses it only for numbers, links, slots and residuals.
#[inline]
pub fn blank<T: Copy>() -> T {
    // SAFETY: those types are made of integers, floats, booleans and raw pointers, for which zero is valid.
    unsafe { core::mem::zeroed() }
}

/// One value of a frame. It takes no room unless `Needed`.
#[derive(Clone, Copy)]
pub struct Slot<Needed: Flag, T: Copy>(Needed::Keep<T>);

impl<Needed: Flag, T: Copy> Slot<Needed, T> {
    /// Saves `value`.
    #[inline]
    pub fn set(&mut self, value: T) {
        self.0 = Needed::keep(value);
    }

    /// The saved value.
    #[inline]
    pub fn get(self) -> T {
        match Needed::kept(self.0) {
            Some(value) => value,
            None => blank(),
        }
    }
}

/// Carries a type that the macro cannot name from the forward sweep to the reverse sweep.
pub struct Witness<T>(PhantomData<T>);

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}

impl<T: Copy> Witness<T> {
    /// A witness whose type is left to inference.
    pub const NEW: Self = Self(PhantomData);

    /// Makes `T` the type of `value`.
    #[inline]
    pub fn sees(self, _value: T) {}

    /// An empty frame.
    #[inline]
    pub fn frame(self) -> T {
        blank()
    }

    /// Pops a frame.
    #[inline]
    pub fn pop<M: Mode>(self, tape: Tape<M>) -> T {
        if size_of::<T>() == 0 { blank() } else { tape.pop() }
    }

    /// Room for one frame for each of `trips` iterations.
    #[inline]
    pub fn rows<M: Mode>(self, tape: Tape<M>, trips: usize) -> Rows {
        let len = if records::<M>() { trips } else { 0 };
        let first = tape.reserve::<T>(len).cast();
        // SAFETY: the arena has just handed it out.
        Rows(first, unsafe { Provenance::of(first, len * size_of::<T>()) })
    }

    /// Stores the frame of iteration `trip`.
    #[inline]
    pub fn write<M: Mode>(self, rows: Rows, _: Tape<M>, trip: usize, frame: T) {
        if records::<M>() && size_of::<T>() != 0 {
            rows.check(trip, size_of::<T>());
            // SAFETY: `trip` counts up to the number that the rows were reserved for, by this witness.
            unsafe { rows.0.cast::<T>().add(trip).write(frame) }
        }
    }

    /// The frame of iteration `trip`.
    #[inline]
    pub fn read<'a>(self, rows: Rows, trip: usize) -> &'a T {
        let row = if size_of::<T>() == 0 {
            core::ptr::dangling()
        } else {
            rows.check(trip, size_of::<T>());
            rows.0.cast::<T>().cast_const().wrapping_add(trip)
        };
        // SAFETY: a loop with rows has no early exit, so the forward sweep wrote every row. Nothing writes to one again,
        // and generated code keeps the reference for one iteration.
        unsafe { &*row }
    }
}

/// The frames of a loop with a few iterations, which are a part of the frame around it.
impl<T: Copy> Witness<T> {
    /// Room for them.
    #[inline]
    pub fn few_rows<const TRIPS: usize>(self) -> [T; TRIPS] {
        blank()
    }

    /// Stores the frame of iteration `trip`.
    #[inline]
    pub fn write_among<M: Mode>(self, rows: &mut impl FewRows<T>, tape: Tape<M>, trip: usize, frame: T) {
        rows.write(tape, trip, frame);
    }

    /// The frame of iteration `trip`.
    #[inline]
    pub fn read_among(self, rows: &impl FewRows<T>, trip: usize) -> T {
        rows.read(trip)
    }
}

/// The frames of a loop that may have only a few iterations.
pub trait FewRows<T>: Copy {
    /// Stores that of iteration `trip`.
    fn write<M: Mode>(&mut self, tape: Tape<M>, trip: usize, frame: T);
    /// That of iteration `trip`.
    fn read(&self, trip: usize) -> T;
}

impl<T: Copy, const TRIPS: usize> FewRows<T> for [T; TRIPS] {
    #[inline]
    fn write<M: Mode>(&mut self, _: Tape<M>, trip: usize, frame: T) {
        self[trip] = frame;
    }

    #[inline]
    fn read(&self, trip: usize) -> T {
        self[trip]
    }
}

impl<T: Copy> FewRows<T> for Rows {
    #[inline]
    fn write<M: Mode>(&mut self, tape: Tape<M>, trip: usize, frame: T) {
        Witness::NEW.write(*self, tape, trip, frame);
    }

    #[inline]
    fn read(&self, trip: usize) -> T {
        *Witness::NEW.read(*self, trip)
    }
}

/// The frames of a loop whose reverse never reads them.
#[derive(Clone, Copy, Default)]
pub struct NoRows;

impl<T: Copy> FewRows<T> for NoRows {
    #[inline]
    fn write<M: Mode>(&mut self, _: Tape<M>, _: usize, _: T) {}

    #[inline]
    fn read(&self, _: usize) -> T {
        blank()
    }
}

/// The longest array whose loop keeps its frames in the frame around it. The macro counts on as many.
const SHORT_ARRAY: usize = 4;

/// The frames of a loop over an array of `N` elements. No type can depend on whether those are few, so it has both kinds.
#[derive(Clone, Copy)]
pub struct ArrayRows<T, const N: usize> {
    few: [T; SHORT_ARRAY],
    many: Rows,
}

impl<T: Copy, const N: usize> ArrayRows<T, N> {
    /// Room for one frame for each of `trips` iterations.
    #[inline]
    pub(crate) fn reserve<M: Mode>(tape: Tape<M>, trips: usize) -> Self {
        Self { few: blank(), many: if N > SHORT_ARRAY { Witness::<T>::NEW.rows(tape, trips) } else { Rows::NONE } }
    }
}

impl<T: Copy, const N: usize> FewRows<T> for ArrayRows<T, N> {
    #[inline]
    fn write<M: Mode>(&mut self, tape: Tape<M>, trip: usize, frame: T) {
        if N > SHORT_ARRAY { self.many.write(tape, trip, frame) } else { self.few.write(tape, trip, frame) }
    }

    #[inline]
    fn read(&self, trip: usize) -> T {
        if N > SHORT_ARRAY { self.many.read(trip) } else { self.few.read(trip) }
    }
}

impl<F: Flag> Witness<F> {
    /// The flag's value.
    #[inline(always)]
    pub fn is_on(self) -> bool {
        F::ON
    }
}

/// The frames of a counted loop, reserved once and indexed by the iteration.
///
/// Their type stays with the witness. Otherwise the types of nested loops would nest too.
#[derive(Clone, Copy)]
pub struct Rows(*mut u8, Provenance);

impl Rows {
    /// Those of a loop that keeps no frames.
    pub const NONE: Self = Self(core::ptr::null_mut(), Provenance::NOWHERE);

    #[inline]
    fn check(self, trip: usize, size: usize) {
        self.1.check(self.0.wrapping_add(trip.wrapping_mul(size)), size);
    }
}

/// Room for so many numbers or links, if a reverse sweep follows.
pub type Words<M, const COUNT: usize> = Keep<<M as Mode>::Reverse, [Number<f64, M>; COUNT]>;

/// Room for a callee's frame, inside the frame of its caller.
#[derive(Clone, Copy)]
pub struct Carried<Room: Copy>(MaybeUninit<Room>);

/// One [`Carried`], or nested pairs of them.
pub trait Rooms: Copy {
    /// Nothing has been put in any.
    const EMPTY: Self;
}

impl Rooms for () {
    const EMPTY: Self = ();
}

impl<A: Rooms, B: Rooms> Rooms for (A, B) {
    const EMPTY: Self = (A::EMPTY, B::EMPTY);
}

impl<Room: Copy> Rooms for Carried<Room> {
    const EMPTY: Self = Self(MaybeUninit::uninit());
}

impl<Room: Copy> Carried<Room> {
    /// Keeps `frame`, or pushes it if it does not fit.
    #[inline]
    pub fn put<T: Copy, M: Mode>(&mut self, tape: Tape<M>, frame: T) {
        if size_of::<T>() > size_of::<Self>() {
            return tape.push(frame);
        }
        // SAFETY: the frame fits, and `self` may hold any bytes.
        unsafe { core::ptr::from_mut(self).cast::<T>().write_unaligned(frame) }
    }

    /// The frame of [`Carried::put`].
    #[inline]
    pub fn get<T: Copy, M: Mode>(&self, tape: Tape<M>, witness: Witness<T>) -> T {
        if size_of::<T>() > size_of::<Self>() {
            return witness.pop(tape);
        }
        // SAFETY: the forward sweep has put a frame here, and the witness gives both the same type.
        unsafe { core::ptr::from_ref(self).cast::<T>().read_unaligned() }
    }
}
