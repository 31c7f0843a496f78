//! The dispatches of one call.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Error;
use super::device::Device;
use super::kernel::Kernel;
use super::pipeline::begin;
use super::shader::Window;
use super::sums::Slots;
use super::windows::{self, ALIGNMENT, Budget};
use crate::kernel::ir::Target;
use crate::kernel::ports::{Ports, Sharing};

/// The host waits after so many windows of a call, which bounds the memory for their commands.
const WINDOWS_AT_ONCE: usize = 256;

/// What the calls on a device use in turn.
pub(super) struct Workspace {
    pub(super) status: wgpu::Buffer,
    stacks: Option<wgpu::Buffer>,
    /// All zero between calls.
    accumulators: Option<wgpu::Buffer>,
    /// Whether any dispatch since the status was cleared could outgrow its budget.
    pub(super) may_halt: bool,
    /// The number of the last dispatch, from one since the status was cleared.
    serial: usize,
    pub(super) dispatches: u64,
}

impl Workspace {
    pub(super) fn new(status: wgpu::Buffer) -> Workspace {
        Workspace { status, stacks: None, accumulators: None, may_halt: false, serial: 0, dispatches: 0 }
    }

    /// Goes with clearing the status.
    pub(super) fn restart(&mut self) {
        (self.may_halt, self.serial) = (false, 0);
    }

    /// Drops what a failed call may have spoilt.
    pub(super) fn release(&mut self) {
        (self.stacks, self.accumulators) = (None, None);
    }
}

pub(super) struct Call {
    pub(super) kernel: Arc<Kernel>,
    ports: Ports,
    /// The elements of a result for each item.
    per_item: usize,
    /// One for each port.
    buffers: Vec<wgpu::Buffer>,
    /// What its last run gave each item.
    budget: Budget,
}

impl Call {
    pub(super) fn new(kernel: Arc<Kernel>, ports: Ports, per_item: usize, buffers: Vec<wgpu::Buffer>) -> Call {
        Call { kernel, ports, per_item, buffers, budget: Budget::default() }
    }

    /// Prepares another run, after one in which an item had `used` more than its budget.
    pub(super) fn grow(&mut self, device: &Device, used: Budget) {
        self.budget = self.budget.grown(device, used);
        self.kernel.learn(device, self.budget);
    }

    /// Runs it, with its report at this word of the status.
    pub(super) fn submit(&mut self, device: &Device, workspace: &mut Workspace, report: usize) -> Result<(), Error> {
        let (kernel, ports, items) = (&*self.kernel, &self.ports, self.ports.items());
        self.budget = self.budget.max(kernel.budget(device, items));
        let threads = windows::threads(device, ports, self.per_item, kernel, self.budget)?;
        let Workspace { status, stacks, accumulators, may_halt, serial, dispatches } = workspace;
        let stacks = kernel.has_stack.then(|| device.at_least(threads * self.budget.depth, stacks)).transpose()?;

        for slots in Slots::of(device, kernel.sums.as_ref(), ports) {
            let sums = kernel.sums.as_ref().map(|sums| Ok((sums, device.at_least(sums.words(slots), accumulators)?)));
            let sums = sums.transpose()?;
            for (window, first) in (0..items.max(1)).step_by(threads).enumerate() {
                // A watchdog times a submission as a whole.
                let (count, mut commands) = (threads.min(items - first), device.encoder());
                let mut pass = begin(&mut commands);
                if count > 0 {
                    (*serial, *dispatches) = (*serial + 1, *dispatches + 1);
                    let (per_item, budget, serial) = (self.per_item, self.budget, *serial);
                    let window =
                        Window { first, count, threads, per_item, budget, report, serial, may_halt: *may_halt, slots };
                    let own = [Some(status.slice(..)), stacks, sums.map(|(_, accumulators)| accumulators)];
                    let bound = kernel.bound.iter().map(|&port| self.slice(port, first, count));
                    let storage: Vec<_> = own.into_iter().flatten().chain(bound).collect();
                    let groups = count.div_ceil(kernel.workgroup);
                    kernel.pipeline.dispatch(device, &mut pass, &window.words(ports), &storage, groups);
                    *may_halt |= kernel.has_loops;
                }
                if let Some((sums, accumulators)) = sums.filter(|_| first + count == items) {
                    sums.finish(device, &mut pass, slots, [status.slice(..), accumulators], ports, &self.buffers);
                }
                drop(pass);
                device.submit(commands);
                if (window + 1) % WINDOWS_AT_ONCE == 0 {
                    device.wait()?;
                }
            }
        }
        Ok(())
    }

    /// What a window of items sees of a port.
    fn slice(&self, port: usize, first: usize, count: usize) -> wgpu::BufferSlice<'_> {
        let (buffer, port) = (&self.buffers[port], &self.ports.0[port]);
        let bytes = 4 * port.words_per_item(Target::Gpu, self.per_item) as u64;
        match port.sharing {
            Sharing::Each if bytes > 0 => {
                buffer.slice((first - first % ALIGNMENT) as u64 * bytes..(first + count) as u64 * bytes)
            }
            _ => buffer.slice(..),
        }
    }
}
