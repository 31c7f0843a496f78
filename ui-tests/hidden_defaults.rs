//! Inherent methods that hide a trait's.

#![allow(unused)]

mod generic_default_is_hidden {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    impl Tank {
        fn cost<T: num_traits::Float>(&self, v: T) -> T {
            v * v * v
        }
    }
    #[differentiate]
    trait Costly {
        fn cost<T: num_traits::Float>(&self, v: T) -> T {
            v * v
        }
    }
    #[differentiate]
    impl Costly for Tank {}

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Tank { level: x[0] }.cost(x[1])
    }
}

mod inherent_clone {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    impl Tank {
        fn clone(&self) -> Tank {
            Tank { level: self.level * self.level }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Tank { level: x[0] }.clone().level
    }
}

fn main() {}
