//! Drop scopes. Lowering gives every intermediate value a variable, which must not outlive its statement or block.

use syn::{Expr, Item, Pat, parse_quote};

use super::analysis::{Operation, bare, is_dereference, names, operation};
use super::{Binding, Lowerer};
use crate::ir::{Callee, Op, Stmt, Ty, Var};
use crate::walk::visit::{self, Visit};

impl Lowerer {
    /// Runs `lower`, and then drops the values that it has defined, apart from those that it returns and binds.
    pub(super) fn dropping<R>(&mut self, lower: impl FnOnce(&mut Self) -> (R, Vec<Var>)) -> R {
        let (start, bound) = (self.out.len(), self.shadowed.len());
        let (result, mut kept) = lower(self);
        for (name, _) in &self.shadowed[bound..] {
            match self.env.get(name) {
                Some(Binding::Var(var)) if var.name != name => kept.push(var.clone()),
                // Its parts stay in use until it is consumed.
                Some(Binding::Closure(_) | Binding::Stream(..)) => return result,
                _ => {}
            }
        }
        if self.out.get(start..).is_some_and(|stmts| leaves_values(stmts, &kept)) {
            self.out.insert(start, Stmt::Enter);
            // An exit drops them on its way.
            let end = self.out.len() - usize::from(matches!(self.out.last(), Some(Stmt::Exit(_))));
            self.out.insert(end, Stmt::Leave(kept));
        }
        result
    }

    /// The value that `lower` gives, after all others that it has defined are dropped.
    pub(super) fn dropping_all_but(&mut self, lower: impl FnOnce(&mut Self) -> Var) -> Var {
        self.dropping(|this| {
            let value = lower(this);
            (value.clone(), vec![value])
        })
    }

    /// Whether `expr`, which stays as it was written, may make a temporary with a destructor.
    pub(super) fn has_temporaries(&self, expr: &Expr) -> bool {
        let mut search = Temporaries { lowerer: self, found: false };
        search.visit_expr(expr);
        search.found
    }

    /// If `let pattern = init` lets a temporary live on: `init`, with a scope of its own for each operand that does not.
    pub(super) fn extended(&self, pattern: &Pat, init: &Expr) -> Option<Expr> {
        let mut init = init.clone();
        let borrows = crate::tokens::mentions(pattern, |word| word == "ref");
        self.extends(&mut init, borrows).then_some(init)
    }

    /// Whether `expr` borrows a temporary where Rust extends its life, or is one that `is_borrowed` there.
    pub(super) fn extends(&self, expr: &mut Expr, is_borrowed: bool) -> bool {
        let any = |parts: &mut dyn Iterator<Item = &mut Expr>| {
            parts.fold(is_borrowed, |found, part| self.extends(part, false) | found)
        };
        match expr {
            Expr::Path(_) | Expr::Lit(_) => false,
            Expr::Paren(inner) => self.extends(&mut inner.expr, is_borrowed),
            Expr::Group(inner) => self.extends(&mut inner.expr, is_borrowed),
            Expr::Reference(reference) => self.extends(&mut reference.expr, true),
            Expr::Field(field) => is_borrowed && self.extends(&mut field.base, true),
            Expr::Index(index) => is_borrowed && self.extends(&mut index.expr, true),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => {
                is_borrowed && self.extends(expr, true)
            }
            Expr::Cast(cast) => self.extends(&mut cast.expr, false) | is_borrowed,
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                any(&mut elems.iter_mut())
            }
            Expr::Struct(literal) => any(&mut literal.fields.iter_mut().map(|field| &mut field.expr)),
            Expr::Call(call) if names::is_constructor(&call.func) => any(&mut call.args.iter_mut()),
            Expr::Block(block) => match block.block.stmts.last_mut() {
                Some(syn::Stmt::Expr(tail, None)) => self.extends(tail, false) | is_borrowed,
                _ => is_borrowed,
            },
            other => {
                if self.has_temporaries(other) {
                    *other = parse_quote!({ #other });
                }
                is_borrowed
            }
        }
    }
}

/// Whether one of the values that `stmts` define, apart from those that are `kept`, may still have to be dropped.
fn leaves_values(stmts: &[Stmt], kept: &[Var]) -> bool {
    let (mut left, mut outer): (Vec<&Var>, _) = (Vec::new(), Vec::new());
    for stmt in stmts {
        let moved = match stmt {
            Stmt::Enter => {
                outer.push(left.len());
                continue;
            }
            Stmt::Leave(survivors) => {
                let inner = left.split_off(outer.pop().unwrap_or_default().min(left.len()));
                left.extend(inner.into_iter().filter(|var| survivors.contains(var)));
                continue;
            }
            Stmt::Let { var, .. } if var.has_temporaries.get() && outer.is_empty() => return true,
            Stmt::Let { op: Op::Read(place), .. } if place.steps.is_empty() => vec![&place.root],
            // A number's methods take it by value, and a scope would keep its loop from being vectorised.
            Stmt::Call(call) => match &call.callee {
                Callee::Method { receiver, name, .. }
                    if receiver.steps.is_empty() && names::real_operands(&name.to_string()).is_some() =>
                {
                    [vec![&receiver.root], stmt.operands()].concat()
                }
                _ => stmt.operands(),
            },
            other => other.operands(),
        };
        let depth = outer.last().copied().unwrap_or_default().min(left.len());
        let inner = left.split_off(depth);
        left.extend(inner.into_iter().filter(|var| !moved.contains(var)));
        left.extend(stmt.defines().into_iter().filter(|var| var.may_drop()));
    }
    left.iter().any(|var| !kept.contains(var))
}

struct Temporaries<'a> {
    lowerer: &'a Lowerer,
    found: bool,
}

impl Temporaries<'_> {
    /// `expr` is used as a place.
    fn place(&mut self, expr: &Expr) {
        self.found |= match bare(expr) {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Range(_) | Expr::Closure(_) => false,
            pointer if is_dereference(pointer) => false,
            Expr::MethodCall(call) if names::starts_or_adapts_iteration(call) => false,
            value => self.lowerer.infer(value).may_drop(),
        };
    }
}

impl Visit<'_> for Temporaries<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::MethodCall(call) => {
                let is_arithmetic = names::real_operands(&call.method.to_string()).is_some()
                    && match bare(&call.receiver) {
                        Expr::MethodCall(inner) => names::real_operands(&inner.method.to_string()).is_some(),
                        other => matches!(other, Expr::Binary(_)),
                    };
                if !is_arithmetic {
                    self.place(&call.receiver);
                }
            }
            Expr::Reference(reference) => self.place(&reference.expr),
            Expr::Field(field) => self.place(&field.base),
            Expr::Index(index) => self.place(&index.expr),
            Expr::Unary(unary) if is_dereference(expr) => self.place(&unary.expr),
            Expr::Binary(binary) if matches!(operation(&binary.op), Operation::Comparison) => {
                let is_primitive = |side| matches!(self.lowerer.infer(side), Ty::Real | Ty::Discrete);
                if !is_primitive(&binary.left) && !is_primitive(&binary.right) {
                    [&binary.left, &binary.right].into_iter().for_each(|side| self.place(side));
                }
            }
            Expr::Match(selection) => {
                self.place(&selection.expr);
                return self.visit_expr(&selection.expr);
            }
            // These drop their own.
            Expr::Closure(_) | Expr::Block(_) | Expr::If(_) | Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => {
                return;
            }
            _ => {}
        }
        if !self.found {
            visit::visit_expr(self, expr);
        }
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        let body = invocation.parse_body::<crate::syntax::MacroArgs>();
        body.iter().flat_map(|body| &body.args).for_each(|arg| self.visit_expr(arg));
    }

    fn visit_item(&mut self, _: &Item) {}
}
