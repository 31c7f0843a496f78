//! The conversions of generic parameters: `from` of a scalar, and `as_ref` to a slice.

use syn::{Block, Expr, Ident, Type, parse_quote_spanned};

use super::types::{bounds_of, first_argument, last_segment};
use super::{Parameter, Signature};
use crate::tokens::is_same;
use crate::walk::visit_mut::{self, VisitMut};

/// Names the trait in each `T::from`, if the scalar's own bounds have std's. Derivatives give it `NumCast`, which has one too.
pub(crate) fn spell_out(signature: &Signature, body: &mut Block) {
    let has_from = |scalar: &&Ident| {
        let mut names = bounds_of(scalar, &signature.generics).into_iter().filter_map(|it| it.path.segments.last());
        names.any(|name| ["From", "DualNum", "DualNumCopy"].iter().any(|it| name.ident == it))
    };
    let scalars: Vec<&Ident> = signature.scalars.iter().filter(has_from).collect();
    if !scalars.is_empty() {
        Conversions(scalars).visit_block_mut(body);
    }
}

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

struct Conversions<'a>(Vec<&'a Ident>);

impl VisitMut for Conversions<'_> {
    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        if let [scalar, name] = Vec::from_iter(&expr.path.segments)[..]
            && expr.qself.is_none()
            && name.ident == "from"
            && self.0.contains(&&scalar.ident)
        {
            *expr = parse_quote_spanned!(name.ident.span()=> <#scalar as ::core::convert::From<_>>::#name);
        }
    }

    fn visit_macro_mut(&mut self, invocation: &mut syn::Macro) {
        if let Ok(mut body) = invocation.parse_body::<super::MacroArgs>() {
            body.args.iter_mut().for_each(|arg| visit_mut::visit_expr_mut(self, arg));
            invocation.tokens = quote::ToTokens::into_token_stream(body);
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
