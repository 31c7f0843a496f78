//! A function's signature, with the role of each parameter and the bounds that its derivatives need.

use proc_macro2::Ident;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Error, FnArg, GenericParam, Generics, Pat, ReceiverKind, Result, ReturnType, Safety, Type, Visibility, parse_quote,
};

use super::types::{bare, is_constant_by_default, is_scalar_param};
use super::{ImplContext, Options, lifetimes, ty_of};
use crate::errors::Errors;
use crate::ir::{Activity, Ty};
use crate::names::facade;
use crate::tokens::mentions;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Input,
    /// A `&mut` parameter that is only a result.
    Output,
    /// Any other `&mut` parameter.
    Workspace,
    Constant,
}

pub(crate) struct Parameter {
    pub(crate) pattern: Pat,
    /// Its name in generated functions and in messages.
    pub(crate) name: Ident,
    pub(crate) ty: Type,
    pub(crate) known: Ty,
    pub(crate) kind: Kind,
}

pub(crate) struct Signature {
    pub(crate) name: Ident,
    pub(crate) visibility: Visibility,
    /// Those of the `impl` block, then the function's own, then one for each `impl Trait`; with all bounds.
    pub(crate) generics: Generics,
    /// The positions among the type and const parameters at which the function's own, and `impl Trait`'s, start.
    pub(crate) generic_starts: (usize, usize),
    pub(crate) scalars: Vec<Ident>,
    pub(crate) params: Vec<Parameter>,
    pub(crate) result: Type,
}

impl Parameter {
    pub(crate) fn is_mutable_reference(&self) -> bool {
        matches!(self.known, Ty::Ref { mutable: true, .. })
    }

    /// The type behind its outer references.
    pub(crate) fn referent(&self) -> &Type {
        let mut ty = bare(&self.ty);
        while let Type::Reference(reference) = ty {
            ty = bare(&reference.elem);
        }
        ty
    }

    /// Whether its type may hold a `&mut`.
    pub(crate) fn may_lend(&self) -> bool {
        self.known.can_lend() && (self.is_mutable_reference() || lifetimes::has_lifetimes(&self.ty))
    }
}

impl Signature {
    /// With `all_inputs`, even integer parameters are inputs.
    pub(crate) fn read(
        function: &syn::Signature,
        visibility: &Visibility,
        options: &Options,
        context: Option<&ImplContext>,
        all_inputs: bool,
    ) -> Result<Self> {
        let mut errors = Errors::default();
        refuse_qualifiers(function, &mut errors);

        let mut generics = context.map(|context| context.generics.clone()).unwrap_or_default();
        let count = |generics: &Generics| generics.params.len() - generics.lifetimes().count();
        let own_start = count(&generics);
        generics.params.extend(function.generics.params.iter().cloned());
        generics
            .make_where_clause()
            .predicates
            .extend(function.generics.where_clause.iter().flat_map(|it| it.predicates.clone()));
        let generic_starts = (own_start, count(&generics));

        let mut declared: Vec<(Pat, Type)> = Vec::new();
        for input in &function.inputs {
            let (pattern, mut ty) = declaration(input, context)?;
            ImplTraits(&mut generics).visit_type_mut(&mut ty);
            declared.push((pattern, ty));
        }
        let mut result = match &function.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        };
        if mentions(&result, |word| word == "impl") {
            errors.add(
                result.span(),
                "#[differentiate] needs to name the result: return a concrete type, not `impl Trait`",
            );
        }
        if let Some(lifetime) = lifetimes::name_result(&mut result, declared.iter_mut().map(|(_, ty)| ty)) {
            generics.params.insert(0, parse_quote!(#lifetime));
        }

        let scalars: Vec<Ident> = (generics.type_params().map(|param| param.ident.clone()))
            .filter(|param| is_scalar_param(param, &generics))
            .collect();
        let params = declared.into_iter().enumerate().map(|(position, (pattern, ty))| {
            let name = match &pattern {
                Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("argument_{}", position + 1),
            };
            let known = ty_of(&ty, &scalars);
            let is_input = match &options.wrt {
                _ if all_inputs => true,
                Some(inputs) => inputs.contains(&name),
                None => !is_constant_by_default(&ty, &generics),
            };
            let kind = match known {
                _ if options.outputs.contains(&name) => Kind::Output,
                _ if is_input => Kind::Input,
                Ty::Ref { mutable: true, .. } => Kind::Workspace,
                _ => Kind::Constant,
            };
            Parameter { pattern, name, ty, known, kind }
        });
        let params: Vec<Parameter> = params.collect();
        check_options(options, &params, &mut errors);
        if params.len() > Activity::MAX_PARAMS {
            let limit = Activity::MAX_PARAMS;
            errors.add(
                function.ident.span(),
                format!("#[differentiate] supports {limit} parameters: group some in a struct"),
            );
        }

        let (name, visibility) = (function.ident.clone(), visibility.clone());
        let mut signature = Self { name, visibility, generics, generic_starts, scalars, params, result };
        signature.add_bounds();
        errors.or(signature)
    }

    /// A generic scalar gains `Real`, and any other type parameter of an input or the result `Differentiable`.
    fn add_bounds(&mut self) {
        let carriers = self.params.iter().filter(|param| matches!(param.kind, Kind::Input | Kind::Output));
        let carriers: Vec<&Type> = carriers.map(|param| &param.ty).chain([&self.result]).collect();
        let facade = facade();
        let params: Vec<Ident> = self.generics.type_params().map(|param| param.ident.clone()).collect();
        for param in params {
            let predicates = &mut self.generics.make_where_clause().predicates;
            if self.scalars.contains(&param) {
                predicates.push(parse_quote!(#param: #facade::Real));
            } else if carriers.iter().any(|ty| mentions(ty, |word| *word == param)) {
                predicates.push(parse_quote!(#param: #facade::Differentiable + 'static));
            }
        }
    }

    /// The type and const parameters, in order.
    pub(crate) fn generic_params(&self) -> Vec<&GenericParam> {
        self.generics.params.iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).collect()
    }

    pub(crate) fn has_inputs(&self) -> bool {
        self.params.iter().any(|param| param.kind == Kind::Input)
    }

    /// Whether the result keeps a `&mut` parameter borrowed, so that nothing else can look at it.
    pub(crate) fn result_holds_mutable_borrow(&self) -> bool {
        lifetimes::has_lifetimes(&self.result) && self.params.iter().any(Parameter::is_mutable_reference)
    }
}

fn refuse_qualifiers(function: &syn::Signature, errors: &mut Errors) {
    if let Some(keyword) = function.asyncness {
        errors
            .add(keyword.span, "an `async` function cannot be differentiated: move its numeric part into a plain `fn`");
    }
    if let Safety::Unsafe(keyword) = function.safety {
        errors.add(keyword.span, "an `unsafe fn` cannot be differentiated: move its numeric part into a safe `fn`");
    }
}

fn declaration(input: &FnArg, context: Option<&ImplContext>) -> Result<(Pat, Type)> {
    let receiver = match input {
        FnArg::Typed(typed) => return Ok(((*typed.pat).clone(), (*typed.ty).clone())),
        FnArg::Receiver(receiver) => receiver,
    };
    let Some(ImplContext { self_ty, .. }) = context else {
        return Err(Error::new(receiver.span(), "to differentiate a method, put #[differentiate] on its `impl` block"));
    };
    let ty = match &receiver.kind {
        ReceiverKind::Reference(_, lifetime, mutability) => parse_quote!(&#lifetime #mutability #self_ty),
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        _ => self_ty.clone(),
    };
    let ident = receiver.self_token.into();
    Ok((
        Pat::Ident(syn::PatIdent {
            attrs: Vec::new(),
            by_ref: None,
            mutability: receiver.mutability,
            ident,
            subpat: None,
        }),
        ty,
    ))
}

fn check_options(options: &Options, params: &[Parameter], errors: &mut Errors) {
    for name in options.wrt.iter().flatten().chain(&options.outputs) {
        if !params.iter().any(|param| param.name == *name) {
            let known: Vec<String> = params.iter().map(|param| format!("`{}`", param.name)).collect();
            errors.add(name.span(), format!("there is no parameter `{name}`; the function has {}", known.join(", ")));
        }
    }
    for name in &options.outputs {
        if params.iter().any(|param| param.name == *name && !param.is_mutable_reference()) {
            errors.add(name.span(), format!("`{name}` cannot be an output, because it is not a `&mut` parameter"));
        }
        if options.wrt.iter().flatten().any(|input| input == name) {
            errors.add(
                name.span(),
                format!("`{name}` is in `wrt`, which already makes it a result: remove it from `outputs`"),
            );
        }
    }
}

/// Turns each `impl Trait` into a type parameter.
struct ImplTraits<'a>(&'a mut Generics);

impl VisitMut for ImplTraits<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(anonymous) = ty {
            let (name, bounds) = (format_ident!("Impl{}", self.0.params.len()), &anonymous.bounds);
            self.0.params.push(parse_quote!(#name: #bounds));
            *ty = parse_quote!(#name);
        }
    }
}
