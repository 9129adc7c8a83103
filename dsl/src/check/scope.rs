//! The variables of one function, definition or rule.

use super::sort::Sort;
use crate::{Body, Expression, Ordering};

#[derive(Clone)]
pub(super) enum Binding {
    Local(usize, Sort),
    /// An operand of an operation, and the local that says whether it is poison.
    Operand {
        local: usize,
        sort: Sort,
        poison: usize,
    },
    /// A value that a pattern matched.
    Node(usize),
    /// A constant that a pattern matched.
    Constant(usize, Sort),
    /// The type of a node of a pattern.
    TypeOf(usize),
    /// An instruction of a window, by its position there.
    Member(usize),
    /// A term of a rule's result.
    Term(usize),
    /// An input that is not constant, in a place where only constants are known.
    Hidden,
}

pub(super) struct Scope {
    pub bindings: Vec<(String, Binding)>,
    pub locals: usize,
    /// The strongest effect of the expressions checked so far.
    pub ordering: Ordering,
    /// The deepest level that they reach.
    pub deepest: usize,
    /// The nodes of the pattern that are operations.
    pub operations: Vec<(usize, crate::Opcode)>,
    /// The local that holds the length of the mask that is being checked.
    pub mask_lanes: Option<usize>,
}

impl Scope {
    pub fn new() -> Scope {
        Scope {
            bindings: Vec::new(),
            locals: 0,
            ordering: Ordering::Pure,
            deepest: 0,
            operations: Vec::new(),
            mask_lanes: None,
        }
    }

    /// The node that a name stands for and its operation, if it is one.
    pub fn operation(&self, name: &str) -> Option<(usize, crate::Opcode)> {
        let Binding::Node(node) = self.get(name)? else { return None };
        self.operations.iter().copied().find(|(own, _)| own == node)
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().rev().find(|(bound, _)| bound == name).map(|(_, binding)| binding)
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.bindings.push((name.to_owned(), binding));
    }

    pub fn fresh(&mut self) -> usize {
        self.locals += 1;
        self.locals - 1
    }

    pub fn local(&mut self, name: &str, sort: Sort) -> usize {
        let local = self.fresh();
        self.bind(name, Binding::Local(local, sort));
        local
    }

    pub fn body(&self, expression: Expression) -> Body {
        Body { locals: self.locals, expression: expression.into() }
    }
}
