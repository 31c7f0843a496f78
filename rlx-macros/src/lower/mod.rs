//! Lowering: from the user's syntax to the IR.
//!
//! An expression that no derivative can reach stays as it was written. Everything else is taken apart into steps on
//! variables. Closures are inlined at their calls, and iterator chains become loops. For a kernel, a derivative counts as
//! reaching everything.

mod analysis;
mod assignment;
mod bindings;
mod builder;
mod call;
mod callback;
mod checkpoint;
mod closure;
mod constants;
mod control;
mod drops;
mod entries;
mod errors;
mod expected;
mod expr;
mod fallible;
mod iterators;
mod kernels;
pub(crate) mod lanes;
mod lazy;
mod macros;
mod mapping;
mod method;
mod moves;
mod observations;
mod parallel;
mod pattern;
mod place;
mod producers;
mod resumable;
mod scalar_code;
mod scalars;
mod solvers;
mod stored;
mod tables;
mod totals;
mod tracking;
mod unchecked;

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Pat, Result};

use crate::errors::Errors;
use crate::ir::{
    Activity, Block, Expr, Function, Lending, MethodUse, Opaque, Param, Place, Stability, Stmt, Ty, Var, Vars,
};
use crate::names::key;
use crate::syntax::{Kind, Parameter, Signature, source_name, ty_of};
use crate::tokens::mentions;
use analysis::Survey;
use builder::Outcome;
use closure::Closure;
use control::Exit;
use iterators::Stream;
use tracking::{Facts, Tracker};

/// Lowers `body`, whose variables have been resolved.
pub(crate) fn lower(signature: &Signature, body: &syn::Block) -> Result<Function> {
    let callables = signature.params.iter().enumerate();
    let callables = callables.filter(|(_, param)| matches!(param.kind, Kind::Callable { .. }));
    let others = if signature.defers_refusal { Activity::ALWAYS } else { Activity::NEVER };
    let callables = callables.fold(others, |all, (position, _)| all.or(Activity::of_param(position)));
    let surroundings = Surroundings { callables, ..Surroundings::of(signature, body) };
    let attempt = |asks_for_constant| {
        let surroundings = Surroundings { asks_for_constant, ..surroundings.clone() };
        converge(&surroundings, |lowerer| lowerer.function(signature, body))
    };
    let asked = mentions(body, |word| word == "constant").then(|| attempt(true).ok()).flatten();
    let mut function = asked.filter(constants::can_be_either).map_or_else(|| attempt(false), Ok)?;
    let checks = scalars::confirm_methods(signature, &function);
    let checks = (!checks.is_empty()).then(|| Stmt::Verbatim(Opaque::new(checks, &function.vars).into()));
    function.forward.stmts.splice(0..0, checks);
    function.forward.bound_loops();
    let params: Vec<Ty> = signature.params.iter().map(|param| param.known.clone()).collect();
    Ok(Function {
        carried: (!signature.is_of_trait || signature.is_operator).then(Default::default),
        is_small: function.forward.is_small(&signature.name, &params),
        simd: signature.simd,
        fuses: !signature.no_fusion,
        precision: scalars::likely_precision(signature, body),
        ..function
    })
}

/// [`lower`] for a kernel. The sites of `body` have been marked.
pub(crate) fn lower_kernel(signature: &Signature, body: &syn::Block) -> Result<Function> {
    let surroundings = Surroundings { is_kernel: true, ..Surroundings::of(signature, body) };
    converge(&surroundings, |lowerer| lowerer.function(signature, body))
}

/// Makes a function from the parameters and the result that `build` returns.
///
/// A derivative can reach a variable after code that reads it has been lowered, so this repeats until nothing is new.
fn converge(surroundings: &Surroundings, mut build: impl FnMut(&mut Lowerer) -> (Vec<Param>, Var)) -> Result<Function> {
    let mut facts = Facts::default();
    loop {
        let mut lowerer = Lowerer::new(surroundings.clone(), facts);
        lowerer.tracker.enter();
        let (params, result) = build(&mut lowerer);
        let Lowerer { mut vars, out, tracker, errors, verdicts, .. } = lowerer;
        if tracker.learned && !surroundings.is_kernel {
            facts = tracker.facts;
            continue;
        }
        return errors.or(Function {
            forward: Block { id: vars.block_id(), stmts: out },
            vars,
            params,
            result,
            result_shadow: None,
            flows: tracker.flows,
            inputs: Activity::NEVER,
            reverse: Block::default(),
            joint: None,
            witnesses: Vec::new(),
            carried: None,
            is_small: false,
            simd: false,
            fuses: false,
            precision: None,
            verdicts,
        });
    }
}

/// What does not change while a function is lowered.
#[derive(Clone)]
struct Surroundings {
    scalars: Vec<Ident>,
    type_params: Vec<Ident>,
    survey: Rc<Survey>,
    /// The parameters that are closures.
    callables: Activity,
    /// How many functions are around this one.
    depth: usize,
    /// Whether rustc is asked which function a bare `constant` is. Otherwise it is taken for ours, and a run confirms that.
    asks_for_constant: bool,
    is_kernel: bool,
    mixing: scalars::Mixing,
    /// The function's name, if that means the function itself throughout its body and its result is a number.
    own_name: Option<Ident>,
}

impl Surroundings {
    fn of(signature: &Signature, body: &syn::Block) -> Self {
        let (scalars, survey) = (signature.scalars.clone(), Rc::new(Survey::of(body).with_parameters(signature)));
        let has_items = mentions(body, |word| ["fn", "use", "const", "static", "struct"].iter().any(|it| word == it));
        let is_named = signature.is_called_by_name && !has_items && ty_of(&signature.result, &scalars) == Ty::Real;
        let (own_name, callables) = (is_named.then(|| signature.name.clone()), Activity::NEVER);
        Self {
            scalars,
            type_params: signature.generics.type_params().map(|it| it.ident.clone()).collect(),
            survey,
            callables,
            depth: 0,
            asks_for_constant: false,
            is_kernel: false,
            mixing: scalars::Mixing::of(signature, body),
            own_name,
        }
    }

    fn nested(&self) -> Self {
        Self {
            callables: if self.callables == Activity::ALWAYS { Activity::ALWAYS } else { Activity::NEVER },
            depth: self.depth + 1,
            asks_for_constant: false,
            own_name: None,
            ..self.clone()
        }
    }

    fn is_own_name(&self, path: &syn::Path) -> bool {
        self.own_name.as_ref().is_some_and(|name| path.is_ident(name))
    }
}

/// What a name stands for.
#[derive(Clone)]
enum Binding {
    Var(Var),
    Closure(Rc<Closure>),
    /// With the number of items that `next` has taken, if it can be called.
    Stream(Stream, Option<Var>),
}

/// A value, or a tuple that is not built unless something needs it whole.
#[derive(Clone)]
enum Item {
    Value(Var),
    Tuple(Vec<Item>),
}

impl Item {
    fn values(&self) -> Vec<Var> {
        match self {
            Item::Value(value) => vec![value.clone()],
            Item::Tuple(parts) => parts.iter().flat_map(Item::values).collect(),
        }
    }
}

/// What the code around an expression needs of it.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    /// Its value and its derivative.
    Value,
    /// Only its value, as a condition or an index does.
    Observed,
    /// Only its side effects.
    Nothing,
}

struct Lowerer {
    surroundings: Surroundings,
    vars: Vars,
    env: HashMap<String, Binding>,
    /// What each name stood for before it was bound. Code that is lowered twice must not see its first variables.
    shadowed: Vec<(String, Option<Binding>)>,
    tracker: Tracker,
    /// The targets of `break`, `continue` and `return`, outermost first.
    exits: Vec<Exit>,
    /// The block being built.
    out: Vec<Stmt>,
    /// The calls, by their addresses, whose results go where Rust takes nothing but a number.
    real_calls: Vec<*const syn::ExprMethodCall>,
    unit: Var,
    /// The value of an expression that does not return.
    never: Var,
    errors: Errors,
    /// Whether the code is in a loop that tries lanes, and what became of each loop that might.
    has_lanes: bool,
    verdicts: Vec<(proc_macro2::Span, Option<syn::Error>)>,
    /// How many variables come before the innermost loop or closure.
    outside_repetition: usize,
    /// The `map` whose result is about to be added up or multiplied whole.
    totalled: Option<*const syn::ExprMethodCall>,
    /// Whether the iterator that is being made resumable is the function's result, and so has to own its state.
    is_returning: bool,
}

impl Lowerer {
    fn new(surroundings: Surroundings, facts: Facts) -> Self {
        let (mut vars, span) = (Vars::new(surroundings.depth), proc_macro2::Span::call_site());
        let never = match surroundings.is_kernel {
            true => kernels::unreadable(),
            false => Opaque::new(quote::quote!(::core::unreachable!()), &vars).into(),
        };
        Self {
            tracker: Tracker::new(facts, surroundings.is_kernel),
            surroundings,
            unit: vars.inline(Expr::List(Vec::new()), Ty::Tuple(Vec::new()), span),
            never: vars.inline(never, Ty::Unknown, span),
            vars,
            env: HashMap::new(),
            shadowed: Vec::new(),
            exits: Vec::new(),
            out: Vec::new(),
            real_calls: Vec::new(),
            errors: Errors::default(),
            has_lanes: false,
            verdicts: Vec::new(),
            outside_repetition: 0,
            totalled: None,
            is_returning: false,
        }
    }

    fn function(&mut self, signature: &Signature, body: &syn::Block) -> (Vec<Param>, Var) {
        if signature.has_opaque_result || mentions(&signature.result, |word| word == "Fn" || word == "FnMut") {
            self.tracker.store_closures_next_time();
        }
        let params: Vec<Param> = (signature.params.iter().enumerate())
            .map(|(i, param)| self.parameter(i, param, signature.is_of_trait))
            .collect();
        for (param, declared) in params.iter().zip(&signature.params) {
            if bindings::plain_binding(&declared.pattern).is_none() {
                self.destructure(&declared.pattern, Place::whole(&param.value));
            }
        }
        signature
            .params
            .iter()
            .map(|param| &param.ty)
            .chain([&signature.result])
            .for_each(|ty| self.confirm_spelling(ty));
        let result = self.vars.fresh("result", self.ty_of(&signature.result), signature.result.span());
        result.annotate(Some(&signature.result));
        let outcome = Outcome::typed(&result);
        self.expect_of_tail(&result.ty(), body);
        self.returning(outcome, |this| this.evaluate(&body.stmts, Want::Value));
        (params, result)
    }

    fn parameter(&mut self, position: usize, param: &Parameter, is_of_trait: bool) -> Param {
        let binding = bindings::plain_binding(&param.pattern);
        let name = binding.map_or_else(|| format!("argument{position}__"), |binding| binding.ident.to_string());
        let value = self.vars.fresh(source_name(&name), param.known.clone(), param.pattern.span());
        value.mutable.set(matches!(&param.pattern, Pat::Ident(binding) if binding.mutability.is_some()));
        value.is_record.set(*param.known.peeled() == Ty::Unknown && param.kind == Kind::Input);
        let inlined = param.inlined.iter().cloned();
        value.methods.replace(
            inlined.map(|(name, arity)| MethodUse { key: key(&name.unraw().to_string()), name, arity }).collect(),
        );
        value.mutable.set(value.mutable.get() || param.item.is_some());
        if param.may_lend() {
            value.lending.set(if param.is_mutable_reference() { Lending::Yes } else { Lending::Maybe });
        }
        if matches!(param.known, Ty::Ref { mutable: false, .. }) && !value.mutable.get() {
            value.stability.set(Stability::Param(position));
        }
        let tracked = match param.kind {
            Kind::Input | Kind::Output | Kind::Carrier => true,
            Kind::Workspace => is_of_trait || self.tracker.is_reached(&name),
            Kind::Callable { mutates } => {
                value.mutable.set(false);
                value.calls_mutate.set(mutates);
                value.stability.set(Stability::Param(position));
                true
            }
            Kind::Constant => is_of_trait && param.known.is_inert(),
        };
        if tracked {
            self.tracker.mark_source(&value);
        } else {
            self.tracker.declare_parameter(&name, &value);
        }
        self.bind(name, Binding::Var(value.clone()));
        Param::new(&value, if tracked { Activity::of_param(position) } else { Activity::NEVER })
    }

    fn ty_of(&self, ty: &syn::Type) -> Ty {
        ty_of(ty, &self.surroundings.scalars)
    }
}
