//! The accumulators of a kernel's shared gradients, and the shaders that use them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::math::for_precision;
use super::{LARGE_WORKGROUP, fill, with_header};
use crate::kernel::gpu::windows::ALIGNMENT;
use crate::kernel::ir::{Target, Ty};
use crate::kernel::ports::Ports;
use crate::tangent::form::Form;

/// The sums that a workgroup collects between barriers.
pub(super) const TILE_ROWS: usize = 16;

#[derive(Clone, Copy)]
pub(in crate::kernel::gpu) struct Format {
    /// The widest precision of any gradient.
    pub(super) ty: Ty,
    /// The words of a gradient for each slot.
    pub(in crate::kernel::gpu) stride: usize,
}

impl Format {
    /// `None` if nothing is summed.
    pub(in crate::kernel::gpu) fn of(ports: &Ports) -> Option<Format> {
        let leaves = ports.sums(Target::Gpu).into_iter().flat_map(|(port, _)| ports.0[port].form.leaves());
        let widths: Vec<usize> = leaves.map(|leaf| Target::Gpu.words(leaf.ty)).collect();
        Some(Format { ty: if widths.contains(&2) { Ty::F64 } else { Ty::F32 }, stride: *widths.iter().min()? })
    }

    /// The words of an accumulator: digits of 30 bits from the least subnormal number to beyond the largest, and flags.
    pub(in crate::kernel::gpu) fn words(self) -> usize {
        if self.ty == Ty::F32 { 11 } else { 72 }
    }

    fn filled(self, source: &str, values: &[(&str, String)]) -> String {
        let own = [("DIGITS", format!("{}u", self.words() - 1)), ("WORKGROUP", format!("{LARGE_WORKGROUP}"))];
        for_precision(self.ty, &fill(&fill(source, values), &own))
    }

    /// What a kernel needs to add terms, with the accumulators at this binding.
    pub(super) fn terms(self, binding: usize) -> String {
        let values = [
            ("BINDING", format!("{binding}")),
            ("ROWS", format!("{TILE_ROWS}u")),
            ("COLUMNS", format!("{ALIGNMENT}u")),
            ("ROW_SUM", pairwise_sum(0, ALIGNMENT)),
        ];
        self.filled(concat!(include_str!("accumulators.wgsl"), include_str!("terms.wgsl")), &values)
    }

    pub(in crate::kernel::gpu) fn merge(self) -> String {
        self.filled(concat!(include_str!("accumulators.wgsl"), include_str!("merge.wgsl")), &[("BINDING", "0".into())])
    }

    /// For a gradient whose elements have this form.
    pub(in crate::kernel::gpu) fn totals(self, form: &Form) -> String {
        let single = if self.ty == Ty::F32 { "bits" } else { "bitcast<u32>(f32(bitcast<f64>(bits)))" };
        let double = |word| format!("totals[{word}] = u32(bits); totals[{word} + 1u] = u32(bits >> 32u);");
        let store = match (self.ty, self.stride) {
            (Ty::F32, _) => format!("totals[slot] = {single};"),
            (_, 2) => double("2u * slot"),
            _ => {
                // Each word has a slot. The second word of a double has no number of its own.
                let leaves = form.leaves();
                let widths = leaves.iter().map(|leaf| if leaf.ty == Ty::F64 { "2, 0, " } else { "1, " });
                let (widths, words) = (widths.collect::<String>(), form.extent(Target::Gpu)[0].max(1));
                let cases = format!("case 1: {{ totals[slot] = {single}; }} case 2: {{ {} }}", double("slot"));
                format!("var widths = array({widths}0); switch widths[slot % {words}u] {{ {cases} default: {{}} }}")
            }
        };
        // Without a loop, the loads overlap.
        let words = (0..self.words()).map(|at| format!("accumulators[start + {at}u * part.slots], ")).collect();
        with_header(&[self.ty], self.filled(include_str!("totals.wgsl"), &[("STORE", store), ("WORDS", words)]))
    }
}

fn pairwise_sum(first: usize, len: usize) -> String {
    match len {
        1 => format!("tile[row + {first}u]"),
        _ => format!("({} + {})", pairwise_sum(first, len / 2), pairwise_sum(first + len / 2, len - len / 2)),
    }
}
