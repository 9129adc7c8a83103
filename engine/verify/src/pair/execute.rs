//! Runs a function without loops on unknown arguments, along all its paths at once.

use super::lane::{Lane, Lanes, leaves};
use super::licence::Liberty;
use super::pointer::{Objects, keeps_provenance};
use super::undef::{Definition, Draws};
use super::{Modelled, known, unmodelled};
use crate::solver::{Symbolic, Term, Terms};
use rulec_dsl::{Evaluator, Library};
use rulec_ir::{self as ir, Block, ConstantKind, Function, InstructionData, Kind, Module};
use rulec_rewrite::Dictionary;
use rustc_hash::{FxHashMap, FxHashSet};

/// An outcome is zero for no trap, 1 for `llvm.trap`, and 256 more than the argument for `llvm.ubsantrap`.
pub const TRAP_BITS: u32 = 9;

/// What the two functions of a pair have in common.
pub struct Setting<'a, 't> {
    pub module: &'a Module,
    pub library: &'a Library,
    pub dictionary: Dictionary,
    pub terms: &'t Terms,
    pub objects: Objects<'t>,
    pub arguments: Vec<Lanes<'t>>,
}

/// What one instruction did.
pub struct Step<'t> {
    pub instruction: ir::Instruction,
    pub reached: Term<'t>,
    pub lanes: Lanes<'t>,
    /// Whether the behaviour is undefined by now.
    pub undefined: Term<'t>,
}

pub struct Execution<'a, 't> {
    pub setting: &'a Setting<'a, 't>,
    pub function: &'a Function,
    pub world: Symbolic<'t>,
    pub evaluator: Evaluator,
    /// Whether the run gets to the current instruction.
    pub reached: Term<'t>,
    pub undefined: Term<'t>,
    /// Which trap ends the run.
    pub trap: Term<'t>,
    pub result: Lanes<'t>,
    pub liberty: Liberty<'t>,
    pub steps: Vec<Step<'t>>,
    /// The bits that were frozen, for each choice of a `freeze`.
    pub frozen: FxHashMap<Term<'t>, Term<'t>>,
    pub values: FxHashMap<ir::Value, Definition<'t>>,
    edges: FxHashMap<(Block, Block), Term<'t>>,
    /// The choices that are made again at each use.
    pub undefs: FxHashSet<Term<'t>>,
    pub draws: Draws<'t>,
}

impl<'a, 't> Execution<'a, 't> {
    /// `undef_arguments` has the positions of those that may be `undef`.
    pub fn run(
        setting: &'a Setting<'a, 't>,
        function: &'a Function,
        undef_arguments: &[usize],
        liberty: Liberty<'t>,
    ) -> Modelled<Self> {
        let (terms, header) = (setting.terms, &setting.module.globals[function.global]);
        let result_type = setting.module.pools.signature(header.value_type).result;
        let mut run = Execution {
            setting,
            function,
            world: Symbolic::new(terms),
            evaluator: Evaluator::default(),
            reached: terms.truth(true),
            undefined: terms.truth(false),
            trap: terms.number(TRAP_BITS, 0),
            result: Vec::new(),
            liberty,
            steps: Vec::new(),
            frozen: FxHashMap::default(),
            values: FxHashMap::default(),
            edges: FxHashMap::default(),
            undefs: FxHashSet::default(),
            draws: Draws::new(),
        };
        run.result = run.zeros(result_type)?;
        for (index, (argument, lanes)) in function.arguments.keys().zip(&setting.arguments).enumerate() {
            let mut lanes = lanes.clone();
            if undef_arguments.contains(&index) {
                lanes = lanes.into_iter().map(|lane| run.draw(lane)).collect::<Modelled<_>>()?;
            }
            let lanes = run.attributed(lanes, run.attributes().parameter(index))?;
            run.define(ir::Value::Argument(argument), lanes);
        }
        run.blocks()?;
        Ok(run)
    }

    pub fn attributes(&self) -> ir::AttributeList {
        let header = self.setting.module.globals[self.function.global].as_function();
        header.map(|header| header.attributes.clone()).unwrap_or_default()
    }

    fn blocks(&mut self) -> Modelled<()> {
        let (function, cfg) = (self.function, self.function.cfg());
        let order = cfg.reverse_postorder();
        for (position, &block) in order.iter().enumerate() {
            if cfg.successors(block).iter().any(|next| order[..=position].contains(next)) {
                let span = function.terminator(block).map(|last| function[last].span);
                return unmodelled("it has a loop").map_err(|obstacle| obstacle.at(span));
            }
        }
        for &block in order {
            let entries = cfg.predecessors(block).iter().filter_map(|from| self.edges.get(&(*from, block)).copied());
            self.reached = self.setting.terms.any(entries) | self.reached.like((block == Block::ENTRY).into());
            for &instruction in &function[block].instructions {
                let (data, reached) = (&function[instruction], self.reached);
                let lanes = self.step(block, data).map_err(|obstacle| obstacle.at(Some(data.span)))?;
                self.steps.push(Step { instruction, reached, lanes: lanes.clone(), undefined: self.undefined });
                self.define(instruction.into(), lanes);
            }
        }
        Ok(())
    }

    fn step(&mut self, block: Block, data: &InstructionData) -> Modelled<Lanes<'t>> {
        let lanes = self.outcome(block, data)?;
        known::attachments(&self.setting.module.pools, data)?;
        match data.kind {
            Kind::Call(_) => Ok(lanes),
            _ => self.licensed(data, lanes),
        }
    }

    fn outcome(&mut self, block: Block, data: &InstructionData) -> Modelled<Lanes<'t>> {
        match data.kind {
            Kind::Phi => return self.phi(block, data),
            Kind::Call(call) => return self.call(data, call),
            Kind::Br => self.leave(block, data.blocks[0], self.setting.terms.truth(true)),
            Kind::CondBr | Kind::Switch => self.branch(block, data)?,
            Kind::Unreachable => self.forbid(self.setting.terms.truth(true)),
            Kind::Ret => self.finish(data)?,
            _ => return self.compute(data.kind, data.flags, data.ty, &data.operands),
        }
        Ok(Vec::new())
    }

    fn phi(&mut self, block: Block, data: &InstructionData) -> Modelled<Lanes<'t>> {
        let mut merged = None;
        for (value, from) in data.incoming() {
            let Some(&taken) = self.edges.get(&(from, block)) else { continue };
            let lanes = self.operand(value)?;
            merged = Some(merged.map_or(lanes.clone(), |others: Lanes<'t>| either(taken, &lanes, &others)));
        }
        merged
            .unwrap_or_default()
            .into_iter()
            .map(|lane| self.with_own_choices(|run| run.fast_math(lane, &[], data.flags)))
            .collect()
    }

    fn leave(&mut self, from: Block, to: Block, condition: Term<'t>) {
        let taken = self.reached & condition;
        self.edges.entry((from, to)).and_modify(|earlier| *earlier = *earlier | taken).or_insert(taken);
    }

    fn branch(&mut self, block: Block, data: &InstructionData) -> Modelled<()> {
        let subject = self.operand(data.operands[0])?;
        self.require_defined(&subject)?;
        let subject = subject[0].bits();
        if data.kind == Kind::CondBr {
            self.leave(block, data.blocks[0], subject);
            self.leave(block, data.blocks[1], !subject);
            return Ok(());
        }
        let mut unmatched = self.setting.terms.truth(true);
        for (case, to) in data.incoming().skip(1) {
            let matches = self.operand(case)?[0].bits().equals(subject);
            self.leave(block, to, matches);
            unmatched = unmatched & !matches;
        }
        self.leave(block, data.blocks[0], unmatched);
        Ok(())
    }

    fn finish(&mut self, data: &InstructionData) -> Modelled<()> {
        let attributes = self.attributes();
        let never_returns = self.setting.module.pools.has_attribute(attributes.function, "noreturn");
        self.forbid(self.setting.terms.truth(never_returns));
        if let Some(&value) = data.operands.first() {
            let lanes = self.operand(value)?;
            let lanes = self.attributed(lanes, attributes.result)?;
            self.require_returned(value, &lanes)?;
            let is_first = self.steps.iter().all(|step| self.function[step.instruction].kind != Kind::Ret);
            self.result = if is_first { lanes } else { either(self.reached, &lanes, &self.result) };
        }
        Ok(())
    }

    /// A function must give the argument that is marked `returned`.
    fn require_returned(&mut self, value: ir::Value, result: &[Lane<'t>]) -> Modelled<()> {
        let (pools, attributes) = (&self.setting.module.pools, self.attributes());
        for (index, argument) in self.function.arguments.keys().map(ir::Value::Argument).enumerate() {
            if argument == value || !pools.has_attribute(attributes.parameter(index), "returned") {
                continue;
            }
            let promised = self.operand(argument)?;
            if !self.undefs_in(&promised).is_empty() {
                return unmodelled("the model does not know what `returned` promises of `undef`");
            }
            for (given, promised) in result.iter().zip(promised) {
                let is_same = given.bits().equals(promised.bits()) & keeps_provenance(*given, promised);
                self.forbid(!given.poison & !promised.poison & !is_same);
            }
        }
        Ok(())
    }

    /// The behaviour is undefined if the run gets here and the condition holds.
    pub fn forbid(&mut self, condition: Term<'t>) {
        self.undefined = self.undefined | self.reached & condition;
    }

    pub fn traps(&self) -> Term<'t> {
        !self.trap.is_zero()
    }

    pub fn operand(&mut self, value: ir::Value) -> Modelled<Lanes<'t>> {
        match value {
            ir::Value::Constant(constant) => self.constant(constant),
            _ => self.observe(value),
        }
    }

    pub fn zeros(&self, ty: ir::Type) -> Modelled<Lanes<'t>> {
        Ok(leaves(self.setting.module, ty)?.into_iter().map(|leaf| Lane::zero(self.setting.terms, leaf)).collect())
    }

    fn constant(&mut self, constant: ir::Constant) -> Modelled<Lanes<'t>> {
        let module = self.setting.module;
        let (pools, data) = (&module.pools, &module.pools[constant]);
        let zeros = self.zeros(data.ty)?;
        match &data.kind {
            ConstantKind::Null | ConstantKind::Zero => Ok(zeros),
            ConstantKind::Poison => Ok(zeros.into_iter().map(Lane::poisoned).collect()),
            ConstantKind::Undef => {
                zeros.into_iter().map(|zero| Ok(Lane { views: [self.undef(zero.ty.bits)?; 3], ..zero })).collect()
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) | ConstantKind::Bytes(_) => {
                let members = (0..).map_while(|index| pools.member(constant, index));
                Ok(members.map(|member| self.constant(member)).collect::<Modelled<Vec<_>>>()?.concat())
            }
            ConstantKind::Expression(expression) => {
                let operands: Vec<_> = expression.operands.iter().copied().map(ir::Value::from).collect();
                self.compute(expression.kind, expression.flags, data.ty, &operands)
            }
            ConstantKind::Global(global) if let Some(address) = self.setting.objects.address_of(*global) => {
                Ok(vec![address])
            }
            _ if let Some(bits) = Dictionary::bits(pools, constant) => {
                Ok(vec![Lane::new(zeros[0].ty, self.setting.terms.constant(bits))])
            }
            _ => unmodelled(format!("it uses the constant `{}`", module.display_constant(constant))),
        }
    }
}

fn either<'t>(condition: Term<'t>, then: &[Lane<'t>], otherwise: &[Lane<'t>]) -> Lanes<'t> {
    then.iter().zip(otherwise).map(|(then, otherwise)| then.or_else(condition, *otherwise)).collect()
}
