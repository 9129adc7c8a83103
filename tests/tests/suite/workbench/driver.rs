//! `rulec cc` under ccache and distcc.

use super::Outcome;
use super::transcript::{install, shell};
use crate::tools::{Run, mentions, same};
use libtest_mimic::Failed;
use std::fs::{self, Permissions};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const PROGRAM: &str =
    "int mix(int a, int b) { return a ^ b; }\nint main(int count, char **words) { return mix(count, 1); }\n";

/// A rule file whose instruction leaves a symbol in the object.
fn rules(symbol: &str) -> String {
    format!(
        "inst MIX(a: Gpr, b: Gpr) -> d: Gpr \".set {symbol}, 0\" \"eor {{d}}, {{a}}, {{b}}\" means a ^ b cost 0.5 size 4\n\
         rule mix: xor.i32(a, b) => MIX(a, b)\n"
    )
}

pub fn ccache(folder: &Path) -> Outcome {
    install(folder)?;
    fs::create_dir(folder.join("mine"))?;
    fs::write(folder.join("mine/target.toml"), "format = 1\nname = 'mine'\nextends = 'arm32'\n")?;
    fs::write(folder.join("main.c"), PROGRAM)?;
    // Gives the symbols of the object, and whether it came from the cache.
    let build = |options: &str| -> Result<String, Failed> {
        let line = format!(
            "ccache -z >/dev/null; ccache rulec cc {options} -O2 -MD -c main.c && llvm-nm-22 -j main.o && ccache --print-stats"
        );
        let mut command = shell(folder, &line);
        // By default it does not trust a file that was written in the last moments.
        command
            .env("CCACHE_DIR", folder.join("cache"))
            .env("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime");
        let text = command.succeed()?;
        let is_told =
            |line: &&str| line.starts_with("by_") || line.ends_with("cache_hit\t1") || *line == "cache_miss\t1";
        Ok(text
            .lines()
            .filter(is_told)
            .map(|line| if line.contains("_hit") { "hit" } else { line.trim_end_matches("\t1") })
            .collect::<Vec<_>>()
            .join(" "))
    };
    for (options, file) in [("--target arm32 --rules=own.rules", Some("own.rules")), ("--target mine", None)] {
        if file.is_none() {
            same("cache_miss", &build(options)?)?;
        }
        for symbol in ["by_first", "by_second"] {
            fs::write(folder.join(file.unwrap_or("mine/new.rules")), rules(symbol))?;
            same(&format!("{symbol} cache_miss"), &build(options)?)?;
            same(&format!("{symbol} hit"), &build(options)?)?;
        }
    }
    same("cache_miss", &build("--target arm32")?)?;
    same("hit", &build("--target arm32")?)
}

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Starts a daemon on loopback that may run only the program in the folder, and gives its port.
fn start_daemon(folder: &Path) -> Result<(Daemon, u16), Failed> {
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    fs::write(folder.join("allowed"), format!("{}\n", folder.join("bin/rulec").display()))?;
    let mut command = Command::new("distccd");
    command.args([
        "--daemon",
        "--no-detach",
        "--no-fork",
        "--log-stderr",
        "--log-level=info",
        "--listen",
        "127.0.0.1",
        "--allow",
        "127.0.0.1",
    ]);
    command.args(["--port", &port.to_string()]).env("DISTCC_CMDLIST", folder.join("allowed")).stdin(Stdio::null());
    let child = command.stderr(fs::File::create(folder.join("log"))?).spawn();
    let mut daemon = Daemon(child.map_err(|error| format!("distccd: {error}; run: sudo apt-get install distcc"))?);
    let log = || fs::read_to_string(folder.join("log"));
    // Until the daemon has the port, a child of another test may still answer there with a copy of our socket.
    while !log()?.contains("listening on") || TcpStream::connect(("127.0.0.1", port)).is_err() {
        if daemon.0.try_wait()?.is_some() {
            return if log()?.contains("already in use") { start_daemon(folder) } else { Err(log()?.into()) };
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok((daemon, port))
}

pub fn distcc(folder: &Path) -> Outcome {
    // A daemon that root starts becomes another user, who may not reach the build folder.
    fs::set_permissions(folder, Permissions::from_mode(0o755))?;
    fs::create_dir(folder.join("bin"))?;
    shell(folder, "cp \"$PROGRAM\" bin/rulec").env("PROGRAM", env!("CARGO_BIN_EXE_rulec-tests")).succeed()?;
    fs::write(folder.join("main.c"), PROGRAM)?;
    fs::write(folder.join("own.rules"), rules("by_own"))?;
    let (_daemon, port) = start_daemon(folder)?;
    let line = "distcc rulec cc --target arm32 --rules=\"$PWD/own.rules\" -O2 -c main.c -o main.o \
        && rulec cc --target arm32 -static main.o && qemu-arm a.out && llvm-nm-22 main.o";
    let mut command = shell(folder, line);
    command.env("DISTCC_HOSTS", format!("127.0.0.1:{port}")).env("DISTCC_DIR", folder);
    mentions(&command.env("DISTCC_FALLBACK", "0").env("DISTCC_SKIP_LOCAL_RETRY", "1").succeed()?, "by_own")
}
