//! The names that generated code shares with the runtime.

use std::cell::RefCell;

use proc_macro_crate::FoundCrate;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Member;
use syn::ext::IdentExt;

/// What the crate that is being compiled calls rlx-ad. Its manifest may rename it.
pub(crate) fn facade_name() -> String {
    FACADE.with_borrow(Clone::clone)
}

thread_local! {
    static FACADE: RefCell<String> = RefCell::new("rlx_ad".to_owned());
}

/// Looks the name up. Each expansion does, since an editor runs those of many crates in one process.
pub(crate) fn find_facade() {
    FACADE.set(match proc_macro_crate::crate_name("rlx-ad") {
        Ok(FoundCrate::Name(name)) => name,
        // Builds without Cargo have no manifest.
        Ok(FoundCrate::Itself) | Err(_) => "rlx_ad".to_owned(),
    });
}

/// The path of the crate that users depend on.
pub(crate) fn facade() -> TokenStream {
    let name = format_ident!("{}", facade_name());
    quote!(::#name)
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

/// The key of `IntoIterator` for a reference.
pub(crate) fn traversal_key(is_mutable: bool) -> u64 {
    key(if is_mutable { "&mut" } else { "&" })
}

/// The key of a field. That of an unnamed one is its position.
pub(crate) fn field_key(member: &Member) -> u64 {
    match member {
        Member::Named(name) => key(&name.unraw().to_string()),
        Member::Unnamed(position) => u64::from(position.index),
    }
}

/// Whether `name` is that of the method of one of std's operator or conversion traits.
pub(crate) fn is_operator(name: &str) -> bool {
    OPERATORS.split(' ').chain(["from", "try_from"]).any(|operator| operator == name.trim_end_matches("_assign"))
}

const OPERATORS: &str = "add sub mul div rem neg not bitand bitor bitxor shl shr";

/// Whether `operator` is the key of one of std's operators that give a value.
pub(crate) fn is_arithmetic(operator: u64) -> bool {
    OPERATORS.split(' ').any(|name| key(name) == operator)
}

/// Whether `operator` is the key of a compound assignment.
pub(crate) fn is_update(operator: u64) -> bool {
    OPERATORS.split(' ').any(|name| key(&format!("{name}_assign")) == operator)
}

/// How many real operands std's float method `name` has, with the receiver.
pub(crate) fn real_operands(name: &str) -> Option<usize> {
    let unary = "to_degrees to_radians fract next_up next_down floor ceil round round_ties_even trunc signum recip sqrt
        cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh abs powi";
    let binary = "midpoint div_euclid rem_euclid hypot powf log atan2 copysign max min abs_sub";
    [unary, binary, "mul_add clamp"]
        .iter()
        .position(|list| list.split_whitespace().any(|known| known == name))
        .map(|position| position + 1)
}

/// Methods of an integer that give an integer.
pub(crate) fn is_integer_method(name: &str) -> bool {
    let list = "min max clamp abs abs_diff signum pow isqrt ilog2 div_ceil div_euclid rem_euclid count_ones count_zeros
        leading_zeros trailing_zeros next_power_of_two is_power_of_two is_multiple_of unsigned_abs saturating_add
        saturating_sub saturating_mul wrapping_add wrapping_sub wrapping_mul";
    list.split_whitespace().any(|known| known == name)
}

/// Names that hardly anybody gives to a method that takes `&mut self`.
pub(crate) fn is_conventionally_shared(name: &str) -> bool {
    matches!(name, "len" | "iter" | "clone")
        || real_operands(name).is_some()
        || ["is_", "to_", "as_"].iter().any(|it| name.starts_with(it))
}

/// Whether the crate `libm` has a function `name` with a rule.
pub(crate) fn is_of_libm(name: &str) -> bool {
    let list = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor j0 j1 lgamma
        log log10 log1p log2 rint round roundeven sin sinh sqrt tan tanh tgamma trunc y0 y1 atan2 copysign fdim fmax fmin
        fmod hypot pow remainder fma";
    list.split_whitespace().any(|known| known == name || name.strip_suffix('f') == Some(known))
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

/// `path` as a `use` item takes it.
pub(crate) fn without_generics(path: &syn::Path) -> syn::Path {
    let mut path = path.clone();
    // With the span of the 2015 edition, an import would start at the crate's root.
    if let Some(first) = path.segments.first_mut().filter(|it| path.leading_colon.is_none() && it.ident != "$crate") {
        first.ident.set_span(generated(first.ident.span()));
    }

    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}

/// A trait whose method `name` every sized type has, and which takes `self` as `receiver` says.
pub(crate) fn stand_in(name: &Ident, arity: usize, receiver: TokenStream, others: TokenStream) -> TokenStream {
    let params = vec![quote!(_: ()); arity];
    quote_at!(name.span()=>
        trait __StandIn: ::core::marker::Sized {
            fn #name(#receiver, #(#params),*) -> __rt::StandIn {
                __rt::StandIn
            }
            #others
        }
        impl<T> __StandIn for T {}
    )
}

/// An expression for the rule beside the function at `path`. Without one, it is that of `builtin` or else `Plain`.
pub(crate) fn rule_by_name(path: &syn::Path, builtin: Option<TokenStream>, span: Span) -> TokenStream {
    // `use` imports every namespace that has the name. Without a hidden type, the outer alias stays visible.
    let (name, mut found) = (without_generics(path), quote_at!(span=> __Twin::__rlx_rule()));
    if let (None, Some(last)) = (&builtin, name.segments.last()) {
        // After `mod f; use f::*;` the name is the module's, and the hidden type is inside it.
        found = quote_at!(span=> { use __Twin as #last; { use __Twin::*; #last::__rlx_rule() } });
    }
    let fallback = builtin.unwrap_or(quote!(__rt::Missing));
    quote_at!(span=> { use #fallback as __Twin; { use #name as __Twin; #found } })
}
