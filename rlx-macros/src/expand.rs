//! The attribute, from tokens to tokens: the item as written, then its derivatives or its errors.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Block, Error, ImplItem, ImplItemFn, Item, ItemImpl, Meta, Result, Visibility};

use crate::emit::{self, Unit};
use crate::errors::Errors;
use crate::ir::Function;
use crate::syntax::{ImplContext, Options, Signature, resolve};
use crate::{ir, lower, passes};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    // If the item does not parse, rustc has a better message than syn.
    let Ok(mut parsed) = syn::parse2::<Item>(item.clone()) else { return item };
    let options = Options::parse(options);
    let (original, derivatives) = match &mut parsed {
        Item::Fn(function) => {
            let derivatives = options.and_then(|options| match &options.skip {
                Some(skip) => Err(Error::new(skip.span(), "`skip` is for a method in an annotated `impl` block")),
                None => derive(&function.sig, &function.vis, &function.block, &options, None, true),
            });
            (item, derivatives)
        }
        Item::Impl(block) => {
            let derivatives = methods(block, options);
            (block.to_token_stream(), derivatives)
        }
        _ => (
            item,
            Err(Error::new(proc_macro2::Span::call_site(), "#[differentiate] goes on a function or an `impl` block")),
        ),
    };
    let derivatives = derivatives.unwrap_or_else(Error::into_compile_error);
    quote!(#original #derivatives)
}

/// Differentiates the methods of `block`, and removes their own attributes from it.
fn methods(block: &mut ItemImpl, options: Result<Options>) -> Result<TokenStream> {
    let context = ImplContext::of(block);
    let mut annotated = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            let own: Vec<Attribute> = method.attrs.extract_if(.., |attribute| is_differentiate(attribute)).collect();
            annotated.push((method.clone(), own));
        }
    }
    let (context, shared) = (context?, options?);
    if shared.wrt.is_some() || !shared.outputs.is_empty() || shared.name.is_some() || shared.skip.is_some() {
        return Err(Error::new(
            block.impl_token.span,
            "an `impl` block takes only `simd`: put other options on its methods",
        ));
    }

    let (mut errors, mut out) = (Errors::default(), TokenStream::new());
    for (method, attributes) in annotated {
        match derive_method(&method, &attributes, &shared, &context) {
            Ok(derivatives) => out.extend(derivatives),
            Err(error) => errors.push(error),
        }
    }
    out.extend(errors.or(()).err().map(Error::into_compile_error));
    Ok(out)
}

fn is_differentiate(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == "differentiate")
}

fn derive_method(
    method: &ImplItemFn,
    attributes: &[Attribute],
    shared: &Options,
    context: &ImplContext,
) -> Result<TokenStream> {
    let own = attributes.iter().map(|attribute| match &attribute.meta {
        Meta::Path(_) => Ok(Options::default()),
        other => Options::parse(other.require_list()?.tokens.clone()),
    });
    let mut all = own.collect::<Result<Vec<Options>>>()?;
    if all.iter().any(|options| options.skip.is_some()) {
        return Ok(TokenStream::new());
    }
    if all.is_empty() {
        all.push(Options::default());
    }
    // Callers use one set of inputs: the one that is not renamed.
    let callable = all.iter().position(|options| options.name.is_none()).unwrap_or(0);
    let method = context.detach(method)?;
    let conditions: Vec<_> = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    let mut out = TokenStream::new();
    for (position, mut options) in all.into_iter().enumerate() {
        options.simd |= shared.simd;
        let item = derive(&method.sig, &method.vis, &method.block, &options, Some(context), position == callable)?;
        out.extend((!item.is_empty()).then(|| quote!(#(#conditions)* #item)));
    }
    Ok(out)
}

fn derive(
    declared: &syn::Signature,
    visibility: &Visibility,
    body: &Block,
    options: &Options,
    context: Option<&ImplContext>,
    callable: bool,
) -> Result<TokenStream> {
    let operator = context.and_then(|context| emit::operator_name(context, &declared.ident));
    let mut signature = Signature::read(declared, visibility, options, context, operator.is_some())?;
    if signature.params.iter().all(|param| param.known.is_inert()) || !signature.has_inputs() {
        return Ok(TokenStream::new());
    }
    let function = compile(&mut signature, body, &mut |_, _| {})?;
    Ok(Unit { signature: &signature, function: &function, options, context, callable, operator }.emit())
}

/// Lowers a function and runs every pass. `inspect` sees the IR after each stage.
pub(crate) fn compile(
    signature: &mut Signature,
    body: &Block,
    inspect: &mut dyn FnMut(&str, &Function),
) -> Result<Function> {
    let mut body = body.clone();
    resolve(signature.params.iter_mut().map(|param| &mut param.pattern), &mut body)?;
    let mut function = lower::lower(signature, &body)?;
    inspect("lower", &function);
    for (name, pass) in passes::PIPELINE {
        pass(&mut function);
        inspect(name, &function);
    }
    ir::verify::verify(&function).map_err(|fault| {
        Error::new(signature.name.span(), format!("internal error in #[differentiate], please report it: {fault}"))
    })?;
    Ok(function)
}
