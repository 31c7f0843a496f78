//! The reverse sweep.
//!
//! For an item that did not take a node's path, its slopes may be NaN, and so may the adjoints that they scale. Those
//! stay among the nodes of one mask: whatever goes to a node with another mask is selected first.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::Sweep;
use crate::kernel::ir::{Binary, Builder, Comparison, Id, Op, Target, Ty};
use crate::kernel::ports::Sharing;

impl Sweep<'_> {
    /// Seeds `results` from the port `seeds`, or with one. The gradients go to the ports from `first`.
    pub(super) fn gradient(&mut self, results: &[Id], seeds: Option<usize>, first: usize) {
        for (leaf, &id) in results.iter().enumerate() {
            let ty = self.primal[id].ty;
            let seed = match seeds {
                Some(port) => self.out.pure(Op::Item { port, leaf }, ty, &[]),
                None => self.out.real(ty, 1.0),
            };
            let seed = self.out.cast(seed, self.adjoint_ty);
            self.add_adjoint(id, Some(seed), Builder::TRUE);
        }
        self.reverse(0, first);
        let only = self.out.constant(Ty::U32, 0);
        for &id in &self.primal.blocks[0] {
            if let Op::Item { port, leaf } = self.primal[id].op
                && self
                    .ports
                    .inputs()
                    .any(|(at, it)| at == port && it.sharing == Sharing::Each && it.form.leaves()[leaf].varies)
            {
                let (input, leaf) = self.input_position(port, leaf);
                let ty = self.primal[id].ty;
                let rounded = self.adjoints[id.0].map(|adjoint| self.out.cast(adjoint, ty));
                self.store_derivative((first + input, leaf), rounded, ty, only, Builder::TRUE);
            }
        }
    }

    fn mask(&self, id: Id) -> Id {
        match (self.primal[id].op, &self.primal[id].args[..]) {
            (Op::Rule(_), [.., mask]) | (Op::Read(_), [_, _, _, mask]) => *mask,
            _ => Builder::TRUE,
        }
    }

    /// `term` is valid under `mask`.
    fn add_adjoint(&mut self, id: Id, term: Option<Id>, mask: Id) {
        let Some(mut term) = term.filter(|_| self.active[id.0]) else { return };
        if mask != self.mask(id) {
            let zero = self.out.constant(self.adjoint_ty, 0);
            term = self.out.select(self.values[mask.0], term, zero);
        }
        self.adjoints[id.0] = self.plus(self.adjoints[id.0], Some(term));
    }

    fn reverse(&mut self, block: usize, gradients: usize) {
        for &id in self.primal.blocks[block].iter().rev() {
            let (node, args) = (&self.primal[id], self.arguments(id));
            match (node.op, self.adjoints[id.0]) {
                (Op::Loop(body), _) => self.reverse_loop(id, body, gradients),
                (Op::Rule(rule), Some(adjoint)) => {
                    let point = self.point(id);
                    for (operand, &arg) in node.args.iter().enumerate() {
                        if self.active[arg.0] {
                            let term = self.rules[rule].pull(&mut self.out, &point, operand, adjoint);
                            self.add_adjoint(arg, term, self.mask(id));
                        }
                    }
                }
                (Op::Select, Some(adjoint)) => {
                    let zero = self.out.constant(self.adjoint_ty, 0);
                    for (arg, yes, no) in [(node.args[1], adjoint, zero), (node.args[2], zero, adjoint)] {
                        // A node under the condition itself has no use for the zeros of other items.
                        let is_inside = yes == adjoint && self.mask(arg) == node.args[0];
                        let term = if is_inside { adjoint } else { self.out.select(args[0], yes, no) };
                        self.add_adjoint(arg, Some(term), Builder::TRUE);
                    }
                }
                (Op::Cast, adjoint) => self.add_adjoint(node.args[0], adjoint, Builder::TRUE),
                (Op::Exit, adjoint) => self.adjoints[node.args[0].0] = adjoint,
                (Op::Read(port), Some(adjoint)) => {
                    let sums = gradients + self.input_position(port, 0).0;
                    let adjoint = self.out.cast(adjoint, node.ty);
                    self.out.effect(Op::Accumulate(sums), Ty::Bool, &[adjoint, args[1], args[3]]);
                }
                _ => {}
            }
        }
    }

    /// The active nodes from outside `outermost` that `block` uses.
    fn captured(&self, block: usize, outermost: usize, found: &mut BTreeSet<Id>) {
        for node in self.primal.blocks[block].iter().map(|&id| &self.primal[id]) {
            if let Op::Loop(inner) = node.op {
                self.captured(inner, outermost, found);
            }
            let used = &node.args[usize::from(node.op == Op::Carried && block == outermost)..];
            found.extend(used.iter().filter(|&&arg| self.active[arg.0] && self.primal[arg].block < outermost));
        }
    }

    fn reverse_loop(&mut self, id: Id, body: usize, gradients: usize) {
        let primal = self.primal;
        let carried: Vec<Id> = primal.carried(body).filter(|id| self.active[id.0]).collect();
        if carried.iter().all(|id| self.adjoints[id.0].is_none()) {
            return;
        }
        let mut captured = BTreeSet::new();
        self.captured(body, body, &mut captured);
        let all: Vec<Id> = carried.iter().chain(&captured).copied().collect();

        let (trips, zero) = (self.values[id.0], self.out.constant(Ty::U32, 0));
        let has_trips = self.out.compare(Comparison::Less, zero, trips);
        self.out.open_loop();
        let (running, left) = (self.out.carry(has_trips), self.out.carry(trips));
        let own = all.iter().map(|&id| {
            let first = self.or_zero(self.adjoints[id.0], self.adjoint_ty);
            let own = self.out.carry(first);
            self.adjoints[id.0] = captured.contains(&id).then_some(own);
            own
        });
        let own: Vec<Id> = own.collect();
        let fewer = self.out.offset(left, -1);
        self.replay(id, body, fewer);
        for (&id, &own) in carried.iter().zip(&own) {
            self.add_adjoint(primal[id].args[1], Some(own), Builder::TRUE);
        }
        self.reverse(body, gradients);
        for (&id, &own) in all.iter().zip(&own) {
            let next = self.or_zero(self.adjoints[id.0], self.adjoint_ty);
            self.out.set_next(own, next);
        }
        let has_more = self.out.compare(Comparison::Less, zero, fewer);
        self.out.set_next(left, fewer);
        self.out.set_next(running, has_more);
        self.out.close_loop(Some(running));

        for (&id, &own) in all.iter().zip(&own) {
            self.adjoints[id.0] = Some(self.out.exit(own));
        }
        for id in carried {
            self.add_adjoint(primal[id].args[0], self.adjoints[id.0], Builder::TRUE);
        }
    }

    /// Gives each node of `body` its value in the `iteration` that is being reversed. Pruning drops the unused ones.
    fn replay(&mut self, repetition: Id, body: usize, iteration: Id) {
        let (mut pops, condition) = (Vec::new(), self.primal[repetition].args[0]);
        let goes_on = self.values[self.primal[condition].args[1].0];
        for &id in &self.primal.blocks[body] {
            let value = self.values[id.0];
            let is_saved = match self.primal[id].op {
                _ if self.out.program[value].block == 0 => continue,
                Op::Carried if let Some(step) = self.step(value, goes_on) => {
                    let steps = self.out.cast(iteration, self.out.ty(value));
                    let way = self.out.binary(Binary::Mul, steps, step);
                    self.values[id.0] = self.out.binary(Binary::Add, self.values[self.primal[id].args[0].0], way);
                    continue;
                }
                // A GPU computes a function in less time than it takes to save it.
                Op::Rule(rule) => !self.rules[rule].is_cheap() && self.out.target == Target::Cpu,
                op => matches!(op, Op::Carried | Op::Exit | Op::Loop(_)),
            };
            self.values[id.0] =
                if is_saved { self.out.effect(Op::Pop, self.out.ty(value), &[]) } else { self.translate(id) };
            pops.extend(is_saved.then_some((self.values[id.0], value)));
        }
        for (pop, value) in pops.into_iter().rev() {
            let push = self.out.append(self.bodies[body], Op::Push, Ty::Bool, &[value]);
            self.out.program.nodes[pop.0].args.push(push);
        }
    }

    /// What every iteration adds to a counter, unless it is the last. Then `goes_on` is false.
    fn step(&self, counter: Id, goes_on: Id) -> Option<Id> {
        let program = &self.out.program;
        let mut next = program[counter].args[1];
        while program[next].op == Op::Select && self.implies(goes_on, program[next].args[0]) {
            next = program[next].args[1];
        }
        match (program[next].op, &program[next].args[..]) {
            _ if program[counter].ty.is_real() => None,
            (Op::Binary(Binary::Add), &[own, step]) if own == counter && program[step].block == 0 => Some(step),
            _ => None,
        }
    }

    fn implies(&self, premise: Id, conclusion: Id) -> bool {
        let (mut open, mut seen) = (alloc::vec![premise], BTreeSet::new());
        while let Some(id) = open.pop() {
            if seen.insert(id) && self.out.program[id].op == Op::Binary(Binary::And) {
                open.extend(&self.out.program[id].args);
            }
        }
        seen.contains(&conclusion)
    }
}
