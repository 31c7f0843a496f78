//! An iterator, rewritten so that all its state is in variables, which a checkpoint can copy and a closure can capture.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprClosure, ExprMethodCall, Lifetime, RangeLimits, parse_quote, parse_quote_spanned};

use super::analysis::{anchor, bare, names};
use super::iterators::Owner;
use super::{Binding, Lowerer, Want};
use crate::ir::{Callee, Op, Stability, Ty};
use crate::names::{generated, quote_at};
use crate::tokens::mentions;

impl Lowerer {
    pub(super) fn fresh_label(&mut self) -> Lifetime {
        Lifetime::new(&format!("'steps{}", self.vars.block_id().0), Span::call_site())
    }

    /// Evaluates the operands of `chain`. Returns an expression that gives its next item, or breaks to `end`.
    /// `spent` gets a condition without effects for each source, which holds if that has run out.
    pub(super) fn next_item(&mut self, chain: &Expr, end: &Lifetime, spent: &mut Vec<TokenStream>) -> TokenStream {
        let (chain, span) = (bare(chain), anchor(chain));
        let item = format_ident!("item__{}", self.vars.block_id().0, span = generated(span));
        let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let or_end = |option| quote_at!(span=> match #option { #some(#item) => #item, #none => break #end });
        if self.is_supply(chain) {
            let owned = self.is_returning.then(|| self.value(chain));
            return or_end(
                owned.map(|items| self.next_of(&items)).unwrap_or_else(|| self.pulling(chain)).into_token_stream(),
            );
        }
        if self.is_positional(chain, false) {
            let (items, taken) = (self.restartable(chain), self.state(quote!(0usize), span));
            spent.push(quote_at!(span=> #items.nth(#taken).is_none()));
            return or_end(quote_at!(span=> { #taken += 1; #items.nth(#taken - 1) }));
        }
        let stays = self.stays(chain, Want::Value);
        if !stays && let Some(next) = self.generated_item(chain) {
            return or_end(next);
        }
        if self.is_returning
            && !stays
            && let Some(next) = self.returned_item(chain, &item, end, spent, &or_end)
        {
            return next;
        }
        if !stays && !self.is_stream(chain) {
            let items = if matches!(chain, Expr::Range(_)) { self.restartable(chain) } else { self.owned_items(chain) };
            return self.next_item(&items, end, spent);
        }
        if let Expr::MethodCall(call) = chain
            && self.is_stream(chain)
            && !(stays && self.is_self_contained(chain))
            && let Some(next) = self.adapted_item(call, &item, end, spent, &or_end)
        {
            return next;
        }
        if !stays {
            let what = if let Expr::MethodCall(call) = chain {
                format!("`{}` here", call.method)
            } else {
                "this iterator".into()
            };
            self.refuse(span, format!("a checkpointed loop or a callee cannot resume {what}: `collect` it first"));
            return quote!(break #end);
        }
        let (steps, chain) = (self.vars.fresh("steps", Ty::Inert, span), self.spell(chain));
        steps.mutable.set(true);
        let code = quote_at!(span=> { use __rt::OwnIterator as _; __rt::Iterable(#chain).resumable() });
        self.define(&steps, code, Op::Constant);
        let steps = self.name(&steps);
        spent.push(quote_at!(span=> #steps.size_hint().1 == #some(0)));
        or_end(quote_at!(span=> ::core::iter::Iterator::next(&mut #steps)))
    }

    /// [`Self::next_item`] for the sources that only a function's result has, or that it has to own.
    fn returned_item(
        &mut self,
        chain: &Expr,
        item: &Ident,
        end: &Lifetime,
        spent: &mut Vec<TokenStream>,
        or_end: &dyn Fn(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        let span = anchor(chain);
        let next = match chain {
            _ if self.is_stream(chain) || matches!(chain, Expr::Range(_)) => return None,
            Expr::MethodCall(call) if self.may_adapt(call) && self.starts_lazily(&call.receiver) => {
                return self.adapted_item(call, item, end, spent, or_end);
            }
            _ => {
                let mut items = self.value(chain);
                if !self.may_be_lazy(chain) {
                    let name = self.name(&items);
                    let all = self.value(&parse_quote!(#name.into_iter().collect::<__rt::Vec<_>>()));
                    let original = quote_at!(span=> __rt::functions::collected(#all));
                    items = self.call(Callee::Builtin("collected"), vec![all], original, Ty::Unknown, span);
                }
                self.next_of(&items).into_token_stream()
            }
        };
        Some(or_end(next))
    }

    fn starts_lazily(&self, chain: &Expr) -> bool {
        matches!(bare(chain), Expr::MethodCall(call) if self.may_adapt(call) && self.starts_lazily(&call.receiver))
            || self.may_be_lazy(chain)
    }

    /// The next item, in an `Option`, if `chain` is a function of `core::iter` that makes items.
    fn generated_item(&mut self, chain: &Expr) -> Option<TokenStream> {
        let (span, (name, args)) = (anchor(chain), self.source_function(chain)?);
        let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let start = match (&*name, &args[..]) {
            ("once", [only]) => Some(parse_quote!(#some(#only))),
            ("repeat", [start]) | ("successors", [start, _]) => Some((*start).clone()),
            ("from_fn" | "repeat_with", [_]) => None,
            _ => return None,
        };
        let state = start.map(|start| self.value(&start)).map(|start| self.accumulator("state", &start));
        let function = args.last().filter(|_| name != "once" && name != "repeat").map(|it| self.function_name(it));
        let (state, it) = (state.map(|state| self.name(&state)), format_ident!("it__0"));
        Some(match &*name {
            "once" => quote_at!(span=> #state.take()),
            "repeat" => quote_at!(span=> #some(#state.clone())),
            "from_fn" => quote_at!(span=> #function()),
            "repeat_with" => quote_at!(span=> #some(#function())),
            _ => quote_at!(span=> match #state.take() {
                #some(#it) => { #state = #some(&#it).and_then(#function); #some(#it) }
                #none => #none,
            }),
        })
    }

    /// [`Self::next_item`] for an adaptor. Most do to each item what a method of `Option` does.
    fn adapted_item(
        &mut self,
        call: &ExprMethodCall,
        item: &Ident,
        end: &Lifetime,
        spent: &mut Vec<TokenStream>,
        or_end: &dyn Fn(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        let (name, span, method) = (call.method.to_string(), call.method.span(), &call.method);
        let some = quote!(::core::option::Option::Some);
        let search = |option| quote_at!(span=> loop { if let #some(#item) = #option { break #item; } });
        let args: Vec<&Expr> = call.args.iter().collect();
        if name != "into_iter" && !self.is_stream(&call.receiver) && self.stays(&call.receiver, Want::Value) {
            // Another type may have a method of this name.
            let receiver = self.spell(&call.receiver);
            self.run(quote_at!(span=> if false { __rt::is_iterator(&(#receiver)); ::core::unreachable!() };));
        }
        Some(match (&*name, &args[..]) {
            ("into_iter" | "fuse" | "by_ref", []) => self.next_item(&call.receiver, end, spent),
            ("rev", []) if matches!(bare(&call.receiver), Expr::Range(_)) => {
                let range = self.restartable(&call.receiver);
                self.next_item(&parse_quote!(#range.#method()), end, spent)
            }
            ("rev", []) if self.is_positional(&call.receiver, true) => {
                let items = self.restartable(&call.receiver);
                let len = self.integer_value(&parse_quote!(#items.len()));
                let left = self.state(quote!(#len), span);
                item_at(&items, &left, quote_at!(span=> if #left == 0 { break #end; } #left -= 1;), or_end)
            }
            ("cycle", []) if self.is_positional(&call.receiver, false) => {
                let (items, taken) = (self.restartable(&call.receiver), self.state(quote!(0usize), span));
                quote_at!(span=> loop {
                    #taken += 1;
                    if let #some(#item) = #items.nth(#taken - 1) { break #item; }
                    if #taken == 1 { break #end; }
                    #taken = 0;
                })
            }
            ("rev", []) => match bare(&call.receiver) {
                Expr::MethodCall(inner) if names::is_in("map cloned filter filter_map", &inner.method.to_string()) => {
                    let source = &inner.receiver;
                    let receiver = parse_quote!(#source.#method());
                    self.next_item(&Expr::MethodCall(ExprMethodCall { receiver, ..inner.clone() }), end, spent)
                }
                Expr::MethodCall(inner) if inner.method == "into_iter" && !self.stays(&inner.receiver, Want::Value) => {
                    let items = self.owned_items(&inner.receiver);
                    self.next_item(&parse_quote!(#items.#method()), end, spent)
                }
                _ => return None,
            },
            ("chain", [other]) => {
                let (first, found, is_over) = (self.fresh_label(), self.fresh_label(), self.state(quote!(false), span));
                let (ours, theirs) = (self.next_item(&call.receiver, &first, spent), self.next_item(other, end, spent));
                quote_at!(span=> #found: { if !#is_over { #first: { break #found (#ours); } #is_over = true; } #theirs })
            }
            ("flatten", []) if self.is_positional(&call.receiver, false) => {
                let rows = self.restartable(&call.receiver);
                let (row, taken) = (self.state(quote!(0usize), span), self.state(quote!(0usize), span));
                let items = or_end(quote_at!(span=> #rows.nth(#row)));
                quote_at!(span=> loop {
                    #taken += 1;
                    if let #some(#item) = (#items).into_iter().nth(#taken - 1) { break #item; }
                    #row += 1;
                    #taken = 0;
                })
            }
            ("zip", [other]) => {
                let (mut ours, known) = (self.next_item(&call.receiver, end, spent), spent.len());
                let theirs = self.next_item(other, end, spent);
                // Where both have random access, std does not make an item for which the other side has none.
                if mentions(&call.receiver, |word| word == "map") && is_random(&call.receiver) && is_random(other) {
                    let spent = &spent[known..];
                    ours = quote_at!(span=> { #(if #spent { break #end; })* #ours });
                }
                quote_at!(span=> (#ours, #theirs))
            }
            ("enumerate", []) => {
                let (next, count) = (self.next_item(&call.receiver, end, spent), self.state(quote!(0usize), span));
                quote_at!(span=> ({ #count += 1; #count - 1 }, #next))
            }
            ("copied" | "cloned", []) => {
                let next = self.next_item(&call.receiver, end, spent);
                or_end(quote_at!(span=> #some(#next).#method()))
            }
            ("take" | "skip" | "step_by", [amount]) => {
                let (next, amount) = (self.next_item(&call.receiver, end, spent), self.amount(call, amount));
                let seen = self.state(quote!(0usize), span);
                let keeps = match &*name {
                    "take" => return Some(quote_at!(span=> { if #seen == #amount { break #end; } #seen += 1; #next })),
                    "skip" => quote!(#seen > #amount),
                    _ => quote!((#seen - 1) % #amount == 0),
                };
                quote_at!(span=> loop { let #item = #next; #seen += 1; if #keeps { break #item; } })
            }
            ("scan", [start, Expr::Closure(ExprClosure { capture, inputs, output, body, .. })])
                if inputs.len() == 2 =>
            {
                let (next, start) = (self.next_item(&call.receiver, end, spent), self.value(start));
                let (state, [ours, theirs]) = (self.accumulator("state", &start), [0, 1].map(|at| inputs.get(at)));
                // A closure that is called at once would not learn the types of its parameters.
                let of_pair =
                    parse_quote!(#capture |#item| #output { let #ours = #item.0; let #theirs = #item.1; #body });
                let (state, function) = (self.name(&state), self.function_name(&of_pair));
                or_end(quote_at!(span=> #some((&mut #state, #next)).and_then(#function)))
            }
            ("map" | "inspect" | "take_while" | "map_while" | "filter" | "filter_map" | "skip_while", [function]) => {
                let (next, function) = (self.next_item(&call.receiver, end, spent), self.function_name(function));
                match &*name {
                    "take_while" => or_end(quote_at!(span=> #some(#next).filter(#function))),
                    "map_while" => or_end(quote_at!(span=> #some(#next).and_then(#function))),
                    "filter" => search(quote_at!(span=> #some(#next).filter(#function))),
                    "filter_map" => search(quote_at!(span=> #some(#next).and_then(#function))),
                    "skip_while" => {
                        let skips = self.state(quote!(true), span);
                        quote_at!(span=> loop {
                            let #item = #next;
                            #skips = #skips && #some(&#item).is_some_and(#function);
                            if !#skips { break #item; }
                        })
                    }
                    "inspect" => quote_at!(span=> { let #item = #next; #some(&#item).map(#function); #item }),
                    _ => or_end(quote_at!(span=> #some(#next).map(#function))),
                }
            }
            _ => return None,
        })
    }

    /// Whether `chain` goes through containers without calling anything, so that it can be made again for each item.
    /// Pairs are better taken side by side, which does not work if the chain will be `reversed`.
    fn is_positional(&self, chain: &Expr, reversed: bool) -> bool {
        match bare(chain) {
            Expr::MethodCall(call) if self.is_stream(chain) => match &*call.method.to_string() {
                "rev" | "skip" | "take" | "step_by" | "copied" | "into_iter" => {
                    self.is_positional(&call.receiver, reversed)
                }
                "enumerate" | "zip" => {
                    reversed && call.args.iter().chain([&*call.receiver]).all(|side| self.is_positional(side, true))
                }
                name => names::is_source(name),
            },
            Expr::Range(range) => reversed && range.start.is_some() && range.end.is_some(),
            other if self.is_stream(other) => false,
            other => match self.infer(other) {
                Ty::Ref { to, .. } if to.element().is_some() => true,
                Ty::Ref { .. } => matches!(other, Expr::Reference(_)) || !self.stays(other, Want::Value),
                // What cannot be moved is a reference, or as cheap to copy. So are most fields.
                Ty::Unknown if self.stability(other) != Stability::Never => self.is_place(other),
                Ty::Unknown => matches!(other, Expr::Field(_)) && !self.stays(other, Want::Value),
                _ => false,
            },
        }
    }

    /// Evaluates the operands of a positional `chain`, and returns it in terms of them.
    fn restartable(&mut self, chain: &Expr) -> Expr {
        let span = anchor(chain);
        let code = match bare(chain) {
            Expr::MethodCall(call) if self.is_stream(chain) => {
                let (name, method) = (call.method.to_string(), &call.method);
                let receiver = if names::is_source(&name) {
                    let owner = if name.ends_with("_mut") { Owner::MutableSlice } else { Owner::Slice };
                    let container = self.container(call, owner);
                    let container = self.name(&container);
                    parse_quote!(#container)
                } else {
                    self.restartable(&call.receiver)
                };
                let arg = call.args.first().map(|arg| match name == "zip" {
                    true => self.restartable(arg).into_token_stream(),
                    false => self.amount(call, arg).into_token_stream(),
                });
                quote_at!(span=> #receiver.#method(#arg))
            }
            Expr::Range(syn::ExprRange { start, limits, end, .. }) => {
                let ends = [start, end].map(|end| end.as_ref().map(|end| self.integer_value(end)));
                let [start, end] = ends.map(|end| end.map(|end| self.name(&end)));
                quote_at!(span=> (#start #limits #end))
            }
            field @ Expr::Field(_) if self.stability(field) != Stability::Never => {
                let items = self.value(&parse_quote!(&#field));
                let items = self.name(&items);
                quote_at!(span=> (*#items).into_iter())
            }
            other => {
                let items = self.value(other);
                let name = self.name(&items);
                match items.ty() {
                    Ty::Ref { mutable: true, .. } => quote_at!(span=> #name.iter_mut()),
                    _ => quote_at!(span=> #name.into_iter()),
                }
            }
        };
        parse_quote!(#code)
    }

    /// Evaluates a container that may own its items, and returns a chain of copies of them.
    fn owned_items(&mut self, container: &Expr) -> Expr {
        let mut items = self.value(container);
        if !matches!(items.ty(), Ty::Vec(_) | Ty::Array(_)) {
            let name = self.name(&items);
            items = self.value(&parse_quote!(#name.into_iter().collect::<__rt::Vec<_>>()));
        }
        let items = self.name(&items);
        parse_quote_spanned!(anchor(container)=> #items.iter().cloned())
    }

    /// Whether `chain` shows no sign of borrowing, so that its iterator can be kept as it is.
    fn is_self_contained(&self, chain: &Expr) -> bool {
        let is_owned = |arg: &Expr| self.variables_in(arg).is_empty() || self.infer(arg) == Ty::Discrete;
        match bare(chain) {
            Expr::MethodCall(call) if names::is_adaptor(&call.method.to_string()) => {
                call.args.iter().all(is_owned) && self.is_self_contained(&call.receiver)
            }
            other => !self.is_stream(other),
        }
    }

    fn state(&mut self, start: TokenStream, span: Span) -> Ident {
        let state = self.counter("state", self.opaque(start), span);
        self.name(&state)
    }

    /// The value of the integer that `call` takes.
    fn amount(&mut self, call: &ExprMethodCall, amount: &Expr) -> Ident {
        let (amount, span) = (self.integer_value(amount), call.method.span());
        let check = if call.method == "step_by" { quote!(__rt::positive) } else { quote!(::core::convert::identity) };
        let amount = self.constant(quote_at!(span=> #check(#amount)), Ty::Discrete, span);
        self.name(&amount)
    }

    fn function_name(&mut self, function: &Expr) -> Ident {
        let (name, closure) = (format_ident!("function__{}", self.vars.block_id().0), self.callable(function));
        self.bind(name.to_string(), Binding::Closure(closure));
        name
    }
}

/// Runs `first`, and gives the item of a positional `chain`. The sides of a pair stay apart, so a constant one remains so.
fn item_at(chain: &Expr, at: &Ident, first: TokenStream, or_end: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
    let (left, right) = match chain {
        Expr::MethodCall(call) if call.method == "enumerate" => (quote!({ #first #at }), &*call.receiver),
        Expr::MethodCall(call) if let (true, Some(other)) = (call.method == "zip", call.args.first()) => {
            (item_at(&call.receiver, at, first, or_end), other)
        }
        _ => return or_end(quote_at!(anchor(chain)=> { #first #chain.nth(#at) })),
    };
    let right = item_at(right, at, TokenStream::new(), or_end);
    quote!((#left, #right))
}

/// Whether `chain` is spelled like an iterator of std that has random access.
fn is_random(chain: &Expr) -> bool {
    match bare(chain) {
        Expr::MethodCall(call) => match &*call.method.to_string() {
            "zip" => call.args.iter().chain([&*call.receiver]).all(is_random),
            "map" | "copied" | "cloned" | "enumerate" | "skip" | "fuse" | "into_iter" => is_random(&call.receiver),
            name => names::is_source(name),
        },
        Expr::Range(range) => range.end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_)),
        other => !matches!(other, Expr::Call(_) | Expr::Struct(_)),
    }
}
