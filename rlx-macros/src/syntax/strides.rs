//! Bodies of `Index` and `IndexMut` that check an index, and borrow the element of a field at a position that is affine in it.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, Block, Expr, Member, Pat, Stmt, Type};

use super::Signature;
use super::projection::fields;
use super::sites::number;
use crate::names::key;
use crate::tokens::{for_each_ident, is_punct, is_same, mentions};

/// The most axes that an index may have.
pub(crate) const MAX_AXES: usize = 4;

pub(crate) struct Strides {
    /// The field that holds the elements, and the keys that lead to it.
    pub(crate) field: (Expr, Vec<u64>),
    /// The index, from a slice `__at` of its components, and how many there are.
    pub(crate) index: (TokenStream, usize),
    /// The fields and constants that it depends on, which are taken for `usize`.
    pub(crate) sizes: Vec<Size>,
    pub(crate) position: Affine,
    /// The statements up to the position, in which a variable `__size0` and so on refers to each size that is a field.
    pub(crate) checks: TokenStream,
    /// The same for two bodies that differ only in `mut` and in their messages.
    pub(crate) spelling: u64,
}

pub(crate) struct Size {
    pub(crate) written: TokenStream,
    /// What to inspect, and the call that then gives the size, if it is one, without a panic.
    pub(crate) query: (TokenStream, TokenStream),
}

#[derive(Clone)]
pub(crate) struct Affine {
    /// In wrapping arithmetic on `__at` and `__sizes`.
    pub(crate) formula: TokenStream,
    is_constant: bool,
    /// An axis that is added as it is.
    pub(crate) unit: Option<usize>,
}

/// What a variable holds.
#[derive(Clone)]
enum Meaning {
    Integer(Affine),
    Index,
    Other,
}

#[derive(Default)]
struct Reader {
    variables: HashMap<String, Meaning>,
    sizes: Vec<Size>,
}

impl Strides {
    pub(crate) fn of(signature: &Signature, body: &Block) -> Option<Self> {
        let ([_, parameter], [before @ .., Stmt::Expr(Expr::Reference(element), None)]) =
            (&signature.params[..], &body.stmts[..])
        else {
            return None;
        };
        let Expr::Index(element) = &*element.expr else { return None };
        (!super::ty_of(&signature.result, &[]).is_inert()).then_some(())?;
        let (index, pattern, mut reader) = (components(&parameter.ty)?, &parameter.pattern, Reader::default());
        reader.bind(pattern, if index.1 == 1 { Meaning::Integer(axis(0)) } else { Meaning::Index })?;
        before.iter().try_for_each(|stmt| reader.stmt(stmt))?;
        let (written, position) = (&element.index, reader.affine(&element.index)?);
        let is_bare = before.is_empty() && is_same(&position.formula, &axis(0).formula);
        let code = quote!(#(#before)* let _ = #written;);
        let is_plain = !mentions(&quote!(#pattern #code), |word| word == "mut" || word == "return");
        (is_plain && (index.1 > 1 || is_bare)).then_some(())?;
        let (checks, field) = (reader.detach(code.clone())?, &element.expr);
        let spelling = key(&without_messages(quote!(#pattern #field #code)));
        Some(Self {
            field: ((**field).clone(), fields(field)?),
            index,
            sizes: reader.sizes,
            position,
            checks,
            spelling,
        })
    }
}

fn components(ty: &Type) -> Option<(TokenStream, usize)> {
    let is_size = |ty: &Type| is_same(ty, &quote!(usize));
    let all = |count: usize| (2..=MAX_AXES).contains(&count).then_some((0..count, count));
    match ty {
        Type::Tuple(tuple) if tuple.elems.iter().all(is_size) => {
            all(tuple.elems.len()).map(|(axes, count)| (quote!((#(__at[#axes]),*)), count))
        }
        Type::Array(array) if is_size(&array.elem) => {
            all(number(&array.len)?).map(|(axes, count)| (quote!([#(__at[#axes]),*]), count))
        }
        _ => is_size(ty).then(|| (quote!(__at[0]), 1)),
    }
}

fn axis(axis: usize) -> Affine {
    Affine { formula: quote!(__at[#axis]), is_constant: false, unit: Some(axis) }
}

fn constant(value: TokenStream) -> Affine {
    Affine { formula: quote!(::core::num::Wrapping(#value)), is_constant: true, unit: None }
}

fn without_messages(code: TokenStream) -> String {
    let spell = |token| match token {
        TokenTree::Group(group) => format!("{:?}({})", group.delimiter(), without_messages(group.stream())),
        other => Some(other.to_string()).filter(|it| !it.starts_with('"')).unwrap_or_default() + " ",
    };
    code.into_iter().map(spell).collect()
}

impl Reader {
    fn bind(&mut self, pattern: &Pat, meaning: Meaning) -> Option<()> {
        match (pattern, meaning) {
            (Pat::Ident(syn::PatIdent { ident, by_ref: None, subpat: None, .. }), meaning) => {
                self.variables.insert(ident.to_string(), meaning);
            }
            (Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }), Meaning::Index) => {
                for (position, part) in elems.iter().enumerate() {
                    matches!(part, Pat::Ident(_) | Pat::Wild(_)).then_some(())?;
                    self.bind(part, Meaning::Integer(axis(position)))?;
                }
            }
            _ => for_each_ident(pattern.to_token_stream(), &mut |name| {
                self.variables.insert(name.to_string(), Meaning::Other);
            }),
        }
        Some(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Option<()> {
        match stmt {
            Stmt::Local(syn::Local { attrs, pat, init: Some(syn::LocalInit { expr, .. }), .. }) if attrs.is_empty() => {
                let meaning = self.meaning(expr).cloned().or_else(|| self.affine(expr).map(Meaning::Integer));
                self.bind(pat, meaning.unwrap_or(Meaning::Other))
            }
            Stmt::Macro(it) => mentions(&it.mac.path, |name| name.to_string().contains("assert")).then_some(()),
            other => matches!(other, Stmt::Expr(Expr::If(_), _)).then_some(()),
        }
    }

    fn meaning(&self, expr: &Expr) -> Option<&Meaning> {
        let Expr::Path(path) = expr else { return None };
        self.variables.get(&path.path.get_ident()?.to_string())
    }

    fn affine(&mut self, expr: &Expr) -> Option<Affine> {
        let is_index = |whole: &Expr| matches!(self.meaning(whole), Some(Meaning::Index));
        match expr {
            Expr::Paren(inner) => self.affine(&inner.expr),
            Expr::Lit(_) => number(expr).map(|number| constant(quote!(#number))),
            Expr::Field(syn::ExprField { base, member: Member::Unnamed(at), .. }) if is_index(base) => {
                Some(axis(at.index as usize))
            }
            Expr::Index(part) if is_index(&part.expr) => number(&part.index).map(axis),
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                let (left, right) = (self.affine(left)?, self.affine(right)?);
                let unit = match op {
                    BinOp::Add(_) => right.unit.or(left.unit),
                    BinOp::Sub(_) => left.unit,
                    BinOp::Mul(_) if left.is_constant || right.is_constant => None,
                    _ => return None,
                };
                let (is_constant, left, right) = (left.is_constant && right.is_constant, left.formula, right.formula);
                Some(Affine { formula: quote!((#left #op #right)), is_constant, unit })
            }
            Expr::Path(_) => match self.meaning(expr) {
                Some(Meaning::Integer(known)) => Some(known.clone()),
                Some(_) => None,
                None => Some(self.measured(Size { written: quote!(#expr), query: (quote!(#expr), quote!(size())) })),
            },
            _ => {
                let tokens: Vec<TokenTree> = expr.to_token_stream().into_iter().collect();
                let (size, _) = field(&tokens).filter(|(_, len)| *len == tokens.len())?;
                Some(self.measured(size))
            }
        }
    }

    fn measured(&mut self, size: Size) -> Affine {
        let position = self.size(size);
        constant(quote!(__sizes[#position]))
    }

    fn size(&mut self, size: Size) -> usize {
        self.sizes.iter().position(|known| is_same(&known.written, &size.written)).unwrap_or_else(|| {
            self.sizes.push(size);
            self.sizes.len() - 1
        })
    }

    /// `code` without `self`, if it needs only sizes of that.
    fn detach(&mut self, code: TokenStream) -> Option<TokenStream> {
        let (tokens, mut out): (Vec<TokenTree>, _) = (code.into_iter().collect(), TokenStream::new());
        let mut rest = &tokens[..];
        while let Some(token) = rest.first() {
            let mut taken = 1;
            out.extend(match token {
                TokenTree::Ident(word) if word == "self" => {
                    let size;
                    (size, taken) = field(rest)?;
                    let name = size_name(self.size(size));
                    quote!((*#name))
                }
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), self.detach(group.stream())?).into_token_stream()
                }
                TokenTree::Literal(text) if text.to_string().contains("{self") => return None,
                other => other.to_token_stream(),
            });
            rest = &rest[taken..];
        }
        Some(out)
    }
}

/// The variable that refers to a size in [`Strides::checks`].
pub(crate) fn size_name(position: usize) -> Ident {
    format_ident!("__size{position}")
}

/// The size that `tokens` start with, and how many it takes: a field of `self`, its length, or its element at a literal.
fn field(tokens: &[TokenTree]) -> Option<(Size, usize)> {
    let group = |at: usize, delimiter| match tokens.get(at) {
        Some(TokenTree::Group(group)) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    };
    let is_member = |at: usize| matches!(tokens.get(at), Some(TokenTree::Ident(_) | TokenTree::Literal(_)));
    let is_called = |at: usize| group(at, Delimiter::Parenthesis).is_some() || is_punct(tokens.get(at), ':');
    let mut end = 1;
    while is_punct(tokens.get(end), '.') && is_member(end + 1) && !is_called(end + 2) {
        end += 2;
    }
    (end > 1 && is_same(&tokens[0], &quote!(self))).then_some(())?;
    let spell = |range: &[TokenTree]| range.iter().cloned().collect::<TokenStream>();
    let (query, len) = match group(end, Delimiter::Bracket) {
        Some(at) => (number(&syn::parse2(at).ok()?).map(|at| quote!(size_at(#at)))?, end + 1),
        None if tokens.get(end..end + 3).is_some_and(|it| is_same(&spell(it), &quote!(.len()))) => {
            (quote!(count()), end + 3)
        }
        None => (quote!(size()), end),
    };
    Some((Size { written: spell(&tokens[..len]), query: (spell(&tokens[..end]), query) }, len))
}
