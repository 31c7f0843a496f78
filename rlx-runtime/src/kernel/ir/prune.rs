//! Removes the nodes that no effect depends on.

use alloc::vec;
use alloc::vec::Vec;

use super::{Id, Op, Program};

impl Program {
    pub(in crate::kernel) fn prune(&mut self) {
        let mut loops = vec![None; self.blocks.len()];
        let (mut blocks, mut needed) = (vec![0], Vec::new());
        while let Some(block) = blocks.pop() {
            for &id in &self.blocks[block] {
                match self[id].op {
                    Op::Loop(body) => {
                        loops[body] = Some(id);
                        blocks.push(body);
                    }
                    Op::Check(_) | Op::Store { .. } | Op::Accumulate(_) => needed.push(id),
                    _ => {}
                }
            }
        }
        let mut live = vec![false; self.nodes.len()];
        while let Some(id) = needed.pop() {
            if !core::mem::replace(&mut live[id.0], true) {
                needed.extend(self[id].args.iter().copied().chain(loops[self[id].block]));
            }
        }
        self.blocks.iter_mut().for_each(|block| block.retain(|&Id(at)| live[at]));
    }
}
