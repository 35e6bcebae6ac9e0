use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

const NOBODY: u32 = 65_534;

/// Root passes many checks that others don't, and the other way round, so root runs both.
pub fn again_as_an_ordinary_user(args: &[&str]) {
    if !rustix::process::geteuid().is_root() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    // Copied by another process, or a child forked meanwhile would hold the file open for writing.
    let copy = folder.path().join("test");
    assert!(
        Command::new("cp")
            .arg(std::env::current_exe().unwrap())
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    let mut again = Command::new(copy);
    again.args(args).uid(NOBODY).gid(NOBODY).current_dir("/").env_remove("TMPDIR");
    assert!(again.env("HOME", folder.path()).status().unwrap().success());
}
