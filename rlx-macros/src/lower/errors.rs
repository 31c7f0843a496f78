//! The macros and methods of anyhow and its relatives. Each runs as it was written, where it can only make an `Err`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Macro};

use super::analysis::{bare, names};
use super::observations::frozen;
use super::{Lowerer, Want};
use crate::ir::{Op, Place, Ty, Var};
use crate::names::quote_at;

impl Lowerer {
    /// `bail!` or `ensure!`. It goes into a closure whose type leaves it no other way to return.
    pub(super) fn failing_macro(&mut self, invocation: &Macro, args: &[Expr]) -> Var {
        let (path, span, is_conditional) =
            (&invocation.path, invocation.path.span(), names::last(&invocation.path) == "ensure");
        let argument = |(position, arg): (usize, &Expr)| {
            let (name, value) = match arg {
                Expr::Assign(syn::ExprAssign { left, right, .. }) => (quote!(#left =), &**right),
                other => (TokenStream::new(), other),
            };
            let code = match self.stays(value, Want::Observed) {
                true if self.is_exposed(value) && self.mentions_tracked(value) => frozen(&self.spell(value)),
                true => self.spell(value),
                false if position == 0 || !is_conditional => self.observed(value).into_token_stream(),
                false => self
                    .refuse(value.span(), "#[differentiate] needs this in a variable before the macro")
                    .into_token_stream(),
            };
            quote!(#name #code)
        };
        let given: Vec<TokenStream> = args.iter().enumerate().map(argument).collect();
        let call = quote_at!(span=> #path!(#(#given),*));
        let code = if is_conditional { quote!({ #call; ::core::result::Result::Ok(()) }) } else { call };
        let success = if is_conditional { quote!(()) } else { quote!(__rt::Never) };
        let attempt = self.constant(quote_at!(span=> __rt::attempt::<#success, _>(|| #code)), Ty::Inert, span);
        let failure = self.vars.fresh("failure", Ty::Inert, span);
        failure.is_bound.set(true);
        let leave = |this: &mut Self| {
            let error = quote_at!(span=> __rt::fallible(::core::result::Result::Err(#failure)));
            let error = this.constant(error, Ty::Fallible(Box::default()), span);
            args[usize::from(is_conditional).min(args.len())..].iter().for_each(|payload| this.taint(&error, payload));
            this.return_value(&error);
        };
        if !is_conditional {
            self.run(quote_at!(span=> let ::core::result::Result::Err(#failure) = #attempt;));
            leave(self);
            return self.never.clone();
        }
        let arms = vec![self.arm(quote!(::core::result::Result::Err(#failure)), leave), self.arm(quote!(_), |_| {})];
        self.branch(quote!(#attempt), arms);
        self.unit.clone()
    }

    /// Lowers `call` if it adds a text to a `None` or an `Err`.
    pub(super) fn with_context(&mut self, call: &ExprMethodCall) -> Option<Var> {
        let (method, span) = (&call.method, call.method.span());
        let is_own = match bare(&call.receiver) {
            Expr::Field(_) | Expr::Index(_) => true,
            other => self.variable(other).is_some_and(|var| var.is_record.get()),
        };
        let is_named = names::is_in("context with_context wrap_err wrap_err_with ok_or_eyre", &method.to_string());
        let text = call.args.first().filter(|_| is_named && call.args.len() == 1 && !is_own && !self.is_kernel())?;
        let value = self.value(&call.receiver);
        let code = match bare(text) {
            Expr::Closure(_) if !self.stays(text, Want::Observed) => self
                .refuse(
                    text.span(),
                    "the payload of an `Err` carries no derivative: only format values in this closure",
                )
                .into_token_stream(),
            _ if self.stays(text, Want::Observed) => self.spell(text),
            _ => self.observed(text).into_token_stream(),
        };
        let code = quote_at!(span=> __rt::unsealed(__rt::sealed(#value).#method(#code)));
        let result = self.temp(code, value.ty().payload().result(), Op::Read(Place::whole(&value)), span);
        self.taint(&result, text);
        Some(result)
    }
}
