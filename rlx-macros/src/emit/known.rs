//! Calls that may be those of a free function of nalgebra, glam or ndarray. The runtime's `known` module describes them.

use proc_macro2::{Literal, Span, TokenStream};
use quote::format_ident;

use crate::names::{key, quote_at};

/// The runtime's modules for the versions of a crate, and that crate's functions.
const FUNCTIONS: [(&[&str], &str); 3] = [
    (&["nalgebra_0_34", "nalgebra_0_35"], "center convert distance distance_squared"),
    (&["glam_0_34"], "vec2 vec3 vec3a vec4 quat mat2 mat3 mat4 dvec2 dvec3 dvec4 dquat dmat2 dmat3 dmat4"),
    (&["ndarray_0_17"], "arr1 arr2 aview1 concatenate stack"),
];

/// The rule of the library function at `path` if `__callee` is that, and else what was `found` for it.
pub(super) fn or_known(found: TokenStream, path: &syn::Path, span: Span) -> TokenStream {
    let Some(name) = path.segments.last().map(|last| &last.ident) else { return found };
    let crates = FUNCTIONS.iter().filter(|(_, functions)| functions.split(' ').any(|function| name == function));
    let key = Literal::u64_unsuffixed(key(&name.to_string()));
    crates.flat_map(|(versions, _)| *versions).map(|version| format_ident!("{version}")).fold(found, |found, version| {
        quote_at!(span=> {
            use __rt::known::{Namesake as _, #version as __library};
            __rt::known::candidate::<#key, __library::Functions, _, _, _>(__library::#name, &__callee, #found).choose()
        })
    })
}
