//! Chooses the addresses that get a pointer of their own, and the exit tests that can then do without the counter.

use super::linear::{Linear, Scope};
use cranelift_entity::SecondaryMap;
use rulec_ir::{
    Block, Cfg, Dominators, Function, Instruction, IntPredicate, Kind, Loop, Loops, Module, TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The most pointers that take the place of one counter.
const MAX_POINTERS: usize = 4;

/// A value that each round of a loop changes by a constant: a counter (a *basic* induction variable), or a linear
/// function of one (a *derived* one).
pub struct InductionVariable {
    pub value: Linear,
    /// The counter's first value, and what each round adds to it.
    pub start: Value,
    pub step: i64,
    pub latch: Block,
}

/// An instruction in terms of an induction variable, which is named by its position, plus a constant.
#[derive(Clone)]
pub enum Replacement {
    Address(usize, i64),
    /// An address that its access computes from the counter itself, and from one base outside the loop.
    Indexed(Linear),
    Test(usize, i64, IntPredicate, Linear),
}

#[derive(Default)]
pub struct Reduction {
    pub variables: Vec<InductionVariable>,
    /// The induction variables of each header.
    pub headers: FxHashMap<Block, std::ops::Range<usize>>,
    pub replacements: FxHashMap<Instruction, Replacement>,
}

/// Addresses that differ by constants.
struct Family {
    /// That of the last access, which can then step the pointer too. In a run it is that of the first, since each
    /// access steps the pointer to the next.
    value: Linear,
    /// Where the accesses so far end, if they are a *run*: vectors that each start where the one before ends.
    run_end: Option<i64>,
    members: Vec<(Instruction, i64)>,
    /// Some access runs in every round.
    certain: bool,
}

/// A load or store whose address a loop computes from a phi.
struct LoopAccess {
    address: Instruction,
    value: Linear,
    /// It runs in every round.
    certain: bool,
    /// Its size, if it is of a vector.
    vector_bytes: Option<i64>,
}

/// What a loop does, apart from its inner loops.
#[derive(Clone, Default)]
struct Body {
    blocks: Vec<Block>,
    /// It has a call, an inner loop or an exit besides that of its latch.
    irregular: bool,
}

/// A comparison of `counter + reached` with a limit, on which a latch branches.
struct ExitTest {
    test: Instruction,
    predicate: IntPredicate,
    reached: i64,
    limit: Linear,
    /// The counter moves, and the loop goes on for as long as the two differ.
    awaits_limit: bool,
}

struct LoopReducer<'a> {
    scope: Scope<'a>,
    dominators: &'a Dominators<Block>,
    uses: &'a SecondaryMap<Instruction, u32>,
    body: &'a Body,
    is_indexable: &'a dyn Fn(i64, bool) -> bool,
}

impl Reduction {
    /// `is_indexable` tells whether an access adds an index times some scale, with or without an offset, at no cost.
    pub fn new(
        module: &Module,
        function: &Function,
        cfg: &Cfg<Block>,
        uses: &SecondaryMap<Instruction, u32>,
        is_indexable: &dyn Fn(i64, bool) -> bool,
    ) -> Reduction {
        let mut plan = Reduction::default();
        if function.layout.iter().all(|&block| function.phis(block).is_empty()) || !cfg.has_cycle() {
            return plan;
        }
        let dominators = Dominators::new(cfg);
        let loops = Loops::new(cfg, &dominators);
        if loops.iter().len() == 0 {
            return plan;
        }
        let mut homes = SecondaryMap::with_default(Block::ENTRY);
        homes.resize(function.instructions.len());
        function.placed_instructions().for_each(|(block, instruction)| homes[instruction] = block);
        let bodies = bodies(function, cfg, &loops);
        for id in loops.iter() {
            let scope = Scope { module, function, loops: &loops, homes: &homes, id };
            let first = plan.variables.len();
            LoopReducer { scope, dominators: &dominators, uses, body: &bodies[id], is_indexable }.run(&mut plan);
            if first < plan.variables.len() {
                plan.headers.insert(loops.header(id), first..plan.variables.len());
            }
        }
        plan
    }
}

fn bodies(function: &Function, cfg: &Cfg<Block>, loops: &Loops<Block>) -> SecondaryMap<Loop, Body> {
    let mut bodies = SecondaryMap::<Loop, Body>::new();
    for (block, id) in cfg.reverse_postorder().iter().filter_map(|&block| Some((block, loops.loop_of(block)?))) {
        let successors = cfg.successors(block);
        let leaves = successors.iter().any(|&to| loops.loop_of(to) != Some(id));
        let calls = function[block].instructions.iter().any(|&own| function[own].kind.as_call().is_some());
        bodies[id].irregular |= calls || leaves && !successors.contains(&loops.header(id));
        bodies[id].blocks.push(block);
    }
    loops.iter().filter_map(|inner| loops.parent(inner)).for_each(|outer| bodies[outer].irregular = true);
    bodies
}

impl LoopReducer<'_> {
    fn run(&self, plan: &mut Reduction) {
        let Scope { function, loops, id, .. } = self.scope;
        let phis = function.phis(loops.header(id));
        let mut counters: Vec<_> = phis.iter().filter_map(|&phi| Some((self.counter(phi)?, Vec::new()))).collect();
        if let Some((InductionVariable { latch, .. }, _)) = counters.first() {
            let positions: FxHashMap<_, _> =
                counters.iter().map(|(counter, _)| counter.value.counter).zip(0..).collect();
            for access in self.accesses(*latch) {
                if let Some(&position) = positions.get(&access.value.counter) {
                    let (_, families): &mut (_, Vec<Family>) = &mut counters[position];
                    join(families, &access);
                }
            }
        }
        counters.into_iter().for_each(|(counter, families)| self.reduce(plan, &counter, &families));
    }

    /// A phi that enters the loop from one block, and gains a constant on its one way back.
    fn counter(&self, phi: Instruction) -> Option<InductionVariable> {
        let Scope { function, loops, id, .. } = self.scope;
        let mut incoming: [_; 2] = function[phi].incoming().collect::<SmallVec<[_; 2]>>().into_inner().ok()?;
        incoming.sort_by_key(|&(_, from)| loops.contains(id, from));
        let [(start, entry), (next, latch)] = incoming;
        let (value, next) = (self.scope.linear(phi.into())?, self.scope.linear(next)?);
        let is_entered = !loops.contains(id, entry) && self.dominators.dominates(entry, loops.header(id));
        (is_entered && next.is_parallel_to(&value)).then_some(InductionVariable {
            value,
            start,
            step: next.constant,
            latch,
        })
    }

    fn accesses(&self, latch: Block) -> impl Iterator<Item = LoopAccess> {
        let Scope { function, module, .. } = self.scope;
        let placed = self
            .body
            .blocks
            .iter()
            .flat_map(|&block| function[block].instructions.iter().map(move |&own| (block, own)));
        placed.filter_map(move |(block, access)| {
            let data = &function[access];
            let address = data.operands.last().filter(|_| matches!(data.kind, Kind::Load(_) | Kind::Store(_)))?;
            let value = self.scope.linear(*address)?;
            let is_pointer_already = value.terms.is_empty() && value.scale == 1;
            let address = address.as_instruction().filter(|_| value.scale != 0 && !is_pointer_already)?;
            let ty = if matches!(data.kind, Kind::Load(_)) {
                data.ty
            } else {
                function.value_type(&module.pools, data.operands[0])
            };
            let is_vector = matches!(module.pools[ty], TypeKind::Vector { scalable: false, .. });
            let vector_bytes = is_vector.then(|| module.layout.store_size(&module.pools, ty).cast_signed());
            Some(LoopAccess { address, value, certain: self.dominators.dominates(block, latch), vector_bytes })
        })
    }

    /// The latch's test, if that is whether the counter plus a constant has reached a limit.
    fn exit_test(&self, counter: &InductionVariable) -> Option<ExitTest> {
        let function = self.scope.function;
        let branch = &function[function.terminator(counter.latch)?];
        let test = branch.operands.first().filter(|_| branch.kind == Kind::CondBr)?.as_instruction()?;
        let (Kind::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)), &[left, right]) =
            (function[test].kind, &function[test].operands[..])
        else {
            return None;
        };
        let mut sides = [self.scope.linear(left)?, self.scope.linear(right)?];
        sides.sort_by_key(|side| side.counter.is_some());
        let [limit, reached] = sides;
        let if_different = branch.blocks[usize::from(predicate == IntPredicate::Eq)];
        let awaits_limit = counter.step != 0 && if_different == self.scope.loops.header(self.scope.id);
        let is_about_counter = reached.is_parallel_to(&counter.value) && limit.counter.is_none();
        is_about_counter.then_some(ExitTest { test, predicate, reached: reached.constant, limit, awaits_limit })
    }

    /// Whether the counter has no use but its own step, once some instructions are replaced.
    fn is_spent(&self, counter: &InductionVariable, replaced: &FxHashSet<Instruction>) -> bool {
        let (function, mut dropped) = (self.scope.function, FxHashMap::<Instruction, u32>::default());
        let Some(phi) = counter.value.counter else { return false };
        let mut pending: Vec<_> = replaced.iter().copied().chain([phi]).collect();
        while let Some(dead) = pending.pop() {
            for operand in function[dead].operands.iter().filter_map(|operand| operand.as_instruction()) {
                let count = dropped.entry(operand).or_default();
                *count += 1;
                let is_arithmetic = matches!(function[operand].kind, Kind::Binary(_) | Kind::GetElementPtr { .. });
                if *count == self.uses[operand] && is_arithmetic && !replaced.contains(&operand) {
                    pending.push(operand);
                }
            }
        }
        dropped.get(&phi) == Some(&self.uses[phi])
    }

    fn reduce(&self, plan: &mut Reduction, counter: &InductionVariable, families: &[Family]) {
        let test = self.exit_test(counter);
        if families.is_empty() && test.is_none() {
            return;
        }
        let members = families.iter().flat_map(|family| &family.members).map(|&(address, _)| address);
        let replaced: FxHashSet<_> = members.chain(test.iter().map(|exit| exit.test)).collect();
        let is_spent = self.is_spent(counter, &replaced);
        // Each pointer takes a step, and saves none where the counter would do as an index.
        let is_indexable = |Family { value, members, .. }: &Family| {
            let is_bare = !is_spent && members.iter().all(|&(_, constant)| constant == 0);
            (self.is_indexable)(value.scale, true) || is_bare && (self.is_indexable)(value.scale, false)
        };
        if (families.len() > 1 || !is_spent) && families.iter().all(is_indexable) {
            for Family { value, members, .. } in families.iter().filter(|family| family.certain) {
                let indexed =
                    |&(address, constant)| (address, Replacement::Indexed(Linear { constant, ..value.clone() }));
                plan.replacements.extend(members.iter().map(indexed));
            }
            return;
        }
        let idle = families.iter().filter(|family| !family.certain).count();
        if families.len() > MAX_POINTERS || idle > usize::from(is_spent) {
            return;
        }
        let first = plan.variables.len();
        for Family { value, members, .. } in families {
            let replace = |&(address, constant): &(Instruction, i64)| {
                (address, Replacement::Address(plan.variables.len(), constant.wrapping_sub(value.constant)))
            };
            plan.replacements.extend(members.iter().map(replace));
            plan.variables.push(InductionVariable { value: value.clone(), ..*counter });
        }
        let Some(ExitTest { test, predicate, reached, limit, awaits_limit }) = test.filter(|_| is_spent) else {
            return;
        };
        // With an even scale, a pointer can meet its last value when the counter does not. That is harmless only if
        // the loop would then have run on until the address of some access overflowed.
        let runs_on = awaits_limit && !self.body.irregular;
        let is_faithful =
            |family: &Family| family.value.scale % 2 != 0 || runs_on && family.certain && !family.value.may_wrap;
        let position = match families.iter().position(is_faithful) {
            Some(position) => first + position,
            None if limit.terms.is_empty() && limit.constant == 0 => return,
            None => {
                let Some(value) = limit.clone().plus(&counter.value, -1) else { return };
                plan.variables.push(InductionVariable { value, ..*counter });
                plan.variables.len() - 1
            }
        };
        let Linear { scale, ref terms, constant, .. } = plan.variables[position].value;
        let end = Linear { terms: terms.clone(), constant, ..Linear::default() }.plus(&limit, scale);
        if let Some(end) = end {
            plan.replacements.insert(test, Replacement::Test(position, reached.wrapping_mul(scale), predicate, end));
        }
    }
}

fn join(families: &mut Vec<Family>, access: &LoopAccess) {
    let LoopAccess { address, ref value, certain, vector_bytes } = *access;
    let position = families.iter().position(|family| family.value.is_parallel_to(value)).unwrap_or(families.len());
    if position == families.len() && position <= MAX_POINTERS {
        families.push(Family { value: value.clone(), run_end: Some(value.constant), members: Vec::new(), certain });
    }
    let Some(family) = families.get_mut(position) else { return };
    let continued = vector_bytes.filter(|_| family.run_end == Some(value.constant));
    family.run_end = continued.map(|bytes| value.constant.wrapping_add(bytes));
    if family.run_end.is_none() {
        family.value.constant = value.constant;
    }
    family.value.may_wrap |= value.may_wrap;
    family.certain |= certain;
    family.members.push((address, value.constant));
}
