//! Arrays in a device's memory.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::device::{Device, lock};
use super::queue::Outcome;
use super::{Error, Gpu};
use crate::kernel::ir::Target;
use crate::kernel::packing::{Elements, zeros};
use crate::kernel::refusal::check_form;
use crate::tangent::Differentiable;

/// An array on a device. The host can only replace it or fetch it as a whole.
pub struct Buffer<T> {
    pub(super) memory: Memory,
    len: usize,
    element: PhantomData<fn() -> T>,
}

/// A buffer without its type.
pub(super) struct Memory {
    pub(super) gpu: Gpu,
    pub(super) words: wgpu::Buffer,
    /// That of the call which wrote it last, unless the host did.
    pub(super) outcome: Option<Outcome>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        lock(&self.gpu.0.pool).put(self.words.clone());
    }
}

impl Gpu {
    /// A buffer of `len` elements whose numbers are all zero.
    pub fn zeros<T: Differentiable>(&self, len: usize) -> Result<Buffer<T>, Error> {
        self.buffer(len, |_| None)
    }

    /// Copies `values` to the device. A value that all items share is a buffer of length one.
    pub fn upload<T: Differentiable>(&self, values: &[T]) -> Result<Buffer<T>, Error> {
        let mut buffer = self.unwritten(values.len())?;
        buffer.overwrite(values).map(|()| buffer)
    }

    /// A buffer that may still hold another's numbers.
    pub(super) fn unwritten<T: Differentiable>(&self, len: usize) -> Result<Buffer<T>, Error> {
        self.buffer(len, |words| lock(&self.0.pool).take(Device::size(words)))
    }

    fn buffer<T: Differentiable>(
        &self,
        len: usize,
        reuse: impl FnOnce(usize) -> Option<wgpu::Buffer>,
    ) -> Result<Buffer<T>, Error> {
        const { check_form(&T::FORM, "a buffer of this type") };
        let words = len.saturating_mul(T::FORM.extent(Target::Gpu)[0]);
        let words = reuse(words).map_or_else(|| self.allocate(words), Ok)?;
        Ok(Buffer { memory: Memory { gpu: self.clone(), words, outcome: None }, len, element: PhantomData })
    }

    fn allocate(&self, words: usize) -> Result<wgpu::Buffer, Error> {
        let is_trimmed = lock(&self.0.pool).trim();
        if is_trimmed {
            // Queued calls keep their buffers alive.
            lock(&self.0.queue).finish(&self.0.device)?;
        }
        self.0.device.guarded(|| self.0.device.storage(words))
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

    /// The device that has it.
    pub fn gpu(&self) -> &Gpu {
        &self.memory.gpu
    }

    /// Replaces all elements. Calls that are queued see the old ones.
    pub fn overwrite(&mut self, values: &[T]) -> Result<(), Error> {
        if values.len() != self.len {
            return Err(Error::Arguments(format!(
                "a buffer of length {} cannot take {} values",
                self.len,
                values.len()
            )));
        }
        // SAFETY: `values` is borrowed.
        let packed = unsafe { Elements::of(values).pack(Target::Gpu) };
        let packed =
            packed.ok_or_else(|| Error::Arguments("a `usize` or `isize` needs more than a GPU's 32 bits".into()))?;
        let Memory { gpu, words, outcome } = &mut self.memory;
        lock(&gpu.0.queue).write(&gpu.0.device, words, &packed).map(|()| *outcome = None)
    }

    /// Waits for the device. It is an error if the call that wrote this buffer failed, or one whose results that used.
    pub fn wait(&self) -> Result<(), Error> {
        self.memory.check().and_then(|()| self.memory.gpu.0.device.wait())
    }

    /// Copies all elements to the host. It waits, and reports errors, like [`Buffer::wait`].
    pub fn download(&self) -> Result<Vec<T>, Error> {
        self.memory.check()?;
        let (device, mut values) = (&self.memory.gpu.0.device, zeros::<T>(self.len));
        let elements = Elements::of(&raw mut values[..]);
        // SAFETY: nothing else uses `values` meanwhile.
        let unpack = |words: &[u32]| unsafe { elements.unpack(Target::Gpu, words) };
        device.guarded(|| device.read(device.encoder(), self.memory.words.slice(..), unpack)).map(|()| values)
    }
}

impl Memory {
    fn check(&self) -> Result<(), Error> {
        let Some(outcome) = &self.outcome else { return Ok(()) };
        if outcome.get().is_none() {
            lock(&self.gpu.0.queue).settle(&self.gpu.0.device);
        }
        outcome.get().cloned().unwrap_or_else(|| Err(Error::Driver("a call was interrupted by a panic".into())))
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Buffer").field("gpu", &self.memory.gpu).field("len", &self.len).finish()
    }
}
