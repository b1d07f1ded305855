//! The input's lines are an ID, a description, and then `tasks.txt`.

#![no_main]

#[path = "../../svc-files/src/tasks/list.rs"]
mod list;

use devkit_text::{Splice, Text};

use self::list::{Id, Progress, Task};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [id, description, file] = input.splitn(3, |&byte| byte == b'\n').collect::<Vec<_>>()[..]
    else {
        return;
    };
    let Some(text) = Text::decode(file.to_vec()) else {
        return;
    };
    let tasks = list::parse(text.as_str());
    for task in &tasks {
        assert_eq!(Id::parse(&task.id.to_string()).as_ref(), Some(&task.id));
        assert_eq!(text.line_at(task.marker.start), task.line);
    }
    check_marking(&text, &tasks);
    let parent = Id::parse(&String::from_utf8_lossy(id)).unwrap_or_default();
    check_creating(
        &text,
        &tasks,
        &parent,
        &String::from_utf8_lossy(description),
    );
});

fn facts<'a>(tasks: &[Task<'a>]) -> Vec<(Id, Progress, &'a str)> {
    tasks
        .iter()
        .map(|task| (task.id.clone(), task.progress, task.description))
        .collect()
}

/// A marker changes the progress alone, and the file's bytes can take it.
fn check_marking(text: &Text, tasks: &[Task<'_>]) {
    let splices: Vec<_> = tasks
        .iter()
        .map(|task| Splice::new(task.marker.clone(), Progress::Begun.marker()))
        .collect();
    let wanted: Vec<_> = facts(tasks)
        .into_iter()
        .map(|(id, _, text)| (id, Progress::Begun, text))
        .collect();
    assert_eq!(
        facts(&list::parse(&Splice::apply(text.as_str(), &splices))),
        wanted
    );
    if !text.is_lossy() {
        assert_eq!(
            facts(&list::parse(text.spliced(&splices).unwrap().as_str())),
            wanted
        );
    }
}

/// A new task has an unused ID, takes one line, and leaves a sorted list sorted.
fn check_creating(text: &Text, tasks: &[Task<'_>], parent: &Id, description: &str) {
    let Some(id) = list::next_id(tasks, parent) else {
        return;
    };
    assert!(id.is_within(parent) && !tasks.iter().any(|task| task.id.is_within(&id)));
    let at = list::place(text, tasks, &id);
    let result = Splice::apply(
        text.as_str(),
        &[text.replace_lines(at..at, &[&list::line(&id, description)])],
    );
    let mut lines: Vec<_> = result.split_terminator('\n').collect();
    lines.remove(at);
    assert_eq!(
        lines,
        text.as_str().split_terminator('\n').collect::<Vec<_>>()
    );

    let after = list::parse(&result);
    let new = after.iter().find(|task| task.line == at).unwrap();
    assert_eq!((&new.id, new.progress), (&id, Progress::Created));
    assert!(
        new.description
            .split_whitespace()
            .eq(description.split_whitespace())
    );
    if tasks.is_sorted_by_key(|task| &task.id) && tasks.first().is_none_or(|first| first.id < id) {
        assert!(after.is_sorted_by_key(|task| &task.id));
    }
}
