//! The bounds for code that is generic over the size or the storage of nalgebra's and ndarray's types.
//!
//! They are guessed from the names of the user's own bounds. A wrong guess gives a bound that does not hold.

use proc_macro2::Ident;
use syn::{
    GenericArgument, Generics, Path, PathArguments, PathSegment, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::types::{bare, bounds_of, is_scalar_param};
use crate::names::runtime;

fn arguments(segment: &PathSegment) -> Vec<&GenericArgument> {
    match &segment.arguments {
        PathArguments::AngleBracketed(given) => given.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// If `param` is the storage of a matrix or an array: the bound that it gets in place of `Differentiable`.
fn bound_of(param: &Ident, generics: &Generics) -> Option<Path> {
    let runtime = runtime();
    bounds_of(param, generics).into_iter().filter_map(|bound| bound.path.segments.last()).find_map(|bound| {
        match (&*bound.ident.to_string(), &arguments(bound)[..]) {
            ("Storage" | "StorageMut" | "RawStorage" | "RawStorageMut", [GenericArgument::Type(entry), _, ..]) => {
                Some(parse_quote!(#runtime::known::MatrixStorage<#entry>))
            }
            ("Data" | "DataMut" | "DataOwned", [GenericArgument::AssocType(entry)]) if entry.ident == "Elem" => {
                Some(parse_quote!(#runtime::known::ArrayData))
            }
            _ => None,
        }
    })
}

/// If `param` is such storage: the same without its lifetime, which stands for it in a reverse sweep.
pub(crate) fn lasting_storage(param: &Ident, generics: &Generics) -> Option<Type> {
    bound_of(param, generics).map(|bound| parse_quote!(<#param as #bound>::Lasting))
}

/// Whether `ty` is a parameter that stands for storage.
pub(crate) fn is_storage(ty: &syn::TypePath, generics: &Generics) -> bool {
    ty.path.get_ident().is_some_and(|param| bound_of(param, generics).is_some())
}

/// The bounds for each storage parameter, and for the storage of each size that `DefaultAllocator` is bounded by.
pub(crate) fn storage_bounds(generics: &Generics) -> Vec<WherePredicate> {
    let params = || generics.type_params().map(|param| &param.ident);
    let mut bounds = Vec::<WherePredicate>::new();
    for (param, bound) in params().filter_map(|param| Some((param, bound_of(param, generics)?))) {
        let own = bounds_of(param, generics);
        bounds.extend([parse_quote!(#param: #bound), parse_quote!(<#param as #bound>::Lasting: #(#own)+*)]);
    }
    let mut entries: Vec<Type> = vec![parse_quote!(::core::primitive::f32), parse_quote!(::core::primitive::f64)];
    entries.extend(params().filter(|param| is_scalar_param(param, generics)).map(|param| parse_quote!(#param)));
    let runtime = runtime();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        let WherePredicate::Type(predicate) = predicate else { continue };
        let owner = &predicate.bounded_ty;
        if !matches!(bare(owner), Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "DefaultAllocator"))
        {
            continue;
        }
        for bound in &predicate.bounds {
            if let TypeParamBound::Trait(bound) = bound
                && bound.path.segments.last().is_some_and(|last| last.ident == "Allocator")
            {
                let each = |entry: &Type| -> WherePredicate {
                    parse_quote!(<#owner as #bound>::Buffer<#entry>: #runtime::known::MatrixStorage<#entry>)
                };
                bounds.extend(entries.iter().map(each));
            }
        }
    }
    bounds
}
