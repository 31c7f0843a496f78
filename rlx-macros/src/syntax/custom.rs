//! Custom rules. The function's body is replaced by a call of the runtime's `sloped` or `custom`, which gets the rules.

use proc_macro2::{Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Pat, Result, parse_quote};

use super::{Kind, Options, Parameter, Signature, with_static_lifetimes};
use crate::errors::Errors;
use crate::names::{facade, quote_at};
use crate::tokens::{is_punct, list, mentions, replace_idents};

/// The body that has the derivative which `options` state, and the value of `own`.
pub(crate) fn body(signature: &Signature, options: &Options, own: &Block) -> Result<Block> {
    let mut errors = Errors::default();
    for Parameter { name, pattern, kind, .. } in &signature.params {
        if !matches!(pattern, Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none()) {
            errors.add(pattern.span(), "a function with a custom rule needs a plain name for each parameter");
        } else if matches!(kind, Kind::Callable { .. })
            || signature.params.iter().any(|it| it.name == *name && it.may_lend())
        {
            let message = "a function with a custom rule cannot take a closure or a `&mut`: return its results instead";
            errors.add(name.span(), message);
        }
    }
    errors.or(())?;
    let code = match (&options.slopes, options.forward.as_ref().or(options.reverse.as_ref())) {
        (Some(_), Some(rule)) => {
            return Err(Error::new(rule.span(), "`slopes` serve every mode: give them or rules, not both"));
        }
        (Some(slopes), None) => sloped(signature, slopes, own)?,
        (None, _) => by_mode(signature, options, own),
    };
    syn::parse2(code)
}

/// A body for slopes that cannot be differentiated. It compiles only in a mode that does not need their derivative.
pub(crate) fn opaque_body(signature: &Signature) -> Block {
    let inputs = signature.params.iter().filter(|param| param.is_input()).map(|param| &param.name);
    parse_quote!({
        #(::core::convert::identity(#inputs);)*
        ::core::unreachable!()
    })
}

/// `code` without `self`, which only a method can bind.
fn unself(code: impl quote::ToTokens) -> TokenStream {
    replace_idents(code.into_token_stream(), &mut |_, name, after| {
        let is_module = is_punct(after.first(), ':') && is_joint(&after[0]);
        (name == "self" && !is_module).then(|| quote_at!(name.span()=> __self))
    })
}

fn is_joint(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint)
}

fn sloped(signature: &Signature, slopes: &[(Ident, Expr)], own: &Block) -> Result<TokenStream> {
    let (mut errors, facade, result) = (Errors::default(), facade(), &signature.result);
    let (inputs, constants): (Vec<&Parameter>, Vec<_>) = signature.params.iter().partition(|param| param.is_input());
    for (position, (name, _)) in slopes.iter().enumerate() {
        if !inputs.iter().any(|input| input.name == *name) {
            errors.add(name.span(), format!("`{name}` is not an input, so it can have no slope"));
        } else if slopes[..position].iter().any(|(earlier, _)| earlier == name) {
            errors.add(name.span(), format!("`{name}` has a slope already"));
        }
    }
    let mut ordered = Vec::new();
    for Parameter { name, known, .. } in &inputs {
        match slopes.iter().find(|(given, _)| given == name) {
            _ if !matches!(known, crate::ir::Ty::Real | crate::ir::Ty::Unknown) => errors.add(
                name.span(),
                format!(
                    "`slopes` are for numbers: leave `{name}` out of `wrt(..)`, or give `forward` and `reverse` rules"
                ),
            ),
            Some((_, slope)) => ordered.push(slope),
            None => errors
                .add(name.span(), format!("`{name}` has no slope: add `{name} = ..`, or leave it out of `wrt(..)`")),
        }
    }
    errors.or(())?;

    let is_taken = signature.params.iter().any(|param| param.name == "result");
    let value = Ident::new(if is_taken { "__result" } else { "result" }, Span::call_site());
    let used = ordered.iter().find_map(|slope| {
        let mut found = None;
        mentions(slope, |name| *name == value && found.replace(name.clone()).is_none());
        found
    });
    let (uses_result, value) = (used.is_some(), used.unwrap_or(value));
    let [names, held] = [&inputs, &constants].map(|params| Vec::from_iter(params.iter().map(|param| &param.name)));
    let (patterns, types) = (signature.params.iter().map(|it| &it.pattern), constants.iter().map(|it| &it.ty));
    let (count, (generics, _, predicates)) = (inputs.len(), signature.generics.split_for_impl());
    let given = signature.generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Type(param) => Some(&param.ident),
        syn::GenericParam::Const(param) => Some(&param.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    let function = unself(quote! {
        #[#facade::differentiate(wrt(#(#names,)* #value), __slopes)]
        fn __slopes #generics(#(#names: #result,)* #value: #result, #(#held: #types),*) -> [#result; #count] #predicates {
            [#(#ordered),*]
        }
    });

    let [positions, others] = [count, held.len()].map(|count| Vec::from_iter((0..count).map(syn::Index::from)));
    let shadows = positions.iter().map(|at| quote!(__shadows[#at])).chain([quote!(__shadow)]);
    let shadows = shadows.map(|shadow| quote!(__rt::input::<__rt::Curves<__M>, __rt::No, _, _>(#shadow)));
    let shadows =
        list(shadows.chain(held.iter().map(|_| quote!(__rt::input::<__rt::No, __rt::No, _, _>(__rt::Opaque)))));
    let args = quote!(#(__values[#positions],)* __value, #(::core::clone::Clone::clone(&__held.#others),)*);
    let (given, given_count) = (given.clone(), format_ident!("given{}", given.count()));
    let (given, all) = (quote!(#(#given),*), signature.params.iter().map(|param| &param.name));
    let (patterns, own) = (unself(quote!(#(#patterns,)*)), unself(own));
    let all = all.map(|name| quote!(#facade::constant(#name)));
    Ok(quote!({
        #function
        let __inputs: [#result; #count] = [#(#names),*];
        let __held = (#(::core::clone::Clone::clone(&#held),)*);
        let __rule = __rt::slopes_of(__tape, #uses_result, move |__values: [#result; #count], __value, __differentiated| {
            match __differentiated {
                ::core::option::Option::Some((__inner, __shadows, __shadow)) => {
                    let __found = __slopes::__rlx_rule().rule();
                    let (__all, (__of_all, _)) = __found.sweep(__found.#given_count::<#given>(__rt::site()), __inner, (#args), #shadows);
                    (__all, __of_all)
                }
                ::core::option::Option::None => (__slopes::<#given>(#args), __rt::zero()),
            }
        });
        let (#patterns) = (#(#all,)*);
        __rt::functions::sloped(__inputs, __rt::evaluated(move || -> #result #own), __rule)
    }))
}

fn by_mode(signature: &Signature, options: &Options, own: &Block) -> TokenStream {
    let (facade, result) = (facade(), &signature.result);
    let (inputs, constants): (Vec<&Parameter>, Vec<_>) = signature.params.iter().partition(|param| param.is_input());
    // A single input stands alone, as its gradient does.
    let group = |params: &[&Parameter], part: &dyn Fn(&Parameter) -> TokenStream| {
        let parts = params.iter().map(|param| part(param));
        quote!((#(#parts),*))
    };
    let (name, ty) = (
        |it: &Parameter| quote::ToTokens::to_token_stream(&it.name),
        |it: &Parameter| quote::ToTokens::to_token_stream(&it.ty),
    );
    let declared = |params: &[&Parameter]| {
        let (patterns, types) = (group(params, &|it| unself(&it.pattern)), group(params, &ty));
        quote!(#patterns: #types)
    };
    let (arguments, held) = (declared(&inputs), declared(&constants));
    let all = unself(signature.params.iter().map(|param| &param.name).fold(quote!(), |all, name| quote!(#all #name,)));
    let tangent = |input: &Parameter| format_ident!("__tangent_of_{}", input.name);
    let forward = options.forward.as_ref().map_or(quote!(__rt::NoRuleGiven), |rule| {
        let tangents = group(&inputs, &|input| quote::ToTokens::into_token_stream(tangent(input)));
        let types = group(&inputs, &|input| {
            let ty = with_static_lifetimes(&input.ty);
            quote!(#facade::Tangent<#ty>)
        });
        let passed = inputs.iter().map(|input| {
            let (borrow, tangent) = (input.is_shared_reference().then(|| quote!(&)), tangent(input));
            quote!(#borrow #tangent)
        });
        quote_at!(rule.span()=> |#arguments, #held, #tangents: #types| #rule(#all #(#passed),*))
    });
    let reverse = options
        .reverse
        .as_ref()
        .map_or(quote!(__rt::NoRuleGiven), |rule| quote_at!(rule.span()=> |#arguments, #held| #rule(#all)));
    let (values, constants, own) = (group(&inputs, &name), group(&constants, &name), unself(own));
    let span = options.reverse.as_ref().or(options.forward.as_ref()).span();
    quote_at!(span=> {
        __rt::functions::custom(#values, __rt::rules_of(#constants, |#arguments, #held| -> #result #own, #forward, #reverse))
    })
}
