//! Place expressions.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, Member, UnOp};

use super::analysis::{anchor, bare, names};
use super::{Binding, Lowerer};
use crate::ir::{self, Place, Step, Stmt, Subscript, Ty, Var};
use crate::names::field_key;
use crate::syntax::sites;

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
                pointer.dereferenced()
            }
            other => {
                let root = match self.binding(other) {
                    Some(Binding::Var(var)) if var.inline.is_none() => {
                        return Place { span: other.span(), ..Place::whole(var) };
                    }
                    Some(Binding::Var(var)) => var.clone(),
                    Some(Binding::Closure(_)) => {
                        self.tracker.store_closures_next_time();
                        self.refuse(other.span(), names::CLOSURE_AS_VALUE)
                    }
                    Some(Binding::Stream(..)) => {
                        self.keep_as_value(other);
                        self.refuse(other.span(), names::ITERATOR_AS_VALUE)
                    }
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
        let ty = whole.ty.field(member);
        whole.peeled().then(Step::Field { variant: 0, key: field_key(member), written: Some(member.clone()) }, ty)
    }

    fn element(&mut self, ExprIndex { attrs, expr, index, bracket_token }: &ExprIndex, writes: bool) -> Place {
        let container = self.place_for(expr, writes);
        let ty = container.ty.indexed(&self.infer_index(index));
        let index = if container.ty.element().is_some() && self.variable(index).is_none() && !self.is_kernel() {
            let index = self.with_integer_operands(index);
            self.index(&index)
        } else if *container.ty.peeled() == Ty::Unknown && !self.is_kernel() {
            self.any_index(index)
        } else {
            self.index(index)
        };
        let located = self.locate(&container, &index, writes, container.span).map(|var| var.sited(sites::among(attrs)));
        container.indexed(index, located, Some(bracket_token.span.join()), ty)
    }

    /// Asks how `container` is indexed, if it may be of the user's own type.
    pub(super) fn locate(&mut self, container: &Place, index: &Subscript, writes: bool, span: Span) -> Option<Var> {
        if *container.ty.peeled() != Ty::Unknown {
            return None;
        }
        let var = self.vars.fresh("located", Ty::Receipt, span);
        self.out.push(Stmt::Locate {
            var: var.clone(),
            place: container.clone().peeled(),
            index: index.clone(),
            writes,
        });
        Some(var)
    }

    /// The index of a container that may take any type. One that is written as a tuple or an array has a variable for each axis.
    fn any_index(&mut self, index: &Expr) -> Subscript {
        let (axes, join): (Vec<&Expr>, fn(_) -> _) = match bare(index) {
            Expr::Tuple(tuple) if tuple.elems.len() > 1 => (tuple.elems.iter().collect(), ir::Expr::Tuple),
            Expr::Array(array) if array.elems.len() > 1 => (array.elems.iter().collect(), ir::Expr::Array),
            _ => (vec![index], ir::Expr::Tuple),
        };
        let are_integers = axes.iter().all(|axis| self.infer(axis) == Ty::Discrete);
        let subscript = if axes.len() > 1 && axes.iter().all(|axis| self.infer_index(axis) == Ty::Discrete) {
            let axes = axes.iter().map(|axis| self.integer_value(axis).into()).collect();
            Subscript::Position(self.integer(join(axes), index.span()))
        } else {
            self.index(index)
        };
        match subscript {
            Subscript::Position(index) if !are_integers => Subscript::Other(index),
            known => known,
        }
    }

    /// Evaluates an index, so that it can be used again.
    fn index(&mut self, index: &Expr) -> Subscript {
        if let Expr::Range(range) = bare(index) {
            let [start, end] = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.integer_value(end)));
            return Subscript::Range { start, end, inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)) };
        }
        match self.infer_index(index) {
            Ty::Discrete => Subscript::Position(self.integer_value(index)),
            _ => Subscript::Other(self.observed(index)),
        }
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
