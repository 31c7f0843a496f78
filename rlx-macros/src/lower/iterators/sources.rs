//! Recognising a chain, and where its items come from.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall, ExprRange, RangeLimits};

use super::counted::{ENDLESS, Trust};
use super::{Counted, Stream};
use crate::ir::{self, Lending, MethodUse, Op, Place, Stability, Subscript, Ty, Var, intrinsic};
use crate::lower::analysis::{anchor, bare, names};
use crate::lower::{Binding, Item, Lowerer, Want};
use crate::names::{key, quote_at};

/// The `self` of a method of std that lowering writes out.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::lower) enum Owner {
    Slice,
    MutableSlice,
    Vec,
    Option,
}

/// The name of the function of `core::iter` that `expr` calls, and its arguments.
fn iter_function(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let is_std = callee.path.segments.iter().rev().nth(1).is_some_and(|module| module.ident == "iter");
    // No other well-known function of these names takes such a closure.
    let is_imported = match (callee.path.get_ident().map(ToString::to_string).as_deref(), call.args.last()) {
        (Some("from_fn" | "repeat_with"), Some(Expr::Closure(closure))) => closure.inputs.is_empty(),
        (Some("successors"), Some(Expr::Closure(_))) => call.args.len() == 2,
        _ => false,
    };
    (is_std || is_imported).then(|| (names::last(&callee.path), call.args.iter().collect()))
}

/// [`iter_function`] where only an iterator, or what gives one, can stand.
fn imported_function(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Call(call) = bare(expr) else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let name = callee.path.get_ident()?.to_string();
    let list = if call.args.len() == 1 { "once repeat repeat_with from_fn" } else { "zip repeat_n successors" };
    let is_array = name == "from_fn" && matches!(call.args.first(), Some(Expr::Closure(it)) if it.inputs.len() == 1);
    (names::is_in(list, &name) && !is_array && call.args.len() <= 2).then(|| (name, call.args.iter().collect()))
}

/// Whether `chain` is spelled like one without an end.
pub(in crate::lower) fn may_be_endless(chain: &Expr) -> bool {
    match bare(chain) {
        Expr::MethodCall(call) => match &*call.method.to_string() {
            "take" => false,
            "zip" => may_be_endless(&call.receiver) && call.args.iter().all(may_be_endless),
            "chain" => may_be_endless(&call.receiver) || call.args.iter().any(may_be_endless),
            name => name == "cycle" || may_be_endless(&call.receiver),
        },
        Expr::Range(range) => range.end.is_none(),
        other => iter_function(other)
            .or_else(|| imported_function(other))
            .is_some_and(|(name, _)| !names::is_in("once repeat_n zip", &name)),
    }
}

impl Lowerer {
    /// Whether `expr` is certainly an iterator.
    pub(in crate::lower) fn is_stream(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) => match &*call.method.to_string() {
                "into_iter" | "into_values" => call.args.is_empty(),
                "by_ref" => {
                    self.is_supply(&call.receiver) || matches!(self.binding(&call.receiver), Some(Binding::Stream(..)))
                }
                "drain" => {
                    matches!(call.args.first(), Some(Expr::Range(_))) || self.infer(&call.receiver).element().is_some()
                }
                "clone" => self.is_stream(&call.receiver) && !matches!(bare(&call.receiver), Expr::Range(_)),
                name if names::is_adaptor(name) => {
                    let is_range =
                        matches!(bare(&call.receiver), Expr::Range(_)) || self.infer(&call.receiver) == Ty::Inert;
                    is_range
                        || self.is_stream(&call.receiver)
                        || self.is_imported_source(&call.receiver)
                        || names::is_iterator_only(name) && self.stays(&call.receiver, Want::Value)
                }
                name => names::is_source(name) && call.args.len() == usize::from(!name.starts_with("iter")),
            },
            place if self.is_supply(place) => true,
            path @ Expr::Path(_) => {
                matches!(self.binding(path), Some(Binding::Stream(..))) || self.infer(path) == Ty::Iterator
            }
            other => iter_function(other).is_some(),
        }
    }

    /// Whether `expr` calls a function by a bare name from `core::iter`.
    pub(super) fn is_imported_source(&self, expr: &Expr) -> bool {
        imported_function(expr).is_some()
            && matches!(bare(expr), Expr::Call(call) if self.binding(&call.func).is_none())
    }

    /// Whether `expr` is, or maps, the result of a call that has derivatives and an unknown type.
    pub(super) fn may_return_iterator(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) if call.method == "map" => self.may_return_iterator(&call.receiver),
            call @ (Expr::MethodCall(_) | Expr::Call(_) | Expr::Struct(_)) => {
                !self.is_kernel()
                    && self.infer(call) == Ty::Unknown
                    && !self.is_stream(call)
                    && !self.stays(call, Want::Value)
            }
            variable => self.may_be_lazy(variable),
        }
    }

    /// Whether `expr`, which no derivative reaches, can still be a counted stream.
    fn is_countable(&self, expr: &Expr) -> bool {
        match bare(expr) {
            _ if self.is_stored_data(expr) => true,
            Expr::Range(range) => range
                .start
                .as_ref()
                .is_some_and(|start| !matches!(&**start, Expr::Lit(it) if matches!(it.lit, syn::Lit::Char(_)))),
            Expr::MethodCall(call) => match &*call.method.to_string() {
                "rev" | "skip" | "take" | "step_by" | "enumerate" | "copied" => self.is_countable(&call.receiver),
                "zip" => self.is_countable(&call.receiver) && call.args.iter().all(|other| self.is_countable(other)),
                name => names::is_source(name) && self.infer(&call.receiver).element().is_some(),
            },
            other => {
                matches!(self.infer(other), Ty::Ref { to, .. } if matches!(*to, Ty::Slice(_) | Ty::Array(_) | Ty::Vec(_)))
            }
        }
    }

    /// Whether `expr` goes through a field, of an unknown type, of something that is borrowed for the whole call.
    fn is_stored_data(&self, expr: &Expr) -> bool {
        let collection = match bare(expr) {
            Expr::Reference(reference) => &reference.expr,
            Expr::MethodCall(call) if names::is_source(&call.method.to_string()) => &call.receiver,
            _ => return false,
        };
        matches!(bare(collection), Expr::Field(_))
            && self.infer(collection) == Ty::Unknown
            && self.stability(expr) != Stability::Never
    }

    /// The constant items of such a field.
    fn stored_data(&mut self, value: &Var, convert: TokenStream, span: Span) -> Stream {
        let ((sequence, count), stability) =
            (self.sequence(value, quote_at!(span=> #convert(#value)), span), value.stability.get());
        let make = move |this: &mut Self, position: &Var| {
            let item =
                this.constant(quote_at!(span=> __rt::Sequence::item(&mut #sequence, #position)), Ty::Unknown, span);
            item.stability.set(stability);
            Item::Value(item)
        };
        Stream::Counted(Counted::new(count, make))
    }

    /// Whether `call` has the name of an adaptor, and a receiver that is not known to be something else than an iterator.
    pub(in crate::lower) fn may_adapt(&self, call: &ExprMethodCall) -> bool {
        let is_record =
            self.variable(&call.receiver).is_some_and(|var| self.tracker.is_tracked(var) && var.is_record.get());
        names::is_adaptor(&call.method.to_string()) && !is_record && self.infer(&call.receiver).element().is_none()
    }

    /// Whether `receiver` is a container, given that it is either that or an iterator.
    pub(in crate::lower) fn is_mapped_at_once(&self, receiver: &Expr) -> bool {
        let is_adapted =
            matches!(bare(receiver), Expr::MethodCall(call) if names::is_adaptor(&call.method.to_string()));
        let is_iterator = is_adapted || matches!(bare(receiver), Expr::Range(_)) || self.is_stream(receiver);
        let is_iterator = is_iterator || crate::lower::tables::iterates_over_table(receiver);
        let is_value = !is_iterator && !self.stays(receiver, Want::Value);
        // No iterator can be advanced through a shared reference.
        let is_shared = self.root_of(receiver).is_some_and(|root| matches!(root.ty(), Ty::Ref { mutable: false, .. }))
            && matches!(self.infer(receiver).peeled(), Ty::Unknown);
        is_value || is_shared || matches!(self.infer(receiver), Ty::Array(_) | Ty::Fallible(_))
    }

    /// The items of an iterator, for a consumer that `folds` them or asks for one after the other.
    pub(in crate::lower) fn stream(&mut self, expr: &Expr, folds: bool) -> Stream {
        self.items(expr, true, folds)
    }

    /// The items of anything that a `for` loop takes.
    pub(in crate::lower) fn iterable(&mut self, expr: &Expr) -> Stream {
        self.items(expr, false, false)
    }

    /// Where `expr` `is_receiver` of an iterator's method, rustc has to confirm that it is an iterator.
    fn items(&mut self, expr: &Expr, is_receiver: bool, folds: bool) -> Stream {
        let (expr, span) = (bare(expr), anchor(expr));
        let convert = if is_receiver { quote!(__rt::iterator) } else { quote!(::core::iter::IntoIterator::into_iter) };
        if self.stays(expr, Want::Value) && self.is_stored_data(expr) {
            let value = self.value(expr);
            return self.stored_data(&value, convert, span);
        }
        if self.stays(expr, Want::Value) && !self.is_countable(expr) {
            let value = self.value(expr);
            return self.foreign(&value, convert, span);
        }
        if let Some(Binding::Stream(stream, taken)) = self.binding(expr).cloned() {
            let (Stream::Counted(counted), Some(taken)) = (&stream, taken) else { return stream };
            let taken = self.read(Place::whole(&taken), span);
            return Stream::Counted(counted.rest(self, &taken));
        }
        if self.is_supply(expr) {
            let next = self.pulling(expr);
            return self.stream_of_steps(next);
        }
        if let Some((name, args)) = self.source_function(expr) {
            return self.function_source(&name, &args, folds, span);
        }
        match expr {
            Expr::Range(range) => self.range(range, span),
            Expr::Block(block) if block.label.is_none() => self.in_block(|this| {
                this.statements(&block.block.stmts, |this, tail| {
                    tail.map_or(Stream::pushed(|_, _| {}), |tail| this.iterable(tail))
                })
            }),
            Expr::MethodCall(call) if names::is_source(&call.method.to_string()) && self.is_stream(expr) => {
                self.slice_source(call)
            }
            Expr::MethodCall(call) if call.method == "into_iter" && self.is_stream(expr) => {
                self.iterable(&call.receiver)
            }
            Expr::MethodCall(call) if call.method == "into_values" && self.is_stream(expr) => {
                let map = &call.receiver;
                self.iterable(&syn::parse_quote_spanned!(span=> __rt::functions::of_std(#map).into_iter().map(|pair__0| pair__0.1)))
            }
            Expr::MethodCall(call) if call.method == "by_ref" && self.is_stream(expr) => {
                self.keep_as_value(&call.receiver);
                self.iterable(&call.receiver)
            }
            // The `map` of an array or an `Option` is eager: the loop's body must not run between its calls.
            Expr::MethodCall(call)
                if call.method == "map"
                    && self.is_mapped_at_once(&call.receiver)
                    && !(is_receiver && self.may_return_iterator(expr)) =>
            {
                let value = self.value(expr);
                self.elements(value, span)
            }
            Expr::MethodCall(call) if call.method == "drain" && self.is_stream(expr) => self.drain(call),
            Expr::MethodCall(call) if self.may_adapt(call) || call.method == "clone" && self.is_stream(expr) => {
                let name = call.method.to_string();
                // Another type may have the name too. In a `for` loop, so may an `Option`.
                let is_receiver = !self.is_stream(&call.receiver) && (is_receiver || names::is_iterator_only(&name));
                let passes_folds =
                    matches!(&*name, "map" | "filter" | "filter_map" | "enumerate" | "copied" | "cloned" | "inspect");
                let source = self.items(&call.receiver, is_receiver, folds && passes_folds);
                self.adapt(source, call, folds)
            }
            _ => {
                let value = self.value(expr);
                if is_receiver && self.tracker.is_tracked(&value) && !matches!(value.ty(), Ty::Fallible(_)) {
                    self.check(quote_at!(span=> __rt::is_iterator(&#value)));
                }
                match self.tracker.is_tracked(&value) || value.ty().element().is_some() {
                    true if is_receiver
                        && self.may_be_lazy(expr)
                        && !self.surroundings.survey.may_go_backwards(expr) =>
                    {
                        self.one_by_one(&value)
                    }
                    true => self.contents(expr, value),
                    false => self.foreign(&value, convert, span),
                }
            }
        }
    }

    /// The items of what a `for` loop itself goes through.
    pub(in crate::lower) fn looped(&mut self, expr: &Expr) -> Stream {
        if !self.may_be_lazy(expr) || self.is_stream(expr) || self.is_imported_source(expr) {
            return self.iterable(expr);
        }
        let (value, expr) = (self.value(expr), expr.clone());
        if value.ty() == Ty::Unknown && self.tracker.is_tracked(&value) {
            return self.in_batches(value, move |this, batch| this.contents(&expr, batch));
        }
        let name = self.name(&value);
        self.iterable(&syn::parse_quote!(#name))
    }

    /// The items of `value`, which is or borrows `container`.
    fn contents(&mut self, container: &Expr, value: Var) -> Stream {
        let span = anchor(container);

        let may_be_map = self.may_be_map(container, &value);
        let may_be_own = matches!(value.ty(), Ty::Ref { to, .. } if *to == Ty::Unknown) && value.is_record.get();
        if !may_be_map && (!may_be_own || self.is_kernel()) {
            return self.elements(value, span);
        }
        // Each kind of reference has its own `IntoIterator`.
        let method = match value.ty() {
            Ty::Ref { mutable, .. } => crate::names::traversal_key(mutable),
            _ => key("into_iter"),
        };
        let located = self.locate(&Place::whole(&value), &Subscript::Standard(method), false, span);
        let iterator = quote_at!(span=> ::core::iter::IntoIterator::into_iter(#value));
        self.each_element(value, iterator, (located, may_be_map), span)
    }

    /// The payloads of what `next` gives each time.
    pub(in crate::lower) fn stream_of_steps(&mut self, next: Expr) -> Stream {
        let state = self.variables_in(&next);
        Stream::stepped(move |this| {
            state.iter().for_each(|(_, var)| drop(this.name(var)));
            this.value(&next)
        })
    }

    /// Whether `value`, which is or borrows `container`, may be a map.
    fn may_be_map(&self, container: &Expr, value: &Var) -> bool {
        *value.ty().peeled() == Ty::Unknown && !self.is_kernel() && self.surroundings.survey.may_be_map(container)
    }

    fn foreign(&mut self, value: &Var, convert: TokenStream, span: Span) -> Stream {
        let iterator = self.vars.fresh("iterator", Ty::Iterator, span);
        self.define(&iterator, quote_at!(span=> #convert(#value)), Op::Constant);
        iterator.stability.set(value.stability.get());
        iterator.lending.set(value.lending.get());
        self.tracker.flow(&iterator, value);
        let element = match value.ty() {
            Ty::Array(element) | Ty::Vec(element) => *element,
            _ => Ty::Unknown,
        };
        Stream::Foreign { iterator, element, make: Rc::new(|_, item| Item::Value(item.clone())) }
    }

    fn range(&mut self, range: &ExprRange, span: Span) -> Stream {
        let [start, end] = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.integer_value(end)));
        // A variable gives a literal the type of the other end.
        let Some(start) = start.map(|start| self.integer(start, span)) else {
            return self.refuse_stream(span, "a range without a start has no items");
        };
        let inclusive = matches!(range.limits, RangeLimits::Closed(_));
        let count = end.map_or(ENDLESS, |end| intrinsic!(span=> "range_len", &start, end, inclusive));
        let make = move |this: &mut Self, position: &Var| {
            Item::Value(this.integer(intrinsic!("range_item", &start, position), span))
        };
        let trust = if !inclusive && range.end.is_some() { Trust::FULL } else { Trust::EXACT };
        Stream::Counted(Counted { trust, ..Counted::new(self.integer(count, span), make) })
    }

    /// The name of the function of `core::iter` that `expr` calls, which rustc has to confirm, and its arguments.
    pub(in crate::lower) fn source_function<'e>(&mut self, expr: &'e Expr) -> Option<(String, Vec<&'e Expr>)> {
        let (name, args) =
            iter_function(expr).or_else(|| imported_function(expr).filter(|_| self.is_imported_source(expr)))?;
        if let Expr::Call(syn::ExprCall { func, .. }) = expr {
            self.confirm_function(func, &name);
        }
        Some((name, args))
    }

    /// Makes rustc confirm that `function` is the one of this `name` in `core::iter`.
    fn confirm_function(&mut self, function: &Expr, name: &str) {
        let (Expr::Path(syn::ExprPath { path, .. }), span) = (function, anchor(function)) else { return };
        if path.segments.first().is_none_or(|first| first.ident != "std" && first.ident != "core") {
            let (path, name) = (crate::names::without_generics(path), proc_macro2::Ident::new(name, span));
            // An import is ambiguous if a glob hides another item of its name.
            self.check(quote_at!(span=> use #path as #name; { use ::core::iter::*; use #name as _; }));
        }
    }

    fn function_source(&mut self, name: &str, args: &[&Expr], folds: bool, span: Span) -> Stream {
        match (name, args) {
            ("zip", [left, right]) => {
                let left = self.iterable(left);
                self.zip(left, right, folds, span)
            }
            ("once", [only]) => {
                let array = self.array([*only].into_iter(), span);
                self.elements(array, span)
            }
            ("repeat_with", [function]) => {
                let (function, count) = (self.callable(function), self.integer(ENDLESS, span));
                let has_state = function.has_state();
                let make = move |this: &mut Self, _: &Var| this.apply_to_items(&function, Vec::new(), Want::Value);
                Stream::Counted(Counted { acts: true, trust: Trust::EXACT, has_state, ..Counted::new(count, make) })
            }
            ("from_fn", [function]) => {
                let function = self.callable(function);
                Stream::stepped(move |this| this.apply(&function, Vec::new(), Want::Value))
            }
            ("successors", [first, function]) => {
                let first = self.value(first);
                let bindings = vec![
                    ("state", Binding::Var(self.accumulator("state", &first))),
                    ("f", Binding::Closure(self.callable(function))),
                ];
                let step = quote_at!(span=> match state_.take() { Some(it_) => { state_ = f_(&it_); Some(it_) } None => None });
                Stream::stepped(move |this| this.template(bindings.clone(), step.clone(), Want::Value, span))
            }
            ("repeat", [value]) | ("repeat_n", [value, _]) => {
                let value = self.value(value);
                let count = args.get(1).map_or(ENDLESS, |count| self.integer_value(count).into());
                let make = move |this: &mut Self, _: &Var| {
                    let reference = this.borrow(Place::whole(&value), false, span);
                    Item::Value(this.duplicate(reference, true))
                };
                Stream::Counted(Counted { trust: Trust::EXACT, ..Counted::new(self.integer(count, span), make) })
            }
            _ => self.refuse_stream(
                span,
                format!(
                    "#[differentiate] does not support `iter::{name}` on values that depend on an input: write a loop"
                ),
            ),
        }
    }

    /// The runtime's `Sequence` of an `iterator` over `container`, and its length.
    fn sequence(&mut self, container: &Var, iterator: TokenStream, span: Span) -> (Var, Var) {
        if self.is_kernel() {
            return (container.clone(), self.integer(ir::Expr::Len(Box::new(Place::whole(container))), span));
        }
        let sizing = self.sizing(container, span);
        let (mut source, mut shares) = (quote_at!(span=> __rt::Source(#iterator)), quote!(false));
        if container.ty().element().is_none() {
            source = self.constant(source, Ty::Inert, span).into_token_stream();
            shares = self.constant(quote_at!(span=> #source.shares_state()), Ty::Discrete, span).into_token_stream();
        }
        let sequence = self.constant(quote_at!(span=> #source.sequence(#shares)), Ty::Inert, span);
        let count = quote_at!(span=> __rt::Sequence::count(&#sequence));
        let count = match sizing {
            Some((sizing, is_array)) => {
                self.count_of(quote_at!(span=> __rt::length_as(#sizing, #count)), is_array, span)
            }
            None => self.constant(count, Ty::Discrete, span),
        };
        (sequence, count)
    }

    /// If `container` may be an array: what tells whether it is, and whether that is known already.
    fn sizing(&mut self, container: &Var, span: Span) -> Option<(Var, bool)> {
        let is_array = matches!(container.ty().peeled(), Ty::Array(_));
        let code = quote_at!(span=> __rt::inspected(&#container).strip().strip().sizing());
        (is_array || matches!(container.ty().peeled(), Ty::Unknown | Ty::Inert)).then_some(())?;
        let sizing = self.vars.fresh("sizing", Ty::Inert, span);
        self.define(&sizing, code, Op::Constant);
        Some((sizing, is_array))
    }

    /// The number in a runtime `Length`. That of an array is a constant in both sweeps.
    pub(in crate::lower) fn count_of(&mut self, length: TokenStream, is_array: bool, span: Span) -> Var {
        let ty = if is_array { Ty::Receipt } else { Ty::Discrete };
        let length = self.constant(length, ty, span);
        self.integer(intrinsic!("length_of", length), span)
    }

    /// The items of a container, or of a reference to one, that `value` holds.
    pub(super) fn elements(&mut self, value: Var, span: Span) -> Stream {
        if matches!(value.ty(), Ty::Fallible(_)) {
            return Stream::pushed(move |this, sink| {
                this.on_payload(&value, |this, payload| sink(this, Item::Value(payload)), |_, _| {})
            });
        }
        // The loop takes a `&mut` variable for good, as `for` does; a method has reborrowed it already.
        let iterator = quote_at!(span=> ::core::iter::IntoIterator::into_iter(#value));
        self.each_element(value, iterator, (None, false), span)
    }

    fn each_element(
        &mut self,
        items: Var,
        iterator: TokenStream,
        (located, may_be_map): (Option<Var>, bool),
        span: Span,
    ) -> Stream {
        let (sequence, count) = self.sequence(&items, iterator, span);
        let (acts, is_random) = (items.may_drop(), matches!(items.ty(), Ty::Ref { .. }));
        let trust = Trust { is_random, is_indexed: !acts, is_exact: true };
        sequence.owns.set(acts);
        let make = move |this: &mut Self, position: &Var| {
            let element = items.ty().indexed(&Ty::Discrete);
            let place = Place::whole(&items).indexed(
                Subscript::Position(position.clone()),
                located.clone(),
                None,
                element.clone(),
            );
            let (ty, op) = match items.ty() {
                Ty::Ref { mutable, .. } if !may_be_map => (element.reference(mutable), Op::Borrow(place)),
                Ty::Array(_) | Ty::Vec(_) => (element, Op::Read(place)),
                _ => (Ty::Unknown, Op::Bind(place)),
            };
            Item::Value(this.temp(quote_at!(span=> __rt::Sequence::item(&mut #sequence, #position)), ty, op, span))
        };
        Stream::Counted(Counted { acts, trust, ..Counted::new(count, make) })
    }

    /// A reference to the container that the receiver of `call` is or points to. The method must be std's, of `owner`.
    pub(in crate::lower) fn container(&mut self, call: &ExprMethodCall, owner: Owner) -> Var {
        let (receiver, mutable) = (&*call.receiver, owner != Owner::Slice);
        let place = self.place_for(receiver, mutable).referent();
        let key = match owner {
            // Nothing comes before a method that takes the receiver as it is.
            Owner::Slice if matches!(place.ty, Ty::Slice(_)) && place.root.lending.get() == Lending::No => None,
            Owner::Slice => Some("&[T]"),
            Owner::MutableSlice => Some("&mut [T]"),
            Owner::Vec => Some("&mut Vec<T>"),
            Owner::Option => None,
        };
        let container = self.borrow(place, mutable, anchor(receiver));
        let method =
            key.map(|key| MethodUse { name: call.method.clone(), arity: call.args.len(), key: self::key(key) });
        container.methods.borrow_mut().extend(method);
        container
    }

    /// `iter`, `chunks`, `windows` and their relatives.
    fn slice_source(&mut self, call: &ExprMethodCall) -> Stream {
        let (name, span) = (call.method.to_string(), call.method.span());
        let (mutable, kind) = name.strip_suffix("_mut").map_or((false, &*name), |kind| (true, kind));
        let items = self.container(call, if mutable { Owner::MutableSlice } else { Owner::Slice });
        let size = call.args.first().map(|size| self.integer_value(size));
        let located = self.locate(&Place::whole(&items), &Subscript::Standard(key(&name)), false, span);
        let located = located.map(|var| var.sited(crate::syntax::sites::among(&call.attrs)));
        let iterator = if mutable { quote_at!(span=> #items.iter_mut()) } else { quote_at!(span=> #items.iter()) };
        let Some(size) = size else {
            let may_be_map = self.may_be_map(&call.receiver, &items);
            return self.each_element(items, iterator, (located, may_be_map), span);
        };

        if located.is_some() {
            let method = &call.method;
            self.check(quote_at!(span=> __rt::Source(#items.#method(1)).is_of_std()));
        }
        let size = self.integer(intrinsic!(span=> "positive", &size), span);
        let (sequence, len) = self.sequence(&items, iterator, span);
        let (count, step) = match kind {
            "windows" => (intrinsic!("surplus", &len, &size - 1), ir::Expr::from(1)),
            "chunks" | "rchunks" => (intrinsic!("runs", &len, &size), (&size).into()),
            _ => (&len / &size, (&size).into()),
        };
        let (from_end, may_be_short) = (kind.starts_with('r'), kind.ends_with("chunks"));
        let (count, total) = (self.integer(count, span), len.clone());
        let between = Rc::new(move |this: &mut Self, start: Var, end: Var| {
            let (start, end) = match from_end {
                true => (this.integer(&total - &end, span), this.integer(&total - &start, span)),
                false => (start, end),
            };
            let ty = Ty::Slice(Box::new(items.ty().indexed(&Ty::Discrete)));
            let range = Subscript::Range { start: Some(start.clone()), end: Some(end.clone()), inclusive: false };
            let place = Place::whole(&items).indexed(range, located.clone(), None, ty.clone());
            let code = quote_at!(span=> __rt::Runs::run(&mut #sequence, #start, #end));
            this.temp(code, ty.reference(mutable), Op::Borrow(place), span)
        });
        let (rest, whole, all) = (between.clone(), &count * &size, len.clone());
        let remainder = move |this: &mut Self| {
            let (start, end) = (this.integer(whole.clone(), span), this.integer(&all, span));
            rest(this, start, end)
        };
        let make = move |this: &mut Self, position: &Var| {
            let start = this.integer(position * &step, span);
            let run = if may_be_short { intrinsic!("least", &size, &len - &start) } else { (&size).into() };
            let end = this.integer(&start + run, span);
            Item::Value(between(this, start, end))
        };
        let remainder = kind.ends_with("exact").then(|| Rc::new(remainder) as Rc<dyn Fn(&mut Self) -> Var>);
        Stream::Counted(Counted { remainder, ..Counted::new(count, make) })
    }

    /// Lowers `call` if it asks exact chunks for what is left over.
    pub(in crate::lower) fn remainder(&mut self, call: &ExprMethodCall) -> Option<Var> {
        if call.method != "remainder" && call.method != "into_remainder" || !self.is_stream(&call.receiver) {
            return None;
        }
        let stream = match self.binding(&call.receiver) {
            Some(Binding::Stream(stream, _)) => stream.clone(),
            _ => self.stream(&call.receiver, false),
        };
        let Stream::Counted(Counted { remainder: Some(remainder), .. }) = stream else { return None };
        Some(remainder(self))
    }
}
