//! Which generic parameters the generated types keep, and the bounds that they gain.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{
    ExprPath, GenericParam, Generics, Ident, Lifetime, Path, Token, Type, TypeParamBound, TypePath, WherePredicate,
    parse_quote,
};

use crate::names::facade;
use crate::syntax::storage::{is_storage, storage_bounds};
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// Rewrites what has a meaning only inside the user's item.
pub(super) enum Detach<'a> {
    /// Replaces `Self` by this path.
    SelfType(&'a Path),
    /// Replaces these generics' lifetimes by `'static`.
    Lifetimes(&'a Generics),
}

impl Detach<'_> {
    fn replace_self(&self, path: &mut Path) {
        if let (Self::SelfType(own), Some(first)) = (self, path.segments.first_mut())
            && first.ident == "Self"
        {
            let span = first.ident.span();
            *first = own.segments[0].clone();
            first.ident.set_span(span);
        }
    }
}

impl VisitMut for Detach<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        self.replace_self(&mut ty.path);
        visit_mut::visit_type_path_mut(self, ty);
    }

    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        self.replace_self(&mut expr.path);
        visit_mut::visit_expr_path_mut(self, expr);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if let Self::Lifetimes(generics) = self
            && generics.lifetimes().any(|param| param.lifetime.ident == lifetime.ident)
        {
            lifetime.ident = Ident::new("static", lifetime.ident.span());
        }
    }
}

/// Collects the type parameters, and their associated types, that must have a tangent.
struct Carriers<'a> {
    owner: &'a Ident,
    generics: &'a Generics,
    found: Vec<TypePath>,
}

impl Visit<'_> for Carriers<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let is_param = |name: &Ident| self.generics.type_params().any(|param| param.ident == *name);
        let segments = &ty.path.segments;
        let rooted = match &ty.qself {
            Some(qself) => mentions(qself.ty.to_token_stream(), &is_param),
            None => ty.path.leading_colon.is_none() && segments.first().is_some_and(|first| is_param(&first.ident)),
        };
        // Neither a marker nor the type's mention of itself asks anything of its arguments.
        let inert = ty.path.segments.last().is_some_and(|last| last.ident == "PhantomData")
            || segments.first().is_some_and(|first| first.ident == *self.owner);
        if rooted {
            let text = ty.to_token_stream().to_string();
            if !self.found.iter().any(|found| found.to_token_stream().to_string() == text) {
                self.found.push(ty.clone());
            }
        } else if !inert {
            visit::visit_type_path(self, ty);
        }
    }
}

/// Whether `tokens` use a name that is `wanted`, other than as the tail of a path.
fn mentions(tokens: TokenStream, wanted: &dyn Fn(&Ident) -> bool) -> bool {
    let mut colons = 0;
    tokens.into_iter().any(|token| {
        let is_tail = colons == 2;
        colons = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(name) => !is_tail && wanted(&name),
            TokenTree::Group(group) => mentions(group.stream(), wanted),
            _ => false,
        }
    })
}

fn name(param: &GenericParam) -> &Ident {
    match param {
        GenericParam::Lifetime(param) => &param.lifetime.ident,
        GenericParam::Type(param) => &param.ident,
        GenericParam::Const(param) => &param.ident,
    }
}

/// The generics of the impl, and those of the generated types, given the `types` of the unskipped fields.
pub(super) fn split<'a>(
    owner: &Ident,
    generics: &Generics,
    types: impl Iterator<Item = &'a Type>,
) -> (Generics, Generics) {
    let mut carriers = Carriers { owner, generics, found: Vec::new() };
    let mut spelled = TokenStream::new();
    for ty in types {
        carriers.visit_type(ty);
        ty.to_tokens(&mut spelled);
    }
    carriers.found.retain(|ty| !is_storage(ty, generics));
    let (mut full, mut kept) = (generics.clone(), restricted(generics, &spelled));
    let facade = facade();
    let lasting = kept.type_params().map(|param| &param.ident).map(|name| parse_quote!(#name: 'static));
    let carrying = carriers.found.iter().map(|ty| parse_quote!(#ty: #facade::Differentiable + ::core::marker::Sized));
    let added: Vec<WherePredicate> = lasting.chain(carrying).chain(storage_bounds(&kept)).collect();
    full.make_where_clause().predicates.extend(added.clone());
    kept.make_where_clause().predicates.extend(added);
    (full, kept)
}

/// The type and const parameters that are `spelled`, with the bounds and defaults that involve no others.
fn restricted(generics: &Generics, spelled: &TokenStream) -> Generics {
    let (params, dropped): (Vec<_>, Vec<_>) = generics.params.iter().partition(|param| {
        !matches!(param, GenericParam::Lifetime(_)) && mentions(spelled.clone(), &|used| used == name(param))
    });
    let closed = |tokens: &dyn ToTokens| {
        !mentions(tokens.to_token_stream(), &|used| dropped.iter().any(|param| name(param) == used))
    };
    let prune = |bounds: &mut Punctuated<TypeParamBound, Token![+]>| {
        *bounds = bounds.iter().filter(|bound| closed(bound)).cloned().collect();
    };
    // Defaults must be trailing, so they stay or go together.
    let defaults = params.iter().all(|param| match param {
        GenericParam::Type(param) => param.default.iter().all(|(_, default)| closed(default)),
        GenericParam::Const(param) => param.default.iter().all(|(_, default)| closed(default)),
        GenericParam::Lifetime(_) => true,
    });

    let mut kept = Generics { params: params.into_iter().cloned().collect(), ..Generics::default() };
    for param in kept.type_params_mut() {
        prune(&mut param.bounds);
        param.default.take_if(|_| !defaults);
    }
    for param in kept.const_params_mut() {
        param.default.take_if(|_| !defaults);
    }
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let WherePredicate::Type(predicate) = predicate
            && closed(&predicate.bounded_ty)
        {
            let mut predicate = predicate.clone();
            prune(&mut predicate.bounds);
            kept.make_where_clause().predicates.push(WherePredicate::Type(predicate));
        }
    }
    kept
}

/// The parameters of `generics` without their defaults, for lists that go on after them.
pub(super) fn parameters(generics: &Generics) -> (Vec<GenericParam>, Vec<&Ident>) {
    let mut plain = generics.clone();
    plain.type_params_mut().for_each(|param| param.default = None);
    plain.const_params_mut().for_each(|param| param.default = None);
    (plain.params.into_iter().collect(), generics.params.iter().map(name).collect())
}
