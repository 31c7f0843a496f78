//! The forward code of linear statements.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::conditions::{conditional, guarded};
use crate::ir::{Activity, Linear, Target, Ty, Var};
use crate::names::quote_at;

/// Whether a shadow that may be absent is valid, and the shadow.
pub(super) fn source(shadow: Option<&Var>) -> TokenStream {
    match shadow {
        Some(shadow) => {
            let active = shadow.activity.get();
            quote!(#active, #shadow)
        }
        None => quote!(false, __rt::Opaque),
    }
}

/// The value of the variables that `linear` defines, or the whole statement if there are none.
pub(super) fn code(when: Activity, linear: &Linear) -> TokenStream {
    match linear {
        Linear::Rule { rule, value, operands, guard, .. } => {
            let values = operands.iter().map(|operand| &operand.value);
            let active = operands.iter().map(|it| it.shadow.as_ref().map_or(Activity::NEVER, |it| it.activity.get()));
            let shadows = operands.iter().map(|it| it.shadow.as_ref().map_or(quote!(__rt::zero()), |it| quote!(#it)));
            let function = if guard.is_some() { quote!(speculative_tangent) } else { quote!(tangent) };
            let guard = guard.iter();
            quote!(__rt::#function(#(#guard,)* __tape, #rule, [#(#values),*], #value, [#(#active),*], [#(#shadows),*]))
        }
        Linear::Copy { from: Some(from), .. } => quote!(#from),
        Linear::Copy { from: None, .. } => quote!(__rt::zero()),
        Linear::Adapt { to, value, from: None } if to.ty() == Ty::Real => {
            quote_at!(to.span()=> __rt::constant_leaf(__tape, &#value))
        }
        Linear::Adapt { to, value, from } => {
            let from = source(from.as_ref());
            guarded(when, quote_at!(to.span()=> __rt::value(__tape, &#value).adapt(#from)))
        }
        Linear::Read { link, .. } => guarded(when, quote!(__rt::Link::read(#link))),
        Linear::Bind { to, value, link } => {
            guarded(when, quote_at!(to.span()=> __rt::value(__tape, &#value).bind(#link)))
        }
        Linear::Pick { to, from, key, .. } => {
            let (key, from) = (Literal::u64_unsuffixed(*key), from.at(to.span()));
            guarded(when, quote_at!(to.span()=> __rt::pick::<#key, _, _>(#from)))
        }
        Linear::Cell { .. } => TokenStream::new(),
        Linear::Assign { target: Target::Variable(target), from, .. } => quote!(#target = #from;),
        Linear::Assign { target: Target::Link(link), from, source } => {
            let span = from.span();
            let active = source.as_ref().map_or(Activity::NEVER, |source| source.activity.get());
            let source = source
                .as_ref()
                .map_or(quote!(__rt::Opaque), |source| quote::ToTokens::to_token_stream(&source.at(span)));
            conditional(when, quote_at!(span=> __store(#link, #from, #active, #source);))
        }
        Linear::Sum { target, from, negate } => {
            let term = if *negate { quote!(__rt::negated(#from)) } else { quote!(#from) };
            let code = match target {
                Target::Variable(total) => quote!(#total = __rt::summed(#total, #term);),
                Target::Link(link) => quote!(__rt::Link::write(#link, __rt::summed(__rt::Link::read(#link), #term));),
            };
            conditional(when, code)
        }
        Linear::Build { value, variant, fields, base, .. } => {
            let whole = quote_at!(value.span()=> __rt::value(__tape, &#value));
            let start = match base {
                Some(Some(base)) => {
                    let base = source(Some(base));
                    quote_at!(value.span()=> #whole.adapt(#base))
                }
                Some(None) => quote_at!(value.span()=> #whole.adapt(false, __rt::Opaque)),
                None => quote_at!(value.span()=> #whole.empty()),
            };
            let fields = fields.iter().map(|(key, field)| {
                let [variant, key] = [*variant, *key].map(Literal::u64_unsuffixed);
                let (span, mut source) = (value.span(), source(None));
                if let Some(field) = field {
                    let (active, field) = (field.activity.get(), field.at(span));
                    source = quote!(#active, #field);
                }
                let filled = quote_at!(span=> __put::<#variant, #key, _, _>(&mut __built, #source));
                quote!(let __filled = #filled; #whole.fill(&mut __built, #key, __filled);)
            });
            guarded(when, quote!({ let mut __built = #start; #(#fields)* __built }))
        }
        Linear::Call { call, to, receiver, args, .. } => super::call::outcome(call, to, receiver.as_ref(), args),
    }
}
