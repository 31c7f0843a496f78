//! Makes a rule findable from its call sites.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::Unit;
use super::generics::Generics;
use crate::ir::Ty;
use crate::names::{is_operator, key, runtime, traversal_key, without_generics};
use crate::syntax::{ImplContext, Parameter, Relation, is_traversal, projection};
use crate::tokens::list;

/// The name of `method` if it implements one of std's operator or conversion traits.
pub(crate) fn operator_name(context: &ImplContext, method: &Ident) -> Option<String> {
    let (implemented, method) = (context.trait_name()?, method.to_string());
    let matches = implemented.to_lowercase() == method.replace('_', "");
    (matches && is_operator(&method)).then_some(method)
}

/// Lets lowered code add up a type as its `Sum` does. `Sum` for references needs nothing more.
pub(crate) fn summation(context: &ImplContext) -> TokenStream {
    let (runtime, ty, (params, _, predicates)) = (runtime(), &context.self_ty, context.generics.split_for_impl());
    let takes_references = context.trait_path.iter().any(|path| quote!(#path).to_string().contains('&'));
    if takes_references {
        return TokenStream::new();
    }
    quote! {
        impl #params #runtime::AddsUp for #ty #predicates {}

        impl #params #runtime::Summand for #ty #predicates {
            #[inline]
            fn empty_sum() -> Self {
                ::core::iter::Iterator::sum(::core::iter::empty::<Self>())
            }
        }
    }
}

/// Lets a loop over a reference go through the field that its `IntoIterator`, with this `body`, leads to.
pub(crate) fn iteration(context: &ImplContext, body: &syn::Block) -> Option<TokenStream> {
    let syn::Type::Reference(reference) = &context.self_ty else { return None };
    let fields = projection(&syn::parse_quote!(into_iter), body)?;
    traversal(context, &reference.elem, traversal_key(reference.mutability.is_some()), &fields)
}

/// States that the `method` of `ty` goes through the one of these `fields`.
fn traversal(context: &ImplContext, ty: &syn::Type, method: u64, fields: &[u64]) -> Option<TokenStream> {
    let (runtime, (params, _, predicates), [field]) = (runtime(), context.generics.split_for_impl(), fields) else {
        return None;
    };
    Some(quote!(impl #params #runtime::IteratesOver<#method, #runtime::FieldKey<#field>> for #ty #predicates {}))
}

impl Unit<'_> {
    pub(super) fn registration(&self) -> TokenStream {
        let rule = self.rule_type();
        let value = quote!(__Rule(::core::marker::PhantomData));
        let Some(context) = self.context else {
            let twin = self.public_name();
            return quote! {
                impl #twin {
                    #[doc(hidden)]
                    #[inline(always)]
                    pub fn __rlx_rule() -> __rt::Found<__Rule> {
                        __rt::Found(#value)
                    }
                }
            };
        };
        if !self.callable {
            return TokenStream::new();
        }
        let name = self.key();
        let levels = match context.relation {
            Relation::Inherent => vec![quote!(Inherent)],
            Relation::Implements if self.in_lanes.is_ok() => vec![quote!(FromTrait), quote!(InLanes)],
            Relation::Implements => vec![quote!(FromTrait)],
            Relation::Declares(id) => vec![quote!(Declared), quote!(Within<#id>)],
        };
        let takes = self.receiver_kind(context);
        let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
        let (operator, provision, place) = (
            self.operator.as_ref().map(|name| self.operator_impl(name, context)),
            self.provision(),
            self.place_impl(context),
        );
        let (strided, scope, lazy) = (self.strided_impl(context), self.scope_checks(context), self.lazy_impl(context));
        quote! {
            #(impl #params __rt::Method<#name, __rt::#levels, #rule, __rt::#takes, #ty> for () #predicates {
                const RULE: #rule = #value;
            })*
            #operator #provision #place #strided #scope #lazy
        }
    }

    /// Lets loops take the items of a type with an annotated `Iterator`.
    fn lazy_impl(&self, context: &ImplContext) -> Option<TokenStream> {
        (context.trait_name()? == "Iterator" && self.signature.name == "next").then_some(())?;
        let Generics { lifetimes, all, predicates, .. } = Generics::of(self.signature);
        let (params, ty, rule, back) = (all.bounded(), &context.self_ty, self.rule_type(), self.back_type());
        let result = crate::syntax::payload_of(&self.signature.result)?.clone();
        let tangents = crate::syntax::Signature { result, ..self.signature.clone() }.tangent_bounds();
        let shadow = self.as_declared(quote!(shadow));
        Some(quote! {
            type __F0 = (__rt::Yes, __rt::No);
            impl<#lifetimes #params> __rt::Lazy for #ty where #predicates #tangents {
                type Back<__M: __rt::Mode> = #back;
                #[inline(always)]
                fn sweep_next<__M: __rt::Mode>(
                    &mut self, tape: __rt::Tape<__M>, place: __rt::Ptr<__rt::ShadowOf<Self, __M>>,
                ) -> __rt::Swept<::core::option::Option<Self::Item>, __M, #back> {
                    let inputs = (__rt::active_input(place).coerced(), ());
                    let (item, (shadow, back)) = #rule(::core::marker::PhantomData).sweep(__rt::site().through_bound(), tape, (self,), inputs);
                    (item, (#shadow, back))
                }
            }
        })
    }

    /// The `shadow` of the result, in the type that it has under the signature's tangent bounds.
    fn as_declared(&self, shadow: TokenStream) -> TokenStream {
        match self.signature.result_has_tangent {
            Some(_) => quote!(__rt::Coerce::coerce(#shadow).unwrap_or(__rt::zero())),
            None => shadow,
        }
    }

    /// How a method takes `self`.
    pub(super) fn receiver_kind(&self, context: &ImplContext) -> TokenStream {
        match self.signature.params.first().filter(|first| first.name == "self") {
            Some(receiver) if crate::tokens::is_same(&receiver.ty, &context.self_ty) => quote!(ByValue),
            Some(receiver) if matches!(receiver.known, Ty::Ref { mutable: true, .. }) => quote!(ByMut),
            _ => quote!(ByRef),
        }
    }

    /// Lets place expressions go through an `Index`, and through a `Deref` or an `iter` that leads to a field.
    fn place_impl(&self, context: &ImplContext) -> Option<TokenStream> {
        let Generics { lifetimes, all, predicates, .. } = Generics::of(self.signature);
        let (params, ty, result, rule) = (all.bounded(), &context.self_ty, &self.signature.result, self.rule_type());
        // Impl headers cannot name the signature's lifetimes, and shadows do not depend on them.
        let (result, facade) = (crate::syntax::with_static_lifetimes(result), crate::names::facade());
        let (calls, no_reals) = self.effects.as_ref().map(|it| (it.calls, it.check_no_reals())).unwrap_or_default();
        let this = self.signature.params.first().map(|first| &first.name);
        let link = match &self.signature.result_has_tangent {
            Some(has_tangent) => super::rule::admitted(&result, has_tangent),
            None => quote!(__rt::ShadowOf<#result, __M>),
        };
        let changes = quote! {
            trait __Changes { fn check(&self); }
            impl<#lifetimes #params> __Changes for #ty where #predicates { fn check(&#this) { #no_reals } }
        };
        match (context.trait_name().unwrap_or_default().as_str(), &self.signature.params[..]) {
            ("", [this]) if this.name == "self" && is_traversal(&self.signature.name) => {
                traversal(context, ty, key(&self.signature.name.to_string()), self.projection.as_ref()?)
            }
            ("DerefMut", _) => {
                let path = self.projection.iter().map(|keys| key(&format!("{keys:?}")));
                Some(
                    quote!(#changes #(impl<#lifetimes #params> __rt::DerefsMutably<#path> for #ty where #predicates {})*),
                )
            }
            ("IndexMut", [_, Parameter { ty: index, .. }]) => Some(quote! {
                #changes
                impl<#lifetimes #params> __rt::IndexesMutably<#index, #rule> for #ty where #predicates {}
            }),
            ("Index", [_, Parameter { ty: index, .. }]) => Some(quote! {
                impl<#lifetimes #params> __rt::Indexes<#index, #rule> for #ty where #predicates {
                    type Whole<__M: __rt::Mode> = __rt::ShadowOf<Self, __M>;
                    type Element<__M: __rt::Mode> = #link;

                    #[inline(always)]
                    fn locate<__M: __rt::Mode>(
                        &self, tape: __rt::Tape<__M>, index: #index, place: __rt::Ptr<Self::Whole<__M>>,
                    ) -> Self::Element<__M> {
                        __rt::check_repeatable::<Self>(#calls && <Self as #facade::Differentiable>::HAS_HIDDEN_STATE);
                        let constant = __rt::input::<__rt::No, __rt::No, _, _>(__rt::Opaque);
                        let inputs = (__rt::input::<__rt::Yes, __rt::No, _, _>(place), (constant, ()));
                        #rule(::core::marker::PhantomData).sweep(__rt::site(), tape, (self, index), inputs).1.0
                    }
                }
            }),
            ("Deref", [_]) => {
                let keys = self.projection.as_ref()?;
                let path = key(&format!("{keys:?}"));
                Some(quote! {
                    impl<#lifetimes #params> __rt::HasDeref for #ty where #predicates {}

                    impl<#lifetimes #params __M: __rt::Mode> __rt::Derefs<__M> for #ty where #predicates {
                        type Whole = __rt::ShadowOf<Self, __M>;
                        type To = #link;

                        #[inline(always)]
                        fn link(place: __rt::Ptr<Self::Whole>) -> Self::To {
                            #(let place = __rt::field::<0, #keys, _, _>(place);)*
                            __rt::deref_target(place)
                        }
                        #[inline(always)]
                        fn is_consistent() -> bool {
                            use __rt::{Inconsistent as _, OnlyRead as _};
                            __rt::Consistency::<#path, Self>(::core::marker::PhantomData).holds()
                        }
                    }
                })
            }
            _ => None,
        }
    }

    fn operator_impl(&self, name: &str, context: &ImplContext) -> TokenStream {
        let Generics { lifetimes, all, predicates, .. } = Generics::of(self.signature);
        let (params, key, rule, back) =
            (all.bounded(), Literal::u64_unsuffixed(key(name)), self.rule_type(), self.back_type());
        let result = &self.signature.result;
        let (left, right, args, inputs) = match &self.signature.params[..] {
            [left, right] => (&left.ty, Some(&right.ty), quote!(operands), quote!(inputs)),
            [only] => (&only.ty, None, quote!((operands.0,)), quote!((inputs.0, ()))),
            _ => return TokenStream::new(),
        };
        // In a module, an operand may turn out to have no tangent. The impl then holds for no type.
        let (tangents, mut inputs, shadow) =
            (self.signature.tangent_bounds(), inputs, self.as_declared(quote!(shadow)));
        if !tangents.is_empty() {
            inputs = list(
                [quote!(inputs.0.coerced()), quote!(inputs.1.0.coerced())].iter().take(self.signature.params.len()),
            );
        }
        let right = right.map_or(quote!(()), |ty| quote!(#ty));
        let (original, identify) = (self.trait_function(context), self.conversion_check(context));
        let path = context.trait_path.as_ref().map(without_generics);
        let own = path.as_ref().and_then(|path| path.segments.last());
        let in_lanes = if self.in_lanes.is_ok() { quote!(Self) } else { quote!(__rt::Plain) };
        let module = if name.ends_with("from") { quote!(convert) } else { quote!(ops) };
        // Orphan rules allow no impl for a bare parameter, which the source of a conversion may be.
        let source = self.signature.params[0].referent();
        let header = match self.signature.generics.type_params().any(|it| crate::tokens::is_same(&it.ident, source)) {
            true if name != "from" => return TokenStream::new(),
            true => quote!(__rt::ConvertsFrom<#rule, #left, #result> for ()),
            false => quote!(__rt::Operator<#key, #rule, #right, #result> for #left),
        };
        quote! {
            // An import is ambiguous if a glob hides another trait of its name.
            const _: () = { use #path as #own; { use ::core::#module::*; use #own as _; } };

            impl<#lifetimes #params __L, __R, __Out> __rt::lanes::Operates<#key, __L, __R, __Out> for #rule where #predicates {
                type Rule = #in_lanes;
            }

            impl<#lifetimes #params> #header where #predicates #tangents {
                type Back<__M: __rt::Mode, __F0: __rt::Role, __F1: __rt::Role> = #back;

                #identify

                #[inline(always)]
                fn sweep<__M: __rt::Mode, __F0: __rt::Role, __F1: __rt::Role>(
                    tape: __rt::Tape<__M>,
                    operands: (#left, #right),
                    inputs: __rt::Operands<#left, #right, __M, __F0, __F1>,
                ) -> __rt::Swept<#result, __M, #back> {
                    let (value, (shadow, back)) = #rule(::core::marker::PhantomData).sweep(__rt::site_of(&#original), tape, #args, #inputs);
                    (value, (#shadow, back))
                }
            }
        }
    }
}
