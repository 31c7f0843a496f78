//! The special functions, as callees in lanes.

use super::callee::{Identity, Lanewise};
use super::machine::Machine;
use super::pack::{Mask, Pack};
use super::value::{Step, Stop, Value};
use crate::library::special;
use crate::scalar::rules;
use crate::simd::Isa;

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
            fn forward<I: Isa>(self, machine: &mut Machine<I>, mask: Mask, arguments: &[Value]) -> Step<Value> {
                let (vector, arguments) = (machine.vector, <&[Value; $arity]>::try_from(arguments).map_err(|_| Stop::Failed)?);
                // Idle lanes get an operand that is in every domain, and at which a series is short.
                let operands = [$(vector.choose(mask, arguments[$at].real(mask)?, vector.all(0.5))),*];
                let value = vector.apply(rules::$name, operands);
                operands.into_iter().chain([value]).try_for_each(|pack| machine.save_real(pack))?;
                Ok(Value::Real(value))
            }

            #[inline(always)]
            fn reverse<I: Isa>(self, machine: &mut Machine<I>, _: Mask, seed: Pack, adjoints: &mut [Pack]) -> Step<()> {
                let value = machine.restore_real()?;
                let mut operands = [value; $arity];
                for operand in operands.iter_mut().rev() {
                    *operand = machine.restore_real()?;
                }
                $(adjoints[$at] = machine.vector.pull::<$at, _, $arity>(rules::$name, operands, value, seed);)*
                Ok(())
            }
        }
    };
}

rules::for_each_formula!(in_lanes);
rules::for_each_library_function!(in_lanes);
