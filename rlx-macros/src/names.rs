//! The names that generated code shares with the runtime.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Member;
use syn::ext::IdentExt;

/// The path of the crate that users depend on.
pub(crate) fn facade() -> TokenStream {
    quote!(::rlx_ad)
}

/// The path of the runtime's private interface.
pub(crate) fn runtime() -> TokenStream {
    let facade = facade();
    quote!(#facade::__private)
}

/// The key of a method, field or variant: the 64-bit FNV-1a hash of its name, as the runtime computes it.
pub(crate) fn key(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// The key of a field. That of an unnamed one is its position.
pub(crate) fn field_key(member: &Member) -> u64 {
    match member {
        Member::Named(name) => key(&name.unraw().to_string()),
        Member::Unnamed(position) => u64::from(position.index),
    }
}

/// A span that points at the user's tokens in errors, and otherwise belongs to the macro: lints skip it, and names
/// resolve alike wherever the user's tokens came from.
pub(crate) fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// `quote!` for code whose errors should point at `$span`.
macro_rules! quote_at {
    ($span:expr => $($code:tt)*) => {
        quote::quote_spanned!($crate::names::generated($span) => $($code)*)
    };
}

pub(crate) use quote_at;
