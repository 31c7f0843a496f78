//! The attribute on an inline module, which stands for the attribute and the derive on what is inside.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Error, Item, ItemMod, Result, parse_quote};

use super::{Options, is_our_attribute};
use crate::names::facade;
use crate::tokens::{is_punct, mentions};

/// Traits whose methods no derivative goes through, or that have rules of the runtime's.
const PLAIN_TRAITS: &str = "Borrow Clone Debug Default Deserialize Display Drop Eq Error FromIterator FromStr Hash \
    IntoIterator Ord PartialEq PartialOrd Product Serialize Write";

pub(crate) fn is_plain(block: &syn::ItemImpl) -> bool {
    let implemented = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
    implemented.is_some_and(|it| PLAIN_TRAITS.split_whitespace().any(|plain| it.ident == plain))
}

/// `tokens` from the definition of a macro, with `attribute` before each `impl` block that they make.
fn annotate_impls(tokens: TokenStream, attribute: &Attribute, depth: usize) -> TokenStream {
    let (mut annotated, mut last) = (TokenStream::new(), None::<TokenTree>);
    for mut token in tokens {
        let starts_item = match &last {
            Some(TokenTree::Group(before)) => {
                before.delimiter() != Delimiter::Parenthesis
                    && !mentions(before, |word| word == "differentiate" && before.delimiter() == Delimiter::Bracket)
            }
            other => other.is_none() || [';', '*', '+'].into_iter().any(|it| is_punct(other.as_ref(), it)),
        };
        match &mut token {
            TokenTree::Ident(word) if word == "impl" && starts_item && depth > 0 => attribute.to_tokens(&mut annotated),
            // The body of a rule, or a repetition in one.
            TokenTree::Group(group) if is_punct(last.as_ref(), if depth == 0 { '>' } else { '$' }) => {
                let mut inner = Group::new(group.delimiter(), annotate_impls(group.stream(), attribute, depth + 1));
                inner.set_span(group.span());
                *group = inner;
            }
            _ => {}
        }
        annotated.extend(last.insert(token).to_token_stream());
    }
    annotated
}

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
    let (inherited, mut macros) = (&parsed.macros, Vec::<syn::ItemMacro>::new());
    let functions =
        items.iter().filter_map(|item| if let Item::Fn(it) = item { Some(it.sig.ident.clone()) } else { None });
    let functions: Vec<_> = functions.filter(|name| name.to_string().starts_with(char::is_uppercase)).collect();
    let attribute = |macros: &[syn::ItemMacro]| -> Attribute {
        let comma =
            (!options.is_empty() && !is_punct(options.clone().into_iter().last().as_ref(), ',')).then(|| quote!(,));
        parse_quote!(#[#facade::differentiate(__defers_refusal, #options #comma #(__function = #functions,)* #(__macro = #macros),*)])
    };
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
            Item::Impl(block) => &mut block.attrs,
            Item::Macro(definition) if definition.ident.is_some() => {
                let is_exported = definition.attrs.iter().any(|it| it.path().is_ident("macro_export"));
                // In another macro, a `$` of the attribute's would be taken for that one's own.
                if mentions(&definition.mac.tokens, |word| word == "impl") && !is_exported && inherited.is_empty() {
                    definition.mac.tokens = annotate_impls(definition.mac.tokens.clone(), &attribute(&[]), 0);
                }
                macros.push(definition.clone());
                continue;
            }
            Item::Trait(declaration) => &mut declaration.attrs,
            Item::Mod(inner) if inner.content.is_some() => &mut inner.attrs,
            _ => continue,
        };
        let is_test = attributes.iter().any(|it| mentions(it, |word| word == "test"));
        if !is_skipped(attributes) && !is_test && !attributes.iter().any(is_our_attribute) {
            attributes.push(attribute(&macros));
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
