//! Links between documents: where they lead (`site`), which are broken (`check`), and mending them
//! (`repair`).

mod check;
mod files;
mod prefilter;
mod redirects;
mod repair;
mod routes;
mod site;
mod spelling;
mod url;

pub use self::check::{BrokenLink, Inbound, broken_links};
pub use self::files::{Entry, Files, Kind};
pub use self::prefilter::Prefilter;
pub use self::redirects::Redirects;
pub use self::repair::{Edited, Rearranged, Repaired, repair};
pub use self::site::Site;
pub use self::url::shortened;
