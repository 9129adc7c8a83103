//! A hash table that only grows, and that is laid out for look-ups which miss the processor's cache.
//!
//! Entries lie in the order in which they were added, so those that are used together are fetched together. A slot has
//! an entry's position and some bits of its hash in four bytes. So a look-up reads one slot and one entry, where
//! `IndexMap` reads a control byte, a slot of eight bytes and an entry.

pub(crate) trait Key: Eq {
    /// Its highest bits choose a slot.
    fn digest(&self) -> u64;
}

/// The bits of a slot that hold one more than a position. A slot of zero is vacant.
const POSITION: u32 = (1 << 20) - 1;
const LEAST_SLOTS: usize = 1 << 13;
/// Enough for most modules, since growing touches twice the memory.
const LEAST_ENTRIES: usize = 1 << 14;

/// A small entry lies in one cache line.
#[repr(align(64))]
struct Entry<K, V>(K, V);

pub(crate) struct Table<K, V> {
    /// A power of two, of which at most half are taken.
    slots: Vec<u32>,
    entries: Vec<Entry<K, V>>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { slots: Vec::new(), entries: Vec::new() }
    }
}

impl<K: Key, V> Table<K, V> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(key).map(|position| &self.entries[position].1)
    }

    #[inline(always)]
    fn find(&self, key: &K) -> Option<usize> {
        let ((mut at, hash), mask) = (self.start(key), self.slots.len().wrapping_sub(1));
        loop {
            let slot = *self.slots.get(at).filter(|slot| **slot != 0)?;
            let position = (slot & POSITION) as usize - 1;
            if (slot ^ hash) & !POSITION == 0 && self.entries[position].0 == *key {
                return Some(position);
            }
            at = (at + 1) & mask;
        }
    }

    /// The value of a key, which is the given one unless it has one already.
    pub fn get_or_insert(&mut self, key: K, value: V) -> &V {
        if let Some(position) = self.find(&key) {
            return &self.entries[position].1;
        }
        assert!(self.len() < POSITION as usize, "the owner of a table limits its size");
        self.entries.reserve(LEAST_ENTRIES.saturating_sub(self.len()));
        self.entries.push(Entry(key, value));
        let mut unfiled = self.len() - 1;
        if 2 * self.len() > self.slots.len() {
            (self.slots, unfiled) = (vec![0; LEAST_SLOTS.max(2 * self.slots.len())], 0);
        }
        (unfiled..self.len()).for_each(|position| self.file(position));
        &self.entries[self.len() - 1].1
    }

    fn file(&mut self, position: usize) {
        let ((mut at, hash), mask) = (self.start(&self.entries[position].0), self.slots.len() - 1);
        while self.slots[at] != 0 {
            at = (at + 1) & mask;
        }
        self.slots[at] = hash & !POSITION | (position as u32 + 1);
    }

    /// The first slot to try for a key, and the bits of its hash that follow those.
    #[inline(always)]
    fn start(&self, key: &K) -> (usize, u32) {
        let scaled = u128::from(key.digest()) * self.slots.len() as u128;
        ((scaled >> 64) as usize, (scaled >> 32) as u32)
    }
}
