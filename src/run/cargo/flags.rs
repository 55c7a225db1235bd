//! The flags that say how Cargo builds. To add one, give it a field here and an argument in
//! `commands/selection.rs`.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct BuildFlags {
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub ignores_rust_version: bool,
    pub profile: Option<String>,
    /// The values of `--target`.
    pub platforms: Vec<String>,
    pub target_dir: Option<PathBuf>,
}

impl BuildFlags {
    /// The flags, spelled as both Cargo and Tintype take them.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::from_iter(self.features.iter().map(|it| format!("--features={it}")));
        flags.extend(self.profile.iter().map(|it| format!("--profile={it}")));
        flags.extend(self.platforms.iter().map(|it| format!("--target={it}")));
        flags.extend(self.target_dir.iter().map(|it| format!("--target-dir={}", it.display())));
        let switches = [
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--ignore-rust-version", self.ignores_rust_version),
        ];
        flags.extend(switches.iter().filter(|it| it.1).map(|it| it.0.to_owned()));
        flags
    }

    /// The profile's folder under the target folder.
    pub(super) fn profile_dir(&self) -> &str {
        match self.profile.as_deref() {
            None | Some("test" | "dev") => "debug",
            Some("bench") => "release",
            Some(custom) => custom,
        }
    }
}
