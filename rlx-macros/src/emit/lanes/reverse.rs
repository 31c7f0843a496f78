//! The reverse sweep. It has no guards: a product that needs one leaves a NaN, and then the scalar loop runs.
//!
//! In a lane that is masked, slopes may be NaN. So an adjoint is masked wherever it leaves the registers of its mask.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Sweeps, adjoint, versions};
use crate::ir::lanes::{Block, Exponent, Id, Kind, Op, Stmt};
use crate::tokens::list;

/// The levels of arithmetic on reals that are computed again.
const REPLAYED_LEVELS: usize = 4;

impl Sweeps<'_> {
    /// The reverse of `block`, after the statements that `seed` it.
    pub(super) fn reverse(&mut self, block: &Block, seed: TokenStream) -> TokenStream {
        let stmts: TokenStream = block.stmts.iter().rev().map(|stmt| self.undo(stmt, block.id)).collect();
        let own = (0..self.program.registers.len()).map(Id).filter(|&id| self.program[id].home == block.id);
        let adjoints = own.filter(|&id| self.has_adjoint(id)).map(|id| {
            let (adjoint, ty) = (adjoint(id), self.ty(id));
            quote!(let mut #adjoint = #ty.zero();)
        });
        let (adjoints, is_eager): (TokenStream, _) = (adjoints.collect(), self.eager.contains_key(&block.id));
        let (mut saved, mut replays) = (Vec::new(), Vec::new());
        // Operands come before their users. A counter has no definition, and its loop provides it.
        let order = block.stmts.iter().rev().flat_map(|stmt| match *stmt {
            Stmt::Let(id, _) => vec![id],
            Stmt::SinCos { sine, cosine, .. } => vec![sine, cosine],
            _ => Vec::new(),
        });
        for id in order {
            match self.facts.definition(id) {
                _ if !self.needed.remove(&id) || is_eager => {}
                Some(op) if self.facts.is_replayed(block, id, REPLAYED_LEVELS) => {
                    self.needed.extend(op.operands());
                    self.replayed.insert(id);
                    replays.push(self.definition(id, op, block.id, false));
                }
                _ => saved.push(id),
            }
        }
        let restores = saved.iter().rev().map(|&id| match (self.kind(id), self.ty(id)) {
            (Kind::Real, _) => quote!(let #id = __m.restore_real()?;),
            (_, ty) => quote!(let #id = #ty.restore(__m)?;),
        });
        let restores: TokenStream = restores.chain(replays.into_iter().rev()).collect();
        self.saved.insert(block.id, saved);
        if is_eager {
            self.eager.insert(block.id, [adjoints, stmts]);
            return TokenStream::new();
        }
        quote!(#restores #adjoints #seed #stmts)
    }

    fn can_have_adjoint(&self, id: Id) -> bool {
        matches!(self.kind(id), Kind::Real | Kind::Any) && self.facts.is_active(id)
    }

    /// A variable may get one in a later iteration.
    fn has_adjoint(&self, id: Id) -> bool {
        self.reached.contains(&id) || self.program[id].is_variable && self.can_have_adjoint(id)
    }

    /// What adds and masks the adjoints of `id`.
    fn unit(&self, id: Id) -> TokenStream {
        if self.kind(id) == Kind::Any { self.ty(id) } else { quote!(__k) }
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
        let (own, mask, unit) = (adjoint(id), self.mask(block), self.unit(id));
        let term = if self.facts.is_masked(id, block) { quote!(#unit.only(#mask, #term)) } else { term };
        quote!(#own = #unit.add(#own, #term);)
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
            Stmt::Assign { variable, value, adds }
                if self.has_adjoint(variable) || self.kind(variable) == Kind::Any =>
            {
                let (own, unit, ty, is_masked) = (
                    self.change(variable),
                    self.unit(variable),
                    self.ty(variable),
                    self.facts.is_masked(variable, block),
                );
                let (mut taken, left) = match is_masked {
                    true => (quote!(#unit.only(#mask, #own)), quote!(#unit.only(!#mask, #own))),
                    false => (own.clone(), quote!(#ty.zero())),
                };
                if self.kind(variable) == Kind::Any {
                    let from = self.ty(value);
                    taken = quote!(#ty.give(__m, #from, #taken, #mask)?);
                }
                let (passed, cleared) = (
                    self.add(value, block, quote!(__taken)),
                    (!adds && self.has_adjoint(variable)).then(|| quote!(#own = #left;)),
                );
                quote!(let __taken = #taken; #passed #cleared)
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
            Stmt::Assign { variable, .. } if self.kind(variable) == Kind::Any => only_adds = false,
            Stmt::Assign { variable, adds, .. }
                if self.program[variable].home < body.id && self.has_adjoint(variable) =>
            {
                only_adds &= adds;
                totals.push(adjoint(variable));
            }
            Stmt::Let(id, Op::Load(..)) => only_adds &= !self.finds_any_element(id),
            Stmt::Let(id, Op::Duplicate(..)) => only_adds &= self.kind(id) != Kind::Sequence,
            Stmt::Let(_, Op::Call(..) | Op::Operator(..) | Op::Get(..) | Op::Set(..) | Op::Join(..))
            | Stmt::Store { .. }
            | Stmt::Overwrite { .. }
            | Stmt::Term(_) => only_adds = false,
            Stmt::Loop { ref flags, .. } if !flags.is_empty() => only_adds = false,
            _ => only_adds &= stmt.block().is_none_or(|inner| self.saved[&inner.id].is_empty()),
        });
        only_adds.then_some(totals)
    }

    /// The adjoint of `id`, which may be zero.
    fn change(&self, id: Id) -> TokenStream {
        let (own, ty) = (adjoint(id), self.ty(id));
        if self.has_adjoint(id) { quote!(#own) } else { quote!(#ty.zero()) }
    }

    /// The adjoint of what `op` has given, before that was converted to the kind of `id`.
    fn unconverted(&self, id: Id, op: &Op, block: usize) -> TokenStream {
        let (change, ty, own, mask) = (self.change(id), self.ty(id), self.own_type(op), self.mask(block));
        if self.kind(id) == Kind::Any { change } else { quote!(#ty.give(__m, #own, #change, #mask)?) }
    }

    /// Adds the list of `adjoints` to those of the `operands`.
    fn distribute(&mut self, operands: &[Id], adjoints: TokenStream, block: usize) -> TokenStream {
        let names: Vec<_> = (0..operands.len()).map(|at| format_ident!("__part{at}")).collect();
        let (pattern, each) =
            (list(names.iter()), operands.iter().zip(&names).map(|(id, name)| self.add(*id, block, quote!(#name))));
        quote!(let #pattern = #adjoints; #(#each)*)
    }

    fn transpose(&mut self, id: Id, op: &Op, block: usize) -> TokenStream {
        let (mask, own, change, ty, is_linked) =
            (self.mask(block), adjoint(id), self.change(id), self.ty(id), self.is_linked(id));
        match *op {
            Op::Call(site, ref arguments) | Op::Operator(site, _, ref arguments) => {
                let (site, types) = (format_ident!("__callee{site}"), self.types(arguments));
                self.distribute(arguments, quote!(#site.reverse(__m, #mask, (#types, #ty), #change)?), block)
            }
            Op::Duplicate(from, _) if self.kind(id) == Kind::Sequence => {
                self.need([id, from]);
                quote!(__m.unduplicate(#id, #from, #mask)?;)
            }
            Op::Join(_, ref parts) if self.has_adjoint(id) || self.kind(id) == Kind::Sequence => {
                self.distribute(parts, self.unconverted(id, op, block), block)
            }
            Op::Get(whole, key) if is_linked || self.kind(id) == Kind::Sequence => {
                let (of_whole, part) = (self.ty(whole), self.unconverted(id, op, block));
                let part = if self.facts.is_masked(whole, block) {
                    quote!(#of_whole.part::<#key>().only(#mask, #part))
                } else {
                    part
                };
                self.reached.extend(self.can_have_adjoint(whole).then_some(whole));
                let whole = self.change(whole);
                quote!(let __part = #part; #of_whole.unget::<#key, #is_linked>(__m, &mut #whole, __part, #mask)?;)
            }
            Op::Set(whole, key, part) => {
                let (of_part, passed) =
                    (self.ty(part), [self.add(whole, block, quote!(__whole)), self.add(part, block, quote!(__part))]);
                quote! {
                    let mut __whole = #change;
                    let __part = #ty.part::<#key>().give(__m, #of_part, #ty.unset::<#key>(&mut __whole), #mask)?;
                    #(#passed)*
                }
            }
            Op::Load(..) if self.finds_any_element(id) => {
                if is_linked {
                    quote!(__m.send_saved(__k.only(#mask, #change))?;)
                } else {
                    quote!()
                }
            }
            Op::Input(position) if let Some(declared) = &self.program.inputs[position].declared => {
                let (given, passed, held) =
                    (format_ident!("__given{position}"), format_ident!("__passed{position}"), declared.held());
                let adjoint = match declared.is_foreign {
                    _ if !self.facts.is_read(id) => quote!(#given.zero()),
                    true => {
                        let own = self.unconverted(id, op, block);
                        quote!({ let __own = #own; #held.give(__m, #given, __own, #mask)? })
                    }
                    false => quote!(#ty.give(__m, #given, #change, #mask)?),
                };
                quote!(let #passed = #adjoint;)
            }
            _ if !self.has_adjoint(id) => TokenStream::new(),
            Op::Input(position) => quote!(__m.send_input(#position, #own);),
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
                let quotient = if self.can_have_adjoint(b) { id } else { b };
                self.need([b, quotient]);
                let passed = [self.add(a, block, quote!(__above)), self.add(b, block, quote!(__below))];
                quote!(let [__above, __below] = __k.pull_quotient(#b, #quotient, #own); #(#passed)*)
            }
            Op::Arithmetic(name, a, b) => self.pull(id, name, (&[a, b], None), block),
            Op::Rule(ref name, ref operands, exponent) => match &**name {
                "neg" => self.add(operands[0], block, quote!(__k.neg(#own))),
                "exp" => self.add_product(operands[0], block, &change, id),
                "sqrt" => {
                    self.need([id]);
                    self.add(operands[0], block, quote!(__k.mul(#own, __k.root_slope(#id))))
                }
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
