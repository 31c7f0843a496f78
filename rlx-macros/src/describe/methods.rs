//! Method calls. Those of numbers, slices and iterators are builtins, and others are looked up on the receiver's type.

use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Expr, ExprMethodCall};

use super::calls::segment;
use super::expressions::{Literal, bare, variable};
use super::sites::peeled;
use super::{Describer, Kind, OMITTED, Outcome, refuse, term};
use crate::names::{key, real_operands};

/// Each builtin beside the rule table, with the number of its arguments.
const OF_NUMBERS: &str = "sin_cos/0 is_nan/0 is_finite/0 is_infinite/0 is_sign_negative/0 is_sign_positive/0 \
    pow/1 saturating_sub/1 wrapping_add/1 wrapping_sub/1 wrapping_mul/1 rotate_left/1 rotate_right/1 into/0 clone/0";
const OF_SEQUENCES: &str = "len/0 is_empty/0 iter/0 iter_mut/0 into_iter/0 windows/1 chunks_exact/1 swap/2 map/1 \
    copied/0 cloned/0 enumerate/0 zip/1 rev/0 take/1 skip/1 step_by/1 for_each/1 fold/2 sum/0 product/0 clone/0";

fn is_listed(builtins: &str, name: &str, arguments: usize) -> bool {
    builtins.split_whitespace().any(|builtin| builtin == format!("{name}/{arguments}"))
}

fn result_kind(name: &str, receiver: &Kind, arguments: &[Kind]) -> Kind {
    let (item, iterator) = (receiver.item(), |item| Kind::Iterator(Box::new(item)));
    match (name, receiver) {
        ("into", _) => Kind::Unknown,
        ("sin_cos", Kind::Real) => Kind::Tuple(vec![Kind::Real; 2]),
        (_, Kind::Real) if name.starts_with("is_") => Kind::Discrete,
        ("clone", _) | (_, Kind::Real | Kind::Discrete) => receiver.clone(),
        ("iter" | "iter_mut" | "into_iter", _) => iterator(item),
        ("windows" | "chunks_exact", _) => iterator(Kind::Sequence(Box::new(item))),
        (_, receiver) if !receiver.has_items() => Kind::Unknown,
        ("len" | "is_empty", _) => Kind::Discrete,
        ("map", Kind::Sequence(_)) => Kind::Sequence(Box::default()),
        ("map", _) => iterator(Kind::Unknown),
        ("enumerate", _) => iterator(Kind::Tuple(vec![Kind::Discrete, item])),
        ("zip", _) => iterator(Kind::Tuple(vec![item, arguments[0].item()])),
        ("copied" | "cloned" | "rev" | "take" | "skip" | "step_by", _) => receiver.clone(),
        ("fold", _) => arguments[0].clone(),
        _ => Kind::Unknown,
    }
}

impl Describer<'_> {
    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Outcome {
        if let Some(value) = self.converted(expr) {
            let value = self.expression(value)?;
            return term("cast", [self.made(expr, "real", "this conversion".to_owned()), value.text], Kind::Real);
        }
        let Expr::MethodCall(call) = expr else { return self.expression(expr) };
        let (name, count) = (call.method.unraw().to_string(), call.args.len());
        let has_rule = real_operands(&name) == Some(count + usize::from(name != "powi"));
        let (of_numbers, of_sequences) =
            (has_rule || is_listed(OF_NUMBERS, &name, count), is_listed(OF_SEQUENCES, &name, count));
        let receiver = self.expression(&mut call.receiver)?;
        let is_builtin = of_numbers && receiver.kind.is_number() || of_sequences && receiver.kind.has_items();
        let label = format!("the method `{name}`");
        if !is_builtin && matches!(receiver.kind, Kind::Iterator(_)) {
            return refuse(&call.method, format!("{label} of an iterator: write a loop"));
        }
        let arguments = self.arguments(call, &name, &receiver.kind, is_builtin)?;
        let mut site = OMITTED.to_owned();
        if !is_builtin {
            let (witness, key) = (peeled(&self.sites.of_place(&mut call.receiver)), key(&name));
            site = self.sites.add(label.clone(), |at| match of_numbers || of_sequences {
                true => quote!(__k::receiver::<#key, _, _>(#witness).method_or_builtin::<#at, _>(#witness.form())),
                false => quote!(__k::receiver::<#key, _, _>(#witness).method::<#at>()),
            });
        }
        let detail = match &*name {
            _ if has_rule => self.rule(&name),
            "sum" | "product" if is_builtin => self.made(expr, "number", label),
            "sum" | "product" | "into" if count == 0 => self.made(expr, "made", label),
            _ => OMITTED.to_owned(),
        };
        let kinds: Vec<Kind> = arguments.iter().map(|argument| argument.kind.clone()).collect();
        let is_known = is_builtin || of_sequences && !receiver.kind.is_number();
        let kind = if is_known { result_kind(&name, &receiver.kind, &kinds) } else { Kind::Unknown };
        let head = [name, site, detail, receiver.text];
        term("method", head.into_iter().chain(arguments.into_iter().map(|argument| argument.text)), kind)
    }

    fn arguments(
        &mut self,
        call: &mut ExprMethodCall,
        name: &str,
        receiver: &Kind,
        is_builtin: bool,
    ) -> Outcome<Vec<super::Term>> {
        let mut terms: Vec<super::Term> = Vec::new();
        for argument in &mut call.args {
            terms.push(match (name, Literal::of(argument), &terms[..]) {
                _ if !is_builtin => self.expression(argument)?,
                ("powi", Some(literal), _) => literal.typed("i32"),
                (_, Some(literal), _) if *receiver == Kind::Real => literal.untyped(),
                ("map" | "for_each", ..) => self.function_argument(argument, &[receiver.item()])?,
                ("fold", _, [first]) => self.function_argument(argument, &[first.kind.clone(), receiver.item()])?,
                _ => self.expression(argument)?,
            });
        }
        Ok(terms)
    }

    /// The closure that a builtin calls with arguments of these kinds. A function's name stands for one that calls it.
    pub(super) fn function_argument(&mut self, argument: &mut Expr, kinds: &[Kind]) -> Outcome {
        if matches!(bare(argument), Expr::Path(_)) && variable(argument).is_none() {
            let number = self.variables.len();
            let names: Vec<_> = (0..kinds.len()).map(|at| format_ident!("__argument{at}__{number}")).collect();
            let closure = syn::parse2(quote!(|#(#names),*| #argument(#(#names),*)));
            *argument = closure.or_else(|_| refuse(argument, "this function as a value"))?;
        }
        match argument {
            Expr::Closure(closure) => self.closure(closure, kinds),
            _ => self.any_expression(argument),
        }
    }

    /// The operand of a conversion of num-traits to a real type, such as `T::from(x).unwrap()`.
    fn converted<'e>(&self, expr: &'e mut Expr) -> Option<&'e mut Expr> {
        let Expr::MethodCall(unwrap) = expr else { return None };
        if unwrap.method != "unwrap" && unwrap.method != "expect" {
            return None;
        }
        match &mut *unwrap.receiver {
            Expr::Call(syn::ExprCall { func, args, .. }) if args.len() == 1 => {
                let Expr::Path(callee) = bare(func) else { return None };
                let names = ["from", "from_f32", "from_f64", "from_i32", "from_u32", "from_usize"];
                (self.is_of_real(callee) && names.contains(&&*segment(&callee.path, 0))).then(|| &mut args[0])
            }
            Expr::MethodCall(call) if call.method == "to_f32" || call.method == "to_f64" => {
                let kind = self.variables.get(variable(&call.receiver)?)?;
                kind.is_number().then_some(&mut *call.receiver)
            }
            _ => None,
        }
    }
}
