//! Checks the left side of a rule.

use super::Checked;
use super::expression::binary;
use super::infer::Inferred;
use super::names::Definition;
use super::rule::{RuleChecker, UNRESOLVED};
use super::scope::Binding;
use super::sort::Sort;
use crate::syntax::{Call, Shape, Syntax};
use crate::{Declared, Expression, MAX_PATTERN, Opcode, PatternNode, Primitive, Span, Test, Type, Value};

impl RuleChecker<'_, '_> {
    /// Adds the nodes of a pattern, and gives the first. `constant` is the type of the `#` operand that it fills.
    pub fn node(
        &mut self,
        syntax: &Syntax,
        ty: Inferred,
        parent: Option<usize>,
        constant: Option<Declared>,
    ) -> Checked<usize> {
        let (index, span) = (self.pattern.len(), syntax.span);
        match &syntax.shape {
            Shape::Annotated(parts) => {
                self.node(&parts[0], ty, parent, constant)?;
                self.annotate(ty, &parts[1], Some(index))?;
            }
            Shape::Infix("@", parts) => {
                self.node(&parts[1], ty, parent, constant)?;
                match parts[0].name() {
                    Some(name) if self.scope.get(name).is_none() && constant == Some(Declared::Fixed(Type::MASK)) => {
                        self.name_node(name, index, Binding::Constant(index, Sort::Bits(None)));
                    }
                    Some(name) if self.scope.get(name).is_none() => self.name_node(name, index, Binding::Node(index)),
                    _ => return self.fail(parts[0].span, "expected a new name before `@`"),
                }
            }
            Shape::Call(call) if constant.is_none() => match self.checker.term_name(&call.name)? {
                Definition::Operation(opcode) => self.operation_node(opcode, call, ty, parent, span)?,
                Definition::Pattern(definition) => {
                    let body = self.unfold(definition, call, span)?;
                    self.node(&body, ty, parent, None)?;
                }
                _ => return self.fail(call.name.span, "a pattern matches IR operations, and this is not one"),
            },
            _ => {
                self.push_node(ty, parent, span)?;
                self.pattern[index].0.test = self.leaf(syntax, index, constant)?;
            }
        }
        Ok(index)
    }

    fn push_node(&mut self, ty: Inferred, parent: Option<usize>, span: Span) -> Checked<()> {
        if self.pattern.len() == MAX_PATTERN {
            return self.fail(span, format!("a pattern has at most {MAX_PATTERN} nodes"));
        }
        self.pattern.push((PatternNode { test: Test::Any, ty: UNRESOLVED, kind: None, parent, name: None, span }, ty));
        Ok(())
    }

    fn name_node(&mut self, name: &str, index: usize, binding: Binding) {
        self.pattern[index].0.name = Some(name.to_owned());
        self.scope.bind(name, binding);
    }

    fn operation_node(
        &mut self,
        opcode: Opcode,
        call: &Call,
        ty: Inferred,
        parent: Option<usize>,
        span: Span,
    ) -> Checked<()> {
        let index = self.pattern.len();
        self.push_node(ty, parent, span)?;
        let (operand_types, result) = self.instantiate(opcode);
        self.checker.arity(call, operand_types.len(), span)?;
        self.unify(ty, result, span)?;
        if let Some(suffix) = &call.suffix {
            self.annotate(ty, suffix, Some(index))?;
        }
        self.scope.operations.push((index, opcode));
        if let Some(name) = call.copied.first() {
            return self.fail(name.span, "only an operation in a result can copy flags");
        }
        let mut flags = 0;
        for (flag, condition) in &call.flags {
            if let Some(condition) = condition {
                return self.fail(condition.span, "only a flag in a result can have a condition");
            }
            flags |= self.checker.flag(opcode, flag)?;
        }
        let mut operands = smallvec::SmallVec::new();
        for (position, (argument, ty)) in call.arguments.iter().zip(operand_types).enumerate() {
            let declared = self.checker.library.operations[opcode].operands[position];
            operands.push(self.node(argument, ty, Some(index), declared.constant.then_some(declared.ty))?);
        }
        self.pattern[index].0.test = Test::Operation { opcode, flags, operands };
        Ok(())
    }

    fn leaf(&mut self, syntax: &Syntax, index: usize, constant: Option<Declared>) -> Checked<Test> {
        let (mut inner, mut marked) = (syntax, constant.is_some());
        while let Shape::Prefix('#', operand) = &inner.shape {
            (inner, marked) = (operand, true);
        }
        let (ty, is_mask) = (self.pattern[index].1, constant == Some(Declared::Fixed(Type::MASK)));
        self.infer_literal(syntax, ty)?;
        let sort =
            constant.map_or(Sort::Bits(self.inference.element(ty).map(|element| element.bits)), Sort::of_declared);
        let member = match (inner.name().and_then(|name| self.checker.library.atom(name)), constant) {
            (Some(atom), Some(Declared::Enum(id))) => self.checker.library.enums[id].contains(&atom).then_some(atom),
            _ => None,
        };
        Ok(match &inner.shape {
            _ if let Some(atom) = member => Test::Literal(Value::Atom(atom)),
            _ if is_mask && inner.name().is_none() => {
                self.masks.push((index, inner.clone()));
                Test::Constant
            }
            Shape::Number(number) if matches!(sort, Sort::Bits(_)) => Test::Literal(Value::Number(*number)),
            Shape::Name(name) if name == "true" || name == "false" => {
                let condition = Inferred { lanes: ty.lanes, ..self.inference.fixed(Type::BOOL) };
                self.unify(ty, condition, syntax.span)?;
                Test::Literal(Value::Number((name == "true").into()))
            }
            Shape::Name(name) if name == "_" => {
                if marked {
                    Test::Constant
                } else {
                    Test::Any
                }
            }
            Shape::Name(name) => match self.scope.get(name) {
                Some(&(Binding::Node(earlier) | Binding::Constant(earlier, _))) => {
                    self.unify(ty, self.pattern[earlier].1, syntax.span)?;
                    Test::Same(earlier)
                }
                Some(_) => return self.fail(syntax.span, format!("`{name}` is a type")),
                None if std::ptr::eq(inner, syntax) && marked => {
                    let expected = sort.display(&self.checker.library).to_string();
                    return self.fail(syntax.span, format!("expected {expected}, or `#{name}` to bind the constant"));
                }
                None => {
                    self.name_node(
                        name,
                        index,
                        if marked { Binding::Constant(index, sort) } else { Binding::Node(index) },
                    );
                    if marked { Test::Constant } else { Test::Any }
                }
            },
            shape if marked || matches!(shape, Shape::Numeral(_)) => {
                self.computed.push((index, inner.clone()));
                Test::Constant
            }
            _ => return self.fail(syntax.span, "expected a pattern; `#(…)` matches a computed constant"),
        })
    }

    /// Turns each computed constant of the pattern into a guard.
    pub fn compare_computed(&mut self) -> Checked<()> {
        for (node, syntax) in std::mem::take(&mut self.computed) {
            let (value, _) = self.checker.expression(&syntax, &mut self.scope)?;
            self.require(binary(Primitive::Equal, Expression::Matched(node), value), self.pattern[node].0.span);
        }
        Ok(())
    }
}
