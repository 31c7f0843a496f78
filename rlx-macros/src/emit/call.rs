//! A call that may carry derivatives. The runtime's `call` module describes the convention.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::conditions::guarded;
use super::rivals;
use crate::ir::{Activity, Call, Callee, MethodUse, Receiver, Seeded, Stability, Step, Target, Ty, Var};
use crate::names::{is_of_libm, key, quote_at, real_operands, rule_by_name, without_generics};
use crate::tokens::{list, mentions};

/// The result, its shadow `to`, the reverse half, and the receipt of an active receiver.
pub(super) fn outcome(call: &Call, to: &Var, receiver: Option<&Receiver>, args: &[Option<Var>]) -> TokenStream {
    let Call { result, callee, span, .. } = call;
    let mut values: Vec<TokenStream> = call.args.iter().map(|(value, _)| value.to_token_stream()).collect();
    let mut inputs: Vec<TokenStream> = (call.args.iter().zip(args))
        .map(|((value, span), shadow)| {
            let active = shadow.as_ref().map_or(Activity::NEVER, |shadow| shadow.activity.get());
            let shadow = shadow.as_ref().map_or(quote!(__rt::Opaque), |shadow| shadow.at(*span).into_token_stream());
            let shadow = if value.is_offered.get() { quote!(__found.offered(#shadow)) } else { shadow };
            // These rules take what they are lent as it is, whatever its type.
            if matches!(callee, Callee::Builtin("role" | "resumed" | "attached" | "batch" | "drained"))
                && value.ty() != Ty::Real
            {
                let active = active.flag();
                return quote!(__rt::input_as_it_is::<#active, _>(#shadow));
            }
            input(call, active, value.stability.get(), shadow, *span)
        })
        .collect();
    let mut setup = TokenStream::new();
    for callback in &call.callbacks {
        let (value, span) = &call.args[callback.position];
        let passed = super::callback::passed(callback, value, !value.activity.get().is_within(call.callables), *span);
        (values[callback.position], inputs[callback.position]) = (passed.value, passed.input);
        setup.extend(passed.setup);
    }
    let (mut original, mut site) = (call.original.to_token_stream(), quote!(__rt::site()));
    let mut settle = TokenStream::new();
    if let Some(path) = &call.path {
        let plain = call.args.iter().map(|(value, _)| value);
        (original, site) =
            (quote_at!(*span=> __rt::again(&__callee, #path)(#(#plain),*)), quote!(__rt::site_of(&__callee)));
        if call.args.iter().any(|(value, _)| value.ty() == Ty::Closure) {
            site = quote!(#site.with_other_closures());
        }
    }
    let named = call.path.as_ref().map(|path| quote_at!(*span=> let __callee = #path;));

    let lookup = match callee {
        Callee::Function { .. } => lookup_by_name(callee, *span),
        Callee::Invoke => {
            let arity = values.len() - 1;
            quote!(let __found = __rt::Found(__rt::Invoke::<#arity>);)
        }
        Callee::Builtin(name) => {
            let rule = builtin_rule(name);
            quote!(let __found = #rule::__rlx_rule();)
        }
        Callee::Operator(key) => {
            if values.len() == 1 {
                values.push(quote!(()));
                inputs.push(input(call, Activity::NEVER, Stability::Never, quote!(__rt::Opaque), *span));
            }
            let is_update = crate::names::is_update(*key);
            let is_arithmetic = crate::names::is_arithmetic(*key);
            let (finder, key) =
                (if is_update { quote!(__update) } else { quote!(__rt::operator) }, Literal::u64_unsuffixed(*key));
            let update = match (&call.args[..], args) {
                ([(target, _), (_, span)], [Some(place), Some(source)]) if target.ty().is_mutable_reference() => {
                    let (active, source) = (source.activity.get(), source.at(*span));
                    Some(quote_at!(*span=> __Updated::by(#place, #active, #source);))
                }
                _ => None,
            };
            let (mut found, operands) = (quote!(#finder::<#key>()), &values);
            if call.args.iter().any(|(value, _)| !value.ty().is_known()) {
                // Only its result tells which conversion is meant, and an update may have its rule through a bound.
                let applied = if is_arithmetic { quote!(__applied) } else { quote!(__rt::applied) };
                found = quote!(#applied(__rt::OperatorKey::<#key>, #found, #(&#operands),*).found());
            }
            quote!(#update let __found = #found;)
        }
        Callee::Associated { .. } => {
            settle = quote!(__owner.returned(&__value).settle(););
            lookup_by_name(callee, *span)
        }
        Callee::Method { receiver: place, name, movable, written } => {
            let key = key(&syn::ext::IdentExt::unraw(name).to_string());
            let method = MethodUse { name: name.clone(), arity: values.len(), key };
            let (code, key) = (&place.to_token_stream(), Literal::u64_unsuffixed(key));
            // A closure has no type outside its call.
            let operands: Vec<TokenStream> = (call.args.iter())
                .map(|(value, _)| if value.ty() == Ty::Closure { quote!(()) } else { value.to_token_stream() })
                .collect();
            let operands = call.turbofish.is_none().then_some(&operands[..]);
            let check = written.receiver.as_ref().map(|receiver| rivals::check(receiver, &method, operands));
            let operator = rivals::operator_check(name, &call.original).filter(|_| call.callbacks.is_empty());
            let observed = written.frozen.as_ref().map(|frozen| {
                quote_at!(*span=>
                    let __found = __found.observed(__access);
                    if false { __found.must_not_change(); let _ = #frozen; ::core::unreachable!() };
                )
            });
            // A box or a reference is cloned itself, unless Rust takes it as the `&self` of its target's `clone`.
            let strip = match (name == "clone" || name == "to_owned", place.steps.last()) {
                (true, Some(Step::Deref { .. })) if place.ty != Ty::Unknown || place.is_behind_reference() => quote!(),
                (true, _) => quote_at!(*span=> .strip_reference()),
                _ => quote_at!(*span=> .strip().strip().strip()),
            };
            values.insert(0, receiver_value(code, *movable));
            let active = receiver.map_or(Activity::NEVER, |receiver| receiver.source.var().activity.get());
            let received = match receiver.map(|receiver| (&receiver.source, &receiver.housing)) {
                Some((Target::Variable(shadow), housing)) => {
                    guarded(active, quote_at!(*span=> __access.of_value(#housing, #shadow)))
                }
                Some((Target::Link(link), _)) => guarded(active, quote_at!(*span=> __access.of_place(#link))),
                None => quote!((__rt::Opaque, ())),
            };
            let stability =
                if place.is_behind_reference() || matches!(place.ty, Ty::Ref { .. }) && place.steps.is_empty() {
                    place.root.stability.get()
                } else {
                    Stability::Never
                };
            inputs.insert(0, input(call, active, stability, quote_at!(*span=> __receiver), *span));
            let access = call.access.iter();
            quote_at!(*span=>
                let (__found, __access) = __rt::probe::<#key, _, _, _>(&#code) #strip.find();
                #(__access.show(#access);)*
                #check #operator #observed
                let (__receiver, __receipt) = #received;
            )
        }
    };
    if let Some(turbofish) = &call.turbofish {
        let (given, generics) = (format_ident!("given{}", turbofish.args.len()), &turbofish.args);
        site = quote_at!(*span=> __found.rule().#given::<#generics>(#site));
    }

    // A rule is skipped if no number can be seen in its arguments, and std's know what to do with an `Err`.
    let is_unknown = match callee {
        Callee::Function { path, builtin: None } if !path.is_ident("constant") => quote!(true),
        Callee::Associated { .. } => quote!(true),
        _ => quote!(__found.is_plain()),
    };
    let may_fail =
        |shadow: &&Var| !shadow.ty().is_known() && call.path.is_some() | matches!(callee, Callee::Method { .. });
    let sources = args.iter().flatten().chain(receiver.map(|receiver| receiver.source.var())).filter(may_fail);
    let screen: TokenStream = sources.map(|shadow| quote!(__rt::screen(__tape, #is_unknown, &#shadow);)).collect();
    let may_be_opaque = match callee {
        Callee::Function { builtin, .. } => builtin.is_none(),
        Callee::Method { name, .. } => real_operands(&name.to_string()).is_none(),
        other => matches!(other, Callee::Associated { .. }),
    };
    if may_be_opaque && result.ty() == Ty::Unknown {
        original = quote_at!(*span=> __found.callee().__rlx_result(#original));
    }
    let trace = result.is_traced.get().then(|| quote!(__rt::value(__tape, &__value).trace();));
    let (inputs, wanted, receipt) = (list(inputs), to.activity.get(), receiver.map(|_| quote!(__receipt)));
    let values = match callee {
        Callee::Method { receiver, .. }
            if values[1..].iter().any(|it| mentions(it, |word| *word == receiver.root.name)) =>
        {
            receiver_last(&values, *span)
        }
        _ => quote_at!(*span=> (#(#values,)*)),
    };
    let operands = quote_at!(*span=> #site, __tape, #values, __inputs);
    let swept = match &call.seeded {
        None => quote_at!(*span=> __found.rule().sweep(#operands)),
        Some(Seeded { seed, adjoints }) => quote_at!(*span=> __found.rule().joint(#operands, #seed, &mut #adjoints)),
    };
    quote_at!(*span=>
    {
                #named
                #lookup
                #setup
                let __inputs = #inputs;
                let (__value, __swept) = if __found.passes(&__inputs) {
                    #screen
                    let __value = #original;
                    #trace
                    (__value, __rt::blank())
                } else {
                    #swept
                };
                #settle
                let (__shadow, __back) = __found.outcome(__tape, &__inputs, #wanted, &__value, __swept);
                (__value, __shadow, __back, #receipt)
            }
        )
}

fn input(
    call: &Call,
    active: Activity,
    stability: Stability,
    shadow: TokenStream,
    span: proc_macro2::Span,
) -> TokenStream {
    let is_seldom_active = active.is_possible() && active.is_within(call.callables);
    let input = if is_seldom_active { quote_at!(span=> deferred_input) } else { quote_at!(span=> input) };
    let (active, stable) = (active.flag(), stability.flag());
    quote_at!(span=> __rt::#input::<#active, #stable, _, _>(#shadow))
}

fn builtin_rule(name: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(__rt::functions::#name)
}

/// The receiver at `place`, passed in whichever way the method takes it.
fn receiver_value(place: &TokenStream, movable: bool) -> TokenStream {
    if movable {
        quote!(match __access.way() {
            (true, _) => __access.shared().take(&#place),
            (_, true) => __access.mutable().at(&#place).take(&mut #place),
            _ => __access.owned().take(#place),
        })
    } else {
        quote!(match __access.pinned().way() {
            (true, _) => __access.pinned().shared().take(&#place),
            _ => __access.pinned().mutable().at(&#place).take(&mut #place),
        })
    }
}

/// The tuple of `values`, whose first is evaluated last. Rust lets a method's arguments read what it borrows mutably.
fn receiver_last(values: &[TokenStream], span: proc_macro2::Span) -> TokenStream {
    let [names, types] = ["operand", "Operand"]
        .map(|stem| Vec::from_iter((0..values.len()).map(|position| format_ident!("__{stem}{position}"))));
    let params = (names.iter().zip(&types)).map(|(name, ty)| quote!(#name: #ty));
    let (params, given) = (params.clone().skip(1).chain(params.take(1)), values[1..].iter().chain(&values[..1]));
    quote_at!(span=> ({
        #[inline(always)]
        fn __rotated<#(#types),*>(#(#params),*) -> (#(#types,)*) { (#(#names,)*) }
        __rotated
    })(#(#given),*))
}

/// Statements that define `__found` for a callee that is named by a path.
pub(super) fn lookup_by_name(callee: &Callee, span: proc_macro2::Span) -> TokenStream {
    match callee {
        Callee::Function { path, builtin } => {
            let (found, name) = (rule_by_name(path, builtin.map(builtin_rule), span), without_generics(path));
            let found = super::known::or_known(found, path, span);
            match name.segments.last().map(|last| &last.ident).filter(|last| is_of_libm(&last.to_string())) {
                Some(last) => quote_at!(span=> let __found = {
                    use __rt::libm::Namesake as _;
                    __rt::libm::Candidate((__rt::libm::#last::FUNCTION, __rt::libm::#last::RULE), &__callee, #found).choose()
                };),
                None if name.is_ident("constant") => {
                    quote_at!(span=> let __found = __rt::OrConstant::choose(#found, &__callee);)
                }
                None => quote_at!(span=> let __found = #found;),
            }
        }
        Callee::Associated { owner, key, maybe_trait } => {
            let (key, runtime) = (Literal::u64_unsuffixed(*key), crate::names::runtime());
            let of_type = quote_at!(span=> {
                let (__probe, __owner) = #owner __rlx_probe::<#key, _, _>();
                (__probe.find().0, __owner)
            });
            let found = maybe_trait.as_ref().map(without_generics).map_or(of_type.clone(), |path| {
                quote_at!(span=> { use #runtime::nothing as __Twin; { use #path as __Twin; (__Twin!(found [#runtime] #key #of_type)) } })
            });
            quote_at!(span=> let (__found, __owner) = #found;)
        }
        _ => TokenStream::new(),
    }
}
