//! Effects and namesakes that only a check at run time can find.

use rlx_ad::{Differentiable, differentiate};

use super::note;

#[test]
#[should_panic(expected = "needs `Clone` to copy the numbers")]
fn clone_resets_inside_a_vector() {
    #[derive(Differentiable)]
    struct Pair(f64, f64);
    impl Clone for Pair {
        fn clone(&self) -> Pair {
            Pair(self.0, 1.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = vec![Pair(x[0], x[1]); 2];
        v[0].0 * v[0].1
    }

    grad_f(&[2.0, 1.0]);
}

#[test]
#[should_panic(expected = "needs `Clone` to copy the numbers")]
fn clone_swaps_equal_numbers() {
    #[derive(Differentiable)]
    struct Pair(f64, f64);
    impl Clone for Pair {
        fn clone(&self) -> Pair {
            Pair(self.1, self.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p = Pair(x[0], x[1]).clone();
        p.0 * p.0 + p.1
    }

    grad_f(&[2.0, 2.0]);
}

#[test]
#[should_panic(expected = "cannot follow what the `Drop` of")]
fn drops_store_in_a_cell() {
    #[derive(Differentiable)]
    struct Store<'a> {
        value: f64,
        #[differentiable(skip)]
        out: &'a std::cell::Cell<f64>,
    }
    impl Drop for Store<'_> {
        fn drop(&mut self) {
            self.out.set(self.value)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let out = std::cell::Cell::new(0.0);
        {
            let _s = Store { value: x[0], out: &out };
        }
        out.get() * x[1]
    }

    grad_f(&[2.0, 3.0, 5.0, 7.0, 1.5]);
}

#[test]
#[should_panic(expected = "runs the `Index` of")]
fn index_counts() {
    #[derive(Differentiable)]
    struct Row {
        v: Vec<f64>,
        scale: f64,
        writes: usize,
        #[differentiable(skip)]
        reads: std::cell::Cell<u32>,
    }
    #[differentiate]
    impl std::ops::Index<usize> for Row {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            self.reads.set(self.reads.get() + 1);
            &self.v[i]
        }
    }
    #[differentiate]
    impl std::ops::IndexMut<usize> for Row {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            &mut self.v[i]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut r = Row { v: x.to_vec(), scale: x[0], writes: 0, reads: Default::default() };
        r[0] = x[1] * r[2];
        r[1] *= x[3];
        r[0] * r[1] * r.scale * (1 + r.writes) as f64 * (1 + r.reads.get()) as f64
    }

    grad_f(&[2.0, 3.0, 5.0, 7.0, 1.5]);
}

#[test]
#[should_panic(expected = "through the payload of an `Err`")]
fn error_payload_in_a_tuple() {
    #[differentiate]
    fn check(v: f64) -> Result<usize, f64> {
        Err(v * v)
    }
    fn read(r: &(Result<usize, f64>, i32)) -> f64 {
        r.0.unwrap_err()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] + read(&(check(x[1]), 1))
    }

    grad_f(&[2.0, 3.0, 5.0, 7.0, 1.5]);
}

#[test]
#[should_panic(expected = "has no derivative and hides")]
fn own_from_fn() {
    fn from_fn(g: impl Fn(usize) -> f64) -> [f64; 2] {
        [g(1), g(0)]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: [f64; 2] = from_fn(|i| x[i]);
        a[0] * 2.0 + a[1]
    }

    grad_f(&[2.0, 3.0, 5.0, 7.0, 1.5]);
}

#[test]
#[should_panic(expected = "has no derivative and hides")]
fn trait_path_beside_an_inherent_method() {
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
    trait Cubic {
        fn size(&self) -> f64;
    }
    impl Cubic for Tank {
        fn size(&self) -> f64 {
            self.level.powi(3)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let t = Tank { level: x[0] };
        <Tank as Cubic>::size(&t)
    }

    grad_f(&[2.0, 3.0, 5.0, 7.0, 1.5]);
}

#[test]
#[should_panic(expected = "takes `ln` for the usual function")]
fn scalar_trait_with_another_meaning() {
    trait Scalar: Copy + std::ops::Mul<Output = Self> {
        fn ln(self) -> Self;
    }
    #[differentiate]
    fn g<T: Scalar>(v: T) -> T {
        v.ln() * v
    }
    impl Scalar for f64 {
        fn ln(self) -> f64 {
            f64::ln_1p(self)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0])
    }

    grad_f(&[2.0, 3.0, 5.0, 7.0, 1.5]);
}

#[test]
#[should_panic(expected = "needs the function of an inner derivative to do the same")]
fn noise_at_a_flat_inner_gradient() {
    #[differentiate(hessian)]
    fn well(q: f64) -> f64 {
        q * q * note(1)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        grad_well(x[0]) * x[1]
    }

    grad_f(&[0.0, 3.0]);
}

#[test]
#[should_panic(expected = "needs a checkpointed loop to do the same")]
fn noise_behind_an_rc() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = std::rc::Rc::new(std::cell::Cell::new(1.0));
        let mut price = 1.0;
        #[differentiate(checkpoint)]
        for step in 0..40 {
            price += 0.05 * (x[0] - price) + if step > 20 { x[1] * n.replace(n.get() * 1.1) } else { 0.0 };
        }
        price
    }

    grad_f(&[0.5, 0.0]);
}

#[test]
#[should_panic(expected = "needs a checkpointed loop to do the same")]
fn noise_in_a_callee_of_a_checkpointed_loop() {
    #[differentiate]
    fn shock(v: f64) -> f64 {
        v * note(1)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut price = 1.0;
        #[differentiate(checkpoint)]
        for step in 0..40 {
            price += 0.05 * (x[0] - price) + if step > 20 { shock(x[1]) } else { 0.0 };
        }
        price
    }

    grad_f(&[0.5, 0.0]);
}
