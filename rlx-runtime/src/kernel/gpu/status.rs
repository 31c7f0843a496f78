//! What shaders tell the host. `kernel.wgsl` writes it.
//!
//! The first word has the complement of the earliest dispatch in which an item outgrew its budget, or zero. Each call
//! that can fail has a report after that.

use alloc::format;
use alloc::string::String;

use super::Error;
use super::windows::Budget;

/// Where the first report starts.
pub(super) const FIRST_REPORT: usize = 1;
/// A report has the deepest stack, the most work, and flags. From here it has a word for each fault.
pub(super) const FIRST_FAULT: usize = 3;

const OUTGROWN: u32 = 1;
const CUT_SHORT: u32 = 2;

pub(super) struct Report<'a>(pub(super) &'a [u32]);

impl Report<'_> {
    /// The most that any item has used, or had when it was stopped.
    pub(super) fn used(&self) -> Budget {
        Budget { depth: self.0[0] as usize, work: self.0[1] as usize }
    }

    /// Whether the call was stopped for lack of stack or time, and with it all later ones.
    pub(super) fn is_outgrown(&self) -> bool {
        self.0[2] & OUTGROWN != 0
    }

    pub(super) fn is_cut_short(&self) -> bool {
        self.0[2] & CUT_SHORT != 0
    }

    /// The fault of the first item that has one. Each word has the complement of an item.
    pub(super) fn check(&self, faults: &[String]) -> Result<(), Error> {
        let first = self.0[FIRST_FAULT..].iter().zip(faults).filter(|(item, _)| **item != 0).max();
        first.map_or(Ok(()), |(item, fault)| Err(Error::Fault(format!("{fault}, for item {}", !item))))
    }
}
