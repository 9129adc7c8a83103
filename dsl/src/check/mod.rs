//! Resolves names, checks types, and compiles rule files into a [`Library`].

mod call;
mod defect;
mod expression;
mod holding;
mod infer;
mod mask;
mod names;
mod operation;
mod pattern;
mod placement;
mod promise;
mod property;
mod requirement;
mod rule;
mod scope;
mod sort;
mod statement;
mod template;
mod term;
mod window;

use crate::limits::MAX_ERRORS;
use crate::syntax::{self, Budget, Item, Name, expand_families, parse_file};
use crate::{Atom, Diagnostic, FunctionId, Library, Machine, Ordering, Rule, Source};
use cranelift_entity::PrimaryMap;
use names::{Definition, Names};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use sort::Sort;

/// A failure whose error has been recorded, or that follows from one that has.
#[derive(Clone, Copy, Debug)]
struct Reported;
type Checked<T> = Result<T, Reported>;

/// Reads rule files, and gives either all that they define or all their errors.
pub fn load(sources: &[Source], machine: Machine) -> Result<Library, Vec<Diagnostic>> {
    let (mut errors, mut budget) = (Vec::new(), Budget::default());
    let mut read = |(index, source): (u32, &Source)| {
        let items = expand_families(parse_file(&source.text, index, &mut errors), &mut budget, &mut errors);
        requirement::spread_requirement(items, &mut errors)
    };
    let files: Vec<_> = (0..).zip(sources).map(|file| (&file.1.namespace, read(file))).collect();
    let mut checker = Checker::new(machine, errors, budget);
    for files in files.chunk_by(|first, second| first.0 == second.0) {
        checker.namespace(files[0].0, files.iter().flat_map(|(_, items)| items));
        checker.layer += 1;
    }
    checker.check_nesting();
    checker.finish()
}

/// How far the check of a function has come. Functions are checked when first called, so their order is free.
#[derive(Clone)]
enum Progress<'a> {
    Waiting(&'a syntax::Function),
    Started,
    Failed,
    Done(Summary),
}

/// What the callers of a function need to know.
#[derive(Clone)]
struct Summary {
    parameters: Vec<Sort>,
    result: Sort,
    ordering: Ordering,
    /// The levels of its body, with those of the functions that it calls.
    depth: usize,
}

struct Checker<'a> {
    library: Library,
    errors: Vec<Diagnostic>,
    /// Items were lost to syntax errors, so a name that is not found may well be defined.
    incomplete: bool,
    names: Names<'a>,
    /// Where a name was not found. The members of a family tend to repeat one mistake, and guessing is slow.
    unknown_names: FxHashSet<crate::Span>,
    /// How many namespaces have been checked.
    layer: usize,
    functions: FxHashMap<FunctionId, Progress<'a>>,
    /// The levels of expression that are being checked.
    depth: usize,
    budget: Budget,
    /// By their names without the namespace, with the latest last.
    rules: FxHashMap<&'a str, SmallVec<[Box<Rule>; 1]>>,
}

impl<'a> Checker<'a> {
    fn new(machine: Machine, errors: Vec<Diagnostic>, budget: Budget) -> Self {
        let library = Library {
            machine,
            operations: PrimaryMap::new(),
            instructions: Default::default(),
            operand_classes: PrimaryMap::new(),
            variants: PrimaryMap::new(),
            properties: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            enums: PrimaryMap::new(),
            atoms: PrimaryMap::new(),
            rules: Default::default(),
            assumptions: Vec::new(),
            granted: 0,
            idle_marks: Vec::new(),
            atom_names: FxHashMap::default(),
        };
        let (incomplete, functions) = (!errors.is_empty(), FxHashMap::default());
        Checker {
            names: Names::new(&library.machine),
            unknown_names: FxHashSet::default(),
            library,
            errors,
            incomplete,
            functions,
            layer: 0,
            depth: 0,
            budget,
            rules: FxHashMap::default(),
        }
    }

    fn fail<T>(&mut self, span: crate::Span, message: impl Into<String>) -> Checked<T> {
        self.report(span.error(message))
    }

    fn report<T>(&mut self, error: Diagnostic) -> Checked<T> {
        self.errors.push(error);
        Err(Reported)
    }

    fn atom(&mut self, name: &str) -> Atom {
        self.library.atom(name).unwrap_or_else(|| {
            let atom = self.library.atoms.push(name.to_owned());
            self.library.atom_names.insert(name.to_owned(), atom);
            atom
        })
    }

    /// Checks the items of one namespace, in stages, so that their order and their files do not matter.
    fn namespace(&mut self, namespace: &str, items: impl Iterator<Item = &'a Item> + Clone) {
        self.names.open();
        let declared: Vec<_> = items.clone().map(|item| self.declare(item)).collect();
        for (item, definition) in items.clone().zip(declared) {
            match (item, definition) {
                (Item::Function(function), Some(Definition::Function(id))) => _ = self.function(id, function.name.span),
                (Item::Property(signature), Some(Definition::Property(id))) => _ = self.property(id, signature),
                (Item::Assumption(signature), Some(Definition::Assumption(id))) => _ = self.assumption(id, signature),
                (Item::Operation(signature), _) => {
                    let operation = self.operation(signature).map(|operation| self.library.operations.push(operation));
                    self.define(&signature.name, operation.map_or(Definition::Broken, Definition::Operation));
                }
                (Item::Operand(_, _, variants), Some(Definition::Operand(class))) => self.variants(class, variants),
                (Item::Representation(variant), Some(Definition::Operand(class))) => {
                    self.variants(class, std::slice::from_ref(variant));
                }
                (Item::Instruction(signature), _) => {
                    let id = self.instruction(signature).map(|template| self.library.instructions.push(template));
                    self.define(&signature.name, id.map_or(Definition::Broken, Definition::Instruction));
                }
                _ => {}
            }
        }
        let mut seen = FxHashSet::default();
        let rules = || items.clone().filter_map(|item| if let Item::Rule(rule) = item { Some(rule) } else { None });
        rules().filter(|rule| rule.overriding).for_each(|rule| self.remove_rule(&rule.name));
        for rule in rules() {
            if self.budget.is_exhausted() {
                return;
            }
            if !seen.insert(&rule.name.text) {
                self.errors.push(rule.name.span.error(format!("there is already a rule `{}`", rule.name.text)));
            } else if let Ok(checked) = self.rule(namespace, rule) {
                self.rules.entry(&rule.name.text).or_default().push(Box::new(checked));
            }
        }
    }

    fn remove_rule(&mut self, name: &Name) {
        if self.rules.get_mut(name.text.as_str()).and_then(SmallVec::pop).is_none() {
            self.errors.push(name.span.error(format!("there is no earlier rule `{}` to override", name.text)));
        }
    }

    fn finish(mut self) -> Result<Library, Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            self.errors.sort();
            // The members of a family tend to repeat one mistake.
            self.errors.dedup_by_key(|error| error.span);
            self.errors.truncate(MAX_ERRORS);
            return Err(self.errors);
        }
        let rank = |rule: &Rule| (rule.pattern.len(), rule.layer);
        let mut rules: Vec<_> = self.rules.into_values().flatten().collect();
        rules.sort_by(|a, b| rank(b).cmp(&rank(a)).then_with(|| a.name.cmp(&b.name)));
        self.library.rules = rules.into_iter().map(|rule| *rule).collect();
        Ok(self.library)
    }
}
