//! Maps, queues, counted pointers, fields through `Deref`, and unchecked indices.

use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_hessian, derivatives_of_f};

#[test]
fn entries_of_a_map() {
    use std::collections::HashMap;

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut totals: HashMap<usize, f64> = HashMap::new();
        for (i, v) in x.iter().enumerate() {
            *totals.entry(i % 2).or_default() += v * v;
        }
        totals.insert(7, x[0] * x[1]);
        if let Some(v) = totals.get_mut(&7) {
            *v *= x[2];
        }
        totals.entry(1).and_modify(|v| *v = v.sin()).or_insert(x[0]);
        let gone = totals.remove(&0).unwrap_or(0.0);
        gone * totals[&7] + totals.get(&1).copied().unwrap_or(1.0) + totals.values().sum::<f64>() * totals.len() as f64
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.4]);
    assert_hessian(hessian_f, grad_f, &[0.6, 1.2, -0.4]);
}

#[test]
fn map_of_vectors() {
    use std::collections::BTreeMap;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut groups = BTreeMap::new();
        for (i, v) in x.iter().enumerate() {
            groups.entry(i % 2).or_insert_with(Vec::new).push(v.exp());
        }
        let mut y = 1.0;
        for (key, members) in &groups {
            y = y * members.iter().sum::<f64>() + *key as f64;
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.4]);
}

#[test]
fn map_by_value() {
    use std::collections::BTreeMap;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let map: BTreeMap<usize, f64> = x.iter().enumerate().map(|(i, v)| (5 - i, v * v)).collect();
        let copy = map.clone();
        let mut y = 0.0;
        for (key, v) in map {
            y = y * v + key as f64;
        }
        y + copy.into_values().map(|v| v.sin()).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.4]);
}

#[test]
fn map_with_names() {
    use std::collections::HashMap;

    #[differentiate]
    fn rate(parameters: &HashMap<String, f64>, t: f64) -> f64 {
        parameters["k"] * t + parameters.get("c").unwrap().powi(2)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut parameters = HashMap::new();
        parameters.insert("k".to_string(), x[0]);
        parameters.insert("c".to_string(), x[1]);
        let literal = HashMap::from([("a", x[0]), ("b", x[1] * x[0])]);
        for v in parameters.values_mut() {
            *v *= x[1];
        }
        rate(&parameters, x[0]) * literal["b"] + if parameters.contains_key("z") { 1.0 } else { literal["a"] }
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn memoised_recursion() {
    use std::collections::HashMap;

    #[differentiate]
    fn paths(i: u32, j: u32, x: &[f64], memo: &mut HashMap<(u32, u32), f64>) -> f64 {
        if i == 0 || j == 0 {
            return 1.0;
        }
        if let Some(&v) = memo.get(&(i, j)) {
            return v;
        }
        let v = x[0] * paths(i - 1, j, x, memo) + x[1] * paths(i, j - 1, x, memo);
        memo.insert((i, j), v);
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        paths(3, 3, x, &mut HashMap::new())
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn map_with_own_keys() {
    use std::collections::HashMap;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Differentiable)]
    enum Species {
        Prey,
        Hunter,
    }

    #[derive(Differentiable)]
    struct Stock {
        size: f64,
        growth: f64,
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut world = HashMap::new();
        world.insert(Species::Prey, Stock { size: x[0], growth: x[1] });
        world.insert(Species::Hunter, Stock { size: x[1], growth: -0.1 });
        for _ in 0..3 {
            let hunters = world[&Species::Hunter].size;
            for (_, stock) in world.iter_mut() {
                stock.size += 0.1 * stock.growth * stock.size * hunters;
            }
        }
        world.get(&Species::Prey).map_or(0.0, |it| it.size)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn ordered_map_interpolates() {
    use std::collections::BTreeMap;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let curve = BTreeMap::from([(1u32, x[0]), (5, x[1]), (9, x[0] * x[1])]);
        let (t0, y0) = curve.range(..=3).next_back().unwrap();
        let (t1, y1) = curve.range(3..).next().unwrap();
        y0 + (y1 - y0) * (3 - t0) as f64 / (t1 - t0) as f64 + curve.last_key_value().unwrap().1.sin()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn constant_map_of_indices() {
    use std::collections::{HashMap, HashSet};

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut places = HashMap::new();
        let mut seen = HashSet::new();
        let mut y = 0.0;
        for (i, v) in x.iter().enumerate() {
            if *v > 0.0 && seen.insert(i) {
                *places.entry(i).or_insert(0) += 1;
                y += v * v;
            }
        }
        let weights: HashMap<&str, f64> = [("a", 2.0), ("b", 3.0)].into_iter().collect();
        for (_, w) in &weights {
            y += w * x[0];
        }
        y * x[places[&0]] * weights["a"]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn moving_window() {
    use std::collections::VecDeque;

    #[derive(Differentiable)]
    struct Window {
        items: VecDeque<f64>,
        size: usize,
    }

    #[differentiate]
    impl Window {
        fn feed(&mut self, v: f64) -> f64 {
            self.items.push_back(v);
            if self.items.len() > self.size {
                self.items.pop_front();
            }
            self.items.iter().sum::<f64>() * self.items[0] + self.items.back().unwrap()
        }
    }

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut window = Window { items: VecDeque::with_capacity(2), size: 2 };
        let mut y = 0.0;
        for v in x {
            y = window.feed(v + 0.1 * y);
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.4, 0.9]);
    assert_hessian(hessian_f, grad_f, &[0.6, 1.2, -0.4, 0.9]);
}

#[test]
fn queue_in_both_directions() {
    use std::collections::VecDeque;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut queue: VecDeque<f64> = x.iter().copied().collect();
        let mut history = VecDeque::from(vec![x[0]; 2]);
        queue.push_front(x[0] * x[1]);
        queue[1] *= x[2];
        for v in queue.iter_mut() {
            *v = v.sin();
        }
        history.extend(x.iter().map(|v| v * v));
        let mut y = 0.0;
        while let Some(v) = queue.pop_back() {
            y = y * v + history.pop_front().unwrap();
        }
        for (i, v) in history.iter().rev().enumerate() {
            y += v * (i + 1) as f64;
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.4]);
}

#[test]
fn breadth_first() {
    use std::collections::VecDeque;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut pending = VecDeque::new();
        pending.push_back((0usize, x[0]));
        let mut y = 0.0;
        while let Some((depth, weight)) = pending.pop_front() {
            y += weight;
            if depth < 3 {
                pending.push_back((depth + 1, weight * x[1]));
                pending.push_back((depth + 1, weight.sin()));
            }
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn counted_tree() {
    use std::rc::Rc;

    #[derive(Differentiable)]
    enum Term {
        Number(f64),
        Product(Rc<Term>, Rc<Term>),
    }

    #[differentiate]
    fn eval(term: &Term) -> f64 {
        match term {
            Term::Number(v) => *v,
            Term::Product(a, b) => eval(a) * eval(b) + 1.0,
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let shared = Rc::new(Term::Product(Rc::new(Term::Number(x[0])), Rc::new(Term::Number(x[1]))));
        eval(&Term::Product(Rc::clone(&shared), shared))
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn counted_slices() {
    use std::sync::Arc;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: Arc<Vec<f64>> = Arc::new(x.to_vec());
        let b: Arc<[f64]> = Arc::from(vec![x[0] * x[1], x[1]]);
        let c = a.clone();
        a[0] * c[1] + b.iter().map(|v| v * v).sum::<f64>() + *Arc::new(x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn fields_through_deref() {
    #[derive(Differentiable)]
    struct Body {
        mass: f64,
        speed: f64,
    }

    #[derive(Differentiable)]
    struct Charged {
        body: Body,
        charge: f64,
    }

    #[differentiate]
    impl std::ops::Deref for Charged {
        type Target = Body;
        fn deref(&self) -> &Self::Target {
            &self.body
        }
    }

    #[differentiate]
    impl std::ops::DerefMut for Charged {
        fn deref_mut(&mut self) -> &mut Self::Target {
            &mut self.body
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut ion = Charged { body: Body { mass: x[0], speed: 1.0 }, charge: x[1] };
        for _ in 0..2 {
            ion.speed += ion.charge * ion.speed / ion.mass;
        }
        ion.mass * ion.speed
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn unchecked_writes() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut y = vec![1.0; 2];
        for i in 0..2 {
            // SAFETY: the indices are in bounds.
            unsafe {
                *y.get_unchecked_mut(i) *= x.get_unchecked(i) * x.get_unchecked(1 - i).sin();
            }
        }
        // SAFETY: it is not empty.
        let first = unsafe { *y.get_unchecked(0) };
        first * y[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn retain_and_range() {
    use std::collections::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut m: HashMap<String, Vec<f64>> = HashMap::new();
        for (i, v) in x.iter().enumerate() {
            m.entry(format!("k{}", i / 2)).or_default().push(v * v);
        }
        let mut t: BTreeMap<u32, f64> = x.iter().enumerate().map(|(i, v)| (i as u32, *v)).collect();
        t.entry(0).and_modify(|v| *v *= x[1]).or_insert(1.0);
        for v in t.values_mut() {
            *v = v.sin();
        }
        t.retain(|k, _| *k < 5);
        let below = t.range(..1).next_back().map(|(_, v)| *v).unwrap_or(0.0);
        let seen: HashSet<usize> = (0..2).collect();
        m["k0"].iter().product::<f64>() + below * t[&1] * seen.len() as f64
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn extend_and_pop() {
    use std::collections::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut m = BTreeMap::new();
        m.extend(x.iter().enumerate().map(|(i, v)| (i, v * v)));
        let c = m.clone();
        let (_, a) = m.pop_first().unwrap();
        let b = x[0];
        a * b * c.into_iter().map(|(k, v)| v + k as f64).product::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn queue_rotates_and_swaps() {
    use std::collections::VecDeque;

    #[differentiate(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut q: VecDeque<f64> = x.iter().copied().collect();
        let mut s = 0.0;
        for k in 0..4 {
            q.rotate_right(k % 3);
            q.swap(0, k % 3);
            q[1] *= q[0];
            q.rotate_left(1);
            s += q[0] * q[2].sin();
        }
        s
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7, 0.2]);
    assert_hessian(hessian_f, grad_f, &[0.3, 0.7, 0.2]);
}

#[test]
fn queue_is_made_contiguous() {
    use std::collections::VecDeque;

    #[derive(Differentiable)]
    struct Fir {
        taps: Vec<f64>,
        line: VecDeque<f64>,
    }

    #[differentiate]
    impl Fir {
        fn push(&mut self, v: f64) -> f64 {
            self.line.push_front(v);
            self.line.truncate(self.taps.len());
            self.line.iter().zip(&self.taps).map(|(a, b)| a * b).sum::<f64>() + self.line.back().copied().unwrap_or(0.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut g = Fir { taps: x[..2].to_vec(), line: VecDeque::from(vec![0.0; 2]) };
        let s: f64 = x.iter().map(|&v| g.push(v).powi(2)).sum();
        g.line.rotate_left(1);
        s * g.line.make_contiguous()[0]
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7, 0.2, 0.9]);
}

#[test]
fn collected_into_an_arc() {
    use std::sync::Arc;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: Arc<[f64]> = x.iter().map(|v| v * v).collect();
        let b = Arc::clone(&a);
        let c: Arc<[f64]> = Arc::from(x.to_vec());
        a[0] * b[1] * c.iter().sum::<f64>()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn partition_copies_references() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (lo, hi): (Vec<f64>, Vec<f64>) = x.iter().partition(|v| **v < 0.5);
        lo.iter().product::<f64>() * hi[0]
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7, 0.1]);
}

#[test]
fn conversions_between_arrays_tuples_and_boxes() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: [f64; 2] = x[..2].try_into().unwrap();
        let b = <[f64; 2]>::try_from(&x[2..]).unwrap();
        let (p, q) = a.into();
        let t: [f64; 2] = (p, q).into();
        let v: Vec<f64> = b.into();
        let bx: Box<[f64]> = x.into();
        t[0] * v[1] * bx[1]
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn an_optional_vector_is_viewed_as_a_slice() {
    #[differentiate]
    fn g(a: Option<&f64>, b: Option<f64>) -> Option<f64> {
        let a = a?;
        Some(b.map_or(*a, |b| b * a))
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = Some(x.to_vec());
        let w = v.as_deref().unwrap_or(&[]);
        g(w.first(), x.get(1).copied()).unwrap_or_default()
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}
