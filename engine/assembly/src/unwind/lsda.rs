//! The language-specific data area, in the format that the personality routines of C, C++ and Rust read.
//!
//! Its *call-site table* maps ranges of code to a landing pad and an action. An *action* is a linked list of clauses, each
//! a number: a selector to catch, zero to clean up, or a negative offset into the filters. The *type table* lists what
//! the selectors stand for, backwards from its base, and the filters follow the base.
//!
//! ```text
//! call sites   start, length, pad, action 3     An exception from a call outside every range ends the program,
//!              start, length, 0, 0              so the calls that have no landing pad get ranges too.
//! actions      1: clean up; the end             3: catch type 1; go on at 1
//! types        the description of type 1
//! ```

use rulec_machine::{Block, Clause, Handler, Handlers};
use rulec_target::{Scheme, Target};
use rustc_hash::FxHashMap;

/// DWARF's codes for how an address is written. `INDIRECT` is the distance to a place that holds it, in four bytes.
pub const INDIRECT: u8 = 0x9b;
pub const RELATIVE: u8 = 0x1b;
const OMITTED: u8 = 0xff;
const ABSOLUTE: u8 = 0;
/// An assembler cannot encode the length of code in fewer bytes where the linker may shorten that code.
const FOUR_BYTES: u8 = 3;

/// Some assemblers take only numbers in LEB128, so the one distance that has that form is counted here.
const DISTANCE_BYTES: usize = 4;

/// Calls that follow each other in the text, and that unwind alike. Its ends are numbers of labels.
struct Site {
    start: usize,
    /// `None` if it reaches to the next site.
    end: Option<usize>,
    landing: Option<(Block, Handler)>,
}

/// The table of one function, as its instructions are printed.
pub struct CallSites {
    /// What the labels of the function's blocks start with.
    prefix: String,
    sites: Vec<Site>,
    /// The number of the last label. Label 0 is the start of the function.
    label: usize,
}

impl CallSites {
    /// Writes the label for the start of the function.
    pub fn open(prefix: String, out: &mut String) -> CallSites {
        out.extend([&prefix, "site0:\n"]);
        CallSites { prefix, sites: Vec::new(), label: 0 }
    }

    /// The label of the whole area.
    pub fn name(&self) -> String {
        format!("{}handlers", self.prefix)
    }

    fn next_label(&mut self, out: &mut String) -> usize {
        self.label += 1;
        out.extend([&self.prefix, "site", &self.label.to_string(), ":\n"]);
        self.label
    }

    /// Comes before anything that may call a function.
    pub fn before_call(&mut self, landing: Option<(Block, Handler)>, out: &mut String) {
        if self.sites.last().is_none_or(|last| last.landing != landing) {
            let start = if landing.is_some() { self.next_label(out) } else { self.label };
            self.sites.push(Site { start, end: None, landing });
        }
    }

    pub fn after_invoke(&mut self, out: &mut String) {
        let end = self.next_label(out);
        if let Some(last) = self.sites.last_mut() {
            last.end = Some(end);
        }
    }

    /// Writes the label for the end of the code.
    pub fn end_code(&mut self, out: &mut String) {
        self.next_label(out);
    }

    /// Writes the area into the current section.
    pub fn write(&self, target: &Target, scheme: Scheme, handlers: &Handlers, out: &mut String) {
        let (prefix, name, mut actions) = (&self.prefix, self.name(), Actions::new(scheme));
        let firsts: Vec<usize> = handlers.clauses.values().map(|clauses| actions.list(clauses)).collect();
        let has_types = !handlers.types.is_empty() || !actions.filters.is_empty();
        let action = |site: &Site| site.landing.map_or(0, |(_, handler)| firsts[handler.as_u32() as usize]);
        let bytes: usize = self.sites.iter().map(|site| 12 + unsigned_length(action(site) as u64)).sum();
        directive!(out, ".balign 4\n{name}:\n\t.byte {OMITTED}");
        if has_types {
            // The distance to the base of the types has a fixed length, so that it does not depend on itself.
            let header = 2 + DISTANCE_BYTES;
            let tables = 1 + unsigned_length(bytes as u64) + bytes + actions.bytes;
            let distance = (header + tables).next_multiple_of(4) + 4 * handlers.types.len() - header;
            directive!(out, ".byte {}", if scheme == Scheme::Ehabi { ABSOLUTE } else { INDIRECT });
            for group in 0..DISTANCE_BYTES {
                let more = if group + 1 < DISTANCE_BYTES { 0x80 } else { 0 };
                directive!(out, ".byte {}", distance >> (7 * group) & 0x7f | more);
            }
        } else {
            directive!(out, ".byte {OMITTED}");
        }
        directive!(out, ".byte {FOUR_BYTES}\n\t.uleb128 {bytes}");
        for (position, site) in self.sites.iter().enumerate() {
            let next = self.sites.get(position + 1).map_or(self.label, |next| next.start);
            let (start, end) = (site.start, site.end.unwrap_or(next));
            let pad =
                site.landing.map_or("0".to_owned(), |(pad, _)| format!("{prefix}{} - {prefix}site0", pad.as_u32()));
            directive!(
                out,
                ".4byte {prefix}site{start} - {prefix}site0, {prefix}site{end} - {prefix}site{start}, {pad}"
            );
            directive!(out, ".uleb128 {}", action(site));
        }
        for (clause, link) in &actions.records {
            directive!(out, ".sleb128 {clause}\n\t.sleb128 {link}");
        }
        if has_types {
            self.write_types(target, scheme, handlers, &actions.filters, out);
        }
    }

    fn write_types(&self, target: &Target, scheme: Scheme, handlers: &Handlers, filters: &[u32], out: &mut String) {
        let name = self.name();
        let reference = |selector: u32, out: &mut String| match (
            selector.checked_sub(1).and_then(|index| handlers.types[index as usize].as_ref()),
            scheme,
        ) {
            (None, _) => directive!(out, ".4byte 0"),
            (Some(ty), Scheme::Ehabi) => directive!(out, ".word {ty}(target2)"),
            (Some(_), Scheme::Dwarf) => directive!(out, ".4byte {name}_type{selector} - ."),
        };
        directive!(out, ".balign 4");
        (1..=handlers.types.len() as u32).rev().for_each(|selector| reference(selector, out));
        if scheme == Scheme::Ehabi {
            return filters.iter().for_each(|&selector| reference(selector, out));
        }
        filters.iter().for_each(|selector| directive!(out, ".uleb128 {selector}"));
        for (selector, ty) in (1..).zip(&handlers.types).filter_map(|(selector, ty)| Some((selector, ty.as_ref()?))) {
            hold_address(target, &format!("{name}_type{selector}"), ty, out);
        }
    }
}

/// Defines a label for a place that holds an address, so that read-only tables need no dynamic relocation. It joins the
/// group of the current section, and has a section of its own, so the linker can drop it.
pub fn hold_address(target: &Target, label: &str, address: &str, out: &mut String) {
    let bytes = target.machine().address().bytes();
    directive!(out, ".pushsection .data.rel.ro{label},\"aw?\"\n\t.balign {bytes}\n{label}:");
    directive!(out, ".{bytes}byte {address}\n\t.popsection");
}

/// The action table and the filters. Lists that end alike share their ends.
struct Actions {
    scheme: Scheme,
    /// Each is a clause, and the distance from that field to the next record, or zero.
    records: Vec<(i64, i64)>,
    bytes: usize,
    /// The number of each record, by its clause and the number of the next. A number is one more than an offset.
    numbers: FxHashMap<(i64, usize), usize>,
    /// Each ends in a zero.
    filters: Vec<u32>,
    filter_size: usize,
    filter_clauses: FxHashMap<Vec<u32>, i64>,
}

impl Actions {
    fn new(scheme: Scheme) -> Actions {
        let (records, numbers, filters, filter_clauses) = Default::default();
        Actions { scheme, records, bytes: 0, numbers, filters, filter_size: 0, filter_clauses }
    }

    /// The number of the first record for some clauses. To clean up needs none.
    fn list(&mut self, clauses: &[Clause]) -> usize {
        if clauses == [Clause::Cleanup] {
            return 0;
        }
        clauses.iter().rev().fold(0, |next, clause| {
            let clause = match clause {
                Clause::Catch(selector) => i64::from(*selector),
                Clause::Filter(selectors) => self.filter(selectors),
                Clause::Cleanup => 0,
            };
            *self.numbers.entry((clause, next)).or_insert_with(|| {
                let (number, field) = (self.bytes + 1, self.bytes + signed_length(clause));
                let link = if next == 0 { 0 } else { next as i64 - 1 - field as i64 };
                self.records.push((clause, link));
                self.bytes = field + signed_length(link);
                number
            })
        })
    }

    /// The offset of a filter counts bytes, or words under the Exception Handling ABI.
    fn filter(&mut self, selectors: &[u32]) -> i64 {
        *self.filter_clauses.entry(selectors.to_vec()).or_insert_with(|| {
            let clause = -1 - self.filter_size as i64;
            for &selector in selectors.iter().chain(&[0]) {
                self.filters.push(selector);
                self.filter_size += if self.scheme == Scheme::Ehabi { 1 } else { unsigned_length(selector.into()) };
            }
            clause
        })
    }
}

/// The bytes that a number takes in LEB128.
fn unsigned_length(number: u64) -> usize {
    number.checked_ilog2().unwrap_or(0) as usize / 7 + 1
}

fn signed_length(number: i64) -> usize {
    unsigned_length((number ^ number >> 63).cast_unsigned() << 1)
}
