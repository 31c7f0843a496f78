//! The macros of std whose meaning is known. Any other that meets a derivative is refused.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Macro};

use super::analysis::{is_literal, names};
use super::observations::{frozen, identify};
use super::{Binding, Lowerer, Want};
use crate::ir::{Callee, Op, Place, Ty, Var};
use crate::names::quote_at;
use crate::syntax::MacroArgs;
use crate::syntax::broadcast::Broadcast;

impl Lowerer {
    pub(super) fn macro_call(&mut self, invocation: &Macro) -> Var {
        let (name, path, span) = (names::last(&invocation.path), &invocation.path, invocation.path.span());
        if let Some(table) = self.table_literal(invocation) {
            return table;
        }
        let unknown = || {
            format!(
                "#[differentiate] cannot see what `{name}!` does with values that depend on an input: write its code out, or make it a function with #[differentiate]"
            )
        };
        let Ok(MacroArgs { args, repeats, .. }) = invocation.parse_body() else { return self.refuse(span, unknown()) };
        self.check(identify(invocation));
        match (&*name, &args[..]) {
            ("vec", [element, len]) if repeats => {
                let (element, len) = (self.value(element), self.integer_value(len));
                let (original, ty) = (quote_at!(span=> #path![#element; #len]), Ty::Vec(Box::new(element.ty())));
                self.call(Callee::Builtin("repeat_vec"), vec![element, len], original, ty, span)
            }
            ("vec", _) => {
                let array = self.array(args.iter(), span);
                let ty = Ty::Vec(Box::new(array.ty().indexed(&Ty::Discrete)));
                self.call(
                    Callee::Builtin("array_to_vec"),
                    vec![array.clone()],
                    quote!(__rt::Vec::from(#array)),
                    ty,
                    span,
                )
            }
            ("broadcast", [expression]) => self.broadcast(path, expression),
            ("dbg", [only]) => {
                let value = self.value(only);
                self.temp(quote_at!(span=> #path!(#value)), value.ty(), Op::Read(Place::whole(&value)), span)
            }
            _ if name.starts_with("debug_assert") => {
                self.either(
                    quote!(::core::cfg!(debug_assertions)),
                    |this| drop(this.report(invocation, &args)),
                    |_| {},
                );
                self.unit.clone()
            }
            _ if names::is_failing_macro(invocation) && !self.is_kernel() => self.failing_macro(invocation, &args),
            _ if names::is_reporting_macro(invocation) => self.report(invocation, &args),
            _ => self.refuse(span, unknown()),
        }
    }

    fn broadcast(&mut self, path: &syn::Path, expression: &Expr) -> Var {
        let span = path.span();
        let Broadcast { operands, code } = match Broadcast::of(expression) {
            Ok(broadcast) => broadcast,
            Err(error) => return self.refuse(error.span(), error),
        };
        // This compiles only if the macro is rlx-ad's.
        self.run(quote_at!(span=> let _: __rt::Plane<(), ()> = #path!(@identify);));
        let mut bindings = Vec::new();
        for (name, operand) in &operands {
            let place = self.place(operand);
            bindings.push((name.to_string(), Binding::Var(self.borrow(place, false, operand.span()))));
        }
        let bindings = bindings.iter().map(|(name, binding)| (name.trim_end_matches('_'), binding.clone())).collect();
        self.template(bindings, code, Want::Value, span)
    }

    /// The code of a macro that is taken to panic. It compiles only if the macro has no value.
    pub(super) fn diverging(&self, invocation: &Expr) -> TokenStream {
        let code = self.spell(invocation);
        quote_at!(invocation.span()=> let _: __rt::Never = #code)
    }

    /// A macro that tests or prints. An assertion evaluates its message only when it fails.
    fn report(&mut self, invocation: &Macro, args: &[Expr]) -> Var {
        let (name, path, span) = (names::last(&invocation.path), &invocation.path, invocation.path.span());
        let tested = match name.trim_start_matches("debug_") {
            "assert" => 1,
            "assert_eq" | "assert_ne" => 2,
            _ => return self.evaluated_first(invocation, args),
        };
        let (operands, message) = args.split_at(tested.min(args.len()));
        if message.iter().all(|arg| self.stays(value_of(arg), Want::Observed)) {
            return self.evaluated_first(invocation, args);
        }
        let operands: Vec<Var> = (operands.iter().map(|operand| self.lent_value(operand))).collect();
        let fails = match (&operands[..], name.ends_with("_eq")) {
            ([left, right], true) => quote_at!(span=> !(*#left == *#right)),
            ([left, right], false) => quote_at!(span=> *#left == *#right),
            _ => quote_at!(span=> #(!*#operands)*),
        };
        let fail = |this: &mut Self| {
            let message = this.message(message, true);
            this.run(quote_at!(span=> #path!(#(*#operands,)* #(#message),*);));
        };
        self.either(fails, fail, |_| {});
        self.unit.clone()
    }

    /// A reference to the value of `expr`, which is only looked at.
    fn lent_value(&mut self, expr: &Expr) -> Var {
        let code = if self.is_place(expr) {
            self.place(expr).into_token_stream()
        } else {
            self.observed(expr).into_token_stream()
        };
        self.constant(quote_at!(expr.span()=> &#code), Ty::Inert, expr.span())
    }

    /// The arguments of a macro that only `looks` at them. Those up to the last that has to be lowered are evaluated.
    fn message(&mut self, args: &[Expr], looks: bool) -> Vec<TokenStream> {
        let last = args.iter().rposition(|arg| !self.stays(value_of(arg), Want::Observed));
        let argument = |(position, arg): (usize, &Expr)| {
            let value = value_of(arg);
            let is_inert = is_literal(value) || matches!(value, Expr::Macro(_) | Expr::Verbatim(_));
            let is_early = Some(position) < last && !is_inert && !self.is_place(value);
            let code = if is_early || !self.stays(value, Want::Observed) {
                self.observed(value).into_token_stream()
            } else if looks && self.is_exposed(value) {
                frozen(&self.spell(value))
            } else {
                self.spell(value)
            };
            match arg {
                Expr::Assign(syn::ExprAssign { left, .. }) => quote!(#left = #code),
                _ => code,
            }
        };
        args.iter().enumerate().map(argument).collect()
    }

    fn evaluated_first(&mut self, invocation: &Macro, args: &[Expr]) -> Var {
        let (args, path) = (self.message(args, identify(invocation).is_empty()), &invocation.path);
        let labels = invocation.parse_body().map(|body: MacroArgs| body.labels).unwrap_or_default();
        let code = quote_at!(path.span()=> #path!(#(#labels #args),*));
        if names::is_diverging_macro(invocation) {
            self.run(quote_at!(path.span()=> let _: __rt::Never = #code;));
            return self.never.clone();
        }
        let confirm = syn::Ident::new(names::confirmation(invocation), crate::names::generated(path.span()));
        self.constant(quote_at!(path.span()=> __rt::#confirm(#code)), Ty::Unknown, path.span())
    }
}

/// An argument of a format string, without its name.
fn value_of(arg: &Expr) -> &Expr {
    if let Expr::Assign(named) = arg { &named.right } else { arg }
}
