//! Parses the instructions that allocate or access memory, each from after its opcode.

use super::parser::{Parsed, Parser};
use crate::{Access, Align, InstructionData, Kind, Name, Ordering, Type, Value};

impl Parser<'_> {
    pub fn alloca(&mut self) -> Parsed<InstructionData> {
        let (in_alloca, swift_error) = (self.eat("inalloca"), self.eat("swifterror"));
        let allocated = self.value_type()?;
        let (mut count, mut align, mut address_space) = (None, None, 0);
        while self.eat_operand_comma() {
            if self.eat("align") {
                align = Some(self.alignment()?);
            } else if let Some(written) = self.address_space()? {
                address_space = written;
            } else if count.is_none() {
                count = Some(self.typed_value()?.0);
            } else {
                return self.expected("`align` or `addrspace`");
            }
        }
        let count = count.unwrap_or_else(|| self.pools.int(Type::I32, 1).into());
        let kind = Kind::Alloca { allocated, align, in_alloca, swift_error };
        Ok(InstructionData::new(kind, self.pools.pointer_type(address_space), &[count]))
    }

    pub fn load(&mut self) -> Parsed<InstructionData> {
        let (atomic, volatile) = (self.eat("atomic"), self.eat("volatile"));
        let ty = self.value_type()?;
        let (address, _) = self.next_operand()?;
        Ok(InstructionData::new(Kind::Load(self.access(atomic, volatile)?), ty, &[address]))
    }

    pub fn store(&mut self) -> Parsed<InstructionData> {
        let (atomic, volatile) = (self.eat("atomic"), self.eat("volatile"));
        let (value, _) = self.typed_value()?;
        let (address, _) = self.next_operand()?;
        Ok(InstructionData::new(Kind::Store(self.access(atomic, volatile)?), Type::VOID, &[value, address]))
    }

    pub fn fence(&mut self) -> Parsed<InstructionData> {
        let scope = self.scope()?;
        Ok(InstructionData::new(Kind::Fence { ordering: self.ordering()?, scope }, Type::VOID, &[]))
    }

    pub fn compare_exchange(&mut self) -> Parsed<InstructionData> {
        let (weak, volatile) = (self.eat("weak"), self.eat("volatile"));
        let (address, _) = self.typed_value()?;
        let (expected, ty) = self.next_operand()?;
        let (replacement, _) = self.next_operand()?;
        let (scope, success, failure) = (self.scope()?, self.ordering()?, self.ordering()?);
        let access = Access { align: self.trailing_alignment()?, volatile, ordering: Some(success), scope };
        let kind = Kind::CmpXchg { access, failure, weak };
        Ok(InstructionData::new(kind, self.pools.struct_type(&[ty, Type::I1]), &[address, expected, replacement]))
    }

    pub fn read_modify_write(&mut self) -> Parsed<InstructionData> {
        let volatile = self.eat("volatile");
        let operator = self.keyword("an atomic operation such as `add`")?;
        let (address, _) = self.typed_value()?;
        let (value, ty) = self.next_operand()?;
        let kind = Kind::AtomicRmw { operator, access: self.access(true, volatile)? };
        Ok(InstructionData::new(kind, ty, &[address, value]))
    }

    pub fn variadic_argument(&mut self) -> Parsed<InstructionData> {
        let (list, _) = self.typed_value()?;
        self.expect(",")?;
        Ok(InstructionData::new(Kind::VaArg, self.value_type()?, &[list]))
    }

    fn next_operand(&mut self) -> Parsed<(Value, Type)> {
        self.expect(",")?;
        self.typed_value()
    }

    fn access(&mut self, atomic: bool, volatile: bool) -> Parsed<Access> {
        let (scope, ordering) = if atomic { (self.scope()?, Some(self.ordering()?)) } else { (None, None) };
        Ok(Access { align: self.trailing_alignment()?, volatile, ordering, scope })
    }

    fn scope(&mut self) -> Parsed<Option<Name>> {
        self.after("syncscope", |parser| parser.parenthesised(Self::string_name))
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.keyword("a memory ordering such as `seq_cst`")
    }

    fn trailing_alignment(&mut self) -> Parsed<Option<Align>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect("align")?;
        self.alignment().map(Some)
    }
}
