//! A chain of rayon's iterators. Its task is the same chain on std's, over a part of each source.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprMethodCall, ExprRange, Pat, RangeLimits, parse_quote};

use super::spelling::{CONSUMERS, DIVISIBLE, SEQUENTIAL, WITHOUT_RULE, divisibility, parallel_chain, slice_source};
use super::{Source, Work};
use crate::ir::{self, Call, Callee, Ty, Var, intrinsic};
use crate::lower::analysis::{anchor, bare, names};
use crate::lower::{Lowerer, Want};
use crate::names::quote_at;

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
    sources: Vec<Source>,
    /// The variables of which each task has its own.
    states: TokenStream,
    fewest: ir::Expr,
    /// That of the latest call, evaluated.
    last_argument: Option<Expr>,
}

impl Lowerer {
    /// Lowers `call`, which a derivative reaches, if it ends one of rayon's chains.
    pub(in crate::lower) fn parallel_call(&mut self, call: &ExprMethodCall, want: Want) -> Option<Var> {
        let name = call.method.to_string();
        if let Some(plain) = name.strip_prefix("par_").filter(|_| names::is_in(WITHOUT_RULE, &name)) {
            let message = format!(
                "#[differentiate] does not support `{name}` on values that depend on an input: write `{plain}`"
            );
            return Some(self.refuse(call.method.span(), message));
        }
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
        if let ("collect_into_vec", Some(target)) = (&*name, call.args.first()) {
            let items = &call.receiver;
            let assignment = quote_at!(call.method.span()=> *#target = #items.collect::<__rt::Vec<_>>());
            return Some(self.expr(&parse_quote!(#assignment), want));
        }
        Some(self.dropping_all_but(|this| this.scoped(|this| this.consume_in_parallel(call, want))))
    }

    fn consume_in_parallel(&mut self, call: &ExprMethodCall, want: Want) -> Var {
        let is_real = self.real_calls.contains(&std::ptr::from_ref(call));
        let (name, span, mut call) = (call.method.to_string(), call.method.span(), call.clone());
        let (is_divisible, gives_values) = divisibility(&Expr::MethodCall(call.clone()));
        // A reference that a task gave would lead to its private shadows.
        let has_tasks = is_divisible && (gives_values || name != "collect" && name != "reduce");
        let range = has_tasks.then(|| ["first", "end"].map(|stem| self.task_name(stem, span)));
        let mut plan =
            Plan { range, sources: Vec::new(), states: TokenStream::new(), fewest: 1.into(), last_argument: None };
        let given = call.turbofish.clone();
        if has_tasks && name == "collect" {
            call.turbofish = Some(parse_quote!(::<__rt::Vec<_>>));
        }
        let Items { parallel, sequential, count } = self.parallel_items(&Expr::MethodCall(call.clone()), &mut plan);
        let states = &plan.states;
        let body: Expr = parse_quote!({ #states #sequential });
        let Some(range) = &plan.range else { return self.expr(&body, want) };

        let extent = self.constant(ir::Expr::Tuple(vec![count, plan.fewest]), Ty::Inert, span);
        let is_source = |name: &Ident| plan.sources.iter().any(|source| source.name == *name);
        let shared = self.variables_in(&body).into_iter().filter(|(name, _)| !is_source(name));
        let (plain, shared): (_, Vec<Var>) = (self.substitute(&parallel), shared.map(|(_, var)| var).collect());
        let work = Work {
            body,
            output: None,
            is_real: is_real && name == "sum",
            range,
            shared: &shared,
            sources: &plan.sources,
        };
        let Some((value, callback, ty)) = self.task(plain, work) else { return self.never.clone() };
        let result = self.vars.fresh("t", Ty::Vec(Box::new(if is_real { Ty::Real } else { ty })), span);
        let original = self.opaque(quote_at!(span=> __rt::parallel(#value, #extent)));
        let tasks = Call::new(result, Callee::Builtin("parallel"), vec![(value, span), (extent, span)], original, span);
        let results = self.emit_call(Call { callbacks: vec![callback], ..tasks }, None);

        let (results, method, last) = (self.name(&results), &call.method, plan.last_argument);
        let combined = match &*name {
            "sum" | "product" => quote_at!(span=> #results.into_iter().#method #given()),
            "count" => quote_at!(span=> #results.into_iter().sum::<::core::primitive::usize>()),
            "collect" => quote_at!(span=> #results.into_iter().flatten().collect #given()),
            "reduce" => quote_at!(span=> #results.into_iter().reduce(#last).unwrap()),
            _ => return self.unit.clone(),
        };
        self.expr(&parse_quote!(#combined), want)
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
            Expr::Tuple(_) => {
                self.refuse(span, "#[differentiate] cannot divide a tuple among threads: `zip` its parts");
                Items { parallel: quote!((0..0)), sequential: quote!((0..0)), count: 0.into() }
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
        plan.sources.push(Source { name: source.clone(), size: size.clone(), overlaps: own == "windows" });
        let own = Ident::new(own, span);
        Items { parallel: quote!(#source.#method(#size)), sequential: quote!(#source.#own(#size)), count }
    }

    /// Makes rustc confirm that `source` is of std, and that `call` on it is rayon's. A rival of that would be ambiguous.
    fn confirm_source(&mut self, source: &TokenStream, call: TokenStream, span: Span) {
        let source = self.substitute(source);
        let ends = quote!(::core::unreachable!());
        self.check_with_rayon(
            quote_at!(span=> use __rt::rayon::prelude::*;
                if false { __rt::is_parallel_source(&#source); #ends }
                __rt::is_parallel(#source.#call); #ends
            ),
            span,
        );
    }

    /// An adaptor or the consumer.
    fn adapt_in_parallel(&mut self, source: Items, call: &ExprMethodCall, plan: &mut Plan) -> Items {
        let ExprMethodCall { method, turbofish, .. } = call;
        let (name, span) = (method.to_string(), method.span());
        let Items { parallel, sequential: items, count } = source;
        let renamed = |name: &str| Ident::new(name, span);
        if let ("zip" | "chain", Some(other)) = (&*name, call.args.first()) {
            let Items { parallel: second, sequential: others, count: limit } = self.parallel_items(other, plan);
            let (parallel, sequential) = (quote!(#parallel.#method(#second)), quote!(#items.#method(#others)));
            return Items { parallel, sequential, count: intrinsic!("least", count, limit) };
        }
        let args: Vec<Expr> = call.args.iter().map(|arg| self.evaluated(arg)).collect();
        plan.last_argument = args.last().cloned();
        let sequential = match (&*name, &args[..], &plan.range) {
            ("with_min_len", [fewest], _) => {
                let fewest = self.integer_value(fewest);
                plan.fewest = fewest.into();
                items
            }
            ("with_max_len", ..) => items,
            ("enumerate", [], Some([first, end])) => quote_at!(span=> (#first..#end).zip(#items)),
            ("fold", [identity, step], _) => quote_at!(span=> ::core::iter::once(#items.#method((#identity)(), #step))),
            ("reduce", [identity, step], _) => quote_at!(span=> #items.fold((#identity)(), #step)),
            ("map_init" | "for_each_init" | "map_with" | "for_each_with", [start, step], _) => {
                let known = plan.states.to_string().len();
                let state = |part: usize| self.task_name(&format!("state{known}_{part}"), span);
                let start = if name.ends_with("init") {
                    quote_at!(span=> (#start)())
                } else {
                    quote_at!(span=> #start.clone())
                };
                let (method, (pattern, step)) =
                    (renamed(&name[..name.len() - "_init".len()]), with_state(step, state, span));
                plan.states.extend(quote_at!(span=> let #pattern = #start;));
                quote_at!(span=> #items.#method(#step))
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
                items
            }
        };
        Items { parallel: quote!(#parallel.#method #turbofish(#(#args),*)), sequential, count }
    }
}

/// The pattern for the state of a task, and `step` as a function of an item alone. `name` gives the task's own variables.
///
/// A state that `step` takes apart gets a variable for each part, so that lanes see buffers.
fn with_state(step: &Expr, name: impl Fn(usize) -> Ident, span: Span) -> (TokenStream, TokenStream) {
    let (whole, item) = (name(0), name(1));
    let is_name = |pattern: &Pat| crate::lower::bindings::plain_binding(pattern).is_some();
    let closure = if let Expr::Closure(closure) = bare(step) { Some(closure) } else { None };
    match closure.map(|it| (it.inputs.iter().collect::<Vec<_>>(), &it.output, &it.body)) {
        Some((inputs, output, body))
            if let [Pat::Tuple(parts), item] = inputs[..]
                && parts.elems.iter().all(is_name) =>
        {
            let (names, parts) = ((0..parts.elems.len()).map(name).collect::<Vec<_>>(), parts.elems.iter());
            (
                quote_at!(span=> (#(mut #names,)*)),
                quote_at!(span=> |#item| #output { #(let #parts = &mut #names;)* #body }),
            )
        }
        Some((inputs, output, body))
            if let [state, item] = inputs[..]
                && is_name(state) =>
        {
            (quote_at!(span=> mut #whole), quote_at!(span=> |#item| #output { let #state = &mut #whole; #body }))
        }
        _ => (quote_at!(span=> mut #whole), quote_at!(span=> |#item| (#step)(&mut #whole, #item))),
    }
}
