//! `rulec lsp` over its real protocol, and the grammar for highlighting.

use super::Outcome;
use crate::tools::{mentions, repository, rulec, same};
use libtest_mimic::Failed;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Stdio};

struct Editor {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
}

impl Editor {
    fn tell(&mut self, method: &str, parameters: Value) -> Outcome {
        Ok(Message::from(Notification::new(method.into(), parameters)).write(&mut self.input)?)
    }

    fn wait(&mut self, wanted: impl Fn(Message) -> Option<Value>) -> Result<Value, Failed> {
        loop {
            if let Some(value) = wanted(Message::read(&mut self.output)?.ok_or("the server has stopped")?) {
                return Ok(value);
            }
        }
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Result<Value, Failed> {
        Message::from(Request::new(1.into(), method.into(), parameters)).write(&mut self.input)?;
        self.wait(
            |message| {
                if let Message::Response(response) = message { serde_json::to_value(response).ok() } else { None }
            },
        )
    }

    fn ask_at(&mut self, method: &str, line: u32, character: u32) -> Result<Value, Failed> {
        let parameters =
            json!({ "textDocument": { "uri": self.uri }, "position": { "line": line, "character": character } });
        Ok(self.ask(&format!("textDocument/{method}"), parameters)?["result"].take())
    }

    /// Sends an event with the document's text, and gives the diagnostics that follow.
    fn edit(&mut self, event: &str, text: &str) -> Result<Value, Failed> {
        let document = json!({ "uri": self.uri, "languageId": "rulec", "version": 1, "text": text });
        self.tell(
            &format!("textDocument/{event}"),
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        )?;
        self.wait(|message| {
            if let Message::Notification(mut told) = message { Some(told.params["diagnostics"].take()) } else { None }
        })
    }
}

pub fn session(folder: &Path) -> Outcome {
    fs::write(folder.join("shared.rules"), "fn tiny(c) = c <u 2")?;
    let mut command = rulec(&["lsp", "--rules", "shared.rules"]);
    command.current_dir(folder).env("XDG_CACHE_HOME", folder);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, output) = server.stdin.take().zip(server.stdout.take()).ok_or("no pipes")?;
    let uri = format!("file://{}/d%C3%A9j%C3%A0%20vu.rules", folder.display());
    let mut editor = Editor { input, output: BufReader::new(output), uri };
    same(
        "true",
        &editor.ask("initialize", json!({ "capabilities": {} }))?["result"]["capabilities"]["hoverProvider"]
            .to_string(),
    )?;
    editor.tell("initialized", json!({}))?;
    diagnostics(&mut editor, folder)?;
    names(&mut editor, folder)?;
    same("-32601", &editor.ask("textDocument/absent", json!({}))?["error"]["code"].to_string())?;
    same("null", &editor.ask("textDocument/hover", json!({ "textDocument": 3 }))?["result"].to_string())?;
    editor.ask("shutdown", Value::Null)?;
    editor.tell("exit", Value::Null)?;
    same("exit status: 0", &server.wait()?.to_string())
}

fn diagnostics(editor: &mut Editor, folder: &Path) -> Outcome {
    // The clef takes two units of UTF-16, and four bytes.
    let found = editor.edit("didOpen", "\r\ninst _A() \"𝄞\" means evnt(\"a\")")?;
    mentions(&found[0]["message"].to_string(), "did you mean `event`?")?;
    same(r#"{"character":21,"line":1}"#, &found[0]["range"]["start"].to_string())?;
    let found = editor.edit("didChange", "rule wrong: sub(mul(x, x), y) => x")?;
    same("2", &found[0]["severity"].to_string())?;
    mentions(&found[0]["message"].to_string(), "`y` is never used")?;
    let wrong = "rule wrong: sub(mul(x, x), _) => x";
    same("[]", &editor.edit("didChange", wrong)?.to_string())?;
    fs::write(folder.join("déjà vu.rules"), wrong)?;
    let message = editor.edit("didSave", wrong)?[0]["message"].to_string();
    mentions(&message, "is wrong")?;
    mentions(&message, "x = ")?;
    let hard = "rule hard: fptrunc.f32(fdiv.f64(fpext(a: f32), fpext(b: f32))) => fdiv(a, b)";
    fs::write(folder.join("déjà vu.rules"), hard)?;
    editor.edit("didChange", hard)?;
    mentions(&editor.edit("didSave", hard)?[0]["message"].to_string(), "the solver gives up")
}

fn names(editor: &mut Editor, folder: &Path) -> Outcome {
    let text = "fn small(c) = tiny(c)\nrule  mine:sub.i32(a,#c) => RSB(a, Op2.imm(c)) if small(c)\n";
    editor.edit("didChange", text)?;
    let hover = editor.ask_at("hover", 1, 29)?["contents"]["value"].to_string();
    ["inst RSB(", "rsb{?} {d}", "means b - a"].iter().try_for_each(|part| mentions(&hover, part))?;
    let own = editor.ask_at("definition", 1, 52)?[0].take();
    same(&editor.uri, own["uri"].as_str().unwrap_or_default())?;
    same(r#"{"character":3,"line":0}"#, &own["range"]["start"].to_string())?;
    let shared = editor.ask_at("definition", 0, 15)?[0]["uri"].take();
    same(&format!("file://{}/shared.rules", folder.display()), shared.as_str().unwrap_or_default())?;
    let built_in = editor.ask_at("definition", 1, 40)?[0].take();
    let file =
        fs::read_to_string(built_in["uri"].as_str().and_then(|uri| uri.strip_prefix("file://")).ok_or("no file")?)?;
    mentions(
        file.lines().nth(built_in["range"]["start"]["line"].as_u64().ok_or("no line")? as usize).ok_or("too short")?,
        "imm(#c",
    )?;
    mentions(&editor.ask_at("completion", 1, 39)?.to_string(), r#""label":"lsl""#)?;
    mentions(&editor.ask_at("completion", 1, 28)?.to_string(), r#""label":"MLA""#)?;
    mentions(&editor.ask_at("completion", 1, 28)?.to_string(), r#""label":"unproved""#)?;
    mentions(&editor.ask_at("formatting", 0, 0)?[0]["newText"].to_string(), "mine: sub.i32(a, #c)")
}

pub fn grammar(_: &Path) -> Outcome {
    let highlighting = fs::read_to_string(repository("editors/vscode/rulec.tmLanguage.json"))?;
    same("\"source.rulec\"", &serde_json::from_str::<Value>(&highlighting)?["scopeName"].to_string())?;
    let known: Vec<_> = highlighting.split(['|', '(', ')']).collect();
    let grammar = fs::read_to_string(repository("dsl/src/syntax/grammar.pest"))?.replace("\\\"", "");
    let words = grammar
        .split('"')
        .skip(1)
        .step_by(2)
        .filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase()));
    same("", &words.filter(|word| !known.contains(word) && *word != "override").collect::<Vec<_>>().join(" "))
}
