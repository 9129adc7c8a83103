//! Chooses between a searched sequence of permutes and the ways that reach any goal: blends, lookups and lane moves.

use super::catalogue::{LONGEST, Permute, bytes_type, catalogue};
use super::plan::{Goal, Plan, PlanInput, PlanStep, source_of};
use super::search::{Search, at_hand, moves_units};
use rulec_rewrite::RuleSet;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// How many instructions a search may spend: on a vector of up to four units, whose goals are few, and on others.
const LIMITS: [u32; 2] = [4, 2];

/// What it takes to fetch the indexes of a lookup from memory.
const INDEXES: u32 = 5;

/// What it takes to move one lane through a scalar register.
const LANE_MOVE: u32 = 2;

/// A target's permutes, found when a module first needs them, and what has been searched with them.
#[derive(Default)]
pub struct Permutes {
    all: OnceLock<Arc<[Permute]>>,
    searches: Mutex<FxHashMap<(usize, u8), Search>>,
}

impl Permutes {
    pub fn all(&self, rules: &RuleSet) -> &Arc<[Permute]> {
        self.all.get_or_init(|| catalogue(rules).into())
    }
}

/// Plans for one type of source.
pub struct Planner<'a> {
    pub permutes: &'a Permutes,
    pub rules: &'a RuleSet,
    pub source_length: u8,
    pub lane_bytes: u8,
    /// The length of the vectors that are halves of others, if the target has any.
    pub half_length: Option<u8>,
    /// The most sources that one lookup takes.
    pub tables: usize,
}

impl Planner<'_> {
    pub fn plan(&self, goal: Goal) -> Arc<Plan> {
        if let Some(plan) = self.without_permutes(goal) {
            return Arc::new(plan);
        }
        let searched = self.search(goal, |search, limit| match search.cheapest(goal, limit) {
            Some(plan) if plan.cost == 1 => search.shareable(goal).or(Some(plan)),
            plan => plan,
        });
        if let Some(plan) = searched.as_ref().filter(|plan| plan.cost <= 2) {
            return plan.clone();
        }
        let others = [self.in_halves(goal), self.blend(goal), self.lookup(goal)].into_iter().flatten().map(Arc::new);
        let moves = Arc::new(self.moves(goal));
        searched
            .into_iter()
            .chain(others)
            .min_by_key(|plan| plan.cost)
            .filter(|plan| plan.cost <= moves.cost)
            .unwrap_or(moves)
    }

    /// The goals that only rename or join sources, for which no catalogue is made.
    fn without_permutes(&self, goal: Goal) -> Option<Plan> {
        let found = |goal| at_hand(goal, self.source_length, self.half_length);
        found(goal).or_else(|| {
            let halves = Some([false, true]).filter(|_| self.half_length == Some(self.source_length))?;
            halves.into_iter().try_fold(Plan::new(PlanStep::Anything(goal.length), 0, []), |base, upper| {
                let part = found(goal.half(upper)).filter(|_| goal.length == 2 * self.source_length)?;
                let work = (!matches!(part.step, PlanStep::Anything(_))).into();
                Some(Plan::new(
                    PlanStep::SetHalf { upper },
                    work,
                    [base, part].map(|plan| PlanInput::new(Arc::new(plan), false)),
                ))
            })
        })
    }

    fn search<T>(&self, goal: Goal, run: impl FnOnce(&mut Search, u32) -> T) -> T {
        let length = usize::from(goal.length);
        let unit = [4, 2].into_iter().find(|unit| moves_units(&goal.bytes[..length], *unit)).unwrap_or(1);
        let limit = LIMITS[usize::from(length.max(self.source_length.into()) / unit > 4)];
        let all = self.permutes.all(self.rules);
        let mut searches = self.permutes.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let search = searches.entry((unit, self.source_length));
        run(search.or_insert_with(|| Search::new(all.clone(), unit, self.source_length, self.half_length)), limit)
    }

    /// Gives each half a search of its own.
    fn in_halves(&self, goal: Goal) -> Option<Plan> {
        self.half_length.filter(|half| 2 * half == goal.length)?;
        [false, true].into_iter().try_fold(Plan::new(PlanStep::Anything(goal.length), 0, []), |base, upper| {
            let half = goal.half(upper);
            self.search(half, |search, limit| {
                let part = search.cheapest(half, limit)?;
                Some(search.set_half(Arc::new(base), part, upper))
            })
        })
    }

    /// Permutes two groups of sources apart, and chooses between them with a mask. A mask whose halves are alike is
    /// taken to need one instruction, and any other two.
    fn blend(&self, goal: Goal) -> Option<Plan> {
        let sources = goal.sources();
        let border = *sources.get(sources.len().div_ceil(2))?;
        let [first, second] = [true, false].map(|first| goal.keeping(|_, byte| (source_of(byte) < border) == first));
        let opposed = |at: u8| second.wanted().any(|(other, _)| other == at ^ (goal.length / 2));
        let work = 2 + u32::from(first.wanted().any(|(at, _)| opposed(at)) && self.half_length != Some(goal.length));
        Some(Plan::new(
            PlanStep::Blend(first, second),
            work,
            [first, second].map(|part| PlanInput::new(self.plan(part), false)),
        ))
    }

    fn lookup(&self, goal: Goal) -> Option<Plan> {
        let sources = goal.sources();
        let work = INDEXES + 1 + 2 * u32::from(self.half_length.is_some_and(|half| half < goal.length));
        let tables = sources.iter().map(|source| PlanInput::new(Arc::new(Plan::source(*source)), false));
        (sources.len() <= self.tables).then(|| Plan::new(PlanStep::Lookup(goal), work, tables))
    }

    /// Starts from the source that has the most lanes in place.
    fn moves(&self, goal: Goal) -> Plan {
        let from = |source: Option<u8>| {
            let rest = goal.keeping(|at, byte| source.is_none_or(|source| byte != source * LONGEST as u8 + at));
            let base = source.map_or_else(|| Plan::new(PlanStep::Anything(goal.length), 0, []), Plan::source);
            let work = LANE_MOVE * rest.wanted().count() as u32 / u32::from(self.lane_bytes);
            Plan::new(PlanStep::Moves(rest), work, [PlanInput::new(Arc::new(base), true)])
        };
        let bases = goal.sources().into_iter().filter(|_| goal.length == self.source_length);
        bases
            .map(|source| from(Some(source)))
            .fold(from(None), |best, plan| if plan.cost < best.cost { plan } else { best })
    }
}

/// The length of the byte vector that is half of another, if the target has such a pair.
pub fn half_length(rules: &RuleSet) -> Option<u8> {
    let is_legal = |length| rules.home(bytes_type(length)).is_some();
    [8, 4, 2].into_iter().find(|length| is_legal(*length) && is_legal(2 * length))
}
