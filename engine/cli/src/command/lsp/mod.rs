//! `rulec lsp`: a language server for rule files.

mod diagnostics;
mod names;
mod protocol;

use super::Status;
use super::arguments::RuleSet;
use crate::folders::enclosing_target;
use crate::scope::Scope;
use crate::{Compiler, Error, TextFile};
use clap::Args;
use diagnostics::Publisher;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use names::Names;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const TARGET_HELP: &str = "The target of the files that lie in none [default: a built-in one that they fit]";

/// Serve an editor over standard input and output
#[derive(Args)]
#[command(mut_arg("target", |target| target.help(TARGET_HELP)))]
pub struct Arguments {
    #[command(flatten)]
    rules: RuleSet,
    /// Some editors pass this
    #[arg(long, hide = true)]
    stdio: bool,
}

fn broken(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot serve the editor: {error}"))
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let (context, copies) = (self.rules.files()?, super::interruption::temporary_folder()?);
        let (connection, threads) = Connection::stdio();
        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "definitionProvider": true,
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": ["."] },
            "documentFormattingProvider": true,
        });
        connection.initialize(capabilities).map_err(broken)?;
        let sender = connection.sender.clone();
        let publisher = Publisher::new(move |notification| _ = sender.send(notification.into()));
        let server =
            Server { rules: &self.rules, context, copies: copies.path(), documents: BTreeMap::new(), publisher };
        Compiler::new().in_pool(|| server.serve(connection))?;
        threads.join().map_err(broken)?;
        Ok(Status::Success)
    }
}

struct Server<'a> {
    rules: &'a RuleSet,
    /// The files of `--rules`.
    context: &'a [TextFile],
    copies: &'a Path,
    /// What the editor has open, by address.
    documents: BTreeMap<String, TextFile>,
    publisher: Publisher,
}

impl Server<'_> {
    fn serve(mut self, connection: Connection) -> Result<(), Error> {
        let mut is_stale = false;
        for message in &connection.receiver {
            match message {
                Message::Request(request) if connection.handle_shutdown(&request).map_err(broken)? => break,
                Message::Request(request) => connection.sender.send(self.answer(request).into()).map_err(broken)?,
                Message::Notification(notification) => is_stale |= self.hear(notification).is_some(),
                Message::Response(_) => {}
            }
            // Keystrokes that are waiting are taken in together.
            if is_stale && connection.receiver.is_empty() {
                self.documents
                    .iter()
                    .for_each(|(uri, file)| self.publisher.check(uri, file, &self.scope(file), &self.rules.variant));
                is_stale = false;
            }
        }
        Ok(())
    }

    /// A document, with the unsaved text of the other files of its target.
    fn scope(&self, file: &TextFile) -> Scope {
        let target = |file: &TextFile| enclosing_target(file.name.as_ref());
        let own = target(file);
        let siblings = self.documents.values().filter(|other| own.is_some() && target(other) == own);
        let context: Vec<_> = self.context.iter().chain(siblings).cloned().collect();
        let chosen = own.or_else(|| self.rules.target.clone());
        Scope::of_file(chosen, &context, file, &self.rules.variant)
    }

    /// Gives `Some` if the text of a document changed.
    fn hear(&mut self, Notification { method, params }: Notification) -> Option<()> {
        let uri = params["textDocument"]["uri"].as_str()?;
        let text = match method.as_str() {
            "textDocument/didOpen" => params["textDocument"]["text"].as_str()?,
            "textDocument/didChange" => params["contentChanges"].as_array()?.last()?["text"].as_str()?,
            "textDocument/didSave" => {
                let file = self.documents.get(uri)?;
                self.publisher.prove(uri, file, self.scope(file), self.rules.variant.clone());
                return None;
            }
            "textDocument/didClose" => {
                self.publisher.clear(uri);
                return self.documents.remove(uri).map(drop);
            }
            _ => return None,
        };
        self.documents.insert(uri.to_owned(), TextFile::new(protocol::path(uri), text));
        Some(())
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let file = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
        let ask = |question: &dyn Fn(&Names, &str, usize) -> Value| {
            let (file, scope) = (file?, self.scope(file?));
            let names = Names::new(scope.sources(&mut scope.folder(&self.rules.variant).ok()?));
            Some(question(&names, &file.text, protocol::offset(&file.text, &params["position"])?))
        };
        let result = match method.as_str() {
            "textDocument/hover" => ask(&Names::hover),
            "textDocument/completion" => ask(&Names::completions),
            "textDocument/definition" => ask(&|names, text, offset| names.definitions(text, offset, self.copies)),
            "textDocument/formatting" => file.and_then(|TextFile { text, .. }| {
                let tidy = rulec_dsl::text::format(text).ok()?;
                Some(json!([{ "range": protocol::range(text, 0..text.len()), "newText": tidy }]))
            }),
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("there is no method `{method}`"),
                );
            }
        };
        Response::new_ok(id, result)
    }
}
