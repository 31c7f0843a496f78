//! The attribute, from tokens to tokens: the item as written, then its derivatives or its errors.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Error, ImplItem, ImplItemFn, Item, ItemImpl, ItemTrait, Meta, Result, TraitItem, Visibility,
};

use crate::emit::{self, Generated, Kernel, Unit};
use crate::errors::Errors;
use crate::ir::Function;
use crate::names::key;
use crate::syntax::accessors::Effects;
use crate::syntax::helpers::{self, Helper};
use crate::syntax::strides::Strides;
use crate::syntax::{
    ImplContext, Options, Relation, Signature, check_adds_up, check_nesting, checkpoints, coercions, conversions,
    custom, is_our_attribute, local_macros, modules, opaque, projection, resolve, spell_out_consumers,
    with_static_lifetimes,
};
use crate::tokens::mentions;
use crate::{lower, passes};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    if let Err(error) = check_nesting(item.clone()) {
        let error = error.into_compile_error();
        return quote!(#item #error);
    }
    // If the item does not parse, rustc has a better message than syn.
    let Ok(mut parsed) = syn::parse2::<Item>(item.clone()) else { return item };
    if let Some(versions) = crate::syntax::conditional::split(&parsed, &options) {
        return versions;
    }
    let (given, options) = (options.clone(), Options::parse(options));
    let (original, derivatives) = match &mut parsed {
        Item::Fn(function) => {
            let derivatives = options.and_then(|options| match &options.skip {
                Some(skip) => {
                    Err(Error::new(skip.span(), "`skip` is for a method in an annotated `impl` block or trait"))
                }
                None => match derive(&function.sig, &function.vis, &function.block, &options, None, true) {
                    Err(_) if options.defers_refusal => Ok(TokenStream::new()),
                    generated => generated
                        .map(|Generated { items, projections, errors, .. }| quote!(#errors #projections #items)),
                },
            });
            // The attributes that are still to be expanded need those on the loops too.
            let is_changed = !function.attrs.iter().any(is_our_attribute) && checkpoints::strip(&mut function.block);
            (if is_changed { function.to_token_stream() } else { item }, derivatives)
        }
        Item::Impl(block) if options.as_ref().is_ok_and(|it| it.defers_refusal) && modules::is_plain(block) => {
            let iteration = iteration(block);
            return quote!(#item #iteration);
        }
        Item::Impl(block) => {
            let derivatives = impl_block(block, options);
            let context = ImplContext::of(block).ok().filter(|_| derivatives.is_ok());
            (context.map_or_else(|| block.to_token_stream(), |context| emit::overridden(block, &context)), derivatives)
        }
        Item::Trait(declaration) => {
            let derivatives = trait_declaration(declaration, options);
            (declaration.to_token_stream(), derivatives)
        }
        Item::Mod(module) => match options.and_then(|_| modules::annotate(module, &given)) {
            Ok(()) => return module.to_token_stream(),
            Err(error) => (item, Err(error)),
        },
        _ => (
            item,
            Err(Error::new(
                Span::call_site(),
                "#[differentiate] goes on a function, an `impl` block, a trait or an inline module",
            )),
        ),
    };
    let derivatives = derivatives.unwrap_or_else(Error::into_compile_error);
    quote!(#original #derivatives)
}

/// A method, and its own `#[differentiate]` attributes.
type Annotated = (ImplItemFn, Vec<Attribute>);

fn take_attributes(attributes: &mut Vec<Attribute>) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| is_our_attribute(attribute)).collect()
}

fn impl_block(block: &mut ItemImpl, options: Result<Options>) -> Result<TokenStream> {
    let methods = block.items.iter_mut().filter_map(|item| {
        let ImplItem::Fn(method) = item else { return None };
        let own = take_attributes(&mut method.attrs);
        let annotated = (method.clone(), own);
        checkpoints::strip(&mut method.block);
        Some(annotated)
    });
    let methods: Vec<Annotated> = methods.collect();
    if let Some(iteration) = iteration(block) {
        return Ok(iteration);
    }
    let mut context = ImplContext::of(block)?;

    let plain = methods.iter().filter(|(_, own)| own.is_empty() && block.trait_.is_none());
    context.helpers = plain.filter_map(|(method, _)| Helper::of(&context.detach(method).ok()?)).collect();
    if let (Some("Sum"), [(method, _)]) = (context.trait_name().as_deref(), &methods[..]) {
        return check_adds_up(method).map(|()| emit::summation(&context));
    }
    let generated = derive_methods(methods, &options?, &context, block.impl_token.span)?;
    Ok(context.with_associated_types(emit::implementation(block, &context, generated.items, &generated.provided)))
}

/// All that `block` needs, if it is an `IntoIterator` that leads to a field.
fn iteration(block: &ItemImpl) -> Option<TokenStream> {
    let context = ImplContext::of(block).ok().filter(|it| it.trait_name().as_deref() == Some("IntoIterator"))?;
    let method = block.items.iter().find_map(|item| if let ImplItem::Fn(it) = item { Some(it) } else { None })?;
    emit::iteration(&context, &method.block)
}

/// Adds the generated methods to `declaration`, and returns the rest.
fn trait_declaration(declaration: &mut ItemTrait, options: Result<Options>) -> Result<TokenStream> {
    let methods = declaration.items.iter_mut().filter_map(|item| {
        let TraitItem::Fn(method) = item else { return None };
        let own = take_attributes(&mut method.attrs);
        let (attributes, signature) = (&method.attrs, &method.sig);
        // Every impl defines a required method, so the trait's own rule never gets to its body.
        let body = method.default.as_ref().map_or(quote!({ ::core::unreachable!() }), ToTokens::to_token_stream);
        let annotated = syn::parse2(quote!(#(#attributes)* #signature #body));
        method.default.as_mut().map(checkpoints::strip);
        Some((annotated.ok()?, own))
    });
    let methods: Vec<Annotated> = methods.collect();
    let defaults = hideable_defaults(declaration, &methods);
    let witnesses: BTreeSet<_> = methods.iter().map(|(method, _)| emit::scope_witness(&method.sig.ident)).collect();
    let (visibility, name) = (declaration.vis.clone(), declaration.ident.clone());
    let id = key(&format!("{} {:?}", declaration.to_token_stream(), name.span())) | 1;
    let (mut context, has_objects) = (ImplContext::of_trait(declaration, id)?, emit::objects::has_objects(declaration));
    let dispatched =
        methods.iter().map(|(method, _)| &method.sig).filter(|it| has_objects && emit::objects::is_dispatched(it));
    context.dispatched = dispatched.map(|method| method.ident.clone()).collect();
    let pointers = has_objects.then(|| emit::objects::pointers(declaration));
    let Generated { items, mut methods, overrides, carried, .. } =
        derive_methods(methods, &options?, &context, declaration.trait_token.span)?;
    let (declared, hooks) = emit::hooks::methods(&context);
    methods.extend(declared);
    let ((associated, bounds), facts) =
        (emit::associated::described(declaration, &carried), quote::format_ident!("__Facts{id}"));
    let (runtime, defaults) = (
        crate::names::runtime(),
        emit::default_methods(declaration, id, &defaults, [&overrides, &hooks, &associated], context.is_of_scalars()),
    );
    emit::inherit_bounds(declaration, &methods);
    let arguments = context.trait_path.as_ref().map(|path| crate::syntax::TraitRef(path).arguments(&context.generics));
    declaration.items.push(TraitItem::Verbatim(quote! {
        #methods
        #(#[doc(hidden)] #[allow(dead_code, non_snake_case)] fn #witnesses(&self) -> #runtime::InScope<#id, #arguments> { #runtime::anything() })*
    }));
    Ok(quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_upper_case_globals, unreachable_pub)]
        #visibility const #name: #facts = #facts;
        #[doc(hidden)]
        #[allow(dead_code, missing_copy_implementations, missing_debug_implementations, unreachable_pub)]
        pub struct #facts;
        impl #runtime::TraitFacts for #facts {
            const ID: u64 = #id;
            const BOUNDS: &'static [u64] = &[#(#bounds),*];
        }
        #defaults
        #pointers
        #items
    })
}

/// The default methods among `methods` whose rule could be taken for that of an inherent namesake, with a wrong result.
fn hideable_defaults(declaration: &ItemTrait, methods: &[Annotated]) -> Vec<Ident> {
    let has_default = |name: &Ident| {
        declaration
            .items
            .iter()
            .any(|item| matches!(item, TraitItem::Fn(it) if it.sig.ident == *name && it.default.is_some()))
    };
    let hideable = methods.iter().filter(|(method, own)| {
        let is_skipped = own.iter().any(|attribute| mentions(attribute, |word| word == "skip"));
        has_default(&method.sig.ident) && method.sig.receiver().is_some() && !is_skipped
    });
    let names: BTreeSet<Ident> = hideable.map(|(method, _)| method.sig.ident.clone()).collect();
    names.into_iter().collect()
}

fn derive_methods(methods: Vec<Annotated>, shared: &Options, context: &ImplContext, span: Span) -> Result<Generated> {
    if shared.wrt.is_some()
        || !shared.outputs.is_empty()
        || shared.name.is_some()
        || shared.skip.is_some()
        || shared.has_rules()
    {
        return Err(Error::new(
            span,
            "`wrt`, `outputs`, `name`, `skip` and custom rules go on the methods of an `impl` block or a trait",
        ));
    }
    let (mut errors, mut generated) = (Errors::default(), Generated::default());
    for method in methods {
        match derive_method(&method, shared, context, &mut generated) {
            Err(error) if !shared.defers_refusal || !method.1.is_empty() => errors.push(error),
            _ => {}
        }
    }
    // The rules of the other methods stay, so that their callers get no errors of their own.
    generated.items.extend(errors.or(()).err().map(Error::into_compile_error));
    Ok(generated)
}

fn derive_method(
    (method, attributes): &Annotated,
    shared: &Options,
    context: &ImplContext,
    all: &mut Generated,
) -> Result<()> {
    let own = attributes.iter().map(|attribute| match &attribute.meta {
        Meta::Path(_) => Ok(Options::default()),
        other => Options::parse(other.require_list()?.tokens.clone()),
    });
    let mut sets = own.collect::<Result<Vec<Options>>>()?;
    if sets.iter().any(|options| options.skip.is_some()) {
        return Ok(());
    }
    if sets.is_empty() {
        sets.push(Options::default());
    }
    // Callers use one set of inputs: the one that is not renamed.
    let callable = sets.iter().position(|options| options.name.is_none()).unwrap_or(0);
    let method = context.detach(method)?;
    let conditions: Vec<_> = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    for (position, mut options) in sets.into_iter().enumerate() {
        options.inherit(shared);
        options.defers_refusal &= attributes.is_empty();
        let Generated { items, projections, carried, methods, overrides, provided, errors } =
            derive(&method.sig, &method.vis, &method.block, &options, Some(context), position == callable)?;
        all.items.extend(projections);
        all.carried.extend(carried);
        all.items.extend((!items.is_empty()).then(|| quote!(#(#conditions)* #items)));
        all.items.extend((!errors.is_empty()).then(|| quote!(#(#conditions)* const _: () = { #errors };)));
        if conditions.is_empty() {
            all.methods.extend(methods);
            all.overrides.extend(overrides);
            all.provided.extend(provided);
        }
    }
    Ok(())
}

fn derive(
    declared: &syn::Signature,
    visibility: &Visibility,
    body: &Block,
    options: &Options,
    context: Option<&ImplContext>,
    callable: bool,
) -> Result<Generated> {
    let (written, mut body) = ((declared, body), body.clone());
    local_macros::expand(&mut body, declared, &options.macros);
    crate::syntax::itertools::spell_out(&mut body);
    crate::syntax::azip::spell_out(&mut body);
    crate::syntax::paths::spell_out(&mut body, declared, &options.functions);
    let body = &body;
    let operator = context.and_then(|context| emit::operator_name(context, &declared.ident));
    let mut signature = Signature::read(declared, body, visibility, options, context, operator.is_some())?;
    let (declared, name) = (signature.clone(), operator.clone());
    let kernel = Kernel { signature: &declared, options, context, callable, operator: name.as_deref() };
    if !signature.needs_rule() {
        return Ok(Generated {
            items: kernel.emit((!signature.has_opaque_result).then_some(body), TokenStream::new()),
            ..Generated::default()
        });
    }
    // After an error the function still gets its rule and its generated functions, so that their users get no errors.
    let stated = options.has_rules().then(|| custom::body(&signature, options, body)).transpose();
    let helpers = context.map_or(&[][..], |context| &context.helpers);
    let compiled = stated
        .and_then(|stated| compile(&mut signature.clone(), stated.as_ref().unwrap_or(body), helpers, &mut |_, _| {}));
    let (function, mut errors) = match compiled {
        Ok(function) => (function, TokenStream::new()),
        Err(_) if signature.has_opaque_result && opaque::is_collected(&signature.result) && !options.returns_lazily => {
            let options = Options { returns_lazily: true, ..options.clone() };
            return derive(written.0, visibility, written.1, &options, context, callable);
        }
        // Slopes that cannot be differentiated still give a first derivative.
        Err(_) if options.is_slopes => {
            let body = custom::opaque_body(&signature);
            (compile(&mut signature, &body, &[], &mut |_, _| {})?, TokenStream::new())
        }
        // Its callers find no rule, and are refused if they pass it a derivative.
        Err(_) if options.defers_refusal => {
            return Ok(Generated { items: kernel.emit(None, TokenStream::new()), ..Generated::default() });
        }
        Err(errors) => (
            compile(&mut signature, &syn::parse_quote!({ ::core::unreachable!() }), &[], &mut |_, _| {})?,
            errors.into_compile_error(),
        ),
    };
    let label =
        (options.name.as_ref().map(ToString::to_string), context.map(|it| it.self_ty.to_token_stream().to_string()));
    let (carried, has_body) = (
        emit::associated::carried(&signature),
        body.stmts.iter().any(|stmt| !crate::tokens::is_same(stmt, &quote!(::core::unreachable!()))),
    );
    let projections = if has_body { emit::associated::bound(&mut signature, &label) } else { TokenStream::new() };
    let accessor =
        context.and_then(ImplContext::trait_name).filter(|name| ["Index", "IndexMut", "DerefMut"].contains(&&**name));
    let effects = accessor.is_some().then(|| Effects::of(body));
    if let (Some("Index"), Some(effects)) = (accessor.as_deref(), &effects) {
        errors.extend(effects.check_repeatable().err().map(Error::into_compile_error));
    }
    let is_followed = effects.is_some() && errors.is_empty() && !options.has_rules();
    let is_found =
        context.map_or(signature.is_called_by_name, |it| callable && !matches!(it.relation, Relation::Declares(_)));
    let in_lanes = match is_found
        && signature.generics.lifetimes().count() == signature.generics.params.len()
        && !signature.has_opaque_result
        && errors.is_empty()
        && !options.has_rules()
    {
        true => in_lanes(&declared, context, body),
        false => {
            Err(Error::new(signature.name.span(), "generics, a trait's own method, another name or a custom rule"))
        }
    };
    // If that cannot be differentiated, a derivative in a constant is refused.
    let widened =
        declared.widened().filter(|_| !options.has_rules() && emit::has_inner_derivatives(&declared, options, context));
    let widened = widened.map(|wide| Signature { generics: signature.generics.clone(), ..wide });
    let widened = widened
        .and_then(|mut wide| compile(&mut wide, body, helpers, &mut |_, _| {}).ok().map(|function| (wide, function)));
    let mut generated = Unit {
        widened: widened.as_ref().map(|(signature, function)| (signature, function)),
        in_lanes,
        strides: is_followed.then(|| Strides::of(&signature, body)).flatten(),
        effects,
        signature: &signature,
        function: &function,
        options,
        context,
        callable,
        is_dispatched: context.is_some_and(|context| context.dispatched.contains(&signature.name)),
        operator,
        projection: projection(&signature.name, body).filter(|_| !options.has_rules()),
    }
    .emit();
    generated.items = kernel.emit((errors.is_empty() && !signature.has_opaque_result).then_some(body), generated.items);
    (generated.projections, generated.carried, generated.errors) = (projections, carried, errors);
    Ok(generated)
}

fn in_lanes(signature: &Signature, context: Option<&ImplContext>, body: &Block) -> Result<crate::ir::lanes::Callee> {
    let (mut signature, mut body) = (signature.clone(), body.clone());
    if mentions(&body, |word| signature.generics.lifetimes().any(|it| it.lifetime.ident == *word)) {
        return Err(Error::new(signature.name.span(), "a lifetime in its body"));
    }
    // The copy of its code never runs, so any lifetime will do.
    for ty in signature.params.iter_mut().map(|param| &mut param.ty).chain([&mut signature.result]) {
        *ty = with_static_lifetimes(ty);
    }
    checkpoints::mark(&mut body)?;
    resolve(signature.params.iter_mut().map(|param| &mut param.pattern), &mut body)?;
    lower::lanes::callee(&signature, context.map(|it| &it.self_ty), &body)
}

/// Lowers a function and runs every pass. `inspect` sees the IR after each stage.
pub(crate) fn compile(
    signature: &mut Signature,
    body: &Block,
    helpers: &[Helper],
    inspect: &mut dyn FnMut(&str, &Function),
) -> Result<Function> {
    let mut body = body.clone();
    checkpoints::mark(&mut body)?;

    spell_out_consumers(&mut body, &signature.result);
    let variables = resolve(signature.params.iter_mut().map(|param| &mut param.pattern), &mut body)?;
    helpers::inline(helpers, signature, &mut body, variables);
    conversions::spell_out_slices(signature, &mut body);
    if signature.has_opaque_result
        && !body.stmts.iter().any(|stmt| crate::tokens::is_same(stmt, &quote!(::core::unreachable!())))
    {
        opaque::convert_results(&mut body, &signature.result);
    }
    coercions::spell_out(&mut body, &signature.result);
    let mut function = lower::lower(signature, &body)?;
    inspect("lower", &function);
    if passes::depth(&function.forward) > passes::MAX_DEPTH {
        let message = format!(
            "#[differentiate] takes {} early exits and nested blocks on one path through a function: split it",
            passes::MAX_DEPTH
        );
        return Err(Error::new(signature.name.span(), message));
    }
    passes::run(&mut function, inspect).map_err(|fault| {
        Error::new(signature.name.span(), format!("internal error in #[differentiate], please report it: {fault}"))
    })?;
    Ok(function)
}
