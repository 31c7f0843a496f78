//! Routes float methods through the runtime's `Unambiguous`, where a scalar's own bound has methods of the same names.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

use crate::names::real_operands;

/// Whether `args` are those of the float method `name`.
fn is_float_method(name: &str, args: &Group) -> bool {
    let operands = if name == "sin_cos" { Some(1) } else { real_operands(name) };
    operands.is_some_and(|operands| (operands == 1 && name != "powi") == args.stream().is_empty())
}

pub(super) fn disambiguate(code: TokenStream) -> TokenStream {
    let (tokens, mut out): (Vec<TokenTree>, _) = (code.into_iter().collect(), TokenStream::new());
    for (position, token) in tokens.iter().enumerate() {
        match (&tokens[..position], &tokens[position..]) {
            // The checks for rivals call stand-ins, and `..` is no call.
            ([.., TokenTree::Ident(name), TokenTree::Group(_)], _) if name == "outer" => {}
            ([.., TokenTree::Ident(name)], _) if name == "__opaque" => {}
            ([.., TokenTree::Punct(before)], _) if before.as_char() == '.' => {}
            (_, [TokenTree::Punct(dot), TokenTree::Ident(name), TokenTree::Group(args), ..])
                if dot.as_char() == '.' && is_float_method(&name.to_string(), args) =>
            {
                out.extend(quote!(.__rlx_unambiguous()));
            }
            _ => {}
        }
        out.extend([match token {
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), disambiguate(group.stream()));
                inner.set_span(group.span());
                inner.into()
            }
            other => other.clone(),
        }]);
    }
    out
}
