//! The protocol's methods. rmcp frames them, checks them and shapes them for each era.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::http::Splice;
use super::legacy::{self, Call};
use super::notices::Follower;
use super::shelf::{Problem, Served, Shelf};
use super::{Server, held, resources, tools};
use crate::error::Error;
use crate::limits::{FINAL_TTL_MS, RESOURCES_PER_PAGE, SKILLS_PER_PAGE};
use crate::path::{self, SKILL_FILE};
use crate::uri;

type Context = RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

const INSTRUCTIONS: &str = "This server offers Agent Skills: instructions for particular tasks. \
    Call list_skills to see them, and load_skill before starting a task that one describes.";

/// Sets the cache hints, which every result type has without sharing a trait.
macro_rules! cached {
    ($handler:expr, $shelf:expr, $result:expr) => {{
        let mut result = $result;
        (result.ttl_ms, result.cache_scope) = $handler.hints($shelf);
        result
    }};
}

/// Answers one legacy session, or one modern request.
pub(super) struct Handler {
    server: Arc<Server>,
    subscribed: Arc<Mutex<BTreeSet<String>>>,
    /// Ends a legacy session's notices with it.
    notifier: OnceLock<DropGuard>,
    /// For the `subscriptions/listen` that is being acknowledged.
    listening: Mutex<Option<Follower>>,
}

impl Handler {
    pub fn new(server: Arc<Server>) -> Self {
        Self {
            server,
            subscribed: Arc::default(),
            notifier: OnceLock::new(),
            listening: Mutex::default(),
        }
    }

    fn failure(&self, error: &Error) -> ErrorData {
        ErrorData::internal_error(self.server.explain(error), None)
    }

    async fn shelf(&self, about: Option<&str>) -> Reply<Arc<Shelf>> {
        self.server.provider.shelf(about).await.map_err(|error| self.failure(&error))
    }

    /// What can change is never cached, or an old file could meet a new digest.
    fn hints(&self, shelf: &Shelf) -> (Option<u64>, Option<CacheScope>) {
        let ttl = if shelf.is_final && !shelf.has_dynamic { FINAL_TTL_MS } else { 0 };
        let shared = self.server.public && !shelf.has_dynamic;
        (Some(ttl), Some(if shared { CacheScope::Public } else { CacheScope::Private }))
    }

    /// A listing that fails is not an empty one.
    async fn listed(&self) -> Reply<Arc<Shelf>> {
        let shelf = self.shelf(None).await?;
        let has_failed = |problem: &Problem| problem.is_broad && !problem.error.is_refusal();
        let is_down = shelf.skills.is_empty() && shelf.problems.iter().any(has_failed);
        match shelf.outage().filter(|_| is_down) {
            Some(outage) => Err(self.failure(&outage)),
            None => Ok(shelf),
        }
    }

    async fn skill(&self, uri: &str) -> Reply<(Arc<Shelf>, Arc<Served>)> {
        let unknown = || ErrorData::invalid_params(format!("no skill has the URI {uri}"), None);
        let path = uri::path_of(uri).ok_or_else(unknown)?;
        let shelf = self.shelf(Some(&path)).await?;
        let root = path.strip_suffix(&format!("/{SKILL_FILE}")).ok_or_else(unknown)?;
        if let Some(skill) = shelf.skills.get(root).cloned() {
            return Ok((shelf, skill));
        }
        // Clients delete their copy of a skill that they are told is gone.
        if shelf.problems.iter().any(|problem| problem.subject == path::split(root).1) {
            let message = format!("{uri} is withheld for a fault; the server's log has the cause");
            return Err(ErrorData::invalid_params(message, Some(json!({uri::WITHHELD: true}))));
        }
        Err(shelf.outage().map_or_else(unknown, |outage| self.failure(&outage)))
    }

    async fn call(&self, call: Call) -> Reply<serde_json::Value> {
        Ok(match call {
            Call::Manifest => legacy::manifest(&*self.shelf(None).await?),
            Call::Get { uri } => json!({"skill": legacy::entry(&self.skill(&uri).await?.1)}),
            Call::List { cursor } => {
                let shelf = self.listed().await?;
                let (page, next) =
                    resources::page(&shelf.skills, cursor.as_deref(), SKILLS_PER_PAGE)?;
                let entries: Vec<_> = page.iter().map(|skill| legacy::entry(skill)).collect();
                let mut result = json!({"skills": entries});
                if let Some(next) = next {
                    result["nextCursor"] = next.into();
                }
                result
            }
        })
    }
}

fn is_legacy(context: &Context) -> bool {
    context.protocol_version().is_none_or(|version| version < ProtocolVersion::V_2026_07_28)
}

fn cursor(request: &Option<PaginatedRequestParams>) -> Option<&str> {
    request.as_ref()?.cursor.as_deref()
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_skills_with_directory_read()
            .enable_tools()
            .enable_tool_list_changed()
            .build();
        let options = self.server.options;
        capabilities.tools.take_if(|_| !(options.tools || options.writable || options.scripts));
        let mut info = ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("skilter", env!("CARGO_PKG_VERSION")));
        info.instructions = options.tools.then(|| INSTRUCTIONS.into());
        info
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Reply<ListSkillsResult> {
        let shelf = self.listed().await?;
        let (page, next) = resources::page(&shelf.skills, cursor(&request), SKILLS_PER_PAGE)?;
        let mut result = ListSkillsResult::with_all_items(Vec::new());
        match Splice::of(&context).filter(|_| !is_legacy(&context)) {
            Some(splice) => splice.fill(page.into_iter().cloned().collect()),
            None => result.skills = page.iter().map(|skill| skill.entry()).collect(),
        }
        result.next_cursor = next;
        Ok(cached!(self, &shelf, result))
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Context) -> Reply<GetSkillResult> {
        let (shelf, skill) = self.skill(&request.uri).await?;
        let mut entry = skill.entry();
        // The reply has to spell the URI as the request did, however that is escaped.
        if let SkillResources::Files(files) = &mut entry.resources {
            for file in files.iter_mut().filter(|file| file.uri == entry.uri) {
                file.uri.clone_from(&request.uri);
            }
        }
        entry.uri = request.uri;
        Ok(cached!(self, &shelf, GetSkillResult::new(entry)))
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Reply<ListResourcesResult> {
        let shelf = self.shelf(None).await?;
        let (page, next) = resources::page(&shelf.skills, cursor(&request), RESOURCES_PER_PAGE)?;
        let mut listed: Vec<_> = page.iter().map(|skill| resources::skill_file(skill)).collect();
        if is_legacy(&context) {
            listed.extend(page.iter().map(|skill| legacy::skill_file(skill)));
            listed.extend(legacy::routes().into_iter().filter(|_| cursor(&request).is_none()));
        }
        let mut result = ListResourcesResult::with_all_items(listed);
        result.next_cursor = next;
        Ok(cached!(self, &shelf, result))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Reply<ListResourceTemplatesResult> {
        let templates = legacy::templates().into_iter().filter(|_| is_legacy(&context));
        Ok(ListResourceTemplatesResult::with_all_items(templates.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        let uri = request.uri;
        if let Some(call) = Call::parse(&uri)? {
            let contents = legacy::contents(uri, &self.call(call).await?);
            return Ok(ReadResourceResult::new(vec![contents]).into());
        }
        let unknown = || {
            let message = format!("no skill has the file {uri}");
            ErrorData::resource_not_found(message, Some(json!({"uri": uri})))
        };
        let path = uri::path_of(&uri::native(&uri)).ok_or_else(unknown)?;
        let shelf = self.shelf(Some(&path)).await?;
        let bytes =
            shelf.read(&path).await.map_err(|error| self.failure(&error))?.ok_or_else(unknown)?;
        let contents = resources::contents(uri, &path, &bytes);
        Ok(cached!(self, &shelf, ReadResourceResult::new(vec![contents])).into())
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: Context,
    ) -> Reply<ListResourcesResult> {
        let unknown =
            || ErrorData::invalid_params(format!("no skill has the folder {}", request.uri), None);
        let dir = uri::path_of(&request.uri).ok_or_else(unknown)?;
        let shelf = self.shelf(Some(&dir)).await?;
        let children =
            resources::children(&shelf, &dir).await.map_err(|error| self.failure(&error))?;
        if children.is_empty() {
            return Err(unknown());
        }
        let (page, next) =
            resources::page(&children, request.cursor.as_deref(), RESOURCES_PER_PAGE)?;
        let mut result = ListResourcesResult::with_all_items(page.into_iter().cloned().collect());
        result.next_cursor = next;
        Ok(cached!(self, &shelf, result))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Reply<ListToolsResult> {
        let shelf = self.shelf(None).await?;
        let tools = tools::offered(self.server.options, &shelf).map(tools::Kind::describe);
        Ok(cached!(self, &shelf, ListToolsResult::with_all_items(tools.collect())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Reply<CallToolResponse> {
        let unknown =
            || ErrorData::invalid_params(format!("no tool is named {}", request.name), None);
        let tool = tools::enabled(self.server.options).find(|tool| tool.name() == request.name);
        let tool = tool.ok_or_else(unknown)?;
        // rmcp moves one future for all methods many times, so the largest is kept off the stack.
        let call = Box::pin(tool.call(&self.server, request.arguments.unwrap_or_default()));
        let result = context.ct.run_until_cancelled(call).await;
        let result = result.unwrap_or_else(|| Err(Error::refused("the call was cancelled")));
        let failed =
            |error| CallToolResult::error(vec![ContentBlock::text(self.server.explain(&error))]);
        Ok(result.unwrap_or_else(failed).into())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // Before the acknowledgement, so that no change after it is missed.
        *held(&self.listening) = Follower::new(&self.server);
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Reply<()> {
        let follower = held(&self.listening).take().or_else(|| Follower::new(&self.server));
        let subscribed = || context.accepted().resource_subscriptions.clone().unwrap_or_default();
        let notify = async {
            let Some(mut follower) = follower else {
                return self.server.stopping.cancelled().await;
            };
            while let Some(notices) = follower.next(subscribed).await {
                for notice in notices {
                    // The sink refuses the kinds that the client did not ask for.
                    let _ = context.sink().send(notice).await;
                }
            }
        };
        context.request_context().ct.run_until_cancelled(notify).await;
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let session = CancellationToken::new();
        let Some(mut follower) = Follower::new(&self.server) else { return };
        if self.notifier.set(session.clone().drop_guard()).is_err() {
            return;
        }
        let subscribed = self.subscribed.clone();
        tokio::spawn(session.run_until_cancelled_owned(async move {
            while let Some(notices) =
                follower.next(|| held(&subscribed).iter().cloned().collect()).await
            {
                for notice in notices {
                    // A client without an open stream misses it, and may open one later.
                    let _ = context.peer.send_notification(notice).await;
                }
            }
        }));
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Reply<()> {
        let path = uri::path_of(&uri::native(&request.uri)).unwrap_or_default();
        if self.shelf(Some(&path)).await?.around(&path).next().is_none() {
            let message = format!("no skill has the file {}", request.uri);
            return Err(ErrorData::resource_not_found(message, None));
        }
        held(&self.subscribed).insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Reply<()> {
        held(&self.subscribed).remove(&request.uri);
        Ok(())
    }
}
