//! The limit on nesting. Parsing and lowering recurse, so it is checked on the tokens, before either.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::{Error, Result};

/// How deep brackets may nest.
const MAX_BRACKETS: usize = 100;

/// How many terms, factors, method calls and `else`s one expression may chain.
const MAX_CHAIN: usize = 800;

/// A bracket takes this much more stack than a link of a chain.
const BRACKET: usize = MAX_CHAIN / MAX_BRACKETS;

pub(crate) fn check_nesting(tokens: TokenStream) -> Result<()> {
    within(tokens, MAX_CHAIN + BRACKET).map(drop)
}

/// The depth of `tokens`, or an error where it exceeds `budget`.
fn within(tokens: TokenStream, budget: usize) -> Result<usize> {
    let (mut deepest, mut terms, mut chain, mut inner, mut after_block) = (0, 0, 0, 0, false);
    for token in tokens {
        let is_link = match &token {
            TokenTree::Punct(punct) => punct.spacing() == Spacing::Alone && !matches!(punct.as_char(), ';' | ',' | '#'),
            TokenTree::Ident(word) => ["else", "as", "return", "break"].iter().any(|link| word == link),
            _ => false,
        };
        let ends = matches!(&token, TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ','));
        if ends || after_block && !is_link {
            (terms, chain, inner) = (0, 0, 0);
        }
        // The factors of one term do not nest inside those of the next.
        if matches!(&token, TokenTree::Punct(punct) if matches!(punct.as_char(), '+' | '-')) {
            (chain, terms) = (terms, terms + 1);
        }
        chain += usize::from(is_link);
        after_block = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        if let (TokenTree::Group(group), Some(left)) = (&token, budget.checked_sub(chain + BRACKET)) {
            inner = inner.max(BRACKET + within(group.stream(), left)?);
        } else if matches!(token, TokenTree::Group(_)) || chain + inner > budget {
            let message = format!(
                "this is nested too deeply for #[differentiate], which takes {MAX_BRACKETS} levels of brackets or \
                 {MAX_CHAIN} terms in one expression: move a part into a variable or a function"
            );
            return Err(Error::new(token.span(), message));
        }
        deepest = deepest.max(chain + inner);
    }
    Ok(deepest)
}
