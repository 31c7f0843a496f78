//! The rules for `Option` and `Result`, each on a value that is there and on one that is not.

use rlx_ad::differentiate;

use crate::check::gradient_tests;

/// The third has no root.
const AT: &[f64] = &[0.6, 1.2, -0.3];

#[differentiate]
fn root(x: f64) -> Option<f64> {
    if x > 0.0 { Some(x.sqrt()) } else { None }
}

#[differentiate]
fn checked_root(x: f64) -> Result<f64, &'static str> {
    root(x).ok_or("negative")
}

gradient_tests! {
    questions(x) {
        let options = root(x[0]).is_some() && root(x[2]).is_none();
        let results = checked_root(x[0]).is_ok() && checked_root(x[2]).is_err();
        if options && results { x[0] * x[1] } else { 0.0 }
    }

    unwrap_an_option(x) {
        root(x[0]).unwrap() * root(x[1]).expect("positive") + root(x[0]).unwrap_or(x[2]) * root(x[2]).unwrap_or(x[1])
    }

    unwrap_a_result(x) {
        let product = checked_root(x[0]).unwrap() * checked_root(x[1]).expect("positive");
        product + checked_root(x[0]).unwrap_or(x[2]) * checked_root(x[2]).unwrap_or(x[1])
    }

    borrow_an_option(x) {
        let (mut some, mut none) = (root(x[0]), root(x[2]));
        *some.as_mut().unwrap() *= x[1];
        let shared = some.as_ref().copied().unwrap() * none.as_ref().cloned().unwrap_or(x[2]);
        shared + some.as_mut().cloned().unwrap() * none.as_mut().copied().unwrap_or(x[1])
    }

    borrow_a_result(x) {
        let (mut good, mut bad) = (checked_root(x[0]), checked_root(x[2]));
        *good.as_mut().unwrap() *= x[1];
        let shared = good.as_ref().copied().unwrap() * bad.as_ref().cloned().unwrap_or(x[2]);
        shared + good.as_mut().cloned().unwrap() * bad.as_mut().copied().unwrap_or(x[1])
    }

    or(x) {
        let options = root(x[0]).or(root(x[1])).unwrap() * root(x[2]).or(root(x[1])).unwrap();
        let first = checked_root(x[1]).or(checked_root(x[0])).unwrap();
        options + first * checked_root(x[2]).or(checked_root(x[0])).unwrap().sin()
    }

    ok(x) {
        checked_root(x[0]).ok().unwrap() * checked_root(x[2]).ok().unwrap_or(x[1])
    }

    zip(x) {
        let (a, b) = root(x[0]).zip(root(x[1])).unwrap();
        let (c, d) = root(x[0]).zip(root(x[2])).unwrap_or((x[2], x[1]));
        a * b.sin() + c * d
    }

    take_and_replace(x) {
        let mut slot = root(x[0]);
        let taken = slot.take().unwrap();
        let nothing = slot.replace(x[1] * taken).unwrap_or(x[2]);
        let replaced = slot.replace(x[2]).unwrap();
        nothing * replaced + slot.unwrap().sin()
    }

    map(x) {
        let option = root(x[0]).map(|r| r * x[1]).unwrap() * root(x[2]).map(|r| r * x[1]).unwrap_or(x[0]);
        option + checked_root(x[1]).map(|r| r * x[2]).unwrap() * checked_root(x[2]).map(|r| r * r).unwrap_or(x[1])
    }

    closures_on_either_side(x) {
        let chained = root(x[0]).and_then(|r| root(r * x[1])).filter(|r| *r > 0.1).map_or(x[2], |r| r * r);
        let recovered = root(x[2]).or_else(|| root(x[1])).unwrap_or_else(|| x[0] * x[0]);
        chained * recovered + root(x[2]).map_or_else(|| x[0] * x[2], |r| r * r) + root(x[2]).unwrap_or_default()
    }
}

#[test]
fn an_error_may_report_an_input() {
    #[derive(Debug, PartialEq)]
    struct OutOfRange {
        value: f64,
    }

    #[differentiate]
    fn lookup(table: &[f64], at: f64) -> Result<f64, OutOfRange> {
        let entry = table.get(at as usize).ok_or(OutOfRange { value: at })?;
        Ok(entry * at)
    }

    assert_eq!(grad_lookup(&[2.0, 3.0], 1.5), Ok((vec![0.0, 1.5], 3.0)));
    assert_eq!(grad_lookup(&[2.0, 3.0], 2.5), Err(OutOfRange { value: 2.5 }));
}

#[test]
fn an_error_without_reals_can_be_taken_out() {
    #[differentiate]
    fn sqrt_of(x: f64) -> Result<f64, String> {
        if x < 0.0 { Err("negative".to_owned()) } else { Ok(x.sqrt()) }
    }

    #[differentiate]
    fn penalty(x: f64) -> f64 {
        let letters = sqrt_of(x).unwrap_err().len() + sqrt_of(x).err().map_or(0, |message| message.len());
        letters as f64 * x
    }

    assert_eq!(grad_penalty(-1.0), 16.0);
}
