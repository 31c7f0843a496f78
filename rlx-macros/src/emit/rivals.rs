//! The checks that a method call reaches the method whose rule is found. The runtime's `rivals` module describes them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use crate::ir::{Expr, MethodUse};
use crate::names::{generated, quote_at, stand_in};

/// The hidden method of an annotated trait that shows the trait of its method `name` to be in scope.
pub(crate) fn scope_witness(name: &Ident) -> Ident {
    format_ident!("__rlx_has_{}", name.unraw(), span = generated(name.span()))
}

/// A statement that compiles only if the call of a method on `receiver` has no rival.
///
/// With its `operands`, the method may be of a trait that is not annotated.
pub(super) fn check(receiver: &TokenStream, method: &MethodUse, operands: Option<&[TokenStream]>) -> TokenStream {
    let MethodUse { name, arity, key } = method;
    let (span, key, witness) = (name.span(), Literal::u64_unsuffixed(*key), scope_witness(name));
    let args = vec![quote!(__rt::anything()); *arity];
    let stand_in = |receiver: TokenStream, others: TokenStream| stand_in(name, *arity, receiver, others);
    let opaque = operands.map(|operands| opaque_call(name, operands));
    // These defer to a number's own method. With the trait in scope, any rival of theirs is ambiguous.
    let (import, confirm) = match &*name.to_string() {
        "abs" | "signum" | "abs_sub" => (
            quote!(
                use __rt::Signed as _;
            ),
            quote_at!(span=> __rivals.or_forwarded),
        ),
        "powi" | "scale" | "unscale" | "inv" => (quote!(), quote_at!(span=> __rivals.or_forwarded)),
        _ => (quote!(), quote_at!(span=> __rt::stood_in)),
    };
    let calls = |receivers: &[TokenStream]| {
        let args = quote!(#(#args),*);
        quote_at!(span=> #(#confirm(#receivers.#name(#args));)*)
    };
    let unseen = quote!(fn #witness(&mut self) -> __rt::InScope<0> { __rt::anything() });
    let (last, first) = (stand_in(quote!(&mut self), unseen), stand_in(quote!(self), quote!()));
    let outer = calls(&[quote_at!(span=> __outer.0), quote_at!(span=> __outer.1), quote_at!(span=> __outer.2)]);
    let forwarded = calls(&[quote_at!(span=> __rt::forwarding::<#key, _>(__rivals.target()).__rlx_own())]);
    // The call's own arguments may be all that settles the rule's generics.
    let (real, tie) = operands
        .map(|_| (quote!(let __real = __rt::Owner::of(&__found);), quote!(__real.returned(&__found).settle();)))
        .unzip();
    let found = if name == "as_ref" || name == "as_mut" {
        quote!(__found.callee().__rlx_rivalled(__found))
    } else {
        quote!(__found)
    };
    let own = calls(&[quote_at!(span=> __rivals.__rlx_own()), quote_at!(span=> __rivals.__rlx_borrowed())]);
    quote_at!(span=> if false {
        use __rt::{AlwaysInScope as _, Unrivalled as _};
        #real
        let (__found, __access) = __rt::probe::<#key, _, _, _>(&#receiver).strip().strip().strip().find();
        #tie
        let __rivals = #found.rivals(__access);
        { #first #own }
        {
            #import
            #last
            let mut __outer = __rivals.outer();
            #outer
            #forwarded
            __found.rule().__rlx_needs(__rivals.target().#witness()).settle();
        }
        #opaque
    };)
}

/// A block that calls the method `name` on a receiver that has it only if the rule's trait is in scope.
fn opaque_call(name: &Ident, operands: &[TokenStream]) -> TokenStream {
    let args: Vec<Ident> = (0..operands.len()).map(|position| format_ident!("__argument{position}")).collect();
    let params = vec![quote!(_: ()); operands.len()];
    quote_at!(name.span()=> {
        trait __Unseen: ::core::marker::Sized {
            fn #name(self, #(#params),*) -> __rt::StandIn {
                __rt::StandIn
            }
        }
        impl<T: __rt::AfterOpaque> __Unseen for T {}
        let __rule = __found.rule();
        let (__opaque, __params) = __rule.__rlx_opaque(__rivals.target());
        #(let (#args, __params) = __params.__rlx_argument(&#operands);)*
        __rt::Reached(__params, __opaque.#name(#(#args),*)).settle();
    })
}

/// For a method of one of std's operator traits: a statement in which `call` is ambiguous if it is of another trait.
pub(super) fn operator_check(name: &Ident, call: &Expr) -> Option<TokenStream> {
    let method = name.to_string();
    let stem = method.trim_end_matches("_assign");
    let owner = ["Add", "Sub", "Mul", "Div", "Rem", "Neg", "Not"].into_iter().find(|it| it.to_lowercase() == stem)?;
    let owner = format_ident!("{owner}{}", if stem == method { "" } else { "Assign" });
    Some(quote_at!(name.span()=> if false { use ::core::ops::#owner as _; let _ = #call; ::core::unreachable!() };))
}
