//! Runs a function's IR on symbolic values, which leaves one program with its callees inlined.
//!
//! Tuples, arrays and structs fall apart into numbers. Every statement runs under a *mask*, the condition that its
//! path was taken. Rustc has checked the function, so only what shows in values can still be refused here.

mod control;
mod counts;
mod methods;
mod numbers;
mod places;
mod slices;
mod value;
mod variants;

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;

use places::Location;
use value::{Closure, Sequence, Stored, Value};

use super::ir::{Builder, Id, Op, Program, Target, Ty};
use super::ports::{Port, Role, Sharing};
use super::rules::Row;
use super::source::{Function, Resolved, Syntax};
use crate::key::key;
use crate::tangent::form::Form;

/// Why an expression has no value.
enum Stop {
    /// No item gets past it.
    Diverged,
    Unsupported(String),
}

type Outcome<T = Value> = Result<T, Stop>;

/// One call of a function or a closure.
struct Frame {
    function: Rc<Function>,
    /// The cell of each variable.
    variables: HashMap<&'static str, usize>,
}

struct Cell {
    value: Value,
    /// The mask that it was declared under. Under that, an assignment need not keep the old value for other items.
    mask: Id,
    /// Whether it was declared without a value, as the result of a branch is.
    is_deferred: bool,
}

struct Inliner {
    builder: Builder,
    rules: Vec<Row>,
    mask: Id,
    frame: Frame,
    cells: Vec<Cell>,
    exits: Vec<control::Exit>,
    /// For the mask of a branch: the mask around it, and its condition.
    branches: HashMap<Id, (Id, Id)>,
    /// How many copies of the current statement unrolling makes.
    copies: usize,
}

/// A function with all its callees.
pub(super) struct Inlined {
    pub(super) program: Program,
    /// The rows that its [`Op::Rule`]s name.
    pub(super) rules: Vec<Row>,
    /// The numbers of its result. There are none if no item gets to its end.
    pub(super) result: Vec<Id>,
}

/// Inlines `function`, whose parameters are `ports`.
pub(super) fn inline(function: Function, ports: &[Port], target: Target) -> Result<Inlined, String> {
    let frame = Frame { function: Rc::new(function), variables: HashMap::new() };
    let (builder, function) = (Builder::new(target), frame.function.clone());
    let mut inliner = Inliner {
        builder,
        rules: Vec::new(),
        mask: Builder::TRUE,
        frame,
        cells: Vec::new(),
        exits: Vec::new(),
        branches: HashMap::new(),
        copies: 1,
    };
    let arguments = ports.iter().enumerate().map(|(at, port)| inliner.parameter(at, port)).collect();
    let result = match inliner.call(&function, arguments).and_then(|result| inliner.numbers(&result)) {
        Ok(result) => result,
        Err(Stop::Diverged) => Vec::new(),
        Err(Stop::Unsupported(message)) => return Err(message),
    };
    Ok(Inlined { program: inliner.builder.program, rules: inliner.rules, result })
}

impl Inliner {
    fn parameter(&mut self, port: usize, Port { form, sharing, role, .. }: &Port) -> Value {
        let stored =
            Stored { port, form, address: [self.builder.constant(Ty::U32, 0); 3], varies: *role == Role::Input };
        match sharing {
            Sharing::Each => {
                let mut leaves = 0..;
                self.build(form, &mut |builder, ty| {
                    builder.pure(Op::Item { port, leaf: leaves.next().unwrap_or_default() }, ty, &[])
                })
            }
            Sharing::One => self.load(stored),
            Sharing::Slice => {
                let (start, len) = (self.index(0), self.builder.pure(Op::Length(port), Ty::Usize, &[]));
                Value::slice(Sequence::Stored(stored), start, len)
            }
        }
    }

    fn unsupported<T>(&self, what: &str) -> Outcome<T> {
        Err(Stop::Unsupported(format!("a kernel cannot use {what}, in `{}`", self.frame.function.name)))
    }

    /// Stops the batch if `condition` holds for an item that gets here.
    fn fault(&mut self, condition: Id, what: &str) {
        let (failed, name) = (self.builder.and(self.mask, condition), self.frame.function.name);
        self.builder.check(failed, || format!("{what} in `{name}`"));
    }

    fn require(&mut self, condition: Id, otherwise: &str) {
        let failed = self.builder.not(condition);
        self.fault(failed, otherwise);
    }

    fn site(&self, site: &Syntax) -> &Resolved {
        site.given().map_or(&Resolved::Builtin, |site| &self.frame.function.sites[site.number()].0)
    }

    fn callee(&self, site: &Syntax) -> Option<Rc<Function>> {
        if let Resolved::Function(function) = self.site(site) { Some(function.clone()) } else { None }
    }

    fn form(&self, site: &Syntax) -> &'static Form {
        if let Resolved::Type(form) | Resolved::Optional(form) = self.site(site) { form } else { &Form::Refused }
    }

    /// `site` may also be the name of a type.
    fn number_type(&self, site: &Syntax) -> Outcome<Ty> {
        let is_spelled = site.head.starts_with(char::is_alphabetic);
        let spelled = Form::of_primitive(site.head);
        match if is_spelled { &spelled } else { self.form(site) } {
            Form::Number(ty) => Ok(*ty),
            _ => self.unsupported("a type that is no number here"),
        }
    }

    fn call(&mut self, function: &Rc<Function>, arguments: Vec<Value>) -> Outcome {
        self.enter(function, &function.syntax, arguments)
    }

    fn invoke(&mut self, closure: &Value, arguments: Vec<Value>) -> Outcome {
        match self.referent(closure.clone())? {
            Value::Closure(it) => self.enter(&it.function, &it.syntax, [it.captures.clone(), arguments].concat()),
            _ => self.unsupported("a function pointer"),
        }
    }

    /// `syntax` is `function` or a closure in it: its parameters, its body and its result.
    fn enter(&mut self, function: &Rc<Function>, syntax: &Syntax, arguments: Vec<Value>) -> Outcome {
        let frame = Frame { function: function.clone(), variables: HashMap::new() };
        let (caller, older) = (core::mem::replace(&mut self.frame, frame), self.cells.len());
        syntax.parts[0].parts.iter().zip(arguments).for_each(|(name, value)| self.define(name, value));
        let result = self.value(&syntax.parts[1]).and_then(|_| self.value(&syntax.parts[2]));
        self.cells.truncate(older);
        self.frame = caller;
        result
    }

    fn define(&mut self, name: &Syntax, value: Value) {
        let cell = self.new_cell(value);
        self.frame.variables.insert(name.head, cell);
    }

    fn values(&mut self, expressions: &[Syntax]) -> Outcome<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, syntax: &Syntax) -> Outcome {
        Ok(match (syntax.head, &syntax.parts[..]) {
            ("true", []) => Value::Number(Builder::TRUE),
            ("false", []) => Value::Number(Builder::FALSE),
            ("unreadable", []) => Value::Unreadable,
            ("typed", [ty, literal]) => {
                let ty = self.number_type(ty)?;
                Value::Number(self.literal(literal, ty)?)
            }
            ("constant", [site]) => self.constant(site)?,
            ("variable" | "field" | "index" | "deref", _) => self.locate(syntax).and_then(|place| self.read(&place))?,
            ("value", [place]) => self.value(place)?,
            ("borrow", [place]) => self.value(place).and_then(|value| self.shared(value))?,
            ("borrow_mut" | "bind", [place]) => self.locate(place)?.lent(),
            ("len", [place]) => Value::Number(self.locate(place).and_then(|place| self.as_slice(place))?.len),
            ("tuple", parts) => Value::tuple(self.values(parts)?),
            ("repeat", [site, element]) => {
                let (element, len) = (self.value(element)?, self.constant(site).and_then(|len| self.number(len))?);
                Value::tuple(alloc::vec![element; self.builder.integer_value(len).unwrap_or(0) as usize])
            }
            ("struct", [site, name, base, fields @ ..]) => self.structure(self.form(site), name, base, fields)?,
            ("closure", [syntax, captures @ ..]) => {
                let (function, captures) = (self.frame.function.clone(), self.values(captures)?);
                Value::Closure(Rc::new(Closure { function, syntax: syntax.clone(), captures }))
            }

            ("some", [payload]) => Value::optional(self.value(payload)?, Builder::TRUE),
            ("failure", []) => Value::none(),
            ("variant", [name]) => self.variant(name.key()),
            ("is_variant", [name, it]) => Value::Number(self.value(it).and_then(|it| self.is_variant(name.key(), it))?),
            ("fallible", [it]) => self.value(it).and_then(|it| self.is_variant(key("Some"), it.clone()).and(Ok(it)))?,
            ("same_payload", _) => Value::unit(),
            ("improves", [best, key, is_max]) => {
                let (best, key, is_max) = (self.value(best)?, self.number_of(key)?, self.number_of(is_max)?);
                self.improves(best, key, is_max)?
            }
            ("compare", operands) => self.operands(None, operands).and_then(|it| self.order("cmp", it[0], it[1]))?,

            ("update", [name, site, target, value]) => self.update(name.head, site, target, value)?,
            ("operator", [name, site, operands @ ..]) => match self.callee(site) {
                Some(function) => self.values(operands).and_then(|operands| self.call(&function, operands))?,
                None => Value::Number(self.operands(None, operands).and_then(|it| self.operator(name.head, &it))?),
            },
            ("binary", [symbol, operands @ ..]) => {
                Value::Number(self.operands(None, operands).and_then(|it| self.binary(symbol.head, &it))?)
            }
            ("is_overloaded", [site]) => {
                Value::Number(self.builder.constant(Ty::Bool, self.callee(site).is_some().into()))
            }
            ("empty_sum", [site]) => self.neutral(site, 0)?,
            ("empty_product", [site]) => self.neutral(site, 1)?,
            ("convert", [site, made, value]) => match (self.callee(site), self.value(value)?) {
                (Some(function), value) => self.call(&function, alloc::vec![value])?,
                (None, value) => {
                    let (value, ty) = (self.number(value)?, self.number_type(made)?);
                    let (is_optional, value) =
                        (matches!(self.site(made), Resolved::Optional(_)), self.convert(value, ty));
                    if is_optional {
                        Value::optional(Value::Number(value), Builder::TRUE)
                    } else {
                        Value::Number(value)
                    }
                }
            },
            ("call", [site, name, made, arguments @ ..]) => match (self.callee(site), self.values(arguments)?) {
                (Some(function), arguments) => self.call(&function, arguments)?,
                (None, arguments) => self.std_function(name.head, made, arguments)?,
            },
            ("invoke", [closure, arguments @ ..]) => {
                let (closure, arguments) = (self.value(closure)?, self.values(arguments)?);
                self.invoke(&closure, arguments)?
            }
            ("method", [name, site, rule, receiver, arguments @ ..]) => {
                self.method(name.head, site, rule, receiver, arguments)?
            }
            ("unchanged", [before, after]) => match self.value(before)?.is(&self.value(after)?) {
                true => Value::unit(),
                false => return self.unsupported("a method whose arguments change its receiver"),
            },
            _ => self.control(syntax)?,
        })
    }

    fn number_of(&mut self, expression: &Syntax) -> Outcome<Id> {
        let value = self.value(expression)?;
        self.number(value)
    }

    fn constant(&mut self, site: &Syntax) -> Outcome {
        let function = self.frame.function.clone();
        let (form, bits) = match &function.sites[site.number()].0 {
            Resolved::Constant(form, bits) => (form, bits),
            Resolved::Function(function) => {
                let (function, syntax) = (function.clone(), function.syntax.clone());
                return Ok(Value::Closure(Rc::new(Closure { function, syntax, captures: Vec::new() })));
            }
            _ => return self.unsupported("this function as a value"),
        };
        let mut bits = bits.iter().copied();
        let value = self.build(form, &mut |builder, ty| builder.constant(ty, bits.next().unwrap_or_default()));
        self.numbers(&value)?.into_iter().try_for_each(|number| self.check_fits(number))?;
        Ok(value)
    }

    fn structure(&mut self, form: &'static Form, name: &Syntax, base: &Syntax, given: &[Syntax]) -> Outcome {
        // What looks like the constructor of a tuple struct may be a function.
        let may_be_call = given.first().is_none_or(|first| first.parts[0].key() == 0) && base.given().is_none();
        let is_made = |own, fields: &[_]| !may_be_call || key(own) == name.key() && fields.len() == given.len();
        let fields = match form {
            Form::Record { name, fields, .. } if is_made(name, fields) => fields,
            _ => return self.unsupported("a function that is named like a struct"),
        };
        let parts = fields.iter().enumerate().map(|(at, field)| {
            match (given.iter().find(|given| given.parts[0].key() == field.key()), base.given()) {
                (Some(given), _) => self.value(&given.parts[1]),
                (None, Some(base)) => {
                    let (base, at) = (self.value(base)?, self.index(at));
                    self.element(&base, at)
                }
                (None, None) => self.unsupported("a function that is named like a struct"),
            }
        });
        Ok(Value::Parts(Some(form), parts.collect::<Outcome<_>>()?))
    }

    /// The sum or the product of nothing, which is `number` in the type of `site`.
    fn neutral(&mut self, site: &Syntax, number: u8) -> Outcome {
        Ok(Value::Number(match self.number_type(site)? {
            ty if ty.is_real() => self.builder.real(ty, if number == 0 { -0.0 } else { 1.0 }),
            ty => self.builder.constant(ty, number.into()),
        }))
    }

    /// `*target op= value`.
    fn update(&mut self, name: &str, site: &Syntax, target: &Syntax, value: &Syntax) -> Outcome {
        let target = self.value(target)?;
        if let Some(function) = self.callee(site) {
            return self.value(value).and_then(|value| self.call(&function, alloc::vec![target, value]));
        }
        let (location, old) = self.peel(Location::Value(target))?;
        let operands = self.number(old).and_then(|old| self.operands(Some(old), core::slice::from_ref(value)))?;
        let new = self.operator(name, &operands)?;
        self.write(&location, Value::Number(new)).map(|()| Value::unit())
    }
}
