//! Reading the user's item: options, signatures, types and names.

pub(crate) mod accessors;
pub(crate) mod assertions;
pub(crate) mod azip;
mod bounds;
pub(crate) mod broadcast;
pub(crate) mod checkpoints;
pub(crate) mod coercions;
pub(crate) mod conditional;
mod constants;
mod context;
pub(crate) mod conversions;
pub(crate) mod custom;
pub(crate) mod helpers;
mod hints;
pub(crate) mod itertools;
mod lifetimes;
pub(crate) mod local_macros;
mod macro_rules;
pub(crate) mod modules;
mod nesting;
pub(crate) mod opaque;
mod operator_bounds;
mod options;
pub(crate) mod paths;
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
pub(crate) use projection::{is_traversal, projection};
pub(crate) use resolve::{MacroArgs, is_only_name, is_resolved, resolve, source_name};
pub(crate) use signature::{Kind, Parameter, Signature};
pub(crate) use storage::lasting_storage;
pub(crate) use sums::check_adds_up;
pub(crate) use traits::TraitRef;
pub(crate) use types::{
    as_function_pointer, bounds_of, call_signature, checked, has_tangent, is_discrete_name, is_open, is_real_name,
    payload_of, suggests_scalar, ty_of,
};
