use std::fs;
use std::os::unix::fs::MetadataExt;

use devkit_workspace::{Error, Mode};

use crate::sandbox::{Sandbox, Tools, assert_refused, bytes, is_superuser, stage_append};

#[test]
fn mode_owner_and_links_survive_a_write_and_its_undo() {
    let sandbox = Sandbox::with(&["script", "shared", "target"]);
    if is_superuser() {
        std::os::unix::fs::chown(sandbox.at("script"), Some(1234), Some(5678)).unwrap();
    }
    sandbox.chmod("script", 0o4751);
    sandbox.link("link", "target");
    fs::hard_link(sandbox.at("shared"), sandbox.at("twin")).unwrap();
    let identity = || {
        let files = ["script", "shared", "twin", "target", "link"].map(|path| sandbox.stat(path));
        files.map(|file| (file.mode(), file.uid(), file.gid(), file.nlink()))
    };
    let before = identity();
    let tree = sandbox.tree();
    let workspace = sandbox.enter();

    workspace
        .append(&["script", "shared", "twin", "link"], "+")
        .unwrap();
    assert_eq!(
        ["script", "twin", "target"].map(|path| sandbox.text(path)),
        ["script\n+", "shared\n+", "target\n+"]
    );
    assert_eq!(identity(), before);
    workspace.revert(None).unwrap();
    assert_eq!((identity(), sandbox.tree()), (before, tree));
}

#[test]
#[cfg(target_os = "linux")]
fn extended_attributes_survive_and_none_is_inherited() {
    const ACL: &str = "system.posix_acl_access";
    let sandbox = Sandbox::with(&["tagged", "shared", "d/plain"]);
    // An ACL as the kernel stores it, which lets the user 0 read and write. Each entry is a tag,
    // rights and an ID.
    let entries = [
        (1_u16, 6_u16, u32::MAX),
        (2, 6, 0),
        (4, 4, u32::MAX),
        (16, 6, u32::MAX),
        (32, 0, u32::MAX),
    ];
    let entries = entries.map(|(tag, rights, id)| {
        [
            &tag.to_le_bytes()[..],
            &rights.to_le_bytes(),
            &id.to_le_bytes(),
        ]
        .concat()
    });
    let acl = [&[2, 0, 0, 0][..], &entries.concat()].concat();
    let attributes = [
        ("tagged", "user.tag", &b"blue"[..]),
        ("shared", ACL, &acl),
        ("d", "system.posix_acl_default", &acl),
    ];
    for (path, name, value) in attributes {
        if rustix::fs::setxattr(
            sandbox.at(path),
            name,
            value,
            rustix::fs::XattrFlags::empty(),
        )
        .is_err()
        {
            return crate::sandbox::skip(&format!("the file system does not take {name}"));
        }
    }
    sandbox
        .enter()
        .append(&["tagged", "shared", "d/plain"], "+")
        .unwrap();
    let found = [("tagged", "user.tag"), ("shared", ACL), ("d/plain", ACL)].map(|(path, name)| {
        let mut value = [0; 100];
        rustix::fs::getxattr(sandbox.at(path), name, &mut value)
            .ok()
            .map(|len| value[..len].to_vec())
    });
    assert_eq!(found, [Some(b"blue".to_vec()), Some(acl), None]);
}

#[test]
fn reads_dry_runs_refusals_and_writes_of_nothing_touch_nothing() {
    let sandbox = Sandbox::with(&["a", "b", "d/c", "frozen"]);
    sandbox.chmod("frozen", 0o444);
    let workspace = sandbox.enter();
    let before = sandbox.tree_of("");
    let inode = sandbox.stat("a").ino();
    workspace.cat("a").unwrap();
    assert_eq!(
        (
            workspace.append(&["a"], "").unwrap(),
            workspace.rm("missing").unwrap()
        ),
        (0, 0)
    );
    let dry_run = workspace.transact("test", Mode::DryRun, |transaction| {
        transaction.remove(&workspace.resolve("d")?, false)?;
        stage_append(&workspace, transaction, "a", "+")
    });
    assert_eq!(dry_run.unwrap().1, None);
    assert_refused!(
        workspace.append(&["a", "frozen"], "+"),
        Error::NotWritable(_)
    );
    assert_refused!(workspace.append(&["a", "d"], "+"), Error::WrongKind { .. });
    assert_refused!(workspace.create("a", ""), Error::Exists(_));
    assert_refused!(workspace.create("a/below", ""), Error::Refused(_));
    assert_refused!(workspace.mv("a", "b"), Error::Exists(_));
    assert_refused!(workspace.mv("d", "d/e/f"), Error::Refused(_));
    assert_refused!(workspace.mv("missing", "e"), Error::NotFound(_));
    assert_refused!(workspace.revert(None), Error::Refused(_));
    assert_eq!(
        (sandbox.tree_of(""), sandbox.stat("a").ino()),
        (before, inode)
    );
}

#[test]
fn a_change_to_many_files_in_many_folders_is_one_change() {
    let paths: Vec<_> = (0..300)
        .map(|number| format!("d{}/f{number}", number % 30))
        .collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let sandbox = Sandbox::with(&paths);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    let number = workspace.change(|transaction| {
        paths.iter().try_for_each(|path| {
            stage_append(&workspace, transaction, path, "+")?;
            transaction.create(&workspace.resolve(format!("new/{path}"))?, bytes(path))
        })
    });
    for path in &paths {
        assert_eq!(
            [sandbox.text(path), sandbox.text(&format!("new/{path}"))],
            [&format!("{path}\n+"), *path]
        );
    }
    assert_eq!(
        workspace.revert(Some(number.unwrap())).unwrap().paths.len(),
        600
    );
    assert_eq!(sandbox.tree(), before);
}

/// Appends to `d/a` and creates `d/new`, while something `happens` between the first plan and its
/// writing.
fn disturbed(happens: impl Fn(&Sandbox)) -> (Sandbox, Result<u64, Error>) {
    let sandbox = Sandbox::with(&["d/a", "e/"]);
    let workspace = sandbox.enter();
    let mut happens = Some(happens);
    let outcome = workspace.change(|transaction| {
        stage_append(&workspace, transaction, "d/a", "+")?;
        transaction.create(&workspace.resolve("e/new")?, bytes("ours"))?;
        happens.take().inspect(|happens| happens(&sandbox));
        Ok(())
    });
    (sandbox, outcome)
}

#[test]
fn an_editors_save_in_mid_call_is_built_upon() {
    let in_place = |sandbox: &Sandbox| sandbox.save("d/a", "new\n");
    let by_rename = |sandbox: &Sandbox| {
        sandbox.save("d/a~", "new\n");
        fs::rename(sandbox.at("d/a~"), sandbox.at("d/a")).unwrap();
    };
    let keeping_its_time = |sandbox: &Sandbox| {
        let modified = sandbox.stat("d/a").modified().unwrap();
        sandbox.save("d/a", "new\n");
        fs::File::open(sandbox.at("d/a"))
            .unwrap()
            .set_modified(modified)
            .unwrap();
    };
    for (sandbox, outcome) in [
        disturbed(in_place),
        disturbed(by_rename),
        disturbed(keeping_its_time),
    ] {
        assert_eq!(
            (outcome.unwrap(), sandbox.text("d/a")),
            (1, "new\n+".into())
        );
    }
}

#[test]
fn entries_that_come_or_go_in_mid_call_are_respected() {
    let (sandbox, outcome) = disturbed(|sandbox| sandbox.save("e/new", "theirs"));
    assert_refused!(outcome, Error::Exists(_));
    assert_eq!(
        [sandbox.text("d/a"), sandbox.text("e/new")],
        ["d/a\n", "theirs"]
    );
    assert_eq!(sandbox.paths(), ["d", "d/a", "e", "e/new"]);

    let (sandbox, outcome) = disturbed(|sandbox| fs::remove_file(sandbox.at("d/a")).unwrap());
    assert_refused!(outcome, Error::NotFound(_));
    assert_eq!(sandbox.paths(), ["d", "e"]);

    let (sandbox, outcome) = disturbed(|sandbox| fs::remove_dir(sandbox.at("e")).unwrap());
    assert_eq!(
        (outcome.unwrap(), sandbox.text("e/new")),
        (1, "ours".into())
    );
}

#[test]
fn a_root_that_vanishes_is_reported_and_found_again() {
    let (sandbox, outcome) = disturbed(|sandbox| fs::remove_dir_all(&sandbox.root).unwrap());
    assert_refused!(outcome, Error::Write { .. });
    assert!(!sandbox.root.exists());

    let sandbox = Sandbox::with(&["a"]);
    let root = sandbox.open().unwrap();
    root.enter().unwrap().append(&["a"], "+").unwrap();
    fs::remove_dir_all(&sandbox.root).unwrap();
    let error = root.enter().unwrap_err();
    assert!(
        matches!(error, Error::RootGone(_))
            && !error.to_string().contains(sandbox.root.to_str().unwrap())
    );
    sandbox.save("b", "again");
    assert_eq!(root.enter().unwrap().append(&["b"], "+").unwrap(), 2);
}

#[test]
fn text_that_a_file_cannot_take_is_refused() {
    let sandbox = Sandbox::with(&[]);
    for (bytes, new) in [
        (&b"caf\xE9 cr\xE8me\n"[..], "😀"),
        (b"plain\n", "\0"),
        (b"\xFF\xFEa\0b", "x"),
    ] {
        sandbox.save("file", bytes);
        assert_refused!(
            sandbox.enter().append(&["file"], new),
            Error::Unencodable { .. },
            new
        );
        assert_eq!(std::fs::read(sandbox.at("file")).unwrap(), bytes);
    }
    sandbox.save("file", b"a\0b");
    assert_refused!(sandbox.enter().append(&["file"], "x"), Error::Binary(_));
}
