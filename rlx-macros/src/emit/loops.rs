//! Loops, with their partial sums and their stages.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::ir::{Expr, Loop, Order, Speculation, Split, Stage, Stmt, Summed, Var};

fn lanes(total: &Var) -> Ident {
    format_ident!("lanes_{}", total.name)
}

fn waiting(var: &Var) -> Ident {
    format_ident!("waiting_{}", var.name)
}

/// Leaves the variables that wait for the stages from `next` on.
fn leave(next: Option<&Stage>) -> TokenStream {
    let left = next.into_iter().flat_map(|stage| &stage.left).map(|var| (waiting(var), var));
    left.map(|(waiting, var)| quote!(__rt::Waiting::put(&mut #waiting, __place, #var);)).collect()
}

impl ToTokens for Loop {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Loop { counter, limit, round, later, body, .. } = self;
        tokens.extend(match limit {
            None => {
                let (start, state) = (self.counter_at(quote!(0usize)), round.iter().map(|round| &round.state));
                quote! {
                    let mut #counter = #start;
                    loop { { #body }; #counter += 1; #(if #state.is_full(__tape, #counter) { break; })* };
                }
            }
            Some(limit) if let Some((length, most)) = &self.unrolled => self.unrolled(limit, length, *most),
            Some(limit) if later.is_empty() => {
                let plain = self.steps(quote!(#limit), self.start_of(quote!(__step)), quote!(#body));
                self.speculation.iter().fold(plain, speculative)
            }
            Some(limit) => self.in_stages(limit),
        });
    }
}

/// A `sum` that runs without guards first.
fn speculative(
    sum: TokenStream,
    Speculation { is_guarded, values, shadows, is_polynomial }: &Speculation,
) -> TokenStream {
    let totals: Vec<&Var> = values.iter().chain(shadows).collect();
    quote! {
        (#(#totals,)*) = __rt::speculate::<#is_polynomial, _, _>(__tape, (#(#totals,)*), #[inline(always)] |#is_guarded, (#(mut #totals,)*)| {
            #sum
            ((#(#totals,)*), #(__rt::has_nan(#shadows))|*)
        });
    }
}

impl Loop {
    /// The iterations as calls of a closure, which are written out if `length` turns out to be at most so many.
    fn unrolled(&self, limit: &Var, length: &Expr, most: usize) -> TokenStream {
        let (totals, body): (Vec<&Var>, _) = (self.split.iter().map(|it| &it.total).collect(), &self.body);
        let start = self.start_of(quote!(__step));
        let call = quote!((#(*#totals,)*) = __iteration(__step, (#(*#totals,)*)););
        let otherwise = self.steps(quote!(#limit), TokenStream::new(), call);
        quote!({
            let mut __iteration = __rt::iteration(
                &(#(#totals,)*),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |__step, (#(mut #totals,)*)| {
                    { #(let #totals = &mut #totals;)* #start #body };
                    (#(#totals,)*)
                },
            );
            match __rt::unrolled::<#most, _, _>(#length, #limit, (#(#totals,)*), &mut __iteration) {
                ::core::option::Option::Some(__totals) => (#(#totals,)*) = __totals,
                ::core::option::Option::None => { #otherwise }
            }
        };)
    }

    /// Whether it runs backwards around a long loop. LLVM would test that loop's pointers for overlap only once, in front of
    /// this one, in a way that always fails for a negative stride. So it must not see how the counter moves.
    fn hides_steps(&self) -> bool {
        let mut has_long_loop = false;
        self.body.walk(&mut |stmt| has_long_loop |= matches!(stmt, Stmt::Loop(it) if it.trips.is_none()));
        self.order == Order::Backwards && self.trips.is_none() && has_long_loop
    }

    /// The counter at a `position`.
    fn counter_at(&self, position: TokenStream) -> TokenStream {
        let start = self.round.iter().map(|round| &round.start);
        quote!(#(#start +)* #position)
    }

    fn in_stages(&self, limit: &Var) -> TokenStream {
        let Loop { counter, body, later, presumed, .. } = self;
        // The later stages run in memory's order, whichever way the iterations do.
        let (first, place) = match self.order {
            Order::Backwards => (quote!(#limit - __done - __len), quote!(__len - 1 - __step)),
            _ => (quote!(__done), quote!(__step)),
        };
        let (current, len, left) =
            (self.counter_at(quote!(__first + __place)), Expr::Constant(self.block_len), leave(later.first()));
        // The label makes Rust reject a `break` that a macro hides.
        let main = quote! {
            let __are_numbers = 'stage: {
                #body
                let __are_numbers = true #(&& __rt::value(__tape, &#presumed).is_number())*;
                #left
                __are_numbers
            };
            if !__are_numbers {
                __len = __step + 1;
                break;
            }
        };
        let main = if presumed.is_empty() { quote!('stage: { #body #left }) } else { main };
        let main = self.steps(quote!(__len), quote!(let __place = #place; let #counter = #current;), main);
        let stages = later.iter().enumerate().map(|(number, Stage { taken, body, .. })| {
            let (from, left) = (taken.iter().map(waiting), leave(later.get(number + 1)));
            quote!(for __place in 0..__len {
                let #counter = #current;
                #(let mut #taken = __rt::Waiting::take(&mut #from, __place);)*
                #body
                #left
            })
        });
        // An index that is out of bounds has to panic in its turn.
        let fits = self.fits.iter().filter(|_| !self.stored.is_empty());
        let mut all: Vec<Ident> = later.iter().flat_map(|stage| &stage.left).map(waiting).collect();
        all.sort();
        all.dedup();
        quote!({
            let mut __done = 0usize;
            while __done < #limit {
                #(let mut #all = __rt::Waiting::<_, { #len }>::EMPTY;)*
                let mut __len = ::core::cmp::min(#limit - __done, #len);
                let __first = #first;

                #(if !{ let __place = __len - 1; let #counter = #current; #fits } { __len = 1; })*
                #main
                #(#stages)*
                __done += __len;
            }
        };)
    }

    /// Defines the counter of the iteration that has `step` others before it.
    fn start_of(&self, step: TokenStream) -> TokenStream {
        let (counter, limit) = (&self.counter, &self.limit);
        let current = match self.order {
            Order::Forwards => self.counter_at(step),
            Order::Backwards => self.counter_at(quote!((#limit - 1 - #step))),
            Order::Listed => quote!(__rt::Witness::<usize>::NEW.pop(__tape)),
        };
        quote!(let #counter = #current;)
    }

    /// `count` iterations, each of which defines its counter from `__step` by `start`, and then runs `body`.
    fn steps(&self, count: TokenStream, start: TokenStream, body: TokenStream) -> TokenStream {
        let Loop { split, fits, .. } = self;
        if split.is_empty() {
            let hidden = self.hides_steps().then(|| quote!(let __step = ::core::hint::black_box(__step);));
            return quote!(for __step in 0..#count { #hidden #start #body });
        }
        let (totals, lanes): (Vec<_>, Vec<_>) = split.iter().map(|it| (&it.total, lanes(&it.total))).unzip();
        let is_used = |Split { total, of, .. }: &Split| {
            let active = total.activity.get();
            match of {
                Summed::Values => quote!(true),
                Summed::Tangents => quote!(#active && __rt::carries_tangents::<__M>()),
                Summed::Adjoints => quote!(#active),
            }
        };
        let values = || split.iter().zip(&lanes).filter(|(it, _)| it.of == Summed::Values);
        let allowed =
            if values().all(|(it, _)| it.can_keep_order) { quote!(true) } else { quote!(__rt::reorders::<__M>()) };
        let in_order =
            values().map(|(Split { total, .. }, lanes)| quote!(__rt::Lanes::flush(&mut #lanes, &mut #total);));
        let finish = split.iter().zip(&lanes).map(|(split, lanes)| {
            let (total, is_used) = (&split.total, is_used(split));
            let is_left = if split.of == Summed::Values { quote!(__rt::reorders::<__M>()) } else { is_used };
            quote!(if const { #is_left } { __rt::Lanes::finish(#lanes, &mut #total); })
        });
        let (used, fits) = (split.iter().map(is_used), fits.iter());
        // Whole blocks have a constant length, which lets the lanes live in registers.
        quote!({
            let mut __whole = 0usize;
            if const { __rt::has_free_lanes::<__M>() && #allowed && (#(#used)||*) } && #count >= __rt::LANES {
                #(let mut #lanes = __rt::Lanes::new(&#totals);)*
                while #count - __whole >= __rt::LANES #(&& { let __step = __whole + __rt::LANES - 1; #start #fits })* {
                    for __lane in 0..__rt::LANES {
                        #(let #totals = __rt::Lanes::at(&mut #lanes, __lane);)*
                        let __step = __whole + __lane;
                        #start
                        #body
                    }
                    if const { !__rt::reorders::<__M>() } { #(#in_order)* }
                    __whole += __rt::LANES;
                }
                #(#finish)*
            }
            for __step in __whole..#count {
                #(let #totals = &mut #totals;)*
                #start
                #body
            }
        };)
    }
}
