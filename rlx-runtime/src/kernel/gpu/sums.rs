//! The gradients of shared parameters, which are sums over all items.
//!
//! Each number has a slot with an accumulator: an integer that is long enough for every float, after Kulisch. Threads add
//! to it with atomics. That is exact, so the total does not depend on their order, and it is rounded at the end.

use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;

use super::Error;
use super::device::Device;
use super::pipeline::Pipeline;
use super::shader::{Format, LARGE_WORKGROUP};
use crate::kernel::ir::Target;
use crate::kernel::ports::Ports;

/// The words of all accumulators. For more slots, the batch runs several times.
const MOST_WORDS: usize = 128 << 20;
/// Few accumulators come in copies, so that threads do not wait for each other.
const MOST_COPIES: usize = 64;
const MOST_COPIED_WORDS: usize = 1 << 18;

/// Those that one run of the batch adds up.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots {
    pub(super) first: usize,
    pub(super) count: usize,
    /// A power of two.
    pub(super) copies: usize,
}

impl Slots {
    /// At least one run.
    pub(super) fn of(device: &Device, sums: Option<&Sums>, ports: &Ports) -> impl Iterator<Item = Slots> + use<> {
        let (words, stride) = sums.map_or((1, 1), |sums| (sums.format.words(), sums.format.stride));
        let all = ports.sums(Target::Gpu).last().map_or(0, |(_, words)| words.end / stride);
        let threads = LARGE_WORKGROUP.saturating_mul(device.limits.max_compute_workgroups_per_dimension as usize);
        let most = (MOST_WORDS.min(device.binding()) / words).min(threads);
        let copied = MOST_COPIED_WORDS.min(device.binding()).min(threads);
        (0..all.max(1)).step_by(most).map(move |first| {
            let count = most.min(all - first);
            Slots { first, count, copies: 1 << (copied / (words * count).max(1)).clamp(1, MOST_COPIES).ilog2() }
        })
    }
}

/// The shaders that turn a kernel's accumulators into its gradients, and leave zeros.
pub(super) struct Sums {
    format: Format,
    merge: Pipeline,
    /// One for each gradient.
    totals: Vec<Pipeline>,
}

impl Sums {
    pub(super) fn new(
        device: &Device,
        format: Format,
        ports: &Ports,
        common: &mut HashMap<String, Pipeline>,
    ) -> Result<Sums, Error> {
        let mut compile = |source: String, writes: &[bool], parameters| {
            if !common.contains_key(&source) {
                common.insert(source.clone(), Pipeline::new(device, source.clone(), writes, parameters)?);
            }
            Ok(common[&source].clone())
        };
        let merge = compile(format.merge(), &[true], 2)?;
        let totals = ports.sums(Target::Gpu).into_iter();
        let totals = totals.map(|(port, _)| compile(format.totals(ports.0[port].form), &[false, true, true], 4));
        Ok(Sums { format, merge, totals: totals.collect::<Result<_, _>>()? })
    }

    pub(super) fn words(&self, slots: Slots) -> usize {
        slots.copies * slots.count * self.format.words()
    }

    /// Writes the totals of `slots` to the `buffers` of their ports.
    pub(super) fn finish(
        &self,
        device: &Device,
        pass: &mut wgpu::ComputePass<'_>,
        slots: Slots,
        [status, accumulators]: [wgpu::BufferSlice<'_>; 2],
        ports: &Ports,
        buffers: &[wgpu::Buffer],
    ) {
        let spare = self.words(slots) - self.words(slots) / slots.copies;
        if spare > 0 {
            let parameters = [slots.count, spare].map(|it| it as u32);
            self.merge.dispatch(device, pass, &parameters, &[accumulators], spare.div_ceil(LARGE_WORKGROUP));
        }
        for ((port, words), totals) in ports.sums(Target::Gpu).into_iter().zip(&self.totals) {
            let [start, end] = [words.start, words.end].map(|word| word / self.format.stride);
            let own = start.max(slots.first)..end.min(slots.first + slots.count);
            if !own.is_empty() {
                let parameters =
                    [slots.count, own.start - slots.first, own.start - start, own.len()].map(|it| it as u32);
                let storage = [status, accumulators, buffers[port].slice(..)];
                totals.dispatch(device, pass, &parameters, &storage, own.len().div_ceil(LARGE_WORKGROUP));
            }
        }
    }
}
