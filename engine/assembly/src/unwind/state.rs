//! What a frame looks like after each step of its prologue and its epilogue, which is found by interpreting the steps.

use rulec_dsl::{Register, members};
use rulec_machine::{Outline, Request, Stage};
use rulec_target::Target;

/// Distances are in bytes below the canonical frame address, which is the stack pointer at the call.
#[derive(Clone, Default)]
pub struct State {
    pub stack: i32,
    /// Where the frame pointer points, while the frame is found through it.
    pub frame: Option<i32>,
    /// Also the registers that are pushed only to move the stack pointer.
    pub saved: Vec<(Register, i32)>,
}

pub struct States {
    /// The state before each step of the prologue and of the epilogue, and after the last.
    all: Vec<State>,
    /// The position of the state that the body runs in.
    inside: usize,
}

impl States {
    pub fn new(target: &Target, outline: &Outline) -> States {
        let mut state = State { stack: target.pushed_by_call() as i32, ..State::default() };
        let mut all = vec![state.clone()];
        for &step in outline.prologue.iter().chain(&outline.epilogue) {
            state.perform(target, step);
            state.frame = state.frame.filter(|_| outline.is_dynamic);
            all.push(state.clone());
        }
        States { all, inside: outline.prologue.len() }
    }

    pub fn at(&self, stage: Stage) -> &State {
        &self.all[match stage {
            Stage::Outside => 0,
            Stage::Prologue(done) => done.into(),
            Stage::Inside => self.inside,
            Stage::Epilogue(done) => self.inside + usize::from(done),
        }]
    }
}

impl State {
    /// The register that the frame is found through, and its distance.
    pub fn base(&self, target: &Target) -> (Register, i32) {
        self.frame.map_or((target.stack_pointer, self.stack), |distance| (target.frame_pointer, distance))
    }

    fn distance(&self, target: &Target, base: Register) -> Option<i32> {
        if base == target.stack_pointer {
            Some(self.stack)
        } else {
            self.frame.filter(|_| base == target.frame_pointer)
        }
    }

    fn perform(&mut self, target: &Target, step: Request) {
        let bytes = |bank: u8| target.registers.bank(bank).ty.bytes() as i32;
        match step {
            Request::Copy { to, from } => self.perform(target, Request::Add { to, base: from, offset: 0 }),
            Request::Add { to, base, offset } => match self.distance(target, base).map(|distance| distance - offset) {
                Some(distance) if to == target.stack_pointer => (self.stack, self.frame) = (distance, None),
                distance if to == target.frame_pointer => self.frame = distance,
                _ => {}
            },
            // The other stores are probes, and copies for the frame record.
            Request::Store { from, base, offset, .. }
                if is_kept(target, from) && self.saved.iter().all(|(saved, _)| *saved != from) =>
            {
                self.saved.extend(self.distance(target, base).map(|distance| (from, distance - offset)));
            }
            Request::Load { to, .. } => self.restore(target, to),
            Request::Push { bank, set } => {
                self.stack += bytes(bank) * set.count_ones() as i32;
                let distances = (0..).map(|position| self.stack - position * bytes(bank));
                self.saved.extend(members(set).map(|index| Register { bank, index }).zip(distances));
            }
            Request::Pop { bank, set } | Request::PopReturn { bank, set } => {
                self.stack -= bytes(bank) * set.count_ones() as i32;
                members(set).for_each(|index| self.restore(target, Register { bank, index }));
            }
            _ => {}
        }
    }

    fn restore(&mut self, target: &Target, register: Register) {
        self.saved.retain(|(saved, _)| *saved != register);
        self.frame = self.frame.filter(|_| register != target.frame_pointer);
    }
}

/// Whether the caller needs a register back.
pub fn is_kept(target: &Target, register: Register) -> bool {
    Some(register) == target.link || target.registers.bank(register.bank).callee_saved >> register.index & 1 != 0
}
