//! The check that a `Clone` written by hand copies what a derived one would. The rules for cloning assume that it does.
//!
//! A copy has to have its original's numbers. That shows nothing if a number is what `Clone` would reset it to, or equal
//! to one that it would be confused with. Then a copy whose numbers all differ is cloned too, once for each type and size.

use core::any::type_name;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::driver::Copyable;
use crate::tangent::{Differentiable, Digest, Visitor};

/// The keys of the types and sizes that have passed. A collision only costs another trial.
static TRIED: [AtomicUsize; 61] = [const { AtomicUsize::new(0) }; 61];

/// Panics unless `copy` is a faithful clone of a value with the digest `original`.
#[inline(always)]
pub(super) fn confirm<T: Differentiable + Copyable + ?Sized>(original: Digest, copy: &T) {
    if T::HAS_OWN_TYPE {
        expect::<T>(original == Digest::of(copy));
        let mut coincidences = Coincidences::default();
        copy.visit_numbers(None, &mut coincidences);
        if coincidences.are_possible {
            try_distinct(copy, &coincidences);
        }
    }
}

#[inline(always)]
fn expect<T: ?Sized>(is_faithful: bool) {
    assert!(is_faithful, "#[differentiate] needs `Clone` to copy the numbers in `{}` as they are", type_name::<T>());
}

fn try_distinct<T: Differentiable + Copyable + ?Sized>(value: &T, seen: &Coincidences) {
    let key = (type_name::<T> as fn() -> &'static str as usize).wrapping_mul(67).wrapping_add(seen.count.min(66));
    let slot = &TRIED[key % TRIED.len()];
    if slot.load(Relaxed) != key {
        let mut distinct = value.boxed();
        distinct.visit_numbers_mut(None, &mut Distinct(0));
        let copy = distinct.boxed();
        expect::<T>(Digest::of(&*distinct) == Digest::of(&*copy));
        // The user's program has not made these, so its destructors must not see them.
        if seen.has_destructor {
            core::mem::forget((distinct, copy));
        }
        slot.store(key, Relaxed);
    }
}

#[derive(Default)]
struct Coincidences {
    /// The last few numbers.
    recent: [f64; 5],
    count: usize,
    are_possible: bool,
    has_destructor: bool,
}

impl Visitor for Coincidences {
    #[inline(always)]
    fn number(&mut self, own: f64, _: f64) -> f64 {
        let [a, b, c, d, e] = self.recent;
        let is_usual = (own == 0.0) | (own.abs() == 1.0) | !own.is_finite();
        self.are_possible |= is_usual | (own == a) | (own == b) | (own == c) | (own == d) | (own == e);
        (self.recent, self.count) = ([b, c, d, e, own], self.count + 1);
        own
    }

    fn destructor(&mut self) {
        self.has_destructor = true;
    }
}

/// Gives neighbouring numbers different values, which every precision holds.
struct Distinct(u8);

impl Visitor for Distinct {
    const SKIPS_SHARED: bool = true;

    fn number(&mut self, _: f64, _: f64) -> f64 {
        self.0 = self.0 % 100 + 1;
        (f64::from(self.0) + 128.0) / 512.0
    }
}
