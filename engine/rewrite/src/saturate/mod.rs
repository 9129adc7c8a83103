//! Equality saturation: finds a cheaper term for a value by applying equalities in both directions, without choosing.
//!
//! A [group](group) of connected operations is copied into an e-graph of its own. Each step matches every [law](law) on
//! every class, adds the other side of each match to that class, and lets egg restore congruence. The cheapest term is then
//! [extracted](extract). For `(x ^ y ^ z) ^ x`, associativity adds `(x ^ x) ^ (y ^ z)`, two more laws put `y ^ z` in the
//! root's class, and that is one operation where there were three.
//!
//! Associativity and distribution make an e-graph explode, so four things keep it small, and all count work, not time:
//! a node that is much larger than the best of its class is not matched, a law that matches too often sits out the next
//! steps, the nodes are limited, and as soon as a cheaper term is found the search starts afresh from that.

mod chain;
mod extract;
mod group;
mod law;
mod matcher;
mod space;

pub use group::Group;
pub(crate) use law::Laws;

use crate::trace::Limit;
use crate::{Builder, Graph, Node};
use egg::Id;
use extract::Costs;
use group::Members;
use law::Law;
use matcher::{Snapshot, Step};
use space::{Space, Term};

/// The most nodes in one e-graph, for each operation of the term and in all.
const NODES_PER_OPERATION: usize = 150;
const MAX_NODES: usize = 1500;
/// How many steps may pass without a cheaper term.
const MAX_STEPS: usize = 6;
/// A law that makes terms no smaller is used this often in one step, and then rests for the next.
const MAX_MATCHES: usize = 400;
/// How often the laws that make terms smaller run after the others.
const SHRINKING_ROUNDS: usize = 3;

/// An e-graph that led to a cheaper term, with the steps that merged its classes.
struct Round<'r> {
    space: Space<'r>,
    steps: Vec<Step<'r>>,
    root: Id,
    /// The term that it started from, and the cheaper one. Their classes are merged, so only their nodes tell them apart.
    ends: [Vec<Node>; 2],
}

impl<'r> Graph<'r> {
    /// A cheaper class for the value of one, if saturating its group finds any. The graph must hold IR as it is written.
    pub fn saturate(builder: &mut impl Builder<'r>, root: Id, group: Group) -> Option<Id> {
        let graph = builder.graph();
        let members = Members::collect(graph, root, group)?;
        let laws = graph.rules.laws().of(group, graph, root);
        let (mut costs, mut rounds, mut best) = (Costs::new(graph.rules), Vec::new(), members.term.clone());
        while let Some((round, cheaper)) = graph.improve(&best, &members, &laws, &mut costs) {
            rounds.push(round);
            best = cheaper;
        }
        if rounds.is_empty() || !costs.confirms(graph, &members, &best) {
            return None;
        }
        let mut classes = Vec::<Id>::new();
        for node in &best.nodes {
            classes.push(match node {
                space::Part::Input(class) => *class,
                space::Part::Constant(ty, value) => builder.graph().constant(*ty, value.clone()),
                space::Part::Operation(node) => {
                    let node: Node = node.map(|operand| classes[usize::from(operand)]);
                    members.original(builder.graph(), node).unwrap_or_else(|| builder.add(node))
                }
            });
        }
        if let Some(first) = builder.graph().account_for(root, &rounds) {
            builder.applies(first);
        }
        classes.pop()
    }

    /// Saturates until a term is cheaper than the given one.
    fn improve(
        &self,
        term: &Term,
        members: &Members,
        laws: &[&'r Law],
        costs: &mut Costs,
    ) -> Option<(Round<'r>, Term)> {
        let (mut space, mut steps) = (Space::new(self, members.group, &members.survivors), Vec::new());
        members.add_survivors(self, &mut space);
        let root = space.add_term(self, term);
        space.restore();
        let (start, size) = (costs.of_term(self, term), term.operations() + members.survivors.len());
        let limit = (NODES_PER_OPERATION * size).min(MAX_NODES);
        let mut rests_until = vec![0; laws.len()];
        for step in 0..=MAX_STEPS {
            let before = steps.len();
            // The first step only shrinks, which is often enough.
            if step > 0 {
                let snapshot = Snapshot::new(&space);
                for (law, rest) in
                    laws.iter().zip(&mut rests_until).filter(|(law, rest)| !law.shrinks && **rest <= step)
                {
                    if snapshot.apply(law, &mut space, &mut steps, (MAX_MATCHES, limit)) >= MAX_MATCHES {
                        *rest = step + 2;
                    }
                }
                space.restore();
            }
            for _ in 0..SHRINKING_ROUNDS {
                let (snapshot, count) = (Snapshot::new(&space), steps.len());
                for law in laws.iter().filter(|law| law.shrinks) {
                    snapshot.apply(law, &mut space, &mut steps, (usize::MAX, 2 * limit));
                }
                space.restore();
                if steps.len() == count {
                    break;
                }
            }
            if let Some(cheaper) = costs.extract(&space, root, start).filter(|found| costs.of_term(self, found) < start)
            {
                let ends = [term, &cheaper].map(|end| space.nodes_of(self, end));
                return Some((Round { space, steps, root, ends }, cheaper));
            }
            if step > 0 && steps.len() == before && rests_until.iter().all(|rest| *rest <= step) {
                return None;
            }
            if space.size() >= limit {
                break;
            }
        }
        self.note_limit(Limit::Saturation);
        None
    }
}
