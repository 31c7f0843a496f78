//! Boxes and references that become trait objects because of where they go: into a field or a parameter.
//!
//! Lowering gives each a variable, which would have the type that it starts with. So a copy of the whole expression, which
//! never runs, first settles the type that is expected of each.

use quote::{ToTokens, quote};
use syn::{Expr, parse_quote_spanned};

use super::analysis::{anchor, bare};
use super::stored::boxed;
use super::{Lowerer, Want};
use crate::ir::{Op, Place, Ty, Var};
use crate::names::{generated, quote_at};
use crate::syntax::MacroArgs;
use crate::walk::visit::{self, Visit};

/// Visits the parts of an operand that may be coerced. Those that `is_operand` itself are, without help.
fn each_coerced(expr: &mut Expr, is_operand: bool, visit: &mut dyn FnMut(&mut Expr)) {
    match expr {
        Expr::Paren(it) => each_coerced(&mut it.expr, is_operand, visit),
        Expr::Reference(it) if matches!(*it.expr, Expr::Array(_) | Expr::Macro(_)) => {
            each_coerced(&mut it.expr, false, visit)
        }
        Expr::Array(it) => it.elems.iter_mut().for_each(|element| each_coerced(element, false, visit)),
        Expr::Macro(it) if it.mac.path.is_ident("vec") => {
            if let Ok(mut body @ MacroArgs { repeats: false, .. }) = it.mac.parse_body() {
                body.args.iter_mut().for_each(|element| each_coerced(element, false, visit));
                it.mac.tokens = body.into_token_stream();
            }
        }
        Expr::Call(it) if matches!(&*it.func, Expr::Path(callee) if callee.path.is_ident("Some")) => {
            it.args.iter_mut().filter(|it| boxed(it).is_some()).for_each(visit);
        }
        Expr::Reference(_) if !is_operand => visit(expr),
        _ if boxed(expr).is_some_and(|inner| !is_operand || matches!(inner, Expr::Closure(_))) => visit(expr),
        _ => {}
    }
}

fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Call(it) => it.args.iter_mut().collect(),
        Expr::MethodCall(it) => it.args.iter_mut().collect(),
        Expr::Struct(it) => it.fields.iter_mut().map(|field| &mut field.expr).collect(),
        _ => Vec::new(),
    }
}

/// Finds out whether an expression can be written out a second time.
struct Repeatable<'a>(&'a Lowerer, bool);

impl Visit<'_> for Repeatable<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.1 &= match expr {
            Expr::Path(_) => {
                self.0.binding(expr).is_none() || self.0.variable(expr).is_some_and(|it| it.ty() != Ty::Closure)
            }
            Expr::Macro(it) => it.mac.path.is_ident("vec"),
            Expr::Closure(_)
            | Expr::Try(_)
            | Expr::Return(_)
            | Expr::Break(_)
            | Expr::Continue(_)
            | Expr::Verbatim(_) => false,
            _ => true,
        };
        visit::visit_expr(self, expr);
    }
}

impl Lowerer {
    /// Lowers the call or struct literal `expr`, if it has such parts.
    pub(super) fn with_expected_types(&mut self, expr: &Expr, want: Want) -> Option<Var> {
        let has_parts = |operand: &Expr| {
            !matches!(
                operand,
                Expr::Path(_) | Expr::Binary(_) | Expr::Lit(_) | Expr::Index(_) | Expr::Field(_) | Expr::MethodCall(_)
            )
        };
        let is_candidate = match expr {
            Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(syn::ExprMethodCall { args, .. }) => {
                args.iter().any(has_parts)
            }
            other => matches!(other, Expr::Struct(_)),
        };
        is_candidate.then_some(())?;
        let (mut unreached, mut lowered, mut parts) = (expr.clone(), expr.clone(), 0);
        let is_builtin = matches!(expr, Expr::Call(it) if crate::tokens::mentions(&it.func, |word| word == "__rt"));
        for operand in operands(&mut unreached) {
            each_coerced(operand, true, &mut |part| {
                parts += 1;
                *part = parse_quote_spanned!(anchor(part)=> __rt::anything());
            });
        }
        let mut repeatable = Repeatable(self, parts != 0 && !is_builtin && !self.is_kernel());
        repeatable.visit_expr(&unreached);
        if !repeatable.1 || self.is_stream(expr) {
            return None;
        }
        unreached = expr.clone();
        let mut witnesses = Vec::new();
        for operand in operands(&mut lowered) {
            each_coerced(operand, true, &mut |part| {
                let span = generated(anchor(part));
                let witness = self.constant(quote!(__rt::Expected::NEW), Ty::Inert, span);
                let witness = self.name(&witness);
                *part = parse_quote_spanned!(span=> __rt::functions::expected(#witness, #part));
                witnesses.push(witness);
            });
        }
        let mut witnesses = witnesses.into_iter();
        for operand in operands(&mut unreached) {
            each_coerced(operand, true, &mut |part| {
                let witness = witnesses.next();
                *part = parse_quote_spanned!(anchor(part)=> #witness.value());
            });
        }
        let unreached = self.substitute(&unreached);
        self.check(quote!(let _ = #unreached; ::core::unreachable!()));
        Some(self.expr(&lowered, want))
    }

    /// `part`, with the type of its `witness`.
    pub(super) fn expected(&mut self, witness: &Expr, part: &Expr) -> Var {
        let (witness, span) = (self.value(witness), anchor(part));
        if let Some(closure) = self.closure_to_store(bare(part)) {
            return self.stored_closure(closure, Some(quote!(#witness)));
        }

        let value = self.value(part);
        self.temp(quote_at!(span=> #witness.coerced(#value)), Ty::Unknown, Op::Read(Place::whole(&value)), span)
    }
}
