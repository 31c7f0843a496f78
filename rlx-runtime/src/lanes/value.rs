//! Values whose kinds show only as lanes run, and those that the macro has told.

use super::held::{Adjoint, Held};
use super::integers::{Integer, Integers};
use super::lists::{INDEXED, Keys};
use super::machine::Machine;
use super::objects::{Fields, Object};
use super::pack::{Mask, Vector};
use super::real::{Arithmetic, Real};
use super::sequence::{Home, Sequence};
use super::small::{Shape, each_word, is_number};
use super::stop::{Step, Stop};
use crate::scalar::mode::Mode;

/// A number, or the way to anything else.
///
/// It is no enum, so that the optimiser can take it apart and drop the fields that its kind does not use.
#[derive(Clone, Copy)]
pub struct Value<M: Mode> {
    pub(super) kind: Kind,
    numbers: Real<M>,
    integers: Integers,
    /// An integer that all lanes share, or a mask.
    word: usize,
    pub(super) sequence: Sequence,
    pub(super) object: Object,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// `()`, or one of any other type.
    Other,
    Real,
    Integers,
    Integer,
    Truth,
    Sequence,
    Object,
}

macro_rules! constructors {
    ($($name:ident($own:ident: $ty:ty) $kind:ident { $field:ident: $value:expr })*) => {$(
        #[inline(always)]
        pub(super) fn $name($own: $ty) -> Self {
            Self { kind: Kind::$kind, $field: $value, ..Self::blank() }
        }
    )*};
}

impl<M: Mode> Value<M> {
    constructors! {
        real(real: Real<M>) Real { numbers: real }
        integers(integers: Integers) Integers { integers: integers }
        integer(integer: Integer) Integer { word: integer.0 }
        truth(truth: Mask) Truth { word: truth.0.into() }
        sequence(row: Sequence) Sequence { sequence: row }
        object(own: Object) Object { object: own }
    }

    /// `found`, if it is of this `kind`.
    #[inline(always)]
    fn expect<T>(&self, kind: Kind, found: T) -> Step<T> {
        if self.kind == kind { Ok(found) } else { Stop::Failed.raise() }
    }
}

impl<M: Mode> Adjoint<M> for Real<M> {
    #[inline(always)]
    fn zero() -> Self {
        Real::nothing()
    }

    #[inline(always)]
    fn combined(self, other: Self, combine: impl Copy + Fn(Self, Self) -> Self) -> Self {
        combine(self, other)
    }
}

impl<M: Mode> Held<M> for Value<M> {
    type Adjoint = Real<M>;
    type Part<K: Keys> = Self;

    #[inline(always)]
    fn blank() -> Self {
        Self {
            kind: Kind::Other,
            numbers: Real::nothing(),
            integers: Arithmetic::<M>(Vector::ASSUMED).spread(Integer(0)),
            word: 0,
            sequence: Sequence::EMPTY,
            object: Object::NONE,
        }
    }

    #[inline(always)]
    fn to_real(self) -> Step<Real<M>> {
        self.expect(Kind::Real, self.numbers)
    }

    #[inline(always)]
    fn of_real(adjoint: Real<M>) -> Real<M> {
        adjoint
    }

    #[inline(always)]
    fn to_value(self, _: &mut Machine<M>, _: Mask) -> Step<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn to_words<S: Shape>(self, machine: &mut Machine<M>, words: &mut [Real<M>], _: Mask) -> Step<()> {
        if const { is_number(S::FORM) } {
            words[0] = self.to_real()?;
            return Ok(());
        }
        let link = machine.fetch::<S>(self, words)?;
        machine.save(link)
    }

    #[inline(always)]
    fn from_words<S: Shape>(machine: &mut Machine<M>, adjoints: &[Real<M>], mask: Mask) -> Step<Real<M>> {
        if const { is_number(S::FORM) } {
            return Ok(adjoints[0]);
        }
        let link = machine.restore()?;
        each_word!(S, |at| {
            machine.send_to(link, at, machine.unit.only(mask, adjoints[at]));
        });
        Ok(Real::nothing())
    }

    #[inline(always)]
    fn take<H: Held<M>>(machine: &mut Machine<M>, from: H, mask: Mask) -> Step<Self> {
        from.to_value(machine, mask)
    }

    #[inline(always)]
    fn give<H: Held<M>>(machine: &mut Machine<M>, adjoint: Real<M>, mask: Mask) -> Step<H::Adjoint> {
        H::from_value(machine, adjoint, mask)
    }

    #[inline(always)]
    fn or(self, unit: Arithmetic<M>, [mask, all]: [Mask; 2], old: Self) -> Step<Self> {
        match (self.kind, old.kind) {
            (Kind::Real, Kind::Real) => Ok(Self::real(unit.choose(mask, self.numbers, old.numbers))),
            (Kind::Integers, Kind::Integers) => {
                Ok(Self::integers(unit.choose_integers(mask, self.integers, old.integers)))
            }
            _ if mask.covers(all).is_ok() => Ok(self),
            // Until a variable has been assigned in all lanes, the others do not read it.
            (Kind::Real | Kind::Integers, Kind::Other) => Ok(self),
            _ => Stop::Diverged.raise(),
        }
    }

    #[inline(always)]
    fn confirm_foreign(&self) -> Step<()> {
        if self.kind == Kind::Sequence && !matches!(self.sequence.home, Home::Cells | Home::Matrix) {
            Ok(())
        } else {
            self.expect(Kind::Object, ())
        }
    }

    #[inline(always)]
    fn get<K: Keys, F: Fields, const LINKED: bool>(self, machine: &mut Machine<M>, mask: Mask) -> Step<Self> {
        let found = match self.kind {
            Kind::Object if F::has(self.object.ty) => F::of(machine, self.object)?,
            Kind::Object if const { K::FIRST < INDEXED } => machine.part_of_tuple(self.object, K::FIRST)?,
            Kind::Sequence if const { K::FIRST < 2 * INDEXED } => {
                machine.find(self.sequence, Integer::new((K::FIRST & !INDEXED) as usize), mask)?
            }
            _ => return Stop::Failed.raise(),
        };
        machine.linked::<LINKED>(found)
    }

    #[inline(always)]
    fn unget<K: Keys, const LINKED: bool>(
        machine: &mut Machine<M>,
        _: &mut Real<M>,
        part: Real<M>,
        mask: Mask,
    ) -> Step<()> {
        if LINKED { machine.send_saved(machine.unit.only(mask, part)) } else { Ok(()) }
    }
}

impl<M: Mode> Held<M> for Real<M> {
    type Adjoint = Self;
    type Part<K: Keys> = ();

    #[inline(always)]
    fn blank() -> Self {
        Real::nothing()
    }

    #[inline(always)]
    fn to_real(self) -> Step<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn of_real(adjoint: Self) -> Self {
        adjoint
    }

    #[inline(always)]
    fn to_value(self, _: &mut Machine<M>, _: Mask) -> Step<Value<M>> {
        Ok(Value::real(self))
    }

    #[inline(always)]
    fn to_words<S: Shape>(self, _: &mut Machine<M>, words: &mut [Self], _: Mask) -> Step<()> {
        super::small::require!(is_number(S::FORM));
        words[0] = self;
        Ok(())
    }

    #[inline(always)]
    fn from_words<S: Shape>(_: &mut Machine<M>, adjoints: &[Self], _: Mask) -> Step<Self> {
        Ok(adjoints[0])
    }

    #[inline(always)]
    fn take<H: Held<M>>(_: &mut Machine<M>, from: H, _: Mask) -> Step<Self> {
        from.to_real()
    }

    #[inline(always)]
    fn give<H: Held<M>>(_: &mut Machine<M>, adjoint: Self, _: Mask) -> Step<H::Adjoint> {
        Ok(H::of_real(adjoint))
    }

    #[inline(always)]
    fn or(self, unit: Arithmetic<M>, [mask, _]: [Mask; 2], old: Self) -> Step<Self> {
        Ok(unit.choose(mask, self, old))
    }
}

/// Rows of `type = blank, to a value, from a value;` for the kinds without adjoints in registers.
macro_rules! kinds {
    ($($ty:ty = $blank:expr, |$own:pat_param| $to:expr, |$unit:pat_param, $value:ident, $mask:pat_param| $from:expr;)*) => {$(
        impl<M: Mode> Held<M> for $ty {
            type Adjoint = ();
            type Part<K: Keys> = ();

            #[inline(always)]
            fn blank() -> Self {
                $blank
            }

            #[inline(always)]
            fn to_value(self, _: &mut Machine<M>, _: Mask) -> Step<Value<M>> {
                let $own = self;
                Ok($to)
            }

            #[inline(always)]
            fn take<H: Held<M>>(machine: &mut Machine<M>, from: H, mask: Mask) -> Step<Self> {
                let ($unit, $value, $mask) = (machine.unit, from.to_value(machine, mask)?, mask);
                $from
            }
        }
    )*};
}

kinds! {
    () = (), |()| Value::blank(), |_, _value, _| Ok(());
    Mask = Mask::ALL, |truth| Value::truth(truth), |_, value, _| value.expect(Kind::Truth, Mask(value.word as u16));
    Sequence = Sequence::EMPTY, |row| Value::sequence(row), |_, value, _| value.expect(Kind::Sequence, value.sequence);
    Integer = Integer(0), |integer| Value::integer(integer), |unit, value, mask| match value.kind {
        Kind::Integers => unit.common(value.integers, mask),
        _ => value.expect(Kind::Integer, Integer(value.word)),
    };
}

impl<M: Mode> Held<M> for Integers {
    type Adjoint = ();
    type Part<K: Keys> = ();

    #[inline(always)]
    fn blank() -> Self {
        Arithmetic::<M>(Vector::ASSUMED).spread(Integer(0))
    }

    #[inline(always)]
    fn to_value(self, _: &mut Machine<M>, _: Mask) -> Step<Value<M>> {
        Ok(Value::integers(self))
    }

    #[inline(always)]
    fn take<H: Held<M>>(machine: &mut Machine<M>, from: H, mask: Mask) -> Step<Self> {
        let value = from.to_value(machine, mask)?;
        if value.kind == Kind::Integers {
            Ok(value.integers)
        } else {
            value.expect(Kind::Integer, machine.unit.spread(Integer(value.word)))
        }
    }

    #[inline(always)]
    fn or(self, unit: Arithmetic<M>, [mask, _]: [Mask; 2], old: Self) -> Step<Self> {
        Ok(unit.choose_integers(mask, self, old))
    }
}
