//! A user's `Sum`. It gets an iterator, which carries no derivative, so it counts only if it plainly adds up its items.

use syn::{BinOp, Block, Error, Expr, ImplItemFn, Pat, Result, Stmt};

/// Checks that `method` is `iter.fold(start, +)`, or a loop that does the same.
pub(crate) fn check_adds_up(method: &ImplItemFn) -> Result<()> {
    let items = method.sig.inputs.first().and_then(|input| match input {
        syn::FnArg::Typed(typed) => Some(&*typed.pat),
        syn::FnArg::Receiver(_) => None,
    });
    match items.is_some_and(|items| folds(&method.block, items) || loops(&method.block, items)) {
        true => Ok(()),
        false => Err(Error::new(
            method.sig.ident.span(),
            "#[differentiate] supports a `sum` of the form `items.fold(zero, |a, b| a + b)`",
        )),
    }
}

/// Whether `expr` is the variable that `pattern` binds, or its target.
fn names(expr: &Expr, pattern: &Pat) -> bool {
    match (expr, pattern) {
        (Expr::Unary(unary), _) if matches!(unary.op, syn::UnOp::Deref(_)) => names(&unary.expr, pattern),
        (_, Pat::Reference(syn::PatReference { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. })) => names(expr, pat),
        (_, Pat::Type(typed)) => names(expr, &typed.pat),
        (Expr::Path(path), Pat::Ident(binding)) => path.path.is_ident(&binding.ident),
        _ => false,
    }
}

fn folds(body: &Block, items: &Pat) -> bool {
    let [Stmt::Expr(Expr::MethodCall(call), None)] = &body.stmts[..] else { return false };
    let adds = match call.args.get(1) {
        Some(Expr::Path(function)) => {
            let mut names = function.path.segments.iter().rev().map(|segment| segment.ident.to_string());
            names.next().is_some_and(|name| name == "add")
                && names.next().is_some_and(|owner| owner.starts_with(char::is_uppercase))
        }
        Some(Expr::Closure(closure)) if closure.inputs.len() == 2 => matches!(&*closure.body, Expr::Binary(sum)
            if matches!(sum.op, BinOp::Add(_))
                && names(&sum.left, &closure.inputs[0])
                && names(&sum.right, &closure.inputs[1])),
        _ => false,
    };
    call.method == "fold" && names(&call.receiver, items) && adds
}

fn loops(body: &Block, items: &Pat) -> bool {
    let [Stmt::Local(total), Stmt::Expr(Expr::ForLoop(looped), _), Stmt::Expr(result, None)] = &body.stmts[..] else {
        return false;
    };
    let [Stmt::Expr(Expr::Binary(sum), _)] = &looped.body.stmts[..] else { return false };
    let adds = matches!(sum.op, BinOp::AddAssign(_)) && names(&sum.left, &total.pat) && names(&sum.right, &looped.pat);
    adds && names(&looped.expr, items) && names(result, &total.pat)
}
