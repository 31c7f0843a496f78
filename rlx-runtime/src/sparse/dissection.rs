//! An order of elimination with little fill: nested dissection, along the levels of a breadth-first search.

use alloc::vec;
use alloc::vec::Vec;

use super::Pattern;

/// Searches among the vertices that have no place in the order yet.
struct Search<'a> {
    graph: &'a Pattern,
    is_placed: Vec<bool>,
    /// One more than the distance of each vertex that the last search has reached, and else zero.
    levels: Vec<usize>,
    reached: Vec<usize>,
}

impl Search<'_> {
    /// Searches from `start`, and returns a vertex that is farthest from it.
    fn run(&mut self, start: usize) -> usize {
        self.reached.drain(..).for_each(|vertex| self.levels[vertex] = 0);
        self.reached.push(start);
        self.levels[start] = 1;
        let mut next = 0;
        while let Some(&vertex) = self.reached.get(next) {
            for &neighbour in self.graph.line(vertex) {
                if !self.is_placed[neighbour] && self.levels[neighbour] == 0 {
                    self.levels[neighbour] = self.levels[vertex] + 1;
                    self.reached.push(neighbour);
                }
            }
            next += 1;
        }
        self.reached[next - 1]
    }

    /// The vertices that cut the component of `start` in two, or all of it if none do.
    fn separator(&mut self, start: usize) -> Vec<usize> {
        let edge = self.run(start);
        let opposite = self.run(edge);
        let depth = self.levels[opposite];
        let middle = depth.div_ceil(2);
        let separates = |&vertex: &usize| {
            self.levels[vertex] == middle && self.graph.line(vertex).iter().any(|&next| self.levels[next] > middle)
        };
        self.reached.iter().copied().filter(|vertex| depth < 3 || separates(vertex)).collect()
    }
}

/// The vertices of a symmetric `graph`, with each separator after the parts that it separates.
pub(super) fn order(graph: &Pattern) -> Vec<usize> {
    let size = graph.lines();
    let mut search = Search { graph, is_placed: vec![false; size], levels: vec![0; size], reached: Vec::new() };
    let mut order = Vec::with_capacity(size);
    for vertex in 0..size {
        while !search.is_placed[vertex] {
            let separator = search.separator(vertex);
            separator.iter().for_each(|&vertex| search.is_placed[vertex] = true);
            order.extend(separator);
        }
    }
    order.reverse();
    order
}
