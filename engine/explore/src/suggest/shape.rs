//! The shape of a group of instructions: the pattern of a window rule, with numbered inputs and holes for constants.

use rulec_dsl::{Atom, ClassId, Form, InstructionId, Kind, Library, Slot, Template, Value, VariantId};
use rulec_machine::window::survey::Group;
use rulec_machine::window::tree::Feed;
use rulec_machine::{Argument, Instruction};
use rulec_target::Target;
use smallvec::SmallVec;

/// The values of a shape's holes.
pub type Constants = SmallVec<[i64; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Input(usize),
    Hole(usize),
    /// A member of an enum, which is never left open.
    Atom(Atom),
    Variant(VariantId, Vec<Part>),
    Instruction(InstructionId, Vec<Part>),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// One tree, or the two instructions of a pair.
    pub roots: Vec<Part>,
    pub inputs: Vec<ClassId>,
    /// The width of each.
    pub holes: Vec<u32>,
}

impl Shape {
    /// `None` if it has a constant that is not a number, such as a symbol. With `merges`, a register that is read twice
    /// is one input.
    pub fn of(target: &Target, code: &[&Instruction], group: &Group, merges: bool) -> Option<(Shape, Constants)> {
        let (roots, feeds) = match group {
            Group::Nested(tree) => (std::slice::from_ref(&tree.root), &tree.feeds[..]),
            Group::Pair(members, _) => (&members[..], &[][..]),
        };
        let (shape, registers, constants) = Default::default();
        let mut reader = Reader { target, code, feeds, merges, shape, registers, constants };
        reader.shape.roots = roots.iter().map(|&root| reader.instruction(root)).collect::<Option<_>>()?;
        Some((reader.shape, reader.constants))
    }

    /// In the order in which they run.
    pub fn instructions(&self) -> Vec<InstructionId> {
        let mut all = Vec::new();
        self.roots.iter().for_each(|root| root.list_instructions(&mut all));
        all
    }

    /// The classes of its results.
    pub fn outputs(&self, library: &Library) -> Vec<ClassId> {
        let of_root = |root: &Part| match root {
            Part::Instruction(id, _) => &library.instructions[*id].outputs[..],
            _ => &[],
        };
        self.roots.iter().flat_map(of_root).map(|output| output.class).collect()
    }

    /// As the left side of a rule, given the text of each input and hole.
    pub fn pattern(&self, library: &Library, inputs: &[String], holes: &[String]) -> String {
        let roots: Vec<_> = self.roots.iter().map(|root| root.text(library, inputs, holes)).collect();
        if let [only] = &roots[..] { only.clone() } else { format!("({})", roots.join(", ")) }
    }
}

impl Part {
    fn list_instructions(&self, all: &mut Vec<InstructionId>) {
        if let Part::Variant(_, parts) | Part::Instruction(_, parts) = self {
            parts.iter().for_each(|part| part.list_instructions(all));
        }
        if let Part::Instruction(id, _) = self {
            all.push(*id);
        }
    }

    fn text(&self, library: &Library, inputs: &[String], holes: &[String]) -> String {
        let list =
            |parts: &[Part]| parts.iter().map(|part| part.text(library, inputs, holes)).collect::<Vec<_>>().join(", ");
        match self {
            Part::Input(index) => inputs[*index].clone(),
            Part::Hole(index) => holes[*index].clone(),
            Part::Atom(atom) => library.atoms[*atom].clone(),
            Part::Instruction(id, parts) => format!("{}({})", library.instructions[*id].name, list(parts)),
            Part::Variant(id, parts) => {
                let variant = &library.variants[*id];
                match &library.operand_classes[variant.class] {
                    class if class.representation => format!("{}({})", class.name, list(parts)),
                    class => format!("{}.{}({})", class.name, variant.template.name, list(parts)),
                }
            }
        }
    }
}

struct Reader<'a> {
    target: &'a Target,
    code: &'a [&'a Instruction],
    feeds: &'a [Feed],
    merges: bool,
    shape: Shape,
    /// For each input.
    registers: Vec<(Argument, ClassId)>,
    constants: Constants,
}

impl Reader<'_> {
    fn instruction(&mut self, number: u32) -> Option<Part> {
        let id = self.code[number as usize].template()?;
        let template = &self.target.rules.library.instructions[id];
        Some(Part::Instruction(id, self.inputs(template, number, &mut (template.outputs.len() as u32))?))
    }

    /// Reads the arguments of an instruction from a position on.
    fn inputs(&mut self, template: &Template, user: u32, position: &mut u32) -> Option<Vec<Part>> {
        template.inputs.iter().map(|input| self.input(input.slot, user, position)).collect()
    }

    fn input(&mut self, slot: Slot, user: u32, position: &mut u32) -> Option<Part> {
        let (rules, here) = (&self.target.rules, *position);
        *position += 1;
        match (*self.code[user as usize].arguments.get(here as usize)?, slot) {
            (Argument::Variant(id), _) => {
                Some(Part::Variant(id, self.inputs(&rules.library.variants[id].template, user, position)?))
            }
            (Argument::Constant(constant), _) => match (rules.constant_table.value(constant), slot) {
                (Value::Atom(atom), _) => Some(Part::Atom(atom)),
                (value, Slot::Constant(ty)) if ty.kind == Kind::Int && ty.lanes == 1 && ty.bits <= i64::BITS => {
                    self.constants.push(value.bits()?.to_i64()?);
                    self.shape.holes.push(ty.bits);
                    Some(Part::Hole(self.constants.len() - 1))
                }
                _ => None,
            },
            (register, Slot::Held(Form::Register(class))) => {
                match self.feeds.iter().find(|feed| (feed.user, feed.position) == (user, here)) {
                    Some(feed) => {
                        let feeder = &rules.library.instructions[self.code[feed.feeder as usize].template()?];
                        self.instruction(feed.feeder).filter(|_| feeder.outputs[0].class == class)
                    }
                    None => Some(Part::Input(self.register(register, class))),
                }
            }
            _ => None,
        }
    }

    fn register(&mut self, register: Argument, class: ClassId) -> usize {
        let earlier = self.registers.iter().position(|own| self.merges && *own == (register, class));
        earlier.unwrap_or_else(|| {
            self.registers.push((register, class));
            self.shape.inputs.push(class);
            self.registers.len() - 1
        })
    }
}
