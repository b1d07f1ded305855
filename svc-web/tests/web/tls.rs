//! HTTPS, with certificates from an authority that each test makes.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;

use crate::program::{LOOPBACK, Web};
use crate::site::{Reply, Site};

pub(crate) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    file: NamedTempFile,
}

impl Authority {
    pub(crate) fn new() -> Self {
        let file = NamedTempFile::new().unwrap();
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params
            .distinguished_name
            .push(DnType::CommonName, file.path().to_str().unwrap());
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        std::fs::write(&file, issuer.pem()).unwrap();
        Self { issuer, file }
    }

    /// The variable that makes this the system's only authority.
    pub(crate) fn variable(&self) -> (&str, &str) {
        ("SSL_CERT_FILE", self.file.path().to_str().unwrap())
    }

    /// A site that says "secure", with a certificate for `name` that ends in that year.
    pub(crate) async fn site(&self, name: &str, last_year: i32) -> Site {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        let chain = vec![params.signed_by(&key, &self.issuer).unwrap().der().clone()];
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        #[allow(deprecated, reason = "ring is the workspace's one provider")]
        let config = ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap();
        Site::listen(Some(Arc::new(config).into()), |_| Reply::text("secure")).await
    }
}

#[tokio::test]
async fn a_certificate_from_a_trusted_authority_is_accepted() {
    let authority = Authority::new();
    let site = authority.site("127.0.0.1", 4000).await;
    let upgrading = Site::of(Reply::redirect(&site.url("/"))).await;
    let web = Web::with(&[LOOPBACK, authority.variable()]).await;
    assert_eq!(web.read(&site.url("/")).await.content, "secure");
    assert_eq!(web.read(&upgrading.url("/")).await.content, "secure");
}

#[tokio::test]
async fn a_bad_certificate_is_refused_with_its_fault_before_anything_is_sent() {
    let authority = Authority::new();
    let web = Web::with(&[LOOPBACK, authority.variable()]).await;
    for (site, fault) in [
        (
            Authority::new().site("127.0.0.1", 4000).await,
            "UnknownIssuer",
        ),
        (
            authority.site("other.test", 4000).await,
            "not valid for name",
        ),
        (authority.site("127.0.0.1", 2001).await, "expired"),
    ] {
        let (_, message) = web.refuses(&site.url("/")).await;
        assert!(
            message.starts_with("127.0.0.1 is not trusted (") && message.contains(fault),
            "{message}"
        );
        assert_eq!(site.lines(), [""; 0]);
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn without_any_certificates_plain_http_still_works() {
    let empty = NamedTempFile::new().unwrap();
    let site = Site::of(Reply::text("plain")).await;
    let web = Web::with(&[LOOPBACK, ("SSL_CERT_FILE", empty.path().to_str().unwrap())]).await;
    let (_, message) = web.refuses(&site.url("/").replace("http:", "https:")).await;
    assert!(
        message.contains("install the system's certificates"),
        "{message}"
    );
    assert_eq!(web.read(&site.url("/")).await.content, "plain");
}
