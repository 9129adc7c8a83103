//! Works out where the bits of each argument and result travel. Callers and callees follow the same plan.

use super::reference::Reference;
use crate::builder::{Extension, LARGEST_FRAME};
use crate::error::{Result, unsupported};
use crate::input::Input;
use rulec_dsl::{Kind, Register, Type};
use rulec_ir::{self as ir, AttributeValue, FloatKind, TypeKind};
use rulec_target::convention::{Assigner, Assignment, Item, ItemKind, Variant};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// A scalar within a [`Transfer`]. It is extended to fill its carrier.
#[derive(Clone, Copy)]
pub(crate) struct Carried {
    /// In bits.
    pub offset: u32,
    pub ty: Type,
    pub carrier: Type,
}

/// A part of a [`Transfer`] that has a legal type and one location.
#[derive(Clone, Copy)]
pub(crate) struct ArgumentPiece {
    /// In bits.
    pub offset: u32,
    pub ty: Type,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub(crate) enum Location {
    /// With the position of its lowest bit in the register.
    Register(Register, u32),
    Stack(u32),
    /// The stack of registers on which 80-bit floats are returned. A shorter float is converted.
    Extended,
}

/// An item of the convention: some scalars laid side by side, and cut into pieces.
pub(crate) struct Transfer {
    pub scalars: SmallVec<[Carried; 1]>,
    pub pieces: SmallVec<[ArgumentPiece; 2]>,
    pub extension: Extension,
    pub memory: Option<ByValue>,
    /// The only scalar is the address of a copy of the argument.
    pub reference: Option<Reference>,
}

impl Transfer {
    /// Whether it is a result that its receiver must take, even if it has no use for it.
    pub fn is_extended(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece.location, Location::Extended))
    }

    /// How many of a call's scalars it takes.
    pub fn scalar_count(&self) -> usize {
        self.scalars.len().max(1)
    }
}

/// The memory that a `byval` pointer passes. The transfer's pieces are only those in registers.
pub(crate) struct ByValue {
    pub size: u32,
    pub alignment: u64,
    pub assignment: Assignment,
}

/// The transfers of all arguments, or of a result, in the order of their scalars.
pub(crate) struct CallPlan<'t> {
    pub transfers: Vec<Transfer>,
    pub assigner: Assigner<'t>,
    /// A result never travels by reference.
    is_for_arguments: bool,
    pub is_variadic: bool,
}

impl CallPlan<'_> {
    /// Each transfer, after the position of its first scalar among those of the call.
    pub fn positions(&self) -> impl Iterator<Item = (usize, &Transfer)> {
        self.transfers
            .iter()
            .scan(0, |next, transfer| Some((std::mem::replace(next, *next + transfer.scalar_count()), transfer)))
    }
}

pub(crate) struct Signature<'t> {
    /// They start with the address of the result, if it goes through memory.
    pub arguments: CallPlan<'t>,
    /// `None` if the result goes through memory.
    pub result: Option<Vec<Transfer>>,
}

/// What the attributes of an argument or result say about how it travels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passing {
    pub extension: Extension,
    /// It is beyond the parameters of a variadic function.
    pub unnamed: bool,
    by_value: Option<ir::Type>,
    pub result_address: bool,
    pub alignment: Option<u64>,
    stack_alignment: Option<u64>,
}

/// Later sets take precedence.
pub(crate) fn passing_of(input: &Input, sets: [ir::AttributeSet; 2]) -> Result<Passing> {
    let (names, mut passing) = (&input.vocabulary.attributes, Passing::default());
    for &ir::Attribute { name, value } in sets.iter().flat_map(|&set| &input.pools[set]) {
        match value {
            AttributeValue::String(_) => {}
            _ if name == names.zero_extend => passing.extension = Extension::Zero,
            _ if name == names.sign_extend => passing.extension = Extension::Sign,
            AttributeValue::Type(ty) if name == names.by_value => passing.by_value = Some(ty),
            AttributeValue::Type(_) if &input.pools[name] == b"sret" => passing.result_address = true,
            AttributeValue::Int(bytes) if name == names.align => passing.alignment = Some(bytes),
            AttributeValue::Int(bytes) if name == names.align_stack => passing.stack_alignment = Some(bytes),
            _ if names.foreign.contains(&name) => {
                return unsupported(format!("an argument with `{}`", input.pools.text(name)));
            }
            _ => {}
        }
    }
    Ok(passing)
}

fn convention_variant<'t>(input: &Input<'_, 't>, convention: Option<ir::Name>, variadic: bool) -> Result<&'t Variant> {
    let found = input.target.convention.variant(convention.map(|name| &input.pools[name]), variadic);
    let name = || convention.map(|name| input.pools.text(name)).unwrap_or_default();
    found.map_or_else(|| unsupported(format!("the calling convention `{}`", name())), Ok)
}

/// Refuses a vector that other compilers would pass in a longer register, unless the call stays within the module.
pub(super) fn check_vectors(
    input: &Input,
    convention: Option<ir::Name>,
    mut types: impl Iterator<Item = ir::Type>,
) -> Result {
    let own = &input.target.convention;
    let longest = own.vector_sizes.last().filter(|_| !own.longer_vectors_with.is_empty());
    let is_long = |ty: &ir::Type| {
        matches!(input.pools[*ty], TypeKind::Vector { scalable: false, .. })
            && longest.is_some_and(|&bytes| input.layout.size(input.pools, *ty) > bytes.into())
    };
    let Some(ty) = types.find(is_long).filter(|_| convention.is_none_or(|name| &input.pools[name] != b"fastcc")) else {
        return Ok(());
    };
    let mut stated = input.setting("target-features").unwrap_or_default().split(|&byte| byte == b',');
    match stated.find_map(|entry| own.longer_vectors_with.iter().find(|feature| feature.as_bytes() == entry)) {
        Some(feature) => unsupported(format!("passing `{}` with `{feature}`", input.pools.display_type(ty))),
        None => Ok(()),
    }
}

/// For the arguments, and for the result.
pub(super) fn empty_plans<'t>(input: &Input<'_, 't>, variant: &'t Variant) -> (CallPlan<'t>, CallPlan<'t>) {
    let plan = |clauses, is_for_arguments| CallPlan {
        transfers: Vec::new(),
        assigner: Assigner::new(&input.target.convention, clauses),
        is_for_arguments,
        is_variadic: false,
    };
    (plan(&variant.arguments, true), plan(&variant.results, false))
}

/// `attributes` are those of the function, and then those of the call.
pub(super) fn plan_signature<'t>(
    input: &Input<'_, 't>,
    convention: Option<ir::Name>,
    function_type: ir::Type,
    arguments: impl Iterator<Item = ir::Type>,
    attributes: [&ir::AttributeList; 2],
) -> Result<Signature<'t>> {
    let declared = input.pools.signature(function_type);
    let variant = convention_variant(input, convention, declared.variadic)?;
    let (mut plan, mut result) = empty_plans(input, variant);
    plan.is_variadic = declared.variadic;
    plan_value(input, &mut result, declared.result, passing_of(input, attributes.map(|list| list.result))?)?;
    let result = (result.assigner.stack == 0).then_some(result.transfers);
    if result.is_none() {
        let passing = Passing { result_address: true, ..Passing::default() };
        plan_scalar(input, &mut plan, input.address, input.address.bytes(), passing);
    }
    plan.transfers.reserve(arguments.size_hint().0);
    for (index, ty) in arguments.enumerate() {
        let passing = passing_of(input, attributes.map(|list| list.parameter(index)))?;
        plan_value(input, &mut plan, ty, Passing { unnamed: index >= declared.parameters.len(), ..passing })?;
        if u64::from(plan.assigner.stack) > LARGEST_FRAME / 2 {
            return unsupported(format!("a list of arguments of more than {} bytes", LARGEST_FRAME / 2));
        }
    }
    Ok(Signature { arguments: plan, result })
}

fn plan_value(input: &Input, plan: &mut CallPlan, ty: ir::Type, passing: Passing) -> Result {
    if let Some(pointee) = passing.by_value {
        return plan_memory(input, plan, pointee, passing);
    }
    let alignment = passing.stack_alignment.unwrap_or_else(|| input.layout.abi_align(input.pools, ty).bytes());
    let alignment = alignment.clamp(1, input.target.convention.maximum_alignment.into()) as u32;
    match input.pools[ty] {
        TypeKind::Void => {}
        TypeKind::Float(FloatKind::Extended) => plan_extended(input, plan, passing)?,
        TypeKind::Vector { lanes, .. } => plan_vector(input, plan, input.lane_type(ty)?, lanes, alignment, passing),
        TypeKind::Struct { .. } | TypeKind::Array { .. } => {
            let types = input.scalar_types(ty)?;
            let convention = &input.target.convention;
            let is_integer = |ty| match input.pools[ty] {
                TypeKind::Int(bits) => !convention.is_referenced(bits),
                ref kind => matches!(kind, TypeKind::Pointer { .. }),
            };
            // A float that is narrower than its register is planned by itself, unless they all go on the stack.
            let is_whole = |&member_size: &u32| {
                let (size, named) = (member_size * types.len() as u32, !passing.unnamed);
                let item = Item { kind: ItemKind::Homogeneous, size, member_size, alignment, named };
                let is_narrow = member_size == types[0].bytes()
                    && types[0].kind == Kind::Float
                    && !input.vocabulary.is_legal(types[0]);
                !is_narrow || plan.assigner.clone().assign(item).slots.is_empty()
            };
            if let Some(member_size) = homogeneous_member(input, ty)?.filter(is_whole) {
                let scalars = side_by_side(types.iter().map(|&ty| (ty, ty)));
                plan_item(input, plan, ItemKind::Homogeneous, scalars, Some(member_size), alignment, passing);
            } else if matches!(input.pools[ty], TypeKind::Array { element, length: 1.. } if is_integer(element)) {
                let scalars = side_by_side(types.iter().map(|&ty| (ty, whole_words(input, ty))));
                plan_item(input, plan, ItemKind::IntegerArray, scalars, None, alignment, passing);
            } else {
                for (_, member) in input.members(ty)? {
                    plan_value(input, plan, member, Passing { unnamed: passing.unnamed, ..Passing::default() })?;
                }
            }
        }
        _ => plan_scalar(input, plan, input.lane_type(ty)?, alignment, passing),
    }
    Ok(())
}

/// The size of each member, if an aggregate is made of few enough floats, or vectors, of one size.
fn homogeneous_member(input: &Input, ty: ir::Type) -> Result<Option<u32>> {
    let convention = &input.target.convention;
    let (mut waiting, mut count, mut common) = (vec![ty], 0, None);
    while let Some(ty) = waiting.pop() {
        if input.pools.is_aggregate(ty) {
            waiting.extend(input.members(ty)?.into_iter().map(|(_, member)| member));
            continue;
        }
        let (lane, lanes) = (input.lane_type(ty)?, input.pools.member_count(ty));
        let bits = lane.bits * lanes.unwrap_or(1) as u32;
        let qualifies = match lanes {
            Some(_) => convention.vector_sizes.iter().any(|size| size * 8 == bits),
            None => lane.kind == Kind::Float && input.vocabulary.legal_holder(Kind::Float, lane.bits).is_some(),
        };
        count += 1;
        let member = (lanes.is_some(), bits / 8);
        if !qualifies || count > convention.homogeneous_members || *common.get_or_insert(member) != member {
            return Ok(None);
        }
    }
    Ok(common.map(|(_, size)| size))
}

/// The item that an unnamed argument is, if it is a scalar or a vector that travels whole.
pub(super) fn unnamed_item(input: &Input, ty: ir::Type) -> Option<Item> {
    let size = u32::try_from(input.layout.size(input.pools, ty)).ok()?;
    let kind = match input.pools[ty] {
        TypeKind::Struct { .. } | TypeKind::Array { .. } => return None,
        TypeKind::Vector { .. } => input.target.convention.vector_sizes.contains(&size).then_some(ItemKind::Vector)?,
        TypeKind::Float(FloatKind::Extended) => ItemKind::Extended,
        TypeKind::Float(_) if input.vocabulary.legal_holder(Kind::Float, 8 * size).is_some() => ItemKind::Float,
        _ => ItemKind::Integer,
    };
    let alignment = input.layout.abi_align(input.pools, ty).bytes() as u32;
    Some(Item { kind, size, member_size: size, alignment, named: false })
}

pub(super) fn whole_words(input: &Input, ty: Type) -> Type {
    Type::int(ty.bits.next_multiple_of(input.vocabulary.word.bits))
}

pub(super) fn plan_scalar(input: &Input, plan: &mut CallPlan, ty: Type, alignment: u32, passing: Passing) {
    if plan.is_for_arguments && ty.kind == Kind::Int && input.target.convention.is_referenced(ty.bits) {
        return plan_reference(input, plan, Reference::Integer(ty, passing.extension), passing);
    }
    if !plan.is_for_arguments && is_further_float(input, plan, ty) {
        return plan_extended_result(input, plan, ty, passing);
    }
    let (kind, carrier) = match input.vocabulary.legal_holder(Kind::Float, ty.bits) {
        Some(holder) if ty.kind == Kind::Float => (ItemKind::Float, holder),
        _ if passing.result_address => (ItemKind::ResultAddress, ty),
        _ => (ItemKind::Integer, whole_words(input, ty)),
    };
    plan_item(input, plan, kind, side_by_side([(ty, carrier)]), None, alignment, passing);
}

/// Whether a result is a `float` or a `double` that comes too late for a register, and takes the way of 80-bit floats.
fn is_further_float(input: &Input, plan: &CallPlan, ty: Type) -> bool {
    let Some(most) = input.target.convention.float_results else { return false };
    let converts = |opcode| input.vocabulary.extended(opcode).is_some();
    let item = Item { kind: ItemKind::Float, size: ty.bytes(), member_size: ty.bytes(), alignment: 1, named: true };
    [Type::float(32), Type::float(64)].contains(&ty)
        && [input.operations.fpext, input.operations.fptrunc].into_iter().all(converts)
        && !(1..=most).contains(&plan.assigner.clone().assign(item).slots.end)
}

/// An 80-bit float is an argument of sixteen bytes, and a result that has a way of its own.
pub(super) fn plan_extended(input: &Input, plan: &mut CallPlan, passing: Passing) -> Result {
    if input.target.convention.extended_results == 0 {
        return unsupported("passing an 80-bit float, in a convention without `extended-results`,");
    }
    if plan.is_for_arguments {
        plan_extended_item(input, plan, Type::EXTENDED, passing);
    } else {
        plan_extended_result(input, plan, Type::EXTENDED, passing);
    }
    Ok(())
}

fn plan_extended_item(input: &Input, plan: &mut CallPlan, ty: Type, passing: Passing) {
    plan_item(input, plan, ItemKind::Extended, side_by_side([(ty, Type::int(128))]), None, 16, passing);
}

fn plan_extended_result(input: &Input, plan: &mut CallPlan, ty: Type, passing: Passing) {
    if plan.transfers.iter().filter(|own| own.is_extended()).count()
        == input.target.convention.extended_results as usize
    {
        return plan_extended_item(input, plan, ty, passing);
    }
    let (scalars, extension) = (side_by_side([(ty, ty)]), Extension::Any);
    let pieces = smallvec![ArgumentPiece { offset: 0, ty, location: Location::Extended }];
    plan.transfers.push(Transfer { scalars, pieces, extension, memory: None, reference: None });
}

fn plan_reference(input: &Input, plan: &mut CallPlan, reference: Reference, passing: Passing) {
    let (scalars, position) = (side_by_side([(input.address, input.address)]), plan.transfers.len());
    let passing = Passing { unnamed: passing.unnamed, ..Passing::default() };
    plan_item(input, plan, ItemKind::Integer, scalars, None, input.address.bytes(), passing);
    plan.transfers[position].reference = Some(reference);
}

/// As in LLVM, the number of lanes is rounded up to a power of two, small integer lanes grow to fill the smallest
/// vector, and a long vector is cut into several of the largest. A *ragged* vector, whose lanes are rounded up and then do
/// not just fill a register, travels lane by lane, each as a vector if it is as long as one.
fn plan_vector(input: &Input, plan: &mut CallPlan, lane: Type, lanes: u32, alignment: u32, passing: Passing) {
    let sizes = &input.target.convention.vector_sizes;
    let (Some(smallest), Some(largest)) = (sizes.first().map(|size| size * 8), sizes.last().map(|size| size * 8))
    else {
        return (0..lanes).for_each(|_| plan_scalar(input, plan, lane, lane.bytes().next_power_of_two(), passing));
    };
    let is_padded = input.target.convention.padded_vectors || lanes == 1;
    let is_lone = lanes == 1 && lane.bits < smallest && !input.target.convention.single_lane_vectors;
    let rounded = lanes.next_power_of_two() * lane.bits;
    let may_be_short = is_padded && lane.kind == Kind::Float;
    let fills = lane.bits >= 8 && sizes.iter().any(|size| size * 8 == rounded) || may_be_short && rounded <= largest;
    if !lanes.is_power_of_two() && !fills {
        if sizes.contains(&lane.bytes()) {
            return (0..lanes).for_each(|_| plan_vector(input, plan, lane, 1, lane.bytes(), passing));
        }
        // The first lane is placed as the start of a wide integer is, unless it is only a part of a word.
        let own = lane.bytes().next_power_of_two().min(input.target.convention.maximum_alignment);
        let is_aligned = !is_padded && lane.kind == Kind::Int && lane.bits >= input.vocabulary.word.bits;
        let alignments = [if is_aligned { alignment } else { own }].into_iter().chain(std::iter::repeat(own));
        return alignments
            .take(lanes as usize)
            .for_each(|alignment| plan_scalar(input, plan, lane, alignment, passing));
    }
    if lane.bits > smallest || is_lone {
        return (0..lanes).for_each(|_| plan_scalar(input, plan, lane, alignment, passing));
    }
    let carrier = match lane.kind {
        Kind::Int if is_padded && lane.bits >= 8 => Type::int(lane.bits.next_power_of_two()),
        Kind::Int => Type::int(lane.bits.next_power_of_two().max(8).max(smallest / lanes.next_power_of_two())),
        _ => lane,
    };
    let bits = (lanes.next_power_of_two() * carrier.bits).clamp(smallest, largest);
    let (held, alignment) = (bits / carrier.bits, (bits / 8).min(input.target.convention.maximum_alignment));
    for first in (0..lanes).step_by(held as usize) {
        let scalars = side_by_side((first..lanes.min(first + held)).map(|_| (lane, carrier)));
        plan_item(input, plan, ItemKind::Vector, scalars, Some(bits / 8), alignment, passing);
    }
}

fn plan_memory(input: &Input, plan: &mut CallPlan, pointee: ir::Type, passing: Passing) -> Result {
    let size = input.layout.size(input.pools, pointee);
    if size > LARGEST_FRAME / 2 || input.pools.is_scalable(pointee) {
        return unsupported(format!("passing `{}` by value", input.pools.display_type(pointee)));
    }
    let alignment = passing.alignment.unwrap_or_else(|| input.layout.abi_align(input.pools, pointee).bytes()).max(1);
    if input.target.convention.by_reference.memory {
        plan_reference(input, plan, Reference::Memory { size: size as u32, alignment }, passing);
        return Ok(());
    }
    let word = input.vocabulary.word;
    let assignment = plan.assigner.assign(Item {
        kind: ItemKind::Memory,
        size: size as u32,
        member_size: word.bytes(),
        alignment: passing.stack_alignment.unwrap_or(alignment).clamp(1, LARGEST_FRAME) as u32,
        named: !passing.unnamed,
    });
    let first_home = input.target.convention.pools.iter().position(|pool| pool.home);
    if !assignment.slots.is_empty() && first_home != Some(assignment.pool) {
        return unsupported("`byval` in registers that have no home");
    }
    let pieces = register_pieces(input, assignment.pool, assignment.slots.clone(), word.bytes()).collect();
    let memory = Some(ByValue { size: size as u32, alignment, assignment });
    let (scalars, extension) = (SmallVec::new(), Extension::Any);
    plan.transfers.push(Transfer { scalars, pieces, extension, memory, reference: None });
    Ok(())
}

fn plan_item(
    input: &Input,
    plan: &mut CallPlan,
    kind: ItemKind,
    scalars: SmallVec<[Carried; 1]>,
    member_size: Option<u32>,
    alignment: u32,
    passing: Passing,
) {
    let first = scalars[0].carrier;
    let member_size = member_size.unwrap_or(first.bytes());
    let size = (scalars.iter().map(|each| each.carrier.bits).sum::<u32>() / 8).next_multiple_of(member_size);
    let assignment = plan.assigner.assign(Item { kind, size, member_size, alignment, named: !passing.unnamed });
    let mut pieces: SmallVec<[ArgumentPiece; 2]> =
        register_pieces(input, assignment.pool, assignment.slots.clone(), member_size).collect();
    if assignment.stack.is_none() {
        join_vector_pieces(input, &mut pieces, &scalars, member_size);
    }
    if let Some(stack) = assignment.stack {
        let is_uniform = pieces.is_empty() && scalars.iter().all(|each| each.carrier == first);
        let vector = Type { lanes: (member_size * 8 / first.bits) as u16, ..first };
        // It is loaded as a spilled one is, which may need the alignment of a spill slot.
        let place = stack + input.target.convention.reserved_stack;
        let is_aligned = place.is_multiple_of(member_size.min(input.target.stack_alignment));
        let types = [(vector, scalars.len() > 1 && is_aligned), (first, true)];
        let whole = types.into_iter().find(|&(ty, may)| is_uniform && may && input.vocabulary.is_legal(ty));
        let ty = whole.map_or(input.vocabulary.word, |(ty, _)| ty);
        let start = pieces.last().map_or(0, |last| (last.offset + last.ty.bits) / 8);
        let piece = |at| ArgumentPiece { offset: at * 8, ty, location: Location::Stack(stack + at - start) };
        pieces.extend((start..size).step_by(ty.bytes() as usize).map(piece));
    }
    plan.transfers.push(Transfer { scalars, pieces, extension: passing.extension, memory: None, reference: None });
}

/// Makes one piece of those that hold a member, if that is a legal vector and their registers make up one for it.
fn join_vector_pieces(input: &Input, pieces: &mut SmallVec<[ArgumentPiece; 2]>, scalars: &[Carried], member_size: u32) {
    let (file, machine, bits) = (&input.target.registers, input.target.machine(), member_size * 8);
    let register = |piece: &ArgumentPiece| {
        if let Location::Register(register, 0) = piece.location { Some(register) } else { None }
    };
    let joined = |parts: &[ArgumentPiece]| {
        let lanes = || scalars.iter().filter(|lane| lane.offset / bits == parts[0].offset / bits);
        let element = lanes().next()?.carrier;
        let ty = Type { lanes: (bits / element.bits) as u16, ..element };
        let whole = file.aligned(register(&parts[0])?, machine.classes[machine.home(ty)?].bank?)?;
        let is_in_place = |part: &ArgumentPiece| {
            register(part).and_then(|own| file.offset_in(own, whole)) == Some(part.offset % bits / 8)
        };
        let is_vector = parts.len() > 1 || file.ty(whole).lanes > 1;
        let fits = ty.lanes > 1 && is_vector && file.ty(whole).bytes() == member_size;
        (fits && parts.iter().all(is_in_place) && lanes().all(|lane| lane.carrier == element))
            .then_some(ArgumentPiece { offset: parts[0].offset, ty, location: Location::Register(whole, 0) })
    };
    if scalars.len() > 1 {
        let members = pieces.chunk_by(|first, second| first.offset / bits == second.offset / bits);
        let members = members.map(|parts| joined(parts).map_or(SmallVec::from_slice(parts), |whole| smallvec![whole]));
        *pieces = members.flat_map(|pieces: SmallVec<[ArgumentPiece; 2]>| pieces).collect();
    }
}

/// One piece for each register, or for each slot if the members are smaller than a register.
pub(super) fn register_pieces(
    input: &Input,
    pool: usize,
    slots: Range<u32>,
    member_size: u32,
) -> impl Iterator<Item = ArgumentPiece> {
    let (pools, start) = (&input.target.convention.pools, slots.start);
    let step = pools.get(pool).map_or(1, |pool| member_size.div_ceil(pool.slot).min(pool.slots_per_register));
    slots.step_by(step as usize).map(move |slot| {
        let pool = &pools[pool];
        let register = pool.registers[(slot / pool.slots_per_register) as usize];
        let whole = input.target.registers.ty(register);
        let float = Type::float(whole.total_bits().min(member_size * 8));
        let is_whole = if whole.lanes > 1 { !input.vocabulary.is_legal(float) } else { whole.kind == Kind::Int };
        let ty = if is_whole { whole } else { float };
        let (machine, offset) = (input.target.machine(), slot % pool.slots_per_register * pool.slot);
        let narrower =
            machine.home(ty).and_then(|class| machine.classes[class].bank).filter(|&bank| bank != register.bank);
        let location = match narrower.and_then(|bank| input.target.registers.starting_at(register, offset, bank)) {
            Some(part) => Location::Register(part, 0),
            None => Location::Register(register, offset * 8),
        };
        let stride = if whole.kind == Kind::Int { pool.slot } else { pool.slot.min(member_size) };
        ArgumentPiece { offset: (slot - start) * stride * 8, ty, location }
    })
}

/// Takes the type and the carrier of each scalar.
fn side_by_side(scalars: impl IntoIterator<Item = (Type, Type)>) -> SmallVec<[Carried; 1]> {
    let place = |end: &mut u32, (ty, carrier): (Type, Type)| {
        *end += carrier.bits;
        Some(Carried { offset: *end - carrier.bits, ty, carrier })
    };
    scalars.into_iter().scan(0, place).collect()
}
