//! Annotated traits on foreign types. Orphan rules keep an impl from stating `Implements` of `f64`, so it hands on
//! its rules through hidden methods of the trait itself.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::names::runtime;
use crate::syntax::{ImplContext, Relation};

/// The hidden methods that stand for `defines`, `forward` and `reverse`.
pub(super) fn names(id: u64) -> [Ident; 3] {
    ["defines", "forward", "reverse"].map(|name| format_ident!("__rlx_{name}_{id}"))
}

/// Those methods as the trait of `context` declares them, and as the body of a macro that overrides them.
pub(crate) fn methods(context: &ImplContext) -> (TokenStream, TokenStream) {
    let (Relation::Declares(id), true) = (context.relation, context.has_hooks()) else { return Default::default() };
    let [defines, forward, reverse] = names(id);
    let methods = |rt: TokenStream, bodies: [TokenStream; 3]| {
        let [first, second, third] = bodies;
        let (start, bound) = (
            quote!(#[doc(hidden)] #[inline(always)] #[allow(dead_code, unused_variables)] fn),
            if context.is_of_scalars() {
                quote!(where Self: #rt::Floating)
            } else {
                quote!(where Self: ::core::marker::Sized)
            },
        );
        quote! {
            #start #defines(key: u64) -> bool #bound { #first }
            #start #forward<const __KEY: u64, __M: #rt::Mode, __F: #rt::Roles>(tape: #rt::Tape<__M>, call: #rt::Erased) #bound { #second }
            #start #reverse<const __KEY: u64, __M: #rt::Mode, __F: #rt::Roles, __Seed: #rt::Shadow, __Out: #rt::List>(
                tape: #rt::Tape<__M>, seed: __Seed,
            ) -> __Out #bound { #third }
        }
    };
    let (runtime, given) = (runtime(), quote!($($runtime)*));
    let rules = quote!(#given::ForeignRules::<#id, _, Self>);
    let overrides = [
        quote!(#rules::defines(key)),
        quote!(#rules::forward::<__KEY, __M, __F>(tape, call)),
        quote!(#rules::reverse::<__KEY, __M, __F, _, _>(tape, seed)),
    ];
    (methods(runtime.clone(), [(); 3].map(|()| quote!(#runtime::unannotated::<Self>()))), methods(given, overrides))
}
