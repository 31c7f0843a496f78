//! Branches, loops and jumps, as masks.

use alloc::vec;
use alloc::vec::Vec;

use super::value::Value;
use super::{Inliner, Outcome, Stop};
use crate::kernel::ir::{Builder, Comparison, Id};
use crate::kernel::source::Syntax;

/// The end of a scope, which `break`, `continue` and `return` all jump to.
pub(super) struct Exit {
    label: usize,
    /// The cells for which items have jumped, and with what.
    taken: usize,
    value: usize,
}

/// A loop with a fixed count is unrolled up to this, so that arrays get fixed indices.
const UNROLLED_TRIPS: usize = 16;
const UNROLLED_COPIES: usize = 512;

impl Inliner {
    pub(super) fn control(&mut self, syntax: &Syntax) -> Outcome {
        match (syntax.head, &syntax.parts[..]) {
            ("if", [condition, yes, no]) => {
                let condition = self.number_of(condition)?;
                self.branch(condition, &mut |this| this.value(yes), &mut |this| this.value(no))
            }
            ("match", [subject, arms @ ..]) => self.value(subject).and_then(|subject| self.arms(&subject, arms)),
            ("scope", [label, body]) => self.scope(label.number(), body),
            ("exit", [label, value]) => self.value(value).and_then(|value| self.jump(label.number(), value)),
            ("panic", []) => {
                self.fault(Builder::TRUE, "an assertion failed or a panic was reached");
                Err(Stop::Diverged)
            }
            ("while", [condition, body]) => {
                // The test comes at the end, so that the last iteration is not an empty one.
                let first = self.number_of(condition)?;
                self.repeat(first, &mut |this| this.value(body).and_then(|_| this.number_of(condition)))?;
                if condition.head == "true" { Err(Stop::Diverged) } else { Ok(Value::unit()) }
            }
            ("for", [pattern, items, body]) => {
                let stream = self.value(items).and_then(|items| self.stream(items))?;
                self.for_each(&stream, &mut |this, item| {
                    this.bind(pattern, item).and_then(|_| this.value(body)).map(drop)
                })
            }
            (other, _) => self.unsupported(other),
        }
    }

    /// Runs `job` for the items of `mask`. Returns its value and the items that finish it.
    fn under(&mut self, mask: Id, job: &mut dyn FnMut(&mut Self) -> Outcome) -> Outcome<(Value, Id)> {
        self.mask = mask;
        match if mask == Builder::FALSE { Err(Stop::Diverged) } else { job(self) } {
            Err(Stop::Diverged) => Ok((Value::Never, Builder::FALSE)),
            outcome => Ok((outcome?, self.mask)),
        }
    }

    /// Goes on with the items of `mask`.
    fn resume(&mut self, mask: Id, value: Value) -> Outcome {
        self.mask = mask;
        if mask == Builder::FALSE || matches!(value, Value::Never) { Err(Stop::Diverged) } else { Ok(value) }
    }

    /// Which items have jumped to each open exit.
    fn jumps(&self) -> Vec<Id> {
        let taken =
            |exit: &Exit| if let Value::Number(id) = self.cells[exit.taken].value { id } else { Builder::FALSE };
        self.exits.iter().map(taken).collect()
    }

    fn branch(
        &mut self,
        condition: Id,
        yes: &mut dyn FnMut(&mut Self) -> Outcome,
        no: &mut dyn FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let (entry, jumps, opposite) = (self.mask, self.jumps(), self.builder.not(condition));
        let masks = [condition, opposite].map(|side| self.builder.and(entry, side));
        let ((yes, after_yes), (no, after_no)) = (self.under(masks[0], yes)?, self.under(masks[1], no)?);
        self.mask = if jumps == self.jumps() { entry } else { self.builder.or(after_yes, after_no) };
        let value = self.merge(condition, yes, no)?;
        self.resume(self.mask, value)
    }

    fn arms(&mut self, subject: &Value, arms: &[Syntax]) -> Outcome {
        let Some((arm, others)) = arms.split_first() else { return Err(Stop::Diverged) };
        let matches = self.bind(&arm.parts[0], subject.clone())?;
        let guarded =
            self.branch(matches, &mut |this| this.value(&arm.parts[1]), &mut |_| Ok(Value::Number(Builder::FALSE)))?;
        let is_taken = self.number(guarded)?;
        self.branch(is_taken, &mut |this| this.value(&arm.parts[2]), &mut |this| this.arms(subject, others))
    }

    fn scope(&mut self, label: usize, body: &Syntax) -> Outcome {
        let (entry, jumps) = (self.mask, self.jumps());
        let (taken, value) = (self.new_cell(Value::Number(Builder::FALSE)), self.new_cell(Value::Never));
        self.exits.push(Exit { label, taken, value });
        let (last, finished) = self.under(entry, &mut |this| this.value(body))?;
        let taken = self.jumps().pop().unwrap_or(Builder::FALSE);
        self.exits.pop();
        self.mask = if jumps == self.jumps() { entry } else { self.builder.or(finished, taken) };
        let value = self.merge(taken, self.cells[value].value.clone(), last)?;
        self.resume(self.mask, value)
    }

    fn jump(&mut self, label: usize, value: Value) -> Outcome {
        let position = self.exits.iter().rposition(|exit| exit.label == label).expect("a jump is inside its scope");
        let Exit { taken, value: cell, .. } = self.exits[position];
        self.cells[taken].value = Value::Number(self.builder.or(self.jumps()[position], self.mask));
        self.cells[cell].value = self.merge(self.mask, value, self.cells[cell].value.clone())?;
        Err(Stop::Diverged)
    }

    /// Runs `body` for each position below `len`.
    pub(super) fn count_up(&mut self, len: Id, body: &mut dyn FnMut(&mut Self, Id) -> Outcome<()>) -> Outcome<()> {
        let trips = self.builder.integer_value(len).and_then(|trips| usize::try_from(trips).ok());
        if let Some(trips) = trips.filter(|&it| it <= UNROLLED_TRIPS && it * self.copies <= UNROLLED_COPIES) {
            let copies = self.copies;
            self.copies *= trips;
            let outcome = (0..trips).try_for_each(|position| {
                let position = self.index(position);
                body(self, position)
            });
            self.copies = copies;
            return outcome;
        }
        let zero = self.index(0);
        let (counter, first) = (self.new_cell(Value::Number(zero)), self.builder.compare(Comparison::Less, zero, len));
        self.repeat(first, &mut |this| {
            let position = this.number(this.cells[counter].value.clone())?;
            // It counts on for items that have finished, and so stays the same for all.
            let next = this.builder.offset(position, 1);
            this.cells[counter].value = Value::Number(next);
            body(this, position)?;
            Ok(this.builder.compare(Comparison::Less, next, len))
        })
    }

    /// Runs `body` if `first` holds, and again while it returns true.
    ///
    /// Which numbers it changes shows only by running it. So it is run until it changes none that are not carried.
    fn repeat(&mut self, first: Id, body: &mut dyn FnMut(&mut Self) -> Outcome<Id>) -> Outcome<()> {
        let (entry, jumps, first) = (self.mask, self.jumps(), self.builder.and(self.mask, first));
        if first == Builder::FALSE {
            return Ok(());
        }
        let mut before: Vec<Value> = self.cells.iter().map(|cell| cell.value.clone()).collect();
        let mut changes: Vec<Option<Vec<bool>>> = vec![None; before.len()];
        loop {
            self.builder.open_loop();
            let running = self.builder.carry(first);
            let begun = self.restart(&before, &changes, Builder::carry)?;
            let (again, finished) = self.under(running, &mut |this| body(this).map(Value::Number))?;
            let again =
                if let Value::Number(again) = again { self.builder.and(finished, again) } else { Builder::FALSE };
            self.builder.set_next(running, again);

            let (mut is_settled, mut found) = (true, Vec::new());
            self.mask = running;
            for (cell, (begun, changes)) in begun.iter().zip(&mut changes).enumerate() {
                let after = self.cells[cell].value.clone();
                match changes.as_mut().map(|changes| changes.iter_mut()) {
                    _ if begun.is(&after) => {}
                    None => found.push((cell, self.map(&after, &mut |_, id| id)?)),
                    Some(mut changes) => drop(self.zip(begun, &after, &mut |builder, own, next| {
                        match changes.next() {
                            Some(true) => builder.set_next(own, next),
                            Some(changes) if own != next => (*changes, is_settled) = (true, false),
                            _ => {}
                        }
                        own
                    })?),
                }
            }
            is_settled &= found.is_empty();
            self.builder.close_loop(is_settled.then_some(running));
            self.mask = entry;
            if is_settled {
                self.restart(&begun, &changes, Builder::exit)?;
                break;
            }
            for (cell, after) in found {
                if let Value::Never = before[cell] {
                    before[cell] = self.map(&after, &mut |builder, id| builder.constant(builder.ty(id), 0))?;
                }
                let changes = changes[cell].insert(Vec::new());
                before[cell] = self.zip(&before[cell], &after, &mut |_, own, next| {
                    changes.push(own != next);
                    own
                })?;
            }
        }
        for (_, jumped) in jumps.iter().zip(self.jumps()).filter(|(before, after)| *before != after) {
            let stayed = self.builder.not(jumped);
            self.mask = self.builder.and(self.mask, stayed);
        }
        self.resume(self.mask, Value::unit()).map(drop)
    }

    /// Gives the cells `values`, with `wrap` applied to the numbers that a loop changes.
    fn restart(
        &mut self,
        values: &[Value],
        changes: &[Option<Vec<bool>>],
        wrap: fn(&mut Builder, Id) -> Id,
    ) -> Outcome<Vec<Value>> {
        let each = values.iter().zip(changes).enumerate().map(|(cell, (value, changes))| {
            self.cells[cell].value = match changes.as_ref().map(|changes| changes.iter()) {
                None => value.clone(),
                Some(mut changes) => self.map(value, &mut |builder, id| {
                    if changes.next() == Some(&true) { wrap(builder, id) } else { id }
                })?,
            };
            Ok(self.cells[cell].value.clone())
        });
        each.collect()
    }
}
