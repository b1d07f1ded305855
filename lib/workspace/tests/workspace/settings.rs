//! Settings files as people save them.

use devkit_workspace::{Error, OwnFile};

use crate::sandbox::{Sandbox, Tools, assert_refused};

const CONFIG: &str = ".nixdevkit/config.ini";

type Encode = fn(&str) -> Vec<u8>;

const ENCODINGS: [Encode; 5] = [
    |text| text.into(),
    |text| format!("\u{feff}{text}").into(),
    |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    },
    |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect()
    },
    |text| encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
];
/// `~` stands where a space may be, and `^` where a name's letter case may differ.
const LAYOUTS: [fn(&str) -> String; 6] = [
    |text| text.replace(['~', '^'], ""),
    |text| {
        text.replace('^', "")
            .replace('~', " \t")
            .replace('\n', "  \n  ")
    },
    |text| text.replace(['~', '^'], "").replace('\n', "\n\n \n"),
    |text| text.replace(['~', '^'], "").trim_end().to_owned(),
    |text| format!("\n\n{}", text.replace(['~', '^'], "")),
    |text| {
        let parts = text.split('^').enumerate();
        parts
            .map(|(at, part)| {
                if at % 2 == 1 {
                    part.to_uppercase()
                } else {
                    part.replace('~', "")
                }
            })
            .collect()
    },
];

/// The 90 ways to save a text. Each is a function, so that the same way can be applied to an edited
/// text.
fn forms() -> impl Iterator<Item = impl Fn(&str) -> Vec<u8>> {
    let pairs = ENCODINGS
        .into_iter()
        .flat_map(|encode| LAYOUTS.map(|lay_out| (encode, lay_out)));
    pairs.flat_map(|(encode, lay_out)| {
        ["\n", "\r\n", "\r"]
            .map(|ending| move |text: &str| encode(&lay_out(text).replace('\n', ending)))
    })
}

#[test]
fn config_ini_is_read_and_edited_alike_in_every_form() {
    let clean = "; Déjà réglé à Noël\n[~^commands^~]\n^greet_cmdline^~=~echo \"café\" C:\\new #1; \
                 x\n[^core^]\n^readonly^~=~^true^\n";
    let sandbox = Sandbox::with(&[]);
    for (index, form) in forms().enumerate() {
        sandbox.save(CONFIG, form(clean));
        let workspace = sandbox.enter();
        assert_eq!(
            workspace.config().get("commands", "greet_cmdline"),
            Some(r#"echo "café" C:\new #1; x"#),
            "{index}"
        );
        assert!(sandbox.open().unwrap().is_read_only(), "{index}");
        assert_refused!(workspace.create("a", ""), Error::ReadOnly(_), index);

        workspace.set_config("core", "readonly", "no").unwrap();
        assert_eq!(
            std::fs::read(sandbox.at(CONFIG)).unwrap(),
            form(&clean.replace("^true^", "no")),
            "{index}"
        );
        sandbox.enter().set_config("new", "key", "e").unwrap();
        let workspace = sandbox.enter();
        let config = workspace.config();
        assert_eq!(
            [config.get("core", "readonly"), config.get("new", "key")],
            [Some("no"), Some("e")],
            "{index}"
        );
    }
    assert_eq!(sandbox.enter().numbers(), [0; 0]);
}

#[test]
fn a_config_that_may_mean_readonly_stops_writes_and_says_why() {
    let sandbox = Sandbox::with(&["a"]);
    let root = sandbox.open().unwrap();
    let unmarked_utf16 = "[core]\nreadonly=true"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (bytes, cause) in [
        (
            b"[core]\r\n\r\nreadonly: true\r\n".to_vec(),
            "line 3 of .nixdevkit/config.ini",
        ),
        (
            b"[core]\nreadonly=true ; for now".to_vec(),
            "line 2 of .nixdevkit/config.ini",
        ),
        (
            "[a]\n\u{feff}[core]\nreadonly=1".into(),
            "core.readonly is set",
        ),
        (unmarked_utf16, "save it as UTF-8"),
    ] {
        sandbox.save(CONFIG, bytes);
        let workspace = root.enter().unwrap();
        let message = workspace.append(&["a"], "+").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(workspace.cat("a").unwrap(), "a\n");
    }
    sandbox.save(CONFIG, "[commands]\nmalformed\n");
    assert_eq!(root.enter().unwrap().append(&["a"], "+").unwrap(), 1);
}

#[test]
fn the_first_setting_makes_the_file() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(
        sandbox.enter().read_own(OwnFile::Config).unwrap().as_str(),
        ""
    );
    sandbox
        .enter()
        .set_config("core", "readonly", "yes")
        .unwrap();
    assert_eq!(sandbox.text(CONFIG), "[core]\nreadonly=yes\n");
}

#[test]
fn markdown_settings_are_read_alike_in_every_form() {
    let clean = "{\n\"note\": \"Déjà \
                 réglé\",\n\"^allowed_extensions^\"~:~[\"~^.txt^\"~,~\"md~\"],\n\"\
                 ^max_file_size_kb^\"~:~7,\n\"^read_only^\"~:~true\n}\n";
    let sandbox = Sandbox::with(&[]);
    for (index, form) in forms().enumerate() {
        // JSON allows no tab in a string.
        sandbox.save(
            "markdown.config.json",
            form(&clean.replace("\"~^", "\" ^").replace("md~", "md ")),
        );
        let root = sandbox.open().unwrap();
        let settings = root.markdown_settings();
        assert_eq!(
            settings.allowed_extensions().unwrap(),
            [".txt", ".md"],
            "{index}"
        );
        assert_eq!(
            (settings.max_file_size().unwrap(), root.is_read_only()),
            (7 << 10, true),
            "{index}"
        );
    }
}

#[test]
fn unclear_markdown_settings_stop_the_start_and_are_named() {
    let sandbox = Sandbox::with(&[]);
    for (text, cause) in [
        ("{\r\n\"read_only\": true,\r\n}", "trailing comma at line 3"),
        ("[]", "expected a map"),
        (r#"{"read_only": "maybe"}"#, "must be true or false"),
        (
            r#"{"read_only": false, "readOnly": true}"#,
            "has both read_only and readOnly",
        ),
        ("{\0}\0", "save it as UTF-8"),
    ] {
        sandbox.save("markdown.config.json", text);
        let message = format!("{:#}", sandbox.open().unwrap_err());
        assert!(
            message.contains("markdown.config.json") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn bad_and_huge_patterns_stop_the_start_with_a_short_message() {
    let mut sandbox = Sandbox::with(&[]);
    let refusal = |sandbox: &Sandbox, flag| {
        let message = format!("{:#}", sandbox.open().unwrap_err());
        assert!(
            message.starts_with(flag) && message.len() < 500,
            "{message:.500}"
        );
    };
    for regex in [
        "(",
        "((a{1000}){1000}){1000}",
        &"(".repeat(60_000),
        &"a|".repeat(1 << 20),
    ] {
        sandbox.settings.ignore = Some(regex.into());
        refusal(&sandbox, "--ignore");
    }
    sandbox.settings.ignore = None;
    for glob in [
        "[",
        &"*a".repeat(1 << 20),
        &("{".repeat(2000) + "a" + &"}".repeat(2000)),
    ] {
        sandbox.settings.allow_write = vec![glob.into()];
        refusal(&sandbox, "--allow-write");
    }
}

#[test]
fn a_value_outside_ascii_needs_more_than_a_guess_at_the_encoding() {
    let mut sandbox = Sandbox::with(&[]);
    sandbox.save(CONFIG, b"; D\xE9j\xE0 r\xE9gl\xE9\n");
    assert_refused!(
        sandbox.enter().set_config("new", "key", "é"),
        Error::Refused(_)
    );
    sandbox.settings.encoding = Some(encoding_rs::WINDOWS_1252);
    sandbox.enter().set_config("new", "key", "é").unwrap();
    assert_eq!(sandbox.enter().config().get("new", "key"), Some("é"));
}
