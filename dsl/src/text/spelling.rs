//! Guesses which name was meant.

/// A longer name gets no guess, which takes time in the square of its length.
const LONGEST_GUESSED: usize = 64;

/// The candidate that a name is most likely a misspelling of, if any is close.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let slips = (name.len() + 1) / 3;
    let distance = |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
    let may_be_close =
        |candidate: &&str| name.len() <= LONGEST_GUESSED && name.len().abs_diff(candidate.len()) <= slips;
    let others = candidates.into_iter().filter(may_be_close).filter(|candidate| *candidate != name);
    let close = others.filter(|candidate| distance(candidate) <= slips);
    close.min_by_key(|candidate| (distance(candidate), strsim::osa_distance(name, candidate), *candidate))
}
