//! The names of std that lowering knows, and the messages that several steps share.
//!
//! A name alone never decides a derivative: what is lowered by name fails to compile for a type that is not std's.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Macro, Path};

use crate::ir::Ty;
pub(in crate::lower) use crate::names::{is_conventionally_shared, is_integer_method, real_operands};

pub(in crate::lower) const CLOSURE_AS_VALUE: &str = "this closure carries a derivative, so #[differentiate] must see where it is called: \
    call it here, pass it to a function, or store it in a `Box<dyn Fn>`";
pub(in crate::lower) const ITERATOR_AS_VALUE: &str = "this iterator carries derivatives, so #[differentiate] must see where it is consumed: \
    consume it here, pass it to a function, or `collect` it into a `Vec` first";
pub(in crate::lower) const UNSAFE: &str = "#[differentiate] cannot follow a derivative through unsafe code or a raw pointer: use references and safe indexing";

pub(in crate::lower) fn is_in(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}

/// The last segment of `path`.
pub(in crate::lower) fn last(path: &Path) -> String {
    path.segments.last().map(|segment| syn::ext::IdentExt::unraw(&segment.ident).to_string()).unwrap_or_default()
}

pub(in crate::lower) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Whether `function` is spelled like a tuple struct or a variant.
pub(in crate::lower) fn is_constructor(function: &syn::Expr) -> bool {
    matches!(function, syn::Expr::Path(callee) if is_capitalised(&last(&callee.path)))
}

/// Whether `call` is spelled like the start of an iteration over a place, or like an adaptor of one.
pub(in crate::lower) fn starts_or_adapts_iteration(call: &syn::ExprMethodCall) -> bool {
    let name = call.method.to_string();
    match super::bare(&call.receiver) {
        _ if is_source(&name) || name == "into_iter" => true,
        syn::Expr::MethodCall(inner) => is_adaptor(&name) && starts_or_adapts_iteration(inner),
        other => is_adaptor(&name) && matches!(other, syn::Expr::Range(_)),
    }
}

/// Whether `expr` is spelled like a call whose type is not known until its value is used.
pub(in crate::lower) fn takes_type_from_use(expr: &syn::Expr) -> bool {
    match super::bare(expr) {
        syn::Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
            takes_type_from_use(&call.receiver)
        }
        syn::Expr::MethodCall(call) => {
            call.turbofish.is_none()
                && is_in("into try_into collect parse as_ref sum product", &call.method.to_string())
        }
        syn::Expr::Call(call) => {
            matches!(&*call.func, syn::Expr::Path(it) if is_in("default from from_iter Some Ok Err", &last(&it.path)))
        }
        syn::Expr::Reference(reference) => takes_type_from_use(&reference.expr),
        _ => false,
    }
}

/// Methods of a real number that answer yes or no.
pub(in crate::lower) fn is_real_query(name: &str) -> bool {
    is_in("is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive is_sign_negative is_zero", name)
}

/// Methods that start an iterator over a borrowed slice.
pub(in crate::lower) fn is_source(name: &str) -> bool {
    is_in("iter chunks chunks_exact rchunks rchunks_exact windows", name.strip_suffix("_mut").unwrap_or(name))
}

/// Methods whose result borrows from their receiver.
pub(in crate::lower) fn is_view(name: &str) -> bool {
    is_source(name) || is_in("as_slice as_mut_slice as_str as_ref first last get split_at split_first split_last", name)
}

/// Adaptors that pass on the items, or some of them, as they are.
pub(in crate::lower) fn is_selection(name: &str) -> bool {
    is_in("rev cycle skip take step_by enumerate fuse peekable filter take_while skip_while inspect", name)
}

pub(in crate::lower) fn is_adaptor(name: &str) -> bool {
    is_selection(name) || is_in("map zip chain copied cloned filter_map flat_map flatten map_while scan", name)
}

/// Adaptors that `Option` and arrays lack.
pub(in crate::lower) fn is_iterator_only(name: &str) -> bool {
    is_adaptor(name) && !is_in("map zip copied cloned filter flatten take inspect", name)
}

/// Methods of std and of the libraries whose results are containers, or iterators whose items are there already.
pub(in crate::lower) fn is_of_containers(name: &str) -> bool {
    let list = "values keys range rows columns row_iter column_iter outer_iter axis_iter indexed_iter row column diag
        to_vec to_array clone to_owned collect split_off remainder slice view";
    is_in(list, name.trim_end_matches("_mut")) || is_view(name) || is_adaptor(name) || name.starts_with("as_")
}

pub(in crate::lower) fn is_consumer(name: &str) -> bool {
    let list = "sum product fold for_each collect count last nth next find find_map position any all max_by min_by
        max_by_key min_by_key reduce unzip try_fold try_for_each partition rfold rfind rposition next_back max min";
    is_in(list, name)
}

/// Consumers that take `&mut self`, and stop when they have their answer.
pub(in crate::lower) fn borrows_iterator(name: &str) -> bool {
    is_in("next next_back nth find rfind find_map position rposition any all try_fold try_for_each", name)
}

/// Methods that, in std, change nothing and keep nothing. In a condition they need no derivative.
pub(in crate::lower) fn is_harmless(name: &str) -> bool {
    let list = "len is_empty capacity contains starts_with ends_with is_sorted is_some is_none is_ok is_err is_some_and
        is_none_or is_ok_and unwrap expect unwrap_or is_lt is_le is_gt is_ge
        is_eq is_ne then then_with then_some clone to_owned to_string to_vec into into_iter sin_cos to_f32 to_f64
        to_usize to_isize to_i32 to_i64 to_u32 to_u64 binary_search_by partition_point unwrap_or_else map_or classify";
    let is_iteration = is_adaptor(name)
        || is_consumer(name) && !is_in("next next_back nth", name)
        || is_view(name) && !name.contains("_mut");
    let is_of_number = real_operands(name).is_some() || is_real_query(name) || is_integer_method(name);
    is_in(list, name) || is_comparison(name) || is_of_number || is_iteration
}

/// The methods behind `==` and `<`, and their relatives.
pub(in crate::lower) fn is_comparison(name: &str) -> bool {
    is_in("partial_cmp total_cmp cmp eq ne lt le gt ge", name)
}

/// Whether std has a harmless method `name` for a receiver of this type. Of an unknown type, any such name suggests it.
pub(in crate::lower) fn is_harmless_for(receiver: &Ty, name: &str) -> bool {
    let common = "partial_cmp cmp eq ne lt le gt ge clone to_owned to_string into";
    let sequences = "len is_empty capacity contains starts_with ends_with is_sorted to_vec into_iter binary_search_by
        partition_point map";
    let optional =
        "is_some is_none is_ok is_err is_some_and is_none_or is_ok_and unwrap expect unwrap_or unwrap_or_else
        map map_or filter zip copied cloned flatten as_ref iter into_iter inspect";
    is_harmless(name)
        && match receiver.peeled() {
            _ if is_in(common, name) => true,
            Ty::Slice(_) | Ty::Array(_) | Ty::Vec(_) => is_in(sequences, name) || is_view(name),
            Ty::Fallible(_) => is_in(optional, name),
            Ty::Real => !is_adaptor(name) && (!is_consumer(name) || real_operands(name).is_some()),
            _ => true,
        }
}

/// Whether a call of the harmless method `name` on this type is certain to reach std's, which takes the receiver first.
pub(in crate::lower) fn is_unrivalled(receiver: &Ty, name: &str) -> bool {
    match receiver {
        Ty::Real => real_operands(name).is_some() || is_real_query(name) && name != "is_zero",
        Ty::Ref { mutable: false, to } => matches!(**to, Ty::Slice(_) | Ty::Vec(_)) && is_in("len is_empty", name),
        Ty::Fallible(_) => takes_self(name) && is_harmless_for(receiver, name),
        Ty::Array(_) => is_in("map into_iter", name),
        Ty::Vec(_) => name == "into_iter",
        _ => false,
    }
}

/// Harmless methods that, in std, take `self` by value, where it need not be `Copy`.
pub(in crate::lower) fn takes_self(name: &str) -> bool {
    is_adaptor(name) && name != "take"
        || takes_function(name)
        || name.starts_with("into")
        || name.starts_with("unwrap")
        || name == "expect"
}

pub(in crate::lower) fn is_diverging_macro(invocation: &Macro) -> bool {
    is_in("panic unreachable unimplemented todo", &last(&invocation.path))
}

/// Macros that only test or print their arguments.
pub(in crate::lower) fn is_reporting_macro(invocation: &Macro) -> bool {
    let list = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne print println eprint eprintln
        format write writeln matches";
    is_diverging_macro(invocation) || is_logging_macro(invocation) || is_in(list, &last(&invocation.path))
}

pub(in crate::lower) fn is_logging_macro(invocation: &Macro) -> bool {
    is_in("trace debug info warn error event span", last(&invocation.path).trim_end_matches("_span"))
}

/// The runtime's function that confirms the value of such a macro to hold no number.
pub(in crate::lower) fn confirmation(invocation: &Macro) -> &'static str {
    if last(&invocation.path).ends_with("span") { "span" } else { "inert" }
}

/// Macros that may return an `Err` from the function around them.
pub(in crate::lower) fn is_failing_macro(invocation: &Macro) -> bool {
    is_in("bail ensure", &last(&invocation.path))
}

/// Macros that make the payload of an `Err`, which carries no derivative.
pub(in crate::lower) fn is_error_macro(invocation: &Macro) -> bool {
    is_in("anyhow eyre format_err", &last(&invocation.path))
}

/// Whether `path` names `variant` of `Option` or `Result`, as opposed to one of another enum.
pub(in crate::lower) fn is_prelude_variant(path: &Path, variant: &str) -> bool {
    last(path) == variant
        && path.segments.iter().rev().nth(1).is_none_or(|owner| owner.ident == "Option" || owner.ident == "Result")
}

/// If `path` spells an operator as a function, as `Add::add` and `f64::add` do: that function, and the operator.
pub(in crate::lower) fn operator_function(path: &Path, is_of_real: bool) -> Option<(TokenStream, TokenStream)> {
    let (name, method) = (last(path), &path.segments.last()?.ident);
    let (owner, symbol) = match &*name {
        "add" => ("Add", quote!(+)),
        "sub" => ("Sub", quote!(-)),
        "mul" => ("Mul", quote!(*)),
        "div" => ("Div", quote!(/)),
        "rem" => ("Rem", quote!(%)),
        _ => return None,
    };
    let is_of_trait = path.segments.iter().rev().nth(1).is_some_and(|segment| segment.ident == owner);
    let owner = format_ident!("{owner}");
    (is_of_real || is_of_trait).then(|| (quote!(#owner::#method), symbol))
}

/// Whether `path` names `rlx_ad::constant`.
pub(in crate::lower) fn is_constant_marker(path: &Path) -> bool {
    last(path) == "constant"
        && path.segments.iter().rev().nth(1).is_none_or(|owner| owner.ident == crate::names::facade_name())
}

/// Whether `path` names a helper that a template calls. None of them returns a derivative.
pub(in crate::lower) fn is_helper(path: &Path) -> bool {
    path.segments.first().is_some_and(|first| first.ident == "__rt")
        && builtin(path).is_none()
        && path.segments.iter().all(|it| it.ident != "Box")
}

/// The rule that `path` names, if it is one of the runtime's `functions` that a template calls.
pub(in crate::lower) fn builtin(path: &Path) -> Option<&'static str> {
    let list = "filled element converted conj real_part imaginary_part sloped custom pulled listed deferred as_slice expected of_std occupied occupant";
    let is_function =
        path.segments.len() == 3 && path.segments[0].ident == "__rt" && path.segments[1].ident == "functions";
    list.split(' ').find(|name| is_function && path.segments[2].ident == name)
}

/// Harmless methods whose last argument is a function that gets the items.
pub(in crate::lower) fn takes_function(name: &str) -> bool {
    let list = "map filter filter_map flat_map map_while take_while skip_while inspect scan fold for_each find find_map
        position any all max_by min_by max_by_key min_by_key reduce try_fold try_for_each partition is_some_and is_none_or
        is_ok_and binary_search_by partition_point map_or rfold rfind rposition";
    is_in(list, name)
}
