//! Arrays in a device's memory.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::{Error, Gpu};
use crate::kernel::ir::Target;
use crate::kernel::packing::{Elements, zeros};
use crate::kernel::refusal::check_form;
use crate::tangent::Differentiable;

/// An array on a device. The host can only replace it or fetch it as a whole.
pub struct Buffer<T> {
    pub(super) gpu: Gpu,
    pub(super) words: wgpu::Buffer,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl Gpu {
    /// A buffer of `len` elements whose numbers are all zero.
    pub fn zeros<T: Differentiable>(&self, len: usize) -> Result<Buffer<T>, Error> {
        const { check_form(&T::FORM, "a buffer of this type") };
        let words = self.guarded(|| self.storage(len.saturating_mul(T::FORM.extent(Target::Gpu)[0])))?;
        Ok(Buffer { gpu: self.clone(), words, len, element: PhantomData })
    }

    /// Copies `values` to the device. A value that all items share is a buffer of length one.
    pub fn upload<T: Differentiable>(&self, values: &[T]) -> Result<Buffer<T>, Error> {
        let mut buffer = self.zeros(values.len())?;
        buffer.overwrite(values).map(|()| buffer)
    }
}

impl<T: Differentiable> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Replaces all elements.
    pub fn overwrite(&mut self, values: &[T]) -> Result<(), Error> {
        if values.len() != self.len {
            return Err(Error::Arguments(format!(
                "a buffer of length {} cannot take {} values",
                self.len,
                values.len()
            )));
        }
        // SAFETY: `values` is borrowed.
        let words = unsafe { Elements::of(values).pack(Target::Gpu) };
        let words =
            words.ok_or_else(|| Error::Arguments("a `usize` or `isize` needs more than a GPU's 32 bits".into()))?;
        self.gpu.guarded(|| {
            self.gpu.fill(&self.words, &words);
            self.gpu.0.queue.submit([]);
            self.gpu.poll(wgpu::PollType::wait_indefinitely())
        })
    }

    /// Copies all elements to the host.
    pub fn download(&self) -> Result<Vec<T>, Error> {
        let mut values = zeros::<T>(self.len);
        let elements = Elements::of(&raw mut values[..]);
        // SAFETY: nothing else uses `values` meanwhile.
        let unpack = |words: &[u32]| unsafe { elements.unpack(Target::Gpu, words) };
        self.gpu.guarded(|| self.gpu.finish(self.gpu.encoder(), &self.words, unpack)).map(|()| values)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Buffer").field("gpu", &self.gpu).field("len", &self.len).finish()
    }
}
