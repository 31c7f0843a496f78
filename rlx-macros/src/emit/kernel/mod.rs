//! What every function gets so that kernels can call it, and the functions of the options `batch` and `gpu`.

mod api;
mod description;
mod ports;
mod program;
mod register;
mod witnesses;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Block, Error};

use description::{Description, describe};

use super::allow_lints;
use super::generics::Generics;
use crate::names::runtime;
use crate::syntax::{ImplContext, Options, Relation, Signature};
use crate::tokens::replace_idents;

/// One function, under one `#[differentiate]`.
pub(crate) struct Kernel<'a> {
    pub(crate) signature: &'a Signature,
    pub(crate) options: &'a Options,
    pub(crate) context: Option<&'a ImplContext>,
    /// Whether kernels that call the function get this description.
    pub(crate) callable: bool,
    /// The operator that it implements, by the name of the method in std's trait.
    pub(crate) operator: Option<&'a str>,
}

impl Kernel<'_> {
    /// Returns `derivatives`, the function's other generated items, with these added. `body` is `None` after an error.
    pub(crate) fn emit(&self, body: Option<&Block>, derivatives: TokenStream) -> TokenStream {
        let asked = self.options.batch.iter().chain(&self.options.gpu).next().map(|mapping| mapping.option.span());
        let mut errors = TokenStream::new();
        if let (Some(span), Some(Relation::Implements | Relation::Declares(_))) = (asked, self.relation()) {
            let message = "`batch` and `gpu` go on a function or an inherent method: call this method from one";
            errors = Error::new(span, message).into_compile_error();
        }
        if let Some(Relation::Declares(_)) = self.relation() {
            return if errors.is_empty() { derivatives } else { quote!(const _: () = { #errors #derivatives };) };
        }

        let own_type = self.context.map(|context| &context.self_ty);
        let description = match body.map(|body| self.describe(own_type, body)) {
            Some(Ok(description)) => self.description(description),
            Some(Err(what)) => {
                let span = what.span();
                errors.extend(
                    asked.map(|_| Error::new(span, format!("a kernel cannot use {what}")).into_compile_error()),
                );
                self.refusal(&format!("`{}`, which has {what}", self.signature.name))
            }
            None => self.refusal("a function that has errors"),
        };
        let (runtime, allow, registration) = (runtime(), allow_lints(), self.registration());
        let (inside, outside) = if self.relation() == Some(Relation::Implements) {
            Default::default()
        } else {
            self.api(errors.is_empty())
        };
        let Generics { all, .. } = Generics::of(self.signature);
        let (params, phantom) = (all.unbounded(), all.phantom());
        let items = quote! {
            #errors
            #allow
            const _: () = {
                #runtime::kernel::with_std!({
                    use #runtime::kernel as __k;
                    pub struct __Kernel<#params>(::core::marker::PhantomData<fn() -> (#phantom)>);
                    #description #registration #inside
                } else {});
            };
            #outside
        };
        match self.context {
            Some(_) => quote!(const _: () = { #derivatives #items };),
            None if derivatives.is_empty() => self.bare_twin().into_iter().chain(items).collect(),
            None => quote!(#derivatives #items),
        }
    }

    fn describe(&self, own_type: Option<&syn::Type>, body: &Block) -> syn::Result<Description> {
        // Its body has another derivative than the one that it states.
        if self.options.has_rules() {
            return Err(Error::new(self.signature.name.span(), "a custom rule"));
        }
        describe(self.signature, own_type, body)
    }

    fn relation(&self) -> Option<Relation> {
        self.context.map(|context| context.relation)
    }

    /// What the generated functions are named after.
    fn public_name(&self) -> &Ident {
        self.options.name.as_ref().unwrap_or(&self.signature.name)
    }

    fn own_type(&self) -> TokenStream {
        let arguments = Generics::of(self.signature).all.arguments();
        quote!(__Kernel<#arguments>)
    }

    fn implementation(&self, labels: &[String], body: TokenStream) -> TokenStream {
        let (Generics { lifetimes, all, predicates, .. }, own) = (Generics::of(self.signature), self.own_type());
        let params = all.bounded();
        quote! {
            impl<#lifetimes #params> __k::Kernel for #own where #predicates {
                const LABELS: &'static [&'static str] = &[#(#labels),*];

                fn describe<__D: __k::Depth>() -> __k::Function {
                    #body
                }
            }
        }
    }

    fn refusal(&self, label: &str) -> TokenStream {
        self.implementation(&[label.to_owned()], quote!(__k::refuse::<__k::At<Self, __D, 0>>()))
    }

    fn description(&self, Description { text, sites, items, patterns, body }: Description) -> TokenStream {
        let (labels, lookups): (Vec<_>, Vec<_>) = sites.lookups.into_iter().unzip();
        let (witnesses, literals) = (sites.witnesses, sites.literals);
        let Signature { name, params, result, .. } = self.signature;
        let (Generics { lifetimes, all, predicates, .. }, own) = (Generics::of(self.signature), self.own_type());
        let (generics, arguments, types) = (all.bounded(), all.arguments(), params.iter().map(|param| &param.ty));
        let types = quote!((#(#types,)*));
        let place = |label: &String| if label.is_empty() { String::new() } else { format!("{label}, in `{name}`") };
        let labels: Vec<String> = labels.iter().map(place).collect();
        let lookups = replace_idents(quote!(#(#lookups),*), &mut |_, word, _| (word == "__Own").then(|| own.clone()));
        let (name, (declared, calls, checks)) = (name.to_string(), self.originals());
        let implementation =
            self.implementation(&labels, quote!(__describe::<#arguments __D>(::core::option::Option::None)));
        quote! {
            #implementation

            // The parameter brings the bounds that the signature implies.
            fn __describe<#lifetimes #generics __D: __k::Depth>(
                _: ::core::option::Option<#types>,
            ) -> __k::Function
            where #predicates
            {
                #declared
                let _ = || -> #result {
                    __k::never();
                    let __args = __k::any::<#types>();
                    #calls
                };
                #checks
                // The body's own items may hide the function.
                {
                    #(#items)*
                    #(let #witnesses = __k::witness();)*
                    let _ = || -> #result {
                        __k::never();
                        let (#(#patterns,)*) = __k::any::<#types>();
                        #body
                    };
                    #(#literals.settle();)*
                    __k::Function::new(#name, __k::identity(__original), #text, [#lookups])
                }
            }
        }
    }

    /// Declares the witness of the function item, calls that to settle its type, and checks that nothing hides it.
    fn originals(&self) -> (TokenStream, TokenStream, TokenStream) {
        let (Signature { name, result, .. }, given) =
            (self.signature, Generics::of(self.signature).declared.arguments());
        let args: Vec<syn::Index> = (0..self.signature.params.len()).map(syn::Index::from).collect();
        let call = |witness: TokenStream, function: TokenStream| quote!((*__k::see(#witness, &#function::#name::<#given>))(#(__args.#args),*));
        let declared = quote!(let __original = __k::witness(););
        match self.context {
            None => (declared, quote!((*__k::see(__original, &#name::<#given>))(#(__args.#args),*)), quote!()),
            Some(ImplContext { self_ty, trait_path: None, .. }) => {
                (declared, call(quote!(__original), quote!(<#self_ty>)), quote!())
            }
            Some(ImplContext { self_ty, trait_path: Some(path), .. }) => {
                let own = call(quote!(__original), quote!(<#self_ty as #path>));
                if self.operator.is_some() || !self.signature.needs_rule() {
                    return (declared, own, quote!());
                }
                let (import, by_type) =
                    (crate::names::without_generics(path), call(quote!(__by_type), quote!(<#self_ty>)));
                (
                    quote!(#declared let __by_type = __k::witness();),
                    quote!(use #import as _; let _: #result = #by_type; #own),
                    quote!(__k::identity(__by_type).expect(__k::identity(__original));),
                )
            }
        }
    }
}
