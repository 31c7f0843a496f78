//! Passes a type that the user wrote on to the `collect`, `sum` or `product` that has to produce it.

use quote::quote;
use syn::{Block, Expr, Local, Pat, Stmt, Type, parse_quote, parse_quote_spanned};

use crate::ir::Ty;
use crate::walk::visit_mut::{self, VisitMut};

/// Writes the types of annotated variables, and the function's `result`, as turbofishes.
pub(crate) fn spell_out_consumers(body: &mut Block, result: &Type) {
    Annotations.visit_block_mut(body);
    if let Some(Stmt::Expr(tail, None)) = body.stmts.last_mut() {
        hint(tail, result);
    }
}

fn hint(expr: &mut Expr, ty: &Type) {
    let Expr::MethodCall(call) = expr else { return };
    if let (true, None, Type::Tuple(halves)) = (call.method == "partition" && call.args.len() == 1, &call.turbofish, ty)
        && let Some(half) =
            halves.elems.first().filter(|half| matches!(super::ty_of(half, &[]), Ty::Vec(it) if *it == Ty::Real))
        && matches!(&*call.receiver, Expr::MethodCall(source) if source.method == "iter")
    {
        // Its vectors copy what the items refer to.
        call.turbofish = Some(parse_quote!(::<#half, _>));
    }
    // Other types have methods of these names too, without a generic argument.
    let needs_type = match super::ty_of(ty, &[]) {
        Ty::Fallible(_) => call.method == "collect" || call.method == "sum" || call.method == "product",
        Ty::Real | Ty::Discrete | Ty::Ref { .. } | Ty::Array(_) => false,
        _ => call.method == "collect",
    };
    if needs_type && call.args.is_empty() && call.turbofish.is_none() {
        call.turbofish = Some(parse_quote!(::<#ty>));
    }
}

struct Annotations;

impl VisitMut for Annotations {
    fn visit_local_mut(&mut self, local: &mut Local) {
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init) {
            hint(&mut init.expr, &typed.ty);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr
            && let (Expr::Path(callee), [items]) = (&*call.func, &Vec::from_iter(&call.args)[..])
            && let [owner, name] = Vec::from_iter(&callee.path.segments)[..]
            && owner.ident == "Vec"
            && name.ident == "from_iter"
        {
            let vector = if owner.arguments.is_none() { quote!(#owner<_>) } else { quote!(#owner) };
            *expr = parse_quote_spanned!(name.ident.span()=> (#items).into_iter().collect::<#vector>());
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
