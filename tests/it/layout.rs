//! Imports run one way, in the order in which src/lib.rs lists its groups of modules.

use std::fs;
use std::path::Path;

#[test]
fn no_module_imports_from_a_group_above_its_own() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(src.join("lib.rs")).unwrap();
    let groups: Vec<_> = lib.split("\n\n").collect();
    let group_of =
        |module: &str| groups.iter().position(|group| group.contains(&format!("mod {module};")));
    let mut imports = 0;
    for file in walkdir::WalkDir::new(&src)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        let module =
            file.path().strip_prefix(&src).unwrap().iter().next().unwrap().to_str().unwrap();
        let Some(own) = group_of(module.trim_end_matches(".rs")) else { continue };
        for rest in fs::read_to_string(file.path()).unwrap().split("crate::").skip(1) {
            let names = match rest.strip_prefix('{') {
                Some(list) => list.split(';').next().unwrap().split(',').collect(),
                None => vec![rest],
            };
            for name in names {
                let name = name.trim().split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(
                    group_of(name).is_none_or(|group| group >= own),
                    "{} imports {name}",
                    file.path().display()
                );
                imports += 1;
            }
        }
    }
    assert!(imports > 100);
}
