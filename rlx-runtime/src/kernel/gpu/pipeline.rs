//! A compiled shader.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use wgpu::{BindingType, BufferBindingType};

use super::Error;
use super::device::{Device, lock};

/// A shader with a few words of parameters, and storage bindings.
#[derive(Clone)]
pub(super) struct Pipeline {
    layout: wgpu::BindGroupLayout,
    compute: wgpu::ComputePipeline,
}

pub(super) fn begin(commands: &mut wgpu::CommandEncoder) -> wgpu::ComputePass<'_> {
    commands.begin_compute_pass(&Default::default())
}

impl Pipeline {
    /// `writes` says for each binding whether the shader may write to it.
    pub(super) fn new(device: &Device, source: String, writes: &[bool], parameters: usize) -> Result<Pipeline, Error> {
        let (Device { raw, limits, info, .. }, immediate_size) = (device, 4 * parameters as u32);
        for (needed, limit, what) in [
            (writes.len() as u32, limits.max_storage_buffers_per_shader_stage, "buffers"),
            (immediate_size, limits.max_immediate_size, "bytes for the lengths of its slices and the like"),
        ] {
            if needed > limit {
                return Err(Error::Unsupported(format!(
                    "this kernel needs {needed} {what}, and `{}` allows {limit}: group parameters in a struct",
                    info.name
                )));
            }
        }
        let entries = (0..).zip(writes).map(|(binding, writes)| {
            let ty = BufferBindingType::Storage { read_only: !writes };
            let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        let entries: Vec<_> = entries.collect();
        let layout = raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let whole =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&layout)], immediate_size };
        let text = wgpu::ShaderSource::Wgsl(source.as_str().into());
        let module = raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source: text });
        let notes = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(note) = notes.iter().find(|note| note.message_type == wgpu::CompilationMessageType::Error) {
            return Err(Error::Unsupported(format!("`{}` rejects this kernel's shader: {}", info.name, note.message)));
        }
        lock(&device.shaders).push(source);
        let compute = raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&raw.create_pipeline_layout(&whole)),
            module: &module,
            entry_point: None,
            // The shaders write workgroup memory before they read it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Ok(Pipeline { layout, compute })
    }

    /// Adds one run of so many workgroups to `pass`.
    pub(super) fn dispatch(
        &self,
        device: &Device,
        pass: &mut wgpu::ComputePass<'_>,
        parameters: &[u32],
        storage: &[wgpu::BufferSlice<'_>],
        groups: usize,
    ) {
        let entries = (0..).zip(storage).map(|(binding, slice)| {
            let (buffer, offset, size) = (slice.buffer(), slice.offset(), wgpu::BufferSize::new(slice.size()));
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            wgpu::BindGroupEntry { binding, resource }
        });
        let entries: Vec<_> = entries.collect();
        let group = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        pass.set_pipeline(&self.compute);
        pass.set_bind_group(0, &device.raw.create_bind_group(&group), &[]);
        pass.set_immediates(0, bytemuck::cast_slice(parameters));
        pass.dispatch_workgroups(groups as u32, 1, 1);
    }
}
