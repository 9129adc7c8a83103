//! Lays the description of a target over that of the target that it extends.
//!
//! Spans count bytes as if the files stood one after another, so an error in the merged tables still finds its file.

use crate::changes::Changes;
use crate::mistake::{DescriptionError, require};
use serde::Deserialize;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// The version of the file's format that this program reads.
const FORMAT: u32 = 1;

/// Read alone and first, so that a file of another format is not blamed for its keys.
#[derive(Deserialize)]
struct Version {
    format: Spanned<u32>,
}

#[derive(Deserialize)]
struct Heading {
    name: Spanned<String>,
    extends: Option<Spanned<String>>,
}

/// What a description says that it extends, and where.
pub fn base_of(text: &str) -> Result<Option<Spanned<String>>, DescriptionError> {
    Ok(heading(&DeTable::parse(text)?)?.extends)
}

/// Reads some of the keys at the top of a file.
fn read<'t, T: Deserialize<'t>>(file: &Spanned<DeTable<'t>>, keys: &[&str]) -> Result<T, DescriptionError> {
    let chosen = file.get_ref().iter().filter(|(key, _)| keys.contains(&key.get_ref().as_ref()));
    let chosen = chosen.map(|(key, value)| (key.clone(), value.clone())).collect();
    Ok(T::deserialize(Deserializer::from(Spanned::new(file.span(), chosen)))?)
}

fn heading(file: &Spanned<DeTable>) -> Result<Heading, DescriptionError> {
    let Version { format } = read(file, &["format"])?;
    require(*format.get_ref() == FORMAT, &format, &format!("this version of rulec reads only `format = {FORMAT}`"))?;
    let heading: Heading = read(file, &["name", "extends"])?;
    require(!heading.name.get_ref().is_empty(), &heading.name, "a target's name cannot be empty")?;
    Ok(heading)
}

impl DescriptionError {
    /// The index of the file that holds the mistake, and its place there.
    pub fn locate(&self, texts: &[&str]) -> Option<(usize, Range<usize>)> {
        let mut span = self.span.clone()?;
        for (index, text) in texts.iter().enumerate() {
            if span.start <= text.len() {
                return Some((index, span));
            }
            span = span.start - text.len() - 1..span.end - text.len() - 1;
        }
        None
    }
}

/// Each text after as many spaces as the earlier ones have bytes.
pub(crate) fn staggered(texts: &[&str]) -> Vec<String> {
    let shift = |start: &mut usize, text: &&str| {
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let spaces = " ".repeat(*start + text.len() - body.len());
        *start += text.len() + 1;
        Some(spaces + body)
    };
    texts.iter().scan(0, shift).collect()
}

/// Merges files, of which the first is the base, and gives the changes that each asks for.
pub(crate) fn merge<'t, T: Deserialize<'t>>(texts: &'t [String]) -> Result<(T, Vec<Changes>), DescriptionError> {
    let (mut merged, mut all) = (Spanned::new(0..0, DeTable::new()), Vec::new());
    for text in texts {
        let start = text.len() - text.trim_start_matches(' ').len();
        let file = Spanned::new(start..start, DeTable::parse(text)?.into_inner());
        let name = heading(&file)?.name.into_inner();
        let mut changes: Changes = read(&file, &Changes::KEYS)?;
        changes.name = name;
        let mut file = file.into_inner();
        Changes::KEYS.into_iter().chain(["extends"]).for_each(|key| _ = file.remove(key));
        overlay(merged.get_mut(), file);
        for (ty, names) in &changes.add_registers {
            let bank = entry(merged.get_mut().get_mut("bank"), "type", ty.get_ref());
            add_registers(bank.ok_or_else(|| DescriptionError::at(ty, "no bank has this `type`"))?, names);
        }
        all.push(changes);
    }
    Ok((T::deserialize(Deserializer::from(merged))?, all))
}

type Value<'t> = Spanned<DeValue<'t>>;

/// The table of an array in which a key has some text.
fn entry<'a, 't>(array: Option<&'a mut Value<'t>>, key: &str, text: &str) -> Option<&'a mut DeTable<'t>> {
    let DeValue::Array(entries) = array?.get_mut() else { return None };
    entries.iter_mut().find_map(|each| match each.get_mut() {
        DeValue::Table(table) if table.get(key).and_then(|own| own.get_ref().as_str()) == Some(text) => Some(table),
        _ => None,
    })
}

/// The key that tells a table from the others of its array, and its text.
fn identity(value: &Value) -> Option<(&'static str, String)> {
    ["name", "type"].into_iter().find_map(|key| Some((key, value.get_ref().get(key)?.get_ref().as_str()?.to_owned())))
}

/// Tables merge by key, and arrays of tables by `name` or `type`. Any other value is replaced.
fn overlay<'t>(base: &mut DeTable<'t>, layer: DeTable<'t>) {
    for (key, value) in layer {
        let Some(old) = base.get_mut(key.get_ref().as_ref()) else {
            base.insert(key, value);
            continue;
        };
        let span = value.span();
        match (old.get_mut(), value.into_inner()) {
            (DeValue::Table(table), DeValue::Table(new)) => {
                overlay(table, new);
                // A mistake in the table as a whole is shown where it was last changed.
                *old = Spanned::new(span, DeValue::Table(std::mem::take(table)));
            }
            (DeValue::Array(_), DeValue::Array(new))
                if !new.is_empty() && new.iter().all(|each| identity(each).is_some()) =>
            {
                new.into_iter().for_each(|each| overlay_entry(old, each));
            }
            (_, new) => *old = Spanned::new(span, new),
        }
    }
}

fn overlay_entry<'t>(array: &mut Value<'t>, new: Value<'t>) {
    let known = identity(&new).and_then(|(key, text)| entry(Some(array), key, &text));
    if let (Some(old), Some(new)) = (known, new.get_ref().as_table()) {
        overlay(old, new.clone());
    } else if let DeValue::Array(entries) = array.get_mut() {
        entries.push(new);
    }
}

/// Adds names to the registers of a bank, and to each list of its classes that spells all of them. A shorter view stays
/// as it is, since its next entries would belong to the old registers that lack it.
fn add_registers(bank: &mut DeTable, names: &[Spanned<String>]) {
    let Some(DeValue::Array(registers)) = bank.get("registers").map(Spanned::get_ref) else { return };
    let count = registers.len();
    let extend = |list: Option<&mut Value>| {
        if let Some(DeValue::Array(list)) = list.map(Spanned::get_mut)
            && list.len() == count
        {
            for name in names {
                list.push(Spanned::new(name.span(), DeValue::String(name.get_ref().clone().into())));
            }
        }
    };
    extend(bank.get_mut("registers"));
    let Some(DeValue::Array(classes)) = bank.get_mut("class").map(Spanned::get_mut) else { return };
    for class in classes.iter_mut() {
        let DeValue::Table(class) = class.get_mut() else { continue };
        extend(class.get_mut("names"));
        if let Some(DeValue::Table(views)) = class.get_mut("views").map(Spanned::get_mut) {
            views.iter_mut().for_each(|(_, view)| extend(Some(view)));
        }
    }
}
