//! The options of `#[differentiate(..)]`.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, Result, Token};

/// How a Jacobian is computed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sweep {
    Forward,
    Reverse,
    /// Its shape decides.
    Either,
}

/// The option `batch` or `gpu`.
#[derive(Clone)]
pub(crate) struct Mapping {
    pub(crate) option: Ident,
    /// The parameters that vary by item, if they are named.
    pub(crate) varying: Option<Vec<Ident>>,
}

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) wrt: Option<Vec<Ident>>,
    pub(crate) outputs: Vec<Ident>,
    pub(crate) name: Option<Ident>,
    pub(crate) simd: bool,
    pub(crate) no_fusion: bool,
    pub(crate) nan_safe: bool,
    pub(crate) explain: bool,
    pub(crate) pullback: bool,
    pub(crate) jacobian: Option<Sweep>,
    pub(crate) hessian: bool,
    pub(crate) sparse: Option<Ident>,
    pub(crate) higher_order: bool,
    /// The columns of a matrix that one run computes.
    pub(crate) chunk: Option<usize>,
    pub(crate) batch: Option<Mapping>,
    pub(crate) gpu: Option<Mapping>,
    pub(crate) skip: Option<Ident>,
    /// The partial derivative for each input.
    pub(crate) slopes: Option<Vec<(Ident, Expr)>>,
    /// The functions that stand for the body in each mode.
    pub(crate) forward: Option<ExprPath>,
    pub(crate) reverse: Option<ExprPath>,
    /// Whether it is the function that is generated from another's `slopes`.
    pub(crate) is_slopes: bool,
    /// Whether only differentiated code uses its derivatives, which keeps them out of rlx-ad's own public interface.
    pub(crate) is_only_callee: bool,
    /// Whether what has no derivative is an error only where one reaches it, as in an annotated module.
    pub(crate) defers_refusal: bool,
    /// Whether the iterator that it returns cannot be collected first.
    pub(crate) returns_lazily: bool,
    /// The `macro_rules!` before it in an annotated module.
    pub(crate) macros: Vec<syn::ItemMacro>,
    /// The functions of that module whose names start with a capital.
    pub(crate) functions: Vec<Ident>,
}

impl Options {
    /// Whether products and other smooth rules keep their guard against zero times infinity.
    pub(crate) fn guards_every_rule(&self) -> bool {
        self.nan_safe || !self.simd
    }

    pub(crate) fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        syn::meta::parser(|meta| options.read(&meta)).parse2(tokens)?;
        Ok(options)
    }

    /// Adds the options of the `impl` block or the trait around a method.
    pub(crate) fn inherit(&mut self, shared: &Options) {
        self.is_only_callee |= shared.is_only_callee;
        self.defers_refusal |= shared.defers_refusal;
        self.macros.clone_from(&shared.macros);
        self.functions.clone_from(&shared.functions);
        self.simd |= shared.simd;
        self.no_fusion |= shared.no_fusion;
        self.nan_safe |= shared.nan_safe;
        self.explain |= shared.explain;
        self.pullback |= shared.pullback;
        self.hessian |= shared.hessian;
        self.higher_order |= shared.higher_order;
        (self.batch, self.gpu) = (self.batch.take().or(shared.batch.clone()), self.gpu.take().or(shared.gpu.clone()));
        (self.jacobian, self.chunk) = (self.jacobian.or(shared.jacobian), self.chunk.or(shared.chunk));
        if self.has_matrices() {
            self.sparse = self.sparse.take().or(shared.sparse.clone());
        }
    }

    /// Whether it asks for a Jacobian or a Hessian.
    pub(crate) fn has_matrices(&self) -> bool {
        self.jacobian.is_some() || self.hessian
    }

    /// Whether nothing says that the function's own derivatives are wanted, so that it may be only a callee.
    pub(crate) fn is_bare(&self) -> bool {
        let has_operator = self.pullback || self.hessian || self.higher_order || self.jacobian.is_some();
        let has_kernel = self.batch.is_some() || self.gpu.is_some();
        self.wrt.is_none() && self.outputs.is_empty() && !(has_operator || has_kernel || self.has_rules())
    }

    /// Whether it gives the function a derivative that does not come from its body.
    pub(crate) fn has_rules(&self) -> bool {
        self.slopes.is_some() || self.forward.is_some() || self.reverse.is_some()
    }

    fn read(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let option = meta.path.require_ident()?;
        match &*option.to_string() {
            "wrt" => self.wrt.get_or_insert_default().extend(names(meta)?),
            "outputs" => self.outputs.extend(names(meta)?),
            "name" => self.name = Some(meta.value()?.parse()?),
            "simd" => self.simd = true,
            "no_fusion" => self.no_fusion = true,
            "nan_safe" => self.nan_safe = true,
            "pullback" => self.pullback = true,
            "jacobian" => self.jacobian = Some(sweep(meta)?),
            "hessian" => self.hessian = true,
            "sparse" => self.sparse = Some(option.clone()),
            "higher_order" => self.higher_order = true,
            "chunk" => self.chunk = Some(width(meta)?),
            "batch" => self.batch = Some(mapping(option, meta)?),
            "gpu" => self.gpu = Some(mapping(option, meta)?),
            "explain" => self.explain = true,
            "skip" => self.skip = Some(option.clone()),
            "slopes" => self.slopes.get_or_insert_default().extend(slopes(meta)?),
            "forward" => self.forward = Some(meta.value()?.parse()?),
            "reverse" => self.reverse = Some(meta.value()?.parse()?),
            "__slopes" => self.is_slopes = true,
            "__defers_refusal" => self.defers_refusal = true,
            "__macro" => self.macros.push(meta.value()?.parse()?),
            "__function" => self.functions.push(meta.value()?.parse()?),
            "__only_callee" => self.is_only_callee = true,
            "checkpoint" => return Err(meta.error("`checkpoint` goes on a loop inside an annotated function")),
            _ => {
                let known = "`wrt(..)`, `outputs(..)`, `name = ..`, `simd`, `nan_safe`, `no_fusion`, `explain`, \
                    `pullback`, `jacobian`, `hessian`, `sparse`, `higher_order`, `chunk = ..`, `slopes(..)`, \
                    `forward = ..`, `reverse = ..`, `batch`, `gpu` and, on a method, `skip`";
                return Err(meta.error(format!("unknown option `{option}`: #[differentiate] takes {known}")));
            }
        }
        Ok(())
    }
}

fn sweep(meta: &ParseNestedMeta) -> Result<Sweep> {
    if !meta.input.peek(syn::token::Paren) {
        return Ok(Sweep::Either);
    }
    match Vec::from_iter(names(meta)?.iter().map(Ident::to_string)).join(",").as_str() {
        "forward" => Ok(Sweep::Forward),
        "reverse" => Ok(Sweep::Reverse),
        _ => Err(meta.error("write `jacobian`, `jacobian(forward)` or `jacobian(reverse)`")),
    }
}

fn slopes(meta: &ParseNestedMeta) -> Result<Punctuated<(Ident, Expr), Token![,]>> {
    let list;
    syn::parenthesized!(list in meta.input);
    list.parse_terminated(
        |input| Ok((Ident::parse_any(input)?, input.parse::<Token![=]>().and_then(|_| input.parse())?)),
        Token![,],
    )
}

fn mapping(option: &Ident, meta: &ParseNestedMeta) -> Result<Mapping> {
    let varying = meta.input.peek(syn::token::Paren).then(|| names(meta)).transpose()?;
    Ok(Mapping { option: option.clone(), varying: varying.map(Vec::from_iter) })
}

fn width(meta: &ParseNestedMeta) -> Result<usize> {
    let literal: syn::LitInt = meta.value()?.parse()?;
    let width = literal.base10_parse().ok().filter(|width| (1..=64).contains(width));
    width.ok_or_else(|| syn::Error::new(literal.span(), "a chunk has 1 to 64 columns"))
}

fn names(meta: &ParseNestedMeta) -> Result<Punctuated<Ident, Token![,]>> {
    let list;
    syn::parenthesized!(list in meta.input);
    list.parse_terminated(Ident::parse_any, Token![,])
}

pub(crate) fn is_our_attribute(attribute: &syn::Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "differentiate")
}
