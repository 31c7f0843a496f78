//! Closures and functions as arguments. The runtime's `callback` module describes the convention.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::rule::{adjoints, witnesses};
use super::stmt::witnessed;
use crate::ir::{Activity, Callable, Callback, Callee, Linear, Nested, Param, Stmt, Ty, Var};
use crate::names::quote_at;
use crate::tokens::list;

impl super::Unit<'_> {
    /// The positions of the parameters that are called on something that depends on an input.
    pub(super) fn demanded_callables(&self) -> Vec<usize> {
        let mut called = Vec::new();
        self.function.forward.walk(&mut |stmt| {
            if let Stmt::Linear(_, Linear::Call { call, .. }) = stmt
                && matches!(call.callee, Callee::Invoke)
                && call.args.iter().any(|(arg, _)| !arg.activity.get().is_within(call.callables))
            {
                called.extend(&call.callbacks[0].captures);
            }
        });
        let params = self.function.params.iter().enumerate();
        params.filter(|(_, param)| called.contains(&&param.value)).map(|(position, _)| position).collect()
    }
}

/// The pieces of a call site for one callable.
pub(super) struct Passed {
    /// Statements that come before the call.
    pub(super) setup: TokenStream,
    pub(super) value: TokenStream,
    pub(super) input: TokenStream,
}

/// `value` is the argument as the original call takes it. Its `captures` may carry derivatives, or cannot.
pub(super) fn passed(callback: &Callback, value: &Var, captures: bool, span: Span) -> Passed {
    let (name, mut code, mut setup) =
        (format_ident!("__callback{}", callback.position), quote!(#value), TokenStream::new());
    let mut in_place_of_closure = |sweeps| {
        code = sweeps;
        quote!((__rt::zero::<__rt::Callback<__M>>(), __rt::Yes, ()))
    };
    let rule = match (&callback.callable, callback.captures.first().zip(callback.shadows.first())) {
        (Callable::Parameter, Some((parameter, Some(shadow)))) => {
            let ready = parameter.stability.get().flag();
            quote!((#shadow, __rt::blank::<#ready>(), ()))
        }
        (Callable::Parameter, _) => quote!((__rt::zero::<__rt::Callback<__M>>(), __rt::No, ())),
        (Callable::Function { callee, path }, _) => {
            let lookup = super::call::lookup_by_name(callee, span);
            quote_at!(span=> {
                let __callee = #path;
                #lookup
                __found.callback(__tape, &__callee, |rule, site, tape, args, inputs| rule.sweep(site, tape, args, inputs))
            })
        }
        (Callable::Step(step), _) => in_place_of_closure(super::checkpoint::steps(step, callback)),
        (Callable::Task(task), _) => in_place_of_closure(super::tasks::task(task, callback)),
        (Callable::Closure(nested), _) => {
            let channel = format_ident!("__channel{}", callback.position);
            let (witnesses, reverse) = (witnesses(&nested.function), &nested.function.reverse);
            let adjoints = adjoints(&nested.function.params[callback.captures.len()..]);
            // A method may or may not change its receiver, and the closure has to be `Fn` if it does not.
            let lent = callback.captures.iter().filter(|capture| matches!(capture.ty(), Ty::Ref { mutable: true, .. }));
            let cells = lent.map(|outer| {
                let cell = cell(outer);
                let lent = (!nested.is_stored).then(|| quote!(&mut *));
                quote!(let #cell = ::core::cell::RefCell::new(#lent #outer);)
            });
            let unique = nested.is_unique.then(|| format_ident!("{channel}_unique")).into_iter();
            setup = quote!(#witnesses #(#cells)* #(let mut #unique = ();)* let #channel = __rt::Channel::new(__tape););
            code = closure(nested, callback, &channel);
            let reverse = quote!(move |__tape, __seed| { #reverse __rt::List::from_list(#adjoints) });
            quote!((__rt::Channel::callback(#channel, #reverse), __rt::Yes, ()))
        }
    };
    let (active, captures) =
        (value.activity.get().flag(), if captures { Activity::ALWAYS } else { Activity::NEVER }.flag());
    setup.extend(quote!(let #name = #rule;));
    Passed {
        setup,
        value: code,
        input: quote_at!(span=> __rt::callback_input::<#active, #captures, _, _, _, _>(#name)),
    }
}

/// The shadow that the `param` of a step or a task gets of the capture at `position`.
pub(super) fn captured_link(callback: &Callback, position: usize, param: &Param) -> TokenStream {
    let (outer, source) = (&callback.captures[position], super::linear::source(callback.shadows[position].as_ref()));
    match param.shadow {
        Some(_) => quote_at!(param.value.span()=> __rt::value(__tape, &#outer).adapt(#source)),
        None => quote!(__rt::Opaque),
    }
}

/// The cell that holds a mutable capture.
fn cell(capture: &Var) -> proc_macro2::Ident {
    format_ident!("cell_{}", capture.name)
}

/// A closure that runs either the forward sweep or the body as it was written.
fn closure(
    Nested { function, plain, prefix, is_unique, is_stored }: &Nested,
    callback: &Callback,
    channel: &proc_macro2::Ident,
) -> TokenStream {
    let (captures, arguments) = function.params.split_at(callback.captures.len());
    let bound = captures.iter().zip(&callback.captures).map(|(param, outer)| match (&param.value, outer.ty()) {
        (inner, Ty::Ref { mutable: true, .. }) => {
            let cell = cell(outer);
            quote!(let mut __guard = #cell.borrow_mut(); let mut #inner = &mut **__guard;)
        }
        (inner, Ty::Callable(_)) if outer.calls_mutate.get() => quote!(let mut #inner = &mut #outer;),
        (inner, Ty::Callable(_)) => quote!(let #inner = &#outer;),
        // It may be a box.
        (inner, Ty::Ref { .. }) if *is_stored => quote!(let mut #inner = &*#outer;),
        (inner, _) => quote!(let mut #inner = #outer;),
    });
    let capture_shadows = captures.iter().zip(&callback.shadows).filter_map(|(param, outer)| {
        let (value, shadow, source) = (&param.value, param.shadow.as_ref()?, super::linear::source(outer.as_ref()));
        Some(match value.ty() {
            Ty::Callable(_) => quote!(let #shadow = #outer;),
            _ => quote_at!(value.span()=> let #shadow = __rt::value(__tape, &#value).adapt(#source);),
        })
    });
    let (values, header) =
        (arguments.iter().map(|param| &param.value), arguments.iter().map(|param| super::stmt::binding(&param.value)));
    let (values, shadows) = (quote!((#(#values,)*)), list(arguments.iter().map(|param| &param.shadow)));
    let (shown, forward, result, shadow) =
        (function.entry_vars().map(witnessed), &function.forward, &function.result, &function.result_shadow);
    let (output, arguments) =
        (result.annotation.borrow().clone().into_iter(), arguments.iter().map(|param| &param.value));
    let unique = is_unique.then(|| format_ident!("{channel}_unique")).into_iter();
    let capture = is_stored.then(|| quote!(move));
    let open = quote!(__rt::Channel::open(#channel, &__arguments));
    let open =
        if *is_stored { quote!(if __lease.is_valid() { #open } else { ::core::option::Option::None }) } else { open };
    let closure = quote!(#capture |#(#header),*| #(-> #output)* {
        #(#unique = ();)*
        #(#bound)*
        let __arguments = #values;
        let __call = #open;
        let (#(mut #arguments,)*) = __arguments;
        let ::core::option::Option::Some((__call, #shadows)) = __call else { return { #plain } };
        __tape.run(#[inline(always)] || {
            #(#capture_shadows)*
            #(#shown)*
            #forward
            __rt::Channel::answer(#channel, __call, #shadow);
            #result
        })
    });
    match is_stored {
        true if prefix.is_empty() => quote!({ let __lease = __rt::Lease::of(__tape); #closure }),
        true => quote!({ let __lease = __rt::Lease::of(__tape); #prefix.coerced(__rt::Box::new(#closure)) }),
        false => quote!(#prefix #closure),
    }
}
