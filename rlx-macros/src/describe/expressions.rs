//! Literals, places, operators and constructors.

use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{BinOp, Expr, ExprBinary, Lit, Member, RangeLimits, UnOp};

use super::kinds::{Kind, is_held};
use super::sites::peeled;
use super::{Describer, OMITTED, Outcome, Term, list, refuse, spelled, term};
use crate::names::key;
use crate::syntax::{is_discrete_name, is_real_name, is_resolved};

/// A number as it is written, with its sign.
pub(super) struct Literal {
    digits: String,
    suffix: String,
    is_real: bool,
}

impl Literal {
    pub(super) fn of_token(token: &Lit) -> Option<Literal> {
        let (digits, suffix, is_real) = match token {
            Lit::Float(real) => (real.base10_digits(), real.suffix(), true),
            Lit::Int(integer) => (integer.base10_digits(), integer.suffix(), is_real_name(integer.suffix())),
            _ => return None,
        };
        Some(Literal { digits: digits.to_owned(), suffix: suffix.to_owned(), is_real })
    }

    pub(super) fn of(expr: &Expr) -> Option<Literal> {
        match bare(expr) {
            Expr::Lit(literal) => Literal::of_token(&literal.lit),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                let positive = Literal::of(expr).filter(|inner| !inner.digits.starts_with('-'))?;
                Some(Literal { digits: format!("-{}", positive.digits), ..positive })
            }
            _ => None,
        }
    }

    fn kind(&self) -> Kind {
        if self.is_real { Kind::Real } else { Kind::Discrete }
    }

    /// It takes the type of the other operands.
    pub(super) fn untyped(&self) -> Term {
        Term { text: list("literal", [&self.digits]), kind: self.kind() }
    }

    pub(super) fn typed(&self, ty: &str) -> Term {
        Term { text: list("typed", [ty, &self.untyped().text]), kind: self.kind() }
    }
}

pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

pub(super) fn variable(expr: &Expr) -> Option<&syn::Ident> {
    let Expr::Path(path) = bare(expr) else { return None };
    path.path.get_ident().filter(|name| is_resolved(name))
}

pub(super) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

/// The method of an operator's trait, without `_assign`.
fn operator_name(op: &BinOp) -> Option<&'static str> {
    const NAMES: &str = "== eq != ne < lt <= le > gt >= ge + add - sub * mul / div % rem & bitand | bitor ^ bitxor \
        << shl >> shr += add -= sub *= mul /= div %= rem &= bitand |= bitor ^= bitxor <<= shl >>= shr";
    let symbol = spelled(op);
    NAMES.split_whitespace().skip_while(|word| *word != symbol).nth(1)
}

impl Describer<'_> {
    pub(super) fn expressions<'e>(&mut self, all: impl IntoIterator<Item = &'e mut Expr>) -> Outcome<Vec<Term>> {
        all.into_iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn optional(&mut self, expr: Option<&mut Expr>) -> Outcome<String> {
        expr.map_or(Ok(OMITTED.to_owned()), |expr| Ok(self.expression(expr)?.text))
    }

    pub(super) fn expression(&mut self, expr: &mut Expr) -> Outcome {
        let term = self.any_expression(expr)?;
        if term.kind == Kind::FragileClosure {
            return refuse(expr, "this closure as a value: give its parameters types, and its literals suffixes");
        }
        Ok(term)
    }

    /// Also takes a [`Kind::FragileClosure`].
    pub(super) fn any_expression(&mut self, expr: &mut Expr) -> Outcome {
        if let Some(literal) = Literal::of(expr) {
            return self.literal(expr, &literal);
        }
        if let Some(name) = variable(expr) {
            return term("variable", [name.to_string()], self.variables.get(name).cloned().unwrap_or_default());
        }
        match expr {
            Expr::Paren(inner) => self.any_expression(&mut inner.expr),
            Expr::Group(inner) => self.any_expression(&mut inner.expr),
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }) => {
                Ok(Term { text: spelled(truth), kind: Kind::Discrete })
            }
            Expr::Lit(_) => refuse(expr, "a string or a character"),
            Expr::Path(path) if path.path.is_ident("None") => refuse(expr, "an `Option` or a `Result`"),
            Expr::Path(_) => self.constant(expr, Kind::Unknown),
            Expr::Field(field) => {
                let (owner, name) = (self.expression(&mut field.base)?, member_name(&field.member));
                let kind = name.parse().map_or(Kind::Unknown, |position| owner.kind.part(position));
                term("field", [owner.text, name], kind)
            }
            Expr::Index(index) => self.index(index),
            Expr::Reference(reference) => {
                let place = self.expression(&mut reference.expr)?;
                term(if reference.mutability.is_some() { "borrow_mut" } else { "borrow" }, [place.text], place.kind)
            }
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => {
                let parts = [self.assignee(&mut assign.left)?, self.expression(&mut assign.right)?.text];
                term("assign", parts, Kind::Unknown)
            }
            Expr::Cast(_) => self.cast(expr),
            Expr::Tuple(tuple) => {
                let parts = self.expressions(&mut tuple.elems)?;
                term("tuple", &parts, Kind::Tuple(parts.iter().map(|part| part.kind.clone()).collect()))
            }
            Expr::Array(array) => {
                let parts = self.expressions(&mut array.elems)?;
                let kind = parts.iter().fold(Kind::Unknown, |kind, part| kind.or(part.kind.clone()));
                term("tuple", parts, Kind::Sequence(Box::new(kind)))
            }
            Expr::Repeat(repeat) if matches!(*repeat.len, Expr::Infer(_)) => refuse(repeat, "`_` as an array's length"),
            Expr::Repeat(repeat) => {
                let (element, len) = (self.expression(&mut repeat.expr)?, &repeat.len);
                let len = self.sites.add(String::new(), |at| quote!(__k::witness::<usize>().constant::<#at>(&(#len))));
                term("repeat", [element.text, list("constant", [len])], Kind::Sequence(Box::new(element.kind)))
            }
            Expr::Struct(literal) => {
                let mut parts = vec![OMITTED.to_owned(), OMITTED.to_owned()];
                for field in &mut literal.fields {
                    parts.push(list("field", [member_name(&field.member), self.expression(&mut field.expr)?.text]));
                }
                parts[1] = self.optional(literal.rest.as_deref_mut())?;
                let label = format!("`{}`", spelled(&literal.path));
                parts.insert(0, self.made(expr, "made", label));
                term("struct", parts, Kind::Unknown)
            }
            Expr::Range(range) if range.start.is_none() => refuse(range, "a range without a start, except as an index"),
            Expr::Range(range) => term("range", self.bounds(range)?, Kind::Iterator(Box::new(Kind::Discrete))),
            Expr::Call(_) => self.call(expr),
            Expr::MethodCall(_) => self.method_call(expr),
            Expr::Closure(closure) => self.closure(closure, &[]),
            _ => self.control(expr),
        }
    }

    fn literal(&mut self, expr: &mut Expr, literal: &Literal) -> Outcome {
        if is_held(&literal.suffix) {
            return Ok(literal.typed(&literal.suffix));
        }
        let constant = self.constant(expr, literal.kind())?;
        self.sites.literals.extend(self.sites.witnesses.last().cloned());
        Ok(constant)
    }

    /// An expression that rustc evaluates, once.
    pub(super) fn constant(&mut self, expr: &mut Expr, kind: Kind) -> Outcome {
        let (code, witness) = (expr.to_token_stream(), self.sites.of_place(expr));
        let site = self.sites.add(format!("`{}`", spelled(&code)), |at| quote!(#witness.constant::<#at>(&(#code))));
        term("constant", [site], kind)
    }

    /// The site of the type of `expr`, which the runtime's function `check` must accept.
    pub(super) fn made(&mut self, expr: &mut Expr, check: &str, label: String) -> String {
        let (witness, check) = (self.sites.of_value(expr), quote::format_ident!("{check}"));
        self.sites.add(label, |at| quote!(__k::#check::<#at, _>(#witness.form())))
    }

    fn assignee(&mut self, place: &mut Expr) -> Outcome<String> {
        match place {
            Expr::Infer(_) => Ok(OMITTED.to_owned()),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                Ok(list("tuple", elems.iter_mut().map(|part| self.assignee(part)).collect::<Outcome<Vec<_>>>()?))
            }
            Expr::Call(_) | Expr::Struct(_) | Expr::Range(_) => refuse(place, "an assignment to this pattern"),
            Expr::Paren(inner) => self.assignee(&mut inner.expr),
            _ => Ok(self.expression(place)?.text),
        }
    }

    fn bounds(&mut self, range: &mut syn::ExprRange) -> Outcome<[String; 3]> {
        let limits = if matches!(range.limits, RangeLimits::Closed(_)) { "closed" } else { "open" };
        Ok([self.optional(range.start.as_deref_mut())?, self.optional(range.end.as_deref_mut())?, limits.to_owned()])
    }

    fn index(&mut self, index: &mut syn::ExprIndex) -> Outcome {
        let owner = self.expression(&mut index.expr)?;
        if !owner.kind.has_items() {
            let witness = peeled(&self.sites.of_place(&mut index.expr));
            self.sites.add("`[..]`".to_owned(), |at| quote!(__k::builtin::<#at, _>(#witness.form())));
        }
        let (position, kind) = match (Literal::of(&index.index), &mut *index.index) {
            (Some(literal), _) if owner.kind.has_items() => (literal.typed("usize").text, owner.kind.item()),
            (_, Expr::Range(range)) => {
                (list("range", self.bounds(range)?), Kind::Sequence(Box::new(owner.kind.item())))
            }
            (_, position) => (self.expression(position)?.text, owner.kind.item()),
        };
        term("index", [owner.text, position], kind)
    }

    fn cast(&mut self, expr: &mut Expr) -> Outcome {
        let Expr::Cast(cast) = expr else { return self.expression(expr) };
        let (name, kind) = (spelled(&cast.ty), self.kind_of(&cast.ty));
        if !is_held(&name) && (is_discrete_name(&name) || is_real_name(&name)) {
            return refuse(&cast.ty, format!("the type `{name}`: its numbers have 32 or 64 bits"));
        }
        // A literal takes its type from the cast, which a witness would hide from it.
        if Literal::of(&cast.expr).is_some() {
            return self.constant(expr, kind);
        }
        let value = self.expression(&mut cast.expr)?;
        // Casts are checked last, so a witness of this type could stay open.
        if !matches!(*cast.ty, syn::Type::Path(_) | syn::Type::Group(_)) || name.contains("<_") {
            return refuse(&cast.ty, format!("a cast to `{name}`"));
        }
        let ty = if is_held(&name) { name } else { self.made(expr, "number", format!("a cast to `{name}`")) };
        term("cast", [ty, value.text], kind)
    }

    fn unary(&mut self, unary: &mut syn::ExprUnary) -> Outcome {
        let operand = self.expression(&mut unary.expr)?;
        let name = match unary.op {
            UnOp::Deref(_) => return term("deref", [operand.text], operand.kind),
            UnOp::Neg(_) => "neg",
            _ => "not",
        };
        if operand.kind.is_number() {
            return term("operator", [name, OMITTED, &operand.text], operand.kind.clone());
        }
        let (witness, key) = (self.sites.of_place(&mut unary.expr), key(name));
        let form = peeled(&witness);
        let site = self.sites.add(format!("the operator `{}`", spelled(&unary.op)), |at| {
            quote!(__k::operands::<#key, _, (), _>(#witness, __k::witness()).operator::<#at, _, _>(::core::option::Option::None, #form.form(), #form.form()))
        });
        term("operator", [name, &site, &operand.text], Kind::Unknown)
    }

    pub(super) fn binary(&mut self, ExprBinary { left, op, right, .. }: &mut ExprBinary) -> Outcome {
        let Some(name) = operator_name(op) else {
            let (left, right) = (self.expression(left)?.text, self.expression(right)?.text);
            let parts =
                if matches!(op, BinOp::And(_)) { [&*left, &*right, "false"] } else { [&*left, "true", &*right] };
            return term("if", parts, Kind::Discrete);
        };
        let compares = name.len() == 2;
        let assigns = !compares && spelled(op).ends_with('=');
        // Beside a number, a literal has that number's type. Shifts are the exception.
        let literal = |expr: &Expr| Literal::of(expr).filter(|it| it.suffix.is_empty() && !name.starts_with("sh"));
        let (first, second) = match (literal(left), literal(right)) {
            (_, Some(literal)) => {
                let first = self.expression(left)?;
                let second = if first.kind.is_number() { literal.untyped() } else { self.expression(right)? };
                (first, second)
            }
            (Some(literal), None) => {
                let second = self.expression(right)?;
                (if second.kind.is_number() { literal.untyped() } else { self.expression(left)? }, second)
            }
            (None, None) => (self.expression(left)?, self.expression(right)?),
        };
        let (mut site, mut kind) = (OMITTED.to_owned(), first.kind.clone());
        if !first.kind.is_number() || !second.kind.is_number() {
            let key = if assigns { key(&format!("{name}_assign")) } else { key(name) };
            let (a, b) = (self.sites.of_place(left), self.sites.of_place(right));
            let (first_form, second_form) = (peeled(&a), peeled(&b));
            kind = Kind::Unknown;
            site = self.sites.add(format!("the operator `{}`", spelled(op)), |at| {
                quote!(__k::operands::<#key, _, _, _>(#a, #b).operator::<#at, _, _>(::core::option::Option::None, #first_form.form(), #second_form.form()))
            });
        }
        let parts = [name, &site, &first.text, &second.text];
        match assigns {
            true => term("update", parts, Kind::Unknown),
            false => term("operator", parts, if compares { Kind::Discrete } else { kind }),
        }
    }
}
