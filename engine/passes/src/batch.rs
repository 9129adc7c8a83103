//! Small functions go through a pipeline in batches: one pass runs on all of them before the next pass starts.
//!
//! The code and the tables of all passes together are larger than a processor's cache. A function of fifty instructions that
//! went through alone would fetch each pass anew, which takes a sixth of its time. No result depends on the batches.

use rulec_ir::Function;

/// A test for `chunk_by`, which must see each pair of neighbours once and in order.
pub struct Batcher {
    limit: usize,
    /// The instructions of the current batch, without those of its last function.
    earlier: usize,
}

impl Batcher {
    /// A batch has at most so many instructions, unless it is one function. With too many, it is their data that no longer
    /// stays in the cache.
    pub fn new(limit: usize) -> Batcher {
        Batcher { limit, earlier: 0 }
    }

    /// Whether a function joins the batch of the one before it.
    pub fn joins(&mut self, previous: &Function, next: &Function) -> bool {
        let size = self.earlier + previous.instructions.len();
        let joins = size + next.instructions.len() <= self.limit;
        self.earlier = if joins { size } else { 0 };
        joins
    }
}
