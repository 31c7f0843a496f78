//! The arguments of one call of a `gpu_` function.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::buffer::Memory;
use super::call::Call;
use super::device::lock;
use super::queue::Outcome;
use super::{Buffer, Error, Gpu};
use crate::kernel::operators::Entry;
use crate::kernel::ports::{Operator, Port, Ports, Role, Sharing};
use crate::tangent::Differentiable;

/// The arguments and results of a call. The first argument chooses the device.
pub struct Launch<'a> {
    entry: Entry,
    operator: Operator,
    ports: Ports,
    arguments: Vec<&'a Memory>,
    results: Vec<&'a mut Memory>,
}

impl<'a> Launch<'a> {
    /// One that has no arguments yet.
    pub fn new(entry: Entry, operator: Operator) -> Self {
        Self { entry, operator, ports: Ports::default(), arguments: Vec::new(), results: Vec::new() }
    }

    /// Adds a parameter, a tangent or the seeds.
    pub fn read<T: Differentiable>(&mut self, name: &'static str, sharing: Sharing, role: Role, buffer: &'a Buffer<T>) {
        self.ports.0.push(Port { name, form: const { &T::FORM }, sharing, role, len: buffer.len() });
        self.arguments.push(&buffer.memory);
    }

    /// Adds a result.
    pub fn write<T: Differentiable>(&mut self, name: &'static str, sharing: Sharing, buffer: &'a mut Buffer<T>) {
        self.ports.0.push(Port { name, form: const { &T::FORM }, sharing, role: Role::Result, len: buffer.len() });
        self.results.push(&mut buffer.memory);
    }

    /// The length of a result that varies by item.
    pub fn result_len(&self) -> usize {
        self.ports.items().saturating_mul(self.ports.per_item(self.operator))
    }

    /// A buffer for a result.
    pub fn result<T: Differentiable>(&self, len: usize) -> Result<Buffer<T>, Error> {
        self.gpu().unwritten(len)
    }

    fn gpu(&self) -> &'a Gpu {
        &self.arguments[0].gpu
    }

    fn memories(&self) -> impl Iterator<Item = &Memory> {
        self.arguments.iter().copied().chain(self.results.iter().map(|memory| &**memory))
    }

    /// Queues the call, which overwrites the results.
    pub fn run(mut self) -> Result<(), Error> {
        let (Gpu(gpu), ports) = (self.gpu(), &self.ports);
        if let Some(other) = self.memories().position(|memory| !Arc::ptr_eq(&memory.gpu.0, gpu)) {
            let (name, first) = (ports.0[other].name, ports.0[0].name);
            return Err(Error::Arguments(format!("`{name}` is on another `Gpu` than `{first}`")));
        } else if u32::try_from(ports.items()).is_err() {
            return Err(Error::Arguments(format!("a batch on a GPU has at most {} items", u32::MAX)));
        }
        let per_item = ports.per_item(self.operator);
        ports.check(per_item).map_err(Error::Arguments)?;
        let kernel = lock(&gpu.kernels).compile(&gpu.device, self.entry, self.operator, ports)?;

        let (buffers, outcome) = (self.memories().map(|memory| memory.words.clone()).collect(), Outcome::default());
        let sources = self.arguments.iter().filter_map(|memory| memory.outcome.clone()).collect();
        self.results.iter_mut().for_each(|memory| memory.outcome = Some(outcome.clone()));
        lock(&gpu.queue).push(&gpu.device, Call::new(kernel, self.ports, per_item, buffers), sources, outcome)
    }
}
