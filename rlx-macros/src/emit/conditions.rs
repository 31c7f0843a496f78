//! Compile-time conditions, as constant expressions and as types.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::ir::{Activity, Condition, Stability};

/// The type parameter that holds the role of the parameter at `position`.
pub(super) fn role(position: usize) -> Ident {
    format_ident!("__F{position}")
}

fn combine(operator: TokenStream, flags: impl Iterator<Item = TokenStream>) -> Option<TokenStream> {
    flags.reduce(|a, b| quote!(#operator<#a, #b>))
}

impl Activity {
    /// The `Flag` type that is on when this is active.
    pub(crate) fn flag(self) -> TokenStream {
        if self == Activity::ALWAYS {
            return quote!(__rt::Yes);
        }
        let flags = self.params().map(role).map(|role| quote!(#role::Active));
        combine(quote!(__rt::Or), flags).unwrap_or(quote!(__rt::No))
    }
}

impl Stability {
    /// The `Flag` type that is on when this is stable.
    pub(crate) fn flag(self) -> TokenStream {
        match self {
            Stability::Never => quote!(__rt::No),
            Stability::Always => quote!(__rt::Yes),
            Stability::Param(position) => {
                let role = role(position);
                quote!(#role::Stable)
            }
        }
    }
}

impl Condition {
    /// The `Flag` type that is on when this holds.
    pub(crate) fn flag(&self) -> TokenStream {
        if self.is_always() {
            return quote!(__rt::Yes);
        }
        let clauses = self.clauses().iter().filter_map(|clause| {
            let activity = (clause.activity != Activity::ALWAYS).then(|| clause.activity.flag());
            let stability = clause.stability().map(|(position, stable)| {
                let flag = Stability::Param(position).flag();
                if stable { flag } else { quote!(__rt::Not<#flag>) }
            });
            combine(quote!(__rt::And), activity.into_iter().chain(stability))
        });
        combine(quote!(__rt::Or), clauses).unwrap_or(quote!(__rt::No))
    }
}

impl ToTokens for Condition {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let flag = self.flag();
        tokens.extend(match (self.is_always(), self.is_possible()) {
            (true, _) => quote!(true),
            (_, false) => quote!(false),
            _ => quote!(<#flag as __rt::Flag>::ON),
        });
    }
}

impl ToTokens for Activity {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        Condition::from(*self).to_tokens(tokens);
    }
}

/// The expression `code` where `when` holds, and a blank elsewhere.
pub(super) fn guarded(when: impl Into<Condition>, code: TokenStream) -> TokenStream {
    let when = when.into();
    if when.is_always() { code } else { quote!(if #when { #code } else { __rt::blank() }) }
}

/// The statements `code` where `when` holds.
pub(super) fn conditional(when: Activity, code: TokenStream) -> TokenStream {
    if when == Activity::ALWAYS { code } else { quote!(if #when { #code }) }
}
