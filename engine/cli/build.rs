//! Tells the program the triple that it is built for, which cargo gives only to build scripts.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=RULEC_HOST={}", std::env::var("TARGET").unwrap_or_default());
}
