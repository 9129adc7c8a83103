//! Logic gates, shared and simplified as they are made.

use rustc_hash::FxHashMap;

/// The index of a gate, or its negative for the complement.
pub(super) type Wire = i32;

pub(super) const TRUE: Wire = 1;
pub(super) const FALSE: Wire = -1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Input,
    And(Wire, Wire),
    Xor(Wire, Wire),
    Select(Wire, Wire, Wire),
    Majority(Wire, Wire, Wire),
}

pub(super) struct Circuit {
    gates: Vec<Gate>,
    made: FxHashMap<Gate, Wire>,
    limit: usize,
}

impl Circuit {
    pub fn new(limit: usize) -> Circuit {
        Circuit { gates: vec![Gate::Input; 2], made: FxHashMap::default(), limit }
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    /// Whether it has more gates than it was meant to.
    pub fn is_full(&self) -> bool {
        self.gates.len() > self.limit
    }

    pub fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        self.gates.len() as Wire - 1
    }

    fn make(&mut self, gate: Gate) -> Wire {
        *self.made.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.gates.len() as Wire - 1
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match by_age([a, b]) {
            [a, b] if a == FALSE || a == -b => FALSE,
            [a, b] if a == TRUE || a == b => b,
            [a, b] => self.make(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        -self.and(-a, -b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let sign = a.signum() * b.signum();
        sign * match by_age([a.abs(), b.abs()]) {
            [a, b] if a == b => FALSE,
            [TRUE, b] => -b,
            [a, b] => self.make(Gate::Xor(a, b)),
        }
    }

    pub fn select(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        match () {
            _ if condition < 0 => self.select(-condition, otherwise, then),
            _ if condition == TRUE || then == otherwise => then,
            _ if then == -otherwise => self.xor(condition, otherwise),
            _ if then < 0 => -self.select(condition, -then, -otherwise),
            _ if then == TRUE || then == condition => self.or(condition, otherwise),
            _ if otherwise == FALSE || otherwise == condition => self.and(condition, then),
            _ if otherwise == TRUE || otherwise == -condition => self.or(-condition, then),
            _ => self.make(Gate::Select(condition, then, otherwise)),
        }
    }

    pub fn majority(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        match by_age([a, b, c]) {
            [a, b, c] if a < 0 => -self.majority(-a, -b, -c),
            [TRUE, b, c] => self.or(b, c),
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == -b => c,
            [a, b, c] if b == -c => a,
            [a, b, c] => self.make(Gate::Majority(a, b, c)),
        }
    }

    /// Gives the clauses of the gates that some wires depend on.
    pub fn clauses(&self, roots: &[Wire], mut clause: impl FnMut(&[Wire])) {
        let mut needed = vec![false; self.gates.len()];
        roots.iter().for_each(|root| needed[root.unsigned_abs() as usize] = true);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if needed[index] {
                gate.clauses(index as Wire, &mut |wires| {
                    wires.iter().for_each(|at| needed[at.unsigned_abs() as usize] = true)
                });
            }
        }
        let gates = self.gates.iter().zip(needed).zip(0..).filter(|((_, needed), _)| *needed);
        gates.for_each(|((gate, _), wire)| gate.clauses(wire, &mut clause));
    }
}

fn by_age<const N: usize>(mut wires: [Wire; N]) -> [Wire; N] {
    wires.sort_unstable_by_key(|wire| wire.abs());
    wires
}

impl Gate {
    fn clauses(self, out: Wire, clause: &mut impl FnMut(&[Wire])) {
        if let Gate::And(a, b) = self {
            clause(&[-out, a]);
            clause(&[-out, b]);
            clause(&[out, -a, -b]);
        }
        for sign in [1, -1] {
            match self {
                Gate::Input | Gate::And(..) => {}
                Gate::Xor(a, b) => {
                    clause(&[-out, sign * a, sign * b]);
                    clause(&[out, sign * a, -sign * b]);
                }
                Gate::Select(condition, then, otherwise) => {
                    clause(&[-sign * out, -condition, sign * then]);
                    clause(&[-sign * out, condition, sign * otherwise]);
                }
                Gate::Majority(a, b, c) => {
                    for (first, second) in [(a, b), (a, c), (b, c)] {
                        clause(&[-sign * out, sign * first, sign * second]);
                    }
                }
            }
        }
    }
}
