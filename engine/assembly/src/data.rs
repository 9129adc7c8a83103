//! Writes the bytes of an initialiser as data directives.

use num_traits::Zero;
use rulec_ir::{Align, Constant, ConstantKind, GlobalData, Pools, TypeKind};
use rulec_machine::module::Context;
use rulec_machine::module::names::Quoted;
use rulec_machine::module::scalar::{self, Scalar};
use rulec_target::Error;

const STRING_BYTES_PER_LINE: usize = 64;

/// Writes a constant, with the padding that its type has in an array.
pub fn write(context: &Context, constant: Constant, out: &mut String) -> Result<(), Error> {
    let pools = &context.module.pools;
    let mut writer = Writer { context, out, written: 0 };
    writer.constant(constant, 0)?;
    writer.pad_to(context.layout.size(pools, pools[constant].ty));
    Ok(())
}

pub fn alignment(context: &Context, variable: &GlobalData) -> Align {
    let pools = &context.module.pools;
    match variable.align {
        // Padding would break a table that the user builds in a section.
        Some(align) if variable.section.is_some() => align,
        Some(align) => align.max(context.layout.abi_align(pools, variable.value_type)),
        None => context.layout.preferred_align(pools, variable.value_type),
    }
}

/// Whether zero bytes will do for a constant.
pub fn is_zero(pools: &Pools, constant: Constant) -> bool {
    match &pools[constant].kind {
        ConstantKind::Null | ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
        ConstantKind::Int(bits) => bits.is_zero(),
        ConstantKind::Float(bits) => *bits == 0,
        ConstantKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        ConstantKind::Aggregate(members) => members.iter().all(|&member| is_zero(pools, member)),
        ConstantKind::Splat(lane) => is_zero(pools, *lane),
        _ => false,
    }
}

/// Whether a constant mentions the address of anything.
pub fn has_address(pools: &Pools, constant: Constant) -> bool {
    match &pools[constant].kind {
        ConstantKind::Global(_)
        | ConstantKind::DsoLocalEquivalent(_)
        | ConstantKind::NoCfi(_)
        | ConstantKind::BlockAddress { .. } => true,
        ConstantKind::Aggregate(members) => members.iter().any(|&member| has_address(pools, member)),
        ConstantKind::Expression(expression) => expression.operands.iter().any(|&operand| has_address(pools, operand)),
        ConstantKind::Splat(lane) => has_address(pools, *lane),
        _ => false,
    }
}

/// Zeros and padding are never written as such: they are the gaps before the next thing that is.
struct Writer<'a> {
    context: &'a Context<'a>,
    out: &'a mut String,
    written: u64,
}

impl Writer<'_> {
    fn constant(&mut self, constant: Constant, offset: u64) -> Result<(), Error> {
        let (pools, layout) = (&self.context.module.pools, self.context.layout);
        let ty = pools[constant].ty;
        let stride = match (&pools[constant].kind, &pools[ty]) {
            (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => return Ok(()),
            (ConstantKind::Bytes(bytes), _) => {
                self.bytes(bytes, offset);
                return Ok(());
            }
            (ConstantKind::Aggregate(fields), TypeKind::Struct { .. }) => {
                let placed = layout.struct_layout(pools, ty);
                return fields
                    .iter()
                    .zip(&placed.offsets)
                    .try_for_each(|(&field, at)| self.constant(field, offset + at));
            }
            (ConstantKind::Aggregate(_), &TypeKind::Array { element, .. }) => layout.size(pools, element),
            (ConstantKind::Aggregate(_) | ConstantKind::Splat(_), &TypeKind::Vector { element, .. })
                if layout.size_in_bits(pools, element) % 8 == 0 =>
            {
                layout.store_size(pools, element)
            }
            _ => return self.scalar(constant, offset),
        };
        let mut members = (0..).map_while(|index| Some((pools.member(constant, index)?, offset + index * stride)));
        members.try_for_each(|(member, offset)| self.constant(member, offset))
    }

    fn scalar(&mut self, constant: Constant, offset: u64) -> Result<(), Error> {
        let pools = &self.context.module.pools;
        let size = self.context.layout.store_size(pools, pools[constant].ty);
        let value = scalar::evaluate(self.context, constant)?;
        let Some(bits) = value.bits() else { return self.address(constant, &value, offset) };
        if bits.is_zero() {
            return Ok(());
        }
        if let (1 | 2 | 4 | 8, Ok(number)) = (size, u64::try_from(bits)) {
            self.item(size, number, offset);
        } else {
            self.bytes(&bits.to_bytes_le(), offset);
        }
        Ok(())
    }

    fn address(&mut self, constant: Constant, value: &Scalar, offset: u64) -> Result<(), Error> {
        let address_bits = u64::from(self.context.target.machine().address_bits);
        // An address in a wider integer is followed by zeros, which a difference need not be.
        let is_extensible = value.width <= address_bits || value.is_address();
        let width = value.width.min(address_bits);
        if !is_extensible || width < 8 || !width.is_power_of_two() {
            return Err(scalar::unsupported(self.context, constant));
        }
        self.item(width / 8, value, offset);
        Ok(())
    }

    fn item(&mut self, size: u64, value: impl std::fmt::Display, offset: u64) {
        self.pad_to(offset);
        match size {
            1 => directive!(self.out, ".byte {value}"),
            _ => directive!(self.out, ".{size}byte {value}"),
        }
        self.written += size;
    }

    fn bytes(&mut self, bytes: &[u8], offset: u64) {
        let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else { return };
        self.pad_to(offset);
        let mut lines = bytes[..=last].chunks(STRING_BYTES_PER_LINE).peekable();
        while let Some(line) = lines.next() {
            let is_terminated = lines.peek().is_none() && last + 1 < bytes.len();
            directive!(self.out, "{} {}", if is_terminated { ".asciz" } else { ".ascii" }, Quoted(line));
            self.written += line.len() as u64 + u64::from(is_terminated);
        }
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.written {
            directive!(self.out, ".zero {}", offset - self.written);
            self.written = offset;
        }
    }
}
