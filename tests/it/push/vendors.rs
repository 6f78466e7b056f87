//! Faults that people have met when uploading to Anthropic's and OpenAI's APIs.

use super::{Reachable, live, on_each, start};
use crate::hosts::{Anthropic, OpenAi};
use crate::support::skill_md;

fn paths_start_with_the_name_on_both_endpoints<S: Reachable>() {
    let (project, host) = start::<S>();
    project.write("skilter.toml", "[rules]\nname-mismatch = 'off'\n");
    project.write("work/references/a.md", "A.\n");
    for (body, endpoint) in [("One.\n", "/skills"), ("Two.\n", "/versions")] {
        project
            .write("work/SKILL.md", skill_md("demo", body))
            .on(&host, "push REMOTE work")
            .exits(0);

        let writes = host.take_writes();
        let wire = String::from_utf8_lossy(&writes[0].body);
        assert!(writes[0].path.ends_with(endpoint));
        for path in ["demo/SKILL.md", "demo/references/a.md"] {
            assert!(wire.contains(&format!("name=\"files[]\"; filename=\"{path}\"\r\n")), "{wire}");
        }
    }
}
on_each!(paths_start_with_the_name_on_both_endpoints: anthropic = Anthropic, openai = OpenAi);

#[test]
fn what_anthropic_would_refuse_is_never_sent() {
    let (project, host) = start::<Anthropic>();
    project
        .write("a/SKILL.md", "---\nname: a\ndescription: Sorts mail.\nversion: 2.0.0\n---\nHi.\n");
    project.write("b/SKILL.md", "---\nname: b\ndescription: Wrap a <Panel> element\n---\nHi.\n");
    project.skill("claude-notes", "Hi.\n").skill("fine", "Hi.\n");
    project.skill("c", "Hi.\n").write("c/scripts\\go.py", "print()\n");

    project.on(&host, "push REMOTE").exits(1).says("metadata").says("backslash");

    assert_eq!(host.take_writes().len(), 1);
    assert_eq!(host.names(), ["fine"]);
}

#[test]
fn what_openai_would_refuse_is_never_sent() {
    let (project, host) = start::<OpenAi>();
    project.skill("demo", "Hi.\n").skill("demo/examples/mini", "Hi.\n").skill("many", "Hi.\n");
    for number in 0..499 {
        project.write(format!("many/data/{number}.txt"), "");
    }
    project.on(&host, "push REMOTE many").exits(0);
    project.write("many/data/one-more.txt", "");

    project.on(&host, "push REMOTE").exits(1).says("examples/mini").says("500");

    assert_eq!(host.take_writes().len(), 2);
    assert_eq!(host.names(), ["many", "mini"]);
}

#[test]
fn private_files_are_never_sent() {
    let (project, host) = start::<OpenAi>();
    project.skill("demo", "Hi.\n").write("demo/.env", "A=1\n").write("demo/.env.example", "A=\n");
    project.on(&host, "push REMOTE").exits(0).says("left out .env");
    assert_eq!(Vec::from_iter(host.skills()[0].1.keys()), [".env.example", "SKILL.md"]);
    host.take_writes();

    project.write("private.md", "Mine.\n").link("demo/note.md", "../private.md");
    project.on(&host, "push REMOTE").exits(1).says("escaping-symlink");

    assert!(host.take_writes().is_empty());
}

#[test]
fn a_skill_is_found_by_its_name_and_not_by_its_label() {
    let (project, host) = start::<Anthropic>();
    host.state().service.add("demo", &skill_md("other", "Hi.\n"));
    host.state().service.add("A nicer title", &skill_md("demo", "Hi.\n"));

    project.skill("demo", "Hi.\n").on(&host, "push REMOTE").exits(0).says("1 unchanged");
}

#[test]
fn a_listing_that_stops_early_is_overcome_by_id() {
    let (project, host) = start::<Anthropic>();
    let mut id = String::new();
    for number in 1..=120 {
        id = host.state().service.add("Title", &skill_md(&format!("s{number}"), "One.\n"));
    }
    host.state().service.listing_stops_at = Some(100);

    project.skill("s120", "One.\n").on(&host, &format!("push REMOTE --id {id}")).exits(0);
    project.skill("s120", "Two.\n").on(&host, "push REMOTE").exits(0).says("1 updated");

    assert_eq!(host.names().len(), 120);
    assert!(live(&host, "s120").ends_with("Two.\n"));
}

#[test]
fn an_ambiguous_name_is_refused_until_an_id_is_known() {
    let (project, host) = start::<OpenAi>();
    let [first, second] = [(); 2].map(|()| host.state().service.add(&skill_md("demo", "One.\n")));
    project.skill("demo", "One.\n");

    project.on(&host, "push REMOTE --force").exits(1).says(&first).says(&second).says("--id");
    project.on(&host, "push REMOTE --id skill_0").exits(1);
    project.on(&host, &format!("push REMOTE --id {second}")).exits(0);
    project.skill("demo", "Two.\n").on(&host, "push REMOTE").exits(0);

    let writes = host.take_writes();
    assert!(writes.len() == 1 && writes[0].path.contains(&second));
}
