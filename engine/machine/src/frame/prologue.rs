//! Decides how registers are saved, and builds the code that sets a frame up and takes it down.

use crate::code::Frame;
use crate::instruction::Instruction;
use crate::note::Stage;
use crate::request::Request;
use crate::request::{Lower, Outline};
use rulec_dsl::{Register, members};
use rulec_target::{Error, Target, Units};

/// The most registers that are pushed only to move the stack pointer.
const MAX_FILLERS: u64 = 3;

/// What the body of a function asks of its frame.
pub struct Needs {
    pub frame: Frame,
    /// The size of the locals, the spill area and its shadows.
    pub bytes: u64,
    /// Where the frame pointer points, from the bottom of the frame.
    pub frame_pointer: Option<i32>,
    pub record: Option<Record>,
    pub is_leaf: bool,
    pub written: Units,
    /// The registers that are live when the function leaves.
    pub results: Units,
}

/// Where the frame record is.
#[derive(Clone, Copy, PartialEq)]
pub enum Record {
    /// Among the saved registers.
    Saved,
    /// At an offset from the bottom of the frame.
    Copied(i32),
}

pub struct Shape<'a> {
    target: &'a Target,
    needs: &'a Needs,
    /// Banks and their sets, in the order of the prologue. A machine without lists has one register in each.
    pushes: Vec<(u8, u64)>,
    /// The saved registers that cannot be pushed, and their offsets from the bottom of the frame.
    stores: Vec<(Register, i32)>,
    /// How far the stack pointer moves after the pushes.
    adjustment: i32,
    /// The part of that which waits until after the stores, so that short offsets reach their places.
    late: i32,
    record: Option<Record>,
    /// From the bottom of the frame to the incoming arguments.
    pub size: i32,
}

impl<'a> Shape<'a> {
    pub fn new(target: &'a Target, needs: &'a Needs, requests: &mut dyn Lower) -> Result<Shape<'a>, Error> {
        let file = &target.registers;
        let frame_pointer = needs.frame_pointer.map_or(Units::NONE, |_| file.units(target.frame_pointer));
        let linked = file.units(target.frame_pointer) | target.link_units();
        let written = needs.written | frame_pointer | needs.record.map_or(Units::NONE, |_| linked);
        let (word, mut record, mut stores_record) =
            (u64::from(target.machine().address().bytes()), needs.record, false);
        let (general, link) = (target.stack_pointer.bank, target.link.map_or(0, |link| 1 << link.index));
        let (mut pushes, mut stores) = (Vec::new(), Vec::new());
        let (mut below, mut above) = (needs.bytes, u64::from(needs.frame.home + target.pushed_by_call()));
        // The link register's bank is pushed first, so that its pop comes last and can return.
        let others = (0..file.banks.len() as u8).filter(|&bank| bank != general);
        for bank in [general].into_iter().chain(others) {
            let description = file.bank(bank);
            let guarded = description.callee_saved | if bank == general { link } else { 0 };
            let mut saved = guarded & !file.avoiding(bank, guarded, written);
            let mut set = saved;
            if set == 0 {
                continue;
            }
            if description.push_contiguous {
                set = (u64::MAX >> set.leading_zeros()) & (u64::MAX << set.trailing_zeros());
            }
            let bytes = u64::from(description.ty.bytes());
            let has_record = record == Some(Record::Saved) && bank == general;
            if let Some(sets) = pushable(target, requests, bank, set, has_record)? {
                let pushed = sets.iter().flat_map(|&set| (0..64).rev().filter(move |index| set >> index & 1 == 1));
                let above_pointer = pushed.take_while(|&index| index != target.frame_pointer.index).last();
                if has_record && above_pointer != target.link.map(|link| link.index) {
                    below = below.next_multiple_of(word);
                    record = Some(Record::Copied(below as i32));
                    below += 2 * word;
                }
                pushes.extend(sets.into_iter().map(|set| (bank, set)));
                above += u64::from(set.count_ones()) * bytes;
                continue;
            }
            if has_record {
                saved &= !(1 << target.frame_pointer.index | link);
                stores_record = true;
            }
            for register in members(saved).map(|index| Register { bank, index }) {
                below = below.next_multiple_of(bytes);
                stores.push((register, below as i32));
                below += bytes;
            }
        }
        let stored_record = if stores_record { [Some(target.frame_pointer), target.link] } else { [None; 2] };
        below += stored_record.iter().flatten().count() as u64 * word;
        let aligned = below > 0 || needs.frame.dynamic || !needs.is_leaf || written.meets(target.link_units());
        let size = (below + above).next_multiple_of(if aligned { target.stack_alignment.into() } else { 1 });
        let size = i32::try_from(size).map_err(|_| Error::new("the stack frame is larger than 2 GiB"))?;
        let adjustment = size - above as i32;
        let record_start = adjustment + target.pushed_by_call() as i32 - 2 * word as i32;
        stores.extend(stored_record.into_iter().flatten().zip([record_start, record_start + word as i32]));
        let mut shape = Shape { target, needs, pushes, stores, adjustment, late: 0, record, size };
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
        let Some(&(bank, set)) =
            self.pushes.first().filter(|first| only_padding || self.pushes.iter().all(|own| own.0 == first.0))
        else {
            return Ok(());
        };
        let description = target.registers.bank(bank);
        let (bytes, adjustment) = (u64::from(description.ty.bytes()), self.adjustment as u64);
        if adjustment == 0 || adjustment % bytes != 0 || adjustment / bytes > MAX_FILLERS || description.push_contiguous
        {
            return Ok(());
        }
        let busy = target.registers.callee_saved | self.needs.results | target.link_units();
        let idle = target.registers.avoiding(bank, description.allocatable, busy);
        let lowest = idle & idle.wrapping_neg();
        if adjustment == bytes
            && lowest != 0
            && !can_push(requests, bank, set | lowest)?
            && can_push(requests, bank, lowest)?
        {
            self.pushes.push((bank, lowest));
            self.adjustment = 0;
            return Ok(());
        }
        // Space that is used must lie below every saved register.
        let idle = idle & if only_padding { !set } else { (1 << set.trailing_zeros()) - 1 };
        let idle = idle & if self.record.is_some() { (1 << target.frame_pointer.index) - 1 } else { u64::MAX };
        let fillers = (0..u64::BITS).rev().filter(|index| idle >> index & 1 != 0).take((adjustment / bytes) as usize);
        let fillers = fillers.fold(0u64, |fillers, index| fillers | 1 << index);
        if u64::from(fillers.count_ones()) * bytes == adjustment && can_push(requests, bank, set | fillers)? {
            self.pushes[0].1 |= fillers;
            self.adjustment = 0;
        }
        Ok(())
    }

    pub fn outline(&self, spill_start: u64) -> Outline {
        Outline {
            prologue: self.setting_up(),
            epilogue: self.taking_down(),
            size: self.size,
            spill_start,
            is_dynamic: self.needs.frame.dynamic,
        }
    }

    /// The instructions, and whether they overwrite the scratch register.
    pub fn prologue(&self, requests: &mut dyn Lower) -> Result<(Vec<Instruction>, bool), Error> {
        let (mut out, steps) = (Vec::new(), self.setting_up());
        if steps.len() >= u16::MAX.into() {
            return Err(Error::new("the arguments, temporaries and spills of this frame are too large to probe"));
        }
        let uses_scratch = lower(requests, steps, Stage::Prologue, &mut out)?;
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
            && (may_return && link.is_some_and(|link| bank == link.bank && set >> link.index & 1 != 0))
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
        let mut steps = Vec::new();
        self.descend(home, &mut steps);
        steps.extend(self.pushes.iter().map(|&(bank, set)| Request::Push { bank, set }));
        self.descend(adjustment - self.late, &mut steps);
        steps.extend(self.slots().map(|(from, ty, offset)| Request::Store { ty, from, base, offset }));
        self.descend(self.late, &mut steps);
        if let Some(Record::Copied(offset)) = self.record {
            let (ty, from) = (self.ty(target.frame_pointer), target.link.unwrap_or(target.scratch));
            steps.push(Request::Store { ty, from: target.frame_pointer, base, offset });
            if target.link.is_none() {
                steps.push(Request::Load { ty, to: from, base, offset: self.size - ty.bytes() as i32 });
            }
            steps.push(Request::Store { ty, from, base, offset: offset + ty.bytes() as i32 });
        }
        let origin = self.record_offset().map(|record| record - target.record_offset).or(self.needs.frame_pointer);
        steps.extend(origin.and_then(|offset| add(target.frame_pointer, base, offset)));
        steps
    }

    /// From the bottom of the frame to its record.
    fn record_offset(&self) -> Option<i32> {
        let pointer = self.target.frame_pointer;
        if let Record::Copied(offset) = self.record? {
            return Some(offset);
        }
        let stored = self.stores.iter().find(|(register, _)| *register == pointer).map(|(_, offset)| *offset);
        stored.or_else(|| {
            let position = self.pushes.iter().position(|(_, set)| set >> pointer.index & 1 == 1)?;
            let earlier: u32 = self.pushes[..position].iter().map(|(_, set)| set.count_ones()).sum();
            let from_top =
                (earlier + (self.pushes[position].1 >> pointer.index).count_ones()) * self.ty(pointer).bytes();
            Some(self.size - (self.needs.frame.home + self.target.pushed_by_call() + from_top) as i32)
        })
    }

    /// Moves the stack pointer down. Under stack probes it goes in steps that cannot skip the guard page, and stores to
    /// the new memory after each.
    fn descend(&self, bytes: i32, steps: &mut Vec<Request>) {
        let (base, from) = (self.target.stack_pointer, self.target.scratch);
        let distances = self.needs.frame.probe.map(|page| Frame::probe_distances(page, self.target));
        let ((slack, longest), mut left) = (distances.unwrap_or((u32::MAX, u32::MAX)), bytes as u32);
        while left > 0 {
            let step = left.min(longest);
            left -= step;
            steps.extend(add(base, base, -(step as i32)));
            steps.extend((step > slack).then(|| Request::Store { ty: self.ty(from), from, base, offset: 0 }));
        }
    }

    fn taking_down(&self) -> Vec<Request> {
        let (target, base) = (self.target, self.target.stack_pointer);
        let (home, adjustment) = self.adjustments();
        // The bottom of the frame lies so far below the address in a register.
        let (mut known, mut origin) = match self.needs.frame_pointer {
            Some(origin) if self.needs.frame.dynamic => (target.frame_pointer, origin),
            _ => (base, 0),
        };
        let mut steps = Vec::new();
        if !self.stores.is_empty() {
            steps.push(add(base, known, self.late - origin));
            (known, origin) = (base, 0);
            steps.extend(self.slots().map(|(to, ty, offset)| Some(Request::Load { ty, to, base, offset })));
        }
        steps.push(add(base, known, adjustment - self.late - origin));
        steps.extend(self.pushes.iter().rev().map(|&(bank, set)| Some(Request::Pop { bank, set })));
        steps.push(add(base, base, home));
        steps.into_iter().flatten().collect()
    }

    /// How far the stack pointer moves before the pushes, and after them.
    fn adjustments(&self) -> (i32, i32) {
        let home = self.needs.frame.home as i32;
        if self.pushes.is_empty() { (0, home + self.adjustment) } else { (home, self.adjustment) }
    }

    /// The stored registers, with their offsets from the stack pointer at the time.
    fn slots(&self) -> impl Iterator<Item = (Register, rulec_dsl::Type, i32)> {
        self.stores.iter().map(|&(register, offset)| (register, self.ty(register), offset - self.late))
    }

    fn ty(&self, register: Register) -> rulec_dsl::Type {
        self.target.registers.ty(register)
    }
}

/// The sets in which some registers can be pushed: all at once, or else one by one. Those of a frame record then go first.
fn pushable(
    target: &Target,
    requests: &mut dyn Lower,
    bank: u8,
    set: u64,
    has_record: bool,
) -> Result<Option<Vec<u64>>, Error> {
    if can_push(requests, bank, set)? {
        return Ok(Some(vec![set]));
    }
    let mut all: Vec<_> = members(set).map(|index| Register { bank, index }).collect();
    all.sort_by_key(|&own| (has_record && Some(own) != target.link, has_record && own != target.frame_pointer));
    for register in &all {
        if !can_push(requests, bank, 1 << register.index)? {
            return Ok(None);
        }
    }
    Ok(Some(all.into_iter().map(|register| 1 << register.index).collect()))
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
    stage: fn(u16) -> Stage,
    out: &mut Vec<Instruction>,
) -> Result<bool, Error> {
    (0..).zip(steps).try_fold(false, |uses_scratch, (done, request)| {
        let (lowered, start) = (requests.required(request)?, out.len());
        out.extend_from_slice(&lowered.instructions);
        out[start..].iter_mut().for_each(|instruction| instruction.note.stage = Some(stage(done)));
        Ok(uses_scratch || lowered.uses_scratch)
    })
}
