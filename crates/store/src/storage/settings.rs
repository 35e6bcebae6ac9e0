//! Where the files are kept: in a folder, or in an S3-compatible bucket.

use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::{ClientOptions, RetryConfig};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

/// How to reach the bucket that the setting `storage` names.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct S3Settings {
    /// With none, it is Amazon's.
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub access_key_id: Option<SecretString>,
    pub secret_access_key: Option<SecretString>,
}

/// A place for the files other than the data folder.
#[derive(Clone, Copy)]
pub struct StorageSettings<'a> {
    /// A folder's full path, or `s3://BUCKET/PREFIX`.
    pub location: &'a str,
    pub s3: &'a S3Settings,
}

/// Why the files cannot be reached. None quotes the S3 server, whose replies can hold a key's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StorageFault {
    #[error("storage takes a folder's full path, or s3://BUCKET or s3://BUCKET/PREFIX")]
    Location,
    #[error("storage names a bucket, so s3.access_key_id and s3.secret_access_key must be set")]
    NoCredentials,
    #[error("the setting s3.{0} is not valid; docs/backup.md says what it takes")]
    Setting(&'static str),
    #[error("the S3 server does not accept these keys for this bucket")]
    Denied,
    #[error("the bucket that storage names does not exist; create it first")]
    NoBucket,
    #[error("the S3 server cannot be reached or has failed; check s3.endpoint and s3.region")]
    Unreachable,
    #[error(
        "this installation's files are not there; set storage as it was when they were written, \
         and the same on every replica"
    )]
    Elsewhere,
}

/// Three tries within this, so that an outage is reported before a proxy gives up.
const PATIENCE: Duration = Duration::from_secs(20);

impl S3Settings {
    /// A client for `s3://BUCKET/PREFIX`, and the prefix. It makes no request yet.
    pub(super) fn client(&self, url: &Url) -> Result<(AmazonS3, String), StorageFault> {
        let bucket = url.host_str().filter(|name| is_plain(url) && is_name(name));
        let bucket = bucket.filter(|_| url.port().is_none()).ok_or(StorageFault::Location)?;
        let region = self.region.as_deref().unwrap_or("us-east-1");
        if !is_name(region) {
            return Err(StorageFault::Setting("region"));
        }
        // Given no keys, the client would ask the cloud's metadata address for some.
        let mut builder = AmazonS3Builder::new()
            .with_access_key_id(credential(&self.access_key_id, "access_key_id")?)
            .with_secret_access_key(credential(&self.secret_access_key, "secret_access_key")?)
            .with_bucket_name(bucket)
            .with_region(region)
            .with_retry(RetryConfig {
                max_retries: 2,
                retry_timeout: PATIENCE,
                ..RetryConfig::default()
            });
        // A large file may take any time, so long as it keeps coming.
        let mut options = ClientOptions::new().with_timeout_disabled().with_read_timeout(PATIENCE);
        if let Some(endpoint) = &self.endpoint {
            let is_server = |url: &Url| matches!(url.scheme(), "http" | "https") && is_plain(url);
            let endpoint = Url::parse(endpoint).ok().filter(is_server);
            let endpoint = endpoint.ok_or(StorageFault::Setting("endpoint"))?;
            let in_clear = endpoint.scheme() == "http";
            options = options.with_allow_http(in_clear).with_no_system_certificates(in_clear);
            builder = builder.with_endpoint(endpoint);
        }
        let client = builder.with_client_options(options).build();
        Ok((client.map_err(|_| StorageFault::Location)?, url.path().to_owned()))
    }
}

fn credential<'a>(
    value: &'a Option<SecretString>,
    setting: &'static str,
) -> Result<&'a str, StorageFault> {
    match value.as_ref().map_or("", |value| value.expose_secret().trim()) {
        "" => Err(StorageFault::NoCredentials),
        value if value.contains(char::is_control) => Err(StorageFault::Setting(setting)),
        value => Ok(value),
    }
}

/// Whether it can stand in a host name, where the client puts it.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it))
}

fn is_plain(url: &Url) -> bool {
    url.username().is_empty()
        && url.password().is_none()
        && url.query().is_none()
        && url.fragment().is_none()
}
