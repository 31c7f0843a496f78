//! The types of registers. Those that the macro cannot tell follow from callees and from the user's declarations.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Sweeps;
use crate::ir::lanes::{Declared, Id, Kind, Op, Stmt};

impl Declared {
    /// An expression for the runtime's `Type` for it.
    pub(super) fn held(&self) -> TokenStream {
        let ty = &self.ty;
        quote!(__k.declared::<#ty, { use __rt::lanes::Uninspected as _; __rt::lanes::width(&__rt::lanes::Inspect::<#ty>::FORM) }>())
    }
}

impl Sweeps<'_> {
    /// The runtime's `Type` for `id`.
    pub(super) fn ty(&self, id: Id) -> TokenStream {
        match self.kind(id) {
            Kind::Any => quote::ToTokens::into_token_stream(format_ident!("__type{}", id.0)),
            Kind::Integer if self.facts.varies(id) => quote!(__integers),
            Kind::Integer => quote!(__integer),
            Kind::Truth => quote!(__truth),
            Kind::Sequence => quote!(__sequence),
            Kind::Real | Kind::Number => quote!(__real),
        }
    }

    /// The same for a list.
    pub(super) fn types(&self, ids: &[Id]) -> TokenStream {
        ids.iter().map(|id| self.ty(*id)).rfold(quote!(__unit), |rest, first| quote!(#first.before(#rest)))
    }

    /// That of what `op` gives, before it is converted to the kind of its register.
    pub(super) fn own_type(&self, op: &Op) -> TokenStream {
        match op {
            Op::Input(position) if let Some(declared) = &self.program.inputs[*position].declared => declared.held(),
            Op::Copy(from) | Op::Duplicate(from, _) | Op::Set(from, ..) => self.ty(*from),
            Op::Get(whole, key) => {
                let whole = self.ty(*whole);
                quote!(#whole.part::<#key>())
            }
            Op::Join(keys, parts) => {
                let (parts, keys) = (
                    self.types(parts),
                    keys.iter().rfold(quote!(()), |rest, key| quote!(__rt::lanes::Key<#key, #rest>)),
                );
                quote!(#parts.joined::<#keys>())
            }
            Op::Call(site, _) | Op::Operator(site, ..) => {
                let site = format_ident!("__callee{site}");
                quote!(#site.result(__k))
            }
            _ => quote!(__value),
        }
    }

    /// Among the values of `variable`, one whose type a callee or a declaration gives. That may be held in registers.
    fn model(&self, variable: Id, open: &mut HashSet<Id>) -> Option<Id> {
        let mut values = Vec::new();
        self.program.body.walk(&mut |_, stmt| match *stmt {
            Stmt::Assign { variable: own, value, .. } if own == variable => values.push(value),
            _ => {}
        });
        let mut origins = values.into_iter().map(|mut id| {
            while let Some(Op::Copy(from) | Op::Duplicate(from, _) | Op::Set(from, ..)) = self.facts.definition(id) {
                id = *from;
            }
            id
        });
        origins.find_map(|origin| {
            let mut whole = origin;
            while let Some(Op::Get(from, _) | Op::Copy(from) | Op::Duplicate(from, _) | Op::Set(from, ..)) =
                self.facts.definition(whole)
            {
                whole = *from;
            }
            match self.facts.definition(whole) {
                Some(Op::Call(..) | Op::Operator(..)) => Some(origin),
                Some(Op::Input(_)) => (!self.is_sum).then_some(origin),
                None if whole == origin && open.insert(whole) => self.model(whole, open),
                _ => None,
            }
        })
    }

    /// Statements that define the types of all registers.
    pub(super) fn declarations(&self) -> TokenStream {
        let (mut code, mut done) = (TokenStream::new(), HashSet::new());
        (0..self.program.registers.len()).for_each(|at| self.declare(Id(at), &mut done, &mut code));
        quote! {
            let __k = __m.unit;
            let (__value, __real, __integer, __integers, __truth, __sequence, __unit) = __k.kinds();
            #code
        }
    }

    fn declare(&self, id: Id, done: &mut HashSet<Id>, code: &mut TokenStream) {
        if self.kind(id) != Kind::Any || !done.insert(id) {
            return;
        }
        let model =
            self.program[id].is_variable.then(|| self.model(id, &mut HashSet::from([id]))).flatten().map(Op::Copy);
        let (name, op) = (self.ty(id), self.facts.definition(id).or(model.as_ref()));
        if let Some(op @ (Op::Copy(_) | Op::Duplicate(..) | Op::Set(..) | Op::Get(..) | Op::Join(..))) = op {
            let needed = if matches!(op, Op::Join(..)) { usize::MAX } else { 1 };
            op.operands().into_iter().take(needed).for_each(|operand| self.declare(operand, done, code));
        }
        let ty = op.map_or(quote!(__value), |op| self.own_type(op));
        code.extend(quote!(let #name = #ty;));
    }
}
