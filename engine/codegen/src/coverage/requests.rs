//! Tries what the code generator asks for after register allocation.

use rulec_dsl::Register;
use rulec_machine::Lower;
use rulec_machine::Request;
use rulec_select::Requests;
use rulec_target::{Error, Target};

/// Just past the limits that encodings tend to have, up to the largest frame.
const OFFSETS: [i32; 10] = [0, 16, 272, 1040, 2064, 4112, 0x8010, 0x1_0010, 0x123_4560, 0x3fff_fff0];

/// The first failure of each kind of request.
pub fn refused(target: &Target) -> Vec<Error> {
    let (mut requests, base) = (Requests::new(target), target.stack_pointer);
    let mut kinds = vec![vec![Request::Jump], vec![Request::Return]];
    if target.tail_calls || target.assembly.jump_reach.is_some() {
        kinds.push(vec![Request::JumpFar]);
    }
    for to in [base, target.frame_pointer] {
        kinds.push(
            OFFSETS
                .iter()
                .flat_map(|&offset| [offset, -offset])
                .map(|offset| Request::Add { to, base, offset })
                .collect(),
        );
    }
    for (bank, description) in (0..).zip(&target.registers.banks) {
        let indexes = (0..u64::BITS as u8).filter(|index| description.allocatable >> index & 1 != 0);
        let mut registers =
            indexes.map(|index| Register { bank, index }).filter(|register| *register != target.scratch);
        let (Some(from), Some(to), ty) = (registers.next(), registers.next(), description.ty) else { continue };
        if target.rules.home(ty).is_some() {
            kinds.push(vec![Request::Copy { to, from }]);
            kinds.push(OFFSETS.map(|offset| Request::Store { ty, from, base, offset }).into());
            kinds.push(OFFSETS.map(|offset| Request::Load { ty, to, base, offset }).into());
        }
    }
    let mut first_failure = |kind: Vec<Request>| kind.into_iter().find_map(|request| requests.required(request).err());
    let mut errors: Vec<Error> = kinds.into_iter().filter_map(&mut first_failure).collect();
    let [near, far] = [Request::Jump, Request::JumpFar]
        .map(|request| requests.required(request).ok().map(|lowered| lowered.instructions.clone()));
    if target.assembly.jump_reach.is_some() && near.is_some() && near == far {
        errors.push(Error::new("`jump-reach` limits `jump`, but no rule lowers `jump_far` to anything longer"));
    }
    errors
}
