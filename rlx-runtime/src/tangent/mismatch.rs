//! The check that a tangent has the shape of its value.

use alloc::format;
use alloc::string::String;

use super::Differentiable;

/// The first difference between the shapes of a value and of a tangent.
pub struct Mismatch {
    /// The way from the parameter to the difference, such as `.weights[2]`.
    pub(crate) path: String,
    pub(crate) value: String,
    pub(crate) tangent: String,
}

impl Mismatch {
    #[cold]
    pub(crate) fn lengths(value: usize, tangent: usize) -> Self {
        Self { path: String::new(), value: format!("length {value}"), tangent: format!("length {tangent}") }
    }

    /// The two are different variants of an enum.
    #[cold]
    pub fn variants(value: &str, tangent: &str) -> Self {
        Self { path: String::new(), value: format!("variant `{value}`"), tangent: format!("variant `{tangent}`") }
    }

    /// The difference lies inside the part that `step` leads to.
    #[cold]
    pub fn inside(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }
}

/// What a tangent is to the caller, such as `"seed"`, and the name of its value.
pub(crate) type Label = (&'static str, &'static str);

/// Panics unless `tangent` has the shape of `value`.
#[inline]
#[track_caller]
pub fn check<T: Differentiable + ?Sized>((role, name): Label, value: &T, tangent: &T::TangentBuffer) {
    if let Err(Mismatch { path, value, tangent }) = value.check_tangent_shape(tangent) {
        panic!("`{name}{path}` has {value}, but its {role} has {tangent}");
    }
}
