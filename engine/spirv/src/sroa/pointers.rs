//! Points access chains and their users at the pieces, and collects the accesses that cover several pieces.
//!
//! A chain loses the indexes that chose among pieces. If none is left, the chain goes, and its users take the piece's
//! variable.

use super::access::{self, Access};
use super::pieces::{Piece, Site};
use super::{Facts, Output};
use crate::module::{Id, Instruction, Use};

/// The instructions whose address is that of a piece that is split.
#[derive(Default)]
pub(super) struct WholeAccesses<'a> {
    pub loads: Vec<Site<'a>>,
    pub stores: Vec<Site<'a>>,
    pub records: Vec<Site<'a>>,
}

pub(super) fn rewrite<'a>(facts: &Facts<'a>, output: &mut Output, variables: &[Site<'a>]) -> WholeAccesses<'a> {
    let mut whole = WholeAccesses::default();
    let mut pointers: Vec<Site> = variables.iter().rev().copied().collect();
    while let Some((pointer, piece)) = pointers.pop() {
        output.editor.erase(pointer);
        for used in facts.module.uses(pointer.result()) {
            match Access::of(facts.module, used) {
                Ok(Access::Annotation) => {}
                _ if !output.pieces.is_split(piece) => redirect(facts, output, used, piece),
                Ok(Access::Chain) => match output.pieces.follow(facts.module, piece, used.user) {
                    (member, []) => pointers.push((used.user, member)),
                    (leaf, indexes) => shorten(facts, output, used.user, leaf, indexes),
                },
                Ok(Access::Load) => whole.loads.push((used.user, piece)),
                Ok(Access::Store) => whole.stores.push((used.user, piece)),
                Ok(Access::Record) => whole.records.push((used.user, piece)),
                Ok(Access::TexelPointer) | Err(_) => unreachable!("a piece with such a use is not split"),
            }
        }
    }
    whole
}

/// Makes a use of a chain that is gone a use of the leaf's variable.
fn redirect(facts: &Facts, output: &mut Output, used: Use, leaf: Piece) {
    let variable = output.pieces.variable(&mut output.editor, leaf);
    if let Some(chain) = repoint(facts, output, used, variable, leaf) {
        realign_below(facts, output, chain, leaf);
    }
}

fn shorten(facts: &Facts, output: &mut Output, chain: Instruction, leaf: Piece, indexes: &[Id]) {
    let variable = output.pieces.variable(&mut output.editor, leaf);
    output.editor.replace(chain, &[&chain.operands[..2], &[variable], indexes]);
    realign_below(facts, output, chain.result(), leaf);
}

/// Corrects the alignment of each access through a chain that stays, and that now leads into a leaf.
fn realign_below(facts: &Facts, output: &mut Output, chain: Id, leaf: Piece) {
    let mut chains = vec![chain];
    while let Some(chain) = chains.pop() {
        chains.extend(facts.module.uses(chain).filter_map(|used| repoint(facts, output, used, chain, leaf)));
    }
}

/// Gives a user an address in a leaf, which may be the one that it has. If it is a chain, gives its result.
fn repoint(facts: &Facts, output: &mut Output, used: Use, address: Id, leaf: Piece) -> Option<Id> {
    let Use { user, position } = used;
    let access = Access::of(facts.module, used).ok()?;
    let memory_start = match access {
        Access::Load => 3,
        Access::Store => 2,
        _ => user.operands.len(),
    };
    let (plain, memory) = user.operands.split_at(memory_start);
    if plain[position] != address || !memory.is_empty() {
        let memory = access::realigned(memory, facts.types.get(output.pieces.ty(leaf)).alignment);
        output.editor.replace(user, &[&plain[..position], &[address], &plain[position + 1..], &memory]);
    }
    (access == Access::Chain).then(|| user.result())
}
