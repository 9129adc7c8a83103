//! Runs a function on unknown arguments and unknown memory.

use super::call::Call;
use super::flow::Edge;
use super::foreign::Origin;
use super::lane::{Lane, Lanes};
use super::licence::Liberty;
use super::lockstep::{Anchor, Guide};
use super::memory::{Access, Local, State, Twins, marked_slots};
use super::refine::Fault;
use super::rights::Rights;
use super::setting::{Role, Setting, Side};
use super::undef::{Definition, Draws};
use super::{Modelled, Obstacle, known, unmodelled};
use crate::solver::{Symbolic, Term};
use rulec_dsl::Evaluator;
use rulec_ir::{self as ir, AttributeList, Block, Function, InstructionData, Kind, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// An outcome is zero for no trap, 1 for `llvm.trap`, and 256 more than the argument for `llvm.ubsantrap`.
pub const TRAP_BITS: u32 = 9;
/// The most instructions of one run, with its loops unrolled.
const MAX_STEPS: usize = 20_000;

/// How a function is run.
#[derive(Clone, Copy)]
pub struct Plan<'p> {
    /// The positions of the arguments that may be `undef`.
    pub undef_arguments: &'p [usize],
    /// How often a loop may repeat.
    pub unroll: u32,
}

/// What one instruction did.
pub struct Step<'t> {
    pub instruction: ir::Instruction,
    pub reached: Term<'t>,
    pub lanes: Lanes<'t>,
    /// Those of a store or a call.
    pub operands: Vec<(ir::Type, Lanes<'t>)>,
    /// Whether the behaviour is undefined by now.
    pub undefined: Term<'t>,
    /// Whether the run goes on.
    pub continues: Term<'t>,
}

/// The behaviour is undefined if both hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hazard<'t> {
    pub guard: Term<'t>,
    pub condition: Term<'t>,
}

/// Paths that the model does not follow. A proof needs them to be impossible, and a counterexample avoids them.
#[derive(Clone)]
pub struct Limit<'t> {
    pub when: Term<'t>,
    pub obstacle: Obstacle,
    pub is_loop: bool,
}

/// Where the model allows more than may be real. That does a proof no harm, but a counterexample must avoid it.
#[derive(Clone)]
pub struct Doubt<'t> {
    pub when: Term<'t>,
    pub obstacle: Obstacle,
    /// The faults that it could feign.
    pub concerns: fn(Fault) -> bool,
}

pub struct Execution<'a, 't> {
    pub setting: &'a Setting<'a, 't>,
    pub role: Role,
    pub module: &'a Module,
    pub function: &'a Function,
    pub attributes: AttributeList,
    pub rights: Rights,
    pub unroll: u32,
    pub world: Symbolic<'t>,
    pub evaluator: Evaluator,
    pub liberty: Liberty<'t>,

    /// The current instruction, whether the run gets to it, and in what state.
    pub instruction: Option<ir::Instruction>,
    pub reached: Term<'t>,
    pub state: State<'t>,
    pub operands: Vec<(ir::Type, Lanes<'t>)>,
    pub edges: FxHashMap<Block, Vec<Edge<'t>>>,
    pub values: FxHashMap<ir::Value, Definition<'t>>,
    /// For a value that is used after its loop, what it was when it was last computed on the current path.
    pub latest: BTreeMap<ir::Instruction, Lanes<'t>>,

    /// The bits that were frozen, for each choice of a `freeze`.
    pub frozen: FxHashMap<Term<'t>, Term<'t>>,
    /// The choices that are made again at each use.
    pub undefs: FxHashSet<Term<'t>>,
    /// Terms that are known to have none of those below them.
    pub settled: RefCell<FxHashSet<Term<'t>>>,
    pub draws: Draws<'t>,
    /// For each choice that stands for `undef` from memory or from a callee.
    pub origins: FxHashMap<Term<'t>, Origin<'t>>,
    /// What the run needs to be defined, whichever way it goes.
    pub required: FxHashSet<Term<'t>>,

    pub marked_slots: FxHashSet<ir::Value>,
    pub locals: Vec<Local<'t>>,
    pub twins: Twins<'t>,
    /// The local objects in the order in which they were first shown, and on which path.
    pub shown: Vec<(u32, Term<'t>)>,
    /// Two local objects, and the two conditions under which they are alive together.
    pub neighbours: Vec<([u32; 2], [Term<'t>; 2])>,
    /// What holds of the address of each local object.
    pub facts: Vec<(u32, Term<'t>)>,
    /// The local objects whose addresses it computes with.
    pub observed: BTreeSet<u32>,
    /// The bases of the pointers that others may have got. One that comes back has lost its basis.
    pub leaked: BTreeSet<u32>,
    pub accesses: Vec<Access<'t>>,
    pub calls: Vec<Call<'t>>,
    /// For the target, the calls of the source that only read, and the source's `undefs`.
    pub readers: Vec<Call<'t>>,
    pub source_undefs: FxHashSet<Term<'t>>,

    /// Each with the path that it is on.
    pub anchors: Vec<(Anchor, Lane<'t>, Term<'t>)>,
    /// The truths that it computes, other than by logic on those that it has.
    pub conditions: Vec<Term<'t>>,
    pub truths: FxHashSet<Term<'t>>,
    pub guide: Option<Guide<'t>>,

    pub steps: Vec<Step<'t>>,
    pub hazards: Vec<Hazard<'t>>,
    /// Why the behaviour may be undefined, in words. The first that applies is reported.
    pub causes: Vec<(Hazard<'t>, Cow<'static, str>)>,
    /// Whether any of the hazards happens.
    pub undefined: Term<'t>,
    pub limits: Vec<Limit<'t>>,
    pub doubts: Vec<Doubt<'t>>,
    /// Which trap ends the run.
    pub trap: Term<'t>,
    pub returns: Term<'t>,
    pub result: Lanes<'t>,
    /// Whether the caller gets to see memory, by a return or by unwinding, and how it finds it.
    pub ending: Option<(Term<'t>, State<'t>)>,
}

impl<'a, 't> Execution<'a, 't> {
    pub fn new(setting: &'a Setting<'a, 't>, role: Role, liberty: Liberty<'t>) -> Self {
        let (terms, Side { module, function }) = (setting.terms, setting.objects.sides[role as usize]);
        let (yes, no) = (terms.truth(true), terms.truth(false));
        Execution {
            setting,
            role,
            module,
            function,
            attributes: known::attributes_of(module, function),
            rights: setting.rights[role as usize],
            unroll: 0,
            world: Symbolic::new(terms),
            evaluator: Evaluator::default(),
            liberty,
            instruction: None,
            reached: yes,
            state: State::at_entry(terms, &setting.history),
            operands: Vec::new(),
            edges: FxHashMap::default(),
            values: FxHashMap::default(),
            latest: BTreeMap::new(),
            frozen: FxHashMap::default(),
            undefs: FxHashSet::default(),
            settled: RefCell::default(),
            draws: Draws::new(),
            origins: FxHashMap::default(),
            required: FxHashSet::default(),
            marked_slots: marked_slots(module, function),
            locals: Vec::new(),
            twins: Twins::default(),
            shown: Vec::new(),
            neighbours: Vec::new(),
            facts: Vec::new(),
            observed: BTreeSet::new(),
            leaked: BTreeSet::new(),
            accesses: Vec::new(),
            calls: Vec::new(),
            readers: Vec::new(),
            source_undefs: FxHashSet::default(),
            anchors: Vec::new(),
            conditions: Vec::new(),
            truths: FxHashSet::default(),
            guide: None,
            steps: Vec::new(),
            hazards: Vec::new(),
            causes: Vec::new(),
            undefined: no,
            limits: Vec::new(),
            doubts: Vec::new(),
            trap: terms.number(TRAP_BITS, 0),
            returns: no,
            result: Vec::new(),
            ending: None,
        }
    }

    pub fn run(mut self, plan: Plan) -> Modelled<Self> {
        let (setting, header) = (self.setting, &self.module.globals[self.function.global]);
        self.unroll = plan.unroll;
        self.result = self.zeros(self.module.pools.signature(header.value_type).result)?;
        for (index, (argument, lanes)) in self.function.arguments.keys().zip(&setting.arguments).enumerate() {
            let (mut lanes, set) = (lanes.clone(), self.attributes.parameter(index));
            if plan.undef_arguments.contains(&index) {
                lanes = lanes.into_iter().map(|lane| self.draw(lane)).collect::<Modelled<_>>()?;
            }
            let lanes = self.received(index, lanes, set)?;
            let lanes = self.attributed(lanes, [set])?;
            self.define(ir::Value::Argument(argument), lanes);
        }
        self.walk(&setting.flows[self.role as usize])?;
        self.instruction = None;
        Ok(self)
    }

    /// `merged` is what the edges give a phi.
    pub fn execute(
        &mut self,
        block: Block,
        instruction: ir::Instruction,
        merged: Option<Lanes<'t>>,
    ) -> Modelled<Lanes<'t>> {
        if self.steps.len() >= MAX_STEPS || self.setting.terms.count() > self.setting.options.terms {
            return unmodelled("it is too large");
        }
        let (data, reached) = (&self.function[instruction], self.guard());
        self.instruction = Some(instruction);
        let lanes = self.step(block, data, merged).map_err(|obstacle| obstacle.at(self.span()))?;
        let (operands, undefined, continues) = (std::mem::take(&mut self.operands), self.undefined, self.guard());
        self.steps.push(Step { instruction, reached, lanes: lanes.clone(), operands, undefined, continues });
        Ok(lanes)
    }

    fn step(&mut self, block: Block, data: &InstructionData, merged: Option<Lanes<'t>>) -> Modelled<Lanes<'t>> {
        let lanes = match merged {
            Some(lanes) => self.moved(&lanes, &[], data.flags)?,
            None => self.outcome(block, data)?,
        };
        let lanes = self.anchor_result(data, lanes);
        known::attachments(&self.module.pools, data)?;
        match data.kind {
            Kind::Call(_) => Ok(lanes),
            _ => self.licensed(data, lanes),
        }
    }

    fn outcome(&mut self, block: Block, data: &InstructionData) -> Modelled<Lanes<'t>> {
        let always = self.setting.terms.truth(true);
        match data.kind {
            Kind::Call(call) => return self.call(data, call),
            Kind::Alloca { allocated, align, in_alloca: false, swift_error: false } => {
                return self.alloca(data, allocated, align);
            }
            Kind::Load(access) if access.ordering.is_none() => return self.load(data, access),
            Kind::Store(access) if access.ordering.is_none() => return self.store(data, access),
            Kind::Load(_)
            | Kind::Store(_)
            | Kind::Fence { .. }
            | Kind::CmpXchg { .. }
            | Kind::AtomicRmw { .. }
            | Kind::VaArg => {
                return self.barrier(data);
            }
            Kind::Br => self.leave(block, data.blocks[0], always)?,
            Kind::CondBr | Kind::Switch => self.branch(block, data)?,
            Kind::Unreachable => self.forbid(always, "it is reached"),
            Kind::Ret => self.finish(data)?,
            _ => return self.compute(data.kind, data.flags, data.ty, &data.operands),
        }
        Ok(Vec::new())
    }

    /// Whether all calls on the way to a state have returned.
    pub fn is_running(&self, state: &State<'t>) -> Term<'t> {
        !self.setting.stop.below(state.time) & !state.has_halted
    }

    /// Whether the current instruction is run.
    pub fn guard(&self) -> Term<'t> {
        self.reached & self.is_running(&self.state)
    }

    pub fn span(&self) -> Option<(ir::Span, bool)> {
        self.instruction.map(|instruction| (self.function[instruction].span, self.role == Role::Target))
    }

    /// The behaviour is undefined if the run gets here and the condition holds.
    pub fn forbid(&mut self, condition: Term<'t>, cause: &'static str) {
        self.blame(condition, cause);
        if !condition.is(0) && !self.guard().is(0) {
            self.hazards.push(Hazard { guard: self.guard(), condition });
            self.undefined = self.undefined | self.guard() & condition;
        }
    }

    /// Names a cause of undefined behaviour that is about to be forbidden.
    pub fn blame(&mut self, condition: Term<'t>, cause: impl Into<Cow<'static, str>>) {
        if !condition.is(0) {
            self.causes.push((Hazard { guard: self.guard(), condition }, cause.into()));
        }
    }

    /// Does something only on the paths where a condition holds.
    pub fn provided(&mut self, condition: Term<'t>, action: impl FnOnce(&mut Self) -> Modelled<()>) -> Modelled<()> {
        let (all, narrowed) = (self.reached, self.reached & condition);
        self.reached = narrowed;
        action(self)?;
        self.reached = if self.reached == narrowed { all } else { all & !condition | self.reached };
        Ok(())
    }

    /// Gives up the paths that get here, if the condition holds on them.
    pub fn cut_off(&mut self, condition: Term<'t>, reason: &str) {
        if !condition.is(0) {
            let obstacle = Obstacle { reason: reason.to_owned(), span: self.span() };
            self.limits.push(Limit { when: self.guard() & condition, obstacle, is_loop: false });
            self.reached = self.reached & !condition;
        }
    }

    pub fn doubt(&mut self, condition: Term<'t>, reason: &str, concerns: fn(Fault) -> bool) {
        if !condition.is(0) {
            let obstacle = Obstacle { reason: reason.to_owned(), span: self.span() };
            self.doubts.push(Doubt { when: self.guard() & condition, obstacle, concerns });
        }
    }

    pub fn traps(&self) -> Term<'t> {
        !self.trap.is_zero()
    }
}
