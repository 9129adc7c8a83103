//! The blocks that a backward analysis has yet to visit. The latest comes first.
//!
//! `EntitySet::pop` searches down to the first block whenever the set runs empty. An analysis that empties it for each few
//! values would then take quadratic time.

use crate::code::Block;
use cranelift_entity::EntityRef;

const BITS: usize = u64::BITS as usize;

pub struct Worklist {
    /// A bit for each block.
    words: Vec<u64>,
    /// No word outside these has a bit, so a search never goes beyond the blocks that were inserted.
    low: usize,
    high: usize,
}

impl Worklist {
    pub fn new(blocks: usize) -> Worklist {
        Worklist { words: vec![0; blocks.div_ceil(BITS)], low: usize::MAX, high: 0 }
    }

    #[inline]
    pub fn insert(&mut self, block: Block) {
        let word = block.index() / BITS;
        self.words[word] |= 1 << (block.index() % BITS);
        (self.low, self.high) = (self.low.min(word), self.high.max(word + 1));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Block> {
        while self.high > self.low {
            let word = &mut self.words[self.high - 1];
            if let Some(bit) = word.checked_ilog2() {
                *word ^= 1 << bit;
                return Some(Block::new((self.high - 1) * BITS + bit as usize));
            }
            self.high -= 1;
        }
        (self.low, self.high) = (usize::MAX, 0);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_block_comes_first_and_only_once() {
        let mut list = Worklist::new(300);
        [3, 200, 64, 3, 63].into_iter().for_each(|block| list.insert(Block::new(block)));
        assert_eq!([list.pop(), list.pop()], [200, 64].map(|block| Some(Block::new(block))));
        list.insert(Block::new(299));
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| list.pop())), [299, 63, 3].map(Block::new));
    }
}
