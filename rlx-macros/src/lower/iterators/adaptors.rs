//! Adaptors. A counted stream stays counted wherever it can, and closures run exactly when std would run them.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprMethodCall};

use super::{Sink, Stream};
use crate::ir::{Callee, Op, Place, Ty, Var};
use crate::lower::analysis::{bare, names};
use crate::lower::closure::Closure;
use crate::lower::{Item, Lowerer, Want};
use crate::names::quote_at;

type Change = Rc<dyn Fn(&mut Lowerer, Item) -> Item>;

/// Lowers what an adaptor does with one item.
type Stage = Rc<dyn Fn(&mut Lowerer, Item, Sink)>;

impl Stream {
    /// Changes each item. `calls` tells whether that may have side effects.
    pub(super) fn mapped(self, calls: bool, change: impl Fn(&mut Lowerer, Item) -> Item + 'static) -> Stream {
        let compose = |make: super::Make, change: Change| -> super::Make {
            Rc::new(move |this, from| {
                let item = make(this, from);
                change(this, item)
            })
        };
        match self {
            Stream::Counted { count, make, effects } => {
                Stream::Counted { count, make: compose(make, Rc::new(change)), effects: effects || calls }
            }
            Stream::Foreign { iterator, element, make } => {
                Stream::Foreign { iterator, element, make: compose(make, Rc::new(change)) }
            }
            pushed => pushed.staged(Rc::new(move |this, item, sink| {
                let item = change(this, item);
                sink(this, item);
            })),
        }
    }

    /// Passes each item through a `stage` that has no state.
    fn staged(self, stage: Stage) -> Stream {
        let (source, again) = (self.clone(), stage.clone());
        Stream::Pushed {
            drive: Rc::new(move |this, sink| this.drive(&source, &mut |this, item| stage(this, item, sink))),
            reverse: Some(Rc::new(move |this| Some(this.reversed(self.clone())?.staged(again.clone())))),
        }
    }
}

impl Lowerer {
    pub(super) fn adapt(&mut self, source: Stream, call: &ExprMethodCall) -> Stream {
        let (name, span, args): (_, _, Vec<&Expr>) =
            (call.method.to_string(), call.method.span(), call.args.iter().collect());
        match (&*name, &args[..]) {
            ("fuse", []) => source,
            ("cycle", []) if matches!(source, Stream::Counted { .. }) => {
                let Stream::Counted { count, .. } = source.clone() else { return source };
                let endless = quote!(if #count == 0 { 0 } else { usize::MAX });
                self.reindexed(source, endless, move |position| quote!(#position % #count))
            }
            ("clone", []) if matches!(source, Stream::Counted { effects: false, .. }) => source,
            ("rev", []) => self.backwards(source, span),
            ("copied" | "cloned", []) => {
                let clones = name == "cloned";
                source.mapped(false, move |this, item| {
                    let reference = this.whole(item, span);
                    Item::Value(this.duplicate(reference, clones))
                })
            }
            ("enumerate", []) => {
                let count = self.integer(quote!(usize::MAX), span);
                let positions = Stream::Counted {
                    count,
                    make: Rc::new(|_, position| Item::Value(position.clone())),
                    effects: false,
                };
                match source {
                    Stream::Counted { count, make, effects } => {
                        let make = move |this: &mut Self, position: &Var| {
                            Item::Tuple(vec![Item::Value(position.clone()), make(this, position)])
                        };
                        Stream::Counted { count, make: Rc::new(make), effects }
                    }
                    other => self.paired(other, positions, true),
                }
            }
            ("skip" | "take" | "step_by", [amount]) => {
                let amount = self.integer_value(amount);
                let amount = match &*name {
                    "step_by" => self.constant(quote_at!(span=> __rt::positive(#amount)), Ty::Discrete, span),
                    _ => self.integer(quote_at!(span=> ::core::convert::identity::<usize>(#amount)), span),
                };
                self.select(source, &name, amount)
            }
            ("zip", [other]) => {
                let is_finite = self.is_finite_view(other);
                let mut other = self.iterable(other);
                if is_finite && !other.can_pull() && !matches!(source, Stream::Counted { effects: false, .. }) {
                    let collected = self.collect(&other, None, span);
                    other = self.elements(collected, span);
                }
                self.zip(source, other, span)
            }
            ("chain", [other]) => chain(source, self.iterable(other)),
            ("flatten", []) => flattened(source, span, move |this, item| {
                let inner = this.whole(item, span);
                let inner = this.name(&inner);
                this.iterable(&syn::parse_quote!(#inner))
            }),
            ("scan", [start, function]) => {
                let start = self.value(start);
                let (state, function) = (self.accumulator("state", &start), self.callable(function));
                until_none(source, move |this, item| {
                    let state = Item::Value(this.borrow(Place::whole(&state), true, span));
                    this.apply(&function, vec![state, item], Want::Value)
                })
            }
            (
                "map" | "filter" | "filter_map" | "flat_map" | "map_while" | "take_while" | "skip_while" | "inspect",
                [function],
            ) => {
                let calls = !self.only_observes(function);
                let function = self.callable(function);
                self.with_closure(source, &name, function, calls, span)
            }
            _ => self.refuse_stream(
                span,
                format!("#[differentiate] does not support `{name}` on this iterator: write a `for` loop"),
            ),
        }
    }

    /// Whether nobody can tell if all items of `chain` are made at once: it ends, and has no side effects.
    fn is_finite_view(&self, chain: &Expr) -> bool {
        let Expr::MethodCall(call) = bare(chain) else { return false };
        let name = call.method.to_string();
        let is_quiet = |arg: &Expr| {
            self.is_finite_view(arg) || matches!(arg, Expr::Closure(_) | Expr::Lit(_)) && self.only_observes(arg)
        };
        names::is_source(&name)
            || name != "cycle"
                && names::is_adaptor(&name)
                && call.args.iter().all(is_quiet)
                && self.is_finite_view(&call.receiver)
    }

    fn with_closure(&mut self, source: Stream, name: &str, function: Rc<Closure>, calls: bool, span: Span) -> Stream {
        match name {
            "map" => source.mapped(calls, move |this, item| this.apply_to_items(&function, vec![item], Want::Value)),
            "flat_map" => flattened(source, span, move |this, item| this.inline(&function, vec![item], Self::iterable)),
            "map_while" => until_none(source, move |this, item| this.apply(&function, vec![item], Want::Value)),
            "filter_map" => source.staged(Rc::new(move |this, item, sink| {
                let optional = this.apply(&function, vec![item], Want::Value);
                this.on_payload(&optional, |this, payload| sink(this, Item::Value(payload)), |_, _| {});
            })),
            "inspect" => source.mapped(true, move |this, item| this.look(&function, item, Want::Nothing, span).0),
            "filter" => source.staged(Rc::new(move |this, item, sink| {
                let (item, keep) = this.look(&function, item, Want::Observed, span);
                this.either(keep, |this| sink(this, item), |_| {});
            })),
            "take_while" => Stream::pushed(move |this, sink| {
                this.labelled(|this, end| {
                    this.drive(&source, &mut |this, item| {
                        let (item, keep) = this.look(&function, item, Want::Observed, span);
                        this.either(keep, |this| sink(this, item), |this| this.exit(end));
                    });
                });
            }),
            _ => Stream::pushed(move |this, sink| {
                let skipping = this.counter("skipping", quote!(true), span);
                this.drive(&source, &mut |this, item| {
                    let item = Item::Value(this.whole(item, span));
                    let test = |this: &mut Self| {
                        let (_, skip) = this.look(&function, item.clone(), Want::Observed, span);
                        this.run(quote!(#skipping = #skip;));
                    };
                    this.either(quote!(#skipping), test, |_| {});
                    this.either(quote!(#skipping), |_| {}, |this| sink(this, item));
                });
            }),
        }
    }

    /// Calls `function` on a reference to `item`. Returns the item and the answer.
    fn look(&mut self, function: &Closure, item: Item, want: Want, span: Span) -> (Item, TokenStream) {
        let value = self.whole(item, span);
        let value = if value.inline.is_some() { self.copy(&value, value.ty()) } else { value };
        let reference = self.borrow(Place::whole(&value), false, span);
        let answer = self.apply(function, vec![Item::Value(reference)], want);
        (Item::Value(value), quote!(#answer))
    }

    /// A copy of what `reference` points to, which it `clones` unless that is known to be a number.
    pub(super) fn duplicate(&mut self, reference: Var, clones: bool) -> Var {
        let (target, span) = (self.dereferenced(Place::whole(&reference)), reference.span());
        if !clones || matches!(target.ty, Ty::Real | Ty::Discrete) {
            return self.temp(target.code.clone(), target.ty.clone(), Op::Read(target), span);
        }
        let ty = target.ty.clone();
        let callee = Callee::Method { receiver: target, name: proc_macro2::Ident::new("clone", span), movable: false };
        self.call(callee, Vec::new(), quote_at!(span=> ::core::clone::Clone::clone(#reference)), ty, span)
    }

    pub(super) fn backwards(&mut self, stream: Stream, span: Span) -> Stream {
        self.reversed(stream).unwrap_or_else(|| {
            self.refuse_stream(
                span,
                "#[differentiate] cannot reverse this iterator: call `rev` earlier in the chain, or `collect` first",
            )
        })
    }

    fn reversed(&mut self, stream: Stream) -> Option<Stream> {
        match stream {
            Stream::Counted { ref count, .. } => {
                let count = count.clone();
                Some(self.reindexed(stream, quote!(#count), move |position| quote!(#count - 1 - #position)))
            }
            Stream::Foreign { iterator, element, make } => {
                let reversed = self.constant(
                    quote_at!(iterator.span()=> ::core::iter::Iterator::rev(#iterator)),
                    Ty::Iterator,
                    iterator.span(),
                );
                reversed.stability.set(iterator.stability.get());
                reversed.lending.set(iterator.lending.get());
                self.tracker.flow(&reversed, &iterator);
                Some(Stream::Foreign { iterator: reversed, element, make })
            }
            Stream::Pushed { reverse, .. } => reverse?(self),
        }
    }

    /// `count` items of a counted stream, from the positions that `original` gives.
    fn reindexed(
        &mut self,
        stream: Stream,
        count: TokenStream,
        original: impl Fn(&Var) -> TokenStream + 'static,
    ) -> Stream {
        let Stream::Counted { count: old, make, effects } = stream else { return stream };
        let span = old.span();
        let make = move |this: &mut Self, position: &Var| {
            let position = this.integer(original(position), span);
            make(this, &position)
        };
        Stream::Counted { count: self.integer(count, span), make: Rc::new(make), effects }
    }

    /// A counted stream without its first items.
    pub(super) fn without_first(&mut self, stream: Stream, amount: &Var) -> Stream {
        let Stream::Counted { count, .. } = &stream else { return stream };
        let (count, amount) = (quote!(usize::saturating_sub(#count, #amount)), amount.clone());
        self.reindexed(stream, count, move |position| quote!(#position + #amount))
    }

    /// `skip`, `take` or `step_by`.
    pub(super) fn select(&mut self, source: Stream, name: &str, amount: Var) -> Stream {
        let span = amount.span();
        let keeps = match (&source, name) {
            (Stream::Counted { count, make, effects }, "take") => {
                let count = self.integer(quote!(::core::cmp::min(#count, #amount)), span);
                return Stream::Counted { count, make: make.clone(), effects: *effects };
            }
            (Stream::Counted { effects: false, .. }, "skip") => return self.without_first(source, &amount),
            (Stream::Counted { effects: false, count, .. }, _) => {
                let count = quote!(usize::div_ceil(#count, #amount));
                return self.reindexed(source, count, move |position| quote!(#position * #amount));
            }
            (_, "take") => return take(source, amount),
            (_, "skip") => quote!(> #amount),
            _ => quote!(% #amount == 1 % #amount),
        };
        Stream::pushed(move |this, sink| {
            let seen = this.counter("seen", quote!(0usize), span);
            this.drive(&source, &mut |this, item| {
                this.run(quote!(#seen += 1;));
                this.either(quote!(#seen #keeps), |this| sink(this, item), |_| {});
            });
        })
    }

    pub(super) fn zip(&mut self, left: Stream, right: Stream, span: Span) -> Stream {
        match (&left, &right) {
            (
                Stream::Counted { count: a, make: first, effects: one },
                Stream::Counted { count: b, make: second, effects: other },
            ) => {
                let (first, second) = (first.clone(), second.clone());
                let make = move |this: &mut Self, position: &Var| {
                    Item::Tuple(vec![first(this, position), second(this, position)])
                };
                Stream::Counted {
                    count: self.integer(quote!(::core::cmp::min(#a, #b)), span),
                    make: Rc::new(make),
                    effects: *one || *other,
                }
            }
            _ if right.can_pull() => self.paired(left, right, false),
            (Stream::Counted { effects: false, .. }, _) => self.paired(right, left, true),
            _ => self.refuse_stream(
                span,
                "#[differentiate] cannot step through both of these iterators together: `collect` the second one first",
            ),
        }
    }

    /// Pairs each item of `driven` with the next of `pulled`, which comes second unless they are `swapped`.
    fn paired(&mut self, driven: Stream, pulled: Stream, swapped: bool) -> Stream {
        Stream::pushed(move |this, sink| {
            let taken = this.counter("taken", quote!(0usize), Span::call_site());
            this.labelled(|this, end| {
                this.drive(&driven, &mut |this, item| {
                    let mut pair = |this: &mut Self, other| {
                        sink(
                            this,
                            Item::Tuple(if swapped { vec![other, item.clone()] } else { vec![item.clone(), other] }),
                        );
                    };
                    this.pull(&pulled, Some(&taken), &mut pair, end);
                });
            });
        })
    }
}

/// It stops before it would ask for one item too many.
fn take(source: Stream, amount: Var) -> Stream {
    Stream::pushed(move |this, sink| {
        let left = this.counter("left", quote!(#amount), amount.span());
        this.labelled(|this, end| {
            let stop_if_done = |this: &mut Lowerer| this.either(quote!(#left == 0), |this| this.exit(end), |_| {});
            stop_if_done(this);
            this.drive(&source, &mut |this, item| {
                this.run(quote!(#left -= 1;));
                sink(this, item);
                stop_if_done(this);
            });
        });
    })
}

fn chain(first: Stream, second: Stream) -> Stream {
    let parts = [first.clone(), second.clone()];
    Stream::Pushed {
        drive: Rc::new(move |this, sink| parts.iter().for_each(|part| this.drive(part, sink))),
        reverse: Some(Rc::new(move |this| Some(chain(this.reversed(second.clone())?, this.reversed(first.clone())?)))),
    }
}

fn flattened(source: Stream, span: Span, inner: impl Fn(&mut Lowerer, Item) -> Stream + 'static) -> Stream {
    let inner = Rc::new(inner);
    let stage = |backwards: bool| -> Stage {
        let inner = inner.clone();
        Rc::new(move |this, item, sink| {
            let items = inner(this, item);
            let items = if backwards { this.backwards(items, span) } else { items };
            this.drive(&items, sink);
        })
    };
    let (forwards, backwards, again) = (stage(false), stage(true), source.clone());
    Stream::Pushed {
        drive: Rc::new(move |this, sink| this.drive(&source, &mut |this, item| forwards(this, item, sink))),
        reverse: Some(Rc::new(move |this| {
            let (source, backwards) = (this.reversed(again.clone())?, backwards.clone());
            Some(Stream::pushed(move |this, sink| this.drive(&source, &mut |this, item| backwards(this, item, sink))))
        })),
    }
}

/// The payloads of what `step` makes of each item, up to the first `None`.
pub(super) fn until_none(source: Stream, step: impl Fn(&mut Lowerer, Item) -> Var + 'static) -> Stream {
    Stream::pushed(move |this, sink| {
        this.labelled(|this, end| {
            this.drive(&source, &mut |this, item| {
                let optional = step(this, item);
                this.on_payload(&optional, |this, payload| sink(this, Item::Value(payload)), |this, _| this.exit(end));
            });
        });
    })
}
