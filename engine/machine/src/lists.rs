//! Many short lists in one vector.

use std::ops::Range;

pub struct Lists<T> {
    /// Those after the last list belong to the next one that is pushed.
    pub items: Vec<T>,
    ends: Vec<u32>,
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Lists<T> {
        let mut ends = Vec::with_capacity(lists + 1);
        ends.push(0);
        Lists { items: Vec::with_capacity(items), ends }
    }

    /// Deals items out to the lists that they name, and keeps their order within each.
    pub fn dealt(lists: usize, items: &[(u32, T)]) -> Lists<T>
    where
        T: Copy,
    {
        let mut ends = vec![0; lists + 2];
        items.iter().for_each(|&(list, _)| ends[list as usize + 2] += 1);
        (2..ends.len()).for_each(|list| ends[list] += ends[list - 1]);
        let mut dealt: Vec<T> = items.iter().map(|&(_, item)| item).collect();
        for &(list, item) in items {
            let end = &mut ends[list as usize + 1];
            dealt[*end as usize] = item;
            *end += 1;
        }
        ends.pop();
        Lists { items: dealt, ends }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }

    /// Where a list lies among the items.
    pub fn range(&self, list: usize) -> Range<usize> {
        self.ends[list] as usize..self.ends[list + 1] as usize
    }

    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }

    pub fn get_mut(&mut self, list: usize) -> &mut [T] {
        let range = self.range(list);
        &mut self.items[range]
    }
}
