//! Runs a function's description on symbolic values, which leaves one program with its callees inlined.
//!
//! Tuples, arrays and structs fall apart into numbers. Every statement runs under a *mask*, the condition that its
//! path was taken. Rustc has checked the description, so only what shows in values can still be refused here.

mod control;
mod iterators;
mod methods;
mod numbers;
mod patterns;
mod places;
mod value;

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;

use value::{Closure, Sequence, Stored, Value};

use super::ir::{Builder, Id, Op, Program, Target, Ty};
use super::ports::{Port, Role, Sharing};
use super::rules::Row;
use super::source::{Function, Resolved, Syntax};
use crate::tangent::form::Form;

/// Why an expression has no value.
enum Stop {
    /// No item gets past it.
    Diverged,
    Unsupported(String),
}

type Outcome<T = Value> = Result<T, Stop>;

/// One call of a function or a closure.
#[derive(Clone)]
struct Frame {
    function: Rc<Function>,
    /// The cell of each variable. The macro has made their names unique.
    variables: HashMap<&'static str, usize>,
}

struct Cell {
    value: Value,
    /// The mask that it was declared under. Under that, an assignment need not keep the old value for other items.
    mask: Id,
}

struct Inliner {
    builder: Builder,
    rules: Vec<Row>,
    mask: Id,
    frame: Frame,
    cells: Vec<Cell>,
    exits: Vec<control::Exit>,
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
        if let Resolved::Type(form) = self.site(site) { form } else { &Form::Refused }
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
        self.enter(Frame { function: function.clone(), variables: HashMap::new() }, &function.syntax, arguments)
    }

    fn invoke(&mut self, closure: &Value, arguments: Vec<Value>) -> Outcome {
        match self.referent(closure.clone())? {
            Value::Closure(closure) => self.enter(closure.frame.clone(), &closure.syntax, arguments),
            _ => self.unsupported("a function pointer"),
        }
    }

    /// `syntax` is a function or a closure: its parameters, then its body.
    fn enter(&mut self, frame: Frame, syntax: &Syntax, arguments: Vec<Value>) -> Outcome {
        let caller = core::mem::replace(&mut self.frame, frame);
        let bound =
            syntax.parts[0].parts.iter().zip(arguments).try_for_each(|(it, value)| self.bind(it, value).map(drop));
        let result = bound.and_then(|()| self.value(&syntax.parts[1]));
        self.frame = caller;
        result
    }

    fn values(&mut self, expressions: &[Syntax]) -> Outcome<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, syntax: &Syntax) -> Outcome {
        Ok(match (syntax.head, &syntax.parts[..]) {
            ("true", []) => Value::Number(Builder::TRUE),
            ("false", []) => Value::Number(Builder::FALSE),
            ("typed", [ty, literal]) => {
                let ty = self.number_type(ty)?;
                Value::Number(self.literal(literal, ty)?)
            }
            ("constant", [site]) => self.constant(site)?,
            ("variable" | "field" | "index" | "deref", _) => {
                let location = self.locate(syntax)?;
                self.read(&location)?
            }
            ("borrow", [place]) => {
                let value = self.value(place)?;
                self.shared(value)?
            }
            ("borrow_mut", [place]) => {
                let location = self.locate(place)?;
                self.lend(location)
            }
            ("tuple", parts) => Value::tuple(self.values(parts)?),
            ("repeat", [element, len]) => {
                let (element, len) = (self.value(element)?, self.number_of(len)?);
                Value::tuple(alloc::vec![element; self.builder.integer_value(len).unwrap_or(0) as usize])
            }
            ("struct", [site, name, base, fields @ ..]) => self.structure(self.form(site), name, base, fields)?,
            ("block", statements) => statements.iter().try_fold(Value::unit(), |_, statement| self.value(statement))?,
            ("let", [pattern, value]) => {
                let value = value.given().map_or(Ok(Value::Never), |value| self.value(value))?;
                self.bind(pattern, value).map(|_| Value::unit())?
            }
            ("assign", [place, value]) => {
                let value = self.value(value)?;
                self.assign(place, value).map(|()| Value::unit())?
            }
            ("update", [name, site, place, value]) => self.update(name.head, site, place, value)?,
            ("operator", [name, site, operands @ ..]) => match self.callee(site) {
                Some(function) => self.values(operands).and_then(|operands| self.call(&function, operands))?,
                None => {
                    let operands = self.operands(None, operands)?;
                    Value::Number(self.operator(name.head, &operands)?)
                }
            },
            ("cast", [site, value]) => {
                let (value, ty) = (self.number_of(value)?, self.number_type(site)?);
                Value::Number(self.convert(value, ty))
            }
            ("from", [site, made, value]) => match (self.callee(site), self.value(value)?) {
                (Some(function), value) => self.call(&function, alloc::vec![value])?,
                (None, value) => {
                    let (value, ty) = (self.number(value)?, self.number_type(made)?);
                    Value::Number(self.convert(value, ty))
                }
            },
            ("call", [site, arguments @ ..]) => {
                let (Some(function), arguments) = (self.callee(site), self.values(arguments)?) else {
                    return self.unsupported("a function without #[differentiate]");
                };
                self.call(&function, arguments)?
            }
            ("invoke", [closure, arguments @ ..]) => {
                let (closure, arguments) = (self.value(closure)?, self.values(arguments)?);
                self.invoke(&closure, arguments)?
            }
            ("closure" | "move", _) => self.closure(syntax),
            ("std", [name, made, arguments @ ..]) => {
                let arguments = self.values(arguments)?;
                self.std_function(name.head, made, arguments)?
            }
            ("method", [name, site, detail, receiver, arguments @ ..]) => {
                self.method(name.head, site, detail, receiver, arguments)?
            }
            ("range", [start, end, limits]) => self.range(start, end, limits.head == "closed")?,
            _ => self.control(syntax)?,
        })
    }

    fn number_of(&mut self, expression: &Syntax) -> Outcome<Id> {
        let value = self.value(expression)?;
        self.number(value)
    }

    fn constant(&mut self, site: &Syntax) -> Outcome {
        let function = self.frame.function.clone();
        let Resolved::Constant(form, bits) = &function.sites[site.number()].0 else { return Err(Stop::Diverged) };
        let mut bits = bits.iter().copied();
        let value = self.build(form, &mut |builder, ty| builder.constant(ty, bits.next().unwrap_or_default()));
        self.numbers(&value)?.into_iter().try_for_each(|number| self.check_fits(number))?;
        Ok(value)
    }

    fn structure(&mut self, form: &'static Form, name: &Syntax, base: &Syntax, given: &[Syntax]) -> Outcome {
        let fields = match form {
            Form::Record { name: own, fields, .. } if name.given().is_none_or(|name| name.head == *own) => fields,
            _ => {
                return self.unsupported(&format!("`{}`, which is not named like the struct that it makes", name.head));
            }
        };
        let values = given.iter().map(|field| self.value(&field.parts[1])).collect::<Outcome<Vec<_>>>()?;
        let base = base.given().map_or(Ok(Value::Never), |base| self.value(base))?;
        let parts = fields.iter().enumerate().map(|(at, field)| {
            match given.iter().position(|given| given.parts[0].head == field.name) {
                Some(position) => Ok(values[position].clone()),
                None => {
                    let at = self.index(at);
                    self.element(&base, at)
                }
            }
        });
        Ok(Value::Parts(Some(form), parts.collect::<Outcome<_>>()?))
    }

    fn closure(&mut self, syntax: &Syntax) -> Value {
        let mut frame = self.frame.clone();
        if syntax.head == "move" {
            let mut variables: Vec<&mut usize> = frame.variables.values_mut().collect();
            variables.sort();
            for cell in variables {
                *cell = self.new_cell(self.cells[*cell].value.clone());
            }
        }
        Value::Closure(Rc::new(Closure { frame, syntax: syntax.clone() }))
    }

    /// `place op= value`.
    fn update(&mut self, name: &str, site: &Syntax, place: &Syntax, value: &Syntax) -> Outcome {
        if let Some(function) = self.callee(site) {
            let (location, value) = (self.locate(place)?, self.value(value)?);
            let target = self.lend(location);
            return self.call(&function, alloc::vec![target, value]);
        }
        // On numbers, Rust evaluates the right side first.
        let early = (value.head != "literal").then(|| self.number_of(value)).transpose()?;
        let location = self.locate(place)?;
        let left = self.read(&location).and_then(|left| self.number(left))?;
        let right = early.map_or_else(|| self.literal(value, self.builder.ty(left)), Ok)?;
        let result = self.operator(name, &[left, right])?;
        self.write(&location, Value::Number(result)).map(|()| Value::unit())
    }
}
