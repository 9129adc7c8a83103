//! `rulec c++`, which is to `rulec cc` what g++ is to gcc.

use super::{Status, cc};
use crate::Error;
use clap::Args;

#[derive(Args)]
#[command(about = "Compile and link C++ programs, with the options of g++")]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    driver: cc::Arguments,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.driver.run_as(cc::Mode::Cxx)
    }
}
