//! Compares dominators and loops with their definitions, on random graphs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rulec_ir::{Cfg, Dominators, Loops};

type Graph = Vec<Vec<usize>>;

fn graphs() -> impl Strategy<Value = Graph> {
    (1..20usize).prop_flat_map(|count| prop::collection::vec(prop::collection::vec(0..count, 0..4), count))
}

fn reaches(graph: &Graph, from: usize, to: usize, avoided: Option<usize>) -> bool {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![from]);
    while let Some(node) = pending.pop() {
        if Some(node) != avoided && !std::mem::replace(&mut seen[node], true) {
            pending.extend(&graph[node]);
        }
    }
    seen[to]
}

fn analyse(graph: &Graph) -> (Cfg, Dominators, Loops) {
    let cfg = Cfg::from_successors(graph.len(), |node: usize| graph[node].iter().copied());
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    (cfg, dominators, loops)
}

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_dominator_lies_on_every_path(graph in graphs()) {
        let (cfg, dominators, _) = analyse(&graph);
        for node in 0..graph.len() {
            prop_assert_eq!(cfg.is_reachable(node), reaches(&graph, 0, node, None));
            for other in 0..graph.len() {
                prop_assert_eq!(dominators.dominates(other, node), !reaches(&graph, 0, node, Some(other)));
            }
        }
        for (position, &node) in cfg.reverse_postorder().iter().enumerate() {
            let earlier = cfg.reverse_postorder()[..position].iter().copied();
            let strict: Vec<_> = earlier.filter(|&other| dominators.dominates(other, node)).collect();
            prop_assert_eq!(dominators.depth(node) as usize, strict.len());
            prop_assert_eq!(dominators.immediate_dominator(node), strict.last().copied());
            let subtree = dominators.subtree(node);
            for (number, &other) in (0..).zip(dominators.preorder()) {
                prop_assert_eq!(subtree.contains(&number), dominators.dominates(node, other));
                let common = strict.iter().copied().chain([node]).rfind(|&above| dominators.dominates(above, other));
                prop_assert_eq!(Some(dominators.common_dominator(node, other)), common);
            }
        }
    }

    #[test]
    fn a_loop_holds_what_reaches_its_latches(graph in graphs()) {
        let (cfg, dominators, loops) = analyse(&graph);
        let is_inside = |header, node| {
            let is_latch = |&&from: &&usize| cfg.is_reachable(from) && dominators.dominates(header, from);
            let mut latches = cfg.predecessors(header).iter().filter(is_latch);
            latches.any(|&latch| node == header || reaches(&graph, node, latch, Some(header)))
        };
        for &node in cfg.reverse_postorder() {
            let depth = (0..graph.len()).filter(|&header| is_inside(header, node)).count();
            prop_assert_eq!(loops.node_depth(node) as usize, depth);
            for found in loops.iter() {
                prop_assert_eq!(loops.contains(found, node), is_inside(loops.header(found), node));
            }
        }
    }
}

#[test]
fn deep_graphs_need_no_stack() {
    // A chain whose second half branches back into the first, so that the loops nest.
    let count = 200_000;
    let successors =
        |node: usize| [(node + 1).min(count - 1)].into_iter().chain((node >= count / 2).then(|| count - 1 - node));
    let (_, dominators, loops) = analyse(&(0..count).map(|node| successors(node).collect()).collect());
    assert_eq!(dominators.depth(count - 1) as usize, count - 1);
    assert_eq!(loops.node_depth(count / 2) as usize, count / 2);
    let outermost = loops.loop_of(0).expect("the last node branches to the first");
    for node in 0..count {
        assert!(loops.contains(outermost, node));
        assert_eq!(dominators.common_dominator(count - 1, node), node);
    }
}
