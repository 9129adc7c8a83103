//! Reads from a record the chain of rules behind a tile: the rewrites that made its term, then its lowerings.

use super::terms::Terms;
use crate::rule_book::RuleBook;
use crate::session::Setting;
use rulec_dsl::{Form, RuleId, Test};
use rulec_ir::Function;
use rulec_rewrite::trace::{Bid, Record, TileRecord};
use rulec_rewrite::{Id, TileId};
use std::collections::BTreeSet;

pub struct History<'a> {
    pub setting: Setting<'a>,
    pub record: &'a Record,
    pub terms: Terms<'a>,
    /// The tiles that have lines of their own.
    pub printed: BTreeSet<TileId>,
    /// For each class, the innermost rewrite whose result it was first built for.
    makers: Vec<Option<usize>>,
}

/// One rule in a chain.
pub struct Reason {
    /// `None` for the search over permutes.
    pub rule: Option<RuleId>,
    /// How many operands deep it is.
    pub depth: usize,
    pub effect: String,
    /// The other lowerings that were possible, cheapest first.
    pub rivals: Vec<(RuleId, f64)>,
    /// Its position among the record's rewrites, if it is one.
    pub rewrite: Option<usize>,
}

/// Sixteenths of an instruction, in the units of `cost`.
pub fn cost(sixteenths: u32) -> String {
    format!("{:.2}", f64::from(sixteenths) / f64::from(rulec_dsl::COST_UNIT))
}

impl Reason {
    pub fn text(&self, book: RuleBook) -> String {
        let indent = "  ".repeat(2 + self.depth);
        let rival = |(rule, cost): &(RuleId, f64)| format!("{indent}  not {}: cost {cost:.2}\n", book.cite(*rule));
        let rivals: String = self.rivals.iter().map(rival).collect();
        let name = self.rule.map_or_else(|| "the search over permutes".to_owned(), |rule| book.cite(rule));
        format!("{indent}{name}: {}\n{rivals}", self.effect)
    }
}

impl<'a> History<'a> {
    pub fn new(setting: Setting<'a>, function: &Function, record: &'a Record) -> Self {
        let mut makers = vec![None; record.classes.len()];
        for (position, rewrite) in record.rewrites.iter().enumerate() {
            makers[rewrite.built.clone()].iter_mut().for_each(|maker| _ = maker.get_or_insert(position));
        }
        let terms = Terms::new(setting, function, record);
        History { setting, record, terms, printed: BTreeSet::new(), makers }
    }

    /// The classes whose operations a bid does.
    pub fn covered(&self, bid: &'a Bid) -> impl Iterator<Item = Id> {
        let nodes = self.setting.book.library.rules[bid.rule].pattern.iter().zip(&bid.classes);
        let operations = nodes.filter(|(node, _)| matches!(node.test, Test::Operation { .. })).map(|(_, class)| *class);
        operations.chain(bid.through.iter().map(|(_, alternative)| *alternative))
    }

    /// The chain behind a tile, and the origins of the operations that it covers.
    pub fn reasons(&self, tile: TileId) -> (Vec<Reason>, BTreeSet<u32>) {
        let (mut lowerings, mut rewrites, mut origins) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let (mut pending, mut seen) = (vec![(tile, 0)], BTreeSet::new());
        let join = self.record.joins.get(&tile);
        pending.splice(..0, join.and_then(|(_, second)| Some(((*second)?, 0))));
        while let Some((id, depth)) = pending.pop() {
            let Some(tile @ TileRecord { bid: Some(bid), .. }) = self.record.tiles.get(&id) else { continue };
            for class in self.covered(bid).chain((depth == 0).then_some(tile.class)) {
                origins.extend(self.record.class(class).origin);
                let maker = |class: Id| self.makers[usize::from(class)];
                let chain = std::iter::successors(maker(class), |position| maker(self.record.rewrites[*position].from));
                rewrites.extend(chain.map(|position| (self.record.rewrites[position].from, position)));
            }
            lowerings.push(self.lowering(tile, bid, depth));
            let silent = tile.operands.iter().rev().filter(|operand| !self.printed.contains(operand));
            pending.extend(silent.filter(|operand| seen.insert(**operand)).map(|operand| (*operand, depth + 1)));
        }
        let effect = "joins the two instructions".to_owned();
        lowerings.extend(join.map(|(rule, _)| Reason {
            rule: Some(*rule),
            depth: 0,
            effect,
            rivals: Vec::new(),
            rewrite: None,
        }));
        let rewrites = rewrites.into_iter().map(|(_, position)| self.rewrite(position));
        (self.search(tile).into_iter().chain(rewrites).chain(lowerings).collect(), origins)
    }

    /// The search that made the value of a tile.
    fn search(&self, tile: TileId) -> Option<Reason> {
        let class = usize::from(self.record.tiles.get(&tile)?.class);
        let search = self.record.searches.iter().find(|search| search.built.contains(&class))?;
        let shuffle = search
            .shuffles
            .first()
            .map_or_else(|| "a shuffle of several vectors".to_owned(), |id| self.terms.term(*id));
        let rules =
            search.by_rules.map_or_else(|| "no rule matches".to_owned(), |own| format!("rules take {}", cost(own)));
        let effect = format!("{shuffle}, cost {} ({rules})", cost(search.cost));
        Some(Reason { rule: None, depth: 0, effect, rivals: Vec::new(), rewrite: None })
    }

    fn lowering(&self, tile: &TileRecord, bid: &Bid, depth: usize) -> Reason {
        let mut rivals: Vec<&Bid> = self.record.bids.get(&(tile.class, tile.form)).into_iter().flatten().collect();
        rivals.sort_by_key(|rival| (rival.price, rival.rule));
        let mut seen = BTreeSet::from([bid.rule]);
        let rivals = rivals.into_iter().filter(|rival| seen.insert(rival.rule)).map(|rival| (rival.rule, rival.cost()));
        let form = if tile.form == Form::Effect {
            String::new()
        } else {
            format!(" as {}", self.setting.book.library.form_name(tile.form))
        };
        let effect = format!("{}{form}, cost {:.2}", self.terms.term(bid.classes[0]), bid.cost());
        Reason { rule: Some(bid.rule), depth, effect, rivals: rivals.collect(), rewrite: None }
    }

    pub fn rewrite(&self, position: usize) -> Reason {
        let rewrite = &self.record.rewrites[position];
        let effect = format!("{} => {}", self.terms.term(rewrite.from), self.terms.term(rewrite.to));
        Reason { rule: Some(rewrite.rule), depth: 0, effect, rivals: Vec::new(), rewrite: Some(position) }
    }

    /// The rewrites of the input's own operations that were taken, apart from some.
    pub fn other_rewrites(&self, shown: &BTreeSet<usize>) -> Vec<Reason> {
        let rewrites = self.record.rewrites.iter().enumerate().filter(|(position, _)| !shown.contains(position));
        let outermost =
            rewrites.filter(|(_, rewrite)| rewrite.taken && self.makers[usize::from(rewrite.from)].is_none());
        outermost.map(|(position, _)| self.rewrite(position)).collect()
    }
}
