//! The forward sweep. It follows the reverse sweep, which decides what is saved.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Sweeps, versions};
use crate::ir::lanes::{Block, Exponent, Id, Kind, Op, Stmt};
use crate::tokens::list;

impl Sweeps<'_> {
    pub(super) fn forward(&self, block: &Block) -> TokenStream {
        let variables = (0..self.program.registers.len()).map(Id);
        let variables =
            variables.filter(|&id| self.program[id].is_variable && self.program[id].home == block.id).map(|id| {
                let ty = self.ty(id);
                quote!(let mut #id = #ty.blank();)
            });
        let stmts = block.stmts.iter().map(|stmt| self.statement(stmt, block.id));
        let saves = self.saved[&block.id].iter().map(|&id| match self.kind(id) {
            Kind::Real => quote!(__m.save_real(#id)?;),
            _ => quote!(__m.save(#id)?;),
        });
        let work = (block.id == 0).then(|| block.work()).map(|work| quote!(__m.count(#work);));
        let code: TokenStream = work.into_iter().chain(variables).chain(stmts).chain(saves).collect();
        match self.eager.get(&block.id) {
            Some([adjoints, reverse]) => {
                quote!(#adjoints #code if const { __rt::records::<__M>() } { let __seed = __m.turn(); #reverse })
            }
            None => code,
        }
    }

    fn statement(&self, stmt: &Stmt, block: usize) -> TokenStream {
        let mask = self.mask(block);
        match *stmt {
            Stmt::Let(id, ref op) => self.definition(id, op, block, self.replayed.contains(&id)),
            Stmt::SinCos { sine, cosine, angle } => quote!(let (#sine, #cosine) = __k.sin_cos(#angle);),
            Stmt::Assign { variable, value, adds } => self.assignment(variable, value, adds, block),
            Stmt::Store { sequence, position, value, adds } => {
                let position = self.common(position, block);
                quote!(__m.store::<#adds>(#sequence, #position, #value, #mask)?;)
            }
            Stmt::Overwrite { to, from } => quote!(__m.copy(#to, #from, #mask)?;),
            Stmt::Term(term) => quote!(__m.add_term(#term, #mask)?;),
            Stmt::Fail => quote!(__rt::lanes::Stop::Failed.raise::<()>()?;),
            Stmt::If(condition, ref body) => self.branch((condition, block), body.id, self.forward(body)),
            Stmt::Loop { counter, limit, ref flags, ref body } => {
                let (shared, work, is_eager) =
                    (self.facts.shared_operands(body), body.work(), self.eager.contains_key(&body.id));
                let (body, limit) = (self.forward(body), limit.map(|limit| self.common(limit, block)));
                let limit = limit.map_or(quote!(__rt::lanes::Integer::LARGEST), |limit| quote!(#limit.get()));
                let body = quote!(let #counter = __rt::lanes::Integer::new(__trips); #body);
                if !flags.is_empty() {
                    return quote!({
                        let (mut __trips, __limit) = (0usize, #limit);
                        while __trips < __limit && (#mask #(& #flags)*).any() { { #body } __trips += 1; }
                        __m.count(__trips.wrapping_mul(#work));
                        __m.save_trips(__trips)?;
                    });
                }
                let (mark, release) =
                    is_eager.then(|| (quote!(let __mark = __m.mark();), quote!(__m.release(__mark);))).unzip();
                versions(
                    shared,
                    quote!(__m.count(#limit.wrapping_mul(#work)); #mark for __trips in 0..#limit { { #body } #release }),
                )
            }
        }
    }

    fn assignment(&self, variable: Id, value: Id, adds: bool, block: usize) -> TokenStream {
        let (mask, kind, varies) = (self.mask(block), self.kind(variable), self.facts.varies(variable));
        let (ty, all) = (self.ty(variable), self.mask(self.program[variable].home));
        let value = match kind {
            Kind::Integer if varies => self.spread(value),
            Kind::Any => quote!(#ty.take(__m, #value, #mask)?),
            _ => quote!(#value),
        };
        let new = match kind {
            _ if !adds => value,
            Kind::Real => quote!(__k.add(#variable, #value)),
            _ if varies => quote!(__k.integers_add(#variable, #value, #mask)?),
            _ => quote!(#variable.add(#value)?),
        };
        match kind {
            _ if !self.facts.is_masked(variable, block) => quote!(#variable = #new;),

            Kind::Truth => quote!(#variable = #mask.choose(#new, #variable);),
            Kind::Real => quote!(#variable = __k.choose(#mask, #new, #variable);),
            _ => quote!(#variable = #ty.choose([#mask, #all], #new, #variable)?;),
        }
    }

    /// `let id = op`. A load that `pins` can be repeated by the reverse sweep.
    pub(super) fn definition(&self, id: Id, op: &Op, block: usize, pins: bool) -> TokenStream {
        let (mask, kind, varies) =
            (self.mask(block), self.kind(id), op.operands().iter().any(|it| self.facts.varies(*it)));
        let (ty, is_linked) = (self.ty(id), self.is_linked(id));
        let guessed = |value: TokenStream| {
            if kind == Kind::Any { value } else { quote!({ let __found = #value; #ty.take(__m, __found, #mask)? }) }
        };
        let value = match *op {
            Op::Real(value) => {
                let bits = value.to_bits();
                quote!(__k.all(::core::primitive::f64::from_bits(#bits)))
            }
            Op::Integer(value) => quote!(__rt::lanes::Integer::new(#value)),
            Op::Truth(truth) => quote!(__rt::lanes::Mask::of(#truth)),
            Op::Input(_) if !self.facts.is_read(id) => return TokenStream::new(),
            Op::Input(position) => {
                match (&self.program.inputs[position].declared, format_ident!("__argument{position}")) {
                    (None, _) => guessed(quote!(*__m.input(#position))),
                    (Some(declared), argument) if declared.is_foreign => {
                        let declared = declared.held();
                        guessed(quote!(#declared.admit(__m, #argument, #mask)?))
                    }
                    (_, argument) => quote!(#ty.take(__m, #argument, #mask)?),
                }
            }
            Op::Constant(ref value) => guessed(value.clone()),
            Op::Copy(from) => quote!(#from),
            Op::Arithmetic(name @ ("add" | "sub" | "mul" | "div"), a, b) if kind == Kind::Real => {
                let name = format_ident!("{name}");
                quote!(__k.#name(#a, #b))
            }
            Op::Arithmetic(name, a, b) if kind == Kind::Real => self.application(name, &[a, b], None, block),
            Op::Arithmetic(name, a, b) => {
                let (name, each, [left, right]) =
                    (format_ident!("{name}"), format_ident!("integers_{name}"), [a, b].map(|it| self.spread(it)));
                if varies { quote!(__k.#each(#left, #right, #mask)?) } else { quote!(#a.#name(#b)?) }
            }
            Op::Rule(ref name, ref operands, exponent) => self.application(name, operands, exponent, block),
            Op::Compare(name, a, b) => {
                let (name, each, [left, right]) =
                    (format_ident!("{name}"), format_ident!("integers_{name}"), [a, b].map(|it| self.spread(it)));
                match self.kind(a) {
                    Kind::Real => quote!(__k.#name(#a, #b)),
                    _ if varies => quote!(__k.#each(#left, #right)),
                    _ => quote!(#a.#name(#b)),
                }
            }
            Op::Not(truth) => quote!(!#truth),
            Op::And(a, b) => quote!(#a & #b),
            Op::Convert(real) if self.kind(real) == Kind::Real => quote!(#real),
            Op::Convert(integer) if varies => quote!(__k.convert(#integer)),
            Op::Convert(integer) => quote!(__k.all(#integer.real())),
            Op::Greatest(integers) if varies => quote!(__k.greatest(#integers, #mask)),
            Op::Greatest(integer) => quote!(#integer),
            Op::Len(sequence) => quote!(#sequence.len()?),
            Op::Load(sequence, position) if !self.facts.is_read(id) && !varies => quote!(#sequence.check(#position)?),
            Op::Load(sequence, positions) if !self.facts.is_read(id) => {
                quote!(__m.check(#sequence, #positions, #mask)?)
            }
            Op::Load(sequence, positions) if kind == Kind::Integer && varies => {
                quote!(__m.gather_integers(#sequence, #positions, #mask)?)
            }
            Op::Load(sequence, position) if kind == Kind::Integer => {
                quote!(__m.load_integers(#sequence, #position, #mask)?)
            }
            Op::Load(sequence, position) if self.finds_any_element(id) => {
                let element = if varies { quote!(elements) } else { quote!(element) };
                guessed(quote!(__m.#element::<#is_linked>(#sequence, #position, #mask)?))
            }
            Op::Load(sequence, positions) if varies => quote!(__m.gather(#sequence, #positions, #mask)?),
            Op::Load(sequence, position) => quote!(__m.load::<#pins>(#sequence, #position)?),
            Op::Part(whole, start, end) => {
                let bound = |it| if varies { self.spread(it) } else { quote!(#it) };
                let (start, end) = (bound(start), end.map(bound).map_or(quote!(None), |end| quote!(Some(#end))));
                let end = quote!(::core::option::Option::#end);
                if varies {
                    quote!(__m.parts(#whole, #start, #end, #mask)?)
                } else {
                    quote!(#whole.part(#start, #end)?)
                }
            }

            Op::Allocate(len) => {
                let len = self.common(len, block);
                quote!(__m.allocate(#len)?)
            }
            Op::Duplicate(from, _) if kind != Kind::Sequence => quote!(#from),
            Op::Duplicate(from, room) => {
                let room = room.map_or(quote!(#from.len()?), |room| self.common(room, block));
                quote!(__m.duplicate(#from, #room)?)
            }
            Op::IsFull(vector) => quote!(__rt::lanes::Mask::of(#vector.is_full())),
            Op::Resized(vector, len) => {
                let len = self.common(len, block);
                quote!(#vector.resized(#len)?)
            }
            Op::Join(_, ref parts) => {
                let (own, parts) = (self.own_type(op), list(parts.iter()));
                guessed(quote!(#own.of(#parts)))
            }
            Op::Get(whole, key) => {
                let sites =
                    self.program.fields.get(&key).into_iter().flatten().map(|site| format_ident!("__field{site}"));
                let (of_whole, sites) = (self.ty(whole), list(sites));
                guessed(quote!(#of_whole.get::<#key, #is_linked, _>(__m, #whole, #sites, #mask)?))
            }
            Op::Set(whole, key, part) => quote!(#ty.set::<#key>(#whole, #ty.part::<#key>().take(__m, #part, #mask)?)?),
            Op::Call(site, ref arguments) | Op::Operator(site, _, ref arguments) => {
                let (site, arguments) = (format_ident!("__callee{site}"), list(arguments.iter()));
                quote!(#site.call(__m, #mask, #ty, #arguments)?)
            }
        };
        quote!(let #id = #value;)
    }

    /// The row `name` of the rule table.
    pub(super) fn rule(&self, name: &str, exponent: Option<Exponent>, block: usize) -> TokenStream {
        let exponent = exponent.map(|exponent| match exponent {
            Exponent::Written(exponent) => Literal::i32_suffixed(exponent).to_string().parse().unwrap_or_default(),
            Exponent::Computed(exponent) => {
                let exponent = self.common(exponent, block);
                quote!(#exponent.get() as ::core::primitive::i32)
            }
        });
        let (name, exponent) = (format_ident!("{name}"), exponent.map(|exponent: TokenStream| quote!((#exponent))));
        quote!(__rt::rules::#name #exponent)
    }

    fn application(&self, name: &str, operands: &[Id], exponent: Option<Exponent>, block: usize) -> TokenStream {
        let rule = self.rule(name, exponent, block);
        match (name, operands) {
            ("neg", [only]) => quote!(__k.neg(#only)),
            ("sqrt", [only]) => quote!(__k.sqrt(#only)),
            ("min", [a, b]) => quote!(__k.extreme(#rule, [#a, #b], [__k.lt(#a, #b), __k.lt(#b, #a)])),
            ("max", [a, b]) => quote!(__k.extreme(#rule, [#a, #b], [__k.lt(#b, #a), __k.lt(#a, #b)])),
            // It would panic also in a lane that is masked.
            ("clamp", [_, low, high]) => {
                quote!({ __k.le(#low, #high).covers(__rt::lanes::Mask::ALL)?; __k.apply(#rule, [#(#operands),*]) })
            }
            _ => quote!(__k.apply(#rule, [#(#operands),*])),
        }
    }
}
