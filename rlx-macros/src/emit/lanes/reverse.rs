//! The reverse sweep. It has no guards: a product that needs one leaves a NaN, and then the scalar loop runs.
//!
//! In a lane that is masked, slopes may be NaN. So an adjoint is masked wherever it leaves the registers of its mask.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Sweeps, adjoint, versions};
use crate::ir::lanes::{Block, Exponent, Id, Kind, Op, Stmt};

/// The levels of arithmetic on reals that are computed again.
const REPLAYED_LEVELS: usize = 4;

impl Sweeps<'_> {
    /// The reverse of `block`, after the statements that `seed` it.
    pub(super) fn reverse(&mut self, block: &Block, seed: TokenStream) -> TokenStream {
        let stmts: TokenStream = block.stmts.iter().rev().map(|stmt| self.undo(stmt, block.id)).collect();
        let own = (0..self.program.registers.len()).map(Id).filter(|&id| self.program[id].home == block.id);
        let own: Vec<Id> = own.collect();
        let (mut saved, mut replays) = (Vec::new(), Vec::new());
        // Operands come before their users. A counter has no definition, and its loop provides it.
        let order = block.stmts.iter().rev().flat_map(|stmt| match *stmt {
            Stmt::Let(id, _) => vec![id],
            Stmt::SinCos { sine, cosine, .. } => vec![sine, cosine],
            _ => Vec::new(),
        });
        for id in order {
            match self.facts.definition(id) {
                _ if !self.needed.remove(&id) => {}
                Some(op)
                    if self.facts.is_replayed(block, id, REPLAYED_LEVELS)
                        || self.is_sum && matches!(op, Op::Input(_)) =>
                {
                    self.needed.extend(op.operands());
                    self.replayed.insert(id);
                    replays.push(self.definition(id, op, block.id, false));
                }
                _ => saved.push(id),
            }
        }
        let restores = saved.iter().rev().map(|&id| match self.variant(id) {
            Some("Real") => quote!(let #id = __m.restore_real()?;),
            variant => {
                let ty =
                    quote::format_ident!("{}", variant.map_or("Value", |it| if it == "Truth" { "Mask" } else { it }));
                quote!(let #id = __m.restore::<__rt::lanes::#ty>()?;)
            }
        });
        let adjoints = own.into_iter().filter(|&id| self.has_adjoint(id)).map(adjoint);
        let adjoints = adjoints.map(|adjoint| quote!(let mut #adjoint = __rt::lanes::Pack::NOTHING;));
        let code = restores.chain(replays.into_iter().rev()).chain(adjoints).chain([seed, stmts]).collect();
        self.saved.insert(block.id, saved);
        code
    }

    fn can_have_adjoint(&self, id: Id) -> bool {
        matches!(self.kind(id), Kind::Real | Kind::Any) && self.facts.is_active(id)
    }

    /// A variable may get one in a later iteration.
    fn has_adjoint(&self, id: Id) -> bool {
        self.reached.contains(&id) || self.program[id].is_variable && self.can_have_adjoint(id)
    }

    fn need(&mut self, ids: impl IntoIterator<Item = Id>) {
        self.needed.extend(ids);
    }

    /// Adds `term` to the adjoint of `id`, from a statement of `block`.
    pub(super) fn add(&mut self, id: Id, block: usize, term: TokenStream) -> TokenStream {
        if !self.can_have_adjoint(id) {
            return TokenStream::new();
        }
        self.reached.insert(id);
        let (own, mask) = (adjoint(id), self.mask(block));
        let term = if self.facts.is_masked(id, block) { quote!(__k.only(#mask, #term)) } else { term };
        quote!(#own = __k.add(#own, #term);)
    }

    /// [`Self::add`] for the product of `change` and the register `slope`.
    fn add_product(&mut self, id: Id, block: usize, change: &TokenStream, slope: Id) -> TokenStream {
        self.need(self.can_have_adjoint(id).then_some(slope));
        let (code, own) = (self.add(id, block, quote!(__k.mul(#change, #slope))), adjoint(id));
        if code.is_empty() || self.facts.is_masked(id, block) {
            code
        } else {
            quote!(#own = __k.add_product(#own, #change, #slope);)
        }
    }

    fn undo(&mut self, stmt: &Stmt, block: usize) -> TokenStream {
        let mask = self.mask(block);
        match *stmt {
            Stmt::Let(id, ref op) => self.transpose(id, op, block),
            Stmt::SinCos { sine, cosine, angle } => {
                let ([of_sine, of_cosine], mut code) = ([sine, cosine].map(adjoint), TokenStream::new());
                code.extend(self.has_adjoint(sine).then(|| self.add_product(angle, block, &quote!(#of_sine), cosine)));
                code.extend(
                    self.has_adjoint(cosine)
                        .then(|| self.add_product(angle, block, &quote!(__k.neg(#of_cosine)), sine)),
                );
                code
            }
            Stmt::Assign { variable, value, adds } if self.has_adjoint(variable) => {
                let (own, is_masked) = (adjoint(variable), self.facts.is_masked(variable, block));
                let passed =
                    self.add(value, block, if is_masked { quote!(__k.only(#mask, #own)) } else { quote!(#own) });
                let left = if is_masked { quote!(__k.only(!#mask, #own)) } else { quote!(__rt::lanes::Pack::NOTHING) };
                if adds { passed } else { quote!(#passed #own = #left;) }
            }
            Stmt::Store { sequence, position, value, adds } => {
                self.need([sequence, position]);
                let (position, passed) = (self.common(position, block), self.add(value, block, quote!(__stored)));
                quote!(let __stored = __m.unstore::<#adds>(#sequence, #position, #mask)?; #passed)
            }
            Stmt::Overwrite { to, from } => {
                self.need([to, from]);
                quote!(__m.uncopy(#to, #from, #mask)?;)
            }
            Stmt::Term(term) => self.add(term, block, quote!(__k.only(#mask, __seed))),
            Stmt::If(condition, ref body) => {
                let code = self.reverse(body, TokenStream::new());
                self.need((!code.is_empty()).then_some(condition));
                if code.is_empty() { code } else { self.branch((condition, block), body.id, code) }
            }
            Stmt::Loop { counter, limit, ref flags, ref body } => {
                let code = self.reverse(body, TokenStream::new());
                let trips = match limit.filter(|_| flags.is_empty()) {
                    _ if code.is_empty() && flags.is_empty() => return code,
                    Some(limit) => {
                        self.need([limit]);
                        let limit = self.common(limit, block);
                        quote!(#limit.get())
                    }
                    None => quote!(__m.restore::<usize>()?),
                };
                let code = quote!(for __trips in (0..#trips).rev() { let #counter = __rt::lanes::Integer::new(__trips); #code });
                let shared = self.facts.shared_operands(body).into_iter().filter(|id| self.needed.contains(id));
                let code = versions(shared.collect(), code);
                match self.totals(body).filter(|_| flags.is_empty()) {
                    Some(totals) => quote!(if !(true #(&& __k.is_zero(#totals))*) { #code }),
                    None => code,
                }
            }
            Stmt::Assign { .. } | Stmt::Fail => TokenStream::new(),
        }
    }

    /// The adjoints of the totals that `body` adds to, if it leaves nothing else. Where all are zero, it is skipped.
    fn totals(&self, body: &Block) -> Option<Vec<proc_macro2::Ident>> {
        let (mut totals, mut only_adds) = (Vec::new(), self.saved[&body.id].is_empty());
        body.walk(&mut |_, stmt| match *stmt {
            Stmt::Assign { variable, adds, .. }
                if self.program[variable].home < body.id && self.has_adjoint(variable) =>
            {
                only_adds &= adds;
                totals.push(adjoint(variable));
            }
            Stmt::Let(id, Op::Load(_, position)) => only_adds &= !self.finds_any_element(id, position),
            Stmt::Let(_, Op::Call(..) | Op::Method(..) | Op::Field(..) | Op::Duplicate(..))
            | Stmt::Store { .. }
            | Stmt::Overwrite { .. }
            | Stmt::Term(_) => only_adds = false,
            Stmt::Loop { ref flags, .. } if !flags.is_empty() => only_adds = false,
            _ => only_adds &= stmt.block().is_none_or(|inner| self.saved[&inner.id].is_empty()),
        });
        only_adds.then_some(totals)
    }

    fn transpose(&mut self, id: Id, op: &Op, block: usize) -> TokenStream {
        let (mask, own) = (self.mask(block), adjoint(id));
        let change = if self.has_adjoint(id) { quote!(#own) } else { quote!(__rt::lanes::Pack::NOTHING) };
        match *op {
            Op::Call(callee, ref arguments) | Op::Method(callee, ref arguments) => {
                let count = arguments.len();
                let reverse = match self.program.callees.get(callee).filter(|_| matches!(op, Op::Call(..))) {
                    Some(rule) => quote!(__rt::lanes::Lanewise::reverse(#rule, __m, #mask, #change, &mut __passed)),
                    None => quote!(__m.reverse_method(#mask, #change, &mut __passed)),
                };
                let passed = arguments.iter().enumerate().map(|(at, it)| self.add(*it, block, quote!(__passed[#at])));
                let passed: TokenStream = passed.collect();
                quote! {
                    let mut __passed = [__rt::lanes::Pack::NOTHING; #count];
                    #reverse?;
                    #passed
                }
            }
            Op::Duplicate(from, _) if self.kind(id) == Kind::Sequence => {
                self.need([id, from]);
                quote!(__m.unduplicate(#id, #from, #mask)?;)
            }
            Op::Array(ref elements) => {
                self.need([id]);
                let each =
                    elements.iter().enumerate().map(|(at, it)| self.add(*it, block, quote!(__m.adjoint(#id, #at)?)));
                each.collect()
            }
            Op::Field(..) => quote!(__m.send_part(__k.only(#mask, #change))?;),
            Op::Load(sequence, position) if self.finds_any_element(id, position) => {
                let send = self.has_adjoint(id).then(|| {
                    self.need([sequence, position]);
                    let position = self.common(position, block);
                    quote!(__m.send(#sequence, #position, __k.only(#mask, #own))?;)
                });
                quote!(__m.send_part(__k.only(#mask, #change))?; #send)
            }
            _ if !self.has_adjoint(id) => TokenStream::new(),
            Op::Input(position) if self.is_sum => quote!(__m.send_input(#position, #own);),
            Op::Input(position) => quote!(__adjoints[#position] = #own;),
            Op::Copy(from) | Op::Convert(from) | Op::Duplicate(from, _) => self.add(from, block, change),
            Op::Load(sequence, position) => {
                self.need([sequence, position]);
                match self.facts.varies(position) {
                    true => quote!(__m.scatter(#sequence, #position, __k.only(#mask, #own), #mask)?;),
                    false => quote!(__m.send(#sequence, #position, __k.only(#mask, #own))?;),
                }
            }
            Op::Arithmetic("add", a, b) => [a, b].map(|it| self.add(it, block, change.clone())).into_iter().collect(),
            Op::Arithmetic("sub", a, b) => {
                [self.add(a, block, change), self.add(b, block, quote!(__k.neg(#own)))].into_iter().collect()
            }
            Op::Arithmetic("mul", a, b) => {
                [(a, b), (b, a)].map(|(it, other)| self.add_product(it, block, &change, other)).into_iter().collect()
            }
            Op::Arithmetic("div", a, b) => {
                self.need([b].into_iter().chain(self.can_have_adjoint(b).then_some(id)));
                let above = self.add(a, block, quote!(__k.mul(#own, __inverse)));
                let below = self.add(b, block, quote!(__k.mul(__k.mul(#own, __k.neg(#id)), __inverse)));
                quote!(let __inverse = __k.div(__k.all(1.0), #b); #above #below)
            }
            Op::Arithmetic(name, a, b) => self.pull(id, name, (&[a, b], None), block),
            Op::Rule(ref name, ref operands, exponent) => match &**name {
                "neg" => self.add(operands[0], block, quote!(__k.neg(#own))),
                "exp" => self.add_product(operands[0], block, &change, id),
                _ => self.pull(id, name, (operands, exponent), block),
            },
            _ => TokenStream::new(),
        }
    }

    /// Through the slopes in the rule table.
    fn pull(
        &mut self,
        id: Id,
        name: &str,
        (operands, exponent): (&[Id], Option<Exponent>),
        block: usize,
    ) -> TokenStream {
        let computed = if let Some(Exponent::Computed(exponent)) = exponent { Some(exponent) } else { None };
        self.need(operands.iter().copied().chain([id]).chain(computed));
        let (rule, own) = (self.rule(name, exponent, block), adjoint(id));
        let point = quote!(#rule, [#(#operands),*], #id, #own);
        let each = operands.iter().enumerate().map(|(at, &operand)| {
            let other = operands[operands.len() - 1 - at];
            let (below, above) = (quote!(__k.lt(#operand, #other)), quote!(__k.lt(#other, #operand)));
            let term = match name {
                "min" => quote!(__k.pull_extreme::<#at, _>(#point, [#below, #above])),
                "max" => quote!(__k.pull_extreme::<#at, _>(#point, [#above, #below])),
                _ => quote!(__k.pull::<#at, _, _>(#point)),
            };
            self.add(operand, block, term)
        });
        each.collect()
    }
}
