//! Iterators and closures, which a kernel gets from the same lowering as a scalar function.

use rlx_ad::{Differentiable, differentiate};

program!(
    adaptors_that_drop_items | a,
    b,
    w | {
        let above: f64 = w.iter().filter(|x| **x > a).map(|x| (x - a).sqrt()).sum();
        let early: f64 = w.iter().skip_while(|x| **x < b).take_while(|x| **x > a - 2.0).product();
        let roots = w.iter().filter_map(|x| (x * b > 0.0).then(|| (x * b).ln())).fold(a, |sum, x| sum + x.sin());
        above * early + roots
    }
);

program!(
    adaptors_that_join_and_nest | a,
    b,
    w | {
        let own = [a, b];
        let joined: f64 = own.iter().chain(w).zip(1..).map(|(x, i)| x / f64::from(i)).sum();
        let nested: f64 = w.chunks(4).flat_map(|row| row.iter().rev().enumerate()).map(|(i, x)| x * own[i % 2]).sum();
        let decayed = w.iter().scan(a, |level, x| {
            *level = 0.5 * *level + x * b;
            Some(level.sin())
        });
        joined + nested * decayed.sum::<f64>()
    }
);

program!(
    searches | a,
    b,
    w | {
        let found = w.iter().position(|x| *x > a).map_or(b, |at| w[at] * a);
        let count = w.iter().filter(|x| x.abs() < b).count() as f64;
        let mut rest = w.iter();
        let head = rest.next().unwrap() * rest.next().unwrap();
        let largest = rest.map(|x| (x + b).sin()).reduce(f64::max).unwrap();
        let is_inside = w.iter().any(|x| *x < a) && !w.iter().all(|x| *x < a);
        if is_inside { found * count + head } else { largest * w.iter().last().unwrap() }
    }
);

program!(
    a_map_that_changes_a_variable | a,
    b,
    w | {
        let mut level = a;
        let rows = 2..w.len();
        let terms = rows.map(|i| {
            level = (level + w[i]).tanh();
            level * b
        });
        terms.skip(2).step_by(2).sum::<f64>() + level
    }
);

#[derive(Clone, Copy, Differentiable)]
struct Tally {
    terms: [f64; 3],
    calls: u32,
}

#[differentiate]
impl Tally {
    fn next_slot(&mut self) -> usize {
        self.calls += 1;
        self.calls as usize % 3
    }
}

#[differentiate]
fn for_three(mut visit: impl FnMut(usize)) {
    (0..3).for_each(&mut visit);
}

#[differentiate]
fn at_half(function: impl Fn(f64) -> f64, x: f64) -> f64 {
    function(0.5 * x)
}

#[differentiate]
fn cubed(x: f64) -> f64 {
    x * x * x
}

program!(
    closures_that_change_what_they_capture | a,
    b,
    w | {
        let mut tally = Tally { terms: [a; 3], calls: (b + 2.0) as u32 };
        for_three(|i| {
            let slot = tally.next_slot();
            tally.terms[slot] *= w[i] + b * i as f64;
        });
        let [first, second, _] = tally.terms;
        tally.terms.fill(b);
        tally.terms[1..].copy_from_slice(&w[..2]);
        let old = std::mem::replace(&mut tally.terms[0], at_half(cubed, first));
        tally.terms.iter().copied().map(cubed).sum::<f64>() + at_half(f64::sin, second) * old
    }
);

program!(
    a_pattern_on_a_slice_copies_its_elements | a,
    b,
    w | {
        let mut tally = Tally { terms: [a, b, w[0]], calls: 0 };
        let [first, second] = tally.terms[..2] else { return 0.0 };
        tally.terms[0] = w[1];
        first * second + tally.terms[0]
    }
);
