//! The parameters of a kernel's dispatch.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::kernel::gpu::sums::Slots;
use crate::kernel::gpu::windows::Budget;
use crate::kernel::ports::{Ports, Role, Sharing};

/// The `Window` of `kernel.wgsl`, which explains it.
#[derive(Default)]
pub(in crate::kernel::gpu) struct Window {
    pub(in crate::kernel::gpu) first: usize,
    pub(in crate::kernel::gpu) count: usize,
    pub(in crate::kernel::gpu) threads: usize,
    pub(in crate::kernel::gpu) per_item: usize,
    pub(in crate::kernel::gpu) budget: Budget,
    pub(in crate::kernel::gpu) report: usize,
    pub(in crate::kernel::gpu) serial: usize,
    pub(in crate::kernel::gpu) may_halt: bool,
    pub(in crate::kernel::gpu) slots: Slots,
}

impl Window {
    pub(in crate::kernel::gpu) fn words(&self, ports: &Ports) -> Vec<u32> {
        let Window { first, count, threads, per_item, budget, report, serial, may_halt, slots } = *self;
        let own = [0, first, count, threads, per_item, budget.depth, budget.work, report, serial, may_halt.into()];
        let lengths = slices(ports).map(|port| ports.0[port].len);
        let all = own.into_iter().chain([slots.first, slots.count, slots.copies]).chain(lengths);
        all.map(|word| word as u32).collect()
    }
}

/// The parameters that are shared slices.
fn slices(ports: &Ports) -> impl Iterator<Item = usize> {
    (0..ports.0.len())
        .filter(|&at| ports.0[at].sharing == Sharing::Slice && matches!(ports.0[at].role, Role::Constant | Role::Input))
}

pub(super) fn length_fields(ports: &Ports) -> String {
    slices(ports).map(|port| format!("len{port}: u32, ")).collect()
}

/// The number of elements in a shared parameter or gradient.
pub(super) fn length(ports: &Ports, port: usize) -> String {
    if ports.0[port].sharing != Sharing::Slice {
        return "1u".into();
    }
    // The gradients are the last ports, in the order of their inputs.
    let later = (ports.0[port].role == Role::Result).then(|| ports.0.len() - 1 - port);
    let inputs: Vec<usize> = ports.inputs().map(|(at, _)| at).collect();
    format!("window.len{}", later.map_or(port, |later| inputs[inputs.len() - 1 - later]))
}
