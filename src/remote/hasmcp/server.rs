//! Offering skills on a HasMCP server.
//!
//! An update may replace every field and link of the server, so all of it is read, sent back with
//! one list changed, and read again. It can embed a provider's secret, and so is never shown.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use url::Url;

use crate::error::{Error, Result};
use crate::limits::ATTEMPTS;
use crate::remote::Offer;
use crate::remote::http::Http;
use crate::remote::retry::backoff;
use crate::text;

const SKILLS: &str = "skills";

#[derive(Deserialize)]
struct Answer {
    server: Map<String, Json>,
}

/// A provider's id, and the ids in each of its lists, such as `tools`.
type Provider = (String, BTreeMap<String, Vec<String>>);

struct Server {
    fields: Map<String, Json>,
    providers: Vec<Provider>,
}

/// Makes the server offer the skills, and says whether that took a change.
pub async fn offer(http: &Http, provider: &str, offer: &Offer<'_>) -> Result<bool> {
    let url = http.url(&["servers", offer.server])?;
    let mut server = Server::read(http, &url).await?;
    let mut attempts = 0;
    while server.select(provider, offer) {
        let body = server.update();
        let sent = http.write(Method::PATCH, url.clone(), |request| request.json(&body)).await;
        let now = Server::read(http, &url).await?;
        attempts += 1;
        let Err(failure) = sent else {
            return server.confirm(&now).map(|()| true);
        };
        // A stale version's status is undocumented, but the version shows that someone was faster.
        let overtaken = now.fields.get("version") != server.fields.get("version");
        let passing = failure.error.is_in_doubt() || failure.status == Some(StatusCode::CONFLICT);
        if attempts >= ATTEMPTS || !(overtaken || passing) {
            return Err(failure.error);
        }
        tokio::time::sleep(backoff(attempts)).await;
        server = Server::read(http, &url).await?;
    }
    Ok(attempts > 0)
}

impl Server {
    async fn read(http: &Http, url: &Url) -> Result<Self> {
        let fields = http.require::<Answer>(url.clone()).await?.server;
        let id = |item: &Json| Some(item.get("id")?.as_str()?.to_owned());
        let provider = |provider: &Json| {
            let lists = provider.as_object()?.iter().filter_map(|(kind, list)| {
                Some((kind.clone(), list.as_array()?.iter().map(id).collect::<Option<_>>()?))
            });
            Some((id(provider)?, lists.collect()))
        };
        let providers = match fields.get("providers") {
            None | Some(Json::Null) => Some(Vec::new()),
            Some(list) => list.as_array().and_then(|list| list.iter().map(provider).collect()),
        };
        let providers = providers.ok_or_else(|| {
            Error::failed("the server's providers are of an unknown shape, so it was left alone")
                .with_help("select the skills on the server's Skills tab in HasMCP")
        })?;
        Ok(Self { fields, providers })
    }

    /// Changes the one provider's skills, and says whether they differ now.
    fn select(&mut self, provider: &str, offer: &Offer<'_>) -> bool {
        let index = self.providers.iter().position(|(id, _)| id == provider).unwrap_or_else(|| {
            self.providers.push((provider.to_owned(), BTreeMap::new()));
            self.providers.len() - 1
        });
        let skills = self.providers[index].1.entry(SKILLS.to_owned()).or_default();
        let before = skills.clone();
        let offered: BTreeSet<&str> = before.iter().map(String::as_str).collect();
        skills.retain(|id| !offer.withdrawn.contains(&id.as_str()));
        skills.extend(offer.ids.iter().filter(|id| !offered.contains(*id)).map(|&id| id.into()));
        *skills != before
    }

    /// Every field as it was read, with each provider cut down to ids.
    fn update(&self) -> Json {
        let provider = |(id, lists): &Provider| {
            let mut provider = json!({"id": id});
            for (kind, ids) in lists {
                provider[kind] = ids.iter().map(|id| json!({"id": id})).collect();
            }
            provider
        };
        let mut fields = self.fields.clone();
        fields.insert("providers".into(), self.providers.iter().map(provider).collect());
        json!({"server": fields})
    }

    fn links(&self) -> BTreeSet<String> {
        let lists = self.providers.iter().flat_map(|(provider, lists)| {
            lists.iter().map(move |(kind, ids)| (format!("{provider}/{kind}"), ids))
        });
        lists.flat_map(|(list, ids)| ids.iter().map(move |id| format!("{list}/{id}"))).collect()
    }

    fn confirm(&self, now: &Self) -> Result<()> {
        let missing: Vec<_> = self.links().difference(&now.links()).cloned().collect();
        if missing.is_empty() {
            return Ok(());
        }
        let missing = text::listed(&missing, 20);
        Err(Error::failed(format!("after the update, the server does not show {missing}"))
            .with_help("check what it offers in HasMCP: earlier selections may be gone too"))
    }
}
