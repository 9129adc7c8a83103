//! The `rulec` program.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let status = rulec::command::main();
    // Otherwise the allocator hands back its free memory piece by piece, just before the system takes it all.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    status
}
