//! Tells what a value of the user's is, without asking anything of its type. The optimiser folds the comparisons.
//!
//! # Safety argument
//! A pointer is followed only as the type that it has, and generated code passes those of live places.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::integers::LARGEST;

/// The type of a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
    Real,
    Truth,
    /// An integer of so many bytes. A negative one looks too large.
    Integer(u8),
}

/// A variable, a field or a constant that lanes read.
#[derive(Clone, Copy)]
pub struct Input {
    pub(super) first: *const u8,
    /// `None` if it has another type.
    pub(super) element: Option<Element>,
    /// `None` for a single number.
    pub(super) len: Option<usize>,
}

#[inline(always)]
fn is<A: ?Sized, B: ?Sized>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

impl Input {
    /// What is at `place`, which must stay as it is while the lanes use it.
    #[inline(always)]
    pub fn of<T: ?Sized>(place: *const T) -> Input {
        let other = Input { first: core::ptr::null(), element: None, len: None };
        (Self::of_elements::<T, f64>(place, Element::Real))
            .or_else(|| Self::of_elements::<T, usize>(place, Element::Integer(size_of::<usize>() as u8)))
            .or_else(|| Self::of_elements::<T, u32>(place, Element::Integer(4)))
            .or_else(|| Self::of_number::<T, i32>(place, Element::Integer(4)))
            .or_else(|| Self::of_number::<T, u64>(place, Element::Integer(8)))
            .or_else(|| Self::of_number::<T, bool>(place, Element::Truth))
            .unwrap_or(other)
    }

    /// `place` as a `U`, if it has one behind at most two references.
    #[inline(always)]
    fn find<T: ?Sized, U: ?Sized + 'static>(place: *const T) -> Option<*const U> {
        // SAFETY: see the module's argument. A field of a packed struct may be unaligned.
        unsafe {
            if is::<T, U>() {
                Some(core::mem::transmute_copy(&place))
            } else if is::<T, &U>() || is::<T, &mut U>() || is::<T, Box<U>>() {
                Some(place.cast::<*const U>().read_unaligned())
            } else if is::<T, &&U>() {
                Some(*place.cast::<*const *const U>().read_unaligned())
            } else {
                None
            }
        }
    }

    #[inline(always)]
    fn of_number<T: ?Sized, E: 'static>(place: *const T, element: Element) -> Option<Input> {
        Self::find::<T, E>(place).map(|first| Input { first: first.cast(), element: Some(element), len: None })
    }

    #[inline(always)]
    fn of_elements<T: ?Sized, E: 'static>(place: *const T, element: Element) -> Option<Input> {
        let input = |all: *const [E]| Input { first: all.cast(), element: Some(element), len: Some(all.len()) };
        if let Some(vector) = Self::find::<T, Vec<E>>(place).filter(|vector| vector.is_aligned()) {
            // SAFETY: see the module's argument.
            return Some(input(unsafe { &*vector }.as_slice()));
        }
        macro_rules! arrays {
            ($($len:literal)*) => {$(
                if let Some(array) = Self::find::<T, [E; $len]>(place) {
                    return Some(input(array));
                }
            )*};
        }
        arrays!(1 2 3 4 5 6 7 8 9 10 12 16 20 24 32 64);
        Self::find::<T, [E]>(place).map(input).or_else(|| Self::of_number::<T, E>(place, element))
    }

    /// The number at `position`, which is in bounds. An integer is a whole number, unless it is out of range.
    #[inline(always)]
    pub(super) fn number(self, position: usize) -> Option<f64> {
        // SAFETY: see the module's argument.
        let integer = unsafe {
            match self.element? {
                Element::Real => return Some(self.first.cast::<f64>().add(position).read_unaligned()),
                Element::Truth => self.first.add(position).read().into(),
                Element::Integer(4) => self.first.cast::<u32>().add(position).read_unaligned().into(),
                Element::Integer(_) => self.first.cast::<u64>().add(position).read_unaligned(),
            }
        };
        (integer <= LARGEST as u64).then_some(integer as i32 as f64)
    }
}
