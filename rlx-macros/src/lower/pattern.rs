//! Patterns. Rust does the matching; this finds the place that each variable comes from.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Member, Pat, PatIdent, Token, Type, parse_quote};

use super::analysis::names;
use super::kernels::{is_unit_variant, is_variant, literal};
use super::{Lowerer, Want};
use crate::ir::{self, Op, Place, Step, Subscript, Ty, Var};
use crate::names::{field_key, key, quote_at};
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

/// How a variable without `ref` is bound.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Move,
    Ref {
        mutable: bool,
    },
    /// It depends on types that are not known.
    Unknown,
}

/// A pattern whose variables have been made, and can be defined once it has matched.
pub(super) struct Matched {
    pub(super) code: TokenStream,
    /// Whether it matches, for a kernel.
    pub(super) test: ir::Expr,
    variables: Vec<(PatIdent, Var, Op)>,
    /// Those that come from the payload of an `Err`.
    errors: Vec<Var>,
}

/// What the parts of a pattern bind, and what they test, in order.
#[derive(Default)]
struct Found {
    variables: Vec<(PatIdent, Var, Op)>,
    tests: Vec<ir::Expr>,
}

/// `tests` joined by `&&` or `||`.
fn joined(symbol: &'static str, tests: impl IntoIterator<Item = ir::Expr>) -> ir::Expr {
    tests.into_iter().fold((symbol == "&&").into(), |all, test| ir::Expr::binary(symbol, all, test))
}

impl Lowerer {
    /// The place that a pattern is matched against.
    pub(super) fn subject(&mut self, expr: &Expr) -> Place {
        if self.is_place(expr) || !self.stays(expr, Want::Value) {
            return self.place(expr);
        }
        let var = self.standing_for(self.spell(expr), self.infer(expr), expr.span());
        self.describe_opaque(&var, expr);
        Place::whole(&var)
    }

    /// `let pattern = subject;`
    pub(super) fn destructure(&mut self, pattern: &Pat, subject: Place) {
        self.destructure_or(pattern, subject, TokenStream::new());
    }

    fn destructure_or(&mut self, pattern: &Pat, subject: Place, otherwise: TokenStream) {
        let matched = self.matched(pattern, &subject);
        let pattern = &matched.code;
        self.confirm(quote!(let #pattern = (#subject) #otherwise;));
        self.enter_match(matched);
    }

    pub(super) fn let_else(&mut self, pattern: &Pat, annotation: Option<&Type>, init: &Expr, otherwise: &Expr) {
        let stays = self.stays(otherwise, Want::Nothing);
        let subject = match annotation {
            None if stays => self.subject(init),
            None => self.place(init),
            Some(_) => {
                let value = self.value(init);
                Place::whole(&self.annotated(value, annotation))
            }
        };
        if stays {
            let otherwise = self.substitute(otherwise);
            return self.destructure_or(pattern, subject, quote!(else { #otherwise }));
        }
        let mut test = pattern.clone();
        Unbind.visit_pat_mut(&mut test);
        let failed = self.arm(quote!(_), |this| drop(this.expr(otherwise, Want::Nothing)));
        let test = self.matched(&test, &subject);
        let arms = vec![self.arm(self.meaning(test.test, test.code), |_| {}), failed];
        self.branch(ir::Expr::from(subject.clone()), arms);
        self.destructure_or(pattern, subject, quote!(else { ::core::unreachable!() }));
    }

    /// Makes the variables of `pattern`, and lets their names refer to them.
    pub(super) fn matched(&mut self, pattern: &Pat, subject: &Place) -> Matched {
        let mut found = Found::default();
        self.walk(pattern, subject.clone(), Mode::Move, &mut found);
        let Found { variables, tests } = found;
        for (binding, var, _) in &variables {
            self.bind(binding.ident.to_string(), super::Binding::Var(var.clone()));
        }
        let mut payloads = ErrorPayloads(TokenStream::new());
        payloads.visit_pat_mut(&mut pattern.clone());
        let errors = variables.iter().filter(|(binding, ..)| mentions(&payloads.0, |name| *name == binding.ident));
        let errors = errors.map(|(_, var, _)| var.clone()).collect();
        Matched { code: self.substitute(pattern), test: joined("&&", tests), errors, variables }
    }

    /// Defines the variables of a pattern that has matched.
    pub(super) fn enter_match(&mut self, matched: Matched) {
        for (binding, var, op) in matched.variables {
            let (Op::Read(place) | Op::Borrow(place) | Op::Bind(place)) = &op else { continue };
            // It may be a `&mut`, which a method call borrows mutably. A pattern cannot always say `mut`.
            if var.ty() == Ty::Unknown {
                self.confirm(quote!(let mut #var = #var;));
            }
            var.is_traced.set(place.root.inline.is_some() && place.root.is_traced.get());
            if matched.errors.contains(&var) {
                if self.tracker.is_tracked(&place.root) && self.surroundings.survey.computes_with(&binding.ident) {
                    self.confirm(quote_at!(var.span()=> __rt::harmless(&#var);));
                }
                self.define_bound(&var, Op::Constant);
            } else {
                self.define_bound(&var, op);
            }
            self.publish(&binding, &var, false);
        }
    }

    /// `pattern` as several without `|` between variables, since each alternative takes them from other places.
    pub(super) fn alternatives(&self, pattern: &Pat, subject: &Place) -> Vec<Pat> {
        if self.tracker.is_tracked(&subject.root) { alternatives(pattern, binds) } else { vec![pattern.clone()] }
    }

    fn walk(&mut self, pattern: &Pat, place: Place, mode: Mode, found: &mut Found) {
        match pattern {
            Pat::Ident(binding) if is_variable(binding) => {
                let by_ref = binding.by_ref.map(|_| Mode::Ref { mutable: binding.mutability.is_some() });
                let (ty, op) = match by_ref.unwrap_or(mode) {
                    Mode::Move => (place.ty.clone(), Op::Read(place.clone())),
                    Mode::Ref { mutable } if binding.mutability.is_none() || by_ref.is_some() => {
                        (place.ty.clone().reference(mutable), Op::Borrow(place.clone()))
                    }
                    _ => (Ty::Unknown, Op::Bind(place.clone())),
                };
                found.variables.push((binding.clone(), self.variable_for(binding, ty, None), op));
                binding.subpat.iter().for_each(|(_, inner)| self.walk(inner, place.clone(), mode, found));
            }
            Pat::Paren(inner) => self.walk(&inner.pat, place, mode, found),
            Pat::Type(typed) => self.walk(&typed.pat, place, mode, found),
            Pat::Reference(reference) => self.walk(&reference.pat, place.dereferenced(), Mode::Move, found),
            Pat::Or(cases) => {
                if self.tracker.is_tracked(&place.root) && binds(pattern) {
                    self.refuse(
                        pattern.span(),
                        "#[differentiate] supports `|` between variables only in `match` and `if let`",
                    );
                }
                let mut cases: Vec<Found> = (cases.cases.iter())
                    .take(if self.is_kernel() { usize::MAX } else { 1 })
                    .map(|case| {
                        let mut own = Found::default();
                        self.walk(case, place.clone(), mode, &mut own);
                        own
                    })
                    .collect();
                found.variables.extend(cases.first_mut().into_iter().flat_map(|first| first.variables.drain(..)));
                found.tests.push(joined("||", cases.into_iter().map(|case| joined("&&", case.tests))));
            }
            Pat::Tuple(tuple) => self.walk_positions(&tuple.elems, 0, place, mode, found),
            Pat::TupleStruct(variant) => {
                found.tests.push(is_variant(place.clone(), &names::last(&variant.path)));
                self.walk_positions(&variant.elems, key(&names::last(&variant.path)), place, mode, found)
            }
            Pat::Struct(record) => {
                found.tests.push(is_variant(place.clone(), &names::last(&record.path)));
                let (whole, mode) = adjusted(place, mode);
                for field in &record.fields {
                    let step = Step::field(key(&names::last(&record.path)), field_key(&field.member));
                    self.walk(&field.pat, whole.clone().then(step, Ty::Unknown), mode, found);
                }
            }
            Pat::Slice(slice) => self.walk_elements(&slice.elems, place, mode, found),
            Pat::Macro(_) if self.tracker.is_tracked(&place.root) => {
                self.refuse(pattern.span(), "#[differentiate] cannot see into this macro: write the pattern out");
            }
            Pat::Wild(_) | Pat::Rest(_) => {}
            _ if self.is_kernel() => {
                found.tests.push(comparison(pattern, place).unwrap_or_else(|| self.opaque(quote!(#pattern))));
            }
            _ => {}
        }
    }

    fn walk_positions(
        &mut self,
        parts: &Punctuated<Pat, Token![,]>,
        variant: u64,
        place: Place,
        mode: Mode,
        found: &mut Found,
    ) {
        let (whole, mode) = adjusted(place, mode);
        let rest = parts.iter().position(|part| matches!(part, Pat::Rest(_)));
        let is_kernel = self.is_kernel();
        let matters = |part: &Pat| binds(part) || is_kernel && !matches!(part, Pat::Wild(_) | Pat::Rest(_));
        for (written, part) in parts.iter().enumerate().filter(|(_, part)| matters(part)) {
            let position = match &whole.ty {
                _ if rest.is_none_or(|rest| written < rest) => written,
                Ty::Tuple(types) => (types.len() + written).saturating_sub(parts.len()),
                _ => {
                    if self.tracker.is_tracked(&whole.root) {
                        self.refuse(part.span(), "#[differentiate] cannot count the fields before this one: write `_` for each instead of `..`");
                    }
                    written
                }
            };
            let ty = match &whole.ty {
                Ty::Fallible(payload) if variant != key("Err") => (**payload).clone(),
                other => other.field(&Member::from(position)),
            };
            self.walk(part, whole.clone().then(Step::field(variant, position as u64), ty), mode, found);
        }
    }

    fn walk_elements(&mut self, parts: &Punctuated<Pat, Token![,]>, place: Place, mode: Mode, found: &mut Found) {
        let (whole, mode) = adjusted(place, mode);
        let is_rest = |part: &Pat| match part {
            Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
            other => matches!(other, Pat::Rest(_)),
        };
        let (rest, element) = (parts.iter().position(is_rest), whole.ty.element().cloned().unwrap_or_default());
        let (len, named) = (ir::Expr::Len(Box::new(whole.clone())), parts.len() - usize::from(rest.is_some()));
        found.tests.push(ir::Expr::binary(if rest.is_some() { ">=" } else { "==" }, len, named));
        for (position, part) in parts.iter().enumerate() {
            let remaining = parts.len() - position;
            let (index, ty, mode) = match rest {
                Some(rest) if position == rest => {
                    (Subscript::Between(position, remaining - 1), Ty::Unknown, Mode::Unknown)
                }
                Some(rest) if position > rest => (Subscript::FromEnd(remaining), element.clone(), mode),
                _ => {
                    (Subscript::Position(self.vars.inline(position, Ty::Discrete, part.span())), element.clone(), mode)
                }
            };
            let place = whole.clone().indexed(index, None, None, ty);
            self.walk(part, place, mode, found);
        }
    }
}

/// Whether `place` matches `pattern`, if that is a literal, a range of them, or a variant of std's without fields.
fn comparison(pattern: &Pat, place: Place) -> Option<ir::Expr> {
    let compare = |symbol, bound: &Expr| Some(ir::Expr::binary(symbol, place.clone(), literal(bound)?));
    let name = match pattern {
        Pat::Lit(value) => return compare("==", &Expr::Lit(value.clone())),
        Pat::Range(range) => {
            let below = if matches!(range.limits, syn::RangeLimits::Closed(_)) { "<=" } else { "<" };
            let bounds = [(">=", &range.start), (below, &range.end)];
            let tests = bounds.into_iter().filter_map(|(symbol, bound)| Some(compare(symbol, bound.as_ref()?)));
            return Some(joined("&&", tests.collect::<Option<Vec<_>>>()?));
        }
        Pat::Path(variant) => names::last(&variant.path),
        Pat::Ident(variant) => variant.ident.to_string(),
        _ => return None,
    };
    is_unit_variant(&name).then(|| is_variant(place, &name))
}

/// `pattern` as several without any `|`, in the order in which Rust tries them.
pub(super) fn every_alternative(pattern: &Pat) -> Vec<Pat> {
    alternatives(pattern, |_| true)
}

/// `pattern` as several, without the `|` patterns that it `splits`.
fn alternatives(pattern: &Pat, splits: fn(&Pat) -> bool) -> Vec<Pat> {
    let mut expanded = Vec::new();
    for case in 0.. {
        let (mut chosen, mut choose) = (pattern.clone(), Choose { case, splits, of: None });
        choose.visit_pat_mut(&mut chosen);
        match choose.of {
            None => return vec![chosen],
            // Cases that bind different names are not Rust. They stay together, and are refused.
            Some(cases) if case < cases && bound_names(&chosen) != bound_names(pattern) => {
                return vec![pattern.clone()];
            }
            Some(cases) if case < cases => expanded.extend(alternatives(&chosen, splits)),
            Some(_) => break,
        }
    }
    expanded
}

/// Follows the references before a pattern that is not one, as Rust's default binding modes do.
fn adjusted(mut place: Place, mut mode: Mode) -> (Place, Mode) {
    while let Ty::Ref { mutable, to } = place.ty.clone() {
        mode = match mode {
            Mode::Ref { mutable: false } | Mode::Unknown => mode,
            _ => Mode::Ref { mutable },
        };
        place = place.then(Step::Deref { is_written: false }, *to);
    }
    let may_hide_reference = place.ty == Ty::Unknown && mode != Mode::Ref { mutable: false };
    (place, if may_hide_reference { Mode::Unknown } else { mode })
}

/// A constant or a variant parses as a variable wherever code has been tokens again, as in a macro's arguments.
fn is_variable(binding: &PatIdent) -> bool {
    crate::syntax::is_resolved(&binding.ident) || !binding.ident.to_string().starts_with(char::is_uppercase)
}

fn binds(pattern: &Pat) -> bool {
    let mut without = pattern.clone();
    Unbind.visit_pat_mut(&mut without);
    !crate::tokens::is_same(&without, pattern)
}

fn bound_names(pattern: &Pat) -> BTreeSet<String> {
    struct Names(BTreeSet<String>);

    impl VisitMut for Names {
        fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
            self.0.extend(is_variable(binding).then(|| binding.ident.to_string()));
            visit_mut::visit_pat_ident_mut(self, binding);
        }
    }

    let mut names = Names(BTreeSet::new());
    names.visit_pat_mut(&mut pattern.clone());
    names.0
}

/// Removes the variables from a pattern.
struct Unbind;

impl VisitMut for Unbind {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        while let Pat::Ident(binding) = pattern
            && is_variable(binding)
        {
            *pattern = binding.subpat.take().map_or_else(|| parse_quote!(_), |(_, inner)| *inner);
        }
        visit_mut::visit_pat_mut(self, pattern);
    }
}

/// Replaces the first `|` that it `splits` by one of its cases.
struct Choose {
    case: usize,
    splits: fn(&Pat) -> bool,
    /// How many cases it has.
    of: Option<usize>,
}

impl VisitMut for Choose {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match &*pattern {
            _ if self.of.is_some() => {}
            Pat::Or(or) if (self.splits)(pattern) => {
                self.of = Some(or.cases.len());
                *pattern = or.cases.get(self.case).cloned().unwrap_or_else(|| parse_quote!(_));
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }
}

/// Collects the patterns inside `Err(..)`.
struct ErrorPayloads(TokenStream);

impl VisitMut for ErrorPayloads {
    fn visit_pat_tuple_struct_mut(&mut self, variant: &mut syn::PatTupleStruct) {
        if names::is_prelude_variant(&variant.path, "Err") {
            quote::ToTokens::to_tokens(&variant.elems, &mut self.0);
        }
        visit_mut::visit_pat_tuple_struct_mut(self, variant);
    }
}
