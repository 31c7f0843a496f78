//! The compile errors of kernels. They are constants that panic, and are evaluated only when a kernel is instantiated.

use crate::tangent::form::Form;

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

/// Fails unless kernels can hold a value of this form.
#[track_caller]
pub const fn check_form(form: &Form, label: &str) {
    check_part(form, label, "");
}

#[track_caller]
const fn check_part(form: &Form, label: &str, field: &str) {
    match *form {
        Form::Number(_) => {}
        Form::Refused | Form::Vector { .. } if field.is_empty() => require(false, label, &[TYPES]),
        Form::Refused | Form::Vector { .. } => require(false, label, &["it has the field `", field, "`, and ", TYPES]),
        Form::Array { element, .. } => check_part(element, label, field),
        Form::Record { name, fields, derefs, .. } => {
            require(!derefs, label, &["`", name, "` implements `Deref`"]);
            let mut at = 0;
            while at < fields.len() {
                check_part(fields[at].form, label, if name.is_empty() { field } else { fields[at].name });
                at += 1;
            }
        }
    }
}
