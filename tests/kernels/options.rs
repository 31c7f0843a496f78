//! `Option`, `Result` and `Ordering`, and the patterns and operators that go with them.

use std::cmp::Ordering;

use rlx_ad::differentiate;

#[differentiate]
fn root(x: f64) -> Option<f64> {
    (x > 0.0).then(|| x.sqrt())
}

#[derive(Debug)]
enum Trouble {
    Negative,
}

#[differentiate]
fn logarithm(x: f64) -> Result<f64, Trouble> {
    if x <= 0.0 {
        return Err(Trouble::Negative);
    }
    Ok(x.ln())
}

#[differentiate]
fn both(a: f64, b: f64) -> Result<f64, Trouble> {
    Ok(logarithm(a)? * root(b).ok_or(Trouble::Negative)?)
}

program!(
    a_failure_leaks_no_nan | a,
    b,
    w | { both(a, b).unwrap_or(w[0] * a) + root(a * b).map(|x| x * w[1]).and_then(root).unwrap_or_else(|| b * b) }
);

program!(
    refutable_patterns | a,
    b,
    w | {
        let Some(first) = root(a + 1.5) else { return b * w[0] };
        if let Ok(second) = logarithm(b)
            && second < 0.3
        {
            return first * second;
        }
        let (mut x, mut total) = (b + 2.1, first);
        while let Some(next) = root(x - 0.4) {
            total += next * w[2];
            x = 0.6 * next;
        }
        match (root(a), logarithm(-b)) {
            (Some(x), Ok(y)) | (None, Ok(x @ y)) => total * x * y,
            (Some(x), Err(_)) if matches!(w, [first, .., last] if first + last > x) => total + x,
            _ => total.sin(),
        }
    }
);

program!(
    an_option_that_a_loop_fills | a,
    b,
    w | {
        let mut nearest: Option<(f64, usize)> = None;
        for (at, weight) in w.iter().enumerate().take((b * 3.0 + 4.0) as usize) {
            let distance = (weight - a).powi(2);
            if nearest.is_none_or(|(least, _)| distance < least) {
                nearest = Some((distance, at));
            }
        }
        if let Some((distance, _)) = &mut nearest {
            *distance *= b;
        }
        nearest.take().map_or(a, |(distance, at)| distance * w[at]) + nearest.map_or(b, |_| 0.0)
    }
);

program!(
    elements_that_may_be_missing | a,
    b,
    w | {
        let (front, back) = w.split_at((a + 2.0) as usize);
        let picked = w.get((b.abs() * 9.0) as usize).copied().unwrap_or(a);
        let [_, middle @ .., last] = back else { return 0.0 };
        picked * front.last().map_or(b, |x| x * a) + middle.first().expect("there are five") * last
    }
);

program!(
    orders | a,
    b,
    w | {
        let scale = match a.partial_cmp(&b) {
            Some(Ordering::Less) => w[0],
            Some(Ordering::Equal | Ordering::Greater) => w[1] * b,
            None => unreachable!(),
        };
        let least = w.iter().map(|x| (x * a).cos()).min_by(|x, y| x.total_cmp(y)).unwrap();
        let most = w.iter().enumerate().max_by_key(|(at, _)| (at * 5 + (b + 2.0) as usize) % 7).unwrap().1;
        if (-0.5..0.5).contains(&a) { scale * least } else { scale * most + a }
    }
);

kernel!([batch]
fn unwraps(x: f64) -> f64 {
    root(x).unwrap()
});

#[test]
#[should_panic(expected = "a `None` or an `Err` was unwrapped in `unwraps`, for item 1")]
fn unwrapping_a_none_stops_the_batch() {
    batch_unwraps(&[4.0, -1.0]);
}

kernel!([batch]
fn side(x: f64, y: f64) -> f64 {
    match x.total_cmp(&y) {
        Ordering::Less => -1.0,
        Ordering::Equal => 0.0,
        Ordering::Greater => 1.0,
    }
});

#[test]
fn the_total_order_has_both_zeros_and_both_nans() {
    let all = [-f64::NAN, f64::NEG_INFINITY, -1.0, -0.0, 0.0, 2.0, f64::INFINITY, f64::NAN];
    let (x, y): (Vec<f64>, Vec<f64>) = all.iter().flat_map(|&x| all.map(|y| (x, y))).unzip();
    let expected: Vec<f64> = x.iter().zip(&y).map(|(&x, &y)| side(x, y)).collect();
    assert_eq!(batch_side(&x, &y), expected);
}
