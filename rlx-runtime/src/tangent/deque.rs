//! `VecDeque`.

use alloc::collections::VecDeque;
use alloc::format;
use core::borrow::{Borrow, BorrowMut};

use super::{Differentiable, Digest, Entries, Linker, Mismatch, Part, ShadowOf, Step, Visitor, beside};
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Ring};

impl<T: Differentiable> Differentiable for VecDeque<T> {
    type Tangent = VecDeque<T::Tangent>;
    type TangentBuffer = Self::Tangent;
    type ShadowShape = Ring<T::ShadowShape>;
    const HAS_OWN_TYPE: bool = T::HAS_OWN_TYPE;
    const WRITES_OUTSIDE: bool = T::WRITES_OUTSIDE;

    fn add_to_digest(&self, digest: &mut Digest) {
        digest.add(self.len() as u64);
        self.iter().for_each(|value| value.add_to_digest(digest));
    }
    fn try_to_clone(&self) -> Option<Self> {
        self.iter().map(T::try_to_clone).collect()
    }
    fn zero_tangent(&self) -> Self::Tangent {
        self.iter().map(T::zero_tangent).collect()
    }
    fn check_tangent_shape(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        if self.len() != tangent.len() {
            return Err(Mismatch::lengths(self.len(), tangent.len()));
        }
        self.iter().zip(tangent).enumerate().try_for_each(|(i, (value, tangent))| {
            value.check_tangent_shape(tangent.borrow()).map_err(|mismatch| mismatch.inside(&format!("[{i}]")))
        })
    }
    fn visit_numbers(&self, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
        for (i, value) in self.iter().enumerate() {
            let other = beside::<T>(other.map(|all| &all[i]));
            visitor.inside(Step::Index(&[i]), |visitor| value.visit_numbers(other, visitor));
        }
    }
    fn visit_numbers_mut(&mut self, other: Option<&Self::Tangent>, visitor: &mut impl Visitor) {
        for (i, value) in self.iter_mut().enumerate() {
            value.visit_numbers_mut(beside::<T>(other.map(|all| &all[i])), visitor);
        }
    }
    fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
        let current = *shadow;
        *shadow = Ring::of(linker.relink_apart(self.iter(), |position| Some(current.at(position))));
    }
    fn list_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, entries: &mut Entries<M>) {
        self.iter().enumerate().for_each(|(i, value)| entries.add(value, shadow.at(i)));
    }
    fn import_tangent<M: Mode>(tangent: &Self::Tangent, shadow: &mut ShadowOf<Self, M>, part: Part) {
        for (i, tangent) in tangent.iter().enumerate() {
            shadow.at(i).update(|shadow| T::import_tangent::<M>(tangent.borrow(), shadow, part));
        }
    }
    fn export_tangent<M: Mode>(shadow: &ShadowOf<Self, M>, tangent: &mut Self::Tangent, part: Part) {
        for (i, tangent) in tangent.iter_mut().enumerate() {
            shadow.at(i).update(|shadow| T::export_tangent::<M>(shadow, tangent.borrow_mut(), part));
        }
    }
}
