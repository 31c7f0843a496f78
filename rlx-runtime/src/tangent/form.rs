//! Where the numbers of a type lie in memory, as a constant. Kernels and lanes take values apart by it.

use core::any::TypeId;
use core::marker::PhantomData;
use core::ops::Deref;

use super::Differentiable;
use crate::key::key;

/// The type of one number in a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    I32,
    U32,
    I64,
    U64,
    Isize,
    Usize,
    F32,
    F64,
}

/// The structure of a type.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Form {
    Number(Ty),
    Array {
        id: fn() -> TypeId,
        element: &'static Form,
        len: usize,
        stride: usize,
    },
    /// A struct, or a tuple if it has no name.
    Record {
        id: fn() -> TypeId,
        name: &'static str,
        fields: &'static [Field],
        derefs: bool,
    },
    /// Another crate's two or three `f64`, which are called `x`, `y` and `z`. Only lanes hold it.
    Vector {
        id: fn() -> TypeId,
        len: usize,
        /// Whether `normalize` multiplies by the reciprocal of its length, and does not divide.
        takes_reciprocal: bool,
    },
    /// A type that kernels cannot hold.
    Refused,
}

/// A field of a struct or a tuple.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub form: &'static Form,
    /// Whether it is left out of the tangent.
    pub skipped: bool,
}

impl Field {
    /// Its key in generated code: its position in a tuple, or else that of its name.
    pub(crate) const fn key(&self) -> u64 {
        if let Ok(position) = u64::from_str_radix(self.name, 10) { position } else { key(self.name) }
    }
}

impl Form {
    /// A record that stands for no type of the user's.
    pub(crate) const fn record(name: &'static str, fields: &'static [Field]) -> Form {
        Form::Record { id: TypeId::of::<()>, name, fields, derefs: false }
    }

    /// That of the primitive type with this name.
    pub(crate) const fn of_primitive(name: &str) -> Form {
        const NUMBERS: [(u64, Ty); 9] = [
            (key("bool"), Ty::Bool),
            (key("i32"), Ty::I32),
            (key("u32"), Ty::U32),
            (key("i64"), Ty::I64),
            (key("u64"), Ty::U64),
            (key("isize"), Ty::Isize),
            (key("usize"), Ty::Usize),
            (key("f32"), Ty::F32),
            (key("f64"), Ty::F64),
        ];
        // It may come with a path.
        let is_no_tangent = key(name.split_at(name.len().saturating_sub("NoTangent".len())).1) == key("NoTangent");
        let (name, mut at) = (key(name), 0);
        while at < NUMBERS.len() {
            if NUMBERS[at].0 == name {
                return Form::Number(NUMBERS[at].1);
            }
            at += 1;
        }
        let is_empty = is_no_tangent || name == key("PhantomData<T>");
        if is_empty { Form::record("", &[]) } else { Form::Refused }
    }
}

/// The form of the struct `T`. Kernels run no destructors, so they refuse a type that has one.
pub const fn struct_form<T>(name: &'static str, fields: &'static [Field], derefs: bool) -> Form {
    if core::mem::needs_drop::<T>() && !refuses_any(fields) {
        Form::Refused
    } else {
        Form::Record { id: typeid::of::<T>, name, fields, derefs }
    }
}

/// Whether a field is refused itself, which makes for the better message.
const fn refuses_any(fields: &[Field]) -> bool {
    let mut at = 0;
    while at < fields.len() && !matches!(fields[at].form, Form::Refused | Form::Vector { .. }) {
        at += 1;
    }
    at < fields.len()
}

/// The form of `Self`, a tuple of these parts.
macro_rules! tuple_form {
    ($($index:tt $part:ident)*) => {
        Form::Record {
            id: typeid::of::<Self>,
            name: "",
            fields: &[$($crate::tangent::form::Field {
                name: stringify!($index),
                offset: core::mem::offset_of!(Self, $index),
                form: &$part::FORM,
                skipped: false,
            }),*],
            derefs: false,
        }
    };
}

pub(crate) use tuple_form;

/// Asks about a type that need not meet any bound.
pub struct Inspect<T: ?Sized>(PhantomData<T>);

impl<T: Differentiable + ?Sized> Inspect<T> {
    /// Its form.
    pub const FORM: Form = T::FORM;
}

impl<T: Deref + ?Sized> Inspect<T> {
    /// Whether it implements `Deref`. Rust applies that unseen, so kernels refuse such a type.
    pub const DEREFS: bool = true;
}

/// The fallbacks of [`Inspect`].
pub trait Uninspected {
    /// It is not `Differentiable`.
    const FORM: Form = Form::Refused;
    /// It does not implement `Deref`.
    const DEREFS: bool = false;
}

impl<T: ?Sized> Uninspected for Inspect<T> {}
