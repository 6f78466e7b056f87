//! `skilter login` and `skilter logout`.

use std::env;

use super::Session;
use super::args::AccessArgs;
use super::ui::HINT;
use crate::error::Result;
use crate::platform;
use crate::remote::mcp::oauth;
use crate::remote::{self, Address};

/// Log in to an MCP server with OAuth, through the browser
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter login https://skills.example.com/mcp
  SKILTER_CLIENT_SECRET=... skilter login team --client-id cli --port 8123")]
pub struct Login {
    /// The server's URL, or its name under [remotes]
    remote: String,
    /// Ask for this scope too (repeatable)
    #[arg(long = "scope", value_name = "SCOPE")]
    scopes: Vec<String>,
    /// A client registered beforehand; its secret, if any, is read from SKILTER_CLIENT_SECRET
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// A client metadata document, for an issuer that takes one in place of registration
    #[arg(long, value_name = "URL", conflicts_with = "client_id")]
    client_metadata_url: Option<String>,
    /// The port of the redirect to http://127.0.0.1:PORT/callback [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address to visit
    #[arg(long)]
    no_browser: bool,
    /// Accept an issuer on a private network
    #[arg(long)]
    allow_private_network: bool,
    #[command(flatten)]
    access: AccessArgs,
}

/// Forget the tokens of a login
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skilter logout https://skills.example.com/mcp")]
pub struct Logout {
    /// The server's URL, or its name under [remotes]
    remote: String,
}

impl Login {
    pub fn run(self, session: &Session) -> Result<()> {
        let Session { config, ui } = session;
        let address = Address::require(&self.remote, config)?;
        let options = oauth::Options {
            client_secret: self.client_id.as_ref().and(env::var("SKILTER_CLIENT_SECRET").ok()),
            client_id: self.client_id,
            client_metadata_url: self.client_metadata_url,
            scopes: self.scopes,
            port: self.port.unwrap_or(0),
            private: self.allow_private_network,
        };
        let visit = |page: &url::Url| {
            ui.say(HINT, "Visit", format!("this page to log in:\n{page}"));
            if !self.no_browser
                && let Err(cause) = platform::browse(page.as_str())
            {
                ui.note(format!("cannot open a browser: {cause}"));
            }
        };
        let access = self.access.access();
        remote::block_on(oauth::login(&address, config, &access, options, visit))?;
        ui.status("Logged in", format!("to {address}"));
        Ok(())
    }
}

impl Logout {
    pub fn run(self, session: &Session) -> Result<()> {
        let address = Address::require(&self.remote, &session.config)?;
        if oauth::logout(&address)? {
            session.ui.status("Logged out", format!("of {address}"));
        } else {
            session.ui.note(format!("you were not logged in to {address}"));
        }
        Ok(())
    }
}
