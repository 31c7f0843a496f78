//! Prepares the user's code for lanes.
//!
//! Lanes have one type of real and one of integer, so code that names another is refused. Constants, and the fields of
//! what comes from outside, become parameters.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Block, Error, Expr, Item, Lit, Local, Pat, Result, Stmt, Type, parse_quote};

use super::calls::{IN_PLACE, OTHERS};
use super::confirmation::{Borrowed, borrowed_method};
use crate::lower::analysis::{anchor, bare, names};
use crate::lower::call::owner;
use crate::names::{real_operands, rule_by_name};
use crate::syntax::{MacroArgs, assertions, is_resolved};
use crate::tokens::{is_same, mentions};
use crate::walk::visit_mut::{self, VisitMut};

/// The functions that stand for a term of the sum, for `vec![value; len]`, and with their numbers for a callee and
/// the site of a method or a field.
pub(super) const TERM: &str = "__term";
pub(super) const FILLED: &str = "__filled";
pub(super) const CALLEE: &str = "__callee";

pub(super) const METHOD: &str = "__method";
pub(super) const FIELD: &str = "__field";

const TYPES: &str = "f64 usize isize u32 i32 u64 i64 bool Vec mut _";

#[derive(Default)]
pub(super) struct Source {
    /// The variable that terms are added to.
    pub(super) total: Option<Ident>,
    /// Each variable from outside, or path of fields from one, with the name that stands for it.
    pub(super) places: Vec<(Ident, Expr)>,
    pub(super) constants: Vec<(Ident, TokenStream)>,
    /// For each call of a function: its rule, or else the test that it is std's.
    pub(super) callees: Vec<Callee>,
    /// For each field and method of an object, whether it is a method.
    pub(super) sites: Vec<bool>,
    /// Tests for the macros that are taken for std's.
    pub(super) macros: TokenStream,
    /// The variables that are declared as slices.
    pub(super) slices: Vec<Ident>,
    /// How many calls of slices' methods are made on anything else, apart from those for a length.
    pub(super) borrowed_methods: usize,
}

pub(super) enum Callee {
    Annotated(TokenStream),
    Standard(TokenStream),
}

/// Whether `ty` is made of the types that lanes have.
pub(super) fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Reference(it) => is_plain(&it.elem),
        Type::Array(it) => is_plain(&it.elem),
        Type::Tuple(it) => it.elems.iter().all(is_plain),
        other => !mentions(other, |word| !TYPES.split(' ').any(|known| word == known)),
    }
}

/// The variable that a path of fields starts at.
pub(super) fn root(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Field(field) => root(&field.base),
        Expr::Path(path) => path.path.get_ident().filter(|name| is_resolved(name)),
        _ => None,
    }
}

impl Source {
    /// Rewrites `body`. Its variables from outside pass `is_outside`, and those that may be a total `can_be_total`.
    /// `result` is the type of its last expression, and `slices` are the variables that are declared as such.
    pub(super) fn of(
        body: &mut Block,
        (result, slices): (Option<&Type>, Vec<Ident>),
        is_outside: &dyn Fn(&Ident) -> bool,
        can_be_total: &dyn Fn(&Ident) -> bool,
    ) -> Result<Source> {
        if let (Some(Stmt::Expr(tail, None)), Some(ty)) = (body.stmts.last_mut(), result) {
            give_length(tail, ty);
        }
        let mut rewriter =
            Rewriter { source: Source { slices, ..Source::default() }, is_outside, can_be_total, error: None };
        rewriter.visit_block_mut(body);
        let Rewriter { source, error, .. } = rewriter;
        let is_read = |total: &&Ident| source.places.iter().any(|(_, place)| root(place) == Some(total));
        let read = source.total.as_ref().filter(is_read).map(|total| Error::new(total.span(), "a total that is read"));
        error.or(read).map_or(Ok(source), Err)
    }
}

/// Whether `expr` is a field or a method of an object.
pub(super) fn has_site(expr: &Expr, is_outside: &dyn Fn(&Ident) -> bool) -> bool {
    match expr {
        Expr::Field(field) => matches!(field.member, syn::Member::Named(_)) && !root(expr).is_some_and(is_outside),
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            let is_of_iterator = names::is_source(&name) || names::is_adaptor(&name) || names::is_consumer(&name);
            let is_known = is_of_iterator
                || real_operands(&name).is_some()
                || IN_PLACE.contains(&&*name)
                || names::is_in(OTHERS, &name);
            !is_known
                && call.turbofish.is_none()
                && matches!(bare(&call.receiver), Expr::Path(_) | Expr::Field(_) | Expr::Index(_))
        }
        _ => false,
    }
}

fn is_standard(callee: &syn::ExprPath) -> Option<TokenStream> {
    let words: Vec<String> = callee.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    match words.iter().map(|word| &**word).collect::<Vec<_>>()[..] {
        [.., "Vec", "new"] => Some(quote!(__rt::Vec::<f64>::new)),
        [.., "Vec", "with_capacity"] => Some(quote!(__rt::Vec::<f64>::with_capacity)),
        [.., "from_fn"] => Some(quote!(::core::array::from_fn::<f64, 0, fn(usize) -> f64>)),
        _ => None,
    }
}

/// The function that `expr` calls, if rustc has to tell which it is.
pub(super) fn callee(expr: &Expr) -> Option<&syn::ExprPath> {
    let Expr::Call(syn::ExprCall { func, .. }) = expr else { return None };
    let Expr::Path(callee) = bare(func) else { return None };
    let is_plain = callee
        .path
        .segments
        .iter()
        .all(|segment| segment.arguments.is_none() && !segment.ident.to_string().starts_with("__"));
    let is_function =
        owner(callee).is_none() && !names::is_capitalised(&names::last(&callee.path)) && root(func).is_none();
    (is_plain && is_function || is_standard(callee).is_some()).then_some(callee)
}

/// Lets `array::from_fn` know the length that its type has.
fn give_length(expr: &mut Expr, ty: &Type) {
    let is_from_fn = callee(expr).is_some_and(|callee| names::last(&callee.path) == "from_fn");
    if let (true, Expr::Call(call), Type::Array(syn::TypeArray { len, .. })) = (is_from_fn, expr, ty) {
        call.args.push(len.clone());
    }
}

struct Rewriter<'a> {
    source: Source,
    is_outside: &'a dyn Fn(&Ident) -> bool,
    can_be_total: &'a dyn Fn(&Ident) -> bool,
    error: Option<Error>,
}

/// The name that stands for `value` in `list`.
fn named<T: ToTokens>(list: &mut Vec<(Ident, T)>, stem: &str, value: T, span: Span) -> Expr {
    let position = list.iter().position(|(_, known)| is_same(known, &value)).unwrap_or_else(|| {
        list.push((format_ident!("{stem}{}__0", list.len(), span = span), value));
        list.len() - 1
    });
    let mut name = list[position].0.clone();
    name.set_span(span);
    parse_quote!(#name)
}

impl Rewriter<'_> {
    fn lacks(&mut self, span: Span, what: &str) {
        self.error.get_or_insert_with(|| Error::new(span, what));
    }

    /// The term, if `expr` adds one to the total.
    fn term(&mut self, expr: &Expr) -> Option<Expr> {
        let (total, op, term) = match expr {
            Expr::Binary(it) if matches!(it.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)) => {
                (&it.left, it.op, &it.right)
            }
            Expr::Assign(it)
                if let Expr::Binary(sum) = bare(&it.right)
                    && matches!(sum.op, BinOp::Add(_) | BinOp::Sub(_))
                    && is_same(&sum.left, &it.left) =>
            {
                (&it.left, sum.op, &sum.right)
            }
            _ => return None,
        };
        let total = root(total).filter(|name| matches!(bare(total), Expr::Path(_)) && (self.can_be_total)(name))?;
        (self.source.total.get_or_insert_with(|| total.clone()) == total).then_some(())?;
        let (function, sign) =
            (format_ident!("{TERM}"), matches!(op, BinOp::SubAssign(_) | BinOp::Sub(_)).then(|| quote!(-)));
        Some(parse_quote!(#function(#sign(#term))))
    }

    fn call(&mut self, callee: &syn::ExprPath, args: Vec<&Expr>) -> Option<Expr> {
        let (position, span, filled) =
            (self.source.callees.len(), callee.path.segments.last().span(), format_ident!("{FILLED}"));
        let Some(standard) = is_standard(callee) else {
            let rule = rule_by_name(&callee.path, None, span);
            self.source.callees.push(Callee::Annotated(quote!({ use __rt::lanes::NoLanes as _; (#rule).in_lanes() })));
            let name = format_ident!("{CALLEE}{position}", span = span);
            return Some(parse_quote!(#name(#(#args),*)));
        };
        self.source.callees.push(Callee::Standard(standard));
        match (&*names::last(&callee.path), &args[..]) {
            ("from_fn", [function, len]) => Some(parse_quote!((0..#len).map(#function).collect::<Vec<_>>())),
            ("from_fn", _) => None,
            _ => Some(parse_quote!(#filled(0.0, { #(let _ = #args;)* 0 }))),
        }
    }

    /// What stands for `expr`, if that is anything else, and whether it has yet to be rewritten.
    fn replacement(&mut self, expr: &Expr) -> Option<(Expr, bool)> {
        let (span, filled) = (anchor(expr), format_ident!("{FILLED}"));
        if let Some(term) = self.term(expr) {
            return Some((term, true));
        } else if let (Some(path), Expr::Call(call)) = (callee(expr), expr) {
            let call = self.call(path, call.args.iter().collect());
            call.is_none().then(|| self.lacks(span, "`from_fn` whose length is not written beside it"));
            return call.map(|call| (call, true));
        }
        if has_site(expr, self.is_outside) {
            let position = self.source.sites.len();
            let name = |stem| format_ident!("{stem}{position}", span = span);
            self.source.sites.push(matches!(expr, Expr::MethodCall(_)));
            let (field, method) = (name(FIELD), name(METHOD));
            match expr {
                Expr::Field(syn::ExprField { base, .. }) => return Some((parse_quote!(#field(&#base)), true)),
                Expr::MethodCall(syn::ExprMethodCall { receiver, args, .. }) => {
                    return Some((parse_quote!(#method(&#receiver, #args)), true));
                }
                _ => {}
            }
        }
        match expr {
            Expr::Field(_) | Expr::Path(_) if root(expr).is_some_and(self.is_outside) => {
                return Some((named(&mut self.source.places, "input", expr.clone(), span), false));
            }
            Expr::Path(path) if root(expr).is_none() && names::is_capitalised(&names::last(&path.path)) => {
                let is_constant = !names::last(&path.path).contains(char::is_lowercase);
                let is_concrete =
                    owner(path).is_none_or(|owner| !mentions(&owner, |word| !TYPES.split(' ').any(|it| word == it)));
                if is_constant && is_concrete {
                    return Some((named(&mut self.source.constants, "constant", quote!(#path), span), false));
                }
                self.lacks(span, "a struct or an enum");
            }
            Expr::Repeat(syn::ExprRepeat { expr: value, len, .. }) => {
                return Some((parse_quote!(#filled(#value, #len)), true));
            }
            Expr::Macro(syn::ExprMacro { mac, .. }) => match (&*names::last(&mac.path), mac.parse_body()) {
                ("cfg", _) => return Some((named(&mut self.source.constants, "constant", quote!(#mac), span), false)),
                ("vec", Ok(MacroArgs { args, repeats, .. })) => {
                    self.source.macros.extend(crate::lower::observations::identify(mac));
                    return Some((
                        if repeats { parse_quote!(#filled(#(#args),*)) } else { parse_quote!([#(#args),*]) },
                        true,
                    ));
                }
                _ => match assertions::plain(mac) {
                    Ok(Expr::Macro(panic)) => return Some((Expr::Macro(panic), false)),
                    Ok(plain) => return Some((plain, true)),
                    Err(error) => self.lacks(span, &error.to_string()),
                },
            },
            Expr::Lit(syn::ExprLit { lit, .. }) if !matches!(lit, Lit::Bool(_)) => {
                let is_number = matches!(lit, Lit::Int(_) | Lit::Float(_));
                if !is_number || !lit.suffix().is_empty() && !TYPES.split(' ').any(|known| lit.suffix() == known) {
                    self.lacks(span, "a literal of this type");
                }
            }
            Expr::Path(path) if owner(path).is_some_and(|owner| mentions(&owner, |word| word != "f64")) => {
                self.lacks(span, "this function");
            }
            Expr::Unsafe(_) | Expr::Try(_) | Expr::Const(_) | Expr::Struct(_) => self.lacks(span, "this expression"),
            _ => {}
        }
        None
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { mac, semi_token, attrs }) = stmt {
            *stmt = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() }), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        if let (Pat::Type(typed), Some(init)) = (&mut local.pat, &mut local.init) {
            give_length(&mut init.expr, &typed.ty);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.replacement(expr) {
            Some((other, is_open)) => {
                *expr = other;
                if is_open {
                    visit_mut::visit_expr_mut(self, expr);
                }
            }
            None => {
                let is_borrowed = borrowed_method(expr, &self.source.slices) == Some(Borrowed::ByAll);
                self.source.borrowed_methods += usize::from(is_borrowed);
                visit_mut::visit_expr_mut(self, expr);
            }
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        if !is_plain(ty) {
            self.lacks(ty.span(), "this type");
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        self.lacks(item.span(), "an item");
    }
}
