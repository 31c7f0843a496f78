//! Finds what the threads of a workgroup can do together. That takes barriers, which all of them must reach.

use alloc::vec;
use alloc::vec::Vec;

use crate::kernel::ir::{Id, Op, Program};

pub(super) struct Lockstep {
    is_uniform: Vec<bool>,
}

impl Lockstep {
    pub(super) fn new(program: &Program) -> Lockstep {
        let mut loops = vec![None; program.blocks.len()];
        for id in program.live() {
            if let Op::Loop(body) = program[id].op {
                loops[body] = Some(id);
            }
        }
        let varies = program.closure(|node, varies| {
            let operands = match node.op {
                Op::Item { .. } => return true,
                Op::Accumulate(_) => &node.args[1..2],
                _ => &node.args[..],
            };
            operands.iter().chain(&loops[node.block]).any(|id| varies[id.0])
        });
        let pays = program.live().any(|id| matches!(program[id].op, Op::Accumulate(_)) && !varies[id.0]);
        Lockstep { is_uniform: varies.into_iter().map(|varies| pays && !varies).collect() }
    }

    /// Whether the kernel uses lockstep at all, which it does for a sum to which all threads add at once.
    pub(super) fn is_used(&self) -> bool {
        self.is_uniform.contains(&true)
    }

    /// Whether all threads get to a node together, with the same operands or, in a sum, the same address.
    pub(super) fn has(&self, id: Id) -> bool {
        self.is_uniform[id.0]
    }
}
