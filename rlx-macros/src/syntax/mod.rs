//! Reading the user's item: options, signatures, types and names.

pub(crate) mod accessors;
pub(crate) mod assertions;
mod bounds;
pub(crate) mod broadcast;
pub(crate) mod checkpoints;
pub(crate) mod coercions;
mod context;
pub(crate) mod custom;
pub(crate) mod helpers;
mod hints;
mod lifetimes;
mod nesting;
mod options;
mod projection;
mod resolve;
mod signature;
pub(crate) mod sites;
pub(crate) mod storage;
pub(crate) mod strides;
mod sums;
mod traits;
mod types;

pub(crate) use context::{ImplContext, Relation};
pub(crate) use hints::spell_out_consumers;
pub(crate) use lifetimes::{has_lifetimes, with_static_lifetimes};
pub(crate) use nesting::check_nesting;
pub(crate) use options::{Mapping, Options, Sweep, is_our_attribute};
pub(crate) use projection::projection;
pub(crate) use resolve::{MacroArgs, is_resolved, resolve, source_name};
pub(crate) use signature::{Kind, Parameter, Signature};
pub(crate) use storage::lasting_storage;
pub(crate) use sums::check_adds_up;
pub(crate) use traits::TraitRef;
pub(crate) use types::{as_function_pointer, call_signature, checked, is_discrete_name, is_real_name, ty_of};
