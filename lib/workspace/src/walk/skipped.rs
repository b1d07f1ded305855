/// How many paths are named.
const MAX_PATHS: usize = 20;

/// The paths that a pass over many files left out: the first few, and how many more there are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// As they are displayed.
    pub paths: Vec<String>,
    /// How many are not among those.
    pub omitted: usize,
}

impl Skipped {
    /// Adds one.
    pub fn add(&mut self, path: &impl ToString) {
        if self.paths.len() < MAX_PATHS {
            self.paths.push(path.to_string());
        } else {
            self.omitted += 1;
        }
    }

    /// Adds those of another list.
    pub fn merge(&mut self, other: &Self) {
        other.paths.iter().for_each(|path| self.add(path));
        self.omitted += other.omitted;
    }

    /// Keeps the paths before the first that does not fit, and counts the rest.
    pub fn keep_while(&mut self, mut fits: impl FnMut(&str) -> bool) {
        let kept = self.paths.iter().take_while(|path| fits(path)).count();
        self.omitted += self.paths.drain(kept..).count();
    }
}
