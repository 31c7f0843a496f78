//! Makes a description findable from the sites of its callers.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Type};

use super::Kernel;
use crate::emit::allow_lints;
use crate::emit::generics::Generics;
use crate::names::{key, runtime};
use crate::syntax::{ImplContext, Relation};
use crate::walk::visit::{self, Visit};

impl Kernel<'_> {
    /// The hidden type beside a function that no derivative can reach, and that so has no rule.
    pub(super) fn bare_twin(&self) -> TokenStream {
        let (runtime, allow, visibility, twin) =
            (runtime(), allow_lints(), &self.signature.visibility, self.public_name());
        quote! {
            #[doc(hidden)] #allow #visibility enum #twin { Rule }

            #allow
            impl #twin {
                #[doc(hidden)]
                #[inline(always)]
                pub fn __rlx_rule() -> #runtime::Plain {
                    #runtime::Plain
                }
            }
        }
    }

    pub(super) fn registration(&self) -> TokenStream {
        let Some(context) = self.context else { return self.named(self.public_name().to_token_stream()) };
        let (Generics { lifetimes, all, own: own_params, predicates, .. }, own) =
            (Generics::of(self.signature), self.own_type());
        let (name, ty, params) = (self.signature.name.unraw().to_string(), &context.self_ty, all.bounded());
        let header = match (self.operator, &self.signature.params[..]) {
            _ if !self.callable => return TokenStream::new(),
            (Some(operator), [first, others @ ..]) => {
                let (key, unit) = (key(operator), quote!(()));
                let right = if operator == "from" { Some(first) } else { others.first() };
                let right =
                    right.map_or(unit, |right| crate::syntax::with_static_lifetimes(&right.ty).into_token_stream());
                quote!(__k::Operates<#key, #own, #ty, #right>)
            }
            // Such a method of a trait has not been checked against inherent ones of its name.
            _ if context.relation == Relation::Implements && !self.signature.needs_rule() => return TokenStream::new(),
            // Nor can the receiver settle the generic arguments.
            _ if own_params.len() > 0
                || all.names().iter().any(|name| !crate::tokens::mentions(ty, |word| word == *name)) =>
            {
                return self.qualified(context, &name);
            }
            _ => {
                let (key, level) = (key(&name), u8::from(context.relation == Relation::Implements));
                quote!(__k::Defines<#key, #level, #own, #ty>)
            }
        };
        let qualified = self.qualified(context, &name);
        quote!(impl<#lifetimes #params> #header for () where #predicates {} #qualified)
    }

    /// Registers `Type::name`. Only its signature can tell it from that of another type with the same name.
    fn qualified(&self, context: &ImplContext, name: &str) -> TokenStream {
        let Type::Path(ty) = &context.self_ty else { return TokenStream::new() };
        match ty.path.segments.last().map(|last| &last.ident) {
            Some(owner) if context.relation == Relation::Inherent && self.shows(owner) => {
                let key = key(&format!("{}::{name}", owner.unraw()));
                self.named(quote!(__k::Qualified<#key>))
            }
            _ => TokenStream::new(),
        }
    }

    /// Registers the function under `name`, if the type of a call settles its generic arguments.
    fn named(&self, name: TokenStream) -> TokenStream {
        let is_settled = |param: &GenericParam| match param {
            GenericParam::Type(param) => self.shows(&param.ident),
            GenericParam::Const(param) => self.shows(&param.ident),
            GenericParam::Lifetime(_) => true,
        };
        if !self.signature.generics.params.iter().all(is_settled) {
            return TokenStream::new();
        }
        let (Generics { lifetimes, all, predicates, .. }, own) = (Generics::of(self.signature), self.own_type());
        let (params, types) = (all.bounded(), self.signature.params.iter().map(|param| &param.ty));
        let result = &self.signature.result;
        let call =
            (self.context.is_some() || all.len() > 0).then(|| quote!(__F: ::core::ops::FnOnce(#(#types),*) -> #result));
        let implied = self.signature.implied_bounds();
        quote!(impl<#lifetimes #params __F> __k::Names<#own, __F> for #name where #predicates #(#implied,)* #call {})
    }

    /// Whether a parameter or the result has `name` in its type, other than on the way to an associated type.
    fn shows(&self, name: &Ident) -> bool {
        let mut finder = Finder { name, found: false };
        self.signature.params.iter().for_each(|param| finder.visit_type(&param.ty));
        finder.visit_type(&self.signature.result);
        finder.found
    }
}

struct Finder<'a> {
    name: &'a Ident,
    found: bool,
}

impl Visit<'_> for Finder<'_> {
    fn visit_qself(&mut self, _: &syn::QSelf) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.found |= path.segments.last().is_some_and(|last| last.ident == *self.name);
        visit::visit_path(self, path);
    }
}
