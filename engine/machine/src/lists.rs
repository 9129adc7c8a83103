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
        Lists::dealt_from(lists, items.iter().copied())
    }

    pub fn dealt_from(lists: usize, items: impl Iterator<Item = (u32, T)> + Clone) -> Lists<T>
    where
        T: Copy,
    {
        let (mut ends, mut total) = (vec![0; lists + 2], 0);
        items.clone().for_each(|(list, _)| ends[list as usize + 2] += 1);
        for end in &mut ends {
            total += *end;
            *end = total;
        }
        let mut dealt = items.clone().next().map_or(Vec::new(), |(_, any)| vec![any; total as usize]);
        for (list, item) in items {
            let end = &mut ends[list as usize + 1];
            dealt[*end as usize] = item;
            *end += 1;
        }
        ends.pop();
        Lists { items: dealt, ends }
    }

    /// Puts lists of known lengths together from parts, each of which names its list.
    pub fn joined(
        lengths: impl Iterator<Item = u32>,
        blank: T,
        parts: impl Iterator<Item = (u32, impl Iterator<Item = T>)>,
    ) -> Lists<T>
    where
        T: Copy,
    {
        let mut total = 0;
        let starts = lengths.map(|length| {
            total += length;
            total - length
        });
        let mut ends: Vec<u32> = [0].into_iter().chain(starts).collect();
        let mut items = vec![blank; total as usize];
        for (list, part) in parts {
            let end = &mut ends[list as usize + 1];
            for item in part {
                items[*end as usize] = item;
                *end += 1;
            }
        }
        Lists { items, ends }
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
