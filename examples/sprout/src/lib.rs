//! Writes the first files of a shell project.

use std::path::Path;
use std::{fs, io};

/// What a project can start as.
pub const KINDS: [&str; 2] = ["script", "library"];

/// Creates the folder `dir`, with a project of one of the [`KINDS`] in it.
pub fn generate(dir: &Path, kind: &str) -> io::Result<()> {
    let name = dir.file_name().unwrap_or_default().display();
    fs::create_dir(dir)?;
    fs::create_dir(dir.join("notes"))?;
    fs::write(dir.join("README.md"), format!("# {name}\n\nA shell {kind}.\n"))?;
    fs::write(dir.join(".gitignore"), "*.log\n")?;
    if kind == "library" {
        return fs::write(dir.join("lib.sh"), "greet() { echo \"Hello, $1\"; }\n");
    }
    let script = dir.join("run.sh");
    fs::write(&script, format!("#!/bin/sh\necho Hello from {name}\n"))?;
    #[cfg(unix)]
    fs::set_permissions(script, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// What to tell the user afterwards, in colour.
pub fn summary(name: &str, kind: &str) -> String {
    format!("\x1b[1;32mCreated\x1b[0m the {kind} \x1b[4m{name}\x1b[0m\n")
}

/// How to start a new script on this system.
pub fn start_command(name: &str) -> String {
    if cfg!(windows) { format!("sh {name}\\run.sh\n") } else { format!("{name}/run.sh\n") }
}
