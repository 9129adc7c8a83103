//! Calls of functions that the model does not look into.
//!
//! A call that may write is an *event*. The target must have the source's events in the source's order, each with
//! arguments and visible memory that refine those in the source. Then the callees can do the same in both runs, so the
//! outcome of an event, and the memory after it, are looked up by its *time*: the number of events before it.
//!
//! A call that only reads can be moved, repeated or dropped. Its outcome is that of any earlier call, in either run,
//! that [agrees](agreement) with it, and otherwise unknown. That includes whether it is undefined, so the target cannot
//! add one unless it is `speculatable`.

mod agreement;
mod effect;
mod library;

use super::execute::Execution;
use super::lane::{Lane, Lanes, leaves};
use super::lockstep::Anchor;
use super::memory::{Cell, Place, View};
use super::provenance::{self, keeps_provenance};
use super::refine::Fault;
use super::rights::Rights;
use super::setting::{Role, Side};
use super::{Modelled, known, unmodelled};
use crate::solver::Term;
use rulec_dsl::Type;
use rulec_ir::{self as ir, AttributeList, ConstantKind, FunctionHeader, InstructionData, Module, Tail};
use std::collections::BTreeSet;

/// The bytes of a `byval` argument are compared one by one.
const MAX_COPIED_BYTES: u64 = 256;

/// What a call is, before it is made.
pub struct Request<'t> {
    /// `None` for an intrinsic or an instruction, which its shape names.
    pub callee: Option<Lane<'t>>,
    /// All that two calls must have in common apart from values: the types, and how they are passed.
    pub shape: String,
    /// Each with what the callee may do with it, if it is a pointer.
    pub arguments: Vec<(Cell<'t>, Rights)>,
    pub rights: Rights,
    /// Attributes that the model gives no meaning. The target may only have those that the source has.
    pub claims: BTreeSet<String>,
    pub result: ir::Type,
}

/// A call that has been made.
#[derive(Clone)]
pub struct Call<'t> {
    pub instruction: Option<ir::Instruction>,
    pub when: Term<'t>,
    pub is_event: bool,
    pub callee: Option<Lane<'t>>,
    shape: String,
    arguments: Vec<Cell<'t>>,
    /// For each argument, whether the callee may read, write, capture, give back and observe it.
    permissions: Vec<[Term<'t>; 5]>,
    pub rights: Rights,
    /// Whether it may read and write the local objects that have escaped, which its caller's promises do not cover.
    rights_to_escaped: Rights,
    claims: BTreeSet<String>,
    pub view: View<'t>,
    pub outcome: Outcome<'t>,
}

#[derive(Clone)]
pub struct Outcome<'t> {
    result: Vec<Cell<'t>>,
    /// Whether it fails to return.
    pub halts: Term<'t>,
    is_undefined: Term<'t>,
}

/// What the source promises at a call, by the attributes of the call, of the callee and of the source itself.
pub struct Precedent {
    /// `None` for a call through a pointer.
    name: Option<Vec<u8>>,
    rights: Rights,
    parameters: Vec<Rights>,
}

fn declaration<'m>(module: &'m Module, data: &InstructionData) -> Option<&'m FunctionHeader> {
    module.globals[module.as_global(data.callee()?)?].as_function()
}

/// The attributes of a call and of its callee.
pub fn lists<'m>(module: &'m Module, data: &InstructionData) -> Vec<&'m AttributeList> {
    let own = data.kind.as_call().map(|call| &module.pools[call].attributes);
    declaration(module, data).map(|header| &header.attributes).into_iter().chain(own).collect()
}

/// Those of each call whose attributes the model knows. Any other makes the pair undecided when it is reached.
pub fn precedents(Side { module, function }: Side) -> Vec<Precedent> {
    let precedent = |data: &InstructionData| {
        let (pools, lists) = (&module.pools, lists(module, data));
        let parameter = |index| Rights::of(pools, lists.iter().map(|list| list.parameter(index))).ok();
        let parameters = (0..data.arguments(pools).len()).map(parameter).collect::<Option<_>>()?;
        let rights = Rights::of(pools, lists.iter().map(|list| list.function)).ok()?;
        Some(Precedent { name: module.callee_name(data).map(<[u8]>::to_vec), rights, parameters })
    };
    known::instructions(function).filter(|data| data.callee().is_some()).filter_map(precedent).collect()
}

impl<'t> Execution<'_, 't> {
    pub fn call_function(&mut self, data: &InstructionData, call: ir::Call) -> Modelled<Lanes<'t>> {
        let (module, pools) = (self.module, &self.module.pools);
        let (site, lists) = (&pools[call], lists(module, data));
        let mut claims = known::call_of_function(module, site, &lists)?;
        let (callee, name) = self.callee(data, site)?;
        let mut arguments = Vec::new();
        for (index, &value) in data.arguments(pools).iter().enumerate() {
            let lanes = self.operand(value)?;
            let lanes = self.all_anchored(Anchor::Value, lanes);
            let lanes = self.attributed(lanes, lists.iter().map(|list| list.parameter(index)))?;
            self.operands.push((self.function.value_type(pools, value), lanes.clone()));
            arguments.push(lanes);
        }
        claims.extend(self.claim_about_zeros(&arguments.concat()));
        let rights = Rights::of(pools, lists.iter().map(|list| list.function))?;
        let lanes = match self.library_function(data, &arguments, rights)? {
            Some(lanes) => {
                let uses_stack = arguments.iter().flatten().map(|argument| self.is_on_stack(argument.object()));
                self.check_tail(site.tail, self.setting.terms.any(uses_stack));
                lanes
            }
            None => {
                let shape = format!("{name}{}", known::shape(module, self.function, data, &lists)?);
                let mut request = Request { callee, shape, arguments: Vec::new(), rights, claims, result: data.ty };
                self.pass(&mut request, data, &arguments)?;
                self.doubt_callee(data, &request);
                let lanes = self.perform(request)?;
                self.check_tail(site.tail, self.last_callee_sees_stack());
                lanes
            }
        };
        for (index, argument) in arguments.iter().enumerate() {
            if lists.iter().any(|list| pools.has_attribute(list.parameter(index), "returned")) {
                if !self.undefs_in(argument).is_empty() {
                    return unmodelled("the model does not know what `returned` promises of `undef`");
                }
                for (&given, &promised) in lanes.iter().zip(argument).filter(|(given, it)| given.ty == it.ty) {
                    self.cut_off(
                        promised.is_from_integer(),
                        "a callee returns a pointer that was made from an integer",
                    );
                    let is_same = given.bits().equals(promised.bits()) & keeps_provenance(promised, given);
                    self.forbid(!promised.poison & (given.poison | !is_same), "`returned` does not hold");
                }
            }
        }
        let lanes = self.moved(&lanes, &arguments.concat(), data.flags)?;
        let lanes = self.licensed(data, lanes)?;
        let lanes = self.attributed(lanes, lists.iter().map(|list| list.result))?;
        self.annotated(lanes, data.attachments)
    }

    /// With `nsz`, a zero argument may have either sign, and that can change all that an unknown function does.
    fn claim_about_zeros(&self, arguments: &[Lane<'t>]) -> Option<String> {
        let has_flag = self.function[self.instruction?].flags.contains(ir::Flags::NSZ);
        (has_flag && arguments.iter().any(|lane| lane.ty.kind == rulec_dsl::Kind::Float)).then(|| "nsz".to_owned())
    }

    /// The address that is called, or else the text of the inline assembly.
    fn callee(&mut self, data: &InstructionData, site: &ir::CallData) -> Modelled<(Option<Lane<'t>>, String)> {
        let (module, value) = (self.module, data.operands[0]);
        if let Some(constant) = value.as_constant()
            && let ConstantKind::InlineAssembly(_) = module.pools[constant].kind
        {
            self.doubt(self.setting.terms.truth(true), "the model does not know what inline assembly does", Fault::any);
            return Ok((None, module.display_constant(constant)));
        }
        let address = self.operand(value)?[0];
        let address = self.anchored(Anchor::Address, address);
        let address = self.definite(Anchor::Address, address);
        self.require_defined(&[address])?;
        if module.as_global(value).is_none() {
            self.forbid(address.bits().is_zero(), "the callee is null");
        }
        let objects = self.setting.objects;
        let is_misfit = |object| {
            objects.symbol(object).is_some_and(|symbol| {
                let Module { pools, globals, .. } = objects.sides[symbol.side].module;
                let (own, global) = (&module.pools, &globals[symbol.global]);
                let convention = global.as_function().map(|header| header.convention.map(|name| pools.text(name)));
                convention != Some(site.convention.map(|name| own.text(name)))
                    || pools.display_type(global.value_type) != own.display_type(site.function_type)
            })
        };
        let reason = "it calls a function with another type or convention than its own";
        self.cut_off(provenance::is_one_that(address.object(), is_misfit), reason);
        Ok((Some(address), String::new()))
    }

    /// Adds the arguments to a request. The target's callee keeps the promises that it makes at all calls in the source.
    fn pass(&mut self, request: &mut Request<'t>, data: &InstructionData, arguments: &[Lanes<'t>]) -> Modelled<()> {
        let (Module { pools, layout, .. }, lists) = (self.module, lists(self.module, data));
        let name = self.module.callee_name(data);
        let is_like = |it: &&Precedent| {
            let may_be_same = it.name.as_deref().zip(name).is_none_or(|(own, other)| own == other);
            self.role == Role::Target && may_be_same && it.parameters.len() == arguments.len()
        };
        let precedents: Vec<_> = self.setting.precedents.iter().filter(is_like).collect();
        let inherited = |of: &dyn Fn(&Precedent) -> Rights| precedents.iter().map(|it| of(it)).reduce(Rights::union);
        let always = Rights::DIVERGE | Rights::UNWIND | Rights::RETURN | Rights::MISBEHAVE;
        request.rights &= inherited(&|it| it.rights).unwrap_or(Rights::all()) | always;
        for (index, lanes) in arguments.iter().enumerate() {
            let sets = || lists.iter().map(|list| list.parameter(index));
            let Some(copied) = sets().find_map(|set| pools.type_attribute(set, "byval")) else {
                let rights =
                    Rights::of(pools, sets())? & inherited(&|it| it.parameters[index]).unwrap_or(Rights::all());
                request.arguments.extend(lanes.iter().map(|lane| (Cell::of(*lane), rights)));
                continue;
            };
            let (size, pointer) = (layout.size(pools, copied), lanes[0]);
            if size > MAX_COPIED_BYTES {
                return unmodelled(format!("it passes more than {MAX_COPIED_BYTES} bytes `byval`"));
            }
            self.validate(pointer, self.setting.objects.word(size), 1, Rights::READ)?;
            let regions = self.regions(pointer.object());
            let byte = |at| self.setting.history.read_any(&regions, Place::of(pointer, 1).plus(at), Type::int(8));
            request.arguments.extend((0..size).map(|offset| (byte(offset), Rights::all())));
            let align = sets().rev().find_map(|set| pools.int_attribute(set, "align"));
            self.align_copy(request, index, pointer, align, layout.abi_align(pools, copied).bytes());
        }
        Ok(())
    }

    /// The alignment of a `byval` argument says where the callee finds its copy, so the target must keep it. Without one,
    /// a code generator may take the pointer to be aligned as its type is. So the target's must be if the source's is,
    /// which an extra argument says by being poison.
    fn align_copy(
        &mut self,
        request: &mut Request<'t>,
        index: usize,
        pointer: Lane<'t>,
        align: Option<u64>,
        natural: u64,
    ) {
        let written = align.map_or("byval without align".to_owned(), |bytes| format!("byval align {bytes}"));
        request.claims.insert(format!("{written} on argument {}", index + 1));
        let assumed = if align.is_some() { 1 } else { natural };
        let is_misaligned = !(pointer.bits() & self.setting.objects.word(assumed - 1)).is_zero();
        self.doubt(is_misaligned, "it matters what alignment `byval` assumes without `align`", Fault::any);
        let flag = Lane::integer(self.setting.terms.number(8, 0)).poisoned_if(is_misaligned);
        request.arguments.push((Cell::of(flag), Rights::all()));
    }

    /// A counterexample lets the callee do anything, which is too much if more is known of it.
    fn doubt_callee(&mut self, data: &InstructionData, request: &Request<'t>) {
        let (module, always) = (self.module, self.setting.terms.truth(true));
        let known = request.callee.and_then(|callee| self.setting.objects.symbol(provenance::number(callee.object())?));
        let name = String::from_utf8_lossy(module.callee_name(data).unwrap_or_default());
        let is_defined = declaration(module, data).is_some_and(|header| header.is_definition);
        let has_attributes = declaration(module, data).is_some_and(|it| it.attributes != AttributeList::default());
        let is_new = || self.setting.precedents.iter().all(|it| it.name.as_deref() != Some(name.as_bytes()));
        let is_specialised = has_attributes && self.setting.precedents.iter().any(|it| it.name.is_none()) && is_new();
        let is_opaque = self.setting.is_in_place();
        if library::is_runtime(&name) || !is_opaque && (is_defined || library::is_standard(&name)) {
            self.doubt(always, &format!("the model does not know what `@{name}` does"), Fault::any);
        } else if known.is_some() && name.is_empty() || is_specialised {
            self.doubt(
                always,
                "the model does not use the attributes of a function that is called indirectly",
                Fault::any,
            );
        }
        if let Some(claim) = request.claims.iter().find(|claim| known::is_telling(claim)) {
            self.doubt(always, &format!("the model does not use what `{claim}` promises"), Fault::any);
        }
    }

    /// `tail` promises that the callee leaves the caller's stack alone.
    fn check_tail(&mut self, tail: Option<Tail>, uses_stack: Term<'t>) {
        if tail == Some(Tail::Tail) {
            self.cut_off(uses_stack, "a `tail` call can reach a stack slot");
        }
    }

    fn last_callee_sees_stack(&self) -> Term<'t> {
        let terms = self.setting.terms;
        let seen = self.calls.last().into_iter().flat_map(|call| &call.view.locals);
        terms.any(seen.map(|(local, when)| *when & self.is_on_stack(provenance::numbered(terms, *local))))
    }

    /// An instruction or an intrinsic that is taken for a call of some unknown function with these rights.
    /// The cells that it has `read` count as further arguments.
    pub fn opaque(
        &mut self,
        name: &str,
        arguments: &[Lane<'t>],
        read: &[Cell<'t>],
        rights: Rights,
        result: ir::Type,
    ) -> Modelled<Lanes<'t>> {
        if !self.rights.contains(rights & Rights::MEMORY) {
            return unmodelled(format!("its attributes about memory may forbid `{name}`"));
        }
        let types = |lanes: &[Lane]| lanes.iter().map(|lane| (lane.ty, lane.provenance.is_some())).collect::<Vec<_>>();
        let shape = format!("{name} {:?} {:?}", types(arguments), leaves(self.module, result)?);
        let claims = self.claim_about_zeros(arguments).into_iter().collect();
        let cells = arguments.iter().map(|lane| Cell::of(*lane)).chain(read.iter().copied());
        let arguments = cells.map(|cell| (cell, rights)).collect();
        self.perform(Request { callee: None, shape, arguments, rights, claims, result })
    }

    /// A volatile access is an event, as if a device saw it. There may be plain memory at the address instead, so a load
    /// must `read` the same cells there as it does in the source.
    pub fn volatile(
        &mut self,
        name: &str,
        arguments: &[Lane<'t>],
        read: &[Cell<'t>],
        result: ir::Type,
    ) -> Modelled<Lanes<'t>> {
        let stalls = if name == "store" { Rights::DIVERGE } else { Rights::empty() };
        // A device sees the bits of a float, and not its type.
        let as_bits = |lane: &Lane<'t>| match lane.ty.kind {
            rulec_dsl::Kind::Float => Lane::integer(lane.bits()).poisoned_if(lane.poison),
            _ => *lane,
        };
        let arguments: &Lanes = &arguments.iter().map(as_bits).collect();
        self.opaque(&format!("volatile {name}"), arguments, read, Rights::HIDDEN | Rights::RETURN | stalls, result)
    }

    /// An atomic instruction or `va_arg` may do anything to memory. So it must stay as and where it is.
    pub fn barrier(&mut self, data: &InstructionData) -> Modelled<Lanes<'t>> {
        let Some(name) = known::barrier(&self.module.pools, data.kind) else {
            return unmodelled(format!("it uses `{}`", data.kind.keyword()));
        };
        let operands = data.operands.iter().map(|value| self.operand(*value)).collect::<Modelled<Vec<_>>>()?;
        let lanes = self.unknown_effect(&name, &operands.concat(), data.ty)?;
        self.annotated(lanes, data.attachments)
    }

    pub fn unknown_effect(&mut self, name: &str, arguments: &[Lane<'t>], result: ir::Type) -> Modelled<Lanes<'t>> {
        let keyword = name.split(';').next().unwrap_or(name);
        self.doubt(
            self.setting.terms.truth(true),
            &format!("the model does not know what `{keyword}` does"),
            Fault::any,
        );
        self.opaque(name, arguments, &[], Rights::all() - Rights::DIVERGE - Rights::UNWIND, result)
    }
}
