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

    /// Turns lists of numbers inside out. `lengths` tells how often each number occurs, and the result has a list for
    /// each: the items that stand for the lists that it is in.
    pub fn transposed(source: &Lists<u32>, lengths: impl Iterator<Item = u32>, item: impl Fn(usize) -> T) -> Lists<T>
    where
        T: Copy,
    {
        let starts = lengths.scan(0, |total, length| Some(std::mem::replace(total, *total + length)));
        let (mut ends, mut items): (Vec<u32>, _) =
            ([0].into_iter().chain(starts).collect(), vec![item(0); source.items.len()]);
        for list in 0..source.ends.len() - 1 {
            for &number in source.get(list) {
                let end = &mut ends[number as usize + 1];
                items[*end as usize] = item(list);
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
