//! Finds the files that a command line of gcc's reads and writes, so that none is lost.

use super::Driver;
use super::input::Input;
use super::invocation::{Invocation, Stage};
use crate::Error;
use crate::command::overwriting::{Inputs, keep_apart};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

const READ_BY_CLANG: [&str; 3] = ["-include-pch", "-include", "-imacros"];
const WRITTEN_BY_CLANG: [&str; 5] = ["-MF", "-MJ", "--serialize-diagnostics", "-Wp,-MD,", "-Wp,-MMD,"];
const READ_BY_LINKER: [&str; 5] = ["-T", "--script", "--version-script", "--dynamic-list", "--retain-symbols-file"];
const WRITTEN_BY_LINKER: [&str; 5] = ["-Map", "--Map", "--dependency-file", "-o", "--output"];
const WRITTEN_BY_ASSEMBLER: [&str; 2] = ["--MD", "-o"];
const STANDARD_OUTPUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
/// With one of these, `-l` may pass over a shared library.
const FOR_ARCHIVES: [&str; 3] = ["-static", "-static-pie", "-Bstatic"];

impl Driver<'_> {
    /// Fails if any step would write over an input of any, or a side output over a main one.
    pub(super) fn protect(&self, rules: Inputs) -> Result<(), Error> {
        let invocation = &self.invocation;
        let main: Vec<PathBuf> = match invocation.stage {
            Stage::Assembly | Stage::Object => invocation.inputs.iter().map(|input| self.product(input)).collect(),
            Stage::Front | Stage::Link => vec![self.sole_output().to_owned()],
        };
        let mut side = invocation.side_outputs();
        // The sources of one program share the file that their dependencies go to.
        let implied: BTreeSet<_> =
            invocation.inputs.iter().filter_map(|input| self.implied_dependency_file(input)).collect();
        side.extend(implied);
        keep_apart(main.iter().chain(&side).map(PathBuf::as_path))?;
        let protect = |inputs: Inputs| main.iter().chain(&side).try_for_each(|output| inputs.protect_from(output));
        protect(rules.with(invocation.files_read()))?;
        // Finding the headers takes a run of clang, which an old object, program or rule for `make` need not cost.
        if main.iter().chain(&side).any(|output| may_be_header(output)) {
            protect(Inputs::default().with(invocation.inputs.iter().flat_map(|input| self.headers(input))))?;
        }
        Ok(())
    }

    /// The files that a source includes, as far as clang gets. The real run reports its errors.
    fn headers(&self, input: &Input) -> Vec<String> {
        // A pipe can be read only once.
        if !input.needs_preprocessing() || !Path::new(&input.path).is_file() {
            return Vec::new();
        }
        let options: Vec<_> = without_values(&self.invocation.front, &WRITTEN_BY_CLANG).cloned().collect();
        let mut command = self.clang(&options);
        command.args(["-x", &input.language, &input.path]);
        // After the user's `-MD`, the output would be the preprocessed text.
        command.args(["-M", "-MF", "-", "-o", "/dev/null"]).stdin(Stdio::null());
        let rule = command.output().map(|output| output.stdout).unwrap_or_default();
        prerequisites(&String::from_utf8_lossy(&rule))
    }
}

impl Invocation {
    /// All that the command line names as an input of some step, or may name by `-l`.
    fn files_read(&self) -> Vec<PathBuf> {
        let linker = self.linker_words();
        let sources = self.inputs.iter().map(|input| &input.path).chain(&self.objects).chain(&self.response_files);
        let mut files: Vec<PathBuf> = sources.map(PathBuf::from).collect();
        files.extend(values(&self.front, &READ_BY_CLANG).chain(values(&linker, &READ_BY_LINKER)).map(PathBuf::from));
        let is_static = linker.iter().any(|word| FOR_ARCHIVES.contains(word));
        for library in values(&linker, &["-l"]) {
            let names = match library.strip_prefix(':') {
                Some(name) => vec![name.to_owned()],
                None if is_static => vec![format!("lib{library}.a")],
                None => vec![format!("lib{library}.so"), format!("lib{library}.a")],
            };
            let mut found =
                values(&linker, &["-L"]).flat_map(|folder| names.iter().map(move |name| Path::new(folder).join(name)));
            files.extend(found.find(|path| path.is_file()));
        }
        files
    }

    /// What options make clang, the assembler and the linker write.
    fn side_outputs(&self) -> Vec<PathBuf> {
        let linker = self.linker_words();
        let assembler = tool_words(&self.assembler, "-Xassembler", "-Wa,");
        let listings = assembler.iter().filter_map(|word| Some(word.strip_prefix("-a")?.split_once('=')?.1));
        // Of several `-MF`, the last counts.
        let by_clang =
            WRITTEN_BY_CLANG.iter().filter_map(|option| values(&self.front, std::slice::from_ref(option)).last());
        let by_tools = values(&linker, &WRITTEN_BY_LINKER).chain(values(&assembler, &WRITTEN_BY_ASSEMBLER));
        by_clang.chain(by_tools).chain(listings).map(PathBuf::from).collect()
    }

    /// Whether an option such as `-MF -` sends one of clang's side outputs to standard output.
    pub(super) fn prints_side_output(&self) -> bool {
        values(&self.front, &WRITTEN_BY_CLANG).any(|path| STANDARD_OUTPUT.contains(&path))
    }

    fn linker_words(&self) -> Vec<&str> {
        tool_words(&self.linker, "-Xlinker", "-Wl,")
    }
}

/// The arguments of a tool, out of the options that pass on one word or a list.
fn tool_words<'a>(arguments: &'a [String], for_word: &str, for_list: &str) -> Vec<&'a str> {
    let mut words = Vec::new();
    for argument in arguments.iter().filter(|argument| *argument != for_word) {
        match argument.strip_prefix(for_list) {
            Some(list) => words.extend(list.split(',')),
            None => words.push(argument),
        }
    }
    words
}

/// The words that are neither one of some options nor its value.
pub fn without_values<'a>(words: &'a [String], options: &'a [&str]) -> impl Iterator<Item = &'a String> {
    let is_value = |position: usize| position > 0 && options.contains(&words[position - 1].as_str());
    let is_option = |word: &String| options.iter().any(|option| word.starts_with(option));
    words
        .iter()
        .enumerate()
        .filter(move |(position, word)| !is_option(word) && !is_value(*position))
        .map(|(_, word)| word)
}

/// The values of some options. Each is joined to its option, perhaps by `=`, or is the next word.
pub fn values<'a>(words: &'a [impl AsRef<str>], options: &'a [&str]) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(position, word)| {
        match options.iter().find_map(|option| word.as_ref().strip_prefix(option))? {
            "" => words.get(position + 1).map(AsRef::as_ref),
            joined => Some(joined.strip_prefix('=').unwrap_or(joined)),
        }
    })
}

/// The files that a rule for `make` depends on, as clang writes one.
fn prerequisites(rule: &str) -> Vec<String> {
    let rule = rule.replace("\\\n", " ");
    let list = rule.lines().next().and_then(|line| line.split_once(": ")).map_or("", |(_, list)| list);
    // No path holds a zero byte, so that can stand for a space within one.
    let list = list.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    list.split_whitespace().map(|path| path.replace('\0', " ")).collect()
}

/// Whether a path leads to a regular file that starts as text does, and not as a rule for `make` does.
fn may_be_header(path: &Path) -> bool {
    let mut start = [0; 512];
    let length = path.is_file().then(|| File::open(path).and_then(|mut file| file.read(&mut start)).unwrap_or(0));
    let start = String::from_utf8_lossy(&start[..length.unwrap_or(0)]);
    let is_rule = start.split_whitespace().next().is_some_and(|target| target.ends_with(".o:"));
    !start.is_empty() && !start.contains('\0') && !is_rule
}
