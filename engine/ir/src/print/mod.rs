//! The printer of textual IR. Numbers of values, groups and metadata follow the order of the output, never ids.

mod constants;
mod excerpts;
mod functions;
mod globals;
mod instructions;
mod locals;
mod metadata;
mod types;

use std::fmt;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub use self::excerpts::Excerpts;
use self::locals::LocalNames;
use crate::read::is_name_byte;
use crate::{AttributeSet, Constant, Function, Global, Identifier, Instruction, Metadata, Module, Name, Pools, Type};

/// So many bytes of metadata are handed on at once.
const CHUNK: usize = 1 << 14;

/// Numbers things in the order in which they are first mentioned.
struct Numbering<T> {
    numbers: FxHashMap<T, u32>,
    order: Vec<T>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { numbers: FxHashMap::default(), order: Vec::new() }
    }

    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() as u32 - 1
        })
    }

    /// Forgets all but the first items.
    fn truncate(&mut self, count: usize) {
        self.order.drain(count..).for_each(|item| _ = self.numbers.remove(&item));
    }
}

/// Writes to a buffer, so that no step has an error to pass on.
struct Printer<'a> {
    pools: &'a Pools,
    /// `None` when only a type is printed.
    module: Option<&'a Module>,
    /// Names are bytes, so it is made text only when it is handed out.
    output: Vec<u8>,
    nodes: Numbering<Metadata>,
    groups: Numbering<AttributeSet>,
    /// The names in the functions that a `blockaddress` has pointed into.
    addressed: FxHashMap<Global, Option<LocalNames>>,
}

impl<'a> Printer<'a> {
    fn new(pools: &'a Pools, module: Option<&'a Module>) -> Self {
        let (nodes, groups) = (Numbering::new(), Numbering::new());
        Self { pools, module, output: Vec::new(), nodes, groups, addressed: FxHashMap::default() }
    }

    fn finish(mut self, print: impl FnOnce(&mut Self)) -> String {
        print(&mut self);
        self.take_text()
    }

    fn take_text(&mut self) -> String {
        String::from_utf8(std::mem::take(&mut self.output)).expect("bytes that are not text are printed as escapes")
    }

    fn module(&self) -> &'a Module {
        self.module.expect("anything but a type is printed with its module")
    }

    #[inline(always)]
    fn put(&mut self, text: &str) -> &mut Self {
        self.output.extend_from_slice(text.as_bytes());
        self
    }

    #[inline(always)]
    fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.put(text) } else { self }
    }

    /// A space and a keyword, if there is one.
    fn keyword(&mut self, keyword: Option<impl Into<&'static str>>) -> &mut Self {
        match keyword {
            Some(keyword) => self.put(" ").put(keyword.into()),
            None => self,
        }
    }

    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    /// A name that is a piece of syntax, such as a keyword.
    fn verbatim(&mut self, name: Name) -> &mut Self {
        self.output.extend_from_slice(&self.pools[name]);
        self
    }

    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            print(self.put_if(index > 0, ", "), item);
        }
        self
    }

    fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> &mut Self {
        let (mut rest, digit) = (bytes, |value: u8| b"0123456789ABCDEF"[usize::from(value)]);
        while let Some(position) = rest.iter().position(|&byte| !is_plain(byte)) {
            self.output.extend_from_slice(&rest[..position]);
            self.output.extend([b'\\', digit(rest[position] >> 4), digit(rest[position] & 15)]);
            rest = &rest[position + 1..];
        }
        self.output.extend_from_slice(rest);
        self
    }

    fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.put("\"").escaped(bytes, |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')).put("\"")
    }

    fn string(&mut self, name: Name) -> &mut Self {
        self.quoted(&self.pools[name])
    }

    /// `prefix` and a string, if there is one.
    fn optional_string(&mut self, prefix: &str, name: Option<Name>) -> &mut Self {
        match name {
            Some(name) => self.put(prefix).string(name),
            None => self,
        }
    }

    fn identifier(&mut self, sigil: &str, identifier: Identifier) -> &mut Self {
        self.put(sigil);
        let name = match identifier {
            Identifier::Numbered(number) => return self.number(number),
            Identifier::Named(name) => name,
        };
        let bytes = &self.pools[name];
        let starts_well = bytes.first().is_some_and(|first| !first.is_ascii_digit());
        let is_bare = starts_well && bytes.iter().all(|&byte| is_name_byte(byte) && byte != b'$');
        if is_bare { self.verbatim(name) } else { self.string(name) }
    }

    fn global_name(&mut self, global: Global) -> &mut Self {
        self.identifier("@", self.module().globals[global].name)
    }

    fn flush(&mut self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let result = formatter.write_str(str::from_utf8(&self.output).map_err(|_| fmt::Error)?);
        self.output.clear();
        result
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer::new(&self.pools, Some(self));
        printer.preamble();
        let bodies: FxHashMap<_, _> = self.functions.iter().map(|function| (function.global, function)).collect();
        for global in self.globals.keys() {
            printer.global(global, bodies.get(&global).copied());
            printer.flush(formatter)?;
        }
        printer.attribute_groups();
        printer.named_metadata();
        // Printing a node numbers those that it mentions, so the list grows until all are printed.
        let mut number = 0;
        while let Some(&node) = printer.nodes.order.get(number) {
            printer.put_if(number == 0, "\n").put("!").number(number).put(" = ").node_body(node).put("\n");
            if printer.output.len() > CHUNK {
                printer.flush(formatter)?;
            }
            number += 1;
        }
        printer.flush(formatter)
    }
}

impl Pools {
    pub fn display_type(&self, ty: Type) -> String {
        Printer::new(self, None).finish(|printer| _ = printer.ty(ty))
    }
}

impl Module {
    fn display(&self, print: impl FnOnce(&mut Printer)) -> String {
        Printer::new(&self.pools, Some(self)).finish(print)
    }

    /// `@name`
    pub fn display_global(&self, global: Global) -> String {
        self.display(|printer| _ = printer.global_name(global))
    }

    /// A constant after its type.
    pub fn display_constant(&self, constant: Constant) -> String {
        self.display(|printer| _ = printer.typed_constant(constant))
    }

    /// An instruction without its metadata. It numbers the whole function, so it is meant for messages.
    pub fn display_instruction(&self, function: &Function, instruction: Instruction) -> String {
        self.display(|printer| printer.instruction(function, &LocalNames::new(&self.pools, function), instruction))
    }

    /// One function, whose groups and metadata are numbered afresh.
    pub fn display_function(&self, function: &Function) -> String {
        self.display(|printer| printer.global(function.global, Some(function)))
    }
}
