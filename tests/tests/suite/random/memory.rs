//! Random accesses to memory: regions of bytes in which anything may alias, and variables that have one type.

use super::function::Writer;
use super::types::{Choose, Shape, Type};

/// The bytes of `input`, and of `memory` as far as every pointer into it reaches.
const SHARED: u32 = 4000;
const RESULTS: u32 = 16_000;
/// The most bytes of one access. Every region has as many.
const LONGEST: u32 = 160;

/// Memory whose bytes are all defined.
#[derive(Clone)]
pub struct Region {
    base: String,
    bytes: u32,
    alignment: u32,
}

impl Region {
    pub fn shared(base: &str) -> Region {
        Region { base: base.to_owned(), bytes: SHARED, alignment: 64 }
    }
}

impl Writer<'_> {
    /// An address of some bytes in a region, and its alignment. Most lie near the start, where they overlap.
    fn address(&mut self, region: &Region, bytes: u32, least: u32) -> (String, u32) {
        let unit = self.random.choose(&[1, bytes, bytes, bytes, 16]).next_power_of_two().clamp(least, 64);
        let (room, mut address) = ((region.bytes - bytes) / unit, region.base.clone());
        let index = match self.random.below(8) {
            0..6 if !self.scope.counters.is_empty() => Some(self.random.choose(&self.scope.counters)),
            0 => Some(self.small_index()),
            _ => None,
        };
        let mut reach = if self.random.one_in(4) { room } else { room.min(4) };
        if let Some((ty, index)) = index.filter(|_| room >= 64) {
            let flags = self.random.choose(&["", "inbounds", "inbounds nuw"]);
            address = self.define(&format!("getelementptr {flags} [{unit} x i8], ptr {address}, {ty} {index}"));
            reach = reach.min(room - 64);
        }
        let offset = self.random.below(reach + 1) * unit;
        (self.define(&format!("getelementptr inbounds i8, ptr {address}, i32 {offset}")), unit.min(region.alignment))
    }

    fn small_index(&mut self) -> (Type, String) {
        let ty = Type::integer(self.random.choose(&[8, 32, 64]));
        let (value, mask) = (self.expression(ty, 0), self.random.choose(&[1, 7, 63]));
        (ty, self.define(&format!("and {ty} {value}, {mask}")))
    }

    /// An address that may be written, which is sometimes a choice between two.
    fn place(&mut self, bytes: u32, least: u32) -> (String, u32) {
        let region = self.random.choose(&self.scope.regions);
        let (address, alignment) = self.address(&region, bytes, least);
        if !self.random.one_in(12) {
            return (address, alignment);
        }
        let ((other, other_alignment), condition) = (self.place(bytes, least), self.expression(Type::CONDITION, 1));
        (self.define(&format!("select i1 {condition}, ptr {address}, ptr {other}")), alignment.min(other_alignment))
    }

    pub fn source(&mut self, bytes: u32, least: u32) -> (String, u32) {
        if self.random.one_in(2) {
            self.place(bytes, least)
        } else {
            self.address(&Region::shared("@input"), bytes, least)
        }
    }

    fn volatility(&mut self) -> &'static str {
        if self.random.one_in(16) { "volatile " } else { "" }
    }

    pub fn load(&mut self, ty: Type) -> String {
        let (stored, (address, alignment), volatile) = (ty.stored(), self.source(ty.bytes(), 1), self.volatility());
        let value = self.define(&format!("load {volatile}{stored}, ptr {address}, align {alignment}"));
        if stored == ty { value } else { self.define(&format!("trunc {stored} {value} to {ty}")) }
    }

    /// A value with its type, in a form whose every byte is defined.
    fn storable(&mut self, ty: Type, value: &str) -> String {
        let stored = ty.stored();
        let value = if ty.is_float {
            let is_nan = self.define(&format!("fcmp uno {ty} {value}, {value}"));
            self.define(&format!("select {} {is_nan}, {ty} {}, {ty} {value}", ty.with_integers(1), ty.number(7)))
        } else if stored != ty {
            let extension = self.random.choose(&["zext", "sext"]);
            self.define(&format!("{extension} {ty} {value} to {stored}"))
        } else {
            value.to_owned()
        };
        format!("{stored} {value}")
    }

    pub fn store(&mut self, ty: Type, depth: u32) {
        let value = self.expression(ty, depth);
        let (value, (address, alignment)) = (self.storable(ty, &value), self.place(ty.bytes(), 1));
        let volatile = self.volatility();
        self.line(&format!("store {volatile}{value}, ptr {address}, align {alignment}"));
    }

    /// Stores a value where the driver sees it, and no other value goes until the results are full.
    pub fn record(&mut self, ty: Type, value: &str) {
        let (value, offset) = (self.storable(ty, value), self.module.results);
        self.module.results = (offset + ty.bytes().next_multiple_of(8)) % RESULTS;
        let address = self.define(&format!("getelementptr inbounds i8, ptr {}, i32 {offset}", self.results));
        self.line(&format!("store {value}, ptr {address}, align 8"));
    }

    pub fn copy_or_fill(&mut self) {
        let limit = self.random.choose(&[9, 33, LONGEST]);
        let bytes = 1 + self.random.below(limit);
        let (to, alignment) = self.place(bytes, 1);
        let (name, from) = match self.random.below(3) {
            0 => ("memset", format!("i8 {}", self.expression(Type::integer(8), 0))),
            1 => ("memcpy", aligned(self.address(&Region::shared("@input"), bytes, 1))),
            _ => ("memmove", aligned(self.place(bytes, 1))),
        };
        let mut size = bytes.to_string();
        if self.random.one_in(5) {
            let any = self.expression(Type::INDEX, 0);
            size = self.define(&format!("urem i32 {any}, {bytes}"));
        }
        self.line(&format!("call void @llvm.{name}(ptr align {alignment} {to}, {from}, i32 {size}, i1 false)"));
    }

    pub fn atomic(&mut self, depth: u32) {
        let ty = Type::integer(self.random.choose(&[8, 16, 32, 64]));
        let (operand, (address, _)) = (self.expression(ty, depth), self.place(ty.bytes(), ty.bytes()));
        let ordering = self.random.choose(&["monotonic", "acquire", "seq_cst"]);
        if self.random.one_in(3) {
            let seen = self.define(&format!("load atomic {ty}, ptr {address} {ordering}, align {}", ty.bytes()));
            let other = self.expression(ty, 0);
            let expected = self.random.choose(&[seen, other]);
            let both =
                self.define(&format!("cmpxchg ptr {address}, {ty} {expected}, {ty} {operand} {ordering} monotonic"));
            return self.keep(&Shape::Struct([ty, Type::CONDITION].map(Shape::Plain).into()), &both);
        }
        let operators = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
        let operator = self.random.choose(&operators.split(' ').collect::<Vec<_>>());
        let old = self.define(&format!("atomicrmw {operator} ptr {address}, {ty} {operand} {ordering}"));
        self.keep(&Shape::Plain(ty), &old);
    }

    fn alloca(&mut self, text: &str) -> String {
        let name = self.name();
        self.allocas.push(format!("  {name} = alloca {text}"));
        name
    }

    /// Memory on the stack, which may be large enough for far offsets, or have a size that is found at run time.
    pub fn add_region(&mut self) {
        let (bytes, alignment) = (self.random.choose(&[LONGEST, LONGEST, SHARED]), self.random.choose(&[8, 16, 64]));
        let base = if self.random.one_in(4) {
            let (ty, extra) = self.small_index();
            let count = self.define(&format!("add {ty} {extra}, 64"));
            self.define(&format!("alloca [64 x i8], {ty} {count}, align {alignment}"))
        } else {
            self.alloca(&format!("[{bytes} x i8], align {alignment}"))
        };
        self.line(&format!("call void @llvm.memcpy(ptr {base}, ptr @input, i32 {bytes}, i1 false)"));
        let region = Region { base, bytes, alignment };
        self.scope.regions.extend([region.clone(), region]);
    }

    /// Declares a variable, or reads or writes a part of one.
    pub fn use_variable(&mut self, depth: u32) {
        let known = self.random.pick(&self.scope.variables).cloned().filter(|_| !self.random.one_in(6));
        let Some((mut shape, mut address)) = known else {
            let shape = self.shape();
            let (address, value) = (self.alloca(&shape.to_string()), self.value(&shape, depth));
            self.line(&format!("store {shape} {value}, ptr {address}"));
            return self.scope.variables.push((shape, address));
        };
        while !shape.members().is_empty() && !self.random.one_in(3) {
            let index = self.random.below(shape.members().len() as u32);
            address = self.define(&format!("getelementptr inbounds {shape}, ptr {address}, i32 0, i32 {index}"));
            shape = shape.members().swap_remove(index as usize);
        }
        let old = self.define(&format!("load {shape}, ptr {address}"));
        self.keep(&shape, &old);
        if !self.random.one_in(3) {
            let new = self.value(&shape, depth);
            self.line(&format!("store {shape} {new}, ptr {address}"));
        }
    }

    pub fn variadic_list(&mut self) -> String {
        let list = self.alloca("[4 x i64]");
        self.line(&format!("call void @llvm.va_start(ptr {list})"));
        list
    }
}

fn aligned((address, alignment): (String, u32)) -> String {
    format!("ptr align {alignment} {address}")
}
