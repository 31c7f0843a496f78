//! Batches on the processor: blocks of items in vector lanes, and parts of the batch on threads.
//!
//! # Safety argument
//! A [`Batch`] borrows every slice that it has a pointer to, and checks their lengths before it runs. It reads and
//! writes them only at the numbers of their form. Each part writes the elements of its own items.

mod lanes;
mod machine;
mod prefetch;
mod schedule;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;
use std::collections::HashMap;
use std::sync::{LazyLock, PoisonError, RwLock};

use machine::{Machine, Memory};
use schedule::Schedule;

use super::ir::{Target, Ty};
use super::operators::{Entry, compile};
use super::packing::Elements;
use super::ports::{Operator, Port, Ports, Role, Sharing};
use crate::tangent::Differentiable;
use crate::tangent::form::Form;

/// The fewest items in a part. Parts depend only on the arguments, so sums do not depend on the number of threads.
const PART: usize = 8192;
/// About how many words of sums may wait to be added up.
const WAITING_WORDS: usize = 1 << 22;

type Schedules = HashMap<(TypeId, Operator), Arc<Schedule>>;

static SCHEDULES: LazyLock<RwLock<Schedules>> = LazyLock::new(RwLock::default);

/// One call of a `batch_` function.
pub struct Batch<'a> {
    entry: Entry,
    operator: Operator,
    table: lanes::Table,
    ports: Ports,
    slices: Vec<Elements>,
    borrows: PhantomData<&'a mut ()>,
}

impl<'a> Batch<'a> {
    /// `VECTOR` allows vector math.
    #[inline]
    pub fn new<const VECTOR: bool>(entry: Entry, operator: Operator) -> Self {
        let (table, ports) = (lanes::table::<VECTOR>(), Ports::default());
        Self { entry, operator, table, ports, slices: Vec::new(), borrows: PhantomData }
    }

    /// Adds a parameter, a tangent or the seeds.
    #[inline]
    pub fn read<T: Differentiable>(&mut self, name: &'static str, sharing: Sharing, role: Role, elements: &'a [T]) {
        assert!(role != Role::Result);
        self.ports.0.push(Port { name, form: const { &T::FORM }, sharing, role, len: elements.len() });
        self.slices.push(Elements::of(elements));
    }

    /// Adds a result.
    #[inline]
    pub fn write<T: Differentiable>(&mut self, name: &'static str, sharing: Sharing, elements: &'a mut [T]) {
        self.ports.0.push(Port { name, form: const { &T::FORM }, sharing, role: Role::Result, len: elements.len() });
        self.slices.push(Elements::of(&raw mut *elements));
    }

    /// The length of a result that has an element, or for a Jacobian all columns, for each item.
    pub fn result_len(&self) -> usize {
        self.ports.items().saturating_mul(self.per_item())
    }

    fn per_item(&self) -> usize {
        self.ports.per_item(self.operator)
    }

    /// Overwrites the results.
    #[track_caller]
    pub fn run(self) {
        if let Err(message) = self.try_run() {
            panic!("{message}");
        }
    }

    fn schedule(&self) -> Result<Arc<Schedule>, String> {
        let key = (self.entry.identity, self.operator);
        if let Some(known) = SCHEDULES.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(known.clone());
        }
        let program = compile(self.entry, self.operator, &self.ports, Target::Cpu)?;
        let schedule = Arc::new(Schedule::new(&program, &self.ports, self.table));
        SCHEDULES.write().unwrap_or_else(PoisonError::into_inner).insert(key, schedule.clone());
        Ok(schedule)
    }

    fn try_run(&self) -> Result<(), String> {
        self.ports.check(self.per_item())?;
        let schedule = self.schedule()?;
        let sums = self.ports.sums(Target::Cpu);
        let memory = self.ports.0.iter().zip(&self.slices).map(|(port, elements)| {
            let (is_shared, is_result) = (port.sharing != Sharing::Each, port.role == Role::Result);
            // SAFETY: see the module's argument.
            let packed = if is_shared && !is_result { unsafe { elements.pack(Target::Cpu) } } else { None };
            let (Elements { start, size, len, .. }, packed) = (*elements, packed.unwrap_or_default());
            Memory {
                start,
                size,
                len,
                is_shared,
                per_item: if is_result { self.per_item() } else { 1 },
                packed,
                sums: 0..0,
            }
        });
        let mut memory: Vec<Memory> = memory.collect();
        sums.iter().for_each(|(port, words)| memory[*port].sums = words.clone());
        let words = sums.last().map_or(0, |(_, words)| words.end);

        let (items, part) = (self.ports.items(), PART.max(words.next_multiple_of(PART)));
        let (parts, mut totals) = (items.div_ceil(part), vec![0.0; words]);
        let wave = (WAITING_WORDS / words.max(1)).max(threads());
        for first in (0..parts).step_by(wave) {
            let run = |machine: &mut Machine, at: usize| machine.run(at * part..items.min((at + 1) * part), words);
            for sums in each_part(first..parts.min(first + wave), || Machine::new(&schedule, &memory), run) {
                totals.iter_mut().zip(sums?).for_each(|(total, sum)| *total += sum);
            }
        }
        for (port, words) in sums {
            let elements = self.slices[port];
            // SAFETY: see the module's argument.
            unsafe { elements.unpack(Target::Cpu, &rounded(elements.form, &totals[words])) };
        }
        Ok(())
    }
}

/// The words of a gradient with this form. `sums` has each number at its first word.
fn rounded(form: &Form, sums: &[f64]) -> Vec<u32> {
    let (leaves, mut words) = (form.leaves(), Vec::with_capacity(sums.len()));
    for leaf in leaves.iter().cycle() {
        match (sums.get(words.len()), leaf.ty) {
            (None, _) => break,
            (Some(&sum), Ty::F32) => words.push((sum as f32).to_bits()),
            (Some(sum), _) => words.extend([sum.to_bits() as u32, (sum.to_bits() >> 32) as u32]),
        }
    }
    words
}

fn threads() -> usize {
    #[cfg(feature = "rayon")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "rayon"))]
    1
}

/// The results of `run` for all `parts`, in their order.
fn each_part<'a, R: Send>(
    parts: core::ops::Range<usize>,
    new: impl Fn() -> Machine<'a> + Send + Sync,
    run: impl Fn(&mut Machine<'a>, usize) -> R + Send + Sync,
) -> Vec<R> {
    #[cfg(feature = "rayon")]
    if parts.len() > 1 && threads() > 1 {
        use rayon::prelude::*;
        return parts.into_par_iter().map_init(new, run).collect();
    }
    let mut machine = new();
    parts.map(|part| run(&mut machine, part)).collect()
}
