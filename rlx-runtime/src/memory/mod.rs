//! The memory of one derivative call: a stack of frames, and an arena for whatever needs a fixed address.

mod address;
mod arena;
mod constants;
mod copies;
mod deferred;
mod erased;
mod frame;
mod lease;
#[cfg(feature = "mpi")]
mod peers;
mod provenance;
mod session;
mod stack;
mod store;
mod tape;
mod workers;

pub use address::{Address, Addressable};
pub(crate) use constants::Constants;
pub(crate) use deferred::Deferred;
pub use erased::Erased;
pub use frame::{ArrayRows, Carried, FewRows, NoRows, Rooms, Rows, Slot, Witness, Words, blank};
pub use lease::Lease;
#[cfg(feature = "mpi")]
pub(crate) use peers::Peers;
pub(crate) use provenance::{Provenance, check_block};
pub use session::{Session, release_memory};
pub(crate) use store::StoreId;
pub use tape::Tape;
