//! The allocator. Left alone, it gives freed memory back only in the course of further work, so an
//! idle server would keep its peak.

use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// About how long freed memory is kept, and so is an idle thread, which holds some of its own.
pub const KEPT_FOR: Duration = Duration::from_secs(2);

/// Gives the system back what has been freed, for as long as the program runs.
pub async fn keep_giving_back() {
    loop {
        tokio::time::sleep(KEPT_FOR).await;
        // Each thread must give up its own pages, and rayon's never end.
        rayon::spawn_broadcast(|_| mimalloc::collect(true));
    }
}
