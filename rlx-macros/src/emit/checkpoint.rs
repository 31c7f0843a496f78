//! The step of a checkpointed loop, and its variables. The runtime's `checkpoint` module runs it.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::callback::captured_link;
use super::rule::witnesses;
use super::stmt::witnessed;
use crate::ir::{Callback, Function, Ty};
use crate::names::quote_at;
use crate::tokens::list;

/// The runtime's `Steps`.
pub(super) fn steps(step: &Function, callback: &Callback) -> TokenStream {
    let (mut changed, mut read, mut entry) = (Vec::new(), Vec::new(), TokenStream::new());
    for (position, (param, outer)) in step.params.iter().zip(&callback.captures).enumerate() {
        let (inner, name, span) = (&param.value, format_ident!("__variable{position}"), param.value.span());
        let link = captured_link(callback, position, param);
        entry.extend(param.shadow.iter().map(|shadow| quote!(let #shadow = #name.link;)));
        let stable = outer.stability.get().flag();
        let outer = if outer.inline.is_some() { quote!(#outer) } else { outer.at(span).into_token_stream() };
        let facts = |value| quote_at!(span=> (__rt::Subject(#value).keeping(), __rt::nature!(#value)));
        let (own, referent) = (facts(quote_at!(span=> &#outer)), facts(quote_at!(span=> &*#outer)));
        let pushed = inner.is_only_pushed_to.get().then(|| quote!(.pushed_to(__tape)));
        let (list, variable, value) = match inner.ty() {
            Ty::Ref { mutable: true, .. } => {
                (&mut changed, quote_at!(span=> changed(#link, #referent, #outer) #pushed), quote!(#name.get_mut()))
            }
            Ty::Ref { .. } => {
                (&mut read, quote_at!(span=> read::<#stable>(#link, #referent, #outer)), quote!(#name.get()))
            }
            _ => (&mut read, quote_at!(span=> read::<__rt::No>(#link, #own, &#outer)), quote!(*#name.get())),
        };
        entry.extend(quote!(let mut #inner = #value;));
        list.push((quote!(mut #name), quote_at!(span=> __rt::Variable::#variable)));
    }
    let [(changed_names, changed), (read_names, read)] =
        [changed, read].map(|all| (list(all.iter().map(|it| &it.0)), list(all.iter().map(|it| &it.1))));
    let Function { forward, reverse, result, .. } = step;
    let (witnesses, shown) = (witnesses(step), step.entry_vars().map(witnessed));
    quote!({
        use __rt::{NoVector as _, UnknownNature as _};
        #witnesses
        __rt::Steps::new(
            __tape, #changed, #read,
            #[inline(always)] move |__tape, #changed_names, #read_names| { #entry #(#shown)* #forward #result },
            #[inline(always)] move |__tape| { #reverse },
        )
    })
}
