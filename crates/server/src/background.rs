//! What is done between requests, by `lazaret worker` and by any replica that takes jobs.

use std::time::Duration;

use lazaret_engine::Engine;
use lazaret_engine::store::{Store, StoreError, Window};

use crate::ServerSettings;

const TIDYING_INTERVAL: Duration = Duration::from_secs(60);
const SWEEPING_INTERVAL: Duration = Duration::from_hours(1);

/// Reads and embeds uploads, and removes what has expired, until `stop` ends.
pub async fn do_jobs(
    engine: &Engine,
    settings: &ServerSettings,
    stop: impl Future<Output = ()> + Send + 'static,
) {
    let keep_tidy = async {
        loop {
            tokio::time::sleep(TIDYING_INTERVAL).await;
            if let Err(error) = tidy(engine.store(), settings).await {
                tracing::warn!(cause = %error, "expired rows or files were not removed");
            }
        }
    };
    tokio::select! {
        () = engine.work_on_uploads(stop) => {}
        () = keep_tidy => {}
    }
}

/// Of all the processes, the first to come in each interval does it.
async fn tidy(store: &Store, settings: &ServerSettings) -> Result<(), StoreError> {
    if store.count("tidying", Window::present(TIDYING_INTERVAL), 1, Some(1)).await? {
        let audit_age = Duration::from_hours(u64::from(settings.audit_days) * 24);
        store.remove_audit_events_older_than(audit_age).await?;
        store.remove_expired().await?;
    }
    if store.count("sweeping", Window::present(SWEEPING_INTERVAL), 1, Some(1)).await? {
        let files = store.remove_orphans().await?;
        tracing::debug!(files, "swept up files that nothing names");
    }
    Ok(())
}
