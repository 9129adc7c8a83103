//! Natural loops and their nesting. A cycle with several entries is not a loop.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::{Cfg, Dominators, Node};

/// A loop. Inner loops have smaller ids than those around them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
struct LoopData<N> {
    header: N,
    parent: Option<Loop>,
    depth: u32,
    /// The loop and those within it are `first..first + size` in a preorder of the nesting forest.
    first: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Loops<N = usize> {
    loops: PrimaryMap<Loop, LoopData<N>>,
    innermost: Vec<Option<Loop>>,
}

/// Follows links to the outermost loop found so far, and halves the path on the way.
fn outermost(links: &mut PrimaryMap<Loop, Loop>, mut current: Loop) -> Loop {
    while links[current] != current {
        links[current] = links[links[current]];
        current = links[current];
    }
    current
}

impl<N: Node> Loops<N> {
    pub fn new(cfg: &Cfg<N>, dominators: &Dominators<N>) -> Self {
        let mut loops = PrimaryMap::<Loop, LoopData<N>>::new();
        let mut innermost = vec![None; cfg.node_count()];
        let mut links = PrimaryMap::new();
        let mut pending = Vec::new();
        let predecessors = |node| cfg.predecessors(node).iter().copied().filter(|&from| cfg.is_reachable(from));
        // Inner headers come first, so a walk back from the latches steps over a whole inner loop at once.
        for &header in cfg.reverse_postorder().iter().rev() {
            pending.extend(predecessors(header).filter(|&latch| dominators.dominates(header, latch)));
            if pending.is_empty() {
                continue;
            }
            let current = loops.push(LoopData { header, parent: None, depth: 1, first: 0, size: 1 });
            links.push(current);
            innermost[header.position()] = Some(current);
            while let Some(node) = pending.pop() {
                match innermost[node.position()].map(|inner| outermost(&mut links, inner)) {
                    None => {
                        innermost[node.position()] = Some(current);
                        pending.extend(predecessors(node));
                    }
                    Some(inner) if inner != current => {
                        links[inner] = current;
                        loops[inner].parent = Some(current);
                        loops[current].size += loops[inner].size;
                        pending.extend(predecessors(loops[inner].header));
                    }
                    Some(_) => {}
                }
            }
        }
        // The next number that is free within each loop, and outside them all.
        let (mut free_within, mut free_outside) = (vec![0; loops.len()], 0);
        for inner in loops.keys().rev() {
            let parent = loops[inner].parent;
            let free = parent.map_or(&mut free_outside, |parent| &mut free_within[parent.index()]);
            loops[inner].first = *free;
            *free += loops[inner].size;
            free_within[inner.index()] = loops[inner].first + 1;
            loops[inner].depth += parent.map_or(0, |parent| loops[parent].depth);
        }
        Self { loops, innermost }
    }

    /// All loops, inner ones first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<N> {
        self.loops.keys()
    }

    /// The innermost loop that contains a node.
    pub fn loop_of(&self, node: N) -> Option<Loop> {
        self.innermost[node.position()]
    }

    pub fn header(&self, of: Loop) -> N {
        self.loops[of].header
    }

    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self, of: Loop) -> u32 {
        self.loops[of].depth
    }

    /// The number of loops that contain a node.
    pub fn node_depth(&self, node: N) -> u32 {
        self.loop_of(node).map_or(0, |innermost| self.depth(innermost))
    }

    /// Whether a node is in a loop or in one within it, in constant time.
    pub fn contains(&self, outer: Loop, node: N) -> bool {
        let LoopData { first, size, .. } = self.loops[outer];
        self.loop_of(node).is_some_and(|inner| (first..first + size).contains(&self.loops[inner].first))
    }
}
