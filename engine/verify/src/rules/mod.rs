//! Proves rules from the meanings of what they mention, at each type that they admit.

mod cache;
mod check;
mod counterexample;
mod definition;
mod fingerprint;
mod instance;
mod obligation;
mod pattern;
mod proof;
mod result;
mod scene;
mod trial;

pub use cache::Cache;
pub use counterexample::Counterexample;
pub use fingerprint::Fingerprints;
pub use instance::{Occurrence, WIDTHS};

use crate::solver::{DEFAULT_CONFLICTS, External, ExternalError, Solver};
use proof::{Method, Proof};
use rulec_dsl::{Library, Opcode, Operation, PropertyId, Rule, Span, Term, Test, Type, VariantId};
use serde::{Deserialize, Serialize};

/// Something in a rule file that must be true.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    Rule(&'a Rule),
    /// That a condition's `inverse` gives its opposite.
    Inverse(VariantId),
    /// That an operation which is called `commutative` is.
    Commutative(Opcode),
    /// That the fact which says nothing always holds, and that facts which hold may be combined.
    Property(PropertyId),
    /// That some value passes the test of the assumption at this position.
    Assumption(usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Verdict {
    Proved,
    /// With the reason why there is no proof.
    Trusted(String),
    /// The search for a proof did not finish, for this reason.
    Undecided(String),
    /// The guards can never hold.
    Inapplicable,
    /// It has a mistake that shows only at some types or values.
    Faulty(String),
    #[serde(skip)]
    Refuted(Counterexample),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The types that were covered.
    pub types: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Prover {
    /// The limit of each SAT search.
    pub conflicts: u32,
    /// The solver to ask when that limit is reached.
    pub external: Option<External>,
}

/// Why a proof ends early.
enum Stop {
    Verdict(Verdict),
    External(ExternalError),
}

impl<'a> Claim<'a> {
    /// All that a library claims.
    pub fn all(library: &'a Library) -> impl Iterator<Item = Claim<'a>> {
        let inverses = library.variants.iter().filter(|(_, variant)| variant.inverse.is_some());
        let commutative = library.operations.iter().filter(|(_, operation)| operation.commutative);
        let definitions =
            inverses.map(|(id, _)| Claim::Inverse(id)).chain(commutative.map(|(id, _)| Claim::Commutative(id)));
        let tests = library.assumptions.iter().enumerate().filter(|(_, assumption)| assumption.test.is_some());
        let laws =
            library.properties.keys().map(Claim::Property).chain(tests.map(|(index, _)| Claim::Assumption(index)));
        library.rules.values().map(Claim::Rule).chain(definitions).chain(laws)
    }

    /// All that must be true for a rule to be used at the types of its pattern's nodes, each with the types that it is
    /// needed at: the rule, and what the engine takes from the definitions that it mentions.
    pub fn behind(library: &Library, rule: &'a Rule, types: &[Type]) -> Vec<(Claim<'a>, Vec<Type>)> {
        let mut claims = vec![(Claim::Rule(rule), types.to_vec())];
        for (node, ty) in rule.pattern.iter().zip(types) {
            if let Test::Operation { opcode, operands, .. } = &node.test
                && let Operation { commutative: true, lanewise, .. } = library.operations[*opcode]
            {
                let all = [*ty].into_iter().chain(operands.iter().map(|operand| types[*operand]));
                claims.push((
                    Claim::Commutative(*opcode),
                    all.map(|ty| if lanewise { ty.element() } else { ty }).collect(),
                ));
            }
        }
        for term in &rule.terms {
            if let Term::Variant { variant, .. } = *term
                && library.variants[variant].inverse.is_some()
            {
                claims.push((Claim::Inverse(variant), Vec::new()));
            }
        }
        // A property that no fact speaks of has the mask 0, which must hold too.
        let read = rule
            .properties()
            .map(|(property, node)| (Claim::Property(property), vec![Type::int(types[node].bits.max(1))]));
        claims.extend(read);
        claims
    }

    /// Whether some types are among those that [`Prover::judge`] takes for it.
    pub fn lists(self, library: &Library, types: &[Type]) -> bool {
        match self {
            Claim::Rule(rule) => instance::is_listed(library, rule, types),
            Claim::Commutative(opcode) => {
                instance::is_listed(library, &definition::exchange(library, opcode, 0), types)
            }
            Claim::Property(_) => types.iter().all(|ty| WIDTHS.contains(&ty.bits)),
            Claim::Inverse(_) | Claim::Assumption(_) => true,
        }
    }

    pub fn name(self, library: &Library) -> String {
        match self {
            Claim::Rule(rule) => rule.name.clone(),
            Claim::Inverse(variant) => format!("{}.inverse", library.variants[variant].template.name),
            Claim::Commutative(opcode) => format!("{}.commutative", library.operations[opcode].name),
            Claim::Property(property) => format!("{}.masks", library.properties[property].name),
            Claim::Assumption(index) => format!("{}.possible", library.assumptions[index].name),
        }
    }

    /// The reason after `unproved`, with which it may be used although it is [undecided](Verdict::Undecided).
    pub fn excuse(self) -> Option<&'a str> {
        if let Claim::Rule(rule) = self { rule.excuse.as_deref() } else { None }
    }

    pub fn span(self, library: &Library) -> Span {
        match self {
            Claim::Rule(rule) => rule.span,
            Claim::Inverse(variant) => library.variants[variant].template.span,
            Claim::Commutative(opcode) => library.operations[opcode].span,
            Claim::Property(property) => library.properties[property].span,
            Claim::Assumption(index) => library.assumptions[index].span,
        }
    }
}

impl Verdict {
    /// What is wrong, as the end of a sentence about the rule.
    pub fn complaint(&self) -> Option<String> {
        match self {
            Verdict::Refuted(example) if example.types.is_empty() => Some("is wrong".to_owned()),
            Verdict::Refuted(example) => Some(format!("is wrong for {}", example.types)),
            Verdict::Inapplicable => Some("never applies, because its guards cannot hold".to_owned()),
            Verdict::Faulty(mistake) => Some(mistake.clone()),
            _ => None,
        }
    }
}

impl Default for Prover {
    fn default() -> Prover {
        Prover { conflicts: DEFAULT_CONFLICTS, external: None }
    }
}

impl Prover {
    /// Proves a claim at the listed types, or refutes it, or else tests it. The same claim always gets the same verdict.
    pub fn judge(&self, library: &Library, claim: Claim) -> Result<Judgement, ExternalError> {
        self.judge_for(library, claim, None)
    }

    /// The same, but only for one occurrence.
    pub fn judge_at(&self, library: &Library, claim: Claim, at: Occurrence) -> Result<Judgement, ExternalError> {
        self.judge_for(library, claim, Some(at))
    }

    fn judge_for(&self, library: &Library, claim: Claim, at: Option<Occurrence>) -> Result<Judgement, ExternalError> {
        settled(match claim {
            Claim::Rule(rule) => Proof::new(library, rule, self.solver()).judge(Method::Prove, at),
            Claim::Inverse(variant) => definition::inverse(library, variant, &mut self.solver()).map(Judgement::from),
            Claim::Commutative(opcode) => self.commutative(library, opcode, at),
            Claim::Property(property) => {
                let types = at.map_or_else(|| WIDTHS.map(Type::int).to_vec(), |at| at.types.to_vec());
                definition::property(library, property, &types, &mut self.solver())
            }
            Claim::Assumption(index) => definition::assumption(library, index, &mut self.solver()).map(Judgement::from),
        })
    }

    /// Only runs a rule on edge and random values.
    pub fn test(&self, library: &Library, rule: &Rule) -> Result<Judgement, ExternalError> {
        settled(Proof::new(library, rule, self.solver()).judge(Method::Test, None))
    }

    /// An SMT-LIB script for each of a rule's obligations. The rule is right if none can be satisfied.
    pub fn scripts(&self, library: &Library, rule: &Rule) -> Vec<String> {
        Proof::new(library, rule, self.solver()).scripts().unwrap_or_default()
    }

    fn solver(&self) -> Solver {
        Solver::new(self.conflicts, self.external)
    }

    /// With no flags, with each alone, and with all.
    fn commutative(&self, library: &Library, opcode: Opcode, at: Option<Occurrence>) -> Result<Judgement, Stop> {
        let judge = |flags| {
            Proof::new(library, &definition::exchange(library, opcode, flags), self.solver()).judge(Method::Prove, at)
        };
        // The fast-math flags treat all operands alike.
        let operation = &library.operations[opcode];
        let each = (0..operation.flags.len()).map(|flag| 1 << flag).filter(|bit| bit & operation.fast_flags() == 0);
        let all = Some(each.clone().sum::<u16>()).filter(|all| all.count_ones() > 1);
        each.chain(all).try_fold(judge(0)?, |so_far, flags| match so_far.verdict {
            Verdict::Proved => judge(flags),
            _ => Ok(so_far),
        })
    }
}

fn settled(outcome: Result<Judgement, Stop>) -> Result<Judgement, ExternalError> {
    outcome.or_else(|stop| match stop {
        Stop::Verdict(verdict) => Ok(verdict.into()),
        Stop::External(error) => Err(error),
    })
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Judgement {
        Judgement { verdict, types: Vec::new() }
    }
}

impl From<Verdict> for Stop {
    fn from(verdict: Verdict) -> Stop {
        Stop::Verdict(verdict)
    }
}

impl From<ExternalError> for Stop {
    fn from(error: ExternalError) -> Stop {
        Stop::External(error)
    }
}
