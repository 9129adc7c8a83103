//! Infers the types of a rule's terms by unification. The lane type and the number of lanes are solved apart, since
//! a comparison keeps one and changes the other.

use crate::{Kind, Origin, Type, TypeTerm};

/// A type that is being inferred.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inferred {
    pub element: usize,
    pub lanes: usize,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    parent: Option<usize>,
    origin: Option<Origin>,
    /// Used only if nothing else decides.
    default: Option<Origin>,
    kind: Option<Kind>,
}

#[derive(Default)]
pub(super) struct Inference {
    variables: Vec<Variable>,
    /// Lane types that a guard says are equal. One that nothing else decides is taken from the other.
    links: Vec<[usize; 2]>,
}

impl Inference {
    fn variable(&mut self, variable: Variable) -> usize {
        self.variables.push(variable);
        self.variables.len() - 1
    }

    fn root(&self, mut variable: usize) -> usize {
        while let Some(parent) = self.variables[variable].parent {
            variable = parent;
        }
        variable
    }

    fn get(&self, variable: usize) -> Variable {
        self.variables[self.root(variable)]
    }

    pub fn fresh(&mut self, kind: Option<Kind>) -> Inferred {
        Inferred {
            element: self.variable(Variable { kind, ..Variable::default() }),
            lanes: self.variable(Variable::default()),
        }
    }

    pub fn fixed(&mut self, ty: Type) -> Inferred {
        let element =
            Variable { origin: Some(Origin::Fixed(ty.element())), kind: Some(ty.kind), ..Variable::default() };
        let lanes =
            Variable { origin: Some(Origin::Fixed(Type { lanes: ty.lanes, ..Type::VOID })), ..Variable::default() };
        Inferred { element: self.variable(element), lanes: self.variable(lanes) }
    }

    /// A type that a `where` clause computes. A lanewise operation may give it lanes.
    pub fn computed(&mut self, local: usize) -> Inferred {
        let origin = Some(Origin::Local(local));
        let element = self.variable(Variable { origin, ..Variable::default() });
        Inferred { element, lanes: self.variable(Variable { default: origin, ..Variable::default() }) }
    }

    /// Makes two types one. False if they cannot be.
    pub fn unify(&mut self, a: Inferred, b: Inferred) -> bool {
        self.merge(a.element, b.element) && self.merge(a.lanes, b.lanes)
    }

    fn merge(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        let (first, second) = (self.variables[a], self.variables[b]);
        if a == b {
            return true;
        }
        if first.origin.zip(second.origin).is_some_and(|(a, b)| a != b)
            || first.kind.zip(second.kind).is_some_and(|(a, b)| a != b)
        {
            return false;
        }
        let (origin, default) = (first.origin.or(second.origin), first.default.or(second.default));
        self.variables[a] = Variable { parent: None, origin, default, kind: first.kind.or(second.kind) };
        self.variables[b].parent = Some(a);
        true
    }

    pub fn link_elements(&mut self, a: Inferred, b: Inferred) {
        self.links.push([a.element, b.element]);
    }

    /// The origin of a variable, or else of the nearest that is linked to it.
    fn origin(&self, variable: usize) -> Option<Origin> {
        let mut reached = vec![self.root(variable)];
        for position in 0.. {
            let next = *reached.get(position)?;
            if let Some(origin) = self.variables[next].origin {
                return Some(origin);
            }
            for ends in self.links.iter().map(|link| link.map(|end| self.root(end))).filter(|ends| ends.contains(&next))
            {
                reached.extend(ends.into_iter().find(|end| !reached.contains(end)));
            }
        }
        None
    }

    pub fn is_same(&self, a: Inferred, b: Inferred) -> bool {
        self.root(a.element) == self.root(b.element) && self.root(a.lanes) == self.root(b.lanes)
    }

    pub fn kind(&self, ty: Inferred) -> Option<Kind> {
        self.get(ty.element).kind
    }

    /// The lane type, if it is a fixed one.
    pub fn element(&self, ty: Inferred) -> Option<Type> {
        match self.get(ty.element).origin {
            Some(Origin::Fixed(element)) => Some(element),
            _ => None,
        }
    }

    /// Takes whatever is still free in a type from a node of the pattern.
    pub fn anchor(&mut self, ty: Inferred, node: usize) {
        for variable in [ty.element, ty.lanes] {
            let root = self.root(variable);
            // A pattern is matched before any `where` clause has run.
            let linked = self.origin(root).filter(|origin| !matches!(origin, Origin::Local(_)));
            self.variables[root].origin.get_or_insert(linked.unwrap_or(Origin::Node(node)));
        }
    }

    /// Lanes that nothing decides are one.
    pub fn resolve(&self, ty: Inferred) -> Option<TypeTerm> {
        let lanes = self.get(ty.lanes);
        let lanes = lanes.origin.or(lanes.default).unwrap_or(Origin::Fixed(Type::VOID));
        Some(TypeTerm { element: self.origin(ty.element)?, lanes })
    }

    pub fn describe(&self, ty: Inferred) -> String {
        let lanes = if let Some(Origin::Fixed(ty)) = self.get(ty.lanes).origin { ty.lanes } else { 1 };
        match self.get(ty.element) {
            Variable { origin: Some(Origin::Fixed(element)), .. } => Type { lanes, ..element }.to_string(),
            Variable { origin: Some(Origin::Local(_)), .. } => "a type from a `where` clause".to_owned(),
            Variable { kind: Some(Kind::Int), .. } => "an integer".to_owned(),
            Variable { kind: Some(Kind::Float), .. } => "a float".to_owned(),
            _ => "another type".to_owned(),
        }
    }
}
