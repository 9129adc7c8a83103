//! Lets a rule match constant vectors whose lanes differ.
//!
//! A rule of lanewise operations is proved for one lane, so it holds for each lane with that lane's constants. Its clauses
//! run once for each: `mul(x, <2, 4>)` passes `is_pow2(c)` twice, and `#ctz(c)` becomes `<1, 2>`.

use crate::Graph;
use crate::matcher::{GraphWorld, Search};
use egg::Id;
use rulec_dsl::{EvaluationError, Evaluator, Locals, Rule, RuleId, Term, Test, Value};

impl Graph<'_> {
    /// Whether a constant of a match has lanes that differ.
    pub(crate) fn binds_lanes(&self, rule: &Rule, classes: &[Id]) -> bool {
        let mut nodes = rule.pattern.iter().zip(classes);
        nodes.any(|(node, class)| matches!((&node.test, self.value(*class)), (Test::Constant, Some(Value::Tuple(_)))))
    }

    /// The locals of such a match. Those of vector constants are tuples, and a flag is given if every lane gives it.
    pub(crate) fn admit_lanes(
        &self,
        evaluator: &mut Evaluator,
        id: RuleId,
        classes: &[Id],
        search: Search,
    ) -> Result<Option<Locals>, EvaluationError> {
        let (library, rule) = (&self.rules.library, &self.rules.library.rules[id]);
        let is_lanewise = || rule.type_use(library).is_lanewise && !matches!(rule.role, rulec_dsl::Role::Fact(_));
        if !*self.rules.compiled[id].is_lanewise.get_or_init(is_lanewise) {
            return Ok(None);
        }
        let (mut world, mut lanes) = (GraphWorld::new(self, classes, search), Vec::new());
        for lane in 0..self.ty(classes[0]).lanes {
            world.lane = lane.into();
            let Some(locals) = evaluator.admit(library, rule, &mut world)? else { return Ok(None) };
            lanes.push(locals);
        }
        let (mut all, each) = (lanes[0].to_vec(), |local: usize| lanes.iter().map(move |lane| &lane[local]));
        for term in &rule.terms {
            match term {
                Term::Constant { local, ty } if ty.resolve(|node| self.ty(classes[node]), &lanes[0]).lanes > 1 => {
                    all[*local] = Value::Tuple(each(*local).cloned().collect::<Vec<_>>().into());
                }
                Term::Constant { local, .. } if each(*local).any(|own| *own != all[*local]) => return Ok(None),
                Term::Operation { flags, .. } => {
                    for local in flags.iter().filter_map(|(_, condition)| *condition) {
                        all[local] = Value::bool(each(local).all(Value::is_true));
                    }
                }
                _ => {}
            }
        }
        let agrees = |local: usize| !matches!(all[local], Value::Type(_)) || each(local).all(|own| *own == all[local]);
        Ok((0..all.len()).all(agrees).then(|| all.into()))
    }
}
