//! Tells whether a rule treats every lane alone and alike, so that a proof for one lane holds for any number.

use crate::expression::Builtin;
use crate::{Clause, Expression, FunctionId, Library, Rule};
use rustc_hash::FxHashMap;

impl Rule {
    pub fn is_lanewise(&self, library: &Library) -> bool {
        let mut operations = self.matched_operations().chain(self.built_operations());
        operations.all(|opcode| library.operations[opcode].lanewise) && !counts_lanes(library, self)
    }
}

/// Whether the clauses can tell a vector from its lane type, by asking for its lanes or by comparing it.
fn counts_lanes(library: &Library, rule: &Rule) -> bool {
    let (mut flow, mut locals) = (Flow { library, calls: FxHashMap::default() }, vec![false; rule.locals]);
    let mut follow = |clause: &Clause| match clause {
        Clause::Require(guard) => flow.carries(guard, &mut locals).map(drop),
        Clause::Bind(local, value) | Clause::BindTyped(local, value, _) => {
            locals[*local] = flow.carries(value, &mut locals)?;
            Some(())
        }
    };
    rule.clauses.iter().any(|clause| follow(clause).is_none())
}

/// Follows the types of a match through expressions.
struct Flow<'a> {
    library: &'a Library,
    calls: FxHashMap<(FunctionId, Vec<bool>), bool>,
}

impl Flow<'_> {
    /// Whether a value may hold a type of the match, given which locals may. `None` if it looks at such a type's lanes.
    fn carries(&mut self, expression: &Expression, locals: &mut [bool]) -> Option<bool> {
        match expression {
            Expression::Literal(_) | Expression::Matched(_) | Expression::Known(..) | Expression::SingleUse(_) => {
                Some(false)
            }
            Expression::TypeOf(_) => Some(true),
            Expression::Local(local) => Some(locals[*local]),
            Expression::Binary(_, parts) => self.any(&parts[..], locals).filter(|carries| !carries),
            Expression::Builtin(Builtin::Lanes, parts) => self.any(parts, locals).filter(|carries| !carries),
            Expression::Builtin(_, parts) => self.any(parts, locals).map(|_| false),
            Expression::Within(parts) | Expression::Choice(parts) | Expression::Fold { parts, .. } => {
                self.any(&parts[..], locals)
            }
            Expression::Tuple(parts) => self.any(parts, locals),
            Expression::Cases(subject, arms) => self.any(arms.iter().map(|(_, arm)| arm).chain([&**subject]), locals),
            Expression::Let { local, unpack, parts } => {
                let carries = self.carries(&parts[0], locals)?;
                locals[*local..][..unpack.unwrap_or(1)].fill(carries);
                self.carries(&parts[1], locals)
            }
            Expression::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.carries(argument, locals));
                let arguments = arguments.collect::<Option<_>>()?;
                self.call(*function, arguments)
            }
        }
    }

    fn any<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expression>, locals: &mut [bool]) -> Option<bool> {
        parts.into_iter().try_fold(false, |any, part| Some(self.carries(part, locals)? | any))
    }

    fn call(&mut self, function: FunctionId, arguments: Vec<bool>) -> Option<bool> {
        let key = (function, arguments);
        if let Some(&carries) = self.calls.get(&key) {
            return Some(carries);
        }
        let (body, mut locals) = (&self.library.functions[function], key.1.clone());
        locals.resize(body.locals.max(locals.len()), false);
        let carries = self.carries(&body.expression, &mut locals)?;
        self.calls.insert(key, carries);
        Some(carries)
    }
}
