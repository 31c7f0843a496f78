//! The graph algorithms on random patterns, against their definitions.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use super::{Compression, Lu, Pattern, Plan, Products, Sets};
use crate::scalar::{Graph, scramble};

/// Numbers below the bound that each call is given.
fn draws(seed: u64) -> impl FnMut(usize) -> usize {
    let mut state = seed << 32;
    move |bound| {
        state += 1;
        (scramble(state) % bound as u64) as usize
    }
}

fn pattern(lines: usize, width: usize, mut has: impl FnMut(usize, usize) -> bool) -> Pattern {
    let mut pattern = Pattern::empty(0, width);
    for line in 0..lines {
        pattern.indices.extend((0..width).filter(|&index| has(line, index)));
        pattern.end_line();
    }
    pattern
}

fn grid(side: usize) -> Pattern {
    pattern(side * side, side * side, |a, b| (a / side).abs_diff(b / side) + (a % side).abs_diff(b % side) <= 1)
}

/// Writes what the plan reads of the products with the `entries`, which are a position, a seeded line and a value.
fn recover(products: &Products, entries: &[(usize, usize, f64)], len: usize, values: &mut [f64]) {
    for position in (0..len).filter(|_| products.seeds.count != 0) {
        for read in products.reads(position) {
            let terms = entries.iter().filter(|it| it.0 == position && products.seeds.colours[it.1] == read.colour);
            values[read.slot as usize] += terms.map(|it| it.2).sum::<f64>();
        }
    }
}

#[test]
fn every_entry_is_read_alone_from_one_product() {
    for seed in 0..40 {
        let (mut draw, size) = (draws(seed), 1 + 2 * seed as usize);
        let (odds, hub) = ([1, 3, 20, 60][draw(4)], draw(2 * size));
        let random = pattern(size, size, |col, row| draw(odds) == 0 || row == hub || col == hub + 1);
        let symmetric = random.union(&random.transposed());
        let kinds = [Compression::Columns, Compression::Rows, Compression::Either].map(|kind| (kind, &random));
        for (compression, columns) in kinds.into_iter().chain([(Compression::Symmetric, &symmetric)]) {
            let value = |row: usize, col: usize| (1 + row * col + row + col) as f64;
            let down: Vec<_> = columns.entries().map(|(col, row, _)| (row, col, value(row, col))).collect();
            let across: Vec<_> = down.iter().map(|&(row, col, value)| (col, row, value)).collect();
            let (plan, mut values) = (Plan::new(columns, compression), vec![0.0; down.len()]);
            recover(&plan.of_columns, &down, size, &mut values);
            recover(&plan.of_rows, &across, size, &mut values);
            assert_eq!(values, Vec::from_iter(down.iter().map(|it| it.2)), "seed {seed}");
        }
    }
}

#[test]
fn a_grid_needs_one_run() {
    for compression in [Compression::Either, Compression::Symmetric] {
        let plan = Plan::new(&grid(30), compression);
        assert!(plan.of_columns.seeds.count <= 7 && plan.of_rows.seeds.count == 0);
    }
}

#[test]
fn a_node_stands_for_the_inputs_below_it() {
    for seed in 0..20 {
        let (mut draw, inputs) = (draws(seed), 3 + 2 * seed as usize);
        let mut sets = vec![BTreeSet::new(), BTreeSet::from_iter(0..inputs)];
        sets.extend((0..inputs).map(|input| BTreeSet::from([input])));
        let mut unions = Vec::new();
        for _ in 0..1000 {
            let recent = sets.len() - 1 - draw(3);
            let other = if draw(20) == 0 { Graph::FIRST_INPUT + draw(inputs) } else { sets.len() - 1 - draw(3) };
            unions.push([recent as u32, other as u32]);
            sets.push(&sets[recent] | &sets[other]);
        }
        let mut graph = Sets::new(inputs, unions);
        for node in (0..sets.len()).step_by(7).chain([1]).chain((0..200).map(|_| draw(1000))) {
            let mut found = Vec::new();
            graph.list(node as u32, &mut found);
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter(sets[node].iter().copied()), "seed {seed}, node {node}");
        }
    }
}

#[test]
fn a_decomposition_solves_in_both_directions() {
    for seed in 0..40 {
        let (mut draw, size) = (draws(seed), 1 + seed as usize);
        // The large entries lie off the diagonal, and the rows differ in scale.
        let (shift, odds) = (draw(size), [1, 4, 15][draw(3)]);
        let is_large = |col: usize, row: usize| row == (col + shift) % size;
        let columns = pattern(size, size, |col, row| is_large(col, row) || draw(odds) == 0);
        let scale = |row: usize| [1.0, 1e-9, 1e12][row % 3];
        let entry = |(col, row, _)| scale(row) * if is_large(col, row) { 50.0 } else { draw(200) as f64 / 100.0 - 1.0 };
        let values: Vec<f64> = columns.entries().map(entry).collect();
        let lu = Lu::of(&columns, &values).expect("it is regular");
        let (mut product, mut of_transpose) = (vec![0.0; size], vec![0.0; size]);
        for (col, row, slot) in columns.entries() {
            product[row] += values[slot] * (1 + col) as f64;
            of_transpose[col] += values[slot] * (1 + row) as f64 / scale(row);
        }
        let (x, y) = (lu.solve(&product, false), lu.solve(&of_transpose, true));
        for at in 0..size {
            let want = (1 + at) as f64;
            assert!((x[at] - want).abs() < 1e-9 && (y[at] * scale(at) - want).abs() < 1e-9, "seed {seed}");
        }
    }
}

#[test]
fn a_singular_matrix_has_no_decomposition() {
    let full = pattern(2, 2, |_, _| true);
    assert!(Lu::of(&full, &[0.1, 0.3, 0.2, 0.6]).is_none() && Lu::of(&full, &[1.0, 0.0, 0.0, f64::NAN]).is_none());
    let grid = grid(12);
    let weight = |(col, row, _)| if row == col { 0.1 * (grid.line(col).len() - 1) as f64 } else { -0.1 };
    assert!(Lu::of(&grid, &Vec::from_iter(grid.entries().map(weight))).is_none());
}

#[test]
fn dissection_keeps_the_factors_sparse() {
    let fill = |columns: &Pattern| {
        let values: Vec<f64> = columns.entries().map(|(col, row, _)| if row == col { 5.0 } else { -0.01 }).collect();
        Lu::of(columns, &values).expect("it is regular").fill()
    };
    // In their natural orders these would have 128,000 and 250,000 entries.
    assert!(fill(&grid(40)) < 55_000);
    assert_eq!(fill(&pattern(500, 500, |col, row| row == col || row == 0 || col == 0)), 1498);
}
