//! The routes of all documents, sorted so that those with one end are together.

/// A route, and the index of its document.
pub(super) struct Route {
    pub(super) path: String,
    pub(super) document: usize,
    /// The bytes of the path in lower case with a `/` before it, the last first.
    key: Vec<u8>,
}

pub(super) struct Routes(Vec<Route>);

impl Routes {
    pub(super) fn new<'a>(routes: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let route = |(path, document): (&str, _)| Route {
            path: path.to_owned(),
            document,
            key: key_of(path),
        };
        let mut routes: Vec<_> = routes.map(route).collect();
        routes.sort_by(|a, b| a.key.cmp(&b.key));
        Self(routes)
    }

    /// Those whose last names are `end`, in any letter case.
    pub(super) fn ending_in(&self, end: &str) -> &[Route] {
        let key = key_of(end);
        let later = &self.0[self.0.partition_point(|route| route.key < key)..];
        &later[..later.partition_point(|route| route.key.starts_with(&key))]
    }

    /// Those that are `path`, in any letter case.
    pub(super) fn like(&self, path: &str) -> &[Route] {
        let len = key_of(path).len();
        let ending = self.ending_in(path);
        &ending[..ending.partition_point(|route| route.key.len() == len)]
    }
}

fn key_of(path: &str) -> Vec<u8> {
    path.to_lowercase().bytes().rev().chain([b'/']).collect()
}
