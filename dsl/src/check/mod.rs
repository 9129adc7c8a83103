//! Resolves names, checks types, and compiles rule files into a [`Library`].

mod expression;
mod holding;
mod infer;
mod names;
mod operation;
mod pattern;
mod requirement;
mod rule;
mod scope;
mod sort;
mod template;
mod term;
mod window;

use crate::syntax::{self, Item, Name, expand_families, parse_file};
use crate::{Atom, Diagnostic, FunctionId, Library, Machine, Ordering, Rule, Source};
use cranelift_entity::PrimaryMap;
use names::{Definition, Names};
use rustc_hash::FxHashMap;
use sort::Sort;

/// A failure whose error has been recorded, or that follows from one that has.
#[derive(Clone, Copy, Debug)]
struct Reported;
type Checked<T> = Result<T, Reported>;

/// Reads rule files, and gives either all that they define or all their errors.
pub fn load(sources: &[Source], machine: Machine) -> Result<Library, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut namespaces: Vec<(&str, Vec<Item>)> = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let items = expand_families(parse_file(&source.text, index as u32, &mut errors), &mut errors);
        let items = requirement::spread_requirement(items, &mut errors);
        match namespaces.last_mut() {
            Some((namespace, earlier)) if *namespace == source.namespace => earlier.extend(items),
            _ => namespaces.push((&source.namespace, items)),
        }
    }
    let mut checker = Checker::new(machine, errors);
    for (namespace, items) in &namespaces {
        checker.namespace(namespace, items);
        checker.layer += 1;
    }
    checker.finish()
}

/// How far the check of a function has come. Functions are checked when first called, so their order is free.
#[derive(Clone)]
enum Progress<'a> {
    Waiting(&'a syntax::Function),
    Started,
    Failed,
    Done { parameters: Vec<Sort>, result: Sort, ordering: Ordering },
}

struct Checker<'a> {
    library: Library,
    errors: Vec<Diagnostic>,
    /// Items were lost to syntax errors, so a name that is not found may well be defined.
    incomplete: bool,
    names: Names<'a>,
    /// How many namespaces have been checked.
    layer: usize,
    functions: FxHashMap<FunctionId, Progress<'a>>,
    /// Each with its name without the namespace.
    rules: Vec<(&'a str, Rule)>,
}

impl<'a> Checker<'a> {
    fn new(machine: Machine, errors: Vec<Diagnostic>) -> Self {
        let library = Library {
            machine,
            operations: PrimaryMap::new(),
            instructions: PrimaryMap::new(),
            operand_classes: PrimaryMap::new(),
            variants: PrimaryMap::new(),
            properties: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            enums: PrimaryMap::new(),
            atoms: PrimaryMap::new(),
            rules: PrimaryMap::new(),
            assumptions: Vec::new(),
            granted: 0,
            atom_names: FxHashMap::default(),
        };
        let (incomplete, functions) = (!errors.is_empty(), FxHashMap::default());
        Checker {
            names: Names::new(&library.machine),
            library,
            errors,
            incomplete,
            functions,
            layer: 0,
            rules: Vec::new(),
        }
    }

    fn fail<T>(&mut self, span: crate::Span, message: impl Into<String>) -> Checked<T> {
        self.errors.push(span.error(message));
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
    fn namespace(&mut self, namespace: &str, items: &'a [Item]) {
        self.names.open();
        let declared: Vec<_> = items.iter().map(|item| self.declare(item)).collect();
        for (item, definition) in items.iter().zip(declared) {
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
        let mut seen = rustc_hash::FxHashSet::default();
        let rules = || items.iter().filter_map(|item| if let Item::Rule(rule) = item { Some(rule) } else { None });
        rules().filter(|rule| rule.overriding).for_each(|rule| self.remove_rule(&rule.name));
        for rule in rules() {
            if !seen.insert(&rule.name.text) {
                self.errors.push(rule.name.span.error(format!("there is already a rule `{}`", rule.name.text)));
            } else if let Ok(checked) = self.rule(namespace, rule) {
                self.rules.push((&rule.name.text, checked));
            }
        }
    }

    fn remove_rule(&mut self, name: &Name) {
        match self.rules.iter().rposition(|(earlier, _)| *earlier == name.text) {
            Some(position) => _ = self.rules.remove(position),
            None => self.errors.push(name.span.error(format!("there is no earlier rule `{}` to override", name.text))),
        }
    }

    fn finish(mut self) -> Result<Library, Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            self.errors.sort();
            // The members of a family tend to repeat one mistake.
            self.errors.dedup_by_key(|error| error.span);
            return Err(self.errors);
        }
        let rank = |rule: &Rule| (rule.pattern.len(), rule.layer);
        self.rules.sort_by(|(_, a), (_, b)| rank(b).cmp(&rank(a)).then_with(|| a.name.cmp(&b.name)));
        self.library.rules = self.rules.into_iter().map(|(_, rule)| rule).collect();
        Ok(self.library)
    }
}
