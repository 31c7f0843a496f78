//! Callees whose names go against Rust's conventions, from which lowering tells a module from a type, and a function from
//! a constructor.

use std::collections::BTreeMap;

use proc_macro2::Ident;
use syn::{Block, Expr, ExprPath, Item, Stmt, TypePath, parse_quote_spanned};

use super::{MacroArgs, is_discrete_name, is_real_name};
use crate::names::{generated, without_generics};
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// Writes `c64::new` as `<c64>::new`, and imports `J_nu` under a name in lower case. `functions` are known to be such.
pub(crate) fn spell_out(body: &mut Block, declared: &syn::Signature, functions: &[Ident]) {
    let mut types = Types(Vec::new());
    types.visit_signature(declared);
    types.visit_block(body);
    let mut paths = Paths { types: types.0, functions, own: &declared.ident, imports: BTreeMap::new() };
    paths.visit_block_mut(body);
}

/// Finds the types that are one name.
struct Types(Vec<Ident>);

impl Visit<'_> for Types {
    fn visit_type_path(&mut self, ty: &TypePath) {
        self.0.extend(ty.path.get_ident().cloned());
        visit::visit_type_path(self, ty);
    }
}

struct Paths<'a> {
    types: Vec<Ident>,
    functions: &'a [Ident],
    own: &'a Ident,
    /// What the current block needs, by the new name.
    imports: BTreeMap<Ident, Stmt>,
}

impl Paths<'_> {
    /// Whether `name` is a type that looks like a module, or like the trait of num-traits.
    fn is_disguised_type(&self, name: &Ident) -> bool {
        let text = name.to_string();
        let is_like_primitive = matches!(&*text, "c32" | "c64" | "c128");
        (text.starts_with(char::is_lowercase) || text == "Float")
            && !is_real_name(&text)
            && !is_discrete_name(&text)
            && text != "str"
            && (is_like_primitive || self.types.contains(name))
    }

    fn is_capitalised_function(&self, path: &ExprPath) -> bool {
        let mut names = path.path.segments.iter().rev().map(|it| &it.ident);
        let is_capitalised = |name: &Ident| name.to_string().starts_with(char::is_uppercase);
        let Some(name) = names.next().filter(|name| is_capitalised(name) && path.qself.is_none()) else { return false };
        let is_known = path.path.segments.len() == 1 && (self.functions.contains(name) || name == self.own);
        is_known || name.to_string().contains('_') && !names.any(is_capitalised)
    }
}

impl VisitMut for Paths<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = std::mem::take(&mut self.imports);
        visit_mut::visit_block_mut(self, block);
        block.stmts.splice(0..0, std::mem::replace(&mut self.imports, outer).into_values());
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr
            && let Expr::Path(callee) = &mut *call.func
            && self.is_capitalised_function(callee)
            && let (import, Some(mut last)) = (without_generics(&callee.path), callee.path.segments.pop())
        {
            let (span, spelling) = (generated(last.ident.span()), quote::quote!(#import).to_string());
            last.ident =
                Ident::new(&format!("function_{}", spelling.replace(|it: char| !it.is_alphanumeric(), "_")), span);
            let alias = &last.ident;
            self.imports.insert(alias.clone(), parse_quote_spanned!(span=> use #import as #alias;));
            callee.path = last.into();
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_expr_path_mut(&mut self, path: &mut ExprPath) {
        if let [owner, member] = Vec::from_iter(&path.path.segments)[..]
            && path.qself.is_none()
            && path.path.leading_colon.is_none()
            && self.is_disguised_type(&owner.ident)
        {
            *path = parse_quote_spanned!(owner.ident.span()=> <#owner>::#member);
        }
    }

    fn visit_macro_mut(&mut self, invocation: &mut syn::Macro) {
        if let (true, Ok(mut body)) = (invocation.path.is_ident("vec"), invocation.parse_body::<MacroArgs>()) {
            body.args.iter_mut().for_each(|arg| self.visit_expr_mut(arg));
            invocation.tokens = quote::ToTokens::into_token_stream(body);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
