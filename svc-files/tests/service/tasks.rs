use devkit_proto::files::v1::{
    ClearTasksRequest, CreateTaskRequest, DeleteTaskRequest, ListTasksRequest,
    SetTaskStatusRequest, Task, TaskStatus,
};

use crate::fixture::{Fixture, SAVERS, assert_says, ok};

const TASKS: &str = ".nixdevkit/tasks.txt";

fn new_task(parent: &str) -> CreateTaskRequest {
    CreateTaskRequest {
        description: "new".into(),
        parent: parent.into(),
    }
}

fn status(id: &str, status: TaskStatus) -> SetTaskStatusRequest {
    SetTaskStatusRequest {
        id: id.into(),
        status: status.into(),
    }
}

#[test]
fn a_list_keeps_the_form_that_it_was_saved_in() {
    let root = Fixture::new(&[]);
    for (save, end) in SAVERS
        .into_iter()
        .flat_map(|save| [(save, "\n"), (save, "")])
    {
        root.write(
            TASKS,
            save(&format!("1. [ ] café\n2. [ ] b\n2.1 [ ] c\n3. [ ] d{end}")),
        );
        assert_eq!(ok(root.tasks().create_task(new_task("1"))).id, "1.1");
        assert_eq!(ok(root.tasks().create_task(new_task(""))).id, "4");
        ok(root
            .tasks()
            .set_task_status(status("1", TaskStatus::Completed)));
        ok(root
            .tasks()
            .delete_task(DeleteTaskRequest { id: "2".into() }));
        let expected = format!("1. [X] café\n1.1 [ ] new\n3. [ ] d\n4. [ ] new{end}");
        assert_eq!(root.bytes(TASKS), save(&expected));
        assert_eq!(
            ok(root.tasks().list_tasks(ListTasksRequest::default())).content,
            expected
        );
    }
}

#[test]
fn tasks_typed_by_hand_count_and_other_lines_survive() {
    let typed = "# Plan [draft]\n\n 1.  [x]  done \n   see [1]\n\t1.1. [] sub\n\n2\t[ _ ] \
                 busy\n3. no marker\n4. [?] odd\n";
    let root = Fixture::new(&[(TASKS, typed)]);
    let task = |id: &str, status: TaskStatus, text: &str| Task {
        id: id.into(),
        status: status.into(),
        description: text.into(),
    };
    assert_eq!(
        ok(root.tasks().list_tasks(ListTasksRequest::default())).tasks,
        [
            task("1", TaskStatus::Completed, "done"),
            task("1.1", TaskStatus::Created, "sub"),
            task("2", TaskStatus::InProgress, "busy")
        ]
    );
    ok(root
        .tasks()
        .set_task_status(status("1.", TaskStatus::Completed)));
    ok(root
        .tasks()
        .set_task_status(status(" 2 ", TaskStatus::Created)));
    assert_eq!(root.text(TASKS), typed.replace("[ _ ]", "[ ]"));
    ok(root.tasks().clear_tasks(ClearTasksRequest {}));
    assert_eq!(
        root.text(TASKS),
        "# Plan [draft]\n\n   see [1]\n\n3. no marker\n4. [?] odd\n"
    );
}

#[test]
fn a_new_task_goes_in_order_and_takes_no_orphans() {
    let root = Fixture::new(&[(
        TASKS,
        "1. [ ] a\n1.9 [ ] b\n  a note on b\n5.1 [ ] orphan\n\nThe end\n",
    )]);
    assert_eq!(
        [
            ok(root.tasks().create_task(new_task("1"))).id,
            ok(root.tasks().create_task(new_task(""))).id
        ],
        ["1.10", "6"]
    );
    assert_eq!(
        root.text(TASKS),
        "1. [ ] a\n1.9 [ ] b\n  a note on b\n1.10 [ ] new\n5.1 [ ] orphan\n6. [ ] new\n\nThe end\n"
    );
}

#[test]
fn a_long_list_comes_in_pages() {
    let whole: String = (1..200).map(|id| format!("{id}. [ ] task\n")).collect();
    let root = Fixture::terse(&[(TASKS, &whole)]);
    let mut content = String::new();
    let mut next = Some(0);
    while let Some(offset) = next {
        let page = ok(root.tasks().list_tasks(ListTasksRequest { offset }));
        assert!(page.content.len() <= 1024);
        (content, next) = (content + &page.content, page.next_offset);
    }
    assert_eq!(content, whole);
}

#[test]
fn what_does_nothing_leaves_no_trace() {
    let root = Fixture::new(&[]);
    ok(root.tasks().clear_tasks(ClearTasksRequest {}));
    ok(root
        .tasks()
        .delete_task(DeleteTaskRequest { id: String::new() }));
    assert_says(
        &root.refusal(root.tasks().create_task(new_task("7"))),
        "there is no task \"7\"",
    );
    assert_says(
        &root.refusal(
            root.tasks()
                .set_task_status(status("1", TaskStatus::Unspecified)),
        ),
        "in_progress",
    );
    assert!(!root.path(".nixdevkit").exists());
}

#[test]
fn an_id_that_was_typed_twice_is_not_guessed_at() {
    let root = Fixture::new(&[(TASKS, "2. [ ] b\n2. [ ] c\n")]);
    assert_says(
        &root.refusal(
            root.tasks()
                .delete_task(DeleteTaskRequest { id: "2".into() }),
        ),
        "several tasks",
    );
    assert_says(
        &root.refusal(
            root.tasks()
                .set_task_status(status("2", TaskStatus::Completed)),
        ),
        "several tasks",
    );
    assert_says(
        &root.refusal(root.tasks().create_task(new_task("2"))),
        "several tasks",
    );
}

#[test]
fn a_deleted_task_takes_its_notes_and_no_others() {
    let list =
        "1. [ ] a\n  1.1 [ ] b\n    on b\n\n    more on b\n  on a\n2. [ ] c\n\ton c\n\nThe end\n";
    let root = Fixture::new(&[(TASKS, list)]);
    for id in ["1.1", "2"] {
        ok(root
            .tasks()
            .delete_task(DeleteTaskRequest { id: id.into() }));
    }
    assert_eq!(root.text(TASKS), "1. [ ] a\n  on a\n\nThe end\n");
}
