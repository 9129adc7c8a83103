//! Rebuilds the crate when a target's files change, which `include_dir!` cannot ask for on stable Rust.

fn main() {
    println!("cargo::rerun-if-changed=aarch64");
    println!("cargo::rerun-if-changed=arm32");
    println!("cargo::rerun-if-changed=riscv64");
    println!("cargo::rerun-if-changed=x86_64");
    println!("cargo::rerun-if-changed=starter");
}
