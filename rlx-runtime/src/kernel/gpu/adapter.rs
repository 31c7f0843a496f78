//! Chooses an adapter, and refuses one that would be slow or wrong.

use alloc::format;
use alloc::string::String;

use pollster::block_on;
use wgpu::{Dx12Compiler, Features};

use super::device::{DOUBLES, Device};
use super::pipeline::{Pipeline, begin};
use super::{Error, Gpu, shader};

const NAME: &str = "WGPU_ADAPTER_NAME";

impl Gpu {
    /// Opens the most powerful adapter, with all its limits and with `f64` if it has that.
    ///
    /// A software driver is slower than the `batch_` functions, so it is [`Error::NoAdapter`] unless the environment
    /// variable `WGPU_ADAPTER_NAME` has a part of its name. `WGPU_BACKEND` and `WGPU_POWER_PREF` also steer the choice.
    pub fn new() -> Result<Gpu, Error> {
        let adapter = choose()?;
        let wgpu::AdapterInfo { name, device_type, .. } = adapter.get_info();
        if device_type == wgpu::DeviceType::Cpu && std::env::var(NAME).is_err() {
            return Err(Error::NoAdapter(format!(
                "the best adapter is `{name}`, a software driver that is slower than the `batch_` functions: to use it \
                 anyway, call `Gpu::allowing_software()`, or set {NAME} to a part of its name"
            )));
        }
        open(&adapter)
    }

    /// Like [`Gpu::new`], but takes a software driver if there is no better adapter. That is good for tests.
    pub fn allowing_software() -> Result<Gpu, Error> {
        open(&choose()?)
    }
}

fn choose() -> Result<wgpu::Adapter, Error> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    // FXC has no 64-bit integers, and no barriers in loops that depend on a buffer. wgpu would fall back on it.
    let compiler = &mut descriptor.backend_options.dx12.shader_compiler;
    if matches!(compiler, Dx12Compiler::Auto | Dx12Compiler::Fxc) {
        *compiler = Dx12Compiler::default_dynamic_dxc();
    }
    let instance = wgpu::Instance::new(descriptor);
    let adapter = if let Ok(wanted) = std::env::var(NAME) {
        let is_wanted =
            |adapter: &wgpu::Adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase());
        let found = block_on(instance.enumerate_adapters(wgpu::Backends::all())).into_iter().find(is_wanted);
        found.ok_or_else(|| format!("none has `{wanted}` in its name, which {NAME} asks for"))
    } else {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        block_on(instance.request_adapter(&options)).map_err(|cause| format!("{cause}"))
    };
    let advice = if cfg!(windows) { ". DirectX 12 needs DXC's `dxcompiler.dll`, as FXC is refused" } else { "" };
    adapter.map_err(|cause: String| Error::NoAdapter(format!("there is no GPU adapter: {cause}{advice}")))
}

fn open(adapter: &wgpu::Adapter) -> Result<Gpu, Error> {
    let (required_features, required_limits) = (adapter.features() & DOUBLES | Features::IMMEDIATES, adapter.limits());
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, _queue) = block_on(adapter.request_device(&descriptor))
        .map_err(|cause| Error::NoAdapter(format!("`{}` cannot be opened: {cause}", adapter.get_info().name)))?;
    let gpu = Gpu::from_device(device)?;
    gpu.0.device.guarded(|| check_guards(&gpu.0.device)).map(|()| gpu)
}

/// Whether the guards against NaN and infinity come through this shader compiler.
fn check_guards(device: &Device) -> Result<(), Error> {
    let (pipeline, verdict) = (Pipeline::new(device, shader::probe(), &[true], 3)?, device.storage(1)?);
    let mut commands = device.encoder();
    let operands = [0.0, 1.0, f32::INFINITY].map(f32::to_bits);
    pipeline.dispatch(device, &mut begin(&mut commands), &operands, &[verdict.slice(..)], 1);
    if device.read(commands, verdict.slice(..), |words| words[0] == 1)? {
        return Ok(());
    }
    Err(Error::NoAdapter(format!(
        "the shader compiler of `{}` removes tests for NaN and infinity, so its derivatives could be wrong",
        device.info.name
    )))
}
