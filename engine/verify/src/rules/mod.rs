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
pub use instance::Occurrence;

use crate::solver::{DEFAULT_CONFLICTS, External, ExternalError, Solver};
use instance::WIDTHS;
use proof::{Method, Proof};
use rulec_dsl::{Library, Opcode, Origin, PropertyId, Rule, Span, Term, Test, Type, VariantId};
use serde::{Deserialize, Serialize};

/// Something in a rule file that must be true.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    Rule(&'a Rule),
    /// That a condition's `inverse` gives its opposite.
    Inverse(VariantId),
    /// That an operation which is called `commutative` is.
    Commutative(Opcode),
    /// That the flags which a rule may ignore only make an operation less defined, although its clauses read them.
    Flags(Opcode),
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
        let of_operations = library.operations.keys().flat_map(|opcode| Claim::of_operation(library, opcode));
        let definitions = inverses.map(|(id, _)| Claim::Inverse(id)).chain(of_operations);
        let tests = library.assumptions.iter().enumerate().filter(|(_, assumption)| assumption.test.is_some());
        let laws =
            library.properties.keys().map(Claim::Property).chain(tests.map(|(index, _)| Claim::Assumption(index)));
        library.rules.values().map(Claim::Rule).chain(definitions).chain(laws)
    }

    /// What the engine and the proofs of rules take for granted about an operation.
    fn of_operation(library: &Library, opcode: Opcode) -> impl Iterator<Item = Claim<'a>> + use<'a> {
        let operation = &library.operations[opcode];
        let commutative = operation.commutative.then_some(Claim::Commutative(opcode));
        let reads_ignorable = operation.read_flags() & (operation.fast_flags() | operation.tacit_flags()) != 0;
        commutative.into_iter().chain(reads_ignorable.then_some(Claim::Flags(opcode)))
    }

    /// All that must be true for a rule to be used at the types of its pattern's nodes, each with the types that it is
    /// needed at: the rule, and what the engine takes from the definitions that it mentions. An empty list of types
    /// stands for those that [`Prover::judge`] takes.
    pub fn behind(library: &Library, rule: &'a Rule, types: &[Type]) -> Vec<(Claim<'a>, Vec<Type>)> {
        let mut claims = vec![(Claim::Rule(rule), types.to_vec())];
        let laws = |opcode: Opcode, signature: Vec<Type>| {
            let is_lanewise = library.operations[opcode].lanewise;
            let signature: Vec<Type> =
                signature.into_iter().map(|ty| if is_lanewise { ty.element() } else { ty }).collect();
            Claim::of_operation(library, opcode).map(move |law| (law, signature.clone()))
        };
        for (index, node) in rule.pattern.iter().enumerate() {
            if let Test::Operation { opcode, operands, .. } = &node.test {
                claims.extend(laws(*opcode, [&index].into_iter().chain(operands).map(|node| types[*node]).collect()));
            }
        }
        for (index, term) in rule.terms.iter().enumerate() {
            match term {
                // Commutative operands are sorted as an operation is built, even if no pattern ever matches it.
                Term::Operation { opcode, operands, .. } => {
                    let signature =
                        [&index].into_iter().chain(operands).map(|term| result_type(&rule.terms[*term], types));
                    claims.extend(laws(*opcode, signature.collect::<Option<_>>().unwrap_or_default()));
                }
                Term::Variant { variant, .. } if library.variants[*variant].inverse.is_some() => {
                    claims.push((Claim::Inverse(*variant), Vec::new()));
                }
                _ => {}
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
            Claim::Commutative(opcode) | Claim::Flags(opcode) => {
                types.is_empty() || instance::is_listed(library, &definition::without_flags(library, opcode), types)
            }
            Claim::Property(_) => types.iter().all(|ty| WIDTHS.contains(&ty.bits)),
            Claim::Inverse(_) | Claim::Assumption(_) => true,
        }
    }

    /// Whether it leaves a type free, so that [`Prover::judge`] may not cover all the types that it admits.
    pub fn is_generic(self, library: &Library) -> bool {
        match self {
            Claim::Rule(rule) => {
                let mut nodes = rule.pattern.iter().enumerate();
                nodes.any(|(index, node)| [node.ty.element, node.ty.lanes].contains(&Origin::Node(index)))
            }
            Claim::Commutative(opcode) | Claim::Flags(opcode) => !library.operations[opcode].generics.is_empty(),
            Claim::Property(_) => true,
            Claim::Inverse(_) | Claim::Assumption(_) => false,
        }
    }

    pub fn name(self, library: &Library) -> String {
        match self {
            Claim::Rule(rule) => rule.name.clone(),
            Claim::Inverse(variant) => format!("{}.inverse", library.variants[variant].template.name),
            Claim::Commutative(opcode) => format!("{}.commutative", library.operations[opcode].name),
            Claim::Flags(opcode) => format!("{}.flags", library.operations[opcode].name),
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
            Claim::Commutative(opcode) | Claim::Flags(opcode) => library.operations[opcode].span,
            Claim::Property(property) => library.properties[property].span,
            Claim::Assumption(index) => library.assumptions[index].span,
        }
    }
}

/// The type of an IR term of a result, given those of the pattern's nodes. `None` if a clause computes it.
fn result_type(term: &Term, types: &[Type]) -> Option<Type> {
    match term {
        Term::Matched(node) => Some(types[*node]),
        Term::Constant { ty, .. } | Term::Operation { ty, .. } => {
            let is_computed = [ty.element, ty.lanes].iter().any(|origin| matches!(origin, Origin::Local(_)));
            (!is_computed).then(|| ty.resolve(|node| types[node], &[]))
        }
        _ => None,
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
        self.judge_for(library, claim, Some(at).filter(|at| !at.types.is_empty()))
    }

    fn judge_for(&self, library: &Library, claim: Claim, at: Option<Occurrence>) -> Result<Judgement, ExternalError> {
        let prove = |rule: &Rule| Proof::new(library, rule, self.solver()).judge(Method::Prove, at);
        settled(match claim {
            Claim::Rule(rule) => prove(rule),
            Claim::Inverse(variant) => definition::inverse(library, variant, &mut self.solver()).map(Judgement::from),
            Claim::Commutative(opcode) => prove(&definition::exchange(library, opcode)),
            Claim::Flags(opcode) => prove(&definition::without_flags(library, opcode)),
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
