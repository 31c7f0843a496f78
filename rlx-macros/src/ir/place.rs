//! Places: a variable, and a path to a part of what it holds or points to.

use proc_macro2::Span;
use syn::Member;

use super::{Ty, Var};

/// It has no side effects: its indices have been evaluated.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) root: Var,
    pub(crate) steps: Vec<Step>,
    pub(crate) ty: Ty,
    /// Where the user names the root.
    pub(crate) span: Span,
}

/// A step that is not written out is taken by Rust itself, a pattern or an iterator.
#[derive(Clone)]
pub(crate) enum Step {
    Deref {
        is_written: bool,
    },
    /// A field, by its key and its variant's. It may go through references whose types are unknown.
    Field {
        variant: u64,
        key: u64,
        written: Option<Member>,
    },
    /// All elements of a container of the given type.
    Elements(Ty),
    Index {
        index: Subscript,
        /// What a [`Stmt::Locate`](super::Stmt::Locate) found, if the container may be the user's own.
        located: Option<Var>,
        /// Its brackets.
        written: Option<Span>,
    },
    /// The same numbers as a slice.
    View {
        /// The witness of that guess.
        guess: Var,
        /// If they are the elements of a container that may be strided: the witness of its type.
        container: Option<Var>,
    },
}

/// One element or a range of them.
#[derive(Clone)]
pub(crate) enum Subscript {
    Position(Var),
    Range {
        start: Option<Var>,
        end: Option<Var>,
        inclusive: bool,
    },
    /// An index that may have any type. No frame can hold that, so the link that it leads to is saved instead.
    Other(Var),
    /// In a slice pattern: an element counted from the end, and the `..` with so many before and after it.
    FromEnd(usize),
    Between(usize, usize),
    /// All items, by the method with this key. It is no index that a type of the user's takes.
    Standard(u64),
}

impl Subscript {
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Var> {
        let operands = match self {
            Subscript::Position(var) | Subscript::Other(var) => [Some(var), None],
            Subscript::Range { start, end, .. } => [start.as_ref(), end.as_ref()],
            _ => [None, None],
        };
        operands.into_iter().flatten()
    }

    pub(crate) fn rename(&mut self, rename: &dyn Fn(&mut Var)) {
        match self {
            Subscript::Position(var) | Subscript::Other(var) => rename(var),
            Subscript::Range { start, end, .. } => start.iter_mut().chain(end).for_each(rename),
            _ => {}
        }
    }

    /// The position of the first element, if it is made of integers.
    pub(crate) fn offset(&self) -> Option<super::Expr> {
        match self {
            Subscript::Position(first) | Subscript::Range { start: Some(first), .. } => Some(first.into()),
            Subscript::Range { .. } => Some(0.into()),
            _ => None,
        }
    }
}

impl Step {
    /// A field that a pattern names.
    pub(crate) fn field(variant: u64, key: u64) -> Self {
        Step::Field { variant, key, written: None }
    }

    pub(crate) fn is_written(&self) -> bool {
        matches!(
            self,
            Step::Deref { is_written: true }
                | Step::Field { written: Some(_), .. }
                | Step::Index { written: Some(_), .. }
        )
    }
}

impl Place {
    pub(crate) fn whole(root: &Var) -> Self {
        Self { root: root.clone(), steps: Vec::new(), ty: root.ty(), span: root.span() }
    }

    /// The place one step further.
    pub(crate) fn then(mut self, step: Step, ty: Ty) -> Self {
        self.steps.push(step);
        self.ty = ty;
        self
    }

    /// `*self`.
    pub(crate) fn dereferenced(self) -> Self {
        let ty = self.ty.target();
        self.then(Step::Deref { is_written: true }, ty)
    }

    /// What is behind the references that the type is known to start with. Unlike [`Self::peeled`], it can be borrowed.
    pub(crate) fn referent(self) -> Self {
        if matches!(self.ty, Ty::Ref { .. }) { self.dereferenced().referent() } else { self }
    }

    /// Follows the references that the type is known to start with, as Rust does implicitly.
    pub(crate) fn peeled(mut self) -> Self {
        while let Ty::Ref { to, .. } = self.ty.clone() {
            self = self.then(Step::Deref { is_written: false }, *to);
        }
        self
    }

    /// The elements `index` of the container at this place.
    pub(crate) fn indexed(self, index: Subscript, located: Option<Var>, written: Option<Span>, ty: Ty) -> Self {
        let container = self.peeled();
        let kind = container.ty.clone();
        container.then(Step::Elements(kind), Ty::Unknown).then(Step::Index { index, located, written }, ty)
    }

    /// `self[position]`, in an array or a vector of the macro's own.
    pub(crate) fn element(self, position: &Var, ty: Ty) -> Self {
        self.indexed(Subscript::Position(position.clone()), None, Some(position.span()), ty)
    }

    /// The container that the index at `position` among the steps applies to.
    pub(crate) fn container(&self, position: usize) -> Place {
        let Step::Elements(ty) = &self.steps[position - 1] else { return self.clone() };
        Place { steps: self.steps[..position - 1].to_vec(), ty: ty.clone(), ..self.clone() }
    }

    /// Whether the root is known to be a reference that the place goes through.
    pub(crate) fn is_behind_reference(&self) -> bool {
        matches!((self.root.ty(), self.steps.first()), (Ty::Ref { .. }, Some(Step::Deref { .. })))
    }

    /// Whether it may go through an `Index` or a `Deref` of the user's.
    pub(crate) fn is_located(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index { located: Some(_), .. }))
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.indices().next().is_some()
    }

    /// Whether all its indices are integers, and std's.
    pub(crate) fn has_plain_indices(&self) -> bool {
        !self.is_located() && self.indices().all(|index| index.offset().is_some())
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = &Subscript> {
        self.steps.iter().filter_map(|step| if let Step::Index { index, .. } = step { Some(index) } else { None })
    }

    pub(crate) fn reads<'a>(&'a self, visit: &mut dyn FnMut(&'a Var)) {
        [&self.root].into_iter().chain(self.indices().flat_map(Subscript::operands)).for_each(|var| var.reads(visit));
    }

    pub(crate) fn rename(&mut self, rename: &dyn Fn(&mut Var)) {
        rename(&mut self.root);
        for step in &mut self.steps {
            if let Step::Index { index, .. } = step {
                index.rename(rename);
            }
        }
    }
}
