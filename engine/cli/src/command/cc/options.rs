//! Reads the options of a command line by the table in `options.toml`, and says which programs each is for.

use crate::Error;
use rulec_codegen::{Toolchain, wildcard};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("options.toml")).expect("the table of options is well formed"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    with_value: String,
    long: BTreeMap<String, String>,
    long_prefixes: BTreeMap<String, String>,
    group: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Group {
    to: Vec<Recipient>,
    refusal: Option<String>,
    options: String,
    switches: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recipient {
    Rulec,
    Clang,
    Assembler,
    /// The assembler, but not for what rulec wrote.
    UsersAssembly,
    Linker,
    /// clang, where it links a library of its own.
    Runtime,
    QuestionForCc,
    QuestionForClang,
}

/// An option in its short spelling.
pub struct Parsed {
    pub name: String,
    /// The next argument, if the option takes it.
    pub value: Option<String>,
    pub recipients: &'static [Recipient],
}

/// Whether the argument after this one is its value.
pub fn takes_value(argument: &str) -> bool {
    let short = TABLE.long.get(argument);
    short.is_some_and(|short| short.ends_with('=')) || is_separate(short.map_or(argument, String::as_str))
}

fn is_separate(option: &str) -> bool {
    TABLE.with_value.split_whitespace().any(|own| own == option)
}

/// `value` is the next argument, if this one [takes it](takes_value).
pub fn parse(argument: &str, value: Option<String>, toolchain: &Toolchain) -> Result<Parsed, Error> {
    let (name, value) = shorten(argument, value);
    let is_among = |patterns: &Vec<String>| patterns.iter().any(|pattern| wildcard::matches(pattern, &name));
    let recipients = match group_of(&name) {
        Some(Group { refusal: Some(reason), .. }) => {
            return Err(Error::new(format!("`{argument}` is not supported: {reason}")));
        }
        Some(group) => &group.to[..],
        None if is_among(&toolchain.ignored_options) => &[],
        None if name.starts_with("-m") && toolchain.machine_options.as_ref().is_none_or(is_among) => {
            &[Recipient::Clang, Recipient::UsersAssembly]
        }
        None if name.starts_with("-m") => {
            return Err(Error::new(format!("`{argument}` is not supported for this target")));
        }
        None => return Err(Error::new(format!("`{argument}` is not supported"))),
    };
    Ok(Parsed { name, value, recipients })
}

fn shorten(argument: &str, value: Option<String>) -> (String, Option<String>) {
    let (long, joined) = argument.split_once('=').map_or((argument, None), |(long, joined)| (long, Some(joined)));
    if let Some(short) = TABLE.long.get(long) {
        let value = joined.map(str::to_owned).or(value);
        return if is_separate(short) {
            (short.clone(), value)
        } else {
            (short.clone() + &value.unwrap_or_default(), None)
        };
    }
    // Of two prefixes that fit, the longer is the later.
    let mut prefixes = TABLE.long_prefixes.iter().rev();
    let short = prefixes.find_map(|(long, short)| Some(short.clone() + argument.strip_prefix(long)?));
    (short.filter(|_| group_of(argument).is_none()).unwrap_or_else(|| argument.to_owned()), value)
}

/// The group with the longest entry that fits.
fn group_of(option: &str) -> Option<&'static Group> {
    let switch = option.strip_prefix("-fno-").or(option.strip_prefix("-f"));
    let longest = |list: &str, text: &str| {
        let fitting = list.split_whitespace().filter(|pattern| wildcard::matches(pattern, text));
        // What was taken off a switch counts too.
        fitting.map(|pattern| pattern.replace('*', "").len() + option.len() - text.len()).max()
    };
    let fit =
        |group: &Group| longest(&group.options, option).max(switch.and_then(|name| longest(&group.switches, name)));
    TABLE.group.iter().filter_map(|group| Some((fit(group)?, group))).max_by_key(|(length, _)| *length).map(|fit| fit.1)
}
