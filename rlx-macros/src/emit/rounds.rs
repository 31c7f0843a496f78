//! A loop that runs in rounds, and its reverse.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::conditions::conditional;
use crate::ir::{Block, Rewind, Rounds, Var};

/// A function that shows a survey the `shadows`, and runs `more`.
pub(super) fn roots(shadows: &[Var], more: TokenStream) -> TokenStream {
    let each = shadows.iter().map(show);
    quote!(&move |__survey: &mut __rt::Survey| { #(#each)* #more })
}

fn show(shadow: &Var) -> TokenStream {
    conditional(shadow.activity.get(), quote!(__survey.from(#shadow);))
}

impl ToTokens for Rounds {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Rounds { state, limit, first, totals, seeds, partials, early, body, .. } = self;
        let receivers = |are_read: bool| {
            let each = self.receivers.iter().map(|(accesses, shadow)| {
                let show = show(shadow);
                quote!(if (true #(&& __rt::Witness::is_on(#accesses))*) == #are_read { #show })
            });
            each.collect()
        };
        let (read, scratch) = (roots(&self.read, receivers(true)), roots(&self.scratch, receivers(false)));
        let ending = Block { stmts: self.ending(), ..Block::default() };
        let (count, positions) = (totals.len(), 0..totals.len());
        let (values, totals): (Vec<_>, Vec<_>) = totals.iter().map(|total| (&total.value, &total.shadow)).unzip();
        let (partials, shadows): (Vec<_>, Vec<_>) = partials.iter().cloned().unzip();
        let is_moderate = quote!(#(__rt::is_moderate(#values))&*);
        let early = quote!({
            let mut __total = 0_usize;
            loop {
                (#(#partials[__total],)*) = {
                    #(let mut #partials = #partials[__total];)*
                    #(let mut #seeds = __rt::seed_of_round(__rt::unit_adjoint(__tape, #totals), __total != #positions);)*
                    { #early };
                    (#(#partials,)*)
                };
                if !#state.next_total(__tape, &mut __total) {
                    break;
                }
            }
        });
        let (body, reverse) = match self.is_immediate {
            true => (
                quote!(if const { __rt::records::<__M>() } && #state.is_early() { #early } else { #body }),
                quote!(#state.reverses(__tape, #scratch);),
            ),
            false => (quote!(#body), quote!(if #state.reverses(__tape, #scratch) { #early })),
        };
        let accesses = self.receivers.iter().flat_map(|(accesses, _)| accesses);
        let hurry = limit.as_ref().filter(|_| self.scratch.is_empty() && count == 1);
        let hurry = hurry
            .map(|limit| quote!(if true #(&& __rt::Witness::is_on(#accesses))* { #state.hurry(#limit, #(#values)*); }));
        // Only an exit ends a loop that is not counted, and Rust has to see that.
        let rounds = match limit {
            None => quote!(loop {
                { #body };
                if const { __rt::records::<__M>() } {
                    #reverse
                    #state.advance(__tape, usize::MAX, #is_moderate, #read, #scratch);
                }
            }),
            Some(limit) => quote!(loop {
                { #body };
                if const { !__rt::records::<__M>() } {
                    break;
                }
                if #state.is_single(#limit) {
                    break;
                }
                #reverse
                if !#state.advance(__tape, #limit, #is_moderate, #read, #scratch) {
                    break;
                }
            } #ending),
        };
        tokens.extend(quote!({
            let mut #state = __rt::Rounds::<__M, #first, #count>::open(__tape);
            #hurry
            #(let mut #partials = [__rt::zero_like(&#shadows); #count];)*
            #rounds
        };));
    }
}

impl ToTokens for Rewind {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (Rewind { seeds, body, .. }, partials) = (self, self.partials.iter().rev());
        tokens.extend(quote!({
            let mut __rewind = __rt::Rewind::open(__tape, [#(__rt::weight_of(#seeds)),*]);
            #(__rewind.add_partial(__tape, &mut #partials);)*
            while let ::core::option::Option::Some(__is_counted) = __rewind.previous(__tape) {
                #(let mut #seeds = __rt::seed_of_round(#seeds, __is_counted);)*
                #body
            }
        };));
    }
}
