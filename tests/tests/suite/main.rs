//! Tests the `rulec` program from outside. Most cases are the data files in `lowering/`, `errors/` and `programs/`.

mod command;
mod errors;
mod limits;
mod lowering;
mod meanings;
mod operations;
mod pairs;
mod passes;
mod programs;
mod proofs;
mod random;
mod retargeting;
mod spirv;
mod synthesis;
mod tools;
mod vectors;
mod workbench;

fn main() {
    let trials = [
        command::trials(),
        errors::trials(),
        limits::trials(),
        lowering::trials(),
        meanings::trials(),
        operations::trials(),
        pairs::trials(),
        passes::trials(),
        programs::trials(),
        proofs::trials(),
        random::trials(),
        retargeting::trials(),
        spirv::trials(),
        synthesis::trials(),
        vectors::trials(),
        workbench::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
