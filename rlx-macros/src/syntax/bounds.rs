//! The bounds that a function's derivatives need beyond its own.

use proc_macro2::Ident;
use syn::{Generics, TraitBound, Type, TypePath, WherePredicate, parse_quote};

use super::types::{bounds_of, suggests_scalar, traits};
use super::{Kind, Parameter, Signature, TraitRef, lifetimes};
use crate::names::{facade, runtime};
use crate::tokens::{is_same, mentions};
use crate::walk::visit::{self, Visit};

impl Signature {
    /// Whether the type parameter `name` is neither a scalar nor a closure.
    pub(crate) fn is_abstract(&self, name: &syn::Ident) -> bool {
        let has_it =
            |param: &Parameter| matches!(param.kind, Kind::Callable { .. }) && mentions(&param.ty, |word| word == name);
        !self.scalars.contains(name) && !self.params.iter().any(has_it)
    }

    /// The bounds that the user has given the scalar `param`, as far as they need no other parameter or bound.
    pub(crate) fn own_bounds(&self, param: &Ident) -> Vec<&TraitBound> {
        let is_other = |word: &Ident| word != param && mentions(&names(&self.generics), |name| name == word);
        let mut bounds = bounds_of(param, &self.generics);
        // The last is `Floating`.
        bounds.pop();
        bounds.retain(|bound| !mentions(bound, |word| is_other(word) || word == "as"));
        bounds
    }

    /// What its references imply, which an `impl` has to state.
    pub(crate) fn implied_bounds(&self) -> Vec<WherePredicate> {
        struct References(Vec<WherePredicate>);
        impl Visit<'_> for References {
            fn visit_type(&mut self, ty: &Type) {
                if let Type::Reference(syn::TypeReference { lifetime: Some(lifetime), elem, .. }) = ty
                    && !lifetimes::is_elided(lifetime)
                    && !lifetimes::elides(elem)
                {
                    self.0.push(parse_quote!(#elem: #lifetime));
                }
                if !matches!(ty, Type::FnPtr(_) | Type::TraitObject(_)) {
                    visit::visit_type(self, ty);
                }
            }
        }
        let mut references = References(Vec::new());
        self.params.iter().for_each(|param| references.visit_type(&param.ty));
        references.0
    }

    /// The traits that the `where` clause asks of `ty`.
    fn bounds_on<'a>(&'a self, ty: &'a TypePath) -> impl Iterator<Item = &'a TraitBound> {
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        predicates.flat_map(move |predicate| match predicate {
            WherePredicate::Type(it) if is_same(&it.bounded_ty, ty) => traits(&it.bounds),
            _ => Vec::new(),
        })
    }

    pub(super) fn is_associated_scalar(&self, ty: &TypePath) -> bool {
        let is_scalar = ty.path.segments.last().is_some_and(|it| suggests_scalar(&it.ident) || it.ident == "Elem");
        let has_scalar_bound =
            self.bounds_on(ty).any(|it| it.path.segments.last().is_some_and(|it| suggests_scalar(&it.ident)));
        (ty.qself.is_some() || ty.path.segments.len() > 1) && (is_scalar || has_scalar_bound)
    }

    /// A generic scalar gains `Floating`, and any other type parameter of an input or the result `Differentiable`.
    /// A bound by an annotated trait gains that trait's rules.
    pub(super) fn add_bounds(&mut self) {
        let carriers = self.params.iter().filter(|param| matches!(param.kind, Kind::Input | Kind::Output));
        let (admitted, carriers): (Vec<_>, Vec<_>) = carriers.partition(|param| param.has_tangent.is_some());
        let mut carried = Carried { generics: &self.generics, found: Vec::new() };
        let mut carriers: Vec<&Type> = (carriers.into_iter().map(Parameter::referent))
            .chain(self.result_has_tangent.is_none().then_some(&self.result))
            .chain(self.params.iter().filter_map(|param| param.item.as_ref()))
            .collect();
        carriers.iter().for_each(|ty| carried.visit_type(ty));
        let operators = self.operator_bounds(&carried.found);
        let (facade, runtime, mut added) = (facade(), runtime(), Vec::<WherePredicate>::new());
        added.extend(super::storage::storage_bounds(&self.generics));
        carried.found.retain(|ty| !super::storage::is_storage(ty, &self.generics));
        // These may be references.
        let slices: Vec<_> = self.params.iter().filter_map(|param| self.slice_bound(param)).collect();
        added.extend(slices.iter().map(|(name, element)| parse_quote!(#name: #runtime::AsSlice<#element>)));
        carried.found.retain(|ty| !slices.iter().any(|(name, _)| ty.path.is_ident(*name)));
        for ty in carried.found.iter().filter(|ty| !self.scalars.iter().any(|scalar| ty.path.is_ident(scalar))) {
            added.push(match self.is_associated_scalar(ty) {
                true => parse_quote!(#ty: #runtime::Floating),
                false => parse_quote!(#ty: #facade::Differentiable + 'static),
            });
        }
        for param in admitted.iter().filter(|param| !super::is_open(&param.ty, &self.generics)) {
            let (ty, has_tangent) = (param.referent(), &param.has_tangent);
            added.push(parse_quote!(#runtime::Pick<#has_tangent, #ty, ()>: #facade::Differentiable + ::core::marker::Sized + 'static));
        }
        // An associated type has the bounds that the function repeats.
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        for predicate in predicates.filter_map(|it| if let WherePredicate::Type(it) = it { Some(it) } else { None }) {
            let Type::Path(ty) = &predicate.bounded_ty else { continue };
            let is_rooted = |it: &TypePath| {
                it.path.segments.len() > 1
                    && mentions(&names(&self.generics), |name| *name == it.path.segments[0].ident)
            };
            let bounds =
                self.bounds_on(ty).filter(|it| is_rooted(ty) && it.lifetimes.is_none()).map(|it| TraitRef(&it.path));
            for bound in bounds.filter(TraitRef::may_be_annotated) {
                let (rules, is_annotated) = (bound.rules(&self.generics), bound.is_annotated());
                added.push(parse_quote!(#ty: #rules));
                added.push(parse_quote!(#runtime::Pick<#is_annotated, #ty, ()>: #facade::Differentiable + 'static));
            }
        }
        carriers.retain(|ty| !self.has_opaque_result || !std::ptr::eq(*ty, &self.result));
        let checks = carriers.into_iter().filter_map(|ty| super::checked(ty, &parse_quote!(()), &self.generics));
        added.extend(checks.map(|unit| parse_quote!(#unit: #facade::Differentiable)));
        for param in self.generics.type_params().map(|param| &param.ident) {
            if self.scalars.contains(param) {
                added.push(parse_quote!(#param: #runtime::Floating));
                let duals = bounds_of(param, &self.generics).into_iter().filter_map(|bound| bound.path.segments.last());
                if duals.into_iter().any(|it| {
                    it.ident.to_string().starts_with("DualNum") && it.ident != "DualNumFloat" && it.arguments.is_none()
                }) {
                    added.push(parse_quote!(#param::Primitive: #runtime::Floating));
                }
                continue;
            }
            let bounds = bounds_of(param, &self.generics).into_iter().filter(|bound| bound.lifetimes.is_none());
            for bound in bounds.map(|bound| TraitRef(&bound.path)).filter(TraitRef::may_be_annotated) {
                let rules = bound.rules(&self.generics);
                added.push(parse_quote!(#param: #rules));
            }
        }
        self.generics.make_where_clause().predicates.extend(added);
        self.add_operator_bounds(operators);
    }
}

/// The names of all parameters.
fn names(generics: &Generics) -> proc_macro2::TokenStream {
    quote::ToTokens::to_token_stream(&generics.split_for_impl().1)
}

/// Finds the type parameters in a type, and their associated types.
struct Carried<'a> {
    generics: &'a Generics,
    found: Vec<TypePath>,
}

impl Visit<'_> for Carried<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let is_param = |name: &Ident| self.generics.type_params().any(|param| param.ident == *name);
        let is_rooted = match &ty.qself {
            Some(owner) => mentions(&owner.ty, is_param),
            None => ty.path.segments.first().is_some_and(|first| is_param(&first.ident)),
        };
        if !is_rooted {
            visit::visit_type_path(self, ty);
        } else if !self.found.iter().any(|found| is_same(found, ty)) {
            self.found.push(ty.clone());
        }
    }
}
