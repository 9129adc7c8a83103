//! Writes DWARF's debugging information entries as assembly, with their abbreviations and lists of ranges and locations.

use super::expression::Expression;
use rulec_ir::Metadata;
use rulec_machine::module::names::Quoted;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;

/// What the labels of this module start with. No symbol does, and no label of a function.
pub const LABEL: &str = ".L0.";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tag {
    Array = 0x01,
    Class = 0x02,
    Enumeration = 0x04,
    Parameter = 0x05,
    LexicalBlock = 0x0b,
    Member = 0x0d,
    Pointer = 0x0f,
    Reference = 0x10,
    CompileUnit = 0x11,
    Structure = 0x13,
    Subroutine = 0x15,
    Typedef = 0x16,
    Union = 0x17,
    MoreParameters = 0x18,
    Inheritance = 0x1c,
    InlinedSubroutine = 0x1d,
    Subrange = 0x21,
    Base = 0x24,
    Const = 0x26,
    Enumerator = 0x28,
    Subprogram = 0x2e,
    Variable = 0x34,
    Volatile = 0x35,
    Restrict = 0x37,
    Unspecified = 0x3b,
    RvalueReference = 0x42,
    Atomic = 0x47,
    CallSite = 0x4109,
    CallArgument = 0x410a,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Attribute {
    Location = 0x02,
    Name = 0x03,
    ByteSize = 0x0b,
    BitSize = 0x0d,
    LineTable = 0x10,
    LowAddress = 0x11,
    HighAddress = 0x12,
    Language = 0x13,
    Directory = 0x1b,
    Constant = 0x1c,
    Inline = 0x20,
    Producer = 0x25,
    Prototyped = 0x27,
    AbstractOrigin = 0x31,
    Count = 0x37,
    MemberOffset = 0x38,
    DeclarationFile = 0x3a,
    DeclarationLine = 0x3b,
    Declaration = 0x3c,
    Encoding = 0x3e,
    External = 0x3f,
    FrameBase = 0x40,
    Type = 0x49,
    Ranges = 0x55,
    CallFile = 0x58,
    CallLine = 0x59,
    BitOffset = 0x6b,
    LinkageName = 0x6e,
    CallValue = 0x2111,
    TailCall = 0x2115,
    AllTailCalls = 0x2116,
}

pub enum Datum {
    Text(Vec<u8>),
    Unsigned(u64),
    Signed(i64),
    True,
    Address(String),
    /// The entry for a node, which is written later unless it has been.
    Entry(Metadata),
    /// A label in another section of debug information.
    Offset(String),
    /// The entry that declares a symbol that is called, which is written at the end.
    Callee(String),
    Expression(Expression),
}

pub type Attributes = Vec<(Attribute, Datum)>;

impl Datum {
    fn form(&self) -> u8 {
        match self {
            Datum::Address(_) => 0x01,
            Datum::Text(_) => 0x08,
            Datum::Signed(_) => 0x0d,
            Datum::Unsigned(_) => 0x0f,
            Datum::Entry(_) | Datum::Callee(_) => 0x13,
            Datum::Offset(_) => 0x17,
            Datum::Expression(_) => 0x18,
            Datum::True => 0x19,
        }
    }
}

/// The tag of an entry, whether it has children, and its attributes with their forms.
type Abbreviation = (Tag, bool, Vec<(Attribute, u8)>);

#[derive(Default)]
pub struct Entries {
    pub address_bytes: u32,
    /// The contents of four sections.
    pub entries: String,
    pub abbreviations: String,
    pub ranges: String,
    pub locations: String,
    codes: FxHashMap<Abbreviation, usize>,
    labels: FxHashMap<Metadata, usize>,
    /// The nodes that have been referred to and not written.
    pending: VecDeque<Metadata>,
    callees: BTreeMap<String, usize>,
    local_labels: usize,
}

impl Entries {
    pub fn new(address_bytes: u32) -> Entries {
        Entries { address_bytes, ..Entries::default() }
    }

    /// A node whose entry must be written next.
    pub fn next_wanted(&mut self) -> Option<Metadata> {
        let node = self.pending.pop_front()?;
        self.entries += &format!("{LABEL}entry{}:\n", self.labels[&node]);
        Some(node)
    }

    pub fn leaf(&mut self, tag: Tag, attributes: Attributes) {
        self.entry(tag, false, attributes);
    }

    /// The entries from here to [`Entries::close`] are its children.
    pub fn open(&mut self, tag: Tag, attributes: Attributes) {
        self.entry(tag, true, attributes);
    }

    pub fn close(&mut self) {
        directive!(&mut self.entries, ".byte 0");
    }

    /// The attributes of an entry that covers the code between some pairs of labels.
    pub fn covering(&mut self, mut ranges: Vec<[String; 2]>) -> Attributes {
        if ranges.len() == 1 {
            let ends = ranges.remove(0).map(Datum::Address);
            return [Attribute::LowAddress, Attribute::HighAddress].into_iter().zip(ends).collect();
        }
        vec![self.range_list(ranges)]
    }

    pub fn range_list(&mut self, ranges: Vec<[String; 2]>) -> (Attribute, Datum) {
        let label = self.local_label();
        self.ranges.extend([&label, ":\n"]);
        for [start, end] in ranges.into_iter().chain([["0", "0"].map(str::to_owned)]) {
            directive!(&mut self.ranges, ".{}byte {start}, {end}", self.address_bytes);
        }
        (Attribute::Ranges, Datum::Offset(label))
    }

    /// A list of the expressions that hold between some pairs of addresses.
    pub fn location_list<'e>(&mut self, list: impl Iterator<Item = ([impl Display; 2], &'e Expression)>) -> Datum {
        let (label, bytes, out) = (self.local_label(), self.address_bytes, &mut self.locations);
        out.extend([&label, ":\n"]);
        for ([start, end], expression) in list {
            directive!(out, ".{bytes}byte {start}, {end}\n\t.2byte {}", expression.size(bytes));
            expression.write(bytes, out);
        }
        directive!(out, ".{bytes}byte 0, 0");
        Datum::Offset(label)
    }

    /// Declares the symbols that are called. A debugger finds each by its name.
    pub fn declare_callees(&mut self) {
        for (symbol, number) in std::mem::take(&mut self.callees) {
            self.entries += &format!("{LABEL}callee{number}:\n");
            let name = Datum::Text(symbol.trim_matches('"').into());
            self.leaf(Tag::Subprogram, vec![(Attribute::LinkageName, name), (Attribute::Declaration, Datum::True)]);
        }
    }

    fn local_label(&mut self) -> String {
        self.local_labels += 1;
        format!("{LABEL}{}", self.local_labels)
    }

    fn entry(&mut self, tag: Tag, has_children: bool, attributes: Attributes) {
        let forms = attributes.iter().map(|(attribute, datum)| (*attribute, datum.form())).collect();
        let (next, out) = (self.codes.len() + 1, &mut self.abbreviations);
        let code = *self.codes.entry((tag, has_children, forms)).or_insert_with_key(|(_, _, forms)| {
            let pairs = forms.iter().flat_map(|&(attribute, form)| [attribute as u16, form.into()]);
            directive!(out, ".uleb128 {next}");
            // Some assemblers take only one number in this directive.
            for number in [tag as u16, has_children.into()].into_iter().chain(pairs).chain([0, 0]) {
                directive!(out, ".uleb128 {number}");
            }
            next
        });
        directive!(&mut self.entries, ".uleb128 {code}");
        attributes.into_iter().for_each(|(_, datum)| self.datum(datum));
    }

    fn datum(&mut self, datum: Datum) {
        let out = &mut self.entries;
        match datum {
            Datum::Text(text) => directive!(out, ".asciz {}", Quoted(&text)),
            Datum::Unsigned(number) => directive!(out, ".uleb128 {number}"),
            Datum::Signed(number) => directive!(out, ".sleb128 {number}"),
            Datum::True => {}
            Datum::Address(label) => directive!(out, ".{}byte {label}", self.address_bytes),
            Datum::Entry(node) => {
                let next = self.labels.len();
                let number = self.labels.entry(node).or_insert_with(|| {
                    self.pending.push_back(node);
                    next
                });
                directive!(out, ".4byte {LABEL}entry{number} - {LABEL}unit");
            }
            Datum::Offset(label) => directive!(out, ".4byte {label}"),
            Datum::Callee(symbol) => {
                let next = self.callees.len();
                directive!(out, ".4byte {LABEL}callee{} - {LABEL}unit", self.callees.entry(symbol).or_insert(next));
            }
            Datum::Expression(expression) => {
                directive!(out, ".uleb128 {}", expression.size(self.address_bytes));
                expression.write(self.address_bytes, out);
            }
        }
    }
}
