//! Writes that no derivative could follow.

#![allow(unused)]

mod plain_get_writes_an_argument {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    impl Tank {
        fn get(&self, to: &mut f64) -> bool {
            *to = self.level;
            true
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (t, mut out) = (Tank { level: x[0] }, 0.0);
        if t.get(&mut out) { out * x[1] } else { 0.0 }
    }
}

mod plain_max_stores_its_argument {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Clone, Differentiable)]
    struct Tank {
        level: f64,
    }
    impl Tank {
        fn max(&mut self, v: f64) -> bool {
            self.level = v;
            true
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = Tank { level: 0.0 };
        if t.max(x[0]) { t.level * x[1] } else { 0.0 }
    }
}

mod index_mut_scales {
    use rlx_ad::{Differentiable, differentiate};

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
            &self.v[i]
        }
    }
    #[differentiate]
    impl std::ops::IndexMut<usize> for Row {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            self.scale *= self.scale;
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
}

mod plain_index_mut_scales {
    use rlx_ad::{Differentiable, differentiate};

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
            &self.v[i]
        }
    }
    impl std::ops::IndexMut<usize> for Row {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            self.scale *= self.scale;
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
}

mod into_a_skipped_field {
    use rlx_ad::{Differentiable, differentiate};

    #[derive(Differentiable)]
    struct P {
        a: f64,
        #[differentiable(skip)]
        b: f64,
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = P { a: x[0], b: 1.0 };
        p.b += x[1];
        p.a * p.b
    }
}

fn main() {}
