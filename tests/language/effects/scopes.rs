//! Annotated impls of plain traits, whose calls have to show that the trait is in scope.

use rlx_ad::{Differentiable, differentiate};

use super::assert_faithful;
use crate::check::derivatives_of_f;

#[test]
fn every_kind_of_receiver_and_argument() {
    trait Shape<Unit = Self>: Clone {
        type Scalar;
        fn area(&self) -> Self::Scalar;
        fn grow(&mut self, by: Self::Scalar);
        fn join(self, other: &Unit) -> Self;
        fn weigh<W: Copy + Into<u32>>(&self, by: Self::Scalar, weight: W) -> f64;
        fn apply(&self, function: impl Fn(f64) -> f64) -> f64;
    }
    #[derive(Clone, Differentiable)]
    struct Square(f64);
    #[differentiate]
    impl Shape for Square {
        type Scalar = f64;
        fn area(&self) -> f64 {
            self.0 * self.0
        }
        fn grow(&mut self, by: f64) {
            self.0 *= by;
        }
        fn join(self, other: &Square) -> Square {
            Square(self.0.hypot(other.0))
        }
        #[differentiate(wrt(self, by))]
        fn weigh<W: Copy + Into<u32>>(&self, by: f64, weight: W) -> f64 {
            self.0 * by * f64::from(weight.into())
        }
        fn apply(&self, function: impl Fn(f64) -> f64) -> f64 {
            function(self.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut square = Square(x[0]).join(&Square(x[1]));
        square.grow(x[2]);
        square.area() * square.weigh(x[3], 3u8) + square.apply(|side| side * x[4])
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn slices_and_borrowing_types() {
    trait Spread {
        fn spread(&self) -> f64;
        fn halve(&mut self) {}
    }
    #[differentiate]
    impl Spread for [f64] {
        fn spread(&self) -> f64 {
            self[0] * self[1]
        }
        fn halve(&mut self) {
            self[0] *= 0.5;
        }
    }
    #[derive(Differentiable)]
    struct View<'a, T>(&'a [T]);
    #[differentiate]
    impl Spread for View<'_, f64> {
        fn spread(&self) -> f64 {
            self.0[2].sin()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut copy = x.to_vec();
        copy.halve();
        copy.spread() * View(x).spread()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn own_extend_and_from_fn() {
    #[derive(Differentiable)]
    struct Rod(f64);
    #[differentiate]
    impl Rod {
        fn extend(&mut self, times: i32) {
            self.0 = self.0.powi(times);
        }
    }
    #[differentiate]
    fn from_fn(t: f64) -> f64 {
        t.cos()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut rod = Rod(x[0]);
        rod.extend(2);
        from_fn(rod.0) * x[1]
    }

    assert_faithful(&derivatives_of_f!());
}
