//! Walking and rewriting token streams.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};

/// Visits every identifier, however deeply nested.
pub(crate) fn for_each_ident(code: TokenStream, visit: &mut impl FnMut(&Ident)) {
    for token in code {
        match token {
            TokenTree::Ident(ident) => visit(&ident),
            TokenTree::Group(group) => for_each_ident(group.stream(), visit),
            _ => {}
        }
    }
}

/// Whether `code` has an identifier that passes `test`.
pub(crate) fn mentions(code: &impl quote::ToTokens, mut test: impl FnMut(&Ident) -> bool) -> bool {
    let mut found = false;
    for_each_ident(code.to_token_stream(), &mut |ident| found |= test(ident));
    found
}

/// Replaces the identifiers for which `replace` has something. It also gets the tokens before and after each.
pub(crate) fn replace_idents(
    code: TokenStream,
    replace: &mut impl FnMut(&[TokenTree], &Ident, &[TokenTree]) -> Option<TokenStream>,
) -> TokenStream {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let mut out = TokenStream::new();
    for (i, token) in tokens.iter().enumerate() {
        out.extend(match token {
            TokenTree::Ident(ident) => replace(&tokens[..i], ident, &tokens[i + 1..]).unwrap_or(token.clone().into()),
            TokenTree::Group(group) => {
                let mut rebuilt = Group::new(group.delimiter(), replace_idents(group.stream(), replace));
                rebuilt.set_span(group.span());
                TokenTree::from(rebuilt).into()
            }
            other => other.clone().into(),
        });
    }
    out
}

pub(crate) fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// `(a, (b, ()))`: the nested pairs in which the runtime takes a list of any length.
pub(crate) fn list<T: quote::ToTokens>(items: impl IntoIterator<Item = T>) -> TokenStream {
    let items: Vec<T> = items.into_iter().collect();
    items.iter().rev().fold(quote::quote!(()), |rest, item| quote::quote!((#item, #rest)))
}

/// `value` as an expression.
pub(crate) fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(quote::quote!(::core::option::Option::None), |it| quote::quote!(::core::option::Option::Some(#it)))
}

/// Whether both are spelled alike. syn's own comparisons would lengthen every clean build.
pub(crate) fn is_same(a: &dyn quote::ToTokens, b: &dyn quote::ToTokens) -> bool {
    a.to_token_stream().to_string() == b.to_token_stream().to_string()
}
