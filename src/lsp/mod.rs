//! The language server: reads messages, keeps the buffers, and hands each question to its module.

mod diagnostics;
mod fields;
mod links;
mod position;
mod workspace;

use std::collections::HashSet;

use gen_lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, MessageType, PublishDiagnosticsParams, ShowMessageParams,
    TextDocumentContentChangeEvent as Change, TextDocumentPositionParams, Uri,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use miette::Diagnostic as _;
use serde::Serialize;
use serde_json::{Value, from_value, json};

use crate::error::{Error, Result};
use crate::lint::{Linter, Options};
use position::Lines;
use workspace::{Buffer, View, Workspace};

/// Serves one editor on stdin and stdout until it leaves.
pub fn serve(options: Options) -> Result<()> {
    let broken = |cause: &dyn std::fmt::Display| {
        Error::failed(format!("the editor's connection failed: {cause}"))
            .with_help("`skilter lsp` is for an editor to start; see docs/ci-and-editors.md")
    };
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start().map_err(|cause| broken(&cause))?;
    connection.initialize_finish(id, greeting()).map_err(|cause| broken(&cause))?;
    let (workspace, stale, shown) = Default::default();
    Server { connection, options, workspace, stale, shown }
        .run()
        .map_err(|cause| broken(&cause))?;
    threads.join().map_err(|cause| broken(&cause))
}

fn greeting() -> Value {
    json!({
        "serverInfo": {"name": "skilter", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix", diagnostics::FIX_ALL]},
            "completionProvider": {"triggerCharacters": ["(", "/", "#"]},
            "hoverProvider": true,
            "definitionProvider": true,
        },
    })
}

struct Server {
    connection: Connection,
    options: Options,
    workspace: Workspace,
    /// The open files whose published findings may be out of date.
    stale: HashSet<Uri>,
    /// Errors that the user has seen, so that each keystroke does not repeat one.
    shown: HashSet<String>,
}

impl Server {
    fn run(mut self) -> Result<(), lsp_server::ProtocolError> {
        loop {
            // Keystrokes that queued up behind a large skill are linted as one.
            let waiting = self.connection.receiver.try_recv().or_else(|_| {
                self.publish();
                self.connection.receiver.recv()
            });
            match waiting {
                Ok(Message::Request(request)) => {
                    self.publish();
                    if self.connection.handle_shutdown(&request)? {
                        return Ok(());
                    }
                    let response = self.answer(request);
                    self.send(response);
                }
                Ok(Message::Notification(notification)) => drop(self.take_in(notification)),
                Ok(Message::Response(_)) => {}
                Err(_) => return Ok(()),
            }
        }
    }

    /// A notification has no reply, so a malformed one can only be passed over.
    fn take_in(&mut self, Notification { method, params }: Notification) -> Option<()> {
        let buffers = &mut self.workspace.buffers;
        match method.as_str() {
            "textDocument/didOpen" => {
                let file = from_value::<DidOpenTextDocumentParams>(params).ok()?.text_document;
                buffers.insert(file.uri.clone(), Buffer::new(&file.uri, file.version, file.text)?);
                self.stale.insert(file.uri);
            }
            "textDocument/didChange" => {
                let params: DidChangeTextDocumentParams = from_value(params).ok()?;
                let uri = params.text_document.text_document_identifier.uri;
                let buffer = buffers.get_mut(&uri)?;
                buffer.version = params.text_document.version;
                params.content_changes.into_iter().for_each(|edit| apply(edit, &mut buffer.text));
                self.stale.insert(uri);
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params).ok()?.text_document.uri;
                buffers.remove(&uri);
                self.stale.extend(buffers.keys().cloned().chain([uri]));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.stale.extend(buffers.keys().cloned());
            }
            _ => {}
        }
        Some(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let mut at_cursor = |question: fn(&View, &Linter, usize) -> Value| {
            let cursor: TextDocumentPositionParams = from_value(params.clone())?;
            Ok(self.ask(&cursor.text_document.uri, |view, linter| {
                question(view, linter, view.lines.offset(cursor.position))
            }))
        };
        let answer: serde_json::Result<_> = match method.as_str() {
            "textDocument/completion" => at_cursor(|view, linter, at| {
                let in_frontmatter = fields::complete(view, linter.targets(), at);
                json!(in_frontmatter.or_else(|| links::complete(view, at)))
            }),
            "textDocument/hover" => {
                at_cursor(|view, linter, at| json!(fields::hover(view, linter.targets(), at)))
            }
            "textDocument/definition" => at_cursor(|view, _, at| json!(links::follow(view, at))),
            "textDocument/codeAction" => from_value(params).map(|params: CodeActionParams| {
                self.ask(&params.text_document.uri, |view, linter| {
                    json!(diagnostics::actions(view, linter, &params))
                })
            }),
            _ => {
                let message = format!("skilter does not answer {method}");
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
            }
        };
        match answer {
            Ok(answer) => Response::new_ok(id, answer),
            Err(cause) => Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string()),
        }
    }

    /// Lints the skill of each stale file once, for all of that skill's open files.
    fn publish(&mut self) {
        while let Some(uri) = self.stale.iter().next().cloned() {
            let found = self.ask(&uri, diagnostics::of_open_files);
            for (uri, diagnostics) in found.unwrap_or_else(|| vec![(uri, Vec::new())]) {
                self.stale.remove(&uri);
                let version = self.workspace.buffers.get(&uri).map(|buffer| buffer.version);
                let params = PublishDiagnosticsParams { uri, version, diagnostics };
                self.notify("textDocument/publishDiagnostics", params);
            }
        }
    }

    /// Puts a question about an open file of a skill. A faulty config is shown, and ends nothing.
    fn ask<T>(&mut self, uri: &Uri, question: impl FnOnce(&View, &Linter) -> T) -> Option<T> {
        let answer = self.workspace.view(uri).and_then(|view| {
            let ask = |view: View| Ok(question(&view, &Linter::new(&view.config, &self.options)?));
            view.map(ask).transpose()
        });
        answer.unwrap_or_else(|error: Error| {
            let help = error.help().map(|help| format!(" ({help})")).unwrap_or_default();
            let message = format!("skilter: {error}{help}");
            if self.shown.insert(message.clone()) {
                let params = ShowMessageParams { kind: MessageType::Error, message };
                self.notify("window/showMessage", params);
            }
            None
        })
    }

    fn notify(&self, method: &str, params: impl Serialize) {
        self.send(Notification::new(method.into(), params));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor is gone, the next read says so.
        let _ = self.connection.sender.send(message.into());
    }
}

fn apply(change: Change, text: &mut String) {
    match change {
        Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
        Change::TextDocumentContentChangePartial(part) => {
            let lines = Lines::new(text);
            let (start, end) = (lines.offset(part.range.start), lines.offset(part.range.end));
            text.replace_range(start..end.max(start), &part.text);
        }
    }
}
