//! `#[differentiate(checkpoint)]` on a loop. Rust takes no attribute macro there, so the function's own removes it.

use syn::{Attribute, Block, Error, Expr, Item, Result, Stmt, parse_quote};

use super::is_our_attribute;
use crate::errors::Errors;
use crate::walk::visit_mut::{self, VisitMut};

/// Removes the attributes from the loops in `body`. Returns whether there were any.
pub(crate) fn strip(body: &mut Block) -> bool {
    let mut found = false;
    Loops(|_: Vec<Attribute>, _: &mut Expr| found = true).visit_block_mut(body);
    found
}

/// Replaces the attributes by a first statement in each loop, which can stay there if no derivative reaches the loop.
pub(crate) fn mark(body: &mut Block) -> Result<()> {
    let mut errors = Errors::default();
    Loops(|attributes: Vec<Attribute>, looped: &mut Expr| {
        let is_other = |attribute: &&Attribute| !attribute.parse_args().is_ok_and(|it: syn::Ident| it == "checkpoint");
        match (attributes.iter().find(is_other), looped) {
            (Some(other), _) => {
                errors.push(Error::new_spanned(other, "a loop takes only `#[differentiate(checkpoint)]`"));
            }
            (_, Expr::ForLoop(syn::ExprForLoop { body, .. }) | Expr::While(syn::ExprWhile { body, .. })) => {
                body.stmts.insert(0, marker());
            }
            _ => errors.push(Error::new_spanned(&attributes[0], "only a `for` or `while` loop can be checkpointed")),
        }
    })
    .visit_block_mut(body);
    errors.or(())
}

pub(crate) fn is_marked(body: &Block) -> bool {
    let Some(Stmt::Expr(Expr::Call(call), Some(_))) = body.stmts.first() else { return false };
    matches!(&*call.func, Expr::Path(callee) if callee.path.segments.last().is_some_and(|it| it.ident == "checkpoint_mark"))
}

/// Whether `body`, or any loop in it, is marked.
pub(crate) fn has_marks(body: &Block) -> bool {
    crate::tokens::mentions(body, |word| word == "checkpoint_mark")
}

fn marker() -> Stmt {
    parse_quote!(__rt::checkpoint_mark();)
}

/// Takes our attributes from each loop that has any, and hands both to a function.
struct Loops<F>(F);

impl<F: FnMut(Vec<Attribute>, &mut Expr)> VisitMut for Loops<F> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::ForLoop(syn::ExprForLoop { attrs, .. })
        | Expr::While(syn::ExprWhile { attrs, .. })
        | Expr::Loop(syn::ExprLoop { attrs, .. }) = expr
        {
            let ours: Vec<Attribute> = attrs.extract_if(.., |attribute| is_our_attribute(attribute)).collect();
            if !ours.is_empty() {
                (self.0)(ours, expr);
            }
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
