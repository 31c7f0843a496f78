//! Collects errors, so that all problems of an item are reported at once.

use std::collections::HashSet;
use std::fmt::Display;

use proc_macro2::Span;
use syn::{Error, Result};

#[derive(Default)]
pub(crate) struct Errors {
    all: Option<Error>,
    seen: HashSet<String>,
}

impl Errors {
    /// Adds an error, unless it has been added: a closure is lowered once for each call.
    pub(crate) fn add(&mut self, span: Span, message: impl Display) {
        if self.seen.insert(format!("{span:?} {message}")) {
            self.push(Error::new(span, message));
        }
    }

    pub(crate) fn push(&mut self, error: Error) {
        match &mut self.all {
            Some(all) => all.combine(error),
            None => self.all = Some(error),
        }
    }

    /// The errors, or else `value`.
    pub(crate) fn or<T>(self, value: T) -> Result<T> {
        self.all.map_or(Ok(value), Err)
    }
}
