//! Lets generic code reach the methods of annotated traits. The runtime's `traits` module describes how.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{ImplItem, ItemImpl, ItemTrait, TraitItem, Visibility, parse_quote};

use super::generics::{Generics, Params};
use super::{Unit, allow_lints};
use crate::names::{facade, key, runtime, without_generics};
use crate::syntax::{ImplContext, Relation, TraitRef};
use crate::tokens::{is_same, list, mentions};

impl Unit<'_> {
    pub(super) fn key(&self) -> Literal {
        Literal::u64_unsuffixed(key(&self.signature.name.unraw().to_string()))
    }

    /// In a trait's own rule: the start of each sweep, which defers to the impl if that defines the method.
    pub(super) fn deferral(&self) -> (TokenStream, TokenStream) {
        let Some(context @ ImplContext { relation: Relation::Declares(id), self_ty, trait_path: Some(path), .. }) =
            self.context
        else {
            return Default::default();
        };
        let (key, roles, args) = (self.key(), list(self.roles()), TraitRef(path).arguments(&self.signature.generics));
        let implements = quote!(<#self_ty as __rt::Implements<#id, true, #args>>);
        let direct = [quote!(defines), quote!(forward), quote!(reverse)].map(|name| quote!(#implements::#name));
        let hooks = super::hooks::names(*id).map(|hook| quote!(<#self_ty as #path>::#hook));
        let routes = match (context.is_of_scalars(), context.has_hooks()) {
            (true, _) => vec![(quote!(), hooks)],
            (_, true) => vec![(quote!(), direct), (quote!(#implements::IS_FOREIGN &&), hooks)],
            _ => vec![(quote!(), direct)],
        };
        let starts = routes.into_iter().map(|(applies, [defines, forward, reverse])| {
            let forward = quote! {
                if #applies #defines(#key) {
                    let call = |call| #forward::<#key, __M, #roles>(__tape, call);
                    let (value, shadow) = __rt::Erased::exchange((__args, __inputs), call);
                    return (value, (shadow, __rt::blank()));
                }
            };
            (
                forward,
                quote!(if #applies #defines(#key) { return #reverse::<#key, __M, #roles, _, _>(__tape, __seed); }),
            )
        });
        starts.unzip()
    }

    /// Whether generic code can reach this method of an impl.
    pub(super) fn is_provided(&self) -> bool {
        self.callable
            && self.function.carried.is_none()
            && self.context.is_some_and(|it| it.serves_generic_code() || it.serves_through_hooks())
            && Generics::of(self.signature).own.len() == 0
    }

    pub(super) fn provision(&self) -> TokenStream {
        if !self.is_provided() {
            return TokenStream::new();
        }
        let Generics { lifetimes, all, predicates, .. } = Generics::of(self.signature);
        let (params, arguments, key, rule) = (all.bounded(), all.arguments(), self.key(), self.rule_type());
        let tails = std::iter::successors(Some(quote!(__F)), |list| Some(quote!(<#list as __rt::Roles>::Tail)));
        let roles: Vec<_> =
            tails.take(self.signature.params.len()).map(|list| quote!(<#list as __rt::Roles>::Head)).collect();
        quote! {
            impl<#lifetimes #params> __rt::Provides<#key> for __Impl<#arguments> where #predicates {
                #[inline(always)]
                fn forward<__M: __rt::Mode, __F: __rt::Roles>(tape: __rt::Tape<__M>, call: __rt::Erased) {
                    let (args, inputs) = call.argument();
                    let (value, (shadow, _)) =
                        #rule(::core::marker::PhantomData).sweep::<__M, #(#roles,)*>(__rt::site().through_bound(), tape, args, inputs);
                    call.answer((value, shadow));
                }

                #[inline(always)]
                fn reverse<__M: __rt::Mode, __F: __rt::Roles, __Seed: __rt::Shadow, __Out: __rt::List>(
                    tape: __rt::Tape<__M>, seed: __Seed,
                ) -> __Out {
                    <__Back<#arguments #(#roles,)*> as __rt::Resume<__M>>::reverse(__rt::blank(), tape, seed)
                }
            }
        }
    }
}

/// The macro beside an annotated trait. It hands its impls the `names` of its default methods and their `overrides`,
/// generic code its `associated` types, and calls through the trait's name their rules.
pub(crate) fn default_methods(
    declaration: &ItemTrait,
    id: u64,
    names: &[Ident],
    [overrides, hooks, associated]: [&TokenStream; 3],
    is_of_scalars: bool,
) -> TokenStream {
    // Only those of a trait of scalars have the bound that a generic impl's rules need.
    let generic_hooks = is_of_scalars.then_some(hooks);
    let (visibility, name, lister) = (&declaration.vis, &declaration.ident, format_ident!("__rlx_defaults_{id}"));
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    // Those that it inherits from cannot be asked from elsewhere.
    let has_objects =
        super::objects::has_objects(declaration) && super::objects::unknown_supertraits(declaration).count() == 0;
    let objects = has_objects.then(|| quote!($($items)*));
    quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros)]
        #export
        macro_rules! #lister {
            (overrides [$($runtime:tt)*] $is_derived:block) => { #overrides };
            (hooks [$($runtime:tt)*]) => { #hooks };
            (generic_hooks [$($runtime:tt)*]) => { #generic_hooks };
            (associated [$($next:tt)*] $($rest:tt)*) => { $($next)*! { [#associated] $($rest)* } };
            (objects $($items:tt)*) => { #objects };
            (found [$($runtime:tt)*] $key:literal $of_type:block) => { $($runtime)*::declared_by::<$key, #id, _, _, _>() };
            ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { [#(#names)*] $($rest)* } };
        }
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub, clippy::single_component_path_imports)]
        #visibility use #lister as #name;
    }
}

/// Gives each default method of `declaration` the bounds of those among the `generated` methods that it calls.
pub(crate) fn inherit_bounds(declaration: &mut ItemTrait, generated: &TokenStream) {
    let generated =
        syn::parse2::<ItemTrait>(quote!(trait Generated { #generated })).map(|it| it.items).unwrap_or_default();
    for item in &mut declaration.items {
        let TraitItem::Fn(syn::TraitItemFn { sig, default: Some(body), .. }) = item else { continue };
        let called = generated.iter().filter_map(|it| if let TraitItem::Fn(it) = it { Some(&it.sig) } else { None });
        let called = called.filter(|it| it.generics.params.is_empty() && mentions(body, |word| *word == it.ident));
        for predicate in called.flat_map(|it| &it.generics.where_clause).flat_map(|clause| &clause.predicates) {
            let own = &mut sig.generics.make_where_clause().predicates;
            if own.iter().all(|known| !is_same(known, predicate)) {
                own.push(predicate.clone());
            }
        }
    }
}

/// From `[defaults] [methods of the impl] header`: inherent methods that are never called, and that clash with any
/// namesake of a default. A method call would reach that, and find the default's rule. In place of a header, a type of
/// std gets constants, which such a namesake would hide.
pub(crate) fn unhidden_defaults(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let mut names = || match input.next() {
        Some(TokenTree::Group(names)) => names.stream().into_iter().collect(),
        _ => Vec::new(),
    };
    let (mut defaults, defined) = (names(), names());
    defaults.retain(|name| defined.iter().all(|own| own.to_string() != name.to_string()));
    let header: TokenStream = input.collect();
    match header.clone().into_iter().next() {
        _ if defaults.is_empty() => TokenStream::new(),
        Some(TokenTree::Ident(word)) if word == "impl" => quote!(#header { #(#[doc(hidden)] fn #defaults() {})* }),
        _ => quote! {
            #[allow(non_upper_case_globals)]
            trait __StandIn { #(const #defaults: () = ();)* }
            impl<T> __StandIn for T {}
            #(const _: () = <#header>::#defaults;)*
        },
    }
}

/// Asks the trait of `block` for [`unhidden_defaults`].
fn ask_for_defaults(block: &ItemImpl, context: &ImplContext, path: &syn::Path) -> TokenStream {
    let defined =
        block.items.iter().filter_map(|item| if let ImplItem::Fn(it) = item { Some(&it.sig.ident) } else { None });
    let (runtime, facade, ty) = (runtime(), facade(), &context.self_ty);
    let mut generics = context.generics.clone();
    // An inherent impl can have only the parameters that its type names.
    let is_named = |name: &Ident| mentions(ty, |word| word == name);
    let named =
        generics.type_params().all(|it| is_named(&it.ident)) && generics.const_params().all(|it| is_named(&it.ident));
    generics.make_where_clause().predicates.push(parse_quote!(for<'never> #runtime::Never: #runtime::Unimplemented));
    let (params, _, predicates) = generics.split_for_impl();
    let header = quote!(impl #params #ty #predicates);

    // A macro may define any method, and then the default's rule is never used.
    if !named || block.items.iter().any(|item| matches!(item, ImplItem::Macro(_))) {
        return TokenStream::new();
    }
    // These have the inherent methods of `ty`, and hardly the trait.
    let header = match crate::syntax::ty_of(ty, &[]) {
        crate::ir::Ty::Vec(_) => quote!(#runtime::Vec<::core::cmp::Ordering>),
        crate::ir::Ty::Array(_) => quote!([::core::cmp::Ordering; 1]),
        _ if !context.serves_generic_code() => return TokenStream::new(),
        _ => header,
    };
    call_twin(path, quote!([#facade::unhidden_defaults] [#(#defined)*] #header))
}

/// `block`, with the hidden methods through which trait objects and generic code on foreign types reach its rules,
/// if its trait has any.
pub(crate) fn overridden(block: &ItemImpl, context: &ImplContext) -> TokenStream {
    let (runtime, mut block, mut asks) = (runtime(), block.clone(), Vec::new());
    if context.serves_through_hooks() {
        let is_generic = context.generics.type_params().count() != 0;
        asks.push(if is_generic { quote!(generic_hooks [#runtime]) } else { quote!(hooks [#runtime]) });
    }
    if context.serves_generic_code() && context.generics.params.is_empty() {
        let is_derived = crate::syntax::has_tangent(&context.self_ty);
        asks.push(quote!(overrides [#runtime] #is_derived));
    }
    block.items.extend(asks.iter().map(|ask| ImplItem::Verbatim(quote!(__Twin! { #ask }))));
    match &context.trait_path {
        Some(path) if !asks.is_empty() => through_twin(path, quote!(#block)),
        _ => quote!(#block),
    }
}

/// The items that the macro beside the trait at `path` makes of `input`.
pub(super) fn call_twin(path: &syn::Path, input: TokenStream) -> TokenStream {
    // In the block of the import, it might itself define what that names.
    through_twin(
        path,
        quote!(
            const _: () = {
                __Twin! { #input }
            };
        ),
    )
}

/// `items`, in which `__Twin!` is the macro beside the trait at `path`. It gives nothing unless that is annotated.
fn through_twin(path: &syn::Path, items: TokenStream) -> TokenStream {
    let (runtime, name) = (runtime(), without_generics(path));
    quote!(const _: () = {
        #[allow(unused_imports)]
        use #runtime::nothing as __Twin;
        const _: () = {
            #[allow(unused_imports)]
            use #name as __Twin;
            #items
        };
    };)
}

/// The `rules` of a trait impl's methods, with what generic code needs. `provided` are the keys that it can reach.
pub(crate) fn implementation(
    block: &ItemImpl,
    context: &ImplContext,
    rules: TokenStream,
    provided: &[u64],
) -> TokenStream {
    let is_hooked = context.serves_through_hooks();
    let Some(path) = context.trait_path.as_ref().filter(|_| context.serves_generic_code() || is_hooked) else {
        return rules;
    };
    let (runtime, allow, ty, id, args) =
        (runtime(), allow_lints(), &context.self_ty, TraitRef(path).id(), TraitRef(path).arguments(&context.generics));
    let outer = Params::of(&context.generics);
    let (unbounded, arguments, phantom) = (outer.unbounded(), outer.arguments(), outer.phantom());
    let (params, _, predicates) = context.generics.split_for_impl();
    let predicates = Vec::from_iter(predicates.iter().flat_map(|clause| &clause.predicates));
    let defaults = ask_for_defaults(block, context, path);
    let marker = is_hooked.then(
        || quote!(impl #params __rt::ForeignImpl<__TRAIT, __Impl<#arguments>, #ty> for () where #(#predicates,)* {}),
    );
    let implementors = [
        is_hooked.then(|| quote!(__Impl<#arguments>> for __Impl<#arguments>)),
        context.serves_generic_code().then(|| quote!(__Owner<__Impl<#arguments>>> for #ty)),
    ];
    // If it turns out to be another crate's type, orphan rules leave only the hooks.
    let is_own = match crate::syntax::is_open(ty, &context.generics) {
        true => {
            let ty = crate::syntax::with_static_lifetimes(ty);
            quote!({ use __rt::{HasNoTangent as _, NotDerived as _}; __rt::Has::<#ty>::IS_DERIVED || !__rt::Has::<#ty>::TANGENT })
        }
        false => quote!(true),
    };
    let defines = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => {
            let key = key(&method.sig.ident.unraw().to_string());
            Some(quote!(key == #key))
        }
        // It may define any method.
        ImplItem::Macro(_) => Some(quote!(true)),
        _ => None,
    });
    let defines: Vec<_> = defines.collect();
    let impls = implementors.into_iter().flatten().map(|implementor| {
        quote! {
            impl #params __rt::Implements<__TRAIT, true, #args, #implementor
            where #(#predicates,)* #(__Impl<#arguments>: __rt::Provides<#provided>,)*
            {
                #[inline(always)]
                fn defines(key: u64) -> bool {
                    false #(|| #defines)*
                }

                #[inline(always)]
                fn forward<const __KEY: u64, __M: __rt::Mode, __F: __rt::Roles>(
                    tape: __rt::Tape<__M>, call: __rt::Erased,
                ) {
                    #(if const { __KEY == #provided } {
                        return <__Impl<#arguments> as __rt::Provides<#provided>>::forward::<__M, __F>(tape, call);
                    })*
                    __rt::unreachable_method()
                }

                #[inline(always)]
                fn reverse<const __KEY: u64, __M: __rt::Mode, __F: __rt::Roles, __Seed: __rt::Shadow, __Out: __rt::List>(
                    tape: __rt::Tape<__M>, seed: __Seed,
                ) -> __Out {
                    #(if const { __KEY == #provided } {
                        return <__Impl<#arguments> as __rt::Provides<#provided>>::reverse::<__M, __F, _, _>(tape, seed);
                    })*
                    __rt::unreachable_method()
                }
            }
        }
    });
    quote! {
        #allow
        const _: () = {
            use #runtime as __rt;
            pub struct __Impl<#unbounded>(::core::marker::PhantomData<fn() -> (#phantom)>);
            const __TRAIT: u64 = #id;
            #rules
            #defaults
            #marker

            type __Owner<Local> = <__rt::IsAnnotated<{ __TRAIT != __rt::PLAIN_TRAIT && #is_own }> as __rt::OwnedBy<Local>>::Owner;

            #(#impls)*
        };
    }
}
