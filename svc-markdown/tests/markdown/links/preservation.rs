//! After any renames and moves, each link leads to the section that it led to before.
//!
//! Sections and links carry serial numbers in their text, and the judge reads them from comrak's
//! HTML, so it shares nothing with the service's link model.

use std::collections::BTreeMap;

use proptest::prelude::{any, prop, proptest};
use proptest::sample::Index;
use regex::Regex;

use super::{Place, relocate, rename, site};
use crate::harness::{Library, seeded};

const FILES: [&str; 3] = ["top.md", "docs/a.md", "docs/deep/index.md"];
const ROUTES: [&str; 3] = ["/top/", "/a/", "/deep/"];
/// Few, so that anchors repeat and collide with the numbered ones.
const TITLES: [&str; 5] = ["Notes", "Notes 1", "Setup", "Café `x`", "notes"];

/// A file, a title, a level, whether it is underlined, and its links: each a target, a style and a
/// form. Last, whether an HTML anchor is above it, which links then use.
type Section = (usize, usize, usize, bool, Vec<(Index, usize, usize)>, bool);

fn write(sections: &[Section]) -> Library {
    let mut slugs: [comrak::Anchorizer; 3] = Default::default();
    let anchors: Vec<_> = sections
        .iter()
        .map(|section| slugs[section.0].anchorize(&TITLES[section.1].replace('`', "")))
        .collect();
    let mut bodies = <[String; 3]>::default();
    let mut definitions = <[String; 3]>::default();
    let mut labels = [0; 3];
    for (serial, &(file, title, level, is_underlined, ref links, has_anchor)) in
        sections.iter().enumerate()
    {
        if has_anchor {
            // Without a blank line it would be a part of an underlined heading.
            bodies[file] += &format!(
                "<a id=\"k{serial}\"></a>\n{}",
                if is_underlined { "\n" } else { "" }
            );
        }
        bodies[file] += &match (is_underlined, level) {
            (true, 1 | 2) => format!(
                "{}\n{}\n\nS{serial}\n\n",
                TITLES[title],
                ["===", "---"][level - 1]
            ),
            _ => format!("{} {}\n\nS{serial}\n\n", "#".repeat(level), TITLES[title]),
        };
        for (number, (to, style, form)) in links.iter().enumerate() {
            let to = to.index(sections.len());
            let name = format!("L{serial}x{number}");
            let path = match (style, sections[to].0) {
                (0, other) if other == file => String::new(),
                (0 | 1, other) => "../".repeat(FILES[file].matches('/').count()) + FILES[other],
                (2, other) => format!("/{}", FILES[other]),
                (_, other) => ROUTES[other].to_owned(),
            };
            // Every file counts its labels from 1, so that they clash in a move.
            labels[file] += 1;
            let anchor = if sections[to].5 && number != 1 {
                format!("k{to}")
            } else {
                anchors[to].clone()
            };
            let url = format!("{path}#{anchor}");
            let label = labels[file];
            bodies[file] += &match form {
                0 => format!("`[no]({url})` [{name}]({url} \"t\")\n\n"),
                1 => format!("| a |\n|-|\n| \\| [{name}](<{url}>) |\n\n"),
                2 => format!("> - [{name}](\n>   {url})\n\n"),
                3 => format!("[{name}][{label}]\n\n[{label}]: {url}\n\n"),
                4 => format!("[{name}][{label}]\n\n"),
                _ => format!("Note[^{label}]\n\n"),
            };
            definitions[file] += &match form {
                4 => format!("[{label}]: {url}\n\n"),
                5 => format!("[^{label}]: [{name}]({url})\n\n"),
                _ => String::new(),
            };
        }
    }
    let library = site(&[]);
    (0..3)
        .for_each(|file| library.write(FILES[file], [&*bodies[file], &definitions[file]].concat()));
    library
}

/// What a browser would find.
struct Seen {
    /// The file and anchor of each section.
    sections: BTreeMap<String, (usize, String)>,
    /// The section that each link leads to.
    links: BTreeMap<String, Option<String>>,
}

fn look(library: &Library, [heading, link, html_anchor]: &[Regex; 3]) -> Seen {
    let mut options = comrak::Options::default();
    (options.extension.table, options.extension.footnotes) = (true, true);
    options.render.r#unsafe = true;
    let pages = FILES.map(|file| comrak::markdown_to_html(&library.read(file), &options));
    let mut sections = BTreeMap::new();
    let mut links = BTreeMap::new();
    let mut named = BTreeMap::new();
    for (file, page) in pages.iter().enumerate() {
        let mut slugs = comrak::Anchorizer::new();
        for (_, [title, serial]) in heading.captures_iter(page).map(|found| found.extract()) {
            let anchor = slugs.anchorize(&title.replace("<code>", "").replace("</code>", ""));
            named.insert((file, anchor.clone()), serial.to_owned());
            assert_eq!(sections.insert(serial.to_owned(), (file, anchor)), None);
        }
        for (_, [id, serial]) in html_anchor.captures_iter(page).map(|found| found.extract()) {
            named.insert((file, id.to_owned()), serial.to_owned());
        }
    }
    for (from, page) in pages.iter().enumerate() {
        for (_, [path, anchor, name]) in link.captures_iter(page).map(|found| found.extract()) {
            let real = |path| library.path(path).canonicalize().ok();
            let folder = FILES[from].trim_end_matches(|c| c != '/');
            let joined = path
                .strip_prefix('/')
                .map_or(format!("{folder}{path}"), str::to_owned);
            let file = (0..3).find(|&file| match path {
                "" => file == from,
                _ if path.ends_with('/') => {
                    path == ROUTES[file] || path == format!("/docs{}", ROUTES[file])
                }
                _ => real(&joined) == real(FILES[file]),
            });
            let section =
                file.and_then(|file| named.get(&(file, anchor.replace("%C3%A9", "é"))).cloned());
            assert_eq!(links.insert(name.to_owned(), section), None);
        }
    }
    Seen { sections, links }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_link_still_leads_to_its_section(
        sections in prop::collection::vec(
            (0..3_usize, 0..5_usize, 1..4_usize, any::<bool>(),
                prop::collection::vec((any::<Index>(), 0..4_usize, 0..6_usize), 0..4), any::<bool>()),
            2..9,
        ),
        steps in prop::collection::vec((any::<Index>(), 0..5_usize, any::<Index>()), 1..5),
    ) {
        let patterns = [
            r"<h\d>(.*)</h\d>\n<p>(S\d+)",
            r##"<a href="([^"#]*)#([^"]*)"[^>]*>(L\w+)"##,
            r#"<a id="(k\d+)"></a></p>\n<h\d>.*\n<p>(S\d+)"#,
        ];
        let library = write(&sections);
        let patterns = patterns.map(|source| Regex::new(source).unwrap());
        let mut seen = look(&library, &patterns);
        assert_eq!(seen.links.values().flatten().count(), sections.iter().map(|section| section.4.len()).sum::<usize>());
        for (subject, action, object) in steps {
            let pick = |index: Index| {
                let (file, anchor) = seen.sections.values().nth(index.index(sections.len())).unwrap();
                (FILES[*file], format!("#{anchor}"))
            };
            let (file, heading) = pick(subject);
            let (to, target) = pick(object);
            let outcome = match action {
                0 => rename(&library, file, &heading, object.get::<&str>(&TITLES)),
                1 => relocate(&library, file, &heading, None, object.get::<&str>(&FILES)),
                _ => relocate(&library, file, &heading, Some([Place::Before, Place::After, Place::Under][action - 2](target)), to),
            };
            assert!(outcome.as_ref().err().is_none_or(|message| message.contains("itself") || message.contains("level 6")), "{outcome:?}");
            let now = look(&library, &patterns);
            assert_eq!((&now.links, now.sections.len()), (&seen.links, sections.len()), "{:#?}", FILES.map(|file| library.read(file)));
            seen = now;
        }
    }
}
