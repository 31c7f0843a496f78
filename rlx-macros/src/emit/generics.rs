//! The pieces of a function's generics that generated items need.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, TypeParamBound};

use crate::syntax::Signature;
use crate::tokens::replace_idents;

/// A run of type and const parameters. Each list ends in a comma, unless it is empty.
pub(super) struct Params<'a>(Vec<&'a GenericParam>);

impl<'a> Params<'a> {
    pub(super) fn of(generics: &'a syn::Generics) -> Self {
        Self(generics.params.iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn names(&self) -> Vec<&'a syn::Ident> {
        let name = |param: &&'a GenericParam| match param {
            GenericParam::Type(param) => &param.ident,
            GenericParam::Const(param) => &param.ident,
            GenericParam::Lifetime(param) => &param.lifetime.ident,
        };
        self.0.iter().map(name).collect()
    }

    /// As declared, with their bounds.
    pub(super) fn bounded(&self) -> TokenStream {
        let params = &self.0;
        quote!(#(#params,)*)
    }

    /// As declared on a marker type, without bounds.
    pub(super) fn unbounded(&self) -> TokenStream {
        self.each(|name| quote!(#name: ?Sized,), |name, ty| quote!(const #name: #ty,))
    }

    pub(super) fn arguments(&self) -> TokenStream {
        self.each(|name| quote!(#name,), |name, _| quote!(#name,))
    }

    /// A marker type's use of the type parameters.
    pub(super) fn phantom(&self) -> TokenStream {
        self.each(|name| quote!(*const #name,), |_, _| quote!())
    }

    fn each(
        &self,
        ty: impl Fn(&syn::Ident) -> TokenStream,
        constant: impl Fn(&syn::Ident, &syn::Type) -> TokenStream,
    ) -> TokenStream {
        let each = self.0.iter().map(|param| match param {
            GenericParam::Type(param) => ty(&param.ident),
            GenericParam::Const(param) => constant(&param.ident, &param.ty),
            GenericParam::Lifetime(_) => TokenStream::new(),
        });
        each.collect()
    }
}

pub(super) struct Generics<'a> {
    pub(super) lifetimes: TokenStream,
    pub(super) all: Params<'a>,
    /// Those of the `impl` block.
    pub(super) outer: Params<'a>,
    /// All others.
    pub(super) own: Params<'a>,
    /// The function's own that the user declared, and so can give in a turbofish.
    pub(super) declared: Params<'a>,
    /// Ends in a comma, unless it is empty.
    pub(super) predicates: TokenStream,
}

impl<'a> Generics<'a> {
    pub(super) fn of(signature: &'a Signature) -> Self {
        let (params, (own, anonymous)) = (Params::of(&signature.generics).0, signature.generic_starts);
        let lifetimes = signature.generics.lifetimes();
        let predicates = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        Self {
            lifetimes: quote!(#(#lifetimes,)*),
            outer: Params(params[..own].to_vec()),
            own: Params(params[own..].to_vec()),
            declared: Params(params[own..anonymous].to_vec()),
            all: Params(params),
            predicates: quote!(#(#predicates,)*),
        }
    }

    /// Those of a public function, whose scalars have the bound that users know.
    pub(super) fn public(signature: &'a Signature) -> Self {
        let generics = Self::of(signature);
        let predicates = replace_idents(generics.predicates, &mut |before, name, _| {
            let is_ours = before.iter().nth_back(2).is_some_and(|it| it.to_string() == "__private");
            (name == "Floating" && is_ours).then(|| quote!(Real))
        });
        Self { predicates, ..generics }
    }

    /// The arguments of a call's reverse half. It outlives the closures of the call, so function pointers stand in, and
    /// empty iterators likewise.
    pub(super) fn lasting_arguments(signature: &Signature) -> TokenStream {
        let stand_in = |name: &syn::Ident| match crate::syntax::call_signature(name, &signature.generics) {
            Some((lifetimes, call)) => quote!(#lifetimes fn #call,),
            None => match signature
                .params
                .iter()
                .find(|it| crate::tokens::is_same(&it.ty, name))
                .and_then(|it| it.item.as_ref())
            {
                Some(item) => {
                    let item = crate::syntax::with_static_lifetimes(item);
                    quote!(::core::iter::Empty<#item>,)
                }
                None => {
                    crate::syntax::lasting_storage(name, &signature.generics).map_or(quote!(#name,), |it| quote!(#it,))
                }
            },
        };
        Params::of(&signature.generics).each(stand_in, |name, _| quote!(#name,))
    }

    /// The bounds that the `impl` block's parameters are declared with, for a method that does not declare them.
    pub(super) fn outer_predicates(&self) -> TokenStream {
        let bounds = self.outer.0.iter().filter_map(|param| match param {
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                let is_relaxed =
                    |bound: &&TypeParamBound| matches!(bound, TypeParamBound::Trait(it) if it.maybe.is_some());
                let sized = bounds.iter().all(|bound| !is_relaxed(&bound)).then(|| quote!(Sized+));
                let bounds = bounds.iter().filter(|bound| !is_relaxed(bound));
                Some(quote!(#ident: #sized #(#bounds)+*,))
            }
            _ => None,
        });
        bounds.collect()
    }
}
