//! What the macro can tell about a type from its spelling.
//!
//! It is a suggestion, which generated code makes rustc confirm. A wrong `Real` or container fails to compile, and so does
//! a type or a method's result that is taken to hold no real number and does.

#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) enum Ty {
    #[default]
    Unknown,
    /// `f32`, `f64` or a generic scalar.
    Real,
    /// An integer, `bool` or `char`.
    Discrete,
    /// A string, or a range of integers: no derivative, and not `Copy`.
    Inert,
    /// A value or a slope as the reverse sweep has it.
    Number,
    /// What the reverse sweep needs only for some types, and else takes no room.
    Receipt,
    Ref {
        mutable: bool,
        to: Box<Ty>,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>),
    Vec(Box<Ty>),
    /// An `Option` or a `Result`.
    Fallible(Box<Ty>),
    Tuple(Vec<Ty>),
    /// An iterator or closure that was left as the user wrote it.
    Iterator,
    Closure,
    /// A parameter that is a closure or a function, with its result.
    Callable(Box<Ty>),
    /// An iterator that carries derivatives and is a value, with its item.
    Supply(Box<Ty>),
}

impl Ty {
    pub(crate) fn reference(self, mutable: bool) -> Ty {
        Ty::Ref { mutable, to: Box::new(self) }
    }

    /// What may be a `Result` of `self`. It is never inert: its error may hold a number, which must not be used as one.
    pub(crate) fn result(self) -> Ty {
        Ty::Fallible(Box::new(if self.is_inert() { Ty::Unknown } else { self }))
    }

    pub(crate) fn is_mutable_reference(&self) -> bool {
        matches!(self, Ty::Ref { mutable: true, .. })
    }

    /// The type behind all references.
    pub(crate) fn peeled(&self) -> &Ty {
        match self {
            Ty::Ref { to, .. } => to.peeled(),
            other => other,
        }
    }

    /// The element type of a slice, array or vector, behind any references.
    pub(crate) fn element(&self) -> Option<&Ty> {
        match self.peeled() {
            Ty::Slice(element) | Ty::Array(element) | Ty::Vec(element) => Some(element),
            _ => None,
        }
    }

    /// What a `Some` or an `Ok` of this type holds.
    pub(crate) fn payload(self) -> Ty {
        if let Ty::Fallible(payload) = self { *payload } else { Ty::Unknown }
    }

    /// The type of `*self`.
    pub(crate) fn target(&self) -> Ty {
        match self {
            Ty::Ref { to, .. } => (**to).clone(),
            Ty::Vec(element) => Ty::Slice(element.clone()),
            _ => Ty::Unknown,
        }
    }

    /// The type of `self.member`.
    pub(crate) fn field(&self, member: &syn::Member) -> Ty {
        match (self.peeled(), member) {
            (Ty::Tuple(parts), syn::Member::Unnamed(position)) => {
                parts.get(position.index as usize).cloned().unwrap_or_default()
            }
            _ => Ty::Unknown,
        }
    }

    /// The type of `self[index]`, where an `Inert` index is a range.
    pub(crate) fn indexed(&self, index: &Ty) -> Ty {
        match (self.element(), index) {
            (Some(element), Ty::Discrete) => element.clone(),
            (Some(element), Ty::Inert) => Ty::Slice(Box::new(element.clone())),
            _ => Ty::Unknown,
        }
    }

    /// The type of `self + other` and the like.
    pub(crate) fn arithmetic(&self, other: &Ty) -> Ty {
        match (self.peeled(), other.peeled()) {
            (Ty::Real, Ty::Real) => Ty::Real,
            (Ty::Discrete, Ty::Discrete) => Ty::Discrete,
            _ => Ty::Unknown,
        }
    }

    /// An annotation, with its gaps filled from the type of the `value` that it annotates.
    pub(crate) fn refined(self, value: &Ty) -> Ty {
        match (self, value) {
            (Ty::Unknown, Ty::Real | Ty::Discrete | Ty::Vec(_)) => value.clone(),
            (Ty::Vec(element), Ty::Vec(known)) => Ty::Vec(Box::new(element.refined(known))),
            (Ty::Array(element), Ty::Array(known)) => Ty::Array(Box::new(element.refined(known))),
            (annotation, _) => annotation,
        }
    }

    /// Whether it can hold no real number.
    pub(crate) fn is_inert(&self) -> bool {
        match self {
            Ty::Discrete | Ty::Inert | Ty::Number | Ty::Receipt => true,
            Ty::Ref { to: inner, .. } | Ty::Slice(inner) | Ty::Array(inner) | Ty::Vec(inner) | Ty::Fallible(inner) => {
                inner.is_inert()
            }
            Ty::Tuple(parts) => parts.iter().all(Ty::is_inert),
            _ => false,
        }
    }

    /// Whether every part of it is known.
    pub(crate) fn is_known(&self) -> bool {
        self.all(&|ty| !matches!(ty, Ty::Unknown | Ty::Iterator | Ty::Closure | Ty::Supply(_) | Ty::Fallible(_)))
    }

    /// Whether a value of it could give mutable access to something that it does not own.
    pub(crate) fn can_lend(&self) -> bool {
        match self {
            Ty::Real | Ty::Discrete | Ty::Inert | Ty::Number | Ty::Receipt | Ty::Callable(_) => false,
            Ty::Ref { mutable, to } => *mutable && !to.is_inert(),
            Ty::Slice(inner) | Ty::Array(inner) | Ty::Vec(inner) | Ty::Fallible(inner) => inner.can_lend(),
            Ty::Tuple(parts) => parts.iter().any(Ty::can_lend),
            Ty::Unknown | Ty::Iterator | Ty::Closure | Ty::Supply(_) => true,
        }
    }

    /// Whether a value of it may have a destructor that does more than free memory.
    pub(crate) fn may_drop(&self) -> bool {
        match self {
            Ty::Real | Ty::Discrete | Ty::Inert | Ty::Number | Ty::Receipt | Ty::Ref { .. } => false,
            Ty::Slice(inner) | Ty::Array(inner) | Ty::Vec(inner) | Ty::Fallible(inner) => inner.may_drop(),
            Ty::Tuple(parts) => parts.iter().any(Ty::may_drop),
            Ty::Unknown | Ty::Iterator | Ty::Closure | Ty::Callable(_) | Ty::Supply(_) => true,
        }
    }

    /// Whether its shadow may hold numbers itself, and so needs an adjoint.
    pub(crate) fn has_adjoint(&self) -> bool {
        !self.is_inert() && !matches!(self, Ty::Ref { .. } | Ty::Vec(_) | Ty::Callable(_))
    }

    fn all(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self)
            && match self {
                Ty::Ref { to: inner, .. } | Ty::Slice(inner) | Ty::Array(inner) | Ty::Vec(inner) => inner.all(test),
                Ty::Tuple(parts) => parts.iter().all(|part| part.all(test)),
                _ => true,
            }
    }

    /// What is known of a value that is either of two, which Rust has given one type.
    pub(crate) fn join(&self, other: &Ty) -> Ty {
        match (self, other) {
            (a, b) if a == b => a.clone(),
            (known @ (Ty::Real | Ty::Discrete), Ty::Unknown) | (Ty::Unknown, known @ (Ty::Real | Ty::Discrete)) => {
                known.clone()
            }
            (Ty::Fallible(a), Ty::Fallible(b)) => Ty::Fallible(Box::new(a.join(b))),
            (Ty::Tuple(a), Ty::Tuple(b)) => Ty::Tuple(a.iter().zip(b).map(|(a, b)| a.join(b)).collect()),
            _ => Ty::Unknown,
        }
    }
}
