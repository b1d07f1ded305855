/// One RPC of Devkit's own services.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    name: &'static str,
    repeatable: bool,
}

const METHODS: &[(&str, bool)] = &include!(concat!(env!("OUT_DIR"), "/methods.rs"));

impl Method {
    /// The method that an HTTP/2 request path names.
    pub fn at(path: &str) -> Option<Self> {
        let wanted = path.strip_prefix('/')?;
        METHODS
            .iter()
            .find(|(name, _)| *name == wanted)
            .map(|&(name, repeatable)| Self { name, repeatable })
    }

    /// The name in the form `package.Service/Method`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether its definition says that it has no side effects, so that sending it twice is
    /// harmless.
    pub fn is_repeatable(self) -> bool {
        self.repeatable
    }
}
