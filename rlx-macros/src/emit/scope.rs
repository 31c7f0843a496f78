//! What the rule of a trait's method gives its callers, to show that the trait is in scope. See the runtime's `scope`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::Unit;
use super::generics::Generics;
use crate::ir::Ty;
use crate::syntax::{ImplContext, Parameter, Relation, TraitRef, as_function_pointer};
use crate::tokens::{is_same, mentions};

impl Unit<'_> {
    pub(super) fn scope_checks(&self, context: &ImplContext) -> Option<TokenStream> {
        let (id, opaque) = match (context.relation, context.trait_path.as_ref().map(TraitRef)) {
            (Relation::Declares(id), _) => (quote!(#id), None),
            (_, Some(path)) if path.may_be_annotated() => (path.id(), self.opaque_receiver(context)),
            _ => return None,
        };
        let (params, rule) = (Generics::of(self.signature).outer.unbounded(), self.rule_type());
        let arguments = context.trait_path.as_ref().map(|path| TraitRef(path).arguments(&context.generics));
        let lifetimes = context.generics.lifetimes();
        Some(quote! { const __ID: u64 = #id;
            impl<#params> #rule {
                pub fn __rlx_needs<#(#lifetimes,)* __Scope>(&self, _: __Scope) -> __rt::Constructed<__rt::InScope<__ID, #arguments>, __Scope>
                where
                    __Scope: __rt::Shows<__ID, { __ID != __rt::PLAIN_TRAIT }>,
                {
                    __rt::anything()
                }
                #opaque
            }
        })
    }

    /// The method that gives `self` as an `impl Trait`, if a call on that can be written.
    fn opaque_receiver(&self, context: &ImplContext) -> Option<TokenStream> {
        let (ty, path, generics) = (&context.self_ty, &context.trait_path, Generics::of(self.signature));
        let (this, others) = self.signature.params.split_first().filter(|(first, _)| first.name == "self")?;
        // So must the arguments of a trait that the type does not name.
        let open = generics.outer.names().into_iter().filter(|name| !mentions(ty, |word| word == *name));
        let own: Vec<_> = generics.own.names().into_iter().chain(open).collect();
        let has = |param: &Parameter, name| mentions(&param.ty, |word| word == name);
        // A closure has no type outside its call, so a function pointer stands for it.
        let pointer = |param: &Parameter| {
            let pointer = as_function_pointer(&param.ty, &self.signature.generics)?;
            (!mentions(&pointer, |word| own.contains(&word))).then_some(pointer)
        };
        let can_settle =
            |param| !matches!(param, &Parameter { known: Ty::Callable(_), .. }) || pointer(param).is_some();
        let settles = |name| others.iter().any(|param| has(param, name) && can_settle(param));
        if !own.iter().copied().all(settles) || !is_same(this.target(), ty) && !is_same(&this.ty, ty) {
            return None;
        }
        let params = others.iter().rev().fold(quote!(__rt::NoMore), |rest, param| {
            match (own.iter().any(|name| has(param, name)), pointer(param)) {
                (true, Some(pointer)) => quote!(__rt::Substituted<#pointer, #rest>),
                (true, None) => quote!(__rt::Settling<#rest>),
                (false, _) => quote!(__rt::Settled<#rest>),
            }
        });
        let is_sized = !matches!(ty, Type::Slice(_) | Type::TraitObject(_))
            && !is_same(ty, &quote!(str))
            && !mentions(&context.generics, |word| word == "Sized")
            && !mentions(&context.generics.where_clause, |word| word == "Sized");
        let relaxed = (!is_sized).then(|| quote!(+ ?Sized));
        let (given, real) = match (is_same(&this.ty, ty), this.is_mutable_reference()) {
            (true, _) => (quote!(impl #path), quote!(#ty)),
            (_, false) => (quote!(&'__opaque (impl #path #relaxed)), quote!(&#ty)),
            (_, true) => (quote!(&'__opaque mut (impl #path #relaxed)), quote!(&mut #ty)),
        };
        let (lifetimes, bounds) = (context.generics.lifetimes(), generics.outer_predicates());
        let predicates = context.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        Some(quote! {
            pub fn __rlx_opaque<'__opaque, #(#lifetimes),*>(&self, _: &'__opaque #ty) -> (#given, #params)
            where
                #bounds #(#predicates),*
            {
                __rt::anything::<(#real, _)>()
            }
        })
    }
}
