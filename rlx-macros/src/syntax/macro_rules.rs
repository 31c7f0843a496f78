//! Matching and transcription, as `macro_rules!` does them.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::{AnyDelimiter, Speculative};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Pat, Result};

use crate::tokens::{is_punct, mentions};

/// A macro's matchers, each with its body.
pub(super) struct Rules(Vec<(TokenStream, TokenStream)>);

/// Gives a word of the macro's own another name. It also gets the tokens before and after the word.
pub(super) type Rename<'a> = &'a mut dyn FnMut(&[TokenTree], &Ident, &[TokenTree]) -> Option<Ident>;

#[derive(Clone)]
enum Fragment {
    One(TokenStream),
    Repeated(Vec<Fragment>),
}

type Fragments = HashMap<String, Fragment>;

impl Rules {
    pub(super) fn parse(definition: TokenStream) -> Option<Self> {
        let groups = definition.into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        });
        let groups: Vec<TokenStream> = groups.collect();
        let (pairs, []) = groups.as_chunks() else { return None };
        // Failing to match one of these could choose a later rule than Rust does.
        let is_unknown = |word: &Ident| ["stmt", "item", "meta", "vis", "lifetime"].iter().any(|kind| word == kind);
        if pairs.iter().any(|[matcher, _]| mentions(matcher, is_unknown)) {
            return None;
        }
        Some(Self(pairs.iter().map(|[matcher, body]| (matcher.clone(), body.clone())).collect()))
    }

    pub(super) fn bodies(&self) -> impl Iterator<Item = &TokenStream> {
        self.0.iter().map(|(_, body)| body)
    }

    /// The body of the first rule that matches `arguments`.
    pub(super) fn apply(&self, arguments: TokenStream, rename: Rename) -> Option<TokenStream> {
        let (fragments, body) = self.0.iter().find_map(|(matcher, body)| {
            let fragments = (|input: ParseStream| matched(matcher.clone(), input)).parse2(arguments.clone());
            Some((fragments.ok()?, body))
        })?;
        transcribe(body.clone(), &fragments, rename)
    }
}

/// After `$(..)`: its separator, and whether it repeats at most once.
fn repetition(rest: &[TokenTree]) -> Option<(&[TokenTree], bool)> {
    let is_operator = |token: &TokenTree| ['*', '+', '?'].into_iter().any(|it| is_punct(Some(token), it));
    let mut end = rest.iter().position(is_operator)?;
    // In `$(..)+*`, the first is the separator.
    end += usize::from(end == 0 && rest.get(1).is_some_and(is_operator));
    Some((&rest[..end], is_punct(rest.get(end), '?')))
}

/// The fragments that `code` names.
fn names(code: TokenStream) -> Vec<String> {
    let mut found = Vec::new();
    crate::tokens::replace_idents(code, &mut |before, word, _| {
        found.extend(is_punct(before.last(), '$').then(|| word.to_string()));
        None
    });
    found
}

fn matched(matcher: TokenStream, input: ParseStream) -> Result<Fragments> {
    let (tokens, mut fragments): (Vec<TokenTree>, _) = (matcher.into_iter().collect(), Fragments::new());
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (_, [TokenTree::Ident(name), _, TokenTree::Ident(kind), after @ ..]) if is_punct(Some(first), '$') => {
                fragments.insert(name.to_string(), Fragment::One(fragment(&kind.to_string(), input)?));
                after
            }
            (_, [TokenTree::Group(repeated), after @ ..]) if is_punct(Some(first), '$') => {
                let (separator, is_optional) = repetition(after).ok_or_else(|| input.error("no repetition"))?;
                let mut rounds = Vec::new();
                while !input.is_empty() && (!is_optional || rounds.is_empty()) {
                    let (ahead, lead) = (input.fork(), if rounds.is_empty() { &[] } else { separator });
                    let inner = repeated.stream();
                    match matched(quote!(#(#lead)* #inner), &ahead) {
                        Ok(round) if ahead.cursor() != input.cursor() => rounds.push(round),
                        _ => break,
                    }
                    input.advance_to(&ahead);
                }
                if rounds.is_empty() && is_punct(after.get(separator.len()), '+') {
                    return Err(input.error("no item"));
                }
                for name in names(repeated.stream()) {
                    let each = rounds.iter().filter_map(|round| round.get(&name).cloned()).collect();
                    fragments.insert(name, Fragment::Repeated(each));
                }
                &after[separator.len() + 1..]
            }
            (TokenTree::Group(expected), _) => {
                let (delimiter, _, content) = input.parse_any_delimiter()?;
                fragments.extend(matched(expected.stream(), &content)?);
                if delimiter != expected.delimiter() || !content.is_empty() {
                    return Err(input.error("another group"));
                }
                after
            }
            _ => {
                // A word that an outer expansion has marked still matches.
                let found = input.parse::<TokenTree>()?.to_string();
                if found.split("_of_macro").next() != Some(&first.to_string()) {
                    return Err(input.error("another token"));
                }
                after
            }
        };
    }
    Ok(fragments)
}

fn fragment(kind: &str, input: ParseStream) -> Result<TokenStream> {
    fn parsed<T: Parse + ToTokens>(input: ParseStream) -> Result<TokenStream> {
        Ok(input.parse::<T>()?.into_token_stream())
    }
    match kind {
        // Parentheses keep it whole. rustc ignores an invisible group that comes from an attribute.
        "expr" | "expr_2021" => Ok(match input.parse()? {
            atom @ (syn::Expr::Path(_) | syn::Expr::Lit(_) | syn::Expr::Paren(_)) => atom.into_token_stream(),
            other => {
                let mut group = Group::new(Delimiter::Parenthesis, other.to_token_stream());
                group.set_span(syn::spanned::Spanned::span(&other));
                group.into_token_stream()
            }
        }),
        "ident" => Ok(Ident::parse_any(input)?.into_token_stream()),
        "tt" => {
            // An operator of several characters is one token to a macro.
            let (start, mut tree) = (input.cursor(), TokenStream::new());
            let joined = ["..=", "<<=", ">>=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "..", "<<", ">>"];
            let text: String = std::iter::successors(start.punct(), |(punct, next)| {
                (punct.spacing() == proc_macro2::Spacing::Joint).then(|| next.punct()).flatten()
            })
            .map(|(punct, _)| punct.as_char())
            .collect();
            let is_update = text.get(1..2) == Some("=") && text.starts_with(['+', '-', '*', '/', '%', '^', '&', '|']);
            let len = joined.iter().find(|it| text.starts_with(**it)).map_or(1 + usize::from(is_update), |it| it.len());
            for _ in 0..len {
                tree.extend([input.parse::<TokenTree>()?]);
            }
            Ok(tree)
        }
        "literal" => {
            let literal = input.parse::<syn::Lit>()?.into_token_stream();
            Ok(if literal.to_string().starts_with('-') { quote!((#literal)) } else { literal })
        }
        "ty" => parsed::<syn::Type>(input),
        "path" => parsed::<syn::Path>(input),
        "block" => parsed::<syn::Block>(input),
        "pat" => Ok(Pat::parse_multi_with_leading_vert(input)?.into_token_stream()),
        "pat_param" => Ok(Pat::parse_single(input)?.into_token_stream()),
        _ => Err(input.error("another kind of fragment")),
    }
}

fn transcribe(body: TokenStream, fragments: &Fragments, rename: Rename) -> Option<TokenStream> {
    let (tokens, mut out, mut at): (Vec<TokenTree>, _, _) = (body.into_iter().collect(), TokenStream::new(), 0);
    while let Some(token) = tokens.get(at) {
        at += 1;
        match (token, tokens.get(at)) {
            (_, Some(TokenTree::Ident(name))) if is_punct(Some(token), '$') => {
                let Fragment::One(code) = fragments.get(&name.to_string())? else { return None };
                out.extend(code.clone());
                at += 1;
            }
            (_, Some(TokenTree::Group(repeated))) if is_punct(Some(token), '$') => {
                let (separator, _) = repetition(&tokens[at + 1..])?;
                let lists = names(repeated.stream()).into_iter().filter_map(|name| match fragments.get(&name)? {
                    Fragment::Repeated(each) => Some((name, each)),
                    Fragment::One(_) => None,
                });
                let lists: Vec<_> = lists.collect();
                for round in 0..lists.first()?.1.len() {
                    let mut inner = fragments.clone();
                    for (name, each) in &lists {
                        inner.insert(name.clone(), each.get(round)?.clone());
                    }
                    out.extend(separator.iter().filter(|_| round > 0).cloned());
                    out.extend(transcribe(repeated.stream(), &inner, rename)?);
                }
                at += separator.len() + 2;
            }
            (TokenTree::Group(group), _) => {
                let mut inner = Group::new(group.delimiter(), transcribe(group.stream(), fragments, rename)?);
                inner.set_span(group.span());
                out.extend([TokenTree::from(inner)]);
            }
            (TokenTree::Ident(word), _) => {
                rename(&tokens[..at - 1], word, &tokens[at..]).as_ref().unwrap_or(word).to_tokens(&mut out);
            }
            _ => out.extend([token.clone()]),
        }
    }
    Some(out)
}
