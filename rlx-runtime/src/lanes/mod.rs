//! Lanes: the derivatives of a sum, from sixteen of its terms at a time.
//!
//! The macro compiles the body of such a loop, and each function that it might call, a second time: to a forward and a
//! reverse sweep on a [`Machine`], which run no code of the user's. What the macro has guessed about types is tested
//! as values arrive. Nothing outside the machine changes before the last term is done, so whatever goes wrong, the
//! scalar loop can run instead. That also raises any panic, and applies the guards against zero times infinity.

mod access;
mod attach;
mod buffer;
mod callee;
mod held;
mod identity;
mod input;
mod integers;
mod lists;
mod machine;
mod objects;
mod operators;
mod pack;
mod real;
mod rivals;
mod rows;
mod rules;
mod runs;
mod sequence;
mod small;
mod special;
mod stop;
mod sum;
mod transpose;
mod value;
#[cfg(feature = "dense")]
pub(crate) mod vectors;

pub use attach::{NoWalker, Outcome, Walker, attached, resumed, role};
pub use callee::{Callee, Deficit, Lanewise, NoLanes, Sweep, is_size, may_pay};
pub use held::{Held, Type};
pub use identity::{Clones, Confirmed, Identity, NoCopies, agrees};
pub use input::{Input, Pointer, Whole};
pub use integers::{Integer, Integers};
pub use lists::{Key, Parts};
pub use machine::Machine;
pub use objects::Field;
pub use operators::{Operands, Operates, Unfound};
pub use pack::Mask;
pub use real::{Arithmetic, Real};
pub use rivals::{Last, NoContainer, Unrivalled, imagined};
pub use sequence::Sequence;
pub use small::width;
pub use stop::{Step, Stop};
#[cfg(feature = "std")]
pub use sum::COMPLETED;
pub use sum::{Feed, sum};
pub use value::Value;
