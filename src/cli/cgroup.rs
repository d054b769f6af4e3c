//! The memory limit that a container or a scheduler has set. Workflow code may not read it itself.

use std::fs;
use std::path::Path;

pub(super) fn memory_limit() -> Option<u64> {
    tightest_limit(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// The lowest limit of the process's control group and of those above it, in version 2 or 1.
fn tightest_limit(memberships: &str, root: &Path) -> Option<u64> {
    let limit = |line: &str| {
        let (folder, file, group) = match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => ("", "memory.max", group),
            ("memory", group) => ("memory", "memory.limit_in_bytes", group),
            _ => return None,
        };
        let read = |group| fs::read_to_string(root.join(folder).join(group).join(file)).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    };
    memberships.lines().filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_above_the_process_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("job/memory.max", "4000\n"),
            ("job/step/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "700\n"),
        ] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), limit).unwrap();
        }
        assert_eq!(tightest_limit("0::/job/step\n", root.path()), Some(4000));
        assert_eq!(tightest_limit("5:cpu:/job\n4:memory:/unseen\n", root.path()), Some(700));
        assert_eq!(tightest_limit("0::/\n", root.path()), None);
    }
}
