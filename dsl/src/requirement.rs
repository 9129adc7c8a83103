//! The features of a machine, the assumptions that rules may make, and what a rule or an instruction needs of both.

use crate::evaluate::{Evaluated, apply, fit};
use crate::{Body, ClassId, Datum, Evaluator, Library, Primitive, Span, Type, Value, World};
use serde::{Deserialize, Serialize};

/// The most features that a machine may have, and the most assumptions that a library may have.
pub const MAX_SWITCHES: usize = 64;

/// Sets of features and of assumptions, with one bit for each in the order of their declarations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    pub present: u64,
    pub absent: u64,
    /// The assumptions that a proof may rely on.
    pub assumed: u64,
    /// Those of them that the user must grant.
    pub granted: u64,
}

impl std::ops::BitOrAssign for Requirement {
    fn bitor_assign(&mut self, other: Requirement) {
        self.present |= other.present;
        self.absent |= other.absent;
        self.assumed |= other.assumed;
        self.granted |= other.granted;
    }
}

/// The optional parts of a machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Features {
    pub names: Vec<String>,
    pub enabled: u64,
    pub gates: Vec<Gate>,
}

/// The features without which a register class does not exist, or does not hold one of its types.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gate {
    pub class: ClassId,
    pub ty: Option<Type>,
    pub features: u64,
}

impl Features {
    /// The features that a class needs to exist, and to hold a type if one is given.
    pub fn needed_by(&self, class: ClassId, ty: Option<Type>) -> u64 {
        let gates = self.gates.iter().filter(|gate| gate.class == class && (gate.ty.is_none() || gate.ty == ty));
        gates.fold(0, |all, gate| all | gate.features)
    }
}

/// Something that a rule takes for granted, and that its proof cannot show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assumption {
    pub name: String,
    pub about: String,
    /// A test that every lane of this type passes, in all values of the rule's pattern. Without one, the rule is trusted.
    pub test: Option<(Type, Body)>,
    pub span: Span,
}

impl Library {
    /// Whether the machine's features and the granted assumptions meet a requirement.
    pub fn meets(&self, requirement: Requirement) -> bool {
        let enabled = self.machine.features.enabled;
        requirement.present & !enabled | requirement.absent & enabled | requirement.granted & !self.granted == 0
    }

    /// The options that would make it meet a requirement.
    pub fn switches(&self, needed: Requirement) -> String {
        let Features { names, enabled, .. } = &self.machine.features;
        let features = [('+', needed.present & !enabled), ('-', needed.absent & enabled)].map(|(sign, set)| {
            let wrong = names.iter().enumerate().filter(move |(bit, _)| set >> bit & 1 == 1);
            wrong.map(move |(_, name)| format!("`--features {sign}{name}`"))
        });
        let missing = self.assumed(Requirement { assumed: needed.granted & !self.granted, ..needed });
        let assumptions = missing.map(|assumption| format!("`--assume {}`", assumption.name));
        features.into_iter().flatten().chain(assumptions).collect::<Vec<_>>().join(" and ")
    }

    /// The assumptions that a requirement names.
    pub fn assumed(&self, requirement: Requirement) -> impl Iterator<Item = &Assumption> {
        let named = self.assumptions.iter().enumerate().filter(move |(bit, _)| requirement.assumed >> bit & 1 == 1);
        named.map(|(_, assumption)| assumption)
    }
}

impl Evaluator {
    /// Whether a value of a rule's pattern passes the tests of all that the rule assumes.
    pub fn is_as_assumed(
        &mut self,
        library: &Library,
        requirement: Requirement,
        datum: &Datum,
        world: &mut dyn World,
    ) -> Evaluated {
        let mut holds = Value::bool(true);
        let tests = library.assumed(requirement).filter_map(|assumption| assumption.test.as_ref());
        for (ty, test) in tests.filter(|(ty, _)| *ty == datum.ty.element()) {
            for lane in 0..u32::from(datum.ty.lanes) {
                let lane = apply(world, Primitive::Slice { low: lane * ty.bits, width: ty.bits }, &[&datum.value])?;
                let passes = fit(self.call(library, test, &[lane], world)?, 1)?;
                holds = apply(world, Primitive::And, &[&holds, &passes])?;
            }
        }
        Ok(holds)
    }
}
