use rlx_ad::differentiate;

#[differentiate(batch)]
fn allocates(x: f64) -> f64 {
    vec![x; 3][1]
}

#[differentiate(batch)]
fn collects(x: f64, weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight * x).collect::<Vec<f64>>()[0]
}

#[differentiate(batch)]
fn fails(x: f64) -> Option<f64> {
    Some(x)
}

#[differentiate(batch)]
fn narrows(x: f64, n: u32) -> f64 {
    x * f64::from(n as u8)
}

#[differentiate(batch)]
fn writes(x: f64, out: &mut f64) {
    *out = x;
}

#[differentiate(batch)]
fn shares_everything(x: &f64) -> f64 {
    x * x
}

#[differentiate(batch(x, y))]
fn ragged(x: &[f64]) -> f64 {
    x[0]
}

fn main() {}
