//! Tells what a value of the user's is, without asking anything of its type. The optimiser folds the comparisons.
//!
//! # Safety argument
//! A pointer is followed only as the type that it has, and generated code passes those of live places. A field of a packed
//! struct may be unaligned.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ptr::slice_from_raw_parts;

use crate::tangent::{Differentiable, Form};

/// The type of a value, or of the elements of a container.
#[derive(Clone, Copy)]
pub(super) enum Element {
    Real,
    Truth,
    /// An integer of so many bytes. A negative one looks too large.
    Integer(u8),
    Object {
        ty: TypeId,
        /// It is zero where that cannot be told.
        size: usize,
        /// [`Input::of`] for the address of an element that is a number or a row.
        describe: Option<Describe>,
    },
    /// One that lanes cannot get at.
    Hidden,
}

pub(super) type Describe = unsafe fn(*const u8) -> Input;

/// A variable, a field or a constant that lanes read.
#[derive(Clone, Copy)]
pub struct Input {
    pub(super) first: *const u8,
    pub(super) element: Element,
    /// `None` unless it is a container.
    pub(super) len: Option<usize>,
}

#[inline(always)]
fn is<A: ?Sized, B: ?Sized>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

const USIZE: Element = Element::Integer(size_of::<usize>() as u8);

impl Input {
    /// The number or the row of numbers at `place`, which must stay as it is while the lanes use it.
    #[inline(always)]
    pub fn of<T: ?Sized>(place: *const T) -> Input {
        (Self::of_elements::<T, f64>(place, Element::Real))
            .or_else(|| Self::of_elements::<T, usize>(place, USIZE))
            .or_else(|| Self::of_elements::<T, u32>(place, Element::Integer(4)))
            .or_else(|| Self::of_number::<T, i32>(place, Element::Integer(4)))
            .or_else(|| Self::of_number::<T, u64>(place, Element::Integer(8)))
            .or_else(|| Self::of_number::<T, bool>(place, Element::Truth))
            .unwrap_or(Input { first: core::ptr::null(), element: Element::Hidden, len: None })
    }

    /// [`Input::of`] for what may also be an object.
    #[inline(always)]
    #[allow(clippy::not_unsafe_ptr_arg_deref, reason = "generated code has no `unsafe`")]
    pub fn of_any<T: ?Sized>(place: *const T) -> Input {
        match Input::of(place) {
            Input { element: Element::Hidden, .. } if size_of::<*const T>() == size_of::<*const u8>() => {
                // SAFETY: see the module's argument. The test rules out a field of a packed struct.
                let size = if place.addr().is_multiple_of(8) { size_of_val(unsafe { &*place }) } else { 0 };
                let element = Element::Object { ty: typeid::of::<T>(), size, describe: None };
                Input { first: place.cast(), element, len: None }
            }
            known => known,
        }
    }

    #[inline(always)]
    fn of_slice<T>(all: *const [T]) -> Input {
        match Input::of(all) {
            Input { element: Element::Hidden, .. } if all.cast::<T>().is_aligned() => {
                let is_known = !all.is_empty() && !matches!(Input::of(all.cast::<T>()).element, Element::Hidden);
                let describe = is_known.then_some::<Describe>(|element| Input::of(element.cast::<T>()));
                let element = Element::Object { ty: typeid::of::<T>(), size: size_of::<T>(), describe };
                Input { first: all.cast(), element, len: Some(all.len()) }
            }
            known => known,
        }
    }

    /// `place` as a `U`, if it has one behind at most two references.
    #[inline(always)]
    fn find<T: ?Sized, U: ?Sized + 'static>(place: *const T) -> Option<*const U> {
        // SAFETY: see the module's argument.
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
        Self::find::<T, E>(place).map(|first| Input { first: first.cast(), element, len: None })
    }

    #[inline(always)]
    fn of_elements<T: ?Sized, E: 'static>(place: *const T, element: Element) -> Option<Input> {
        let input = |all: *const [E]| Input { first: all.cast(), element, len: Some(all.len()) };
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
        arrays!(2 3 4 6 8 9 16);
        Self::find::<T, [E]>(place).map(input).or_else(|| Self::of_number::<T, E>(place, element))
    }

    /// It as an `f64`, if it is one.
    #[inline(always)]
    pub(super) fn real(self) -> Option<f64> {
        let is_real = matches!(self, Input { element: Element::Real, len: None, .. });
        // SAFETY: see the module's argument.
        is_real.then(|| unsafe { self.first.cast::<f64>().read_unaligned() })
    }

    /// The integer or the truth at `position`, which is in bounds.
    #[inline(always)]
    pub(super) fn integer(self, position: usize) -> Option<u64> {
        // SAFETY: see the module's argument.
        unsafe {
            match self.element {
                Element::Truth => Some(self.first.add(position).read().into()),
                Element::Integer(4) => Some(self.first.cast::<u32>().add(position).read_unaligned().into()),
                Element::Integer(_) => Some(self.first.cast::<u64>().add(position).read_unaligned()),
                _ => None,
            }
        }
    }

    /// How to find a part of a tuple of the type `ty`, which a pattern may take apart.
    pub(super) fn part_of_tuple(ty: TypeId, position: u64) -> Option<Describe> {
        macro_rules! tuples {
            ($($tuple:ty: [$($position:tt)*];)*) => {$($(
                if (ty, position) == (TypeId::of::<$tuple>(), $position) {
                    // SAFETY: see the module's argument.
                    return Some(|tuple| Input::of(unsafe { &raw const (*tuple.cast::<$tuple>()).$position }));
                }
            )*)*};
        }
        tuples! {
            (f64, f64): [0 1];
            (usize, f64): [0 1];
            (f64, usize): [0 1];
            (usize, usize): [0 1];
            (f64, f64, f64): [0 1 2];
            (usize, usize, f64): [0 1 2];
        }
        None
    }
}

/// A place whose type rustc already knows. Its inherent methods come before those of [`Whole`].
pub struct Pointer<T: ?Sized>(pub *const T);

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: ?Sized> Pointer<$pointer> {
            /// Looks behind a reference or into a box.
            #[inline(always)]
            pub fn behind(self) -> Pointer<T> {
                // SAFETY: see the module's argument. Each has the layout of a raw pointer.
                Pointer(unsafe { self.0.cast::<*const T>().read_unaligned() })
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>);

impl<T> Pointer<[T]> {
    /// Its elements.
    #[inline(always)]
    pub fn input(self) -> Input {
        Input::of_slice(self.0)
    }
}

impl<T, const N: usize> Pointer<[T; N]> {
    /// Its elements.
    #[inline(always)]
    pub fn input(self) -> Input {
        Input::of_slice(slice_from_raw_parts(self.0.cast::<T>(), N))
    }
}

impl<T> Pointer<Vec<T>> {
    /// Its elements.
    #[inline(always)]
    pub fn input(self) -> Input {
        // SAFETY: see the module's argument.
        if self.0.is_aligned() { Input::of_slice(unsafe { &*self.0 }.as_slice()) } else { Input::of(&()) }
    }
}

impl<T: Differentiable> Pointer<T> {
    /// Whether a constant of this type is sure to be promoted to a static.
    #[inline(always)]
    pub fn is_plain_data(self) -> bool {
        const { is_plain_data(&T::FORM) }
    }
}

const fn is_plain_data(form: &Form) -> bool {
    match *form {
        Form::Array { element, .. } => is_plain_data(element),
        Form::Record { mut fields, .. } => {
            while let [first, rest @ ..] = fields
                && is_plain_data(first.form)
            {
                fields = rest;
            }
            fields.is_empty()
        }
        _ => !matches!(form, Form::Refused),
    }
}

/// [`Pointer`]'s methods for all other types.
pub trait Whole: Sized {
    /// It is no reference.
    #[inline(always)]
    fn behind(self) -> Self {
        self
    }

    /// It is no container.
    fn input(self) -> Input;

    /// Nothing is known of it.
    #[inline(always)]
    #[allow(clippy::wrong_self_convention)]
    fn is_plain_data(self) -> bool {
        false
    }
}

impl<T: ?Sized> Whole for Pointer<T> {
    #[inline(always)]
    fn input(self) -> Input {
        Input::of_any(self.0)
    }
}
