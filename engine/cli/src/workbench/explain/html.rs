//! One page with a function's IR, its e-graph and its assembly. Elements that share an origin are linked.

use super::{Explanation, picture};
use crate::session::start;

const PAGE: &str = include_str!("page.html");

impl Explanation<'_> {
    pub fn html(&self) -> String {
        let (mut assembly, mut reasons) = (String::new(), String::new());
        for (index, step) in self.steps().enumerate() {
            // A line that no instruction of the input asked for is linked to its reasons alone.
            let origins: Vec<_> = step.origins.iter().map(u32::to_string).chain([format!("step{index}")]).collect();
            let lines: Vec<_> = step.lines.iter().map(|line| line.text.replacen('\t', "  ", 1)).collect();
            assembly += &linked(&origins.join(" "), &lines.join("\n"));
            reasons.extend((!step.reasons.is_empty()).then(|| linked(&origins.join(" "), &self.describe(&step))));
        }
        let title = escape(&self.setting.module.display_global(self.function.global));
        let saturations = self.own_histories().iter().map(picture::saturations);
        let pictures: String = saturations.chain([picture::draw(&self.histories[self.listing.own_record()])]).collect();
        reasons.insert_str(0, &self.written_rewrites());
        let parts = [&title, &self.input(), &pictures, &assembly, &reasons, ""];
        PAGE.split("{part}").zip(parts).flat_map(|(fixed, part)| [fixed, part]).collect()
    }

    /// The rules that fired before legalisation, each linked to its instruction.
    fn written_rewrites(&self) -> String {
        let rewrites = self.histories[..self.listing.own_record()].iter().flat_map(|history| {
            let taken = history.record.rewrites.iter().enumerate().filter(|(_, rewrite)| rewrite.taken);
            taken.map(|(position, rewrite)| {
                let origin = history.record.class(rewrite.from).origin.map(|origin| origin.to_string());
                linked(&origin.unwrap_or_default(), history.rewrite(position).text(self.setting.book).trim_end())
            })
        });
        rewrites.collect()
    }

    /// The function's lines as the user wrote them.
    fn input(&self) -> String {
        let (text, start) = (&self.setting.input.text, start(self.setting.module, self.function.global) as usize);
        let last =
            self.function.instructions.values().map(|instruction| instruction.span.range().end).fold(start, usize::max);
        let end = text[last..].find('}').map_or(text.len(), |brace| last + brace + 1);
        let first = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let origin = |line: &str| (line.trim_start().as_ptr() as usize - text.as_ptr() as usize).to_string();
        text[first..end].lines().map(|line| linked(&origin(line), line)).collect()
    }
}

fn linked(origins: &str, text: &str) -> String {
    format!("<div data-origins=\"{origins}\">{}</div>\n", escape(text))
}

/// For the text of an element.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
