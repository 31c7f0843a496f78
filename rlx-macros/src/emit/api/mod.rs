//! The functions that users call: `grad_f`, `jvp_f` and their relatives.

mod docs;
mod first_order;
mod higher_order;
mod matrices;
mod without_outputs;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::generics::Generics;
use super::{Unit, allow_lints};
use crate::names::{facade, generated, runtime};
use crate::syntax::{Kind, Parameter, Relation};
use crate::tokens::replace_idents;

/// One public function.
#[derive(Default)]
struct Public {
    prefix: &'static str,
    summary: &'static str,
    /// Its generic parameter after the function's own.
    generics: TokenStream,
    /// Whether it leaves out the function's parameters that are outputs.
    omits_outputs: bool,
    /// What it takes after the function's own parameters.
    extra: TokenStream,
    result: TokenStream,
    bounds: TokenStream,
    body: TokenStream,
}

/// The code that handles one gradient for each input.
pub(super) struct Gradients {
    /// All of them as a result, and its type.
    tuple: TokenStream,
    pub(super) ty: TokenStream,
    /// Statements that make them, and the arguments that then lend them to a driver.
    zeros: TokenStream,
    owned: TokenStream,
    /// The caller's buffers instead, as parameters and as arguments.
    declared: TokenStream,
    borrowed: TokenStream,
}

impl Parameter {
    /// Its name as a generated function's parameter, after `prefix`.
    fn named(&self, prefix: &str) -> Ident {
        let span = generated(self.name.span());
        match (prefix, self.name.unraw().to_string()) {
            ("", name) if name == "self" => Ident::new(&name, span),
            ("", name) => Ident::new_raw(&name, span),
            (_, name) => Ident::new(&format!("{prefix}_of_{name}"), span),
        }
    }

    /// The type behind its references, in a form that a result type or a bound may have.
    fn nameable_referent(&self) -> TokenStream {
        let (runtime, referent) = (runtime(), self.referent());
        let plain = self.known.is_known() && !crate::syntax::has_lifetimes(referent);
        if plain { quote!(#referent) } else { quote!(#runtime::Static<fn(&'static ()) -> #referent>) }
    }

    pub(super) fn gradient_type(&self) -> TokenStream {
        let (facade, referent) = (facade(), self.nameable_referent());
        quote!(#facade::Tangent<#referent>)
    }
}

impl Unit<'_> {
    pub(super) fn public_functions(&self) -> TokenStream {
        let mut functions = self.first_order();
        functions.extend(self.without_outputs());
        functions.extend(self.options.pullback.then(|| self.pullback()));
        functions.extend(self.options.jacobian.into_iter().flat_map(|sweep| self.jacobian(sweep)));
        functions.extend(self.options.hessian.then(|| self.hessian()).into_iter().flatten());
        functions.extend(self.options.higher_order.then(|| self.higher_order()).into_iter().flatten());
        let functions = functions.into_iter().map(|public| self.public_function(public));
        let Some(context) = self.context else { return functions.collect() };
        if let Relation::Declares(_) = context.relation {
            return replace_idents(functions.collect(), &mut |_, name, _| (name == "__Self").then(|| quote!(Self)));
        }
        let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
        quote!(impl #params #ty #predicates { #(#functions)* })
    }

    pub(super) fn gradients(&self) -> Gradients {
        let (facade, inputs) = (facade(), || self.params(Parameter::is_input));
        let names: Vec<Ident> = inputs().map(|input| input.named("gradient")).collect();
        let (values, types) = (inputs().map(|input| input.named("")), inputs().map(Parameter::gradient_type));
        let buffers = inputs().map(Parameter::buffer_type);
        Gradients {
            tuple: quote!((#(#names),*)),
            ty: quote!((#(#types),*)),
            zeros: quote!(#(let mut #names = #facade::Differentiable::zero_tangent(&#values);)*),
            owned: quote!(#(::core::borrow::BorrowMut::borrow_mut(&mut #names),)*),
            declared: quote!(#(#names: &mut #buffers,)*),
            borrowed: quote!(#(#names,)*),
        }
    }

    /// The result as a scalar.
    pub(super) fn scalar(&self) -> TokenStream {
        let (facade, result) = (facade(), &self.signature.result);
        quote!(<#result as #facade::Scalar>)
    }

    /// `inner`, wrapped as the result's number is. A plain float keeps signatures readable.
    fn wrapped(&self, inner: TokenStream) -> TokenStream {
        let scalar = self.scalar();
        if self.returns_float() { inner } else { quote!(#scalar::Wrapped<#inner>) }
    }

    fn returns_float(&self) -> bool {
        matches!(&self.signature.result, syn::Type::Path(ty) if ty.path.is_ident("f64") || ty.path.is_ident("f32"))
    }

    /// A function that needs a scalar result. The unused lifetime defers the check to where it is called.
    fn of_scalar(&self) -> Public {
        let (facade, result) = (facade(), &self.signature.result);
        let bounds = if self.returns_float() { quote!() } else { quote!(for<'called> #result: #facade::Scalar,) };
        Public { bounds, ..Public::default() }
    }

    /// The arguments that seed a gradient.
    fn unit_seeds(&self) -> TokenStream {
        let (runtime, others) =
            (runtime(), self.params(Parameter::has_seed).map(|_| quote!(::core::option::Option::None)));
        quote!(#runtime::unit_seed, #(#others,)*)
    }

    /// Calls the hidden function `driver` in `mode`, with the best instruction set that the options allow.
    fn dispatch(&self, driver: &str, mode: &str, algebra: Option<TokenStream>, extra: TokenStream) -> TokenStream {
        let (runtime, driver, mode) = (runtime(), format_ident!("{driver}"), format_ident!("{mode}"));
        let (twin, rule_type, own) =
            (self.public_name(), self.rule_type(), Generics::of(self.signature).own.arguments());
        let rule = match self.context.map(|context| context.relation) {
            Some(Relation::Declares(id)) => {
                let key = self.key();
                quote!(<() as #runtime::Method<#key, #runtime::Within<#id>, _, _, __Self>>::RULE)
            }
            Some(_) => quote!(#rule_type(::core::marker::PhantomData)),
            None => quote!(#twin::__rlx_rule().rule()),
        };
        let values: Vec<Ident> = self.signature.params.iter().map(|param| param.named("")).collect();
        let nan_safe = if self.options.guards_every_rule() { quote!(Yes) } else { quote!(No) };
        let call = |isa: TokenStream| quote!(#rule.#driver::<#own #runtime::#mode<#runtime::#isa, #runtime::#nan_safe, #algebra>>(#(#values,)* #extra));
        // Matrices take longest to build, and only their wide chunks gain much from the widest vectors.
        let is = |matrix| driver.to_string().ends_with(matrix);
        let is_costly = is("hessian") || is("jacobian") && !self.suits_wide_chunks();
        let widest = if is_costly && !self.options.simd { quote!(Wide) } else { quote!(Widest) };
        let levels = [(quote!(Widest), widest), (quote!(Wide), quote!(Wide)), (quote!(Portable), quote!(Portable))];
        let arms = levels.map(|(level, isa)| {
            let call = call(if self.options.simd { isa } else { quote!(Exact<#runtime::#isa>) });
            quote!(#runtime::Level::#level => #call)
        });
        let best = quote!(match #runtime::level() { #(#arms,)* });
        if self.options.simd {
            return best;
        }
        // Without optimisation, wider instructions would only make the build take longer.
        let plain = call(quote!(Exact));
        quote!({
            #[cfg(debug_assertions)]
            let __result = #plain;
            #[cfg(not(debug_assertions))]
            let __result = #best;
            __result
        })
    }

    fn public_function(&self, public: Public) -> TokenStream {
        let doc = self.documentation(&public);
        let Public { prefix, generics, omits_outputs, extra, result, bounds, body, .. } = public;
        let (signature, allow) = (self.signature, allow_lints());
        let mut name = format_ident!("{prefix}_{}", self.public_name());
        name.set_span(self.public_name().span());

        let Generics { own, predicates, .. } = Generics::public(signature);
        let lifetimes = signature.own_lifetimes(self.context);
        let (own, visibility) = (own.bounded(), &signature.visibility);
        let params =
            signature.params.iter().filter(|param| !omits_outputs || param.kind != Kind::Output).map(|param| {
                let (name, ty) = (param.named(""), &param.ty);
                quote!(#name: #ty)
            });
        let (runtime, demanded) = (runtime(), self.demanded_callables());
        let opaque = demanded.into_iter().map(|position| signature.params[position].referent());
        let tangents = signature.tangent_bounds();
        let sized = self.context.filter(|context| context.relation != Relation::Inherent).map(|_| quote!(Self: Sized,));
        quote! {
            #[doc = #doc]
            #[cfg_attr(doc, doc(hidden))]
            #allow
            #[inline]
            #[track_caller]
            #visibility fn #name<#(#lifetimes,)* #own #generics>(#(#params,)* #extra) -> #result
            where #predicates #tangents #bounds #sized #(for<'called> #opaque: #runtime::Transparent,)* {
                #body
            }
        }
    }
}
