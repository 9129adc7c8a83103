//! The `rulec` program once more, because cargo builds for a package's tests only the binaries of that package.

fn main() -> std::process::ExitCode {
    rulec::command::main()
}
