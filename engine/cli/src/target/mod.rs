//! Finds a target's files, among the built-in ones or in a folder, and loads them with the user's rules.

pub mod layer;

use crate::built_in::{self, GENERAL, MIDEND, general_sources};
use crate::rule_book::{RuleBook, mistakes, without};
use crate::verification::Gate;
use crate::{Error, TextFile, peephole};
use layer::Layer;
use rayon::prelude::*;
use rulec_codegen::{Description, Target, TargetError};
use rulec_dsl::{Library, Source, Span};
use rulec_targets::Builtin;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The triple of the machine that this program was built for.
const HOST: &str = env!("RULEC_HOST");

/// A target whose rules have not been read yet.
pub struct Folder {
    pub description: Description,
    /// Its files, after those of the targets that it extends.
    pub chain: Vec<Layer>,
    disabled: Vec<String>,
    cache: Option<PathBuf>,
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
    /// Leave out a rule, or a whole family; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub disable_rule: Vec<String>,
}

/// A target, and the files that its spans point into.
pub struct Loaded {
    pub target: Target,
    pub sources: Vec<Source>,
}

impl Folder {
    /// The target that the user chose, which must serve the module's triple, or else the built-in one that does.
    pub fn find(choice: Option<&Path>, triple: Option<&str>) -> Result<Folder, Error> {
        let help = || format!("`--target` takes {}", layer::choices());
        let Some(choice) = choice else {
            let triple = triple.ok_or_else(|| Error::new("the module has no `target triple`").help(help()))?;
            let builtins = rulec_targets::all();
            let mut folders = builtins.iter().map(|builtin| Folder::new(vec![Layer::builtin(builtin)]));
            let found = folders.find(|folder| folder.as_ref().map_or(true, |own| own.description.serves(triple)));
            let refusal = || Error::new(format!("no built-in target serves the triple `{triple}`")).help(help());
            return found.ok_or_else(refusal)?;
        };
        let Some(layer) = Layer::find(choice, Path::new(""))? else {
            return Err(Error::new(format!("there is no target `{}`", choice.display())).help(help()));
        };
        let folder = Folder::new(layer.chain()?)?;
        let Description { name, triples, .. } = &folder.description;
        if let Some(triple) = triple.filter(|triple| !folder.description.serves(triple)) {
            let error = Error::new(format!("the module is for the triple `{triple}`, which `{name}` does not serve"));
            return Err(error.help(format!("`{name}` serves {}", triples.join(", "))));
        }
        Ok(folder)
    }

    /// The built-in target for the machine that this program runs on.
    pub fn native() -> Result<Folder, Error> {
        let error = || Error::new(format!("no built-in target serves this machine, which is `{HOST}`"));
        Folder::find(None, Some(HOST)).map_err(|_| error().help(format!("`--target` takes {}", layer::choices())))
    }

    /// The words before the path of a program of the target that run it. There are none on a machine that it serves.
    pub fn runner(&self) -> Result<Vec<String>, Error> {
        match &self.description.toolchain.run[..] {
            _ if self.description.serves(HOST) => Ok(Vec::new()),
            [] => Err(Error::new("the target's description has no `run` in its `[toolchain]`")),
            words => Ok(words.to_vec()),
        }
    }

    pub fn new(chain: Vec<Layer>) -> Result<Folder, Error> {
        let description = Description::layered(&layer::texts(&chain)).map_err(|error| layer::blame(&chain, error))?;
        description.lineage.iter().try_for_each(|name| check_name(name))?;
        Ok(Folder { description, chain, disabled: Vec::new(), cache: None })
    }

    /// Chooses the features: those of the module if there is one, changed as the user asks.
    pub fn vary(mut self, variant: &Variant, module: Option<&rulec_ir::Module>) -> Result<Folder, Error> {
        self.disabled.clone_from(&variant.disable_rule);
        let description = &mut self.description;
        if let Some(module) = module {
            description.follow(module);
        }
        description.granted.clone_from(&variant.assume);
        let mut requests = variant.features.iter().map(|request| request.trim()).filter(|request| !request.is_empty());
        if let Some(unknown) = requests.find(|request| !description.request(request)) {
            let name = unknown.trim_start_matches(['+', '-']);
            let known: Vec<_> = description.features().iter().map(|feature| feature.name.clone()).collect();
            return Err(Error::new(format!("`{}` has no feature `{name}`", description.name)).help(choices(&known)));
        }
        Ok(self)
    }

    pub fn cached_in(self, cache: Option<&Path>) -> Folder {
        Folder { cache: cache.map(Path::to_owned), ..self }
    }

    /// The descriptions and rule files that are not built in.
    pub fn files_on_disk(&self) -> Vec<TextFile> {
        let layers = self.chain.iter().filter(|layer| layer.folder.is_some());
        let rules = layers.clone().flat_map(|layer| &layer.rules).map(|(path, text)| TextFile::new(path, text.clone()));
        layers.map(|layer| layer.description.clone()).chain(rules).collect()
    }

    /// A warning for each name in the descriptions that refers to nothing.
    pub fn unknown_names(&self, library: &Library) -> Result<Vec<Error>, Error> {
        let blame = |error| layer::blame(&self.chain, error);
        let found =
            rulec_codegen::unknown_names(&layer::texts(&self.chain), library, rulec_rules::LIBRARY).map_err(blame)?;
        Ok(found.into_iter().map(|error| blame(error).warning()).collect())
    }

    /// The general rule files, and then the target's.
    pub fn take_sources(&mut self) -> Vec<Source> {
        let own = self.chain.iter_mut().zip(&self.description.lineage).flat_map(|(layer, name)| {
            std::mem::take(&mut layer.rules).into_iter().map(|(path, text)| source(name, path, text))
        });
        general_sources().chain(own).collect()
    }

    pub fn load(mut self, user_rules: &[TextFile]) -> Result<Loaded, Error> {
        let sources = self.take_sources().into_iter().chain(user_rules.iter().map(TextFile::source)).collect();
        self.load_sources(sources)
    }

    /// Loads the target for the module that it was [varied](Folder::vary) for, and once more for each further set of
    /// features that a function has.
    pub fn load_for(
        self,
        module: &rulec_ir::Module,
        variant: &Variant,
        user_rules: &[TextFile],
    ) -> Result<Loaded, Error> {
        let mut folders = Vec::new();
        for set in self.description.other_feature_sets(module) {
            let mut folder = Folder::new(self.chain.clone())?.cached_in(self.cache.as_deref());
            folder.description.processor.clone_from(&self.description.processor);
            folder = folder.vary(variant, Some(module))?;
            folder.description.enable(set);
            folders.push(folder);
        }
        let mut loaded = self.load(user_rules)?;
        let variants = folders.into_iter().map(|folder| Ok(folder.load(user_rules)?.target));
        loaded.target.variants = variants.collect::<Result<_, Error>>()?;
        Ok(loaded)
    }

    pub fn load_sources(self, sources: Vec<Source>) -> Result<Loaded, Error> {
        match Target::new(self.description, &sources, rulec_rules::LIBRARY, built_in::libraries(self.cache.as_deref()))
        {
            Ok(target) => Loaded { target, sources }.without(&self.disabled),
            Err(TargetError::Rules(found)) => Err(mistakes(&sources, found)),
            Err(TargetError::Description(error)) => Err(layer::blame(&self.chain, error)),
            Err(ref error @ TargetError::Assumption { ref known, .. }) => {
                Err(Error::new(error.to_string()).help(choices(known)))
            }
            Err(error) => Err(Error::new(error.to_string())),
        }
    }
}

impl Loaded {
    pub fn library(&self) -> &Library {
        &self.target.rules.library
    }

    pub fn book(&self) -> RuleBook<'_> {
        RuleBook { library: self.library(), sources: &self.sources }
    }

    pub fn source(&self, span: Span) -> &Source {
        &self.sources[span.source as usize]
    }

    /// The rules as the target and each of its variants see them.
    pub fn books(&self) -> impl Iterator<Item = RuleBook<'_>> {
        self.targets().map(|target| RuleBook { library: &target.rules.library, sources: &self.sources })
    }

    fn targets(&self) -> impl Iterator<Item = &Target> {
        [&self.target].into_iter().chain(&self.target.variants)
    }

    /// Changes the target and each of its variants.
    pub fn configure(&mut self, change: impl Fn(&mut Target)) {
        change(&mut self.target);
        self.target.variants.iter_mut().for_each(change);
    }

    /// Starts to log what [`Loaded::prove`] needs.
    pub fn watch(&mut self, gate: Gate) {
        gate.watch(&mut self.target.rules, &self.sources);
        for variant in &mut self.target.variants {
            gate.watch(&mut variant.rules, &self.sources);
        }
    }

    /// Fails unless the rules that have fired are right.
    pub fn prove(&self, gate: Gate) -> Result<(), Error> {
        let library = |builtin: &Builtin| {
            Ok(Folder::new(vec![Layer::builtin(builtin)])?.cached_in(gate.cache).load(&[])?.target.rules.library)
        };
        let built_in = || rulec_targets::all().par_iter().map(library).collect();
        self.targets().try_for_each(|target| gate.check(&target.rules, &self.sources, built_in))
    }

    /// A name may also be that of a rule which only the `peephole` pass has.
    fn without(mut self, names: &[String]) -> Result<Loaded, Error> {
        let unknown = |name: &String| self.book().named(name).err().filter(|_| !peephole::has_own_rule(name));
        if let Some(error) = names.iter().find_map(unknown) {
            return Err(error);
        }
        self.target.rules = without(self.target.rules, names);
        Ok(self)
    }
}

/// A target's name is the namespace of its rules.
pub fn check_name(name: &str) -> Result<(), Error> {
    if [GENERAL, MIDEND].contains(&name) {
        return Err(Error::new(format!("a target cannot be named `{name}`, which is a namespace of built-in rules")));
    }
    Ok(())
}

fn source(namespace: &str, path: String, text: Cow<'static, str>) -> Source {
    Source { path, namespace: namespace.to_owned(), text }
}

fn choices(names: &[String]) -> String {
    if names.is_empty() { "there are none".to_owned() } else { format!("choose from {}", names.join(", ")) }
}
