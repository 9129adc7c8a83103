//! The rewrite engine. A [`Builder`] adds operations to an e-graph, and rules are matched on each as it is added. A
//! [`Selection`] then picks the cheapest lowering rule for every value in every form that its users need.

mod build;
mod candidates;
mod constant;
mod dictionary;
mod firing;
mod graph;
mod index;
mod matcher;
mod memo;
mod node;
mod overlap;
mod pattern;
mod select;
mod subnormals;
pub mod trace;

pub use build::{Builder, Detached};
pub use constant::{Constant, Constants};
pub use dictionary::Dictionary;
pub use egg::Id;
pub use firing::Firing;
pub use graph::Graph;
pub use index::RuleSet;
pub use node::Node;
pub use overlap::Overlap;
pub use select::{Selection, Tile, TileId, Usage};
pub use subnormals::Subnormals;

/// A term that no rule lowers, or a rule that went wrong on a term.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// What [`Graph::set_origin`] said when the term was added.
    pub origin: Option<u32>,
    pub rule: Option<rulec_dsl::Span>,
    pub unlowered: Option<Box<trace::Unlowered>>,
}
