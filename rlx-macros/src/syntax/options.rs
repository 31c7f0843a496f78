//! The options of `#[differentiate(..)]`.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Result, Token};

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) wrt: Option<Vec<Ident>>,
    pub(crate) outputs: Vec<Ident>,
    pub(crate) name: Option<Ident>,
    pub(crate) simd: bool,
    pub(crate) no_fusion: bool,
    pub(crate) explain: bool,
    pub(crate) skip: Option<Ident>,
}

impl Options {
    pub(crate) fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        syn::meta::parser(|meta| options.read(&meta)).parse2(tokens)?;
        Ok(options)
    }

    fn read(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let option = meta.path.require_ident()?;
        match &*option.to_string() {
            "wrt" => self.wrt.get_or_insert_default().extend(names(meta)?),
            "outputs" => self.outputs.extend(names(meta)?),
            "name" => self.name = Some(meta.value()?.parse()?),
            "simd" => self.simd = true,
            "no_fusion" => self.no_fusion = true,
            "explain" => self.explain = true,
            "skip" => self.skip = Some(option.clone()),
            "checkpoint" => return Err(meta.error("`checkpoint` goes on a loop inside an annotated function")),
            _ => {
                let known =
                    "`wrt(..)`, `outputs(..)`, `name = ..`, `simd`, `no_fusion`, `explain` and, on a method, `skip`";
                return Err(meta.error(format!("unknown option `{option}`: #[differentiate] takes {known}")));
            }
        }
        Ok(())
    }
}

fn names(meta: &ParseNestedMeta) -> Result<Punctuated<Ident, Token![,]>> {
    let list;
    syn::parenthesized!(list in meta.input);
    list.parse_terminated(Ident::parse_any, Token![,])
}

pub(crate) fn is_our_attribute(attribute: &syn::Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "differentiate")
}
