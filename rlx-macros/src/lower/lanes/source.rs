//! Prepares the user's code for lanes.
//!
//! Lanes have one type of real and one of integer, so code that names another is refused. Constants, and the fields of
//! what comes from outside, become parameters.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Block, Error, Expr, Item, Lit, Local, Pat, Result, Stmt, Type, parse_quote};

use super::arrays::{dimension, generated, give_length};
use super::calls::{IN_PLACE, OTHERS};
use super::confirmation::{Borrowed, borrowed_method, constant_value};
use super::sizes::Sizes;
use crate::lower::analysis::{anchor, bare, names};
use crate::lower::call::owner;
use crate::lower::totals::terms;
use crate::names::{real_operands, rule_by_name};
use crate::syntax::{MacroArgs, assertions, checkpoints, is_resolved, sites};
use crate::tokens::{is_same, mentions};
use crate::walk::visit_mut::{self, VisitMut};

/// The functions that stand for a term of the sum, for `vec![value; len]`, `[value; len]` and `vec![..]`, and with the
/// number of its site for a callee.
pub(super) const TERM: &str = "__term";
pub(super) const FILLED: &str = "__filled";
pub(super) const REPEATED: &str = "__repeated";
pub(super) const VECTOR: &str = "__vector";
pub(super) const CALLEE: &str = "__callee";

const TYPES: &str = "f64 usize isize u32 i32 u64 i64 bool Vec mut _";

#[derive(Default)]
pub(super) struct Source {
    /// The variable that terms are added to.
    pub(super) total: Option<Ident>,
    /// Each variable from outside, or path of fields from one, with the name that stands for it.
    pub(super) places: Vec<(Ident, Expr)>,
    /// The same for the runtime's `Value` for each constant.
    pub(super) constants: Vec<(Ident, TokenStream)>,
    /// What rustc has to tell about an expression, by its [number](sites).
    pub(super) sites: BTreeMap<usize, Site>,
    /// The types that are named, and have to consist of a few reals.
    pub(super) records: Vec<Type>,
    /// Tests for the macros that are taken for std's.
    pub(super) macros: TokenStream,
    pub(super) sizes: Sizes,
}

pub(super) enum Site {
    /// An expression for its rule.
    Function(TokenStream),
    /// The function of std's that it is taken for.
    Standard(TokenStream),
    /// The same for `array::from_fn`, with a length that is only a guess.
    Generated(TokenStream, usize),
    /// A function with this name, of the type that it returns.
    Constructor(String),
    Method,
    /// A struct or a tuple struct.
    Literal,
    /// One whose path may leave a type to inference.
    Constant,
    Borrowed(Borrowed),
}

/// What is known of the names around some code.
pub(super) struct Scope<'a> {
    /// The type of its last expression.
    pub(super) result: Option<&'a Type>,
    /// The type that `Self` stood for.
    pub(super) own_type: Option<&'a Type>,
    /// The variables that are declared as slices.
    pub(super) slices: Vec<Ident>,
    pub(super) is_outside: &'a dyn Fn(&Ident) -> bool,
    pub(super) can_be_total: &'a dyn Fn(&Ident) -> bool,
}

/// Code that adds the `terms` to the total.
pub(super) fn added(terms: &[(&str, &Expr)]) -> Expr {
    let function = format_ident!("{TERM}");
    let calls = terms.iter().map(|(rule, term)| {
        let sign = (*rule == "sub").then(|| quote!(-));
        quote!(#function(#sign(#term)))
    });
    if terms.len() == 1 { parse_quote!(#(#calls)*) } else { parse_quote!({ #(#calls;)* }) }
}

/// Whether `ty` is made of the types that lanes know by their names.
pub(super) fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Reference(it) => is_plain(&it.elem),
        Type::Array(it) => is_plain(&it.elem),
        Type::Tuple(it) => it.elems.iter().all(is_plain),
        other => has_plain_names(other),
    }
}

fn has_plain_names(code: &impl ToTokens) -> bool {
    !mentions(code, |word| !TYPES.split(' ').any(|known| word == known))
}

/// `ty` without its references.
pub(super) fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(syn::TypeReference { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. }) => referent(elem),
        other => other,
    }
}

/// Whether `name` is that of a variable which lowering has made, as for a chain of rayon's.
fn is_of_lowering(name: &Ident) -> bool {
    name.to_string().rsplit_once("__v").is_some_and(|(_, number)| number.starts_with(|it: char| it.is_ascii_digit()))
}

/// The variable that a path of fields starts at.
pub(super) fn root(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Field(field) => root(&field.base),
        Expr::Path(path) => path.path.get_ident().filter(|name| is_resolved(name) || is_of_lowering(name)),
        _ => None,
    }
}

impl Source {
    /// Rewrites `body`. Some `sizes` may have been guessed already.
    pub(super) fn of(body: &mut Block, scope: &Scope, mut sizes: Sizes) -> Result<Source> {
        if is_conditional(body) {
            return Err(Error::new(body.span(), "`#[cfg]`"));
        } else if checkpoints::has_marks(body) {
            return Err(Error::new(body.span(), "a checkpointed loop"));
        }
        sites::mark(body);
        sizes.visit_block_mut(body);
        if let (Some(Stmt::Expr(tail, None)), Some(ty)) = (body.stmts.last_mut(), scope.result) {
            give_length(tail, ty);
        }
        let mut rewriter =
            Rewriter { source: Source { sizes, ..Source::default() }, scope, dimension: dimension(body), error: None };
        rewriter.visit_block_mut(body);
        let Rewriter { source, error, .. } = rewriter;
        let is_read = |total: &&Ident| source.places.iter().any(|(_, place)| root(place) == Some(total));
        let read = source.total.as_ref().filter(is_read).map(|total| Error::new(total.span(), "a total that is read"));
        error.or(read).map_or(Ok(source), Err)
    }
}

fn is_conditional(body: &Block) -> bool {
    struct Finder(bool);
    impl crate::walk::visit::Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &syn::Attribute) {
            self.0 |= attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
        }
    }
    let mut finder = Finder(false);
    crate::walk::visit::Visit::visit_block(&mut finder, body);
    finder.0
}

/// Whether lanes take a method of this name for one of std's.
fn is_known_method(name: &str) -> bool {
    let is_of_iterator = names::is_source(name) || names::is_adaptor(name) || names::is_consumer(name);
    is_of_iterator
        || real_operands(name).is_some()
        || IN_PLACE.contains(&name)
        || names::is_in(OTHERS, name)
        || names::is_in("unwrap expect unwrap_or into partial_cmp total_cmp", name)
}

fn standard_function(callee: &syn::ExprPath) -> Option<TokenStream> {
    let words: Vec<String> = callee.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    match words.iter().map(|word| &**word).collect::<Vec<_>>()[..] {
        [.., "Vec", "new"] => Some(quote!(__rt::Vec::<f64>::new)),
        [.., "Vec", "with_capacity"] => Some(quote!(__rt::Vec::<f64>::with_capacity)),
        [.., "from_fn"] if owner(callee).is_none() => Some(quote!(::core::array::from_fn::<f64, 0, fn(usize) -> f64>)),
        _ => None,
    }
}

struct Rewriter<'a> {
    source: Source,
    scope: &'a Scope<'a>,
    /// The guess for a length that is not written.
    dimension: usize,
    error: Option<Error>,
}

/// The name that stands for `value` in `list`.
pub(super) fn named<T: ToTokens>(list: &mut Vec<(Ident, T)>, stem: &str, value: T, span: Span) -> Expr {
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

    /// Has rustc asked about the expression with these `attributes`, and returns the name for a callee there.
    fn ask(&mut self, attributes: &[syn::Attribute], site: Site, span: Span) -> Ident {
        let number = sites::among(attributes);
        match number {
            Some(number) => drop(self.source.sites.insert(number, site)),
            None => self.lacks(span, "a call or a struct inside a macro"),
        }
        format_ident!("{CALLEE}{}", number.unwrap_or(0), span = span)
    }

    /// The terms, if `expr` adds some to the total.
    fn term(&mut self, expr: &Expr) -> Option<Expr> {
        let (Expr::Binary(syn::ExprBinary { left, .. }) | Expr::Assign(syn::ExprAssign { left, .. })) = expr else {
            return None;
        };
        let total = root(left).filter(|name| matches!(bare(left), Expr::Path(_)) && (self.scope.can_be_total)(name))?;
        let terms = match expr {
            Expr::Binary(it) if matches!(it.op, BinOp::AddAssign(_)) => vec![("add", &*it.right)],
            Expr::Binary(it) if matches!(it.op, BinOp::SubAssign(_)) => vec![("sub", &*it.right)],
            Expr::Assign(it) => terms(total, &it.right)?,
            _ => return None,
        };
        (self.source.total.get_or_insert_with(|| total.clone()) == total).then(|| added(&terms))
    }

    /// What stands for a call of the function at `callee`, unless lowering knows that.
    fn call(&mut self, callee: &syn::ExprPath, syn::ExprCall { attrs, args, .. }: &syn::ExprCall) -> Option<Expr> {
        let (name, span, filled) =
            (names::last(&callee.path), callee.path.segments.last().span(), format_ident!("{FILLED}"));
        let has_arguments = |segment: &syn::PathSegment| !segment.arguments.is_none();
        let is_open = |word: &Ident| names::is_in("Default Zero One Into Float", &word.to_string());
        let site = match owner(callee) {
            _ if let Some(standard) = standard_function(callee) => {
                let (site, value) = match (&*name, &args.iter().collect::<Vec<_>>()[..]) {
                    ("from_fn", [function, len]) => (Site::Standard(standard), generated(function, len)),
                    ("from_fn", [function]) => {
                        let len = proc_macro2::Literal::usize_unsuffixed(self.dimension);
                        (Site::Generated(standard, self.dimension), generated(function, &parse_quote!(#len)))
                    }
                    ("from_fn", _) => return None,
                    (_, args) => (Site::Standard(standard), parse_quote!(#filled(0.0, { #(let _ = #args;)* 0 }))),
                };
                self.ask(attrs, site, span);
                return Some(value);
            }
            _ if callee.path.segments.iter().any(|it| it.ident.to_string().starts_with("__")) => return None,
            _ if callee.path.segments.last().is_some_and(has_arguments) && !names::is_capitalised(&name) => {
                return None;
            }
            None if names::is_capitalised(&name) && !names::is_in("Some Ok Err", &name) => {
                self.ask(attrs, Site::Literal, span);
                return Some(parse_quote!(#(#attrs)* __Literal::Tuple(#args)));
            }
            _ if names::is_capitalised(&name) => return None,
            None => Site::Function(rule_by_name(&callee.path, None, span)),
            // The type of a trait's function may be open until the end.
            Some(owner) if has_plain_names(&owner) || mentions(&owner, is_open) || crate::names::is_operator(&name) => {
                return None;
            }
            Some(owner) if self.scope.own_type.is_some_and(|own| is_same(&quote!(#own::), &owner)) => {
                let key = crate::names::key(&name);
                Site::Function(quote!(#owner __rlx_probe::<#key, _, _>().0.find().0))
            }
            Some(_) => Site::Constructor(name),
        };
        let name = self.ask(attrs, site, span);
        Some(parse_quote!(#name(#args)))
    }

    fn constant(&mut self, syn::ExprPath { attrs, qself, path }: &syn::ExprPath, span: Span) -> Expr {
        let path = syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() };
        let input = match (owner(&path).is_some_and(|owner| !has_plain_names(&owner)), sites::among(attrs)) {
            (true, Some(number)) => {
                self.source.sites.insert(number, Site::Constant);
                constant_value(&path, Some(number))
            }
            (true, None) => {
                self.lacks(span, "this constant in a macro or a type");
                quote!()
            }
            (false, _) => constant_value(&path, None),
        };
        named(&mut self.source.constants, "constant", input, span)
    }

    /// What stands for `expr`, if that is anything else, and whether it has yet to be rewritten.
    fn replacement(&mut self, expr: &Expr) -> Option<(Expr, bool)> {
        let (span, [filled, repeated, vector]) =
            (anchor(expr), [FILLED, REPEATED, VECTOR].map(|name| format_ident!("{name}")));
        if let Some(term) = self.term(expr) {
            return Some((term, true));
        }
        match expr {
            Expr::Call(call)
                if let Expr::Path(callee) = bare(&call.func)
                    && root(&call.func).is_none() =>
            {
                return self.call(callee, call).map(|call| (call, true));
            }
            Expr::MethodCall(call) if !is_known_method(&call.method.to_string()) && call.turbofish.is_none() => {
                let (name, receiver, args) =
                    (self.ask(&call.attrs, Site::Method, call.method.span()), &call.receiver, &call.args);
                return Some((parse_quote!(#name(&#receiver, #args)), true));
            }
            Expr::MethodCall(call) => match borrowed_method(call, &self.scope.slices) {
                // An assertion may ask for a length.
                Some(Borrowed::ByArrays) if sites::among(&call.attrs).is_none() => {}
                borrowed => drop(borrowed.map(|borrowed| self.ask(&call.attrs, Site::Borrowed(borrowed), span))),
            },
            Expr::Struct(literal) => drop(self.ask(&literal.attrs, Site::Literal, span)),
            Expr::Path(path) if !path.attrs.is_empty() && root(expr).is_some() => {
                return self.replacement(&Expr::Path(syn::ExprPath { attrs: Vec::new(), ..path.clone() }));
            }
            Expr::Field(_) | Expr::Path(_) if root(expr).is_some_and(self.scope.is_outside) => {
                return Some((named(&mut self.source.places, "input", expr.clone(), span), false));
            }
            Expr::Path(path) if path.path.segments[0].ident == "__Literal" => {}
            Expr::Path(path) if root(expr).is_none() && names::is_capitalised(&names::last(&path.path)) => {
                if !names::last(&path.path).contains(char::is_lowercase) {
                    return Some((self.constant(path, span), false));
                }
                self.lacks(span, "an enum");
            }
            Expr::Repeat(syn::ExprRepeat { expr: value, len, .. }) => {
                return Some((parse_quote!(#repeated(#value, #len)), true));
            }
            Expr::Macro(syn::ExprMacro { mac, .. }) => match (&*names::last(&mac.path), mac.parse_body()) {
                ("cfg", _) => {
                    return Some((
                        named(&mut self.source.constants, "constant", constant_value(mac, None), span),
                        false,
                    ));
                }
                ("vec", Ok(MacroArgs { args, repeats, .. })) => {
                    self.source.macros.extend(crate::lower::observations::identify(mac));
                    return Some((
                        if repeats { parse_quote!(#filled(#(#args),*)) } else { parse_quote!(#vector([#(#args),*])) },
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
            Expr::Unsafe(_) | Expr::Try(_) | Expr::Const(_) => self.lacks(span, "this expression"),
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
        let (other, is_open) = self.replacement(expr).map_or((None, true), |(other, is_open)| (Some(other), is_open));
        other.into_iter().for_each(|other| *expr = other);
        if is_open {
            visit_mut::visit_expr_mut(self, expr);
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        let is_primitive = |word: &Ident| {
            !TYPES.split(' ').any(|known| word == known) && word.to_string().starts_with(['f', 'i', 'u', 'd'])
        };
        if mentions(ty, |word| is_primitive(word) || word == "_" || word == "Vec" || word == "Option") && !is_plain(ty)
        {
            self.lacks(ty.span(), "this type");
        } else if !is_plain(ty) {
            self.source.records.push(referent(ty).clone());
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        self.lacks(item.span(), "an item");
    }
}
