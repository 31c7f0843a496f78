//! Splits a batch into windows of items that one dispatch can bind, give stacks, and finish in good time.

use alloc::format;

use super::Error;
use super::device::Device;
use super::kernel::Kernel;
use crate::kernel::ir::Target;
use crate::kernel::ports::{Ports, Sharing};

/// A multiple of so many items is aligned for a binding. It is also the smallest workgroup.
pub(super) const ALIGNMENT: usize = 64;
/// The words of stack that a window may have, unless a single item needs more.
const STACKS: usize = 64 << 20;
/// Fewer items than this finish no sooner.
const FEWEST_FOR_TIME: usize = 256;
/// A shader stops counting here, so this much is no limit.
pub(super) const ENDLESS: usize = 1 << 31;

/// What one item may use in its loops.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    /// In words of stack.
    pub(super) depth: usize,
    /// In the units of [`super::shader::cost`].
    pub(super) work: usize,
}

/// The work of one dispatch. It is meant to take the slowest adapter of its kind well under a watchdog's two seconds.
fn most_work(device: &Device) -> u64 {
    match device.info.device_type {
        wgpu::DeviceType::DiscreteGpu => 1 << 37,
        wgpu::DeviceType::Cpu => 1 << 30,
        _ => 1 << 34,
    }
}

impl Budget {
    pub(super) fn max(self, other: Budget) -> Budget {
        Budget { depth: self.depth.max(other.depth), work: self.work.max(other.work) }
    }

    /// The work that each of these items can have at no cost, since one dispatch has room for it. An item that has
    /// failed may spin for that long.
    pub(super) fn spare_work(device: &Device, items: usize) -> usize {
        (most_work(device) / 2 / items.max(1) as u64).min(1 << 24) as usize
    }

    /// The deepest stack that leaves room for a workgroup. A margin must not break one up, as that regroups its sums.
    pub(super) fn spare_depth(device: &Device) -> usize {
        STACKS.min(device.binding()) / ALIGNMENT
    }

    /// A larger one, after an item had `used` more. Others may need more still.
    pub(super) fn grown(self, device: &Device, used: Budget) -> Budget {
        let deeper = used.depth.max((2 * self.depth).min(Self::spare_depth(device)));
        Budget {
            depth: if used.depth > self.depth { deeper } else { self.depth },
            work: if used.work > self.work { used.work.saturating_mul(8).min(ENDLESS) } else { self.work },
        }
    }
}

/// The items of one window. It is a multiple of [`ALIGNMENT`], a fraction of that, or the whole batch.
///
/// A result has `per_item` elements for each.
pub(super) fn threads(
    device: &Device,
    ports: &Ports,
    per_item: usize,
    kernel: &Kernel,
    budget: Budget,
) -> Result<usize, Error> {
    let (binding, items) = (device.binding(), ports.items().max(1));
    let too_large = |what: &str, words: usize| {
        let [needed, bytes] = [words, binding].map(Device::size);
        Error::OutOfMemory(format!("{what} needs {needed} bytes at once, and this device can bind {bytes}"))
    };
    let in_time = most_work(device) / (kernel.cost as u64 + budget.work as u64).max(1);
    let mut most = kernel.workgroup.saturating_mul(device.limits.max_compute_workgroups_per_dimension as usize);
    most = most.min(usize::try_from(in_time).unwrap_or(usize::MAX).max(FEWEST_FOR_TIME));
    for port in &ports.0 {
        let words = port.words_per_item(Target::Gpu, per_item);
        let least = if port.sharing == Sharing::Each { items.min(ALIGNMENT) } else { port.len };
        if least.saturating_mul(words) > binding {
            return Err(too_large(&format!("`{}`", port.name), least.saturating_mul(words)));
        } else if port.sharing == Sharing::Each {
            most = most.min(binding / words.max(1));
        }
    }
    match budget.depth {
        0 => {}
        words if words > binding => return Err(too_large("what one item saves in its loops", words)),
        words => most = most.min((STACKS.min(binding) / words).max(1)),
    }
    Ok(match most {
        _ if most >= items => items,
        ALIGNMENT.. => most - most % ALIGNMENT,
        _ => 1 << most.ilog2(),
    })
}
