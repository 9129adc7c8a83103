//! `rulec verify --run`, which tests a target's instructions against its assembler and an emulator.

use crate::Error;
use crate::command::arguments::RuleSet;
use crate::command::{Status, interruption, streams};
use crate::rule_book::excerpt;
use crate::scope::{Fit, Scope};
use crate::target::{Loaded, Variant};
use rulec_verify::{Finding, Tested};
use serde_json::json;
use std::path::PathBuf;

/// `runner` is a program and its arguments. Given files of the user's, it tests only those.
pub fn run(paths: &[PathBuf], rules: &RuleSet, runner: Option<&[String]>, as_json: bool) -> Result<Status, Error> {
    let [scope] = &rules.scopes(paths, Fit::First)?[..] else {
        return Err(Error::new("`--run` tests one target").help("choose it with `--target`"));
    };
    if runner.is_some_and(<[String]>::is_empty) {
        return Err(Error::new(rulec_verify::RunError::NoCommand.to_string()));
    }
    let runner = &runner.map_or_else(|| scope.folder(&rules.variant)?.runner(), |given| Ok(given.to_vec()))?;
    let mut loaded = load(scope, &rules.variant, '+')?;
    let all = loaded.library().instructions.iter();
    let mut waiting: Vec<_> = all.filter(|(_, it)| scope.includes(loaded.source(it.span))).map(|(id, _)| id).collect();
    let (mut results, folder) = (Vec::new(), interruption::temporary_folder()?);
    // Most instructions exist with all features on, and a few only without some.
    for sign in [Some('-'), None] {
        let library = &loaded.target.rules.library;
        let present: Vec<_> = waiting.extract_if(.., |id| library.meets(library.instructions[*id].requires)).collect();
        if !present.is_empty() {
            let tested = rulec_verify::test_instructions(&loaded.target, &present, runner, folder.path());
            results.extend(tested.map_err(|error| Error::new(error.to_string()))?);
        }
        if let Some(sign) = sign.filter(|_| !waiting.is_empty()) {
            loaded = load(scope, &rules.variant, sign)?;
        }
    }
    let library = &loaded.target.rules.library;
    results.extend(waiting.into_iter().map(|id| &library.instructions[id]).map(|template| {
        let finding = Some(Finding::NotRun("it needs other `--features` or assumptions".to_owned()));
        Tested { name: template.name.clone(), span: template.span, forms: 0, runs: 0, finding }
    }));
    if results.is_empty() {
        streams::report(&Error::new("there are no instructions to test").warning());
    }
    results.sort_by_key(|tested| tested.span);
    let wrong = report_wrong(&loaded, &results);
    streams::print(&if as_json { to_json(&results) } else { summary(&results, wrong) })?;
    Ok(if wrong == 0 { Status::Success } else { Status::Finding })
}

/// The target with all features turned on or off, and then as the user asks.
fn load(scope: &Scope, variant: &Variant, sign: char) -> Result<Loaded, Error> {
    let (folder, mut variant) = (scope.folder(variant)?, variant.clone());
    variant.features.splice(..0, folder.description.features().iter().map(|feature| format!("{sign}{}", feature.name)));
    scope.load(&variant)
}

fn report_wrong(loaded: &Loaded, results: &[Tested]) -> usize {
    let wrong = results.iter().filter_map(|tested| {
        let Some(Finding::Wrong { assembly, how }) = &tested.finding else { return None };
        let error = Error::at(format!("`{}` is wrong: {how}", tested.name), excerpt(&loaded.sources, tested.span));
        Some(if assembly.is_empty() { error } else { error.help(format!("it was tested as `{assembly}`")) })
    });
    wrong.map(|error| streams::report(&error)).count()
}

fn summary(results: &[Tested], wrong: usize) -> String {
    let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
    for tested in results {
        let Some(Finding::NotRun(reason)) = &tested.finding else { continue };
        match reasons.iter_mut().find(|(known, _)| known == reason) {
            Some((_, names)) => names.push(&tested.name),
            None => reasons.push((reason, vec![&tested.name])),
        }
    }
    let lines = reasons.iter().map(|(reason, names)| format!("not run, since {reason}: {}\n", names.join(", ")));
    let agreeing = || results.iter().filter(|tested| tested.finding.is_none());
    let (forms, runs) = agreeing().fold((0, 0), |(forms, runs), tested| (forms + tested.forms, runs + tested.runs));
    let (agree, not_run) = (agreeing().count(), results.len() - agreeing().count() - wrong);
    lines.collect::<String>()
        + &format!("instructions: {agree} agree ({forms} forms, {runs} runs), {wrong} wrong, {not_run} not run\n")
}

fn to_json(results: &[Tested]) -> String {
    let entries = results.iter().map(|tested| {
        let (verdict, reason, assembly) = match &tested.finding {
            None => ("agrees", None, None),
            Some(Finding::NotRun(reason)) => ("not run", Some(reason), None),
            Some(Finding::Wrong { assembly, how }) => ("wrong", Some(how), Some(assembly)),
        };
        let Tested { name, forms, runs, .. } = tested;
        json!({ "name": name, "verdict": verdict, "forms": forms, "runs": runs, "reason": reason, "assembly": assembly })
    });
    format!("{:#}\n", json!({ "instructions": entries.collect::<Vec<_>>() }))
}
