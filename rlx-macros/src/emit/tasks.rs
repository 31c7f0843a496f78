//! A task of one of rayon's iterators or of `join`, and what it captures. The runtime's `parallel` module runs it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::callback::captured_link;
use super::rule::witnesses;
use super::stmt::witnessed;
use crate::ir::{Callback, Division, Function, Task, Ty};
use crate::names::quote_at;
use crate::tokens::list;

/// The runtime's `Task`.
pub(super) fn task(Task { function, divisions }: &Task, callback: &Callback) -> TokenStream {
    let (captured, range) = function.params.split_at(callback.captures.len());
    let (mut names, mut captures, mut entry) = (Vec::new(), Vec::new(), TokenStream::new());
    for (position, (param, outer)) in captured.iter().zip(&callback.captures).enumerate() {
        let (inner, name, span) = (&param.value, format_ident!("__capture{position}"), param.value.span());
        let link = captured_link(callback, position, param);
        entry.extend(param.shadow.iter().map(|shadow| quote!(let #shadow = #name.link;)));
        let (capture, value) = match inner.ty() {
            Ty::Ref { mutable: true, .. } => (quote_at!(span=> lent(#link, #outer)), quote!(#name.get_mut())),
            Ty::Ref { .. } => (quote_at!(span=> shared(#link, #outer)), quote!(#name.get())),
            _ => (quote_at!(span=> shared(#link, &#outer)), quote!(*#name.get())),
        };
        let divided =
            divisions.iter().find(|it| it.source == position).map(|Division { size, overlaps, .. }| {
                match size.map(|size| &callback.captures[size]) {
                    Some(size) if *overlaps => quote!(.divided(1, #size - 1)),
                    Some(size) => quote!(.divided(#size, 0)),
                    None => quote!(.divided(1, 0)),
                }
            });
        entry.extend(quote!(let mut #inner = #value;));
        captures.push(quote_at!(span=> __rt::Capture::#capture #divided));
        names.push(name);
    }
    let Function { forward, reverse, result, result_shadow, .. } = function;
    let (witnesses, shown) = (witnesses(function), function.entry_vars().map(witnessed));
    let (names, captures, range) = (list(names), list(captures), range.iter().map(|param| &param.value));
    quote!({
        #witnesses
        __rt::Task::new(
            __tape, #captures,
            #[inline(always)] move |__tape, #names, #(#range),*| { #entry #(#shown)* #forward (#result, #result_shadow) },
            #[inline(always)] move |__tape, __seed| { #reverse },
        )
    })
}
