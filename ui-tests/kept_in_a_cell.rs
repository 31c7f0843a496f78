//! A method with the name of one that only looks, which keeps its argument.

use std::cell::Cell;

use rlx_ad::differentiate;

struct Peak(Cell<f64>);

impl Peak {
    fn max(&self, x: f64) -> f64 {
        self.0.set(self.0.get().max(x));
        self.0.get()
    }
}

#[differentiate(wrt(x))]
fn f(x: f64, peak: &Peak) -> f64 {
    if peak.max(x) > 1.0 { peak.0.get() } else { x }
}

fn main() {}
