//! Runs a schedule on one block of items after another.
//!
//! Lanes past the last item repeat it, so they take no path of their own, and nothing of them is written or summed.
//!
//! # Safety argument
//! Rows lie within the registers, start at multiples of 64 bytes, and are used with their own type. For the ports, see
//! the parent module.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;
use core::slice;

use super::lanes::{GROUP, Row, Total};
use super::prefetch::Prefetcher;
use super::schedule::{Action, Schedule, Step, size};
use crate::kernel::ir::Ty;

/// The data of a port.
pub(super) struct Memory {
    pub(super) start: *mut u8,
    pub(super) size: usize,
    pub(super) len: usize,
    pub(super) is_shared: bool,
    pub(super) per_item: usize,
    /// The words of a shared argument.
    pub(super) packed: Vec<u32>,
    /// Where the words of a shared gradient are among all sums.
    pub(super) sums: Range<usize>,
}

// SAFETY: ports hold only numbers, and threads write to different elements.
unsafe impl Sync for Memory {}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[allow(dead_code)] [u8; 64]);

pub(super) struct Machine<'a> {
    schedule: &'a Schedule,
    memory: &'a [Memory],
    registers: Vec<Line>,
    stack: Vec<u8>,
    /// In `f64`, whatever their type.
    sums: Vec<f64>,
    /// The items of the current block.
    items: Range<usize>,
    prefetcher: Prefetcher,
}

/// Evaluates `$body` with `$name` as an unsigned type of the size of `$ty`.
macro_rules! sized {
    ($ty:expr, $name:ident => $body:expr) => {
        match size($ty) {
            1 => {
                type $name = u8;
                $body
            }
            4 => {
                type $name = u32;
                $body
            }
            _ => {
                type $name = u64;
                $body
            }
        }
    };
}

impl<'a> Machine<'a> {
    pub(super) fn new(schedule: &'a Schedule, memory: &'a [Memory]) -> Self {
        let registers = vec![Line([0; 64]); schedule.bytes.div_ceil(64)];
        let arrays = memory
            .iter()
            .filter(|port| !port.is_shared)
            .map(|port| (port.start.cast_const(), port.size * port.per_item));
        let prefetcher = Prefetcher::new(arrays, GROUP * schedule.groups, schedule.steps.len());
        let mut machine =
            Self { schedule, memory, registers, stack: Vec::new(), sums: Vec::new(), items: 0..1, prefetcher };
        machine.execute(&schedule.setup).expect("the setup has no checks");
        machine
    }

    /// Returns the sums of `items`, which have `words` in all.
    pub(super) fn run(&mut self, items: Range<usize>, words: usize) -> Result<Vec<f64>, String> {
        let block = GROUP * self.schedule.groups;
        self.sums = vec![0.0; words];
        for first in items.clone().step_by(block) {
            self.items = first..items.end.min(first + block);
            self.stack.clear();
            self.prefetcher.aim(self.items.end);
            self.execute(&self.schedule.steps)?;
        }
        Ok(core::mem::take(&mut self.sums))
    }

    fn groups(&self, row: Row) -> usize {
        if row.stride == 0 { 1 } else { self.items.len().div_ceil(GROUP) }
    }

    /// The lanes of `row`. Callers keep those of a result apart from any others.
    fn lanes<'r, T>(&mut self, row: Row) -> &'r mut [T] {
        // SAFETY: see the module's argument.
        unsafe {
            slice::from_raw_parts_mut(
                self.registers.as_mut_ptr().cast::<u8>().add(row.start).cast(),
                GROUP * self.groups(row),
            )
        }
    }

    /// The lanes of an operand.
    fn view<'r, T>(&self, row: Row) -> &'r [T] {
        // SAFETY: see the module's argument.
        unsafe {
            slice::from_raw_parts(self.registers.as_ptr().cast::<u8>().add(row.start).cast(), GROUP * self.groups(row))
        }
    }

    fn any(&self, mask: Row) -> bool {
        self.view::<u8>(mask).iter().fold(0, |all, lane| all | lane) != 0
    }

    fn execute(&mut self, steps: &[Step]) -> Result<(), String> {
        let mut next = 0;
        while let Some(Step { action, ty, rows }) = steps.get(next) {
            let ([result, first, ..], ty) = (*rows, *ty);
            next += 1;
            self.prefetcher.step();
            match *action {
                // SAFETY: see the module's argument.
                Action::Compute(run) => unsafe { run(self.registers.as_mut_ptr().cast(), rows, self.groups(result)) },
                Action::Fill(bits) => sized!(ty, T => self.lanes(result).fill(bits as T)),
                Action::Length(port) => sized!(ty, T => self.lanes(result).fill(self.memory[port].len as T)),
                Action::Copy => {
                    let (to, from) = (self.bytes(result, ty), self.bytes(first, ty));
                    to.chunks_exact_mut(from.len()).for_each(|to| to.copy_from_slice(from));
                }
                Action::Item(port, leaf) => sized!(ty, T => self.load::<T>(result, &self.memory[port], leaf.offset)),
                Action::Store(port, leaf) => sized!(ty, T => self.store::<T>(rows, &self.memory[port], leaf.offset)),
                Action::Read(port) => {
                    let (packed, addresses) = (&self.memory[port].packed, self.view::<u32>(first));
                    let word = |at: usize| packed.get(at).map_or(0, |&word| u64::from(word));
                    let read = |at: u32| word(at as usize) | word((at as usize).wrapping_add(1)) << 32;
                    sized!(ty, T => match self.lanes::<T>(result) {
                        lanes if first.stride == 0 => lanes.fill(read(addresses[0]) as T),
                        lanes => lanes.iter_mut().zip(addresses).for_each(|(lane, &at)| *lane = read(at) as T),
                    });
                }
                Action::Push => {
                    let bytes = self.bytes(first, ty);
                    self.stack.extend_from_slice(if first.stride == 0 { &bytes[..size(ty)] } else { bytes });
                }
                Action::Pop => {
                    let bytes = self.bytes(result, ty);
                    let start = self.stack.len() - if result.stride == 0 { size(ty) } else { bytes.len() };
                    bytes
                        .chunks_exact_mut(self.stack.len() - start)
                        .for_each(|to| to.copy_from_slice(&self.stack[start..]));
                    self.stack.truncate(start);
                }
                Action::Accumulate(port) if ty == Ty::F32 => self.accumulate(rows, port, self.schedule.table.totals.0),
                Action::Accumulate(port) => self.accumulate(rows, port, self.schedule.table.totals.1),
                Action::Check(fault) if self.any(first) => {
                    let lane = self.view::<u8>(first).iter().position(|&failed| failed != 0).unwrap_or(0);
                    return Err(format!("{}, for item {}", self.schedule.faults[fault], self.items.start + lane));
                }
                Action::Leave(target) if !self.any(first) => next = target,
                Action::Jump(target) => next = target,
                Action::Check(_) | Action::Leave(_) => {}
            }
        }
        Ok(())
    }

    fn bytes<'r>(&mut self, row: Row, ty: Ty) -> &'r mut [u8] {
        let len = GROUP * self.groups(row) * size(ty);
        // SAFETY: see the module's argument.
        unsafe { slice::from_raw_parts_mut(self.registers.as_mut_ptr().cast::<u8>().add(row.start), len) }
    }

    fn load<T: Copy>(&mut self, row: Row, port: &Memory, offset: usize) {
        let (own, rest) = self.lanes::<T>(row).split_at_mut(self.items.len());
        // SAFETY: the port has an element for each item.
        unsafe {
            let first = port.start.add(self.items.start * port.size + offset);
            if port.size == size_of::<T>() {
                first.copy_to_nonoverlapping(own.as_mut_ptr().cast(), size_of_val(own));
            } else {
                own.iter_mut()
                    .enumerate()
                    .for_each(|(at, lane)| *lane = first.add(at * port.size).cast::<T>().read_unaligned());
            }
        }
        rest.fill(own[own.len() - 1]);
    }

    fn store<T: Copy>(&mut self, &[_, value, column, mask]: &[Row; 4], port: &Memory, offset: usize) {
        let (lanes, column, stride) =
            (self.view::<T>(value), self.view::<u32>(column)[0] as usize, port.size * port.per_item);
        if self.view::<u8>(mask)[0] == 0 || column >= port.per_item {
            return;
        }
        // SAFETY: the port has `per_item` elements for each item.
        unsafe {
            let first = port.start.add(self.items.start * stride + column * port.size + offset);
            let write = |at: usize, lane: T| first.add(at * stride).cast::<T>().write_unaligned(lane);
            match value.stride {
                0 => (0..self.items.len()).for_each(|at| write(at, lanes[0])),
                _ if stride == size_of::<T>() => {
                    first.copy_from_nonoverlapping(lanes.as_ptr().cast(), self.items.len() * stride)
                }
                _ => lanes[..self.items.len()].iter().enumerate().for_each(|(at, &lane)| write(at, lane)),
            }
        }
    }

    fn accumulate<T: Copy + Into<f64>>(&mut self, &[_, value, word, mask]: &[Row; 4], port: usize, total: Total<T>) {
        let (values, words, masks) = (self.view::<T>(value), self.view::<u32>(word), self.view::<u8>(mask));
        let (sums, items) = (&mut self.sums[self.memory[port].sums.clone()], self.items.len());
        if word.stride == 0 && value.stride != 0 {
            // SAFETY: the table is that of this processor.
            let total = unsafe { total(&values[..items], masks) };
            return sums.get_mut(words[0] as usize).into_iter().for_each(|sum| *sum += total);
        }
        let lane = |row: Row, item: usize| if row.stride == 0 { 0 } else { item };
        for item in (0..items).filter(|&item| masks[lane(mask, item)] != 0) {
            if let Some(sum) = sums.get_mut(words[lane(word, item)] as usize) {
                *sum += values[lane(value, item)].into();
            }
        }
    }
}
