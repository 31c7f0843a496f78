//! Questions about an expression that are answered from its syntax, before anything is lowered.

mod borrows;
mod changes;
mod infer;
pub(super) mod names;
mod reach;
mod survey;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};

pub(super) use changes::Change;
pub(super) use infer::method_type;
pub(super) use survey::Survey;

/// `expr` without the parentheses and invisible groups around it.
pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

/// Whether `condition` binds variables.
pub(super) fn has_let(condition: &Expr) -> bool {
    match bare(condition) {
        Expr::Binary(chain) => matches!(chain.op, BinOp::And(_)) && (has_let(&chain.left) || has_let(&chain.right)),
        other => matches!(other, Expr::Let(_)),
    }
}

/// The token that stands for `expr` in messages.
pub(super) fn anchor(expr: &Expr) -> Span {
    match bare(expr) {
        Expr::Binary(binary) => binary.op.span(),
        Expr::MethodCall(call) => call.method.span(),
        Expr::Field(field) => field.member.span(),
        Expr::Block(block) => block.block.brace_token.span.join(),
        Expr::If(branch) => branch.if_token.span,
        Expr::Match(selection) => selection.match_token.span,
        Expr::ForLoop(looped) => looped.for_token.span,
        Expr::While(looped) => looped.while_token.span,
        Expr::Loop(looped) => looped.loop_token.span,
        other => other.span(),
    }
}

pub(super) fn is_literal(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Lit(_))
}

pub(super) fn is_dereference(expr: &Expr) -> bool {
    matches!(expr, Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)))
}

/// What a binary operator does. The names are those of the methods of std's traits.
pub(super) enum Operation {
    Arithmetic(&'static str),
    Update(&'static str),
    Comparison,
    Lazy,
}

pub(super) fn operation(operator: &BinOp) -> Operation {
    macro_rules! operations {
        ($($name:literal $plain:ident $update:ident),*) => {
            match operator {
                $(BinOp::$plain(_) => Operation::Arithmetic($name), BinOp::$update(_) => Operation::Update($name),)*
                BinOp::And(_) | BinOp::Or(_) => Operation::Lazy,
                _ => Operation::Comparison,
            }
        };
    }
    operations!(
        "add" Add AddAssign, "sub" Sub SubAssign, "mul" Mul MulAssign, "div" Div DivAssign, "rem" Rem RemAssign,
        "bitand" BitAnd BitAndAssign, "bitor" BitOr BitOrAssign, "bitxor" BitXor BitXorAssign,
        "shl" Shl ShlAssign, "shr" Shr ShrAssign
    )
}
