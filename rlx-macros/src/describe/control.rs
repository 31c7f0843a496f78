//! Blocks, branches, loops, jumps, closures and assertions.

use quote::{ToTokens, quote};
use syn::{Block, Expr, ExprClosure, Label, Lifetime, Macro, Pat, Stmt, parse_quote};

use super::expressions::bare;
use super::{Describer, Kind, OMITTED, Outcome, Term, list, refuse, spelled, term};
use crate::syntax::MacroArgs;
use crate::tokens::mentions;
use crate::walk::visit::Visit;

const NOTHING: &str = "(block )";
const PANIC: &str = "(panic )";

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Return,
    Break,
    Continue,
}

struct Scope {
    jump: Jump,
    label: Option<Lifetime>,
    is_used: bool,
}

/// The places that a jump can go to, from the outermost.
#[derive(Default)]
pub(super) struct Scopes(Vec<Scope>);

/// The description and the copy would differ in code that `cfg` removes.
pub(super) fn refuse_conditional_code(body: &Block) -> Outcome<()> {
    struct Finder<'a>(Option<&'a syn::Attribute>);

    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
            let is_condition = attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
            self.0 = self.0.or(is_condition.then_some(attribute));
        }
    }

    let mut finder = Finder(None);
    finder.visit_block(body);
    finder.0.map_or(Ok(()), |attribute| refuse(attribute, "`#[cfg]` inside a function"))
}

impl Describer<'_> {
    fn scope(&mut self, jump: Jump, label: Option<&Label>, inner: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.scopes.0.push(Scope { jump, label: label.map(|label| label.name.clone()), is_used: false });
        let inner = inner(self)?;
        match self.scopes.0.pop() {
            Some(Scope { is_used: true, .. }) => {
                term("scope", [self.scopes.0.len().to_string(), inner.text], inner.kind)
            }
            _ => Ok(inner),
        }
    }

    /// The body of a function or a closure.
    pub(super) fn returning(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.scope(Jump::Return, None, body)
    }

    fn jump(&mut self, jump: Jump, label: Option<&Lifetime>, value: Option<&mut Expr>) -> Outcome {
        let value = value.map_or(Ok(NOTHING.to_owned()), |value| Ok(self.expression(value)?.text))?;
        let is_target = |scope: &Scope| scope.jump == jump && (label.is_none() || scope.label.as_ref() == label);
        let Some(depth) = self.scopes.0.iter().rposition(is_target) else { return refuse(&label, "this jump") };
        self.scopes.0[depth].is_used = true;
        term("exit", [depth.to_string(), value], Kind::Unknown)
    }

    pub(super) fn block(&mut self, block: &mut Block) -> Outcome {
        let (mut parts, mut kind) = (Vec::new(), Kind::Unknown);
        for stmt in &mut block.stmts {
            if let Stmt::Macro(syn::StmtMacro { mac, semi_token, .. }) = stmt {
                *stmt = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: mac.clone() }), *semi_token);
            }
            let part = match stmt {
                Stmt::Local(local) => self.local(local)?,
                Stmt::Expr(expr, _) => self.expression(expr)?,
                _ => {
                    return refuse(
                        stmt,
                        "an item inside a function, except a `const`, `use` or `type` at its top level",
                    );
                }
            };
            kind = part.kind;
            parts.push(part.text);
        }
        if !matches!(block.stmts.last(), Some(Stmt::Expr(_, None))) {
            kind = Kind::Unknown;
            parts.push(list("tuple", [""; 0]));
        }
        term("block", parts, kind)
    }

    fn local(&mut self, local: &mut syn::Local) -> Outcome {
        let value = match &mut local.init {
            Some(syn::LocalInit { diverge: Some((keyword, _)), .. }) => return refuse(keyword, "`let .. else`"),
            Some(init) if matches!(local.pat, Pat::Ident(_)) => self.any_expression(&mut init.expr)?,
            Some(init) => self.expression(&mut init.expr)?,
            None => Term { text: OMITTED.to_owned(), kind: Kind::Unknown },
        };
        term("let", [self.pattern(&local.pat, &value.kind)?, value.text], Kind::Unknown)
    }

    /// `kinds` are those of its arguments.
    pub(super) fn closure(&mut self, closure: &mut ExprClosure, kinds: &[Kind]) -> Outcome {
        if closure.asyncness.is_some() {
            return refuse(closure, "`async`");
        }
        let captures = mentions(&closure.body, |word| self.variables.contains_key(word));
        let (witnesses, kinds) = (self.sites.witnesses.len(), kinds.iter().chain(std::iter::repeat(&Kind::Unknown)));
        let params = closure.inputs.iter().zip(kinds).map(|(pattern, kind)| self.pattern(pattern, kind));
        let params = list("parameters", params.collect::<Outcome<Vec<_>>>()?);
        let result = self.returning(|this| this.expression(&mut closure.body))?;
        // The borrow checker treats each closure on its own.
        let body = &closure.body;
        *closure.body = Expr::Verbatim(quote!({ __k::never(); #body }));
        let kind =
            if captures || witnesses == self.sites.witnesses.len() { Kind::Unknown } else { Kind::FragileClosure };
        term(if closure.capture.is_some() { "move" } else { "closure" }, [params, result.text], kind)
    }

    fn repeat(
        &mut self,
        label: Option<&Label>,
        body: &mut Block,
        head: impl FnOnce(&mut Self) -> Outcome<Vec<String>>,
    ) -> Outcome {
        self.scope(Jump::Break, label, |this| {
            let mut parts = head(this)?;
            parts.push(this.scope(Jump::Continue, label, |this| this.block(body))?.text);
            term(if parts.len() == 3 { "for" } else { "while" }, parts, Kind::Unknown)
        })
    }

    pub(super) fn control(&mut self, expr: &mut Expr) -> Outcome {
        match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block),
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                self.scope(Jump::Break, label.as_ref(), |it| it.block(block))
            }
            Expr::If(branch) => {
                let condition = self.expression(&mut branch.cond)?;
                let yes = self.block(&mut branch.then_branch)?;
                let no = match &mut branch.else_branch {
                    Some((_, no)) => self.expression(no)?,
                    None => Term { text: NOTHING.to_owned(), kind: Kind::Unknown },
                };
                term("if", [condition.text, yes.text, no.text], yes.kind.or(no.kind))
            }
            Expr::Match(choice) => {
                let (subject, mut kind) = (self.expression(&mut choice.expr)?, Kind::Unknown);
                let mut parts = vec![subject.text];
                for arm in &mut choice.arms {
                    let (pattern, guard) = match &mut arm.pat {
                        Pat::Guard(it) => (self.pattern(&it.pat, &subject.kind)?, self.expression(&mut it.guard)?.text),
                        pattern => (self.pattern(pattern, &subject.kind)?, "true".to_owned()),
                    };
                    let body = self.expression(&mut arm.body)?;
                    parts.push(list("arm", [pattern, guard, body.text]));
                    arm.comma.get_or_insert_default();
                    kind = kind.or(body.kind);
                }
                term("match", parts, kind)
            }
            Expr::ForLoop(syn::ExprForLoop { label, pat, expr: items, body, .. }) => {
                let items = self.expression(items)?;
                self.repeat(label.as_ref(), body, |this| Ok(vec![this.pattern(pat, &items.kind.item())?, items.text]))
            }
            Expr::While(syn::ExprWhile { label, cond, body, .. }) => {
                self.repeat(label.as_ref(), body, |this| Ok(vec![this.expression(cond)?.text]))
            }
            Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                self.repeat(label.as_ref(), body, |_| Ok(vec!["true".to_owned()]))
            }
            Expr::Break(jump) => self.jump(Jump::Break, jump.label.as_ref(), jump.expr.as_deref_mut()),
            Expr::Continue(jump) => self.jump(Jump::Continue, jump.label.as_ref(), None),
            Expr::Return(jump) => self.jump(Jump::Return, None, jump.expr.as_deref_mut()),
            Expr::Macro(invocation) => {
                *expr = spell_out(&invocation.mac)?;
                self.expression(expr)
            }
            Expr::Verbatim(code) if code.to_string() == panic().to_token_stream().to_string() => {
                Ok(Term { text: PANIC.to_owned(), kind: Kind::Unknown })
            }
            Expr::Verbatim(code) if code.to_string() == debugs().to_token_stream().to_string() => {
                self.constant(expr, Kind::Discrete)
            }
            Expr::Let(_) => refuse(expr, "`if let` or `while let`: write a `match`"),
            Expr::Try(operator) => refuse(&operator.question_token, "`?`"),
            Expr::Unsafe(block) => refuse(&block.unsafe_token, "`unsafe`"),
            Expr::Const(block) => refuse(&block.const_token, "a `const` block: name the constant"),
            _ => refuse(expr, "this kind of expression"),
        }
    }
}

fn panic() -> Expr {
    Expr::Verbatim(quote!(__k::never()))
}

fn debugs() -> Expr {
    Expr::Verbatim(quote!(::core::cfg!(debug_assertions)))
}

/// An assertion or a panic as plain code, without its message.
fn spell_out(invocation: &Macro) -> Outcome<Expr> {
    let name = invocation.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    let args = invocation.parse_body::<MacroArgs>().map(|body| body.args).unwrap_or_default();
    let enclosed = |expr: &Expr| {
        Expr::Paren(syn::ExprParen {
            attrs: Vec::new(),
            paren_token: Default::default(),
            expr: Box::new(bare(expr).clone()),
        })
    };
    let compare = |left: &Expr, op, right: &Expr| {
        Expr::Binary(syn::ExprBinary {
            attrs: Vec::new(),
            left: enclosed(left).into(),
            op,
            right: enclosed(right).into(),
        })
    };
    let condition = match (name.trim_start_matches("debug_"), &args[..]) {
        ("panic" | "unreachable" | "todo" | "unimplemented", _) => return Ok(panic()),
        ("assert", [condition, ..]) => enclosed(condition),
        ("assert_eq", [left, right, ..]) => compare(left, parse_quote!(==), right),
        ("assert_ne", [left, right, ..]) => compare(left, parse_quote!(!=), right),
        _ => return refuse(&invocation.path, format!("the macro `{}!`", spelled(&invocation.path))),
    };
    let when = |condition: Expr, yes: Vec<Expr>, no: Vec<Expr>| {
        let block = |all: Vec<Expr>| {
            let stmts = all.into_iter().map(|expr| Stmt::Expr(expr, Some(Default::default()))).collect();
            Block { brace_token: Default::default(), stmts }
        };
        let no = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block(no) });
        let (cond, else_branch) = (condition.into(), Some((Default::default(), no.into())));
        Expr::If(syn::ExprIf {
            attrs: Vec::new(),
            if_token: Default::default(),
            cond,
            then_branch: block(yes),
            else_branch,
        })
    };
    let check = when(condition, Vec::new(), vec![panic()]);
    Ok(if name.starts_with("debug_") { when(debugs(), vec![check], Vec::new()) } else { check })
}
