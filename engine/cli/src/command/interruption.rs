//! Ends the program on Ctrl-C or a request to terminate, without a partial or temporary file left behind.

use crate::Error;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use tempfile::TempDir;

/// The temporary folders that have been made. The program ends only while it holds this lock.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock() -> MutexGuard<'static, Vec<PathBuf>> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // Without a watcher, a signal ends the program at once.
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
        std::thread::spawn(move || signals.forever().for_each(end));
    });
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn end(signal: i32) {
    let folders = lock();
    folders.iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
    _ = signal_hook::low_level::emulate_default_handler(signal);
}

/// Makes a signal wait until some brief work is done.
pub fn postponed<T>(work: impl FnOnce() -> T) -> T {
    let _lock = lock();
    work()
}

/// A folder that is removed when it is dropped, or when a signal ends the program.
pub fn temporary_folder() -> Result<TempDir, Error> {
    let mut folders = lock();
    let folder = tempfile::tempdir().map_err(|error| Error::new(format!("cannot make a temporary folder: {error}")))?;
    folders.push(folder.path().to_owned());
    Ok(folder)
}
