//! A function's signature, with the role of each parameter.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{Error, FnArg, Generics, Pat, ReceiverKind, Result, ReturnType, Safety, Type, Visibility, parse_quote};

use super::types::{
    bare, bounds_of, callable, is_constant_by_default, is_numeric_param, is_scalar_param, item_type, opaque_kind,
};
use super::{ImplContext, Options, lifetimes, opaque, operator_bounds, ty_of};
use crate::errors::Errors;
use crate::ir::{Activity, Ty};
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Input,
    /// A `&mut` parameter that is only a result.
    Output,
    /// Any other `&mut` parameter.
    Workspace,
    /// A closure or a function. Differentiated code passes its rule with it.
    Callable {
        mutates: bool,
    },
    /// A trait object or an iterator. Differentiated code can pass derivatives in it, but it is no input.
    Carrier,
    Constant,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) pattern: Pat,
    /// Its name in generated functions and in messages.
    pub(crate) name: Ident,
    pub(crate) ty: Type,
    pub(crate) known: Ty,
    pub(crate) kind: Kind,
    /// Its methods whose calls have been inlined, each with the number of its arguments.
    pub(crate) inlined: Vec<(Ident, usize)>,
    /// If it may turn out to be of a type without a tangent: a constant that tells whether it has one.
    pub(crate) has_tangent: Option<TokenStream>,
    /// If it is an iterator that can carry derivatives: the type of its items.
    pub(crate) item: Option<Type>,
    /// Whether it is an input only for the callers of the function's derivatives.
    pub(crate) is_widened: bool,
}

#[derive(Clone)]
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
    /// As for a [parameter](Parameter::has_tangent).
    pub(crate) result_has_tangent: Option<TokenStream>,
    /// Whether `result` stands for an `impl Trait`.
    pub(crate) has_opaque_result: bool,
    /// Whether it is a trait's method, whose parameters must get the same shadows in the trait and in every impl.
    pub(crate) is_of_trait: bool,
    pub(crate) is_operator: bool,
    /// Whether a call by its bare name finds this rule.
    pub(crate) is_called_by_name: bool,
    /// Whether to spend code on vectorising. `explain` reports on loops as they were written.
    pub(crate) simd: bool,
    pub(crate) no_fusion: bool,
    /// Whether a call without a rule is refused only in a mode that needs its derivative.
    pub(crate) defers_refusal: bool,
    /// Whether a bound gives a type parameter that is no scalar a compound assignment.
    pub(crate) updates_through_bounds: bool,
}

impl Parameter {
    pub(crate) fn is_mutable_reference(&self) -> bool {
        matches!(self.known, Ty::Ref { mutable: true, .. })
    }

    pub(crate) fn is_shared_reference(&self) -> bool {
        matches!(bare(&self.ty), Type::Reference(reference) if reference.mutability.is_none())
    }

    pub(crate) fn is_input(&self) -> bool {
        self.kind == Kind::Input
    }

    /// The type behind its outermost reference, or else its own.
    pub(crate) fn target(&self) -> &Type {
        if let Type::Reference(reference) = bare(&self.ty) { &reference.elem } else { &self.ty }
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
    /// The lifetimes that the function declares, and its `impl` block or trait does not.
    pub(crate) fn own_lifetimes(&self, context: Option<&ImplContext>) -> impl Iterator<Item = &syn::LifetimeParam> {
        let outer = move || context.into_iter().flat_map(|context| context.generics.lifetimes());
        self.generics.lifetimes().filter(move |own| outer().all(|outer| outer.lifetime != own.lifetime))
    }

    /// All parameters of an operator are inputs, even integers.
    pub(crate) fn read(
        function: &syn::Signature,
        body: &syn::Block,
        visibility: &Visibility,
        options: &Options,
        context: Option<&ImplContext>,
        is_operator: bool,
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
        let stand_in = context
            .is_none_or(|it| it.trait_path.is_none())
            .then(|| opaque::stand_in(&result, options.returns_lazily))
            .flatten();
        let has_opaque_result = stand_in.is_some();
        if let Some(stand_in) = stand_in {
            result = stand_in;
            opaque::outlive(&result, declared.iter_mut().map(|(_, ty)| ty), &mut generics);
        } else if mentions(&result, |word| word == "impl") {
            errors.add(
                result.span(),
                "#[differentiate] needs to name the result: return a concrete type, an `impl Iterator` or an `impl Fn`",
            );
        }
        if let Some(lifetime) = lifetimes::name_result(&mut result, declared.iter_mut().map(|(_, ty)| ty)) {
            generics.params.insert(0, parse_quote!(#lifetime));
        }

        let is_in_input = |param: &Ident| {
            let is_chosen = |pattern: &Pat| match &options.wrt {
                Some(inputs) if !is_operator => mentions(pattern, |word| inputs.contains(word)),
                _ => true,
            };
            declared.iter().any(|(pattern, ty)| is_chosen(pattern) && mentions(ty, |word| word == param))
        };
        let scalars: Vec<Ident> = (generics.type_params().map(|param| param.ident.clone()))
            .filter(|param| {
                // A trait's rules serve all its impls, and a struct can have operators too.
                let is_numeric = is_numeric_param(param, &generics) && param != "__Self"
                    || operator_bounds::has_hidden_operators(param, &generics, &declared, body);
                is_scalar_param(param, &generics) || is_numeric && is_in_input(param)
            })
            .collect();
        let params = declared.into_iter().enumerate().map(|(position, (pattern, ty))| {
            let name = match &pattern {
                Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("argument_{}", position + 1),
            };
            if let Some((output, mutates)) = callable(&ty, &generics) {
                let result =
                    if let ReturnType::Type(_, ty) = output { ty_of(&ty, &scalars) } else { Ty::Tuple(Vec::new()) };
                return Parameter {
                    pattern,
                    name,
                    ty,
                    known: Ty::Callable(Box::new(result)),
                    kind: Kind::Callable { mutates },
                    inlined: Vec::new(),
                    has_tangent: None,
                    item: None,
                    is_widened: false,
                };
            }
            let is_default = options.wrt.is_none() && !is_operator;
            let (items, is_own) = (
                item_type(&ty, &generics),
                !mentions(&context.map(|it| &it.generics), |it| mentions(&ty, |word| word == it)),
            );
            let item = items.clone().filter(|item| is_default && is_own && !ty_of(item, &scalars).is_inert());
            let known = match &item {
                Some(item) => Ty::Supply(Box::new(ty_of(item, &scalars))),
                None => ty_of(&ty, &scalars),
            };
            let is_input = match &options.wrt {
                _ if is_operator => true,
                Some(inputs) => inputs.contains(&name),
                None if options.defers_refusal && super::types::is_converted(&ty, &generics) => false,
                None => !is_constant_by_default(&ty, &generics) && (item.is_some() || items.is_none()),
            };
            let kind = match known {
                _ if options.outputs.contains(&name) => Kind::Output,
                _ if is_input && is_default && (item.is_some() || mentions(&ty, |word| word == "dyn")) => Kind::Carrier,
                _ if is_input => Kind::Input,
                Ty::Ref { mutable: true, .. } => Kind::Workspace,
                _ => Kind::Constant,
            };
            Parameter {
                pattern,
                name,
                ty,
                known,
                kind,
                inlined: Vec::new(),
                has_tangent: None,
                item,
                is_widened: false,
            }
        });
        let params: Vec<Parameter> = params.collect();
        check_options(options, &params, &mut errors);
        for param in params.iter().filter(|param| param.kind == Kind::Input) {
            if let Some(kind) = opaque_kind(param.referent(), &generics) {
                let message = format!(
                    "{kind} cannot carry a derivative: take a slice or a generic type instead, or leave `{}` out of `#[differentiate(wrt(..))]`",
                    param.name
                );
                errors.add(param.name.span(), message);
            }
        }
        if params.len() > Activity::MAX_PARAMS {
            let limit = Activity::MAX_PARAMS;
            errors.add(
                function.ident.span(),
                format!("#[differentiate] supports {limit} parameters: group some in a struct"),
            );
        }

        let (name, visibility) = (function.ident.clone(), visibility.clone());
        let is_of_trait = context.is_some_and(|context| context.trait_path.is_some());
        let mut signature = Self {
            name,
            visibility,
            generics,
            generic_starts,
            scalars,
            params,
            result,
            result_has_tangent: None,
            has_opaque_result,
            is_of_trait,
            is_operator,
            is_called_by_name: context.is_none() && options.name.is_none() && !options.has_rules(),
            simd: options.simd && !options.explain,
            no_fusion: options.no_fusion,
            defers_refusal: options.is_slopes || options.defers_refusal,
            updates_through_bounds: false,
        };
        let finds_places = context
            .and_then(ImplContext::trait_name)
            .is_some_and(|it| it.starts_with("Index") || it.starts_with("Deref"));
        signature.admit_constants(options.is_bare() && (options.defers_refusal || !is_operator && !finds_places));
        signature.add_bounds();
        errors.or(signature)
    }

    /// The names of the traits that bound its scalars, with their arguments.
    pub(crate) fn scalar_bounds(&self) -> impl Iterator<Item = &syn::PathSegment> {
        let bounds = self.scalars.iter().flat_map(|scalar| bounds_of(scalar, &self.generics));
        bounds.filter_map(|bound| bound.path.segments.last())
    }

    /// Whether a scalar is bounded by num-dual's `DualNum`.
    pub(crate) fn has_dual_scalar(&self) -> bool {
        self.scalar_bounds().any(|name| name.ident == "DualNum" || name.ident == "DualNumCopy")
    }

    pub(crate) fn has_inputs(&self) -> bool {
        self.params.iter().any(|param| param.kind == Kind::Input)
    }

    /// Whether a derivative can reach it at all.
    pub(crate) fn needs_rule(&self) -> bool {
        let can_vary = |param: &Parameter| {
            !param.known.is_inert() && matches!(param.kind, Kind::Input | Kind::Carrier | Kind::Callable { .. })
        };
        self.params.iter().any(can_vary)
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
