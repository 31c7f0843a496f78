//! Macros and modules of one's own with the names of std's.

#![allow(unused)]

mod own_format {
    use rlx_ad::differentiate;

    macro_rules! format {
        ($f:literal, $a:expr) => {
            $a * $a
        };
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = format!("", x[0]);
        a * x[1]
    }
}

mod own_info_stores {
    use rlx_ad::differentiate;

    macro_rules! info {
        ($f:literal, $to:expr, $a:expr) => {
            $to = $a
        };
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut last = 0.0;
        info!("", last, x[0]);
        last * x[1]
    }
}

mod own_iter_module {
    use rlx_ad::differentiate;

    mod iter {
        pub fn once(v: f64) -> std::array::IntoIter<f64, 2> {
            [v, v].into_iter()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        iter::once(x[0]).map(|v| v * v).sum()
    }
}

mod own_vec_macro {
    use rlx_ad::differentiate;

    macro_rules! vec {
        ($a:expr, $b:expr) => {
            Vec::from([$b, $a])
        };
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v: Vec<f64> = vec![x[0], x[1]];
        v[0]
    }
}

fn main() {}
