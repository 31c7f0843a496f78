//! Lanes: the gradient of a sum, from sixteen of its terms at a time.
//!
//! The macro compiles the body of such a loop, and each function that it might call, a second time: to a forward and a
//! reverse sweep on a [`Machine`], which has no type of the user's in it. What the macro has guessed about types is tested
//! as values arrive. Nothing outside the machine changes before the last term is done, so whatever goes wrong, the
//! scalar loop can run instead. That also raises any panic, and applies the guards against zero times infinity.

mod access;
mod attach;
mod buffer;
mod callee;
mod input;
mod integers;
mod machine;
mod objects;
mod pack;
mod rivals;
mod rules;
mod sequence;
mod special;
mod sum;
mod value;

pub use attach::{NoWalker, Outcome, Walker, attached, resumed, role};
pub use callee::{Confirmed, Identity, Lanewise, NoLanes, agrees};
pub use input::{Input, Pointer, Whole};
pub use integers::{Integer, Integers};
pub use machine::Machine;
pub use objects::{Field, Method};
pub use pack::{Mask, Pack, Vector};
pub use rivals::{Last, NoContainer, Unrivalled, imagined};
pub use sequence::Sequence;
pub use sum::{Feed, sum};
pub use value::{Step, Stop, Value};
