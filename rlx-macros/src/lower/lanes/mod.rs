//! Lanes: a sum whose terms have loops or calls in them gets a second version, which runs sixteen terms at a time.
//!
//! That is tried first, and the scalar loop runs if it does not get through. Each function that it might call gets such a
//! version too. The runtime's `lanes` module has the machine.

mod builder;
mod calls;
mod confirmation;
mod items;
mod source;
mod translate;
mod values;

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, ExprForLoop, ExprMethodCall, Pat, Result, parse_quote};

use super::analysis::bare;
use super::{Binding, Lowerer, lower_kernel};
use crate::ir::lanes::{self, Input, Op, Program};
use crate::ir::{self, Callee, Lending, Place, Stmt, Ty, Var, intrinsic};
use crate::syntax::{Kind, Options, Signature, checkpoints, spell_out_consumers};
use crate::tokens::{for_each_ident, mentions};
use crate::walk::visit::Visit;
use confirmation::known_input;
use items::Items;
use source::{Source, is_plain, root};

/// The version for lanes of a function whose variables have been resolved.
pub(crate) fn callee(signature: &Signature, body: &Block) -> Result<lanes::Callee> {
    let lacks = |span, what: &str| Err(Error::new(span, what));
    let is_flat = |ty: &Ty| matches!(ty.element().unwrap_or(ty.peeled()), Ty::Real | Ty::Discrete);
    for param in &signature.params {
        let is_held = param.kind == Kind::Constant && !param.known.is_inert();
        let is_changed_number = param.is_mutable_reference() && param.known.element().is_none();
        if param.may_lend() && !(is_plain(&param.ty) && is_flat(&param.known)) || is_held || is_changed_number {
            return lacks(param.ty.span(), "a parameter of this type");
        }
    }
    if !is_plain(&signature.result) || signature.result.to_token_stream().to_string().contains('&') {
        return lacks(signature.result.span(), "a result of this type");
    }
    let mut code = body.clone();
    let slices = signature.params.iter().filter_map(|param| match (&param.pattern, &param.ty) {
        (Pat::Ident(name), syn::Type::Reference(it)) if matches!(*it.elem, syn::Type::Slice(_)) => {
            Some(name.ident.clone())
        }
        _ => None,
    });
    let source = Source::of(&mut code, (Some(&signature.result), slices.collect()), &|_| false, &|_| false)?;
    let params: Vec<TokenStream> = signature
        .params
        .iter()
        .map(|it| {
            let (pattern, ty) = (&it.pattern, &it.ty);
            quote!(#pattern: #ty)
        })
        .collect();
    let inputs: Vec<Input> = (signature.params.iter())
        .map(|param| Input {
            is_active: true,
            varies: false,
            is_written: param.is_mutable_reference(),
            is_foreign: !is_plain(&param.ty),
        })
        .collect();
    let (program, probes) = compile(&params, &signature.result, code, &source, &inputs)?;
    let result = &signature.result;
    let copy = |code| quote!(let _ = |#(#params),*| -> #result { __rt::diverge(); #code };);
    Ok(lanes::Callee { program, confirmation: source.confirmation((body.clone(), copy), &|_| false, &probes)? })
}

fn compile(
    params: &[TokenStream],
    result: &syn::Type,
    mut body: Block,
    source: &Source,
    inputs: &[Input],
) -> Result<(Program, calls::Probes)> {
    if is_conditional(&body) {
        return Err(Error::new(body.span(), "`#[cfg]`"));
    } else if checkpoints::has_marks(&body) {
        return Err(Error::new(body.span(), "a checkpointed loop"));
    }
    let constants = source.constants.iter().map(|(name, _)| name);
    let declared = parse_quote!(fn lanes(#(#params,)* #(#constants: Unknown),*) -> #result);
    let signature = Signature::read(&declared, &syn::Visibility::Inherited, &Options::default(), None, false)?;
    spell_out_consumers(&mut body, result);
    let (mut program, probes) = translate::translate(&lower_kernel(&signature, &body)?, source, inputs)?;
    let rule =
        |callee: &source::Callee| if let source::Callee::Annotated(rule) = callee { rule.clone() } else { quote!() };
    program.callees = source.callees.iter().map(rule).collect();
    Ok((program, probes))
}

fn is_conditional(body: &Block) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &syn::Attribute) {
            self.0 |= attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
        }
    }
    let mut finder = Finder(false);
    finder.visit_block(body);
    finder.0
}

/// A variable that a loop uses, or a path of fields from one.
struct Capture {
    place: Expr,
    is_scratch: bool,
    /// Whether its uses show that rustc knows its type, which lanes may then ask about.
    is_known: bool,
}

/// A loop that can try lanes.
pub(super) struct Sum {
    program: Rc<Program>,
    captures: Vec<Capture>,
    containers: Vec<Expr>,
    /// The number of items if all guesses hold and else zero, with the sites; and the closure that hands them over.
    count: TokenStream,
    feed: TokenStream,
    span: Span,
}

impl Lowerer {
    /// Lowers a `for` loop.
    pub(super) fn for_loop_in_lanes(&mut self, looped: &ExprForLoop) -> Var {
        let whole = Expr::ForLoop(looped.clone());
        let Some((sum, Some(total))) =
            self.plan(&whole, (&looped.pat, &looped.expr), looped.body.clone(), looped.label.as_ref())
        else {
            return self.for_loop(looped);
        };
        let scalar = self.without_lanes(|this| drop(this.for_loop(looped)));
        self.try_lanes(sum, &total, scalar);
        self.unit.clone()
    }

    /// The lanes for `items.map(closure).sum()`.
    pub(super) fn plan_sum(&mut self, call: &ExprMethodCall) -> Option<Sum> {
        let Expr::MethodCall(map) = bare(&call.receiver) else { return None };
        let (Some(Expr::Closure(closure)), true) =
            (map.args.first().map(bare), map.method == "map" && call.method == "sum")
        else {
            return None;
        };
        let (pattern, body) = (closure.inputs.first()?, &closure.body);
        let pattern = if let Pat::Type(typed) = pattern { &typed.pat } else { pattern };
        // As a block of the loop, its `return` would leave the function. What it has moved is gone.
        let is_plain = closure.capture.is_none() && !mentions(body, |word| word == "return");
        let term = format_ident!("{}", source::TERM);
        let sum = is_plain.then(|| {
            self.plan(&Expr::MethodCall(call.clone()), (pattern, &map.receiver), parse_quote!({ #term(#body); }), None)
        });
        sum.flatten().filter(|(_, total)| total.is_none()).map(|(sum, _)| sum)
    }

    /// The statements of `build`, in which no other loop gets lanes.
    pub(super) fn without_lanes(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = std::mem::replace(&mut self.has_lanes, true);
        let (stmts, ()) = self.nested(Vec::new(), build);
        self.has_lanes = outer;
        stmts
    }

    /// Notes the outcome for `explain`.
    fn plan(
        &mut self,
        whole: &Expr,
        header: (&Pat, &Expr),
        body: Block,
        label: Option<&syn::Label>,
    ) -> Option<(Sum, Option<Var>)> {
        if self.is_kernel() || self.has_lanes {
            return None;
        }
        let (planned, span) = (self.sum_in_lanes(whole, header, body, label), super::analysis::anchor(whole));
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
        let span = super::analysis::anchor(whole);
        let lacks = |span, what: &str| Err(Error::new(span, what));
        let mut items = Items::default();
        self.repeatable_items(iterator, &mut items)?;
        if self.reach(whole).escapes || mentions(pattern, |word| word == "mut") {
            return lacks(span, "a jump out of the loop, or an item that changes");
        }
        let (of_item, inside) = (declared(&parse_quote!({ let #pattern; })), declared(&body));
        let outer = |name: &Ident| match self.env.get(&name.to_string()) {
            Some(Binding::Var(var)) if !inside.contains(name) && !of_item.contains(name) => Some(var),
            _ => None,
        };
        let can_be_total = |name: &Ident| outer(name).is_some_and(|var| var.ty() == Ty::Real && var.inline.is_none());
        let mut code = body.clone();
        let source = Source::of(&mut code, (None, Vec::new()), &|name| !inside.contains(name), &can_be_total)?;
        let is_of_item = |place: &Expr| root(place).is_some_and(|name| of_item.contains(name));
        let (parts, captures): (Vec<_>, Vec<_>) = source.places.iter().partition(|(_, place)| is_of_item(place));

        let (mut params, mut inputs) = (Vec::new(), Vec::new());
        for (name, place) in captures.iter().chain(&parts) {
            let var = root(place).and_then(outer);
            if var.is_none() && !is_of_item(place) {
                return lacks(place.span(), "a closure or an iterator from outside");
            }
            let lends = var.is_some_and(|var| var.lending.get() != Lending::No || var.ty().is_mutable_reference());
            params.push(if lends { quote!(#name: &mut Unknown) } else { quote!(#name: Unknown) });
            let is_written =
                var.is_some_and(|var| matches!(bare(place), Expr::Path(_)) && self.is_scratch(var, place, whole));
            inputs.push(Input {
                is_active: var.is_some_and(|var| self.tracker.is_tracked(var)),
                varies: var.is_none(),
                is_written,
                is_foreign: false,
            });
        }
        // A `continue` has a loop to go on with. A `break` would end only that.
        if breaks(&body, label) {
            return lacks(span, "a `break`");
        }
        let code = if mentions(&body, |word| word == "continue") {
            parse_quote!({ #label for _ in 0..1 #code })
        } else {
            code
        };
        let (program, probes) = compile(&params, &parse_quote!(()), code, &source, &inputs)?;
        if let Some(reason) = unprofitable(&program) {
            return lacks(span, reason);
        }

        let copy = |code| quote!(use ::core::mem::drop as __term; #label for #pattern in #iterator #code);
        let lanes::Confirmation { sites, tests } =
            source.confirmation((body, copy), &|name| !inside.contains(name), &probes)?;
        let containers = items.confirmation();
        let count = quote!(::core::iter::Iterator::size_hint(&::core::iter::IntoIterator::into_iter(#iterator)).0);
        let count = quote!({ #sites (if #containers #(&& #tests)* { #count } else { 0 }, __sites) });
        let is_known = |position: usize, place: &Expr| {
            let is_record =
                root(place).and_then(outer).is_some_and(|var| var.is_record.get() || var.ty().element().is_some());
            let var_is_number = matches!(
                program.kind_of_input(position),
                lanes::Kind::Real | lanes::Kind::Integer | lanes::Kind::Truth
            );
            !var_is_number && (is_record || matches!(bare(place), Expr::Field(_)) || program.is_taken_apart(position))
        };
        let parts =
            (captures.len()..).zip(&parts).map(|(position, (_, place))| input(place, is_known(position, place)));
        let feed = quote!(|__feed| for #pattern in #iterator { if !__feed.item([#(#parts),*]) { break; } });
        let captures = captures.iter().enumerate().map(|(position, (_, place))| Capture {
            place: place.clone(),
            is_scratch: program.inputs[position].is_written,
            is_known: is_known(position, place),
        });
        let captures = captures.collect();
        let containers = items.containers.into_iter().cloned().collect();
        let total = source.total.as_ref().and_then(outer).cloned();
        Ok((Sum { program: Rc::new(program), captures, containers, count, feed, span }, total))
    }

    /// Whether the buffer `var` is made for this one run of `looped`, so that nothing else sees what is left in it.
    fn is_scratch(&self, var: &Var, name: &Expr, looped: &Expr) -> bool {
        let (name, mut inside) = (name.to_token_stream().to_string(), 0);
        for_each_ident(quote!(#looped), &mut |word| inside += usize::from(word == &name));
        matches!(var.ty(), Ty::Vec(_) | Ty::Array(_))
            && !var.ty().can_lend()
            && self.surroundings.survey.uses(&name) == Some(inside)
            && self.surroundings.depth == 0
            && self.outside_repetition <= var.id
    }

    /// Has the lanes add their terms to `total`, and runs the `scalar` loop if they do not.
    pub(super) fn try_lanes(&mut self, sum: Sum, total: &Var, scalar: Vec<Stmt>) {
        let Sum { program, captures, containers, count, feed, span } = sum;
        if total.ty() != Ty::Real || !self.tracker.is_tracked(total) {
            return self.out.extend(scalar);
        }
        let start = self.constant(self.substitute(&count), Ty::Inert, span);
        let count = self.constant(quote!(#start.0), Ty::Discrete, span);
        let roles: Vec<TokenStream> = containers.iter().map(|container| self.role(container, false, &count)).collect();
        let inputs = captures.iter().map(|Capture { place, is_scratch, is_known }| {
            let role = if *is_scratch { quote!(0) } else { self.role(place, *is_known, &count) };
            let input = input(self.place_code(place), *is_known);
            quote!((#input, #role, #is_scratch))
        });
        let inputs: Vec<_> = inputs.collect();
        let code = [
            quote!((__rt::lanes::Input::of(&raw const #total), if true #(&& #roles == 0)* { #count } else { 0 }, #start.1)),
            quote!([#(#inputs),*]),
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
        };
        self.either(quote!(#outcome.is_done()), attach, |this| this.out.extend(scalar));
    }

    /// A borrow of `place`, if a derivative may reach that.
    fn lent_if_tracked(&mut self, place: &Expr, span: Span) -> Option<Var> {
        (!self.stays(place, super::Want::Value)).then(|| {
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

fn input(place: impl ToTokens, is_known: bool) -> TokenStream {
    if is_known { known_input(place) } else { quote!(__rt::lanes::Input::of(&raw const #place)) }
}

/// Why the scalar loop would be as fast, or why there is no sum.
fn unprofitable(program: &Program) -> Option<&'static str> {
    let (mut has_terms, mut has_depth) = (false, false);
    program.body.walk(&mut |_, stmt| match stmt {
        lanes::Stmt::Term(_) => has_terms = true,
        lanes::Stmt::Loop { .. } | lanes::Stmt::Let(_, Op::Call(..) | Op::Method(..)) => has_depth = true,
        _ => {}
    });
    match (has_terms, has_depth) {
        (false, _) => Some("a loop that adds to no total"),
        (_, false) => Some("terms without loops or calls, which are vectorised where they are"),
        _ => None,
    }
}

/// The variables that `code` binds.
fn declared(code: &Block) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.clone());
            crate::walk::visit::visit_pat_ident(self, binding);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_block(code);
    names.0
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
