//! The names of rayon that lowering knows.

use syn::{Expr, ExprMethodCall};

use crate::lower::analysis::{bare, names};

/// The adaptors and consumers that can work on a range of the items alone.
pub(super) const DIVISIBLE: &str =
    "map filter filter_map flat_map_iter flatten_iter inspect copied cloned zip enumerate fold
    map_init map_with with_min_len with_max_len sum product count collect reduce for_each for_each_init for_each_with";

/// Others that std has too. A chain with one of these runs on the calling thread.
pub(super) const SEQUENTIAL: &str =
    "rev skip take step_by chain min_by max_by min_by_key max_by_key any all unzip partition
    reduce_with try_for_each";

/// Those of both kinds that end a chain.
pub(super) const CONSUMERS: &str =
    "sum product count collect reduce for_each for_each_init for_each_with min_by max_by min_by_key
    max_by_key any all unzip partition reduce_with try_for_each collect_into_vec";

/// Methods of rayon that start no chain which is supported, and have a namesake in std.
pub(super) const WITHOUT_RULE: &str = "par_sort par_sort_by par_sort_by_key par_sort_by_cached_key par_sort_unstable
    par_sort_unstable_by par_sort_unstable_by_key par_extend par_drain par_rchunks par_rchunks_mut";

/// The name of std's method for one of rayon's that starts an iterator over a slice.
pub(super) fn slice_source(name: &str) -> Option<&str> {
    name.strip_prefix("par_").filter(|name| names::is_source(name) && !name.starts_with('r'))
}

/// The calls of a chain, from `call` back to its source, if that is spelled like one of rayon's.
pub(super) fn parallel_chain(call: &ExprMethodCall) -> Option<Vec<&ExprMethodCall>> {
    let name = call.method.to_string();
    match bare(&call.receiver) {
        _ if name == "into_par_iter" || slice_source(&name).is_some() => Some(vec![call]),
        Expr::MethodCall(inner) => Some([vec![call], parallel_chain(inner)?].concat()),
        _ => None,
    }
}

/// Whether all of a chain can run in tasks, and whether it gives values of their own.
pub(super) fn divisibility(expr: &Expr) -> (bool, bool) {
    let Expr::MethodCall(call) = bare(expr) else { return (true, matches!(bare(expr), Expr::Range(_))) };
    let (name, Some([_, _, ..])) = (call.method.to_string(), parallel_chain(call).as_deref()) else {
        return (true, call.method == "into_par_iter");
    };
    let (is_divisible, gives_values) = divisibility(&call.receiver);
    let other = call.args.first().filter(|_| name == "zip").map_or((true, true), divisibility);
    let makes_values = name.contains("map") || names::is_in("copied cloned fold", &name);
    (is_divisible && other.0 && names::is_in(DIVISIBLE, &name), makes_values || gives_values && other.1)
}
