//! Runs a function without loops on unknown arguments, along all its paths at once.
//!
//! Each use of a value that depends on `undef` sees new choices for it. Arguments may be poison, but are not `undef`.

use super::lane::{Lane, Lanes, leaves};
use super::pointer::Objects;
use super::{Modelled, unmodelled};
use crate::solver::{Symbolic, Term, Terms};
use rulec_dsl::{Evaluator, Library};
use rulec_ir::{self as ir, Block, ConstantKind, Flags, Function, InstructionData, Kind, Module};
use rulec_rewrite::Dictionary;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_UNDEF_CHOICES: usize = 4096;

/// What the two functions of a pair have in common.
pub struct Setting<'a, 't> {
    pub module: &'a Module,
    pub library: &'a Library,
    pub dictionary: Dictionary,
    pub terms: &'t Terms,
    pub objects: Objects<'t>,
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
    pub traps: Term<'t>,
    pub result: Lanes<'t>,
    /// The fast-math flags in use that allow a formula to be rewritten.
    pub licences: Flags,
    pub steps: Vec<Step<'t>>,
    /// The bits that were frozen, for each choice of a `freeze`.
    pub frozen: FxHashMap<Term<'t>, Term<'t>>,
    values: FxHashMap<ir::Value, Lanes<'t>>,
    edges: FxHashMap<(Block, Block), Term<'t>>,
    /// The choices that are made again at each use.
    undefs: FxHashSet<Term<'t>>,
}

impl<'a, 't> Execution<'a, 't> {
    pub fn run(setting: &'a Setting<'a, 't>, function: &'a Function, arguments: &[Lanes<'t>]) -> Modelled<Self> {
        let (terms, header) = (setting.terms, &setting.module.globals[function.global]);
        let result_type = setting.module.pools.signature(header.value_type).result;
        let mut run = Execution {
            setting,
            function,
            world: Symbolic::new(terms),
            evaluator: Evaluator::default(),
            reached: terms.truth(true),
            undefined: terms.truth(false),
            traps: terms.truth(false),
            result: Vec::new(),
            licences: Flags::empty(),
            steps: Vec::new(),
            frozen: FxHashMap::default(),
            values: FxHashMap::default(),
            edges: FxHashMap::default(),
            undefs: FxHashSet::default(),
        };
        run.result = run.zeros(result_type)?;
        for (index, (argument, lanes)) in function.arguments.keys().zip(arguments).enumerate() {
            let lanes = run.attributed(lanes.clone(), run.attributes().parameter(index))?;
            run.values.insert(ir::Value::Argument(argument), lanes);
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
                self.values.insert(instruction.into(), lanes);
            }
        }
        Ok(())
    }

    fn step(&mut self, block: Block, data: &InstructionData) -> Modelled<Lanes<'t>> {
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
        merged.unwrap_or_default().into_iter().map(|lane| self.fast_math(lane, &[], data.flags)).collect()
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
            self.require_returned(&lanes);
            let is_first = self.steps.iter().all(|step| self.function[step.instruction].kind != Kind::Ret);
            self.result = if is_first { lanes } else { either(self.reached, &lanes, &self.result) };
        }
        Ok(())
    }

    /// A function must give the argument that is marked `returned`.
    fn require_returned(&mut self, result: &[Lane<'t>]) {
        let (pools, attributes) = (&self.setting.module.pools, self.attributes());
        for (index, argument) in self.function.arguments.keys().enumerate() {
            if pools.has_attribute(attributes.parameter(index), "returned") {
                let lanes = result.iter().zip(self.values[&ir::Value::Argument(argument)].clone());
                for (given, promised) in lanes.filter(|(given, promised)| given.ty.bits == promised.ty.bits) {
                    self.forbid(!given.poison & !promised.poison & !given.bits().equals(promised.bits()));
                }
            }
        }
    }

    /// The behaviour is undefined if the run gets here and the condition holds.
    pub fn forbid(&mut self, condition: Term<'t>) {
        self.undefined = self.undefined | self.reached & condition;
    }

    /// Forbids poison and `undef`.
    pub fn require_defined(&mut self, lanes: &[Lane<'t>]) -> Modelled<()> {
        for (lane, again) in lanes.iter().zip(self.choose_again(lanes)?) {
            self.forbid(lane.poison | !lane.bits().equals(again.bits()));
        }
        self.settle(lanes);
        Ok(())
    }

    /// Makes the choices for `undef` in one use of a value final.
    pub fn settle(&mut self, lanes: &[Lane<'t>]) {
        for choice in self.undefs_in(lanes) {
            self.undefs.remove(&choice);
        }
    }

    pub fn undefs_in(&self, lanes: &[Lane<'t>]) -> Vec<Term<'t>> {
        let terms = lanes.iter().flat_map(|lane| lane.terms()).filter(|_| !self.undefs.is_empty());
        let mut found: Vec<_> = terms.flat_map(Term::variables).filter(|each| self.undefs.contains(each)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// What another use of a value sees.
    pub fn choose_again(&mut self, lanes: &[Lane<'t>]) -> Modelled<Lanes<'t>> {
        let old = self.undefs_in(lanes);
        if old.is_empty() {
            return Ok(lanes.to_vec());
        }
        let new = old.into_iter().map(|old| Ok((old, self.undef(old.width())?))).collect::<Modelled<_>>()?;
        Ok(lanes.iter().map(|lane| lane.map(|term| term.substitute(&new))).collect())
    }

    fn undef(&mut self, width: u32) -> Modelled<Term<'t>> {
        if self.undefs.len() >= MAX_UNDEF_CHOICES {
            return unmodelled(format!("`undef` makes more than {MAX_UNDEF_CHOICES} choices"));
        }
        let choice = self.world.choose(width);
        self.undefs.insert(choice);
        Ok(choice)
    }

    pub fn operand(&mut self, value: ir::Value) -> Modelled<Lanes<'t>> {
        match value {
            ir::Value::Constant(constant) => self.constant(constant),
            _ => self.choose_again(&self.values[&value].clone()),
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
