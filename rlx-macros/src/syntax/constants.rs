//! Parameters and results that may be of types without a tangent. A callee takes such constants, whatever they are.
//!
//! rustc tells which they are. Their shadows hold nothing, so no derivative can be put into one. The function's own
//! derivatives still need a tangent for each input, and say so where they are called.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::types::{bare, bounds_of, first_argument, is_constant_by_default, traits};
use super::{Kind, Parameter, Signature, TraitRef, has_tangent, is_open};
use crate::names::{facade, runtime};
use crate::tokens::{is_same, mentions};

/// Whether `ty` points to a `dyn` of a trait with type arguments, which never has a tangent.
fn is_object_of_generic_trait(ty: &Type) -> bool {
    let bounds = super::coercions::object_behind(ty).into_iter().flat_map(|object| traits(&object.bounds));
    bounds.filter_map(|bound| bound.path.segments.last()).any(|last| first_argument(last).is_some())
}

impl Signature {
    /// Finds them. Unless the attribute `is_bare`, an input without a tangent is a mistake.
    pub(super) fn admit_constants(&mut self, is_bare: bool) {
        let concrete = |ty: &Type| is_open(ty, &self.generics).then(|| has_tangent(ty));
        let admitted = |param: &Parameter| match param.kind {
            Kind::Input if is_bare => concrete(&param.ty).or_else(|| self.has_annotated_bound(param)),
            Kind::Carrier => {
                concrete(&param.ty).or_else(|| is_object_of_generic_trait(&param.ty).then(|| quote!(false)))
            }
            _ => None,
        };
        let found: Vec<_> = self.params.iter().map(admitted).collect();
        self.result_has_tangent = concrete(&self.result).filter(|_| is_bare && !self.has_opaque_result);
        self.params.iter_mut().zip(found).for_each(|(param, found)| param.has_tangent = found);
    }

    /// The same function with an input for each constant that may hold reals, if it has such constants.
    pub(crate) fn widened(&self) -> Option<Self> {
        let mut wide = Self { defers_refusal: true, simd: false, ..self.clone() };
        for param in wide.params.iter_mut().filter(|param| param.kind == Kind::Constant) {
            let is_open = is_open(&param.ty, &self.generics) && !mentions(&param.ty, |word| word == "dyn");
            if !param.known.is_inert()
                && !is_constant_by_default(&param.ty, &self.generics)
                && (is_open || param.known.is_known())
            {
                (param.kind, param.is_widened, param.has_tangent) =
                    (Kind::Input, true, is_open.then(|| has_tangent(&param.ty)));
            }
        }
        wide.params.iter().any(|param| param.is_widened).then_some(wide)
    }

    /// If a derivative could leave `param` only through the methods of its bounds: whether one of those is annotated.
    fn has_annotated_bound(&self, param: &Parameter) -> Option<TokenStream> {
        let Type::Path(ty) = bare(param.target()) else { return None };
        let mut own = self
            .generics
            .params
            .iter()
            .filter(|it| !matches!(it, syn::GenericParam::Lifetime(_)))
            .skip(self.generic_starts.0);
        let name = ty.path.get_ident().filter(|name| !self.scalars.contains(name))?;
        own.find(|it| matches!(it, syn::GenericParam::Type(it) if it.ident == *name))?;
        let names_it = |code: &dyn quote::ToTokens| mentions(&code, |word| word == name);
        let others = self.params.iter().filter(|other| !is_same(other.target(), ty)).map(|other| &other.ty);
        let all = self.generics.type_params().flat_map(|it| bounds_of(&it.ident, &self.generics));
        if others.chain([&self.result]).any(|ty| names_it(ty)) || all.into_iter().any(|bound| names_it(bound)) {
            return None;
        }
        let bounds = bounds_of(name, &self.generics).into_iter().map(|bound| TraitRef(&bound.path));
        let (runtime, ids): (_, Vec<_>) =
            (runtime(), bounds.filter(TraitRef::may_be_annotated).map(|it| it.id()).collect());
        (!ids.is_empty()).then(|| quote!({ #((#ids) != #runtime::PLAIN_TRAIT)||* }))
    }

    /// What the function's own derivatives ask of them. It holds by itself for a type with a tangent.
    pub(crate) fn tangent_bounds(&self) -> TokenStream {
        let (facade, runtime) = (facade(), runtime());
        let inputs = self.params.iter().filter(|param| param.is_input() && !param.is_widened);
        let types = inputs.flat_map(|it| [it.referent(), &it.ty].map(|ty| (ty, &it.has_tangent)));
        let types =
            types.chain([(&self.result, &self.result_has_tangent)]).filter_map(|(ty, has)| Some((ty, has.as_ref()?)));
        let (none, mut seen, mut bounds) = (quote!(#facade::NoTangent), Vec::new(), TokenStream::new());
        // Two bounds on one type would be ambiguous, so each has its own stand-in.
        for (ty, has_tangent) in types {
            if seen.iter().all(|other| !is_same(*other, ty)) {
                let (spare, place) = (quote!(::core::marker::PhantomData), seen.len());
                bounds.extend(quote! {
                    for<'called> #runtime::Pick<#has_tangent, #spare<[#none; #place]>, #runtime::Static<fn(&'called ()) -> #ty>>:
                        #facade::Differentiable<Tangent = #none, TangentBuffer = #none, ShadowShape = #runtime::Nil>,
                });
                seen.push(ty);
            }
        }
        bounds
    }
}
