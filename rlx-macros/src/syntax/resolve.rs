//! Gives every local variable a name of its own, so that later stages need no scopes and no hygiene.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Block, Expr, Item, Lit, Macro, Pat, Result, Stmt, Token};

use crate::errors::Errors;
use crate::names::generated;
use crate::tokens::{is_punct, mentions, replace_idents};
use crate::walk::visit_mut::{self, VisitMut};

/// Renames the variables of a function, in place, and returns how many it has.
pub(crate) fn resolve<'a>(params: impl Iterator<Item = &'a mut Pat>, body: &mut Block) -> Result<usize> {
    Resolver::default().function(params, body)
}

/// [`resolve`] for a method that goes into a function with so many `variables`, where its `self` is the `receiver`.
pub(super) fn resolve_helper<'a>(
    params: impl Iterator<Item = &'a mut Pat>,
    body: &mut Block,
    receiver: &Ident,
    variables: usize,
) -> Result<usize> {
    let own = Local { name: "self".to_owned(), context: String::new(), unique: receiver.to_string() };
    Resolver { scope: vec![own], count: variables, errors: Errors::default() }.function(params, body)
}

/// The name that the user gave a resolved variable.
pub(crate) fn source_name(resolved: &str) -> &str {
    resolved.rsplit_once("__").map_or(resolved, |(name, _)| name)
}

/// Whether `name` is that of a resolved variable.
pub(crate) fn is_resolved(name: &Ident) -> bool {
    name.to_string().rsplit_once("__").is_some_and(|(_, number)| number.parse::<usize>().is_ok())
}

/// Whether `binding` has no pattern after an `@` that could matter.
pub(crate) fn is_only_name(binding: &syn::PatIdent) -> bool {
    binding.subpat.as_ref().is_none_or(|(_, inner)| matches!(**inner, Pat::Wild(_)))
}

/// The body of a macro that takes expressions, separated by commas, or by one semicolon as in `vec![0.0; n]`.
pub(crate) struct MacroArgs {
    pub(crate) args: Vec<Expr>,
    pub(crate) repeats: bool,
    /// What stands before each, as `target:` or the `name = ?` of a field that tracing formats.
    pub(crate) labels: Vec<TokenStream>,
}

/// Takes the label before an argument. That of `?name` is written out, since the variable will be renamed.
fn label(input: ParseStream) -> Result<TokenStream> {
    let sigil =
        |input: ParseStream| (input.peek(Token![?]) || input.peek(Token![%])).then(|| input.parse::<TokenTree>());
    let name =
        |input: ParseStream| Punctuated::<Ident, Token![.]>::parse_separated_nonempty_with(input, Ident::parse_any);
    if let Some(sigil) = sigil(input) {
        let (sigil, name) = (sigil?, name(&input.fork())?);
        return Ok(quote!(#name = #sigil));
    }
    let ahead = input.fork();
    let Ok(name) = name(&ahead) else { return Ok(TokenStream::new()) };
    let label = if ahead.peek(Token![:])
        && !ahead.peek(Token![::])
        && ["target", "parent", "name"].contains(&&*quote!(#name).to_string())
    {
        ahead.parse::<TokenTree>()?.into_token_stream()
    } else if let (Ok(equals), Some(sigil)) = (ahead.parse::<Token![=]>(), sigil(&ahead)) {
        let sigil = sigil?;
        quote!(#equals #sigil)
    } else {
        return Ok(TokenStream::new());
    };
    input.advance_to(&ahead);
    Ok(quote!(#name #label))
}

impl Parse for MacroArgs {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut body = Self { args: Vec::new(), repeats: false, labels: Vec::new() };
        while !input.is_empty() {
            body.labels.push(label(input)?);
            body.args.push(input.parse()?);
            if body.args.len() == 1 && input.parse::<Option<Token![;]>>()?.is_some() {
                body.args.push(input.parse()?);
                return Ok(Self { repeats: true, ..body });
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(body)
    }
}

impl ToTokens for MacroArgs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (args, labels) = (&self.args, self.labels.iter().cloned().chain(std::iter::repeat_with(TokenStream::new)));
        tokens.extend(if self.repeats { quote!(#(#args);*) } else { quote!(#(#labels #args),*) });
    }
}

/// The `match` that `mac` stands for, if it is a `matches!`.
pub(super) fn matches_as_match(mac: &Macro) -> Option<Expr> {
    if mac.path.segments.last()?.ident != "matches" {
        return None;
    }
    let parts = |input: ParseStream| {
        let (subject, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        let mut arm: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        arm.pop_if(|last| is_punct(Some(last), ','));
        Ok(quote!((match (#subject) { #(#arm)* => true, _ => false })))
    };
    syn::parse2(mac.parse_body_with(parts).ok()?).ok()
}

struct Local {
    name: String,
    context: String,
    unique: String,
}

#[derive(Default)]
struct Resolver {
    scope: Vec<Local>,
    count: usize,
    errors: Errors,
}

/// The hygiene of `span`. Its debug form, `#3 bytes(..)`, is all that stable Rust shows of it.
fn context(span: Span) -> String {
    format!("{span:?}").split(' ').next().filter(|word| word.starts_with('#')).unwrap_or_default().to_owned()
}

impl Resolver {
    fn function<'a>(mut self, params: impl Iterator<Item = &'a mut Pat>, body: &mut Block) -> Result<usize> {
        params.for_each(|pattern| self.bind(pattern, None));
        self.visit_block_mut(body);
        self.errors.or(self.count)
    }

    fn lookup(&self, name: &str, span: Span) -> Option<Ident> {
        let mut candidates = self.scope.iter().rev().filter(|local| local.name == name).peekable();
        let nearest = *candidates.peek()?;
        let context = context(span);
        let local = candidates.find(|local| local.context == context).unwrap_or(nearest);
        Some(Ident::new(&local.unique, generated(span)))
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let depth = self.scope.len();
        visit(self);
        self.scope.truncate(depth);
    }

    /// Declares the variables of `pattern`. A refutable one comes with the code that can see them.
    fn bind(&mut self, pattern: &mut Pat, refutable: Option<&dyn ToTokens>) {
        let first = self.scope.len();
        Binder { resolver: self, refutable, first, is_nested: false }.visit_pat_mut(pattern);
    }

    /// Visits a condition, leaving the variables of its `let`s in scope for `body`.
    fn condition(&mut self, condition: &mut Expr, body: &dyn ToTokens) {
        match condition {
            Expr::Let(binding) => {
                self.visit_expr_mut(&mut binding.expr);
                self.bind(&mut binding.pat, Some(body));
            }
            Expr::Binary(chain) if matches!(chain.op, syn::BinOp::And(_)) => {
                self.condition(&mut chain.left, &Both(&chain.right, body));
                self.condition(&mut chain.right, body);
            }
            other => self.visit_expr_mut(other),
        }
    }

    /// Resolves the arguments of a macro, and spells out what a format string captures.
    fn macro_args(&mut self, MacroArgs { args, labels, .. }: &mut MacroArgs, is_logging: bool) {
        let (mut captured, mut named): (Vec<(String, Span)>, _) = (Vec::new(), Vec::new());
        let mut after_format = false;
        for (position, arg) in args.iter_mut().enumerate() {
            match arg {
                // It names a field.
                Expr::Assign(assign) if is_logging && !after_format => self.visit_expr_mut(&mut assign.right),
                Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. })
                    if !after_format && labels.get(position).is_none_or(TokenStream::is_empty) =>
                {
                    after_format = true;
                    captured.extend(captures(&format.value()).into_iter().map(|name| (name, format.span())));
                }
                Expr::Assign(assign) if after_format => {
                    named.push(assign.left.to_token_stream().to_string());
                    self.visit_expr_mut(&mut assign.right);
                }
                other => self.visit_expr_mut(other),
            }
        }
        for (name, span) in captured {
            if let Some(unique) = self.lookup(&name, span).filter(|_| !named.contains(&name)) {
                let key = if name == "self" { Ident::new(&name, span) } else { Ident::new_raw(&name, span) };
                args.push(Expr::Verbatim(quote!(#key = #unique)));
                named.push(name);
            }
        }
    }
}

/// The names in `{name}` and `{:name$}`.
fn captures(format: &str) -> Vec<String> {
    let format = format.replace("{{", "");
    let placeholders = format.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let names = placeholders.flat_map(|placeholder| {
        let (name, spec) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let counts = spec.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
        counts.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()).chain([name.trim()])
    });
    names.map(str::to_owned).collect()
}

struct Both<'a>(&'a dyn ToTokens, &'a dyn ToTokens);

impl ToTokens for Both<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
        self.1.to_tokens(tokens);
    }
}

impl VisitMut for Resolver {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            for position in 0..block.stmts.len() {
                let Some((stmt, later)) = block.stmts[position..].split_first_mut() else { continue };
                let Stmt::Local(local) = stmt else {
                    this.visit_stmt_mut(stmt);
                    continue;
                };
                local.init.iter_mut().for_each(|init| this.visit_local_init_mut(init));
                let later = local.init.as_ref().and_then(|init| init.diverge.as_ref()).map(|_| quote!(#(#later)*));
                this.bind(&mut local.pat, later.as_ref().map(|later| later as &dyn ToTokens));
            }
        });
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // A guard would hide the code from `MacroArgs`.
        if let Expr::Macro(syn::ExprMacro { mac, .. }) = expr
            && let Some(selection) = matches_as_match(mac).filter(|_| mac.parse_body::<MacroArgs>().is_err())
        {
            *expr = selection;
        }
        match expr {
            Expr::Path(path) => {
                if let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none())
                    && let Some(unique) = self.lookup(&name.unraw().to_string(), name.span())
                {
                    path.path = unique.into();
                }
            }
            Expr::Closure(closure) => self.scoped(|this| {
                closure.inputs.iter_mut().for_each(|pattern| this.bind(pattern, None));
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::ForLoop(looped) => {
                self.visit_expr_mut(&mut looped.expr);
                self.scoped(|this| {
                    this.bind(&mut looped.pat, None);
                    this.visit_block_mut(&mut looped.body);
                });
            }
            Expr::While(looped) => self.scoped(|this| {
                this.condition(&mut looped.cond, &looped.body);
                this.visit_block_mut(&mut looped.body);
            }),
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.condition(&mut branch.cond, &branch.then_branch);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            match &mut arm.pat {
                Pat::Guard(guarded) => {
                    this.bind(&mut guarded.pat, Some(&Both(&guarded.guard, &arm.body)));
                    this.condition(&mut guarded.guard, &arm.body);
                }
                pattern => this.bind(pattern, Some(&arm.body)),
            }
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        match invocation.parse_body::<MacroArgs>() {
            Ok(mut body) => {
                let is_logging = invocation.path.segments.last().is_some_and(|it| {
                    ["trace", "debug", "info", "warn", "error", "event"].iter().any(|name| it.ident == name)
                });
                self.macro_args(&mut body, is_logging);
                invocation.tokens = body.into_token_stream();
            }
            Err(_) => {
                invocation.tokens = replace_idents(invocation.tokens.clone(), &mut |before, ident, after| {
                    let is_member = is_punct(before.last(), '.') && !is_punct(before.iter().nth_back(1), '.');
                    let unique = self.lookup(&ident.unraw().to_string(), ident.span());
                    unique.filter(|_| !is_member && !is_punct(after.first(), ':')).map(ToTokens::into_token_stream)
                });
            }
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(definition) = item
            && mentions(&definition.mac.tokens, |word| self.lookup(&word.to_string(), word.span()).is_some())
        {
            let message = "#[differentiate] cannot see which variables this macro uses: define it outside the function";
            self.errors.add(syn::spanned::Spanned::span(&definition.mac.path), message);
        }
    }
}

struct Binder<'a> {
    resolver: &'a mut Resolver,
    refutable: Option<&'a dyn ToTokens>,
    /// Where this pattern's variables start in the scope. The alternatives of an or-pattern share them.
    first: usize,
    is_nested: bool,
}

/// Ends `&x`, `ref x` and `mut x` with a token of the user's. With a renamed variable at their ends, they would count as
/// the macro's, whose edition forbids them behind a reference.
fn keep_edition(pattern: &mut Pat) {
    match pattern {
        Pat::Reference(syn::PatReference { pat: inner, .. }) if let Pat::Ident(binding) = &**inner => {
            **inner = syn::parse_quote_spanned!(binding.ident.span()=> (#binding));
        }
        Pat::Ident(binding) if binding.by_ref.is_some() || binding.mutability.is_some() => {
            let span = binding.ident.span();
            binding.subpat.get_or_insert_with(|| (Token![@](span), syn::parse_quote_spanned!(span=> _)));
        }
        _ => {}
    }
}

impl VisitMut for Binder<'_> {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Ident(binding) = pattern
            && let Some(visible_in) = self.refutable
            && binding.ident.to_string().starts_with(char::is_uppercase)
            && binding.by_ref.is_none()
            && binding.mutability.is_none()
            && binding.subpat.is_none()
        {
            // It is a constant or a variant by its case. If it were a variable, a derivative would be lost with it.
            let name = binding.ident.clone();
            if name != "None" && mentions(&visible_in, |word| *word == name) {
                let message = format!(
                    "#[differentiate] cannot tell whether `{name}` is a variable here: write a constant with its path, or a variable as `{name} @ _`"
                );
                self.resolver.errors.add(name.span(), message);
            }
            *pattern = Pat::Path(syn::PatPath { attrs: Vec::new(), qself: None, path: name.into() });
            return;
        }
        let is_nested = self.is_nested;
        self.is_nested |= !matches!(pattern, Pat::Type(_));
        if is_nested {
            keep_edition(pattern);
        }
        visit_mut::visit_pat_mut(self, pattern);
        self.is_nested = is_nested;
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        let (name, span) = (binding.ident.unraw().to_string(), binding.ident.span());
        let (scope, context) = (&mut self.resolver.scope, context(span));
        let shared = scope[self.first..].iter().find(|local| local.name == name && local.context == context);
        let unique = shared.map(|local| local.unique.clone()).unwrap_or_else(|| {
            self.resolver.count += 1;
            format!("{name}__{}", self.resolver.count)
        });
        binding.ident = Ident::new(&unique, generated(span));
        scope.push(Local { name, context, unique });
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }
}
