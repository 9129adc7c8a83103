//! The rules that `peephole` and `saturate` use: those between terms that LLVM IR can spell, and the facts.

use rulec_dsl::{Deferred, Diagnostic, Libraries, Library, Machine, Role, Rule, Source};
use rulec_rewrite::{Dictionary, RuleSet, Spelling};

pub struct Rules {
    pub set: RuleSet,
    /// The rules of the files that are not in the set, each with the reason.
    pub left_out: Deferred<Vec<(Rule, String)>>,
}

impl Rules {
    /// Reads rule files for the size of a module's pointers.
    pub fn load(sources: &[Source], pointer_bits: u32, libraries: Libraries) -> Result<Rules, Vec<Diagnostic>> {
        let machine = Machine::abstract_machine(pointer_bits);
        let (set, left_out) = RuleSet::load_cached(sources, machine, libraries, |library| leave_out(library).into())?;
        Ok(Rules { set, left_out })
    }
}

fn leave_out(library: &mut Library) -> Vec<(Rule, String)> {
    let (dictionary, mut left_out) = (Dictionary::new(library), Vec::new());
    for rule in std::mem::take(&mut library.rules).into_values() {
        let unspelt = rule
            .matched_operations()
            .chain(rule.built_operations())
            .find(|opcode| dictionary.spelling(*opcode).is_none());
        let built = rule.built_operations().filter(|opcode| dictionary.spelling(*opcode) != Some(Spelling::Poison));
        let grows = built.count() > rule.matched_operations().count();
        let reason = match rule.role {
            Role::Fact(_) => None,
            _ if let Some(opcode) = unspelt => {
                Some(format!("the pass does not know `{}` as LLVM IR", library.operations[opcode].name))
            }
            // Saturation may go through a larger term.
            Role::Equality => None,
            Role::Refinement => grows.then(|| "it would add to the number of instructions".to_owned()),
            _ => Some("it is for code generation".to_owned()),
        };
        match reason {
            Some(reason) => left_out.push((rule, reason)),
            None => _ = library.rules.push(rule),
        }
    }
    left_out
}
