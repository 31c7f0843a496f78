//! Describes a function for kernels. The runtime's `kernel/source` reads the result, and `kernel/inline` runs it.
//!
//! The description is an s-expression. What syntax cannot tell is a numbered *site*: code that rustc resolves, from the
//! *witnesses* of types in a copy of the body. Every annotated function is described, so nothing here may fail to
//! compile: what kernels lack is a refusal that becomes an error only if a kernel reaches the function.

mod calls;
mod control;
mod expressions;
mod kinds;
mod methods;
mod patterns;
mod sites;

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Block, Item, Pat, Stmt, Type};

use kinds::Kind;
pub(crate) use sites::Sites;

use crate::syntax::{Signature, checkpoints, resolve};

/// What kernels lack, and where.
pub(crate) struct Refusal {
    pub(crate) span: Span,
    pub(crate) what: String,
}

type Outcome<T = Term> = Result<T, Refusal>;

pub(crate) struct Description {
    pub(crate) text: String,
    pub(crate) sites: Sites,
    /// The constants, imports and aliases of the body, which the sites need too.
    pub(crate) items: Vec<Item>,
    /// The parameters and the body, with witnesses.
    pub(crate) patterns: Vec<Pat>,
    pub(crate) body: Block,
}

/// A described expression.
struct Term {
    text: String,
    kind: Kind,
}

struct Describer<'a> {
    signature: &'a Signature,
    own_type: Option<&'a Type>,
    sites: Sites,
    variables: std::collections::HashMap<Ident, Kind>,
    scopes: control::Scopes,
}

pub(crate) fn describe(signature: &Signature, own_type: Option<&Type>, body: &Block) -> Outcome<Description> {
    kinds::check_signature(signature)?;
    let mut patterns: Vec<Pat> = signature.params.iter().map(|param| param.pattern.clone()).collect();
    let mut body = body.clone();
    checkpoints::strip(&mut body);
    resolve(patterns.iter_mut(), &mut body).map_err(|error| Refusal { span: error.span(), what: error.to_string() })?;
    control::refuse_conditional_code(&body)?;
    let is_shared = |stmt: &mut Stmt| matches!(stmt, Stmt::Item(Item::Const(_) | Item::Use(_) | Item::Type(_)));
    let items = body.stmts.extract_if(.., is_shared);
    let items = items.filter_map(|stmt| if let Stmt::Item(item) = stmt { Some(item) } else { None }).collect();

    let (sites, variables, scopes) = Default::default();
    let mut describer = Describer { signature, own_type, sites, variables, scopes };
    let params = patterns.iter().zip(&signature.params);
    let params = params.map(|(pattern, param)| describer.pattern(pattern, &describer.kind_of(&param.ty)));
    let params = list("parameters", params.collect::<Outcome<Vec<_>>>()?);
    let result = describer.returning(|this| this.block(&mut body))?;
    let is_mutator = signature.params.first().is_some_and(|first| first.name == "self" && first.is_mutable_reference());
    let text = list(if is_mutator { "mutator" } else { "function" }, [params, result.text]);
    Ok(Description { text, sites: describer.sites, items, patterns, body })
}

/// The word for a part that is left out.
const OMITTED: &str = "_";

fn list(head: &str, parts: impl IntoIterator<Item: AsRef<str>>) -> String {
    parts.into_iter().fold(format!("({head}"), |text, part| text + " " + part.as_ref()) + " )"
}

fn term(head: &str, parts: impl IntoIterator<Item: AsRef<str>>, kind: Kind) -> Outcome {
    Ok(Term { text: list(head, parts), kind })
}

fn refuse<T>(code: &impl ToTokens, what: impl Into<String>) -> Outcome<T> {
    Err(Refusal { span: syn::spanned::Spanned::span(code), what: what.into() })
}

/// `code` as a message shows it.
fn spelled(code: &impl ToTokens) -> String {
    let tokens: TokenStream = code.to_token_stream();
    tokens.to_string().replace(" as ", "\n").replace(' ', "").replace('\n', " as ")
}

impl AsRef<str> for Term {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
