//! An append-only table that gives equal values one index, and that several threads can extend at once.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;
const RECENT_SLOTS: usize = 4096;

/// Declares the id of a pool's entries. It has no `Ord` on purpose: its number depends on the timing of threads.
macro_rules! pool_id {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use pool_id;

pub(crate) struct Interner<T> {
    /// The first items, where they are quicker to reach than the rest.
    settled: Vec<T>,
    items: boxcar::Vec<T>,
    /// Pairs of hash and index.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
    /// The index last seen for some bits of a hash. Most look-ups end here, without a lock or a write.
    recent: Box<[AtomicU32; RECENT_SLOTS]>,
}

pub(crate) fn hash_of(value: &(impl Hash + ?Sized)) -> u32 {
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ hash >> 32) as u32
}

/// The table reads both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash >> SHARDS.ilog2())
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        let recent = Box::new([const { AtomicU32::new(0) }; RECENT_SLOTS]);
        Self { settled: Vec::new(), items: boxcar::Vec::new(), shards: Default::default(), recent }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        self.settled.get(index).unwrap_or_else(|| &self.items[index - self.settled.len()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.settled.iter().chain(self.items.iter().map(|(_, item)| item))
    }

    /// Makes all items so far quick to reach.
    pub fn settle(&mut self) {
        self.settled.reserve_exact(self.items.count());
        self.settled.extend(std::mem::take(&mut self.items));
    }

    /// Adds so many items that no look-up will find, and gives their indexes. They are quick to reach at once.
    pub fn push_settled(&mut self, count: usize, make: impl FnMut() -> T) -> Range<usize> {
        self.settle();
        let first = self.settled.len();
        self.settled.resize_with(first + count, make);
        first..first + count
    }

    /// Adds an item that no look-up will find.
    pub fn push(&self, item: T) -> usize {
        self.settled.len() + self.items.push(item)
    }

    #[inline]
    pub fn intern_with<K>(&self, hash: u32, key: K, same: impl Fn(&K, &T) -> bool, make: impl FnOnce(K) -> T) -> usize {
        let recent = self.recent[hash as usize % RECENT_SLOTS].load(Ordering::Acquire) as usize;
        if recent != 0 && same(&key, self.get(recent - 1)) {
            return recent - 1;
        }
        self.intern_in_shard(hash, key, same, make)
    }

    #[inline(never)]
    fn intern_in_shard<K>(&self, hash: u32, key: K, same: impl Fn(&K, &T) -> bool, make: impl FnOnce(K) -> T) -> usize {
        let mut shard = self.shards[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let matches = |&(other, index): &(u32, u32)| other == hash && same(&key, self.get(index as usize));
        let entry = shard.entry(spread(hash), matches, |&(other, _)| spread(other));
        let index = entry.or_insert_with(|| (hash, self.push(make(key)) as u32)).get().1;
        self.recent[hash as usize % RECENT_SLOTS].store(index + 1, Ordering::Release);
        index as usize
    }

    #[inline]
    pub fn intern(&self, item: T) -> usize
    where
        T: Hash + Eq,
    {
        self.intern_with(hash_of(&item), item, T::eq, |item| item)
    }
}

impl<T: Hash + Eq + Clone> Interner<Box<[T]>> {
    #[inline]
    pub fn intern_slice(&self, items: &[T]) -> usize {
        self.intern_with(hash_of(items), items, |key, item| **key == **item, Box::from)
    }
}
