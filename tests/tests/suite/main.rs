//! Tests the `rulec` program from outside. Most cases are the data files in `lowering/`, `errors/` and `programs/`.

mod command;
mod errors;
mod lowering;
mod passes;
mod programs;
mod proofs;
mod retargeting;
mod tools;
mod vectors;
mod workbench;

fn main() {
    let trials = [
        command::trials(),
        errors::trials(),
        lowering::trials(),
        passes::trials(),
        programs::trials(),
        proofs::trials(),
        retargeting::trials(),
        vectors::trials(),
        workbench::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
