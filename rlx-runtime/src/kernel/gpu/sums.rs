//! Adds up the shared gradients of all threads. There are no atomics, so the order of a sum is fixed.
//!
//! Scratch memory has a row for each word of a gradient and a column for each thread. A pass folds every row to a
//! fraction of its length, and the last one writes the totals.

use alloc::vec::Vec;

use super::pipeline::{Pipeline, WORKGROUP};
use super::{Error, Gpu};
use crate::kernel::ir::Target;
use crate::tangent::form::{Form, Ty};

/// How many columns a pass folds into one.
const FOLD: usize = 32;

pub(super) struct Adder {
    pipeline: Pipeline,
    /// For each word of an element, the words of the number that starts there, if one does.
    widths: wgpu::Buffer,
    words: usize,
}

impl Adder {
    /// For a gradient whose elements have this form.
    pub(super) fn new(gpu: &Gpu, form: &Form) -> Result<Adder, Error> {
        let leaves = form.leaves();
        let widths = leaves.iter().flat_map(|leaf| if leaf.ty == Ty::F64 { &[2, 0][..] } else { &[1] });
        let words: Vec<u32> = widths.copied().collect();
        let lines = include_str!("sums.wgsl").lines().filter(|line| words.contains(&2) || !line.contains("f64"));
        let pipeline = Pipeline::new(gpu, lines.collect::<Vec<_>>().join("\n"), &[false, true, true])?;
        let widths = gpu.storage(words.len())?;
        gpu.fill(&widths, &words);
        Ok(Adder { pipeline, widths, words: form.extent(Target::Gpu)[0] })
    }

    /// Adds up these rows of `scratch`, which has `threads` columns.
    pub(super) fn add(
        &self,
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        (scratch, threads): (wgpu::BufferSlice<'_>, usize),
        rows: core::ops::Range<usize>,
        totals: &wgpu::Buffer,
    ) -> Result<(), Error> {
        let mut columns = threads;
        loop {
            let folded = columns.div_ceil(FOLD);
            let groups = (rows.len() * folded).div_ceil(WORKGROUP);
            let across = groups.min(gpu.0.limits.max_compute_workgroups_per_dimension as usize);
            let parameters = [rows.start, rows.len(), self.words, threads, columns, folded].map(|it| it as u32);
            let storage = [self.widths.slice(..), scratch, totals.slice(..)];
            self.pipeline.dispatch(gpu, commands, &parameters, storage, [across, groups.div_ceil(across)])?;
            if folded == 1 {
                return Ok(());
            }
            columns = folded;
        }
    }
}
