//! Which parameters of a kernel vary by item, and which all items share.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Result, Type};

use crate::errors::Errors;
use crate::ir::Ty;
use crate::names::generated;
use crate::syntax::{Kind, Mapping, Parameter, Signature, has_lifetimes};

/// As the runtime's type of this name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    Each,
    One,
    Slice,
}

pub(super) struct Port<'a> {
    pub(super) param: &'a Parameter,
    pub(super) sharing: Sharing,
    /// The type of one element.
    pub(super) element: &'a Type,
}

impl Port<'_> {
    /// Its name as a generated function's parameter, after `prefix`.
    pub(super) fn named(&self, prefix: &str) -> Ident {
        let (name, span) = (self.param.name.unraw().to_string(), generated(self.param.name.span()));
        match prefix {
            "" if name == "self" => Ident::new("this", span),
            "" => Ident::new_raw(&name, span),
            _ => Ident::new(&format!("{prefix}_of_{name}"), span),
        }
    }
}

impl quote::ToTokens for Sharing {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = format_ident!("{}", ["Each", "One", "Slice"][*self as usize]);
        tokens.extend(quote!(__k::Sharing::#name));
    }
}

/// The element type, if `ty` is a slice or a `Vec`.
pub(super) fn element_type(ty: &Type) -> Option<&Type> {
    match (ty, crate::syntax::ty_of(ty, &[])) {
        (Type::Slice(slice), _) => Some(&slice.elem),
        (Type::Path(path), Ty::Vec(_)) => match &path.path.segments.last()?.arguments {
            syn::PathArguments::AngleBracketed(given) => match given.args.first()? {
                syn::GenericArgument::Type(element) => Some(element),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn ports<'a>(signature: &'a Signature, mapping: &Mapping) -> Result<Vec<Port<'a>>> {
    let (mut errors, option) = (Errors::default(), &mapping.option);
    for name in mapping.varying.iter().flatten().filter(|name| signature.params.iter().all(|it| it.name != **name)) {
        errors.add(name.span(), format!("there is no parameter `{name}`"));
    }
    let ports = signature.params.iter().map(|param| {
        let (name, referent) = (&param.name, param.referent());
        let varies = mapping.varying.as_ref().map_or(!param.is_shared_reference(), |names| names.contains(name));
        let problem = match param.kind {
            Kind::Callable { .. } => Some("it is a closure or a function"),
            _ if param.is_mutable_reference() => Some("it is a `&mut`; return the new value instead"),
            _ if has_lifetimes(referent) => Some("it holds a reference"),
            _ if varies && element_type(referent).is_some() => {
                Some("a slice or a `Vec` cannot vary by item; use an array")
            }
            _ => None,
        };
        problem.inspect(|it| errors.add(name.span(), format!("a kernel cannot use the parameter `{name}`: {it}")));
        match element_type(referent) {
            Some(element) => Port { param, sharing: Sharing::Slice, element },
            None => Port { param, sharing: if varies { Sharing::Each } else { Sharing::One }, element: referent },
        }
    });
    let ports: Vec<Port> = ports.collect();
    if has_lifetimes(&signature.result) {
        errors.add(syn::spanned::Spanned::span(&signature.result), "a kernel cannot return a reference");
    }
    if matches!(crate::syntax::ty_of(&signature.result, &[]), Ty::Fallible(_)) {
        let message = "a kernel cannot return an `Option` or a `Result`: return a flag beside the value";
        errors.add(syn::spanned::Spanned::span(&signature.result), message);
    }
    errors.or(())?;
    if ports.iter().all(|port| port.sharing != Sharing::Each) {
        let message =
            format!("no parameter varies by item, as references are shared: name those that do, in `{option}(..)`");
        return Err(syn::Error::new(option.span(), message));
    }
    Ok(ports)
}
