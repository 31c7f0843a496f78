//! Turns a program into steps on rows of lanes, and gives each value a row for as long as it is needed.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::lanes::{GROUP, Loop, Row, Rows, Table, Work};
use crate::kernel::ir::{Binary, Id, Leaf, Node, Op, Program, Target, Ty};
use crate::kernel::ports::{Ports, Sharing};

/// A block has as many items as keep its rows within this many bytes, a part of the second-level cache.
/// Blocks that fit the first level lose more by their many short steps than they gain.
const CACHE: usize = 256 << 10;
const GROUPS: core::ops::RangeInclusive<usize> = 4..=16;

/// What a step does to its rows. These are the result and the operands of the node that it comes from.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Compute(Loop),
    Fill(u64),
    Length(usize),
    Copy,
    Item(usize, Leaf),
    Read(usize),
    Push,
    Pop,
    Check(usize),
    Store(usize, Leaf),
    Accumulate(usize),
    /// Goes to this step if no lane of the mask is set.
    Leave(usize),
    Jump(usize),
}

pub(super) struct Step {
    pub(super) action: Action,
    /// That of the result, or else of the first operand.
    pub(super) ty: Ty,
    pub(super) rows: Rows,
}

pub(super) struct Schedule {
    /// The steps that give the same for every block of items, and so run once.
    pub(super) setup: Vec<Step>,
    pub(super) steps: Vec<Step>,
    pub(super) groups: usize,
    pub(super) bytes: usize,
    pub(super) faults: Vec<String>,
    pub(super) table: Table,
}

/// The bytes of one lane.
pub(super) fn size(ty: Ty) -> usize {
    if ty == Ty::Bool { 1 } else { 4 * Target::Cpu.words(ty) }
}

/// A step before its values have rows.
struct Draft {
    action: Action,
    result: Option<Id>,
    operands: Vec<Id>,
}

struct Planner<'a> {
    program: &'a Program,
    leaves: Vec<Vec<Leaf>>,
    table: Table,
    /// The type of each value, and whether it differs between items. Temporaries follow the nodes.
    values: Vec<(Ty, bool)>,
    /// The products that their only user computes.
    fused: Vec<bool>,
    is_setup: Vec<bool>,
    setup: Vec<Draft>,
    steps: Vec<Draft>,
    /// The first and the last step of each loop.
    loops: Vec<(usize, usize)>,
}

impl Schedule {
    pub(super) fn new(program: &Program, ports: &Ports, table: Table) -> Schedule {
        let depends_on = |is_source: fn(Op) -> bool| {
            program.closure(|node, set| is_source(node.op) || node.args.iter().any(|arg| set[arg.0]))
        };
        let varies = depends_on(|op| matches!(op, Op::Item { .. }));
        let repeats = depends_on(|op| {
            matches!(op, Op::Item { .. } | Op::Carried | Op::Check(_) | Op::Store { .. } | Op::Accumulate(_))
        });
        let leaves =
            ports.0.iter().map(|port| if port.sharing == Sharing::Each { port.form.leaves() } else { Vec::new() });
        let mut planner = Planner {
            program,
            leaves: leaves.collect(),
            table,
            values: program
                .nodes
                .iter()
                .zip(varies)
                .map(|(node, varies)| (Target::Cpu.held(node.ty), varies))
                .collect(),
            fused: vec![false; program.nodes.len()],
            is_setup: program.nodes.iter().zip(repeats).map(|(node, repeats)| !repeats && node.block == 0).collect(),
            setup: Vec::new(),
            steps: Vec::new(),
            loops: Vec::new(),
        };
        planner.fuse();
        planner.block(0);
        planner.finish()
    }
}

impl Planner<'_> {
    fn fuse(&mut self) {
        let (program, mut uses) = (self.program, vec![0; self.program.nodes.len()]);
        let live = || program.blocks.iter().flatten().copied();
        live().flat_map(|id| &program[id].args).for_each(|arg| uses[arg.0] += 1);
        for id in live().filter(|&id| program[id].ty.is_real()) {
            let terms = match program[id].op {
                Op::Binary(Binary::Add) => &program[id].args[..],
                Op::Binary(Binary::Sub) => &program[id].args[1..],
                _ => continue,
            };
            let can_fuse = |term: &&Id| {
                let is_alike = program[**term].block == program[id].block && self.values[term.0] == self.values[id.0];
                is_alike && uses[term.0] == 1 && matches!(program[**term].op, Op::Binary(Binary::Mul) | Op::Scale)
            };
            if let Some(term) = terms.iter().rfind(can_fuse) {
                self.fused[term.0] = true;
            }
        }
    }

    /// A loop's result stays in the row of its carried value.
    fn source(&self, id: Id) -> Id {
        self.program.nodes.get(id.0).filter(|node| node.op == Op::Exit).map_or(id, |node| node.args[0])
    }

    fn draft(&self, action: Action, result: Option<Id>, operands: &[Id]) -> Draft {
        Draft { action, result, operands: operands.iter().map(|&id| self.source(id)).collect() }
    }

    fn emit(&mut self, action: Action, result: Option<Id>, operands: &[Id]) {
        self.steps.push(self.draft(action, result, operands));
    }

    /// Inputs are loaded where they are first used, and results stored where they are made, to keep few rows alive.
    fn order(&self, block: usize) -> Vec<Id> {
        let (program, mut order) = (self.program, self.program.blocks[block].clone());
        if block == 0 {
            let mut first_use = vec![usize::MAX; program.nodes.len()];
            for &id in program.blocks.iter().flatten() {
                let is_store = matches!(program[id].op, Op::Store { .. });
                for arg in &program[id].args {
                    first_use[arg.0] = first_use[arg.0].min(if program[id].block == 0 && !is_store { id.0 } else { 0 });
                }
            }
            order.sort_by_key(|&id| match program[id].op {
                Op::Item { .. } => (first_use[id.0], 0),
                Op::Store { .. } => (program[id].args.iter().map(|arg| arg.0).max().unwrap_or(0), 2),
                _ => (id.0, 1),
            });
        }
        order
    }

    fn block(&mut self, block: usize) {
        for id in self.order(block) {
            let Node { op, args, .. } = &self.program[id];
            let (action, has_result, mut operands) = match *op {
                Op::Carried | Op::Exit => continue,
                _ if self.fused[id.0] => continue,
                Op::Loop(body) => {
                    self.repeat(body, args[0]);
                    continue;
                }
                Op::Constant(bits) => (Action::Fill(bits), true, Vec::new()),
                Op::Length(port) => (Action::Length(port), true, Vec::new()),
                Op::Item { port, leaf } => (Action::Item(port, self.leaves[port][leaf]), true, Vec::new()),
                Op::Pop => (Action::Pop, true, Vec::new()),
                Op::Read(port) => (Action::Read(port), true, args.clone()),
                Op::Push => (Action::Push, false, args.clone()),
                Op::Check(fault) => (Action::Check(fault), false, args.clone()),
                Op::Store { port, leaf } => (Action::Store(port, self.leaves[port][leaf]), false, args.clone()),
                Op::Accumulate(port) => (Action::Accumulate(port), false, args.clone()),
                _ => (Action::Copy, true, args.clone()),
            };
            let action = if let Action::Copy = action { self.compute(id, &mut operands) } else { action };
            let draft = self.draft(action, has_result.then_some(id), &operands);
            if self.is_setup[id.0] { self.setup.push(draft) } else { self.steps.push(draft) }
        }
    }

    fn compute(&self, id: Id, operands: &mut Vec<Id>) -> Action {
        let mut work = Work::Single(self.program[id].op);
        if let Some(position) = operands.iter().position(|operand| self.fused[operand.0]) {
            let product = &self.program[operands.remove(position)];
            let is_guarded = product.op == Op::Scale;
            work = Work::Product { is_guarded, subtracts: self.program[id].op == Op::Binary(Binary::Sub) };
            operands.splice(..0, product.args.iter().copied());
        }
        Action::Compute((self.table.choose)(work, self.values[operands[operands.len() - 1].0].0, self.values[id.0].0))
    }

    fn repeat(&mut self, body: usize, condition: Id) {
        let carried: Vec<Id> = self.program.carried(body).collect();
        for &id in &carried {
            self.emit(Action::Copy, Some(id), &self.program[id].args[..1]);
        }
        let start = self.steps.len();
        self.emit(Action::Jump(0), None, &[condition]);
        self.block(body);
        // All carried values change at once, so one that is another's next is set aside first.
        let mut updates = Vec::new();
        for &id in carried.iter().filter(|&&id| self.program[id].args[1] != id) {
            let mut next = self.program[id].args[1];
            if carried.contains(&next) {
                self.values.push(self.values[next.0]);
                self.emit(Action::Copy, Some(Id(self.values.len() - 1)), &[next]);
                next = Id(self.values.len() - 1);
            }
            updates.push((id, next));
        }
        updates.into_iter().for_each(|(id, next)| self.emit(Action::Copy, Some(id), &[next]));
        self.emit(Action::Jump(start), None, &[]);
        self.steps[start].action = Action::Leave(self.steps.len());
        self.loops.push((start, self.steps.len() - 1));
    }

    /// The values whose rows are free after each step.
    fn deaths(&self) -> Vec<Vec<Id>> {
        let mut spans: Vec<Option<(usize, usize)>> = vec![None; self.values.len()];
        for (at, step) in self.steps.iter().enumerate() {
            for id in step.result.iter().chain(&step.operands).filter(|id| self.is_setup.get(id.0) != Some(&true)) {
                let (born, last) = spans[id.0].get_or_insert((at, at));
                // The next iteration needs it again.
                let around = self.loops.iter().filter(|&&(start, end)| *born < start && (start..=end).contains(&at));
                *last = around.fold(at.max(*last), |last, &(_, end)| last.max(end));
            }
        }
        let mut deaths = vec![Vec::new(); self.steps.len()];
        spans.iter().enumerate().for_each(|(id, span)| span.iter().for_each(|&(_, last)| deaths[last].push(Id(id))));
        deaths
    }

    fn finish(self) -> Schedule {
        // Offsets are in bytes for each lane, apart for values with one group and with many.
        let (mut offsets, mut used, mut free) = (vec![None; self.values.len()], [0, 0], Vec::<Id>::new());
        let kind = |id: Id| (size(self.values[id.0].0).max(2), self.values[id.0].1);
        let deaths = self.setup.iter().map(|_| Vec::new()).chain(self.deaths());
        for (step, dead) in self.setup.iter().chain(&self.steps).zip(deaths) {
            if let Some(id) = step.result.filter(|id| offsets[id.0].is_none()) {
                let reused = free.iter().rposition(|&other| kind(other) == kind(id)).map(|at| free.remove(at));
                offsets[id.0] = reused.and_then(|other| offsets[other.0]).or_else(|| {
                    let used = &mut used[usize::from(kind(id).1)];
                    Some(core::mem::replace(used, *used + kind(id).0))
                });
            }
            free.extend(dead);
        }
        // A stack grows with the block, and with its longest loop.
        let has_stack = self.steps.iter().any(|step| matches!(step.action, Action::Push));
        let most = if has_stack { *GROUPS.start() } else { *GROUPS.end() };
        let groups = (CACHE / (GROUP * used[1].max(1))).clamp(*GROUPS.start(), most);
        let row = |id: &Id| match (offsets[id.0].unwrap_or(0), self.values[id.0]) {
            (offset, (ty, true)) => Row { start: GROUP * (used[0] + offset * groups), stride: GROUP * size(ty) },
            (offset, (_, false)) => Row { start: GROUP * offset, stride: 0 },
        };
        let step = |draft: &Draft| {
            let mut rows = Rows::default();
            rows[0] = draft.result.iter().map(row).next().unwrap_or_default();
            rows[1..].iter_mut().zip(&draft.operands).for_each(|(own, id)| *own = row(id));
            let ty = draft.result.iter().chain(&draft.operands).next().map_or(Ty::Bool, |id| self.values[id.0].0);
            Step { action: draft.action, ty, rows }
        };
        let (setup, steps) = (self.setup.iter().map(step).collect(), self.steps.iter().map(step).collect());
        let bytes = GROUP * (used[0] + used[1] * groups);
        Schedule { setup, steps, groups, bytes, faults: self.program.faults.clone(), table: self.table }
    }
}
