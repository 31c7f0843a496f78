//! What a rule for tables of reals needs to know about a value.

use crate::shadow::AXES;

/// The size of a table, as far as its type does not give it.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "dense"), allow(dead_code))]
pub struct Extent {
    /// The fastest axis comes first.
    pub(crate) lens: [usize; AXES],
    /// Null, or where its numbers follow each other in that order.
    pub(crate) first: *const (),
    /// If only those along the fastest axis do, and there is one other: where they start, and the step along that.
    pub(crate) lines: Option<(*const (), isize)>,
    /// Whether they lie behind a shared reference.
    pub(crate) is_borrowed: bool,
    /// False for `None` and `Err`.
    pub(crate) is_present: bool,
}

impl Extent {
    pub(crate) const ONE: Self =
        Self { lens: [1; AXES], first: core::ptr::null(), lines: None, is_borrowed: false, is_present: true };

    #[inline(always)]
    pub(crate) fn of(lens: &[usize]) -> Self {
        let mut extent = Self::ONE;
        extent.lens[..lens.len()].copy_from_slice(lens);
        extent
    }
}
