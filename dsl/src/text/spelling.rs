//! Guesses which name was meant.

/// The candidate that a name is most likely a misspelling of, if any is close.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let distance = |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
    let close =
        candidates.into_iter().filter(|candidate| *candidate != name && distance(candidate) <= (name.len() + 1) / 3);
    close.min_by_key(|candidate| (distance(candidate), strsim::osa_distance(name, candidate), *candidate))
}
