//! The files of one target, built in or in a folder, and the chain of targets that it extends.

use crate::built_in::shown_path;
use crate::folders::{RULES, files_below, is_target};
use crate::{Error, TextFile};
use rulec_codegen::{Description, DescriptionError};
use rulec_targets::Builtin;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub const DESCRIPTION: &str = "target.toml";

#[derive(Clone)]
pub struct Layer {
    pub description: TextFile,
    pub rules: Vec<(String, Cow<'static, str>)>,
    /// `None` for a built-in target.
    pub folder: Option<PathBuf>,
}

pub fn choices() -> String {
    let names: Vec<_> = rulec_targets::all().iter().map(|builtin| builtin.name).collect();
    format!("a built-in target ({}), or a folder with a `{DESCRIPTION}`", names.join(", "))
}

/// The built-in target that a choice names. A folder of the same name must be written as a path.
pub fn builtin(choice: &Path) -> Option<Builtin> {
    rulec_targets::named(choice.to_str()?)
}

impl Layer {
    /// The built-in target of a name, or else the folder at that path from `origin`.
    pub fn find(choice: &Path, origin: &Path) -> Result<Option<Layer>, Error> {
        match builtin(choice) {
            Some(builtin) => Ok(Some(Layer::builtin(&builtin))),
            None => Some(origin.join(choice)).filter(|folder| folder.is_dir()).map(Layer::read).transpose(),
        }
    }

    pub fn builtin(builtin: &Builtin) -> Layer {
        let shown = |path| shown_path(builtin.name, path);
        Layer {
            description: TextFile::new(shown(DESCRIPTION), builtin.description),
            rules: builtin.rules.iter().map(|&(path, text)| (shown(path), text.into())).collect(),
            folder: None,
        }
    }

    fn read(folder: PathBuf) -> Result<Layer, Error> {
        let description = TextFile::read(folder.join(DESCRIPTION))?;
        // A folder within may be another target.
        let files = files_below(&folder, &[RULES], |inner| !is_target(inner))?.into_iter();
        let rules = files.map(|path| TextFile::read(path).map(|file| (file.name, Cow::Owned(file.text))));
        let mut rules = rules.collect::<Result<Vec<_>, _>>()?;
        // This is the order of a built-in target, so that a copy of one behaves alike.
        rules.sort();
        Ok(Layer { description, rules, folder: Some(folder) })
    }

    /// This target after all that it extends. A built-in one extends none.
    pub fn chain(self) -> Result<Vec<Layer>, Error> {
        let (mut chain, mut seen) = (vec![self], Vec::new());
        while let Layer { description: file, folder: Some(folder), .. } = &chain[0] {
            let base = Description::base_of(&file.text).map_err(|error| blame(&chain[..1], error))?;
            let Some((base, span)) = base else { break };
            let refusal = |message| Error::at(message, [file.excerpt(span.clone())]);
            let Some(next) = Layer::find(base.as_ref(), folder)? else {
                return Err(
                    refusal(format!("there is no target `{base}`")).help(format!("`extends` takes {}", choices()))
                );
            };
            seen.push(folder.canonicalize().ok());
            if next.folder.as_ref().is_some_and(|folder| seen.contains(&folder.canonicalize().ok())) {
                let names: Vec<_> = chain.iter().rev().map(|layer| layer.description.name.as_str()).collect();
                return Err(refusal("a target cannot extend itself".into())
                    .help(format!("the way here is {}", names.join(" -> "))));
            }
            chain.insert(0, next);
        }
        Ok(chain)
    }
}

pub fn texts(chain: &[Layer]) -> Vec<&str> {
    chain.iter().map(|layer| layer.description.text.as_str()).collect()
}

pub fn blame(chain: &[Layer], error: DescriptionError) -> Error {
    let place = error.locate(&texts(chain)).map(|(index, span)| (&chain[index].description, span));
    Error::at(error.message, place.map(|(file, span)| file.excerpt(span)))
}
