//! Names derived rules, gathers those of one shape into families, and lays them out as a rule file.
//!
//! Rules whose words differ only in operations, types, instructions, members and numbers are the rows of one table. The
//! columns that follow from the types become an outer family where several rows share them, so twelve vector types and
//! ten operations take 22 rows and not 120.

use super::spelling::{Role, Words};
use rustc_hash::{FxHashMap, FxHashSet};

const LINE_LENGTH: usize = 120;
const MAX_NAME_PARTS: usize = 3;

/// A rule, and what its place in the file and its name depend on.
pub struct Entry {
    pub words: Words,
    pub topic: Topic,
    /// The operand that it makes, if it makes one.
    pub operand: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Operands,
    Constants,
    Integers,
    Conditions,
    Floats,
    Memory,
    Control,
    Vectors,
}

impl Topic {
    fn heading(self) -> &'static str {
        match self {
            Topic::Operands => "What operands absorb",
            Topic::Constants => "Constants",
            Topic::Integers => "Integers",
            Topic::Conditions => "Comparisons and selects",
            Topic::Floats => "Floats",
            Topic::Memory => "Loads and stores",
            Topic::Control => "Control flow",
            Topic::Vectors => "Vectors",
        }
    }
}

/// Items in groups, in the order in which each key first occurs.
fn grouped<T, K: Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (FxHashMap::default(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

/// No rule gets a name among `taken`.
pub fn write(entries: &[Entry], mut taken: FxHashSet<String>) -> String {
    let mut topics = grouped(entries, |entry| entry.topic);
    topics.sort_by_key(|entries| entries[0].topic);
    let mut text = String::new();
    for entries in &topics {
        if topics.len() > 1 {
            text += &format!("\n// {}.\n", entries[0].topic.heading());
        }
        text += "\n";
        let shape = |entry: &&Entry| {
            let words = entry
                .words
                .0
                .iter()
                .map(|(role, text)| (*role, if *role == Role::Text { text.clone() } else { String::new() }));
            words.collect::<Vec<_>>()
        };
        for table in grouped(entries.iter().copied(), shape).iter().flat_map(|rules| factored(rules)) {
            text += &table.text(&mut taken);
        }
    }
    text
}

/// Rules of one shape that are every combination of the rows of their levels.
struct Table<'a> {
    first: &'a Entry,
    /// From the outermost: the positions of some words, and the rules that give their rows.
    levels: Vec<(Vec<usize>, Vec<&'a Entry>)>,
}

fn cells<'a>(entry: &'a Entry, columns: &[usize]) -> Vec<&'a str> {
    columns.iter().map(|column| entry.words.0[*column].1.as_str()).collect()
}

fn factored<'a>(rules: &[&'a Entry]) -> Vec<Table<'a>> {
    let all: Vec<usize> = (0..rules[0].words.0.len()).collect();
    let types: Vec<usize> = all.iter().copied().filter(|column| rules[0].words.0[*column].0 == Role::Type).collect();
    let by_types = grouped(rules.iter().copied(), |rule| cells(rule, &types));
    let follows_types = |column: &usize| {
        let is_uniform =
            |group: &Vec<&Entry>| group.iter().all(|rule| rule.words.0[*column] == group[0].words.0[*column]);
        by_types.iter().all(is_uniform)
    };
    let (outer, inner): (Vec<usize>, Vec<usize>) = all.iter().copied().partition(follows_types);
    let rows = grouped(rules.iter().copied(), |rule| cells(rule, &inner));
    let alike = grouped(rows, |row| row.iter().map(|rule| cells(rule, &outer)).collect::<Vec<_>>());
    let table = |rows: &Vec<Vec<&'a Entry>>| Table {
        first: rows[0][0],
        levels: vec![(outer.clone(), rows[0].clone()), (inner.clone(), rows.iter().map(|row| row[0]).collect())],
    };
    // Many small tables are harder to read than one list.
    let flat = Table { first: rules[0], levels: vec![(all.clone(), rules.to_vec())] };
    let tables = if 3 * alike.len() > rules.len() { vec![flat] } else { alike.iter().map(table).collect() };
    let distinct = |rules: &[&Entry], column: usize| grouped(rules, |rule| &rule.words.0[column].1).len();
    let has_key = |(columns, rules): &(Vec<usize>, Vec<&Entry>)| {
        rules.len() == 1 || columns.iter().any(|column| distinct(rules, *column) == rules.len())
    };
    if tables.iter().all(|table| table.levels.iter().all(has_key)) {
        return tables;
    }
    // No column names the rows, so the list is cut into the fewest parts.
    let cut =
        all.into_iter().filter(|column| distinct(rules, *column) > 1).min_by_key(|column| distinct(rules, *column));
    let Some(cut) = cut else { return tables };
    grouped(rules.iter().copied(), |rule| &rule.words.0[cut].1).iter().flat_map(|part| factored(part)).collect()
}

/// What the variable for a word is called. `is_matched` tells whether the word is in the pattern.
fn stem(role: Role, is_matched: bool) -> &'static str {
    match role {
        Role::Operation => "op",
        Role::Type => "T",
        Role::Move => "NAME",
        Role::Member if is_matched => "predicate",
        Role::Member => "member",
        Role::Number | Role::Text => "number",
    }
}

fn snake_case(name: &str) -> String {
    identifier(
        &name
            .chars()
            .flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]))
            .collect::<String>(),
    )
}

fn identifier(text: &str) -> String {
    let letters = text.replace('-', "minus").to_lowercase().replace(" x ", "x");
    letters
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

impl Table<'_> {
    fn text(&self, taken: &mut FxHashSet<String>) -> String {
        let (mut words, mut counts) = (self.first.words.clone(), FxHashMap::default());
        let (mut text, mut indent, mut varying) = (String::new(), String::new(), Vec::new());
        for (columns, rules) in self.levels.iter().filter(|(_, rules)| rules.len() > 1) {
            let values = |column: &usize| rules.iter().map(|rule| rule.words.0[*column].1.clone()).collect::<Vec<_>>();
            let differing =
                columns.iter().copied().filter(|column| values(column).iter().any(|own| *own != values(column)[0]));
            let mut table: Vec<(String, Vec<String>)> = Vec::new();
            for same in grouped(differing, |column| (self.first.words.0[*column].0, values(column))) {
                let stem = stem(words.0[same[0]].0, same[0] < self.arrow());
                let count = counts.entry(stem).or_insert(0);
                *count += 1;
                let name = if *count == 1 { stem.to_owned() } else { format!("{stem}{count}") };
                same.iter().for_each(|column| words.0[*column].1.clone_from(&name));
                table.push((name, values(&same[0])));
                varying.extend(same);
            }
            text += &family(key_first(table), &indent);
            indent += "  ";
        }
        let name = self.name(&varying, taken);
        text += &wrapped(&format!("{indent}rule {name}: {}", words.joined()), &indent);
        while let Some(outer) = indent.strip_prefix("  ") {
            text += &format!("{outer}}}\n");
            indent = outer.to_owned();
        }
        text
    }

    /// The position of the word that ends the pattern.
    fn arrow(&self) -> usize {
        self.first.words.0.iter().position(|(_, text)| text.contains("=>")).unwrap_or(0)
    }

    /// What the roots of the rules have in common.
    fn kind(&self, pattern: &str) -> &'static str {
        let words = &self.first.words.0[..self.arrow()];
        let count = |wanted: Role| words.iter().filter(|(role, _)| *role == wanted).count();
        match () {
            _ if self.first.topic == Topic::Memory => {
                if words[0].1.contains("store") {
                    "store"
                } else {
                    "access"
                }
            }
            _ if self.first.topic == Topic::Control => "control",
            _ if count(Role::Operation) > 1 => "fused",
            _ if count(Role::Member) > 0 => "compare",
            _ if count(Role::Type) > 1 => "convert",
            _ => ["unary", "binary", "ternary"][pattern.matches(',').count().min(2)],
        }
    }

    /// The operations of the pattern, and as many of its types and members as set it apart.
    fn name(&self, varying: &[usize], taken: &mut FxHashSet<String>) -> String {
        let words = &self.first.words.0;
        let arrow = self.arrow();
        let pattern: String = self.first.words.joined().split("=>").take(1).collect();
        let fixed = |wanted: Role| {
            (0..arrow)
                .filter(move |at| words[*at].0 == wanted && !varying.contains(at))
                .map(|at| identifier(&words[at].1))
        };
        let is_one_operand =
            self.levels.iter().flat_map(|(_, rules)| rules).all(|rule| rule.operand == self.first.operand);
        let mut parts: Vec<String> = self
            .first
            .operand
            .iter()
            .map(|operand| if is_one_operand { snake_case(operand) } else { "operand".to_owned() })
            .collect();
        if words[0].0 == Role::Operation && varying.contains(&0) {
            parts.push(self.kind(&pattern).to_owned());
        }
        parts.extend(fixed(Role::Operation).chain(fixed(Role::Member)).take(MAX_NAME_PARTS));
        match () {
            _ if pattern.contains('#') && self.first.topic != Topic::Control => parts.push("constant".to_owned()),
            _ if words[0].0 != Role::Operation => parts.push("value".to_owned()),
            _ => parts.extend(fixed(Role::Number).take(1)),
        }
        let plain = parts.join("_");
        let first_type = words[..arrow].iter().find(|(role, _)| *role == Role::Type).map(|(_, ty)| identifier(ty));
        let typed = first_type.map_or(plain.clone(), |ty| format!("{plain}_{ty}"));
        let mut names = [plain, typed.clone()].into_iter().chain((2..).map(|count| format!("{typed}_{count}")));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    }
}

/// A rule takes the first entry of its row into its name, so that column must tell the rows apart.
fn key_first(mut table: Vec<(String, Vec<String>)>) -> Vec<(String, Vec<String>)> {
    let key = table.iter().position(|(_, values)| values.iter().collect::<FxHashSet<_>>().len() == values.len());
    table[..=key.unwrap_or(0)].rotate_right(1);
    table
}

fn family(table: Vec<(String, Vec<String>)>, indent: &str) -> String {
    let tuple = |cells: Vec<&str>| if cells.len() == 1 { cells.concat() } else { format!("({})", cells.join(", ")) };
    let start = format!("{indent}for {} in [", tuple(table.iter().map(|(name, _)| name.as_str()).collect()));
    let rows: Vec<String> = (0..table[0].1.len())
        .map(|row| tuple(table.iter().map(|(_, values)| values[row].as_str()).collect()))
        .collect();
    let line = format!("{start}{}] {{\n", rows.join(", "));
    if line.len() <= LINE_LENGTH {
        return line;
    }
    let mut lines = vec![start];
    for (index, row) in rows.iter().enumerate() {
        match lines.last_mut() {
            Some(line) if index > 0 && line.len() + row.len() + 2 <= LINE_LENGTH => *line += &format!(" {row},"),
            _ => lines.push(format!("{indent}  {row},")),
        }
    }
    format!("{}\n{indent}] {{\n", lines.join("\n"))
}

/// A long rule goes on after its arrow, or before its guard.
fn wrapped(line: &str, indent: &str) -> String {
    if line.len() <= LINE_LENGTH {
        return format!("{line}\n");
    }
    let guard = line.rfind(") if ").map(|at| at + 1).filter(|at| *at <= LINE_LENGTH);
    let (first, second) = line.split_at(guard.or(line.find("=> ").map(|at| at + 2)).unwrap_or(line.len()));
    format!("{first}\n{indent} {second}\n")
}
