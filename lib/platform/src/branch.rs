use std::sync::LazyLock;

/// Whether the calls that only Linux has are used.
pub(crate) fn is_linux() -> bool {
    static IS_PORTABLE: LazyLock<bool> = LazyLock::new(|| {
        std::env::var_os("DEVKIT_PLATFORM").is_some_and(|name| name == "portable")
    });
    cfg!(target_os = "linux") && !*IS_PORTABLE
}
