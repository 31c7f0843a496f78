//! Streams whose items have positions. An item that std would make and throw away is made too, if anybody could tell.

use std::rc::Rc;

use proc_macro2::Span;

use crate::ir::{Effect, Expr, Var, intrinsic};
use crate::lower::{Item, Lowerer};

/// Lowers the code that makes the item at a position. Positions come in order, from the end if it goes `backwards`.
pub(super) type Make = Rc<dyn Fn(&mut Lowerer, &Var, bool) -> Item>;

/// Lowers what happens when an item is asked for after the last, or before the first if it goes `backwards`.
type Finish = Rc<dyn Fn(&mut Lowerer, bool)>;

type Remainder = Rc<dyn Fn(&mut Lowerer) -> Var>;

/// The count of a stream that never ends.
pub(super) const ENDLESS: Expr = Expr::Constant("ENDLESS");

fn is(symbol: &'static str, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    Expr::binary(symbol, left, right)
}

fn surplus(count: impl Into<Expr>, skipped: impl Into<Expr>) -> Expr {
    intrinsic!("surplus", count.into(), skipped.into())
}

/// What std's `zip` knows of an iterator, and so whether it asks it for an item too many.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Trust {
    /// It has random access, with which `zip` never does.
    pub(super) is_random: bool,
    /// It has random access as long as it is not moved. If both sides have that, a fold never does.
    pub(super) is_indexed: bool,
    /// Its length is exact. If both sides' are, a fold never does.
    pub(super) is_exact: bool,
}

impl Trust {
    pub(super) const FULL: Self = Self { is_random: true, is_indexed: true, is_exact: true };
    pub(super) const EXACT: Self = Self { is_random: false, is_indexed: false, is_exact: true };
    pub(super) const NONE: Self = Self { is_exact: false, ..Self::EXACT };

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            is_random: self.is_random && other.is_random,
            is_indexed: self.is_indexed && other.is_indexed,
            is_exact: self.is_exact && other.is_exact,
        }
    }
}

#[derive(Clone)]
pub(in crate::lower) struct Counted {
    pub(in crate::lower) count: Var,
    pub(super) make: Make,
    pub(super) finish: Finish,
    /// Whether making an item calls a closure, or takes over a value that may have a destructor.
    pub(super) acts: bool,
    pub(super) trust: Trust,
    /// Whether a closure in it has state of its own, which a copy would have to copy.
    pub(super) has_state: bool,
    /// Lowers the `remainder` of exact chunks.
    pub(super) remainder: Option<Remainder>,
}

impl Counted {
    pub(super) fn new(count: Var, make: impl Fn(&mut Lowerer, &Var) -> Item + 'static) -> Self {
        Self {
            count,
            make: Rc::new(move |this, position, _| make(this, position)),
            finish: Rc::new(|_, _| {}),
            acts: false,
            trust: Trust::FULL,
            has_state: false,
            remainder: None,
        }
    }

    /// An adaptor of it.
    fn adapted(
        &self,
        count: Var,
        make: impl Fn(&mut Lowerer, &Self, &Var, bool) -> Item + 'static,
        finish: impl Fn(&mut Lowerer, &Self, bool) + 'static,
    ) -> Self {
        let (source, again) = (self.clone(), self.clone());
        Self {
            count,
            make: Rc::new(move |this, position, backwards| make(this, &source, position, backwards)),
            finish: Rc::new(move |this, backwards| finish(this, &again, backwards)),
            trust: self.trust.and(Trust::EXACT),
            remainder: None,
            ..*self
        }
    }

    /// Changes each item, which it gets with its position.
    pub(super) fn mapped(&self, change: impl Fn(&mut Lowerer, &Var, Item) -> Item + 'static) -> Self {
        let make = move |this: &mut Lowerer, source: &Self, position: &Var, backwards| {
            let item = (source.make)(this, position, backwards);
            change(this, position, item)
        };
        let mapped = self.adapted(self.count.clone(), make, |this, source, backwards| (source.finish)(this, backwards));
        Self { trust: self.trust, ..mapped }
    }

    fn span(&self) -> Span {
        self.count.span()
    }

    fn item_at(&self, this: &mut Lowerer, position: Expr, backwards: bool) -> Item {
        let position = this.integer(position, self.span());
        (self.make)(this, &position, backwards)
    }

    /// If `condition` holds: makes and drops the items from `start` to `end`, last first if it goes `backwards`.
    fn discard(
        &self,
        this: &mut Lowerer,
        condition: Expr,
        (start, end): (impl Into<Expr>, impl Into<Expr>),
        backwards: bool,
    ) {
        let (start, end): (Expr, Expr) = (start.into(), end.into());
        if self.acts {
            this.if_noticed(condition, |this| {
                let count = this.integer(surplus(&end, &start), self.span());
                this.repeat(Some(count), self.span(), |this, step| {
                    let position = if backwards { end - 1 - step } else { start + step };
                    self.item_at(this, position, backwards);
                });
            });
        }
    }

    fn finish_if(&self, this: &mut Lowerer, condition: Expr, backwards: bool) {
        this.if_noticed(condition, |this| (self.finish)(this, backwards));
    }

    pub(super) fn reversed(&self, this: &mut Lowerer) -> Self {
        let count = &self.count;
        self.adapted(
            this.integer(count, self.span()),
            |this, source @ Self { count, .. }, position, backwards| {
                source.item_at(this, count - 1 - position, !backwards)
            },
            |this, source, backwards| (source.finish)(this, !backwards),
        )
    }

    pub(super) fn cycled(&self, this: &mut Lowerer) -> Self {
        let count = &self.count;
        let cycled = self.adapted(
            this.integer(Expr::select(is("==", count, 0), 0, ENDLESS), self.span()),
            |this, source @ Self { count, .. }, position, _| {
                source.finish_if(this, is("&&", is("!=", position, 0), is("==", position % count, 0)), false);
                source.item_at(this, position % count, false)
            },
            |_, _, _| {},
        );
        Self { trust: Trust::NONE, ..cycled }
    }

    /// What is left once `next` has been called `taken` times.
    pub(super) fn rest(&self, this: &mut Lowerer, taken: &Var) -> Self {
        let (count, (start, calls)) = (&self.count, (taken.clone(), taken.clone()));
        let rest = self.adapted(
            this.integer(surplus(count, taken), self.span()),
            move |this, source, position, backwards| source.item_at(this, position + &start, backwards),
            move |this, source @ Self { count, .. }, backwards| {
                source.finish_if(this, is("<=", &calls, count), backwards)
            },
        );
        Self { trust: self.trust, ..rest }
    }

    pub(super) fn skip(&self, this: &mut Lowerer, amount: &Var) -> Self {
        let (count, (start, skipped)) = (&self.count, (amount.clone(), amount.clone()));
        let rest = self.adapted(
            this.integer(surplus(count, amount), self.span()),
            move |this, source, position, backwards| {
                if !backwards {
                    source.discard(this, is("==", position, 0), (0, &start), false);
                }
                source.item_at(this, position + &start, backwards)
            },
            move |this, source @ Self { count, .. }, backwards| {
                if !backwards {
                    source.discard(this, is("<=", count, &skipped), (0, count), false);
                    (source.finish)(this, false);
                }
            },
        );
        Self { trust: Trust { is_exact: self.trust.is_random, ..self.trust }, ..rest }
    }

    pub(super) fn take(&self, this: &mut Lowerer, amount: &Var) -> Self {
        let (count, amount) = (&self.count, amount.clone());
        let taken = this.integer(intrinsic!("least", count, &amount), self.span());
        self.adapted(
            taken.clone(),
            move |this, source @ Self { count, .. }, position, backwards| {
                if backwards {
                    source.discard(this, is("==", position + 1, &taken), (&taken, count), true);
                }
                (source.make)(this, position, backwards)
            },
            move |this, source @ Self { count, .. }, backwards| {
                source.finish_if(this, is("<", count, &amount), backwards)
            },
        )
    }

    pub(super) fn step_by(&self, this: &mut Lowerer, step: &Var) -> Self {
        let (count, (stride, step)) = (&self.count, (step.clone(), step.clone()));
        let stepped = self.adapted(
            this.integer(intrinsic!("runs", count, &step), self.span()),
            move |this, source @ Self { count, .. }, position, backwards| {
                let at = position * &stride;
                if backwards {
                    let end = at.clone() + intrinsic!("least", count - &at, &stride);
                    source.discard(this, true.into(), (at.clone() + 1, end), true);
                } else {
                    source.discard(this, is("!=", position, 0), (at.clone() + 1 - &stride, &at), false);
                }
                source.item_at(this, at, backwards)
            },
            move |this, source @ Self { count, .. }, backwards| {
                if !backwards {
                    let start = (count - 1) / &step * &step + 1;
                    source.discard(this, is("!=", count, 0), (start, count), false);
                }
                (source.finish)(this, backwards);
            },
        );
        Self { trust: Trust { is_exact: self.trust.is_random, ..Trust::NONE }, ..stepped }
    }

    /// Its pairs with `right`. The consumer `folds` them, or asks for one after the other.
    pub(super) fn zip(&self, this: &mut Lowerer, right: &Self, folds: bool) -> Self {
        let (ours, theirs, trust) = (&self.count, &right.count, self.trust.and(right.trust));
        let (is_random, folds) = (trust.is_random, folds && (trust.is_exact || trust.is_indexed));
        let pairs = this.integer(intrinsic!("least", ours, theirs), self.span());
        let (second, other, last) = (right.clone(), right.clone(), pairs.clone());
        let zipped = self.adapted(
            pairs.clone(),
            move |this, first, position, backwards| {
                for side @ Self { count, .. } in [first, &second].into_iter().filter(|_| backwards) {
                    side.discard(this, is("==", position + 1, &last), (&last, count), true);
                }
                Item::Tuple(vec![(first.make)(this, position, backwards), (second.make)(this, position, backwards)])
            },
            move |this, first @ Self { count, .. }, backwards| {
                if backwards && !is_random {
                    for side @ Self { count, .. } in [first, &other] {
                        side.discard(this, is("==", &pairs, 0), (0, count), true);
                    }
                } else if !(is_random || folds) {
                    first.discard(this, is("<", &pairs, count), (&pairs, &pairs + 1), false);
                    other.finish_if(this, is("<", &pairs, count), false);
                    first.finish_if(this, is("==", &pairs, count), false);
                }
            },
        );
        Self { acts: self.acts || right.acts, has_state: self.has_state || right.has_state, trust, ..zipped }
    }
}

impl Lowerer {
    /// Runs what `lower` builds if `condition` holds, unless nobody could tell.
    pub(super) fn if_noticed(&mut self, condition: Expr, lower: impl FnOnce(&mut Self)) {
        let older = self.vars.len();
        let (stmts, ()) = self.nested(Vec::new(), lower);
        if stmts.iter().any(|stmt| stmt.is_noticeable(Effect::Computes, older)) {
            self.either(condition, |this| this.out.extend(stmts), |_| {});
        }
    }
}
