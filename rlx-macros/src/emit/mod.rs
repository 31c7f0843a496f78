//! From the IR to Rust.

mod api;
pub(crate) mod associated;
mod call;
mod callback;
mod checkpoint;
mod conditions;
mod drivers;
mod entrance;
mod explain;
mod expr;
mod generics;
pub(crate) mod hooks;
mod identity;
mod inner_rules;
mod kernel;
mod known;
mod lanes;
mod linear;
mod loops;
pub(crate) mod objects;
mod register;
mod rivals;
mod rounds;
mod rule;
mod scope;
mod stmt;
mod strided;
mod tasks;
mod traits;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub(crate) use inner_rules::has_inner_derivatives;
pub(crate) use kernel::Kernel;
pub(crate) use register::{iteration, operator_name, summation};
pub(crate) use rivals::scope_witness;
pub(crate) use traits::{default_methods, implementation, inherit_bounds, overridden, unhidden_defaults};

use crate::ir::Function;
use crate::names::{facade, runtime};
use crate::syntax::accessors::Effects;
use crate::syntax::strides::Strides;
use crate::syntax::{ImplContext, Options, Parameter, Relation, Signature};

/// One function, under one `#[differentiate]`.
pub(crate) struct Unit<'a> {
    pub(crate) signature: &'a Signature,
    pub(crate) function: &'a Function,
    pub(crate) options: &'a Options,
    pub(crate) context: Option<&'a ImplContext>,
    /// Whether differentiated code that calls the function gets this rule.
    pub(crate) callable: bool,
    /// Whether it is a method in the vtable of its trait.
    pub(crate) is_dispatched: bool,
    /// The operator that it implements, by the name of the method in std's trait.
    pub(crate) operator: Option<String>,
    /// The field of `self` that it returns, if that is all it does.
    pub(crate) projection: Option<Vec<u64>>,
    /// Where its elements are, if it implements `Index` or `IndexMut` on one slice.
    pub(crate) strides: Option<Strides>,
    /// What it does beside finding a place, if it implements a trait that place expressions use.
    pub(crate) effects: Option<Effects>,
    /// The function with derivatives through all its parameters, if `wrt` leaves some out and its inner derivatives need them.
    pub(crate) widened: Option<(&'a Signature, &'a Function)>,
    /// How lanes call it, or why they cannot.
    pub(crate) in_lanes: syn::Result<crate::ir::lanes::Callee>,
}

/// The code generated for one or more functions.
#[derive(Default)]
pub(crate) struct Generated {
    pub(crate) items: TokenStream,
    /// The items that its bounds name, and the associated types that it needs a tangent for.
    pub(crate) projections: TokenStream,
    pub(crate) carried: Vec<Ident>,
    /// The provided methods that an annotated trait gains.
    pub(crate) methods: TokenStream,
    /// The hidden methods that an impl of that trait overrides, as the body of a macro.
    pub(crate) overrides: TokenStream,
    /// The keys of the methods of a trait impl that generic code can reach.
    pub(crate) provided: Vec<u64>,
    pub(crate) errors: TokenStream,
}

impl Unit<'_> {
    /// All generated items. Those of a method form a single item.
    pub(crate) fn emit(&self) -> Generated {
        let allow = allow_lints();
        let (rule, registration) = (self.rule(), self.registration());
        let name = &self.signature.name;
        let function = match self.context {
            None => Some(quote!(#name)),
            Some(ImplContext { self_ty, relation, .. }) => {
                let self_ty = crate::syntax::with_static_lifetimes(self_ty);
                (*relation == Relation::Inherent).then(|| quote!(<#self_ty>::#name))
            }
        };
        let in_lanes = self.in_lanes.as_ref().ok().map(|callee| lanes::callee(function, callee));
        let is_public = self.signature.has_inputs()
            && !self.signature.has_opaque_result
            && !(self.options.is_slopes || self.options.is_only_callee)
            && self.context.is_none_or(|context| context.relation != Relation::Implements);
        let (drivers, mut inside) = match is_public && !self.signature.result_holds_mutable_borrow() {
            true => (self.drivers(), self.public_functions()),
            false => Default::default(),
        };
        let (inner_rules, (apart, mut outside)) = match self.widened {
            _ if !is_public || !has_inner_derivatives(self.signature, self.options, self.context) => Default::default(),
            Some((signature, function)) => {
                let in_lanes = Err(syn::Error::new(signature.name.span(), "an inner derivative"));
                let wide = Unit {
                    signature,
                    function,
                    callable: false,
                    operator: None,
                    projection: None,
                    strides: None,
                    effects: None,
                    widened: None,
                    in_lanes,
                    ..*self
                };
                let (rule, record, (rules, twins)) = (wide.rule(), wide.drivers(), wide.inner_rules());
                (TokenStream::new(), (wide.scoped(quote!(#rule #record #rules)), twins))
            }
            None => {
                let (rules, twins) = self.inner_rules();
                (rules, (TokenStream::new(), twins))
            }
        };
        let objects::Dynamic { items: dynamic, declared: mut methods, implemented: overrides } = self.dynamic();
        if self.context.is_some_and(|context| matches!(context.relation, Relation::Declares(_))) {
            methods.extend(std::mem::take(&mut inside));
        } else if self.context.is_none() {
            let (visibility, twin) = (&self.signature.visibility, self.public_name());
            outside.extend(quote!(#[doc(hidden)] #allow #visibility enum #twin { Rule }));
            outside.extend(std::mem::take(&mut inside));
        }
        let mut items = self.scoped(quote!(#rule #registration #in_lanes #drivers #inner_rules #dynamic #inside));
        if !apart.is_empty() {
            items = quote!(const _: () = { #items #apart };);
        }
        items.extend(outside);
        if self.options.explain {
            let explanation = self.explanation(explain::report(self, &items));
            match self.context {
                Some(ImplContext { relation: Relation::Declares(_), .. }) => methods.extend(explanation),
                Some(ImplContext { self_ty, generics, .. }) => {
                    let (params, _, predicates) = generics.split_for_impl();
                    items = quote!(const _: () = { #items impl #params #self_ty #predicates { #explanation } };);
                }
                None => items.extend(explanation),
            }
        }
        let provided =
            self.is_provided().then(|| crate::names::key(&syn::ext::IdentExt::unraw(&self.signature.name).to_string()));
        Generated { items, methods, overrides, provided: provided.into_iter().collect(), ..Generated::default() }
    }

    /// One item with these `items`, and with the imports that sweeps need.
    fn scoped(&self, items: TokenStream) -> TokenStream {
        let (facade, runtime, allow) = (facade(), runtime(), allow_lints());
        let builder = if self.signature.defers_refusal { quote!(#runtime::lenient) } else { runtime.clone() };
        let applied = if self.signature.defers_refusal { quote!(applied_on_demand) } else { quote!(applied) };
        let update = match self.signature.updates_through_bounds {
            true => quote!(#runtime::update_through_bound),
            false => quote!(__rt::operator),
        };
        quote! {
            #allow
            const _: () = {
                use #update as __update;
                use #runtime::#applied as __applied;
                #[cfg(debug_assertions)]
                use #facade::__private::unoptimised as __rt;
                #[cfg(not(debug_assertions))]
                use #runtime as __rt;
                use #builder::{Unadapted as _, Updated as __Updated, put as __put, store as __store};
                use #runtime::{Associated as _, HasNoTangent as _, Unchanged as _, OnConstants as _, Unrecognised as _, Unshadowed as _, Unstrided as _};
                use #runtime::{Consumed as _, FrozenValue as _, Gather as _, MayHoldReal as _, NoDestructor as _, SameResult as _, UnshadowedWorkspace as _};
                #items
            };
        }
    }

    /// The function that returns `report`.
    fn explanation(&self, report: String) -> TokenStream {
        let (name, visibility) = (quote::format_ident!("explain_{}", self.public_name()), &self.signature.visibility);
        let doc = format!("Returns what the derivatives of `{}` save and why, and their code.", self.signature.name);
        let sized = self.context.map(|_| quote!(where Self: Sized));
        quote!(#[doc = #doc] #[allow(dead_code)] #visibility fn #name() -> &'static str #sized { #report })
    }

    fn params(&self, filter: fn(&Parameter) -> bool) -> impl Iterator<Item = &Parameter> {
        self.signature.params.iter().filter(move |param| filter(param))
    }

    /// What the generated functions are named after.
    fn public_name(&self) -> &Ident {
        self.options.name.as_ref().unwrap_or(&self.signature.name)
    }
}

/// The user's own code has been linted once already, in the original function.
fn allow_lints() -> TokenStream {
    quote!(#[allow(
        warnings, unused, nonstandard_style, unreachable_code, unreachable_pub, private_interfaces, private_bounds,
        missing_docs, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
    )])
}
