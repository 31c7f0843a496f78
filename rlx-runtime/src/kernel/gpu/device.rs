//! A device, and the transfers and error handling that all work on it shares.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use wgpu::{BufferUsages, ErrorFilter, Features};

use super::Error;
use super::kernel::Kernels;
use super::pool::Pool;
use super::queue::Queue;

/// A shader reads an `f64` through a `u64`.
pub(super) const DOUBLES: Features = Features::SHADER_F64.union(Features::SHADER_INT64);

/// An open device, with its compiled kernels, its queue of calls, and the memory of dropped buffers. Clones share them.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) device: Device,
    pub(super) kernels: Mutex<Kernels>,
    pub(super) queue: Mutex<Queue>,
    pub(super) pool: Mutex<Pool>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// Uses a device that is already open, within its features and limits. This replaces its device-lost callback.
    #[doc(hidden)]
    pub fn from_device(device: wgpu::Device) -> Result<Gpu, Error> {
        let device = Device::new(device);
        let queue = Mutex::new(device.guarded(|| Queue::new(&device))?);
        Ok(Gpu(Arc::new(Shared { device, kernels: Mutex::default(), queue, pool: Mutex::default() })))
    }

    /// wgpu's device, for other work on it.
    #[doc(hidden)]
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device.raw
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.0.device.info.name.clone()
    }

    /// Whether the adapter is a driver that runs shaders on the processor.
    pub fn is_software(&self) -> bool {
        self.0.device.is_software()
    }

    /// Whether kernels may use `f64`.
    pub fn supports_f64(&self) -> bool {
        self.0.device.raw.features().contains(DOUBLES)
    }

    /// How many kernels have been compiled. Each operator of each function is, on its first call.
    pub fn compiled_kernels(&self) -> usize {
        lock(&self.0.kernels).len()
    }

    /// The WGSL of the shaders that have been compiled since this was last asked.
    #[doc(hidden)]
    pub fn take_shaders(&self) -> Vec<String> {
        core::mem::take(&mut lock(&self.0.device.shaders))
    }

    /// How many windows of items have been dispatched.
    #[doc(hidden)]
    pub fn dispatches(&self) -> u64 {
        lock(&self.0.queue).dispatches()
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}

/// wgpu's side of a [`Gpu`].
pub(super) struct Device {
    pub(super) raw: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) info: wgpu::AdapterInfo,
    pub(super) limits: wgpu::Limits,
    pub(super) shaders: Mutex<Vec<String>>,
    loss: Arc<OnceLock<String>>,
}

impl Device {
    fn new(raw: wgpu::Device) -> Device {
        let loss = Arc::new(OnceLock::new());
        let report = Arc::clone(&loss);
        raw.set_device_lost_callback(move |reason, message| {
            report.get_or_init(|| format!("{reason:?} {message}"));
        });
        Device {
            queue: raw.queue(),
            info: raw.adapter_info(),
            limits: raw.limits(),
            raw,
            shaders: Mutex::default(),
            loss,
        }
    }

    pub(super) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// The words that a shader can see of one buffer.
    pub(super) fn binding(&self) -> usize {
        let bytes = self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size);
        (bytes.min(u32::MAX.into()) / 4) as usize
    }

    /// Runs `job`, and turns the errors that wgpu reports meanwhile into its result.
    pub(super) fn guarded<R>(&self, job: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
        self.check_alive()?;
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.raw.push_error_scope(filter));
        let result = job();
        let reported: Vec<wgpu::Error> =
            scopes.into_iter().rev().filter_map(|it| pollster::block_on(it.pop())).collect();
        // A loss shows only once the device is idle, and first as other errors.
        if result.is_ok() && reported.is_empty() { self.poll(wgpu::PollType::Poll) } else { self.wait() }?;
        match reported.first() {
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory("the device is out of memory".into())),
            _ if matches!(result, Err(Error::Unsupported(_))) => result,
            Some(other) => Err(Error::Driver(other.to_string())),
            None => result,
        }
    }

    fn check_alive(&self) -> Result<(), Error> {
        self.loss.get().map_or(Ok(()), |cause| Err(Error::DeviceLost(format!("the device is lost: {}", cause.trim()))))
    }

    fn poll(&self, how: wgpu::PollType) -> Result<(), Error> {
        // wgpu panics if the driver reports a loss here.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.raw.poll(how))).unwrap_or_else(|_| {
            self.loss.get_or_init(|| "the driver failed while it was waited for".into());
            Ok(wgpu::PollStatus::QueueEmpty)
        });
        self.check_alive()?;
        outcome.map(drop).map_err(|cause| Error::Driver(cause.to_string()))
    }

    /// Waits for all that has been submitted.
    pub(super) fn wait(&self) -> Result<(), Error> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    /// The bytes of a buffer. It is never empty, as a binding cannot be.
    pub(super) fn size(words: usize) -> u64 {
        (words as u64).saturating_mul(4).max(8)
    }

    /// A buffer of zeros.
    fn allocate(&self, words: usize, usage: BufferUsages) -> Result<wgpu::Buffer, Error> {
        let (size, limit) = (Self::size(words), self.limits.max_buffer_size);
        if size > limit {
            return Err(Error::OutOfMemory(format!("a buffer needs {size} bytes, and this device allows {limit}")));
        }
        let usage = usage | BufferUsages::COPY_DST;
        Ok(self.raw.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false }))
    }

    pub(super) fn storage(&self, words: usize) -> Result<wgpu::Buffer, Error> {
        self.allocate(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    /// The first `words` of `kept`, which is replaced by zeros if it is too small.
    pub(super) fn at_least<'a>(
        &self,
        words: usize,
        kept: &'a mut Option<wgpu::Buffer>,
    ) -> Result<wgpu::BufferSlice<'a>, Error> {
        let fitting = kept.take().filter(|buffer| buffer.size() >= Self::size(words));
        Ok(kept.insert(fitting.map_or_else(|| self.storage(words), Ok)?).slice(..Self::size(words)))
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&Default::default())
    }

    pub(super) fn submit(&self, commands: wgpu::CommandEncoder) {
        self.queue.submit([commands.finish()]);
    }

    /// Runs `commands`, waits for them, and shows `read` the words that `source` then has.
    pub(super) fn read<R>(
        &self,
        mut commands: wgpu::CommandEncoder,
        source: wgpu::BufferSlice<'_>,
        read: impl FnOnce(&[u32]) -> R,
    ) -> Result<R, Error> {
        let staging = self.allocate((source.size() / 4) as usize, BufferUsages::MAP_READ)?;
        commands.copy_buffer_to_buffer(source.buffer(), source.offset(), &staging, 0, source.size());
        self.submit(commands);
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        self.wait()?;
        let view = receiver.recv().ok().and_then(Result::ok).and_then(|()| staging.get_mapped_range(..).ok());
        let view = view.ok_or_else(|| Error::Driver("a buffer could not be read back".into()))?;
        Ok(read(bytemuck::cast_slice(&view)))
    }
}
