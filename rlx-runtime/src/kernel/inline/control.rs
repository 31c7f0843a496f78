//! Statements. Branches, loops and jumps become masks.

use alloc::vec;
use alloc::vec::Vec;

use super::value::Value;
use super::{Inliner, Outcome, Stop};
use crate::kernel::ir::{Builder, Comparison, Id};
use crate::kernel::source::Syntax;

/// The end of a scope, which `break`, `continue` and `return` all jump to.
pub(super) struct Exit {
    label: &'static str,
    /// The cell for which items have jumped.
    taken: usize,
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
            ("block", statements) => {
                statements.iter().try_for_each(|statement| self.value(statement).map(drop)).map(|()| Value::unit())
            }
            ("let", [name, value]) => self.value(value).map(|value| self.define(name, value)).map(|()| Value::unit()),
            ("declare", [name]) => {
                self.define(name, Value::Never);
                Ok(Value::unit())
            }
            ("assign", [place, value]) => {
                let (value, location) = (self.value(value)?, self.locate(place)?);
                self.write(&location, value).map(|()| Value::unit())
            }
            ("scope", [label, body]) => self.scope(label.head, body),
            ("exit", [label]) => self.jump(label.head),
            ("panic", []) => {
                self.fault(Builder::TRUE, "an assertion failed or a panic was reached");
                Err(Stop::Diverged)
            }
            ("loop", [_, limit, body]) if limit.given().is_none() => {
                self.repeat(Builder::TRUE, &mut |this| this.value(body).and(Ok(Builder::TRUE)))?;
                Err(Stop::Diverged)
            }
            ("loop", [counter, limit, body]) => {
                let limit = self.number_of(limit)?;
                self.count_up(limit, &mut |this, position| {
                    this.define(counter, Value::Number(position));
                    this.value(body).map(drop)
                })?;
                Ok(Value::unit())
            }
            (name, operands) => self.operands(None, operands).and_then(|it| self.count(name, &it)).map(Value::Number),
        }
    }

    /// What has narrowed the mask since it was `outer`, if only branches have.
    pub(super) fn conditions_since(&mut self, outer: Id) -> Option<Id> {
        let (mut mask, mut all) = (self.mask, Builder::TRUE);
        while mask != outer {
            let (around, condition) = *self.branches.get(&mask)?;
            (mask, all) = (around, self.builder.and(all, condition));
        }
        Some(all)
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

    pub(super) fn branch(
        &mut self,
        condition: Id,
        yes: &mut dyn FnMut(&mut Self) -> Outcome,
        no: &mut dyn FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let (entry, jumps, opposite) = (self.mask, self.jumps(), self.builder.not(condition));
        let masks = [condition, opposite].map(|side| {
            let mask = self.builder.and(entry, side);
            self.branches.extend((mask > entry).then_some((mask, (entry, side))));
            mask
        });
        let ((yes, after_yes), (no, after_no)) = (self.under(masks[0], yes)?, self.under(masks[1], no)?);
        self.mask = if jumps == self.jumps() { entry } else { self.builder.or(after_yes, after_no) };
        let value = self.merge(condition, yes, no)?;
        self.resume(self.mask, value)
    }

    fn scope(&mut self, label: &'static str, body: &Syntax) -> Outcome {
        let (entry, jumps, taken) = (self.mask, self.jumps(), self.new_cell(Value::Number(Builder::FALSE)));
        self.exits.push(Exit { label, taken });
        let (_, finished) = self.under(entry, &mut |this| this.value(body))?;
        let taken = self.jumps().pop().unwrap_or(Builder::FALSE);
        self.exits.pop();
        let going_on = self.builder.or(finished, taken);
        self.resume(if jumps == self.jumps() && going_on != Builder::FALSE { entry } else { going_on }, Value::unit())
    }

    fn jump(&mut self, label: &str) -> Outcome {
        let position = self.exits.iter().rposition(|exit| exit.label == label).expect("a jump is inside its scope");
        let taken = self.builder.or(self.jumps()[position], self.mask);
        self.cells[self.exits[position].taken].value = Value::Number(taken);
        Err(Stop::Diverged)
    }

    /// Runs `body` for each position below `len`.
    pub(super) fn count_up(&mut self, len: Id, body: &mut dyn FnMut(&mut Self, Id) -> Outcome<()>) -> Outcome<()> {
        let trips = self.builder.integer_value(len).and_then(|trips| usize::try_from(trips).ok());
        if let Some(trips) = trips.filter(|&it| it <= UNROLLED_TRIPS && it * self.copies <= UNROLLED_COPIES) {
            let copies = self.copies;
            self.copies *= trips;
            let outcome = (0..trips).try_for_each(|position| {
                let (position, older) = (self.index(position), self.cells.len());
                body(self, position).map(|()| self.cells.truncate(older))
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
            self.cells.truncate(before.len());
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
                    Some(mut changes) if self.widened(begun, &after)?.is_none() => {
                        drop(self.zip(begun, &after, &mut |builder, own, next| {
                            match changes.next() {
                                Some(true) => builder.set_next(own, next),
                                Some(changes) if own != next => (*changes, is_settled) = (true, false),
                                _ => {}
                            }
                            own
                        })?)
                    }
                    _ => found.push((cell, self.map(&after, &mut |_, id| id)?)),
                }
            }
            is_settled &= found.is_empty();
            self.builder.close_loop(is_settled.then_some(running));
            self.mask = entry;
            if is_settled {
                self.cells.truncate(before.len());
                self.restart(&begun, &changes, Builder::exit)?;
                break;
            }
            for (cell, after) in found {
                if let Some(wider) = self.widened(&before[cell], &after)? {
                    before[cell] = wider;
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
