//! One call of a `gpu_` function.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::collections::hash_map::Entry as Slot;

use super::pipeline::{Cache, Compiled, WORKGROUP};
use super::shader::{CUT_SHORT, Parameters, STATUS};
use super::{Buffer, Error, Gpu, windows};
use crate::kernel::ir::Target;
use crate::kernel::operators::Entry;
use crate::kernel::ports::{Operator, Port, Ports, Role, Sharing};
use crate::tangent::Differentiable;

/// How many windows are submitted together, which bounds the memory for their commands.
const WINDOWS_AT_ONCE: usize = 256;

/// The arguments and results of a call. The first argument chooses the device.
pub struct Launch<'a> {
    entry: Entry,
    operator: Operator,
    ports: Ports,
    buffers: Vec<(&'a Gpu, &'a wgpu::Buffer)>,
}

impl<'a> Launch<'a> {
    /// One that has no arguments yet.
    pub fn new(entry: Entry, operator: Operator) -> Self {
        Self { entry, operator, ports: Ports::default(), buffers: Vec::new() }
    }

    /// Adds a parameter, a tangent or the seeds.
    pub fn read<T: Differentiable>(&mut self, name: &'static str, sharing: Sharing, role: Role, buffer: &'a Buffer<T>) {
        self.ports.0.push(Port { name, form: const { &T::FORM }, sharing, role, len: buffer.len() });
        self.buffers.push((&buffer.gpu, &buffer.words));
    }

    /// Adds a result.
    pub fn write<T: Differentiable>(&mut self, name: &'static str, sharing: Sharing, buffer: &'a mut Buffer<T>) {
        self.read(name, sharing, Role::Result, buffer);
    }

    /// The length of a result that varies by item.
    pub fn result_len(&self) -> usize {
        self.ports.items().saturating_mul(self.ports.per_item(self.operator))
    }

    /// A buffer for a result.
    pub fn zeros<T: Differentiable>(&self, len: usize) -> Result<Buffer<T>, Error> {
        self.gpu().zeros(len)
    }

    fn gpu(&self) -> &'a Gpu {
        self.buffers[0].0
    }

    /// Overwrites the results, and waits for that.
    pub fn run(self) -> Result<(), Error> {
        let (gpu, ports) = (self.gpu(), &self.ports);
        if let Some(other) = self.buffers.iter().position(|(own, _)| !Arc::ptr_eq(&own.0, &gpu.0)) {
            let (name, first) = (ports.0[other].name, ports.0[0].name);
            return Err(Error::Arguments(format!("`{name}` is on another `Gpu` than `{first}`")));
        } else if u32::try_from(ports.items()).is_err() {
            return Err(Error::Arguments(format!("a batch on a GPU has at most {} items", u32::MAX)));
        }
        ports.check(ports.per_item(self.operator)).map_err(Error::Arguments)?;
        let Cache { kernels, scratch } = &mut *gpu.cache();
        let kernel = match kernels.entry((self.entry.identity, self.operator)) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => slot.insert(gpu.guarded(|| Compiled::new(gpu, self.entry, self.operator, ports))?),
        };
        // A stack that overflows reports the depth that it needed, and the batch runs again with that.
        let mut depth = kernel.depth;
        loop {
            let needed = gpu.guarded(|| self.attempt(kernel, scratch, depth)).inspect_err(|_| *scratch = None)?;
            if needed <= depth {
                let room = gpu.0.limits.max_storage_buffer_binding_size as usize / 16;
                kernel.depth = (needed + needed / 4).min(room);
                return Ok(());
            }
            depth = needed;
        }
    }

    /// Runs the batch with `depth` words of stack for each item, and returns the most that one needed.
    fn attempt(&self, kernel: &Compiled, scratch: &mut Option<wgpu::Buffer>, depth: usize) -> Result<usize, Error> {
        let (gpu, ports, per_item) = (self.gpu(), &self.ports, self.ports.per_item(self.operator));
        let sums = ports.sums(Target::Gpu);
        let summed = sums.last().map_or(0, |(_, rows)| rows.end);
        let threads = windows::threads(&gpu.0.limits, ports, per_item, summed, depth)?;
        let words = (threads * (summed + depth)).max(1);
        let fitting = scratch.take().filter(|buffer| buffer.size() >= 4 * words as u64);
        let scratch = &*scratch.insert(fitting.map_or_else(|| gpu.storage(words), Ok)?);
        let (status, mut commands) = (gpu.storage(STATUS + kernel.faults.len())?, gpu.encoder());
        commands.clear_buffer(scratch, 0, Some(4 * (threads * summed) as u64));
        let scratch = scratch.slice(..4 * words as u64);

        for (window, first) in (0..ports.items()).step_by(threads).enumerate() {
            let (count, skipped) = (threads.min(ports.items() - first), first % WORKGROUP);
            let bound = kernel.bound.iter().map(|&port| {
                let (buffer, bytes) =
                    (self.buffers[port].1, 4 * ports.0[port].words_per_item(Target::Gpu, per_item) as u64);
                match ports.0[port].sharing {
                    Sharing::Each => buffer.slice((first - skipped) as u64 * bytes..(first + count) as u64 * bytes),
                    _ => buffer.slice(..),
                }
            });
            let parameters = Parameters { first, skipped, count, threads, per_item, depth, summed }.words(ports);
            let storage = [status.slice(..), scratch].into_iter().chain(bound);
            kernel.pipeline.dispatch(gpu, &mut commands, &parameters, storage, [count.div_ceil(WORKGROUP), 1])?;
            if (window + 1) % WINDOWS_AT_ONCE == 0 {
                gpu.0.queue.submit([core::mem::replace(&mut commands, gpu.encoder()).finish()]);
                gpu.poll(wgpu::PollType::wait_indefinitely())?;
            }
        }
        for ((port, rows), adder) in sums.into_iter().zip(&kernel.adders).filter(|((_, rows), _)| !rows.is_empty()) {
            adder.add(gpu, &mut commands, (scratch, threads), rows, self.buffers[port].1)?;
        }
        gpu.finish(commands, &status, |status| {
            // Each fault has the complement of its first item.
            let failed = status[STATUS..].iter().zip(&kernel.faults).filter(|(item, _)| **item != 0);
            match failed.min_by_key(|(item, _)| !**item) {
                _ if status[CUT_SHORT] != 0 => Err(Error::Fault(format!("`{}` stopped a long loop early", gpu.name()))),
                Some((item, fault)) => Err(Error::Fault(format!("{fault}, for item {}", !item))),
                None => Ok(status[0] as usize),
            }
        })?
    }
}
