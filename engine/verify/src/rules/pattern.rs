//! Runs the pattern of a rule, and shows its values to the rule's clauses.

use super::instance::Instance;
use super::scene::{Acting, Effects, Evaluated, Input, Scene};
use crate::solver::{Symbolic, Term, Terms};
use rulec_dsl::{
    Datum, Evaluator, Expression, Kind, Library, Opcode, Ordering, Primitive, PropertyId, Role, Rule, Test, Type,
    Value, World,
};

/// A node is evaluated when it is first needed, so types that a guard refuses cost little.
pub(super) struct Pattern<'a, 't> {
    pub library: &'a Library,
    pub rule: &'a Rule,
    pub instance: &'a Instance,
    pub scene: Scene<'a, 't>,
    pub effects: Effects<'t>,
    /// Operations may have more flags than the pattern asks for.
    open_flags: bool,
    /// The value of each node, and whether computing it and its operands has undefined behaviour.
    pub nodes: Vec<Option<(Datum, Term<'t>)>>,
}

/// The bits of each lane of a value, and whether it is poison.
pub(super) fn lanes<'t>(terms: &'t Terms, datum: &Datum, ty: Type) -> Evaluated<Vec<(Term<'t>, Term<'t>)>> {
    if matches!(ty.kind, Kind::Void | Kind::Atom) {
        return Ok(Vec::new());
    }
    let (value, poison) = (terms.term(&datum.value)?, terms.term(&datum.poison)?);
    if value.width() != ty.total_bits() {
        return Err(rulec_dsl::EvaluationError::new(format!("{} bits cannot stand for {ty}", value.width())));
    }
    let lane = |lane: u32| (value.slice(lane * ty.bits, ty.bits), poison.bit(lane.min(poison.width() - 1)));
    Ok((0..ty.lanes.into()).map(lane).collect())
}

/// Lanes as one value, the first lowest.
pub(super) fn joined<'t>(lanes: impl IntoIterator<Item = Term<'t>>) -> Value {
    lanes.into_iter().reduce(|low, lane| lane.concat(low)).map_or(Value::Nothing, Value::from)
}

impl<'a, 't> Pattern<'a, 't> {
    pub fn new(
        library: &'a Library,
        rule: &'a Rule,
        instance: &'a Instance,
        mut scene: Scene<'a, 't>,
        open_flags: bool,
    ) -> Self {
        // Memory in LLVM IR may hold poison, and a machine's may not. Most rules load only at their root, and are right for
        // both if that is a scalar. On the IR as it is written, the engine does not use them on a vector.
        let freezes = || rule.matched_operations().any(|opcode| Some(opcode) == library.opcode("freeze"));
        scene.holds_poison = rule.needs_written_ir(library) || rule.is_rewrite() && freezes();
        let (effects, nodes) = (Effects::none(scene.terms), vec![None; rule.pattern.len()]);
        Pattern { library, rule, instance, scene, effects, open_flags, nodes }
    }

    pub fn node(&mut self, evaluator: &mut Evaluator, node: usize) -> Evaluated<(Datum, Term<'t>)> {
        if let Some(known) = &self.nodes[node] {
            return Ok(known.clone());
        }
        let computed = match &self.rule.pattern[node].test {
            Test::Operation { opcode, operands, .. } => self.operation(evaluator, node, *opcode, operands)?,
            Test::Same(earlier) => self.node(evaluator, *earlier)?,
            _ => (self.leaf(node), self.scene.terms.truth(false)),
        };
        Ok(self.nodes[node].insert(computed).clone())
    }

    fn leaf(&mut self, node: usize) -> Datum {
        let (ty, test) = (self.instance.types[node], &self.rule.pattern[node].test);
        if ty.kind == Kind::Mask {
            return Datum::defined(ty, self.mask(node));
        }
        let scene = &mut self.scene;
        let value = match (test, self.instance.members[node]) {
            (_, Some(member)) => Value::Atom(member),
            (Test::Literal(Value::Number(number)), _) => {
                joined(vec![scene.terms.number(ty.bits, *number); ty.lanes.into()])
            }
            (Test::Literal(member), _) => member.clone(),
            _ if ty.bits == 0 => Value::Nothing,
            (Test::Constant, _)
                if let Some((_, bits)) = self.instance.constants.iter().find(|(own, _)| *own == node) =>
            {
                joined(vec![scene.terms.constant(bits.clone()); ty.lanes.into()])
            }
            (Test::Constant, _) => joined(vec![scene.input(Input::Lane(node, 0), ty.element()); ty.lanes.into()]),
            _ => joined((0..ty.lanes).map(|lane| scene.input(Input::Lane(node, lane), ty.element()))),
        };
        let mut datum = Datum::defined(ty, value);
        let is_constant = self.rule.declaration(self.library, node).is_some_and(|operand| operand.constant);
        if matches!(test, Test::Any) && !is_constant && !matches!(self.rule.role, Role::Window(_)) {
            datum.poison = joined((0..ty.lanes).map(|lane| scene.input(Input::Poison(node, lane), Type::BOOL)));
        }
        datum
    }

    /// Each lane of a shuffle's mask is a source or -1, so it needs only a few unknown bits.
    fn mask(&mut self, node: usize) -> Value {
        if let Some((_, bits)) = self.instance.constants.iter().find(|(own, _)| *own == node) {
            return self.scene.terms.constant(bits.clone()).into();
        }
        let sources = self.rule.pattern[node].parent.and_then(|parent| match &self.rule.pattern[parent].test {
            Test::Operation { opcode, operands, .. } if self.library.opcode("shuffle") == Some(*opcode) => {
                Some(2 * u32::from(self.instance.types[operands[0]].lanes))
            }
            _ => None,
        });
        let width = sources.map_or(Type::MASK.bits, |sources| sources.ilog2() + 1);
        let lane = |lane| {
            let index = self.scene.input(Input::Lane(node, lane), Type::int(width)).resize(Type::MASK.bits);
            sources.map_or(index, |sources| index.below(index.like(sources.into())).select(index, index.like(-1)))
        };
        joined((0..self.instance.types[node].lanes).map(lane))
    }

    /// Whether a node has the flag at a position.
    ///
    /// A fast-math flag that the pattern does not ask for only makes a node less defined, which cannot make the rule
    /// wrong unless it looks at that node again. Leaving those out keeps most proofs about floats small. Where a clause of
    /// the operation reads such a flag, [`Claim::Flags`](super::Claim::Flags) shows that this holds. A fact does look at
    /// its nodes, so the engine does not use one on an `nsz` that it does not name.
    pub fn flag(&mut self, node: usize, flag: usize) -> Term<'t> {
        let (rule, terms) = (self.rule, self.scene.terms);
        let Test::Operation { opcode, flags, .. } = rule.pattern[node].test else { return terms.truth(false) };
        let operation = &self.library.operations[opcode];
        let is_dropped = || rule.reused_operations() >> node & 1 == 1 && rule.is_flagless(self.library);
        let is_open = if operation.tacit_flags() >> flag & 1 == 1 && is_dropped() {
            false
        } else if operation.fast_flags() >> flag & 1 == 1 {
            self.open_flags && self.is_observed(node)
        } else {
            self.open_flags || operation.escape_flag() == Some(flag)
        };
        match flags >> flag & 1 == 1 {
            false if is_open => self.scene.input(Input::Flag(node, flag), Type::BOOL),
            present => terms.truth(present),
        }
    }

    /// Whether the result or a clause uses a node, or one that is computed from it.
    fn is_observed(&self, node: usize) -> bool {
        let is_below = |other: usize| self.rule.operations_from(other) >> node & 1 == 1;
        let mut is_asked = false;
        self.rule.visit(|part| {
            is_asked |= match *part {
                Expression::Flagged(other, _) => other == node,
                Expression::Defined(other) | Expression::Known(_, other) => is_below(other),
                _ => false,
            }
        });
        is_asked || (0..self.rule.pattern.len()).any(|other| self.rule.reuses(other) && is_below(other))
    }

    fn operation(
        &mut self,
        evaluator: &mut Evaluator,
        node: usize,
        opcode: Opcode,
        operands: &[usize],
    ) -> Evaluated<(Datum, Term<'t>)> {
        let (operation, terms) = (&self.library.operations[opcode], self.scene.terms);
        let computed = operands.iter().map(|operand| self.node(evaluator, *operand)).collect::<Evaluated<Vec<_>>>()?;
        let (operands, earlier): (Vec<Datum>, Vec<Term>) = computed.into_iter().unzip();
        let flags: Vec<Value> = (0..operation.flags.len()).map(|flag| self.flag(node, flag).into()).collect();
        let (ty, chosen) = (self.instance.types[node], self.effects.choices.len());
        let mut world = Acting { scene: &mut self.scene, effects: &mut self.effects };
        let (datum, undefined) =
            world.operation(evaluator, self.library, (opcode, &|flag| flags[flag].clone(), ty), &operands)?;
        // Other users see what an ordered operand chose, so the rule cannot choose for it.
        if node > 0 && operation.ordering > Ordering::Trapping {
            self.effects.choices.truncate(chosen);
        }
        Ok((datum, terms.any(earlier) | terms.term(&undefined)?))
    }

    /// Whether a mask holds for each lane of a node's value, unless that lane is poison.
    pub fn holds(
        &mut self,
        evaluator: &mut Evaluator,
        property: PropertyId,
        node: usize,
        mask: &Value,
    ) -> Evaluated<Vec<Term<'t>>> {
        let ((datum, _), terms) = (self.node(evaluator, node)?, self.scene.terms);
        let lane_holds = |(bits, poison): (Term<'t>, Term<'t>)| {
            let means = &self.library.properties[property].means;
            Ok(poison | terms.term(&evaluator.call(self.library, means, &[bits.into(), mask.clone()], self)?)?)
        };
        lanes(terms, &datum, datum.ty)?.into_iter().map(lane_holds).collect()
    }

    /// Takes the rule's assumptions to hold in all values of the pattern, with no regard to what they could choose.
    pub fn assume(&mut self, evaluator: &mut Evaluator) -> Evaluated<()> {
        let terms = self.scene.terms;
        let plain = self.effects.choices.iter().map(|choice| (*choice, choice.like(0))).collect();
        for (datum, _) in self.nodes.iter().flatten().filter(|_| self.rule.requires.assumed != 0) {
            for (bits, poison) in lanes(terms, datum, datum.ty)? {
                let lane = Datum::defined(datum.ty.element(), bits.into());
                let holds =
                    evaluator.is_as_assumed(self.library, self.rule.requires, &lane, &mut Symbolic::new(terms))?;
                self.scene.conditions.push((poison | terms.term(&holds)?).substitute(&plain));
            }
        }
        Ok(())
    }
}

impl World for Pattern<'_, '_> {
    fn matched(&mut self, node: usize) -> Evaluated {
        let (Datum { ty, value, .. }, _) = self.node(&mut Evaluator::default(), node)?;
        Ok(self.scene.terms.term(&value).map_or(value, |all| all.slice(0, ty.constant_bits()).into()))
    }

    fn type_of(&self, node: usize) -> Type {
        self.instance.types[node]
    }

    /// Any mask that holds, because an analysis may know any part of the truth.
    fn known(&mut self, evaluator: &mut Evaluator, property: PropertyId, node: usize) -> Evaluated {
        if let Some(mask) = self.scene.existing(Input::Mask(node, property)) {
            return Ok(mask.into());
        }
        let mask = self
            .scene
            .input(
                Input::Mask(node, property),
                Type::int(self.instance.types[node].bits.max(1) * self.library.properties[property].parts),
            )
            .into();
        let holds = self.holds(evaluator, property, node, &mask)?;
        self.scene.conditions.extend(holds);
        Ok(mask)
    }

    fn is_flagged(&mut self, node: usize, flags: u16) -> Evaluated {
        let mut all = self.scene.terms.truth(true);
        for flag in (0..u16::BITS as usize).filter(|flag| flags >> flag & 1 == 1) {
            all = all & self.flag(node, flag) & self.scene.input(Input::Told(node, flag), Type::BOOL);
        }
        Ok(all.into())
    }

    fn is_defined(&mut self, evaluator: &mut Evaluator, node: usize) -> Evaluated {
        let (datum, _) = self.node(evaluator, node)?;
        Ok((self.scene.input(Input::Defined(node), Type::BOOL) & self.scene.terms.term(&datum.poison)?.is_zero())
            .into())
    }

    /// The replacement ties it to the member's address, once that is known.
    fn alignment(&mut self, member: usize) -> Evaluated {
        let exponent = self.scene.input(Input::Alignment(member), Type::int(5)).resize(32);
        Ok((exponent.like(1) << exponent).into())
    }

    fn single_use(&mut self, node: usize) -> bool {
        let single = self.scene.input(Input::SingleUse(node), Type::BOOL);
        self.scene.decide(single)
    }

    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        self.scene.terms.apply_to_values(primitive, operands)
    }

    fn require(&mut self, guard: &Value) -> Evaluated<()> {
        self.scene.conditions.push(self.scene.terms.term(guard)?);
        Ok(())
    }

    fn decide(&mut self, condition: &Value) -> Option<bool> {
        Some(self.scene.decide(self.scene.terms.term(condition).ok()?))
    }
}
