//! Closures and iterators that are values: in a `dyn Fn`, or on their way to a callee.
//!
//! Each is boxed, and its shadow is its callback. The runtime's `closures` and `supply` modules call them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Pat, PathArguments, ReturnType, Type, TypeParamBound, parse_quote, parse_quote_spanned};

use super::analysis::{anchor, bare, names};
use super::callback::Passing;
use super::{Binding, Lowerer};
use crate::ir::{Call, Callable, Callback, Callee, Lending, Ty, Var};
use crate::names::{generated, quote_at};
use crate::syntax::coercions::object_behind;

/// What `expr` boxes, if it is spelled like `Box::new`.
pub(super) fn boxed(expr: &Expr) -> Option<&Expr> {
    let Expr::Call(call) = bare(expr) else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let mut names = callee.path.segments.iter().rev().map(|segment| &segment.ident);
    (names.next()? == "new" && names.next()? == "Box" && call.args.len() == 1).then(|| bare(&call.args[0]))
}

fn is_boxed_closure(ty: &Type) -> bool {
    let is_call = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(it) if it.path.segments.last().is_some_and(|last| matches!(last.arguments, PathArguments::Parenthesized(_))));
    matches!(ty, Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "Box"))
        && object_behind(ty).is_some_and(|object| object.bounds.iter().any(is_call))
}

/// The expected type of a box for `closure`, as far as that spells it.
fn box_type(closure: &ExprClosure, mutates: bool) -> TokenStream {
    let inputs = closure
        .inputs
        .iter()
        .map(|input| if let Pat::Type(typed) = input { typed.ty.to_token_stream() } else { quote!(_) });
    let output = if let ReturnType::Type(_, ty) = &closure.output { ty.to_token_stream() } else { quote!(_) };
    let kind = if mutates { quote!(FnMut) } else { quote!(Fn) };
    quote!(__rt::Expected::<__rt::Box<dyn '_ + ::core::ops::#kind(#(#inputs),*) -> #output>>::NEW)
}

impl Lowerer {
    /// The closure that `expr` boxes, if that needs a rule.
    pub(super) fn closure_to_store<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let closure = boxed(expr).filter(|_| !self.is_kernel())?;
        let is_closure = matches!(closure, Expr::Closure(_)) || self.closure_in(closure).is_some();
        (is_closure && self.tracker.stores_closures()).then_some(closure)
    }

    /// Lowers `expr` if it boxes a closure, which becomes a value of the type `ty` if that is written out.
    pub(super) fn boxed_closure(&mut self, expr: &Expr, ty: Option<&Type>) -> Option<Var> {
        let closure = self.closure_to_store(expr)?;
        Some(
            self.stored_closure(
                closure,
                ty.filter(|ty| is_boxed_closure(ty)).map(|ty| quote!(__rt::Expected::<#ty>::NEW)),
            ),
        )
    }

    /// A box with `closure`, of the expected type `ty` if that is known.
    pub(super) fn stored_closure(&mut self, closure: &Expr, ty: Option<TokenStream>) -> Var {
        let (span, passing) =
            (closure.span(), Passing { prefix: TokenStream::new(), position: 0, lent: &[], is_stored: true });
        let spelled = match self.closure_in(closure) {
            Some(known) => known.code().clone(),
            None => closure.clone(),
        };
        let (Expr::Closure(spelled), Some((_, Callable::Closure(mut nested), captures))) =
            (spelled, self.closure_callback(closure, &passing))
        else {
            return self.never.clone();
        };
        nested.prefix = ty.unwrap_or_else(|| box_type(&spelled, nested.is_unique));
        // It may be called on a derivative whatever it captures, so the closure as it was written never runs.
        let value = self.standing_for(quote!(::core::unreachable!()), Ty::Closure, span);
        captures.iter().for_each(|capture| self.tracker.derive(capture, &value, capture.lending.get()));
        self.tracker.activate(&value);
        let (result, original) = (self.vars.fresh("t", Ty::Unknown, span), self.opaque(quote!(__rt::anything())));
        let callback = Callback { position: 0, callable: Callable::Closure(nested), captures, shadows: Vec::new() };
        let call = Call::new(result, Callee::Builtin("stored"), vec![(value, span)], original, span);
        self.emit_call(Call { callbacks: vec![callback], ..call }, None)
    }

    /// Lowers `expr` if it calls a function for a closure that will get derivatives. That has a rule only if the call
    /// is differentiated, so its constants are passed as active.
    pub(super) fn closure_from_call(&mut self, expr: &Expr) -> Option<Var> {
        let Expr::Call(call) = bare(expr) else { return None };
        let Expr::Path(callee) = &*call.func else { return None };
        let is_function =
            self.binding(&call.func).is_none() && !names::is_constructor(&call.func) && boxed(expr).is_none();
        // A boxed closure among the arguments makes the call active by itself.
        let is_function = is_function && call.args.iter().all(|arg| boxed(arg).is_none());
        (is_function && !self.is_kernel() && names::builtin(&callee.path).is_none())
            .then(|| self.closure_maker(callee, &Vec::from_iter(&call.args)))
    }

    /// A call of `function`, a place that a derivative reaches.
    pub(super) fn stored_call(&mut self, function: &Expr, args: &[&Expr]) -> Var {
        if self.variable(function).is_some() && self.surroundings.survey.initialiser(function).is_some() {
            self.tracker.inline_next_time(bare(function).to_token_stream().to_string());
        }
        let (mut receiver, span) = (self.place(function), anchor(function));
        let (values, root) = (self.operands(args), receiver.root.clone());
        let original = self.opaque(quote_at!(span=> (#receiver)(#(#values),*)));
        if matches!(receiver.ty, Ty::Ref { .. }) {
            receiver = receiver.dereferenced();
        }
        let name = Ident::new("__rlx_call", generated(span));
        let callee = Callee::Method { receiver, name, movable: false, written: Box::default() };
        let args = values.into_iter().zip(args.iter().map(|arg| anchor(arg))).collect();
        let (result, can_change) =
            (self.vars.fresh("t", Ty::Unknown, span), root.mutable.get() || root.lending.get() != Lending::No);
        self.emit_call(Call::new(result, callee, args, original, span), can_change.then_some(&root))
    }

    /// Whether `expr` is a place with an iterator that is a value.
    pub(super) fn is_supply(&self, expr: &Expr) -> bool {
        self.is_place(expr) && matches!(self.infer(expr).peeled(), Ty::Supply(_))
    }

    /// An expression that gives the next item of such a `place`, in an `Option`.
    pub(super) fn pulling(&mut self, place: &Expr) -> Expr {
        let (mut place, span) = (self.place_for(place, true), anchor(place));
        while matches!(place.ty, Ty::Ref { .. }) {
            place = place.dereferenced();
        }
        let items = self.borrow(place, true, span);
        let items = self.name(&items);
        parse_quote_spanned!(generated(span)=> __rt::functions::pulled(&mut *#items))
    }

    /// The iterator `chain` as a value.
    pub(super) fn supply(&mut self, chain: &Expr) -> Var {
        let (span, end) = (anchor(chain), self.fresh_label());
        let item = self.next_item(chain, &end, &mut Vec::new());
        let capture = self.is_returning.then(|| quote!(move));
        let next: Expr = parse_quote!(#capture || { #end: { return ::core::option::Option::Some(#item); } ::core::option::Option::None });
        let next = self.stored_closure(
            &next,
            Some(quote!(__rt::Expected::<__rt::Box<dyn '_ + ::core::ops::FnMut() -> ::core::option::Option<_>>>::NEW)),
        );
        let original = quote_at!(span=> __rt::functions::supplied(#next));
        self.call(Callee::Builtin("supplied"), vec![next], original, Ty::Supply(Box::default()), span)
    }

    /// If `chain` starts at an iterator in a variable: makes that a value in the next attempt, and tells if that is new.
    pub(super) fn keep_as_value(&mut self, chain: &Expr) -> bool {
        match bare(chain) {
            Expr::MethodCall(call) => self.keep_as_value(&call.receiver),
            Expr::Reference(reference) => self.keep_as_value(&reference.expr),
            other => {
                matches!(self.binding(other), Some(Binding::Stream(..)))
                    && self.tracker.store_next_time(other.to_token_stream().to_string())
            }
        }
    }

    /// The items of `chain`, the `impl Iterator` that the function returns. They are made before its caller asks for them.
    pub(super) fn returned_iterator(&mut self, chain: &Expr, span: Span) -> Var {
        let stream = self.stream(chain, false);
        if self.has_effects(&stream) || super::iterators::may_be_endless(chain) {
            let message = "#[differentiate] collects an iterator with a length or a second end that a function returns, so it \
                           may call only operators and float methods: return a plain `impl Iterator` or a `Vec` instead";
            return self.refuse(anchor(chain), message);
        }
        let items = self.collect(&stream, None, span);
        self.call(
            Callee::Builtin("collected"),
            vec![items.clone()],
            quote_at!(span=> __rt::functions::collected(#items)),
            Ty::Unknown,
            span,
        )
    }
}
