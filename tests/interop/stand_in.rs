//! Runs one of the test suite's stand-in hosts for other programs to call.
//!
//!     cargo run --example stand-in -- hasmcp|anthropic|openai [LATENCY_MS]
//!
//! It prints its URL and token as a line of JSON. Each line on stdin is answered with the requests
//! received since the last one, and the end of stdin stops it.

// The fault injection there is for the integration tests only.
#[allow(dead_code, unused_imports)]
#[path = "../it/hosts/mod.rs"]
mod hosts;

use std::io::{self, Write};
use std::time::Duration;

use hosts::{Host, Request, Service};
use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let mut args = std::env::args().skip(1);
    let service = args.next();
    let latency = args.next().map_or(Ok(0), |ms| ms.parse());
    let latency = Duration::from_millis(latency.map_err(io::Error::other)?);
    match service.as_deref() {
        Some("hasmcp") => run(hosts::HasMcp::default(), latency),
        Some("anthropic") => run(hosts::Anthropic::default(), latency),
        Some("openai") => run(hosts::OpenAi::default(), latency),
        _ => Err(io::Error::other("name hasmcp, anthropic or openai")),
    }
}

fn run(service: impl Service, latency: Duration) -> io::Result<()> {
    let host = Host::start(service);
    host.state().latency = latency;
    let mut out = io::stdout();
    writeln!(out, "{}", json!({"url": host.url, "token": hosts::TOKEN}))?;
    for line in io::stdin().lines() {
        line?;
        let log = std::mem::take(&mut host.state().log);
        writeln!(out, "{}", log.iter().map(describe).collect::<Value>())?;
    }
    Ok(())
}

/// The literal `Content-Disposition` lines show how a client spelt its part names and paths.
fn describe(request: &Request) -> Value {
    let body = String::from_utf8_lossy(&request.body);
    let parts = body.lines().filter(|line| line.starts_with("Content-Disposition:"));
    json!({
        "method": request.method,
        "path": request.path,
        "parts": parts.collect::<Vec<_>>(),
        "sized": request.header("content-length").is_some(),
    })
}
