//! A closure that is stored can outlive the call that has made it. It must then leave that call's tape alone.

#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::{Rc as Counted, Weak};
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::{Arc as Counted, Weak};

use super::Tape;
use crate::scalar::mode::Mode;

pub(super) type Life = Counted<()>;

/// Tells whether a session is still open.
pub struct Lease(Weak<()>);

impl Lease {
    /// That of the session of `tape`.
    pub fn of<M: Mode>(tape: Tape<M>) -> Self {
        Self(tape.with(|memory| Counted::downgrade(memory.life.get_or_insert_default())))
    }

    /// The answer.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.0.strong_count() != 0
    }
}
