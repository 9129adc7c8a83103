//! Asks another SMT solver, which is a program on the search path.

use super::smtlib::{name, smtlib};
use super::{Answer, Model, Term};
use num_bigint::BigUint;
use rulec_dsl::Bits;
use std::io::{self, Seek, Write};
use std::process::{Command, Output};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum External {
    Cvc5,
    Z3,
}

#[derive(Debug, thiserror::Error)]
pub enum ExternalError {
    #[error("cannot run `{0}`: {1}; on Debian, `apt-get install {0}` installs it")]
    Unavailable(&'static str, io::Error),
    #[error("`{0}` gave no answer: {1}")]
    Failed(&'static str, String),
}

impl External {
    fn program(self) -> &'static str {
        match self {
            External::Cvc5 => "cvc5",
            External::Z3 => "z3",
        }
    }

    /// The arguments of each way to try. The limits count work.
    fn attempts(self) -> &'static [&'static [&'static str]] {
        match self {
            External::Cvc5 => &[
                &["--lang=smt2", "--produce-models", "--rlimit=300000", "--bv-sat-solver=minisat"],
                &["--lang=smt2", "--produce-models", "--rlimit=100000", "--solve-bv-as-int=sum"],
            ],
            External::Z3 => &[&["-smt2", "-in", "rlimit=30000000"]],
        }
    }

    /// Looks for values that make a formula true. A solution is checked before it is believed.
    pub fn solve(self, formula: Term<'_>) -> Result<Answer<'_>, ExternalError> {
        let variables = formula.variables();
        let requests: String =
            variables.iter().map(|variable| format!("(get-value ({}))\n", name(*variable))).collect();
        let script = smtlib(formula, &[]) + &requests;
        for arguments in self.attempts() {
            let output =
                self.run(arguments, &script).map_err(|error| ExternalError::Unavailable(self.program(), error))?;
            let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            match text.lines().next().unwrap_or_default() {
                "unsat" => return Ok(Answer::Impossible),
                "sat" => {
                    if let Some(model) = model(&variables, &text).filter(|model| model.holds(formula)) {
                        return Ok(Answer::Satisfied(model));
                    }
                }
                first if first.starts_with("unknown") || first.contains("resource") => {}
                first => return Err(ExternalError::Failed(self.program(), format!("{first} ({})", output.status))),
            }
        }
        Ok(Answer::Unknown)
    }

    fn run(self, arguments: &[&str], script: &str) -> io::Result<Output> {
        let mut input = tempfile::tempfile()?;
        input.write_all(script.as_bytes())?;
        input.rewind()?;
        Command::new(self.program()).args(arguments).stdin(input).output()
    }
}

/// Reads one binary or hexadecimal literal for each variable.
fn model<'t>(variables: &[Term<'t>], text: &str) -> Option<Model<'t>> {
    let mut model = Model::default();
    for (variable, literal) in variables.iter().zip(text.split('#').skip(1)) {
        let (base, digits) = literal.split(')').next()?.split_at_checked(1)?;
        let value = BigUint::parse_bytes(digits.as_bytes(), if base == "b" { 2 } else { 16 })?;
        model.set(*variable, Bits::from_bytes(variable.width(), &value.to_bytes_le()));
    }
    Some(model)
}
