//! `jvp_only_f` and `vjp_only_f`, for callers that have no buffer for the values of the outputs.

use proc_macro2::TokenStream;
use quote::quote;

use super::Public;
use crate::emit::Unit;
use crate::names::{facade, runtime};
use crate::syntax::Kind;
use crate::tokens::is_same;

impl Unit<'_> {
    /// The statements that make the outputs from the parameters named after `prefix`, and the bounds that those need.
    fn scratch(&self, prefix: &str) -> (TokenStream, TokenStream) {
        let (facade, runtime) = (facade(), runtime());
        let each = self.params(|param| param.kind == Kind::Output).map(|output| {
            let (name, like, ty) = (output.named(""), output.named(prefix), output.nameable_referent());
            let buffer = quote!(<#ty as #facade::Differentiable>::TangentBuffer);
            let scratch = quote!(#runtime::Scratch<#buffer>);
            let statements = quote! {
                let mut #name = <#ty as #scratch>::zeros_like(::core::borrow::Borrow::borrow(&*#like));
                let #name: &mut #ty = ::core::borrow::BorrowMut::borrow_mut(&mut #name);
            };
            // The unused lifetime defers the check to where the function is called.
            (statements, quote!(for<'called> #ty: #scratch,))
        });
        each.unzip()
    }

    pub(super) fn without_outputs(&self) -> Vec<Public> {
        let outputs = || self.params(|param| param.kind == Kind::Output);
        if outputs().next().is_none() || outputs().any(|output| !is_same(output.target(), output.referent())) {
            return Vec::new();
        }
        let (facade, result, jvp, write_vjp) = (facade(), &self.signature.result, self.jvp(), self.write_vjp());
        let ((like_tangents, bounds), (like_seeds, _)) = (self.scratch("tangent"), self.scratch("seed"));
        let (forward, reverse) = (jvp.body, write_vjp.body);
        vec![
            Public {
                prefix: "jvp_only",
                summary: "Computes the derivative of `{f}` along the given tangents of {inputs}, without its values.",
                omits_outputs: true,
                result: quote!(#facade::Tangent<#result>),
                bounds: bounds.clone(),
                body: quote!(#like_tangents let (_, tangent) = #forward; tangent),
                ..jvp
            },
            Public {
                prefix: "vjp_only",
                summary: "Overwrites the buffers with the seeds times the Jacobian of `{f}` with respect to {inputs}, without its values.",
                omits_outputs: true,
                result: quote!(()),
                bounds,
                body: quote!(#like_seeds let _ = #reverse;),
                ..write_vjp
            },
        ]
    }
}
