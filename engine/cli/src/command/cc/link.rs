//! Links a program or a library. The target's C compiler does that, unless the code calls a library that only clang can find.

use super::input::Mode;
use super::{Driver, files, tools};
use crate::Error;
use crate::command::interruption;
use std::ffi::OsString;
use std::process::Command;

/// How clang's command for the linker names the libraries of the sanitizers and of OpenMP.
const RUNTIMES: [&str; 3] = ["libclang_rt.", "\"-lomp\"", "\"-liomp5\""];

impl Driver<'_> {
    pub(super) fn link(&self) -> Result<(), Error> {
        let mut command = self.linker()?;
        let folder = interruption::temporary_folder()?;
        let mut arguments: Vec<OsString> = self.invocation.linker.iter().map(OsString::from).collect();
        for input in &self.invocation.inputs {
            let object = folder.path().join(format!("{}.o", input.position));
            self.assemble(input, &object)?;
            arguments[input.position] = object.into();
        }
        tools::run(command.args(arguments).args(self.cxx_libraries()).arg("-o").arg(self.sole_output())).map(drop)
    }

    fn links_with(&self, options: &[&str]) -> bool {
        self.invocation.linker.iter().chain(&self.invocation.own).any(|option| options.contains(&option.as_str()))
    }

    /// What `g++` adds to the arguments of `gcc`.
    fn cxx_libraries(&self) -> Vec<&'static str> {
        if self.invocation.mode == Mode::C || self.links_with(&["-nostdlib", "-nodefaultlibs", "-r"]) {
            return Vec::new();
        }
        let chosen = self.invocation.own.iter().rev().find_map(|option| option.strip_prefix("-stdlib="));
        let library = if chosen == Some("libc++") { "-lc++" } else { "-lstdc++" };
        let is_static = self.links_with(&["-static", "-static-pie"]);
        let mut arguments = match self.links_with(&["-static-libstdc++"]) && !is_static {
            _ if self.links_with(&["-nostdlib++"]) => vec!["-lm"],
            true => vec!["-Wl,--push-state,-Bstatic", library, "-Wl,--pop-state", "-lm"],
            false => vec![library, "-lm"],
        };
        // An exception can cross from one library to another only if they share the unwinder.
        arguments.extend((!is_static && !self.links_with(&["-static-libgcc"])).then_some("-shared-libgcc"));
        arguments
    }

    fn linker(&self) -> Result<Command, Error> {
        let runtime = &self.invocation.runtime;
        if runtime.is_empty() {
            return Ok(tools::cc(self.toolchain, &[]));
        }
        let clang = || {
            let mut command = tools::clang(self.toolchain, runtime);
            command.args((self.invocation.mode == Mode::Cxx).then_some("-fsanitize-link-c++-runtime"));
            command
        };
        let (folder, options) = (interruption::temporary_folder()?, self.library_search());
        let empty_program = |more: &[&str]| {
            let mut command = clang();
            command.args(&options).args(more).args(["-w", "-x", "c", "-", "-o"]).arg(folder.path().join("empty"));
            tools::messages(command.stdin(tools::input(b"int main(void) { return 0; }")?))
        };
        let (is_valid, plan) = empty_program(&["-###"])?;
        if is_valid && !RUNTIMES.iter().any(|library| plan.contains(library)) {
            return Ok(tools::cc(self.toolchain, &[]));
        }
        let (is_linked, messages) = empty_program(&[])?;
        if is_linked {
            return Ok(clang());
        }
        let error =
            Error::new(format!("clang cannot link the run-time library of `{}` for this target", runtime.join(" ")));
        let help =
            "install clang's compiler-rt or libomp for the target, or compile with `-c` and link a library of your own";
        Err(messages.lines().fold(error, Error::note).help(help))
    }

    /// The linker's options that decide which libraries it takes.
    fn library_search(&self) -> Vec<String> {
        let linker = &self.invocation.linker;
        let folders = |option: &'static [&str]| files::values(linker, option).map(|own| format!("{}{own}", option[0]));
        let starts = ["--sysroot=", "-fuse-ld=", "-static", "-shared"];
        let kinds = linker.iter().filter(|word| starts.iter().any(|start| word.starts_with(start))).cloned();
        folders(&["-L"]).chain(folders(&["-B"])).chain(kinds).collect()
    }
}
