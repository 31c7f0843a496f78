//! The user's structs, and slices of them or of rows, which all lanes share and none changes.
//!
//! Code for lanes names none of their types. Each field or method that it uses has a *site*, which learns how to get there
//! from a copy of the user's code that never runs.
//!
//! # Safety argument
//! An object's address is used only as the type whose id it carries. A site's closure or rule has no size, so any value of
//! it is as good as the one that was never made.

use core::any::TypeId;
use core::marker::PhantomData;
use core::ptr::null_mut;

use super::attach::Runs;
use super::callee::Lanewise;
use super::input::{Element, Input};
use super::integers::{Integer, LARGEST};
use super::machine::Machine;
use super::pack::{Mask, Pack};
use super::sequence::{Home, Sequence};
use super::value::{Step, Stop, Value};
use crate::memory::blank;
use crate::simd::Isa;

/// A value of a type that lanes do not know.
#[derive(Clone, Copy)]
pub struct Object {
    address: *const u8,
    ty: fn() -> TypeId,
    owner: Owner,
}

/// The captured variable that something is a part of.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    /// Where its active reals are, and their partial derivatives.
    pub(super) runs: Runs,
    pub(super) partials: *mut f64,
}

impl Owner {
    pub(super) const CONSTANT: Owner = Owner { runs: Runs::NONE, partials: null_mut() };
}

/// A slice whose elements are no numbers.
#[derive(Clone, Copy)]
pub(super) struct Table {
    first: *const u8,
    stride: usize,
    describe: unsafe fn(*const u8) -> Input,
    owner: Owner,
}

type Reverse<I> = fn(&mut Machine<I>, Mask, Pack, &mut [Pack]) -> Step<()>;

impl<I: Isa> Machine<I> {
    /// A constant of the user's.
    #[inline(always)]
    pub fn constant<T>(&mut self, constant: &T) -> Step<Value> {
        self.shared(Input::of(constant), Owner::CONSTANT).map(
            #[inline(always)]
            |(value, _)| value,
        )
    }

    /// What is at `input`, and for a single real its partial derivative, or null.
    #[inline(always)]
    pub(super) fn shared(&mut self, input: Input, owner: Owner) -> Step<(Value, *mut f64)> {
        let is_real = matches!(input.element, Element::Real);
        let position = if is_real { owner.runs.find(input.first, input.len.unwrap_or(1))? } else { None };
        let partial = position.map_or(null_mut(), |position| owner.partials.wrapping_add(position));
        let sequence =
            |home, first: *const u8, len: usize| Sequence::new(home, first.cast_mut(), partial.cast(), len as u32);
        let value = match (input.element, input.len) {
            (Element::Object { ty, .. }, None) => Value::Object(Object { address: input.first, ty, owner }),
            (Element::Object { size, describe, .. }, Some(len @ ..=LARGEST)) => {
                self.memory.tables.push(Table { first: input.first, stride: size, describe, owner })?;
                Value::Sequence(sequence(Home::Table, core::ptr::null(), len).in_table(self.memory.tables.len()))
            }
            (Element::Real, Some(len @ ..=LARGEST)) => Value::Sequence(sequence(Home::Shared, input.first, len)),
            (Element::Integer(4), Some(len @ ..=LARGEST)) => {
                Value::Sequence(sequence(Home::NarrowIntegers, input.first, len))
            }
            (_, Some(len @ ..=LARGEST)) => Value::Sequence(sequence(Home::Integers, input.first, len)),
            (element, None) if let Some(number) = input.number(0) => match element {
                Element::Real => Value::Real(self.vector.all(number)),
                Element::Truth => Value::Truth(Mask::of(number != 0.0)),
                _ => Value::Integer(Integer(number as usize)),
            },
            _ => Value::Other,
        };
        Ok((value, partial))
    }

    /// [`Machine::shared`] for a part of an object. [`Machine::send_part`] is its reverse.
    #[inline(always)]
    fn part(&mut self, input: Input, owner: Owner) -> Step<Value> {
        self.vector.apart(
            #[inline(always)]
            move || {
                let (value, partial) = self.shared(input, owner)?;
                self.save(if matches!(value, Value::Real(_)) { partial } else { null_mut() }).map(|()| value)
            },
        )
    }

    /// Passes on the adjoint of a field, or of an element that may be no number.
    #[inline(always)]
    pub fn send_part(&mut self, adjoint: Pack) -> Step<()> {
        // SAFETY: it is null, or one of those that `sum` has made.
        if let Some(partial) = unsafe { self.restore::<*mut f64>()?.as_mut() } {
            *partial += self.vector.total(adjoint);
        }
        Ok(())
    }

    /// The element at `position`, whatever it is. Its reverse is [`Machine::send_part`] and [`Machine::send`].
    #[inline(always)]
    pub fn element(&mut self, of: Sequence, position: Integer, mask: Mask) -> Step<Value> {
        of.check(position)?;
        let Some(&Table { first, stride, describe, owner }) =
            of.table().and_then(|at| self.memory.tables.all().get(at))
        else {
            self.save(null_mut::<f64>())?;
            return match of.has_integers() {
                true => self.gather_integers(of, position.spread(), mask).map(Value::Integers),
                false => self.load::<false>(of, position).map(Value::Real),
            };
        };
        // SAFETY: the sequence counts the elements that come before its own, which has just been checked.
        self.part(unsafe { describe(first.add((of.first.addr() + position.0) * stride)) }, owner)
    }

    /// The reverse of [`Method::call`].
    #[inline(always)]
    pub fn reverse_method(&mut self, mask: Mask, seed: Pack, adjoints: &mut [Pack]) -> Step<()> {
        self.restore::<Reverse<I>>()?(self, mask, seed, adjoints)
    }
}

impl Value {
    /// Confirms that it is the user's own. The literals in any other may have had a type that lanes lack.
    #[inline(always)]
    pub fn confirm_the_users(&self) -> Step<()> {
        let is_it = matches!(self, Value::Object(_)) || matches!(self, Value::Sequence(it) if it.home != Home::Cells);
        if is_it { Ok(()) } else { Stop::Failed.raise() }
    }
}

/// The site of a field of a `T`, which `F` finds.
pub struct Field<T: ?Sized, F>(PhantomData<(*const T, F)>);

/// The site of a method whose rule is `R`.
pub struct Method<R>(PhantomData<R>);

impl<T: ?Sized, F> Clone for Field<T, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, F> Copy for Field<T, F> {}

impl<R> Clone for Method<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Method<R> {}

impl<T: ?Sized, F: Copy + Fn(&T) -> Input> Field<T, F> {
    /// One that has yet to learn.
    pub const NEW: Self = Self(PhantomData);

    /// Shows it both types.
    pub fn learn(self, _whole: super::Pointer<T>, _find: F) {}

    /// The field of `whole`.
    #[inline(always)]
    pub fn of<I: Isa>(self, machine: &mut Machine<I>, whole: &Value) -> Step<Value> {
        match *whole {
            Value::Object(Object { address, ty, owner })
                if ty() == typeid::of::<T>() && size_of::<&T>() == size_of::<&u8>() && size_of::<F>() == 0 =>
            {
                // SAFETY: see the module's argument.
                machine.part(blank::<F>()(unsafe { core::mem::transmute_copy(&address) }), owner)
            }
            _ => Stop::Failed.raise(),
        }
    }
}

impl<R: Lanewise> Method<R> {
    /// One that has yet to learn.
    pub const NEW: Self = Self(PhantomData);

    /// Shows it the rule.
    pub fn learn(self, _rule: R) {}

    /// Whether the method runs in lanes.
    #[inline(always)]
    pub fn exists(self) -> bool {
        typeid::of::<R>() != typeid::of::<crate::call::Plain>()
    }

    /// See [`Lanewise::forward`].
    #[inline(always)]
    pub fn call<I: Isa>(self, machine: &mut Machine<I>, mask: Mask, arguments: &[Value]) -> Step<Value> {
        const { assert!(size_of::<R>() == 0) };
        let result = blank::<R>().forward(machine, mask, arguments)?;
        let reverse: Reverse<I> = |machine, mask, seed, adjoints| {
            machine.run(
                #[inline(always)]
                |it| blank::<R>().reverse(it, mask, seed, adjoints),
            )
        };
        machine.save(reverse).map(
            #[inline(always)]
            |()| result,
        )
    }
}
