//! The drivers that run a function through the runtime's `Recorder`: Jacobians, Hessians and pullbacks.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::Names;
use crate::emit::Unit;
use crate::emit::generics::Generics;
use crate::ir::{Callee, Linear, Stmt, Ty};
use crate::names::{quote_at, real_operands, runtime};
use crate::syntax::{Parameter, Sweep, has_lifetimes};
use crate::tokens::{list, mentions};

impl Unit<'_> {
    /// What lets the function run again. The unused lifetime defers each check to where the operator is called.
    pub(in crate::emit) fn rerun_bounds(&self) -> TokenStream {
        let runtime = runtime();
        let copied = self.params(|param| !param.is_shared_reference()).map(|param| {
            let ty = param.target();
            if has_lifetimes(ty) {
                // Such a type cannot be named here, so it is checked where it is copied.
                let generics = self.signature.generics.type_params().map(|param| &param.ident);
                let generics = generics.filter(|name| mentions(ty, |word| word == *name));
                return quote!(#(#generics: ::core::clone::Clone,)*);
            }
            quote!(for<'called> #ty: #runtime::Copyable,)
        });
        copied.collect()
    }

    /// The body of `record`.
    pub(super) fn record(&self, names: &[Names]) -> TokenStream {
        let inputs: Vec<&Names> = names.iter().filter(|names| names.param.is_input()).collect();
        let sweep = self.sweep_from(names, |Names { param, value, shadow, origin, role, .. }| {
            let position = inputs.iter().position(|input| input.param.name == param.name)?;
            let (is_recorded, value) = (param.is_recorded(role), param.carried(value));
            Some(quote!(let (mut #shadow, #origin) = __recorder.input_if::<#is_recorded, _>(#position, #value);))
        });
        let results = names.iter().filter(|names| names.param.has_seed());
        let results = results.map(|Names { value, shadow, .. }| quote!(__recorder.result(&#value, #shadow);));
        let adjoints = list(
            names.iter().map(|it| if it.param.is_input() { it.shadow.to_token_stream() } else { quote!(__rt::Opaque) }),
        );
        let settle =
            inputs.iter().map(|Names { origin, shadow, .. }| quote!(__rt::Link::accumulate(#origin, #shadow);));
        let reverse = self.entered(quote!(__rt::Back::reverse(__back, __tape, __rt::Link::read(__seed))));
        quote! {
            let __tape = __recorder.begin();
            #sweep
            let __seed = __recorder.result(&__result, __result_shadow);
            #(#results)*
            __recorder.end(move |__tape| {
                let #adjoints = #reverse;
                #(#settle)*
            });
            __result
        }
    }

    /// Adds the inputs to `__recorder`.
    pub(super) fn add_inputs(names: &[Names]) -> TokenStream {
        let values = names.iter().filter(|names| names.param.is_input()).map(|names| &names.value);
        quote!(#(__recorder.add_input(&#values);)*)
    }

    /// One run on the variables of `names`.
    pub(in crate::emit) fn run_recorded(&self, recorder: TokenStream, values: &[impl ToTokens]) -> TokenStream {
        let own = Generics::of(self.signature).own.arguments();
        quote!(self.record::<#own _>(#(#values,)* #recorder))
    }

    pub(super) fn pullback_driver(&self, names: &[Names]) -> TokenStream {
        let (add, run) = (Self::add_inputs(names), self.run_recorded(quote!(&mut __recorder), &values(names)));
        quote! {
            let mut __recorder = __rt::Recorder::<__M>::new(true).with_ports();
            #add
            (#run, __rt::Pullback::new(__recorder))
        }
    }

    /// Whether the function seems to work on numbers and slices. For other types, wide chunks take too long to compile.
    pub(in crate::emit) fn suits_wide_chunks(&self) -> bool {
        let mut is_plain = true;
        self.function.forward.walk(&mut |stmt| {
            let Stmt::Linear(_, Linear::Call { call, .. }) = stmt else { return };
            is_plain &= match &call.callee {
                Callee::Associated { .. } => call.result.ty().is_known(),
                Callee::Method { receiver, name, .. } => {
                    *receiver.ty.peeled() != Ty::Unknown || real_operands(&name.to_string()).is_some()
                }
                _ => true,
            }
        });
        is_plain
    }

    /// Fills `__table`. The first run gets the arguments themselves, and any later one copies.
    pub(super) fn matrix_driver(&self, names: &[Names], sweep: Sweep, may_widen: bool) -> TokenStream {
        let (add, values) = (Self::add_inputs(names), values(names));
        let (by_rows, in_chunks) = (
            self.run_recorded(quote!(&mut __recorder), &values),
            self.run_recorded(quote!(__chunks.recorder()), &values),
        );
        let by_rows = quote! {
            let mut __recorder = __rt::Recorder::<__rt::With<__M, (), __rt::Yes>>::new(true);
            #add
            let __last = #by_rows;
            __recorder.write_rows(__table);
        };
        if sweep == Sweep::Reverse {
            return quote!(#by_rows __last);
        }
        let (starts, copies) = copies(names);
        let switch = (sweep == Sweep::Either).then(|| {
            quote!(if __chunks.prefers_rows() {
                ::core::mem::drop(__chunks);
                #copies
                #by_rows
                break;
            })
        });
        // Without optimisation, wide tangents would only fill the stack.
        let widen = may_widen.then(|| {
            quote!(#[cfg(not(debug_assertions))] if __chunks.prefers_wide() {
                let __start = __chunks.into_start();
                let mut __recorder =
                    __rt::Recorder::<__rt::With<__M, __rt::Directions<{ __rt::WIDE_CHUNK }>, __rt::No>>::new(false);
                { #copies #add }
                let mut __chunks = __rt::Chunks::new(__recorder, __start);
                while { #copies let _ = #in_chunks; __chunks.advance(__table) } {}
                break;
            })
        });
        quote! {
            #starts
            let mut __recorder = __rt::Recorder::<__M>::new(false);
            #add
            let mut __chunks = __rt::Chunks::new(__recorder, 0);
            let __result = #in_chunks;
            while __chunks.advance(__table) {
                #switch
                #widen
                #copies
                let _ = #in_chunks;
            }
            __result
        }
    }
}

/// The statements that remember the arguments, and those that make copies of them for another run.
pub(super) fn copies(names: &[Names]) -> (TokenStream, TokenStream) {
    names.iter().filter(|names| !names.param.is_shared_reference()).map(|it| copy(it.param, &it.value)).unzip()
}

pub(super) fn values<'a>(names: &'a [Names]) -> Vec<&'a proc_macro2::Ident> {
    names.iter().map(|names| &names.value).collect()
}

/// The statement that remembers an argument, and the one that makes `value` a copy of it.
fn copy(param: &Parameter, value: &proc_macro2::Ident) -> (TokenStream, TokenStream) {
    let (start, span) = (format_ident!("{value}_at_start"), param.name.span());
    match matches!(param.ty, syn::Type::Reference(_)) || param.is_mutable_reference() {
        true => (quote_at!(span=> let mut #start = __rt::Again::new(&*#value);), quote!(let #value = #start.fresh();)),
        false => (
            quote_at!(span=> let #start = __rt::copy_of(&#value);),
            quote_at!(span=> let #value = __rt::copy_of(&#start);),
        ),
    }
}
