//! The inputs that a node of a [`Graph`] stands for.
//!
//! A union only names its operands, so a sum of n terms takes n steps, and a set is found by a search from its node.
//! Searches may go through the same long history again and again, as those from the states of a simulation do. Once
//! that has cost as much as resolving the nodes at which they enter it would, those get sets of their own.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;

use crate::scalar::Graph;

/// A search may take this many steps, and this many more for each input that it finds, before any count as wasted.
const FREE_STEPS: (usize, usize) = (64, 4);

pub(crate) struct Sets {
    inputs: usize,
    /// A union whose first operand is empty has been resolved, and its second is a position among the `resolved`.
    unions: Vec<[u32; 2]>,
    resolved: Vec<Vec<usize>>,
    /// The last search that has met each node.
    met: Vec<u32>,
    search: u32,
    wasted: usize,
    pending: Vec<u32>,
    /// The unions of earlier searches that the current one has come to.
    frontier: Vec<usize>,
}

impl Sets {
    pub(crate) fn new(inputs: usize, unions: Vec<[u32; 2]>) -> Self {
        let (met, (resolved, pending, frontier)) =
            (vec![0; Graph::FIRST_INPUT + inputs + unions.len()], Default::default());
        Self { inputs, unions, resolved, met, search: 0, wasted: 0, pending, frontier }
    }

    /// Appends the inputs of `node` to `found`, in any order.
    pub(crate) fn list(&mut self, node: u32, found: &mut Vec<usize>) {
        let before = found.len();
        self.begin();
        self.pending.push(node);
        let mut steps = self.walk(found, true);
        let mut frontier = take(&mut self.frontier);
        frontier.iter().for_each(|&union| self.open(union));
        steps += self.walk(found, false);

        let waste = steps.saturating_sub(FREE_STEPS.0 + FREE_STEPS.1 * (found.len() - before));
        self.wasted += waste;
        if waste != 0 && self.wasted >= frontier.len().saturating_mul(waste) {
            self.wasted = self.wasted.saturating_sub(frontier.len() * waste);
            // A later one may lead to an earlier one, and then stops there.
            frontier.sort_unstable();
            frontier.iter().for_each(|&union| self.resolve(union));
        }
        frontier.clear();
        self.frontier = frontier;
    }

    fn begin(&mut self) {
        if self.search == u32::MAX {
            self.met.fill(0);
            self.search = 0;
        }
        self.search += 1;
    }

    /// Searches from the pending nodes, and returns how many it has met. It may stop `at_frontier`.
    fn walk(&mut self, found: &mut Vec<usize>, at_frontier: bool) -> usize {
        let (first_union, mut steps) = (Graph::FIRST_INPUT + self.inputs, 0);
        while let Some(node) = self.pending.pop() {
            let last = core::mem::replace(&mut self.met[node as usize], self.search);
            if last == self.search {
                continue;
            }
            steps += 1;
            match (node, (node as usize).checked_sub(first_union)) {
                (Graph::EMPTY, _) => {}
                (Graph::EVERYTHING, _) => self.pending.extend(Graph::FIRST_INPUT as u32..first_union as u32),
                (_, None) => found.push(node as usize - Graph::FIRST_INPUT),
                (_, Some(union)) if at_frontier && last != 0 => self.frontier.push(union),
                (_, Some(union)) => self.open(union),
            }
        }
        steps
    }

    #[inline]
    fn open(&mut self, union: usize) {
        match self.unions[union] {
            [Graph::EMPTY, set] => {
                self.pending.extend(self.resolved[set as usize].iter().map(|input| (Graph::FIRST_INPUT + input) as u32))
            }
            operands => self.pending.extend(operands),
        }
    }

    fn resolve(&mut self, union: usize) {
        if self.unions[union][0] != Graph::EMPTY {
            let mut set = Vec::new();
            self.begin();
            self.open(union);
            self.walk(&mut set, false);
            self.unions[union] = [Graph::EMPTY, self.resolved.len() as u32];
            self.resolved.push(set);
        }
    }
}
