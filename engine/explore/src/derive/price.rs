//! Asks a target's present rules what a pattern costs in a form, and what they make of it before it is selected.
//!
//! Selection prices a form only for an instruction that takes it. So the target is loaded with a *probe* for each form:
//! an operation whose one lowering is a free instruction with such an input.

use super::pattern::Pattern;
use crate::tape::{bits, word};
use rulec_dsl::{Form, Kind, Library, Opcode, RuleId, Type, Value};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, RuleSet, Selection, Usage};

/// A canonical pattern with more operations than this is an expansion, which no rule should match.
const MAX_SIZE: usize = 8;

/// The forms that can hold an IR value.
pub fn forms(library: &Library) -> Vec<Form> {
    let registers = library.machine.classes.iter().filter(|(_, class)| !class.types.is_empty());
    registers.map(|(id, _)| Form::Register(id)).chain(library.operand_classes.keys().map(Form::Operand)).collect()
}

pub fn holds(library: &Library, form: Form, ty: Type) -> bool {
    match form {
        Form::Effect => ty == Type::VOID,
        Form::Register(class) => library.machine.legal_types().any(|legal| legal == (ty, class)),
        Form::Operand(class) => {
            let own = library.operand_classes[class].ty;
            own == ty
                || own.lanes.min(ty.lanes) > 1
                    && own.total_bits() == ty.total_bits()
                    && library.machine.home(ty).is_some()
        }
    }
}

/// The rule file of the probes.
pub fn probes(library: &Library) -> String {
    let probe = |(index, form): (usize, Form)| {
        let form = library.form_name(form);
        format!(
            "op probe{index}<T>(_x: T) means event(\"probe\")\n\
             inst PROBE{index}(_x: {form}) means event(\"probe\") cost 0\n\
             rule probe{index}: probe{index}(x: T) => PROBE{index}(x)\n"
        )
    };
    forms(library).into_iter().enumerate().map(probe).collect()
}

pub struct Price {
    pub cost: u32,
    /// The lowerings that were chosen.
    pub rules: Vec<RuleId>,
}

pub struct Pricer<'r> {
    pub rules: &'r RuleSet,
    probes: Vec<(Form, Opcode)>,
    /// What the comparison costs that stands for an input of type `i1`.
    condition: u32,
}

impl<'r> Pricer<'r> {
    pub fn new(rules: &'r RuleSet) -> Pricer<'r> {
        let library = &rules.library;
        let probe = |(index, form)| {
            let name = format!("probe{index}");
            Some((form, library.operations.iter().rfind(|(_, operation)| operation.name == name)?.0))
        };
        let probes = forms(library).into_iter().enumerate().filter_map(probe).collect();
        let mut pricer = Pricer { rules, probes, condition: 0 };
        let conditions = forms(library).into_iter().filter(|form| holds(library, *form, Type::BOOL));
        let costs = conditions.filter_map(|form| pricer.price(&Pattern::Input(0, Type::BOOL), form));
        pricer.condition = costs.map(|price| price.cost).min().unwrap_or(0);
        pricer
    }

    /// `None` if the rules do not lower it to instructions alone.
    pub fn price(&self, pattern: &Pattern, form: Form) -> Option<Price> {
        let mut graph = Graph::new(self.rules);
        let mut builder = Detached::new(&mut graph);
        let inputs = inputs(&mut builder, pattern)?;
        let mut root = build(&mut builder, pattern, &inputs)?;
        if let Some((_, probe)) = self.probes.iter().find(|(own, _)| *own == form) {
            root = builder.add(Node::new(*probe, Type::VOID, &[root]));
        }
        let (placed, mut usage) = (builder.placed, Usage::default());
        usage.start_block(0);
        inputs.iter().chain(&placed).for_each(|id| usage.define(&graph, *id));
        usage.require(root);
        let selection = Selection::new(&mut graph, &usage).ok()?;
        let (mut pending, mut rules) = (vec![selection.tile(root)], Vec::new());
        while let Some(tile) = pending.pop() {
            rules.extend(selection.tiles[tile].rule);
            pending.extend(selection.operands(tile));
        }
        let conditions = pattern.inputs().iter().filter(|ty| **ty == Type::BOOL).count() as u32;
        Some(Price {
            cost: selection.cost(&self.rules.library, &usage).saturating_sub(conditions * self.condition),
            rules,
        })
    }

    /// The term that selection would see for a pattern. With `keeps_root`, only its operands are rewritten.
    pub fn canonical(&self, pattern: &Pattern, keeps_root: bool) -> Option<Pattern> {
        let mut graph = Graph::new(self.rules);
        let mut builder = Detached::new(&mut graph);
        let inputs = inputs(&mut builder, pattern)?;
        let mut rewritten = |part: &Pattern| {
            let id = build(&mut builder, part, &inputs)?;
            read(builder.graph, id, &inputs, &mut 0)
        };
        let whole = match *pattern {
            Pattern::Apply { opcode, flags, ty, ref operands } if keeps_root => {
                Pattern::Apply { opcode, flags, ty, operands: operands.iter().map(rewritten).collect::<Option<_>>()? }
            }
            _ => rewritten(pattern)?,
        };
        (whole.size() > 0 && whole.ty() == pattern.ty()).then(|| whole.renumbered())
    }
}

/// A condition is a comparison of two words, and an integer that no register holds is a part of a word.
fn inputs(builder: &mut Detached, pattern: &Pattern) -> Option<Vec<Id>> {
    let library = &builder.graph.rules.library;
    let word = library.machine.word();
    let input = |(number, ty): (usize, Type)| match ty.kind {
        Kind::Void => Some(builder.graph.opaque(word)),
        Kind::Symbol => Some(builder.graph.constant(ty, Value::Unknown { id: number as u32, width: ty.bits })),
        _ if library.machine.home(ty).is_some() => Some(builder.graph.opaque(ty)),
        _ if ty == Type::BOOL => {
            let less = builder.graph.constant(Type::ATOM, Value::Atom(library.atom("ult")?));
            let operands = [less, builder.graph.opaque(word), builder.graph.opaque(word)];
            Some(builder.add(Node::new(library.opcode("icmp")?, ty, &operands)))
        }
        Kind::Int if ty.lanes == 1 && ty.bits < word.bits => {
            let whole = builder.graph.opaque(word);
            Some(builder.add(Node::new(library.opcode("trunc")?, ty, &[whole])))
        }
        _ => None,
    };
    pattern.inputs().into_iter().enumerate().map(input).collect()
}

/// `None` if an operation does not exist at its types.
fn build(builder: &mut Detached, pattern: &Pattern, inputs: &[Id]) -> Option<Id> {
    Some(match *pattern {
        Pattern::Input(number, _) => inputs[number],
        Pattern::Example(ty, value) | Pattern::Literal(ty, value) => {
            builder.graph.constant(ty, bits(ty.bits, value).into())
        }
        Pattern::Member(atom) => builder.graph.constant(Type::ATOM, Value::Atom(atom)),
        Pattern::Apply { opcode, flags, ty, ref operands } => {
            let operands: Vec<_> =
                operands.iter().map(|operand| build(builder, operand, inputs)).collect::<Option<_>>()?;
            let node = Some(Node::new(opcode, ty, &operands).with_flags(flags))
                .filter(|node| builder.graph.is_well_typed(node))?;
            builder.add(node)
        }
    })
}

fn read(graph: &Graph, id: Id, inputs: &[Id], size: &mut usize) -> Option<Pattern> {
    let node = graph.node(id);
    if let Some(number) = inputs.iter().position(|input| *input == id) {
        return Some(Pattern::Input(number, node.ty));
    }
    match graph.value(id) {
        Some(Value::Atom(atom)) => return Some(Pattern::Member(*atom)),
        Some(value) => return Some(Pattern::constant(node.ty, word(value.bits().filter(|bits| bits.width() <= 128)?))),
        None if node.is_leaf() || *size == MAX_SIZE => return None,
        None => *size += 1,
    }
    let operands = node.operands().iter().map(|operand| read(graph, *operand, inputs, size)).collect::<Option<_>>()?;
    Some(Pattern::Apply { opcode: node.opcode, flags: 0, ty: node.ty, operands })
}
