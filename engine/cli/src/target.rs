//! Finds a target's files, among the built-in ones or in a folder, and loads them with the user's rules.

use crate::error::Excerpt;
use crate::{Error, TextFile};
use rulec_codegen::{Description, Target, TargetError};
use rulec_dsl::{Source, Span};
use rulec_targets::Builtin;
use std::borrow::Cow;
use std::path::Path;
use walkdir::WalkDir;

const DESCRIPTION: &str = "target.toml";

/// A target whose rules have not been read yet.
pub struct Folder {
    pub description: Description,
    rules: Vec<(String, Cow<'static, str>)>,
}

/// What the user asks of a target's optional parts.
#[derive(Clone, Default, clap::Args)]
pub struct Variant {
    /// Turn features of the target on or off, as in +one,-other [default: from the module's target-features]
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    pub features: Vec<String>,
    /// Allow the rules that need a named assumption; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub assume: Vec<String>,
}

/// A target, and the files that its spans point into.
pub struct Loaded {
    pub target: Target,
    pub sources: Vec<Source>,
}

impl Folder {
    /// The target that the user chose, which must serve the module's triple, or else the built-in one that does.
    pub fn find(choice: Option<&Path>, triple: Option<&str>) -> Result<Folder, Error> {
        let builtins = rulec_targets::all();
        let names: Vec<_> = builtins.iter().map(|builtin| builtin.name).collect();
        let help =
            format!("`--target` takes a built-in target ({}), or a folder with a `{DESCRIPTION}`", names.join(", "));
        let Some(choice) = choice else {
            let triple = triple.ok_or_else(|| Error::new("the module has no `target triple`").help(&help))?;
            let folders: Vec<_> = builtins.iter().map(Folder::builtin).collect::<Result<_, _>>()?;
            let found = folders.into_iter().find(|folder| folder.description.serves(triple));
            return found
                .ok_or_else(|| Error::new(format!("no built-in target serves the triple `{triple}`")).help(help));
        };
        let folder = match builtins.iter().find(|builtin| choice.as_os_str() == builtin.name) {
            Some(builtin) => Folder::builtin(builtin)?,
            None if choice.is_dir() => Folder::read(choice)?,
            None => return Err(Error::new(format!("there is no target `{}`", choice.display())).help(help)),
        };
        let Description { name, triples, .. } = &folder.description;
        if let Some(triple) = triple.filter(|triple| !folder.description.serves(triple)) {
            let error = Error::new(format!("the module is for the triple `{triple}`, which `{name}` does not serve"));
            return Err(error.help(format!("`{name}` serves {}", triples.join(", "))));
        }
        Ok(folder)
    }

    fn builtin(builtin: &Builtin) -> Result<Folder, Error> {
        let shown = |path| format!("targets/{}/{path}", builtin.name);
        Ok(Folder {
            description: describe(&shown(DESCRIPTION), builtin.description)?,
            rules: builtin.rules.iter().map(|&(path, text)| (shown(path), text.into())).collect(),
        })
    }

    fn read(folder: &Path) -> Result<Folder, Error> {
        let file = TextFile::read(folder.join(DESCRIPTION))?;
        let description = describe(&file.name, &file.text)?;
        let mut rules = Vec::new();
        // Editors keep their lock files and backups under hidden names.
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_visible) {
            let entry = entry.map_err(|error| Error::new(format!("cannot read the target: {error}")))?;
            if entry.file_type().is_file() && entry.path().extension().is_some_and(|extension| extension == "rules") {
                let file = TextFile::read(entry.path())?;
                rules.push((file.name, Cow::Owned(file.text)));
            }
        }
        // This is the order of a built-in target, so that a copy of one behaves alike.
        rules.sort();
        Ok(Folder { description, rules })
    }

    /// Chooses the features: those of the module if there is one, changed as the user asks.
    pub fn vary(mut self, variant: &Variant, module: Option<&rulec_ir::Module>) -> Result<Folder, Error> {
        let description = &mut self.description;
        module.into_iter().for_each(|module| description.follow(module));
        description.granted.clone_from(&variant.assume);
        let mut requests = variant.features.iter().map(|request| request.trim()).filter(|request| !request.is_empty());
        if let Some(unknown) = requests.find(|request| !description.request(request)) {
            let name = unknown.trim_start_matches(['+', '-']);
            let known: Vec<_> = description.features().iter().map(|feature| feature.name.clone()).collect();
            return Err(Error::new(format!("`{}` has no feature `{name}`", description.name)).help(choices(&known)));
        }
        Ok(self)
    }

    pub fn load(self, user_rules: &[TextFile]) -> Result<Loaded, Error> {
        let source = |namespace: &str, path, text| Source { path, namespace: namespace.to_owned(), text };
        let core = rulec_rules::files().map(|(path, text)| source("core", format!("rules/{path}"), text.into()));
        let own = self.rules.into_iter().map(|(path, text)| source(&self.description.name, path, text));
        let user = user_rules.iter().map(|file| source(&file.name, file.name.clone(), file.text.clone().into()));
        let sources: Vec<_> = core.chain(own).chain(user).collect();
        match Target::new(self.description, &sources, rulec_rules::LIBRARY) {
            Ok(target) => Ok(Loaded { target, sources }),
            Err(TargetError::Rules(found)) => {
                Err(Error::all(found.into_iter().map(|each| Error::at(each.message, excerpt(&sources, each.span)))))
            }
            Err(ref error @ TargetError::Assumption { ref known, .. }) => {
                Err(Error::new(error.to_string()).help(choices(known)))
            }
            Err(error) => Err(Error::new(error.to_string())),
        }
    }
}

fn choices(names: &[String]) -> String {
    if names.is_empty() { "there are none".to_owned() } else { format!("choose from {}", names.join(", ")) }
}

pub fn excerpt(sources: &[Source], span: Span) -> Option<Excerpt> {
    let source = sources.get(span.source as usize)?;
    Some(Excerpt::new(&source.path, &source.text, span.start as usize..span.end as usize))
}

fn describe(path: &str, text: &str) -> Result<Description, Error> {
    Description::parse(text)
        .map_err(|error| Error::at(error.message, error.span.map(|span| Excerpt::new(path, text, span))))
}
