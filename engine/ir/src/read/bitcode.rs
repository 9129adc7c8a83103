//! Recognises LLVM's bitcode, and finds the triple that it is for. All else is left to LLVM's own tools.
//!
//! Bitcode is a stream of bits in nested blocks, each of which states its length. The triple is a record near the start
//! of the module's block, before any record that is abbreviated.

const MAGIC: &[u8] = b"BC\xC0\xDE";
const WRAPPER: &[u8] = b"\xDE\xC0\x17\x0B";
const OUTERMOST_WIDTH: u64 = 2;
const ENTER_BLOCK: u64 = 1;
const PLAIN_RECORD: u64 = 3;
const MODULE_BLOCK: u64 = 8;
const TRIPLE_RECORD: u64 = 2;

/// Whether a file is LLVM's binary format, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER)
}

/// `None` if the module states no triple, or the file is damaged.
pub fn bitcode_triple(bytes: &[u8]) -> Option<String> {
    // The third word of the wrapper says where the stream starts.
    let start = if bytes.starts_with(WRAPPER) { Bits { bytes, position: 64 }.fixed(32)? } else { 0 };
    let mut bits = Bits { bytes: bytes.get(usize::try_from(start).ok()?..)?.strip_prefix(MAGIC)?, position: 0 };
    let mut width = OUTERMOST_WIDTH;
    loop {
        match bits.fixed(width)? {
            ENTER_BLOCK => {
                let (block, inner_width) = (bits.variable(8)?, bits.variable(4)?);
                bits.position = bits.position.next_multiple_of(32);
                let words = bits.fixed(32)?;
                if block == MODULE_BLOCK {
                    width = inner_width.min(32);
                } else {
                    bits.position += 32 * words;
                }
            }
            PLAIN_RECORD => {
                let (code, count) = (bits.variable(6)?, bits.variable(6)?);
                let text: Vec<_> = (0..count).map(|_| Some(bits.variable(6)? as u8)).collect::<Option<_>>()?;
                if code == TRIPLE_RECORD {
                    return String::from_utf8(text).ok();
                }
            }
            _ => return None,
        }
    }
}

struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl Bits<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        (0..width).try_fold(0, |value, bit| {
            let byte = self.bytes.get(usize::try_from(self.position / 8).ok()?)?;
            let next = u64::from(byte >> (self.position % 8) & 1);
            self.position += 1;
            Some(value | next << bit)
        })
    }

    /// A number in chunks, whose top bits say whether another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let (more, mut value) = (1 << (width - 1), 0);
        for shift in (0..u64::BITS).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Some(value);
            }
        }
        None
    }
}
