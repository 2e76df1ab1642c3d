use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{Builder, EntryType, Header};

use super::*;
use crate::codex::package::folder::Files;
use crate::error::Result;

const SMALL: Limits = Limits { entries: 4, bytes: 4 << 20 };

/// Writes the names as they are; the tar crate's own setter would refuse the bad ones.
fn tarball(entries: &[(&str, EntryType, &[u8])]) -> Vec<u8> {
    let mut builder = Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, kind, content) in entries {
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_size(content.len() as u64);
        header.set_mode(0o4777);
        header.set_cksum();
        builder.append(&header, *content).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// Also asserts that nothing appears beside the target folder.
fn unpacked(tarball: &[u8], chunk: usize) -> (tempfile::TempDir, Result<Files>) {
    let outer = tempfile::tempdir().unwrap();
    let mut unpacker = Unpacker::limited(outer.path().join("in"), SMALL);
    for chunk in tarball.chunks(chunk) {
        unpacker.take(Bytes::copy_from_slice(chunk)).unwrap();
    }
    let outcome = unpacker.finish();
    assert!(fs::read_dir(outer.path()).unwrap().all(|entry| entry.unwrap().file_name() == "in"));
    (outer, outcome)
}

fn refusal(entries: &[(&str, EntryType, &[u8])]) -> String {
    unpacked(&tarball(entries), 999).1.unwrap_err().to_string()
}

#[test]
fn files_and_hashes_do_not_depend_on_how_the_bytes_arrive() {
    let mut random = fastrand::Rng::with_seed(3);
    for size in [0, 1, BLOCK - 512, BLOCK, BLOCK + 1] {
        let content: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
        let tarball = tarball(&[
            ("package/bin/", EntryType::Directory, b""),
            ("package/bin/工具", EntryType::Regular, &content),
        ]);
        let (outer, files) = unpacked(&tarball, random.usize(50..70_000));
        let path = outer.path().join("in/bin/工具");
        assert_eq!(fs::read(&path).unwrap(), content);
        assert_eq!(files.unwrap()["bin/工具"].sha256, hex::encode(Sha256::digest(&content)));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o4122, 0o100);
    }
}

#[test]
fn no_name_leads_out_of_the_folder() {
    for name in [
        "package/../out",
        "../out",
        "/out",
        "package//out",
        r"package/..\out",
        "package/C:out",
        "package/file:stream",
        "package/.. /out",
        "package/nul.txt",
        "package/COM1",
        "bare",
    ] {
        assert!(refusal(&[(name, EntryType::Regular, b"x")]).contains("not safe"), "{name}");
    }
}

#[test]
fn links_and_devices_are_refused() {
    for kind in [EntryType::Symlink, EntryType::Link, EntryType::Char, EntryType::Fifo] {
        assert!(refusal(&[("package/a", kind, b"")]).contains("not a plain file"));
    }
}

#[test]
fn counts_and_sizes_are_capped() {
    let large = vec![b'a'; 3 << 20];
    let file = |name| (name, EntryType::Regular, &large[..]);
    assert!(refusal(&[file("package/a"), file("package/b")]).contains("more than"));
    assert!(refusal(&[("package/", EntryType::Directory, &b""[..]); 5]).contains("more than"));
    let long_name = ("././@LongLink", EntryType::GNULongName, &large[..]);
    assert!(refusal(&[long_name, file("package/a")]).contains("header is too large"));
}

#[test]
fn a_broken_tarball_is_reported_only_at_the_end() {
    let whole = tarball(&[("package/a", EntryType::Regular, &[7; 100_000])]);
    assert!(unpacked(&whole[..whole.len() / 2], 10).1.is_err());
    assert!(unpacked(&b"<html>Please sign in</html>".repeat(100), 10).1.is_err());
}
