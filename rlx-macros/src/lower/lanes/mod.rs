//! Lanes: a sum whose terms have loops or calls in them gets a second version, which runs sixteen terms at a time.
//!
//! That is tried first, and the scalar loop runs if it does not get through. Each function that it might call gets such a
//! version too. The runtime's `lanes` module has the machine.

mod arrays;
mod builder;
mod calls;
mod confirmation;
mod items;
mod kinds;
mod loops;
mod sizes;
mod source;
mod spellings;
mod sums;
mod translate;
mod values;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Block, Error, Pat, Result, Type, parse_quote};

use super::lower_kernel;
use crate::ir::Ty;
use crate::ir::lanes::{self, Declared, Input, Program};
use crate::syntax::{Kind, Options, Parameter, Signature, sites, spell_out_consumers};
use crate::tokens::mentions;
use crate::walk::visit::Visit;
use crate::walk::visit_mut::VisitMut;
use sizes::Sizes;
use source::{Scope, Source, is_plain, referent};
use translate::{Guesses, Purpose};

/// The version for lanes of a function whose variables have been resolved. It may belong to an `own_type`.
pub(crate) fn callee(signature: &Signature, own_type: Option<&Type>, body: &Block) -> Result<lanes::Callee> {
    let (Signature { params, result, .. }, lacks) = (signature, |span, what: &str| Err(Error::new(span, what)));
    let is_unit = matches!(result, Type::Tuple(it) if it.elems.is_empty());
    let updates = params.iter().position(|it| is_unit && it.is_mutable_reference() && it.known.element().is_none());
    let is_flat = |ty: &Ty| matches!(ty.element(), Some(Ty::Real | Ty::Discrete));
    let is_nameless =
        |ty: &Type| mentions(ty, |word| word == "dyn" || word == "fn" || word == "f32") || matches!(ty, Type::Never(_));
    for (position, param) in params.iter().enumerate() {
        let is_held = param.kind == Kind::Constant && !param.known.is_inert() && !param.known.is_known();
        let is_changed = param.is_mutable_reference() && updates != Some(position);
        if is_changed && !(is_plain(&param.ty) && is_flat(&param.known)) || is_held || is_nameless(&param.ty) {
            return lacks(param.ty.span(), "a parameter of this type");
        }
    }
    if is_nameless(result) || result.to_token_stream().to_string().contains('&') {
        return lacks(result.span(), "a result of this type");
    }
    let slices = params.iter().filter_map(|param| match (&param.pattern, &param.ty) {
        (Pat::Ident(name), Type::Reference(it)) if matches!(*it.elem, Type::Slice(_)) => Some(name.ident.clone()),
        _ => None,
    });
    let (mut code, slices) = (body.clone(), slices.collect());
    let (mut sizes, mut sized) = (Sizes::default(), signature.clone());
    sized
        .params
        .iter_mut()
        .map(|param| &mut param.ty)
        .chain([&mut sized.result])
        .for_each(|ty| sizes.visit_type_mut(ty));
    let source = Source::of(
        &mut code,
        &Scope { result: Some(&sized.result), own_type, slices, is_outside: &|_| false, can_be_total: &|_| false },
        sizes,
    )?;
    let inputs: Vec<Input> =
        sized.params.iter().enumerate().map(|(position, param)| parameter(param, updates == Some(position))).collect();
    let mut returned = declared_as(updates.map_or(&sized.result, |position| &sized.params[position].ty));
    // The caller can go through the rows of a matrix only once that has a shape.
    returned.is_foreign |= matches!(result, Type::Array(rows) if matches!(*rows.elem, Type::Array(_)));

    let [params, sized_params] = [params, &sized.params]
        .map(|params| Vec::from_iter(params.iter().map(|Parameter { pattern, ty, .. }| quote!(#pattern: #ty))));
    let purpose = updates.map_or(Purpose::Callee, Purpose::Update);
    let (mut program, guesses) = compile((&sized_params, &sized.result), code, &source, &inputs, purpose)?;
    let copy = |code| quote!(let _ = |#(#params),*| -> #result { __rt::diverge(); #code };);
    let confirmation = source.confirmation((body.clone(), copy), &|_| false, (&mut program, &guesses))?;
    Ok(lanes::Callee { program, confirmation, result: returned, updates })
}

fn declared_as(ty: &Type) -> Declared {
    Declared { ty: referent(ty).to_token_stream(), is_foreign: !is_plain(ty) }
}

/// One that `is_updated` becomes the result.
fn parameter(param: &Parameter, is_updated: bool) -> Input {
    let (mut lens, mut ty) = (Vec::new(), referent(&param.ty));
    while let Type::Array(array) = ty
        && let Some(len) = sites::number(&array.len)
    {
        lens.push(len);
        ty = &array.elem;
    }
    let (is_written, known) = (param.is_mutable_reference() && !is_updated, param.known.clone());
    Input { is_active: true, varies: false, is_written, known, lens, declared: Some(declared_as(&param.ty)) }
}

fn compile(
    (params, result): (&[TokenStream], &Type),
    mut body: Block,
    source: &Source,
    inputs: &[Input],
    purpose: Purpose,
) -> Result<(Program, Guesses)> {
    let constants = source.constants.iter().map(|(name, _)| name);
    let declared = parse_quote!(fn lanes(#(#params,)* #(#constants: Unknown),*) -> #result);
    let signature = Signature::read(
        &declared,
        &syn::parse_quote!({}),
        &syn::Visibility::Inherited,
        &Options::default(),
        None,
        false,
    )?;
    spell_out_consumers(&mut body, result);
    translate::translate(&lower_kernel(&signature, &body)?, source, inputs, purpose)
}

/// The variables that `code` binds.
fn declared(code: &Block) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.clone());
            crate::walk::visit::visit_pat_ident(self, binding);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_block(code);
    names.0
}
