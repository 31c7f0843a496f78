//! Patterns and paths that the 2024 edition forbids, or reads in another way than that of 2015.

extern crate rlx_ad;

mod model {
    use rlx_ad::differentiate;

    #[differentiate]
    fn square(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    pub fn loss(x: &[f64]) -> f64 {
        let (first, pairs) = (Some(x[0]), vec![(x[0], x[1])]);
        let mut total = match &first {
            Some(ref first) => square(*first),
            None => 0.0,
        };
        for (mut product, factor) in &pairs {
            product *= factor;
            total += product;
        }
        total + x.iter().enumerate().filter(|(_, &x)| x > 2.5).map(|(_, x)| x).sum::<f64>()
    }
}

fn main() {
    assert_eq!(model::grad_loss(&[2.0, 3.0]), [7.0, 3.0]);
}
