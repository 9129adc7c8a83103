//! The reader of textual IR. It outlines the text, gives every top-level name an id, and then parses the items.

mod attributes;
mod bitcode;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod lexer;
mod memory;
mod metadata;
mod numbers;
mod operations;
mod outline;
mod parser;
mod records;
mod settings;
mod symbols;
mod types;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::bitcode::{bitcode_triple, is_bitcode};
pub(crate) use self::lexer::is_name_byte;
use self::lexer::{Lexer, Token, TokenKind};
use self::outline::{Item, Outline};
use self::parser::{Parsed, Parser, defined_twice};
use self::settings::Setting;
use self::symbols::{Symbols, decode_identifier};
use crate::{Block, Cfg, Error, ErrorKind, Global, Identifier, MAX_INPUT_BYTES, Module, NamedMetadata, Span, TypeKind};

/// Definitions of metadata are so short that making a parser for each would take a tenth of their time.
const NODES_PER_PARSER: usize = 512;

/// Reads a module, on rayon's current pool. Neither the module nor the error depends on the number of threads.
///
/// Nothing but printing should be done with the module until [`check`](crate::check()) has accepted it.
pub fn read(text: &str) -> Result<Module, Error> {
    if text.len() > MAX_INPUT_BYTES {
        let message = format!("the input is longer than {MAX_INPUT_BYTES} bytes");
        return Err(Error::new(ErrorKind::Limit, Span::default(), message));
    }
    let reader = Reader { text, module: Module::default(), symbols: Symbols::for_text(text.len() as u32) };
    reader.read().map_err(|error| *error)
}

struct Reader<'a> {
    text: &'a str,
    module: Module,
    symbols: Symbols,
}

impl<'a> Reader<'a> {
    fn read(mut self) -> Parsed<Module> {
        let outline = Outline::scan(self.text)?;
        self.declare_names(&outline)?;
        self.declare_addressed_blocks(&outline);
        self.read_types(&outline.types)?;
        self.read_settings(&outline.settings)?;
        self.module.pools.settle();
        self.read_globals(&outline.globals)?;
        let define = |items: &[Item]| {
            let mut parser = self.parser(&items[0]);
            items.iter().find_map(|item| parser.moved_to(self.text, item.span).whole(Parser::metadata_definition).err())
        };
        if let Some(error) = outline.metadata.par_chunks(NODES_PER_PARSER).find_map_first(define) {
            return Err(error);
        }
        self.read_named_metadata(&outline.named_metadata)?;
        self.module.pools.settle();
        Ok(self.module)
    }

    fn parser(&self, item: &Item) -> Parser<'_> {
        Parser::new(&self.module.pools, &self.symbols, self.text, item.span)
    }

    /// The identifier in a token that starts with a sigil.
    fn identifier(&self, span: Span) -> Parsed<Identifier> {
        decode_identifier(&self.module.pools, &self.text[span.range()][1..], span)
    }

    fn declare_names(&mut self, outline: &Outline) -> Parsed<()> {
        for (index, item) in (0..).zip(&outline.globals) {
            if self.symbols.globals.insert(self.identifier(item.name)?, Global::from_u32(index)).is_some() {
                return defined_twice(self.text, item.name);
            }
        }
        for (item, node) in outline.metadata.iter().zip(self.module.pools.reserve_many(outline.metadata.len())) {
            if self.symbols.metadata.insert(self.identifier(item.name)?, node).is_some() {
                return defined_twice(self.text, item.name);
            }
        }
        Ok(())
    }

    fn tokens(&self, start: u32, end: u32) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let mut lexer = Lexer::new(&self.text[..end as usize], start as usize);
        std::iter::repeat_with(move || lexer.next_token()).take_while(|token| token.kind != TokenKind::End)
    }

    /// Settles the id of each block that a `blockaddress` names, as other items need it before its function is parsed.
    fn declare_addressed_blocks(&mut self, outline: &Outline) {
        const KEYWORD: &str = "blockaddress";
        let (text, finder) = (self.text.as_bytes(), memchr::memmem::Finder::new(KEYWORD));
        if finder.find(text).is_none() {
            return;
        }
        let items = outline.globals.iter().chain(&outline.metadata).chain(&outline.named_metadata);
        for item in items.filter(|item| finder.find(&text[item.span.range()]).is_some()) {
            let mut tokens = self.tokens(item.span.start, item.span.end);
            while tokens.any(|token| token.is(KEYWORD)) {
                // Each operand follows one mark. The parser reports whatever is malformed.
                if let Some(function) = tokens.nth(1).filter(|token| token.kind == TokenKind::Global)
                    && let Some(label) = tokens.nth(1).filter(|token| token.kind == TokenKind::Local)
                    && let (Ok(function), Ok(label)) = (self.identifier(function.span()), self.identifier(label.span()))
                    && let Some(function) = self.symbols.globals.get(function)
                {
                    let blocks = self.symbols.addressed_blocks.entry(function).or_default();
                    let next = Block::from_u32(blocks.len() as u32 + 1);
                    blocks.entry(label).or_insert(next);
                }
            }
        }
    }

    /// Parses each named type after those that it contains. Without typed pointers, no valid type contains itself.
    fn read_types(&mut self, items: &[Item]) -> Parsed<()> {
        // Node 0 is a root that leads to every type.
        let mut nodes = FxHashMap::default();
        for (node, item) in (1..).zip(items) {
            let name = self.identifier(item.name)?;
            self.symbols.types.insert(name, None);
            if nodes.insert(name, node).is_some() {
                return defined_twice(self.text, item.name);
            }
        }
        let mentions = |item: &Item| {
            let names = self.tokens(item.name.end, item.span.end).filter(|token| token.kind == TokenKind::Local);
            names.filter_map(|token| nodes.get(&self.identifier(token.span()).ok()?).copied()).collect::<Vec<_>>()
        };
        let graph = Cfg::from_successors(items.len() + 1, |node: usize| match node {
            0 => (1..=items.len()).rev().collect(),
            _ => mentions(&items[node - 1]),
        });
        for &node in graph.reverse_postorder()[1..].iter().rev() {
            let (name, ty) = self.parser(&items[node - 1]).whole(Parser::type_definition)?;
            self.symbols.types.insert(name, Some(ty));
            // Any other type is only an abbreviation.
            if let TypeKind::Struct { name: Some(own), .. } | TypeKind::Opaque(own) = self.module.pools[ty]
                && own == name
            {
                self.module.named_types.push(ty);
            }
        }
        Ok(())
    }

    fn read_settings(&mut self, items: &[Item]) -> Parsed<()> {
        for item in items {
            let setting = self.parser(item).whole(Parser::setting)?;
            match setting {
                Setting::SourceFilename(name) => self.module.source_filename = Some(name),
                Setting::Triple(triple) => self.module.triple = Some(triple),
                Setting::Layout(layout) => self.module.layout = *layout,
                Setting::Assembly(line) => self.module.assembly.push(line),
                Setting::Comdat(comdat) if self.symbols.comdats.insert(comdat.name) => self.module.comdats.push(comdat),
                Setting::Comdat(_) => return defined_twice(self.text, item.name),
                Setting::AttributeGroup(number, set) => {
                    let pools = &self.module.pools;
                    let group = self.symbols.attribute_groups.entry(number).or_default();
                    if *group != set && !pools[*group].is_empty() {
                        return parser::fail(ErrorKind::Name, item.name, format!("`#{number}` is defined twice"));
                    }
                    *group = set;
                }
            }
        }
        self.symbols.program_address_space = self.module.layout.program_address_space();
        Ok(())
    }

    fn read_globals(&mut self, items: &[Item]) -> Parsed<()> {
        let parse = |(index, item)| self.parser(item).whole(|parser| parser.global(Global::from_u32(index as u32)));
        let globals: Vec<_> = items.par_iter().enumerate().with_max_len(16).map(parse).collect();
        for parsed in globals {
            let (data, body) = parsed?;
            self.module.globals.push(data);
            self.module.functions.extend(body);
        }
        Ok(())
    }

    fn read_named_metadata(&mut self, items: &[Item]) -> Parsed<()> {
        let mut positions = FxHashMap::default();
        for item in items {
            let NamedMetadata { name, nodes } = self.parser(item).whole(Parser::named_metadata)?;
            // A second definition extends the first.
            let all = &mut self.module.named_metadata;
            let position = *positions.entry(name).or_insert_with(|| {
                all.push(NamedMetadata { name, nodes: Vec::new() });
                all.len() - 1
            });
            all[position].nodes.extend(nodes);
        }
        Ok(())
    }
}
