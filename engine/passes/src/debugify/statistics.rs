//! The sums of what each pass lost, and their CSV.

use super::check::Losses;

const HEADER: [&str; 5] = [
    "Pass Name",
    "# of missing debug values",
    "# of missing locations",
    "Missing/Expected value ratio",
    "Missing/Expected location ratio",
];

/// In the order of the passes' first runs.
#[derive(Default)]
pub struct Statistics(Vec<(&'static str, Losses)>);

impl Statistics {
    pub fn add(&mut self, pass: &'static str, losses: Losses) {
        let Some((_, sums)) = self.0.iter_mut().find(|(name, _)| *name == pass) else {
            return self.0.push((pass, losses));
        };
        for (sum, part) in [(&mut sums.expected, losses.expected), (&mut sums.missing, losses.missing)] {
            sum.lines += part.lines;
            sum.variables += part.variables;
        }
    }

    pub fn csv(&self) -> String {
        let rows = self.0.iter().map(|&(pass, Losses { expected, missing })| {
            let (values, locations) =
                (ratio(missing.variables, expected.variables), ratio(missing.lines, expected.lines));
            [pass.to_owned(), missing.variables.to_string(), missing.lines.to_string(), values, locations]
        });
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [HEADER.map(str::to_owned)].into_iter().chain(rows) {
            writer.write_record(row).expect("memory takes any row");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes any row")).into_owned()
    }
}

/// As C's `%e` prints a `float`.
fn ratio(part: u64, whole: u64) -> String {
    let text = format!("{:.6e}", part as f32 / whole as f32);
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text.to_lowercase(),
    }
}
