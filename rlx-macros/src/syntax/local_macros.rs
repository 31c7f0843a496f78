//! Expands the `macro_rules!` that a function defines in its own body, so that their code can be lowered.
//!
//! A call that might mean something else once it is written out stays as it is, and is refused if a derivative reaches it.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser;
use syn::{Block, Expr, Item, Macro, Stmt};

use super::MacroArgs;
use super::macro_rules::Rules;
use crate::tokens::{for_each_ident, is_punct, mentions, replace_idents};
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// How deep expansions may nest, and how many a function may have.
const MAX_DEPTH: usize = 32;
const MAX_EXPANSIONS: usize = 2000;

/// The `outer` macros are those of an annotated module around the `function`.
pub(crate) fn expand(body: &mut Block, function: &syn::Signature, outer: &[syn::ItemMacro]) {
    let params =
        function.inputs.iter().filter_map(|it| if let syn::FnArg::Typed(it) = it { Some(&it.pat) } else { None });
    let all: Vec<Stmt> = params.map(|pattern| syn::parse_quote!(let #pattern;)).chain(body.stmts.clone()).collect();
    let scope: Vec<_> = outer
        .iter()
        .filter_map(|it| Some((it.ident.clone()?, usable(&it.mac, &all).filter(|_| !is_conditional(it)))))
        .collect();
    if mentions(body, |word| word == "macro_rules" || scope.iter().any(|(name, _)| name == word)) {
        Expander { scope, ..Expander::default() }.visit_block_mut(body);
    }
}

fn is_conditional(definition: &syn::ItemMacro) -> bool {
    definition.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

#[derive(Default)]
struct Expander {
    /// The macros in scope, each with its rules if they can be applied here.
    scope: Vec<(Ident, Option<Rules>)>,
    depth: usize,
    expansions: usize,
}

/// The variables that patterns declare.
#[derive(Default)]
struct Variables(HashSet<String>);

impl Visit<'_> for Variables {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let name = binding.ident.to_string();
        self.0.extend((!name.starts_with(char::is_uppercase)).then_some(name));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, invocation: &Macro) {
        invocation.parse_body::<MacroArgs>().iter().flat_map(|body| &body.args).for_each(|arg| self.visit_expr(arg));
    }
}

impl Variables {
    fn of(stmts: &[Stmt]) -> HashSet<String> {
        let mut variables = Self::default();
        stmts.iter().for_each(|stmt| variables.visit_stmt(stmt));
        variables.0
    }
}

/// Spells out `Point { x }` as `Point { x: x }`, so that the variable can be renamed apart from the field.
struct Members<'a>(&'a HashMap<String, Ident>);

impl Members<'_> {
    fn restore(&self, member: &mut syn::Member) {
        if let syn::Member::Named(name) = member
            && let Some(original) = self.0.get(&name.to_string())
        {
            *name = original.clone();
        }
    }
}

impl VisitMut for Members<'_> {
    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.restore(&mut field.member);
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.restore(&mut field.member);
        self.visit_pat_mut(&mut field.pat);
    }
}

impl Expander {
    /// The statements that `invocation` stands for. The macro's own variables get names that nothing else has.
    fn statements(&mut self, invocation: &Macro) -> Option<Vec<Stmt>> {
        let name = invocation.path.get_ident()?;
        let rules = self.scope.iter().rev().find(|(defined, _)| defined == name)?.1.as_ref()?;
        (self.depth < MAX_DEPTH && self.expansions < MAX_EXPANSIONS).then_some(())?;
        self.expansions += 1;
        let (number, mut originals) = (self.expansions, HashMap::new());
        let mut mark = |before: &[TokenTree], word: &Ident, after: &[TokenTree]| {
            let follows_dot = is_punct(before.last(), '.') && !is_punct(before.iter().nth_back(1), '.');
            let is_call = is_punct(after.first(), '!') && matches!(after.get(1), Some(TokenTree::Group(_)));
            let is_plain = syn::parse2::<Ident>(word.to_token_stream()).is_ok();
            let marked = format_ident!("{word}_of_macro{number}", span = word.span());
            let may_be_variable =
                is_plain && !follows_dot && !is_call && !word.to_string().starts_with(char::is_uppercase);
            may_be_variable.then(|| {
                originals.insert(marked.to_string(), word.clone());
                marked
            })
        };
        let code = rules.apply(invocation.tokens.clone(), &mut mark)?;
        let mut block: Block = syn::parse2(quote!({ #code })).ok()?;
        Members(&originals).visit_block_mut(&mut block);
        let own = Variables::of(&block.stmts);
        let restored = replace_idents(quote!(#block), &mut |_, word, _| {
            let marked = word.to_string();
            originals.get(&marked).filter(|_| !own.contains(&marked)).map(ToTokens::to_token_stream)
        });
        // A format string names a variable in its text, where it cannot be renamed.
        let text = restored.to_string();
        let is_formatted =
            |name: &Ident| [format!("{{{name}}}"), format!("{{{name}:")].iter().any(|it| text.contains(it));
        if own.iter().filter_map(|marked| originals.get(marked)).any(is_formatted) {
            return None;
        }
        Some(syn::parse2::<Block>(restored).ok()?.stmts)
    }

    fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        self.depth += 1;
        visit(self);
        self.depth -= 1;
    }
}

/// The rules of `definition`, unless `later` code declares a name that it uses, or it has a label.
fn usable(definition: &Macro, later: &[Stmt]) -> Option<Rules> {
    let rules = Rules::parse(definition.tokens.clone())?;
    let (declared, mut is_hidden) = (Variables::of(later), false);
    for body in rules.bodies() {
        let own = Block::parse_within.parse2(without_fragments(body.clone()));
        let own = own.map(|stmts| Variables::of(&stmts)).unwrap_or_default();
        replace_idents(body.clone(), &mut |before, word, _| {
            let (name, follows) = (word.to_string(), |character| is_punct(before.last(), character));
            is_hidden |= follows('\'') && name != "static";
            is_hidden |= !follows('$') && !follows('.') && declared.contains(&name) && !own.contains(&name);
            None
        });
    }
    (!is_hidden).then_some(rules)
}

/// `body` with `$name` as a plain word, and each repetition once.
fn without_fragments(body: TokenStream) -> TokenStream {
    let (mut tokens, mut out) = (body.into_iter(), TokenStream::new());
    while let Some(token) = tokens.next() {
        match token {
            _ if is_punct(Some(&token), '$') => match tokens.next() {
                Some(TokenTree::Group(repeated)) => {
                    out.extend(without_fragments(repeated.stream()));
                    tokens.find(|token| ['*', '+', '?'].into_iter().any(|it| is_punct(Some(token), it)));
                }
                _ => out.extend(quote!(fragment)),
            },
            TokenTree::Group(group) => {
                let inner = proc_macro2::Group::new(group.delimiter(), without_fragments(group.stream()));
                out.extend([TokenTree::from(inner)]);
            }
            other => out.extend([other]),
        }
    }
    out
}

fn defined(stmt: &Stmt) -> Option<(&Ident, &syn::ItemMacro)> {
    let Stmt::Item(Item::Macro(definition)) = stmt else { return None };
    Some((definition.ident.as_ref()?, definition))
}

impl VisitMut for Expander {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let (outer, mut position) = (self.scope.len(), 0);
        while let Some(stmt) = block.stmts.get(position) {
            if let Some((name, definition)) = defined(stmt) {
                let rules =
                    usable(&definition.mac, &block.stmts[position + 1..]).filter(|_| !is_conditional(definition));
                self.scope.push((name.clone(), rules));
            } else if let Stmt::Macro(call @ syn::StmtMacro { attrs, semi_token, .. }) = stmt
                && attrs.is_empty()
                && let Some(stmts) = self.statements(&call.mac)
            {
                let (mut inner, semicolon) = (Block { brace_token: block.brace_token, stmts }, *semi_token);
                if let Some(Stmt::Expr(_, last) | Stmt::Macro(syn::StmtMacro { semi_token: last, .. })) =
                    inner.stmts.last_mut()
                {
                    *last = last.or(semicolon);
                }
                self.nested(|this| this.visit_block_mut(&mut inner));
                let len = inner.stmts.len();
                block.stmts.splice(position..=position, inner.stmts);
                position += len;
                continue;
            } else {
                self.visit_stmt_mut(&mut block.stmts[position]);
            }
            position += 1;
        }
        self.scope.truncate(outer);
        // A definition stays only for calls that are left.
        for position in (0..block.stmts.len()).rev() {
            let Some((name, _)) = defined(&block.stmts[position]) else { continue };
            let (later, mut is_used) = (&block.stmts[position + 1..], self.depth > 0);
            let earlier = block.stmts[..position].iter().filter(|stmt| defined(stmt).is_some());
            for_each_ident(quote!(#(#earlier)* #(#later)*), &mut |word| is_used |= word == name);
            if !is_used {
                block.stmts.remove(position);
            }
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let expanded = match &*expr {
            Expr::Macro(call) if call.attrs.is_empty() => self.statements(&call.mac),
            _ => None,
        };
        let Some(stmts) = expanded else { return visit_mut::visit_expr_mut(self, expr) };
        *expr = match &stmts[..] {
            [Stmt::Expr(only, None)] => syn::parse_quote!((#only)),
            _ => syn::parse_quote!(({ #(#stmts)* })),
        };
        self.nested(|this| this.visit_expr_mut(expr));
    }

    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        let is_ours = |word: &Ident| self.scope.iter().any(|(name, _)| name == word);
        if let Ok(mut body) = invocation.parse_body::<MacroArgs>()
            && mentions(&invocation.tokens, is_ours)
        {
            body.args.iter_mut().for_each(|arg| self.visit_expr_mut(arg));
            invocation.tokens = body.into_token_stream();
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
