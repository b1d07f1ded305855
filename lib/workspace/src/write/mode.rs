/// Whether a transaction takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It does.
    Apply,
    /// It is planned and checked, and touches nothing.
    DryRun,
}

impl Mode {
    /// The mode that a request's `dry_run` asks for.
    pub fn of(dry_run: bool) -> Self {
        if dry_run { Self::DryRun } else { Self::Apply }
    }
}
