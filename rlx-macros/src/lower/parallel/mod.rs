//! rayon's iterators and `join` become calls that get *tasks*: functions of what they capture and of a range of items.
//! The runtime's `parallel` module runs them.

mod chains;
mod join;
mod spelling;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::Expr;

use super::analysis::{anchor, bare};
use super::builder::Outcome;
use super::callback::Expand;
use super::{Binding, Lowerer, Want};
use crate::ir::{Activity, Callable, Callback, Division, Param, Task, Ty, Var};
use crate::names::{generated, quote_at};
use crate::tokens::replace_idents;
use crate::walk::visit_mut::VisitMut;

/// The end of the names that only one chain knows.
pub(super) const OF_A_TASK: &str = "_task__0";

/// A slice of which each task gets a part.
struct Source {
    name: Ident,
    /// That of its items, unless they are elements.
    size: Option<Ident>,
    overlaps: bool,
}

/// What a task does, on variables of the function around it.
struct Work<'a> {
    body: Expr,
    output: Option<&'a syn::Type>,
    /// Whether its result is taken for a number.
    is_real: bool,
    /// The names of its first position and of the one after its last.
    range: &'a [Ident; 2],
    /// The variables that it cannot change, whatever its spelling suggests.
    shared: &'a [Var],
    sources: &'a [Source],
}

impl Lowerer {
    /// A name that no task around this one has. It is spelled like that of a variable of the user's.
    fn task_name(&self, stem: &str, span: Span) -> Ident {
        format_ident!("{stem}_{}_{}{OF_A_TASK}", self.surroundings.depth, self.vars.len(), span = generated(span))
    }

    /// Evaluates an argument of rayon's, which tasks must not do again. A closure takes over here what it owns.
    fn evaluated(&mut self, arg: &Expr) -> Expr {
        let is_function = self.is_function(arg) || matches!(bare(arg), Expr::Path(_)) && self.binding(arg).is_none();
        if !is_function {
            let value = self.value(arg);
            let value = if self.variable(arg) == Some(&value) { self.copy(&value, value.ty()) } else { value };
            let value = self.name(&value);
            return syn::parse_quote!(#value);
        }
        let closure = if self.variable(arg).is_some() { self.lent_callable(arg) } else { self.callable(arg) };
        let (outside, mut owned) = (self.env.clone(), Vec::new());
        let code = self.scoped(|this| {
            let mut code = this.install(&closure);
            if let Expr::Closure(code) = &mut code {
                code.capture = None;
            }
            Expand(this).visit_expr_mut(&mut code);
            replace_idents(code.into_token_stream(), &mut |_, name, _| {
                let Binding::Var(var) = this.env.get(&name.to_string())? else { return None };
                let is_same = matches!(outside.get(&name.to_string()), Some(Binding::Var(outer)) if outer == var);
                (!is_same).then(|| {
                    owned.push(var.clone());
                    var.at(name.span()).into_token_stream()
                })
            })
        });
        owned.iter().for_each(|var| drop(self.name(var)));
        syn::parse_quote!(#code)
    }

    /// The closure that runs `plain`, the task that stands for it, and the type of their result.
    fn task(&mut self, plain: TokenStream, work: Work) -> Option<(Var, Callback, Ty)> {
        let Work { mut body, output, is_real, range, shared, sources } = work;
        let refusal = "#[differentiate] cannot hand rayon an iterator in a variable, or a closure that is a parameter";
        self.can_capture_values(&body, refusal).then_some(())?;
        let (span, captures, mut ty) = (anchor(&body), self.capture(&mut body, shared), Ty::Unknown);
        let function = super::converge(&self.surroundings.nested(), |inner| {
            let mut params = self.captured_parameters(inner, &captures);
            for name in range {
                let position = inner.vars.fresh("position", Ty::Discrete, span);
                inner.bind(name.to_string(), Binding::Var(position.clone()));
                params.push(Param::new(&position, Activity::NEVER));
            }
            let result = inner.vars.fresh("result", Ty::Unknown, span);
            result.annotate(output);
            inner.returning(Outcome::typed(&result), |inner| {
                inner.expect(if is_real { &Ty::Real } else { &Ty::Unknown }, &body);
                let value = inner.tail(&body, Want::Value);
                ty = Some(value.ty()).filter(|ty| ty.is_known() && ty.peeled() == ty).unwrap_or_default();
                result.ty.replace(ty.clone());
                value
            });
            (params, result)
        });
        let mut function = function.map_err(|errors| self.errors.push(errors)).ok()?;
        self.verdicts.append(&mut function.verdicts);
        let position = |name: &Ident| captures.iter().position(|(captured, _)| captured == name);
        let division = |Source { name, size, overlaps }: &Source| {
            Some(Division { source: position(name)?, size: size.as_ref().and_then(position), overlaps: *overlaps })
        };
        let divisions = sources.iter().filter_map(division).collect();
        let callable = Callable::Task(Box::new(Task { function, divisions }));
        let (value, callback) = self.stand_in(quote_at!(span=> || #plain), callable, captures, span);
        Some((value, callback, ty))
    }

    /// Code that rustc checks, and that needs the feature `rayon`.
    fn check_with_rayon(&mut self, code: TokenStream, span: Span) {
        self.check(quote_at!(span=> __rt::with_rayon!({ #code })));
    }
}
