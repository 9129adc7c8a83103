//! Call frame information. The steps of the prologue and the epilogue are interpreted once, which gives the state at
//! every stage, and the directives say how each instruction's state differs from that of the one printed before it.

use crate::dwarf::registers;
use rulec_dsl::Register;
use rulec_machine::Outline;
use rulec_machine::Request;
use rulec_machine::Stage;
use rulec_target::Target;

/// Distances are in bytes below the canonical frame address, which is the stack pointer at the call.
#[derive(Clone, Default)]
struct State {
    stack: i32,
    /// Where the frame pointer points, while the frame is found through it.
    frame: Option<i32>,
    saved: Vec<(Register, i32)>,
}

pub struct Unwinding<'t> {
    target: &'t Target,
    /// The state before each step of the prologue and of the epilogue, and after the last.
    states: Vec<State>,
    /// The position of the state that the body runs in.
    inside: usize,
    current: usize,
}

impl<'t> Unwinding<'t> {
    pub fn new(target: &'t Target) -> Self {
        Unwinding { target, states: vec![State::default()], inside: 0, current: 0 }
    }

    pub fn interpret(&mut self, outline: &Outline) {
        let mut state = State::default();
        for &step in outline.prologue.iter().chain(&outline.epilogue) {
            state.perform(self.target, step);
            self.states.push(state.clone());
        }
        self.inside = outline.prologue.len();
    }

    pub fn enter(&mut self, stage: Stage, out: &mut String) {
        let next = match stage {
            Stage::Outside => 0,
            Stage::Prologue(done) => done.into(),
            Stage::Inside => self.inside,
            Stage::Epilogue(done) => self.inside + usize::from(done),
        };
        let (old, new) = (&self.states[std::mem::replace(&mut self.current, next)], &self.states[next]);
        if std::ptr::eq(old, new) {
            return;
        }
        let (base, distance) = new.base(self.target);
        if old.base(self.target) != (base, distance) {
            directive!(out, ".cfi_def_cfa {}, {distance}", self.spelling(base));
        }
        for (register, _) in old.saved.iter().filter(|saved| !new.saved.contains(saved)) {
            directive!(out, ".cfi_restore {}", self.spelling(*register));
        }
        for (register, distance) in new.saved.iter().filter(|saved| !old.saved.contains(saved)) {
            directive!(out, ".cfi_offset {}, {}", self.spelling(*register), -distance);
        }
    }

    /// The register's DWARF number, or else its name, which leaves it to the assembler to find the number.
    fn spelling(&self, register: Register) -> String {
        let name = || registers::name(self.target, register).unwrap_or_default().to_owned();
        registers::number(self.target, register).map_or_else(name, |number| number.to_string())
    }
}

impl State {
    fn base(&self, target: &Target) -> (Register, i32) {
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
        let members = |bank, set: u64| {
            (0..64).filter(move |index| set >> index & 1 != 0).map(move |index| Register { bank, index })
        };
        match step {
            Request::Copy { to, from } => self.perform(target, Request::Add { to, base: from, offset: 0 }),
            Request::Add { to, base, offset } => match self.distance(target, base).map(|distance| distance - offset) {
                Some(distance) if to == target.stack_pointer => (self.stack, self.frame) = (distance, None),
                distance if to == target.frame_pointer => self.frame = distance,
                _ => {}
            },
            Request::Store { from, base, offset, .. } => {
                self.distance(target, base).into_iter().for_each(|distance| self.save(target, from, distance - offset));
            }
            Request::Load { to, .. } => self.restore(target, to),
            Request::Push { bank, set } => {
                for register in members(bank, set).rev() {
                    self.stack += bytes(bank);
                    self.save(target, register, self.stack);
                }
            }
            Request::Pop { bank, set } | Request::PopReturn { bank, set } => {
                self.stack -= bytes(bank) * set.count_ones() as i32;
                members(bank, set).for_each(|register| self.restore(target, register));
            }
            _ => {}
        }
    }

    /// Other registers are pushed only to move the stack pointer.
    fn save(&mut self, target: &Target, register: Register, distance: i32) {
        if register == target.link || target.registers.bank(register.bank).callee_saved >> register.index & 1 != 0 {
            self.saved.push((register, distance));
        }
    }

    fn restore(&mut self, target: &Target, register: Register) {
        self.saved.retain(|(saved, _)| *saved != register);
        self.frame = self.frame.filter(|_| register != target.frame_pointer);
    }
}
