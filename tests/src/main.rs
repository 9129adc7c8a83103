//! The `rulec` program once more, because cargo builds for a package's tests only the binaries of that package.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rulec::command::main()
}
