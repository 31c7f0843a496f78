//! Settles the kinds that the uses of registers have left open. Each choice is a guess, which the runtime tests.

use std::collections::HashSet;

use syn::Result;

use super::builder::Builder;
use crate::ir::lanes::{Block, INDEXED, Id, Kind, Op, Program, Stmt};

/// The operation on numbers that has the name of an operator.
pub(super) fn on_numbers(name: &'static str, operands: &[Id]) -> Op {
    match *operands {
        [a, b] => Op::Arithmetic(name.trim_end_matches("_assign"), a, b),
        _ => Op::Rule(name.into(), operands.to_vec(), None),
    }
}

impl Builder {
    /// Whether the `operands` of an operator seem to be numbers.
    pub(super) fn are_numbers(&self, name: &str, operands: &[Id]) -> bool {
        let is = |at: usize, kind| operands.get(at).is_some_and(|id| self.kind(*id) == kind);
        let decides = match name {
            "mul" => false,
            "add" | "sub" => self.is_number(operands[0]) || self.is_number(operands[1]),
            _ => self.is_number(operands[0]),
        };
        let seems_so =
            decides || is(0, Kind::Integer) || is(1, Kind::Integer) || operands.iter().all(|id| self.is_number(*id));
        seems_so && !operands.iter().any(|id| self.is_record(*id))
    }

    /// The whole program. The inputs of one that `is_sum` are the user's own values.
    pub(super) fn finish(mut self, result: Option<Id>, is_sum: bool, optional: &HashSet<Id>) -> Result<Program> {
        let mut body = std::mem::take(&mut self.block);
        self.find_sequences(&mut body, is_sum);
        // What is converted to a real is probably an integer, and what can change in a sequence is a number.
        body.walk(&mut |_, stmt| match *stmt {
            Stmt::Let(_, Op::Convert(operand)) => drop(self.require(operand, Kind::Integer)),
            Stmt::Let(id, Op::Load(sequence, _)) if !self.frozen.contains(&sequence) && !self.is_record(id) => {
                drop(self.require(id, Kind::Number));
            }
            _ => {}
        });
        std::mem::take(&mut self.clones).into_iter().for_each(|id| drop(self.require(id, Kind::Number)));
        self.resolve_operators(&mut body)?;
        for id in (0..self.program.registers.len()).map(Id) {
            self.program.registers[id.0].kind =
                Some(self.kind(id)).filter(|it| *it != Kind::Number).unwrap_or(Kind::Real);
        }
        let (mut assignments, mut read) = (vec![0; self.program.registers.len()], HashSet::<Id>::from_iter(result));
        body.walk(&mut |_, stmt| {
            read.extend(stmt.operands());
            if let Stmt::Assign { variable, .. } = stmt {
                assignments[variable.0] += 1;
            }
        });
        self.simplify(&mut body, &assignments, &(optional - &read));
        Ok(Program { body, result, ..self.program })
    }

    /// Turns the parts of sequences into loads. What is indexed in the user's memory is one.
    fn find_sequences(&mut self, body: &mut Block, is_sum: bool) {
        let mut of_the_user = HashSet::new();
        body.walk_mut(&mut |stmt| {
            let Stmt::Let(id, op) = stmt else { return };
            match *op {
                Op::Get(whole, key) if key & !(INDEXED - 1) == INDEXED && of_the_user.contains(&whole) => {
                    drop(self.require(whole, Kind::Sequence));
                }
                _ => {}
            }
            if let Op::Get(whole, _) = *op
                && self.kind(whole) == Kind::Sequence
                && let Some(position) = self.positions.get(id)
            {
                *op = Op::Load(whole, *position);
            }
            let is_theirs = match op {
                Op::Input(_) => is_sum,
                Op::Get(whole, _) => of_the_user.contains(whole),
                _ => matches!(op, Op::Load(..) | Op::Constant(_)),
            };
            of_the_user.extend(is_theirs.then_some(*id));
        });
        body.walk_mut(&mut |stmt| {
            if let Stmt::Let(id, Op::Get(whole, _)) = *stmt
                && self.kind(whole) == Kind::Sequence
                && let Some(position) = self.positions.get(&id)
            {
                *stmt = Stmt::Let(id, Op::Load(whole, *position));
            }
        });
    }

    /// An operator that has nothing to do with records is one on numbers, if that shows anywhere. rustc finds the others.
    fn resolve_operators(&mut self, body: &mut Block) -> Result<()> {
        let (mut grows, mut outcome) = (true, Ok(()));
        while std::mem::take(&mut grows) {
            body.walk(&mut |_, stmt| {
                if let Stmt::Let(id, Op::Operator(_, _, operands)) = stmt {
                    grows |= operands.iter().any(|it| self.is_record(*it)) && self.suspect_record(*id);
                }
            });
        }
        grows = true;
        while std::mem::take(&mut grows) {
            body.walk_mut(&mut |stmt| {
                let Stmt::Let(id, Op::Operator(_, name, operands)) = stmt else { return };
                let is_open = self.is_record(*id) || operands.iter().any(|it| self.is_record(*it));
                if !is_open && (self.is_number(*id) || self.are_numbers(name, operands)) {
                    let kind = if operands.len() == 1 { Kind::Real } else { Kind::Number };
                    let unified = operands.iter().try_for_each(|operand| self.unify(*id, *operand));
                    outcome = outcome.clone().and(unified).and(self.require(*id, kind).map(drop));
                    (*stmt, grows) = (Stmt::Let(*id, on_numbers(name, operands)), true);
                }
            });
        }
        outcome
    }

    /// Makes a variable that is assigned once, in its own block, an ordinary register, and drops what is `unused`.
    fn simplify(&mut self, block: &mut Block, assignments: &[usize], unused: &HashSet<Id>) {
        block.stmts.retain(|stmt| !matches!(stmt, Stmt::Let(id, _) if unused.contains(id)));
        for stmt in &mut block.stmts {
            match *stmt {
                Stmt::Assign { variable, value, .. }
                    if assignments[variable.0] == 1 && self.program[variable].home == block.id =>
                {
                    self.program.registers[variable.0].is_variable = false;
                    *stmt = Stmt::Let(variable, Op::Copy(value));
                }
                Stmt::If(_, ref mut body) | Stmt::Loop { ref mut body, .. } => self.simplify(body, assignments, unused),
                _ => {}
            }
        }
    }
}
