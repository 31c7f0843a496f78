//! Structs, tuples and arrays that consist of a few reals, which lanes hold in registers.
//!
//! Their shapes are types, so that monomorphisation finds where each part is. A shape that does not fit its use has no
//! reals, and stops the lanes.

use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::held::{Adjoint, Held};
use super::lists::{INDEXED, Keys};
use super::machine::Machine;
use super::objects::Fields;
use super::pack::Mask;
use super::real::{Arithmetic, Real};
use super::sequence::{Sequence, State};
use super::stop::{Step, Stop};
use super::value::Value;
use crate::scalar::mode::Mode;
use crate::scalar::unrolled;
use crate::tangent::form::Ty;
use crate::tangent::{Differentiable, Form};

/// The most reals of such a value.
pub(super) const MOST_WORDS: usize = 16;

/// How many `f64` a type of this `form` consists of, or zero if it has anything else, or too many.
pub const fn width(form: &Form) -> usize {
    let width = match *form {
        Form::Number(Ty::F64) => 1,
        Form::Vector { len, .. } => len,
        Form::Array { element, len, stride, .. } if stride == 8 * width(element) => len.saturating_mul(stride / 8),
        Form::Record { mut fields, derefs: false, .. } => {
            let (mut sum, mut end) = (0, 0);
            while let [field, rest @ ..] = fields {
                let own = width(field.form);
                if own == 0 || field.skipped {
                    return 0;
                } else if field.offset + 8 * own > end {
                    end = field.offset + 8 * own;
                }
                (sum, fields) = (sum + own, rest);
            }
            if end == 8 * sum { sum } else { 0 }
        }
        _ => 0,
    };
    if width <= MOST_WORDS { width } else { 0 }
}

/// The position of the first real of the part `key`, and its form.
pub(super) const fn member(form: &'static Form, key: u64) -> (usize, &'static Form) {
    match *form {
        Form::Array { element, len, stride, .. } if key & !INDEXED < len as u64 => {
            return ((key & !INDEXED) as usize * stride / 8, element);
        }
        Form::Vector { len, .. } => {
            let (names, mut at) = (["x", "y", "z"], 0);
            while at < len {
                if key == INDEXED + at as u64 || key == crate::key::key(names[at]) {
                    return (at, &Form::Number(Ty::F64));
                }
                at += 1;
            }
        }
        Form::Record { mut fields, .. } => {
            while let [field, rest @ ..] = fields {
                if field.key() == key {
                    return (field.offset / 8, field.form);
                }
                fields = rest;
            }
        }
        _ => {}
    }
    (0, &Form::Refused)
}

/// How many parts it has.
pub(super) const fn members(form: &Form) -> usize {
    match *form {
        Form::Array { len, .. } => len,
        Form::Record { fields, .. } => fields.len(),
        _ => 0,
    }
}

pub(super) const fn is_number(form: &Form) -> bool {
    matches!(form, Form::Number(Ty::F64))
}

pub(super) const fn is_row(form: &Form) -> bool {
    matches!(form, Form::Array { element, .. } if is_number(element))
}

/// The length of the rows, if it is an array of rows, and else zero.
pub(super) const fn columns(form: &Form) -> usize {
    match *form {
        Form::Array { element, .. } if is_row(element) && width(form) > 0 => width(element),
        _ => 0,
    }
}

/// Whether it can become a sequence, on which both sweeps have to agree.
const fn fits_cells(form: &Form) -> bool {
    is_row(form) || columns(form) > 0
}

#[inline(always)]
pub(super) fn id_of(form: &Form) -> Option<TypeId> {
    match *form {
        Form::Number(Ty::F64) => Some(TypeId::of::<f64>()),
        Form::Array { id, .. } | Form::Record { id, .. } | Form::Vector { id, .. } => Some(id()),
        _ => None,
    }
}

/// Runs a block for each real of a shape.
macro_rules! each_word {
    ($shape:ty, |$at:ident| $body:block) => {
        $crate::scalar::unrolled!($crate::lanes::small::width(<$shape>::FORM), |$at| $body)
    };
}

pub(super) use each_word;

/// The structure of a small value.
pub trait Shape: Copy {
    /// That of its type.
    const FORM: &'static Form;
    /// Holds at least its reals.
    type Room<M: Mode>: Room<M>;
}

/// An array of reals.
pub trait Room<M: Mode>: Copy + AsRef<[Real<M>]> + AsMut<[Real<M>]> {
    /// One that changes no sum.
    fn nothing() -> Self;
}

impl<M: Mode, const N: usize> Room<M> for [Real<M>; N] {
    #[inline(always)]
    fn nothing() -> Self {
        let mut room = [const { MaybeUninit::<Real<M>>::uninit() }; N];
        unrolled!(N, |at| {
            room[at].write(Real::nothing());
        });
        // SAFETY: each has been written.
        unsafe { room.as_ptr().cast::<Self>().read() }
    }
}

/// The shape of the type `T`, whose [`width`] is `N`.
pub struct Flat<T: ?Sized, const N: usize>(PhantomData<*const T>);

impl<T: ?Sized, const N: usize> Clone for Flat<T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, const N: usize> Copy for Flat<T, N> {}

impl<T: Differentiable + ?Sized, const N: usize> Shape for Flat<T, N> {
    const FORM: &'static Form = &T::FORM;
    type Room<M: Mode> = [Real<M>; N];
}

/// How lanes hold a type.
pub trait Declared {
    /// As this.
    type Held<M: Mode>: Held<M>;
}

impl<T: ?Sized> Declared for Flat<T, 0> {
    type Held<M: Mode> = Value<M>;
}

macro_rules! widths {
    ($($width:literal)*) => {$(
        impl<T: Differentiable + ?Sized> Declared for Flat<T, $width> {
            type Held<M: Mode> = Small<Self, M>;
        }
    )*};
}

widths!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);

/// The shape of the part of an `S` with the first of the keys `K`.
#[derive(Clone, Copy)]
pub struct Part<S, K>(PhantomData<(S, K)>);

impl<S: Shape, K: Keys> Shape for Part<S, K> {
    const FORM: &'static Form = member(S::FORM, K::FIRST).1;
    type Room<M: Mode> = S::Room<M>;
}

impl<S: Shape, K: Keys> Part<S, K> {
    /// The position of its first real.
    pub(super) const START: usize = member(S::FORM, K::FIRST).0;
}

/// A value of the shape `S`, or its adjoint.
#[derive(Clone, Copy)]
pub struct Small<S: Shape, M: Mode>(S::Room<M>);

impl<S: Shape, M: Mode> Small<S, M> {
    /// One with the first of these `words`.
    #[inline(always)]
    pub(crate) fn of(words: &[Real<M>]) -> Self {
        let mut own = Self::zero();
        own.write(words);
        own
    }

    #[inline(always)]
    fn write(&mut self, words: &[Real<M>]) {
        each_word!(S, |at| {
            self.0.as_mut()[at] = words[at];
        });
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[Real<M>] {
        self.0.as_ref()
    }
}

impl<S: Shape, M: Mode> Adjoint<M> for Small<S, M> {
    #[inline(always)]
    fn zero() -> Self {
        Self(Room::nothing())
    }

    #[inline(always)]
    fn combined(mut self, other: Self, combine: impl Copy + Fn(Real<M>, Real<M>) -> Real<M>) -> Self {
        each_word!(S, |at| {
            self.0.as_mut()[at] = combine(self.words()[at], other.words()[at]);
        });
        self
    }
}

/// Stops the lanes unless a constant condition holds. What follows is then not compiled.
macro_rules! require {
    ($condition:expr) => {
        if const { !$condition } {
            return Err(Stop::Failed);
        }
    };
}

pub(super) use require;

impl<S: Shape, M: Mode> Held<M> for Small<S, M> {
    type Adjoint = Self;
    type Part<K: Keys> = Small<Part<S, K>, M>;

    #[inline(always)]
    fn blank() -> Self {
        Self::zero()
    }

    #[inline(always)]
    fn to_real(self) -> Step<Real<M>> {
        require!(is_number(S::FORM));
        Ok(self.words()[0])
    }

    #[inline(always)]
    fn of_real(adjoint: Real<M>) -> Self {
        if const { is_number(S::FORM) } { Self::of(&[adjoint]) } else { Self::zero() }
    }

    #[inline(always)]
    fn to_value(self, machine: &mut Machine<M>, _: Mask) -> Step<Value<M>> {
        if const { is_number(S::FORM) } {
            return self.to_real().map(Value::real);
        }
        require!(fits_cells(S::FORM));
        // They are a copy, to which a store would be lost.
        let cells = machine.zeros(const { width(S::FORM) }, State::Fixed)?;
        each_word!(S, |at| {
            machine.initialise(cells, at, self.words()[at])?;
        });
        machine.save(cells)?;
        Ok(Value::sequence(if const { is_row(S::FORM) } { cells } else { cells.in_rows(const { columns(S::FORM) }) }))
    }

    #[inline(always)]
    fn from_value(machine: &mut Machine<M>, adjoint: Real<M>, _: Mask) -> Step<Self> {
        let mut own = Self::of_real(adjoint);
        if const { fits_cells(S::FORM) } {
            let cells = machine.restore::<Sequence>()?;
            each_word!(S, |at| {
                own.0.as_mut()[at] = machine.adjoint(cells, at)?;
            });
        }
        Ok(own)
    }

    #[inline(always)]
    fn to_words<To: Shape>(self, _: &mut Machine<M>, words: &mut [Real<M>], _: Mask) -> Step<()> {
        require!(width(S::FORM) == width(To::FORM) && width(S::FORM) > 0);
        each_word!(S, |at| {
            words[at] = self.words()[at];
        });
        if id_of(S::FORM) == id_of(To::FORM) { Ok(()) } else { Err(Stop::Failed) }
    }

    #[inline(always)]
    fn from_words<To: Shape>(_: &mut Machine<M>, adjoints: &[Real<M>], _: Mask) -> Step<Self> {
        require!(width(S::FORM) == width(To::FORM));
        Ok(Self::of(adjoints))
    }

    #[inline(always)]
    fn take<H: Held<M>>(machine: &mut Machine<M>, from: H, mask: Mask) -> Step<Self> {
        require!(width(S::FORM) > 0);
        let mut own = Self::zero();
        from.to_words::<S>(machine, own.0.as_mut(), mask)?;
        Ok(own)
    }

    #[inline(always)]
    fn give<H: Held<M>>(machine: &mut Machine<M>, adjoint: Self, mask: Mask) -> Step<H::Adjoint> {
        require!(width(S::FORM) > 0);
        H::from_words::<S>(machine, adjoint.words(), mask)
    }

    #[inline(always)]
    fn or(self, unit: Arithmetic<M>, [mask, _]: [Mask; 2], old: Self) -> Step<Self> {
        Ok(self.combined(
            old,
            #[inline(always)]
            |new, old| unit.choose(mask, new, old),
        ))
    }

    #[inline(always)]
    fn get<K: Keys, F: Fields, const LINKED: bool>(self, _: &mut Machine<M>, _: Mask) -> Step<Self::Part<K>> {
        require!(width(Part::<S, K>::FORM) > 0);
        Ok(Small::of(&self.words()[Part::<S, K>::START..]))
    }

    #[inline(always)]
    fn unget<K: Keys, const LINKED: bool>(
        machine: &mut Machine<M>,
        whole: &mut Self,
        part: Self::Part<K>,
        _: Mask,
    ) -> Step<()> {
        each_word!(Part<S, K>, |at| {
            let own = &mut whole.0.as_mut()[Part::<S, K>::START + at];
            *own = machine.unit.add(*own, part.words()[at]);
        });
        Ok(())
    }

    #[inline(always)]
    fn set<K: Keys>(mut self, part: Self::Part<K>) -> Step<Self> {
        each_word!(Part<S, K>, |at| {
            self.0.as_mut()[Part::<S, K>::START + at] = part.words()[at];
        });
        Ok(self)
    }

    #[inline(always)]
    fn unset<K: Keys>(adjoint: &mut Self) -> Self::Part<K> {
        let part = Small::of(&adjoint.words()[Part::<S, K>::START..]);
        each_word!(Part<S, K>, |at| {
            adjoint.0.as_mut()[Part::<S, K>::START + at] = Real::nothing();
        });
        part
    }
}
