//! Serves, on stdio, a skill that is written anew for each request.
//!
//!     cargo build --example dynamic
//!     skilter sync stdio:target/debug/examples/dynamic on-call --allow-dynamic

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use skilter::error::Result;
use skilter::path::RelPath;
use skilter::serve::{Options, Provider, Server, Shelf};
use skilter::skill::{File, Skill};

/// Stands where a database or another service would.
#[derive(Default)]
struct Rota {
    requests: AtomicUsize,
}

#[async_trait::async_trait]
impl Provider for Rota {
    async fn shelf(&self, _about: Option<&str>) -> Result<Arc<Shelf>> {
        let request = self.requests.fetch_add(1, Ordering::Relaxed);
        let team = ["storage", "network", "payments"][request % 3];
        // The body may vary, but clients check the frontmatter against an earlier listing.
        let text = format!(
            "---\nname: on-call\ndescription: Says whom to page. Use in an incident.\n---\n\
             Page the {team} team, and quote request {request}.\n"
        );
        let file = File::new(RelPath::new("SKILL.md")?, text, false);
        Shelf::dynamic([Skill::from_files("on-call", vec![file])?])
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let options = Options { tools: true, ..Options::default() };
    Server::new(Arc::new(Rota::default()), options).stdio(std::future::pending()).await
}
