//! The other processes that take part in a derivative.

use alloc::rc::Rc;

use super::Tape;
use crate::scalar::mode::Mode;

/// What a driver needs of them.
pub(crate) trait Peers {
    /// Whether this process seeds its `result`. After any message, all must have the same, and only one does.
    fn counts_result(&self, result: Option<f64>) -> bool;
}

impl<M: Mode> Tape<M> {
    /// Makes this call one that all `peers` make together.
    pub(crate) fn join(self, peers: Rc<dyn Peers>) {
        let earlier = self.with(|memory| memory.peers.replace(peers.clone()));
        assert!(earlier.is_none_or(|it| Rc::ptr_eq(&it, &peers)), "#[differentiate] takes only one `Ranks` at a time");
    }

    #[inline]
    pub(crate) fn peers(self) -> Option<Rc<dyn Peers>> {
        self.with(|memory| memory.peers.clone())
    }
}
