//! Finds the causes behind a rule's failure that lie outside its own pattern: what the engine refused and why, and what
//! hid or took an operand.

use super::quote;
use super::reasons::{History, cost};
use rulec_dsl::{Rule, RuleId, Span, Test};
use rulec_rewrite::Id;
use rulec_rewrite::trace::Refusal;

impl History<'_> {
    /// Where and why a match on a term was not used, if the engine refused it.
    pub fn refusal_of(&self, id: RuleId, root: Id) -> Option<(Span, String)> {
        let rule = &self.setting.book.library.rules[id];
        if let Some(search) = self.record.searches.iter().find(|search| search.shuffles.contains(&root)) {
            let by_rules = search
                .by_rules
                .map_or_else(|| "no rules lower it".to_owned(), |own| format!("rules take {}", cost(own)));
            return Some((rule.span, format!("{by_rules}, and the search over permutes takes {}", cost(search.cost))));
        }
        let (_, classes, refusal) =
            self.record.refusals.iter().find(|(own, classes, _)| *own == id && classes[0] == root)?;
        let at =
            |node: usize, text: &str| (rule.pattern[node].span, format!("`{}` {text}", self.terms.term(classes[node])));
        Some(match *refusal {
            Refusal::Conflict(node, origin) => at(node, &format!("cannot move across {}", self.obstacle(origin))),
            Refusal::NotPlain(node) => at(node, "is volatile or atomic"),
            Refusal::Shared(node) => at(node, "has another user, so the rule would add an instruction"),
            Refusal::Needed(node) => at(node, "has another user, so a load would be done twice"),
            Refusal::Flagged(node) => at(
                node,
                "depends on a flag or an attribute that the rule is not proved with, and no copy without it can take its place",
            ),
            Refusal::Costs([before, after]) if before == after => {
                (rule.span, format!("its result costs {}, as does what would be dead, and is no simpler", cost(after)))
            }
            Refusal::Cover([usual, covered]) => (
                rule.span,
                format!(
                    "the term costs at least {} as it is written, and only {} once it is expanded",
                    cost(covered),
                    cost(usual)
                ),
            ),
            Refusal::Costs([before, after]) => {
                (rule.span, format!("its result costs {}, and what would be dead {}", cost(after), cost(before)))
            }
            Refusal::Because(reason) => (rule.span, reason.to_owned()),
        })
    }

    /// Something between two accesses, by its origin.
    pub fn obstacle(&self, origin: Option<u32>) -> String {
        origin.map_or_else(|| "a call or the start of a block".to_owned(), |origin| quote(self.setting.input, origin))
    }

    /// Why a class is not the operation that a node of a pattern wants, although the input has that.
    pub fn disguise(&self, rule: &Rule, node: usize, class: Id) -> Option<String> {
        let Test::Operation { opcode, .. } = rule.pattern[node].test else { return None };
        if let Some((_, reason)) = self.record.hidden.iter().find(|(own, _)| *own == class) {
            return Some(format!("rules do not look into it, since {reason}"));
        }
        let was_wanted = |id: Id| self.record.class(id).operation.is_some_and(|(own, _)| own == opcode);
        let taken = self
            .record
            .rewrites
            .iter()
            .rfind(|rewrite| rewrite.taken && rewrite.to == class && was_wanted(rewrite.from))?;
        Some(format!("{} rewrote `{}` first", self.setting.book.cite(taken.rule), self.terms.term(taken.from)))
    }

    /// The flags that a node of a pattern wants, and that a class lacks.
    pub fn missing_flags(&self, rule: &Rule, node: usize, class: Id) -> Option<String> {
        let (Test::Operation { opcode, flags, .. }, (_, own)) =
            (&rule.pattern[node].test, self.record.class(class).operation?)
        else {
            return None;
        };
        Some(self.setting.book.library.operations[*opcode].flag_names(flags & !own))
    }

    /// The flags that alone make two classes differ.
    pub fn differing_flags(&self, classes: [Id; 2]) -> Option<String> {
        let [first, second] = classes.map(|class| self.record.class(class));
        let ((opcode, flags), (other, other_flags)) = first.operation.zip(second.operation)?;
        let is_alike =
            opcode == other && first.ty == second.ty && first.operands == second.operands && flags != other_flags;
        is_alike.then(|| self.setting.book.library.operations[opcode].flag_names(flags ^ other_flags))
    }
}
