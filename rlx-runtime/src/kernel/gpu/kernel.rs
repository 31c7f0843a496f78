//! One operator of one function, compiled for a device.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use std::collections::HashMap;
use std::sync::Mutex;

use super::Error;
use super::device::{DOUBLES, Device, lock};
use super::pipeline::Pipeline;
use super::shader::{Format, Shader, Window};
use super::status::FIRST_FAULT;
use super::sums::Sums;
use super::windows::{Budget, ENDLESS};
use crate::kernel::ir::{Target, Ty};
use crate::kernel::operators::{Entry, compile};
use crate::kernel::ports::{Operator, Ports, Role};

const FIRST_DEPTH: usize = 64;

#[derive(Default)]
pub(super) struct Kernels {
    kernels: HashMap<(TypeId, Operator), Arc<Kernel>>,
    /// The shaders that many kernels have in common, by their source.
    common: HashMap<String, Pipeline>,
}

impl Kernels {
    pub(super) fn len(&self) -> usize {
        self.kernels.len()
    }

    pub(super) fn compile(
        &mut self,
        device: &Device,
        entry: Entry,
        operator: Operator,
        ports: &Ports,
    ) -> Result<Arc<Kernel>, Error> {
        let key = (entry.identity, operator);
        if !self.kernels.contains_key(&key) {
            let kernel = device.guarded(|| Kernel::new(device, entry, operator, ports, &mut self.common));
            self.kernels.insert(key, Arc::new(kernel.inspect_err(|_| self.common.clear())?));
        }
        Ok(Arc::clone(&self.kernels[&key]))
    }
}

pub(super) struct Kernel {
    pub(super) pipeline: Pipeline,
    pub(super) workgroup: usize,
    /// The ports that it binds, in order.
    pub(super) bound: Vec<usize>,
    pub(super) faults: Vec<String>,
    pub(super) sums: Option<Sums>,
    /// The work of an item outside its loops.
    pub(super) cost: usize,
    pub(super) has_loops: bool,
    pub(super) has_stack: bool,
    has_report: bool,
    /// What the items of recent calls needed, with a margin.
    expected: Mutex<Budget>,
}

impl Kernel {
    fn new(
        device: &Device,
        entry: Entry,
        operator: Operator,
        ports: &Ports,
        common: &mut HashMap<String, Pipeline>,
    ) -> Result<Kernel, Error> {
        let program = compile(entry, operator, ports, Target::Gpu).map_err(Error::Unsupported)?;
        let format = Format::of(ports);
        let Shader { source, workgroup, bound, faults, types, cost, has_loops, has_stack } =
            Shader::new(&program, ports, format, device.is_software());
        for ty in types {
            let (features, what) = match ty {
                Ty::F64 => (DOUBLES, "`f64`; use `f32`"),
                Ty::I64 | Ty::U64 => (wgpu::Features::SHADER_INT64, "64-bit integers; use those of 32 bits"),
                _ => continue,
            };
            if !device.raw.features().contains(features) {
                return Err(Error::Unsupported(format!("`{}` does not support {what}", device.info.name)));
            }
        }
        let own = [true, has_stack, format.is_some()].into_iter().filter(|&is_bound| is_bound);
        let writes: Vec<bool> = own.chain(bound.iter().map(|&port| ports.0[port].role == Role::Result)).collect();
        Ok(Kernel {
            pipeline: Pipeline::new(device, source, &writes, Window::default().words(ports).len())?,
            sums: format.map(|format| Sums::new(device, format, ports, common)).transpose()?,
            has_report: has_loops || !faults.is_empty() || device.is_software(),
            expected: Mutex::new(Budget { depth: FIRST_DEPTH.min(Budget::spare_depth(device)), work: 0 }),
            workgroup,
            bound,
            faults,
            cost,
            has_loops,
            has_stack,
        })
    }

    /// The words of status that a call needs. One that cannot fail has none.
    pub(super) fn report_len(&self) -> usize {
        if self.has_report { FIRST_FAULT + self.faults.len() } else { 0 }
    }

    /// What each of so many items gets at first.
    pub(super) fn budget(&self, device: &Device, items: usize) -> Budget {
        let Budget { depth, work } = *lock(&self.expected);
        Budget {
            depth: if self.has_stack { depth.max(1) } else { 0 },
            work: if self.has_loops { work.max(Budget::spare_work(device, items)) } else { 0 },
        }
    }

    /// It forgets slowly, as short and long calls may take turns.
    pub(super) fn learn(&self, device: &Device, used: Budget) {
        let blend = |old: usize, new: usize| new.saturating_add(new / 4).max(old - old / 8);
        let mut expected = lock(&self.expected);
        expected.depth = blend(expected.depth, used.depth).min(Budget::spare_depth(device));
        expected.work = blend(expected.work, used.work).min(ENDLESS);
    }
}
