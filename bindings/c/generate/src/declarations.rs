//! What the generated header declares. It reads only the few forms that cbindgen writes.

use crate::Result;

/// A field, a parameter or a variant.
pub struct Member {
    pub doc: String,
    pub name: String,
    /// Its type, or a variant's value.
    pub kind: String,
}

pub enum Form {
    Macro(String),
    Alias(String),
    Opaque,
    Enum(Vec<Member>),
    Struct(Vec<Member>),
    Callback(String, Vec<Member>),
    Function(String, Vec<Member>),
}

pub struct Declaration {
    pub doc: String,
    pub name: String,
    pub form: Form,
}

fn member(text: &str, doc: String) -> Member {
    let (kind, name) = match text.split_once(" = ") {
        Some((name, value)) => (value, name),
        None => text.split_at(text.rfind([' ', '*']).map_or(0, |at| at + 1)),
    };
    Member { doc, name: name.into(), kind: kind.trim().into() }
}

fn parameters(text: &str) -> Vec<Member> {
    let each = text.trim_end_matches(");").split(", ").filter(|&it| it != "void");
    each.map(|it| member(it, String::new())).collect()
}

pub fn parse(header: &str) -> Result<Vec<Declaration>> {
    let (mut all, mut doc) = (Vec::<Declaration>::new(), String::new());
    let mut is_inside = false;
    for line in header.lines().map(str::trim) {
        if line.starts_with("/*") {
            doc.clear();
            continue;
        }
        if let Some(words) = line.strip_prefix('*') {
            doc += &format!("{}\n", words.trim_start_matches('/').trim());
            continue;
        }
        let is_define = line.starts_with("#define FOLEY_") && line != "#define FOLEY_H";
        let is_plumbing = line.starts_with(['#', '{', ':']) || line.starts_with("extern");
        if line.is_empty() || is_plumbing && !is_define {
            continue;
        }
        if line.starts_with('}') {
            is_inside = false;
            continue;
        }
        let doc = std::mem::take(&mut doc).trim().to_owned();
        if is_inside {
            if let Some(Form::Enum(members) | Form::Struct(members)) =
                all.last_mut().map(|it| &mut it.form)
            {
                members.push(member(line.trim_end_matches([',', ';']), doc));
            }
            continue;
        }
        let words = Vec::from_iter(line.trim_end_matches(';').split(' '));
        let (name, form) = match words[..] {
            ["#define", name, ref value @ ..] => (name.into(), Form::Macro(value.join(" "))),
            ["enum", name] => (name.into(), Form::Enum(Vec::new())),
            ["typedef", "struct", name, "{"] => (name.into(), Form::Struct(Vec::new())),
            ["typedef", "struct", name, _] => (name.into(), Form::Opaque),
            // An enum's typedef for C23, beside the one for older C.
            ["typedef", "enum", _, _] => continue,
            ["typedef", kind, name] if !line.contains('(') => {
                (name.into(), Form::Alias(kind.into()))
            }
            ["typedef", gives, ..] => {
                let (name, rest) = line.split_once(")(").ok_or(line)?;
                let name = name.split_once("(*").ok_or(line)?.1;
                (name.into(), Form::Callback(gives.into(), parameters(rest)))
            }
            _ => {
                let (start, rest) = line.split_once('(').ok_or(line)?;
                let Member { name, kind, .. } = member(start, String::new());
                (name, Form::Function(kind, parameters(rest)))
            }
        };
        is_inside = matches!(form, Form::Enum(_) | Form::Struct(_));
        all.push(Declaration { doc, name, form });
    }
    Ok(all)
}
