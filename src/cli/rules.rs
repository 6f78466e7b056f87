//! `skilter rules`.

use clap::ValueEnum;
use serde_json::{Value as Json, json};

use super::ui::Ui;
use super::{Session, table};
use crate::error::Result;
use crate::lint;
use crate::report::manual;
use crate::rules::{RULES, Rule};
use crate::target::{TARGETS, Target};

/// List the lint rules, or explain one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skilter rules\n  skilter rules broken-link\n  skilter rules --targets"
)]
pub struct Args {
    /// A rule to explain, or a group to list
    rule: Option<String>,
    /// List the agents and hosts that --target takes
    #[arg(long, conflicts_with = "rule")]
    targets: bool,
    /// How to print them
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let ui = &session.ui;
        self.rule.as_deref().map_or(Ok(()), lint::check_name)?;
        let chosen = |rule: &&Rule| self.rule.as_ref().is_none_or(|name| rule.answers_to(name));
        let rules: Vec<_> = RULES.iter().copied().filter(chosen).collect();
        match (self.format, &rules[..]) {
            _ if self.targets => print_targets(ui, self.format),
            (Format::Json, _) => {
                let rules: Json = rules.into_iter().map(manual::rule_json).collect();
                ui.json(&json!({"format": 1, "rules": rules}));
            }
            (_, [rule]) => {
                ui.print(manual::rule_page(rule, self.format == Format::Human).trim_start())
            }
            (Format::Markdown, _) => ui.print(manual::rules(&rules)),
            (Format::Human, _) => {
                let row = |Rule { id, group, severity, summary, .. }: &Rule| {
                    [id.to_string(), group.to_string(), severity.to_string(), summary.to_string()]
                };
                let rows: Vec<_> = rules.into_iter().map(row).collect();
                table::print(ui, ["RULE", "GROUP", "LEVEL", "FINDS"], &rows);
            }
        }
        Ok(())
    }
}

fn print_targets(ui: &Ui, format: Format) {
    let targets = TARGETS.each_ref();
    let row = |target: &Target| [target.id, target.title, target.date].map(String::from);
    match format {
        Format::Human => table::print(ui, ["TARGET", "IS", "FACTS AS OF"], &targets.map(row)),
        Format::Json => ui.json(&json!({"format": 1, "targets": targets.map(manual::target_json)})),
        Format::Markdown => ui.print(manual::targets()),
    }
}
