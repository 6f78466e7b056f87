//! Which failed requests are sent again, and when.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use crate::error::Error;
use crate::limits::{ATTEMPTS, FIRST_BACKOFF, LONGEST_WAIT, THROTTLED_ATTEMPTS};

/// A failed request, with what decides whether to try again.
pub struct Failure {
    pub error: Error,
    pub status: Option<StatusCode>,
    fate: Fate,
    /// How long the host asked to be left alone.
    wait: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// Asking again would get the same answer.
    Final,
    /// The request had no effect.
    TurnedAway,
    /// The request may have been carried out.
    Unknown,
}

const NETWORK_HELP: &str = "check the network, the remote's address and any proxy, and run again";

impl Failure {
    fn new(error: Error, fate: Fate) -> Self {
        Self { error, status: None, fate, wait: None }
    }

    /// The host answered with a status other than success.
    pub fn answered(error: Error, status: StatusCode, headers: &HeaderMap) -> Self {
        let hopeless = headers.get("x-should-retry").is_some_and(|value| value == "false");
        let fate = match status.as_u16() {
            _ if hopeless => Fate::Final,
            408 | 429 => Fate::TurnedAway,
            500..=599 => Fate::Unknown,
            _ => Fate::Final,
        };
        let error = if fate == Fate::Final { error } else { error.with_help("run again later") };
        Self { error, status: Some(status), fate, wait: asked_wait(headers) }
    }

    /// No answer came, for the reason `cause`.
    pub fn broken(error: Error, cause: &reqwest::Error) -> Self {
        let fate = match cause {
            _ if cause.is_builder() || cause.is_redirect() || cause.is_timeout() => Fate::Final,
            _ if cause.is_connect() => Fate::TurnedAway,
            _ => Fate::Unknown,
        };
        Self::new(error.with_help(NETWORK_HELP), fate)
    }

    /// Whether asking again could get another answer.
    pub fn may_pass(&self) -> bool {
        self.fate != Fate::Final
    }

    /// An answer began and did not end.
    pub fn cut_off(error: Error) -> Self {
        Self::new(error.with_help(NETWORK_HELP), Fate::Unknown)
    }

    /// `origin` stopped answering. A read is not repeated, which would only multiply the wait.
    pub fn silent(origin: impl Display) -> Self {
        let error = Error::failed(format!("{origin} timed out")).with_help(NETWORK_HELP);
        Self::new(error.in_doubt(), Fate::Final)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error, Fate::Final)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

/// The pause after a request has failed `failures` times.
pub fn backoff(failures: u32) -> Duration {
    FIRST_BACKOFF * 2_u32.pow(failures.saturating_sub(1))
}

/// Runs `attempt` until it succeeds or is hopeless. A request that is not `repeatable` and may
/// have been carried out ends in doubt, after any wait that the host asked for.
pub async fn retrying<T, F>(repeatable: bool, attempt: impl Fn() -> F) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>>,
{
    let mut failures = 0;
    loop {
        let mut failure = match attempt().await {
            Err(failure) if failure.may_pass() => failure,
            settled => return settled,
        };
        failures += 1;
        let throttled = failure.status == Some(StatusCode::TOO_MANY_REQUESTS);
        if let Some(wait) = failure.wait.filter(|wait| *wait > LONGEST_WAIT) {
            let help = format!("the host asks for a pause: run again in {} s", wait.as_secs());
            failure.error = failure.error.with_help(help);
            return Err(failure);
        } else if failure.fate == Fate::Unknown && !repeatable {
            tokio::time::sleep(failure.wait.unwrap_or_default()).await;
            failure.error = failure.error.in_doubt();
            return Err(failure);
        } else if failures >= if throttled { THROTTLED_ATTEMPTS } else { ATTEMPTS } {
            return Err(failure);
        }
        tokio::time::sleep(failure.wait.unwrap_or_else(|| backoff(failures))).await;
    }
}

/// `Retry-After` in seconds or as a date, or the finer `retry-after-ms` that the vendors add.
fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let seconds = |name| Duration::try_from_secs_f64(text(name)?.parse().ok()?).ok();
    let until_date = || {
        let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let fine = seconds("retry-after-ms").map(|wait| wait / 1000);
    fine.or_else(|| seconds("retry-after")).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(name: &'static str, value: &str) -> Option<Duration> {
        let mut headers = HeaderMap::new();
        headers.insert(name, value.parse().unwrap());
        asked_wait(&headers)
    }

    #[test]
    fn every_spelling_of_a_wait_is_read() {
        assert_eq!(wait("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(wait("retry-after-ms", "20"), Some(Duration::from_millis(20)));
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(600));
        assert!(wait("retry-after", &date).unwrap() > Duration::from_secs(500));
        for nonsense in ["-1", "NaN", "1e99", "soon"] {
            assert_eq!(wait("retry-after", nonsense), None);
        }
    }
}
