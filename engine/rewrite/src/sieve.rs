//! Finds the usual types at which a rule cannot match, so that a search passes over it without a look.
//!
//! A pattern may fix a type, but a rule for many types says in a guard which they are. Its clauses are therefore run once
//! for each usual type, on constants whose values are unknown. `store(x, p, #align) if lanes(x) > 1` fails for an `i32`
//! whatever the alignment is, so no store of a word will try it.

use crate::pattern::{Packed, Step};
use rulec_dsl::{EvaluationError, Evaluator, Kind, Library, Origin, Primitive, PropertyId, Rule, Type, Value, World};
use std::cell::Cell;

/// Every rule is sifted when it is loaded, so clauses that take longer than this are left for the search.
const MAX_STEPS: u32 = 1000;

const USUAL: [Type; 8] = [
    Type::int(32),
    Type::int(64),
    Type::VOID,
    Type::BOOL,
    Type::int(8),
    Type::int(16),
    Type::float(32),
    Type::float(64),
];

/// One of the usual types, or any other.
#[derive(Clone, Copy)]
pub(crate) struct Grade(u8);

impl Grade {
    pub const COUNT: usize = USUAL.len() + 1;
    pub const OTHER: Grade = Grade(USUAL.len() as u8);

    pub fn of(ty: Type) -> Grade {
        USUAL.iter().position(|own| *own == ty).map_or(Grade::OTHER, |position| Grade(position as u8))
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A type, as searches compare it.
#[derive(Clone, Copy)]
pub(crate) struct Graded {
    pub ty: Packed,
    pub grade: Grade,
}

impl Graded {
    /// That of an operand which is not there.
    pub const NONE: Graded = Graded { ty: Packed(0), grade: Grade::OTHER };

    pub fn of(ty: Type) -> Graded {
        Graded { ty: ty.into(), grade: Grade::of(ty) }
    }
}

/// For each grade, whether a node of a rule's pattern may have it.
pub(crate) fn grades(library: &Library, rule: &Rule, steps: &[Step], node: usize) -> [bool; Grade::COUNT] {
    let mut evaluator = Evaluator::with_steps(MAX_STEPS);
    let mut may_have = |&ty: &Type| {
        let mut world = OneType { rule, node, ty, unknowns: 0, has_guessed: Cell::new(false) };
        steps[node].fixed.admits(Packed::from(ty))
            && (!matches!(evaluator.admit(library, rule, &mut world), Ok(None)) || world.has_guessed.get())
    };
    std::array::from_fn(|grade| USUAL.get(grade).is_none_or(&mut may_have))
}

/// A match of which only the type of one node is known.
struct OneType<'r> {
    rule: &'r Rule,
    node: usize,
    ty: Type,
    unknowns: u32,
    /// It has given an answer that a real match need not give.
    has_guessed: Cell<bool>,
}

type Answer = Result<Value, EvaluationError>;

impl OneType<'_> {
    fn unknown(&mut self, width: u32) -> Answer {
        self.unknowns += 1;
        Ok(Value::Unknown { id: self.unknowns, width })
    }
}

fn untold() -> Answer {
    Err(EvaluationError::new("the type does not tell"))
}

impl World for OneType<'_> {
    fn type_of(&self, node: usize) -> Type {
        let [own, given] = [node, self.node].map(|node| self.rule.pattern[node].ty);
        let follows = |own, given| matches!(own, Origin::Fixed(_)) || own == given;
        if !(follows(own.element, given.element) && follows(own.lanes, given.lanes)) {
            self.has_guessed.set(true);
        }
        own.resolve(|_| self.ty, &[])
    }

    fn matched(&mut self, node: usize) -> Answer {
        let ty = self.type_of(node);
        if matches!(ty.kind, Kind::Int | Kind::Float) { self.unknown(ty.bits) } else { untold() }
    }

    fn known(&mut self, _: &mut Evaluator, _: PropertyId, _: usize) -> Answer {
        untold()
    }

    fn is_flagged(&mut self, _: usize, _: u16) -> Answer {
        self.unknown(1)
    }

    fn is_defined(&mut self, _: &mut Evaluator, _: usize) -> Answer {
        self.unknown(1)
    }

    fn single_use(&mut self, _: usize) -> bool {
        self.has_guessed.set(true);
        true
    }

    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Answer {
        self.unknown(primitive.width(|operand| operands[operand].width().unwrap_or(0)))
    }

    fn require(&mut self, _: &Value) -> Result<(), EvaluationError> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RuleSet;
    use rulec_dsl::{Machine, RuleId, Source};

    /// The usual types that the root of a rule may have.
    fn admitted(rule: &str) -> String {
        let operations = rulec_rules::files().filter(|(path, _)| path.starts_with("ops/")).map(|(_, text)| text);
        let source =
            |text: &str| Source { path: String::new(), namespace: "test".into(), text: text.to_owned().into() };
        let sources: Vec<_> = operations.map(source).chain([source(&format!("rule tried: {rule}"))]).collect();
        let set =
            RuleSet::new(rulec_dsl::load(&sources, Machine::abstract_machine(32)).expect("the rule is well formed"));
        let id: RuleId = set.library.rules.keys().find(|&id| set.library.rules[id].name == "test::tried").unwrap();
        let grades = grades(&set.library, &set.library.rules[id], set.steps(id), 0);
        assert!(grades[Grade::OTHER.index()]);
        let integers = USUAL.into_iter().filter(|&ty| ty.kind == Kind::Int && grades[Grade::of(ty).index()]);
        integers.map(|ty| ty.to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_guard_on_the_type_rules_types_out() {
        assert_eq!(admitted("add.i16(x, y) => sub(x, y)"), "i16");
        assert_eq!(admitted("add.T(x, y) => sub(x, y) if width(T) > 16"), "i32 i64");
        assert_eq!(admitted("add.T(x, #c) => x if c == 0 && width(T) == 8"), "i8");
    }

    #[test]
    fn a_guard_on_anything_else_does_not() {
        for rule in [
            "add(x, #c) => x if c == 5",
            "add(x, y) => x if !single_use(y)",
            "add.T(x, #c) => x if c == 0 || width(T) == 8",
            "add.T(x, y) => x if all(i in 0..5000, i >= 0) && width(T) == 8",
            "trunc.T(x: U) => 0 if width(U) == 128",
        ] {
            assert_eq!(admitted(rule), "i32 i64 i1 i8 i16", "{rule}");
        }
    }
}
