//! Which web addresses may be fetched.
//!
//! ```
//! use lazaret_guard::address::{AddressRules, Chooser, Refused};
//!
//! let rules = AddressRules::default();
//! assert!(rules.vet("https://example.org/report", Chooser::Stranger).is_ok());
//! assert_eq!(rules.vet("http://0x7f.1/", Chooser::Stranger), Err(Refused::NotPublic));
//! ```

mod ip;
mod site;

use std::fmt;
use std::net::IpAddr;

use url::{Host, Url};

pub use ip::is_public;
pub use site::{NotASite, Site};

const LONGEST_URL: usize = 4096;

/// Names that only ever mean something on a local network.
const LOCAL_DOMAINS: &[&str] =
    &["localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "arpa"];

/// What the operator allows. The default is any public host.
#[derive(Clone, Debug, Default)]
pub struct AddressRules {
    /// If there are any, only these domains and their subdomains.
    pub allowed: Vec<Site>,
    /// Never these domains or their subdomains.
    pub blocked: Vec<Site>,
    /// Exactly these hosts may be private, when the user types their URL.
    pub intranet: Vec<Site>,
}

/// Who chose an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chooser {
    /// The user typed it.
    User,
    /// A search result or a page gave it.
    Stranger,
}

/// Which side of the firewall an address is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The public web.
    Public,
    /// A host that the operator named. What it holds is private.
    Intranet,
}

/// Why an address is not fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum Refused {
    #[error("it is not a web address")]
    Malformed,
    #[error("only http and https addresses are fetched")]
    Scheme,
    #[error("an address with a user name or password is never fetched")]
    Credentials,
    #[error("only the default ports are used; web.intranet allows another")]
    Port,
    #[error("it is not on the public web; web.intranet allows a host whose address you type")]
    NotPublic,
    #[error("web.blocked_domains lists it")]
    Blocked,
    #[error("web.allowed_domains does not list it")]
    NotAllowed,
    #[error("it redirects away from its intranet host")]
    LeavesIntranet,
}

/// A URL that has passed the rules. Its host's name must still pass [`Reach::admits`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    url: Url,
    reach: Reach,
}

impl Address {
    /// The URL, without its fragment.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Whether it is public.
    pub fn reach(&self) -> Reach {
        self.reach
    }
}

/// A URL can hold a secret, so it stays out of logs.
impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({:?})", self.reach)
    }
}

impl Reach {
    /// Checks all that a name resolves to. One bad address refuses the name.
    pub fn admits(self, addresses: &[IpAddr]) -> Result<(), Refused> {
        let admits = |ip: &IpAddr| is_public(*ip) || self == Self::Intranet && ip::is_intranet(*ip);
        if addresses.iter().all(admits) { Ok(()) } else { Err(Refused::NotPublic) }
    }
}

impl AddressRules {
    /// The only way to an [`Address`], with [`AddressRules::vet_redirect`].
    pub fn vet(&self, url: &str, chooser: Chooser) -> Result<Address, Refused> {
        let mut url = Url::parse(url).map_err(|_| Refused::Malformed)?;
        url.set_fragment(None);
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Refused::Scheme);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Refused::Credentials);
        }
        if url.as_str().len() > LONGEST_URL {
            return Err(Refused::Malformed);
        }
        let reach = self.reach_of(&url, chooser)?;
        match url.host().ok_or(Refused::Malformed)? {
            Host::Ipv4(ip) => reach.admits(&[ip.into()])?,
            Host::Ipv6(ip) => reach.admits(&[ip.into()])?,
            Host::Domain(name) if reach == Reach::Public && is_local_name(name) => {
                return Err(Refused::NotPublic);
            }
            Host::Domain(_) => {}
        }
        if reach == Reach::Public && url.port().is_some() {
            return Err(Refused::Port);
        }
        Ok(Address { url, reach })
    }

    /// Vets where `from` redirects to. A public page cannot lead inside, and an intranet page cannot
    /// lead out, as it could put what is private in the URL.
    pub fn vet_redirect(&self, from: &Address, location: &str) -> Result<Address, Refused> {
        let to = from.url.join(location).map_err(|_| Refused::Malformed)?;
        if from.reach == Reach::Public {
            return self.vet(to.as_str(), Chooser::Stranger);
        }
        let stays = |to: &Address| to.reach == Reach::Intranet && to.url.host() == from.url.host();
        self.vet(to.as_str(), Chooser::User).ok().filter(stays).ok_or(Refused::LeavesIntranet)
    }

    fn reach_of(&self, url: &Url, chooser: Chooser) -> Result<Reach, Refused> {
        if self.blocked.iter().any(|site| site.covers(url)) {
            return Err(Refused::Blocked);
        }
        if self.intranet.iter().any(|site| site.is_exactly(url)) {
            return if chooser == Chooser::User {
                Ok(Reach::Intranet)
            } else {
                Err(Refused::NotPublic)
            };
        }
        if !self.allowed.is_empty() && !self.allowed.iter().any(|site| site.covers(url)) {
            return Err(Refused::NotAllowed);
        }
        Ok(Reach::Public)
    }
}

/// A name with no dot is completed from the machine's own search domains.
fn is_local_name(name: &str) -> bool {
    name.trim_end_matches('.').rsplit_once('.').is_none_or(|(_, top)| LOCAL_DOMAINS.contains(&top))
}
