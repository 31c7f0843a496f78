//! The two sweeps of a program for lanes, on the runtime's `lanes::Machine`.

mod forward;
mod reverse;
mod types;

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
    /// The blocks that are reversed as soon as they have run: the declarations of their adjoints, and their reverses.
    eager: HashMap<usize, [TokenStream; 2]>,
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
        let facts = Facts::of(program);
        let eager = facts
            .eager_blocks(&program.body)
            .into_iter()
            .filter(|_| is_sum)
            .map(|id| (id, Default::default()))
            .collect();
        Sweeps { program, facts, is_sum, reached, needed, saved, replayed, eager }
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
        if self.facts.varies(id) { quote!(__k.common(#id, #mask)?) } else { quote!(#id) }
    }

    /// An integer for each lane.
    fn spread(&self, id: Id) -> TokenStream {
        if self.facts.varies(id) { quote!(#id) } else { quote!(__k.spread(#id)) }
    }

    /// Whether `id` is a part of something that saves where its adjoint goes.
    fn is_linked(&self, id: Id) -> bool {
        matches!(self.kind(id), Kind::Real | Kind::Any) && self.facts.is_active(id)
    }

    /// Whether `id`, which is loaded, may be a row or an object.
    fn finds_any_element(&self, id: Id) -> bool {
        !matches!(self.kind(id), Kind::Real | Kind::Integer) && self.facts.is_read(id)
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
    sweeps.reverse(&program.body, TokenStream::new());
    let (types, body, sites) = (sweeps.declarations(), sweeps.forward(&program.body), &program.sites);
    let sites = sites.iter().rfold(quote!(_), |rest, site| quote!((#site, #rest)));
    quote!(|__m, #sites| __m.run(#[inline(always)] move |__m| {
        #types
        let __mask0 = __rt::lanes::Mask::ALL;
        #body
        ::core::result::Result::Ok(())
    }))
}

/// Lets lanes call a function, whose rule is `__Rule`. It has a path unless it is a trait's.
pub(super) fn callee(
    function: Option<TokenStream>,
    Callee { program, confirmation, result, updates }: &Callee,
) -> TokenStream {
    let updates = crate::tokens::optional(*updates);
    let (mut sweeps, declared) = (Sweeps::new(program, false), result.held());
    let (value, ty) = program.result.map_or((quote!(()), quote!(__unit)), |id| (quote!(#id), sweeps.ty(id)));
    let (returned, seed) = match result.is_foreign {
        true => (
            quote!(#declared.admit(__m, #value, __mask0)?),
            quote!({ let __seed = __result.give(__m, #declared, __sweep.seed(), __mask0)?; #declared.give(__m, #ty, __seed, __mask0)? }),
        ),
        false => (value, quote!(__result.give(__m, #ty, __sweep.seed(), __mask0)?)),
    };
    let seeded = program.result.map(|result| sweeps.add(result, 0, quote!(__seed)));
    let reverse = sweeps.reverse(&program.body, seeded.unwrap_or_default());
    let (types, forward) = (sweeps.declarations(), sweeps.forward(&program.body));
    let Confirmation { sites, tests } = confirmation;
    let check = (!tests.is_empty()).then(|| {
        quote! {
            static __CONFIRMED: __rt::lanes::Confirmed = __rt::lanes::Confirmed::new();
            __CONFIRMED.check(|| #(#tests)&&*)?;
        }
    });
    let named = |stem: &str| (0..=program.inputs.len()).map(|at| format_ident!("__{stem}{at}")).collect::<Vec<_>>();
    let (arguments, given, passed, lists) = (named("argument"), named("given"), named("passed"), named("list"));
    let (count, last) = (program.inputs.len(), &lists[program.inputs.len()]);
    let (arguments, given, rests) = (&arguments[..count], &given[..count], &lists[1..]);
    let adjoints = lists[..count]
        .iter()
        .zip(&passed)
        .rfold(quote!(#last.zeros()), |rest, (list, first)| quote!(#list.unite(#first, #rest)));
    let (mut statements, mut is_straight) = (0, true);
    program.body.walk(&mut |_, stmt| {
        statements += usize::from(!matches!(stmt, Stmt::Let(_, Op::Get(..) | Op::Integer(_) | Op::Copy(_))));
        is_straight &= !matches!(stmt, Stmt::Loop { .. } | Stmt::Let(_, Op::Call(..)));
    });
    let work = is_straight.then(|| program.body.work()).into_iter();
    let (run, function) =
        (if is_straight && statements <= MOST_INLINED { quote!(inline) } else { quote!(run) }, function.iter());
    quote! {
        impl __rt::lanes::Lanewise for __Rule {
            const UPDATES: ::core::option::Option<usize> = #updates;
            #(const WORK: usize = #work;)*

            #(#[inline(always)]
            fn is_of<__F>(self, __callee: __rt::lanes::Identity<__F>) -> bool {
                __callee.is(&#function)
            })*

            #[inline(always)]
            fn result<__M: __rt::Mode>(__k: __rt::lanes::Arithmetic<__M>) -> __rt::lanes::Type<impl __rt::lanes::Held<__M>, __M> {
                #declared
            }

            #[inline(always)]
            fn sweep<__M: __rt::Mode, __S: __rt::lanes::Sweep<__M>>(
                self, __m: &mut __rt::lanes::Machine<__M>, __mask0: __rt::lanes::Mask, __sweep: __S,
            ) -> __rt::lanes::Step<__S::Output> {
                __m.#run(#[inline(always)] move |__m| {
                    #sites
                    #types
                    let (__list0, __result) = (__k.holding::<__S::Arguments>(), __k.holding::<__S::Result>());
                    #(let (#given, #rests) = #lists.split();)*
                    if const { __S::IS_FORWARD } {
                        #check
                        let __rest = __sweep.arguments();
                        #(let (#arguments, __rest) = __rt::lanes::Parts::<__M>::split(__rest);)*
                        #forward
                        let __returned = #returned;
                        ::core::result::Result::Ok(__S::returned(__result.take(__m, __returned, __mask0)?))
                    } else {
                        let __seed = #seed;
                        #reverse
                        ::core::result::Result::Ok(__S::passed(#adjoints))
                    }
                })
            }
        }
    }
}
