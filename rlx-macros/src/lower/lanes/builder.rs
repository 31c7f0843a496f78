//! Builds a program for lanes, and infers the kind of each register from its uses.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::{Error, Result};

use crate::ir::lanes::{Block, Id, Kind, Op, Program, Register, Stmt};

pub(super) struct Builder {
    pub(super) program: Program,
    pub(super) block: Block,
    /// The blocks around it, each with whether the next one is a loop's.
    outer: Vec<(Block, bool)>,
    blocks: usize,
    /// The sequences that nothing can change.
    pub(super) frozen: HashSet<Id>,
    /// The registers that an input is sure to reach, whose methods the scalar sweeps confirm.
    pub(super) reached: HashSet<Id>,
    /// The registers of the open blocks that need not be computed again, by their labels and operands.
    known: HashMap<(String, Vec<Id>), Id>,
    /// For each register, an earlier one of the same kind, or itself.
    alike: Vec<usize>,
    /// Where the user's statement is.
    pub(super) span: Span,
}

impl Builder {
    pub(super) fn new(span: Span) -> Self {
        let (program, block, outer, frozen, reached, known, alike) = Default::default();
        Self { program, block, outer, blocks: 0, frozen, reached, known, alike, span }
    }

    pub(super) fn lacks<T>(&self, what: &str) -> Result<T> {
        Err(Error::new(self.span, what))
    }

    pub(super) fn register(&mut self, kind: Kind, home: usize, is_variable: bool) -> Id {
        self.alike.push(self.alike.len());
        self.program.registers.push(Register { kind, home, is_variable });
        Id(self.alike.len() - 1)
    }

    fn first_alike(&self, Id(mut at): Id) -> usize {
        while self.alike[at] != at {
            at = self.alike[at];
        }
        at
    }

    pub(super) fn require(&mut self, id: Id, kind: Kind) -> Result<Id> {
        let first = self.first_alike(id);
        self.program.registers[first].kind = match (self.program.registers[first].kind, kind) {
            (Kind::Any, known) | (known, Kind::Any) => known,
            (Kind::Number, known @ (Kind::Real | Kind::Integer))
            | (known @ (Kind::Real | Kind::Integer), Kind::Number) => known,
            (old, new) if old == new => old,
            _ => return self.lacks("a value that is neither a number nor a row of them"),
        };
        Ok(id)
    }

    pub(super) fn unify(&mut self, a: Id, b: Id) -> Result<()> {
        let (a, b) = (self.first_alike(a), self.first_alike(b));
        self.require(Id(a.min(b)), self.program.registers[a.max(b)].kind)?;
        self.alike[a.max(b)] = a.min(b);
        Ok(())
    }

    pub(super) fn integer(&mut self, value: usize) -> Result<Id> {
        self.define(Op::Integer(value))
    }

    /// What depends only on its operands is computed once, and in front of the loops that do not change those.
    pub(super) fn define(&mut self, op: Op) -> Result<Id> {
        let is_stable = matches!(op, Op::Load(sequence, _) if self.frozen.contains(&sequence));
        let (is_part, is_reached) = (is_stable || matches!(op, Op::Field(..)), self.reaches(&op.operands()));
        let key = op.label().or(is_stable.then(|| "load".into())).map(|label| (label, op.operands()));
        if let Some(known) = key.as_ref().and_then(|key| self.known.get(key)) {
            return Ok(*known);
        }
        use Kind::{Any, Integer, Number, Real, Sequence, Truth};
        let (kind, of_operands): (_, &[Kind]) = match &op {
            Op::Integer(value) if *value > i32::MAX as usize => return self.lacks("an integer above `i32::MAX`"),
            Op::Real(_) => (Real, &[]),
            Op::Integer(_) => (Integer, &[]),
            Op::Truth(_) | Op::Not(_) | Op::And(..) => (Truth, &[Truth, Truth]),
            Op::Input(_) | Op::Constant(_) | Op::Copy(_) | Op::Call(..) | Op::Method(..) | Op::Field(..) => (Any, &[]),
            Op::Arithmetic(..) => (Number, &[]),
            Op::Rule(_, _, Some(_)) => (Real, &[Real, Integer]),
            Op::Rule(..) => (Real, &[Real; 3]),
            Op::Compare(..) => (Truth, &[Number]),
            Op::Convert(_) => (Real, &[Number]),
            Op::Len(_) => (Integer, &[Sequence]),
            Op::IsFull(_) => (Truth, &[Sequence]),
            Op::Load(..) => (Any, &[Sequence, Integer]),
            Op::Part(..) | Op::Resized(..) => (Sequence, &[Sequence, Integer, Integer]),
            Op::Allocate(_) => (Sequence, &[Integer]),
            Op::Array(_) => (Sequence, &[]),
            Op::Duplicate(..) => (Any, &[Any, Integer]),
        };
        let id = self.register(kind, self.block.id, false);
        op.operands()
            .into_iter()
            .zip(of_operands)
            .try_for_each(|(operand, kind)| self.require(operand, *kind).map(drop))?;
        match op {
            Op::Copy(from) | Op::Duplicate(from, _) => self.unify(id, from)?,
            Op::Arithmetic(_, a, b) => self.unify(id, a).and(self.unify(id, b))?,
            Op::Compare(_, a, b) => self.unify(a, b)?,
            _ => {}
        }
        // In front of a loop that never runs, arithmetic on integers could stop the lanes for nothing.
        let may_stop = matches!(op, Op::Arithmetic(..)) && self.program.registers[self.first_alike(id)].kind != Real;
        let latest = op.operands().iter().map(|it| self.program[*it].home).max().unwrap_or(0);
        let is_left =
            |(outer, is_loop): &&mut (Block, bool)| key.is_some() && !may_stop && *is_loop && latest <= outer.id;
        let home = self.outer.iter_mut().rev().take_while(is_left).last().map_or(&mut self.block, |(outer, _)| outer);
        self.program.registers[id.0].home = home.id;
        home.stmts.push(Stmt::Let(id, op));
        self.frozen.extend(is_part.then_some(id));
        self.reached.extend(is_reached.then_some(id));
        self.known.extend(key.map(|key| (key, id)));
        Ok(id)
    }

    pub(super) fn push(&mut self, stmt: Stmt) -> Result<()> {
        let of_operands: &[Kind] = match stmt {
            Stmt::Assign { variable, value, .. } => self.unify(variable, value).map(|()| &[])?,
            Stmt::SinCos { .. } | Stmt::Term(_) => &[Kind::Real],
            Stmt::Store { .. } => &[Kind::Sequence, Kind::Integer, Kind::Real],
            Stmt::Overwrite { .. } => &[Kind::Sequence; 2],
            Stmt::If(..) => &[Kind::Truth],
            Stmt::Loop { limit: Some(_), .. } => &[Kind::Integer],
            Stmt::Let(..) | Stmt::Loop { .. } | Stmt::Fail => &[],
        };
        stmt.operands()
            .into_iter()
            .zip(of_operands)
            .try_for_each(|(operand, kind)| self.require(operand, *kind).map(drop))?;
        if self.reaches(&stmt.operands()) {
            match stmt {
                Stmt::Assign { variable: id, .. } | Stmt::Store { sequence: id, .. } => self.reached.extend([id]),
                Stmt::SinCos { sine, cosine, .. } => self.reached.extend([sine, cosine]),
                _ => {}
            }
        }
        self.block.stmts.push(stmt);
        Ok(())
    }

    pub(super) fn reaches(&self, operands: &[Id]) -> bool {
        let is_discrete =
            |id: Id| matches!(self.program.registers[self.first_alike(id)].kind, Kind::Integer | Kind::Truth);
        operands.iter().any(|id| self.reached.contains(id) && !is_discrete(*id))
    }

    /// Starts an inner block.
    pub(super) fn open(&mut self, is_loop: bool) {
        self.blocks += 1;
        self.outer.push((std::mem::replace(&mut self.block, Block { id: self.blocks, stmts: Vec::new() }), is_loop));
    }

    pub(super) fn close(&mut self) -> Block {
        self.known.retain(|_, id| self.program[*id].home != self.block.id);
        let outer = self.outer.pop().unwrap_or_default().0;
        std::mem::replace(&mut self.block, outer)
    }

    /// Settles the open kinds: what is converted to a real is probably an integer, and other numbers are reals.
    pub(super) fn finish(mut self, result: Option<Id>) -> Program {
        let (mut body, mut converted, mut computed) = (std::mem::take(&mut self.block), Vec::new(), Vec::new());
        body.walk(&mut |_, stmt| match stmt {
            Stmt::Let(_, Op::Convert(operand)) => converted.push(*operand),
            Stmt::Let(id, Op::Duplicate(..)) | Stmt::Assign { variable: id, .. } => computed.push(*id),
            Stmt::Let(id, Op::Load(sequence, _)) if !self.frozen.contains(sequence) => computed.push(*id),
            _ => {}
        });
        converted.into_iter().for_each(|id| drop(self.require(id, Kind::Integer)));
        computed.into_iter().for_each(|id| drop(self.require(id, Kind::Number)));
        for at in 0..self.alike.len() {
            let kind = self.program.registers[self.first_alike(Id(at))].kind;
            self.program.registers[at].kind = if kind == Kind::Number { Kind::Real } else { kind };
        }
        let mut assignments = vec![0; self.alike.len()];
        body.walk(&mut |_, stmt| {
            if let Stmt::Assign { variable, .. } = stmt {
                assignments[variable.0] += 1;
            }
        });
        self.settle_variables(&mut body, &assignments);
        Program { body, result, ..self.program }
    }

    /// Makes a variable that is assigned once, in its own block, an ordinary register.
    fn settle_variables(&mut self, block: &mut Block, assignments: &[usize]) {
        for stmt in &mut block.stmts {
            match *stmt {
                Stmt::Assign { variable, value, .. }
                    if assignments[variable.0] == 1 && self.program[variable].home == block.id =>
                {
                    self.program.registers[variable.0].is_variable = false;
                    *stmt = Stmt::Let(variable, Op::Copy(value));
                }
                Stmt::If(_, ref mut body) | Stmt::Loop { ref mut body, .. } => self.settle_variables(body, assignments),
                _ => {}
            }
        }
    }
}
