//! Counts the small trees of operations in modules, as patterns of the rule language.

use rulec_dsl::{Library, Opcode, Ordering, Type};
use rulec_ir::{self as ir, Flags, Function, Instruction, Kind, Module};
use rulec_rewrite::Dictionary;
use rustc_hash::FxHashMap;

const MAX_OPERATIONS: usize = 3;
/// The flags that lowering profits from. Patterns that differ in others count as one.
const TELLING_FLAGS: Flags = Flags::DISJOINT.union(Flags::NNEG).union(Flags::EXACT);

/// How often each pattern has been seen.
pub struct Harvest<'a> {
    library: &'a Library,
    dictionary: Dictionary,
    counts: FxHashMap<String, usize>,
}

struct Trees<'a> {
    harvest: &'a Harvest<'a>,
    module: &'a Module,
    function: &'a Function,
    /// The instructions that have one use, which is in their own block.
    private: Vec<bool>,
}

impl<'a> Harvest<'a> {
    pub fn new(library: &'a Library) -> Harvest<'a> {
        Harvest { library, dictionary: Dictionary::new(library), counts: FxHashMap::default() }
    }

    pub fn add(&mut self, module: &Module) {
        for function in &module.functions {
            let trees = Trees { harvest: self, module, function, private: private_instructions(function) };
            let roots = function.placed_instructions().map(|(_, root)| root);
            let all =
                roots.filter(|root| trees.is_held(function[*root].ty)).flat_map(|root| trees.grown(vec![root], 0));
            let patterns: Vec<_> = all.filter_map(|tree| trees.spell(tree[0].into(), &tree, &mut Vec::new())).collect();
            patterns.into_iter().for_each(|pattern| *self.counts.entry(pattern).or_default() += 1);
        }
    }

    /// The patterns with their counts, from the most frequent.
    pub fn patterns(self) -> Vec<(String, usize)> {
        let mut all: Vec<_> = self.counts.into_iter().collect();
        all.sort_by(|(a, a_count), (b, b_count)| b_count.cmp(a_count).then(a.cmp(b)));
        all
    }
}

fn private_instructions(function: &Function) -> Vec<bool> {
    let (mut blocks, mut users) =
        (vec![None; function.instructions.len()], vec![Vec::new(); function.instructions.len()]);
    for (block, instruction) in function.placed_instructions() {
        blocks[instruction.as_u32() as usize] = Some(block);
        for operand in function[instruction].operands.iter().filter_map(|operand| operand.as_instruction()) {
            users[operand.as_u32() as usize].push(Some(block));
        }
    }
    users.iter().zip(blocks).map(|(users, block)| *users == [block]).collect()
}

impl Trees<'_> {
    fn ty(&self, ty: ir::Type) -> Option<Type> {
        Dictionary::ty(&self.module.pools, ty)
    }

    fn is_held(&self, ty: ir::Type) -> bool {
        self.ty(ty).is_some_and(|ty| self.harvest.library.machine.home(ty).is_some())
    }

    /// The operation of an instruction that is a function of its operands, and those operands.
    fn operation(&self, instruction: Instruction) -> Option<(Opcode, &[ir::Value])> {
        let (data, library) = (&self.function[instruction], self.harvest.library);
        let (opcode, operands) = match data.kind {
            Kind::Call(_) => {
                let opcode = Dictionary::intrinsic(library, ir::intrinsic_base_name(self.module.callee_name(data)?)?)?;
                (opcode, data.arguments(&self.module.pools).get(..library.operations[opcode].operands.len())?)
            }
            kind => (self.harvest.dictionary.opcode(kind)?, &data.operands[..]),
        };
        Some((opcode, operands)).filter(|_| {
            library.operations[opcode].lanewise && library.operations[opcode].ordering <= Ordering::Trapping
        })
    }

    /// A tree and those that grow from it, each once: an operand is added only after the `skip` that came before it.
    fn grown(&self, tree: Vec<Instruction>, skip: usize) -> Vec<Vec<Instruction>> {
        let operands = tree.iter().filter_map(|member| self.operation(*member)).flat_map(|(_, operands)| operands);
        let operands =
            operands.enumerate().skip(skip).filter_map(|(index, operand)| Some((index, operand.as_instruction()?)));
        let inner =
            operands.filter(|(_, inner)| self.private[inner.as_u32() as usize] && self.operation(*inner).is_some());
        let larger = inner
            .filter(|_| tree.len() < MAX_OPERATIONS)
            .flat_map(|(index, inner)| self.grown([&tree[..], &[inner]].concat(), index + 1));
        larger.chain([tree.clone()]).collect()
    }

    /// `None` if a leaf is neither a plain constant nor a value that a register holds.
    fn spell(&self, value: ir::Value, tree: &[Instruction], leaves: &mut Vec<ir::Value>) -> Option<String> {
        let (pools, dictionary) = (&self.module.pools, &self.harvest.dictionary);
        let ty = self.function.value_type(pools, value);
        let Some(instruction) = value.as_instruction().filter(|instruction| tree.contains(instruction)) else {
            if let Some(constant) = value.as_constant() {
                return Some(
                    Dictionary::bits(pools, constant)
                        .filter(|bits| bits.to_i64().is_some_and(|small| small > i64::MIN))?
                        .to_string(),
                );
            }
            let known = leaves.iter().position(|leaf| *leaf == value);
            let name = char::from(b'a' + known.unwrap_or(leaves.len()) as u8);
            leaves.extend(known.is_none().then_some(value));
            return self.is_held(ty).then_some(if known.is_some() {
                name.to_string()
            } else {
                format!("{name}: {}", self.ty(ty)?)
            });
        };
        let (data, (opcode, operands)) = (&self.function[instruction], self.operation(instruction)?);
        let operation = &self.harvest.library.operations[opcode];
        let flags = operation
            .flags
            .iter()
            .filter(|flag| Flags::from_keyword(flag).is_some_and(|flag| (data.flags & TELLING_FLAGS).contains(flag)));
        let flags: String = flags.map(|flag| format!("[{flag}]")).collect();
        let predicate = match dictionary.predicate(data.kind) {
            Some(rulec_dsl::Value::Atom(atom)) => Some(self.harvest.library.atoms[atom].clone()),
            _ => None,
        };
        let mut spelt =
            operands.iter().map(|operand| self.spell(*operand, tree, leaves)).collect::<Option<Vec<_>>>()?;
        // A type is stated once: on the operation, or on a variable whose type is another.
        let own = format!(": {}", self.ty(ty)?);
        spelt.iter_mut().for_each(|text| text.truncate(text.strip_suffix(&own).map_or(text.len(), str::len)));
        let operands: Vec<_> = predicate.into_iter().chain(spelt).collect();
        Some(format!("{}.{}{flags}({})", operation.name, self.ty(ty)?, operands.join(", ")))
    }
}
