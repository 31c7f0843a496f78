//! Calls that reach a plain trait, while an annotated impl of another one is out of scope.

#![allow(unused)]

mod shapes {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Copy, Differentiable)]
    pub struct Disc(pub f64);

    pub trait Area {
        fn size(&self) -> f64;
        fn grow(&mut self, by: f64);
        fn into_size<T: Copy>(self, tag: T) -> f64;
        fn measure(&self, by: impl Fn(f64) -> f64) -> f64;
    }

    #[differentiate]
    impl Area for Disc {
        fn size(&self) -> f64 {
            self.0 * self.0
        }
        fn grow(&mut self, by: f64) {
            self.0 *= by;
        }
        fn measure(&self, by: impl Fn(f64) -> f64) -> f64 {
            by(self.0 * self.0)
        }
        #[differentiate(wrt(self))]
        fn into_size<T: Copy>(self, tag: T) -> f64 {
            self.0 * self.0
        }
    }
}

use rlx_ad::differentiate;
use shapes::Disc;

trait Radius {
    fn size(&self) -> f64;
    fn grow(&mut self, by: f64);
    fn into_size(self, tag: ()) -> f64;
    fn measure(&self, by: impl Fn(f64) -> f64) -> f64;
}

impl Radius for Disc {
    fn size(&self) -> f64 {
        self.0
    }
    fn grow(&mut self, by: f64) {
        self.0 += by;
    }
    fn measure(&self, by: impl Fn(f64) -> f64) -> f64 {
        by(self.0)
    }
    fn into_size(self, tag: ()) -> f64 {
        self.0
    }
}

#[differentiate]
fn shared(x: f64) -> f64 {
    Disc(x).size()
}

#[differentiate]
fn mutable(x: f64) -> f64 {
    let mut disc = Disc(x);
    disc.grow(x);
    disc.0
}

#[differentiate]
fn generic(x: f64) -> f64 {
    Disc(x).into_size(())
}

#[differentiate]
fn with_a_closure(x: f64) -> f64 {
    Disc(x).measure(|size| size * x)
}

fn main() {}
