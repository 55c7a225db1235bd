//! The workspace lock. The operating system holds it, so a killed run leaves nothing stale.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::{env, process};

use anyhow::{Context, Result, bail};
use tintype_core::text;
use tintype_runner::exit::Exit;

use crate::discovery::workspace::Workspace;
use crate::problem::Problem;
use crate::tty::Console;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfLocked {
    Fail,
    Wait,
}

pub struct WorkspaceLock {
    _file: File,
}

impl WorkspaceLock {
    pub fn take(
        workspace: &Workspace,
        if_locked: IfLocked,
        console: Console,
    ) -> Result<WorkspaceLock> {
        let state = workspace.create_state_dir()?;
        // Windows lets nobody read a locked file, so the holder's name is in a second file.
        let (path, holder_path) = (state.join("lock"), state.join("lock.holder"));
        let open = |path| File::options().write(true).create(true).truncate(false).open(path);
        let cannot_lock = || format!("cannot lock {}", path.display());
        let file = open(&path).with_context(cannot_lock)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_lock),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(&holder_path).unwrap_or_default();
                let cause = format!(
                    "the workspace is locked by {}",
                    holder.lines().next().unwrap_or("another run")
                );
                if if_locked == IfLocked::Fail {
                    bail!(
                        Problem::new(Exit::Locked, cause)
                            .hint("let it finish, or queue behind it with `--wait`")
                    );
                }
                console.status(&format!("Waiting: {cause}"));
                file.lock().with_context(cannot_lock)?;
            }
        }
        let args: Vec<_> =
            env::args_os().skip(1).map(|arg| text::shell_word(&arg.to_string_lossy())).collect();
        let holder = format!("process {} (`tintype {}`)\n", process::id(), args.join(" "));
        // Failing to write the name is no error: on a full disk, `prune` and `reject` must still work.
        let _ = open(&holder_path).and_then(|mut file| file.write_all(holder.as_bytes()));
        Ok(WorkspaceLock { _file: file })
    }
}
