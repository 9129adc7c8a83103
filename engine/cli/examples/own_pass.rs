//! Adds a pass to rulec, and runs it before a built-in one: `cargo run --example own_pass`.

use rulec::pass::ir::{Function, Kind};
use rulec::pass::{Changed, Context, Pass};
use rulec::{Compiler, Error, TextFile};

const MODULE: &str = "
define void @poll(ptr %register) {
  %ignored = load volatile i32, ptr %register
  ret void
}";

/// Makes volatile loads ordinary ones, as a simulator of a device might want.
fn forget_volatile(function: &mut Function, _: &mut Context) -> Changed {
    let mut changed = false;
    for data in function.instructions.values_mut() {
        if let Kind::Load(access) = &mut data.kind {
            changed |= std::mem::take(&mut access.volatile);
        }
    }
    Changed::instructions_if(changed)
}

fn main() -> Result<(), Error> {
    let pass = Pass::function("forget-volatile", "ForgetVolatile", "Makes volatile loads ordinary", forget_volatile);
    let compiler = Compiler::new().define_pass(pass).passes(["forget-volatile", "dce"]);
    print!("{}", compiler.optimize(&TextFile::new("poll.ll", MODULE))?);
    Ok(())
}
