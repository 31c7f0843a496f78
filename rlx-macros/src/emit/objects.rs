//! Lets differentiated code call the methods of an annotated trait on `dyn` values. See the runtime's `objects`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{ItemTrait, TraitItem, TypeParamBound};

use super::Unit;
use crate::names::{facade, runtime};
use crate::syntax::{ImplContext, Kind, Parameter, Relation, with_static_lifetimes};
use crate::tokens::{list, mentions};

/// The supertraits that might rule out trait objects.
pub(crate) fn unknown_supertraits(declaration: &ItemTrait) -> impl Iterator<Item = &syn::Path> {
    let is_harmless = |name: &syn::PathSegment| {
        ["Any", "Debug", "Display", "Error", "Send", "Sync", "Unpin"].iter().any(|it| name.ident == it)
    };
    let paths = declaration
        .supertraits
        .iter()
        .filter_map(|bound| if let TypeParamBound::Trait(it) = bound { Some(&it.path) } else { None });
    paths.filter(move |path| !path.segments.last().is_some_and(is_harmless))
}

/// Whether `declaration` has trait objects if its supertraits do.
pub(crate) fn has_objects(declaration: &ItemTrait) -> bool {
    let fits = |item: &TraitItem| match item {
        TraitItem::Fn(method) => needs_size(&method.sig) || is_dispatched(&method.sig),
        _ => false,
    };
    let generics = &declaration.generics;
    generics.params.is_empty()
        && generics.where_clause.is_none()
        && unknown_supertraits(declaration).all(|it| crate::syntax::TraitRef(it).may_be_annotated())
        && declaration.items.iter().all(fits)
}

fn needs_size(method: &syn::Signature) -> bool {
    mentions(&method.generics.where_clause, |word| word == "Sized")
        && mentions(&method.generics.where_clause, |word| word == "Self")
}

/// Whether `method` is in its trait's vtable, and borrows `self`.
pub(crate) fn is_dispatched(method: &syn::Signature) -> bool {
    let (others, output) = (method.inputs.iter().skip(1), &method.output);
    method.receiver().is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Reference(..)))
        && method.generics.lifetimes().count() == method.generics.params.len()
        && method.generics.where_clause.is_none()
        && method.asyncness.is_none()
        && !mentions(&quote!(#(#others)* #output), |word| word == "Self" || word == "impl")
}

/// The trait objects of the trait `name`, whose lifetime is `'__object`.
fn objects(name: &impl quote::ToTokens) -> [TokenStream; 4] {
    let (send, sync) = (quote!(+ ::core::marker::Send), quote!(+ ::core::marker::Sync));
    [quote!(), send.clone(), sync.clone(), quote!(#send #sync)].map(|markers| quote!(dyn #name #markers + '__object))
}

/// The items that give pointers to the trait objects of `declaration` a shadow.
pub(crate) fn pointers(declaration: &ItemTrait) -> TokenStream {
    let (runtime, objects) = (runtime(), objects(&declaration.ident));
    let items = quote!(#(
        #runtime::passes_through!(pointers ['__object] #objects, #runtime::Object);
        impl<'__object> #runtime::IsObject for #objects {}
    )*);
    // Each annotated supertrait passes them on if it has trait objects.
    unknown_supertraits(declaration).fold(items, |items, path| super::traits::call_twin(path, quote!(objects #items)))
}

/// What a method gains so that it can be called on a trait object.
#[derive(Default)]
pub(super) struct Dynamic {
    pub(super) items: TokenStream,
    /// The hidden method of the trait, and what an impl puts in its place.
    pub(super) declared: TokenStream,
    pub(super) implemented: TokenStream,
}

impl Unit<'_> {
    pub(super) fn dynamic(&self) -> Dynamic {
        let signature = self.signature;
        let Some(ImplContext { relation: Relation::Declares(id), trait_path: Some(path), .. }) = self.context else {
            return Dynamic::default();
        };
        let Some((this, others)) = signature.params.split_first().filter(|_| self.is_dispatched && self.callable)
        else {
            return Dynamic::default();
        };
        if others.iter().any(|param| matches!(param.kind, Kind::Callable { .. })) {
            return Dynamic::default();
        }
        let (facade, runtime, key, hook) =
            (facade(), runtime(), self.key(), format_ident!("__rlx_dyn_{}", signature.name.unraw()));
        let syn::Type::Reference(syn::TypeReference { lifetime, mutability, .. }) = &this.ty else {
            return Dynamic::default();
        };
        let (roles, lifetimes) = (self.roles(), Vec::from_iter(signature.generics.lifetimes()));
        let [values, shadows] =
            ["value", "shadow"].map(|stem| Vec::from_iter((0..others.len()).map(|at| format_ident!("__{stem}{at}"))));
        let (types, result, result_shadow) =
            (others.iter().map(|param| &param.ty), &signature.result, self.result_shadow());
        let shadow_types: Vec<_> = others
            .iter()
            .enumerate()
            .map(|(at, param)| {
                self.shadow_type(at + 1, &Parameter { ty: with_static_lifetimes(&param.ty), ..param.clone() })
            })
            .collect();
        let (shadow_list, shadow_names, role) = (list(&shadow_types), list(&shadows), &roles[0]);
        let inputs =
            list(roles[1..].iter().zip(&shadow_types).map(|(role, shadow)| quote!(__rt::Input<#role, #shadow>)));
        let (takes, held) = (self.receiver_kind(self.context.expect("it is a method")), self.shadow_type(0, this));
        let (own, object) = match this.is_input() {
            true => (quote!(__rt::Object), quote!(__object.shadow)),
            false => (held.clone(), quote!(__rt::zero())),
        };
        let served = |is_derived: bool| {
            let bounds = is_derived.then(|| quote!(+ #facade::Differentiable + 'static));
            let own = match (this.is_input(), is_derived) {
                (true, true) => quote!(__call.receiver(__tape, &__this)),
                (true, false) => quote!(__rt::Opaque),
                (false, _) => quote!(__rt::zero::<#held>()),
            };
            let inputs = list(
                [own]
                    .into_iter()
                    .chain(shadows.iter().map(|it| quote!(#it)))
                    .map(|it| quote!(__rt::input_as_it_is::<__rt::Yes, _>(#it))),
            );
            let (args, result) = (quote!((__this, #(#values,)*)), with_static_lifetimes(result));
            let sweep = match is_derived {
                true => {
                    quote!(__Rule::<__Self>(::core::marker::PhantomData).sweep(__rt::site().through_bound(), __tape, #args, __inputs))
                }
                false => {
                    quote!(__rt::implemented::<__Self, #id, #key, #result, #result_shadow, _, _, _>(__tape, #args, __inputs))
                }
            };
            let predicates = is_derived.then(|| super::generics::Generics::of(signature).predicates);
            let types = others.iter().map(|param| with_static_lifetimes(&param.ty));
            quote! {
                impl<'__this, #(#lifetimes,)* __Self: #path + __rt::Implements<#id, true, ()> #bounds>
                    __rt::Serves<#id, #key, #is_derived, __Dynamic, &'__this #mutability __Self> for ()
                where #predicates
                {
                    fn forward<__M: __rt::Mode<Isa = __rt::Exact>>(__this: &'__this #mutability __Self, __tape: __rt::Tape<__M>, __call: __rt::Dispatch) {
                        let ((#(#values,)*), __shadows): ((#(#types,)*), #shadow_list) = __call.arguments();
                        let #shadow_names = __shadows;
                        let __inputs = #inputs;
                        __call.answer(__tape, __shadows, #sweep);
                    }
                }
            }
        };
        let (served, name, valid) = (
            [served(true), served(false)],
            &signature.name,
            list(shadows.iter().zip(&values).map(|(shadow, value)| quote!(#shadow.valid(__tape, &#value)))),
        );
        let items = quote! {
            #[derive(Clone, Copy)]
            pub struct __Dynamic;
            impl<__Self: __rt::IsObject + #path + ?::core::marker::Sized> __rt::Method<#key, __rt::Inherent, __Dynamic, __rt::#takes, __Self> for () {
                const RULE: __Dynamic = __Dynamic;
            }
            impl __Dynamic {
                pub fn sweep<#(#lifetimes,)* __Self: #path + ?::core::marker::Sized, __M: __rt::Mode, #(#roles: __rt::Role,)*>(
                    self,
                    __site: __rt::Site<()>,
                    __tape: __rt::Tape<__M>,
                    (__this, #(#values,)*): (&#lifetime #mutability __Self, #(#types,)*),
                    (__object, #shadow_names): (__rt::Input<#role, #own>, #inputs),
                ) -> (#result, (#result_shadow, __rt::Dispatched<#shadow_list, #result_shadow>)) {
                    __site.expect(&<__Self as #path>::#name);
                    let __shadows = #valid;
                    __rt::dispatch(__tape, #object, ((#(#values,)*), __shadows), |call| __this.#hook(call))
                }
            }
            #(#served)*
        };
        let declared = quote! {
            #[doc(hidden)]
            #[allow(dead_code, non_snake_case)]
            fn #hook(&#mutability self, _: #runtime::Dispatch) { #runtime::unserved(::core::any::type_name::<Self>()) }
        };
        let implemented = quote! {
            #[inline]
            fn #hook(&#mutability self, call: $($runtime)*::Dispatch) { $($runtime)*::serve::<#id, #key, $is_derived, _, _>(self, call) }
        };
        Dynamic { items, declared, implemented }
    }
}
