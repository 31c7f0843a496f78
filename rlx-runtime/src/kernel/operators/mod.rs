//! From a function's program to that of one operator: its values, or a derivative.

mod forward;
mod reverse;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::any::TypeId;

use forward::Seeds;

use super::inline::{Inlined, inline};
use super::ir::{Binary, Builder, Comparison, Id, Op, Program, Target, Ty};
use super::ports::{Operator, Ports, Role, Sharing};
use super::rules::{Point, Row};
use super::source::{Function, Kernel, Outermost};

/// A function with the option `batch` or `gpu`, for one choice of its generic arguments.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(super) identity: TypeId,
    describe: fn() -> Function,
    result: &'static crate::tangent::Form,
    nan_safe: bool,
}

impl Entry {
    /// That of the function `K`, which returns an `R`.
    #[inline]
    pub fn of<K: Kernel, R: crate::Differentiable>(nan_safe: bool) -> Self {
        Self { identity: typeid::of::<K>(), describe: K::describe::<Outermost>, result: const { &R::FORM }, nan_safe }
    }
}

/// The columns of a Jacobian that one pass computes.
const CHUNK: usize = 8;

/// Translates the function's program, `primal`, into that of an operator.
struct Sweep<'a> {
    primal: &'a Program,
    rules: &'a [Row],
    ports: &'a Ports,
    out: Builder,
    nan_safe: bool,
    /// Whether each node of `primal` depends on an input and reaches the result.
    active: Vec<bool>,
    /// The translation of each node of `primal`. That of a loop is its number of iterations.
    values: Vec<Id>,
    /// The translation of each block of `primal`.
    bodies: Vec<usize>,
    /// For each node of `primal`, one for each direction. `None` is zero.
    tangents: Vec<Vec<Option<Id>>>,
    adjoints: Vec<Option<Id>>,
    /// The precision of all adjoints: the widest that any active node has.
    adjoint_ty: Ty,
}

/// The program of `operator`, or why there is none.
pub(super) fn compile(entry: Entry, operator: Operator, ports: &Ports, target: Target) -> Result<Program, String> {
    let parameters = ports.0.iter().take_while(|port| matches!(port.role, Role::Constant | Role::Input)).count();
    let Inlined { program: primal, rules, result } = inline((entry.describe)(), &ports.0[..parameters], target)?;
    let varying = result.iter().zip(entry.result.leaves()).filter(|(_, leaf)| leaf.varies);
    let varying: Vec<Id> = varying.map(|(&id, _)| id).collect();
    let active = activity(&primal, ports, &varying);
    let is_double = primal.nodes.iter().zip(&active).any(|(node, &is_active)| is_active && node.ty == Ty::F64);
    let mut sweep = Sweep {
        primal: &primal,
        rules: &rules,
        ports,
        out: Builder::new(target),
        nan_safe: entry.nan_safe,
        active,
        adjoint_ty: if is_double { Ty::F64 } else { Ty::F32 },
        values: vec![Builder::FALSE; primal.nodes.len()],
        bodies: vec![0; primal.blocks.len()],
        tangents: vec![Vec::new(); primal.nodes.len()],
        adjoints: vec![None; primal.nodes.len()],
    };
    sweep.out.program.faults.clone_from(&primal.faults);

    let mut output = ports.0.iter().take_while(|port| port.role != Role::Result).count();
    match operator {
        Operator::Jacobian => sweep.jacobian(output, &varying),
        Operator::Jvp => sweep.forward(0, &Seeds::Given(parameters)),
        _ => sweep.forward(0, &Seeds::None),
    }
    let only = sweep.out.constant(Ty::U32, 0);
    if !matches!(operator, Operator::Gradient | Operator::Jacobian) {
        for (leaf, id) in result.iter().enumerate() {
            sweep.out.effect(Op::Store { port: output, leaf }, Ty::Bool, &[sweep.values[id.0], only, Builder::TRUE]);
        }
        output += 1;
    }
    match operator {
        Operator::Value | Operator::Jacobian => {}
        Operator::Jvp => sweep.store_tangents(output, &varying, 0, only, Builder::TRUE),
        _ => sweep.gradient(&varying, (operator == Operator::Vjp).then_some(parameters), output),
    }
    sweep.out.program.prune();
    Ok(sweep.out.program)
}

fn activity(primal: &Program, ports: &Ports, results: &[Id]) -> Vec<bool> {
    let leaves: Vec<_> =
        ports.0.iter().map(|port| (port.sharing == Sharing::Each).then(|| port.form.leaves())).collect();
    let varied = primal.closure(|node, varied| match node.op {
        Op::Item { port, leaf } => ports.0[port].role == Role::Input && leaves[port].iter().any(|all| all[leaf].varies),
        Op::Read(_) => node.args.len() > 1,
        Op::Rule(_) | Op::Select | Op::Cast | Op::Carried | Op::Exit => {
            node.ty.is_real() && node.args.iter().any(|arg| varied[arg.0])
        }
        _ => false,
    });
    let (mut active, mut reached) = (vec![false; varied.len()], results.to_vec());
    while let Some(id) = reached.pop() {
        if varied[id.0] && !core::mem::replace(&mut active[id.0], true) {
            reached.extend(&primal[id].args);
        }
    }
    active
}

impl Sweep<'_> {
    /// The value of a pure node, from those of its operands.
    fn translate(&mut self, id: Id) -> Id {
        let (node, args) = (&self.primal[id], self.arguments(id));
        match node.op {
            Op::Rule(rule) => self.rules[rule].value(&mut self.out, &args[..args.len() - 1]),
            Op::Hold => args[0],
            Op::Read(_) => self.out.pure(node.op, node.ty, &args[..1]),
            op => self.out.pure(op, node.ty, &args),
        }
    }

    fn arguments(&self, id: Id) -> Vec<Id> {
        self.primal[id].args.iter().map(|arg| self.values[arg.0]).collect()
    }

    /// Where the rule at `id` is applied.
    fn point(&self, id: Id) -> Point {
        let mut operands = self.arguments(id);
        operands.pop();
        Point { operands, value: self.values[id.0], nan_safe: self.nan_safe }
    }

    /// The position of `port` among the inputs, and how many numbers of its tangent come before `leaf`.
    fn input_position(&self, port: usize, leaf: usize) -> (usize, usize) {
        let own = &self.ports.0[port];
        let before = if leaf == 0 { 0 } else { own.form.leaves()[..leaf].iter().filter(|leaf| leaf.varies).count() };
        (self.ports.inputs().take_while(|(at, _)| *at < port).count(), before)
    }

    fn or_zero(&mut self, derivative: Option<Id>, ty: Ty) -> Id {
        derivative.unwrap_or_else(|| self.out.constant(ty, 0))
    }

    fn plus(&mut self, total: Option<Id>, term: Option<Id>) -> Option<Id> {
        total.zip(term).map(|(total, term)| self.out.binary(Binary::Add, total, term)).or(total).or(term)
    }

    fn store_derivative(&mut self, (port, leaf): (usize, usize), derivative: Option<Id>, ty: Ty, column: Id, mask: Id) {
        // Adding zero turns -0.0 into 0.0. The sign would depend on how long other items keep a loop running.
        let zero = self.out.constant(ty, 0);
        let value = self.plus(derivative, Some(zero)).unwrap_or(zero);
        self.out.effect(Op::Store { port, leaf }, Ty::Bool, &[value, column, mask]);
    }

    fn store_tangents(&mut self, port: usize, results: &[Id], direction: usize, column: Id, mask: Id) {
        for (leaf, &id) in results.iter().enumerate() {
            self.store_derivative((port, leaf), self.tangent(id, direction), self.primal[id].ty, column, mask);
        }
    }

    /// Forward mode in a loop over chunks of columns. Each item seeds itself, and skips the columns past the last.
    fn jacobian(&mut self, port: usize, results: &[Id]) {
        let (mut starts, mut total) = (vec![Builder::FALSE; self.ports.0.len()], self.out.constant(Ty::U32, 0));
        for (at, input) in self.ports.inputs() {
            let mut count = self.out.constant(Ty::U32, input.form.extent(self.out.target)[2] as u64);
            if input.sharing == Sharing::Slice {
                let len = self.out.pure(Op::Length(at), Ty::Usize, &[]);
                let len = self.out.cast(len, Ty::U32);
                count = self.out.binary(Binary::Mul, count, len);
            }
            (starts[at], total) = (total, self.out.binary(Binary::Add, total, count));
        }
        let single = self.out.integer_value(total).map(|total| total as usize).filter(|&total| total <= 2 * CHUNK);
        let (mut first, mut running) = (self.out.constant(Ty::U32, 0), None);
        if single.is_none() {
            self.out.open_loop();
            (running, first) = (Some(self.out.carry(Builder::TRUE)), self.out.carry(first));
        }
        let columns: Vec<Id> = (0..single.unwrap_or(CHUNK)).map(|at| self.out.offset(first, at as i64)).collect();
        self.forward(0, &Seeds::Units { starts, columns: columns.clone() });
        for (direction, &column) in columns.iter().enumerate() {
            let exists = self.out.compare(Comparison::Less, column, total);
            self.store_tangents(port, results, direction, column, exists);
        }
        if let Some(running) = running {
            let next = self.out.offset(first, CHUNK as i64);
            let has_more = self.out.compare(Comparison::Less, next, total);
            self.out.set_next(first, next);
            self.out.set_next(running, has_more);
            self.out.close_loop(Some(running));
        }
    }
}
