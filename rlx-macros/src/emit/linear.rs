//! The forward code of linear statements.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::conditions::{conditional, guarded};
use super::stmt::assignment;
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

pub(super) fn statement(when: Activity, linear: &Linear) -> TokenStream {
    let define = |to: &Var, code: TokenStream| assignment(&[to], guarded(when, code));
    match linear {
        Linear::Rule { to, rule, value, operands, .. } => {
            let values = operands.iter().map(|operand| &operand.value);
            let active = operands.iter().map(|it| it.shadow.as_ref().map_or(Activity::NEVER, |it| it.activity.get()));
            let shadows = operands.iter().map(|it| it.shadow.as_ref().map_or(quote!(__rt::zero()), |it| quote!(#it)));
            assignment(
                &[to],
                quote!(__rt::tangent(__tape, #rule, [#(#values),*], #value, [#(#active),*], [#(#shadows),*])),
            )
        }
        Linear::Copy { to, from: Some(from) } => assignment(&[to], quote!(#from)),
        Linear::Copy { to, from: None } => assignment(&[to], quote!(__rt::zero())),
        Linear::Adapt { to, value, from: None } if to.ty() == Ty::Real => {
            assignment(&[to], quote_at!(to.span()=> __rt::constant_leaf(__tape, &#value)))
        }
        Linear::Adapt { to, value, from } => {
            let from = source(from.as_ref());
            define(to, quote_at!(to.span()=> __rt::value(__tape, &#value).adapt(#from)))
        }
        Linear::Read { to, link, .. } => define(to, quote!(__rt::Link::read(#link))),
        Linear::Bind { to, value, link } => define(to, quote_at!(to.span()=> __rt::value(__tape, &#value).bind(#link))),
        Linear::Pick { to, receipt, from, key } => {
            let (key, from) = (Literal::u64_unsuffixed(*key), from.at(to.span()));
            let code = guarded(when, quote_at!(to.span()=> __rt::pick::<#key, _, _>(#from)));
            assignment(&[to, receipt], code)
        }
        Linear::Cell { link, from } => define(link, quote!(__rt::cell(__tape, #from))),
        Linear::Assign { target: Target::Variable(target), from, .. } => quote!(#target = #from;),
        Linear::Assign { target: Target::Link(link), from, source } => {
            let span = from.span();
            let source = source
                .as_ref()
                .map_or(quote!(__rt::Opaque), |source| quote::ToTokens::to_token_stream(&source.at(span)));
            conditional(when, quote_at!(span=> __rt::store(#link, #from, #source);))
        }
        Linear::Sum { target, from, negate } => {
            let term = if *negate { quote!(__rt::negated(#from)) } else { quote!(#from) };
            let code = match target {
                Target::Variable(total) => quote!(#total = __rt::summed(#total, #term);),
                Target::Link(link) => quote!(__rt::Link::write(#link, __rt::summed(__rt::Link::read(#link), #term));),
            };
            conditional(when, code)
        }
        Linear::Build { to, value, variant, fields, base } => {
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
                let filled = quote_at!(span=> __rt::put::<#variant, #key, _, _>(&mut __built, #source));
                quote!(let __filled = #filled; #whole.fill(&mut __built, #key, __filled);)
            });
            define(to, quote!({ let mut __built = #start; #(#fields)* __built }))
        }
        Linear::Call { call, to, back, receiver, args } => {
            super::call::statement(call, to, back, receiver.as_ref(), args)
        }
    }
}
