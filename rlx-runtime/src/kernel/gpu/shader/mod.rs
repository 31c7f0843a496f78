//! Prints a program as a WGSL compute shader, in which each thread runs one item.

mod body;
mod cost;
mod format;
mod lockstep;
mod math;
mod numbers;
mod window;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use body::Body;
pub(super) use format::Format;
use lockstep::Lockstep;
pub(super) use window::Window;

use super::windows::{ALIGNMENT, ENDLESS};
use crate::kernel::ir::{Op, Program, Target, Ty};
use crate::kernel::ports::{Ports, Role};

/// The threads of a workgroup that has no sums in common. A device starts small ones too slowly to keep its memory busy.
pub(super) const LARGE_WORKGROUP: usize = 256;

pub(super) struct Shader {
    pub(super) source: String,
    pub(super) workgroup: usize,
    /// The ports that have a binding, in order. They follow the status, any stacks and any accumulators.
    pub(super) bound: Vec<usize>,
    pub(super) faults: Vec<String>,
    /// The types of its numbers.
    pub(super) types: Vec<Ty>,
    /// The work of an item outside its loops.
    pub(super) cost: usize,
    pub(super) has_loops: bool,
    pub(super) has_stack: bool,
}

impl Shader {
    /// A driver that `may_lose_loops` gets a check for that.
    pub(super) fn new(program: &Program, ports: &Ports, sums: Option<Format>, may_lose_loops: bool) -> Shader {
        let mut types: Vec<Ty> = sums.iter().map(|format| format.ty).collect();
        for id in program.live() {
            types.extend(Some(Target::Gpu.held(program[id].ty)).filter(|ty| !types.contains(ty)));
        }
        let has_loops = program.live().any(|id| matches!(program[id].op, Op::Loop(_)));
        let has_stack = program.live().any(|id| program[id].op == Op::Push);
        let lockstep = Lockstep::new(program);
        let workgroup = if lockstep.is_used() { ALIGNMENT } else { LARGE_WORKGROUP };

        let Body { mut text, bound, faults, .. } = Body::new(program, ports, sums, &lockstep);
        let endings = [
            (lockstep.is_used(), "empty_tile();"),
            (has_loops, "report_budget();"),
            (may_lose_loops, "report_lost_loops();"),
        ];
        text.extend(endings.into_iter().filter_map(|(is_needed, ending)| is_needed.then_some(ending)));
        let values = [
            ("LENGTHS", window::length_fields(ports)),
            ("ENDLESS", format!("{ENDLESS}u")),
            ("ALIGNMENT", format!("{ALIGNMENT}u")),
            ("WORKGROUP", format!("{workgroup}")),
            ("BODY", text),
        ];
        let mut source = fill(include_str!("kernel.wgsl"), &values);
        source.extend(has_stack.then(|| fill(include_str!("stack.wgsl"), &[("BINDING", "1".into())])));
        let binding = 1 + usize::from(has_stack);
        source.extend(sums.map(|format| format.terms(binding)));
        source.extend((binding + usize::from(sums.is_some())..).zip(&bound).map(|(binding, &port)| {
            let access = if ports.0[port].role == Role::Result { "read_write" } else { "read" };
            format!("@group(0) @binding({binding}) var<storage, {access}> port{port}: array<u32>;\n")
        }));
        source.extend(types.iter().filter(|ty| ty.is_real()).map(|&ty| math::library(ty)));
        let (source, cost) = (with_header(&types, source), cost::of_block(program, 0));
        Shader { source, workgroup, bound, faults, types, cost, has_loops, has_stack }
    }
}

/// The shader of `probe.wgsl`.
pub(super) fn probe() -> String {
    math::library(Ty::F32) + include_str!("probe.wgsl")
}

/// Replaces each name that follows a dollar sign, in order.
fn fill(source: &str, values: &[(&str, String)]) -> String {
    values.iter().fold(source.into(), |source: String, (name, value)| source.replace(&format!("${name}"), value))
}

fn with_header(types: &[Ty], source: String) -> String {
    if types.contains(&Ty::F64) { format!("enable wgpu_f64;\n{source}") } else { source }
}
