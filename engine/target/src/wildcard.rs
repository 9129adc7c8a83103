//! Patterns in which `*` stands for any text.

pub fn matches(pattern: &str, text: &str) -> bool {
    // Most texts differ at once, and that is far quicker to see than where the stars are.
    if pattern.bytes().zip(text.bytes()).take_while(|(own, _)| *own != b'*').any(|(own, other)| own != other) {
        return false;
    }
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |text, part| Some(text.split_once(part)?.1))).is_some()
}
