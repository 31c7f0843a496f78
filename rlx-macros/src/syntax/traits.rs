//! Trait bounds, any of which may name a trait that has `#[differentiate]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, Path, PathArguments};

use crate::names::{runtime, without_generics};

/// Traits that are known not to be annotated. Leaving them out only saves compile time.
const COMMON: &str = "Add AddAssign Any AsMut AsRef Borrow Clone Copy Debug Default Deref DerefMut Differentiable
    Display Div DivAssign Eq Float FloatConst Fn FnMut FnOnce From FromPrimitive Hash Implements Index IndexMut Into IntoIterator
    Iterator Mul MulAssign Neg Num One Ord PartialEq PartialOrd Product Real Rem RemAssign Send Sized Sub SubAssign
    Sum Sync ToPrimitive Zero";

/// A trait with its generic arguments.
pub(crate) struct TraitRef<'a>(pub(crate) &'a Path);

impl TraitRef<'_> {
    pub(crate) fn may_be_annotated(&self) -> bool {
        let is_common = |last: &syn::PathSegment| COMMON.split_whitespace().any(|name| last.ident == name);
        !self.0.segments.last().is_some_and(is_common)
    }

    /// A block for the trait's id.
    pub(crate) fn id(&self) -> TokenStream {
        let (runtime, facts) = (runtime(), self.facts());
        quote!({ #runtime::trait_id(&#facts) })
    }

    /// A block that tells whether it has the attribute.
    pub(crate) fn is_annotated(&self) -> TokenStream {
        let (runtime, id) = (runtime(), self.id());
        quote!({ (#id) != #runtime::PLAIN_TRAIT })
    }

    /// The bound that gives generic code its rules.
    pub(crate) fn rules(&self, generics: &syn::Generics) -> TokenStream {
        let (runtime, id, is_annotated, arguments) =
            (runtime(), self.id(), self.is_annotated(), self.arguments(generics));
        quote!(#runtime::Implements<#id, #is_annotated, #arguments>)
    }

    /// A block for the runtime's `TraitFacts`. An annotated trait has a constant of its own name, which hides the fallback.
    pub(crate) fn facts(&self) -> TokenStream {
        let (runtime, name) = (runtime(), without_generics(self.0));
        quote!({ #[allow(unused_imports)] use #runtime::PLAIN_FACTS as __Twin; { use #name as __Twin; __Twin } })
    }

    /// One type that stands for its type arguments, which may be among the `generics`.
    pub(crate) fn arguments(&self, generics: &syn::Generics) -> TokenStream {
        let given = self.0.segments.last().into_iter().flat_map(|last| match &last.arguments {
            PathArguments::AngleBracketed(given) => given.args.iter().collect(),
            _ => Vec::new(),
        });
        // A constant cannot be told from a type by its spelling, so a bare name counts only by its use as a type.
        let is_type = |ty: &syn::Type| {
            !is_constant_name(ty) || generics.type_params().any(|it| crate::tokens::is_same(&it.ident, ty))
        };
        let types = given.filter(|argument| matches!(argument, GenericArgument::Type(ty) if is_type(ty)));
        quote!((#(*const #types,)*))
    }
}

/// Whether a generic argument is a bare name in capitals, which may be a constant.
fn is_constant_name(argument: &syn::Type) -> bool {
    let syn::Type::Path(path) = argument else { return false };
    path.path.get_ident().is_some_and(|name| !name.to_string().contains(char::is_lowercase))
}
