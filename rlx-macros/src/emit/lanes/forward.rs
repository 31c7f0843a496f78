//! The forward sweep. It follows the reverse sweep, which decides what is saved.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Sweeps, versions};
use crate::ir::lanes::{Block, Exponent, Id, Kind, Op, Stmt};

impl Sweeps<'_> {
    pub(super) fn forward(&self, block: &Block) -> TokenStream {
        let variables = (0..self.program.registers.len()).map(Id);
        let variables =
            variables.filter(|&id| self.program[id].is_variable && self.program[id].home == block.id).map(|id| {
                let blank = match self.kind(id) {
                    Kind::Integer if self.facts.varies(id) => quote!(Integer::new(0).spread()),
                    Kind::Integer => quote!(Integer::new(0)),
                    Kind::Truth => quote!(Mask::ALL),
                    Kind::Sequence => quote!(Sequence::EMPTY),
                    _ => quote!(Pack::NOTHING),
                };
                quote!(let mut #id = __rt::lanes::#blank;)
            });
        let stmts = block.stmts.iter().map(|stmt| self.statement(stmt, block.id));
        let saves = self.saved[&block.id].iter().map(|&id| match self.kind(id) {
            Kind::Real => quote!(__m.save_real(#id)?;),
            _ => quote!(__m.save(#id)?;),
        });
        // A statement outside the loops counts like an iteration of one.
        let work = (block.id == 0).then_some(block.stmts.len()).map(|work| quote!(__m.count(#work);));
        work.into_iter().chain(variables).chain(stmts).chain(saves).collect()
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
                let shared = self.facts.shared_operands(body);
                let (body, limit) = (self.forward(body), limit.map(|limit| self.common(limit, block)));
                let limit = limit.map_or(quote!(__rt::lanes::Integer::LARGEST), |limit| quote!(#limit.get()));
                let body = quote!(let #counter = __rt::lanes::Integer::new(__trips); #body);
                if flags.is_empty() {
                    return versions(shared, quote!(__m.count(#limit); for __trips in 0..#limit { #body }));
                }
                quote!({
                    let (mut __trips, __limit) = (0usize, #limit);
                    while __trips < __limit && (#mask #(& #flags)*).any() { { #body } __trips += 1; }
                    __m.save_trips(__trips)?;
                })
            }
        }
    }

    fn assignment(&self, variable: Id, value: Id, adds: bool, block: usize) -> TokenStream {
        let (mask, kind, varies) = (self.mask(block), self.kind(variable), self.facts.varies(variable));
        let value = if kind == Kind::Integer && varies { self.spread(value) } else { quote!(#value) };
        let new = match kind {
            _ if !adds => value,
            Kind::Real => quote!(__k.add(#variable, #value)),
            _ => quote!(#variable.add(#value, #mask)?),
        };
        match kind {
            _ if !self.facts.is_masked(variable, block) => quote!(#variable = #new;),
            Kind::Integer => quote!(#variable = #new.or(#mask, #variable);),
            Kind::Truth => quote!(#variable = #mask.choose(#new, #variable);),
            Kind::Real => quote!(#variable = __k.choose(#mask, #new, #variable);),
            _ => {
                let all = self.mask(self.program[variable].home);
                quote!(#mask.covers(#all)?; #variable = #new;)
            }
        }
    }

    /// `let id = op`. A load that `pins` can be repeated by the reverse sweep.
    pub(super) fn definition(&self, id: Id, op: &Op, block: usize, pins: bool) -> TokenStream {
        let (mask, kind, varies) =
            (self.mask(block), self.kind(id), op.operands().iter().any(|it| self.facts.varies(*it)));
        let guessed = |value: TokenStream| match self.variant(id).filter(|_| self.facts.is_read(id)) {
            Some(variant) => {
                let guess = format_ident!("{}", variant.to_lowercase());
                quote!(#value.#guess(#mask)?)
            }
            None => quote!(#value.clone()),
        };
        let value = match *op {
            Op::Real(value) => {
                let bits = value.to_bits();
                quote!(__k.all(::core::primitive::f64::from_bits(#bits)))
            }
            Op::Integer(value) => quote!(__rt::lanes::Integer::new(#value)),
            Op::Truth(truth) => quote!(__rt::lanes::Mask::of(#truth)),
            Op::Input(position) if self.is_sum => guessed(quote!(__m.input(#position))),
            Op::Input(position) if self.program.inputs[position].is_foreign => {
                guessed(quote!({ __arguments[#position].confirm_the_users()?; &__arguments[#position] }))
            }
            Op::Input(position) => guessed(quote!(__arguments[#position])),
            Op::Constant(ref path) => guessed(quote!(__m.constant(&#path)?)),
            Op::Copy(from) => quote!(#from),
            Op::Arithmetic(name @ ("add" | "sub" | "mul" | "div"), a, b) if kind == Kind::Real => {
                let name = format_ident!("{name}");
                quote!(__k.#name(#a, #b))
            }
            Op::Arithmetic(name, a, b) if kind == Kind::Real => self.application(name, &[a, b], None, block),
            Op::Arithmetic(name, a, b) => {
                let (name, [a, b]) =
                    (format_ident!("{name}"), [a, b].map(|it| if varies { self.spread(it) } else { quote!(#it) }));
                quote!(#a.#name(#b, #mask)?)
            }
            Op::Rule(ref name, ref operands, exponent) => self.application(name, operands, exponent, block),
            Op::Compare(name, a, b) => {
                let (name, is_real) = (format_ident!("{name}"), self.kind(a) == Kind::Real);
                let [a, b] = [a, b].map(|it| if varies && !is_real { self.spread(it) } else { quote!(#it) });
                if is_real { quote!(__k.#name(#a, #b)) } else { quote!(#a.#name(#b)) }
            }
            Op::Not(truth) => quote!(!#truth),
            Op::And(a, b) => quote!(#a & #b),
            Op::Convert(real) if self.kind(real) == Kind::Real => quote!(#real),
            Op::Convert(integer) if varies => quote!(#integer.real()),
            Op::Convert(integer) => quote!(__k.all(#integer.real())),
            Op::Len(sequence) => quote!(#sequence.len()?),
            Op::Load(sequence, position) if !self.facts.is_read(id) && !varies => quote!(#sequence.check(#position)?),
            Op::Load(sequence, position) if kind == Kind::Integer => {
                let positions = self.spread(position);
                quote!(__m.gather_integers(#sequence, #positions, #mask)?)
            }
            Op::Load(sequence, position) if self.finds_any_element(id, position) => {
                let position = self.common(position, block);
                guessed(quote!(__m.element(#sequence, #position, #mask)?))
            }
            Op::Load(sequence, positions) if kind == Kind::Any => {
                quote!(__rt::lanes::Value::Real(__m.gather(#sequence, #positions, #mask)?))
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
            Op::Array(ref elements) => quote!(__m.array([#(#elements),*])?),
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
            Op::Field(site, whole) => {
                let (site, whole) = (syn::Index::from(site), self.value(whole));
                guessed(quote!(__sites.#site.of(__m, &#whole)?))
            }
            Op::Method(site, ref arguments) => {
                let (site, arguments) = (syn::Index::from(site), arguments.iter().map(|it| self.value(*it)));
                guessed(quote!(__sites.#site.call(__m, #mask, &[#(#arguments),*])?))
            }
            Op::Call(callee, ref arguments) => {
                let (rule, arguments) = (&self.program.callees[callee], arguments.iter().map(|it| self.value(*it)));
                guessed(quote!(__rt::lanes::Lanewise::forward(#rule, __m, #mask, &[#(#arguments),*])?))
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
            // It would panic also in a lane that is masked.
            ("clamp", [_, low, high]) => {
                quote!({ __k.le(#low, #high).covers(__rt::lanes::Mask::ALL)?; __k.apply(#rule, [#(#operands),*]) })
            }
            _ => quote!(__k.apply(#rule, [#(#operands),*])),
        }
    }
}
