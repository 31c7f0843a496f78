//! Why lanes cannot go on.

/// The reason.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// They disagree on something that they have to share. Each alone may get through.
    Diverged,
    /// A guess was wrong, or the function would panic.
    Failed,
    /// A buffer has to grow first.
    Full,
}

impl Stop {
    /// It as an error, on a path that is known to be rare.
    #[inline(always)]
    pub fn raise<T>(self) -> Step<T> {
        core::hint::cold_path();
        Err(self)
    }
}

/// The result of an operation that may have to stop.
pub type Step<T> = Result<T, Stop>;
