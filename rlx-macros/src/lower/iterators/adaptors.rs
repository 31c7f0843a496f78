//! Adaptors. A counted stream stays counted wherever it can, and closures run exactly when std would run them.

use std::rc::Rc;

use proc_macro2::Span;
use syn::{Expr, ExprMethodCall};

use super::counted::{ENDLESS, Trust};
use super::zip::paired;
use super::{Counted, Sink, Stream};
use crate::ir::{self, Callee, Op, Place, Ty, Var, intrinsic};
use crate::lower::closure::Closure;
use crate::lower::{Item, Lowerer, Want};
use crate::names::quote_at;

/// Lowers what an adaptor does with one item.
type Stage = Rc<dyn Fn(&mut Lowerer, Item, Sink)>;

impl Stream {
    /// Changes each item, by `function` if one is given.
    pub(super) fn mapped(
        self,
        function: Option<&Closure>,
        change: impl Fn(&mut Lowerer, Item) -> Item + 'static,
    ) -> Stream {
        match self {
            Stream::Counted(source) => Stream::Counted(Counted {
                acts: source.acts || function.is_some(),
                has_state: source.has_state || function.is_some_and(Closure::has_state),
                ..source.mapped(move |this, _, item| change(this, item))
            }),
            Stream::Foreign { iterator, element, make } => {
                let make = move |this: &mut Lowerer, from: &Var| {
                    let item = make(this, from);
                    change(this, item)
                };
                Stream::Foreign { iterator, element, make: Rc::new(make) }
            }
            Stream::Pulled(pull) => Stream::Pulled(Rc::new(move |this, sink, end| {
                let mut changed = |this: &mut Lowerer, item| {
                    let item = change(this, item);
                    sink(this, item);
                };
                pull(this, &mut changed, end);
            })),
            pushed => {
                let stage = move |this: &mut Lowerer, item, sink: Sink| {
                    let item = change(this, item);
                    sink(this, item);
                };
                pushed.clone().staged(Rc::new(stage)).with_exactness_of(&pushed)
            }
        }
    }

    /// The same items, from an iterator of std that `acts`, or that has less `trust`.
    fn sequential(self, acts: bool, trust: Trust) -> Stream {
        let Stream::Counted(source) = self else { return self };
        Stream::Counted(Counted { acts: source.acts || acts, trust: source.trust.and(trust), ..source })
    }

    /// Passes each item through a `stage` that has no state.
    fn staged(self, stage: Stage) -> Stream {
        let (source, again) = (self.clone(), stage.clone());
        Stream::Pushed {
            drive: Rc::new(move |this, sink| this.drive(&source, &mut |this, item| stage(this, item, sink))),
            reverse: Some(Rc::new(move |this| Some(this.reversed(self.clone())?.staged(again.clone())))),
            is_exact: false,
        }
    }
}

impl Lowerer {
    /// The consumer `folds` what this gives, or asks for one item after the other.
    pub(super) fn adapt(&mut self, source: Stream, call: &ExprMethodCall, folds: bool) -> Stream {
        let (name, span, args): (_, _, Vec<&Expr>) =
            (call.method.to_string(), call.method.span(), call.args.iter().collect());
        match (&*name, &args[..]) {
            ("fuse" | "peekable", []) => source,
            ("cycle", []) if let Stream::Counted(counted @ Counted { has_state: false, .. }) = &source => {
                Stream::Counted(counted.cycled(self))
            }
            ("clone", []) if matches!(source, Stream::Counted(Counted { has_state: false, .. })) => source,
            ("rev", []) => self.backwards(source, span),
            ("copied" | "cloned", []) => {
                let clones = name == "cloned";
                source.sequential(clones, Trust::FULL).mapped(None, move |this, item| {
                    let reference = this.whole(item, span);
                    Item::Value(this.duplicate(reference, clones))
                })
            }
            ("enumerate", []) => match source {
                Stream::Counted(source) => Stream::Counted(
                    source.mapped(|_, position, item| Item::Tuple(vec![Item::Value(position.clone()), item])),
                ),
                other => {
                    let count = self.integer(ENDLESS, span);
                    let positions = Counted::new(count, |_, position| Item::Value(position.clone()));
                    paired(other.clone(), Stream::Counted(positions), true).with_exactness_of(&other)
                }
            },
            ("skip" | "take" | "step_by", [amount]) => {
                let amount = self.integer_value(amount);
                let amount = match &*name {
                    "step_by" => self.integer(intrinsic!(span=> "positive", &amount), span),
                    _ => self.integer(intrinsic!(span=> "size", &amount), span),
                };
                self.select(source, &name, amount)
            }
            ("zip", [other]) => self.zip(source, other, folds, span),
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
                let function = self.callable(function);
                self.with_closure(source, &name, function, span)
            }
            _ => self.refuse_stream(
                span,
                format!("#[differentiate] does not support `{name}` on this iterator: write a `for` loop"),
            ),
        }
    }

    fn with_closure(&mut self, source: Stream, name: &str, function: Rc<Closure>, span: Span) -> Stream {
        match name {
            "map" => source.mapped(Some(&function.clone()), move |this, item| {
                this.apply_to_items(&function, vec![item], Want::Value)
            }),
            "flat_map" => flattened(source, span, move |this, item| this.inline(&function, vec![item], Self::iterable)),
            "map_while" => until_none(source, move |this, item| this.apply(&function, vec![item], Want::Value)),
            "filter_map" => source.staged(Rc::new(move |this, item, sink| {
                let optional = this.apply(&function, vec![item], Want::Value);
                this.on_payload(&optional, |this, payload| sink(this, Item::Value(payload)), |_, _| {});
            })),
            "inspect" => source
                .sequential(true, Trust::NONE)
                .mapped(Some(&function.clone()), move |this, item| this.look(&function, item, Want::Nothing, span).0),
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
                let skipping = this.counter("skipping", true, span);
                this.drive(&source, &mut |this, item| {
                    let item = Item::Value(this.whole(item, span));
                    let test = |this: &mut Self| {
                        let (_, skip) = this.look(&function, item.clone(), Want::Observed, span);
                        this.update_counter(&skipping, "=", skip);
                    };
                    this.either(ir::Expr::from(&skipping), test, |_| {});
                    this.either(ir::Expr::from(&skipping), |_| {}, |this| sink(this, item));
                });
            }),
        }
    }

    /// Calls `function` on a reference to `item`. Returns the item and the answer.
    fn look(&mut self, function: &Closure, item: Item, want: Want, span: Span) -> (Item, ir::Expr) {
        let value = self.whole(item, span);
        let value = if value.inline.is_some() { self.copy(&value, value.ty()) } else { value };
        let reference = self.borrow(Place::whole(&value), false, span);
        let answer = self.apply(function, vec![Item::Value(reference)], want);
        (Item::Value(value), answer.into())
    }

    /// A copy of what `reference` points to, which it `clones` unless that is known to be a number.
    pub(super) fn duplicate(&mut self, reference: Var, clones: bool) -> Var {
        let (target, span) = (Place::whole(&reference).dereferenced(), reference.span());
        if !clones || matches!(target.ty, Ty::Real | Ty::Discrete) {
            return self.temp(ir::Expr::from(target.clone()), target.ty.clone(), Op::Read(target), span);
        }
        let ty = target.ty.clone();
        let name = proc_macro2::Ident::new("clone", span);
        let callee = Callee::Method { receiver: target, name, movable: false, written: Default::default() };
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
            Stream::Counted(source) => Some(Stream::Counted(source.reversed(self))),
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
            Stream::Pulled(_) => None,
            ref pushed @ Stream::Pushed { ref reverse, .. } => Some(reverse.as_ref()?(self)?.with_exactness_of(pushed)),
        }
    }

    /// `skip`, `take` or `step_by`.
    pub(super) fn select(&mut self, source: Stream, name: &str, amount: Var) -> Stream {
        let span = amount.span();
        let skips = match (&source, name) {
            (Stream::Counted(source), "take") => return Stream::Counted(source.take(self, &amount)),
            (Stream::Counted(source), "skip") => return Stream::Counted(source.skip(self, &amount)),
            (Stream::Counted(source), _) => return Stream::Counted(source.step_by(self, &amount)),
            (_, "take") => return take(source.clone(), amount).with_exactness_of(&source),
            _ => name == "skip",
        };
        Stream::pushed(move |this, sink| {
            let seen = this.counter("seen", 0, span);
            this.drive(&source, &mut |this, item| {
                this.update_counter(&seen, "+=", 1);
                let keeps = match skips {
                    true => ir::Expr::binary(">", &seen, &amount),
                    false => ir::Expr::binary("==", (&seen - 1) % &amount, 0),
                };
                this.either(keeps, |this| sink(this, item), |_| {});
            });
        })
    }
}

/// It stops before it would ask for one item too many.
pub(super) fn take(source: Stream, amount: Var) -> Stream {
    Stream::pushed(move |this, sink| {
        let left = this.counter("left", &amount, amount.span());
        this.labelled(|this, end| {
            let stop_if_done =
                |this: &mut Lowerer| this.either(ir::Expr::binary("==", &left, 0), |this| this.exit(end), |_| {});
            stop_if_done(this);
            this.drive(&source, &mut |this, item| {
                this.update_counter(&left, "=", &left - 1);
                sink(this, item);
                stop_if_done(this);
            });
        });
    })
}

fn chain(first: Stream, second: Stream) -> Stream {
    let parts = [first.clone(), second.clone()];
    Stream::Pushed {
        is_exact: parts.iter().all(Stream::is_exact),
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
        is_exact: false,
        drive: Rc::new(move |this, sink| this.drive(&source, &mut |this, item| forwards(this, item, sink))),
        reverse: Some(Rc::new(move |this| {
            let (source, backwards) = (this.reversed(again.clone())?, backwards.clone());
            Some(Stream::pushed(move |this, sink| this.drive(&source, &mut |this, item| backwards(this, item, sink))))
        })),
    }
}

/// The payloads of what `step` makes of each item, up to the first `None`.
fn until_none(source: Stream, step: impl Fn(&mut Lowerer, Item) -> Var + 'static) -> Stream {
    Stream::pushed(move |this, sink| {
        this.labelled(|this, end| {
            this.drive(&source, &mut |this, item| {
                let optional = step(this, item);
                this.on_payload(&optional, |this, payload| sink(this, Item::Value(payload)), |this, _| this.exit(end));
            });
        });
    })
}
