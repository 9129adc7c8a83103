//! What matching and selection need of a rule. Most attempts then never touch the rule itself, which is large.

use crate::Dictionary;
use crate::index::{price, size_price};
use crate::pattern::{Nodes, Step};
use rulec_dsl::{Expression, Form, Library, Ordering, Origin, Role, Rule, Template, Term, Test};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Compiled {
    pub steps: Box<[Step]>,
    pub operations: Nodes,
    pub constants: Nodes,
    /// Those of which the pattern leaves a part of the type open.
    pub generic: Nodes,
    pub needs: Box<[Need]>,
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
        Compiled {
            steps,
            operations: Nodes::of(rule, |_, node| matches!(node.test, Test::Operation { .. })),
            constants: Nodes::of(rule, |_, node| matches!(node.test, Test::Constant)),
            generic: Nodes::of(rule, |index, node| [node.ty.element, node.ty.lanes].contains(&Origin::Node(index))),
            lowering: Lowering::new(library, rule, &needs),
            needs,
            is_lanewise: OnceLock::new(),
        }
    }
}

/// What selection needs to know of a rule.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Lowering {
    /// What its instructions cost.
    pub price: i32,
    /// The same where size comes first.
    pub size_price: i32,
    /// The pattern has operations below its root.
    pub has_inner: bool,
    /// A bit for each of those that is ordered.
    pub inner_ordered: u32,
    /// See [`Rule::reused_operations`] and [`Rule::is_flagless`].
    pub reused: u32,
    pub is_flagless: bool,
    /// The result has IR terms that the pattern lacks.
    pub builds: bool,
    /// It gives an operand that is built for each use and holds no state, by instructions that overwrite some.
    pub disturbs_state: bool,
    /// Its clauses look only at the constants and types of a match.
    pub is_closed: bool,
    /// Whether it matches depends only on the root's types, and on the operands that must be constants.
    pub takes_any_operands: bool,
    /// It has several instructions for one operation, on operands in registers. So no credit can bring its bid below its price.
    pub is_sequence: bool,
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
        let inner = (0u32..).zip(&rule.pattern).skip(1).filter_map(|(index, node)| match node.test {
            Test::Operation { opcode, .. } => Some((index, library.operations[opcode].ordering)),
            _ => None,
        });
        let writes_state = |term: &Term| {
            let Term::Instruction { instruction, .. } = *term else { return false };
            let Template { outputs, clobbered_state, .. } = &library.instructions[instruction];
            !clobbered_state.is_empty() || outputs.iter().any(|output| !library.is_shared(Form::Register(output.class)))
        };
        let reused = rule.reused_operations();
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
        let has_inner = inner.clone().next().is_some();
        let builds = rule.terms.iter().any(|term| matches!(term, Term::Constant { .. } | Term::Operation { .. }));
        let takes_registers = needs.iter().all(|need| matches!(need.form, Form::Register(_)) && need.is_shared);
        Lowering {
            is_sequence: matches!(rule.role, Role::Lowering(_))
                && matches!(rule.pattern[0].test, Test::Operation { .. })
                && instructions().count() > 1
                && takes_registers
                && !(has_inner || builds),
            has_one_access: instructions().filter(|own| own.ordering > Ordering::Trapping).count() == 1,
            is_free: rule.terms.iter().all(|term| instruction(term).is_some_and(|own| own.size == 0)),
            may_be_unusable: rule.defect.is_some() || instructions().any(|own| !own.clobbers.is_empty()),
            is_closed,
            takes_any_operands: is_closed && reused == 0 && (1..rule.pattern.len()).all(is_general),
            uses_memory: rule.matched_operations().any(|opcode| library.operations[opcode].uses_memory),
            disturbs_state: matches!(rule.role, Role::Lowering(form)
                if !library.is_shared(form) && rule.terms.iter().any(writes_state) && library.state_in(form).is_empty()),
            price: price(library, &rule.terms).min(1 << 24) as i32,
            size_price: size_price(library, &rule.terms).min(1 << 24) as i32,
            reused,
            is_flagless: reused != 0 && rule.is_flagless(library),
            has_inner,
            inner_ordered: inner.filter(|(_, ordering)| *ordering > Ordering::Pure).map(|(index, _)| 1 << index).sum(),
            builds,
        }
    }
}
