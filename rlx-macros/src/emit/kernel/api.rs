//! The functions that users call: `batch_grad_f`, `gpu_grad_f` and their relatives.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Error;
use syn::ext::IdentExt;

use super::Kernel;
use super::ports::{Port, Sharing, element_type, ports};
use crate::emit::allow_lints;
use crate::emit::generics::Generics;
use crate::names::{facade, runtime};
use crate::syntax::Mapping;

#[derive(Clone, Copy, PartialEq)]
enum Backend {
    Cpu,
    Gpu,
}

/// The start of each function's name, the runtime's operator, and what that computes.
const FUNCTIONS: [(&str, &str, &str); 10] = [
    ("", "Value", "the value of `{f}` for each item"),
    ("write_", "Value", "the value of `{f}` for each item"),
    ("grad_", "Gradient", "the gradients of `{f}`"),
    ("value_and_grad_", "ValueAndGradient", "the values and the gradients of `{f}`"),
    ("write_grad_", "ValueAndGradient", "the values and the gradients of `{f}`"),
    ("jvp_", "Jvp", "the values of `{f}`, and its derivatives along the given tangents"),
    ("vjp_", "Vjp", "the values of `{f}`, and each item's seed times its Jacobian"),
    ("write_vjp_", "Vjp", "the values of `{f}`, and each item's seed times its Jacobian"),
    ("jacobian_", "Jacobian", "the columns of the Jacobian of `{f}`, item after item"),
    ("write_jacobian_", "Jacobian", "the columns of the Jacobian of `{f}`, item after item"),
];

/// An argument or a result of a generated function.
struct Array {
    name: Ident,
    element: TokenStream,
    sharing: Sharing,
    /// The runtime's role, if it is read.
    role: Option<&'static str>,
    /// Whether a shared value comes by reference.
    is_borrowed: bool,
    /// The parameter whose length it has, if it is the gradient of a slice.
    model: Option<Ident>,
}

impl Array {
    /// Its type as a parameter, and that parameter as the runtime takes it.
    fn passed(&self, backend: Backend) -> (TokenStream, TokenStream) {
        let (facade, Array { name, element, .. }) = (facade(), self);
        let mutability = self.role.is_none().then(|| quote!(mut));
        match (backend, self.sharing) {
            (Backend::Gpu, _) => (quote!(&#mutability #facade::gpu::Buffer<#element>), quote!(#name)),
            (_, Sharing::Each | Sharing::Slice) => (quote!(&#mutability [#element]), quote!(#name)),
            _ if self.role.is_none() => (quote!(&mut #element), quote!(::core::slice::from_mut(#name))),
            _ if self.is_borrowed => (quote!(&#element), quote!(::core::slice::from_ref(#name))),
            _ => (element.clone(), quote!(::core::slice::from_ref(&#name))),
        }
    }

    /// Its type as a result, its buffer, and the result that is made of them.
    fn returned(&self, backend: Backend) -> (TokenStream, TokenStream, TokenStream) {
        let (facade, runtime, Array { name, element, .. }) = (facade(), runtime(), self);
        let len = match (&self.model, self.sharing) {
            (_, Sharing::Each) => quote!(__call.result_len()),
            (Some(model), Sharing::Slice) => quote!(#model.len()),
            _ => quote!(1),
        };
        match (backend, self.sharing) {
            (Backend::Gpu, _) => (quote!(#facade::gpu::Buffer<#element>), quote!(__call.result(#len)?), quote!(#name)),
            (_, Sharing::One) => (element.clone(), quote!(__k::zeros(#len)), quote!(#name.swap_remove(0))),
            _ => (quote!(#runtime::Vec<#element>), quote!(__k::zeros(#len)), quote!(#name)),
        }
    }
}

impl Kernel<'_> {
    /// The hidden function that needs the description's type, and the public functions.
    pub(super) fn api(&self, is_described: bool) -> (TokenStream, TokenStream) {
        let (batch, gpu) = (self.options.batch.as_ref(), self.options.gpu.as_ref());
        if batch.is_none() && gpu.is_none() {
            return Default::default();
        }
        let listed = batch.iter().chain(&gpu).find_map(|mapping| mapping.varying.clone());
        let functions = [(Backend::Cpu, batch), (Backend::Gpu, gpu)].into_iter().filter_map(|(backend, mapping)| {
            let Mapping { option, varying } = mapping?.clone();
            Some(self.functions(backend, &Mapping { option, varying: varying.or(listed.clone()) }))
        });
        match functions.collect::<syn::Result<_>>() {
            Ok(functions) => (self.entry_function(is_described), functions),
            Err(errors) => (TokenStream::new(), errors.into_compile_error()),
        }
    }

    fn functions(&self, backend: Backend, mapping: &Mapping) -> syn::Result<TokenStream> {
        let ports = ports(self.signature, mapping)?;
        let has_inputs = self.signature.has_inputs();
        let functions = FUNCTIONS.iter().filter(|(_, operator, _)| has_inputs || *operator == "Value");
        let mut functions: TokenStream = functions.map(|function| self.function(backend, &ports, function)).collect();
        if let Some(context) = self.context {
            let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
            functions = quote!(impl #params #ty #predicates { #functions });
        }
        let (runtime, option) = (runtime(), &mapping.option);
        let (feature, gate) =
            if backend == Backend::Gpu { ("gpu", quote!(with_gpu)) } else { ("std", quote!(with_std)) };
        let missing =
            Error::new(option.span(), format!("the option `{option}` needs rlx-ad's cargo feature `{feature}`"));
        let missing = missing.into_compile_error();
        Ok(quote!(#runtime::kernel::#gate!({ #functions } else { #missing });))
    }

    /// What `operator` reads, then what it writes.
    fn arrays(&self, ports: &[Port], operator: &str) -> Vec<Array> {
        let (facade, result) = (facade(), &self.signature.result);
        let of_port = |port: &Port, prefix: &str, role| {
            let element = port.element;
            let element = if prefix.is_empty() { quote!(#element) } else { quote!(#facade::Tangent<#element>) };
            let (is_borrowed, model) = (port.param.is_shared_reference(), Some(port.named("")));
            Array { name: port.named(prefix), element, sharing: port.sharing, role, is_borrowed, model }
        };
        let of_result = |name: &str, is_tangent: bool, role| {
            let element = if is_tangent { quote!(#facade::Tangent<#result>) } else { quote!(#result) };
            Array {
                name: format_ident!("{name}_of_result"),
                element,
                sharing: Sharing::Each,
                role,
                is_borrowed: true,
                model: None,
            }
        };
        let role = |port: &Port| Some(if port.param.is_input() { "Input" } else { "Constant" });
        let mut arrays: Vec<Array> = ports.iter().map(|port| of_port(port, "", role(port))).collect();
        let inputs = || ports.iter().filter(|port| port.param.is_input());
        match operator {
            "Jvp" => arrays.extend(inputs().map(|port| of_port(port, "tangent", Some("Given")))),
            "Vjp" => arrays.push(of_result("seeds", true, Some("Given"))),
            _ => {}
        }
        if !matches!(operator, "Gradient" | "Jacobian") {
            arrays.push(of_result("values", false, None));
        }
        match operator {
            "Value" => {}
            "Jvp" => arrays.push(of_result("tangents", true, None)),
            "Jacobian" => arrays.push(of_result("columns", true, None)),
            _ => arrays.extend(inputs().map(|port| of_port(port, "gradient", None))),
        }
        arrays
    }

    fn function(
        &self,
        backend: Backend,
        ports: &[Port],
        &(prefix, operator, summary): &(&str, &str, &str),
    ) -> TokenStream {
        let (facade, runtime, allow, result) = (facade(), runtime(), allow_lints(), &self.signature.result);
        let (arrays, writes) = (self.arrays(ports, operator), prefix.starts_with("write_"));
        let (mut params, mut steps, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for array in &arrays {
            let (Array { name, sharing, .. }, (ty, passed)) = (array, array.passed(backend));
            let label = name.unraw().to_string();
            if let Some(role) = array.role.map(|role| format_ident!("{role}")) {
                // A shared `self` makes it a method.
                if label == "this" && self.context.is_some() && (backend, *sharing) == (Backend::Cpu, Sharing::One) {
                    params.push(if array.is_borrowed { quote!(&self) } else { quote!(self) });
                    steps.push(quote!(let #name = self;));
                } else {
                    params.push(quote!(#name: #ty));
                }
                steps.push(quote!(__call.read(#label, #sharing, __k::Role::#role, #passed);));
            } else if writes {
                params.push(quote!(#name: #ty));
                steps.push(quote!(__call.write(#label, #sharing, #passed);));
            } else {
                let (ty, zeros, value) = array.returned(backend);
                steps.push(quote!(let mut #name = #zeros; __call.write(#label, #sharing, &mut #name);));
                results.push((ty, value));
            }
        }
        let (mut ty, value) = nested(results, matches!(operator, "ValueAndGradient" | "Vjp"));
        let (entry, simd, operator) = (self.entry(), self.options.simd, format_ident!("{operator}"));
        let (start, finish, family) = match backend {
            Backend::Cpu => (quote!(Batch::new::<#simd>), quote!(__call.run(); #value), "batch"),
            Backend::Gpu => {
                ty = quote!(::core::result::Result<#ty, #facade::gpu::Error>);
                (quote!(Launch::new), quote!(__call.run()?; ::core::result::Result::Ok(#value)), "gpu")
            }
        };
        let mut name = format_ident!("{family}_{prefix}{}", self.public_name());
        name.set_span(self.public_name().span());
        let summary = summary.replace("{f}", &self.signature.name.to_string());
        let sums =
            if prefix.contains("grad") || prefix.contains("vjp") { " Those of shared inputs are summed." } else { "" };
        let doc = format!("{} {summary}.{sums}", if writes { "Overwrites the buffers with" } else { "Returns" });

        let Generics { own, predicates, .. } = Generics::of(self.signature);
        let lifetimes = self.signature.own_lifetimes(self.context);
        let (own, visibility, elements) =
            (own.bounded(), &self.signature.visibility, ports.iter().map(|port| port.element));
        let scalar = prefix.contains("grad").then(|| quote!(for<'called> #result: #facade::Real,));
        quote! {
            #[doc = #doc]
            #allow
            #[inline]
            #[track_caller]
            #visibility fn #name<#(#lifetimes,)* #own>(#(#params),*) -> #ty
            where #predicates #scalar #(#elements: #facade::Differentiable,)* {
                use #runtime::kernel as __k;
                let mut __call = __k::#start(#entry, __k::Operator::#operator);
                #(#steps)*
                #finish
            }
        }
    }

    /// The runtime's entry for this function, through a hidden function that is declared beside its description.
    fn entry(&self) -> TokenStream {
        let (name, own) = (self.entry_name(), Generics::of(self.signature).own.arguments());
        match self.context {
            Some(_) => quote!(Self::#name::<#own>()),
            None => {
                let twin = self.public_name();
                quote!(#twin::#name::<#own>())
            }
        }
    }

    fn entry_name(&self) -> Ident {
        format_ident!("__rlx_entry_{}", self.public_name())
    }

    /// It also checks the types, so that each is reported once.
    fn entry_function(&self, checks_types: bool) -> TokenStream {
        let (facade, params) = (facade(), &self.signature.params);
        let elements = params.iter().map(|param| element_type(param.referent()).unwrap_or(param.referent()));
        let elements: Vec<_> = elements.collect();
        let Generics { lifetimes, own, predicates, .. } = Generics::of(self.signature);
        let (name, own, kernel, result) = (self.entry_name(), own.bounded(), self.own_type(), &self.signature.result);
        let (nan_safe, twin, result) =
            (self.options.guards_every_rule(), self.public_name(), crate::syntax::with_static_lifetimes(result));
        let (header, lifetimes) = match self.context {
            Some(context) => {
                let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
                let lifetimes = self.signature.own_lifetimes(self.context);
                (quote!(impl #params #ty #predicates), quote!(#(#lifetimes,)*))
            }
            None => (quote!(impl #twin), lifetimes),
        };
        let checks = elements.iter().copied().zip(params.iter().map(|param| format!("the parameter `{}`", param.name)));
        let checks = checks.chain([(&result, "the result".to_owned())]).filter(|_| checks_types).map(|(ty, label)| {
            let label = format!("{label} of `{}`", self.signature.name);
            quote!(__k::check_form(&<#ty as #facade::Differentiable>::FORM, #label);)
        });
        quote! {
            #header {
                #[inline]
                fn #name<#lifetimes #own>() -> __k::Entry where #predicates #(#elements: #facade::Differentiable,)* {
                    const { #(#checks)* };
                    __k::Entry::of::<#kernel, #result>(#nan_safe)
                }
            }
        }
    }
}

/// The type and the value of all results. If the first `stands_apart`, the others form a tuple of their own.
fn nested(mut results: Vec<(TokenStream, TokenStream)>, stands_apart: bool) -> (TokenStream, TokenStream) {
    if stands_apart && results.len() > 2 {
        let others = nested(results.split_off(1), false);
        results.push(others);
    }
    let (types, values): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    (quote!((#(#types),*)), quote!((#(#values),*)))
}
