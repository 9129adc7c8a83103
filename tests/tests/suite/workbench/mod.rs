//! The tools for rule authors, and the compiler driver. Most cases are the transcripts in `workbench/`.

mod driver;
mod editor;
mod page;
mod transcript;

use crate::tools::{Run, TOOLCHAINS, cases, mentions, repository, rulec, same};
use libtest_mimic::{Failed, Trial};
use std::path::Path;

type Outcome = Result<(), Failed>;

/// A test that is given an empty folder.
type Test = fn(&Path) -> Outcome;

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, Test); 10] = [
        ("ccache_sees_rule_files", driver::ccache),
        ("distcc_compiles_remotely", driver::distcc),
        ("the_server_answers_an_editor", editor::session),
        ("the_grammar_has_every_keyword", editor::grammar),
        ("the_page_links_by_clicking", page::clicking),
        ("built_in_rules_have_no_warning", |_| {
            rulec(&["check", "rules", "targets"]).current_dir(repository("")).succeed().map(drop)
        }),
        ("built_in_rules_are_formatted", |_| {
            rulec(&["fmt", "--check", "rules", "targets", "examples"]).current_dir(repository("")).succeed().map(drop)
        }),
        ("the_readme_example_is_proved_and_fires", |_| {
            let run = |command| rulec(&[command, "examples/divide.rules"]).current_dir(repository("")).succeed();
            mentions(&run("verify")?, "proved       examples/divide.rules::divide")?;
            mentions(&run("test")?, "1 example passed")?;
            mentions(&rulec(&["test", "examples"]).current_dir(repository("")).succeed()?, "2 examples passed")
        }),
        ("every_built_in_rule_fires", |_| every_rule_fires()),
        ("comments_are_all_that_annotation_adds", |_| annotation()),
    ];
    let tests =
        tests.map(|(name, test)| Trial::test(format!("workbench/{name}"), move || test(tempfile::tempdir()?.path())));
    let tutorials = [("tutorial", "writing-rules"), ("exploring", "exploring")]
        .map(|(name, page)| (format!("workbench/{name}"), repository(&format!("docs/{page}.md"))));
    let transcripts = cases("workbench", &["md"]).into_iter().chain(tutorials);
    transcripts.map(|(name, path)| Trial::test(name, move || transcript::replay(&path))).chain(tests).collect()
}

fn every_rule_fires() -> Outcome {
    mentions(&rulec(&["test", "--coverage"]).arg(repository("tests/lowering")).succeed()?, " on derived terms, 0 never")
}

fn annotation() -> Outcome {
    for toolchain in TOOLCHAINS {
        for (_, module) in cases(&format!("lowering/{}", toolchain.name), &["ll"]) {
            let compile =
                |options: &[&str]| rulec(&["compile", "--target", toolchain.name]).args(options).arg(&module).succeed();
            let bare = |text: String| {
                text.lines()
                    .flat_map(|line| [line.split("/*").next().unwrap_or(line).trim_end(), "\n"])
                    .collect::<String>()
            };
            same(&bare(compile(&[])?), &bare(compile(&["--annotate"])?))?;
        }
    }
    Ok(())
}
