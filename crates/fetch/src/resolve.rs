//! Looks a name up once, checks every address, and hands the connection those same addresses.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use futures::future::BoxFuture;
use lazaret_guard::address::Reach;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::FetchError;

/// Private to this crate, whose tests are its only other user.
pub(crate) trait Network: Send + Sync {
    fn look_up<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>>;

    /// Port 0 stands for the URL's own.
    fn socket(&self, ip: IpAddr) -> SocketAddr {
        (ip, 0).into()
    }
}

pub(crate) struct SystemNetwork;

impl Network for SystemNetwork {
    fn look_up<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>> {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name, 0)).await;
            found.into_iter().flatten().map(|socket| socket.ip()).collect()
        })
    }
}

#[derive(Clone)]
pub(crate) struct CheckedResolver {
    pub network: Arc<dyn Network>,
    pub reach: Reach,
}

impl CheckedResolver {
    pub async fn sockets(&self, name: &str) -> Result<Vec<SocketAddr>, FetchError> {
        let addresses = self.network.look_up(name).await;
        if addresses.is_empty() {
            return Err(FetchError::UnknownHost);
        }
        self.reach.admits(&addresses)?;
        Ok(addresses.into_iter().map(|ip| self.network.socket(ip)).collect())
    }
}

impl Resolve for CheckedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            Ok(Box::new(resolver.sockets(name.as_str()).await?.into_iter()) as Addrs)
        })
    }
}
