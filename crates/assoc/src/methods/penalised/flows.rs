//! The proximal step of a fusion penalty on a signed graph, through its dual: a flow on each edge.

use super::Penalty;
use crate::maths::vector::largest;

/// A flow has settled when it moves by less than this share of `lambda`.
const SETTLED: f64 = 1e-12;

/// The term `weight * |b[ends[0]] - sign * b[ends[1]]|`. A sign of zero ties the first end to zero.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub ends: [usize; 2],
    pub sign: f64,
    pub weight: f64,
    pub flow: f64,
}

impl Link {
    /// The same link among some nodes, with the others held at zero. `number` renumbers those that are kept.
    pub fn among(self, number: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        match self.ends.map(number) {
            [Some(a), Some(b)] => Some(Self { ends: [a, b], ..self }),
            [Some(a), None] => Some(Self { ends: [a; 2], sign: 0.0, ..self }),
            [None, Some(b)] => Some(Self { ends: [b; 2], sign: 0.0, flow: -self.sign * self.flow, ..self }),
            [None, None] => None,
        }
    }

    /// The term's value.
    pub fn cost(&self, values: &[f64]) -> f64 {
        self.weight * (values[self.ends[0]] - self.sign * values[self.ends[1]]).abs()
    }

    #[inline]
    fn carry(&self, flow: f64, row: &mut [f64]) {
        row[self.ends[0]] -= flow;
        row[self.ends[1]] += self.sign * flow;
    }
}

/// Evens out `row` by the links' flows, and improves those for some `passes`: until thresholding would erase the
/// row, or they settle.
pub fn fuse(links: &mut [Link], penalty: Penalty, passes: usize, row: &mut [f64]) {
    for link in links.iter_mut() {
        link.flow = link.flow.max(-penalty.gamma * link.weight).min(penalty.gamma * link.weight);
        link.carry(link.flow, row);
    }
    for _ in 0..passes {
        let mut moved = 0.0;
        for link in links.iter_mut() {
            let Link { ends: [a, b], sign, weight, flow } = *link;
            let level = (row[a] - sign * row[b]) * if sign == 0.0 { 1.0 } else { 0.5 };
            link.flow = (flow + level).max(-penalty.gamma * weight).min(penalty.gamma * weight);
            link.carry(link.flow - flow, row);
            moved += (link.flow - flow).abs();
        }
        if moved <= SETTLED * penalty.lambda || largest(row) <= penalty.lambda {
            return;
        }
    }
}
