//! The numbers of a [`Form`], in memory and packed into 32-bit words.

use alloc::vec::Vec;

use super::Ty;
use crate::tangent::form::Form;

/// Where a kernel runs. On a GPU, `usize` and `isize` have 32 bits, and a value that needs more is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::kernel) enum Target {
    Cpu,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    Gpu,
}

impl Target {
    /// The type with a fixed size that holds a `ty`.
    pub(in crate::kernel) fn held(self, ty: Ty) -> Ty {
        match (ty, self == Target::Cpu && usize::BITS == 64) {
            (Ty::Usize, true) => Ty::U64,
            (Ty::Isize, true) => Ty::I64,
            (Ty::Usize, false) => Ty::U32,
            (Ty::Isize, false) => Ty::I32,
            _ => ty,
        }
    }

    pub(in crate::kernel) fn words(self, ty: Ty) -> usize {
        if matches!(self.held(ty), Ty::I64 | Ty::U64 | Ty::F64) { 2 } else { 1 }
    }

    pub(in crate::kernel) fn bits(self, ty: Ty) -> u32 {
        32 * self.words(ty) as u32
    }
}

/// One number of a type.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Leaf {
    pub(in crate::kernel) ty: Ty,
    /// In bytes, in memory.
    pub(in crate::kernel) offset: usize,
    /// Whether the tangent has a number for it.
    pub(in crate::kernel) varies: bool,
}

impl Form {
    /// Its numbers in the order of fields and elements.
    pub(in crate::kernel) fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.visit(0, true, &mut |leaf| leaves.push(leaf));
        leaves
    }

    fn visit(&self, offset: usize, varies: bool, each: &mut dyn FnMut(Leaf)) {
        match *self {
            Form::Number(ty) => each(Leaf { ty, offset, varies: varies && ty.is_real() }),
            Form::Array { element, len, stride, .. } => {
                (0..len).for_each(|at| element.visit(offset + at * stride, varies, each));
            }
            Form::Record { fields, .. } => {
                fields.iter().for_each(|field| field.form.visit(offset + field.offset, varies && !field.skipped, each));
            }
            Form::Refused | Form::Vector { .. } => unreachable!("a kernel with this type does not compile"),
        }
    }

    /// The words of a packed value, the words of its tangent, and the numbers of its tangent.
    pub(in crate::kernel) fn extent(&self, target: Target) -> [usize; 3] {
        match *self {
            Form::Number(ty) if ty.is_real() => [target.words(ty), target.words(ty), 1],
            Form::Number(ty) => [target.words(ty), 0, 0],
            Form::Array { element, len, .. } => element.extent(target).map(|size| size * len),
            Form::Record { fields, .. } => fields.iter().fold([0; 3], |[words, tangent, numbers], field| {
                let (own, kept) = (field.form.extent(target), usize::from(!field.skipped));
                [words + own[0], tangent + kept * own[1], numbers + kept * own[2]]
            }),
            Form::Refused | Form::Vector { .. } => unreachable!("a kernel with this type does not compile"),
        }
    }
}
