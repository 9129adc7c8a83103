//! Spells names and strings for the assembler, so that no byte of them is read as syntax.

use rulec_ir::{Global, Linkage, Module};
use rulec_target::Error;
use std::fmt::{self, Display, Write};

/// The assembler keeps symbols that start with this out of the object file.
const PRIVATE_PREFIX: &str = ".L";

/// The symbols that the assembler defines by itself.
const PREDEFINED: [&str; 5] = [".", ".text", ".data", ".bss", ".rodata"];

/// A private symbol that no name is spelt as.
pub fn numbered(global: Global) -> String {
    format!("{PRIVATE_PREFIX}{}", global.as_u32())
}

pub fn spell(module: &Module, global: Global) -> Result<String, Error> {
    let data = &module.globals[global];
    let name = module.pools.symbol(data.name);
    match (data.linkage, str::from_utf8(&name)) {
        (Linkage::Private, Ok(name)) if is_plain(name) => Ok(format!("{PRIVATE_PREFIX}{name}")),
        (Linkage::Private, _) => Ok(numbered(global)),
        // Nothing outside the module needs a local name.
        (Linkage::Internal, _) => {
            Ok(symbol(&name).filter(|symbol| !needs_alias(symbol)).unwrap_or_else(|| numbered(global)))
        }
        _ => symbol(&name).ok_or_else(|| unspellable(&module.display_global(global)).at(data.span.start)),
    }
}

/// Beside a relocation, the assembler misreads a symbol with an escape, or with what would end an operand or start
/// the relocation's name. So operands name such a symbol through an alias.
pub fn needs_alias(symbol: &str) -> bool {
    symbol.contains(['\\', ',', ';', '@'])
}

pub fn unspellable(name: &str) -> Error {
    Error::new(format!("the assembler has no way to spell the symbol `{name}`"))
}

/// Quoted symbols have no escapes for control characters, so a name that holds one has no spelling.
pub fn symbol(name: &[u8]) -> Option<String> {
    // This mark asks for the name without a platform's prefix, and ELF adds none.
    let name = str::from_utf8(name.strip_prefix(b"\x01").unwrap_or(name)).ok()?;
    if name.is_empty()
        || name.contains(char::is_control)
        || name.starts_with(PRIVATE_PREFIX)
        || PREDEFINED.contains(&name)
    {
        return None;
    }
    Some(if is_plain(name) {
        name.to_owned()
    } else {
        format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    })
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

/// Prints bytes as a string literal.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' => write!(out, "\\{}", char::from(byte))?,
                b'\n' => out.write_str("\\n")?,
                b' '..=b'~' => out.write_char(char::from(byte))?,
                _ => write!(out, "\\{byte:03o}")?,
            }
        }
        out.write_char('"')
    }
}
