//! Decides how registers are saved, and builds the code that sets a frame up and takes it down.

use crate::code::Frame;
use crate::instruction::Instruction;
use crate::note::Stage;
use crate::request::Request;
use crate::request::{Lower, Outline};
use rulec_dsl::Register;
use rulec_target::{Error, Target, Units, members};

/// The most registers that are pushed only to move the stack pointer.
const MAX_FILLERS: u64 = 3;

/// What the body of a function asks of its frame.
pub struct Needs {
    pub frame: Frame,
    /// The size of the locals, the spill area and its shadows.
    pub bytes: u64,
    /// Where the frame pointer points, from the bottom of the frame.
    pub frame_pointer: Option<i32>,
    pub written: Units,
    /// The registers that are live when the function leaves.
    pub results: Units,
}

pub struct Shape<'a> {
    target: &'a Target,
    needs: &'a Needs,
    /// Banks and their sets, in the order of the prologue.
    pushes: Vec<(u8, u64)>,
    /// The saved registers that cannot be pushed, and their offsets from the bottom of the frame.
    stores: Vec<(Register, i32)>,
    /// How far the stack pointer moves after the pushes.
    adjustment: i32,
    /// The part of that which waits until after the stores, so that short offsets reach their places.
    late: i32,
    /// From the bottom of the frame to the incoming arguments.
    pub size: i32,
}

impl<'a> Shape<'a> {
    pub fn new(target: &'a Target, needs: &'a Needs, requests: &mut dyn Lower) -> Result<Shape<'a>, Error> {
        let file = &target.registers;
        let frame_pointer = needs.frame_pointer.map_or(Units::NONE, |_| file.units(target.frame_pointer));
        let written = needs.written | frame_pointer;
        let (mut pushes, mut stores) = (Vec::new(), Vec::new());
        let (mut below, mut above) = (needs.bytes, u64::from(needs.frame.home));
        // The link register's bank is pushed first, so that its pop comes last and can return.
        let others = (0..file.banks.len() as u8).filter(|&bank| bank != target.link.bank);
        for bank in [target.link.bank].into_iter().chain(others) {
            let description = file.bank(bank);
            let guarded = description.callee_saved | u64::from(bank == target.link.bank) << target.link.index;
            let saved = guarded & !file.avoiding(bank, guarded, written);
            let mut set = saved;
            if set == 0 {
                continue;
            }
            if description.push_contiguous {
                set = (u64::MAX >> set.leading_zeros()) & (u64::MAX << set.trailing_zeros());
            }
            let bytes = u64::from(description.ty.bytes());
            if can_push(requests, bank, set)? {
                pushes.push((bank, set));
                above += u64::from(set.count_ones()) * bytes;
                continue;
            }
            for register in members(saved).map(|index| Register { bank, index }) {
                below = below.next_multiple_of(bytes);
                stores.push((register, below as i32));
                below += bytes;
            }
        }
        let aligned = below > 0 || needs.frame.dynamic || written.meets(file.units(target.link));
        let size = (below + above).next_multiple_of(if aligned { target.stack_alignment.into() } else { 1 });
        let size = i32::try_from(size).map_err(|_| Error::new("the stack frame is larger than 2 GiB"))?;
        let mut shape = Shape { target, needs, pushes, stores, adjustment: size - above as i32, late: 0, size };
        if let (Some(&(_, first)), Some(&(from, offset))) = (shape.stores.first(), shape.stores.last())
            && requests
                .required(Request::Store { ty: shape.ty(from), from, base: target.stack_pointer, offset })?
                .uses_scratch
        {
            shape.late = first & -(target.stack_alignment as i32);
        }
        shape.absorb_adjustment(below == 0, requests)?;
        Ok(shape)
    }

    /// Makes a small adjustment of the stack pointer by pushing registers whose values do not matter.
    fn absorb_adjustment(&mut self, only_padding: bool, requests: &mut dyn Lower) -> Result<(), Error> {
        let target = self.target;
        let Some(&(bank, set)) = self.pushes.first().filter(|_| only_padding || self.pushes.len() == 1) else {
            return Ok(());
        };
        let description = target.registers.bank(bank);
        let (bytes, adjustment) = (u64::from(description.ty.bytes()), self.adjustment as u64);
        if adjustment == 0 || adjustment % bytes != 0 || adjustment / bytes > MAX_FILLERS || description.push_contiguous
        {
            return Ok(());
        }
        let busy = target.registers.callee_saved | self.needs.results | target.registers.units(target.link);
        let idle = target.registers.avoiding(bank, description.allocatable, busy);
        // Space that is used must lie below every saved register.
        let idle = idle & if only_padding { !set } else { (1 << set.trailing_zeros()) - 1 };
        let fillers = (0..u64::BITS).rev().filter(|index| idle >> index & 1 != 0).take((adjustment / bytes) as usize);
        let fillers = fillers.fold(0u64, |fillers, index| fillers | 1 << index);
        if u64::from(fillers.count_ones()) * bytes == adjustment && can_push(requests, bank, set | fillers)? {
            self.pushes[0].1 |= fillers;
            self.adjustment = 0;
        }
        Ok(())
    }

    pub fn outline(&self) -> Outline {
        Outline { prologue: self.setting_up(), epilogue: self.taking_down(), size: self.size }
    }

    /// The instructions, and whether they overwrite the scratch register.
    pub fn prologue(&self, requests: &mut dyn Lower) -> Result<(Vec<Instruction>, bool), Error> {
        let mut out = Vec::new();
        let uses_scratch = lower(requests, self.setting_up(), Stage::Prologue, &mut out)?;
        Ok((out, uses_scratch))
    }

    /// Tells whether the instructions also return.
    pub fn epilogue(
        &self,
        requests: &mut dyn Lower,
        may_return: bool,
        out: &mut Vec<Instruction>,
    ) -> Result<bool, Error> {
        let (link, mut steps, mut returns) = (self.target.link, self.taking_down(), false);
        if let Some(last @ &mut Request::Pop { bank, set }) = steps.last_mut()
            && (may_return && bank == link.bank && set >> link.index & 1 != 0)
            && requests.lower(Request::PopReturn { bank, set })?.is_some()
        {
            (*last, returns) = (Request::PopReturn { bank, set }, true);
        }
        lower(requests, steps, Stage::Epilogue, out)?;
        Ok(returns)
    }

    fn setting_up(&self) -> Vec<Request> {
        let (target, base) = (self.target, self.target.stack_pointer);
        let (home, adjustment) = self.adjustments();
        let mut steps = vec![add(base, base, -home)];
        steps.extend(self.pushes.iter().map(|&(bank, set)| Some(Request::Push { bank, set })));
        steps.push(add(base, base, self.late - adjustment));
        steps.extend(self.slots().map(|(from, ty, offset)| Some(Request::Store { ty, from, base, offset })));
        steps.push(add(base, base, -self.late));
        steps.push(self.needs.frame_pointer.and_then(|offset| add(target.frame_pointer, base, offset)));
        steps.into_iter().flatten().collect()
    }

    fn taking_down(&self) -> Vec<Request> {
        let (target, base) = (self.target, self.target.stack_pointer);
        let (home, adjustment) = self.adjustments();
        let mut bottom = if self.needs.frame.dynamic { target.frame_pointer } else { base };
        let mut steps = Vec::new();
        if !self.stores.is_empty() {
            steps.push(add(base, std::mem::replace(&mut bottom, base), self.late));
            steps.extend(self.slots().map(|(to, ty, offset)| Some(Request::Load { ty, to, base, offset })));
        }
        steps.push(add(base, bottom, adjustment - self.late));
        steps.extend(self.pushes.iter().rev().map(|&(bank, set)| Some(Request::Pop { bank, set })));
        steps.push(add(base, base, home));
        steps.into_iter().flatten().collect()
    }

    /// How far the stack pointer moves before the pushes, and after them.
    fn adjustments(&self) -> (i32, i32) {
        if self.pushes.is_empty() { (0, self.size) } else { (self.needs.frame.home as i32, self.adjustment) }
    }

    /// The stored registers, with their offsets from the stack pointer at the time.
    fn slots(&self) -> impl Iterator<Item = (Register, rulec_dsl::Type, i32)> {
        self.stores.iter().map(|&(register, offset)| (register, self.ty(register), offset - self.late))
    }

    fn ty(&self, register: Register) -> rulec_dsl::Type {
        self.target.registers.ty(register)
    }
}

fn can_push(requests: &mut dyn Lower, bank: u8, set: u64) -> Result<bool, Error> {
    Ok(requests.lower(Request::Push { bank, set })?.is_some() && requests.lower(Request::Pop { bank, set })?.is_some())
}

fn add(to: Register, base: Register, offset: i32) -> Option<Request> {
    match offset {
        0 => (to != base).then_some(Request::Copy { to, from: base }),
        _ => Some(Request::Add { to, base, offset }),
    }
}

/// Tells whether any step overwrites the scratch register.
fn lower(
    requests: &mut dyn Lower,
    steps: Vec<Request>,
    stage: fn(u8) -> Stage,
    out: &mut Vec<Instruction>,
) -> Result<bool, Error> {
    (0..).zip(steps).try_fold(false, |uses_scratch, (done, request)| {
        let (lowered, start) = (requests.required(request)?, out.len());
        out.extend_from_slice(&lowered.instructions);
        out[start..].iter_mut().for_each(|instruction| instruction.note.stage = Some(stage(done)));
        Ok(uses_scratch || lowered.uses_scratch)
    })
}
