//! The attribute on an inline module, which stands for the attribute and the derive on what is inside.

use proc_macro2::TokenStream;
use syn::{Attribute, Error, Item, ItemMod, Result, parse_quote};

use super::{Options, is_our_attribute};
use crate::names::facade;
use crate::tokens::mentions;

/// Traits whose methods no derivative goes through, or that have rules of the runtime's.
const PLAIN_TRAITS: &str = "AsMut AsRef Borrow Clone Debug Default Deserialize Display Drop Eq Error FromIterator FromStr Hash \
    IntoIterator Iterator Ord PartialEq PartialOrd Product Serialize Write";

/// Marks each item of `module` that has no attribute of its own, with these `options`.
pub(crate) fn annotate(module: &mut ItemMod, options: &TokenStream) -> Result<()> {
    let parsed = Options::parse(options.clone())?;
    if parsed.wrt.is_some()
        || !parsed.outputs.is_empty()
        || parsed.name.is_some()
        || parsed.skip.is_some()
        || parsed.has_rules()
    {
        return Err(Error::new_spanned(
            options,
            "`wrt`, `outputs`, `name`, `skip` and custom rules go on the functions of a module",
        ));
    }
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new_spanned(&module.ident, "#[differentiate] needs the module's items between braces"));
    };
    let facade = facade();
    let attribute: Attribute = parse_quote!(#[#facade::differentiate(__defers_refusal, #options)]);
    let modules: Vec<_> =
        items.iter().filter_map(|item| if let Item::Mod(it) = item { Some(it.ident.clone()) } else { None }).collect();
    for item in items {
        let attributes = match item {
            Item::Struct(syn::ItemStruct { attrs, .. }) | Item::Enum(syn::ItemEnum { attrs, .. }) => {
                if !is_skipped(attrs)
                    && !attrs
                        .iter()
                        .any(|it| it.path().is_ident("derive") && mentions(it, |word| word == "Differentiable"))
                {
                    attrs.push(parse_quote!(#[derive(#facade::LenientlyDifferentiable)]));
                }
                continue;
            }
            Item::Fn(function) if function.sig.ident != "main" && !modules.contains(&function.sig.ident) => {
                &mut function.attrs
            }
            Item::Impl(block) => {
                let name = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
                if name.is_some_and(|name| PLAIN_TRAITS.split_whitespace().any(|plain| name.ident == plain)) {
                    continue;
                }
                &mut block.attrs
            }
            Item::Trait(declaration) => &mut declaration.attrs,
            Item::Mod(inner) if inner.content.is_some() => &mut inner.attrs,
            _ => continue,
        };
        let is_test = attributes.iter().any(|it| mentions(it, |word| word == "test"));
        if !is_skipped(attributes) && !is_test && !attributes.iter().any(is_our_attribute) {
            attributes.push(attribute.clone());
        }
    }
    Ok(())
}

/// Removes a `#[differentiate(skip)]`, and tells whether there was one.
fn is_skipped(attributes: &mut Vec<Attribute>) -> bool {
    let is_skip =
        |it: &mut Attribute| is_our_attribute(it) && it.parse_args().is_ok_and(|option: syn::Ident| option == "skip");
    attributes.extract_if(.., is_skip).count() != 0
}
