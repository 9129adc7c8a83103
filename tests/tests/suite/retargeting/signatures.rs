//! Calls with random signatures cross between rulec's code and gcc's, in both directions, on every built-in target.

use crate::programs::{MODES, compare};
use crate::tools::{TOOLCHAINS, seeds};
use libtest_mimic::Trial;
use rulec_verify::random::Random;
use std::fmt::Write;
use std::fs;

const FUNCTIONS: usize = 30;
const RECORDS: usize = 14;
const INTEGERS: [&str; 9] =
    ["_Bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long long", "wide"];
const FLOATS: [&str; 3] = ["float", "double", "long double"];
/// The scalars that survive the promotions of a variadic call.
const PROMOTED: [&str; 6] = ["int", "unsigned", "long long", "wide", "double", "long double"];

const PRELUDE: &str = "#include <stdarg.h>
#include <stdio.h>
#ifdef __ARM_NEON
#define VECTOR(name, lane, bytes) typedef lane name __attribute__((vector_size(bytes)));
#define LANE(i) [i]
#else
#define VECTOR(name, lane, bytes) typedef struct { lane of[bytes / sizeof(lane)]; } name;
#define LANE(i) .of[i]
#endif
VECTOR(v0, short, 8) VECTOR(v1, float, 8) VECTOR(v2, int, 16) VECTOR(v3, float, 16)
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 wide;
#else
typedef unsigned long long wide;
#endif
#define SET(x, n) x = _Generic(x, wide: (wide)n * 0x1234567890abcdef, default: n)
#define SHOW(x) printf(\" %lld\", (long long)_Generic(x, wide: (wide)x % 1000000007, default: x))
";

pub fn trials() -> Vec<Trial> {
    let cases = TOOLCHAINS.iter().flat_map(|toolchain| seeds(0..2).map(move |seed| (toolchain, seed)));
    let trial = |(toolchain, seed): (&'static _, u64)| {
        let crate::tools::Toolchain { name, .. } = toolchain;
        Trial::test(format!("signatures/{name}/{seed}"), move || {
            let (folder, (caller, callee)) = (tempfile::tempdir()?, Generator::new(seed).program());
            fs::write(folder.path().join("calls.c"), caller)?;
            fs::write(folder.path().join("calls.peer.c"), callee)?;
            let outcome = compare(toolchain, MODES[seed as usize % 2], &folder.path().join("calls.c"));
            outcome.map_err(|failure| {
                format!("{}\nthe sources are in {}", failure.message().unwrap_or_default(), folder.keep().display())
                    .into()
            })
        })
    };
    cases.map(trial).collect()
}

/// A type of C, and the path from a value of it to each of its scalars.
#[derive(Clone)]
struct Type {
    name: String,
    leaves: Vec<String>,
}

fn scalar(name: &str) -> Type {
    Type { name: name.to_owned(), leaves: vec![String::new()] }
}

struct Generator {
    random: Random,
    header: String,
    records: Vec<Type>,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        Generator { random: Random(seed), header: PRELUDE.to_owned(), records: Vec::new() }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.below(limit as u32) as usize
    }

    fn pick(&mut self, names: &[&str]) -> Type {
        scalar(names[self.below(names.len())])
    }

    fn vector(&mut self) -> Type {
        let index = self.below(4);
        let lanes = if index == 1 { 2 } else { 4 };
        Type { name: format!("v{index}"), leaves: (0..lanes).map(|lane| format!(" LANE({lane})")).collect() }
    }

    /// `floats` in ten are floats.
    fn any(&mut self, floats: usize) -> Type {
        match self.below(10) {
            choice if choice < floats => self.pick(&FLOATS),
            _ if self.below(8) == 0 => self.vector(),
            _ if self.below(2) == 0 && !self.records.is_empty() => self.known_record(),
            _ => self.pick(&INTEGERS),
        }
    }

    fn known_record(&mut self) -> Type {
        let index = self.below(self.records.len());
        self.records[index].clone()
    }

    /// Many records have members of one type, which conventions tend to treat specially.
    fn add_record(&mut self) {
        let only = match self.below(6) {
            0 | 1 => Some(self.pick(&FLOATS)),
            2 => Some(self.vector()),
            _ => None,
        };
        let (is_union, mut members, mut leaves) = (self.below(8) == 0, String::new(), Vec::new());
        for index in 0..1 + self.below(4) {
            let member = only.clone().unwrap_or_else(|| self.any(2));
            let length = [0, 0, 0, 0, 1, 2, 3, 19][self.below(if member.leaves.len() > 4 { 4 } else { 8 })];
            let bounds = if length == 0 { String::new() } else { format!("[{length}]") };
            let _ = write!(members, "{} m{index}{bounds}; ", member.name);
            for element in (0..length.max(1)).filter(|_| !is_union || index == 0) {
                let subscript = if length == 0 { String::new() } else { format!("[{element}]") };
                leaves.extend(member.leaves.iter().map(|leaf| format!(".m{index}{subscript}{leaf}")));
            }
        }
        let name = format!("r{}", self.records.len());
        let _ = writeln!(self.header, "typedef {} {{ {members}}} {name};", if is_union { "union" } else { "struct" });
        self.records.push(Type { name, leaves });
    }

    /// Declares a variable, with a different number in each scalar.
    fn filled(&mut self, ty: &Type, name: &str) -> String {
        let mut text = format!("  {} {name} = {{0}};", ty.name);
        for leaf in &ty.leaves {
            let number = self.below(1 << 20) as i64 - (1 << 19);
            let _ =
                write!(text, " SET({name}{leaf}, {}LL);", if self.below(2) == 0 { number } else { number << 20 | 77 });
        }
        text + "\n"
    }

    /// The text of a call, and of the function that it calls.
    fn function(&mut self, name: &str) -> (String, String) {
        let floats = self.below(9);
        let (result, named) = (self.any(3), 1 + self.below(14));
        let mut types: Vec<Type> = (0..named).map(|_| self.any(floats)).collect();
        let is_variadic = self.below(4) == 0;
        if is_variadic {
            types[named - 1] = self.pick(&PROMOTED);
            for _ in 0..self.below(9) {
                types.push(match self.below(9) {
                    0..3 => self.known_record(),
                    3 => self.vector(),
                    _ => self.pick(&PROMOTED),
                });
            }
        }
        let parameters = types[..named].iter().enumerate().map(|(index, ty)| format!("{} a{index}", ty.name));
        let parameters: Vec<_> = parameters.chain(is_variadic.then(|| "...".to_owned())).collect();
        let heading = format!("{} {name}({})", result.name, parameters.join(", "));
        let _ = writeln!(self.header, "{heading};");

        let (mut caller, mut callee) = ("{\n".to_owned(), format!("{heading} {{\n  printf(\"{name}:\");\n"));
        if is_variadic {
            let _ = writeln!(callee, "  va_list list; va_start(list, a{});", named - 1);
        }
        for (index, ty) in types.iter().enumerate() {
            caller += &self.filled(ty, &format!("a{index}"));
            if index >= named {
                let _ = writeln!(callee, "  {0} a{index} = va_arg(list, {0});", ty.name);
            }
            callee += &shown(ty, &format!("a{index}"));
        }
        let arguments: Vec<_> = (0..types.len()).map(|index| format!("a{index}")).collect();
        let _ = writeln!(caller, "  {} result = {name}({});", result.name, arguments.join(", "));
        (
            caller + &shown(&result, "result") + "  puts(\"\");\n}\n",
            callee + &self.filled(&result, "result") + "  return result;\n}\n",
        )
    }

    fn program(mut self) -> (String, String) {
        (0..RECORDS).for_each(|_| self.add_record());
        let (calls, callees): (String, String) =
            (0..FUNCTIONS).map(|index| self.function(&format!("f{index}"))).unzip();
        (format!("{}int main(void) {{\n{calls}return 0;\n}}\n", self.header), self.header + &callees)
    }
}

fn shown(ty: &Type, name: &str) -> String {
    ty.leaves.iter().map(|leaf| format!("  SHOW({name}{leaf});")).collect::<String>() + "\n"
}
