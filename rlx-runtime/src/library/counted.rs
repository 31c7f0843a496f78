//! Making an `Rc` or an `Arc`. All its clones lead to one shadow.

macro_rules! counted {
    ($name:ident, $($module:ident)::*, $pointer:ident) => {
        mod $name {
            use alloc::vec::Vec;
            use $($module::)*$pointer;

            use crate::call::{CONVERT, NoBack, Operands, Operator, Role, Swept};
            use crate::library::backs::Stored;
            use crate::library::conversions::Containers;
            use crate::library::declare::{answer, methods};
            use crate::memory::Tape;
            use crate::scalar::mode::Mode;
            use crate::shadow::{Route, cell};
            use crate::tangent::{Differentiable, ShadowOf};

            methods! {
                impl [T: Differentiable] Inherent for $pointer<T>, |tape|

                ByRef fn new(value: T => input) -> $pointer<T>, Stored<ShadowOf<T, M>, 0> {
                    let place = cell(tape, input.shadow);
                    ($pointer::new(value), (place, Stored { route: Route::NONE, place }))
                }
                ByRef fn strong_count(this: &$pointer<T> => _) -> usize, NoBack {
                    answer($pointer::strong_count(this))
                }
                ByRef fn ptr_eq(this: &$pointer<T> => _, other: &$pointer<T> => _) -> bool, NoBack {
                    answer($pointer::ptr_eq(this, other))
                }
            }

            #[diagnostic::do_not_recommend]
            impl<T: Differentiable> Operator<CONVERT, Containers, (), $pointer<[T]>> for Vec<T> {
                type Back<M: Mode, F0: Role, F1: Role> = NoBack;
                #[inline(always)]
                fn sweep<M: Mode, F0: Role, F1: Role>(
                    _: Tape<M>,
                    (vec, ()): (Self, ()),
                    (input, _): Operands<Self, (), M, F0, F1>,
                ) -> Swept<$pointer<[T]>, M, NoBack> {
                    (vec.into(), (input.shadow.items, NoBack))
                }
            }
        }
    };
}
counted!(rc, alloc::rc, Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(arc, alloc::sync, Arc);
