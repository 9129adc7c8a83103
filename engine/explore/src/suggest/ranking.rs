//! Finds the instructions that are likely to save the most.
//!
//! Each formula that ran is a candidate. Its *uses* are the shapes that have this formula, or what is left of it when
//! some holes are zero: an instruction for `read(x + (y << n))` also serves `read(x + y)`. The shares of their sites
//! bound its gain, so only the candidates with the highest bounds are worked out.

use super::Limits;
use super::census::{Census, Site};
use super::fields::{self, Field};
use super::formula::{Canonical, Formula};
use super::proposal::Proposal;
use super::shape::{Constants, Shape};
use rulec_dsl::{InstructionId, Library, Role, Term};
use rulec_machine::window::tree::{Tree, choose};
use rulec_target::Target;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// Only so many holes are tried as zero, since each doubles the work.
const MAX_ZEROS: usize = 4;

/// A shape that an instruction can be given for.
struct Known<'a> {
    shape: &'a Shape,
    sites: &'a [Site],
    canonical: Canonical,
    /// The sum of the shares of its sites.
    bound: f64,
}

/// A shape that a candidate serves.
pub(super) struct Use<'a> {
    pub shape: &'a Shape,
    sites: &'a [Site],
    /// For each input of the candidate, the shape's.
    pub inputs: Vec<usize>,
    /// For each hole of the candidate, the shape's, or `None` for zero.
    pub holes: Vec<Option<usize>>,
}

pub(super) struct Candidate<'a> {
    pub shape: &'a Shape,
    pub uses: Vec<Use<'a>>,
    bound: f64,
}

/// The best proposals, at most `count` of them, for the target that the census was taken with. `ceilings` has the gains
/// that some were measured to have, by their [identities](Proposal::identity).
pub fn rank(
    target: &Target,
    census: &Census,
    limits: Limits,
    ceilings: &BTreeMap<String, f64>,
    count: usize,
) -> Vec<Proposal> {
    let library = &target.rules.library;
    let by_key = known_shapes(library, census);
    let ran = by_key.values().filter_map(|alike| alike.iter().find(|known| known.bound > 0.0));
    let mut candidates: Vec<_> = ran.map(|known| Candidate::new(library, known.shape, &by_key)).collect();
    candidates.sort_by(|first, second| second.bound.total_cmp(&first.bound));
    let mut best: Vec<Proposal> = Vec::new();
    for mut candidate in candidates {
        if best.len() == count && best.last().is_some_and(|last| last.estimate > candidate.bound) {
            break;
        }
        let Some(Plan { fields, estimate, .. }) = candidate.settle(census, limits) else { continue };
        let Some(mut proposal) = Proposal::new(target, &candidate, &fields, estimate) else { continue };
        proposal.estimate = ceilings.get(&proposal.identity).map_or(estimate, |ceiling| ceiling.min(estimate));
        if proposal.estimate > 0.0 && best.iter().all(|own| own.identity != proposal.identity) {
            best.push(proposal);
            best.sort_by(|a, b| b.estimate.total_cmp(&a.estimate).then(a.intricacy.cmp(&b.intricacy)));
            best.truncate(count);
        }
    }
    best
}

/// By the keys of their formulas.
fn known_shapes<'a>(library: &Library, census: &'a Census) -> BTreeMap<String, Vec<Known<'a>>> {
    let (selected, mut by_key) = (selected_instructions(library), BTreeMap::<_, Vec<_>>::new());
    for (shape, sites) in census.shapes() {
        if shape.instructions().iter().all(|id| selected.contains(id))
            && let Some(canonical) = canonical(library, shape, &vec![None; shape.holes.len()])
        {
            let bound = sites.iter().map(|site| census.share(&site.tree).max(0.0)).sum();
            by_key.entry(canonical.key.clone()).or_default().push(Known { shape, sites, canonical, bound });
        }
    }
    by_key
}

/// Those that a window rule can match, because a lowering gives them and a rule can name them.
fn selected_instructions(library: &Library) -> FxHashSet<InstructionId> {
    let latest: BTreeMap<&str, _> = library.instructions.iter().map(|(id, own)| (own.name.as_str(), id)).collect();
    let lowerings = library.rules.values().filter(|rule| matches!(rule.role, Role::Lowering(_)));
    let instruction =
        |term: &Term| if let Term::Instruction { instruction, .. } = term { Some(*instruction) } else { None };
    let selected = lowerings.flat_map(|rule| rule.terms.iter().filter_map(instruction));
    selected.filter(|&id| latest[library.instructions[id].name.as_str()] == id).collect()
}

fn canonical(library: &Library, shape: &Shape, holes: &[Option<i64>]) -> Option<Canonical> {
    let open = holes.iter().filter(|hole| hole.is_none()).count();
    Formula::of(library, shape, holes)?.canonical(library, shape, open)
}

impl<'a> Use<'a> {
    /// `own` is the candidate's formula with some holes zero, and has the key of `known`.
    fn new(candidate: &Shape, own: &Canonical, known: &Known<'a>) -> Use<'a> {
        let (mut inputs, mut holes) = (vec![0; candidate.inputs.len()], vec![None; candidate.holes.len()]);
        own.inputs.iter().zip(&known.canonical.inputs).for_each(|(&input, &other)| inputs[input] = other);
        own.holes.iter().zip(&known.canonical.holes).for_each(|(&hole, &other)| holes[hole] = Some(other));
        Use { shape: known.shape, sites: known.sites, inputs, holes }
    }

    /// Each site, with its values for the holes of the candidate.
    fn sites(&self) -> impl Iterator<Item = (&'a Tree, Constants)> {
        let constants = |site: &Site| self.holes.iter().map(|hole| hole.map_or(0, |own| site.constants[own])).collect();
        self.sites.iter().map(move |site| (&site.tree, constants(site)))
    }
}

impl<'a> Candidate<'a> {
    fn new(library: &Library, shape: &'a Shape, by_key: &BTreeMap<String, Vec<Known<'a>>>) -> Candidate<'a> {
        let (mut candidate, mut keys) = (Candidate { shape, uses: Vec::new(), bound: 0.0 }, BTreeSet::new());
        for zeros in 0..1u32 << shape.holes.len().min(MAX_ZEROS) {
            let is_zero = |hole: usize| hole < MAX_ZEROS && zeros >> hole & 1 == 1;
            let holes: Vec<_> = (0..shape.holes.len()).map(|hole| is_zero(hole).then_some(0)).collect();
            if let Some(own) = canonical(library, shape, &holes).filter(|own| keys.insert(own.key.clone())) {
                for known in by_key.get(&own.key).into_iter().flatten() {
                    candidate.uses.push(Use::new(shape, &own, known));
                    candidate.bound += known.bound;
                }
            }
        }
        candidate
    }

    /// Chooses the fields, drops the uses that have no site in them, and estimates the gain.
    ///
    /// A part of a site is often a site too, with a zero in some hole. That is no reason for a field. So the fields are
    /// chosen once more, without the sites that the first choice has covered with others.
    fn settle(&mut self, census: &Census, limits: Limits) -> Option<Plan> {
        let sites: Vec<_> = self.uses.iter().flat_map(Use::sites).collect();
        let first = Plan::new(census, &sites, limits, |_| true)?;
        let chosen: FxHashSet<usize> = first.chosen.iter().copied().collect();
        let covered: FxHashSet<u32> = chosen.iter().flat_map(|&site| sites[site].0.members()).collect();
        let is_own = |site: usize| chosen.contains(&site) || !covered.contains(&sites[site].0.root);
        let second = Plan::new(census, &sites, limits, is_own).filter(|second| second.estimate >= first.estimate);
        let plan = second.unwrap_or(first);
        self.uses.retain(|own| own.sites().any(|(_, constants)| fields::hold(&plan.fields, &constants)));
        Some(plan)
    }
}

/// The fields of a candidate, and what comes of them.
struct Plan {
    fields: Vec<Field>,
    /// The positions of the sites that would be replaced.
    chosen: Vec<usize>,
    estimate: f64,
}

impl Plan {
    /// The fields suit the sites at the positions that `counts` accepts.
    fn new(
        census: &Census,
        sites: &[(&Tree, Constants)],
        limits: Limits,
        counts: impl Fn(usize) -> bool,
    ) -> Option<Plan> {
        let mut weights = BTreeMap::new();
        for (_, (tree, constants)) in sites.iter().enumerate().filter(|&(site, _)| counts(site)) {
            *weights.entry(constants.clone()).or_default() += census.share(tree).max(0.0);
        }
        let fields = fields::choose(&weights, limits.immediate_bits)?;
        let fitting: Vec<_> = (0..sites.len()).filter(|&site| fields::hold(&fields, &sites[site].1)).collect();
        let chosen = choose(&fitting.iter().map(|&site| sites[site].0).collect::<Vec<_>>());
        let chosen: Vec<_> = chosen.into_iter().map(|index| fitting[index]).collect();
        let trees = chosen.iter().map(|&site| sites[site].0);
        let feeders: BTreeSet<_> = trees.clone().flat_map(|tree| &tree.feeds).map(|feed| feed.feeder).collect();
        let feeders = feeders.into_iter().map(|feeder| census.counts[feeder as usize].executed);
        let estimate = feeders.chain(trees.map(|tree| census.saving_at_root(tree))).sum();
        Some(Plan { fields, chosen, estimate })
    }
}
