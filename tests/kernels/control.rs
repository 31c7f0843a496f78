//! Branches, loops and jumps that differ from item to item.

program!(
    the_other_side_of_a_branch_leaks_no_nan | a,
    b,
    w | {
        let root = if a > 0.0 { a.sqrt() * w[0] } else { (-a).ln() * w[1] };
        if b > 0.0 && b.ln() < 0.5 || root > 1.0 { root * b } else { root.sin() * w[2] }
    }
);

program!(
    early_returns | a,
    b,
    w | {
        if a < -1.0 {
            return b * w[0];
        }
        let mut y = (a + 1.0).sqrt();
        if b < 0.0 {
            y *= w[1];
            if y > 0.1 {
                return y.ln();
            }
        }
        y * b.exp()
    }
);

program!(
    a_loop_that_runs_until_it_converges | a,
    b,
    w | {
        let (target, mut x) = (a * a + b.exp() + w[0].abs(), 1.0);
        while (x * x - target) * (x * x - target) > 1e-18 {
            x = 0.5 * (x + target / x);
        }
        x
    }
);

program!(
    finished_items_leak_no_nan | a,
    b,
    w | {
        let (mut x, mut total) = (a + 3.0, 0.0);
        while x > 0.0 {
            total += x.ln() * w[1];
            x -= 0.7 + b * b;
        }
        total
    }
);

program!(
    nested_loops_with_labels | a,
    b,
    w | {
        let mut total = a;
        'rows: for i in 0..w.len() {
            for j in 0..=i {
                if (total + b).sin() > 0.9 {
                    continue 'rows;
                } else if total > 2.5 {
                    break 'rows;
                }
                total += 0.2 * (w[j] * total).cos() * w[i];
            }
            total *= 0.9;
        }
        total
    }
);

program!(
    a_return_from_two_loops | a,
    b,
    w | {
        let mut x = a;
        for weight in w {
            let mut round = 0;
            let step = loop {
                round += 1;
                x = (x * weight + b).sin();
                if x > 0.95 {
                    return x * a;
                } else if round as f64 > 2.0 + a {
                    break x * 0.5;
                }
            };
            x += step;
        }
        x
    }
);

program!(
    values_that_trade_places | a,
    b,
    w | {
        let (mut x, mut y) = (a, b);
        for i in 0..(a.abs() * 4.0) as usize {
            (x, y) = (y, (x * w[i]).tanh() + y);
            if i % 3 == 1 {
                std::mem::swap(&mut x, &mut y);
            }
        }
        x - 2.0 * y
    }
);

program!(
    matches_and_labelled_blocks | a,
    b,
    w | {
        let scale = 'found: {
            if b > 1.0 {
                break 'found w[3];
            }
            b * b
        };
        let late;
        match ((a * 3.0) as i32, b > 0.0) {
            (0, true) => late = a,
            (-2..=-1 | 4, _) => late = a * b,
            (n, false) if n > 2 => late = f64::from(n) * w[0] * a,
            _ => late = b.cos(),
        }
        late * scale
    }
);

program!(
    iterator_chains | a,
    b,
    w | {
        let weighted: f64 = w.iter().enumerate().map(|(i, x)| x * (a * i as f64).sin()).sum();
        let pairs = w.windows(2).rev().step_by(2).fold(b, |total, pair| total * 0.5 + pair[0] * pair[1]);
        let product: f64 = w[1..4].iter().zip(w.iter().skip(5)).map(|(&x, y)| x + y * b).product();
        let largest = w.iter().take((a + 3.0) as usize).copied().fold(a, f64::max);
        let mut chunks = 0.0;
        w.chunks_exact(4).for_each(|chunk| chunks += chunk[3] * a);
        weighted + pairs + product + largest + chunks
    }
);

program!(
    integer_arithmetic | a,
    b,
    w | {
        let (n, m) = ((a * 50.0) as i32, (b * 1000.0).abs() as u32);
        let mixed = (m.wrapping_mul(2_654_435_761).rotate_left(7) ^ (m << 3)) % 9;
        let signed = n.rem_euclid(7) + n.div_euclid(-5) * n.signum() - n.pow(m % 3) / 3 + (n >> 2).abs().clamp(1, 9);
        let wide = (u64::from(m) * 5_000_000_000) >> 33;
        w[mixed as usize] * a * f64::from(signed) + b * wide as f64
    }
);

program!(
    a_long_loop | a,
    b,
    w | {
        let mut x = a;
        for step in 0..1500 {
            x += 0.001 * (b - x * x * x + w[step % 9]);
        }
        x
    }
);
