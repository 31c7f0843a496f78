//! Side effects for programs to have. Each is logged by its tag, and what it returns depends on all before it.

use std::cell::{Cell, RefCell};

thread_local! {
    static LOG: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    static STATE: Cell<u64> = const { Cell::new(0) };
    static RUNS: Cell<usize> = const { Cell::new(0) };
}

/// A program's first statement. It makes each of an operator's evaluations start alike.
pub fn begin() {
    LOG.with_borrow_mut(Vec::clear);
    STATE.set(0);
    RUNS.set(RUNS.get() + 1);
}

/// Logs `tag`.
pub fn note(tag: usize) {
    LOG.with_borrow_mut(|log| log.push(tag));
    STATE.set((STATE.get() ^ tag as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29));
}

/// Logs `tag`, and returns a position below three.
pub fn pick(tag: usize) -> usize {
    note(tag);
    (STATE.get() % 3) as usize
}

/// Logs `tag`, and returns true two times in three.
pub fn flip(tag: usize) -> bool {
    pick(tag) != 0
}

/// Logs `tag`, and returns a number between 0.25 and 1.25.
pub fn draw(tag: usize) -> f64 {
    note(tag);
    0.25 + (STATE.get() % 1009) as f64 / 1009.0
}

/// What a value adds to its tag when it logs its drop.
pub const DROPPED: usize = 1000;

/// A value without numbers that logs its drop.
pub struct Guard(usize);

impl Guard {
    /// Logs `tag`.
    pub fn enter(tag: usize) -> Guard {
        note(tag);
        Guard(tag)
    }

    /// A [`draw`] through a borrow.
    pub fn weight(&self) -> f64 {
        draw(self.0)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        note(DROPPED + self.0);
    }
}

/// What a call did beside returning.
pub struct Effects {
    /// How often the program began.
    pub runs: usize,
    /// The tags since it last began.
    pub log: Vec<usize>,
}

impl Effects {
    /// Runs `call` and watches it.
    pub fn of<R>(call: impl FnOnce() -> R) -> (R, Effects) {
        RUNS.set(0);
        let result = call();
        (result, Effects { runs: RUNS.get(), log: LOG.take() })
    }

    /// Panics unless the log is that of the `plain` function.
    pub fn compare(&self, what: &str, plain: &Effects) {
        let same = self.log.iter().zip(&plain.log).take_while(|(own, plain)| own == plain).count();
        let near = |log: &[usize]| log.iter().skip(same.saturating_sub(3)).take(12).copied().collect::<Vec<_>>();
        assert!(
            self.log == plain.log,
            "the effects of {what} differ after {same}: it has {:?} where the function has {:?}",
            near(&self.log),
            near(&plain.log)
        );
    }
}
