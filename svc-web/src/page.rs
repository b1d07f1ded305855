//! A fetched body as text.

use devkit_proto::web::v1::Loss;
use url::Url;

use crate::charset;
use crate::error::Error;
use crate::html::{self, Scope, Targets};
use crate::media::Format;
use crate::net::Fetched;
use crate::workers::Deadline;

pub(crate) struct Page {
    /// With LF line ends.
    pub(crate) text: Box<str>,
    pub(crate) targets: Targets,
    pub(crate) redirected_to: Option<Url>,
    pub(crate) guessed_encoding: Option<&'static str>,
    pub(crate) losses: Vec<Loss>,
}

impl Page {
    pub(crate) fn convert(
        fetched: &Fetched,
        scope: Scope,
        deadline: &Deadline,
    ) -> Result<Self, Error> {
        let format = fetched.content_type.format(&fetched.body)?;
        let decoded = charset::decode(
            &fetched.body,
            fetched.content_type.charset,
            format,
            fetched.is_cut,
        );
        let mut losses = Vec::new();
        losses.extend(fetched.is_cut.then_some(Loss::BodyCut));
        losses.extend(decoded.has_invalid_bytes.then_some(Loss::InvalidBytes));
        let (text, targets) = match format {
            Format::Text => (decoded.text.replace("\r\n", "\n"), Targets::default()),
            Format::Html => {
                let converted = html::convert(&decoded.text, &fetched.url, scope, deadline)?;
                losses.extend(converted.loss);
                (converted.markdown, converted.targets)
            }
        };
        let redirected_to = fetched.redirected.then(|| fetched.url.clone());
        Ok(Self {
            text: text.into(),
            targets,
            redirected_to,
            guessed_encoding: decoded.guessed,
            losses,
        })
    }
}
