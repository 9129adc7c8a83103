//! Tests the reader and scalar replacement on modules that glslang and `spirv-as` make, and that `spirv-val` checks.

mod cases;
mod damage;
mod interpreter;
mod limits;
mod random;
mod tools;
mod unknown;

fn main() {
    let trials = [cases::trials(), damage::trials(), limits::trials(), random::trials(), unknown::trials()];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
