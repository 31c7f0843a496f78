//! Iterator chains, which become loops.
//!
//! A chain is first turned into a [`Stream`]: a recipe for code that makes its items. The consumer then builds the loop.

mod adaptors;
mod collections;
mod consumers;
mod counted;
mod peeking;
mod sources;
mod zip;

use std::rc::Rc;

use proc_macro2::Span;
use quote::quote;
use syn::Lifetime;

use counted::Counted;
pub(super) use peeking::peeked;
pub(super) use sources::{Owner, may_be_endless};

use super::{Item, Lowerer};
use crate::ir::{Effect, Expr, Lending, Op, Ty, Var};
use crate::names::quote_at;

/// Lowers the code that takes one item.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&mut Lowerer, Item);

/// Lowers the code that makes an item from one of an iterator.
type Make = Rc<dyn Fn(&mut Lowerer, &Var) -> Item>;
type Drive = Rc<dyn Fn(&mut Lowerer, Sink)>;
type Pull = Rc<dyn Fn(&mut Lowerer, Sink, &Lifetime)>;
type Reverse = Rc<dyn Fn(&mut Lowerer) -> Option<Stream>>;

#[derive(Clone)]
pub(super) enum Stream {
    /// Its length is known beforehand, and each item has a position. This gives the fastest loops.
    Counted(Counted),
    /// It draws on an iterator that no derivative reaches.
    Foreign { iterator: Var, element: Ty, make: Make },
    /// It lowers the code that hands its next item to a sink, or exits to a label.
    Pulled(Pull),
    /// It can only hand all its items to a sink. Its length may be exact all the same, as far as std's `zip` knows.
    Pushed { drive: Drive, reverse: Option<Reverse>, is_exact: bool },
}

impl Stream {
    pub(super) fn pushed(drive: impl Fn(&mut Lowerer, Sink) + 'static) -> Self {
        Stream::Pushed { drive: Rc::new(drive), reverse: None, is_exact: false }
    }

    /// The payloads of what `step` gives, up to the first `None`.
    pub(super) fn stepped(step: impl Fn(&mut Lowerer) -> Var + 'static) -> Self {
        Stream::Pulled(Rc::new(move |this, sink, end| {
            let optional = step(this);
            this.on_payload(&optional, |this, payload| sink(this, Item::Value(payload)), |this, _| this.exit(end));
        }))
    }

    fn is_exact(&self) -> bool {
        match self {
            Stream::Counted(counted) => counted.trust.is_exact,
            other => matches!(other, Stream::Pushed { is_exact: true, .. }),
        }
    }

    /// The same items, from an adaptor whose length is exact if that of its `source` is.
    fn with_exactness_of(mut self, source: &Stream) -> Self {
        if let Stream::Pushed { is_exact, .. } = &mut self {
            *is_exact = source.is_exact();
        }
        self
    }

    fn can_pull(&self) -> bool {
        !matches!(self, Stream::Pushed { .. })
    }
}

impl Lowerer {
    /// Builds the loop that gives each item of `stream` to `sink`.
    pub(super) fn drive(&mut self, stream: &Stream, sink: Sink) {
        match stream {
            Stream::Counted(counted) => self.count(counted, |this, item, _| sink(this, item)),
            Stream::Foreign { .. } | Stream::Pulled(_) => self.labelled(|this, end| {
                let span =
                    if let Stream::Foreign { iterator, .. } = stream { iterator.span() } else { Span::call_site() };
                this.repeat(None, span, |this, _| this.pull(stream, None, sink, end));
            }),
            Stream::Pushed { drive, .. } => drive(self, sink),
        }
    }

    /// [`Self::drive`] for a `sink` that also gets each item's position.
    fn count(&mut self, Counted { count, make, finish, .. }: &Counted, sink: impl FnOnce(&mut Self, Item, &Var)) {
        self.repeat(Some(count.clone()), count.span(), |this, position| {
            let item = make(this, position, false);
            sink(this, item, position);
        });
        finish(self, false);
    }

    /// Gives the next item to `sink`, or exits to `end`. A counted stream needs the number of items `taken`.
    fn pull(&mut self, stream: &Stream, taken: Option<&Var>, sink: Sink, end: &Lifetime) {
        match stream {
            Stream::Counted(Counted { count, make, finish, .. }) => {
                let Some(taken) = taken else { return self.exit(end) };
                let next = |this: &mut Self| {
                    let position = this.constant(Expr::from(taken), Ty::Discrete, count.span());
                    this.update_counter(taken, "+=", 1);
                    let item = make(this, &position, false);
                    sink(this, item);
                };
                self.either(Expr::binary("<", taken, count), next, |this| {
                    let older = this.out.len();
                    this.if_noticed(Expr::binary("==", taken, count), |this| finish(this, false));
                    if this.out.len() > older {
                        this.update_counter(taken, "=", count + 1);
                    }
                    this.exit(end);
                });
            }
            Stream::Foreign { iterator, element, make } => {
                let (span, raw) = (iterator.span(), self.vars.fresh("item", element.clone(), iterator.span()));
                let next = self.arm(quote!(::core::option::Option::Some(mut #raw)), |this| {
                    this.define_bound(&raw, Op::Constant);
                    raw.stability.set(iterator.stability.get());
                    if iterator.lending.get() != Lending::No {
                        raw.lending.set(iterator.lending.get());
                        this.tracker.flow(&raw, iterator);
                    }
                    let item = make(this, &raw);
                    sink(this, item);
                });
                let arms = vec![next, self.arm(quote!(::core::option::Option::None), |this| this.exit(end))];
                self.branch(quote_at!(span=> ::core::iter::Iterator::next(&mut #iterator)), arms);
            }
            Stream::Pulled(pull) => pull(self, sink, end),
            Stream::Pushed { .. } => self.exit(end),
        }
    }

    /// Whether somebody could tell when the items of `stream` are made, beyond what operators and numbers' methods do.
    pub(super) fn has_effects(&mut self, stream: &Stream) -> bool {
        let older = self.vars.len();
        let (stmts, ()) = self.nested(Vec::new(), |this| this.drive(stream, &mut |_, _| {}));
        stmts.iter().any(|stmt| stmt.is_noticeable(Effect::Unlikely, older))
    }

    /// A stream without items, to go on with after an error.
    fn refuse_stream(&mut self, span: Span, message: impl std::fmt::Display) -> Stream {
        self.refuse(span, message);
        Stream::pushed(|_, _| {})
    }
}
