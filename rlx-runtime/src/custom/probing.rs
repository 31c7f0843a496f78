//! A sparse matrix from its products alone.
//!
//! The rule of a root has its residual only in the caller's mode, so it cannot trace a pattern. Instead it finds the
//! entries of ever smaller blocks of lines. Blocks that share no index are probed together, so a band or a grid takes a
//! few products for each digit of its size, and a dense matrix about one for each line.

use alloc::vec;
use alloc::vec::Vec;

use crate::scalar::scramble;
use crate::sparse::{Colouring, Pattern};

/// Into how many parts a block is divided.
const PARTS: usize = 4;

/// Up to this size, a product for each line costs less than any search.
const SMALL: usize = 24;

/// The lines of a square matrix of this `size`, and their entries. `product` adds up the lines, with the given weights.
pub(super) fn entries(size: usize, product: impl Fn(&[f64]) -> Vec<f64>) -> (Pattern, Vec<f64>) {
    let (mut blocks, mut span) = (Pattern::empty(0, size), size.max(1));
    blocks.indices.extend(0..size);
    blocks.end_line();
    if size > SMALL {
        span = PARTS.pow((size - 1).ilog(PARTS) + 1);
    }
    loop {
        let parts = if size > SMALL { PARTS } else { span };
        span /= parts;
        let (finer, values) = divided(&blocks, (parts, span), &product);
        if span == 1 {
            return (finer, values);
        }
        blocks = finer;
    }
}

/// The entries of the `parts` of all `blocks`, which each `span` so many lines, and what the products have there.
fn divided(
    blocks: &Pattern,
    (parts, span): (usize, usize),
    product: impl Fn(&[f64]) -> Vec<f64>,
) -> (Pattern, Vec<f64>) {
    let (size, colouring) = (blocks.width, Colouring::disjoint(blocks));
    // With arbitrary weights, the entries in a block do not cancel.
    let weight = |line: usize| if span == 1 { 1.0 } else { 1.0 + (scramble(line as u64 + 1) >> 11) as f64 / 2e15 };
    let mut found: Vec<Vec<(usize, f64)>> = vec![Vec::new(); size.div_ceil(span)];
    let mut members = vec![Vec::new(); colouring.count];
    for (block, &colour) in colouring.colours.iter().enumerate().filter(|(_, colour)| **colour != Colouring::NONE) {
        members[colour as usize].push(block);
    }
    for (members, part) in members.iter().flat_map(|members| (0..parts).map(move |part| (members, part))) {
        let probed = members.iter().map(|&block| (block, block * parts + part)).filter(|(_, it)| it * span < size);
        if probed.clone().next().is_none() {
            continue;
        }
        let mut weights = vec![0.0; size];
        for line in probed.clone().flat_map(|(_, finer)| finer * span..size.min((finer + 1) * span)) {
            weights[line] = weight(line);
        }
        let sums = product(&weights);
        for (block, finer) in probed {
            found[finer].extend(blocks.line(block).iter().map(|&index| (index, sums[index])).filter(|it| it.1 != 0.0));
        }
    }
    let (mut pattern, mut values) = (Pattern::empty(0, size), Vec::new());
    for line in found {
        pattern.indices.extend(line.iter().map(|entry| entry.0));
        values.extend(line.iter().map(|entry| entry.1));
        pattern.end_line();
    }
    (pattern, values)
}
