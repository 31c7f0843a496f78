use rlx_ad::differentiate;

#[differentiate(checkpoint)]
fn on_the_function(x: f64) -> f64 {
    x
}

#[differentiate]
fn other_loops_and_options(mut x: f64) -> f64 {
    #[differentiate(simd)]
    for _ in 0..3 {
        x *= x;
    }
    #[differentiate(checkpoint)]
    loop {
        break x;
    }
}

#[differentiate]
fn what_cannot_run_again(mut x: f64, forces: &[f64], rate: impl Fn(f64) -> f64) -> f64 {
    #[differentiate(checkpoint)]
    for force in forces.iter().flat_map(|force| [*force; 2]) {
        x += force;
    }
    #[differentiate(checkpoint)]
    while x < 9.0 {
        if x < 0.0 {
            return x;
        }
        x *= 2.0;
    }
    #[differentiate(checkpoint)]
    for _ in 0..3 {
        x += rate(x);
    }
    x
}

struct Settings {
    step: f64,
}

#[differentiate(wrt(x))]
fn not_clone(mut x: f64, settings: &Settings) -> f64 {
    #[differentiate(checkpoint)]
    for _ in 0..3 {
        x *= settings.step;
    }
    x
}

fn main() {}
