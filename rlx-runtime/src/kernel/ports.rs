//! The arguments and results of one call, as both back ends see them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::ir::Target;
use crate::tangent::form::Form;

/// What a call computes. Its results follow in brackets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `[values]`.
    Value,
    /// `[gradient..]`.
    Gradient,
    /// `[values, gradient..]`.
    ValueAndGradient,
    /// `[values, tangents]`, from a tangent for each input.
    Jvp,
    /// `[values, gradient..]`, from seeds.
    Vjp,
    /// `[columns]`.
    Jacobian,
}

/// Which elements of a port an item sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Its own.
    Each,
    /// The only one. As a result, the sum over all items.
    One,
    /// All of them, likewise.
    Slice,
}

/// What a port is for. Ports come in the order of parameters, given derivatives, and results.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A parameter that is no input.
    Constant,
    /// A parameter that is one.
    Input,
    /// An input's tangent, or the seeds.
    Given,
    /// The values, or a derivative.
    Result,
}

/// An array that a program reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub(super) name: &'static str,
    pub(super) form: &'static Form,
    pub(super) sharing: Sharing,
    pub(super) role: Role,
    pub(super) len: usize,
}

#[cfg(feature = "gpu")]
impl Port {
    /// The words of an element, or of an item's `per_item` elements in a result.
    pub(super) fn words_per_item(&self, target: Target, per_item: usize) -> usize {
        let is_repeated = self.role == Role::Result && self.sharing == Sharing::Each;
        self.form.extent(target)[0] * if is_repeated { per_item } else { 1 }
    }
}

#[derive(Default)]
pub(super) struct Ports(pub(super) Vec<Port>);

impl Ports {
    fn first_each(&self) -> Option<&Port> {
        self.0.iter().find(|port| port.sharing == Sharing::Each)
    }

    pub(super) fn items(&self) -> usize {
        self.first_each().map_or(0, |port| port.len)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = (usize, &Port)> {
        self.0.iter().enumerate().filter(|(_, port)| port.role == Role::Input)
    }

    /// The shared gradients, and where the words of each are among those of all.
    pub(super) fn sums(&self, target: Target) -> Vec<(usize, Range<usize>)> {
        let mut end = 0;
        let sums =
            self.0.iter().enumerate().filter(|(_, port)| port.role == Role::Result && port.sharing != Sharing::Each);
        let sums = sums.map(|(at, port)| {
            let start = end;
            end += port.len * port.form.extent(target)[0];
            (at, start..end)
        });
        sums.collect()
    }

    /// The elements that a result has for each item: one, or the columns of a Jacobian.
    pub(super) fn per_item(&self, operator: Operator) -> usize {
        if operator != Operator::Jacobian {
            return 1;
        }
        let elements = |port: &Port| if port.sharing == Sharing::Slice { port.len } else { 1 };
        self.inputs().map(|(_, port)| elements(port) * port.form.extent(Target::Cpu)[2]).sum()
    }

    /// Checks all lengths. A result has `per_item` elements for each item.
    pub(super) fn check(&self, per_item: usize) -> Result<(), String> {
        // Tangents and gradients come in the order of their inputs.
        let mut slices = self.inputs().map(|(_, port)| port).filter(|port| port.sharing == Sharing::Slice);
        for port in &self.0 {
            let (name, len) = (port.name, port.len);
            let (model, copies) = match (port.sharing, port.role) {
                (Sharing::One, _) if len != 1 => {
                    return Err(format!("`{name}` is shared by all items, so its buffer needs length 1, not {len}"));
                }
                (Sharing::Each, Role::Result) => (self.first_each(), per_item),
                (Sharing::Each, _) => (self.first_each(), 1),
                (Sharing::Slice, Role::Given | Role::Result) => (slices.next(), 1),
                _ => (None, 1),
            };
            if let Some(model) = model.filter(|model| model.len.checked_mul(copies) != Some(len)) {
                let columns = if copies == 1 { String::new() } else { format!(", and each item {copies} columns") };
                return Err(format!(
                    "`{name}` has length {len}, but `{}` has length {}{columns}",
                    model.name, model.len
                ));
            }
            if port.sharing != Sharing::Each && len.saturating_mul(port.form.extent(Target::Cpu)[0]) > u32::MAX as usize
            {
                return Err(format!("`{name}` is shared by all items, so it must be smaller than 16 GiB"));
            }
        }
        Ok(())
    }
}
