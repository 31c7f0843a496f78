use rlx_ad::differentiate;

fn plain(n: usize) -> usize {
    n + 1
}

#[differentiate]
fn prints(x: f64) -> f64 {
    println!("{x}");
    x
}

#[differentiate]
fn recurses(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { recurses(x * x, n - 1) }
}

#[differentiate(slopes(x = 1.0))]
fn rounded(x: f64) -> f64 {
    x.round()
}

#[differentiate(batch)]
fn calls(x: f64, n: u32) -> f64 {
    let x = rounded(x) + rlx_ad::special::ln_gamma(x);
    prints(x) + recurses(x, n) + plain(1) as f64 + f64::from(n.count_ones())
}

fn main() {
    batch_calls(&[1.0], &[2]);
}
