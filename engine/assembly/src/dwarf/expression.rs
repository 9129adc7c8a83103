//! DWARF's expressions, which tell a debugger where a value is or how to compute it.

use std::fmt::Write;

#[derive(Clone, Copy)]
pub enum Operation {
    Address = 0x03,
    Dereference = 0x06,
    Unsigned = 0x10,
    Signed = 0x11,
    And = 0x1a,
    Divide = 0x1b,
    Subtract = 0x1c,
    Remainder = 0x1d,
    Multiply = 0x1e,
    Or = 0x21,
    Add = 0x22,
    AddUnsigned = 0x23,
    ShiftLeft = 0x24,
    ShiftRight = 0x25,
    ShiftRightSigned = 0x26,
    Xor = 0x27,
    Equal = 0x29,
    AtLeast = 0x2a,
    Greater = 0x2b,
    AtMost = 0x2c,
    Less = 0x2d,
    Different = 0x2e,
    /// These three are followed by a code for each further number or register, up to [`SHORT_FORMS`].
    Literal0 = 0x30,
    Register0 = 0x50,
    FromRegister0 = 0x70,
    Register = 0x90,
    FromFrameBase = 0x91,
    FromRegister = 0x92,
    Piece = 0x93,
    CallFrameAddress = 0x9c,
    BitPiece = 0x9d,
    StackValue = 0x9f,
    EntryValue = 0xf3,
}

const SHORT_FORMS: u64 = 32;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Expression {
    bytes: Vec<u8>,
    /// The symbols whose addresses come before the bytes at some positions.
    symbols: Vec<(usize, String)>,
}

impl Expression {
    pub fn operation(&mut self, operation: Operation) -> &mut Self {
        self.bytes.push(operation as u8);
        self
    }

    pub fn unsigned(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
        self
    }

    pub fn signed(&mut self, mut number: i64) -> &mut Self {
        while !(-0x40..0x40).contains(&number) {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8 & 0x7f);
        self
    }

    fn numbered(&mut self, [short, long]: [Operation; 2], number: u64) -> &mut Self {
        if number >= SHORT_FORMS {
            return self.operation(long).unsigned(number);
        }
        self.bytes.push(short as u8 + number as u8);
        self
    }

    pub fn number(&mut self, number: i64) -> &mut Self {
        match u64::try_from(number) {
            Ok(number) => self.numbered([Operation::Literal0, Operation::Unsigned], number),
            Err(_) => self.operation(Operation::Signed).signed(number),
        }
    }

    pub fn address(&mut self, symbol: &str) -> &mut Self {
        self.operation(Operation::Address);
        self.symbols.push((self.bytes.len(), symbol.to_owned()));
        self
    }

    /// The register with a number, as a location.
    pub fn register(&mut self, number: u32) -> &mut Self {
        self.numbered([Operation::Register0, Operation::Register], number.into())
    }

    /// Pushes the contents of a register, plus an offset.
    pub fn contents(&mut self, number: u32, offset: i64) -> &mut Self {
        self.numbered([Operation::FromRegister0, Operation::FromRegister], number.into()).signed(offset)
    }

    /// Pushes what a register held when the function was entered, which the caller's entries tell.
    pub fn entry_value(&mut self, number: u32) -> &mut Self {
        let length = Expression::default().register(number).end();
        self.operation(Operation::EntryValue).unsigned(length as u64).register(number)
    }

    /// Says that so many bits of the value are those at an offset in the location before. With none, they are unknown.
    pub fn piece(&mut self, bits: u64, offset: u64) -> &mut Self {
        match (bits % 8, offset) {
            (0, 0) => self.operation(Operation::Piece).unsigned(bits / 8),
            _ => self.operation(Operation::BitPiece).unsigned(bits).unsigned(offset),
        }
    }

    /// A position that it can be [cut](Self::cut) at.
    pub fn end(&self) -> usize {
        self.bytes.len()
    }

    pub fn cut(&mut self, end: usize) {
        self.bytes.truncate(end);
        self.symbols.retain(|&(position, _)| position <= end);
    }

    /// In bytes.
    pub fn size(&self, address_bytes: u32) -> usize {
        self.bytes.len() + self.symbols.len() * address_bytes as usize
    }

    pub fn write(&self, address_bytes: u32, out: &mut String) {
        let mut start = 0;
        for (position, symbol) in &self.symbols {
            write_bytes(&self.bytes[std::mem::replace(&mut start, *position)..*position], out);
            directive!(out, ".{address_bytes}byte {symbol}");
        }
        write_bytes(&self.bytes[start..], out);
    }
}

fn write_bytes(bytes: &[u8], out: &mut String) {
    for (index, byte) in bytes.iter().enumerate() {
        // Writing to a string cannot fail.
        let _ = write!(out, "{}{byte}", if index == 0 { "\t.byte " } else { "," });
    }
    out.extend((!bytes.is_empty()).then_some('\n'));
}
