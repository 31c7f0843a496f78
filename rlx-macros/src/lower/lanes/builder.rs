//! Builds a program for lanes, and gathers what the uses of each register say of its kind.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::{Error, Result};

use crate::ir::lanes::{Block, INDEXED, Id, Kind, Op, Program, Register, Stmt};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Nesting {
    #[default]
    Branch,
    Loop,
    /// All of a loop's body, for the lanes that are still in the loop.
    Iteration,
}

pub(super) struct Builder {
    pub(super) program: Program,
    pub(super) block: Block,
    /// The blocks around it, each with what the next one is.
    outer: Vec<(Block, Nesting)>,
    blocks: usize,
    /// The values that nothing can change.
    pub(super) frozen: HashSet<Id>,
    /// The registers that an input is sure to reach, whose methods the scalar sweeps confirm.
    pub(super) reached: HashSet<Id>,
    /// Those that depend on the item.
    pub(super) differing: HashSet<Id>,
    /// Those that seem to be no numbers.
    pub(super) records: HashSet<Id>,
    /// Those that are cloned. A record's own `Clone` may do anything, so they must be no records.
    pub(super) clones: Vec<Id>,
    /// The integers and truths that are known already.
    literals: HashMap<Id, usize>,
    /// For a part by its position: that, in case the whole turns out to be a sequence.
    pub(super) positions: HashMap<Id, Id>,
    /// The registers of the open blocks that need not be computed again, by their labels and operands.
    known: HashMap<(String, Vec<Id>), Id>,
    /// For each register, an earlier one of the same kind, or itself.
    alike: Vec<usize>,
    /// Where the user's statement is.
    pub(super) span: Span,
}

/// The result of arithmetic on integers, unless that would panic.
fn folded(name: &str, a: usize, b: usize) -> Option<usize> {
    let result = match name {
        "add" => a.checked_add(b),
        "sub" => a.checked_sub(b),
        "mul" => a.checked_mul(b),
        "div" => a.checked_div(b),
        "rem" => a.checked_rem(b),
        "min" => Some(a.min(b)),
        "max" => Some(a.max(b)),
        _ => Some(a.saturating_sub(b)),
    };
    result.filter(|result| *result <= i32::MAX as usize)
}

impl Builder {
    pub(super) fn new(span: Span) -> Self {
        let (program, block, outer, frozen, reached, differing, records, clones, literals, positions, known, alike) =
            Default::default();
        Self {
            program,
            block,
            outer,
            blocks: 0,
            frozen,
            reached,
            differing,
            records,
            clones,
            literals,
            positions,
            known,
            alike,
            span,
        }
    }

    pub(super) fn lacks<T>(&self, what: &str) -> Result<T> {
        Err(Error::new(self.span, what))
    }

    pub(super) fn register(&mut self, kind: Kind, home: usize, is_variable: bool) -> Id {
        self.alike.push(self.alike.len());
        self.program.registers.push(Register { kind, home, is_variable });
        Id(self.alike.len() - 1)
    }

    pub(super) fn first_alike(&self, Id(mut at): Id) -> Id {
        while self.alike[at] != at {
            at = self.alike[at];
        }
        Id(at)
    }

    /// What is known of it so far.
    pub(super) fn kind(&self, id: Id) -> Kind {
        self.program[self.first_alike(id)].kind
    }

    pub(super) fn is_number(&self, id: Id) -> bool {
        matches!(self.kind(id), Kind::Number | Kind::Real | Kind::Integer)
    }

    pub(super) fn is_record(&self, id: Id) -> bool {
        self.kind(id) == Kind::Any && self.records.contains(&self.first_alike(id))
    }

    /// Notes that it seems to be no number, and returns whether that is new.
    pub(super) fn suspect_record(&mut self, id: Id) -> bool {
        self.records.insert(self.first_alike(id))
    }

    pub(super) fn require(&mut self, id: Id, kind: Kind) -> Result<Id> {
        let Id(first) = self.first_alike(id);
        self.program.registers[first].kind = match (self.kind(id), kind) {
            (Kind::Any, known) | (known, Kind::Any) => known,
            (Kind::Number, known @ (Kind::Real | Kind::Integer))
            | (known @ (Kind::Real | Kind::Integer), Kind::Number) => known,
            (old, new) if old == new => old,
            _ => return self.lacks("a value that is used both as a number and as something else"),
        };
        Ok(id)
    }

    pub(super) fn unify(&mut self, a: Id, b: Id) -> Result<()> {
        let (a, b) = (self.first_alike(a), self.first_alike(b));
        self.require(a.min(b), self.kind(a.max(b)))?;
        self.records.extend(self.records.contains(&a.max(b)).then_some(a.min(b)));
        self.alike[a.max(b).0] = a.min(b).0;
        Ok(())
    }

    pub(super) fn integer(&mut self, value: usize) -> Result<Id> {
        self.define(Op::Integer(value))
    }

    /// The value of an integer, if that is known already.
    pub(super) fn literal(&self, id: Id) -> Option<usize> {
        self.literals.get(&id).copied().filter(|_| self.kind(id) == Kind::Integer)
    }

    /// The same for a truth.
    pub(super) fn truth(&self, id: Id) -> Option<bool> {
        self.literals.get(&id).map(|value| *value == 1).filter(|_| self.kind(id) == Kind::Truth)
    }

    /// Lets `id` stand for `op` until its block is closed.
    pub(super) fn assume(&mut self, op: Op, id: Id) {
        self.known.extend(op.label().map(|label| ((label, op.operands()), id)));
    }

    /// The part `key` of `whole`.
    pub(super) fn get(&mut self, whole: Id, key: u64) -> Result<Id> {
        if key >= 2 * INDEXED {
            self.suspect_record(whole);
            return self.define(Op::Get(whole, key));
        }
        let position = self.integer((key & !INDEXED) as usize)?;
        let part = self.define(Op::Get(whole, key))?;
        self.positions.insert(part, position);
        Ok(part)
    }

    /// A struct, a tuple or an array that nothing will change.
    pub(super) fn frozen_join(&mut self, keys: Vec<u64>, parts: Vec<Id>) -> Result<Id> {
        let label = format!("join {keys:?}");
        self.labelled(Some(label), Op::Join(keys, parts)).inspect(|id| self.frozen.extend([*id]))
    }

    pub(super) fn define(&mut self, op: Op) -> Result<Id> {
        let both = |a, b| self.literal(a).zip(self.literal(b));
        let op = match op {
            Op::Arithmetic(name, a, b) if let Some(result) = both(a, b).and_then(|(a, b)| folded(name, a, b)) => {
                Op::Integer(result)
            }
            Op::Compare(name, a, b) if let Some((a, b)) = both(a, b) => {
                Op::Truth(name != "eq" && a < b || name != "lt" && a == b)
            }
            Op::Not(a) if let Some(truth) = self.truth(a) => Op::Truth(!truth),
            other => other,
        };
        let stable = match op {
            Op::Load(whole, _) if self.frozen.contains(&whole) => Some("load".into()),
            Op::Get(whole, key) if self.frozen.contains(&whole) || key >= 2 * INDEXED => Some(format!("get {key}")),
            _ => None,
        };
        let is_frozen = stable.is_some();
        self.labelled(stable.or(op.label()), op).inspect(|id| self.frozen.extend(is_frozen.then_some(*id)))
    }

    /// What has a `label` is computed once, and in front of the loops that do not change its operands.
    fn labelled(&mut self, label: Option<String>, op: Op) -> Result<Id> {
        let (operands, key) = (op.operands(), label.map(|label| (label, op.operands())));
        if let Some(known) = key.as_ref().and_then(|key| self.known.get(key)) {
            return Ok(*known);
        }
        let is_reached = self.reaches(&operands);
        use Kind::{Any, Integer, Number, Real, Sequence, Truth};
        let (kind, of_operands): (_, &[Kind]) = match &op {
            Op::Integer(value) if *value > i32::MAX as usize => return self.lacks("an integer above `i32::MAX`"),
            Op::Real(_) => (Real, &[]),
            Op::Integer(_) | Op::Greatest(_) => (Integer, &[Integer]),
            Op::Truth(_) | Op::Not(_) | Op::And(..) => (Truth, &[Truth, Truth]),
            Op::Input(_) | Op::Constant(_) | Op::Copy(_) | Op::Call(..) | Op::Operator(..) => (Any, &[]),
            Op::Join(..) | Op::Get(..) | Op::Set(..) => (Any, &[]),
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
            Op::Duplicate(..) => (Any, &[Any, Integer]),
        };
        let id = self.register(kind, self.block.id, false);
        operands.iter().zip(of_operands).try_for_each(|(operand, kind)| self.require(*operand, *kind).map(drop))?;
        match op {
            Op::Integer(value) => self.literals.extend([(id, value)]),
            Op::Truth(truth) => self.literals.extend([(id, truth.into())]),
            Op::Copy(from) | Op::Duplicate(from, _) | Op::Set(from, ..) => self.unify(id, from)?,
            Op::Arithmetic(_, a, b) => self.unify(id, a).and(self.unify(id, b))?,
            Op::Compare(_, a, b) => self.unify(a, b)?,
            _ => {}
        }
        let differs =
            operands.iter().any(|it| self.differing.contains(it)) && !matches!(op, Op::Len(_) | Op::Greatest(_));
        self.program.gathers += usize::from(
            matches!(op, Op::Load(_, at) | Op::Part(_, at, Some(_)) if is_reached && self.differing.contains(&at)),
        );
        // In front of a loop that never runs, arithmetic on integers could stop the lanes for nothing.
        let may_stop = matches!(op, Op::Arithmetic(..)) && self.kind(id) != Real;
        let latest = operands.iter().map(|it| self.program[*it].home).max().unwrap_or(0);
        let is_left = |(outer, inner): &&mut (Block, Nesting)| {
            key.is_some() && !may_stop && *inner != Nesting::Branch && latest <= outer.id
        };
        let loops = self.outer.iter_mut().rev().take_while(is_left).filter(|(_, inner)| *inner == Nesting::Loop);
        let home = loops.last().map_or(&mut self.block, |(outer, _)| outer);
        self.program.registers[id.0].home = home.id;
        home.stmts.push(Stmt::Let(id, op));
        self.reached.extend(is_reached.then_some(id));
        self.differing.extend(differs.then_some(id));
        self.known.extend(key.map(|key| (key, id)));
        Ok(id)
    }

    /// The operation that an open block has defined `id` by.
    pub(super) fn definition(&self, id: Id) -> Option<&Op> {
        let home =
            self.outer.iter().map(|(outer, _)| outer).chain([&self.block]).find(|it| it.id == self.program[id].home)?;
        home.stmts.iter().rev().find_map(|stmt| {
            if let Stmt::Let(own, op) = stmt
                && *own == id
            {
                Some(op)
            } else {
                None
            }
        })
    }

    pub(super) fn push(&mut self, stmt: Stmt) -> Result<()> {
        let of_operands: &[Kind] = match stmt {
            Stmt::Assign { variable, value, adds } => {
                self.unify(variable, value).map(|()| if adds { &[Kind::Number][..] } else { &[] })?
            }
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
        operands.iter().any(|id| self.reached.contains(id) && !matches!(self.kind(*id), Kind::Integer | Kind::Truth))
    }

    /// Starts an inner block.
    pub(super) fn open(&mut self, nesting: Nesting) {
        self.blocks += 1;
        self.outer.push((std::mem::replace(&mut self.block, Block { id: self.blocks, stmts: Vec::new() }), nesting));
    }

    pub(super) fn close(&mut self) -> Block {
        let is_own = |id: &Id| self.program[*id].home == self.block.id;
        self.known.retain(|(_, operands), id| !is_own(id) && !operands.iter().any(is_own));
        let outer = self.outer.pop().unwrap_or_default().0;
        std::mem::replace(&mut self.block, outer)
    }
}
