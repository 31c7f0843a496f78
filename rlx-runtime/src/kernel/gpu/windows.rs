//! Splits a batch into windows of items that one dispatch can bind, run and give scratch memory.

use alloc::format;

use super::Error;
use super::pipeline::WORKGROUP;
use crate::kernel::ir::Target;
use crate::kernel::ports::{Ports, Sharing};

/// The words of scratch memory that a window may have, unless a single item needs more.
const SCRATCH: usize = 64 << 20;
/// With scratch memory, more threads than this only add to the traffic.
const THREADS_WITH_SCRATCH: usize = 1 << 18;

/// The items of one window. It is a multiple of a workgroup, a fraction of one, or the whole batch.
///
/// Each has a thread, with `sums` and `depth` words of scratch memory. A result has `per_item` elements for each.
pub(super) fn threads(
    limits: &wgpu::Limits,
    ports: &Ports,
    per_item: usize,
    sums: usize,
    depth: usize,
) -> Result<usize, Error> {
    let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into());
    let (binding, items) = (bytes as usize / 4, ports.items().max(1));
    let too_large = |what: &str, words: usize| {
        Error::OutOfMemory(format!("{what} needs {} bytes at once, and this device can bind {bytes}", 4 * words as u64))
    };
    let mut most = WORKGROUP * limits.max_compute_workgroups_per_dimension as usize;
    for port in &ports.0 {
        let words = port.words_per_item(Target::Gpu, per_item);
        let least = if port.sharing == Sharing::Each { items.min(WORKGROUP) } else { port.len };
        if least.saturating_mul(words) > binding {
            return Err(too_large(&format!("`{}`", port.name), least.saturating_mul(words)));
        } else if port.sharing == Sharing::Each {
            most = most.min(binding / words.max(1));
        }
    }
    match sums.saturating_add(depth) {
        0 => {}
        words if words > binding => return Err(too_large("what one item saves in its loops and sums", words)),
        words => most = most.min(THREADS_WITH_SCRATCH).min((SCRATCH.min(binding) / words).max(1)),
    }
    Ok(match most {
        _ if most >= items => items,
        WORKGROUP.. => most - most % WORKGROUP,
        _ => 1 << most.ilog2(),
    })
}
