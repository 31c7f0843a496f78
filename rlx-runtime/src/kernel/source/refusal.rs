//! The compile errors of kernels. They are constants that panic, and are evaluated only when a kernel is instantiated.

use core::marker::PhantomData;

use super::{Function, Kernel};
use crate::tangent::form::Form;

/// How deeply a call is nested. Counting in types makes recursion a compile error.
pub trait Depth {
    /// That of a callee.
    type Next: Depth;
    /// Whether there is room for one.
    const HAS_ROOM: bool = true;
}

/// The depth with this many levels left.
pub struct Levels<const LEFT: u8>;

/// The depth of a kernel's own function.
pub type Outermost = Levels<20>;

macro_rules! levels {
    ($($left:literal)*) => {$(
        impl Depth for Levels<$left> {
            type Next = Levels<{ $left - 1 }>;
        }
    )*};
}

levels!(20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1);

impl Depth for Levels<0> {
    type Next = Self;
    const HAS_ROOM: bool = false;
}

/// Site number `SITE` of the function `K`.
pub struct At<K, D, const SITE: usize>(PhantomData<(K, D)>);

/// See [`At`].
pub trait Position {
    const LABEL: &str;
    type Depth: Depth;
}

impl<K: Kernel, D: Depth, const SITE: usize> Position for At<K, D, SITE> {
    const LABEL: &str = K::LABELS[SITE];
    type Depth = D;
}

pub(super) const TYPES: &str =
    "kernels hold `f32`, `f64`, `bool`, 32- and 64-bit integers, and tuples, arrays and derived structs of these";

/// Fails unless `holds`.
#[track_caller]
pub(super) const fn require(holds: bool, label: &str, reason: &[&str]) {
    if holds {
        return;
    }
    let (mut bytes, mut len, mut part) = ([0; 1024], 0, 0);
    let start = ["a kernel cannot use ", label, if reason.is_empty() { "" } else { ": " }];
    while part < start.len() + reason.len() {
        let text = if part < start.len() { start[part] } else { reason[part - start.len()] }.as_bytes();
        if len + text.len() <= bytes.len() {
            bytes.split_at_mut(len).1.split_at_mut(text.len()).0.copy_from_slice(text);
            len += text.len();
        }
        part += 1;
    }
    if let Ok(message) = str::from_utf8(bytes.split_at(len).0) {
        panic!("{}", message);
    }
}

/// Describes a function whose syntax kernels lack. Its only label says why.
#[inline]
pub fn refuse<P: Position>() -> Function {
    const { require(false, P::LABEL, &[]) };
    unreachable!("a kernel that calls this function does not compile")
}

/// Fails unless kernels can hold a value of this form.
#[track_caller]
pub const fn check_form(form: &Form, label: &str) {
    check_part(form, label, "");
}

#[track_caller]
const fn check_part(form: &Form, label: &str, field: &str) {
    match *form {
        Form::Number(_) => {}
        Form::Refused if field.is_empty() => require(false, label, &[TYPES]),
        Form::Refused => require(false, label, &["it has the field `", field, "`, and ", TYPES]),
        Form::Array { element, .. } => check_part(element, label, field),
        Form::Record { name, fields, derefs } => {
            require(!derefs, label, &["`", name, "` implements `Deref`"]);
            let mut at = 0;
            while at < fields.len() {
                check_part(fields[at].form, label, if name.is_empty() { field } else { fields[at].name });
                at += 1;
            }
        }
    }
}
