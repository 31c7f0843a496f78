//! The iterators whose items lanes take. They have to be such that running them once more shows nowhere.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Expr, Member, Pat, Result};

use super::source::root;
use crate::ir::Ty;
use crate::lower::Lowerer;
use crate::lower::analysis::{bare, names};
use crate::walk::visit_mut::{self, VisitMut};

#[derive(Default)]
pub(super) struct Items<'a> {
    /// The containers that they come from, and the others whose methods are called.
    containers: Vec<&'a Expr>,
    /// The iterators whose items are cloned.
    cloned: Vec<&'a Expr>,
}

/// What an item is made of.
pub(super) enum Origin<'a> {
    Count,
    /// An element of a container, or a part of it if `is_slice`.
    Container {
        place: &'a Expr,
        is_slice: bool,
    },
    Pair(Box<[Origin<'a>; 2]>),
}

impl Items<'_> {
    /// Tests that all containers are of std, and that no clone does anything.
    pub(super) fn confirmation(&self) -> TokenStream {
        let Self { containers: all, cloned } = self;
        quote!(true #(&& __rt::inspected(__rt::inspected(&#all).strip().strip().elements()).count().is_some())* #(&& { use __rt::lanes::NoCopies as _; __rt::lanes::Clones(&#cloned).are_copies() })*)
    }
}

impl<'a> Origin<'a> {
    /// That of `place`, a path of fields from a variable that `pattern` binds, and whether that is all of it.
    pub(super) fn of(&self, pattern: &Pat, place: &Expr) -> Option<(&Origin<'a>, bool)> {
        let (whole, is_whole) = match (bare(place), pattern, self) {
            (Expr::Field(field), ..) => {
                return match (self.of(pattern, &field.base)?.0, &field.member) {
                    (Origin::Pair(sides), Member::Unnamed(side)) => Some((sides.get(side.index as usize)?, true)),
                    (whole, _) => Some((whole, false)),
                };
            }
            (_, Pat::Paren(inner), _) => return self.of(&inner.pat, place),
            (_, Pat::Tuple(tuple), Origin::Pair(sides)) if tuple.elems.len() == 2 => {
                return sides.iter().zip(&tuple.elems).find_map(|(side, pattern)| side.of(pattern, place));
            }
            (_, Pat::Ident(name), _) => (self, crate::syntax::is_only_name(name)),
            (_, Pat::Reference(inner), _) => (self, matches!(unwrapped(&inner.pat), Pat::Ident(_))),
            _ => (self, false),
        };
        let is_bound =
            root(place).is_some_and(|name| super::declared(&syn::parse_quote!({ let #pattern; })).contains(name));
        Some((whole, is_whole)).filter(|_| is_bound && (is_whole || !matches!(whole, Origin::Pair(_))))
    }
}

fn unwrapped(pattern: &Pat) -> &Pat {
    if let Pat::Paren(inner) = pattern { unwrapped(&inner.pat) } else { pattern }
}

/// The header of a loop over the same items, in which each variable refers to its part instead of copying it.
pub(super) fn by_reference(pattern: &Pat, items: &Expr) -> TokenStream {
    struct Borrower;
    impl VisitMut for Borrower {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            while let Pat::Reference(reference) = pattern {
                *pattern = (*reference.pat).clone();
            }
            visit_mut::visit_pat_mut(self, pattern);
        }

        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
            if let Expr::MethodCall(call) = expr
                && (call.method == "copied" || call.method == "cloned")
            {
                *expr = (*call.receiver).clone();
            }
        }
    }
    let (mut pattern, mut items) = (pattern.clone(), items.clone());
    Borrower.visit_pat_mut(&mut pattern);
    Borrower.visit_expr_mut(&mut items);
    quote!(for #pattern in #items)
}

/// The variable or the field that `place` is, or is a range of.
fn container<'a>(place: &'a Expr, found: &mut Items<'a>) -> Option<&'a Expr> {
    match bare(place) {
        Expr::Index(part) if let Expr::Range(range) = bare(&part.index) => {
            let ends = [&range.start, &range.end];
            container(&part.expr, found).filter(|_| ends.into_iter().flatten().all(|end| is_count(end, found)))
        }
        whole => root(whole).and(Some(whole)).inspect(|whole| found.containers.push(whole)),
    }
}

impl Lowerer {
    pub(super) fn repeatable_items<'a>(&self, items: &'a Expr, found: &mut Items<'a>) -> Result<Origin<'a>> {
        let of = |place: &'a Expr, is_slice, found: &mut Items<'a>| {
            container(place, found).map(|place| Origin::Container { place, is_slice })
        };
        let origin = match bare(items) {
            Expr::Range(range) => {
                let ends = [&range.start, &range.end];
                ends.iter().all(|end| end.as_ref().is_some_and(|it| is_count(it, found))).then_some(Origin::Count)
            }
            Expr::Reference(it) if it.mutability.is_none() => of(&it.expr, false, found),
            Expr::MethodCall(call) => match (&*call.method.to_string(), &call.args.iter().collect::<Vec<_>>()[..]) {
                ("zip", [other]) => {
                    let sides = [self.repeatable_items(&call.receiver, found)?, self.repeatable_items(other, found)?];
                    Some(Origin::Pair(Box::new(sides)))
                }
                (name, args) if !args.iter().all(|arg| is_count(arg, found)) || name == "zip" => None,
                (name @ ("iter" | "chunks" | "chunks_exact" | "windows"), _) => {
                    of(&call.receiver, name != "iter", found)
                }
                ("enumerate", _) => {
                    Some(Origin::Pair(Box::new([Origin::Count, self.repeatable_items(&call.receiver, found)?])))
                }
                ("cloned", _) => {
                    found.cloned.push(&call.receiver);
                    Some(self.repeatable_items(&call.receiver, found)?)
                }
                ("copied" | "into_iter" | "rev" | "skip" | "take" | "step_by", _) => {
                    Some(self.repeatable_items(&call.receiver, found)?)
                }
                _ => None,
            },
            other if self.variable(other).is_some_and(|var| matches!(var.ty(), Ty::Ref { mutable: false, .. })) => {
                of(other, false, found)
            }
            _ => None,
        };
        origin.ok_or_else(|| Error::new(items.span(), "items from anything but ranges and borrowed slices"))
    }
}

fn is_count<'a>(count: &'a Expr, found: &mut Items<'a>) -> bool {
    match bare(count) {
        Expr::Lit(_) => true,
        Expr::Path(path) if root(count).is_none() => !names::last(&path.path).contains(char::is_lowercase),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => root(&it.expr).is_some(),
        Expr::Cast(it) => is_count(&it.expr, found),
        Expr::Binary(it) => {
            matches!(crate::lower::analysis::operation(&it.op), crate::lower::analysis::Operation::Arithmetic(_))
                && is_count(&it.left, found)
                && is_count(&it.right, found)
        }
        Expr::MethodCall(it) if it.method == "len" && it.args.is_empty() => container(&it.receiver, found).is_some(),
        Expr::MethodCall(it) if names::is_in("min max saturating_sub", &it.method.to_string()) => {
            // A variable may be of a type with its own such method.
            root(&it.receiver).is_none()
                && is_count(&it.receiver, found)
                && it.args.iter().all(|it| is_count(it, found))
        }
        other => root(other).is_some(),
    }
}
