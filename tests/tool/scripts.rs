//! What the project's scripts may do to the machine, with a stand-in for apt.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

/// Needs a package that is missing, and gives what apt was asked to do. With an `answer`, that
/// happens at a terminal.
fn apt_calls(forbidden: bool, answer: Option<&str>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let calls = folder.path().join("calls");
    let apt = format!("echo \"$*\" >>{calls:?}");
    for (name, body) in
        [("apt-get", &*apt), ("dpkg-query", "false"), ("sudo", "[ \"$1\" = -n ] && shift; \"$@\"")]
    {
        fs::write(folder.path().join(name), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(folder.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let need = "bash -c 'source scripts/system.sh; need_packages absent'";
    let mut command = Command::new(if answer.is_some() { "script" } else { "sh" });
    command.args(if answer.is_some() { vec!["-qc", need, "/dev/null"] } else { vec!["-c", need] });
    command.env("PATH", format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap()));
    command.env("FOLEY_NO_INSTALL", if forbidden { "1" } else { "" }).env("SHELL", "/bin/sh");
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.as_mut().unwrap().write_all(answer.unwrap_or_default().as_bytes());
    let output = child.wait_with_output().unwrap();
    assert!(
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains("needs absent")
    );
    fs::read_to_string(calls).unwrap_or_default()
}

#[test]
fn a_script_asks_at_a_terminal_removes_nothing_and_can_be_forbidden_to_install() {
    if !std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts").exists()
        || Command::new("script").arg("--version").output().is_err()
    {
        let _ = writeln!(std::io::stderr(), "skipped: the scripts or `script` are absent");
        return;
    }
    for answer in [None, Some("y\n")] {
        assert!(apt_calls(false, answer).contains("--no-remove --no-install-recommends absent"));
        assert_eq!(apt_calls(true, answer), "");
    }
    assert_eq!(apt_calls(false, Some("n\n")) + &apt_calls(false, Some("\n")), "");
}
