//! *Foreign* `undef`: any bit that the caller or a callee leaves in memory, or that a callee returns, may be `undef`.
//!
//! An unknown mask says which bits are, and a use of such a value sees `bits ^ choice & mask`. With all choices zero,
//! that is the *base* of the value, which is what a run without foreign `undef` computes. An address or a condition must
//! be the same for all choices, so the run goes on with its base, and the choices do not spread.
//!
//! That is exact, but leaves the solver to find the source's choices. So a pair is first tried with a *pool* of unknowns
//! that both runs share: the `n`th choice for a mask within one value becomes the `n`th unknown for that mask. The target
//! can still choose anything, and the source imitates it. If both store `%x + 1`, they then have the same term, which
//! gets a *summary*: its base, with a new unknown mask. `%x * 2` and `%x + %x` get two summaries, and nothing is proved.

use super::Modelled;
use super::execute::Execution;
use super::lane::Lane;
use super::lockstep::Anchor;
use super::memory::Cell;
use super::table::Table;
use crate::solver::{Term, cone};
use rulec_dsl::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};

/// Which table of masks has those of summaries. The first has those of bytes, and the rest those of results.
const SUMMARIES: u32 = 1;
pub const FIRST_RESULTS: u32 = 2;

/// How a run treats foreign `undef`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    Absent,
    /// This can prove a pair, but a failure means nothing.
    Pooled,
    Exact,
}

/// What a choice for foreign `undef` is applied to.
#[derive(Clone, Copy)]
pub struct Origin<'t> {
    bits: Term<'t>,
    pub mask: Term<'t>,
}

#[derive(Default)]
pub struct Pool<'t> {
    unknowns: FxHashMap<(Term<'t>, usize), Term<'t>>,
    /// The unknowns of the pool in each lane that has some.
    members: FxHashMap<Lane<'t>, Vec<(Term<'t>, Origin<'t>)>>,
    summaries: FxHashMap<Lane<'t>, Cell<'t>>,
    /// The lane that each summary stands for.
    summarised: FxHashMap<Cell<'t>, Lane<'t>>,
}

impl<'t> Origin<'t> {
    fn with(self, choice: Term<'t>) -> Term<'t> {
        self.bits ^ choice & self.mask
    }
}

/// Whether an unknown mask is among those that a mask selects from.
fn is_foreign(mask: Term) -> bool {
    let (mut pending, mut seen) = (vec![mask], FxHashSet::default());
    while let Some(term) = pending.pop() {
        if Table::Undef.gives(term) {
            return true;
        }
        let Some((primitive, operands)) = term.application().filter(|_| term.has_lookup()) else { continue };
        let values = operands.into_iter().skip(usize::from(primitive == Primitive::Select));
        pending.extend(values.filter(|value| seen.insert(*value)));
    }
    false
}

fn base<'t>(lane: Lane<'t>, choices: &[(Term<'t>, Origin<'t>)]) -> Lane<'t> {
    let zeros = choices.iter().map(|(choice, _)| (*choice, choice.like(0))).collect();
    lane.map(|term| term.substitute(&zeros))
}

impl<'t> Execution<'_, 't> {
    /// What one use sees of a lane in which the bits of a mask are `undef`.
    pub fn blurred(&mut self, lane: Lane<'t>, mask: Term<'t>) -> Modelled<Lane<'t>> {
        if mask.is(0) {
            return Ok(lane);
        }
        let choice = self.undef(lane.ty.bits)?;
        if self.setting.foreign == Foreign::Absent || !is_foreign(mask) {
            return Ok(Lane { views: lane.views.map(|bits| bits & !mask | choice & mask), ..lane });
        }
        let origin = Origin { bits: lane.bits(), mask };
        self.origins.insert(choice, origin);
        Ok(Lane { views: [origin.with(choice); 3], ..lane })
    }

    /// The choices for foreign `undef` in one use of a lane, oldest first.
    fn foreign_choices(&self, lane: Lane<'t>) -> Vec<(Term<'t>, Origin<'t>)> {
        if self.origins.is_empty() {
            return Vec::new();
        }
        self.undefs_in(&[lane]).into_iter().filter_map(|choice| Some((choice, *self.origins.get(&choice)?))).collect()
    }

    pub fn base_of(&self, lane: Lane<'t>) -> Lane<'t> {
        let choices = self.foreign_choices(lane);
        if choices.is_empty() { lane } else { base(lane, &choices) }
    }

    /// Forbids that a lane depends on foreign `undef`, and gives its base.
    pub fn definite(&mut self, anchor: Anchor, lane: Lane<'t>) -> Lane<'t> {
        let choices = self.foreign_choices(lane);
        if choices.is_empty() {
            return lane;
        }
        let base = self.anchored(anchor, base(lane, &choices));
        let varies = |any: Lane<'t>| any.poison | !any.bits().equals(base.bits());
        let varies = match mask_of(lane, &choices) {
            _ if self.setting.foreign == Foreign::Pooled => varies(self.pooled(lane, &choices)),
            Some(mask) => !mask.is_zero(),
            None => varies(lane),
        };
        self.forbid(varies, "a value that must be defined is undef");
        base
    }

    /// A lane with unknowns of the pool for its choices, or the source's lane that this refines.
    fn pooled(&mut self, lane: Lane<'t>, choices: &[(Term<'t>, Origin<'t>)]) -> Lane<'t> {
        let own = self.in_pool(lane, choices);
        self.anchored(Anchor::Pooled, own)
    }

    fn in_pool(&self, lane: Lane<'t>, choices: &[(Term<'t>, Origin<'t>)]) -> Lane<'t> {
        let (mut pool, mut counts) = (self.setting.pool.borrow_mut(), FxHashMap::<_, usize>::default());
        let (mut renamed, mut members) = (FxHashMap::default(), Vec::new());
        for &(choice, origin) in choices {
            let count = counts.entry(origin.mask).or_default();
            let new = || self.setting.terms.variable(choice.width());
            let unknown = *pool.unknowns.entry((origin.mask, *count)).or_insert_with(new);
            *count += 1;
            renamed.insert(choice, unknown);
            members.push((unknown, origin));
        }
        let lane = lane.map(|term| term.substitute(&renamed));
        pool.members.entry(lane).or_insert(members);
        lane
    }

    /// What a store leaves, without the choices for foreign `undef` where that is possible. An object that is not
    /// `shared` may have become values in the target, so its cells must keep the form of those.
    pub fn summarised(&mut self, cell: Cell<'t>, is_shared: bool) -> Cell<'t> {
        let is_pooled = self.setting.foreign == Foreign::Pooled;
        if is_pooled && !is_shared {
            return cell;
        }
        let choices = self.foreign_choices(cell.lane);
        if let Some(blank) = mask_of(cell.lane, &choices) {
            return Cell { lane: base(cell.lane, &choices), blank, ..cell };
        }
        if !is_pooled || !are_all_of(cell.lane, &choices) {
            return cell;
        }
        let (terms, lane) = (self.setting.terms, self.pooled(cell.lane, &choices));
        let Pool { members, summaries, summarised, .. } = &mut *self.setting.pool.borrow_mut();
        let serial = terms.number(32, summaries.len() as i64);
        let summary = *summaries.entry(lane).or_insert_with(|| {
            let base = base(lane, &members[&lane]);
            let may_be_poison = if base.poison == lane.poison { base.poison } else { terms.variable(1) };
            let blank = Table::Undef.nth(SUMMARIES, terms, lane.ty.bits, &[serial]);
            Cell { lane: base.poisoned_if(may_be_poison), blank, ..cell }
        });
        let summary = Cell { is_integer: cell.is_integer, ..summary };
        summarised.insert(summary, lane);
        summary
    }

    /// What was stored, with new choices, if a cell is a summary. The target may have forwarded that to the load.
    pub fn restored(&mut self, cell: Cell<'t>) -> Modelled<Option<Lane<'t>>> {
        let lane = self.setting.pool.borrow().summarised.get(&cell).copied();
        lane.map(|lane| self.unpooled(lane)).transpose()
    }

    /// The source's lane that one with choices for foreign `undef` refines, or else that lane itself.
    pub fn imitated(&mut self, lane: Lane<'t>) -> Lane<'t> {
        let choices = if self.setting.foreign == Foreign::Pooled { self.foreign_choices(lane) } else { Vec::new() };
        if !are_all_of(lane, &choices) {
            return lane;
        }
        let own = self.in_pool(lane, &choices);
        match self.anchored(Anchor::Pooled, own) {
            other if other == own => lane,
            other => self.unpooled(other).unwrap_or(lane),
        }
    }

    /// A lane with new choices for its unknowns of the pool.
    fn unpooled(&mut self, lane: Lane<'t>) -> Modelled<Lane<'t>> {
        let (pool, mut renamed) = (self.setting.pool.borrow(), FxHashMap::default());
        for &(unknown, origin) in &pool.members[&lane] {
            let choice = self.undef(unknown.width())?;
            self.origins.insert(choice, origin);
            renamed.insert(unknown, choice);
        }
        Ok(lane.map(|term| term.substitute(&renamed)))
    }
}

/// Whether there are some choices, and a lane has no others.
fn are_all_of<'t>(lane: Lane<'t>, choices: &[(Term<'t>, Origin<'t>)]) -> bool {
    let roots: Vec<_> = lane.terms().collect();
    let count = || cone(&roots, Term::has_choice).into_iter().filter(|term| term.is_variable()).count();
    !choices.is_empty() && count() == choices.len()
}

/// The mask of a lane that is just as it was loaded or returned.
fn mask_of<'t>(lane: Lane<'t>, choices: &[(Term<'t>, Origin<'t>)]) -> Option<Term<'t>> {
    let &[(choice, origin)] = choices else { return None };
    let is_fixed = ![origin.bits, origin.mask, lane.poison].into_iter().chain(lane.provenance).any(Term::has_choice);
    (is_fixed && lane.bits() == origin.with(choice)).then_some(origin.mask)
}
