//! Where a shadow meets its value, their lengths are compared. So a rule that has missed a resize causes a panic,
//! although the accesses in loops are not checked.

use super::Differentiable;
use crate::shadow::{Custom, Opaque, Ptr, Shadow, Slice, lost_track, varies};

/// The link to the elements of a `C`.
#[diagnostic::on_unimplemented(message = "#[differentiate] cannot index or iterate this value")]
pub trait Meets<C: ?Sized>: Sized {
    /// Panics unless it has as many as `container`.
    #[inline]
    fn meet(self, _container: &C) {}
}

#[diagnostic::do_not_recommend]
impl<S: Shadow, C: Differentiable + ?Sized> Meets<C> for Slice<S> {
    #[inline]
    fn meet(self, container: &C) {
        if varies::<S>() && C::element_count_of(container).is_some_and(|count| count != self.len()) {
            lost_track();
        }
    }
}

impl<C: ?Sized> Meets<C> for Opaque {}

impl<C: ?Sized> Meets<C> for Custom {}
/// It checks each index itself.
impl<S, C: ?Sized> Meets<C> for crate::shadow::Ring<S> {}

/// The link to the entries of a table, whose size is a constant or is checked with each index.
pub trait Unmeasured {}

impl<S> Unmeasured for Ptr<S> {}

#[cfg(feature = "dense")]
impl<S, const N: usize> Unmeasured for crate::shadow::Grid<S, N> {}

#[diagnostic::do_not_recommend]
impl<L: Unmeasured, C: ?Sized> Meets<C> for L {}

#[cfg(test)]
mod tests {
    use super::Meets;
    use crate::flag::No;
    use crate::memory::Session;
    use crate::scalar::mode::Reverse;
    use crate::shadow::{Index, Leaf, Slice};
    use crate::simd::Exact;

    type Mode = Reverse<Exact, No, ()>;

    fn with_three(job: impl FnOnce(Slice<Leaf<f64, Mode>>)) {
        job(Slice::zeroed(Session::<Mode>::open().tape(), 3));
    }

    #[test]
    #[should_panic(expected = "#[differentiate] lost track of a container's length")]
    fn a_longer_value_is_noticed() {
        with_three(|shadow| shadow.meet(&&alloc::vec![0.0_f64; 4]));
    }

    #[test]
    #[should_panic(expected = "#[differentiate] lost track of a container's length")]
    fn an_index_past_the_shadow_is_noticed() {
        with_three(|shadow| _ = shadow.checked_index(&3));
    }

    #[test]
    #[should_panic(expected = "#[differentiate] lost track of a container's length")]
    fn a_range_past_the_shadow_is_noticed() {
        with_three(|shadow| _ = shadow.checked_index(&(1..=3)));
    }
}
