//! Bounds the memory that a server's replies take together: many small ones may arrive at once,
//! but only one large one.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage as Message, ClientRequest};
use rmcp::transport::common::client_side_sse::BoxedSseResponse as Events;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Reply,
    StreamableHttpResponseLimits as Limits,
};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::limits::{MCP_REPLY_BYTES, SMALL_REPLY_BYTES};
use crate::remote::http::{LARGE_REPLY, root_cause};

type Headers = HashMap<HeaderName, HeaderValue>;

/// rmcp's client has no way to pause a reply, so one that proves large is asked for again, alone.
#[derive(Clone)]
pub struct Rationed<C>(pub C);

impl<C: StreamableHttpClient + Sync> StreamableHttpClient for Rationed<C> {
    type Error = C::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: Message,
        session: Option<Arc<str>>,
        auth: Option<String>,
        headers: Headers,
    ) -> Result<Reply, StreamableHttpError<C::Error>> {
        let post = async |message, limit| {
            let mut limits = Limits::default();
            (limits.max_json_response_size, limits.max_sse_event_size) = (limit, limit);
            let (uri, session, auth) = (uri.clone(), session.clone(), auth.clone());
            let headers = headers.clone();
            match self
                .0
                .post_message_with_response_limits(uri, message, session, auth, headers, limits)
                .await?
            {
                Reply::Sse(events, session) => match arrived(events).await {
                    Some(events) => Ok(Reply::Sse(events, session)),
                    None => Err(StreamableHttpError::ResponseBodyTooLarge { max_size: limit }),
                },
                reply => Ok(reply),
            }
        };
        if let Message::Request(sent) = &message
            && let ClientRequest::CustomRequest(request) = &sent.request
        {
            let is_write =
                request.params.as_ref().is_some_and(|params| params["name"] == "create_skill");
            // A list's pages come one by one anyway.
            if !request.method.ends_with("/list") {
                match post(message.clone(), SMALL_REPLY_BYTES as usize).await {
                    Err(StreamableHttpError::ResponseBodyTooLarge { .. }) if !is_write => {}
                    reply => return reply,
                }
                let _alone = LARGE_REPLY.lock().await;
                return post(message, MCP_REPLY_BYTES).await;
            }
        }
        post(message, MCP_REPLY_BYTES).await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        auth: Option<String>,
        headers: Headers,
    ) -> Result<(), StreamableHttpError<C::Error>> {
        self.0.delete_session(uri, session, auth, headers).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        auth: Option<String>,
        headers: Headers,
    ) -> Result<Events, StreamableHttpError<C::Error>> {
        self.0
            .get_stream_with_max_sse_event_size(
                uri,
                session,
                last_event,
                auth,
                headers,
                MCP_REPLY_BYTES,
            )
            .await
    }
}

/// The same events once the reply among them has arrived, or `None` if that is over their limit.
async fn arrived(mut events: Events) -> Option<Events> {
    #[derive(Deserialize)]
    struct Numbered {
        #[serde(rename = "id")]
        _id: IgnoredAny,
    }
    // Notifications are of no use here, but the last event's id is what resumes a broken stream.
    let mut resume = None;
    let next = loop {
        match events.next().await {
            Some(Ok(event))
                if serde_json::from_str::<Numbered>(event.data.as_deref().unwrap_or_default())
                    .is_err() =>
            {
                if event.id.is_some() || event.retry.is_some() {
                    resume = Some(Ok(event));
                }
            }
            Some(Err(cause)) if root_cause(&cause).contains("exceeded the maximum size") => {
                return None;
            }
            Some(next) => break next,
            None => return Some(stream::iter(resume).boxed()),
        }
    };
    Some(stream::iter(resume.into_iter().chain([next])).chain(events).boxed())
}
