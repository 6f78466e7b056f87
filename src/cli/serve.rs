//! `skilter serve`.

use std::collections::HashSet;
use std::sync::Arc;

use super::Session;
use super::args::SourceArgs;
use super::ui::Ui;
use crate::error::{Error, Result};
use crate::serve::{Exposure, Library, Listener, Options, Problem, Provider, Server, Shelf};
use crate::{platform, remote, text};

/// Serve skills to agents over MCP
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  claude mcp add skills -- skilter serve skills    # an agent starts it, on stdio
  skilter serve skills demo@1.2 --http 8080        # at http://127.0.0.1:8080/mcp

If SKILTER_SERVE_TOKEN is set, every HTTP request must carry it as a bearer token.")]
pub struct Args {
    /// Listen for HTTP on HOST:PORT, or on a PORT of loopback, instead of using stdio
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Read folders again at each request, and publish no digests
    #[arg(long)]
    dynamic: bool,
    /// Leave out list_skills, load_skill and load_skill_resource
    #[arg(long)]
    no_tools: bool,
    /// Let clients add and replace skills, with create_skill
    #[arg(long)]
    writable: bool,
    /// Let clients run local skills' scripts as you, with execute_skill_script
    #[arg(long)]
    allow_scripts: bool,
    /// Listen off loopback without a token, so that anyone can read the skills
    #[arg(long, requires = "http")]
    public: bool,
    /// Accept requests for this host name, as behind a proxy (repeatable)
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// Accept requests from this origin, such as https://example.com:443 (repeatable)
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, session: &mut Session) -> Result<()> {
        // The server's threads use it for as long as the process runs. With a `Ui` of its own,
        // what goes wrong for one client is no part of the exit code.
        let ui = Ui::new(session.ui.quiet, session.ui.verbose);
        let session =
            Box::leak(Box::new(Session { config: std::mem::take(&mut session.config), ui }));
        remote::block_on(self.serve(session))
    }

    async fn serve(self, session: &'static Session) -> Result<()> {
        let ui = &session.ui;
        let options =
            Options { tools: !self.no_tools, writable: self.writable, scripts: self.allow_scripts };
        let token = remote::variable("SKILTER_SERVE_TOKEN");
        if self.public && token.is_some() {
            ui.note("SKILTER_SERVE_TOKEN is set, so requests need it in spite of --public");
        }
        let exposure = Exposure {
            token,
            public: self.public,
            hosts: self.allow_host,
            origins: self.allow_origin,
        };
        let listener = match &self.http {
            Some(address) => Some(Listener::bind(address, exposure, options).await?),
            None => None,
        };
        let library =
            Library::open(self.source.load.loader(session), &self.source.sources, self.dynamic)
                .await?;
        let serving = async {
            if self.writable {
                library.home()?;
            }
            let stop = platform::stop_requested()
                .map_err(|cause| Error::failed(format!("cannot handle signals: {cause}")))?;
            narrate(ui, &library);
            let server =
                Server::new(Arc::new(library.clone()), options).with_log(|error| ui.report(error));
            let Some(listener) = listener else { return server.stdio(stop).await };
            // Even under -q: with port 0 there is no other way to learn it.
            ui.eprint(&format!("listening on {}\n", listener.url()));
            server.http(listener, stop).await
        };
        let served = serving.await;
        library.close().await;
        served
    }
}

/// Says what is served, now and after each change, and each problem once while it lasts.
fn narrate(ui: &'static Ui, library: &Library) {
    let Some(mut changes) = library.changes() else { return };
    let mut known = HashSet::new();
    let mut tell = move |shelf: Arc<Shelf>| {
        let wording = |Problem { subject, error, kept, .. }: &Problem| {
            let outcome = if *kept { "keeping the last good version of" } else { "skipping" };
            let help = miette::Diagnostic::help(error)
                .map(|help| format!("\nhelp: {help}"))
                .unwrap_or_default();
            format!("{outcome} {subject}: {error}{help}")
        };
        let problems: Vec<_> = shelf.problems().iter().map(wording).collect();
        for problem in problems.iter().filter(|problem| !known.contains(*problem)) {
            ui.warn(problem);
        }
        known = problems.into_iter().collect();
        ui.status("Serving", text::count(shelf.count(), "skill"));
    };
    tell(changes.borrow_and_update().clone());
    tokio::spawn(async move {
        while changes.changed().await.is_ok() {
            let shelf = changes.borrow_and_update().clone();
            tell(shelf);
        }
    });
}
