//! Runs glslang, SPIRV-Tools and the pass, on modules in memory.

use libtest_mimic::Trial;
use rulec_spirv::{Module, sroa};
use spirv::Op;
use std::fs;
use std::path::Path;
use std::process::Command;

/// What a module starts with, up to its names and decorations.
const HEAD: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
"#;

/// A module whose `main` has one block. It declares `%uint`, its pointer `%to_uint`, and the constants `%u0` to `%u3`.
pub fn shader(globals: &str, body: &str) -> String {
    let constants: String = (0..4).map(|value| format!("%u{value} = OpConstant %uint {value}\n")).collect();
    format!(
        "{HEAD}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %to_uint = OpTypePointer Function %uint
        {constants}{globals}
        %main = OpFunction %void None %signature
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"
    )
}

/// Tests that fail by panicking.
pub fn trials(group: &str, tests: &[(&str, fn())]) -> Vec<Trial> {
    let trial = |&(name, test): &(&str, fn())| {
        Trial::test(format!("{group}/{name}"), move || {
            test();
            Ok(())
        })
    };
    tests.iter().map(trial).collect()
}

/// Gives a program its input in a file called `name`. Returns the file `out` if it writes one, or else what it prints.
fn run(words: &[&str], name: &str, input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), input).unwrap();
    let output = Command::new(words[0]).args(&words[1..]).arg(name).current_dir(&folder).output();
    let output = output.unwrap_or_else(|error| {
        panic!("cannot run {}: {error}\ninstall the tools: sudo apt-get install glslang-tools spirv-tools", words[0])
    });
    let said = [&output.stdout[..], &output.stderr].concat();
    assert!(output.status.success(), "{words:?} failed:\n{}", String::from_utf8_lossy(&said));
    fs::read(folder.path().join("out")).unwrap_or(output.stdout)
}

pub fn compile(source: &Path, flags: &[&str]) -> Vec<u8> {
    let words = [&["glslangValidator", "-V", "--target-env", "vulkan1.1", "-o", "out"], flags].concat();
    run(&words, source.file_name().unwrap().to_str().unwrap(), &fs::read(source).unwrap())
}

pub fn assemble(text: &str) -> Vec<u8> {
    run(&["spirv-as", "--target-env", "spv1.3", "--preserve-numeric-ids", "-o", "out"], "in", text.as_bytes())
}

pub fn disassemble(binary: &[u8]) -> String {
    String::from_utf8(run(&["spirv-dis", "--no-header", "--no-indent"], "in", binary)).unwrap()
}

pub fn validate(binary: &[u8]) {
    run(&["spirv-val"], "in", binary);
}

/// The result of the pass, which must be readable again, and a line for each remark.
pub fn split(binary: &[u8], limit: u64) -> (Vec<u8>, String) {
    let outcome = sroa::run(&Module::read(binary).unwrap(), sroa::Options { limit, remarks: true });
    Module::read(&outcome.binary).unwrap();
    let line = |remark: &sroa::Remark| match &remark.position {
        Some(at) => format!("{}:{}:{}: {}\n", at.file, at.line, at.column, remark.text),
        None => format!("{}\n", remark.text),
    };
    (outcome.binary, outcome.remarks.iter().map(line).collect())
}

pub fn words(binary: &[u8]) -> Vec<u32> {
    binary.as_chunks().0.iter().map(|&chunk| u32::from_ne_bytes(chunk)).collect()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// The opcode and the operands of each instruction.
pub fn instructions(binary: &[u8]) -> Vec<(Option<Op>, Vec<u32>)> {
    let words = words(binary);
    let (mut rest, mut found) = (&words[5..], Vec::new());
    while let Some(first) = rest.first() {
        let instruction = rest.split_off(..(first >> 16) as usize).unwrap();
        found.push((Op::from_u32(first & 0xffff), instruction[1..].to_vec()));
    }
    found
}

pub fn count(binary: &[u8], op: Op) -> usize {
    instructions(binary).iter().filter(|(own, _)| *own == Some(op)).count()
}
