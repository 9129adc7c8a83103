//! Searches for the inputs of a circuit with the SAT solver, and counts the work that it takes.

use super::circuit::{Circuit, TRUE, Wire};
use rulec_dsl::Bits;

/// The unit of work is one conflict in a circuit of up to so many gates. In a larger one, a conflict counts for more.
const GATES_PER_UNIT: u64 = 4000;
/// Loading so many gates takes about as long as a conflict.
const GATES_LOADED_PER_UNIT: u64 = 16;

/// Counts the clauses that are learned, one for each conflict.
struct Conflicts(u64);

impl cadical::Callbacks for Conflicts {
    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _: &[i32]) {
        self.0 += 1;
    }
}

pub(super) struct Search {
    solver: cadical::Solver<Conflicts>,
    /// The solver's variable for each gate, or zero for one that no clause mentions.
    variables: Vec<i32>,
    count: i32,
}

impl Search {
    /// A search for inputs that make `goal` true. The `watched` wires get their right values too.
    pub fn new(circuit: &Circuit, goal: Wire, watched: &[Wire], work: &mut u64) -> Search {
        let mut search = Search { solver: cadical::Solver::new(), variables: vec![0; circuit.size()], count: 0 };
        circuit.clauses(&[&[goal], watched].concat(), |wires| search.require_any(wires));
        search.require_any(&[TRUE]);
        search.require_any(&[goal]);
        *work += 1 + circuit.size() as u64 / GATES_LOADED_PER_UNIT;
        search
    }

    pub fn require_any(&mut self, wires: &[Wire]) {
        self.solver.add_clause(wires.iter().map(|wire| {
            let variable = &mut self.variables[wire.unsigned_abs() as usize];
            if *variable == 0 {
                self.count += 1;
                *variable = self.count;
            }
            wire.signum() * *variable
        }));
    }

    /// Whether there is a solution, if that is found out with at most `limit` work.
    pub fn run(&mut self, limit: u32, work: &mut u64) -> Option<bool> {
        let gates = GATES_PER_UNIT.max(self.count as u64);
        self.solver.set_callbacks(Some(Conflicts(0)));
        self.solver
            .set_limit("conflicts", (u64::from(limit) * GATES_PER_UNIT / gates).try_into().unwrap_or(i32::MAX))
            .ok()?;
        let found = self.solver.solve();
        *work += 1 + self.solver.get_callbacks()?.0 * gates / GATES_PER_UNIT;
        found
    }

    /// The value of a wire in the solution.
    pub fn is_set(&self, wire: Wire) -> bool {
        let variable = self.variables[wire.unsigned_abs() as usize];
        (variable != 0 && self.solver.value(variable) == Some(true)) == (wire > 0)
    }

    pub fn read(&self, word: &[Wire]) -> Bits {
        let byte = |wires: &[Wire]| wires.iter().rfold(0, |high, wire| high << 1 | u8::from(self.is_set(*wire)));
        Bits::from_bytes(word.len() as u32, &word.chunks(8).map(byte).collect::<Vec<_>>())
    }
}
