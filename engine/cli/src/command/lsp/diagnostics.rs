//! Tells the editor of mistakes and warnings as the text changes, and of wrong and undecided rules when it is saved.

use super::protocol;
use crate::error::{Place, Severity};
use crate::scope::Scope;
use crate::target::Variant;
use crate::verification::{Bundle, Finding, Verifier};
use crate::workbench::lint;
use crate::{Compiler, Error, TextFile};
use lsp_server::Notification;
use rulec_verify::rules::Prover;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

pub struct Publisher(Arc<Mutex<State>>);

struct State {
    send: Box<dyn Fn(Notification) + Send>,
    documents: HashMap<String, Document>,
}

#[derive(Default)]
struct Document {
    /// What the diagnostics are about.
    text: String,
    checked: Vec<Value>,
    refuted: Vec<Value>,
}

impl State {
    fn update(state: &Mutex<State>, uri: &str, change: impl FnOnce(&mut Document)) {
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        let document = state.documents.entry(uri.to_owned()).or_default();
        change(document);
        let parameters =
            json!({ "uri": uri, "diagnostics": document.checked.iter().chain(&document.refuted).collect::<Vec<_>>() });
        (state.send)(Notification::new("textDocument/publishDiagnostics".into(), parameters));
    }
}

impl Publisher {
    pub fn new(send: impl Fn(Notification) + Send + 'static) -> Publisher {
        Publisher(Arc::new(Mutex::new(State { send: Box::new(send), documents: HashMap::new() })))
    }

    pub fn clear(&self, uri: &str) {
        State::update(&self.0, uri, |document| *document = Document::default());
    }

    pub fn check(&self, uri: &str, file: &TextFile, scope: &Scope, variant: &Variant) {
        let found = scope.load(variant).map_or_else(|error| error, |loaded| Error::all(lint::findings(scope, &loaded)));
        State::update(&self.0, uri, |document| {
            document.refuted.retain(|_| document.text == file.text);
            (document.text, document.checked) = (file.text.clone(), diagnostics(file, &found));
        });
    }

    /// Proofs take a while, so they run beside the server, which does not wait for them when it stops.
    pub fn prove(&self, uri: &str, file: &TextFile, scope: Scope, variant: Variant) {
        let (state, uri, file): (Weak<_>, _, _) = (Arc::downgrade(&self.0), uri.to_owned(), file.clone());
        std::thread::spawn(move || {
            let found = Compiler::new().in_pool(|| refutations(&scope, &variant)).ok()?;
            State::update(&*state.upgrade()?, &uri, |document| {
                if document.text == file.text {
                    document.refuted = diagnostics(&file, &found);
                }
            });
            Some(())
        });
    }
}

fn refutations(scope: &Scope, variant: &Variant) -> Result<Error, Error> {
    let prover = Prover { conflicts: rulec_verify::solver::DEFAULT_CONFLICTS, external: None };
    let verifier =
        Verifier { cache: crate::command::usual_verdicts(&prover), prover, wanted: &|_, _| true, progress: &|_, _| () };
    let shown = |finding: &Finding| finding.error().or_else(|| finding.doubt());
    Ok(Error::all(verifier.run(&[Bundle::new(scope, variant)?])?.iter().filter_map(shown)))
}

/// An error in another file keeps this one from being checked, so it is shown at the top.
fn diagnostics(file: &TextFile, found: &Error) -> Vec<Value> {
    let diagnostic = |(severity, message, place): (Severity, String, Option<Place>)| {
        let (range, message) = match place {
            Some(place) if place.path == file.name => (place.range, message),
            Some(place) => (0..0, format!("in `{}`: {message}", place.path)),
            None => (0..0, message),
        };
        let severity = if severity == Severity::Error { 1 } else { 2 };
        json!({ "range": protocol::range(&file.text, range), "severity": severity, "source": "rulec", "message": message })
    };
    found.parts().map(diagnostic).collect()
}
