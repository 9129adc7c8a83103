//! Finds the names in a description that refer to nothing. They only make an entry idle, so a target loads with them.

use crate::banks::Name;
use crate::layers;
use crate::mistake::DescriptionError;
use crate::routine::RoutineKey;
use rulec_dsl::Library;
use rulec_dsl::text::nearest;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

/// The entries of a description that no other part of its reading looks up.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Mentions {
    predicate: Option<Name>,
    library: BTreeMap<Name, IgnoredAny>,
    toolchain: ToolchainMentions,
    inline_assembly: DialectMentions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolchainMentions {
    state: BTreeMap<Name, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DialectMentions {
    views: BTreeMap<u32, Name>,
    modifiers: BTreeMap<String, ModifierMentions>,
}

#[derive(Deserialize)]
struct ModifierMentions {
    view: Option<Name>,
}

/// Of descriptions of which each extends the one before it, and the rules that were loaded for them.
pub fn unknown_names(
    texts: &[&str],
    library: &Library,
    generic_library_toml: &str,
) -> Result<Vec<DescriptionError>, DescriptionError> {
    let (Mentions { predicate, library: routines, toolchain, inline_assembly }, _) =
        layers::merge(&layers::staggered(texts))?;
    let classes = || library.machine.classes.values();
    let mut found = Vec::new();
    if let Some(name) = predicate.filter(|_| library.predicate_class().is_none()) {
        found.push(DescriptionError::at(&name, format!("the rules define no `{name}`, so nothing is predicated")));
    }
    let generic: BTreeMap<String, IgnoredAny> = toml::from_str(generic_library_toml)?;
    let routed = generic.keys().filter_map(|key| Some(RoutineKey::parse(key)?.operation));
    let known: Vec<_> = routed.chain(library.operations.values().map(|operation| operation.name.as_str())).collect();
    for key in routines.keys() {
        let message = match RoutineKey::parse(key.get_ref()).map(|key| key.operation) {
            None => format!("`{key}` is not an operation followed by types, so it is never used"),
            // A name that resembles none may be that of any intrinsic.
            Some(name)
                if !known.contains(&name)
                    && let Some(near) = nearest(name, known.iter().copied()) =>
            {
                format!("there is no operation `{name}`; did you mean `{near}`?")
            }
            Some(_) => continue,
        };
        found.push(DescriptionError::at(key, message));
    }
    let is_state = |name: &Name| classes().any(|class| class.bank.is_none() && class.name == *name.get_ref());
    for name in toolchain.state.keys().filter(|name| !is_state(name)) {
        found.push(DescriptionError::at(name, format!("no `[[state]]` is named `{name}`")));
    }
    let is_view = |name: &Name| classes().flat_map(|class| &class.views).any(|(view, _)| view == name.get_ref());
    let of_modifiers = inline_assembly.modifiers.values().filter_map(|modifier| modifier.view.as_ref());
    for name in inline_assembly.views.values().chain(of_modifiers).filter(|name| !is_view(name)) {
        found.push(DescriptionError::at(name, format!("no class has a view `{name}`")));
    }
    Ok(found)
}
