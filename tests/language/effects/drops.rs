//! Values are dropped when Rust drops them.

use rlx_ad::differentiate;

use super::{Guard, Lease, assert_faithful, lease, note};
use crate::check::derivatives_of_f;

#[test]
fn in_reverse_order() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = lease(x[0], 1);
        let _g = Guard(2);
        let b = lease(x[1], 3);
        a.value * b.value
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_temporaries_in_a_let() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let s = lease(x[0], 1).worth() + Guard(2).weight() * lease(x[1], 3).worth();
        s * note(4)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_condition() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        if lease(x[0], 1).worth() > 0.0 { x[1] * note(2) } else { 0.0 }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_plain_condition() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        if Guard(1).is_open() { x[1] * note(2) } else { 0.0 }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn before_an_else() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        if let Some(i) = Guard(1).pick() { x[i] } else { x[1] * note(2) }
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn after_a_match() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let s = match Guard(1).pick() {
            Some(i) => x[i],
            None => x[1] * note(2),
        };
        s * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn in_a_while_condition() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut s, mut i) = (0.0, 0);
        while lease(x[i], 1).value < 6.0 {
            s += x[i] * note(2);
            i += 1;
        }
        s
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn at_a_break() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for v in x {
            let a = lease(*v, 1);
            {
                let b = lease(*v, 2);
                if b.value > 4.0 {
                    break;
                }
                s += a.worth();
            }
        }
        s * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn at_a_question_mark() {
    #[differentiate]
    fn early(v: f64) -> Option<f64> {
        let _a = lease(v, 1);
        Some(lease(v, 2).worth() * Guard(3).pick()? as f64)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        early(x[0]).unwrap_or(x[1]) * note(5)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_an_extended_temporary() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let r = &lease(x[0] * Guard(1).weight(), 2);
        r.value * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_an_unbound_part() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, _) = (lease(x[0], 1), lease(x[1], 2));
        a.value * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn after_a_move_into_a_block() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = lease(x[0], 1);
        let s = {
            let b = a;
            b.value
        };
        s * note(2)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_shadowed_variable() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = lease(x[0], 1);
        let a = lease(a.value * x[1], 2);
        a.value * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn at_an_assignment() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = lease(x[0], 1);
        a = lease(a.worth(), 2);
        a.value * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_filtered_items() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| lease(*v, *v as u64)).filter(|a| a.value > 2.5).map(|a| a.worth()).sum()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_items_after_a_break() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for a in [lease(x[0], 1), lease(x[1], 2), lease(x[2], 3)] {
            s += a.worth();
            if a.tag == 2 {
                break;
            }
        }
        s * note(4)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_parameters() {
    #[differentiate]
    fn both(a: Lease, b: Lease) -> f64 {
        let c = lease(a.value, 4);
        c.value * b.value
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        both(lease(x[0], 1), lease(x[1], 2)) * note(3)
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn with_a_lock() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let m = std::sync::Mutex::new(2.0);
        let a = x[0] * *m.lock().unwrap();
        *m.try_lock().unwrap() = 3.0;
        a * x[1] * *m.try_lock().unwrap()
    }

    assert_faithful(&derivatives_of_f!());
}

#[test]
fn of_a_constant_temporary_that_a_block_extends() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = [x[0], x[1]];
        (v[0], v[1]) = (v[1], {
            let guard = &Guard(1);
            x[2] * guard.weight()
        });
        v[0] * v[1] * note(2)
    }

    assert_faithful(&derivatives_of_f!());
}
