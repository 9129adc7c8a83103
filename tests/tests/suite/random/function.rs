//! Writes a random function. It has no undefined behaviour, and does the same on every target.

use super::memory::Region;
use super::types::{Choose, Shape, Type};
use proptest::collection::vec;
use proptest::prelude::*;
use rulec_verify::random::Random;

/// A statement. Its seed decides what it is, so shrinking only removes statements and flattens expressions.
#[derive(Clone, Debug)]
pub struct Step {
    pub seed: u64,
    /// Of its expressions.
    pub depth: u32,
    /// The statements of each block or function within it.
    pub bodies: Vec<Vec<Step>>,
}

/// A function, as a step whose one body is the function's.
pub fn functions() -> impl Strategy<Value = Step> {
    fn steps(bodies: impl Strategy<Value = Vec<Vec<Step>>>) -> impl Strategy<Value = Step> {
        (any::<u64>().no_shrink(), 0..5u32, bodies).prop_map(|(seed, depth, bodies)| Step { seed, depth, bodies })
    }
    let simple = || steps(Just(Vec::new()));
    let nest = |inner: BoxedStrategy<Step>| prop_oneof![3 => simple(), 1 => steps(vec(vec(inner, 0..4), 1..4))].boxed();
    steps(vec(vec(nest(nest(simple().boxed())), 1..10), 1))
}

/// What the functions of a module share.
#[derive(Default)]
pub struct Module {
    pub text: String,
    pub names: u32,
    /// The bytes of results that are given out.
    pub results: u32,
}

/// What a block can use, because its definition dominates the block.
#[derive(Clone, Default)]
pub struct Scope {
    pub values: Vec<(Type, String)>,
    /// Integers from 0 to 63 that step with a loop.
    pub counters: Vec<(Type, String)>,
    pub regions: Vec<Region>,
    pub variables: Vec<(Shape, String)>,
    /// The values that go into the results when the block ends, and so stay alive until then.
    pub unseen: Vec<(Type, String)>,
}

pub struct Writer<'m> {
    pub module: &'m mut Module,
    pub random: Random,
    /// Most values have one of these few, so that they meet and crowd the same registers.
    pub types: Vec<Type>,
    pub scope: Scope,
    pub name: String,
    pub block: String,
    pub results: String,
    pub allocas: Vec<String>,
    pub lines: Vec<String>,
}

/// A module whose table `functions` lists one function for each step.
pub fn module(functions: &[Step]) -> String {
    let mut module = Module::default();
    let mut table = String::new();
    for step in functions {
        module.results = 0;
        let mut writer = Writer::new(&mut module, step.seed, Vec::new());
        writer.results = "%results".to_owned();
        writer.scope.regions.extend(["%first", "%second"].map(Region::shared));
        writer.body(&step.bodies[0]);
        writer.line("ret void");
        table += &format!("ptr {}, ", writer.name);
        writer.finish("void", "ptr %first, ptr %second, ptr %results");
    }
    let globals = ["input", "memory", "results"].map(|name| format!("@{name} = external global [0 x i8], align 64\n"));
    format!(
        "{}@functions = constant [{} x ptr] [{table}ptr null]\n{}",
        globals.concat(),
        functions.len() + 1,
        module.text
    )
}

impl<'m> Writer<'m> {
    /// It adds some types of its own to those that it is given.
    pub fn new(module: &'m mut Module, seed: u64, mut types: Vec<Type>) -> Self {
        let mut random = Random(seed);
        types.extend((0..1 + random.below(4)).map(|_| Type::random(&mut random)));
        module.names += 1;
        let scope = Scope { regions: vec![Region::shared("@memory")], ..Scope::default() };
        let (name, block, results) = (format!("@f{}", module.names), "%entry".to_owned(), "@results".to_owned());
        Writer { module, random, types, scope, name, block, results, allocas: Vec::new(), lines: Vec::new() }
    }

    pub fn finish(self, result: &str, parameters: &str) {
        let lines = [self.allocas, self.lines].concat().join("\n");
        self.module.text += &format!("\ndefine {result} {}({parameters}) {{\nentry:\n{lines}\n}}\n", self.name);
    }

    pub fn name(&mut self) -> String {
        self.module.names += 1;
        format!("%v{}", self.module.names)
    }

    pub fn line(&mut self, text: &str) {
        self.lines.push(format!("  {text}"));
    }

    pub fn define(&mut self, text: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {text}"));
        name
    }

    pub fn shape(&mut self) -> Shape {
        Shape::random(&mut self.random, &self.types, 2)
    }

    pub fn value(&mut self, shape: &Shape, depth: u32) -> String {
        if let Shape::Plain(ty) = shape {
            return self.expression(*ty, depth);
        }
        let mut whole = "poison".to_owned();
        for (index, member) in shape.members().iter().enumerate() {
            let part = self.value(member, depth.min(1));
            whole = self.define(&format!("insertvalue {shape} {whole}, {member} {part}, {index}"));
        }
        if self.random.one_in(4) {
            let condition = self.expression(Type::CONDITION, 1);
            return self.define(&format!("select i1 {condition}, {shape} {whole}, {shape} zeroinitializer"));
        }
        whole
    }

    /// Offers each number in a value to later expressions, and sees that most reach the results.
    pub fn keep(&mut self, shape: &Shape, value: &str) {
        for (index, member) in shape.members().iter().enumerate() {
            let part = self.define(&format!("extractvalue {shape} {value}, {index}"));
            self.keep(member, &part);
        }
        let Shape::Plain(ty) = *shape else { return };
        self.scope.values.push((ty, value.to_owned()));
        match self.random.below(8) {
            0 => {}
            1..4 => self.record(ty, value),
            _ => self.scope.unseen.push((ty, value.to_owned())),
        }
    }

    /// Writes some statements, and then records what waits to be seen.
    pub fn body(&mut self, steps: &[Step]) {
        let later = self.random.clone();
        steps.iter().for_each(|step| self.step(step));
        self.random = later;
        while let Some((ty, value)) = self.scope.unseen.pop() {
            self.record(ty, &value);
        }
    }

    fn step(&mut self, step: &Step) {
        self.random = Random(step.seed);
        let (ty, depth) = (self.random.choose(&self.types), step.depth);
        if !step.bodies.is_empty() {
            let compound = self.random.choose(&[Self::graph, Self::counted_loop, Self::call]);
            return compound(self, step);
        }
        match self.random.below(32) {
            0..5 => self.store(ty, depth),
            5..7 => self.copy_or_fill(),
            7 => self.atomic(depth),
            8 => self.add_region(),
            9..13 => self.use_variable(depth),
            13 => self.crowd(ty),
            _ => {
                let value = self.expression(ty, depth + 1);
                self.keep(&Shape::Plain(ty), &value);
            }
        }
    }

    /// Makes more values of a type live than a bank has registers for.
    fn crowd(&mut self, ty: Type) {
        let count = if ty.bytes() > 16 || ty.length() > 8 { 10 } else { 12 + self.random.below(28) };
        for _ in 0..count {
            let value = (ty, self.load(ty));
            self.scope.values.push(value.clone());
            self.scope.unseen.push(value);
        }
    }
}
