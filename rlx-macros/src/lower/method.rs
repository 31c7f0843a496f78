//! Method calls.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, ExprMethodCall};

use super::analysis::{Change, anchor, bare, method_type, names};
use super::iterators::Stream;
use super::observations::frozen;
use super::{Item, Lowerer, Want};
use crate::ir::{Call, Callee, Lending, MethodUse, Place, Step, Subscript, Ty, Var, Written, intrinsic};
use crate::names::{key, quote_at};
use crate::syntax::sites;

impl Lowerer {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let (name, span) = (call.method.unraw().to_string(), call.method.span());
        let (whole, args): (_, Vec<&Expr>) = (Expr::MethodCall(call.clone()), call.args.iter().collect());
        if !self.reach(&whole).tracked {
            return self.ordinary_method(call, want);
        }
        if let Some(answer) = self.is_kernel().then(|| self.range_test(call)).flatten() {
            return answer;
        }
        if let Some(value) = self.parallel_call(call, want) {
            return value;
        }
        if let Some(value) =
            self.peek(call).or_else(|| self.with_context(call)).or_else(|| self.entry_method(call, want))
        {
            return value;
        }
        if let Some(value) = self.producer_method(call, want) {
            return value;
        }
        if self.consumes(call) {
            // The others take the iterator, and drop what is left of it.
            let lower = |this: &mut Self| this.consume(call, want);
            return if names::borrows_iterator(&name) { lower(self) } else { self.dropping_all_but(lower) };
        }
        if let Some(remainder) = self.remainder(call) {
            return remainder;
        }
        if self.is_stream(&whole) {
            return self.refuse(span, names::ITERATOR_AS_VALUE);
        }
        if self.is_stream(&call.receiver) && !self.stays(&call.receiver, Want::Value) {
            if name == "len"
                && let Stream::Counted(counted) = self.stream(&call.receiver, false)
            {
                return counted.count;
            }
            return self.refuse(span, format!("#[differentiate] does not support `{name}` on an iterator that carries derivatives: write a `for` loop"));
        }
        if name == "extend" && !self.may_extend_vector(call, want) {
            return self.ordinary_method(call, want);
        }
        if let Some(value) = self.closure_method(call, want).or_else(|| self.collection_method(call)) {
            return value;
        }
        match (&*name, &args[..]) {
            ("into" | "try_into", []) => {
                let (place, method) = (self.place(&call.receiver), &call.method);
                // Rust borrows a slice for the call.
                let is_range = matches!(place.steps.last(), Some(Step::Index { index, .. }) if matches!(index, Subscript::Range { .. }));
                let value = if is_range { self.borrow(place, false, span) } else { self.read(place, span) };
                let callee = Callee::Operator(key(&name.replace("into", "from")));
                self.call(callee, vec![value.clone()], quote_at!(span=> #value.#method()), Ty::Unknown, span)
                    .sited(sites::among(&call.attrs))
            }
            ("to_f32" | "to_f64" | "as_", []) if self.is_converted_real(&call.receiver) => {
                let (value, method) = (self.value(&call.receiver), &call.method);
                let value = self.real(value);
                let original = quote!(#value.#method());
                let converted =
                    self.convert(value, original.clone(), Ty::Unknown, span).sited(sites::among(&call.attrs));
                self.confirm_value(&name, converted, original)
            }
            ("clone_from", [source]) => {
                let target = &call.receiver;
                let target =
                    if matches!(self.infer(target), Ty::Ref { .. }) { quote!(*#target) } else { quote!(#target) };
                self.value(&syn::parse_quote_spanned!(span=> #target = (#source).to_owned()))
            }
            ("sin_cos", []) if !self.variable(&call.receiver).is_some_and(|var| var.is_record.get()) => {
                let value = self.value(&call.receiver);
                let value = self.scalar(value, Ty::Real);
                let parts = ["sin", "cos"].map(|name| Item::Value(self.rule(name, None, vec![value.clone()], span)));
                self.whole(Item::Tuple(parts.into()), span)
            }
            _ => self.ordinary_method(call, want),
        }
    }

    /// Whether the `receiver` of one of num-traits' conversions is a real, or arithmetic that may give one.
    fn is_converted_real(&self, receiver: &Expr) -> bool {
        match self.infer(receiver).peeled() {
            Ty::Unknown => matches!(bare(receiver), Expr::Binary(_)) && !self.surroundings.scalars.is_empty(),
            known => *known == Ty::Real,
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
            let value = self.real(value);
            operands.push(if name == "powf" || name == "log" { self.alike(&operands[0], value) } else { value });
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
            *receiver = receiver.clone().dereferenced();
        }
        let is_copied = matches!(receiver.ty, Ty::Real | Ty::Discrete | Ty::Ref { .. })
            || receiver.ty == Ty::Unknown && names::real_operands(&call.method.to_string()).is_some();
        if change == Change::Yes || is_copied {
            *receiver = Place::whole(&self.read(receiver.clone(), span));
            return arguments(self);
        }
        // It may not be `Copy`, so it stays in place, and a borrow makes Rust refuse arguments that do change it.
        let guard = self.constant(self.meaning(receiver.clone(), quote_at!(span=> &#receiver)), Ty::Inert, span);
        let values = arguments(self);
        let unchanged = intrinsic!("unchanged", &guard, receiver.clone());
        self.perform(unchanged, quote_at!(span=> ::core::convert::identity(#guard);));
        values
    }

    /// The receiver of `call`. What only `looks` at its result may only look at that of the call before it.
    fn receiver(&mut self, call: &ExprMethodCall, looks: bool) -> Place {
        if looks
            && matches!(bare(&call.receiver), Expr::MethodCall(inner) if names::is_harmless(&inner.method.to_string()))
        {
            let value = self.observed(&call.receiver);
            return Place::whole(&if value.inline.is_some() { self.copy(&value, value.ty()) } else { value });
        }
        self.place(&call.receiver)
    }

    fn ordinary_method(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let ExprMethodCall { method, turbofish, .. } = call;
        let (name, span, args): (_, _, Vec<&Expr>) =
            (method.unraw().to_string(), method.span(), call.args.iter().collect());
        let takes_function = names::takes_function(&name) && !args.iter().all(|arg| self.infer(arg).is_known());
        let may_look = !self.is_kernel()
            && names::is_harmless(&name)
            && !takes_function
            && !args.iter().any(|arg| self.surely_lends(arg));
        if let (Expr::MethodCall(map), "sum" | "product") = (bare(&call.receiver), &*name) {
            self.totalled = Some(map);
        }
        let mut receiver = self.receiver(call, may_look && want == Want::Observed);
        if *receiver.ty.peeled() == Ty::Real
            && names::real_operands(&name) == Some(args.len() + usize::from(name != "powi"))
        {
            let value = self.read(receiver, span);
            let value = self.confirmed(value, call);
            return self.real_method(&name, value, &args, span);
        }
        let is_known = *receiver.ty.peeled() != Ty::Unknown;
        let ty = match names::is_harmless(&name) && !is_known {
            // These are the conversions of num-traits to integers.
            true if name.starts_with("to_i") || name.starts_with("to_u") => method_type(&Ty::Real, &name, None),
            true => Ty::Unknown,
            false => method_type(&receiver.ty, &name, args.first().map(|arg| self.infer_index(arg))),
        };
        let is_harmless = names::is_harmless_for(&receiver.ty, &name) && (name != "take" || !is_known);
        let (values, callbacks) =
            self.after_receiver(&mut receiver, call, |this| this.arguments(Some(&call.receiver), &args));
        let (code, root, is_place) = (receiver.to_token_stream(), receiver.root.clone(), self.is_place(&call.receiver));
        let on = |receiver: TokenStream| quote_at!(span=> #receiver.#method #turbofish(#(#values),*));
        let original = on(code.clone());

        let mut written = Box::<Written>::default();
        if may_look && is_harmless && callbacks.is_empty() && (want == Want::Observed || ty.is_inert()) {
            self.check(self.keeps_nothing(call, &code));
            let lends = !is_place && root.lending.get() != Lending::No && self.tracker.is_tracked(&root);
            let could_change = if is_place { self.could_change_reals(call) } else { lends && !is_known };
            if !could_change || is_known {
                let code = if could_change { on(frozen(&code)) } else { original };
                let code = if ty.is_inert() { quote_at!(span=> __rt::inert(#code)) } else { code };
                return self.constant(code, ty, span);
            }
            written.frozen = match is_place {
                true => (!(names::takes_self(&name) || name == "take" && args.is_empty())).then(|| on(frozen(&code))),
                false => (root.lending.get() != Lending::Yes).then(|| {
                    let call = on(quote_at!(span=> __frozen));
                    quote_at!(span=> { let __frozen = __rt::Frozen(#code).shared(); let _ = #call; })
                }),
            }
            .filter(|_| turbofish.is_none());
        }
        // These are of traits in the prelude, whose rivals are ambiguous already. Nothing comes before a shared slice's own.
        let is_of_slice = matches!(&receiver.ty, Ty::Ref { mutable: false, to } if matches!(**to, Ty::Slice(_)));
        let is_certain = matches!(&*name, "clone" | "to_owned" | "partial_cmp")
            || names::is_real_query(&name) && name.starts_with("is_sign")
            || is_of_slice;
        written.receiver = (!is_certain).then_some(code);
        if let (Ty::Vec(element), "push", [value], []) = (&receiver.ty, &*name, &values[..], &receiver.steps[..])
            && value.ty() == Ty::Real
        {
            receiver.root.ty.replace(Ty::Vec(Box::new(element.clone().refined(&Ty::Real))));
        }
        if matches!(receiver.ty, Ty::Ref { .. }) {
            receiver = receiver.dereferenced();
        }

        let result = self.vars.fresh("t", ty, span).sited(sites::among(&call.attrs));
        let is_view = receiver.ty.element().is_some()
            && names::is_view(&name)
            && (is_of_slice && name == "split_at" || self.borrows_only_receiver(call));
        if receiver.is_behind_reference() && is_view {
            result.stability.set(root.stability.get());
        }
        let is_temporary = !is_place && matches!(root.ty(), Ty::Unknown | Ty::Vec(_));
        let can_change = match root.lending.get() {
            Lending::No => root.mutable.get() || is_temporary,
            Lending::Maybe => root.mutable.get() || is_temporary || self.tracker.is_tracked(&root),
            Lending::Yes => true,
        };
        // A wrong guess leaves the receiver without a shadow, at which the callee panics.
        let is_number = names::real_operands(&name).is_some() && self.variable(&call.receiver).is_none();
        let is_shared = is_harmless && (receiver.ty != Ty::Unknown || is_number);
        let movable = !matches!(receiver.steps.last(), Some(Step::Deref { .. } | Step::Index { .. }));
        let callee = Callee::Method { receiver, name: method.clone(), movable, written };
        let args = values.into_iter().zip(args.iter().map(|arg| anchor(arg))).collect();
        let call = Call {
            turbofish: turbofish.clone(),
            callbacks,
            ..Call::new(result, callee, args, self.opaque(original), span)
        };
        let result = self.emit_call(call, (can_change && !is_shared).then_some(&root));
        if result.ty().is_inert() {
            self.confirm(quote_at!(span=> __rt::inert(&#result);));
        }
        result
    }

    /// `receiver`, a number or a reference to one, whose method in `call` rustc has to confirm as that of the rule table.
    fn confirmed(&mut self, receiver: Var, call: &ExprMethodCall) -> Var {
        if receiver.ty() == Ty::Real {
            return receiver;
        }
        // An import can come between a variable and the call.
        let is_near = !self.surroundings.survey.has_items && receiver.inline.is_none();
        let receiver = if is_near { receiver } else { self.copy(&receiver, receiver.ty()) };
        let name = call.method.clone();
        if receiver.methods.borrow().iter().all(|known| known.name != name) {
            receiver.methods.borrow_mut().push(MethodUse { key: key(&name.to_string()), name, arity: call.args.len() });
        }
        receiver
    }
}
