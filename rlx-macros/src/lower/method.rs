//! Method calls.

use proc_macro2::Span;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, ExprMethodCall};

use super::analysis::{Change, anchor, method_type, names};
use super::{Item, Lowerer, Want};
use crate::ir::{Call, Callee, Lending, Place, Step, Ty, Var};
use crate::names::{key, quote_at};

impl Lowerer {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let (name, span) = (call.method.unraw().to_string(), call.method.span());
        let (whole, args): (_, Vec<&Expr>) = (Expr::MethodCall(call.clone()), call.args.iter().collect());
        if !self.reach(&whole).tracked {
            return self.ordinary_method(call, want);
        }
        if self.consumes(call) {
            return self.consume(call, want);
        }
        if self.is_stream(&whole) {
            return self.refuse(span, names::ITERATOR_AS_VALUE);
        }
        if self.is_stream(&call.receiver) && !self.stays(&call.receiver, Want::Value) {
            return self.refuse(span, format!("#[differentiate] does not support `{name}` on an iterator that carries derivatives: write a `for` loop"));
        }
        // glam's `extend` takes a number and gives a vector.
        let gives_value = matches!((&*name, &args[..]), ("extend", [only]) if want != Want::Nothing
            && *self.infer(&call.receiver).peeled() == Ty::Unknown
            && matches!(self.infer(only), Ty::Real | Ty::Unknown)
            && !self.is_stream(only));
        if gives_value {
            return self.ordinary_method(call, want);
        }
        if let Some(value) = self.closure_method(call, want).or_else(|| self.collection_method(call)) {
            return value;
        }
        match (&*name, &args[..]) {
            ("into" | "try_into", []) => {
                let (place, method) = (self.place(&call.receiver), &call.method);
                // Rust borrows a slice for the call.
                let is_range =
                    matches!(place.steps.last(), Some(Step::Index { index, .. }) if index.to_string().contains(".."));
                let value = if is_range { self.borrow(place, false, span) } else { self.read(place, span) };
                let callee = Callee::Operator(key(&name.replace("into", "from")));
                self.call(callee, vec![value.clone()], quote_at!(span=> #value.#method()), Ty::Unknown, span)
            }
            ("to_f32" | "to_f64" | "as_", []) if *self.infer(&call.receiver).peeled() == Ty::Real => {
                let (value, method) = (self.value(&call.receiver), &call.method);
                let value = self.real(value);
                self.convert(value.clone(), quote!(#value.#method()), Ty::Unknown, span)
            }
            ("clone_from", [source]) => {
                let target = &call.receiver;
                let target =
                    if matches!(self.infer(target), Ty::Ref { .. }) { quote!(*#target) } else { quote!(#target) };
                self.value(&syn::parse_quote_spanned!(span=> #target = (#source).to_owned()))
            }
            ("sin_cos", []) => {
                let value = self.value(&call.receiver);
                let value = self.scalar(value, Ty::Real);
                let parts = ["sin", "cos"].map(|name| Item::Value(self.rule(name, None, vec![value.clone()], span)));
                self.whole(Item::Tuple(parts.into()), span)
            }
            _ => self.ordinary_method(call, want),
        }
    }

    /// The method `name` of the rule table.
    pub(super) fn real_method(&mut self, name: &str, receiver: Var, args: &[&Expr], span: Span) -> Var {
        let mut operands = vec![self.real(receiver)];
        if let ("powi", [exponent]) = (name, args) {
            let exponent = self.integer_value(exponent);
            return self.rule(name, Some(exponent), operands, span);
        }
        for arg in args {
            let value = self.value(arg);
            operands.push(self.real(value));
        }
        self.rule(name, None, operands, span)
    }

    /// Evaluates the arguments of `call`. Rust passes the `receiver` first, so the method must not see them change it.
    fn after_receiver<R>(
        &mut self,
        receiver: &mut Place,
        call: &ExprMethodCall,
        arguments: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let span = anchor(&call.receiver);
        let change = self.change_of(&call.receiver, &call.args);
        if change == Change::No {
            return arguments(self);
        }
        while matches!(receiver.ty, Ty::Ref { mutable: true, .. }) {
            *receiver = self.dereferenced(receiver.clone());
        }
        let is_copied = matches!(receiver.ty, Ty::Real | Ty::Discrete | Ty::Ref { .. })
            || receiver.ty == Ty::Unknown && names::real_operands(&call.method.to_string()).is_some();
        if change == Change::Yes || is_copied {
            *receiver = Place::whole(&self.read(receiver.clone(), span));
            return arguments(self);
        }
        // It may not be `Copy`, so it stays in place, and a borrow makes Rust refuse arguments that do change it.
        let code = &receiver.code;
        let guard = self.constant(quote_at!(span=> &#code), Ty::Inert, span);
        let values = arguments(self);
        self.run(quote_at!(span=> ::core::convert::identity(#guard);));
        values
    }

    fn ordinary_method(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let ExprMethodCall { method, turbofish, .. } = call;
        let (name, span, args): (_, _, Vec<&Expr>) =
            (method.unraw().to_string(), method.span(), call.args.iter().collect());
        let mut receiver = self.place(&call.receiver);
        if *receiver.ty.peeled() == Ty::Real
            && names::real_operands(&name) == Some(args.len() + usize::from(name != "powi"))
        {
            let value = self.read(receiver, span);
            return self.real_method(&name, value, &args, span);
        }
        let ty = method_type(&receiver.ty, &name, args.first().map(|arg| self.infer_index(arg)));
        let (values, callbacks) =
            self.after_receiver(&mut receiver, call, |this| this.arguments(Some(&call.receiver), &args));
        let code = receiver.code.clone();
        let original = quote_at!(span=> #code.#method #turbofish(#(#values),*));
        if (want == Want::Observed || ty.is_inert())
            && !self.could_be_changed(&call.receiver, &name)
            && names::is_harmless(&name)
            && !names::takes_function(&name)
            && name != "take"
        {
            return self.constant(original, ty, span);
        }
        if let (Ty::Vec(element), "push", [value], []) = (&receiver.ty, &*name, &values[..], &receiver.steps[..])
            && value.ty() == Ty::Real
        {
            receiver.root.ty.replace(Ty::Vec(Box::new(element.clone().refined(&Ty::Real))));
        }
        if matches!(receiver.ty, Ty::Ref { .. }) {
            receiver = self.dereferenced(receiver);
        }

        let root = receiver.root.clone();
        let result = self.vars.fresh("t", ty, span);
        if receiver.is_behind_reference() && receiver.ty.element().is_some() && names::is_view(&name) {
            result.stability.set(root.stability.get());
        }
        let is_temporary = !self.is_place(&call.receiver) && matches!(root.ty(), Ty::Unknown | Ty::Vec(_));
        let can_change = match root.lending.get() {
            Lending::No => root.mutable.get() || is_temporary,
            Lending::Maybe => root.mutable.get() || is_temporary || self.tracker.is_tracked(&root),
            Lending::Yes => true,
        };
        let is_shared = names::is_harmless(&name)
            && name != "take"
            && (receiver.ty != Ty::Unknown || names::real_operands(&name).is_some());
        let movable = !matches!(receiver.steps.last(), Some(Step::Deref | Step::Index { .. }));
        let callee = Callee::Method { receiver, name: method.clone(), movable };
        let args = values.into_iter().zip(args.iter().map(|arg| anchor(arg))).collect();
        let call = Call { turbofish: turbofish.clone(), callbacks, ..Call::new(result, callee, args, original, span) };
        self.emit_call(call, (can_change && !is_shared).then_some(&root))
    }
}
