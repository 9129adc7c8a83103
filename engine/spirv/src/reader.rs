//! Reads a binary, and refuses one that is cut or whose instructions or ids are damaged. It is no validator:
//! whether an instruction's operands have the right types, for one, is left to `spirv-val`.

use crate::error::{Error, Fault};
use crate::grammar::{self, InstructionSet, Role};
use crate::layout::Layout;
use crate::module::{self, BOUND_WORD, HEADER_WORDS, Id, IdEntry, Inst, Instruction, MAX_BOUND, Module, UseLink};
use rustc_hash::FxHashMap;
use spirv::{MAGIC_NUMBER, Op};

const VERSION_WORD: usize = 1;

/// Whether a file starts with the magic number of SPIR-V, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

impl Module {
    /// Reads a binary in either byte order.
    pub fn read(bytes: &[u8]) -> Result<Module, Error> {
        let mut reader = Reader { module: decode(bytes)?, found: Vec::new(), maybe_defined: FxHashMap::default() };
        let mut at = HEADER_WORDS;
        while let Some(&first) = reader.module.words.get(at) {
            let length = (first >> 16) as usize;
            reader.instruction(at, length).map_err(|fault| fault.in_instruction(at, first as u16))?;
            at += length;
        }
        reader.module.layout = Layout::of(&reader.module)?;
        reader.check_definitions()?;
        check_parts(&reader.module, &reader.maybe_defined)?;
        check_members(&reader.module)?;
        Ok(reader.module)
    }

    pub(crate) fn fault_in(&self, inst: Inst, fault: Fault) -> Error {
        fault.in_instruction(self.starts[inst] as usize, self.instruction(inst).opcode)
    }
}

/// A module that has its words and a sound header, but no index yet.
fn decode(bytes: &[u8]) -> Result<Module, Error> {
    if !is_spirv(bytes) {
        return Err(Fault::Magic.at_word(0));
    }
    if u32::try_from(bytes.len()).is_err() {
        return Err(Fault::TooLarge.at_word(0));
    }
    let (chunks, rest) = bytes.as_chunks();
    if chunks.len() < HEADER_WORDS {
        return Err(Fault::Cut("the header").at_word(chunks.len()));
    }
    if !rest.is_empty() {
        return Err(Fault::Cut("a word").at_word(chunks.len()));
    }
    let is_big_endian = chunks[0] == MAGIC_NUMBER.to_be_bytes();
    let word = |&chunk| if is_big_endian { u32::from_be_bytes(chunk) } else { u32::from_le_bytes(chunk) };
    let words: Vec<u32> = chunks.iter().map(word).collect();
    if !matches!(words[VERSION_WORD].to_be_bytes(), [0, 1, _, 0]) {
        return Err(Fault::Version(words[VERSION_WORD]).at_word(VERSION_WORD));
    }
    if !(1..=MAX_BOUND).contains(&words[BOUND_WORD]) {
        return Err(Fault::Bound(words[BOUND_WORD]).at_word(BOUND_WORD));
    }
    Ok(Module { words, is_big_endian, ..Module::default() })
}

struct Reader {
    module: Module,
    /// The ids of the current instruction. The buffer is kept for the next.
    found: Vec<(usize, Role)>,
    /// Words of unknown meaning, any of which may be a result, each with the first instruction that has it.
    maybe_defined: FxHashMap<Id, Inst>,
}

impl Reader {
    fn instruction(&mut self, at: usize, length: usize) -> Result<(), Fault> {
        let Reader { module, found, maybe_defined } = self;
        if length == 0 {
            return Err(Fault::Empty);
        }
        if at + length > module.words.len() {
            return Err(Fault::Cut("the instruction"));
        }
        let inst = module.starts.push(at as u32);
        let instruction = module.instruction(inst);
        grammar::find_ids(module, instruction, found)?;
        if instruction.is(Op::ExtInstImport) {
            let set = InstructionSet::named(&module::string(&instruction.operands[1..]));
            module.sets.insert(instruction.operands[0], set);
        }
        let bound = module.bound();
        for (position, role) in found.drain(..) {
            let id = module.words[at + 1 + position];
            match role {
                Role::Unknown if id == 0 || id >= bound => {}
                _ if id == 0 => return Err(Fault::ZeroId),
                _ if id >= bound => return Err(Fault::PastBound { id, bound }),
                Role::Result => define(module, id, inst)?,
                Role::ResultType if module.definition(id).is_some_and(|ty| !grammar::declares_type(ty)) => {
                    return Err(Fault::NotType(id));
                }
                Role::ResultType if module.definition(id).is_none() && !maybe_defined.contains_key(&id) => {
                    return Err(Fault::NotType(id));
                }
                Role::ResultType | Role::Reference => add_use(module, id, inst, position),
                Role::Unknown => {
                    maybe_defined.entry(id).or_insert(inst);
                    add_use(module, id, inst, position);
                }
            }
        }
        Ok(())
    }

    /// This also finds most cuts that fall between two instructions, since names and calls refer forwards.
    fn check_definitions(&self) -> Result<(), Error> {
        let entries = (0..).zip(&self.module.ids);
        let undefined =
            entries.filter(|(id, entry)| entry.definition.is_none() && !self.maybe_defined.contains_key(id));
        match undefined.filter_map(|(id, entry)| Some((entry.first_use.expand()?, id))).min() {
            Some((link, id)) => Err(self.module.fault_in(self.module.links[link].user, Fault::Undefined(id))),
            None => Ok(()),
        }
    }
}

/// What a type is made of or points to must be a type, even if it is declared later.
fn check_parts(module: &Module, maybe_defined: &FxHashMap<Id, Inst>) -> Result<(), Error> {
    let may_be_type = |id: Id| match module.definition(id) {
        Some(own) => grammar::declares_type(own),
        None => maybe_defined.get(&id).is_some_and(|first| (first.as_u32() as usize) < module.layout.global_count),
    };
    for global in module.globals() {
        let parts = match Op::from_u32(global.opcode.into()) {
            Some(Op::TypeStruct) => &global.operands[1..],
            Some(Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVector | Op::TypeMatrix) => &global.operands[1..2],
            Some(Op::TypePointer) => &global.operands[2..],
            _ => &[],
        };
        if let Some(&other) = parts.iter().find(|&&id| !may_be_type(id)) {
            return Err(module.fault_in(global.inst, Fault::NotType(other)));
        }
    }
    Ok(())
}

/// Only a pointer can be declared after the aggregate that holds it, so no type contains itself.
fn check_members(module: &Module) -> Result<(), Error> {
    for aggregate in module.globals().filter(|global| global.is(Op::TypeStruct) || global.is(Op::TypeArray)) {
        let is_pointer = |member: Instruction| member.is(Op::TypePointer) || member.is(Op::TypeUntypedPointerKHR);
        let is_late = |member: Instruction| member.inst >= aggregate.inst && !is_pointer(member);
        if let Some(&late) = aggregate.operands[1..].iter().find(|&&id| module.definition(id).is_some_and(is_late)) {
            return Err(module.fault_in(aggregate.inst, Fault::LateMember(late)));
        }
    }
    Ok(())
}

fn entry(ids: &mut Vec<IdEntry>, id: Id) -> &mut IdEntry {
    if ids.len() <= id as usize {
        ids.resize(id as usize + 1, IdEntry::default());
    }
    &mut ids[id as usize]
}

fn define(module: &mut Module, id: Id, inst: Inst) -> Result<(), Fault> {
    let earlier = std::mem::replace(&mut entry(&mut module.ids, id).definition, inst.into());
    if earlier.is_some() { Err(Fault::Redefined(id)) } else { Ok(()) }
}

fn add_use(module: &mut Module, id: Id, user: Inst, position: usize) {
    let link = module.links.push(UseLink { user, position: position as u16, next: None.into() });
    let entry = entry(&mut module.ids, id);
    match entry.last_use.expand() {
        Some(last) => module.links[last].next = link.into(),
        None => entry.first_use = link.into(),
    }
    entry.last_use = link.into();
}
