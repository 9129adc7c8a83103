//! Finds where each top-level item starts and what it defines, without reading inside its brackets.
//!
//! With every name known beforehand, the items can be parsed independently and in parallel.

use super::lexer::{Lexer, Token, TokenKind};
use super::parser::{Parsed, fail, unexpected};
use crate::{ErrorKind, Span};

#[derive(Clone, Copy)]
pub(super) struct Item {
    /// From its first token to the first token of the next item.
    pub span: Span,
    /// The token that it defines.
    pub name: Span,
}

/// The items of a module, by the stage that parses them.
#[derive(Default)]
pub(super) struct Outline {
    /// The target, module assembly, comdats and attribute groups.
    pub settings: Vec<Item>,
    pub types: Vec<Item>,
    pub globals: Vec<Item>,
    pub metadata: Vec<Item>,
    pub named_metadata: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Setting,
    Type,
    Global,
    /// A function whose name is still to come.
    Function,
    Metadata,
    NamedMetadata,
    /// Link-time summaries and use-list orders: caches and hints that any change to the module makes stale.
    Ignored,
}

/// The stage of the item that starts at `token`, if one does.
fn item_start(token: Token, lexer: &Lexer) -> Option<Stage> {
    match token.kind {
        TokenKind::Word => match token.text {
            "define" | "declare" => Some(Stage::Function),
            "attributes" | "source_filename" | "module" => Some(Stage::Setting),
            "target" if lexer.peek_byte() != Some(b'(') => Some(Stage::Setting),
            "uselistorder" | "uselistorder_bb" => Some(Stage::Ignored),
            _ => None,
        },
        _ if lexer.peek_byte() != Some(b'=') => None,
        TokenKind::Global => Some(Stage::Global),
        TokenKind::Local => Some(Stage::Type),
        TokenKind::Comdat => Some(Stage::Setting),
        TokenKind::MetadataNumber => Some(Stage::Metadata),
        TokenKind::MetadataName => Some(Stage::NamedMetadata),
        TokenKind::Summary => Some(Stage::Ignored),
        _ => None,
    }
}

impl Outline {
    pub fn scan(text: &str) -> Parsed<Self> {
        let mut lexer = Lexer::new(text, if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
        let mut outline = Self::default();
        let mut current: Option<(Stage, Item)> = None;
        loop {
            let token = lexer.next_token();
            if token.kind == TokenKind::End {
                outline.finish(current, token)?;
                return Ok(outline);
            }
            if let Some(stage) = item_start(token, &lexer) {
                outline.finish(current.replace((stage, Item { span: token.span(), name: token.span() })), token)?;
                if stage == Stage::Metadata {
                    lexer.skip_plain_definition();
                }
                continue;
            }
            let Some((stage, item)) = current.as_mut().filter(|_| token.kind != TokenKind::Invalid) else {
                return unexpected(token, "a function, global, type or metadata");
            };
            let close = match token.text {
                "(" => b')',
                "[" => b']',
                "{" => b'}',
                _ if token.kind == TokenKind::Global && *stage == Stage::Function => {
                    let is_replaced = super::records::is_debug_intrinsic(token);
                    (*stage, item.name) = (if is_replaced { Stage::Ignored } else { Stage::Global }, token.span());
                    continue;
                }
                _ => continue,
            };
            if !lexer.skip_group(token.text.as_bytes()[0], close) {
                let message = format!("this `{}`, or a string inside it, is never closed", token.text);
                return fail(ErrorKind::Syntax, token.span(), message);
            }
        }
    }

    fn finish(&mut self, current: Option<(Stage, Item)>, next: Token) -> Parsed<()> {
        let Some((stage, mut item)) = current else { return Ok(()) };
        item.span.end = next.start;
        match stage {
            Stage::Setting => self.settings.push(item),
            Stage::Type => self.types.push(item),
            Stage::Global => self.globals.push(item),
            Stage::Function => return fail(ErrorKind::Syntax, item.name, "this function has no `@name`"),
            Stage::Metadata => self.metadata.push(item),
            Stage::NamedMetadata => self.named_metadata.push(item),
            Stage::Ignored => {}
        }
        Ok(())
    }
}
