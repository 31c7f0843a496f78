//! Iterators over the rows, columns or indexed entries of a table.
//!
//! The shadow of one is a slice with that of each item. No method that advances it has a rule, so it is still at its
//! start when a loop takes it.

use crate::call::{NoBack, Swept};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Link, Shadow, Shape, Slice};
use crate::tangent::{Differentiable, Linker, ShadowOf};

/// `iterator`, whose `len` items have the shadows that `item` gives.
#[inline]
pub(crate) fn listed<I: Differentiable<ShadowShape = Slice<E>>, E: Shape, M: Mode>(
    tape: Tape<M>,
    (iterator, len): (I, usize),
    mut item: impl FnMut(usize) -> E::In<M>,
) -> Swept<I, M, NoBack> {
    let items = Slice::zeroed(tape, len);
    (0..len).for_each(|position| items.at(position).write(item(position)));
    (iterator, (items, NoBack))
}

/// [`Differentiable::link_shadow`] for an iterator that has these `items`.
pub(crate) fn link_items<X: Differentiable, M: Mode>(
    items: impl ExactSizeIterator<Item = X>,
    shadow: &mut Slice<ShadowOf<X, M>>,
    linker: &mut Linker<M>,
) {
    let linked = Slice::zeroed(linker.router.tape, items.len());
    for (position, item) in items.enumerate() {
        let mut own = if position < shadow.len() { shadow.at(position).read() } else { Shadow::ZERO };
        item.link_shadow(&mut own, linker);
        linked.at(position).write(own);
    }
    *shadow = linked;
}

#[cold]
pub(crate) fn has_no_tangent() -> ! {
    panic!("#[differentiate] cannot take an iterator of views as an input or a result: pass the array itself")
}

/// Implements [`Differentiable`] for iterators. One that is `shared` can give its items twice.
macro_rules! iterators {
    (@link shared $this:ident $shadow:ident $linker:ident) => {
        $crate::dense::iterators::link_items($this.clone().into_iter(), $shadow, $linker)
    };
    (@link mutable $this:ident $shadow:ident $linker:ident) => {
        assert!(
            !$shadow.first().is_null(),
            "#[differentiate] cannot follow an iterator of mutable views of an array that it does not track"
        )
    };
    ($($hold:ident [$($generics:tt)*] $ty:ty => $item:ty;)*) => {$(const _: () = {
        use $crate::dense::iterators::has_no_tangent;
        use $crate::scalar::mode::Mode;
        use $crate::tangent::{Differentiable, Entries, Linker, Mismatch, NoTangent, Part, ShadowOf, Visitor};

        impl<$($generics)*> Differentiable for $ty where $item: Differentiable {
            type Tangent = NoTangent;
            type TangentBuffer = NoTangent;
            type ShadowShape = $crate::shadow::Slice<<$item as Differentiable>::ShadowShape>;

            fn zero_tangent(&self) -> NoTangent {
                has_no_tangent()
            }

            fn check_tangent_shape(&self, _: &NoTangent) -> Result<(), Mismatch> {
                has_no_tangent()
            }

            fn visit_numbers(&self, _: Option<&NoTangent>, _: &mut impl Visitor) {}

            fn visit_numbers_mut(&mut self, _: Option<&NoTangent>, _: &mut impl Visitor) {}

            #[allow(unused_variables)]
            fn link_shadow<M: Mode>(&self, shadow: &mut ShadowOf<Self, M>, linker: &mut Linker<M>) {
                $crate::dense::iterators::iterators!(@link $hold self shadow linker);
            }

            fn list_shadow<M: Mode>(&self, _: &mut ShadowOf<Self, M>, _: &mut Entries<M>) {
                has_no_tangent()
            }

            fn import_tangent<M: Mode>(_: &NoTangent, _: &mut ShadowOf<Self, M>, _: Part) {
                has_no_tangent()
            }

            fn export_tangent<M: Mode>(_: &ShadowOf<Self, M>, _: &mut NoTangent, _: Part) {
                has_no_tangent()
            }
        }
    };)*};
}

pub(crate) use iterators;
