//! Filling, filtering and sorting vectors and slices.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall};

use super::{Counted, Owner, Stream};
use crate::ir::{Callee, Op, Place, Stmt, Ty, Var, intrinsic};
use crate::lower::{Binding, Lowerer, Want};
use crate::names::quote_at;

impl Lowerer {
    /// `collect`, into a `Vec`. The user may have `given` its type.
    pub(in crate::lower) fn collect(&mut self, stream: &Stream, given: Option<TokenStream>, span: Span) -> Var {
        if given.as_ref().is_some_and(|given| given.to_string().starts_with("Box")) {
            let vector = self.collect(stream, None, span);
            return self.convert(
                vector.clone(),
                quote_at!(span=> __rt::Vec::into_boxed_slice(#vector)),
                Ty::Unknown,
                span,
            );
        }
        let capacity = if let Stream::Counted(Counted { count, .. }) = stream { quote!(#count) } else { quote!(0) };
        let vector = self.vars.fresh("collected", Ty::Vec(Box::default()), span);
        vector.mutable.set(true);
        vector.annotate(given);
        let definition = self.out.len();
        let empty = self.meaning(intrinsic!("zeros", 0), quote_at!(span=> __rt::Vec::with_capacity(#capacity)));
        self.define(&vector, empty, Op::Constant);
        let mut stored = None;
        let mut add = |this: &mut Self, item, position: Option<&Var>| {
            let value = this.whole(item, span);
            vector.ty.replace(Ty::Vec(Box::new(value.ty())));
            // A store needs no frame, and a loop of stores of numbers can be vectorised.
            stored = position.filter(|_| !value.ty().is_inert()).map(|_| value.ty());
            match position.zip(stored.clone()) {
                Some((position, ty)) => this.store(Place::whole(&vector).element(position, ty), &value),
                None => this.call_on(Place::whole(&vector), "push", value),
            }
        };
        match stream {
            Stream::Counted(counted) => self.count(counted, |this, item, position| add(this, item, Some(position))),
            other => self.drive(other, &mut |this, item| add(this, item, None)),
        }
        let (zeros, is_kernel) = (self.opaque(quote_at!(span=> __rt::zeros(#capacity))), self.is_kernel());
        match (stored, stream, &mut self.out[definition]) {
            (Some(_), Stream::Counted(Counted { count, .. }), Stmt::Let { value, .. }) if is_kernel => {
                *value = Some(intrinsic!("zeros", count));
            }
            (Some(Ty::Real), _, Stmt::Let { value, .. }) => *value = Some(zeros),
            (Some(_), Stream::Counted(Counted { count, .. }), _) => {
                vector.is_filled_in_order.set(true);
                let (stmts, ()) =
                    self.nested(Vec::new(), |this| this.call_on(Place::whole(&vector), "announce", count.clone()));
                self.out.splice(definition + 1..definition + 1, stmts);
            }
            _ => {}
        }
        self.read(Place::whole(&vector), span)
    }

    /// `collect` into the `given` type, which is spelled like a map or a `VecDeque`.
    pub(super) fn collect_into(&mut self, stream: Stream, given: TokenStream, span: Span) -> Var {
        let add = match crate::tokens::mentions(&given, |word| word == "HashMap" || word == "BTreeMap") {
            true => quote_at!(span=> for (key_, value_) in items_ { all_.insert(key_, value_); }),
            false => quote_at!(span=> for item_ in items_ { all_.push_back(item_); }),
        };
        let empty = self.constant(quote_at!(span=> __rt::empty_collection::<#given>()), Ty::Unknown, span);
        let bindings = vec![
            ("all", Binding::Var(self.accumulator("collected", &empty))),
            ("items", Binding::Stream(stream, None)),
        ];
        self.template(bindings, quote_at!(span=> #add all_), Want::Value, span)
    }

    /// Calls one of the runtime's `functions` that take a `&mut` to a vector and one more argument.
    fn call_on(&mut self, vector: Place, name: &'static str, argument: Var) {
        let span = argument.span();
        let (vector, function) = (self.borrow(vector, true, span), Ident::new(name, span));
        let original = quote_at!(span=> __rt::functions::#function(#vector, #argument));
        self.call(Callee::Builtin(name), vec![vector, argument], original, self.unit.ty(), span);
    }

    /// `drain`, which takes its items out at once.
    pub(super) fn drain(&mut self, call: &ExprMethodCall) -> Stream {
        let span = call.method.span();
        let Some(Expr::Range(range)) = call.args.first() else {
            return self.refuse_stream(
                span,
                "#[differentiate] needs the range of `drain` written out, as in `drain(start..end)`",
            );
        };
        let [start, end] = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.integer_value(end)));
        let start = start.unwrap_or_else(|| self.integer(0, span));
        let mut bindings =
            vec![("vector", Binding::Var(self.container(call, Owner::Vec))), ("start", Binding::Var(start))];
        let mut code = quote_at!(span=> vector_.split_off(start_));
        if let Some(end) = end {
            let inclusive = usize::from(matches!(range.limits, syn::RangeLimits::Closed(_)));
            bindings.push(("end", Binding::Var(end)));
            code = quote_at!(span=> let mut kept_ = vector_.split_off(end_ + #inclusive); let taken_ = #code; vector_.append(&mut kept_); taken_);
        }
        let drained = self.template(bindings, code, Want::Value, span);
        self.elements(drained, span)
    }

    /// Whether `call` could be std's `extend`, which takes items and gives nothing. glam's takes a number.
    pub(in crate::lower) fn may_extend_vector(&self, call: &ExprMethodCall, want: Want) -> bool {
        call.args.iter().any(|arg| match self.infer(arg) {
            _ if *self.infer(&call.receiver).peeled() != Ty::Unknown || self.is_stream(arg) => true,
            Ty::Real | Ty::Discrete => false,
            Ty::Unknown => want == Want::Nothing,
            _ => true,
        })
    }

    /// Lowers `call` if it is a method of a vector or a slice that takes an iterator or a closure.
    pub(in crate::lower) fn collection_method(&mut self, call: &ExprMethodCall) -> Option<Var> {
        let (method, span) = (&call.method, call.method.span());
        let arg = call.args.last().filter(|_| call.args.len() == if method == "resize_with" { 2 } else { 1 })?;
        match &*method.to_string() {
            "fill_with" | "resize_with" => {
                let len = (method == "resize_with").then(|| ("len", Binding::Var(self.integer_value(&call.args[0]))));
                let code = match len {
                    Some(_) => {
                        quote_at!(span=> vector_.truncate(len_); for _ in vector_.len()..len_ { vector_.push(f_()); })
                    }
                    None => quote_at!(span=> for item_ in vector_.iter_mut() { *item_ = f_(); }),
                };
                let bindings = [
                    (
                        "vector",
                        Binding::Var(
                            self.container(call, if len.is_some() { Owner::Vec } else { Owner::MutableSlice }),
                        ),
                    ),
                    ("f", Binding::Closure(self.callable(arg))),
                ];
                self.template(bindings.into_iter().chain(len).collect(), code, Want::Nothing, span);
            }
            "extend" if self.surroundings.survey.is_map(&call.receiver) => {
                let map = self.place_for(&call.receiver, true).referent();
                let (map, items) = (self.borrow(map, true, span), self.iterable(arg));
                self.check(quote_at!(span=> __rt::functions::of_std(&mut *#map);));
                let bindings = vec![("map", Binding::Var(map)), ("items", Binding::Stream(items, None))];
                let code = quote_at!(span=> for (key_, value_) in items_ { map_.insert(key_, value_); });
                self.template(bindings, code, Want::Nothing, span);
            }
            "extend" if self.surroundings.survey.is_queue(&call.receiver) => {
                let queue = self.place_for(&call.receiver, true).referent();
                let (queue, items) = (self.borrow(queue, true, span), self.iterable(arg));
                self.check(quote_at!(span=> let _: &__rt::VecDeque<_> = &#queue;));
                let bindings = vec![("queue", Binding::Var(queue)), ("items", Binding::Stream(items, None))];
                self.template(
                    bindings,
                    quote_at!(span=> for item_ in items_ { queue_.push_back(item_); }),
                    Want::Nothing,
                    span,
                );
            }
            "extend" => {
                let vector = self.container(call, Owner::Vec);
                let stream = self.iterable(arg);
                let holds_references = matches!(vector.ty().element(), Some(Ty::Ref { .. }));
                self.drive(&stream, &mut |this, item| {
                    let value = this.whole(item, span);
                    let is_copied = matches!(value.ty(), Ty::Ref { .. }) && !holds_references;
                    let value = if is_copied { this.duplicate(value, false) } else { value };
                    this.call_on(Place::whole(&vector).dereferenced(), "push", value);
                });
            }
            "sort_by" | "sort_unstable_by" | "sort_by_key" | "sort_unstable_by_key" | "sort_by_cached_key" => {
                if !self.only_observes(arg) {
                    self.refuse(arg.span(), "#[differentiate] needs an order that only compares: compute the keys first, and sort pairs by them");
                }
                let (items, order) = (self.container(call, Owner::MutableSlice), self.spell(arg));
                let sort = Ident::new(&method.to_string(), span);
                let order = self.constant(quote_at!(span=> __rt::sorting::#sort(&#items[..], #order)), Ty::Inert, span);
                let order = self.constant(quote!(&#order[..]), Ty::Inert, span);
                let original = quote_at!(span=> __rt::functions::permute(#items, #order));
                self.call(Callee::Builtin("permute"), vec![items, order], original, self.unit.ty(), span);
            }
            "retain" if matches!(arg, Expr::Closure(it) if it.inputs.len() == 2) => {
                let map = self.place_for(&call.receiver, true).referent();
                let map = self.borrow(map, true, span);
                self.check(quote_at!(span=> __rt::functions::of_std(&mut *#map);));
                let code = quote_at!(span=>
                    let mut gone_ = __rt::Vec::new();
                    for (key_, value_) in map_.iter_mut() { if !f_(key_, value_) { gone_.push(key_.clone()); } }
                    for key_ in gone_.iter() { map_.remove(key_); }
                );
                let bindings = vec![("map", Binding::Var(map)), ("f", Binding::Closure(self.callable(arg)))];
                self.template(bindings, code, Want::Nothing, span);
            }
            "retain" => {
                let vector = self.container(call, Owner::Vec);
                let bindings =
                    vec![("vector", Binding::Var(vector.clone())), ("f", Binding::Closure(self.callable(arg)))];
                let decide = quote_at!(span=>
                    let mut kept_: __rt::Vec<bool> = __rt::Vec::new();
                    for item_ in vector_.iter() { if f_(item_) { kept_.push(true); } else { kept_.push(false); } }
                    kept_
                );
                let kept = self.template(bindings, decide, Want::Value, span);
                let kept = self.constant(quote!(&#kept[..]), Ty::Inert, span);
                let original = quote_at!(span=> __rt::functions::keep(#vector, #kept));
                self.call(Callee::Builtin("keep"), vec![vector, kept], original, self.unit.ty(), span);
            }
            _ => return None,
        }
        Some(self.unit.clone())
    }
}
