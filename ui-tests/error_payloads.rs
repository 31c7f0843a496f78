//! A derivative in the payload of an `Err`.

use rlx_ad::differentiate;

#[differentiate]
fn failing(v: f64) -> Result<usize, f64> {
    Err(v * v)
}

#[differentiate]
fn matched(x: f64) -> f64 {
    match failing(x) {
        Ok(_) => 0.0,
        Err(v) => v * x,
    }
}

#[differentiate]
fn unwrapped(x: f64) -> f64 {
    let result: Result<f64, f64> = Err(x);
    result.unwrap_err() * x
}

#[differentiate]
fn changed_in_a_closure(x: Option<f64>, k: f64) -> f64 {
    let mut penalty = 1.0;
    let v = x.ok_or_else(|| penalty *= k).unwrap_or(0.0);
    v + penalty
}

#[differentiate]
fn stored_by_a_closure(x: f64) -> f64 {
    let mut stored = 0.0;
    let _ = failing(x).map_err(|v| stored = v);
    stored
}

#[differentiate]
fn given(x: f64) -> f64 {
    let result = None::<usize>.ok_or(x);
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn made(x: f64) -> f64 {
    let result = Some(1).ok_or_else(|| x);
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn scaled(x: f64) -> f64 {
    let result = Err::<f64, f64>(1.0).map_err(|v| v * x);
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn beside_an_integer(x: f64) -> f64 {
    let result = if x < 0.0 { Ok(1) } else { Err(x) };
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn passed_on(x: f64) -> f64 {
    let result = (|| -> Result<f64, f64> { Ok(failing(x)? as f64) })();
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn chained(x: f64) -> f64 {
    let result = failing(x).and_then(|_| Ok(1.0));
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn mapped(x: f64) -> f64 {
    let result = failing(x).map(|_| true);
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn folded(x: f64) -> f64 {
    let result = (0..2).try_fold(0, |_, _| failing(x));
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn collected(x: f64) -> f64 {
    let result = (0..2).map(|_| failing(x)).collect::<Result<Vec<_>, _>>();
    if let Err(v) = result { v } else { 0.0 }
}

#[differentiate]
fn taken_out(x: f64) -> f64 {
    failing(x).err().unwrap_or(0.0)
}

fn main() {}
