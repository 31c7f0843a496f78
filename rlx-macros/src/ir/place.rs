//! Places: a variable, and a path to a part of what it holds or points to.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Ty, Var};
use crate::names::quote_at;

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) root: Var,
    pub(crate) steps: Vec<Step>,
    /// The place expression. It has no side effects: indices have been evaluated.
    pub(crate) code: TokenStream,
    pub(crate) ty: Ty,
}

#[derive(Clone)]
pub(crate) enum Step {
    Deref,
    /// A field, by its key and its variant's. It may go through references whose types are unknown.
    Field {
        variant: u64,
        key: u64,
    },
    /// All elements of a container of the given type.
    Elements(Ty),
    /// One element or a range of them. `offset` is the first one's position, if the index is made of integers.
    Index {
        index: TokenStream,
        offset: Option<TokenStream>,
        /// What a [`Stmt::Locate`](super::Stmt::Locate) found, if the container may be the user's own.
        located: Option<Var>,
    },
}

impl Place {
    pub(crate) fn whole(root: &Var) -> Self {
        Self { root: root.clone(), steps: Vec::new(), code: root.to_token_stream(), ty: root.ty() }
    }

    /// The place one step further. The caller keeps `code` up to date if it needs it.
    pub(crate) fn then(mut self, step: Step, ty: Ty) -> Self {
        self.steps.push(step);
        self.ty = ty;
        self
    }

    /// Follows the references that the type is known to start with, as Rust does implicitly.
    pub(crate) fn peeled(mut self) -> Self {
        while let Ty::Ref { to, .. } = self.ty.clone() {
            self = self.then(Step::Deref, *to);
        }
        self
    }

    /// The elements `index` of the container at this place.
    pub(crate) fn indexed(self, index: TokenStream, offset: Option<TokenStream>, ty: Ty) -> Self {
        let container = self.peeled();
        let kind = container.ty.clone();
        container.then(Step::Elements(kind), Ty::Unknown).then(Step::Index { index, offset, located: None }, ty)
    }

    /// Makes the last index use what was `found`.
    pub(crate) fn located(mut self, found: Option<Var>) -> Self {
        if let Some(Step::Index { located, .. }) = self.steps.last_mut() {
            *located = found;
        }
        self
    }

    /// Whether the root is known to be a reference that the place goes through.
    pub(crate) fn is_behind_reference(&self) -> bool {
        matches!((self.root.ty(), self.steps.first()), (Ty::Ref { .. }, Some(Step::Deref)))
    }

    /// The code that borrows it mutably. An `IndexMut` of the user's has to agree with the `Index` that finds the shadow.
    pub(crate) fn lent_mutably(&self, span: proc_macro2::Span) -> TokenStream {
        let code = &self.code;
        match self.is_located() {
            true => quote_at!(span=> __rt::same_place(&raw const #code, &mut #code)),
            false => quote_at!(span=> &mut #code),
        }
    }

    /// The code that is assigned to.
    pub(crate) fn written(&self) -> TokenStream {
        let lent = self.lent_mutably(syn::spanned::Spanned::span(&self.code));
        if self.is_located() { quote!(*#lent) } else { self.code.clone() }
    }

    /// Whether it may go through an `Index` or a `Deref` of the user's.
    fn is_located(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index { located: Some(_), .. }))
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index { .. }))
    }
}
