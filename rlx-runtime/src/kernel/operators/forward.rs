//! The forward sweep: values, and tangents in any number of directions.

use alloc::vec::Vec;

use super::Sweep;
use crate::kernel::ir::{Binary, Builder, Comparison, Id, Op, Target, Ty};

/// Where the inputs' tangents come from.
pub(super) enum Seeds {
    None,
    /// From a port for each input, starting at this one.
    Given(usize),
    /// A unit vector for each of `columns`. The numbers of each port start at the column in `starts`.
    Units {
        starts: Vec<Id>,
        columns: Vec<Id>,
    },
}

impl Seeds {
    fn directions(&self) -> usize {
        match self {
            Seeds::None => 0,
            Seeds::Given(_) => 1,
            Seeds::Units { columns, .. } => columns.len(),
        }
    }
}

impl Sweep<'_> {
    pub(super) fn tangent(&self, id: Id, direction: usize) -> Option<Id> {
        self.tangents[id.0].get(direction).copied().flatten()
    }

    pub(super) fn forward(&mut self, block: usize, seeds: &Seeds) {
        for &id in &self.primal.blocks[block] {
            match self.primal[id].op {
                Op::Carried => {}
                Op::Loop(body) => self.forward_loop(id, body, seeds),
                op @ Op::Check(_) => drop(self.out.effect(op, Ty::Bool, &self.arguments(id))),
                op => {
                    let carried = self.primal[id].args.first().filter(|_| op == Op::Exit);
                    self.values[id.0] = match carried {
                        Some(carried) => self.out.exit(self.values[carried.0]),
                        None => self.translate(id),
                    };
                    let directions = if self.active[id.0] { seeds.directions() } else { 0 };
                    self.tangents[id.0] =
                        (0..directions).map(|direction| self.push_forward(id, direction, seeds)).collect();
                }
            }
        }
    }

    fn push_forward(&mut self, id: Id, direction: usize, seeds: &Seeds) -> Option<Id> {
        let node = &self.primal[id];
        let tangents: Vec<Option<Id>> = node.args.iter().map(|&arg| self.tangent(arg, direction)).collect();
        match node.op {
            Op::Rule(rule) => {
                let point = self.point(id);
                tangents.iter().enumerate().fold(None, |total, (operand, tangent)| {
                    let term = tangent.and_then(|it| self.rules[rule].push(&mut self.out, &point, operand, it));
                    self.plus(total, term)
                })
            }
            Op::Select => tangents[1].or(tangents[2]).map(|_| {
                let (yes, no) = (self.or_zero(tangents[1], node.ty), self.or_zero(tangents[2], node.ty));
                self.out.select(self.values[node.args[0].0], yes, no)
            }),
            Op::Cast => tangents[0].map(|tangent| self.out.cast(tangent, node.ty)),
            Op::Exit => tangents[0].map(|tangent| self.out.exit(tangent)),
            _ => self.seed(id, direction, seeds),
        }
    }

    fn seed(&mut self, id: Id, direction: usize, seeds: &Seeds) -> Option<Id> {
        let (node, args) = (&self.primal[id], self.arguments(id));
        let (port, (input, leaf)) = match node.op {
            Op::Item { port, leaf } => (port, self.input_position(port, leaf)),
            Op::Read(port) => (port, self.input_position(port, 0)),
            _ => return None,
        };
        match (seeds, &args[..]) {
            (Seeds::None, _) => None,
            (Seeds::Given(first), [_, word, ..]) => Some(self.out.pure(Op::Read(first + input), node.ty, &[*word])),
            (Seeds::Given(first), _) => Some(self.out.pure(Op::Item { port: first + input, leaf }, node.ty, &[])),
            (Seeds::Units { starts, columns }, _) => {
                let within = args.get(2).copied().unwrap_or_else(|| self.out.constant(Ty::U32, leaf as u64));
                let own = self.out.binary(Binary::Add, starts[port], within);
                let is_seeded = self.out.compare(Comparison::Equal, own, columns[direction]);
                (is_seeded != Builder::FALSE).then(|| self.out.cast(is_seeded, node.ty))
            }
        }
    }

    fn forward_loop(&mut self, id: Id, body: usize, seeds: &Seeds) {
        let (primal, zero) = (self.primal, self.out.constant(Ty::U32, 0));
        self.bodies[body] = self.out.open_loop();
        let trips = self.out.carry(zero);
        for carried in primal.carried(body) {
            let (first, directions) =
                (primal[carried].args[0], if self.active[carried.0] { seeds.directions() } else { 0 });
            self.values[carried.0] = self.out.carry(self.values[first.0]);
            let tangents = (0..directions).map(|direction| {
                let first = self.or_zero(self.tangent(first, direction), primal[carried].ty);
                Some(self.out.carry(first))
            });
            self.tangents[carried.0] = tangents.collect();
        }
        let condition = primal[id].args[0];
        let running = self.values[condition.0];
        // A thread leaves the loop on its own, so inside it the condition holds.
        if self.out.target == Target::Gpu {
            self.values[condition.0] = Builder::TRUE;
        }
        self.forward(body, seeds);
        for carried in primal.carried(body) {
            let next = primal[carried].args[1];
            let own = if carried == condition { running } else { self.values[carried.0] };
            self.out.set_next(own, self.values[next.0]);
            for (direction, own) in self.tangents[carried.0].clone().into_iter().flatten().enumerate() {
                let next = self.or_zero(self.tangent(next, direction), primal[carried].ty);
                self.out.set_next(own, next);
            }
        }
        let more = self.out.offset(trips, 1);
        self.out.set_next(trips, more);
        self.out.close_loop(Some(running));
        self.values[id.0] = self.out.exit(trips);
    }
}
