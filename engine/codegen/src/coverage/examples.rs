//! Small functions of IR that between them use every operation, at types of every kind.

use rulec_dsl::{Kind, Type};
use rulec_target::Target;

pub const GLOBALS: &str = "@near = internal global i32 0\n@far = external global i32\n\
    @own = internal thread_local global i32 0\n@foreign = external thread_local global i32\ndeclare void @callee()\n";

const INTEGERS: [u32; 10] = [32, 64, 8, 16, 1, 7, 24, 48, 128, 256];
const FLOATS: [u32; 4] = [32, 64, 16, 128];
/// Besides those that the target has registers for: the bits and number of the lanes.
const VECTORS: [(u32, u16); 5] = [(1, 4), (8, 4), (32, 3), (32, 8), (64, 2)];

const INTEGER_OPERATORS: &str = "add sub mul and or xor shl lshr ashr udiv sdiv urem srem";
const INTEGER_PREDICATES: &str = "eq ne ult ule ugt uge slt sle sgt sge";
const FLOAT_PREDICATES: &str = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno";
const INTEGER_PAIRS: &str = "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat";
const FLOAT_SINGLES: &str = "canonicalize fabs sqrt floor ceil trunc round roundeven rint nearbyint";
const FLOAT_PAIRS: &str = "copysign minnum maxnum minimum maximum minimumnum maximumnum";

/// A type as IR spells it.
fn spell(ty: Type) -> String {
    let element = match (ty.kind, ty.bits) {
        (Kind::Float, 16) => "half".to_owned(),
        (Kind::Float, 32) => "float".to_owned(),
        (Kind::Float, 64) => "double".to_owned(),
        (Kind::Float, _) => "fp128".to_owned(),
        (_, bits) => format!("i{bits}"),
    };
    if ty.lanes == 1 { element } else { format!("<{} x {element}>", ty.lanes) }
}

fn constant(ty: Type, number: impl std::fmt::Display) -> String {
    if ty.lanes == 1 { number.to_string() } else { format!("splat ({} {number})", spell(ty.element())) }
}

#[derive(Default)]
struct Examples(Vec<String>);

impl Examples {
    /// The parameters are those of `%a`, `%b`, `%c` and `%p` that the lines name.
    fn function(&mut self, ty: &str, result: &str, lines: &str) {
        let parameters = [(ty, "%a"), (ty, "%b"), ("i1", "%c"), ("ptr", "%p")];
        let used = parameters.iter().filter(|(_, name)| lines.contains(name));
        let parameters: Vec<_> = used.map(|(ty, name)| format!("{ty} {name}")).collect();
        let (parameters, lines) = (parameters.join(", "), lines.replace('\n', "\n  "));
        self.0.push(format!("define {result} @example({parameters}) {{\n  {lines}\n}}\n"));
    }

    fn value(&mut self, ty: Type, result: Type, instruction: String) {
        let result = spell(result);
        self.function(&spell(ty), &result, &format!("%r = {instruction}\nret {result} %r"));
    }

    fn effect(&mut self, ty: Type, lines: &str) {
        self.function(&spell(ty), "void", &format!("{lines}\nret void"));
    }

    fn intrinsics(&mut self, ty: Type, names: &str, arguments: &str) {
        let t = spell(ty);
        names.split(' ').for_each(|name| self.value(ty, ty, format!("call {t} @llvm.{name}({arguments})")));
    }

    /// A condition is wanted as a value, in a select and in a branch.
    fn condition(&mut self, ty: Type, test: &str) {
        let (t, truth) = (spell(ty), Type { lanes: ty.lanes, ..Type::BOOL });
        self.value(ty, truth, test.to_owned());
        self.function(&t, &t, &format!("%t = {test}\n%r = select {} %t, {t} %a, {t} %b\nret {t} %r", spell(truth)));
        if ty.lanes == 1 {
            self.effect(
                ty,
                &format!("%t = {test}\nbr i1 %t, label %yes, label %no\nyes:\ncall void @callee()\nret void\nno:"),
            );
        }
    }

    fn any_type(&mut self, ty: Type) {
        let t = spell(ty);
        for align in [16, 4, 2, 1] {
            self.value(ty, ty, format!("load {t}, ptr %p, align {align}"));
            self.effect(ty, &format!("store {t} %a, ptr %p, align {align}"));
        }
        self.value(ty, ty, format!("select i1 %c, {t} %a, {t} %b"));
        self.value(ty, ty, format!("freeze {t} %a"));
        self.function(&t, &t, &format!("ret {t} zeroinitializer"));
        self.value(
            ty,
            Type::int(ty.bits * u32::from(ty.lanes)),
            format!("bitcast {t} %a to i{}", ty.bits * u32::from(ty.lanes)),
        );
        self.value(
            Type::int(ty.bits * u32::from(ty.lanes)),
            ty,
            format!("bitcast i{} %a to {t}", ty.bits * u32::from(ty.lanes)),
        );
        if ty.lanes > 1 {
            let (element, lanes) = (spell(ty.element()), usize::from(ty.lanes));
            for index in ["1", "%i"] {
                let first = "%i = load i32, ptr %p";
                self.function(
                    &t,
                    &element,
                    &format!("{first}\n%r = extractelement {t} %a, i32 {index}\nret {element} %r"),
                );
                let insert =
                    format!("%e = load {element}, ptr %p\n%r = insertelement {t} %a, {element} %e, i32 {index}");
                self.function(&t, &t, &format!("{first}\n{insert}\nret {t} %r"));
            }
            let mask: Vec<_> = (0..lanes).map(|lane| format!("i32 {}", (lane * lane * 5 + 3) % (2 * lanes))).collect();
            self.value(ty, ty, format!("shufflevector {t} %a, {t} %b, <{lanes} x i32> <{}>", mask.join(", ")));
        }
    }

    fn integer(&mut self, ty: Type) {
        let t = spell(ty);
        let numbers = [1, 5, -10].into_iter().take(if ty.bits < 5 { 1 } else { 3 });
        for b in ["%b".to_owned()].into_iter().chain(numbers.map(|number| constant(ty, number))) {
            INTEGER_OPERATORS.split(' ').for_each(|operator| self.value(ty, ty, format!("{operator} {t} %a, {b}")));
            self.intrinsics(ty, "fshl fshr", &format!("{t} %a, {t} %b, {t} {b}"));
            self.intrinsics(ty, "fshl fshr", &format!("{t} %a, {t} %a, {t} {b}"));
        }
        INTEGER_PREDICATES.split(' ').for_each(|predicate| self.condition(ty, &format!("icmp {predicate} {t} %a, %b")));
        self.intrinsics(ty, INTEGER_PAIRS, &format!("{t} %a, {t} %b"));
        self.intrinsics(ty, "abs ctlz cttz", &format!("{t} %a, i1 false"));
        self.intrinsics(
            ty,
            if ty.bits.is_multiple_of(16) { "ctpop bitreverse bswap" } else { "ctpop bitreverse" },
            &format!("{t} %a"),
        );
        let truth = spell(Type { lanes: ty.lanes, ..Type::BOOL });
        if ty.bits > 1 {
            self.intrinsics(ty, "ucmp scmp", &format!("{t} %a, {t} %b"));
            self.condition(ty, &format!("trunc {t} %a to {truth}"));
        }
        for operator in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
            let both = format!("{{{t}, {truth}}}");
            self.function(
                &t,
                &both,
                &format!("%r = call {both} @llvm.{operator}.with.overflow({t} %a, {t} %b)\nret {both} %r"),
            );
        }
        for to in INTEGERS.into_iter().filter(|&bits| bits != ty.bits).map(|bits| Type { bits, ..ty }) {
            for cast in if to.bits < ty.bits { &["trunc"][..] } else { &["zext", "sext"] } {
                self.value(ty, to, format!("{cast} {t} %a to {}", spell(to)));
            }
        }
        if ty.lanes == 1 && [8, 16, 32, 64].contains(&ty.bits) {
            let align = ty.bytes();
            self.value(ty, ty, format!("load atomic {t}, ptr %p seq_cst, align {align}"));
            self.effect(ty, &format!("store atomic {t} %a, ptr %p seq_cst, align {align}"));
            self.effect(ty, &format!("cmpxchg ptr %p, {t} %a, {t} %b seq_cst seq_cst"));
            for operator in ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"] {
                self.value(ty, ty, format!("atomicrmw {operator} ptr %p, {t} %a monotonic"));
            }
        }
    }

    fn float(&mut self, ty: Type) {
        let t = spell(ty);
        for operator in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
            self.value(ty, ty, format!("{operator} {t} %a, %b"));
        }
        self.value(ty, ty, format!("fneg {t} %a"));
        FLOAT_PREDICATES.split(' ').for_each(|predicate| self.condition(ty, &format!("fcmp {predicate} {t} %a, %b")));
        self.intrinsics(ty, FLOAT_SINGLES, &format!("{t} %a"));
        self.intrinsics(ty, FLOAT_PAIRS, &format!("{t} %a, {t} %b"));
        self.intrinsics(ty, "fma fmuladd", &format!("{t} %a, {t} %b, {t} %a"));
        self.condition(
            ty,
            &format!("call {} @llvm.is.fpclass({t} %a, i32 341)", spell(Type { lanes: ty.lanes, ..Type::BOOL })),
        );
        for to in FLOATS.into_iter().filter(|&bits| bits != ty.bits).map(|bits| Type { bits, ..ty }) {
            self.value(
                ty,
                to,
                format!("{} {t} %a to {}", if to.bits < ty.bits { "fptrunc" } else { "fpext" }, spell(to)),
            );
        }
        for integer in INTEGERS.map(|bits| Type { lanes: ty.lanes, ..Type::int(bits) }) {
            let i = spell(integer);
            for sign in ["s", "u"] {
                self.value(integer, ty, format!("{sign}itofp {i} %a to {t}"));
                self.value(ty, integer, format!("fpto{sign}i {t} %a to {i}"));
                self.value(ty, integer, format!("call {i} @llvm.fpto{sign}i.sat({t} %a)"));
            }
        }
    }

    /// Runs of ones at every place, their neighbours, and numbers without a pattern.
    fn constants(&mut self, ty: Type) {
        let (t, bits) = (spell(ty), ty.bits);
        let runs = (0..bits).flat_map(|at| [1i64 << at, -1 << at, 0xfff << at]);
        let mixed = (1..64i64).map(|index| index.wrapping_mul(0x5851_f42d_4c95_7f2d) >> (index % 8 * 8));
        let numbers = runs.flat_map(|run| [run, run.wrapping_sub(1), run.wrapping_add(1)]).chain(mixed);
        for number in numbers.map(|number| number << (64 - bits) >> (64 - bits)) {
            self.function(&t, &t, &format!("%r = bitcast i{bits} {number} to {t}\nret {t} %r"));
        }
    }

    fn control(&mut self, word: Type) {
        let t = spell(word);
        let cases: String = (0..8).map(|case| format!(" {t} {case}, label %{}", ["one", "other"][case % 2])).collect();
        self.effect(word, &format!("switch {t} %a, label %end [{cases} ]\none:\nret void\nother:\nunreachable\nend:"));
        self.effect(word, "indirectbr ptr %p, [label %to]\nto:\nstore ptr blockaddress(@example, %to), ptr %p");
        self.effect(word, &format!("%m = alloca i8, {t} %a\ncall void %p(ptr %m)"));
        self.effect(word, "%m = alloca [100000 x i8], align 64\ncall void %p(ptr %m)");
        self.effect(word, "fence seq_cst");
        self.effect(word, "call void @llvm.trap()");
        self.effect(word, "call void @llvm.debugtrap()");
        self.effect(word, "call void @llvm.prefetch(ptr %p, i32 0, i32 3, i32 1)");
    }
}

pub fn all(target: &Target) -> Vec<String> {
    let legal: Vec<Type> = target.machine().legal_types().map(|(ty, _)| ty).collect();
    let vectors = VECTORS.map(|(bits, lanes)| Type { lanes, ..Type::int(bits) });
    let float_vectors = [(32, 3), (64, 2)].map(|(bits, lanes)| Type { lanes, ..Type::float(bits) });
    let mut types: Vec<Type> = INTEGERS.map(Type::int).into_iter().chain(FLOATS.map(Type::float)).collect();
    for ty in legal.iter().copied().chain(vectors).chain(float_vectors) {
        types.extend((!types.contains(&ty)).then_some(ty));
    }
    let mut examples = Examples::default();
    examples.control(target.machine().word());
    legal.iter().filter(|ty| ty.lanes == 1 && ty.bits <= 64).for_each(|&ty| examples.constants(ty));
    for ty in types {
        examples.any_type(ty);
        if ty.kind == Kind::Float { examples.float(ty) } else { examples.integer(ty) }
    }
    examples.0
}

/// How these reach their symbols depends on whether the module is position-independent.
pub fn reaching_symbols() -> Vec<String> {
    let mut examples = Examples::default();
    for global in ["near", "far", "own", "foreign"] {
        examples.function("", "ptr", &format!("%r = getelementptr i8, ptr @{global}, i32 0\nret ptr %r"));
    }
    examples.0
}
