//! Compiled shaders, and what a device keeps between calls.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use std::collections::HashMap;

use wgpu::{BindingType, BufferBindingType, BufferUsages};

use super::device::DOUBLES;
use super::shader::Shader;
use super::sums::Adder;
use super::{Error, Gpu};
use crate::kernel::ir::{Target, Ty};
use crate::kernel::operators::{Entry, compile};
use crate::kernel::ports::{Operator, Ports, Role};

#[derive(Default)]
pub(super) struct Cache {
    pub(super) kernels: HashMap<(TypeId, Operator), Compiled>,
    /// The sums and stacks of the call that is running.
    pub(super) scratch: Option<wgpu::Buffer>,
}

/// One operator of one function.
pub(super) struct Compiled {
    pub(super) pipeline: Pipeline,
    /// The ports that it binds, in order.
    pub(super) bound: Vec<usize>,
    pub(super) faults: Vec<String>,
    pub(super) adders: Vec<Adder>,
    /// The words of stack that each item gets. Every call leaves what it needed.
    pub(super) depth: usize,
}

/// A shader whose binding 0 is a list of parameters, and whose others are storage.
pub(super) struct Pipeline {
    layout: wgpu::BindGroupLayout,
    compute: wgpu::ComputePipeline,
}

/// The invocations in a workgroup. A multiple of it is also aligned for a binding.
pub(super) const WORKGROUP: usize = 64;
const FIRST_DEPTH: usize = 128;

impl Compiled {
    pub(super) fn new(gpu: &Gpu, entry: Entry, operator: Operator, ports: &Ports) -> Result<Compiled, Error> {
        let program = compile(entry, operator, ports, Target::Gpu).map_err(Error::Unsupported)?;
        let Shader { source, bound, types, has_stack } = Shader::new(&program, ports);
        let sums = ports.sums(Target::Gpu);
        let summed = sums.iter().flat_map(|(port, _)| ports.0[*port].form.leaves()).map(|leaf| leaf.ty);
        for ty in types.into_iter().chain(summed) {
            let (features, what) = match ty {
                Ty::F64 => (DOUBLES, "`f64`; use `f32`"),
                Ty::I64 | Ty::U64 => (wgpu::Features::SHADER_INT64, "64-bit integers; use those of 32 bits"),
                _ => continue,
            };
            if !gpu.0.device.features().contains(features) {
                return Err(Error::Unsupported(format!("`{}` does not support {what}", gpu.name())));
            }
        }
        let writes = [true, true].into_iter().chain(bound.iter().map(|&port| ports.0[port].role == Role::Result));
        let pipeline = Pipeline::new(gpu, source, &writes.collect::<Vec<_>>())?;
        let adders = sums.iter().map(|(port, _)| Adder::new(gpu, ports.0[*port].form)).collect::<Result<_, _>>()?;
        Ok(Compiled { pipeline, bound, faults: program.faults, adders, depth: if has_stack { FIRST_DEPTH } else { 0 } })
    }
}

impl Pipeline {
    /// `writes` says for each storage binding whether the shader may write to it.
    pub(super) fn new(gpu: &Gpu, source: String, writes: &[bool]) -> Result<Pipeline, Error> {
        let (device, limit) = (&gpu.0.device, gpu.0.limits.max_storage_buffers_per_shader_stage);
        if writes.len() > limit as usize {
            let (name, needed) = (gpu.name(), writes.len());
            let message = format!(
                "this kernel needs {needed} buffers, and `{name}` allows {limit}: group parameters in a struct"
            );
            return Err(Error::Unsupported(message));
        }
        let storage = writes.iter().map(|writes| BufferBindingType::Storage { read_only: !writes });
        let entries = (0..).zip([BufferBindingType::Uniform].into_iter().chain(storage)).map(|(binding, ty)| {
            let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        let entries: Vec<_> = entries.collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let whole = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let notes = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(note) = notes.iter().find(|note| note.message_type == wgpu::CompilationMessageType::Error) {
            return Err(Error::Unsupported(format!("`{}` rejects this kernel's shader: {}", gpu.name(), note.message)));
        }
        let compute = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&whole)),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Ok(Pipeline { layout, compute })
    }

    /// Adds one run of so many workgroups, in two dimensions, to `commands`.
    pub(super) fn dispatch<'a>(
        &self,
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        parameters: &[u32],
        storage: impl IntoIterator<Item = wgpu::BufferSlice<'a>>,
        [across, down]: [usize; 2],
    ) -> Result<(), Error> {
        let uniform = gpu.allocate(parameters.len().next_multiple_of(4), BufferUsages::UNIFORM)?;
        gpu.fill(&uniform, parameters);
        let storage: Vec<wgpu::BufferSlice<'_>> = storage.into_iter().collect();
        let entries = (0..).zip([uniform.slice(..)].into_iter().chain(storage)).map(|(binding, slice)| {
            let (buffer, offset, size) = (slice.buffer(), slice.offset(), wgpu::BufferSize::new(slice.size()));
            wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }),
            }
        });
        let entries: Vec<_> = entries.collect();
        let group = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.compute);
        pass.set_bind_group(0, &gpu.0.device.create_bind_group(&group), &[]);
        pass.dispatch_workgroups(across as u32, down as u32, 1);
        Ok(())
    }
}
