//! Code that stays as it was written although it names what carries derivatives.
//!
//! Its names suggest that it only looks. It is spelled so that rustc refuses it if it does more: whatever could be
//! changed is lent only by a shared borrow, and what is taken to hold no real number has to show that.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Macro, Type};

use super::Lowerer;
use super::analysis::{bare, names};
use crate::ir::{Lending, Ty};
use crate::names::{key, quote_at};
use crate::syntax::{MacroArgs, source_name};
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

impl Lowerer {
    /// [`Self::substitute`] for an expression that may observe what carries derivatives.
    pub(super) fn spell(&self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        Confirm(self).visit_expr_mut(&mut expr);
        self.substitute(&expr)
    }

    /// [`Self::spell`] for a statement. A macro there need not be an expression.
    pub(super) fn spell_statement(&self, expr: &Expr) -> TokenStream {
        let Expr::Macro(syn::ExprMacro { attrs, mac }) = expr else { return self.spell(expr) };
        let mut invocation = mac.clone();
        Confirm(self).visit_macro_mut(&mut invocation);
        let check = self.mentions_tracked(mac).then(|| identify(mac));
        self.substitute(&quote!(#check #(#attrs)* #invocation))
    }

    /// Whether code that gets `place` could change a variable through it.
    pub(in crate::lower) fn is_exposed(&self, place: &Expr) -> bool {
        self.root_of(place).is_some_and(|root| root.mutable.get() || root.lending.get() != Lending::No)
            && !matches!(self.infer(place), Ty::Ref { mutable: false, .. })
    }

    /// Whether `call` could change a real number, if its method takes `&mut self`.
    pub(super) fn could_change_reals(&self, call: &ExprMethodCall) -> bool {
        let is_tracked = self.root_of(&call.receiver).is_some_and(|root| self.tracker.is_tracked(root));
        let (name, receiver) = (call.method.to_string(), self.infer(&call.receiver));
        let gets_reals = !names::takes_function(&name) && call.args.iter().any(|arg| self.reach(arg).tracked);
        (is_tracked || gets_reals)
            && self.is_exposed(&call.receiver)
            && !receiver.is_inert()
            && !names::is_unrivalled(&receiver, &name)
    }

    /// If `call` hands a real number to a method that may be the user's: a statement that compiles only if that cannot
    /// keep it in a cell of its `receiver`.
    pub(super) fn keeps_nothing(&self, call: &ExprMethodCall, receiver: &impl ToTokens) -> TokenStream {
        let name = call.method.to_string();
        let is_real = |arg: &Expr| match (bare(arg), self.infer(arg).peeled()) {
            (Expr::Path(_) | Expr::Binary(_) | Expr::Index(_), Ty::Unknown) | (_, Ty::Real) => self.reach(arg).tracked,
            _ => false,
        };
        let is_open = self.is_place(&call.receiver) && *self.infer(&call.receiver).peeled() == Ty::Unknown;
        if !is_open || !names::is_harmless(&name) || names::is_comparison(&name) || !call.args.iter().any(is_real) {
            return TokenStream::new();
        }
        let key = proc_macro2::Literal::u64_unsuffixed(key(&name));
        quote_at!(call.method.span()=> if false {
            let (__found, __access) = __rt::probe::<#key, _, _, _>(&#receiver).strip().strip().strip().find();
            __found.keeps_nothing(__access);
        };)
    }

    /// Makes rustc confirm that `ty` holds no real number, if that is concluded from a name that is not a primitive's.
    pub(super) fn confirm_spelling(&mut self, ty: &Type) {
        if self.ty_of(ty).is_inert() && mentions(ty, |word| word == "String" || word.to_string().starts_with("Range")) {
            self.confirm(quote_at!(ty.span()=> __rt::Spelled::<#ty>(::core::marker::PhantomData).settle();));
        }
    }
}

/// If lowering relies on what the macro of std with this name does: a statement that compiles only for that one.
pub(super) fn identify(Macro { path, .. }: &Macro) -> TokenStream {
    let name = names::last(path);
    let sample = match &*name {
        "vec" | "dbg" => quote!(0u8),
        "matches" => quote!(0u8, _),
        "write" | "writeln" => quote!(__rt::anything::<::core::fmt::Formatter>(), " "),
        _ => return TokenStream::new(),
    };
    let (name, path) = (Ident::new(&name, path.span()), crate::names::without_generics(path));
    quote_at!(path.span()=> { use #path as __Macro; { use __rt::macros::#name::*; if false { let _ = __Macro!(#sample); } } };)
}

/// `place`, which can only be read.
pub(super) fn frozen(place: &impl ToTokens) -> TokenStream {
    quote_at!(place.span()=> (*&#place))
}

struct Confirm<'a>(&'a Lowerer);

impl VisitMut for Confirm<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (mut is_inert, mut freezes, mut check, mut confirm) = (false, false, TokenStream::new(), "inert");
        match &*expr {
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                freezes = names::is_harmless(&name) && self.0.could_change_reals(call);
                check = self.0.keeps_nothing(call, &call.receiver);
                // Asking for the type at each link of a long chain of these would take cubic time.
                is_inert = (names::real_operands(&name).is_none()
                    || names::is_integer_method(&name) && !call.args.is_empty())
                    && self.0.infer(expr).is_inert()
                    && !names::is_unrivalled(&self.0.infer(&call.receiver), &name);
            }
            Expr::Macro(syn::ExprMacro { mac, .. }) if self.0.mentions_tracked(mac) => {
                is_inert = names::is_reporting_macro(mac) && !names::is_diverging_macro(mac);
                (check, confirm) = (identify(mac), names::confirmation(mac));
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        if let (Expr::MethodCall(call), true) = (&mut *expr, freezes) {
            *call.receiver = Expr::Verbatim(frozen(&call.receiver));
        }
        let span = super::analysis::anchor(expr);
        if !check.is_empty() {
            *expr = Expr::Verbatim(quote_at!(span=> ({ #check }, #expr).1));
        }
        if is_inert {
            let confirm = Ident::new(confirm, crate::names::generated(span));
            *expr = Expr::Verbatim(quote_at!(span=> __rt::#confirm(#expr)));
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut syn::Stmt) {
        let check = match &*stmt {
            syn::Stmt::Macro(it) if self.0.mentions_tracked(&it.mac) => identify(&it.mac),
            _ => TokenStream::new(),
        };
        visit_mut::visit_stmt_mut(self, stmt);
        if !check.is_empty() {
            *stmt = syn::Stmt::Expr(Expr::Verbatim(quote!(#check #stmt)), None);
        }
    }

    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        let is_known = names::is_reporting_macro(invocation)
            || names::is_error_macro(invocation)
            || names::last(&invocation.path) == "vec";
        let Some(mut body) = invocation.parse_body::<MacroArgs>().ok().filter(|_| is_known) else { return };
        // Those that are identified do with their arguments what std's do.
        let is_trusted = !identify(invocation).is_empty() || !self.0.mentions_tracked(invocation);
        let patterns = if names::last(&invocation.path) == "matches" { 1 } else { usize::MAX };
        let fields = if names::is_logging_macro(invocation) {
            body.args.iter().take_while(|it| !matches!(it, Expr::Lit(_))).count()
        } else {
            0
        };
        for (position, arg) in body.args.iter_mut().enumerate().take(patterns) {
            // A field that is named after its value needs that name once the value is frozen.
            if position < fields
                && self.0.is_exposed(arg)
                && self.0.reach(arg).tracked
                && let Some(label) = body.labels.get_mut(position).filter(|it| it.is_empty())
            {
                *label = crate::tokens::replace_idents(quote!(#arg =), &mut |_, word, _| {
                    Some(Ident::new(source_name(&word.to_string()), word.span()).into_token_stream())
                });
            }
            let value = match arg {
                Expr::Assign(named) => &mut *named.right,
                other => other,
            };
            let freezes = !is_trusted && self.0.is_exposed(value);
            self.visit_expr_mut(value);
            if freezes {
                *value = Expr::Verbatim(frozen(value));
            }
        }
        invocation.tokens = body.into_token_stream();
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
