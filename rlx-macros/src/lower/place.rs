//! Place expressions.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, Member, UnOp};

use super::analysis::{anchor, bare, names};
use super::{Binding, Lowerer};
use crate::ir::{Place, Step, Stmt, Ty, Var};
use crate::names::{field_key, quote_at};

impl Lowerer {
    /// The variable that `expr` names.
    pub(super) fn variable(&self, expr: &Expr) -> Option<&Var> {
        match self.binding(expr)? {
            Binding::Var(var) => Some(var),
            _ => None,
        }
    }

    pub(super) fn binding(&self, expr: &Expr) -> Option<&Binding> {
        let Expr::Path(path) = bare(expr) else { return None };
        self.env.get(&path.path.get_ident()?.to_string())
    }

    /// The variable that `expr` is a place in.
    pub(super) fn root_of(&self, expr: &Expr) -> Option<&Var> {
        self.variable(base(expr))
    }

    pub(super) fn is_place(&self, expr: &Expr) -> bool {
        self.root_of(expr).is_some()
    }

    /// The value of a place expression.
    pub(super) fn load(&mut self, expr: &Expr) -> Var {
        let place = self.place(expr);
        self.read(place, anchor(expr))
    }

    /// The place that `expr` names, or a temporary with its value.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        self.place_for(expr, false)
    }

    /// [`Self::place`], for code that `writes` to it or not.
    pub(super) fn place_for(&mut self, expr: &Expr, writes: bool) -> Place {
        match bare(expr) {
            Expr::Field(field) => {
                let whole = self.place_for(&field.base, writes);
                self.field(whole, &field.member)
            }
            Expr::Index(index) => self.element(index, writes),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let pointer = self.place_for(&unary.expr, writes);
                self.dereferenced(pointer)
            }
            other => {
                let root = match self.binding(other) {
                    Some(Binding::Var(var)) if var.inline.is_none() => {
                        let name = var.at(other.span());
                        return Place { code: quote!(#name), ..Place::whole(var) };
                    }
                    Some(Binding::Var(var)) => var.clone(),
                    Some(Binding::Closure(_)) => self.refuse(other.span(), names::CLOSURE_AS_VALUE),
                    Some(Binding::Stream(..)) => self.refuse(other.span(), names::ITERATOR_AS_VALUE),
                    None => {
                        let older = self.vars.len();
                        match self.value(other) {
                            value if value.id >= older && value.inline.is_none() => return Place::whole(&value),
                            value => value,
                        }
                    }
                };
                Place::whole(&self.copy(&root, root.ty()))
            }
        }
    }

    /// A place that is written to.
    pub(super) fn target(&mut self, expr: &Expr) -> Place {
        if matches!(base(expr), Expr::Path(_)) && !self.is_place(expr) {
            self.refuse(
                expr.span(),
                "a static cannot carry a derivative: keep the value in a local variable or a parameter",
            );
        }
        self.place_for(expr, true)
    }

    pub(super) fn field(&self, whole: Place, member: &Member) -> Place {
        let (whole, code) = (whole.clone().peeled(), whole.code);
        let ty = whole.ty.field(member);
        Place {
            code: quote_at!(member.span()=> #code.#member),
            ..whole.then(Step::Field { variant: 0, key: field_key(member) }, ty)
        }
    }

    pub(super) fn dereferenced(&self, pointer: Place) -> Place {
        let (code, ty) = (&pointer.code, pointer.ty.target());
        Place { code: quote_at!(code.span()=> (*#code)), ..pointer.then(Step::Deref, ty) }
    }

    fn element(&mut self, ExprIndex { expr, index, bracket_token, .. }: &ExprIndex, writes: bool) -> Place {
        let container = self.place_for(expr, writes);
        let ty = container.ty.indexed(&self.infer_index(index));
        let is_arithmetic = container.ty.element().is_some() && self.variable(index).is_none();
        let (index, offset) = if is_arithmetic {
            let index = self.with_integer_operands(index);
            self.index(&index)
        } else {
            self.index(index)
        };
        let (code, span) = (&container.code, bracket_token.span.join());
        let located = self.locate(&container, &index, writes, code.span());
        Place { code: quote_at!(span=> #code[#index]), ..container.indexed(index, offset, ty).located(located) }
    }

    /// Asks how `container` is indexed, if it may be of the user's own type.
    pub(super) fn locate(&mut self, container: &Place, index: &TokenStream, writes: bool, span: Span) -> Option<Var> {
        if *container.ty.peeled() != Ty::Unknown {
            return None;
        }
        let var = self.vars.fresh("located", Ty::Inert, span);
        self.out.push(Stmt::Locate {
            var: var.clone(),
            place: container.clone().peeled(),
            index: index.clone(),
            writes,
        });
        Some(var)
    }

    /// Code for an index that can be evaluated again, and for the position that it starts at.
    fn index(&mut self, index: &Expr) -> (TokenStream, Option<TokenStream>) {
        if let Expr::Range(range) = bare(index) {
            let [start, end] = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.integer_value(end)));
            let limits = &range.limits;
            return (quote!(#start #limits #end), Some(start.map_or(quote!(0), |start| quote!(#start))));
        }
        if self.infer_index(index) == Ty::Discrete {
            let position = self.integer_value(index);
            return (quote!(#position), Some(quote!(#position)));
        }
        let index = self.observed(index);
        (quote!(::core::clone::Clone::clone(&#index)), None)
    }
}

/// What `expr` is a field, an element or the target of, at any depth.
pub(super) fn base(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Field(field) => base(&field.base),
        Expr::Index(index) => base(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => base(&unary.expr),
        other => other,
    }
}
