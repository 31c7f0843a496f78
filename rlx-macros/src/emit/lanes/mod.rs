//! The two sweeps of a program for lanes, on the runtime's `lanes::Machine`.

mod forward;
mod reverse;

use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::ir::lanes::{Callee, Confirmation, Id, Kind, Op, Program, Stmt};
use crate::passes::lanes::Facts;

/// A function with no more statements than this, and no loops or calls, costs less than passing its arguments.
const MOST_INLINED: usize = 32;

struct Sweeps<'a> {
    program: &'a Program,
    facts: Facts<'a>,
    /// Whether it is the body of a loop, and no function.
    is_sum: bool,
    /// The reals whose adjoints the reverse sweep has added to so far.
    reached: HashSet<Id>,
    /// The registers whose values that has used, and whose blocks it has yet to leave.
    needed: BTreeSet<Id>,
    /// For each block, those that it saves.
    saved: HashMap<usize, Vec<Id>>,
    replayed: HashSet<Id>,
}

impl ToTokens for Id {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        format_ident!("__lane{}", self.0).to_tokens(tokens);
    }
}

fn adjoint(id: Id) -> Ident {
    format_ident!("__adjoint{}", id.0)
}

impl<'a> Sweeps<'a> {
    fn new(program: &'a Program, is_sum: bool) -> Self {
        let (reached, needed, saved, replayed) = Default::default();
        Sweeps { program, facts: Facts::of(program), is_sum, reached, needed, saved, replayed }
    }

    /// The lanes that run `block`.
    fn mask(&self, block: usize) -> Ident {
        format_ident!("__mask{}", self.facts.mask(block))
    }

    fn kind(&self, id: Id) -> Kind {
        self.program[id].kind
    }

    /// An integer on which the lanes have to agree.
    fn common(&self, id: Id, block: usize) -> TokenStream {
        let mask = self.mask(block);
        if self.facts.varies(id) { quote!(#id.common(#mask)?) } else { quote!(#id) }
    }

    /// An integer for each lane.
    fn spread(&self, id: Id) -> TokenStream {
        if self.facts.varies(id) { quote!(#id) } else { quote!(#id.spread()) }
    }

    /// Whether `id`, which is loaded from `position`, may be a row or an object.
    fn finds_any_element(&self, id: Id, position: Id) -> bool {
        match (self.kind(id), self.facts.varies(position)) {
            (Kind::Real | Kind::Integer, _) | (Kind::Any, true) => false,
            (_, varies) => varies || self.facts.is_read(id),
        }
    }

    /// The name of its kind in the runtime.
    fn variant(&self, id: Id) -> Option<&'static str> {
        match self.kind(id) {
            Kind::Any => None,
            Kind::Integer if self.facts.varies(id) => Some("Integers"),
            Kind::Integer => Some("Integer"),
            Kind::Truth => Some("Truth"),
            Kind::Sequence => Some("Sequence"),
            Kind::Real | Kind::Number => Some("Real"),
        }
    }

    fn value(&self, id: Id) -> TokenStream {
        self.variant(id)
            .map(|it| format_ident!("{it}"))
            .map_or(quote!(#id), |variant| quote!(__rt::lanes::Value::#variant(#id)))
    }

    /// `body`, in the lanes for which `condition` holds.
    fn branch(&self, (condition, outer): (Id, usize), inner: usize, body: TokenStream) -> TokenStream {
        let (outer, inner) = (self.mask(outer), self.mask(inner));
        if outer == inner {
            return quote!(if #condition.any() { #body });
        }
        quote!(let #inner = #outer & #condition; if #inner.any() { #body })
    }
}

/// A loop, with a version for each of the `sequences` in which that is shared. Its numbers then take one register, not four.
fn versions(sequences: Vec<Id>, code: TokenStream) -> TokenStream {
    let each =
        sequences.iter().map(|id| quote!(if let ::core::option::Option::Some(#id) = #id.if_shared() { #code } else));
    quote!(#(#each)* { #code })
}

/// A closure that runs both sweeps for a block of items.
pub(super) fn terms(program: &Program) -> TokenStream {
    let mut sweeps = Sweeps::new(program, true);
    let reverse = sweeps.reverse(&program.body, TokenStream::new());
    let forward = sweeps.forward(&program.body);
    quote!(|__m, __sites| __m.run(#[inline(always)] move |__m| {
        let (__k, __mask0) = (__m.vector, __rt::lanes::Mask::ALL);
        { #forward }
        let __seed = __m.turn();
        #reverse
        ::core::result::Result::Ok(())
    }))
}

/// Lets lanes call the function `name`, or a method, whose rule is `__Rule`.
pub(super) fn callee(name: Option<&Ident>, Callee { program, confirmation }: &Callee) -> TokenStream {
    let mut sweeps = Sweeps::new(program, false);
    let seed = program.result.map(|result| sweeps.add(result, 0, quote!(__seed))).unwrap_or_default();
    let reverse = sweeps.reverse(&program.body, seed);
    let forward = sweeps.forward(&program.body);
    let result = program.result.map_or(quote!(__rt::lanes::Value::Other), |result| sweeps.value(result));
    let Confirmation { sites, tests } = confirmation;
    let check = (!tests.is_empty()).then(|| {
        quote! {
            static __CONFIRMED: __rt::lanes::Confirmed = __rt::lanes::Confirmed::new();
            __CONFIRMED.check(|| #(#tests)&&*)?;
        }
    });
    let is_of = name.map(|name| {
        quote! {
            #[inline(always)]
            fn is_of<__F>(self, __callee: __rt::lanes::Identity<__F>) -> bool {
                __callee.is(&#name)
            }
        }
    });
    let (mut count, mut is_straight) = (0, true);
    program.body.walk(&mut |_, stmt| {
        count += 1;
        is_straight &= !matches!(stmt, Stmt::Loop { .. } | Stmt::Let(_, Op::Call(..) | Op::Method(..)));
    });
    let run = if is_straight && count <= MOST_INLINED { quote!(inline) } else { quote!(run) };
    let (machine, mask) = (quote!(__m: &mut __rt::lanes::Machine<__I>), quote!(__mask0: __rt::lanes::Mask));
    quote! {
        impl __rt::lanes::Lanewise for __Rule {
            #is_of

            #[inline(always)]
            fn forward<__I: __rt::lanes::Isa>(
                self, #machine, #mask, __arguments: &[__rt::lanes::Value],
            ) -> __rt::lanes::Step<__rt::lanes::Value> {
                __m.#run(#[inline(always)] move |__m| {
                    #sites
                    #check
                    let __k = __m.vector;
                    #forward
                    ::core::result::Result::Ok(#result)
                })
            }

            #[inline(always)]
            fn reverse<__I: __rt::lanes::Isa>(
                self, #machine, #mask, __seed: __rt::lanes::Pack, __adjoints: &mut [__rt::lanes::Pack],
            ) -> __rt::lanes::Step<()> {
                __m.#run(#[inline(always)] move |__m| {
                    let __k = __m.vector;
                    #reverse
                    ::core::result::Result::Ok(())
                })
            }
        }
    }
}
