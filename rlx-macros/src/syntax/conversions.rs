//! `T::from` for a generic scalar. Derivatives give it num-traits' `NumCast`, whose `from` would clash with std's.

use syn::{Block, Ident, parse_quote_spanned};

use super::Signature;
use super::types::bounds_of;
use crate::walk::visit_mut::{self, VisitMut};

/// Names the trait in each such call, if the scalar's own bounds have std's.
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
