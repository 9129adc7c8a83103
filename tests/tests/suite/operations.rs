//! Holds the meanings of the IR operations to LLVM, which folds the references in `meanings/operations.txt` on edge
//! and random constants.

use crate::tools::{Run, repository, tool};
use libtest_mimic::{Failed, Trial};
use rulec_dsl::{
    Bits, Datum, Declared, EvaluationError, Evaluator, Kind, Library, Machine, Source, Type, Value, World,
};
use rulec_verify::random::Random;
use std::fs;

const SAMPLES: usize = 100;
/// The files whose operations all stand for something in LLVM, or say in LLVM's terms what they compute.
const COVERED_FILES: [&str; 3] = ["ops/integer.rules", "ops/float.rules", "ops/compare.rules"];

#[derive(Clone)]
struct Reference {
    /// With its flag, as in `add[nsw]`.
    operation: String,
    signature: String,
    choices: String,
    body: String,
}

/// One run, and what the meaning makes of it with its arbitrary bits all zeros and all ones.
struct Sample {
    function: String,
    meant: [(Datum, bool); 2],
}

struct Choosing(i64);

impl World for Choosing {
    fn arbitrary(&mut self, width: u32) -> Result<Value, EvaluationError> {
        Ok(Bits::from_signed(width, self.0).into())
    }
}

pub fn trials() -> Vec<Trial> {
    let compare =
        |reference: Reference| Trial::test(format!("operations/{}", reference.operation), move || reference.compare());
    references().into_iter().map(compare).chain([Trial::test("operations/all are covered", all_are_covered)]).collect()
}

fn references() -> Vec<Reference> {
    let text = fs::read_to_string(repository("tests/meanings/operations.txt")).expect("the references are readable");
    let (mut lines, mut all) =
        (text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).peekable(), Vec::new());
    while let Some(heading) = lines.next() {
        let [names, signature, choices] = heading.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("bad heading: {heading}")
        };
        let body: Vec<_> = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' '))).collect();
        let [signature, choices, body] = [signature, choices, &body.join("\n")].map(str::to_owned);
        let reference = Reference { operation: String::new(), signature, choices, body };
        all.extend(names.split(' ').map(|name| Reference { operation: name.to_owned(), ..reference.clone() }));
    }
    all
}

fn operations() -> (Library, Vec<Source>) {
    let files = rulec_rules::files().filter(|(path, _)| path.starts_with("ops/"));
    let sources: Vec<_> =
        files.map(|(path, text)| Source { path: path.into(), namespace: "core".into(), text: text.into() }).collect();
    (rulec_dsl::load(&sources, Machine::abstract_machine(64)).expect("the operations load"), sources)
}

fn all_are_covered() -> Result<(), Failed> {
    let ((library, sources), references) = (operations(), references());
    let covered =
        library.operations.values().filter(|each| COVERED_FILES.contains(&&*sources[each.span.source as usize].path));
    // One definition serves the fast-math flags of all operations, so `fmul` stands for them. Some only give permission.
    let names = covered.flat_map(|each| {
        let shared = if each.name == "fmul" { each.permissions() } else { each.fast_flags() };
        let own = each.flags.iter().filter(move |flag| each.flag(flag) & shared == 0);
        own.map(|flag| format!("{}[{flag}]", each.name)).chain([each.name.clone()])
    });
    let missing: Vec<_> =
        names.filter(|name| references.iter().all(|reference| reference.operation != *name)).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("no reference for {}", missing.join(", ")).into()) }
}

fn llvm_type(ty: Type) -> String {
    match (ty.kind, ty.bits) {
        (Kind::Float, 16) => "half".into(),
        (Kind::Float, 32) => "float".into(),
        (Kind::Float, 64) => "double".into(),
        (Kind::Float, _) => "fp128".into(),
        _ => ty.to_string(),
    }
}

fn is_nan(ty: Type, bits: &Bits) -> bool {
    let equal = rulec_dsl::Primitive::Float(rulec_dsl::FloatOperation::Equal);
    ty.kind == Kind::Float && equal.apply(&[bits, bits]).is_some_and(|equal| equal.is_zero())
}

impl Reference {
    fn compare(&self) -> Result<(), Failed> {
        let ((library, _), mut random) = (operations(), Random(0));
        for choice in self.choices.split(' ') {
            let types: Vec<_> = choice.split(':').map(Type::from_name).collect::<Option<_>>().ok_or("bad type")?;
            let count = if self.signature.starts_with("enum") { 4 * SAMPLES } else { SAMPLES };
            let samples =
                (0..count).map(|_| self.sample(&library, &types, &mut random)).collect::<Result<Vec<_>, _>>()?;
            let folded = fold(&samples)?;
            let mut compared = 0;
            for (sample, folded) in samples.iter().zip(folded) {
                compared += usize::from(sample.check(&folded).map_err(|how| format!("{how}:\n{}", sample.function))?);
            }
            if compared < count / 4 {
                return Err(format!("LLVM folded only {compared} samples of {choice}").into());
            }
        }
        Ok(())
    }

    fn sample(&self, library: &Library, types: &[Type], random: &mut Random) -> Result<Sample, Failed> {
        let (name, flag) = self.operation.trim_end_matches(']').split_once('[').unwrap_or((&self.operation, ""));
        let opcode = library.opcode(name).ok_or("no such operation")?;
        let (operation, (operands, result)) =
            (&library.operations[opcode], self.signature.split_once(" -> ").ok_or("no result")?);
        let ty = |name| match name {
            "T" => types[0],
            "U" => types[1],
            _ => Type::from_name(name).unwrap_or(Type::int(32)),
        };
        let (mut body, mut data, mut hints) = (self.body.clone() + "\n", Vec::new(), Vec::new());
        for (written, declared) in operands.split(' ').zip(&operation.operands) {
            if let Declared::Enum(members) = declared.ty {
                let member = *random.pick(&library.enums[members]).ok_or("no members")?;
                body = body.replace("$predicate", &library.atoms[member]);
                data.push(Datum::defined(Type::ATOM, Value::Atom(member)));
                continue;
            }
            let bits =
                if written == "mask" { random.uniform(10).slice(0, 32) } else { random.value(ty(written), &hints) };
            let constant = format!("bitcast (i{} {bits} to {})", bits.width(), llvm_type(ty(written)));
            for end in [",", ")", " ", "\n"] {
                body = body.replace(&format!("%{}{end}", ["a", "b", "c"][hints.len()]), &format!("{constant}{end}"));
            }
            data.push(Datum::defined(ty(written), bits.clone().into()));
            hints.push(bits);
        }
        let meant = |ones| {
            let head = (opcode, operation.flag(flag), ty(result));
            Evaluator::default()
                .operation(library, head, &data, &mut Choosing(ones))
                .map(|(datum, ub)| (datum, ub.is_true()))
        };
        Ok(Sample { function: function(name, &body, types, ty(result)), meant: [meant(0)?, meant(-1)?] })
    }
}

/// A body that passes the bits of the result, and the two conditions, to a function that LLVM does not know.
fn function(name: &str, body: &str, types: &[Type], result: Type) -> String {
    let [poison, undefined] = ["%poison", "%ub"].map(|name| if body.contains(name) { name } else { "false" });
    let bits = format!("i{}", result.bits);
    let end = format!(
        "  %bits = bitcast {} %r to {bits}\n  call void @seen({bits} %bits, i1 {poison}, i1 {undefined})\n",
        llvm_type(result)
    );
    let words = [
        ("$op", name.replace('_', ".")),
        ("$stem", name.split('_').take(1).collect()),
        ("$T", llvm_type(types[0])),
        ("$U", llvm_type(types[types.len() - 1])),
        ("$W", types[0].bits.to_string()),
        ("$D", format!("i{}", 2 * types[0].bits)),
    ];
    words.iter().fold(body.to_owned() + &end, |text, (word, meaning)| text.replace(word, meaning))
}

/// The three arguments that each sample passes on, once LLVM has folded it.
fn fold(samples: &[Sample]) -> Result<Vec<Vec<String>>, Failed> {
    let define = |(number, sample): (usize, &Sample)| {
        format!("define void @f{number}() {{\n{}  ret void\n}}\n", sample.function)
    };
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, samples.iter().enumerate().map(define).collect::<String>() + "declare void @seen(...)\n")?;
    let folded = tool(&["opt-22", "-S", "-passes=instsimplify"]).arg(file.path()).succeed()?;
    let calls = folded.lines().filter_map(|line| line.trim().strip_prefix("call void @seen(")?.strip_suffix(')'));
    let calls: Vec<_> = calls
        .map(|call| call.split(", ").flat_map(|typed| typed.split(' ').skip(1)).map(str::to_owned).collect())
        .collect();
    if calls.len() == samples.len() { Ok(calls) } else { Err(format!("unexpected output:\n{folded}").into()) }
}

impl Sample {
    /// Whether LLVM folded it, or else how the meaning disagrees.
    fn check(&self, folded: &[String]) -> Result<bool, String> {
        if folded.iter().any(|value| value.starts_with('%')) {
            return Ok(false);
        }
        let (is_undefined, is_poison) = (folded[2] != "false", folded[1] != "false" || folded[0] == "poison");
        let agrees = |(datum, undefined): &(Datum, bool)| match (undefined, datum.poison.is_true(), datum.value.bits())
        {
            _ if is_undefined || *undefined => is_undefined == *undefined,
            (_, poison, _) if is_poison || poison => is_poison == poison,
            (_, _, own) => {
                let number: i128 = folded[0].parse().unwrap_or((folded[0] == "true").into());
                let bits = Bits::from_bytes(datum.ty.bits, &number.to_le_bytes());
                own.is_some_and(|own| *own == bits || is_nan(datum.ty, own) && is_nan(datum.ty, &bits))
            }
        };
        let agree = self.meant.iter().any(agrees);
        if agree { Ok(true) } else { Err(format!("LLVM gives {folded:?}, but the meaning gives {:?}", self.meant[0])) }
    }
}
