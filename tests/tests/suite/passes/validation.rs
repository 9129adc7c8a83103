//! `--validate` on passes that are damaged on purpose.
//!
//! A damaged pass is the real one, from which something is hidden while it runs. So it makes the very mistakes that it
//! would make if it had forgotten to look.

use crate::tools::{Run, mentions, rulec};
use libtest_mimic::{Failed, Trial};
use rulec::pass::ir::{Function, Instruction, InstructionData, Kind};
use rulec::pass::{Changed, Context, Pass};
use rulec::{Compiler, TextFile};
use rulec_passes::Table;
use std::sync::{Arc, Mutex};

const ESCAPING_SLOT: &str = "
declare void @update(ptr)
define i32 @escaping(i32 noundef %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @update(ptr %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}";

const TWO_FIELDS: &str = "
define i32 @fields(i32 noundef %n) {
entry:
  %pair = alloca { i32, i32 }
  %second = getelementptr i8, ptr %pair, i32 4
  store i32 0, ptr %pair
  store i32 %n, ptr %second
  br label %loop
loop:
  %i = load i32, ptr %pair
  %next = add i32 %i, 1
  store i32 %next, ptr %pair
  %limit = load i32, ptr %second
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}";

const ALIASING_STORE: &str = "
define i32 @aliasing(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  store volatile i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}";

const WRITING_CALL: &str = "
@state = global i32 0
declare void @step()
define i32 @progress() {
  %old = load i32, ptr @state
  call void @step()
  %new = load i32, ptr @state
  %r = sub i32 %new, %old
  ret i32 %r
}";

type Body = fn(&mut Function, &mut Context) -> Changed;

pub fn trials() -> Vec<Trial> {
    let cases: [(_, _, _, Body); 4] = [
        ("sroa", "escape", ESCAPING_SLOT, |function, context| without("sroa", is_call, function, context)),
        ("sroa", "offsets", TWO_FIELDS, sroa_without_offsets),
        ("peephole", "stores", ALIASING_STORE, |function, context| {
            without("peephole", is_volatile_store, function, context)
        }),
        ("peephole", "calls", WRITING_CALL, |function, context| without("peephole", is_call, function, context)),
    ];
    let trial = |(pass, what, module, body)| {
        Trial::test(format!("passes/validate/{pass}-{what}"), move || notices(pass, module, body))
    };
    cases.into_iter().map(trial).chain([Trial::test("passes/validate/command", command)]).collect()
}

fn is_call(data: &InstructionData) -> bool {
    data.callee().is_some()
}

fn is_volatile_store(data: &InstructionData) -> bool {
    matches!(data.kind, Kind::Store(access) if access.volatile)
}

fn run_real(name: &str, function: &mut Function, context: &mut Context) -> Changed {
    match Table::default().passes().iter().find(|pass| pass.name == name).map(|pass| pass.run) {
        Some(rulec_passes::Run::Function(body)) => body(function, context),
        _ => unreachable!("`{name}` is a function pass"),
    }
}

/// Runs a pass on a function of one block, which lacks one instruction meanwhile. That comes back before the return,
/// with the stack slots that it needs.
fn without(
    name: &str,
    is_hidden: fn(&InstructionData) -> bool,
    function: &mut Function,
    context: &mut Context,
) -> Changed {
    let (block, original) = (function.layout[0], function.clone());
    let (hidden, shown): (Vec<Instruction>, _) =
        original[block].instructions.iter().partition(|it| is_hidden(&original[**it]));
    function[block].instructions = shown;
    run_real(name, function, context);
    let is_lost = |it: &Instruction| {
        matches!(original[*it].kind, Kind::Alloca { .. }) && !function[block].instructions.contains(it)
    };
    let restored: Vec<_> = original[block].instructions.iter().copied().filter(is_lost).chain(hidden).collect();
    restored.iter().for_each(|it| function[*it] = original[*it].clone());
    let end = function[block].instructions.len() - 1;
    function[block].instructions.splice(end..end, restored);
    Changed::Instructions
}

fn sroa_without_offsets(function: &mut Function, context: &mut Context) -> Changed {
    for data in function.instructions.values_mut().filter(|data| matches!(data.kind, Kind::GetElementPtr { .. })) {
        data.operands[1] = context.module.pools.zero(rulec::pass::ir::Type::I32).into();
    }
    run_real("sroa", function, context)
}

fn notices(pass: &'static str, module: &str, damaged: Body) -> Result<(), Failed> {
    let (input, report) = (TextFile::new("in.ll", module), Arc::new(Mutex::new(String::new())));
    let compiler = || {
        let report = report.clone();
        let compiler = Compiler::new().passes(["simplifycfg", pass, "dce"]).validate(2);
        compiler.on_report(move |own| *report.lock().expect("no thread panics") = own.to_string())
    };
    compiler().optimize(&input)?;
    mentions(&report.lock()?, " 0 refuted")?;
    let damaged = compiler().define_pass(Pass::function(pass, "Damaged", "Overlooks something", damaged));
    let error = damaged.optimize(&input).err().ok_or("the damage goes unnoticed")?;
    mentions(&error.to_string(), &format!("the pass `{pass}` broke `@"))?;
    mentions(&report.lock()?, "0 proved, 1 refuted")
}

/// A wrong rule that is used without a proof damages `peephole` from outside.
fn command() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let rest = "define i8 @rest(i8 noundef %x, i8 noundef %y) {\n  %r = urem i8 %x, %y\n  ret i8 %r\n}";
    std::fs::write(folder.path().join("in.ll"), [ESCAPING_SLOT, TWO_FIELDS, "\n", rest].concat())?;
    std::fs::write(folder.path().join("wrong.rules"), "rule wrong: urem(x, y) => x")?;
    let opt = |more: &[&str]| {
        let output = rulec(&["opt", "in.ll", "--validate", "--passes", "sroa,peephole"])
            .args(more)
            .current_dir(&folder)
            .output()?;
        Ok::<_, Failed>((output.status.code(), output.stdout.is_empty(), String::from_utf8(output.stderr)?))
    };
    let (status, is_silent, messages) = opt(&["--unroll", "1"])?;
    assert_eq!((status, is_silent), (Some(0), false));
    mentions(&messages, "0 refuted, 1 undecided")?;
    mentions(&messages, "1 because a loop may repeat more often; they agree while none repeats more than once")?;
    let (status, is_silent, messages) = opt(&["--rules", "wrong.rules", "--no-verify"])?;
    assert_eq!((status, is_silent), (Some(1), true));
    mentions(&messages, "the pass `peephole` broke `@rest`, which now gives another value")?;
    mentions(&rulec(&["opt", "in.ll", "--unroll", "1"]).current_dir(&folder).refuse()?, "--validate")
}
