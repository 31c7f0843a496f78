//! Inner loops. A short one is unrolled, and one whose length depends on the item runs until its last lane is done.

use syn::Result;

use super::builder::Nesting;
use super::translate::{Exits, Translator};
use super::values::{LONGEST_ARRAY, Value};
use crate::ir::lanes::{Id, Kind, Op, Stmt};
use crate::ir::{self, Expr, Loop};

/// The most statements of the scalar IR that unrolling may make of a loop and those around it.
const MOST_UNROLLED: usize = 640;

impl Translator<'_> {
    /// `flags` are those of the scopes that `looped` may leave.
    pub(super) fn looped(&mut self, looped: &Loop, flags: Exits) -> Result<()> {
        let limit = looped.limit.as_ref().map(|limit| self.operand(limit)).transpose()?;
        let body = |this: &mut Self, counter| {
            this.variables.insert(looped.counter.slot, Value::Register(counter));
            this.block(&looped.body.stmts).map(drop)
        };
        match limit {
            Some(limit)
                if let Some(trips) =
                    self.out.literal(limit).filter(|trips| flags.is_empty() && self.unrolls(looped, *trips)) =>
            {
                let outer = self.copies;
                self.copies *= trips.max(1);
                let done =
                    (0..trips).try_for_each(|trip| self.out.integer(trip).and_then(|counter| body(self, counter)));
                self.copies = outer;
                done
            }
            Some(limit) if self.out.differing.contains(&limit) => self.ragged(limit, flags, body),
            _ => self.repeat((limit, flags), body),
        }
    }

    fn unrolls(&self, looped: &Loop, trips: usize) -> bool {
        let (mut statements, mut may_be_long) = (0, false);
        looped.body.walk(&mut |stmt| {
            statements += 1;
            may_be_long |= match stmt {
                ir::Stmt::Loop(inner) => inner.limit.is_none(),
                ir::Stmt::Let { value: Some(Expr::Len(place)), .. } => {
                    !matches!(place.ty.peeled(), ir::Ty::Array(_) | ir::Ty::Unknown)
                }
                _ => false,
            };
        });
        trips <= 1
            || self.splits_arrays
                && !may_be_long
                && trips <= LONGEST_ARRAY
                && self.copies * trips * statements <= MOST_UNROLLED
    }

    /// Each lane has a `limit` of its own. If they count to the same end, they finish together, and so share their index.
    fn ragged(&mut self, limit: Id, flags: Exits, body: impl FnOnce(&mut Self, Id) -> Result<()>) -> Result<()> {
        let trips = self.out.define(Op::Greatest(limit))?;
        let (end, start) = match self.out.definition(limit) {
            Some(&Op::Arithmetic("surplus", end, start)) if !self.out.differing.contains(&end) => (end, start),
            _ => {
                return self.repeat((Some(trips), flags), |this, counter| {
                    this.binary("<", counter, limit)
                        .and_then(|goes_on| this.nested(Nesting::Iteration, goes_on, |this| body(this, counter)))
                });
            }
        };
        let first = self.binary("-", end, trips)?;
        self.repeat((Some(trips), flags), |this, trip| {
            let index = this.binary("+", first, trip)?;
            let has_begun = this.binary("<=", start, index)?;
            this.nested(Nesting::Iteration, has_begun, |this| {
                let counter = this.binary("-", index, start)?;
                this.optional.insert(counter);
                this.out.assume(Op::Arithmetic("add", start, counter), index);
                this.out.assume(Op::Arithmetic("add", counter, start), index);
                body(this, counter)
            })
        })
    }

    /// A loop that ends early for the lanes that leave one of the scopes with these `flags`. `build` gets the counter.
    pub(super) fn repeat(
        &mut self,
        (limit, flags): (Option<Id>, Exits),
        build: impl FnOnce(&mut Self, Id) -> Result<()>,
    ) -> Result<()> {
        self.out.open(Nesting::Loop);
        let counter = self.out.register(Kind::Integer, self.out.block.id, false);
        if flags.is_empty() {
            build(self, counter)?;
        } else {
            self.all_of(&flags)
                .and_then(|stays| self.nested(Nesting::Iteration, stays, |this| build(this, counter)))?;
        }
        let body = self.out.close();
        self.out.push(Stmt::Loop { counter, limit, flags, body })
    }
}
