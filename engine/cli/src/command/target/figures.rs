//! What one target makes of some modules, counted from the code or from a run of it.

use crate::emulation::{Body, Item};
use std::collections::BTreeMap;

/// Sums over instructions, each taken some number of times.
#[derive(Default)]
pub struct Figures {
    pub instructions: f64,
    pub bytes: f64,
    pub cost: f64,
    /// On the target's pipeline, if it has one and the code has been timed.
    pub cycles: Option<f64>,
    pub cost_by_function: BTreeMap<String, f64>,
    pub cycles_by_function: BTreeMap<String, f64>,
    pub count_by_rule: BTreeMap<String, f64>,
    pub count_by_instruction: BTreeMap<String, f64>,
}

fn add_to(sums: &mut BTreeMap<String, f64>, name: &str, amount: f64) {
    match sums.get_mut(name) {
        Some(sum) => *sum += amount,
        None => _ = sums.insert(name.to_owned(), amount),
    }
}

impl Figures {
    /// Counts each instruction as often as `times` says.
    pub fn add(&mut self, function: &Body, times: impl Fn(&Item) -> f64) {
        for item in &function.items {
            let times = times(item);
            self.instructions += times * f64::from(item.length);
            self.bytes += times * f64::from(item.bytes);
            self.cost += times * item.cost;
            add_to(&mut self.cost_by_function, &function.name, times * item.cost);
            add_to(&mut self.count_by_instruction, &item.name, times);
            if let Some(rule) = &item.rule {
                add_to(&mut self.count_by_rule, rule, times);
            }
        }
    }

    /// The same for counts that control flow could give, so that they have cycles too.
    pub fn add_timed(&mut self, function: &Body, times: impl Fn(&Item) -> f64) {
        self.add(function, &times);
        if let Some(timeline) = &function.timeline {
            let cycles = timeline.cycles(&function.items.iter().map(times).collect::<Vec<_>>());
            *self.cycles.get_or_insert_default() += cycles;
            add_to(&mut self.cycles_by_function, &function.name, cycles);
        }
    }
}

/// A figure in a table.
pub fn number(value: f64) -> String {
    if value.abs() < 1000.0 && value.fract() != 0.0 { format!("{value:.1}") } else { format!("{value:.0}") }
}

/// How a figure differs from the first of its row.
pub fn change(first: f64, value: f64) -> String {
    match (first == value, first == 0.0) {
        (true, _) => String::new(),
        (false, true) => "new".to_owned(),
        (false, false) => format!("{:+.1}%", 100.0 * (value - first) / first),
    }
}

/// A row of a table: each figure, and after all but the first its change. A side may lack the figure.
pub fn row(name: &str, values: impl IntoIterator<Item = Option<f64>>) -> Vec<String> {
    let (values, mut cells) = (Vec::from_iter(values), vec![format!("  {name}")]);
    for (side, value) in values.iter().enumerate() {
        cells.push(value.map_or_else(|| "-".to_owned(), number));
        if side > 0 {
            cells.push(values[0].zip(*value).map(|(first, value)| change(first, value)).unwrap_or_default());
        }
    }
    cells
}
