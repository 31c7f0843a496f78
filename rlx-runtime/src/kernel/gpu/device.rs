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
use super::pipeline::Cache;

/// A shader reads an `f64` through a `u64`.
pub(super) const DOUBLES: Features = Features::SHADER_F64.union(Features::SHADER_INT64);

/// An open device, with the pipelines that it has compiled. Clones share both.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) limits: wgpu::Limits,
    cache: Mutex<Cache>,
    loss: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the most powerful adapter, with all its limits and with `f64` if it has that.
    ///
    /// wgpu's environment variables, such as `WGPU_BACKEND` and `WGPU_POWER_PREF`, steer the choice.
    pub fn new() -> Result<Gpu, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|cause| Error::NoAdapter(format!("there is no GPU adapter: {cause}")))?;
        let (required_features, required_limits) = (adapter.features() & DOUBLES, adapter.limits());
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, _queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::NoAdapter(format!("`{}` cannot be opened: {cause}", adapter.get_info().name)))?;
        Ok(Gpu::from_device(device))
    }

    /// Uses a device that is already open, within its features and limits. This replaces its device-lost callback.
    #[doc(hidden)]
    pub fn from_device(device: wgpu::Device) -> Gpu {
        let loss = Arc::new(OnceLock::new());
        let report = Arc::clone(&loss);
        device.set_device_lost_callback(move |reason, message| {
            report.get_or_init(|| format!("{reason:?} {message}"));
        });
        let (queue, limits) = (device.queue(), device.limits());
        Gpu(Arc::new(Shared { device, queue, limits, cache: Mutex::default(), loss }))
    }

    /// wgpu's device, for other work on it.
    #[doc(hidden)]
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.0.device.adapter_info().name
    }

    /// Whether the adapter is a driver that runs shaders on the processor.
    pub fn is_software(&self) -> bool {
        self.0.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Whether kernels may use `f64`.
    pub fn supports_f64(&self) -> bool {
        self.0.device.features().contains(DOUBLES)
    }

    /// How many kernels have been compiled. Each operator of each function is, on its first call.
    pub fn compiled_kernels(&self) -> usize {
        self.cache().kernels.len()
    }

    pub(super) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `job`, and turns the errors that wgpu reports meanwhile into its result.
    pub(super) fn guarded<R>(&self, job: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
        self.check_alive()?;
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.0.device.push_error_scope(filter));
        let result = job();
        let reported: Vec<wgpu::Error> =
            scopes.into_iter().rev().filter_map(|it| pollster::block_on(it.pop())).collect();
        // A loss shows only after polling, and first as other errors.
        self.poll(wgpu::PollType::Poll)?;
        match reported.first() {
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory("the device is out of memory".into())),
            _ if matches!(result, Err(Error::Unsupported(_))) => result,
            Some(other) => Err(Error::Driver(other.to_string())),
            None => result,
        }
    }

    fn check_alive(&self) -> Result<(), Error> {
        self.0
            .loss
            .get()
            .map_or(Ok(()), |cause| Err(Error::DeviceLost(format!("the device is lost: {}", cause.trim()))))
    }

    pub(super) fn poll(&self, how: wgpu::PollType) -> Result<(), Error> {
        // wgpu panics if the driver reports a loss here.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.0.device.poll(how))).unwrap_or_else(|_| {
            self.0.loss.get_or_init(|| "the driver failed while it was waited for".into());
            Ok(wgpu::PollStatus::QueueEmpty)
        });
        self.check_alive()?;
        outcome.map(drop).map_err(|cause| Error::Driver(cause.to_string()))
    }

    /// A buffer of zeros. It is never empty, as a binding cannot be.
    pub(super) fn allocate(&self, words: usize, usage: BufferUsages) -> Result<wgpu::Buffer, Error> {
        let (size, limit) = ((words as u64).saturating_mul(4).max(8), self.0.limits.max_buffer_size);
        if size > limit {
            return Err(Error::OutOfMemory(format!("a buffer needs {size} bytes, and this device allows {limit}")));
        }
        let usage = usage | BufferUsages::COPY_DST;
        Ok(self.0.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false }))
    }

    pub(super) fn storage(&self, words: usize) -> Result<wgpu::Buffer, Error> {
        self.allocate(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub(super) fn fill(&self, buffer: &wgpu::Buffer, words: &[u32]) {
        self.0.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words));
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.0.device.create_command_encoder(&Default::default())
    }

    /// Runs `commands`, waits for them, and shows `read` the words that `source` then has.
    pub(super) fn finish<R>(
        &self,
        mut commands: wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        read: impl FnOnce(&[u32]) -> R,
    ) -> Result<R, Error> {
        let staging = self.allocate((source.size() / 4) as usize, BufferUsages::MAP_READ)?;
        commands.copy_buffer_to_buffer(source, 0, &staging, 0, source.size());
        self.0.queue.submit([commands.finish()]);
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        self.poll(wgpu::PollType::wait_indefinitely())?;
        let view = receiver.recv().ok().and_then(Result::ok).and_then(|()| staging.get_mapped_range(..).ok());
        let view = view.ok_or_else(|| Error::Driver("a buffer could not be read back".into()))?;
        Ok(read(bytemuck::cast_slice(&view)))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
