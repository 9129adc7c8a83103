//! What matching and selection need of a rule. Most attempts then never touch the rule itself, which is large.

use crate::Dictionary;
use crate::pattern::{Nodes, Step};
use rulec_dsl::{Expression, Form, Library, Ordering, Origin, PatternNode, Role, Rule, Template, Term, Test};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// How much more a unit of cost weighs than a byte, so that size only breaks ties.
pub(crate) const COST_WEIGHT: u32 = 64;
/// The reverse, for functions that are to be small: a byte weighs as much as 16 simple instructions.
const SIZE_WEIGHT: u64 = 256;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Compiled {
    pub steps: Box<[Step]>,
    pub operations: Nodes,
    pub constants: Nodes,
    /// Those of which the pattern leaves a part of the type open.
    pub generic: Nodes,
    pub needs: Box<[Need]>,
    /// The forms that a lowering takes its operands in, if it does no more than put two that commute into instructions.
    pub commuting: Option<[Form; 2]>,
    /// The constant that gives the alignment of its access, if it has just one.
    pub alignment: Option<u8>,
    pub lowering: Lowering,
    /// Whether it treats every lane alone. It is found when a constant with different lanes first meets the rule.
    #[serde(skip)]
    pub is_lanewise: OnceLock<bool>,
}

impl Compiled {
    pub fn new(library: &Library, dictionary: &Dictionary, rule: &Rule) -> Compiled {
        if !library.meets(rule.requires) {
            return Compiled::default();
        }
        let steps = (0..rule.pattern.len()).map(|index| Step::new(library, dictionary, rule, index)).collect();
        if let Role::Window(_) = rule.role {
            return Compiled { steps, ..Compiled::default() };
        }
        let need = |term: &Term| {
            let Term::Held { value, form } = *term else { return None };
            let node = if let Term::Matched(node) = rule.terms[value] { node as u8 } else { 0 };
            Some(Need { term: value as u32, node, form, is_shared: library.is_shared(form) })
        };
        let needs: Box<[_]> = rule.terms.iter().filter_map(need).collect();
        let lowering = Lowering::new(library, rule, &needs);
        Compiled {
            steps,
            commuting: commuting(library, rule, &lowering, &needs),
            alignment: alignment(library, dictionary, rule),
            operations: Nodes::of(rule, |_, node| matches!(node.test, Test::Operation { .. })),
            constants: Nodes::of(rule, |_, node| matches!(node.test, Test::Constant)),
            generic: Nodes::of(rule, |index, node| [node.ty.element, node.ty.lanes].contains(&Origin::Node(index))),
            lowering,
            needs,
            is_lanewise: OnceLock::new(),
        }
    }

    /// Whether the pattern has operations below its root.
    pub fn has_inner(&self) -> bool {
        self.operations.0 > 1
    }
}

/// See [`Compiled::commuting`].
fn commuting(library: &Library, rule: &Rule, lowering: &Lowering, needs: &[Need]) -> Option<[Form; 2]> {
    let Test::Operation { opcode, ref operands, .. } = rule.pattern[0].test else { return None };
    let (&[first, second], [_, _]) = (&operands[..], needs) else { return None };
    let form = |node: usize| {
        let need = needs.iter().find(|need| usize::from(need.node) == node)?;
        matches!(rule.pattern[node].test, Test::Any).then_some(need.form)
    };
    let is_plain = matches!(rule.role, Role::Lowering(_)) && lowering.is_closed && !lowering.builds;
    (is_plain && library.operations[opcode].commutative).then_some([form(first)?, form(second)?])
}

/// See [`Compiled::alignment`].
fn alignment(library: &Library, dictionary: &Dictionary, rule: &Rule) -> Option<u8> {
    let mut accesses = rule.pattern.iter().filter_map(|node| match &node.test {
        Test::Operation { opcode, operands, .. } if library.operations[*opcode].uses_memory => {
            Some((*opcode, operands))
        }
        _ => None,
    });
    let ((opcode, operands), None) = (accesses.next()?, accesses.next()) else { return None };
    operands.get(dictionary.access(opcode)?.address + 1).map(|&node| node as u8)
}

/// What selection needs to know of a rule.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Lowering {
    /// What its instructions cost.
    pub price: i32,
    /// The same where size comes first.
    pub size_price: i32,
    /// The ordered operations below its root.
    pub(crate) inner_ordered: Nodes,
    /// See [`Rule::reused_operations`] and [`Rule::is_flagless`].
    pub(crate) reused: Nodes,
    pub is_flagless: bool,
    /// The result has IR terms that the pattern lacks.
    pub builds: bool,
    /// It gives an operand that is built for each use and holds no state, by instructions that overwrite some.
    pub disturbs_state: bool,
    /// Its clauses look only at the constants and types of a match.
    pub is_closed: bool,
    /// Whether it matches depends only on the root's types, and on the operands that must be constants.
    pub takes_any_operands: bool,
    /// It does for one operation what a simpler rule does for most operands: with several instructions, or by building terms
    /// for an operand. It takes only registers, so only that operation earns it a credit.
    pub is_roundabout: bool,
    pub uses_memory: bool,
    /// Just one of its instructions reads or writes memory.
    pub has_one_access: bool,
    /// All its terms are instructions of no size.
    pub is_free: bool,
    /// It has a defect, or an instruction that clobbers registers. Any other rule can be used everywhere.
    pub may_be_unusable: bool,
}

/// A [held](Term::Held) term of a lowering: a value that another tile must give.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Need {
    /// The term of the value, and the node of the pattern that gives its class if the rule builds nothing.
    pub term: u32,
    pub node: u8,
    pub form: Form,
    pub is_shared: bool,
}

impl Lowering {
    fn new(library: &Library, rule: &Rule, needs: &[Need]) -> Lowering {
        let writes_state = |term: &Term| {
            let Term::Instruction { instruction, .. } = *term else { return false };
            let Template { outputs, clobbered_state, .. } = &library.instructions[instruction];
            !clobbered_state.is_empty() || outputs.iter().any(|output| !library.is_shared(Form::Register(output.class)))
        };
        let reused = Nodes(rule.reused_operations());
        let mut is_closed = true;
        if matches!(rule.role, Role::Lowering(_)) {
            use Expression::{Defined, Flagged, Known, SingleUse};
            rule.visit(|part| is_closed &= !matches!(part, Known(..) | SingleUse(_) | Flagged(..) | Defined(_)));
        }
        let is_general = |node: usize| match rule.pattern[node].test {
            Test::Any => true,
            Test::Constant | Test::Literal(_) => rule.declaration(library, node).is_some_and(|own| own.constant),
            Test::Operation { .. } | Test::Same(_) => false,
        };
        let instruction = |term: &Term| match *term {
            Term::Instruction { instruction, .. } => Some(&library.instructions[instruction]),
            _ => None,
        };
        let instructions = || rule.terms.iter().filter_map(instruction);
        let is_ordered = |node: &PatternNode| match node.test {
            Test::Operation { opcode, .. } => library.operations[opcode].ordering > Ordering::Pure,
            _ => false,
        };
        let builds = rule.terms.iter().any(|term| matches!(term, Term::Constant { .. } | Term::Operation { .. }));
        let takes_registers = needs.iter().all(|need| matches!(need.form, Form::Register(_)) && need.is_shared);
        let is_long = match rule.role {
            Role::Lowering(form) if builds => !library.is_shared(form),
            Role::Lowering(_) => instructions().count() > 1,
            _ => false,
        };
        Lowering {
            is_roundabout: is_long && takes_registers && rule.matched_operations().count() == 1,
            has_one_access: instructions().filter(|own| own.ordering > Ordering::Trapping).count() == 1,
            is_free: rule.terms.iter().all(|term| instruction(term).is_some_and(|own| own.size == 0)),
            may_be_unusable: rule.defect.is_some() || instructions().any(|own| !own.clobbers.is_empty()),
            is_closed,
            takes_any_operands: is_closed && reused.is_empty() && (1..rule.pattern.len()).all(is_general),
            uses_memory: rule.matched_operations().any(|opcode| library.operations[opcode].uses_memory),
            disturbs_state: matches!(rule.role, Role::Lowering(form)
                if !library.is_shared(form) && rule.terms.iter().any(writes_state) && library.state_in(form).is_empty()),
            price: price(library, &rule.terms).min(1 << 24) as i32,
            size_price: size_price(library, &rule.terms).min(1 << 24) as i32,
            reused,
            is_flagless: !reused.is_empty() && rule.is_flagless(library),
            inner_ordered: Nodes::of(rule, |index, node| index > 0 && is_ordered(node)),
            builds,
        }
    }
}

/// The instructions and operands among some terms.
pub(crate) fn templates<'a>(library: &'a Library, terms: &'a [Term]) -> impl Iterator<Item = &'a Template> {
    terms.iter().filter_map(|term| match term {
        Term::Instruction { instruction, .. } => Some(&library.instructions[*instruction]),
        Term::Variant { variant, .. } => Some(&library.variants[*variant].template),
        _ => None,
    })
}

pub(crate) fn price(library: &Library, terms: &[Term]) -> u64 {
    templates(library, terms).map(|template| u64::from(template.cost * COST_WEIGHT + template.size)).sum()
}

fn size_price(library: &Library, terms: &[Term]) -> u64 {
    templates(library, terms).map(|template| u64::from(template.size) * SIZE_WEIGHT + u64::from(template.cost)).sum()
}
