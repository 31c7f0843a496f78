//! What the sweeps of a program for lanes need to know of its registers and blocks.

use std::collections::{HashMap, HashSet};

use crate::ir::lanes::{Block, Exponent, Id, Kind, Op, Program, Stmt};

/// The statements of a loop that is short enough to be compiled several times.
const SHORT_LOOP: usize = 24;

/// The memory that a sequence is a part of.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    Frozen,
    /// What this register has allocated, or got as an input.
    Own(Id),
    Unknown,
}

pub(crate) struct Facts<'a> {
    program: &'a Program,
    definitions: HashMap<Id, &'a Op>,
    /// Whether an integer or a truth may differ between lanes.
    varies: Vec<bool>,
    is_active: Vec<bool>,
    is_read: Vec<bool>,
    /// The integers from callers, callees and fields on which lanes are taken to agree.
    shared: HashSet<Id>,
    /// For each block, the nearest around it that runs for only some lanes.
    masks: HashMap<usize, usize>,
}

/// The integers that decide how often a loop runs or where a store goes, or that meet a counter.
fn shared_integers(program: &Program) -> HashSet<Id> {
    let (mut shared, mut counted, mut size) = (HashSet::new(), HashSet::new(), usize::MAX);
    while std::mem::replace(&mut size, shared.len() + counted.len()) != size {
        program.body.walk(&mut |_, stmt| match *stmt {
            Stmt::Loop { counter, limit, .. } => {
                counted.insert(counter);
                shared.extend(limit);
            }
            Stmt::Store { position: id, .. }
            | Stmt::Let(_, Op::Allocate(id) | Op::Resized(_, id) | Op::Rule(_, _, Some(Exponent::Computed(id)))) => {
                shared.insert(id);
            }
            Stmt::Assign { variable: id, .. } | Stmt::Let(id, Op::Arithmetic(..) | Op::Copy(_) | Op::Compare(..)) => {
                let operands = stmt.operands();
                let is_counted = operands.iter().any(|it| counted.contains(it));
                counted.extend((is_counted && program[id].kind == Kind::Integer).then_some(id));
                shared.extend(operands.into_iter().filter(|_| is_counted || shared.contains(&id)).collect::<Vec<_>>());
            }
            _ => {}
        });
    }
    shared
}

impl<'a> Facts<'a> {
    pub(crate) fn of(program: &'a Program) -> Self {
        let none = vec![false; program.registers.len()];
        let (definitions, masks) = (HashMap::new(), HashMap::from([(0, 0)]));
        let shared = shared_integers(program);
        let mut facts =
            Facts { program, definitions, varies: none.clone(), is_active: none.clone(), is_read: none, shared, masks };
        program.body.walk(&mut |_, stmt| {
            stmt.operands().into_iter().chain(program.result).for_each(|Id(at)| facts.is_read[at] = true);
            if let Stmt::Let(id, op) = stmt {
                facts.definitions.insert(*id, op);
            }
        });
        let mut grows = true;
        while std::mem::take(&mut grows) {
            program.body.walk(&mut |block, stmt| grows |= facts.propagate(block, stmt));
        }
        facts
    }

    /// Returns whether anything is new.
    fn propagate(&mut self, block: usize, stmt: &Stmt) -> bool {
        let (operands, inputs) = (stmt.operands(), &self.program.inputs);
        let (varies, is_active) =
            (operands.iter().any(|id| self.varies(*id)), operands.iter().any(|id| self.is_active(*id)));
        let (defined, varies, is_active) = match stmt {
            Stmt::If(_, body) | Stmt::Loop { body, .. } => {
                let mask = if varies && matches!(stmt, Stmt::If(..)) { body.id } else { self.masks[&block] };
                return self.masks.insert(body.id, mask) != Some(mask);
            }
            Stmt::Assign { variable, .. } => (vec![*variable], varies || self.is_masked(*variable, block), is_active),
            Stmt::SinCos { sine, cosine, .. } => (vec![*sine, *cosine], false, is_active),
            Stmt::Let(id, op) => {
                let may_vary = self.program[*id].kind == Kind::Truth || !self.shared.contains(id);
                let (varies, is_active) = match op {
                    Op::Input(at) => {
                        let is_open = inputs[*at].declared.is_some() || self.program[*id].kind == Kind::Truth;
                        (inputs[*at].varies || is_open && may_vary, inputs[*at].is_active || inputs[*at].is_written)
                    }
                    Op::Compare(_, operand, _) => (varies || self.program[*operand].kind == Kind::Real, false),
                    Op::Load(..) => (true, is_active),
                    Op::Call(..) | Op::Operator(..) => (may_vary, true),
                    Op::Get(..) => (may_vary, is_active),
                    Op::Greatest(_) => (false, false),
                    Op::Join(..) | Op::Allocate(_) | Op::Duplicate(..) => (varies, true),
                    _ => (varies, is_active),
                };
                (vec![*id], varies, is_active)
            }
            _ => return false,
        };
        defined.into_iter().fold(false, |is_new, id| {
            let is_discrete = matches!(self.program[id].kind, Kind::Integer | Kind::Truth);
            let known = if is_discrete { &mut self.varies[id.0] } else { &mut self.is_active[id.0] };
            is_new | (if is_discrete { varies } else { is_active } && !std::mem::replace(known, true))
        })
    }

    pub(crate) fn varies(&self, id: Id) -> bool {
        self.varies[id.0]
    }

    pub(crate) fn is_active(&self, id: Id) -> bool {
        self.is_active[id.0]
    }

    pub(crate) fn is_read(&self, id: Id) -> bool {
        self.is_read[id.0]
    }

    /// The block whose mask `block` runs under.
    pub(crate) fn mask(&self, block: usize) -> usize {
        self.masks[&block]
    }

    /// Whether `block` may run for fewer lanes than have the register `id`.
    pub(crate) fn is_masked(&self, id: Id, block: usize) -> bool {
        self.mask(self.program[id].home) != self.mask(block)
    }

    pub(crate) fn definition(&self, id: Id) -> Option<&'a Op> {
        self.definitions.get(&id).copied()
    }

    fn root(&self, id: Id) -> Root {
        match self.definition(id) {
            Some(Op::Copy(from) | Op::Part(from, ..) | Op::Resized(from, _)) => self.root(*from),
            Some(Op::Input(at)) if !self.program.inputs[*at].is_written => Root::Frozen,
            Some(Op::Constant(_) | Op::Get(..) | Op::Load(..)) => Root::Frozen,
            Some(Op::Input(_) | Op::Join(..) | Op::Allocate(_) | Op::Duplicate(..)) => Root::Own(id),
            _ => Root::Unknown,
        }
    }

    /// The sequences that all lanes may share, if `body` is that of a short innermost loop which reads several.
    pub(crate) fn shared_operands(&self, body: &Block) -> Vec<Id> {
        let (mut read, mut count, mut is_innermost) = (Vec::new(), 0, true);
        body.walk(&mut |_, stmt| {
            count += 1;
            match *stmt {
                Stmt::Loop { .. } | Stmt::Let(_, Op::Call(..)) => is_innermost = false,
                Stmt::Let(id, Op::Load(sequence, position)) if self.program[id].kind == Kind::Real => {
                    read.extend((!self.varies(position) && !read.contains(&sequence)).then_some(sequence));
                }
                _ => {}
            }
        });
        if !is_innermost || count > SHORT_LOOP || read.len() < 2 {
            return Vec::new();
        }
        read.retain(|&id| self.program[id].home < body.id && !matches!(self.root(id), Root::Own(_)));
        read.truncate(2);
        read
    }

    /// Whether a statement of `block` after the one that defines `load` may change `sequence`.
    fn is_overwritten(&self, block: &Block, load: Id, sequence: Id) -> bool {
        let (own, mut found) = (self.root(sequence), false);
        let overlaps = |other: &Id| match (own, self.root(*other)) {
            (Root::Frozen, _) | (_, Root::Frozen) => false,
            (Root::Own(a), Root::Own(b)) => a == b,
            _ => self.program[*other].kind == Kind::Sequence,
        };
        for stmt in block.stmts.iter().skip_while(|stmt| !matches!(stmt, Stmt::Let(id, _) if *id == load)) {
            stmt.walk(block.id, &mut |_, stmt| match stmt {
                Stmt::Store { sequence: to, .. } | Stmt::Overwrite { to, .. } => found |= overlaps(to),
                Stmt::Let(_, Op::Call(_, arguments)) => found |= arguments.iter().any(overlaps),
                _ => {}
            });
        }
        found
    }

    /// Whether `stmt` may change a register or a sequence that is not of the block `first` or a later one.
    fn writes_before(&self, stmt: &Stmt, first: usize) -> bool {
        let is_outside = |id: &Id| match self.root(*id) {
            Root::Own(root) => self.program[root].home < first,
            root => root == Root::Unknown,
        };
        let mut found = false;
        stmt.walk(first, &mut |_, stmt| match stmt {
            Stmt::Assign { variable, .. } => found |= self.program[*variable].home < first,
            Stmt::Store { sequence: to, .. } | Stmt::Overwrite { to, .. } => found |= is_outside(to),
            Stmt::Let(_, Op::Call(_, arguments)) => {
                found |= arguments.iter().any(|id| self.program[*id].kind == Kind::Sequence && is_outside(id));
            }
            _ => {}
        });
        found
    }

    /// The blocks of a sum that are reversed as soon as they have run: all that they leave is terms, and nothing changes
    /// after them. `block` is one.
    pub(crate) fn eager_blocks(&self, block: &Block) -> HashSet<usize> {
        let mut eager = HashSet::from([block.id]);
        for stmt in block.stmts.iter().rev() {
            let inner = stmt.block().filter(|_| !matches!(stmt, Stmt::Loop { flags, .. } if !flags.is_empty()));
            if self.writes_before(stmt, inner.map_or(usize::MAX, |inner| inner.id)) {
                break;
            }
            let mut has_terms = false;
            stmt.walk(block.id, &mut |_, stmt| has_terms |= matches!(stmt, Stmt::Term(_)));
            eager.extend(inner.filter(|_| has_terms).into_iter().flat_map(|inner| self.eager_blocks(inner)));
        }
        eager
    }

    /// Whether the reverse of `block` computes its register `id` again, in place of saving it. Reals are computed from at
    /// most `depth` levels of others, none of which is saved for that.
    pub(crate) fn is_replayed(&self, block: &Block, id: Id, depth: usize) -> bool {
        let is_free = |operand: &Id| {
            self.program[*operand].home != block.id || depth > 0 && self.is_replayed(block, *operand, depth - 1)
        };
        match self.definition(id) {
            Some(Op::Real(_) | Op::Integer(_) | Op::Truth(_)) => true,
            Some(Op::Constant(_)) => false,
            Some(Op::Copy(from)) => !self.program[*from].is_variable,
            Some(Op::Duplicate(..)) => self.program[id].kind == Kind::Real,
            Some(Op::Load(..)) if self.program[id].kind != Kind::Real => false,
            // Outside a loop it takes little room, and it may be a gather.
            Some(Op::Load(..)) if block.id == 0 => false,
            _ if self.varies(id) => false,
            Some(Op::Load(sequence, position)) => !self.varies(*position) && !self.is_overwritten(block, id, *sequence),
            Some(op @ (Op::Part(..) | Op::Len(_) | Op::Convert(_) | Op::Compare(..) | Op::Not(_) | Op::And(..))) => {
                op.operands().into_iter().all(|operand| !self.varies(operand))
            }
            Some(Op::Arithmetic(..)) if self.program[id].kind == Kind::Integer => true,
            Some(op @ Op::Arithmetic("add" | "sub" | "mul", ..)) => op.operands().iter().all(is_free),
            Some(Op::Rule(name, operands, _)) => name == "neg" && operands.iter().all(is_free),
            _ => false,
        }
    }
}
