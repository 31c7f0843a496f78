//! The bounds that a function's derivatives need beyond its own.

use proc_macro2::Ident;
use syn::{Generics, TraitBound, Type, TypePath, WherePredicate, parse_quote};

use super::types::bounds_of;
use super::{Kind, Parameter, Signature, TraitRef};
use crate::names::{facade, runtime};
use crate::tokens::{is_same, mentions};
use crate::walk::visit::{self, Visit};

impl Signature {
    /// The bounds that the user has given the scalar `param`, as far as they name no other parameter.
    pub(crate) fn own_bounds(&self, param: &Ident) -> Vec<&TraitBound> {
        let is_other = |word: &Ident| word != param && mentions(&names(&self.generics), |name| name == word);
        let mut bounds = bounds_of(param, &self.generics);
        // The last is `Real`.
        bounds.pop();
        bounds.retain(|bound| !mentions(bound, is_other));
        bounds
    }

    /// A generic scalar gains `Real`, and any other type parameter of an input or the result `Differentiable`.
    /// A bound by an annotated trait gains that trait's rules.
    pub(super) fn add_bounds(&mut self) {
        let carriers = self.params.iter().filter(|param| matches!(param.kind, Kind::Input | Kind::Output));
        let mut carried = Carried { generics: &self.generics, found: Vec::new() };
        let carriers: Vec<&Type> = carriers.map(Parameter::referent).chain([&self.result]).collect();
        carriers.iter().for_each(|ty| carried.visit_type(ty));
        let (facade, runtime, mut added) = (facade(), runtime(), Vec::<WherePredicate>::new());
        added.extend(super::storage::storage_bounds(&self.generics));
        carried.found.retain(|ty| !super::storage::is_storage(ty, &self.generics));
        for ty in carried.found.iter().filter(|ty| !self.scalars.iter().any(|scalar| ty.path.is_ident(scalar))) {
            added.push(parse_quote!(#ty: #facade::Differentiable + 'static));
        }
        let checks = carriers.into_iter().filter_map(|ty| super::checked(ty, &parse_quote!(()), &self.generics));
        added.extend(checks.map(|unit| parse_quote!(#unit: #facade::Differentiable)));
        for param in self.generics.type_params().map(|param| &param.ident) {
            if self.scalars.contains(param) {
                added.push(parse_quote!(#param: #facade::Real));
                continue;
            }
            let bounds = bounds_of(param, &self.generics).into_iter().filter(|bound| bound.lifetimes.is_none());
            for bound in bounds.map(|bound| TraitRef(&bound.path)).filter(TraitRef::may_be_annotated) {
                let (id, arguments) = (bound.id(), bound.arguments());
                added.push(parse_quote!(#param: #runtime::Implements<#id, #arguments>));
            }
        }
        self.generics.make_where_clause().predicates.extend(added);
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
