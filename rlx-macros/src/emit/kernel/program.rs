//! The IR of a kernel as an s-expression, which the runtime's `kernel/inline` runs.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Lifetime, Lit, Result};

use super::witnesses::{Question, is_held};
use crate::ir::{
    Arm, Block, Call, Callable, Callee, Expr, Function, Literal, Op, Place, Step, Stmt, Subscript, Ty, Var,
};
use crate::names::{key, real_operands};

pub(super) const VECTOR: &str = "a `Vec`: use an array or a slice";

/// The word for a part that is left out.
const OMITTED: &str = "_";

const OPERATORS: &str = "add sub mul div rem neg not bitand bitor bitxor shl shr";

/// The functions of std and of ours that the runtime knows.
const FUNCTIONS: [&str; 4] = ["constant", "from_fn", "swap", "replace"];

/// The methods that it knows beside the rule table, with the numbers of their arguments.
const METHODS: &str = "sin_cos/0 is_nan/0 is_finite/0 is_infinite/0 is_sign_negative/0 is_sign_positive/0 pow/1 \
    saturating_sub/1 wrapping_add/1 wrapping_sub/1 wrapping_mul/1 rotate_left/1 rotate_right/1 cmp/1 partial_cmp/1 \
    total_cmp/1 then_some/1 clone/0 len/0 is_empty/0 swap/2 map/1 first/0 last/0 get/1 split_at/1 as_slice/0 fill/1 \
    copy_from_slice/1 is_some/0 is_none/0 is_ok/0 is_err/0 unwrap/0 expect/1 unwrap_or/1 or/1 ok/0 copied/0 cloned/0 \
    as_ref/0 take/0";

/// Returns the text, and what rustc is asked at each site. A mutator is a method that takes `&mut self`.
pub(super) fn print(function: &Function, is_mutator: bool) -> Result<(String, Vec<(usize, Question)>)> {
    let mut printer = Printer::default();
    Ok((printer.function(if is_mutator { "mutator" } else { "function" }, function)?, printer.questions))
}

#[derive(Default)]
struct Printer {
    questions: Vec<(usize, Question)>,
    /// How often an expression of the user's has needed a witness.
    witnessed: usize,
    exits: Vec<Lifetime>,
}

fn list(head: &str, parts: impl IntoIterator<Item: AsRef<str>>) -> String {
    parts.into_iter().fold(format!("({head}"), |text, part| text + " " + part.as_ref()) + " )"
}

fn lacks<T>(span: Span, what: &str) -> Result<T> {
    Err(Error::new(span, what))
}

fn is_number(ty: &Ty) -> bool {
    matches!(ty.peeled(), Ty::Real | Ty::Discrete)
}

/// The digits and the suffix of a number that is written out.
fn literal(expr: &Expr) -> Option<(String, &str)> {
    match expr {
        Expr::Var(var) => literal(var.inline.as_ref()?),
        Expr::Literal(Literal::Written(Lit::Int(it))) => Some((it.base10_digits().to_owned(), it.suffix())),
        Expr::Literal(Literal::Written(Lit::Float(it))) => Some((it.base10_digits().to_owned(), it.suffix())),
        Expr::Literal(Literal::Size(number)) => Some((number.to_string(), "usize")),
        Expr::Unary("-", of) => literal(of).map(|(digits, suffix)| (format!("-{digits}"), suffix)),
        _ => None,
    }
}

/// A literal without a suffix, which takes the type of the operand beside it.
fn untyped(expr: &Expr) -> Option<String> {
    literal(expr).filter(|(_, suffix)| suffix.is_empty()).map(|(digits, _)| list("literal", [digits]))
}

impl Printer {
    fn site(&mut self, number: usize, question: Question) -> String {
        let asked = (number, question);
        let known = self.questions.iter().position(|known| *known == asked);
        self.questions.extend(known.is_none().then_some(asked));
        known.unwrap_or(self.questions.len() - 1).to_string()
    }

    /// The site of the expression that gives `var`, unless lowering has made that up.
    fn ask(&mut self, var: &Var, question: Question) -> String {
        self.witnessed += usize::from(var.site.get().is_some());
        var.site.get().map_or(OMITTED.to_owned(), |number| self.site(number, question))
    }

    fn function(&mut self, head: &str, function: &Function) -> Result<String> {
        let params = list("parameters", function.params.iter().map(|param| param.value.slot.to_string()));
        Ok(list(head, [params, self.block(&function.forward)?, self.variable(&function.result)?]))
    }

    fn block(&mut self, block: &Block) -> Result<String> {
        let stmts = block.stmts.iter().map(|stmt| self.statement(stmt));
        Ok(list("block", stmts.collect::<Result<Vec<_>>>()?))
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<String> {
        let define = |var: &Var, value: String| list("let", [var.slot.to_string(), value]);
        Ok(match stmt {
            Stmt::Let { var, .. } if var.inline.is_some() => String::new(),
            Stmt::Let { var, value, op } => define(var, self.definition(var, value.as_ref(), op)?),
            Stmt::Call(call) => define(&call.result, self.call(call)?),
            Stmt::Declare(var) => list("declare", [var.slot.to_string()]),
            Stmt::Store { place, value } => list("assign", [self.place(place)?, self.variable(value)?]),
            Stmt::Accumulate { place, value, negate } => {
                let (target, value) = (list("borrow_mut", [self.place(place)?]), Expr::from(value));
                let value = untyped(&value).map_or_else(|| self.expression(&value), Ok)?;
                list("update", [if *negate { "sub" } else { "add" }, OMITTED, &target, &value])
            }
            Stmt::Locate { var, .. } => {
                self.ask(var, Question::Indexable);
                String::new()
            }
            Stmt::Do(_, code) | Stmt::Verbatim(code) => self.expression(code)?,
            Stmt::Branch { scrutinee, arms } => self.arms(scrutinee, arms)?,
            Stmt::Loop(looped) => {
                let limit = looped.limit.as_ref().map_or(Ok(OMITTED.to_owned()), |limit| self.variable(limit))?;
                list("loop", [looped.counter.slot.to_string(), limit, self.block(&looped.body)?])
            }
            Stmt::Scope { label, end, body } => {
                let body = self.block(body)?;
                let label = label.as_ref().filter(|label| self.exits.contains(label));
                let scope = label.map(|label| list("scope", [&label.to_string(), &body])).unwrap_or(body);
                end.iter().fold(scope, |scope, end| define(end, scope))
            }
            Stmt::Exit(label) => {
                self.exits.push(label.clone());
                list("exit", [label.to_string()])
            }
            Stmt::Item(item) => {
                return lacks(
                    item.span(),
                    "an item inside a function, except a `const`, `use` or `type` at its top level",
                );
            }
            _ => String::new(),
        })
    }

    /// The last arm takes all that is left.
    fn arms(&mut self, scrutinee: &Expr, arms: &[Arm]) -> Result<String> {
        let (arm, others) = match arms {
            [] => return Ok("(panic )".to_owned()),
            [last] => return self.block(&last.body),
            [arm, others @ ..] => (arm, others),
        };
        // The arms of a condition are `true` and `false`, and those of a place have tests of their own.
        let is_condition = matches!(others[0].pattern, Some(Expr::Literal(Literal::Bool(false))));
        let test = self.expression(arm.pattern.as_ref().filter(|_| !is_condition).unwrap_or(scrutinee))?;
        Ok(list("if", [test, self.block(&arm.body)?, self.arms(scrutinee, others)?]))
    }

    fn definition(&mut self, var: &Var, value: Option<&Expr>, op: &Op) -> Result<String> {
        Ok(match (op, value) {
            (Op::Rule { rule, operands }, _) => {
                let mut operands = self.alike(&operands.iter().map(Expr::from).collect::<Vec<_>>())?;
                if OPERATORS.split(' ').any(|name| name == rule.name) {
                    return Ok(list("operator", [rule.name.clone(), OMITTED.to_owned()].into_iter().chain(operands)));
                }
                operands.extend(rule.parameter.as_ref().map(|exponent| self.typed(exponent, "i32")).transpose()?);
                list(
                    "method",
                    [rule.name.clone(), OMITTED.to_owned(), self.rule(&rule.name)].into_iter().chain(operands),
                )
            }
            (Op::Constant, Some(_)) if matches!(var.ty(), Ty::Vec(_)) => {
                return lacks(var.span(), VECTOR);
            }
            (Op::Constant, Some(Expr::Opaque(_))) => return lacks(var.span(), "this expression"),
            (Op::Constant, Some(value)) | (_, Some(value @ Expr::Intrinsic(_))) => self.resolved(var, value)?,
            (Op::Constant, None) => "(unreadable )".to_owned(),
            (Op::Read(place), _) => self.place(place)?,
            (Op::Borrow(place), _) => {
                list(if var.ty().is_mutable_reference() { "borrow_mut" } else { "borrow" }, [self.place(place)?])
            }
            (Op::Bind(place), _) => {
                // It is a reference only if Rust goes through one on its own, after all that is written.
                let written = place.steps.iter().rposition(Step::is_written).map_or(0, |last| last + 1);
                let whole = Place { steps: place.steps[..written].to_vec(), ..place.clone() };
                let is_behind = matches!(
                    whole.steps.last(),
                    Some(Step::Deref { .. } | Step::Index { index: Subscript::Range { .. }, .. })
                );
                let whole = list(if is_behind { "borrow" } else { "value" }, [self.place(&whole)?]);
                list("bind", [self.steps(whole, &place.steps[written..], place.span)?])
            }
            (Op::Build { variant, fields, base }, _) => self.build(var, *variant, fields, base.as_ref())?,
        })
    }

    fn build(&mut self, var: &Var, variant: u64, fields: &[(u64, Var)], base: Option<&Var>) -> Result<String> {
        let values = fields.iter().map(|(_, value)| self.variable(value)).collect::<Result<Vec<_>>>()?;
        if [key("Some"), key("Ok")].contains(&variant) || matches!(var.ty(), Ty::Fallible(_)) {
            self.ask(var, Question::Standard);
            return Ok(list("some", values));
        } else if variant == 0 {
            return Ok(list("tuple", values));
        }
        let base = base.map_or(Ok(OMITTED.to_owned()), |base| self.variable(base))?;
        let fields = fields.iter().zip(values).map(|((key, _), value)| list("field", [key.to_string(), value]));
        Ok(list("struct", [self.ask(var, Question::Type("made")), variant.to_string(), base].into_iter().chain(fields)))
    }

    /// `value`, with what rustc has to say about it as that of `var`.
    fn resolved(&mut self, var: &Var, value: &Expr) -> Result<String> {
        let needs_type = literal(value).is_some_and(|(_, suffix)| !is_held(suffix)) && var.site.get().is_some();
        match value {
            _ if needs_type => return Ok(list("constant", [self.ask(var, Question::Constant)])),
            Expr::Intrinsic(call) => match call.name {
                "constant" if var.site.get().is_none() => {
                    return lacks(var.span(), "an iterator that a closure captures");
                }
                "constant" => return Ok(list(call.name, [self.ask(var, Question::Constant)])),
                "empty_sum" | "empty_product" => return Ok(list(call.name, [self.ask(var, Question::Type("number"))])),
                "is_overloaded" => return Ok(list(call.name, [self.ask(var, Question::Operator)])),
                "variant" | "failure" => drop(self.ask(var, Question::Standard)),
                _ => {}
            },
            Expr::Binary(symbol, left, right)
                if var.site.get().is_some()
                    && ![left, right].iter().all(|side| matches!(&***side, Expr::Var(it) if is_number(&it.ty()))) =>
            {
                self.ask(var, Question::Operator);
                return Ok(list("binary", [(*symbol).to_owned(), self.expression(left)?, self.expression(right)?]));
            }
            _ => {}
        }
        self.expression(value)
    }

    fn variable(&mut self, var: &Var) -> Result<String> {
        match &var.inline {
            Some(value) => self.resolved(var, value),
            None => Ok(list("variable", [var.slot.to_string()])),
        }
    }

    /// `var`, where Rust takes only the integer type `ty`.
    fn typed(&mut self, var: &Var, ty: &str) -> Result<String> {
        untyped(&var.into()).map_or_else(|| self.variable(var), |literal| Ok(list("typed", [ty, &literal])))
    }

    /// Numbers of one type, so that only one has to show it.
    fn alike(&mut self, operands: &[Expr]) -> Result<Vec<String>> {
        let shown = operands.iter().position(|operand| untyped(operand).is_none()).unwrap_or(0);
        let each =
            |(at, operand)| untyped(operand).filter(|_| at != shown).map_or_else(|| self.expression(operand), Ok);
        operands.iter().enumerate().map(each).collect()
    }

    fn expression(&mut self, expr: &Expr) -> Result<String> {
        Ok(match expr {
            Expr::Var(var) => self.variable(var)?,
            _ if let Some((digits, suffix)) = literal(expr) => {
                let literal = list("literal", [digits]);
                if is_held(suffix) { list("typed", [suffix, &literal]) } else { literal }
            }
            Expr::Literal(Literal::Bool(truth)) => truth.to_string(),
            Expr::Constant(name) => list(name, [""; 0]),
            Expr::List(parts) if parts.is_empty() => "(tuple )".to_owned(),
            Expr::Place(place) => self.place(place)?,
            Expr::Len(place) => list("len", [self.place(place)?]),
            Expr::If(parts) => list("if", parts.iter().map(|it| self.expression(it)).collect::<Result<Vec<_>>>()?),
            Expr::Binary("&&", left, right) => list("if", [&self.expression(left)?, &self.expression(right)?, "false"]),
            Expr::Binary("||", left, right) => list("if", [&self.expression(left)?, "true", &self.expression(right)?]),
            Expr::Binary("=", counter, value) => list("assign", [self.expression(counter)?, self.expression(value)?]),
            Expr::Binary("+=", counter, amount) => {
                let next = Expr::binary("+", &**counter, &**amount);
                list("assign", [self.expression(counter)?, self.expression(&next)?])
            }
            Expr::Binary(symbol, left, right) => {
                let operands = self.alike(&[(**left).clone(), (**right).clone()])?;
                list("binary", [(*symbol).to_owned()].into_iter().chain(operands))
            }
            Expr::Intrinsic(call) => {
                let args = call.args.iter().map(|arg| self.expression(arg)).collect::<Result<Vec<_>>>()?;
                list(call.name, call.keys.0.iter().map(u64::to_string).chain(args))
            }
            other => return lacks(other.span(), "this pattern or expression"),
        })
    }

    fn place(&mut self, place: &Place) -> Result<String> {
        let root = self.variable(&place.root)?;
        self.steps(root, &place.steps, place.span)
    }

    fn steps(&mut self, whole: String, steps: &[Step], span: Span) -> Result<String> {
        steps.iter().try_fold(whole, |whole, step| match step {
            Step::Deref { .. } => Ok(list("deref", [whole])),
            Step::Field { variant, .. } if *variant == key("Err") => lacks(span, "the payload of an `Err`"),
            Step::Field { key, .. } => Ok(list("field", [whole, key.to_string()])),
            Step::Index { index, .. } => self.element(whole, index, step.is_written()),
            Step::Elements(_) | Step::View { .. } => Ok(whole),
        })
    }

    /// What an iterator or a pattern finds needs no check.
    fn element(&mut self, whole: String, index: &Subscript, is_checked: bool) -> Result<String> {
        let mut position = |end: Option<&Var>| end.map_or(Ok(OMITTED.to_owned()), |end| self.typed(end, "usize"));
        let count = |number: usize| list("typed", ["usize", &list("literal", [number.to_string()])]);
        let from_end = |number: usize| list("binary", ["-", &list("len", [&whole]), &count(number)]);
        let index = match index {
            Subscript::Position(at) | Subscript::Other(at) => position(Some(at))?,
            Subscript::Range { start, end, inclusive } => {
                list("range", [position(start.as_ref())?, position(end.as_ref())?, inclusive.to_string()])
            }
            Subscript::FromEnd(number) => from_end(*number),
            Subscript::Between(before, after) => list("range", [count(*before), from_end(*after), false.to_string()]),
            Subscript::Standard(_) => return Ok(whole),
        };
        Ok(list("index", [whole, index, is_checked.to_string()]))
    }

    /// The site of a row of the rule table, if `name` has one that needs nothing more.
    fn rule(&mut self, name: &str) -> String {
        if name == "powi" { OMITTED.to_owned() } else { self.site(0, Question::Rule(name.to_owned())) }
    }

    fn call(&mut self, call: &Call) -> Result<String> {
        let result = &call.result;
        let (head, mut parts, is_generic) = match &call.callee {
            Callee::Operator(operator) => return self.operator(*operator, call),
            Callee::Builtin("panic") => ("panic", Vec::new(), false),
            Callee::Builtin("repeat_array") => ("repeat", vec![self.ask(result, Question::Length)], false),
            Callee::Builtin(_) => return lacks(call.span, "this function, or anything that allocates"),
            Callee::Invoke => ("invoke", Vec::new(), false),
            Callee::Associated { .. } => {
                ("call", vec![self.ask(result, Question::Function), OMITTED.to_owned(), OMITTED.to_owned()], false)
            }
            Callee::Function { path, .. } => {
                let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
                let question = if FUNCTIONS.contains(&&*name) { Question::KnownFunction } else { Question::Function };
                let made = (name == "from_fn").then(|| self.ask(result, Question::Type("made")));
                let is_of_std = made.is_some() && path.segments.iter().any(|segment| segment.ident == "array");
                ("call", vec![self.ask(result, question), name, made.unwrap_or(OMITTED.to_owned())], is_of_std)
            }
            Callee::Method { receiver, name, .. } => {
                let (name, count, owner) = (name.unraw().to_string(), call.args.len(), receiver.ty.peeled());
                let has_rule = real_operands(&name) == Some(count + usize::from(name != "powi"));
                let is_known = has_rule || METHODS.split_whitespace().any(|it| it == format!("{name}/{count}"));
                let is_certain = is_known && (is_number(owner) || matches!(owner, Ty::Slice(_) | Ty::Fallible(_)));
                let site =
                    if is_certain { OMITTED.to_owned() } else { self.ask(result, Question::Method { is_known }) };
                let rule = if has_rule { self.rule(&name) } else { OMITTED.to_owned() };
                ("method", vec![name, site, rule, self.place(receiver)?], is_known && *owner != Ty::Unknown)
            }
        };
        for position in 0..call.args.len() {
            parts.push(self.argument(call, position, is_generic)?);
        }
        Ok(list(head, parts))
    }

    /// A callee that `is_generic` is known to take closures as they are.
    fn argument(&mut self, call: &Call, position: usize, is_generic: bool) -> Result<String> {
        let ((arg, span), witnessed) = (&call.args[position], self.witnessed);
        let Some(callback) = call.callbacks.iter().find(|it| it.position == position) else {
            return self.variable(arg);
        };
        let captures = callback.captures.iter().map(|it| self.variable(it)).collect::<Result<Vec<_>>>()?;
        let Callable::Closure(nested) = &callback.callable else { return Ok(list("value", captures)) };
        let function = self.function("function", &nested.function)?;
        // In the copy it would capture witnesses, and so could not become a function pointer.
        if captures.is_empty() && self.witnessed > witnessed && !is_generic {
            return lacks(*span, "this closure as a value: give its parameters types, and its literals suffixes");
        }
        Ok(list("closure", [function].into_iter().chain(captures)))
    }

    fn operator(&mut self, operator: u64, call @ Call { result, .. }: &Call) -> Result<String> {
        let operands: Vec<Expr> = call.args.iter().map(|(arg, _)| arg.into()).collect();
        if operator == key("scalar") {
            return Ok(list("borrow", [self.expression(&operands[0])?]));
        } else if operator == key("from") {
            let sites = [self.ask(result, Question::Operator), self.ask(result, Question::Conversion)];
            return Ok(list("convert", sites.into_iter().chain([self.expression(&operands[0])?])));
        }
        let is_named = |name: &&str| [key(name), key(&format!("{name}_assign"))].contains(&operator);
        let Some(name) = OPERATORS.split(' ').find(is_named) else { return lacks(call.span, "this conversion") };
        let are_numbers = call.args.iter().all(|(arg, _)| is_number(&arg.ty()));
        let site = if are_numbers { OMITTED.to_owned() } else { self.ask(result, Question::Operator) };
        let operands = match are_numbers && !name.starts_with("sh") {
            true => self.alike(&operands)?,
            false => operands.iter().map(|operand| self.expression(operand)).collect::<Result<_>>()?,
        };
        Ok(list(
            if operator == key(name) { "operator" } else { "update" },
            [name.to_owned(), site].into_iter().chain(operands),
        ))
    }
}
