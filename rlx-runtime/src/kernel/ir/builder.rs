//! Builds a program. A pure node is made once, in the outermost loop that has its operands.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use std::collections::HashMap;

use super::{Binary, Comparison, Id, Node, Op, Program, Target, Ty};

pub(in crate::kernel) struct Builder {
    pub(in crate::kernel) program: Program,
    pub(in crate::kernel) target: Target,
    /// The blocks that are being built, from the outermost.
    open: Vec<usize>,
    known: HashMap<(Op, Ty, Vec<Id>), Id>,
}

impl Builder {
    pub(in crate::kernel) const FALSE: Id = Id(0);
    pub(in crate::kernel) const TRUE: Id = Id(1);

    pub(in crate::kernel) fn new(target: Target) -> Self {
        let program = Program { blocks: vec![Vec::new()], ..Program::default() };
        let mut builder = Self { program, target, open: vec![0], known: HashMap::new() };
        builder.constant(Ty::Bool, 0);
        builder.constant(Ty::Bool, 1);
        builder
    }

    pub(in crate::kernel) fn ty(&self, id: Id) -> Ty {
        self.program[id].ty
    }

    /// Appends a node to `block`, which may be closed.
    pub(in crate::kernel) fn append(&mut self, block: usize, op: Op, ty: Ty, args: &[Id]) -> Id {
        let id = Id(self.program.nodes.len());
        self.program.nodes.push(Node { op, ty, args: args.to_vec(), block });
        self.program.blocks[block].push(id);
        id
    }

    /// A node that stays where it is.
    pub(in crate::kernel) fn effect(&mut self, op: Op, ty: Ty, args: &[Id]) -> Id {
        self.append(self.open[self.open.len() - 1], op, ty, args)
    }

    pub(in crate::kernel) fn pure(&mut self, op: Op, ty: Ty, args: &[Id]) -> Id {
        if let Some(simpler) = self.fold(op, ty, args) {
            return simpler;
        }
        let key = (op, ty, args.to_vec());
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        // The operands' blocks are all open, and an inner block has a larger number.
        let block = args.iter().map(|&arg| self.program[arg].block).max().unwrap_or(0);
        let id = self.append(block, op, ty, args);
        self.known.insert(key, id);
        id
    }

    pub(in crate::kernel) fn constant(&mut self, ty: Ty, bits: u64) -> Id {
        self.pure(Op::Constant(bits), ty, &[])
    }

    pub(in crate::kernel) fn real(&mut self, ty: Ty, value: f64) -> Id {
        self.constant(ty, if ty == Ty::F32 { u64::from((value as f32).to_bits()) } else { value.to_bits() })
    }

    pub(in crate::kernel) fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        self.pure(Op::Binary(op), self.ty(a), &[a, b])
    }

    pub(in crate::kernel) fn compare(&mut self, comparison: Comparison, a: Id, b: Id) -> Id {
        self.pure(Op::Compare(comparison), Ty::Bool, &[a, b])
    }

    pub(in crate::kernel) fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::And, a, b)
    }

    pub(in crate::kernel) fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Or, a, b)
    }

    pub(in crate::kernel) fn not(&mut self, a: Id) -> Id {
        self.pure(Op::Not, self.ty(a), &[a])
    }

    pub(in crate::kernel) fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        self.pure(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    pub(in crate::kernel) fn cast(&mut self, value: Id, to: Ty) -> Id {
        self.pure(Op::Cast, to, &[value])
    }

    /// `a + amount`, which may wrap.
    pub(in crate::kernel) fn offset(&mut self, a: Id, amount: i64) -> Id {
        let amount = self.integer(self.ty(a), amount.into());
        self.binary(Binary::Add, a, amount)
    }

    pub(in crate::kernel) fn check(&mut self, failed: Id, message: impl FnOnce() -> String) {
        if failed != Self::FALSE {
            self.effect(Op::Check(self.program.faults.len()), Ty::Bool, &[failed]);
            self.program.faults.push(message());
        }
    }

    /// Starts the body of a loop, and returns its block.
    pub(in crate::kernel) fn open_loop(&mut self) -> usize {
        self.open.push(self.program.blocks.len());
        self.program.blocks.push(Vec::new());
        self.program.blocks.len() - 1
    }

    pub(in crate::kernel) fn carry(&mut self, first: Id) -> Id {
        let itself = Id(self.program.nodes.len());
        self.effect(Op::Carried, self.ty(first), &[first, itself])
    }

    pub(in crate::kernel) fn set_next(&mut self, carried: Id, next: Id) {
        self.program.nodes[carried.0].args[1] = next;
    }

    /// Ends a loop. Without a condition, it is thrown away.
    pub(in crate::kernel) fn close_loop(&mut self, condition: Option<Id>) {
        if let (Some(block), Some(condition)) = (self.open.pop(), condition) {
            self.effect(Op::Loop(block), Ty::Bool, &[condition]);
        }
    }

    pub(in crate::kernel) fn exit(&mut self, carried: Id) -> Id {
        self.effect(Op::Exit, self.ty(carried), &[carried])
    }
}
