//! The examples in a rule's manual page, which the tests also lint.

/// A piece of an example, which is otherwise a valid skill in the folder `demo`.
///
/// `«x×3»` stands for `xxx`, and `«A9»` for that byte. A path with `«1-3»` stands for three files.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// The whole frontmatter.
    Head(&'static str),
    /// Fields after a valid name and description.
    Fields(&'static str),
    Body(&'static str),
    /// A path from the skill's folder, and its text.
    File(&'static str, &'static str),
    /// A symbolic link and its target.
    Link(&'static str, &'static str),
    /// skilter.toml.
    Config(&'static str),
}

impl Part {
    pub fn shown(&self) -> String {
        match *self {
            Self::Head(text) | Self::Fields(text) => text.into(),
            Self::Body("") => "(no body)".into(),
            Self::Body(text) => text.trim_end().into(),
            Self::File(path, text) => format!("==> {path}\n{}", text.trim_end()),
            Self::Link(path, target) => format!("==> {path}, a link to {target}"),
            Self::Config(text) => format!("==> skilter.toml\n{text}"),
        }
    }

    /// The whole example: each path from the skill's folder, whether it is a link, and its content.
    pub fn files(parts: &[Self]) -> Vec<(&'static str, bool, String)> {
        let (mut head, mut body) =
            ("name: demo\ndescription: Sorts mail.".to_owned(), "Sort it.\n");
        let mut files = Vec::new();
        for part in parts {
            match *part {
                Self::Head(text) => head = text.into(),
                Self::Fields(text) => head = format!("{head}\n{text}"),
                Self::Body(text) => body = text,
                Self::File(path, text) => files.push((path, false, text.into())),
                Self::Link(path, target) => files.push((path, true, target.into())),
                Self::Config(text) => files.push(("../skilter.toml", false, text.into())),
            }
        }
        if !files.iter().any(|file| file.0.eq_ignore_ascii_case(crate::path::SKILL_FILE)) {
            files.insert(0, (crate::path::SKILL_FILE, false, format!("---\n{head}\n---\n{body}")));
        }
        files
    }
}
