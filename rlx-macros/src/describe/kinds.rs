//! What syntax tells about types. It only saves sites: where a kind is unknown, rustc is asked.

use syn::Type;

use super::{Describer, Outcome, refuse};
use crate::ir::Ty;
use crate::syntax::{Signature, ty_of};

/// A type, with its references left out.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Kind {
    Real,
    /// An integer or a `bool`.
    Discrete,
    /// An array or a slice.
    Sequence(Box<Kind>),
    Iterator(Box<Kind>),
    Tuple(Vec<Kind>),
    /// A closure that could become a function pointer, except that its copy captures witnesses.
    FragileClosure,
    #[default]
    Unknown,
}

impl Kind {
    pub(super) fn is_number(&self) -> bool {
        matches!(self, Kind::Real | Kind::Discrete)
    }

    pub(super) fn has_items(&self) -> bool {
        matches!(self, Kind::Sequence(_) | Kind::Iterator(_))
    }

    pub(super) fn item(&self) -> Kind {
        if let Kind::Sequence(item) | Kind::Iterator(item) = self { (**item).clone() } else { Kind::Unknown }
    }

    pub(super) fn part(&self, position: usize) -> Kind {
        if let Kind::Tuple(parts) = self { parts.get(position).cloned().unwrap_or_default() } else { Kind::Unknown }
    }

    /// What two descriptions of one type tell together.
    pub(super) fn or(self, other: Kind) -> Kind {
        if self == Kind::Unknown { other } else { self }
    }

    fn of(ty: &Ty) -> Kind {
        match ty {
            Ty::Real => Kind::Real,
            Ty::Discrete => Kind::Discrete,
            Ty::Ref { to, .. } => Kind::of(to),
            Ty::Slice(item) | Ty::Array(item) | Ty::Vec(item) => Kind::Sequence(Box::new(Kind::of(item))),
            Ty::Tuple(parts) => Kind::Tuple(parts.iter().map(Kind::of).collect()),
            _ => Kind::Unknown,
        }
    }
}

impl Describer<'_> {
    pub(super) fn kind_of(&self, ty: &Type) -> Kind {
        Kind::of(&ty_of(ty, &self.signature.scalars))
    }
}

/// Whether `name` is that of a number type that kernels hold.
pub(super) fn is_held(name: &str) -> bool {
    matches!(name, "f32" | "f64" | "i32" | "u32" | "i64" | "u64" | "isize" | "usize")
}

/// Refuses the types that show at once that no kernel can call this function.
pub(super) fn check_signature(signature: &Signature) -> Outcome<()> {
    for ty in signature.params.iter().map(|param| &param.ty).chain([&signature.result]) {
        match ty_of(ty, &[]) {
            Ty::Vec(_) => return refuse(ty, "a `Vec`: use an array or a slice"),
            Ty::Fallible(_) => return refuse(ty, "an `Option` or a `Result`"),
            _ => {}
        }
    }
    Ok(())
}
