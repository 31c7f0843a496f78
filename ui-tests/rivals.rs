//! Methods that Rust prefers to the one that has a derivative.

#![allow(unused)]

mod abs_on_a_reference {
    use rlx_ad::differentiate;

    trait Soft {
        fn abs(self) -> f64;
    }
    impl Soft for &f64 {
        fn abs(self) -> f64 {
            self.hypot(1.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| v.abs()).sum()
    }
}

mod by_value_trait_on_a_vector {
    use rlx_ad::differentiate;

    trait Mean {
        fn first(self) -> Option<f64>;
    }
    impl Mean for Vec<f64> {
        fn first(self) -> Option<f64> {
            Some(self[1])
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = x.to_vec();
        v.first().unwrap() * x[1]
    }
}

mod iter_of_a_vector {
    use rlx_ad::differentiate;

    trait Tail {
        fn iter(&self) -> std::slice::Iter<'_, f64>;
    }
    impl Tail for Vec<f64> {
        fn iter(&self) -> std::slice::Iter<'_, f64> {
            self[1..].iter()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = x.to_vec();
        v.iter().map(|e| e * e).sum()
    }
}

mod len_of_an_array {
    use rlx_ad::differentiate;

    trait Length {
        fn len(&self) -> f64;
    }
    impl Length for [f64; 2] {
        fn len(&self) -> f64 {
            self[0].hypot(self[1])
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = [x[0], x[1]];
        v.len() * x[2]
    }
}

mod own_add_beside_the_operator {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl std::ops::Add for Tank {
        type Output = Tank;
        fn add(self, o: Tank) -> Tank {
            Tank { level: self.level + o.level }
        }
    }
    trait Mix {
        fn add(self, o: Tank) -> Tank;
    }
    impl Mix for Tank {
        fn add(self, o: Tank) -> Tank {
            Tank { level: self.level * o.level * 3.0 }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let t = Tank { level: x[0] };
        t.clone().add(t).level
    }
}

mod shared_trait_hides_a_mutating_method {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn square(&mut self) {
            self.level *= self.level;
        }
    }
    trait Idle {
        fn square(&self) {}
    }
    impl Idle for Tank {}

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: x[0] };
        t.square();
        t.level
    }
}

mod sort_of_a_vector {
    use rlx_ad::differentiate;

    trait Keep {
        fn sort_by(&mut self, _: impl Fn(&f64, &f64) -> std::cmp::Ordering) {}
    }
    impl Keep for Vec<f64> {}

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        v.sort_by(|a, b| a.total_cmp(b));
        v[0]
    }
}

mod trait_imported_in_a_block {
    use rlx_ad::differentiate;

    mod shifted {
        pub trait Shifted {
            fn sqrt(self) -> f64;
        }
        impl Shifted for &f64 {
            fn sqrt(self) -> f64 {
                f64::sqrt(1.0 + *self)
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = &x[0];
        {
            use shifted::Shifted;
            v.sqrt()
        }
    }
}

mod trait_on_a_box {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    #[differentiate]
    impl Tank {
        fn size(&self) -> f64 {
            self.level
        }
    }
    trait Boxed {
        fn size(&self) -> f64;
    }
    impl Boxed for Box<Tank> {
        fn size(&self) -> f64 {
            self.level * self.level
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let t = Box::new(Tank { level: x[0] });
        t.size()
    }
}

fn main() {}
