//! The checks that a rule belongs to the function that its caller's original code calls.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Unit;
use super::generics::Generics;
use crate::names::without_generics;
use crate::syntax::{ImplContext, Relation};

impl Unit<'_> {
    /// The check at the start of the forward sweep.
    pub(super) fn identity_check(&self, generics: &Generics) -> TokenStream {
        let (name, given) = (&self.signature.name, generics.declared.arguments());
        let (functions, check) = match self.context {
            None => (vec![quote!(#name::<#given>)], quote!(__site.expect(&__original.0);)),
            Some(context) if self.operator.is_some() => return self.operator_check(context),
            Some(context) if context.relation == Relation::Implements => {
                let (ty, path) = (&context.self_ty, &context.trait_path);
                // If `Type::name` is not the trait's method, a method call reaches an inherent one.
                let check = quote!(__site.or(&__original.1).expect(&__original.0););
                (vec![quote!(<#ty as #path>::#name::<#given>), quote!(<#ty>::#name::<#given>)], check)
            }
            Some(ImplContext { relation: Relation::Inherent, self_ty, .. }) => {
                (vec![quote!(<#self_ty>::#name::<#given>)], quote!(__site.expect(&__original.0);))
            }
            Some(ImplContext { self_ty, trait_path, .. }) => {
                (vec![quote!(<#self_ty as #trait_path>::#name::<#given>)], quote!(__site.expect(&__original.0);))
            }
        };
        // Only a call settles the types behind `impl Trait`, and chooses among the impls of a generic trait.
        let (is_open, result) =
            (generics.own.len() > generics.declared.len() || self.signature.is_of_trait, &self.signature.result);
        let calls = (0..functions.len()).filter(|_| is_open).map(|function| {
            let (function, args) = (syn::Index::from(function), (0..self.signature.params.len()).map(syn::Index::from));
            let result = if self.signature.has_opaque_result { quote!(_) } else { quote!(#result) };
            quote!(if false { let _: #result = __original.#function(#(__args.#args),*); loop {} })
        });
        let in_scope = self.context.and_then(|context| context.trait_path.as_ref()).map(|path| {
            let path = without_generics(path);
            quote!(use #path as _;)
        });
        quote!({ #in_scope let __original = (#(#functions,)*); #(#calls)* #check })
    }

    /// The function, by way of the trait that it implements.
    pub(super) fn trait_function(&self, context: &ImplContext) -> TokenStream {
        let (ty, path, name) = (&context.self_ty, &context.trait_path, &self.signature.name);
        quote!(<#ty as #path>::#name)
    }

    /// An inherent method may have an operator's name. That matters only to calls by this name.
    fn operator_check(&self, context: &ImplContext) -> TokenStream {
        let (ty, name, original) = (&context.self_ty, &self.signature.name, self.trait_function(context));
        if self.signature.params.first().is_none_or(|first| first.name != "self") {
            return quote!(__site.expect(&#original););
        }
        let (import, by_type) = (context.trait_path.as_ref().map(without_generics), self.settled(quote!(<#ty>::#name)));
        quote!({ use #import as _; __site.or(#by_type).expect(&#original); })
    }

    /// The `identify` of an `impl From` or `TryFrom`. A call that names no function is one of `into` or `try_into`.
    pub(super) fn conversion_check(&self, context: &ImplContext) -> Option<TokenStream> {
        let (into, method) = match self.operator.as_deref()? {
            "from" => (format_ident!("Into"), format_ident!("into")),
            "try_from" => (format_ident!("TryInto"), format_ident!("try_into")),
            _ => return None,
        };
        let (from, to, original) = (&self.signature.params.first()?.ty, &context.self_ty, self.trait_function(context));
        let by_type = self.settled(quote!(<#from>::#method));
        Some(quote! {
            #[inline(always)]
            fn identify(site: __rt::Site<()>) {
                use ::core::convert::#into;
                if site.names_callee() {
                    site.expect(&#original);
                } else {
                    site.or(#by_type).expect(&<#from as #into<#to>>::#method);
                }
            }
        })
    }

    /// A reference to `function`, whose generic arguments follow from this signature if it can have it.
    fn settled(&self, function: TokenStream) -> TokenStream {
        let (types, result) = (self.signature.params.iter().map(|param| &param.ty), &self.signature.result);
        quote!(&{
            let __function = #function;
            __rt::candidate::<(#(#types,)*), #result, _>(&__function).settle();
            __function
        })
    }
}
