//! ndarray's `azip!`, as the `Zip` that it stands for.

use quote::format_ident;
use syn::parse::ParseStream;
use syn::{Block, Expr, Macro, Pat, Stmt, Token, parse_quote_spanned};

use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

pub(crate) fn spell_out(body: &mut Block) {
    if mentions(body, |word| word == "azip") {
        let mut zips = Zips(Vec::new());
        zips.visit_block_mut(body);
        body.stmts.splice(0..0, zips.0);
    }
}

/// It collects items that compile only if each macro is ndarray's own.
struct Zips(Vec<Stmt>);

impl Zips {
    fn written_out(&mut self, invocation: &Macro) -> Option<Expr> {
        let (path, name) = (&invocation.path, &invocation.path.segments.last().filter(|it| it.ident == "azip")?.ident);
        let (span, (is_indexed, patterns, operands, body)) = (name.span(), invocation.parse_body_with(read).ok()?);
        let ((first, others), start) =
            (operands.split_first()?, format_ident!("{}", if is_indexed { "indexed" } else { "from" }));
        self.0.push(parse_quote_spanned!(span=> const _: () = {
            use #path as #name;
            const _: fn() = || { use ::ndarray::*; #name!((_ in &[0u8][..]) ()); };
        };));
        Some(
            parse_quote_spanned!(span=> ::ndarray::Zip::#start(#first) #(.and(#others))* .for_each(|#(#patterns),*| #body)),
        )
    }
}

/// Reads `(index i, a in &x, ..) body`.
fn read(input: ParseStream) -> syn::Result<(bool, Vec<Pat>, Vec<Expr>, Expr)> {
    let (header, mut patterns, mut operands) = (input.parse::<proc_macro2::Group>()?, Vec::new(), Vec::new());
    let parts = |header: ParseStream| {
        let is_indexed = header.cursor().ident().is_some_and(|(word, _)| word == "index") && !header.peek2(Token![in]);
        if is_indexed {
            header.parse::<syn::Ident>()?;
        }
        while !header.is_empty() {
            patterns.push(Pat::parse_single(header)?);
            if header.parse::<Option<Token![in]>>()?.is_some() {
                operands.push(header.parse()?);
            }
            header.parse::<Option<Token![,]>>()?;
        }
        Ok(is_indexed)
    };
    Ok((syn::parse::Parser::parse2(parts, header.stream())?, patterns, operands, input.parse()?))
}

impl VisitMut for Zips {
    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(call) = stmt
            && call.attrs.is_empty()
            && let Some(zip) = self.written_out(&call.mac)
        {
            *stmt = Stmt::Expr(zip, call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && let Some(zip) = self.written_out(&call.mac)
        {
            *expr = zip;
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
