//! The methods that consume an iterator.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall};

use super::{Counted, Stream};
use crate::ir::{Op, Place, Ty, Var, intrinsic};
use crate::lower::analysis::{bare, names};
use crate::lower::kernels::failure;
use crate::lower::{Binding, Item, Lowerer, Want};
use crate::names::{key, quote_at};
use crate::syntax::sites;

/// Consumers that start at the end, and the ones that they are on the reversed iterator.
const BACKWARDS: [(&str, &str); 4] =
    [("rfold", "fold"), ("rfind", "find"), ("next_back", "next"), ("rposition", "rposition")];

impl Lowerer {
    /// Whether `call`, which a derivative reaches, consumes an iterator.
    pub(in crate::lower) fn consumes(&self, call: &ExprMethodCall) -> bool {
        let (name, receiver) = (call.method.to_string(), bare(&call.receiver));
        let is_adapted = matches!(receiver, Expr::MethodCall(it) if self.adapts(it));
        let is_foreign = names::takes_function(&name) && self.stays(receiver, Want::Value);
        names::is_consumer(&name)
            && (self.is_stream(receiver)
                || matches!(receiver, Expr::Range(_))
                || is_foreign
                || self.is_imported_source(receiver)
                || self.consumes_result(call)
                || crate::lower::tables::iterates_over_table(receiver)
                || is_adapted && !matches!(&*name, "last" | "max" | "min"))
    }

    /// Whether `call` is on what another call returns, and is spelled as only an iterator's method would be there.
    fn consumes_result(&self, call: &ExprMethodCall) -> bool {
        let (name, receiver) = (call.method.to_string(), bare(&call.receiver));
        let mut start = receiver;
        while let Expr::MethodCall(map) = start
            && map.method == "map"
        {
            start = bare(&map.receiver);
        }
        let may_be_table = match start {
            Expr::MethodCall(inner) if names::is_in("values values_mut keys", &inner.method.to_string()) => false,
            Expr::MethodCall(_) => name == "fold" || std::ptr::eq(start, receiver),
            other => !matches!(other, Expr::Call(_)),
        };
        let has_closure = names::takes_function(&name) && call.args.last().is_some_and(|arg| self.is_function(arg));
        let is_record = self.variable(receiver).is_some_and(|var| var.is_record.get());
        let is_of_iterators =
            (name == "collect" || name == "unzip" || call.turbofish.is_some()) && call.args.is_empty() && !is_record;
        (is_of_iterators || !may_be_table && (has_closure || name == "nth")) && self.may_return_iterator(receiver)
    }

    /// Whether `call` gives an iterator, if its result has a consumer's method. A table's `map` gives a table.
    fn adapts(&self, call: &ExprMethodCall) -> bool {
        match bare(&call.receiver) {
            Expr::MethodCall(inner) if call.method == "map" && inner.method == "map" => self.adapts(inner),
            receiver if call.method == "map" => !self.is_mapped_at_once(receiver),
            _ => self.may_adapt(call),
        }
    }

    pub(in crate::lower) fn consume(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let (name, span, args): (_, _, Vec<&Expr>) =
            (call.method.to_string(), call.method.span(), call.args.iter().collect());
        if let Some(Binding::Stream(stream, Some(taken))) = self.binding(&call.receiver).cloned()
            && name == "next"
            && stream.can_pull()
        {
            return self.next(&stream, &taken, span);
        }
        let is_real = self.real_calls.contains(&std::ptr::from_ref(call));
        let named = self.with_named_chain(call);
        let call = named.as_ref().unwrap_or(call);
        let given = call.turbofish.as_ref().and_then(|given| given.args.first()).map(ToTokens::to_token_stream);
        let is_fallible = matches!(self.given_type(&call.turbofish), Ty::Fallible(_))
            || given.as_ref().is_some_and(is_alias_of_result);
        let can_resume = names::borrows_iterator(&name);
        if let Some(Binding::Stream(_, Some(_))) = self.binding(&call.receiver).filter(|_| can_resume) {
            self.keep_as_value(&call.receiver);
            return self.refuse(span, format!("#[differentiate] cannot resume this iterator after `{name}`: `collect` it first, or call `{name}` where it is made"));
        }
        // These take `&mut self`, so a variable can be used again.
        let lent: Option<Expr> =
            (can_resume && self.is_exposed(&call.receiver) && self.stays(&call.receiver, Want::Value)).then(|| {
                let receiver = &call.receiver;
                syn::parse_quote_spanned!(span=> #receiver.by_ref())
            });
        let mut stream = self.stream(lent.as_ref().unwrap_or(&call.receiver), !can_resume && !is_fallible);
        let (mut name, mut bindings) = (name, Vec::new());
        if let Some((_, forwards)) = BACKWARDS.iter().find(|(backwards, _)| *backwards == name) {
            if let Stream::Counted(Counted { count, .. }) = &stream {
                bindings.push(("len", Binding::Var(count.clone())));
            }
            (stream, name) = (self.backwards(stream, span), (*forwards).to_owned());
        }
        match (&*name, &args[..]) {
            ("sum" | "product" | "collect", []) if is_fallible => {
                return self.until_failure(&stream, given, span, |this, items| match &*name {
                    "collect" => this.collect(items, None, span),
                    _ => this.total(items, call, Ty::Unknown, None),
                });
            }
            ("try_fold", [_, function]) | ("try_for_each", [function]) => {
                let start = if name == "try_fold" { self.value(args[0]) } else { self.unit.clone() };
                let (state, function) = (self.accumulator("state", &start), self.callable(function));
                let (current, folds) = (state.clone(), name == "try_fold");
                let steps = stream.mapped(Some(&function.clone()), move |this, item| {
                    let old = folds.then(|| Item::Value(this.read(Place::whole(&current), span)));
                    Item::Value(this.apply(&function, old.into_iter().chain([item]).collect(), Want::Value))
                });
                return self.until_failure(&steps, None, span, |this, states| {
                    this.drive(states, &mut |this, item| {
                        let new = this.whole(item, span);
                        this.store(Place::whole(&state), &new);
                    });
                    this.read(Place::whole(&state), span)
                });
            }
            ("sum" | "product", []) => {
                let ty = if is_real { Ty::Real } else { self.given_type(&call.turbofish) };
                return self.total(&stream, call, ty, given);
            }
            ("collect", [])
                if let Some(given) =
                    given.clone().filter(|it| is_named(it, "HashMap BTreeMap VecDeque") && !self.is_kernel()) =>
            {
                return self.collect_into(stream, given, span);
            }
            ("collect", []) if let Some(array) = given.as_ref().filter(|it| crate::lower::tables::is_array(it)) => {
                let items = self.collect(&stream, None, span);
                return self.table_from(quote_at!(span=> <#array>::from_vec), vec![items], span);
            }
            ("collect", []) if let Some(shared) = given.as_ref().filter(|it| is_named(it, "Rc Arc")) => {
                let items = Binding::Var(self.collect(&stream, None, span));
                return self.template(vec![("items", items)], quote_at!(span=> <#shared>::from(items_)), want, span);
            }
            ("collect", []) if given.as_ref().is_some_and(is_other_collection) => {
                return self.refuse(span, "only a `Vec`, a boxed slice, a `VecDeque` or a map can collect values that depend on an input: collect into one of those");
            }
            ("collect", []) => return self.collect(&stream, given, span),
            ("fold", [start, function]) => {
                let start = self.value(start);
                let (state, function) = (self.accumulator("state", &start), self.callable(function));
                let mut step = |this: &mut Self, item: Item| {
                    if this.sum_step(&state, &function, item.clone()).is_some() {
                        return;
                    }
                    let old = Item::Value(this.read(Place::whole(&state), span));
                    let new = this.apply(&function, vec![old, item], Want::Value);
                    this.replace(Place::whole(&state), &new);
                };
                match state.ty() {
                    Ty::Real => self.consume_in_lanes(call, Some(&state), |this| this.drive(&stream, &mut step)),
                    _ => self.drive(&stream, &mut step),
                }
                return self.read(Place::whole(&state), span);
            }
            ("for_each", [function]) => {
                let function = self.callable(function);
                let mut step = |this: &mut Self, item| drop(this.apply(&function, vec![item], Want::Nothing));
                self.consume_in_lanes(call, None, |this| this.drive(&stream, &mut step));
                return self.unit.clone();
            }
            ("partition", [_]) if given.as_ref().is_some_and(|it| !it.to_string().contains(['&', '_'])) => {
                name = "partition_into".to_owned()
            }
            ("nth", [position]) => {
                let position = self.integer_value(position);
                let position = self.integer(position, span);
                stream = self.select(stream, "skip", position);
            }
            _ => {}
        }
        if name.ends_with("_by_key") {
            let key = self.none(Ty::Inert, span);
            key.mutable.set(true);
            key.owns.set(true);
            bindings.push(("key", Binding::Var(key)));
        }
        bindings.push(("items", Binding::Stream(stream, None)));
        if let Some(function) = args.last().filter(|_| names::takes_function(name.trim_end_matches("_into"))) {
            bindings.push(("f", Binding::Closure(self.callable(function))));
        }
        match template(&name, span) {
            Some(code) => self.template(bindings, code, want, span),
            None => self
                .refuse(span, format!("#[differentiate] does not support this form of `{name}`: write a `for` loop")),
        }
    }

    /// Lets `consume` have the payloads of `stream`. The result is its value as a success, or else the first failure.
    fn until_failure(
        &mut self,
        stream: &Stream,
        given: Option<TokenStream>,
        span: Span,
        consume: impl FnOnce(&mut Self, &Stream) -> Var,
    ) -> Var {
        let outcome = self.outcome(Want::Value, span);
        let result = self.produce(&outcome, |this| {
            this.labelled(|this, done| {
                let (source, early, done) = (stream.clone(), outcome.clone(), done.clone());
                let payloads = Stream::pushed(move |this, sink| {
                    this.drive(&source, &mut |this, item| {
                        let item = this.whole(item, span);
                        this.on_payload(
                            &item,
                            |this, payload| sink(this, Item::Value(payload)),
                            |this, failure| {
                                let code = quote_at!(span=> __rt::Failure::retyped(#failure));
                                let failure = this.passed_on(&item, code, Ty::Fallible(Box::default()), span);
                                this.give(&early, &failure);
                                this.exit(&done);
                            },
                        );
                    });
                });
                let value = consume(this, &payloads);
                let success = this.succeed(&value);
                this.give(&outcome, &success);
            });
        });
        result.annotate(given);
        result
    }

    fn next(&mut self, stream: &Stream, taken: &Var, span: Span) -> Var {
        let outcome = self.outcome(Want::Value, span);
        self.produce(&outcome, |this| {
            this.labelled(|this, done| {
                this.labelled(|this, end| {
                    let mut found = |this: &mut Self, item| {
                        let value = this.whole(item, span);
                        let (ty, fields) = (Ty::Fallible(Box::new(value.ty())), vec![(0, value.clone())]);
                        let build = Op::Build { variant: key("Some"), fields, base: None };
                        let value = this.temp(quote!(::core::option::Option::Some(#value)), ty, build, span);
                        this.give(&outcome, &value);
                        this.exit(done);
                    };
                    this.pull(stream, Some(taken), &mut found, end);
                });
                let none = this.none(Ty::Fallible(Box::default()), span);
                this.give(&outcome, &none);
            });
        })
    }

    fn none(&mut self, ty: Ty, span: Span) -> Var {
        self.constant(self.meaning(failure(), quote!(::core::option::Option::None)), ty, span)
    }

    /// `sum` or `product`. `ty` is what is known of the type that the user has `given`.
    fn total(&mut self, stream: &Stream, call: &ExprMethodCall, ty: Ty, given: Option<TokenStream>) -> Var {
        let span = call.method.span();
        let (start, name, operator) = match call.method == "sum" {
            true => (intrinsic!(span=> "empty_sum"), "add", quote_at!(span=> +)),
            false => (intrinsic!(span=> "empty_product"), "mul", quote_at!(span=> *)),
        };
        let total = self.vars.fresh("total", ty, span).sited(sites::among(&call.attrs));
        total.mutable.set(true);
        total.annotate(given);
        self.define(&total, start, Op::Constant);
        let mut add = |this: &mut Self, item| {
            let term = this.whole(item, span);
            total.ty.replace(total.ty().refined(term.ty().peeled()));
            let term = this.scalar(term, total.ty());
            if total.ty() == Ty::Real {
                return this.update_real(Place::whole(&total), name, term);
            }
            this.check(quote_at!(span=> __rt::same_type(&#total, &#term);));
            let old = this.read(Place::whole(&total), span);
            let new = this.arithmetic(name, &operator, old, term);
            this.store(Place::whole(&total), &new);
        };
        self.consume_in_lanes(call, Some(&total), |this| this.drive(stream, &mut add));
        self.read(Place::whole(&total), span)
    }
}

/// Whether `ty` has one of the `names`.
fn is_named(ty: &TokenStream, names: &str) -> bool {
    matches!(syn::parse2(ty.clone()), Ok(syn::Type::Path(ty)) if names::is_in(names, &names::last(&ty.path)))
}

fn is_alias_of_result(ty: &TokenStream) -> bool {
    let Ok(syn::Type::Path(ty)) = syn::parse2(ty.clone()) else { return false };
    let is_alias = |name: String| ["Result", "Res", "Fallible"].iter().any(|ending| name.ends_with(ending));
    ty.path.segments.last().is_some_and(|last| !last.arguments.is_none() && is_alias(last.ident.to_string()))
}

fn is_other_collection(ty: &TokenStream) -> bool {
    let Ok(syn::Type::Path(ty)) = syn::parse2(ty.clone()) else { return false };
    ty.path.segments.last().is_some_and(|last| !last.arguments.is_none() && last.ident != "Vec" && last.ident != "Box")
}

/// A consumer as a loop over `items_`, with its closure as `f_`.
fn template(name: &str, span: Span) -> Option<TokenStream> {
    let search = |test: TokenStream, otherwise: TokenStream| quote_at!(span=> 'found: { for item_ in items_ { #test } #otherwise });
    let reduce = |combine: TokenStream| {
        quote_at!(span=>
            let mut best_ = None;
            for item_ in items_ {
                __rt::same_payload(&best_, &item_);
                best_ = match best_ { None => Some(item_), Some(old_) => Some(#combine) };
            }
            best_
        )
    };
    // Of equal items, std takes the first as the least and the last as the greatest.
    let choose = |order: TokenStream| {
        let (greater, other) =
            if name.starts_with("max") { (quote!(old_), quote!(item_)) } else { (quote!(item_), quote!(old_)) };
        reduce(quote_at!(span=> if #order == ::core::cmp::Ordering::Greater { #greater } else { #other }))
    };
    Some(match name {
        "count" => quote_at!(span=> let mut count_ = 0usize; for _ in items_ { count_ += 1; } count_),
        "last" => quote_at!(span=> let mut last_ = None; for item_ in items_ { last_ = Some(item_); } last_),
        "next" | "nth" => search(quote_at!(span=> break 'found Some(item_);), quote!(None)),
        "find" => search(quote_at!(span=> if f_(&item_) { break 'found Some(item_); }), quote!(None)),
        "find_map" => search(quote_at!(span=> if let Some(it_) = f_(item_) { break 'found Some(it_); }), quote!(None)),
        "any" => search(quote_at!(span=> if f_(item_) { break 'found true; }), quote!(false)),
        "all" => search(quote_at!(span=> if !f_(item_) { break 'found false; }), quote!(true)),
        "position" => {
            let search =
                search(quote_at!(span=> if f_(item_) { break 'found Some(count_); } count_ += 1;), quote!(None));
            quote_at!(span=> let mut count_ = 0usize; #search)
        }
        "rposition" => {
            let search =
                search(quote_at!(span=> count_ -= 1; if f_(item_) { break 'found Some(count_); }), quote!(None));
            quote_at!(span=> let mut count_ = len_; #search)
        }
        "max" | "min" => choose(quote_at!(span=> __rt::compare(&old_, &item_))),
        "reduce" => reduce(quote_at!(span=> f_(old_, item_))),
        "max_by" | "min_by" => choose(quote_at!(span=> f_(&old_, &item_))),
        "max_by_key" | "min_by_key" => {
            let is_max = name.starts_with("max");
            quote_at!(span=>
                let mut best_ = None;
                for item_ in items_ {
                    __rt::same_payload(&best_, &item_);
                    if __rt::improves(&mut key_, f_(&item_), #is_max) { best_ = Some(item_); }
                }
                best_
            )
        }
        "unzip" => quote_at!(span=>
            let (mut left_, mut right_) = (__rt::Vec::new(), __rt::Vec::new());
            for (a_, b_) in items_ { left_.push(a_); right_.push(b_); }
            (left_, right_)
        ),
        "partition" => quote_at!(span=>
            let (mut yes_, mut no_) = (__rt::Vec::new(), __rt::Vec::new());
            for item_ in items_ { if f_(&item_) { yes_.push(item_); } else { no_.push(item_); } }
            (yes_, no_)
        ),
        "partition_into" => quote_at!(span=>
            let (mut yes_, mut no_) = (__rt::Vec::new(), __rt::Vec::new());
            for item_ in items_ { if f_(&item_) { yes_.extend([item_]); } else { no_.extend([item_]); } }
            (yes_, no_)
        ),
        _ => return None,
    })
}
