//! rayon's iterators and `join` become calls that get *tasks*: functions of what they capture and of a range of items.
//!
//! A task is the same chain on std's iterators, over its part of each source. The runtime's `parallel` module runs it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, ExprRange, RangeLimits, parse_quote};

use super::analysis::{anchor, bare, names};
use super::builder::Outcome;
use super::callback::Expand;
use super::closure::uses_whole;
use super::{Binding, Lowerer, Want};
use crate::ir::{self, Activity, Call, Callable, Callback, Callee, Division, Param, Task, Ty, Var, intrinsic};
use crate::names::{generated, quote_at};
use crate::tokens::for_each_ident;
use crate::walk::visit_mut::VisitMut;

/// The adaptors and consumers that can work on a range of the items alone.
const DIVISIBLE: &str = "map filter filter_map flat_map_iter flatten_iter inspect copied cloned zip enumerate fold
    map_init map_with with_min_len with_max_len sum product count collect reduce for_each for_each_init for_each_with";

/// Others that std has too. A chain with one of these runs on the calling thread.
const SEQUENTIAL: &str = "rev skip take step_by chain min_by max_by min_by_key max_by_key any all unzip partition
    reduce_with try_for_each";

const CONSUMERS: &str = "sum product count collect reduce for_each for_each_init for_each_with min_by max_by min_by_key
    max_by_key any all unzip partition reduce_with try_for_each";

/// The name of std's method for one of rayon's that starts an iterator over a slice.
fn slice_source(name: &str) -> Option<&str> {
    name.strip_prefix("par_").filter(|name| names::is_source(name) && !name.starts_with('r'))
}

/// The calls of a chain, from `call` back to its source, if that is spelled like one of rayon's.
fn parallel_chain(call: &ExprMethodCall) -> Option<Vec<&ExprMethodCall>> {
    let name = call.method.to_string();
    match bare(&call.receiver) {
        _ if name == "into_par_iter" || slice_source(&name).is_some() => Some(vec![call]),
        Expr::MethodCall(inner) => Some([vec![call], parallel_chain(inner)?].concat()),
        _ => None,
    }
}

/// Whether all of a chain can run in tasks, and whether it gives values of their own.
fn divisibility(expr: &Expr) -> (bool, bool) {
    let Expr::MethodCall(call) = bare(expr) else { return (true, matches!(bare(expr), Expr::Range(_))) };
    let (name, Some([_, _, ..])) = (call.method.to_string(), parallel_chain(call).as_deref()) else {
        return (true, call.method == "into_par_iter");
    };
    let (is_divisible, gives_values) = divisibility(&call.receiver);
    let other = call.args.first().filter(|_| name == "zip").map_or((true, true), divisibility);
    let makes_values = name.contains("map") || names::is_in("copied cloned fold", &name);
    (is_divisible && other.0 && names::is_in(DIVISIBLE, &name), makes_values || gives_values && other.1)
}

/// An iterator on evaluated sources: with rayon's methods, and with std's.
struct Items {
    parallel: TokenStream,
    sequential: TokenStream,
    /// How many its sources have.
    count: ir::Expr,
}

/// What is gathered on the way along a chain.
struct Plan {
    /// The names of a task's first position and of the one after its last. Without them there are no tasks.
    range: Option<[Ident; 2]>,
    /// The sources, each with the size of its items unless they are elements, and whether those overlap.
    sources: Vec<(Ident, Option<Ident>, bool)>,
    /// The variables of which each task has its own.
    states: TokenStream,
    fewest: ir::Expr,
}

impl Lowerer {
    /// Lowers `call`, which a derivative reaches, if it ends one of rayon's chains.
    pub(super) fn parallel_call(&mut self, call: &ExprMethodCall, want: Want) -> Option<Var> {
        let chain = parallel_chain(call).filter(|_| !self.is_kernel())?;
        let is_record = self.variable(&chain.last()?.receiver).is_some_and(|var| var.is_record.get());
        let is_consumer = |call: &&ExprMethodCall| names::is_in(CONSUMERS, &call.method.to_string());
        if chain[1..].iter().any(is_consumer) || is_record && chain.len() == 1 {
            return None;
        }
        if !is_consumer(&call) {
            let message = format!(
                "#[differentiate] needs a parallel iterator that carries derivatives to end, in the same expression, \
                 in a consumer such as `sum`, `reduce`, `collect` or `for_each`, and not in `{}`",
                call.method
            );
            return Some(self.refuse(call.method.span(), message));
        }
        Some(self.scoped(|this| this.consume_in_parallel(call, want)))
    }

    fn consume_in_parallel(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let is_real = self.real_calls.contains(&std::ptr::from_ref(call));
        let (name, span, mut call) = (call.method.to_string(), call.method.span(), call.clone());
        call.args.iter_mut().chain([&mut *call.receiver]).for_each(|part| Expand(self).visit_expr_mut(part));
        let (is_divisible, gives_values) = divisibility(&Expr::MethodCall(call.clone()));
        // A reference that a task gave would lead to its private shadows.
        let has_tasks = is_divisible && (gives_values || name != "collect" && name != "reduce");
        let range = has_tasks.then(|| ["first", "end"].map(|stem| self.task_name(stem, span)));
        let mut plan = Plan { range, sources: Vec::new(), states: TokenStream::new(), fewest: 1.into() };
        let given = call.turbofish.clone();
        if has_tasks && name == "collect" {
            call.turbofish = Some(parse_quote!(::<__rt::Vec<_>>));
        }
        let Items { parallel, sequential, count } = self.parallel_items(&Expr::MethodCall(call.clone()), &mut plan);
        let states = &plan.states;
        let mut body: Expr = parse_quote!({ #states #sequential });
        let Some(range) = &plan.range else { return self.expr(&body, want) };

        let extent = self.constant(ir::Expr::Tuple(vec![count, plan.fewest]), Ty::Inert, span);
        let is_source = |name: &Ident| plan.sources.iter().any(|(source, ..)| source == name);
        let shared = self.variables_in(&body).into_iter().filter(|(name, _)| !is_source(name));
        let (plain, shared): (_, Vec<Var>) = (self.substitute(&parallel), shared.map(|(_, var)| var).collect());
        let Some((value, callback, ty)) = self.task(&mut body, plain, range, &shared, &plan.sources) else {
            return self.never.clone();
        };
        let result = self.vars.fresh("t", Ty::Vec(Box::new(if is_real { Ty::Real } else { ty })), span);
        let original = self.opaque(quote_at!(span=> __rt::parallel(#value, #extent)));
        let tasks = Call::new(result, Callee::Builtin("parallel"), vec![(value, span), (extent, span)], original, span);
        let results = self.emit_call(Call { callbacks: vec![callback], ..tasks }, None);

        let (results, method, last) = (self.name(&results), &call.method, call.args.last());
        let combined = match &*name {
            "sum" | "product" => quote_at!(span=> #results.into_iter().#method #given()),
            "count" => quote_at!(span=> #results.into_iter().sum::<::core::primitive::usize>()),
            "collect" => quote_at!(span=> #results.into_iter().flatten().collect #given()),
            "reduce" => quote_at!(span=> #results.into_iter().reduce(#last).unwrap()),
            _ => return self.unit.clone(),
        };
        self.expr(&parse_quote!(#combined), want)
    }

    /// A name that no chain around this one has.
    fn task_name(&self, stem: &str, span: Span) -> Ident {
        format_ident!("{stem}_{}_{}__task", self.surroundings.depth, self.vars.len(), span = generated(span))
    }

    /// Evaluates the sources of `expr`: a chain, or anything else that rayon can iterate over.
    fn parallel_items(&mut self, expr: &Expr, plan: &mut Plan) -> Items {
        let span = anchor(expr);
        match bare(expr) {
            Expr::MethodCall(call) if let Some(chain) = parallel_chain(call) => match chain.len() {
                1 if call.method == "into_par_iter" => self.parallel_items(&call.receiver, plan),
                1 => self.parallel_slice(&call.receiver, &call.method, call.args.first(), plan),
                _ => {
                    let source = self.parallel_items(&call.receiver, plan);
                    self.adapt_in_parallel(source, call, plan)
                }
            },
            Expr::Range(ExprRange { start: Some(start), limits, end: Some(end), .. }) => {
                let [start, end] = [start, end].map(|end| {
                    let value = self.integer_value(end);
                    self.integer(value, span)
                });
                let count = intrinsic!(span=> "range_len", &start, &end, matches!(limits, RangeLimits::Closed(_)));
                let [start, end] = [start, end].map(|end| self.name(&end));
                let all = quote_at!(span=> (#start #limits #end));
                self.confirm_source(&all, quote_at!(span=> into_par_iter()), span);
                let own = plan.range.iter().map(|[first, end]| quote_at!(span=> .skip(#first).take(#end - #first)));
                Items { parallel: quote_at!(span=> #all.into_par_iter()), sequential: quote!(#all #(#own)*), count }
            }
            other => match (other, self.infer(other)) {
                (Expr::Reference(it), _) => self.parallel_elements(&it.expr, it.mutability.is_some(), plan),
                (_, Ty::Ref { mutable, .. }) => self.parallel_elements(other, mutable, plan),
                (_, ty) => self.parallel_values(other, &ty, plan),
            },
        }
    }

    fn parallel_elements(&mut self, slice: &Expr, mutable: bool, plan: &mut Plan) -> Items {
        let method = Ident::new(if mutable { "par_iter_mut" } else { "par_iter" }, anchor(slice));
        self.parallel_slice(slice, &method, None, plan)
    }

    /// The items of a container that is used up. Unless they are numbers, each waits in an `Option` for its task.
    fn parallel_values(&mut self, container: &Expr, ty: &Ty, plan: &mut Plan) -> Items {
        let span = anchor(container);
        self.confirm_source(&quote!((#container)), quote_at!(span=> into_par_iter()), span);
        let are_numbers =
            matches!(ty, Ty::Vec(element) | Ty::Array(element) if matches!(**element, Ty::Real | Ty::Discrete));
        let item = self.task_name("item", span);
        let (slots, taken) = match are_numbers {
            true => (container.clone(), quote_at!(span=> copied())),
            false => {
                let some = quote_at!(span=> |#item| ::core::option::Option::Some(#item));
                let slots = quote_at!(span=> (#container).into_iter().map(#some).collect::<__rt::Vec<_>>());
                (parse_quote!(#slots), quote_at!(span=> map(|#item| #item.take().unwrap())))
            }
        };
        let slots = self.value(&slots);
        let slots = if are_numbers { slots } else { self.accumulator("slots", &slots) };
        let slots = self.name(&slots);
        let Items { parallel, sequential, count } = self.parallel_elements(&parse_quote!(#slots), !are_numbers, plan);
        Items { parallel: quote!(#parallel.#taken), sequential: quote!(#sequential.#taken), count }
    }

    /// `slice.method(size)`.
    fn parallel_slice(&mut self, slice: &Expr, method: &Ident, size: Option<&Expr>, plan: &mut Plan) -> Items {
        let (name, span) = (method.to_string(), method.span());
        let (own, any_size) = (slice_source(&name).unwrap_or_default(), size.map(|_| quote!(1)));
        self.confirm_source(&quote!((#slice)), quote!(#method(#any_size)), span);
        let mutability = own.ends_with("_mut").then(|| quote_at!(span=> mut));
        let borrow = quote_at!(span=> &#mutability (#slice)[..]);
        let source = self.value(&parse_quote!(#borrow));
        let source = if source.inline.is_some() { self.copy(&source, source.ty()) } else { source };
        let size = size.map(|size| {
            let size = self.integer_value(size);
            self.integer(intrinsic!(span=> "positive", &size), span)
        });
        let len = self.constant(quote_at!(span=> #source.len()), Ty::Discrete, span);
        let count = match (&size, own.trim_end_matches("_mut")) {
            (Some(size), "windows") => intrinsic!("surplus", &len, size - 1),
            (Some(size), "chunks") => intrinsic!("runs", &len, size),
            (Some(size), _) => &len / size,
            (None, _) => len.into(),
        };
        let (source, size) = (self.name(&source), size.map(|size| self.name(&size)));
        plan.sources.push((source.clone(), size.clone(), own == "windows"));
        let own = Ident::new(own, span);
        Items { parallel: quote!(#source.#method(#size)), sequential: quote!(#source.#own(#size)), count }
    }

    /// Makes rustc confirm that `source` is of std, and that `call` on it is rayon's. A rival of that would be ambiguous.
    fn confirm_source(&mut self, source: &TokenStream, call: TokenStream, span: Span) {
        let source = self.substitute(source);
        let code = quote_at!(span=> use __rt::rayon::prelude::*; __rt::is_parallel_source(&#source)(#source.#call););
        self.check(quote_at!(span=> __rt::with_rayon!({ #code }); ::core::unreachable!()));
    }

    /// An adaptor or the consumer.
    fn adapt_in_parallel(&mut self, source: Items, call: &ExprMethodCall, plan: &mut Plan) -> Items {
        let ExprMethodCall { method, turbofish, .. } = call;
        let (name, span, mut args) = (method.to_string(), method.span(), Vec::new());
        let Items { parallel, sequential: items, mut count } = source;
        let renamed = |name: &str| Ident::new(name, span);
        if let ("zip" | "chain", Some(other)) = (&*name, call.args.first()) {
            let Items { parallel: second, sequential: others, count: limit } = self.parallel_items(other, plan);
            let (parallel, sequential) = (quote!(#parallel.#method(#second)), quote!(#items.#method(#others)));
            return Items { parallel, sequential, count: intrinsic!("least", count, limit) };
        }
        // A task may not evaluate anything that the user's code evaluates once.
        for arg in &call.args {
            args.push(match bare(arg) {
                Expr::Closure(_) | Expr::Path(_) => quote!(#arg),
                Expr::Reference(it) if matches!(bare(&it.expr), Expr::Closure(_) | Expr::Path(_)) => quote!(#arg),
                _ => {
                    let value = self.value(arg);
                    let value = self.name(&value);
                    quote!(#value)
                }
            });
        }
        let sequential = match (&*name, &args[..], &plan.range) {
            ("with_min_len", [fewest], _) => {
                let fewest = self.integer_value(&parse_quote!(#fewest));
                plan.fewest = fewest.into();
                items
            }
            ("with_max_len", ..) => items,
            ("enumerate", [], Some([first, end])) => quote_at!(span=> (#first..#end).zip(#items)),
            ("fold", [identity, step], _) => quote_at!(span=> ::core::iter::once(#items.#method((#identity)(), #step))),
            ("reduce", [identity, step], _) => quote_at!(span=> #items.fold((#identity)(), #step)),
            ("map_init" | "for_each_init" | "map_with" | "for_each_with", [start, step], _) => {
                let [state, item] = [format!("state{}", plan.states.to_string().len()), "item".to_owned()]
                    .map(|stem| self.task_name(&stem, span));
                let start = if name.ends_with("init") {
                    quote_at!(span=> (#start)())
                } else {
                    quote_at!(span=> #start.clone())
                };
                plan.states.extend(quote_at!(span=> let mut #state = #start;));
                let method = renamed(&name[..name.len() - "_init".len()]);
                quote_at!(span=> #items.#method(|#item| (#step)(&mut #state, #item)))
            }
            _ if names::is_in(DIVISIBLE, &name) || names::is_in(SEQUENTIAL, &name) => {
                let method = renamed(name.trim_end_matches("_iter").trim_end_matches("_with"));
                quote!(#items.#method #turbofish(#(#args),*))
            }
            _ => {
                self.refuse(
                    span,
                    format!(
                        "#[differentiate] does not support `{name}` on a parallel iterator that carries derivatives"
                    ),
                );
                count = 0.into();
                items
            }
        };
        Items { parallel: quote!(#parallel.#method #turbofish(#(#args),*)), sequential, count }
    }

    /// Lowers `call`, which a derivative reaches, if it is spelled like rayon's `join`.
    pub(super) fn join(&mut self, call: &ExprCall, want: Want) -> Option<Var> {
        let (Expr::Path(path), [a, b]) = (bare(&call.func), &call.args.iter().collect::<Vec<_>>()[..]) else {
            return None;
        };
        let is_thunk = |arg: &Expr| matches!(bare(arg), Expr::Closure(closure) if closure.inputs.is_empty());
        let is_spelled = match &path.path.segments.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>()[..] {
            [.., module, name] => module == "rayon" && name == "join",
            [name] => name == "join" && is_thunk(a) && is_thunk(b),
            [] => false,
        };
        (is_spelled && !self.is_kernel()).then(|| self.scoped(|this| this.join_tasks(path, [a, b], want)))
    }

    fn join_tasks(&mut self, path: &syn::ExprPath, closures: [&Expr; 2], want: Want) -> Var {
        let span = path.span();
        let same = quote_at!(span=> __rt::again(&__rt::rayon::join, #path)(|| (), || ()););
        self.check(quote_at!(span=> __rt::with_rayon!({ #same });));
        let closures = closures.map(|closure| {
            let mut closure = closure.clone();
            Expand(self).visit_expr_mut(&mut closure);
            closure
        });
        // What both use as a whole, neither can change.
        let [in_first, in_second] = closures.each_ref().map(|closure| self.variables_in(closure));
        let is_shared = |(name, var): &(Ident, Var)| {
            in_second.iter().any(|(_, other)| other == var)
                && closures.iter().any(|it| uses_whole(it, &name.to_string()))
        };
        let shared: Vec<Var> = in_first.into_iter().filter(is_shared).map(|(_, var)| var).collect();
        let (mut args, mut callbacks, mut types) = (Vec::new(), Vec::new(), Vec::new());
        let plain = closures.each_ref().map(|closure| self.substitute(closure));
        for (position, closure) in closures.iter().enumerate() {
            let range = ["first", "end"].map(|stem| self.task_name(stem, span));
            let Some((value, callback, ty)) =
                self.task(&mut parse_quote!((#closure)()), quote!(()), &range, &shared, &[])
            else {
                return self.never.clone();
            };
            args.push((value, anchor(closure)));
            callbacks.push(Callback { position, ..callback });
            types.push(Ty::Vec(Box::new(ty)));
        }
        let original = self.opaque(quote_at!(span=> __rt::joined(#path(#(#plain),*))));
        let result = self.vars.fresh("t", Ty::Tuple(types), span);
        let results = self
            .emit_call(Call { callbacks, ..Call::new(result, Callee::Builtin("joined"), args, original, span) }, None);
        let code =
            quote_at!(span=> let (mut first_, mut second_) = results_; (first_.pop().unwrap(), second_.pop().unwrap()));
        self.template(vec![("results", Binding::Var(results))], code, want, span)
    }

    /// The closure that runs `plain`, the task that stands for it, and the type of their result.
    fn task(
        &mut self,
        body: &mut Expr,
        plain: TokenStream,
        range: &[Ident; 2],
        shared: &[Var],
        sources: &[(Ident, Option<Ident>, bool)],
    ) -> Option<(Var, Callback, Ty)> {
        self.can_send_variables(body).then_some(())?;
        let (span, captures) = (range[0].span(), self.capture(body, shared));
        let mut ty = Ty::Unknown;
        let function = super::converge(&self.surroundings.nested(), |inner| {
            let mut params = self.captured_parameters(inner, &captures);
            for name in range {
                let position = inner.vars.fresh("position", Ty::Discrete, span);
                inner.bind(name.to_string(), Binding::Var(position.clone()));
                params.push(Param::new(&position, Activity::NEVER));
            }
            let result = inner.vars.fresh("result", Ty::Unknown, span);
            inner.returning(Outcome::typed(&result), |inner| {
                let value = inner.tail(body, Want::Value);
                ty = Some(value.ty()).filter(|ty| ty.is_known() && ty.peeled() == ty).unwrap_or_default();
                result.ty.replace(ty.clone());
                value
            });
            (params, result)
        });
        let function = function.map_err(|errors| self.errors.push(errors)).ok()?;
        let position = |name: &Ident| captures.iter().position(|(captured, _)| captured == name);
        let division = |(source, size, overlaps): &(Ident, Option<Ident>, bool)| {
            Some(Division { source: position(source)?, size: size.as_ref().and_then(position), overlaps: *overlaps })
        };
        let callable =
            Callable::Task(Box::new(Task { function, divisions: sources.iter().filter_map(division).collect() }));
        let value = self.standing_for(quote_at!(span=> || #plain), Ty::Closure, span);
        let captures: Vec<Var> = captures.into_iter().map(|(_, var)| var).collect();
        captures.iter().for_each(|capture| self.tracker.derive(capture, &value, capture.lending.get()));
        Some((value, Callback { position: 0, callable, captures, shadows: Vec::new() }, ty))
    }

    /// Refuses what `body` uses and no other thread can have.
    fn can_send_variables(&mut self, body: &Expr) -> bool {
        let mut can = true;
        for_each_ident(quote!(#body), &mut |name| match self.env.get(&name.to_string()) {
            Some(Binding::Var(var)) if var.ty() == Ty::Closure => self.tracker.inline_next_time(name.to_string()),
            Some(Binding::Var(var)) if !matches!(var.ty(), Ty::Callable(_)) => {}
            Some(Binding::Var(_) | Binding::Stream(..)) if std::mem::take(&mut can) => {
                let message =
                    "#[differentiate] cannot hand rayon an iterator in a variable, or a closure that is a parameter";
                self.errors.add(name.span(), message);
            }
            _ => {}
        });
        can
    }
}
