//! Groups of lines that one product can compute together.
//!
//! Both colourings are greedy. Each index keeps the colours of its lines as the bits of a word, so no pair of lines is
//! ever visited, and a full row costs no more than its entries. Lines that find all 64 taken wait for the next round.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::Pattern;

/// A colour for each line.
#[derive(Clone, Default)]
pub(crate) struct Colouring {
    /// An empty line has [`Colouring::NONE`].
    pub(crate) colours: Vec<u32>,
    pub(crate) count: usize,
}

/// A colouring that is under way.
struct Round<'a> {
    colours: &'a [u32],
    /// The colour of the lowest bit.
    first: u32,
    /// For each index, the colours of this round that its lines have.
    taken: &'a [u64],
}

impl Colouring {
    pub(crate) const NONE: u32 = u32::MAX;

    /// Lines of one colour share no index: a distance-2 colouring of the bipartite graph.
    pub(crate) fn disjoint(pattern: &Pattern) -> Self {
        let fewest = pattern.counts().into_iter().max().unwrap_or(0);
        Self::best(pattern, fewest, |round, line| {
            pattern.line(line).iter().fold(0, |taken, &index| taken | round.taken[index])
        })
    }

    /// A restricted star colouring of a symmetric pattern: neighbours differ, and two neighbours of a vertex agree only
    /// if its own colour is lower. So the entry between two vertices is alone in the product for the lower colour.
    pub(crate) fn star(pattern: &Pattern) -> Self {
        Self::best(pattern, 1, |round, vertex| {
            let through = |&neighbour: &usize| match round.colours[neighbour] {
                Self::NONE => round.taken[neighbour],
                colour => colour.checked_sub(round.first).map_or(0, |bit| round.taken[neighbour] & ((1 << bit) - 1)),
            };
            pattern.line(vertex).iter().map(through).fold(round.taken[vertex], |taken, more| taken | more)
        })
    }

    /// Takes the longest lines first, which suits hubs. Unless that needs only the `fewest` colours, it also tries the
    /// natural order, which suits bands and grids.
    fn best(pattern: &Pattern, fewest: usize, forbidden: impl Fn(&Round, usize) -> u64) -> Self {
        let natural: Vec<usize> = (0..pattern.lines()).filter(|&line| !pattern.line(line).is_empty()).collect();
        let mut longest_first = natural.clone();
        longest_first.sort_by_key(|&line| Reverse(pattern.line(line).len()));
        let first = Self::greedy(pattern, longest_first, usize::MAX, &forbidden).expect("it has no limit");
        if first.count <= fewest {
            return first;
        }
        Self::greedy(pattern, natural, first.count - 1, &forbidden).unwrap_or(first)
    }

    /// Gives each of the lines that are `left` the first colour that is not `forbidden`, unless that needs more than `most`.
    fn greedy(
        pattern: &Pattern,
        mut left: Vec<usize>,
        most: usize,
        forbidden: &impl Fn(&Round, usize) -> u64,
    ) -> Option<Self> {
        let (mut colours, mut taken, mut count) = (vec![Self::NONE; pattern.lines()], vec![0; pattern.width], 0);
        while !left.is_empty() && count <= most {
            let first = count as u32;
            taken.fill(0);
            left.retain(|&line| {
                let bit = forbidden(&Round { colours: &colours, first, taken: &taken }, line).trailing_ones();
                if bit < u64::BITS {
                    colours[line] = first + bit;
                    count = count.max(colours[line] as usize + 1);
                    pattern.line(line).iter().for_each(|&index| taken[index] |= 1 << bit);
                }
                bit == u64::BITS
            });
        }
        (count <= most).then_some(Self { colours, count })
    }
}
