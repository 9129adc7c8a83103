//! `rulec target`.

mod compare;
mod derive;
mod figures;
mod launch;
mod new;
mod show;
mod suggest;

use super::Status;
use crate::Error;
use clap::{Args, Subcommand};

/// Start, inspect, compare and extend targets
#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    New(new::Arguments),
    /// List the built-in targets
    List,
    Show(show::Arguments),
    Derive(derive::Arguments),
    Compare(compare::Arguments),
    Suggest(suggest::Arguments),
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        match self.action {
            Action::New(arguments) => arguments.run(),
            Action::List => show::list(),
            Action::Show(arguments) => arguments.run(),
            Action::Derive(arguments) => return arguments.run(),
            Action::Compare(arguments) => return arguments.run(),
            Action::Suggest(arguments) => return arguments.run(),
        }
        .map(|()| Status::Success)
    }
}
