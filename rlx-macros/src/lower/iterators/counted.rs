//! Streams whose items have positions. An item that std would make and throw away is made too, if anybody could tell.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::ir::Var;
use crate::lower::analysis::Scrutiny;
use crate::lower::{Item, Lowerer};

/// Lowers the code that makes the item at a position. Positions come in order, from the end if it goes `backwards`.
pub(super) type Make = Rc<dyn Fn(&mut Lowerer, &Var, bool) -> Item>;

/// Lowers what happens when an item is asked for after the last, or before the first if it goes `backwards`.
type Finish = Rc<dyn Fn(&mut Lowerer, bool)>;

type Remainder = Rc<dyn Fn(&mut Lowerer) -> Var>;

#[derive(Clone)]
pub(in crate::lower) struct Counted {
    pub(super) count: Var,
    pub(super) make: Make,
    pub(super) finish: Finish,
    /// Whether making an item calls a closure, or takes over a value that may have a destructor.
    pub(super) acts: bool,
    /// Whether std's iterator has random access, with which `zip` never asks it for an item too many.
    pub(super) is_random: bool,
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
            is_random: true,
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
            is_random: false,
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
        Self { is_random: self.is_random, ..mapped }
    }

    fn span(&self) -> Span {
        self.count.span()
    }

    fn item_at(&self, this: &mut Lowerer, position: TokenStream, backwards: bool) -> Item {
        let position = this.integer(position, self.span());
        (self.make)(this, &position, backwards)
    }

    /// If `condition` holds: makes and drops the items from `start` to `end`, last first if it goes `backwards`.
    fn discard(
        &self,
        this: &mut Lowerer,
        condition: TokenStream,
        (start, end): (TokenStream, TokenStream),
        backwards: bool,
    ) {
        if self.acts {
            this.if_noticed(condition, |this| {
                let count = this.integer(quote!(usize::saturating_sub(#end, #start)), self.span());
                this.repeat(Some(count), self.span(), |this, step| {
                    let position = if backwards { quote!((#end) - 1 - #step) } else { quote!((#start) + #step) };
                    self.item_at(this, position, backwards);
                });
            });
        }
    }

    fn finish_if(&self, this: &mut Lowerer, condition: TokenStream, backwards: bool) {
        this.if_noticed(condition, |this| (self.finish)(this, backwards));
    }

    pub(super) fn reversed(&self, this: &mut Lowerer) -> Self {
        let count = &self.count;
        self.adapted(
            this.integer(quote!(#count), self.span()),
            |this, source @ Self { count, .. }, position, backwards| {
                source.item_at(this, quote!(#count - 1 - #position), !backwards)
            },
            |this, source, backwards| (source.finish)(this, !backwards),
        )
    }

    pub(super) fn cycled(&self, this: &mut Lowerer) -> Self {
        let count = &self.count;
        self.adapted(
            this.integer(quote!(if #count == 0 { 0 } else { usize::MAX }), self.span()),
            |this, source @ Self { count, .. }, position, _| {
                source.finish_if(this, quote!(#position != 0 && #position % #count == 0), false);
                source.item_at(this, quote!(#position % #count), false)
            },
            |_, _, _| {},
        )
    }

    /// What is left once `next` has been called `taken` times.
    pub(super) fn rest(&self, this: &mut Lowerer, taken: &Var) -> Self {
        let (count, (start, calls)) = (&self.count, (taken.clone(), taken.clone()));
        let rest = self.adapted(
            this.integer(quote!(usize::saturating_sub(#count, #taken)), self.span()),
            move |this, source, position, backwards| source.item_at(this, quote!(#position + #start), backwards),
            move |this, source @ Self { count, .. }, backwards| {
                source.finish_if(this, quote!(#calls <= #count), backwards)
            },
        );
        Self { is_random: self.is_random, ..rest }
    }

    pub(super) fn skip(&self, this: &mut Lowerer, amount: &Var) -> Self {
        let (count, (start, skipped)) = (&self.count, (amount.clone(), amount.clone()));
        let rest = self.adapted(
            this.integer(quote!(usize::saturating_sub(#count, #amount)), self.span()),
            move |this, source, position, backwards| {
                if !backwards {
                    source.discard(this, quote!(#position == 0), (quote!(0), quote!(#start)), false);
                }
                source.item_at(this, quote!(#position + #start), backwards)
            },
            move |this, source @ Self { count, .. }, backwards| {
                if !backwards {
                    source.discard(this, quote!(#count <= #skipped), (quote!(0), quote!(#count)), false);
                    (source.finish)(this, false);
                }
            },
        );
        Self { is_random: self.is_random, ..rest }
    }

    pub(super) fn take(&self, this: &mut Lowerer, amount: &Var) -> Self {
        let (count, amount) = (&self.count, amount.clone());
        let taken = this.integer(quote!(::core::cmp::min(#count, #amount)), self.span());
        self.adapted(
            taken.clone(),
            move |this, source @ Self { count, .. }, position, backwards| {
                if backwards {
                    source.discard(this, quote!(#position + 1 == #taken), (quote!(#taken), quote!(#count)), true);
                }
                (source.make)(this, position, backwards)
            },
            move |this, source @ Self { count, .. }, backwards| {
                source.finish_if(this, quote!(#count < #amount), backwards)
            },
        )
    }

    pub(super) fn step_by(&self, this: &mut Lowerer, step: &Var) -> Self {
        let (count, (stride, step)) = (&self.count, (step.clone(), step.clone()));
        self.adapted(
            this.integer(quote!(usize::div_ceil(#count, #step)), self.span()),
            move |this, source @ Self { count, .. }, position, backwards| {
                let at = quote!(#position * #stride);
                if backwards {
                    let end = quote!(::core::cmp::min(#count, usize::saturating_add(#at, #stride)));
                    source.discard(this, quote!(true), (quote!(#at + 1), end), true);
                } else {
                    source.discard(this, quote!(#position != 0), (quote!(#at + 1 - #stride), at.clone()), false);
                }
                source.item_at(this, at, backwards)
            },
            move |this, source @ Self { count, .. }, backwards| {
                if !backwards {
                    let start = quote!((#count - 1) / #step * #step + 1);
                    source.discard(this, quote!(#count != 0), (start, quote!(#count)), false);
                }
                (source.finish)(this, backwards);
            },
        )
    }

    /// Its pairs with `right`. A consumer that `folds` them asks for none after the last.
    pub(super) fn zip(&self, this: &mut Lowerer, right: &Self, folds: bool) -> Self {
        let (ours, theirs, is_random) = (&self.count, &right.count, self.is_random && right.is_random);
        let pairs = this.integer(quote!(::core::cmp::min(#ours, #theirs)), self.span());
        let (second, other, last) = (right.clone(), right.clone(), pairs.clone());
        let zipped = self.adapted(
            pairs.clone(),
            move |this, first, position, backwards| {
                for side @ Self { count, .. } in [first, &second].into_iter().filter(|_| backwards) {
                    side.discard(this, quote!(#position + 1 == #last), (quote!(#last), quote!(#count)), true);
                }
                Item::Tuple(vec![(first.make)(this, position, backwards), (second.make)(this, position, backwards)])
            },
            move |this, first @ Self { count, .. }, backwards| {
                if backwards && !is_random {
                    for side @ Self { count, .. } in [first, &other] {
                        side.discard(this, quote!(#pairs == 0), (quote!(0), quote!(#count)), true);
                    }
                } else if !(is_random || folds) {
                    first.discard(this, quote!(#pairs < #count), (quote!(#pairs), quote!(#pairs + 1)), false);
                    other.finish_if(this, quote!(#pairs < #count), false);
                    first.finish_if(this, quote!(#pairs == #count), false);
                }
            },
        );
        Self { acts: self.acts || right.acts, has_state: self.has_state || right.has_state, is_random, ..zipped }
    }
}

impl Lowerer {
    /// Runs what `lower` builds if `condition` holds, unless nobody could tell.
    pub(super) fn if_noticed(&mut self, condition: TokenStream, lower: impl FnOnce(&mut Self)) {
        let older = self.vars.len();
        let (stmts, ()) = self.nested(Vec::new(), lower);
        if Scrutiny::Strict.finds_effects(&stmts, older) {
            self.either(condition, |this| this.out.extend(stmts), |_| {});
        }
    }
}
