//! Value numbering, with integers as affine forms. It tells which values and places are equal, and how far they move from
//! one iteration of a loop to the next.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::ir::{Expr, Loop, Op, Place, Step, Stmt, Subscript, Ty, Var};

/// A constant plus multiples of atoms. Whatever is no integer is one atom.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::passes) struct Value {
    constant: i64,
    terms: BTreeMap<usize, i64>,
}

#[derive(PartialEq, Eq, Hash)]
enum Atom {
    /// A variable's slot, and how often it may have changed.
    Var(usize, usize),
    Apply(String, Vec<Value>),
}

impl Value {
    fn plus(mut self, other: &Value, factor: i64) -> Option<Value> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for (atom, multiple) in &other.terms {
            let own = self.terms.entry(*atom).or_default();
            *own = own.checked_add(multiple.checked_mul(factor)?)?;
        }
        self.terms.retain(|_, multiple| *multiple != 0);
        Some(self)
    }

    fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }
}

/// It has to be shown the statements in the order in which they run.
#[derive(Default)]
pub(in crate::passes) struct Numbering {
    atoms: HashMap<Atom, usize>,
    /// The values of the variables that are computed from others, by slot.
    known: HashMap<usize, Value>,
    /// How often each variable may have changed, and how often its length.
    versions: HashMap<usize, (usize, usize)>,
    /// In one loop: the slots that it defines, and the atoms that may differ between its iterations.
    inside: HashSet<usize>,
    varying: HashSet<usize>,
}

impl Numbering {
    fn atom(&mut self, atom: Atom, varies: bool) -> Value {
        let varies =
            varies || matches!(&atom, Atom::Apply(_, parts) if parts.iter().any(|part| self.varies(part, None)));
        let next = self.atoms.len();
        let atom = *self.atoms.entry(atom).or_insert(next);
        self.varying.extend(varies.then_some(atom));
        Value { constant: 0, terms: BTreeMap::from([(atom, 1)]) }
    }

    fn varies(&self, value: &Value, except: Option<usize>) -> bool {
        value.terms.keys().any(|atom| self.varying.contains(atom) && Some(*atom) != except)
    }

    fn apply(&mut self, name: impl Into<String>, parts: Vec<Value>) -> Value {
        self.atom(Atom::Apply(name.into(), parts), false)
    }

    pub(in crate::passes) fn variable(&mut self, var: &Var) -> Value {
        match (&var.inline, self.known.get(&var.slot)) {
            (Some(expr), _) => self.value(expr, var.ty() == Ty::Discrete),
            (_, Some(known)) => known.clone(),
            _ => {
                let version = self.versions.get(&var.slot).map_or(0, |versions| versions.0);
                self.atom(Atom::Var(var.slot, version), var.mutable.get() || self.inside.contains(&var.slot))
            }
        }
    }

    /// That of an expression without effects. The arithmetic of one that `is_integer` may be rearranged.
    pub(in crate::passes) fn value(&mut self, expr: &Expr, is_integer: bool) -> Value {
        let is_linear = match expr {
            Expr::Var(var) => return self.variable(var),
            Expr::Place(place) => return self.place(place),
            Expr::Len(place) => return self.length(&place.root),
            Expr::Literal(_) if is_integer && let Some(number @ 0.0..1e15) = expr.literal() => {
                return Value { constant: number as i64, ..Value::default() };
            }
            Expr::Binary(symbol, ..) => is_integer && matches!(*symbol, "+" | "-" | "*"),
            Expr::Intrinsic(call)
                if call.name == "position_in"
                    && let Some(along) = self.along(&call.args) =>
            {
                return along;
            }
            Expr::Intrinsic(call) => matches!(call.name, "range_item" | "size" | "as_index"),
            _ => false,
        };
        let mut parts: Vec<Value> = expr.parts().into_iter().map(|part| self.value(part, is_linear)).collect();
        let combined = match (expr, &parts[..]) {
            _ if !is_linear => None,
            (_, [only]) => Some(only.clone()),
            (Expr::Binary("*", ..), [left, right]) => [(left, right), (right, left)]
                .into_iter()
                .find_map(|(factor, other)| Value::default().plus(other, factor.as_constant()?)),
            (_, [left, right]) => left.clone().plus(right, if matches!(expr, Expr::Binary("-", ..)) { -1 } else { 1 }),
            _ => None,
        };
        if let Expr::Rule(rule) = expr {
            parts.extend(rule.parameter.iter().map(|parameter| self.variable(parameter)));
        }
        combined.unwrap_or_else(|| self.apply(expr.label(), parts))
    }

    /// A position in a strided container, if only one axis varies. The stride of that is not zero, and counts as one.
    fn along(&mut self, args: &[Expr]) -> Option<Value> {
        let [layout, Expr::Array(index)] = args else { return None };
        let mut parts: Vec<Value> = [layout].into_iter().chain(index).map(|part| self.value(part, true)).collect();
        let varying: Vec<usize> = (0..parts.len()).filter(|&at| self.varies(&parts[at], None)).collect();
        let [axis @ (1..)] = varying[..] else { return None };
        let moving = parts.remove(axis);
        self.apply(format!("line along {axis}"), parts).plus(&moving, 1)
    }

    fn length(&mut self, container: &Var) -> Value {
        let resizes = self.versions.get(&container.slot).map_or(0, |versions| versions.1);
        let atom = Atom::Apply(format!("len {} {resizes}", container.slot), Vec::new());
        self.atom(atom, container.can_change() || self.inside.contains(&container.slot))
    }

    /// That of what `place` holds now.
    pub(in crate::passes) fn place(&mut self, place: &Place) -> Value {
        let root = self.variable(&place.root);
        place.steps.iter().fold(root, |whole, step| self.step(whole, step))
    }

    /// One that two places share if they are the same, whatever they hold.
    pub(in crate::passes) fn address(&mut self, place: &Place) -> Value {
        let root = self.apply(format!("address {}", place.root.slot), Vec::new());
        place.steps.iter().fold(root, |whole, step| self.step(whole, step))
    }

    fn step(&mut self, whole: Value, step: &Step) -> Value {
        let (name, indices) = match step {
            Step::Deref { .. } => ("*".to_owned(), Vec::new()),
            Step::Elements(_) | Step::View { .. } => return whole,
            Step::Field { variant, key, .. } => (format!("{variant}.{key}"), Vec::new()),
            Step::Index { index: Subscript::Position(position), .. } => {
                ("[]".to_owned(), vec![self.variable(position)])
            }
            Step::Index { .. } => (format!("unique {}", self.atoms.len()), Vec::new()),
        };
        self.apply(name, [vec![whole], indices].concat())
    }

    /// Makes `value` that of `var`, which never changes.
    pub(in crate::passes) fn equate(&mut self, var: &Var, value: Value) {
        self.known.insert(var.slot, value);
    }

    /// Takes note of the scalar that `stmt` defines, if that follows from others.
    pub(in crate::passes) fn define(&mut self, stmt: &Stmt) {
        let (var, expr) = match (stmt, stmt.pure()) {
            (Stmt::Let { var, value: Some(expr @ Expr::Len(place)), .. }, _) if place.root.is_accounted_for() => {
                (var, expr)
            }
            (Stmt::Let { var, value: Some(expr), op: Op::Read(from) }, _)
                if from.steps.is_empty() && !from.root.mutable.get() && from.ty == Ty::Discrete =>
            {
                (var, expr)
            }
            // A number without variables may have a different type each time.
            (_, Some((var, expr))) if var.ty() == Ty::Discrete || !expr.variables().is_empty() => (var, expr),
            _ => return,
        };
        if !var.mutable.get() {
            let value = self.value(expr, var.ty() == Ty::Discrete);
            self.equate(var, value);
        }
    }

    /// Forgets what `stmt` may change, apart from the blocks in it.
    pub(in crate::passes) fn forget(&mut self, stmt: &Stmt) {
        let is_element =
            matches!(stmt, Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } if place.is_indexed());
        for var in stmt.writes() {
            let (changes, resizes) = self.versions.entry(var.slot).or_default();
            (*changes, *resizes) = (*changes + 1, *resizes + usize::from(!is_element));
        }
    }
}

/// How far the integers and places in a loop move from one iteration to the next.
pub(in crate::passes) struct Strides {
    numbering: Numbering,
    counter: usize,
    /// For each reference that the loop defines: the variable from outside that it points into, and its stride.
    references: HashMap<usize, (Var, i64)>,
}

impl Strides {
    /// For a loop whose body is `stmts`.
    pub(in crate::passes) fn of(looped: &Loop, stmts: &[&Stmt]) -> Self {
        let defined = stmts.iter().flat_map(|stmt| stmt.defines()).chain([&looped.counter]);
        let mut numbering = Numbering { inside: defined.map(|var| var.slot).collect(), ..Numbering::default() };
        let counter = numbering.atoms.len();
        numbering.variable(&looped.counter);
        let mut strides = Self { numbering, counter, references: HashMap::new() };
        for stmt in stmts {
            strides.numbering.define(stmt);
            if let Stmt::Let { var, op: Op::Borrow(place), .. } = stmt
                && let Some(found) = strides.place(place).filter(|_| !var.mutable.get())
            {
                strides.references.insert(var.id, found);
            }
        }
        strides
    }

    /// The variable from outside that `place` is in, and how many elements it moves.
    pub(in crate::passes) fn place(&mut self, place: &Place) -> Option<(Var, i64)> {
        let (root, mut stride) = match self.is_inside(&place.root) {
            true => self.references.get(&place.root.id)?.clone(),
            false => (place.root.clone(), 0),
        };
        for (position, step) in place.steps.iter().enumerate() {
            match step {
                Step::Index { index, located: None, .. } => {
                    stride = stride.checked_add(self.integer(&index.offset()?)?)?
                }
                Step::Deref { .. } if position == 0 => {}
                Step::Elements(Ty::Slice(_)) => {}
                Step::Deref { .. } | Step::Elements(_) | Step::Field { .. } if stride == 0 => {}
                _ => return None,
            }
        }
        Some((root, stride))
    }

    /// Whether the loop defines `var`.
    pub(in crate::passes) fn is_inside(&self, var: &Var) -> bool {
        self.numbering.inside.contains(&var.slot)
    }

    /// How much `position` exceeds `other`, if that is a constant.
    pub(in crate::passes) fn distance(&mut self, position: &Var, other: &Var) -> Option<i64> {
        self.numbering.variable(position).plus(&self.numbering.variable(other), -1)?.as_constant()
    }

    pub(in crate::passes) fn integer(&mut self, expr: &Expr) -> Option<i64> {
        let value = self.numbering.value(expr, true);
        (!self.numbering.varies(&value, Some(self.counter)))
            .then(|| value.terms.get(&self.counter).copied().unwrap_or(0))
    }
}
