//! Prints constants.

use super::Printer;
use super::locals::LocalNames;
use crate::{
    Block, Constant, ConstantExpression, ConstantKind, FloatKind, Global, Identifier, InlineAssembly, Kind, Type,
    TypeKind,
};

/// A `float` is written as the `double` of the same value.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    // A conversion may change a NaN's bits.
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | u64::from(bits & 0x7f_ffff) << 29
}

/// Seven digits if they are exact, and else the bits.
fn double_text(bits: u64) -> String {
    let decimal = format!("{:.6e}", f64::from_bits(bits));
    if decimal.parse().map(f64::to_bits) == Ok(bits)
        && let Some((digits, exponent)) = decimal.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
    {
        return format!("{digits}e{exponent:+03}");
    }
    format!("0x{bits:016X}")
}

fn float_text(bits: u128, kind: FloatKind) -> String {
    match kind {
        FloatKind::Half => format!("0xH{bits:04X}"),
        FloatKind::BFloat => format!("0xR{bits:04X}"),
        FloatKind::Float => double_text(widen(bits as u32)),
        FloatKind::Double => double_text(bits as u64),
        FloatKind::Extended => format!("0xK{bits:020X}"),
        FloatKind::Quad => format!("0xL{:032X}", bits.rotate_left(64)),
        FloatKind::DoubleDouble => format!("0xM{:032X}", bits.rotate_left(64)),
    }
}

impl Printer<'_> {
    pub fn typed_constant(&mut self, constant: Constant) -> &mut Self {
        self.ty(self.pools[constant].ty).put(" ").constant(constant)
    }

    fn typed_constants(&mut self, constants: &[Constant]) -> &mut Self {
        self.separated(constants.iter().copied(), Self::typed_constant)
    }

    pub fn constant(&mut self, constant: Constant) -> &mut Self {
        let pools = self.pools;
        let data = &pools[constant];
        match (&data.kind, &pools[data.ty]) {
            (ConstantKind::Int(bits), TypeKind::Int(1)) => self.put(if bits.bit(0) { "true" } else { "false" }),
            (ConstantKind::Int(_), _) => match pools.as_i64(constant) {
                Some(small) => self.number(small),
                None => self.put(&pools.as_signed(constant).unwrap_or_default().to_string()),
            },
            (ConstantKind::Float(bits), TypeKind::Float(kind)) => self.put(&float_text(*bits, *kind)),
            (ConstantKind::Float(bits), _) => self.put(&float_text(*bits, FloatKind::Quad)),
            (ConstantKind::Null, _) => self.put("null"),
            (ConstantKind::Zero, _) => self.put("zeroinitializer"),
            (ConstantKind::Undef, _) => self.put("undef"),
            (ConstantKind::Poison, _) => self.put("poison"),
            (ConstantKind::NoToken, _) => self.put("none"),
            (ConstantKind::Bytes(bytes), _) => self.put("c").quoted(bytes),
            (ConstantKind::Aggregate(fields), TypeKind::Struct { packed, .. }) => {
                self.braced(fields, *packed, Self::typed_constant)
            }
            (ConstantKind::Aggregate(lanes), TypeKind::Vector { .. }) => self.put("<").typed_constants(lanes).put(">"),
            (ConstantKind::Aggregate(elements), _) => self.put("[").typed_constants(elements).put("]"),
            (ConstantKind::Splat(lane), _) => self.put("splat (").typed_constant(*lane).put(")"),
            (ConstantKind::Global(global), _) => self.global_name(*global),
            (ConstantKind::Intrinsic(name), _) => self.identifier("@", Identifier::Named(*name)),
            (ConstantKind::BlockAddress { function, block }, _) => self.block_address(*function, *block),
            (ConstantKind::DsoLocalEquivalent(global), _) => self.put("dso_local_equivalent ").global_name(*global),
            (ConstantKind::NoCfi(global), _) => self.put("no_cfi ").global_name(*global),
            (ConstantKind::SignedPointer(operands), _) => self.put("ptrauth (").typed_constants(operands).put(")"),
            (ConstantKind::Expression(expression), _) => self.expression(expression, data.ty),
            (ConstantKind::InlineAssembly(assembly), _) => self.inline_assembly(assembly),
            (ConstantKind::Metadata(value), _) => self.metadata_value(*value),
        }
    }

    fn block_address(&mut self, function: Global, block: Block) -> &mut Self {
        let module = self.module();
        let names = self.addressed.entry(function);
        let names = names.or_insert_with(|| module.body(function).map(|body| LocalNames::new(&module.pools, body)));
        let label = names.as_ref().and_then(|names| names.blocks[block]);
        self.put("blockaddress(").global_name(function).put(", ").local(label).put(")")
    }

    fn inline_assembly(&mut self, assembly: &InlineAssembly) -> &mut Self {
        self.put("asm ").put_if(assembly.side_effects, "sideeffect ").put_if(assembly.align_stack, "alignstack ");
        self.put_if(assembly.alternate_dialect, "inteldialect ").put_if(assembly.can_unwind, "unwind ");
        self.string(assembly.text).put(", ").string(assembly.constraints)
    }

    fn expression(&mut self, expression: &ConstantExpression, ty: Type) -> &mut Self {
        self.opcode(expression.kind, expression.flags);
        if let Some((start, end)) = expression.in_range {
            self.put(" inrange(").number(start).put(", ").number(end).put(")");
        }
        self.put(" (");
        if let Kind::GetElementPtr { source } = expression.kind {
            self.ty(source).put(", ");
        }
        self.typed_constants(&expression.operands).trailing_immediates(expression.kind, ty).put(")")
    }
}
