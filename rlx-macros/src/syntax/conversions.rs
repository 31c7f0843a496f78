//! Generic parameters that `as_ref` converts to a slice.

use syn::{Block, Expr, Ident, Type, parse_quote_spanned};

use super::types::{bounds_of, first_argument, last_segment};
use super::{Parameter, Signature};
use crate::tokens::is_same;
use crate::walk::visit_mut::{self, VisitMut};

impl Signature {
    /// If `param` is an input whose type parameter is bounded by `AsRef<[T]>`: that parameter, and `T`.
    pub(super) fn slice_bound<'a>(&'a self, param: &'a Parameter) -> Option<(&'a Ident, &'a Type)> {
        let name = &last_segment(param.referent()).filter(|_| param.is_input())?.ident;
        let bounds = bounds_of(name, &self.generics).into_iter().filter_map(|bound| bound.path.segments.last());
        bounds.filter(|bound| bound.ident == "AsRef").find_map(|bound| match first_argument(bound)? {
            Type::Slice(slice) => Some((name, &*slice.elem)),
            _ => None,
        })
    }
}

/// Makes `as_ref` on each such input a call of the runtime's function. The variables have been resolved.
pub(crate) fn spell_out_slices(signature: &Signature, body: &mut Block) {
    struct Slices<'a>(&'a Signature);

    impl VisitMut for Slices<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
            if let Expr::MethodCall(call) = expr
                && call.method == "as_ref"
                && let Some(param) = self
                    .0
                    .params
                    .iter()
                    .find(|it| matches!(&it.pattern, syn::Pat::Ident(it) if is_same(&it.ident, &call.receiver)))
                && self.0.slice_bound(param).is_some()
            {
                let (receiver, step) =
                    (&call.receiver, (!is_same(&param.ty, param.referent())).then(|| quote::quote!(*)));
                *expr = parse_quote_spanned!(call.method.span()=> __rt::functions::as_slice(&#step #receiver));
            }
        }
    }

    if signature.params.iter().any(|param| signature.slice_bound(param).is_some()) {
        Slices(signature).visit_block_mut(body);
    }
}
