//! The rules that `peephole` uses: those that LLVM IR can spell, and that never add to the number of instructions.

use cranelift_entity::SecondaryMap;
use rulec_dsl::{Clause, Diagnostic, Expression, Library, Machine, Opcode, Role, Rule, Source, Term, Test};
use rulec_ir::Module;
use rulec_rewrite::{Dictionary, RuleSet};
use std::path::Path;

/// The intrinsics whose operands and result all have one type, and that the rules know as operations.
const INTRINSICS: &[&str] = &[
    "smin",
    "smax",
    "umin",
    "umax",
    "abs",
    "ctlz",
    "cttz",
    "ctpop",
    "bswap",
    "bitreverse",
    "fshl",
    "fshr",
    "uadd.sat",
    "sadd.sat",
    "usub.sat",
    "ssub.sat",
    "fabs",
    "copysign",
    "sqrt",
    "floor",
    "ceil",
    "trunc",
    "round",
    "roundeven",
];

/// Those of them that take one more argument, which says whether they may give poison.
pub(super) const WITH_POISON_FLAG: [&str; 3] = ["abs", "ctlz", "cttz"];

pub struct Rules {
    pub set: RuleSet,
    /// The rules of the files that are not in the set, each with the reason.
    pub left_out: Vec<(Rule, &'static str)>,
    pub(super) dictionary: Dictionary,
    pub(super) intrinsics: SecondaryMap<Opcode, Option<&'static str>>,
}

impl Rules {
    /// Reads rule files for the size of a module's pointers.
    pub fn load(sources: &[Source], module: &Module, cache: Option<&Path>) -> Result<Rules, Vec<Diagnostic>> {
        let mut library =
            rulec_dsl::load_cached(sources, Machine::abstract_machine(module.layout.pointer_bits(0)), cache)?;
        let dictionary = Dictionary::new(&library);
        let mut intrinsics = SecondaryMap::new();
        for &name in INTRINSICS {
            Dictionary::intrinsic(&library, name).into_iter().for_each(|opcode| intrinsics[opcode] = Some(name));
        }
        let comparisons = ["icmp", "fcmp"].map(|name| library.opcode(name));
        let left_out = keep_profitable(&mut library, |opcode| {
            intrinsics[opcode].is_some()
                || dictionary.kind(opcode, None).is_some()
                || comparisons.contains(&Some(opcode))
        });
        Ok(Rules { set: RuleSet::new(library), left_out, dictionary, intrinsics })
    }

    pub(super) fn intrinsic(&self, name: &str) -> Option<Opcode> {
        self.intrinsics.iter().find(|(_, own)| **own == Some(name)).map(|(opcode, _)| opcode)
    }
}

/// There is no selection to weigh alternatives, so every rule that is kept applies at once, the smallest result first.
/// That is how expansions work on a machine that lowers nothing. Gives the other rules.
fn keep_profitable(library: &mut Library, is_spelled: impl Fn(Opcode) -> bool) -> Vec<(Rule, &'static str)> {
    library.operations.values_mut().for_each(|operation| operation.cost = rulec_dsl::COST_UNIT);
    let mut left_out = Vec::new();
    for (_, mut rule) in std::mem::take(&mut library.rules) {
        if !rule.matched_operations().chain(rule.built_operations()).all(&is_spelled) {
            left_out.push((rule, "the pass does not know one of its operations as LLVM IR"));
        } else if matches!(rule.role, Role::Fact(_)) {
            library.rules.push(rule);
        } else if !matches!(rule.role, Role::Refinement | Role::Equality) {
            left_out.push((rule, "it is for code generation"));
        } else if require_payment(&mut rule) {
            library.rules.push(Rule { role: Role::Expansion, ..rule });
        } else {
            left_out.push((rule, "it would add to the number of instructions"));
        }
    }
    left_out
}

/// The root pays for one new operation. Each further one must be paid for by a matched operation that has no other
/// user, and so dies. Says whether there are enough.
fn require_payment(rule: &mut Rule) -> bool {
    let mut debt = rule.built_operations().count().saturating_sub(1);
    let mut dies = vec![false; rule.pattern.len()];
    dies[0] = true;
    for (index, node) in rule.pattern.iter().enumerate().skip(1) {
        let is_reused = rule.terms.iter().any(|term| matches!(term, Term::Matched(kept) if *kept == index));
        let is_operation = matches!(node.test, Test::Operation { .. });
        if debt > 0 && is_operation && !is_reused && node.parent.is_some_and(|parent| dies[parent]) {
            rule.clauses.push(Clause::Require(Expression::SingleUse(index)));
            (dies[index], debt) = (true, debt - 1);
        }
    }
    debt == 0
}
