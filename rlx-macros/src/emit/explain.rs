//! The `explain` option: what the sweeps save and why, and the generated code.

use std::fmt::Write;

use proc_macro2::TokenStream;

use super::Unit;
use crate::ir::{Block, Condition, Frame, Stmt, Ty, Var};
use crate::syntax::Signature;

/// The whole report. `items` is the generated code.
pub(super) fn report(Unit { signature, function, in_lanes, .. }: &Unit, items: &TokenStream) -> String {
    let mut report = Report { signature, text: String::new() };
    report.section(&format!("Each call of `{}`", signature.name), &function.forward, 0);
    let lack = |error: &syn::Error| format!("line {} has {error}", error.span().start().line);
    for (span, error) in &function.verdicts {
        let verdict = error
            .as_ref()
            .map_or("tries lanes, which its callees need too".into(), |it| format!("gets no lanes: {}", lack(it)));
        report.line(0, &format!("The loop in line {} {verdict}.", span.start().line));
    }
    let verdict = in_lanes
        .as_ref()
        .map_or_else(|it| format!("cannot be called in lanes: {}", lack(it)), |_| "can be called in lanes".into());
    report.line(0, &format!("`{}` {verdict}.", signature.name));
    let code = syn::parse2(items.clone()).map_or_else(|_| items.to_string(), |file| prettyplease::unparse(&file));
    format!("{}\n{code}", report.text)
}

struct Report<'a> {
    signature: &'a Signature,
    text: String,
}

impl Report<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        let _ = writeln!(self.text, "// {}{text}", "  ".repeat(depth));
    }

    fn section(&mut self, title: &str, block: &Block, depth: usize) {
        let saves = block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Open(_)));
        self.line(depth, &format!("{title} saves{}", if saves { ":" } else { " nothing." }));
        self.contents(block, depth + 1);
    }

    fn contents(&mut self, block: &Block, depth: usize) {
        for stmt in &block.stmts {
            match stmt {
                Stmt::Open(Frame { slots, .. }) => {
                    for (var, when) in slots {
                        let line = format!("- {}{}", reason(var), self.condition(when));
                        self.line(depth, &line);
                    }
                }
                Stmt::Loop(looped) => self.section(
                    &format!("Each iteration of the loop at {}", source(&looped.counter)),
                    &looped.body,
                    depth,
                ),
                Stmt::Rounds(rounds) => {
                    let title =
                        "Each round of a sum, which frees what its iterations save if they are many and independent,";
                    self.section(title, &rounds.body, depth);
                }
                Stmt::Branch { arms, .. } => {
                    for arm in arms {
                        match arm.body.stmts.first() {
                            Some(Stmt::Open(_)) => self.section("A branch, if it runs,", &arm.body, depth),
                            _ => self.contents(&arm.body, depth),
                        }
                    }
                }
                other => other.blocks().into_iter().for_each(|inner| self.contents(inner, depth)),
            }
        }
    }

    /// When a slot takes room, in terms of the parameters.
    fn condition(&self, when: &Condition) -> String {
        let name = |position: usize| self.signature.params.get(position).map(|param| format!("`{}`", param.name));
        let clauses = when.clauses().iter().map(|clause| {
            let active: Vec<String> = clause.activity.params().filter_map(name).collect();
            let varies = (clause.activity != crate::ir::Activity::ALWAYS)
                .then(|| format!("{} has a derivative", active.join(" or ")));
            let memory = clause.stability().filter_map(|(position, stable)| {
                Some(format!(
                    "{} {} change before the reverse sweep",
                    name(position)?,
                    if stable { "cannot" } else { "may" }
                ))
            });
            varies.into_iter().chain(memory).collect::<Vec<_>>().join(" and ")
        });
        if when.is_always() { String::new() } else { format!(", if {}", clauses.collect::<Vec<_>>().join(", or ")) }
    }
}

fn source(var: &Var) -> String {
    let (span, text) = (var.span(), var.span().source_text().unwrap_or_default());
    format!("`{}` (line {})", text.lines().next().unwrap_or_default(), span.start().line)
}

/// What a saved variable is, and why the reverse sweep does not compute it again. The passes name each kind alike.
fn reason(var: &Var) -> String {
    let at = source(var);
    match &*var.stem() {
        "n" => format!("the value of {at}, which a slope needs and which is costly or impossible to compute again"),
        "slope" => format!("the slope of {at}, which is costly to compute again"),
        "at" => format!("the address of {at}, to read it again instead of saving its numbers"),
        "link" | "located" | "picked" | "receipt" => format!("where the adjoint of {at} goes"),
        "back" => format!("what the call {at} leaves for its reverse"),
        "operand" => format!("what a call needs of its argument {at}"),
        "taken" => "which branch ran, or whether an exit was taken".to_owned(),
        "trips" => "how often a loop ran, which is not known beforehand".to_owned(),
        "start" | "len" => "which iterations a round has".to_owned(),
        "rows" => "where a loop's iterations are saved".to_owned(),
        stem if stem.starts_with("d_") => format!("where the adjoints of {at} go"),
        _ if var.ty() == Ty::Discrete => format!("the integer {at}, from which indices or counts are computed again"),
        _ => format!("the value of {at}, from which other values are computed again"),
    }
}
