//! The descriptions of the special functions that kernels have. Each applies its row of the rule table.

use core::marker::PhantomData;

use super::{Depth, Function, Kernel, Names, Resolved, Site, identity, witness_of};
use crate::kernel::ir;
use crate::kernel::rules::Row;
use crate::library::special;
use crate::scalar::rules;
use crate::tangent::Real;

/// The function that `Name` stands beside, on the type `T`.
pub struct Special<Name, T>(PhantomData<(Name, T)>);

const APPLIES_ITS_ROW: &str = "(function (parameters x ) (block ) (method row _ 0 (variable x ) ) )";

macro_rules! functions {
    ($($name:ident = $row:expr;)*) => {$(
        impl<T: Real> Kernel for Special<special::$name, T> {
            const LABELS: &[&str] = &[];

            fn describe<D: Depth>() -> Function {
                let own = identity(witness_of(&special::$name::<T>));
                Function::new(stringify!($name), own, APPLIES_ITS_ROW, [Site(Resolved::Rule($row))])
            }
        }

        impl<T: Real, F: FnOnce(T) -> T> Names<Special<special::$name, T>, F> for special::$name {}
    )*};
}

functions! {
    erf = Row::of_primitive(rules::erf, ir::Function::erf);
    erfc = Row::of_primitive(rules::erfc, ir::Function::erfc);
    normal_cdf = Row::of_primitive(rules::normal_cdf, ir::Function::normal_cdf);
}

macro_rules! formula {
    ($(#[$doc:meta])* $name:ident($x:ident)) => {
        functions!($name = Row::of(rules::$name););
    };
}

rules::for_each_formula!(formula);
