//! The loops that try lanes, and the code that joins those to the scalar sweeps.

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, ExprForLoop, ExprMethodCall, Pat, Result, parse_quote};

use super::confirmation::known_input;
use super::items::{Items, Origin, by_reference};
use super::source::{Scope, Source, named, root};
use super::spellings::Spelled;
use super::translate::Purpose;
use super::{compile, declared};
use crate::ir::lanes::{self, Input, Kind, Op, Program};
use crate::ir::{self, Callee, Lending, Place, Stmt, Ty, Var, intrinsic};
use crate::lower::analysis::{anchor, bare};
use crate::lower::parallel::OF_A_TASK;
use crate::lower::{Binding, Lowerer, Want};
use crate::syntax::sites;
use crate::tokens::{for_each_ident, is_same, mentions};
use crate::walk::visit::Visit;

/// The fewest statements of a term without loops or calls that make up for moving its numbers into lanes.
const LEAST_WORK: usize = 32;
const LANES: usize = 16;
/// What the runtime counts for those, in statements.
const OVERHEAD_OF_A_RUN: usize = 14;
const OVERHEAD_OF_A_GATHER: usize = 9;

/// A variable that a loop uses, or a path of fields from one.
struct Capture {
    place: Expr,
    is_scratch: bool,
    shape: Shape,
}

/// What may be asked about the type of an input.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Number,
    /// Its uses show that rustc knows it.
    Known,
    /// It may still depend on that of a literal.
    Open,
}

/// A loop that can try lanes.
struct Sum {
    program: Rc<Program>,
    captures: Vec<Capture>,
    /// For each part of the item, the position of the capture that it belongs to, unless it is constant.
    owners: Vec<Option<usize>>,
    /// The number of items if all guesses hold and else zero, with the sites; and the closure that hands them over.
    count: TokenStream,
    feed: TokenStream,
    span: Span,
}

impl Lowerer {
    /// Lowers a `for` loop.
    pub(in crate::lower) fn for_loop_in_lanes(&mut self, looped: &ExprForLoop) -> Var {
        let named = self.with_named_sources(&looped.expr, &looped.body);
        let named = named.map(|items| ExprForLoop { expr: Box::new(items), ..looped.clone() });
        let looped = named.as_ref().unwrap_or(looped);
        let (whole, (body, tallies)) = (Expr::ForLoop(looped.clone()), self.without_tallies(looped));
        let spelled = |this: &Self| Some(this.spelled(&looped.pat, &looped.expr, body));
        let Some((sum, Some(total))) = self.plan(&whole, spelled, looped.label.as_ref()) else {
            return self.for_loop(looped);
        };
        let scalar = self.without_lanes(|this| drop(this.for_loop(looped)));
        let (pattern, items) = (&looped.pat, &looped.expr);
        let rest = (!tallies.is_empty()).then(|| parse_quote!(for #pattern in #items { #(#tallies)* }));
        self.try_lanes(sum, &total, scalar, rest.as_ref());
        self.unit.clone()
    }

    /// Lowers the consumer `call`, whose `scalar` loop adds to a `total` of its own or to a variable.
    pub(in crate::lower) fn consume_in_lanes(
        &mut self,
        call: &ExprMethodCall,
        total: Option<&Var>,
        scalar: impl FnOnce(&mut Self),
    ) {
        let planned = self.plan(&Expr::MethodCall(call.clone()), |this| this.consumed(call), None);
        match planned.and_then(|(sum, variable)| Some((sum, variable.xor(total.cloned())?))) {
            Some((sum, total)) => {
                let scalar = self.without_lanes(scalar);
                self.try_lanes(sum, &total, scalar, None);
            }
            None => scalar(self),
        }
    }

    /// The statements of `build`, in which no other loop gets lanes.
    pub(in crate::lower) fn without_lanes(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = std::mem::replace(&mut self.has_lanes, true);
        let (stmts, ()) = self.nested(Vec::new(), build);
        self.has_lanes = outer;
        stmts
    }

    /// Notes the outcome for `explain`.
    fn plan(
        &mut self,
        whole: &Expr,
        spelled: impl FnOnce(&Self) -> Option<Spelled>,
        label: Option<&syn::Label>,
    ) -> Option<(Sum, Option<Var>)> {
        if self.is_kernel() || self.has_lanes {
            return None;
        }
        let Spelled { pattern, items, body } = spelled(self)?;
        let (planned, span) = (self.sum_in_lanes(whole, (&pattern, &items), body, label), anchor(whole));
        self.verdicts.push((span, planned.as_ref().err().cloned()));
        planned.ok()
    }

    fn sum_in_lanes(
        &self,
        whole: &Expr,
        (pattern, iterator): (&Pat, &Expr),
        body: Block,
        label: Option<&syn::Label>,
    ) -> Result<(Sum, Option<Var>)> {
        let span = anchor(whole);
        let lacks = |span, what: &str| Err(Error::new(span, what));
        let mut items = Items::default();
        let origin = self.repeatable_items(iterator, &mut items)?;
        if self.reach(whole).escapes || mentions(pattern, |word| word == "mut" || word == "ref") {
            return lacks(span, "a jump out of the loop, or an item that changes");
        } else if breaks(&body, label) {
            return lacks(span, "a `break`");
        } else if is_short(iterator) {
            return lacks(span, "fewer items than lanes");
        }
        let (of_item, inside) = (declared(&parse_quote!({ let #pattern; })), declared(&body));
        let outer = |name: &Ident| match self.env.get(&name.to_string()) {
            Some(Binding::Var(var)) if !inside.contains(name) && !of_item.contains(name) => Some(var),
            _ => None,
        };
        let can_be_total = &|name: &Ident| outer(name).is_some_and(|var| var.ty() == Ty::Real && var.inline.is_none());
        let (mut code, is_outside) = (body.clone(), &|name: &Ident| !inside.contains(name));
        let mut source = Source::of(
            &mut code,
            &Scope { result: None, own_type: None, slices: Vec::new(), is_outside, can_be_total },
            Default::default(),
        )?;
        let is_of_item = |place: &Expr| root(place).is_some_and(|name| of_item.contains(name));

        // A container that a derivative reaches is captured too, so that its items have partial derivatives.
        let (mut owners, mut part_inputs) = (Vec::new(), Vec::new());
        for (_, place) in source.places.clone().iter().filter(|(_, place)| is_of_item(place)) {
            let (owner, known) = match origin.of(pattern, place) {
                Some((Origin::Container { place, is_slice }, is_whole)) => {
                    let element = self.infer(place).element().cloned().unwrap_or_default();
                    let known = if *is_slice { Ty::Slice(Box::new(element)) } else { element };
                    (
                        Some(*place).filter(|place| !self.stays(place, Want::Value)),
                        if is_whole { known } else { Ty::Unknown },
                    )
                }
                Some((Origin::Count, _)) => (None, Ty::Discrete),
                _ => return lacks(place.span(), "a pair of items that is not taken apart"),
            };
            owner.into_iter().for_each(|owner| drop(named(&mut source.places, "input", owner.clone(), span)));
            part_inputs.push(Input { is_active: owner.is_some(), varies: true, known, ..Input::default() });
            owners.push(owner);
        }
        let (parts, captures): (Vec<_>, Vec<_>) = source.places.iter().partition(|(_, place)| is_of_item(place));
        let (mut params, mut inputs) = (Vec::new(), Vec::new());
        for (name, place) in &captures {
            let Some(var) = root(place).and_then(outer) else {
                return lacks(place.span(), "a closure or an iterator from outside");
            };
            let lends = var.lending.get() != Lending::No || var.ty().is_mutable_reference();
            params.push(if lends { quote!(#name: &mut Unknown) } else { quote!(#name: Unknown) });
            let is_written = matches!(bare(place), Expr::Path(_)) && self.is_scratch(var, place, whole);
            inputs.push(Input {
                is_active: self.tracker.is_tracked(var),
                is_written,
                known: self.infer(place),
                ..Input::default()
            });
        }
        params.extend(parts.iter().map(|(name, _)| quote!(#name: Unknown)));
        inputs.extend(part_inputs);
        // A `continue` has a loop to go on with.
        let code = if mentions(&body, |word| word == "continue") {
            parse_quote!({ #label for _ in 0..1 #code })
        } else {
            code
        };
        let (mut program, guesses) = compile((&params, &parse_quote!(())), code, &source, &inputs, Purpose::Sum)?;
        if let Some(reason) = unprofitable(&program) {
            return lacks(span, reason);
        }

        let copy = |code| quote!(use ::core::mem::drop as __term; #label for #pattern in #iterator #code);
        let lanes::Confirmation { sites, tests } =
            source.confirmation((body, copy), is_outside, (&mut program, &guesses))?;
        let containers = items.confirmation();
        let count = quote!(::core::iter::Iterator::size_hint(&::core::iter::IntoIterator::into_iter(#iterator)).0);
        let deficit = deficit(&program);
        let all =
            program.sites.iter().rfold(quote!(__rt::lanes::Deficit::<#deficit>), |rest, site| quote!((#site, #rest)));
        let count =
            quote!({ #sites (if __rt::lanes::may_pay(#all) && #containers #(&& #tests)* { #count } else { 0 }, #all) });
        let is_number =
            |position: usize| matches!(program.kind_of_input(position), Kind::Real | Kind::Integer | Kind::Truth);
        let parts = (captures.len()..).zip(&parts).map(|(position, (_, place))| {
            input(
                place,
                if is_number(position) || inputs[position].known == Ty::Discrete {
                    Shape::Number
                } else {
                    Shape::Known
                },
            )
        });
        let header = by_reference(pattern, iterator);
        let feed = quote!(|__feed| #header { if !__feed.item([#(#parts),*]) { break; } });
        let position = |owner: &Expr| captures.iter().position(|(_, place)| is_same(place, owner));
        let owners: Vec<_> = owners.into_iter().map(|owner| owner.and_then(position)).collect();
        let captures = captures.iter().enumerate().map(|(position, (_, place))| {
            let is_typed =
                root(place).and_then(outer).is_some_and(|var| var.is_record.get() || var.ty() != Ty::Unknown);
            let is_shown = matches!(bare(place), Expr::Field(_))
                || program.is_taken_apart(position)
                || owners.contains(&Some(position));
            let shape = match is_number(position) {
                true => Shape::Number,
                false if is_typed || is_shown => Shape::Known,
                false => Shape::Open,
            };
            Capture { place: place.clone(), is_scratch: program.inputs[position].is_written, shape }
        });
        let (captures, total) = (captures.collect(), source.total.as_ref().and_then(outer).cloned());
        Ok((Sum { program: Rc::new(program), captures, owners, count, feed, span }, total))
    }

    /// Whether the buffer `var` is made for this one run of `looped`, so that nothing else sees what is left in it.
    fn is_scratch(&self, var: &Var, name: &Expr, looped: &Expr) -> bool {
        let (name, mut inside) = (name.to_token_stream().to_string(), 0);
        for_each_ident(quote!(#looped), &mut |word| inside += usize::from(word == &name));
        let is_buffer = matches!(var.ty(), Ty::Vec(_) | Ty::Array(_)) && !var.ty().can_lend();
        let is_unseen = self.surroundings.survey.uses(&name) == Some(inside) && self.surroundings.depth == 0;
        (name.ends_with(OF_A_TASK) || is_buffer && is_unseen) && self.outside_repetition <= var.id
    }

    /// Has the lanes add their terms to `total`, and then runs the `rest`. If they do not get through, the `scalar` loop runs.
    fn try_lanes(&mut self, sum: Sum, total: &Var, scalar: Vec<Stmt>, rest: Option<&ExprForLoop>) {
        let Sum { program, captures, owners, count, feed, span } = sum;
        if total.ty() != Ty::Real || !self.tracker.is_tracked(total) {
            return self.out.extend(scalar);
        }
        let start = self.constant(self.substitute(&count), Ty::Inert, span);
        let count = self.constant(quote!(#start.0), Ty::Discrete, span);
        let owners = owners.iter().map(|owner| owner.map_or(quote!(None), |position| quote!(Some(#position))));
        let inputs = captures.iter().map(|Capture { place, is_scratch, shape }| {
            let role = if *is_scratch { quote!(0) } else { self.role(place, *shape != Shape::Number, &count) };
            let input = input(self.place_code(place), *shape);
            quote!((#input, #role, #is_scratch))
        });
        let inputs: Vec<_> = inputs.collect();
        let code = [
            quote!((__rt::lanes::Input::of(&raw const #total), #count, #start.1)),
            quote!(([#(#inputs),*], [#(::core::option::Option::#owners),*])),
            self.substitute(&feed),
        ];
        let [start, inputs, feed] = code.map(|code| self.opaque(code));
        let run = intrinsic!("lanes::sum", ir::Expr::Tape, start, inputs, ir::Expr::Lanes(program), feed);
        let outcome = self.constant(run, Ty::Inert, span);
        let attach = |this: &mut Self| {
            let (before, sum) =
                (this.read(Place::whole(total), span), this.constant(quote!(#outcome.total()), Ty::Inert, span));
            let mut current = this.lanes_call("resumed", vec![before, sum], Ty::Real, span);
            for (position, Capture { place, .. }) in captures.iter().enumerate().filter(|(_, it)| !it.is_scratch) {
                if let Some(variable) = this.lent_if_tracked(place, span) {
                    let partials = this.constant(quote!(#outcome.partials(#position)), Ty::Inert, span);
                    current = this.lanes_call("attached", vec![current, variable, partials], Ty::Real, span);
                }
            }
            this.store(Place::whole(total), &current);
            rest.iter().for_each(|rest| drop(this.for_loop(rest)));
        };
        self.either(quote!(#outcome.is_done()), attach, |this| this.out.extend(scalar));
    }

    /// A borrow of `place`, if a derivative may reach that.
    fn lent_if_tracked(&mut self, place: &Expr, span: Span) -> Option<Var> {
        (!self.stays(place, Want::Value)).then(|| {
            let place = self.place(place);
            self.borrow(place, false, span)
        })
    }

    /// `place`, which may stand for a literal, as the operand of `&raw const`.
    fn place_code(&self, place: &Expr) -> TokenStream {
        let code = self.substitute(place);
        if matches!(bare(place), Expr::Path(_)) { quote!(*&#code) } else { code }
    }

    /// The runtime's `role` of `place`, for so many `items`.
    fn role(&mut self, place: &Expr, may_be_object: bool, items: &Var) -> TokenStream {
        let span = items.span();
        let Some(lent) = self.lent_if_tracked(place, span) else { return quote!(0) };
        let walker = match may_be_object {
            true => quote!({ use __rt::lanes::NoWalker as _; __rt::value(__tape, #lent).walker() }),
            false => quote!(__rt::lanes::Walker::none(__tape)),
        };
        let walker = self.constant(walker, Ty::Inert, span);
        self.lanes_call("role", vec![lent, items.clone(), walker], Ty::Discrete, span).into_token_stream()
    }

    fn lanes_call(&mut self, name: &'static str, args: Vec<Var>, ty: Ty, span: Span) -> Var {
        let function = Ident::new(name, span);
        let original = quote!(__rt::functions::#function(#(#args),*));
        self.call(Callee::Builtin(name), args, original, ty, span)
    }
}

/// Whether `items` is a range that cannot fill the lanes. A loop inside it may then have them.
fn is_short(items: &Expr) -> bool {
    matches!(bare(items), Expr::Range(range) if range.end.as_deref().and_then(sites::number).is_some_and(|end| end + 1 < LANES))
}

fn input(place: impl ToTokens, shape: Shape) -> TokenStream {
    match shape {
        Shape::Number => quote!(__rt::lanes::Input::of(&raw const #place)),
        Shape::Known => known_input(place),
        Shape::Open => quote!(__rt::lanes::Input::of_any(&raw const #place)),
    }
}

/// How many statements the callees of a term have to run, to make up for what it gathers.
fn deficit(program: &Program) -> usize {
    let (mut has_loop, overhead) = (false, OVERHEAD_OF_A_RUN + OVERHEAD_OF_A_GATHER * program.gathers);
    program.body.walk(&mut |_, stmt| has_loop |= matches!(stmt, lanes::Stmt::Loop { .. }));
    if has_loop { 0 } else { overhead.saturating_sub(program.body.work()) }
}

/// Why the scalar loop would be as fast, or why there is no sum.
fn unprofitable(program: &Program) -> Option<&'static str> {
    let (mut has_terms, mut has_depth) = (false, program.body.work() >= LEAST_WORK);
    program.body.walk(&mut |_, stmt| match stmt {
        lanes::Stmt::Term(_) => has_terms = true,
        lanes::Stmt::Loop { .. } | lanes::Stmt::Let(_, Op::Call(..)) => has_depth = true,
        _ => {}
    });
    match (has_terms, has_depth) {
        (false, _) => Some("a loop that adds to no total"),
        (_, false) => Some("short terms without loops or calls, which are faster where they are"),
        _ => None,
    }
}

/// Whether `body` can leave its own loop, which has this `label`.
fn breaks(body: &Block, label: Option<&syn::Label>) -> bool {
    struct Finder<'a>(Option<&'a syn::Label>, usize, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Break(jump) = expr {
                self.2 |= jump.label.as_ref().map_or(self.1 == 0, |to| self.0.is_some_and(|own| own.name == *to));
            }
            let depth = usize::from(matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)));
            self.1 += depth;
            crate::walk::visit::visit_expr(self, expr);
            self.1 -= depth;
        }
    }
    let mut finder = Finder(label, 0, false);
    finder.visit_block(body);
    finder.2
}
