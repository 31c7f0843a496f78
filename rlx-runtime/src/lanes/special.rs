//! The special functions, as callees in lanes.

use super::callee::{Lanewise, Sweep};
use super::held::{Held, Type};
use super::identity::Identity;
use super::machine::Machine;
use super::operators::{of_reals, reals};
use super::pack::Mask;
use super::real::{Arithmetic, Real};
use super::stop::Step;
use crate::library::special;
use crate::scalar::mode::Mode;
use crate::scalar::rules;

macro_rules! in_lanes {
    ($(#[$doc:meta])* $name:ident($x:ident)) => { in_lanes!(@ $name 1: 0); };
    ($(#[$doc:meta])* $name:ident($a:ident, $b:ident)) => { in_lanes!(@ $name 2: 0 1); };
    ($(#[$doc:meta])* $name:ident($a:ident, $b:ident, $c:ident)) => { in_lanes!(@ $name 3: 0 1 2); };
    (@ $name:ident $arity:literal: $($at:literal)*) => {
        impl Lanewise for special::$name {
            #[inline(always)]
            fn is_of<F>(self, callee: Identity<F>) -> bool {
                callee.is(&special::$name::<f64>)
            }

            #[inline(always)]
            fn result<M: Mode>(unit: Arithmetic<M>) -> Type<impl Held<M>, M> {
                unit.holding::<Real<M>>()
            }

            #[inline(always)]
            fn sweep<M: Mode, S: Sweep<M>>(self, machine: &mut Machine<M>, mask: Mask, sweep: S) -> Step<S::Output> {
                let unit = machine.unit;
                if const { S::IS_FORWARD } {
                    let operands = reals::<M, _, $arity>(sweep.arguments())?;
                    // Idle lanes get an operand that is in every domain, and at which a series is short.
                    let operands = [$(unit.choose(mask, operands[$at], unit.all(0.5))),*];
                    let value = unit.apply(rules::$name, operands);
                    machine.save((operands, value))?;
                    return Ok(S::returned(Held::take(machine, value, mask)?));
                }
                let seed = S::Result::give::<Real<M>>(machine, sweep.seed(), mask)?;
                let (operands, value) = machine.restore()?;
                let adjoints = [$(unit.pull::<$at, _, $arity>(rules::$name, operands, value, seed)),*];
                Ok(S::passed(of_reals::<M, S::Arguments, $arity>(adjoints)))
            }
        }
    };
}

rules::for_each_formula!(in_lanes);
rules::for_each_library_function!(in_lanes);
