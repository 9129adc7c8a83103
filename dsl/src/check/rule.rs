//! Checks a rule as a whole: its pattern, then its clauses, then its result, and last the types of all three.

use super::infer::{Inference, Inferred};
use super::names::{Definition, Expected, Space};
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::term::Yield;
use super::{Checked, Checker, Reported};
use crate::syntax::{self, Call, RuleKeyword, Shape, Substitution, Syntax};
use crate::{Clause, Declared, Form, Opcode, Ordering, Origin, PatternNode, Role, Rule, Span, Term, Test};
use crate::{Kind, Operand, Type, TypeTerm};

/// How often one rule may use named patterns.
const MAX_UNFOLDINGS: usize = 32;
/// Stands for a type until it is inferred.
pub(super) const UNRESOLVED: TypeTerm =
    TypeTerm { element: Origin::Fixed(Type::VOID), lanes: Origin::Fixed(Type::VOID) };

pub(super) struct RuleChecker<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub scope: Scope,
    pub inference: Inference,
    pub pattern: Vec<(PatternNode, Inferred)>,
    /// Nodes that match a computed constant, which may depend on the rest of the pattern.
    pub computed: Vec<(usize, Syntax)>,
    /// The same for masks, which may also depend on `where` clauses.
    pub masks: Vec<(usize, Syntax)>,
    /// The clauses that bind the length of a mask, which is still to be filled in.
    pub lane_clauses: Vec<(usize, Inferred)>,
    pub clauses: Vec<Clause>,
    pub guards: Vec<(usize, Span)>,
    /// The clauses whose type is still to be filled in.
    pub typed_clauses: Vec<(usize, Inferred)>,
    pub terms: Vec<(Term, Yield, Span)>,
    /// IR values that sit in a register or in an operand for vectors, and must be of its width.
    pub in_registers: Vec<(Inferred, Form, Span)>,
    pub unfoldings: usize,
}

impl Checker<'_> {
    pub(super) fn rule(&mut self, namespace: &str, rule: &syntax::Rule) -> Checked<Rule> {
        let checker = RuleChecker {
            checker: self,
            scope: Scope::new(),
            inference: Inference::default(),
            pattern: Vec::new(),
            computed: Vec::new(),
            masks: Vec::new(),
            lane_clauses: Vec::new(),
            clauses: Vec::new(),
            guards: Vec::new(),
            typed_clauses: Vec::new(),
            terms: Vec::new(),
            in_registers: Vec::new(),
            unfoldings: 0,
        };
        checker.check(namespace, rule)
    }
}

impl RuleChecker<'_, '_> {
    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.checker.fail(span, message)
    }

    pub fn unify(&mut self, expected: Inferred, found: Inferred, span: Span) -> Checked<()> {
        if self.inference.unify(expected, found) {
            return Ok(());
        }
        let (expected, found) = (self.inference.describe(expected), self.inference.describe(found));
        self.fail(span, format!("expected {expected}, found {found}"))
    }

    /// The types of an operation's operands and of its result, with fresh variables for its type parameters.
    pub fn instantiate(&mut self, opcode: Opcode) -> (Vec<Inferred>, Inferred) {
        let (operation, inference) = (&self.checker.library.operations[opcode], &mut self.inference);
        let generics: Vec<Inferred> = operation.generics.iter().map(|kind| inference.fresh(*kind)).collect();
        for [first, second] in operation.same_elements.iter().map(|pair| pair.map(|index| generics[index])) {
            inference.link_elements(first, second);
        }
        let (lanes, scalar) = (inference.fresh(None).lanes, inference.fixed(Type::VOID).lanes);
        let mut of = |declared, constant: bool| {
            let ty = match declared {
                Declared::Fixed(ty) => inference.fixed(ty),
                Declared::Generic(index) => generics[index],
                Declared::Enum(_) => inference.fixed(Type::ATOM),
            };
            if operation.lanewise { Inferred { lanes: if constant { scalar } else { lanes }, ..ty } } else { ty }
        };
        let result = of(operation.result, false);
        let operand = |operand: &Operand| match (operand.ty, of(operand.ty, operand.constant)) {
            (Declared::Fixed(Type::MASK), mask) => Inferred { lanes: result.lanes, ..mask },
            (_, ty) => ty,
        };
        (operation.operands.iter().map(operand).collect(), result)
    }

    /// A float literal is a float.
    pub fn infer_literal(&mut self, syntax: &Syntax, ty: Inferred) -> Checked<()> {
        let float = self.inference.fresh(Some(Kind::Float));
        if syntax.unmarked().is_float() { self.unify(ty, float, syntax.span) } else { Ok(()) }
    }

    /// Reads a type annotation. In a pattern, a new capitalised name becomes the type of the given node.
    pub fn annotate(&mut self, ty: Inferred, syntax: &Syntax, declare_at: Option<usize>) -> Checked<()> {
        let name = syntax.name().unwrap_or_default();
        let written = match (self.scope.get(name), declare_at) {
            (Some(Binding::TypeOf(node)), _) => self.pattern[*node].1,
            (Some(Binding::Local(_, Sort::Type(Some(fixed)))), _) => self.inference.fixed(*fixed),
            (Some(Binding::Local(local, Sort::Type(_) | Sort::Any)), _) => self.inference.computed(*local),
            (None, Some(node)) if name.starts_with(char::is_uppercase) => {
                self.scope.bind(name, Binding::TypeOf(node));
                return Ok(());
            }
            _ => self.inference.fixed(self.checker.fixed_type(syntax)?),
        };
        self.unify(ty, written, syntax.span)
    }

    /// The body of a named pattern, with the call's arguments in place of its parameters.
    pub fn unfold(&mut self, definition: &syntax::Function, call: &Call, span: Span) -> Checked<Syntax> {
        self.checker.arity(call, definition.parameters.len(), span)?;
        self.unfoldings += 1;
        if self.unfoldings > MAX_UNFOLDINGS {
            let message = format!("a rule uses named patterns at most {MAX_UNFOLDINGS} times, and none may use itself");
            return self.fail(span, message);
        }
        if call.has_flags() {
            return self.fail(span, "a named pattern takes no flags");
        }
        let names = definition.parameters.iter().map(|parameter| match &parameter.shape {
            Shape::Prefix('#', name) => name.name().unwrap_or_default(),
            _ => parameter.name().unwrap_or_default(),
        });
        let (mut body, entries): (_, Vec<_>) = (definition.body.clone(), names.zip(&call.arguments).collect());
        let substituted = Substitution { entries: &entries, budget: &mut self.checker.budget }.all([&mut body]);
        substituted.or_else(|error| self.checker.report(error))?;
        let shape = match &call.suffix {
            Some(suffix) => Shape::Annotated(Box::new([body, suffix.clone()])),
            None => body.shape,
        };
        Ok(Syntax { shape, span })
    }

    fn check(mut self, namespace: &str, rule: &syntax::Rule) -> Checked<Rule> {
        let (property, pattern) = match (rule.keyword, &rule.pattern.shape) {
            (RuleKeyword::Fact, Shape::Call(call)) if call.arguments.len() == 1 && rule.equality => {
                if call.suffix.is_some() || call.has_flags() {
                    let message = "a type or a flag means nothing here; write it on the operation";
                    self.checker.library.idle_marks.push(call.name.span.error(message));
                }
                match self.checker.names.get(Space::Computation, &call.name.text) {
                    Some(Definition::Property(id)) => (Some(id), &call.arguments[0]),
                    _ => return self.checker.unknown(call.name.span, Expected::Property, &call.name.text),
                }
            }
            (RuleKeyword::Fact, _) => return self.fail(rule.pattern.span, "expected `property(pattern) = mask`"),
            _ => (None, &rule.pattern),
        };
        let root = self.inference.fresh(None);
        let window = self.window_members(pattern);
        match window {
            Some(members) => self.window_pattern(members)?,
            None => _ = self.node(pattern, root, None, None)?,
        }
        self.compare_computed()?;
        let mut guards = Ok(());
        for (name, value) in &rule.clauses {
            match name {
                Some(name) => self.bind(&name.text, value)?,
                None => guards = self.guard(value).and(guards),
            }
        }
        self.compare_masks()?;
        let (role, result) = match property {
            _ if let Some(members) = window => self.window(rule, members)?,
            Some(property) => (Role::Fact(property), self.fact(property, &rule.result, root)?),
            None => self.result(rule, root)?,
        };
        guards?;
        if self.scope.ordering > Ordering::Pure {
            return self.fail(rule.name.span, "the guards and constants of a rule cannot touch memory");
        }
        if rule.early && !matches!(role, Role::Refinement | Role::Equality | Role::Expansion) {
            return self.fail(rule.name.span, "only a rule from IR to IR can be `early`");
        }
        self.check_order(role, rule.name.span)?;
        self.resolve_types()?;
        let checked = Rule {
            requires: self.requirement(rule)?,
            excuse: rule.excuse.clone(),
            defect: None,
            name: format!("{namespace}::{}", rule.name.text),
            layer: self.checker.layer,
            role,
            early: rule.early,
            pattern: self.pattern.into_iter().map(|(node, _)| node).collect(),
            clauses: self.clauses,
            guards: self.guards,
            locals: self.scope.locals,
            term_spans: self.terms.iter().map(|(.., span)| *span).collect(),
            terms: self.terms.into_iter().map(|(term, ..)| term).collect(),
            result,
            span: rule.span,
        };
        let library = &self.checker.library;
        let defect = super::defect::find(library, &checked).or_else(|| super::promise::unfounded(library, &checked));
        Ok(Rule { defect, ..checked })
    }

    fn requirement(&mut self, rule: &syntax::Rule) -> Checked<crate::Requirement> {
        let mut all = crate::Requirement::default();
        for needs in &rule.needs {
            all |= self.checker.requirement(needs)?;
        }
        self.terms.iter().for_each(|(term, ..)| all |= self.checker.term_requirement(term));
        if all.present & all.absent != 0 {
            return self.fail(rule.name.span, "this rule needs a feature to be both present and absent");
        }
        Ok(all)
    }

    /// Each side of an `&&` becomes a clause, so that a refusal can be traced to it.
    fn guard(&mut self, guard: &Syntax) -> Checked<()> {
        if let Shape::Infix("&&", sides) = &guard.shape {
            return self.guard(&sides[0]).and(self.guard(&sides[1]));
        }
        let condition = self.checker.expect(guard, &Sort::CONDITION, &mut self.scope)?;
        self.require(condition, guard.span);
        Ok(())
    }

    pub fn require(&mut self, condition: crate::Expression, span: Span) {
        self.guards.push((self.clauses.len(), span));
        self.clauses.push(Clause::Require(condition));
    }

    fn bind(&mut self, name: &str, value: &Syntax) -> Checked<()> {
        let (value, sort) = self.checker.expression(value, &mut self.scope)?;
        self.clauses.push(Clause::Bind(self.scope.local(name, sort), value));
        Ok(())
    }

    fn result(&mut self, rule: &syntax::Rule, root: Inferred) -> Checked<(Role, usize)> {
        let (result, span) = (self.term(&rule.result)?, rule.result.span);
        let role = match self.terms[result].1 {
            Yield::Value(ty) => {
                self.unify(root, ty, span)?;
                if self.terms.iter().any(|(_, yields, _)| !matches!(yields, Yield::Value(_))) {
                    return self.fail(span, "a rule whose result is IR cannot use instructions");
                }
                if !matches!(self.pattern[0].0.test, Test::Operation { .. }) {
                    return self.fail(rule.pattern.span, "a rule whose result is IR must match an operation");
                }
                match (rule.keyword, rule.equality) {
                    (RuleKeyword::Expand, false) => Role::Expansion,
                    (RuleKeyword::Expand, true) => return self.fail(span, "an expansion is written with `=>`"),
                    (_, true) => Role::Equality,
                    (_, false) => Role::Refinement,
                }
            }
            Yield::Form(form) if rule.keyword == RuleKeyword::Rule && !rule.equality => {
                self.fit_form(root, form, span)?;
                Role::Lowering(form)
            }
            Yield::Form(_) => return self.fail(span, "a rule that gives instructions is written `rule …: … => …`"),
            _ => return self.fail(span, "this has several results; pick one with `let (a, b) = …`"),
        };
        Ok((role, result))
    }

    /// Requires that a form can hold a type.
    pub fn fit_form(&mut self, ty: Inferred, form: Form, span: Span) -> Checked<()> {
        let held = match form {
            Form::Effect => Type::VOID,
            Form::Operand(class)
                if let own @ Type { lanes: 1, .. } = self.checker.library.operand_classes[class].ty =>
            {
                own
            }
            Form::Register(_) if !self.checker.library.is_shared(form) => {
                return self.fail(span, "machine state holds an IR value only inside a `repr`");
            }
            Form::Register(_) | Form::Operand(_) => {
                self.in_registers.push((ty, form, span));
                return Ok(());
            }
        };
        let held = self.inference.fixed(held);
        self.unify(ty, held, span)
    }

    /// Rejects rules that would move, repeat or drop an ordered operation.
    fn check_order(&mut self, role: Role, span: Span) -> Checked<()> {
        let library = &self.checker.library;
        let matched: Vec<Ordering> = (self.pattern.iter())
            .map(|(node, _)| match node.test {
                Test::Operation { opcode, .. } => library.operations[opcode].ordering,
                _ => Ordering::Pure,
            })
            .collect();
        let strongest = |of: &dyn Fn(&Term) -> Option<Ordering>| {
            self.terms.iter().filter_map(|(term, ..)| of(term)).max().unwrap_or(Ordering::Pure)
        };
        let built = strongest(&|term| match term {
            Term::Operation { opcode, .. } => Some(library.operations[*opcode].ordering),
            _ => None,
        });
        let inner = matched[1..].iter().copied().max().unwrap_or(Ordering::Pure);
        let uses_memory = |opcode: &Opcode| library.operations[*opcode].uses_memory;
        let accesses =
            self.terms.iter().any(|(term, ..)| matches!(term, Term::Operation { opcode, .. } if uses_memory(opcode)));
        let message = match role {
            Role::Fact(_) | Role::Window(_) => return Ok(()),
            Role::Lowering(_) if built > Ordering::Pure => "the IR terms in a lowering's result must be pure",
            _ if inner == Ordering::Writing => "only the root of a pattern may write, or have another effect",
            Role::Lowering(form) if !library.is_shared(form) && matched[0] > Ordering::Pure => {
                "this form is built again for each use, so it cannot stand for an ordered operation"
            }
            Role::Lowering(_) => return Ok(()),
            Role::Expansion if inner > Ordering::Trapping => {
                "only the root of an expansion may be an ordered operation"
            }
            // An expansion takes the place of its root, so it may divide wherever it shows that to be defined.
            Role::Expansion if built == Ordering::Trapping => return Ok(()),
            _ if built <= matched[0].max(inner) => return Ok(()),
            // Such as `freeze`.
            Role::Refinement if built == Ordering::Reading && !accesses => return Ok(()),
            _ => "the result has stronger effects than the operations that it replaces",
        };
        self.fail(span, message)
    }

    fn resolve_types(&mut self) -> Checked<()> {
        let guards = self.resolve_held()?;
        (0..self.pattern.len()).for_each(|node| self.inference.anchor(self.pattern[node].1, node));
        for (node, ty) in &mut self.pattern {
            (node.ty, node.kind) = (self.inference.resolve(*ty).ok_or(Reported)?, self.inference.kind(*ty));
            if matches!(node.ty.element, Origin::Local(_)) {
                return self.checker.fail(node.span, "the result needs this to have a type from a `where` clause");
            }
        }
        for (term, yields, span) in &mut self.terms {
            let message = match term {
                Term::Constant { .. } => {
                    "the type of this constant is not determined; name it, as in `#c: i32`, or write a matched constant \
                     without `#`"
                }
                _ => "the type of this term is not determined; name it, as in `zext.i32(x)`",
            };
            if let (Term::Constant { ty, .. } | Term::Operation { ty, .. }, Yield::Value(inferred)) = (term, yields) {
                let Some(resolved) = self.inference.resolve(*inferred) else {
                    return self.checker.fail(*span, message);
                };
                *ty = resolved;
            }
        }
        for (index, inferred) in &self.typed_clauses {
            if let (Clause::BindTyped(_, _, ty), Some(resolved)) =
                (&mut self.clauses[*index], self.inference.resolve(*inferred))
            {
                *ty = resolved;
            }
        }
        self.resolve_mask_lengths();
        self.guards.iter_mut().for_each(|(position, _)| *position += guards.len());
        self.clauses.splice(..0, guards);
        Ok(())
    }
}
