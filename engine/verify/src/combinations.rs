//! Every way to make several choices at once.

/// Enums and variants multiply, so past this many combinations they are not gone through.
pub const MAX_COMBINATIONS: usize = 4096;

/// Every way to take one item from each list, unless those are too many.
pub fn combinations<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Option<Vec<Vec<T>>> {
    lists.into_iter().try_fold(vec![Vec::new()], |rows, list| {
        let longer = |row: Vec<T>| list.iter().map(move |last| [&row[..], std::slice::from_ref(last)].concat());
        (rows.len() * list.len() <= MAX_COMBINATIONS).then(|| rows.into_iter().flat_map(longer).collect())
    })
}
