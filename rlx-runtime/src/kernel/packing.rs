//! Moves numbers between values in memory and 32-bit words, which hold them in the order of their form without gaps.
//!
//! # Safety argument
//! A type's form lists numbers that lie within each of its values, and a type with a form holds nothing else.

use alloc::vec::Vec;
use core::alloc::Layout;

use super::ir::{Leaf, Target};
use crate::tangent::Differentiable;
use crate::tangent::form::{Form, Ty};

/// A slice whose element type is known by its form.
#[derive(Clone, Copy)]
pub(super) struct Elements {
    pub(super) form: &'static Form,
    pub(super) start: *mut u8,
    /// The bytes of one element.
    pub(super) size: usize,
    pub(super) len: usize,
}

/// `len` values whose numbers are all zero.
#[inline]
pub fn zeros<T: Differentiable>(len: usize) -> Vec<T> {
    const { super::refusal::check_form(&T::FORM, "this type") };
    let layout = Layout::array::<T>(len).expect("the results fit in memory");
    // SAFETY: zero bytes are valid for every number. The layout is that of the vector.
    unsafe {
        let start: *mut T =
            if layout.size() == 0 { core::ptr::dangling_mut() } else { alloc::alloc::alloc_zeroed(layout).cast() };
        if start.is_null() {
            alloc::alloc::handle_alloc_error(layout);
        }
        Vec::from_raw_parts(start, len, len)
    }
}

/// The bits of each number in `value`, as constants have them.
pub(super) fn numbers_of<T: Differentiable + ?Sized>(value: &T) -> Vec<u64> {
    let start = core::ptr::from_ref(value).cast::<u8>();
    // SAFETY: see the module's argument.
    T::FORM.leaves().iter().map(|leaf| unsafe { read(start.add(leaf.offset), leaf.ty) }).collect()
}

/// # Safety
/// `at` must point to a value of the type `ty`, which may be unaligned.
#[inline]
unsafe fn read(at: *const u8, ty: Ty) -> u64 {
    // SAFETY: the caller's contract.
    unsafe {
        match Target::Cpu.held(ty) {
            Ty::Bool => u64::from(at.read()),
            Ty::I32 => at.cast::<i32>().read_unaligned() as u64,
            Ty::U32 | Ty::F32 => u64::from(at.cast::<u32>().read_unaligned()),
            _ => at.cast::<u64>().read_unaligned(),
        }
    }
}

/// The bits of the number that `words` starts with, as constants have them.
fn joined(words: &[u32], ty: Ty, target: Target) -> u64 {
    match target.held(ty) {
        Ty::I32 => words[0] as i32 as u64,
        held if target.words(held) == 1 => words[0].into(),
        _ => u64::from(words[0]) | u64::from(words[1]) << 32,
    }
}

impl Elements {
    #[inline]
    pub(super) fn of<T: Differentiable>(slice: *const [T]) -> Self {
        Self { form: const { &T::FORM }, start: slice.cast_mut().cast(), size: size_of::<T>(), len: slice.len() }
    }

    /// Whether memory has the same bytes as the words.
    fn is_packed(&self, leaves: &[Leaf], target: Target) -> bool {
        let follows = |end: usize, leaf: &Leaf| {
            let is_alike = leaf.ty != Ty::Bool && target.words(leaf.ty) == Target::Cpu.words(leaf.ty);
            (is_alike && leaf.offset == end).then(|| end + 4 * target.words(leaf.ty))
        };
        cfg!(target_endian = "little") && leaves.iter().try_fold(0, follows) == Some(self.size)
    }

    /// `None` if a `usize` or `isize` is too large for the target.
    ///
    /// # Safety
    /// The slice must be readable.
    pub(super) unsafe fn pack(&self, target: Target) -> Option<Vec<u32>> {
        let (leaves, len) = (self.form.leaves(), self.len * self.form.extent(target)[0]);
        let mut words = Vec::<u32>::with_capacity(len);
        if self.is_packed(&leaves, target) {
            // SAFETY: the slice has as many bytes as the words, and no padding.
            unsafe {
                self.start.copy_to_nonoverlapping(words.as_mut_ptr().cast(), 4 * len);
                words.set_len(len);
            }
            return Some(words);
        }
        for (element, leaf) in (0..self.len).flat_map(|element| leaves.iter().map(move |leaf| (element, leaf))) {
            // SAFETY: see the module's argument.
            let bits = unsafe { read(self.start.add(element * self.size + leaf.offset), leaf.ty) };
            let halves = [bits as u32, (bits >> 32) as u32];
            if joined(&halves, leaf.ty, target) != bits {
                return None;
            }
            words.extend_from_slice(&halves[..target.words(leaf.ty)]);
        }
        Some(words)
    }

    /// # Safety
    /// The slice must be writable.
    pub(super) unsafe fn unpack(&self, target: Target, mut words: &[u32]) {
        let leaves = self.form.leaves();
        if self.is_packed(&leaves, target) {
            let words = &words[..self.len * self.size / 4];
            // SAFETY: the slice has as many bytes as the words, and any bytes are valid for its numbers.
            return unsafe { self.start.copy_from_nonoverlapping(words.as_ptr().cast(), size_of_val(words)) };
        }
        for (element, leaf) in (0..self.len).flat_map(|element| leaves.iter().map(move |leaf| (element, leaf))) {
            let bits = joined(words, leaf.ty, target);
            words = &words[target.words(leaf.ty)..];
            // SAFETY: see the module's argument.
            unsafe {
                let place = self.start.add(element * self.size + leaf.offset);
                match Target::Cpu.held(leaf.ty) {
                    Ty::Bool => place.write(u8::from(bits != 0)),
                    Ty::I32 | Ty::U32 | Ty::F32 => place.cast::<u32>().write_unaligned(bits as u32),
                    _ => place.cast::<u64>().write_unaligned(bits),
                }
            }
        }
    }
}
