//! Rebuilds the crate when a rule file is added, changed or removed.

fn main() {
    for folder in ["ops", "peephole", "algebra", "legalize", "midend"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
