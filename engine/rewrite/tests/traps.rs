//! What proved rules do not protect against, and the engine must. `tests/programs/rewriting-traps.ll` runs the cases
//! that only show in machine code.

use rulec_dsl::{Class, Machine, Source, Type};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, RuleSet, Selection, Usage};

const WORD: Type = Type::int(32);

const TARGET: &str = r#"
for (op, NAME, value) in [
  (add, ADD, a + b), (sub, SUB, a - b), (and, AND, a & b), (or, OR, a | b), (xor, XOR, a ^ b), (lshr, SHIFT, a >>u b),
] {
  inst NAME(a: Word, b: Word) -> d: Word "{NAME}" means value
  rule binary: op.i32(a, b) => NAME(a, b)
}
inst MUL(a: Word, b: Word) -> d: Word "mul" means a * b cost 5
inst SET(#c: i32) -> d: Word "set" means c
inst LOAD(p: Word) -> d: Word "load" means read(p, 4)
inst ADD_FROM(a: Word, p: Word) -> d: Word "add_from" means a + read(p, 4)
rule mul: mul.i32(a, b) => MUL(a, b)
rule constant: #c: i32 => SET(c)
rule load: load.i32(p, _) => LOAD(p)
rule add_from: add.i32(a, load(p, _)) => ADD_FROM(a, p)
rule freeze: freeze.i32(x) => Word(x)
"#;

/// The operations, a small target, and only the rewrites that a test gives.
fn rules(rewrites: &str) -> RuleSet {
    let mut machine = Machine::abstract_machine(32);
    let (name, types) = ("Word".to_owned(), vec![WORD]);
    machine.classes.push(Class { name, bits: 32, bank: Some(0), types, names: Vec::new(), views: Vec::new() });
    let operations = rulec_rules::files().filter(|(path, _)| path.starts_with("ops/")).map(|(_, text)| text);
    let source = |text: &str| Source { path: String::new(), namespace: "test".into(), text: text.to_owned().into() };
    let sources: Vec<_> = operations.map(source).chain([source(TARGET), source(rewrites)]).collect();
    RuleSet::new(rulec_dsl::load(&sources, machine).unwrap_or_else(|errors| panic!("{errors:?}")))
}

/// One block of a function.
struct Block<'r> {
    graph: Graph<'r>,
    usage: Usage,
}

impl<'r> Block<'r> {
    fn new<const N: usize>(rules: &'r RuleSet) -> (Block<'r>, [Id; N]) {
        let mut graph = Graph::new(rules);
        let inputs = std::array::from_fn(|_| graph.opaque(WORD));
        (Block { graph, usage: Usage::default() }, inputs)
    }

    fn node(&self, name: &str, operands: &[Id]) -> Node {
        let library = &self.graph.rules.library;
        let (name, flag) = name.split_once(' ').unwrap_or((name, ""));
        let mut node = Node::new(library.opcode(name).expect("a built-in operation"), WORD, operands);
        node.flags = library.operations[node.opcode].flag(flag);
        node
    }

    fn place(&mut self, node: Node) -> Id {
        let mut builder = Detached::new(&mut self.graph);
        let id = builder.add(node);
        builder.placed.iter().for_each(|&placed| self.usage.define(builder.graph, placed));
        id
    }

    /// Adds an operation, whose name may be followed by a flag.
    fn add(&mut self, name: &str, operands: &[Id]) -> Id {
        self.place(self.node(name, operands))
    }

    fn with_number(&mut self, name: &str, operand: Id, number: i64) -> Id {
        let number = self.graph.number(WORD, number);
        self.add(name, &[operand, number])
    }

    fn select(&mut self, results: &[Id]) -> Selection {
        results.iter().for_each(|&result| self.usage.require(result));
        Selection::new(&mut self.graph, &self.usage).expect("the target lowers every operation")
    }

    fn rule_of(&self, selection: &Selection, id: Id) -> &str {
        let rule = selection.tiles[selection.tile(id)].rule.expect("an operation has a rule");
        self.graph.rules.library.rules[rule].name.trim_start_matches("test::")
    }
}

#[test]
fn poison_flags_keep_terms_apart() {
    let rules = rules("");
    let (mut block, [x, y]) = Block::new(&rules);
    let flagged = block.add("add nsw", &[x, y]);
    assert_ne!(block.add("add", &[x, y]), flagged);
    assert_eq!(block.add("add nsw", &[y, x]), flagged);
}

#[test]
fn users_of_a_simplified_term_are_congruent() {
    let rules = rules("rule cancel: sub(add(x, y), y) => x");
    let (mut block, [x, y, z]) = Block::new(&rules);
    let sum = block.add("add nsw", &[x, y]);
    let difference = block.add("sub nsw", &[sum, y]);
    assert_eq!(block.add("mul", &[difference, z]), block.add("mul", &[x, z]));
}

#[test]
fn a_refinement_is_offered_one_way() {
    // The product may be poison where the mask is not, so the mask's users must never get it.
    let rules = rules("rule defined: mul[nsw](x, y) => xor(and(x, y), mul(mul(x, x), y))");
    let (mut block, [x, y]) = Block::new(&rules);
    let product = block.add("mul nsw", &[x, y]);
    let (mask, square) = (block.add("and", &[x, y]), block.add("mul", &[x, x]));
    let cube = block.add("mul", &[square, y]);
    let refined = block.add("xor", &[mask, cube]);
    assert_ne!(refined, product);
    let selection = block.select(&[refined]);
    assert_eq!(block.rule_of(&selection, refined), "binary[xor]");
}

#[test]
fn an_equality_that_drops_a_flag_does_not_merge() {
    let rules = rules("rule turn: add(add(x, y), z) = add(add(x, z), y)");
    let (mut block, [x, y, z]) = Block::new(&rules);
    let (first, second) = (block.add("add", &[x, y]), block.add("add", &[x, z]));
    let plain = block.add("add", &[first, z]);
    assert_eq!(block.add("add", &[second, y]), plain);
    assert_ne!(block.add("add nsw", &[second, y]), plain);
}

#[test]
fn a_load_is_folded_at_its_own_place_and_only_once() {
    let rules = rules("");
    let (mut block, [p, x]) = Block::new(&rules);
    let [sole, shared] = [(); 2].map(|()| block.with_number("load", p, 4));
    let mut volatile = *block.graph.node(sole);
    volatile = Node::new(volatile.opcode, WORD, volatile.operands());
    volatile.access = rulec_dsl::AccessKind::Volatile;
    let loads = [sole, shared, block.place(volatile)];
    let sums = loads.map(|load| block.add("add", &[x, load]));
    let selection = block.select(&[&sums[..], &[shared]].concat());
    assert_eq!(sums.map(|sum| block.rule_of(&selection, sum)), ["add_from", "binary[add]", "binary[add]"]);
    assert_eq!(selection.placed(sole), [selection.tile(sums[0])]);
}

#[test]
fn a_load_is_not_folded_into_a_user_whose_other_operand_comes_later() {
    let rules = rules("");
    let (mut block, [p]) = Block::new(&rules);
    let early = block.with_number("load", p, 4);
    let late = block.graph.opaque(WORD);
    let sum = block.add("add", &[late, early]);
    let selection = block.select(&[sum]);
    assert_eq!(block.rule_of(&selection, sum), "binary[add]");
}

#[test]
fn a_class_gains_no_node_whose_operand_comes_later() {
    let rules = rules("rule detour: xor(xor(xor(x, y), z), y) = or(mul(x, z), mul(mul(z, z), mul(x, x)))");
    let (mut block, [x, z]) = Block::new(&rules);
    let (product, squares) = (block.add("mul", &[x, z]), [z, x].map(|value| block.add("mul", &[value, value])));
    let dear = block.add("mul", &squares);
    let dear = block.add("or", &[product, dear]);
    let later = block.graph.opaque(WORD);
    let cheap = [later, z, later].into_iter().fold(x, |left, right| block.add("xor", &[left, right]));
    let selection = block.select(&[dear, cheap]);
    assert_eq!(block.rule_of(&selection, dear), "binary[or]");
}

#[test]
fn extraction_rejects_cycles() {
    let rules = rules("rule there: mul(x, y) => or(mul(x, y), mul(x, y))\nrule back: or(x, x) = and(or(x, x), x)");
    let (mut block, [x, y]) = Block::new(&rules);
    let product = block.add("mul", &[x, y]);
    let selection = block.select(&[product]);
    assert_eq!(block.rule_of(&selection, product), "mul");
}

const NEEDLESS_MASK: &str = "rule needless: and(x, #c) => x if c | zeros(x) == -1";

#[test]
fn a_fact_stops_at_freeze() {
    let rules = rules(NEEDLESS_MASK);
    let (mut block, [x]) = Block::new(&rules);
    let byte = block.with_number("lshr", x, 24);
    assert_eq!(block.with_number("and", byte, 255), byte);
    let frozen = block.add("freeze", &[byte]);
    assert_ne!(block.with_number("and", frozen, 255), frozen);
}

#[test]
fn a_fact_does_not_cross_a_refinement() {
    let rules = rules(&format!("{NEEDLESS_MASK}\nrule wider: mul[nuw](x, y) => lshr(mul(mul(x, y), y), 24)"));
    let (mut block, [x, y]) = Block::new(&rules);
    let product = block.add("mul nuw", &[x, y]);
    let user = block.add("or", &[product, product]);
    assert_ne!(block.with_number("and", user, 255), user);
}

#[test]
fn each_of_many_rules_is_found_among_the_others() {
    let rule = |number| format!("rule r{}: xor(x, {number}) => x\n", number + 100);
    let rules = rules(&(-100..100).step_by(2).chain(100..300).map(rule).collect::<String>());
    let (mut block, [x]) = Block::new(&rules);
    for number in -120..320 {
        let has_rule = (-100..300).contains(&number) && (number >= 100 || number % 2 == 0);
        assert_eq!(block.with_number("xor", x, number) == x, has_rule, "xor with {number}");
    }
}

#[test]
fn a_remembered_guard_is_asked_again_when_the_facts_differ() {
    let rules = rules("rule clears_nothing: and(x, #c) => x if c | zeros(x) == -1");
    let (mut block, [x]) = Block::new(&rules);
    for (amount, is_redundant) in [(24, true), (8, false), (28, true), (23, false)] {
        let shifted = block.with_number("lshr", x, amount);
        assert_eq!(block.with_number("and", shifted, 255) == shifted, is_redundant, "after a shift by {amount}");
    }
}
