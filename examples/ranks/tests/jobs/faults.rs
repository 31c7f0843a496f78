//! What ends a job with a message, in place of a deadlock or a wrong derivative.

use rlx_ad::{Ranks, differentiate};

use crate::ends_with;

#[differentiate(wrt(x), jacobian(reverse))]
fn total(x: &[f64], ranks: &mut Ranks) -> Option<f64> {
    assert!(x[0] < 10.0, "this input is too large");
    if x[0] < -10.0 {
        return None;
    }
    let sum = ranks.sum(x.to_vec())[0];
    if x[0] < 0.0 { None } else { Some(sum) }
}

/// One, and `other` on rank 1.
fn input(ranks: &Ranks, other: f64) -> [f64; 1] {
    [if ranks.rank() == 1 { other } else { 1.0 }]
}

#[test]
fn a_panic_on_one_rank() {
    ends_with("this input is too large", |ranks| _ = grad_total(&input(ranks, 20.0), ranks));
}

#[test]
fn a_failure_on_one_rank() {
    ends_with("others have failed", |ranks| _ = grad_total(&input(ranks, -1.0), ranks));
}

#[test]
fn a_rank_that_returns_before_a_message() {
    ends_with("while another still sends", |ranks| _ = grad_total(&input(ranks, -20.0), ranks));
}

#[test]
fn values_of_different_lengths() {
    ends_with("one has 1 numbers, and another 3", |ranks| _ = grad_total(&vec![1.0; 1 + ranks.rank()], ranks));
}

#[test]
fn a_halo_of_another_length() {
    ends_with("rank 0 has sent 0 numbers for a value that has 1", |ranks| {
        let rank = ranks.rank();
        ranks.exchange(vec![1.0; rank], (rank == 0).then_some(1), (rank == 1).then_some(0));
        ranks.sum(());
    });
}

#[test]
fn a_root_that_does_not_exist() {
    ends_with("there is no rank 3 among 3", |ranks| _ = ranks.broadcast(1.0, 3));
}

#[test]
fn roots_that_differ() {
    ends_with("different calls", |ranks| _ = ranks.broadcast(1.0, ranks.rank()));
}

#[test]
fn a_rank_that_runs_the_plain_function() {
    ends_with("the same generated function", |ranks| match ranks.rank() {
        0 => _ = total(&[1.0], ranks),
        _ => _ = grad_total(&[1.0], ranks),
    });
}

#[test]
fn a_jacobian() {
    ends_with("has no Jacobian", |ranks| _ = jacobian_total(&[1.0], ranks));
}

#[test]
fn results_that_differ() {
    #[differentiate(wrt(x))]
    fn share(x: f64, ranks: &mut Ranks) -> f64 {
        ranks.sum(x) * ranks.rank() as f64
    }

    ends_with("the same result on all ranks, and got 0 and 6", |ranks| _ = grad_share(1.0, ranks));
}

#[test]
fn ranks_that_are_no_argument() {
    #[differentiate]
    fn f(x: f64) -> f64 {
        Ranks::world().sum(x)
    }

    ends_with("as a `&mut` argument", |_| _ = grad_f(1.0));
}
