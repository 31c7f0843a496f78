//! The calling convention between differentiated functions.
//!
//! A call site finds a *rule*, a zero-sized value with an inherent method
//!
//! ```text
//! fn sweep(self, site: Site<G>, tape: Tape<M>, args: (A, B), inputs: (Input<F0, _>, (Input<F1, _>, ())))
//!     -> (R, (ShadowOf<R, M>, impl Back<M>))
//! ```
//!
//! which runs the forward sweep. The [`Back`] that it returns is plain data without lifetimes, for the caller to save.
//! If no input carries a derivative, the caller runs the original function instead.

mod back;
mod callback;
mod found;
mod input;
mod invoke;
mod method;
mod observed;
mod on_demand;
mod operator;
mod parts;
mod postponed;
mod receiver;
mod rivals;
mod scope;
mod traits;
mod update;

pub use back::{Back, Carrying, List, NoBack, Ran, Resume, reverse, reverse_square};
pub use callback::*;
pub(crate) use found::path;
pub use found::{Found, Missing, Never, Plain, SameResult, ShadowFor, Site, again, candidate, site, site_of};
pub use input::{Input, Inputs, Off, Role, active_input, input, input_as_it_is};
pub(crate) use invoke::{Invocation, check_rule, invoke};
pub use invoke::{Invoke, Invoked};
pub use method::*;
pub use observed::*;
pub use on_demand::*;
pub use operator::*;
pub(crate) use parts::Indivisible;
pub use parts::*;
pub use postponed::{Cells, Postponed};
pub use receiver::{Access, ByMut, ByRef, ByValue, Receipt};
pub use rivals::*;
pub use scope::*;
pub use traits::*;
pub use update::*;
