//! The header in C#: public ids, enums and structs with C#'s names, and internal functions.

use std::fmt::Write;

use heck::{ToShoutySnakeCase, ToUpperCamelCase};

use crate::Result;
use crate::declarations::{Declaration, Form, Member};

/// These lie in memory as C#'s own types do.
const NUMERICS: [(&str, &str); 3] =
    [("FoleyVec3", "Vector3"), ("FoleyQuat", "Quaternion"), ("FoleyMatrix", "Matrix4x4")];

const RENAMED: [(&str, &str); 9] = [
    ("char", "byte"),
    ("uint8_t", "byte"),
    ("uint32_t", "uint"),
    ("int32_t", "int"),
    ("uint64_t", "ulong"),
    ("size_t", "nuint"),
    ("FoleyBool", "uint"),
    ("FoleyEvent", "EngineEvent"),
    ("FoleyResult", "ErrorKind"),
];

/// The hand-written layer has its own ways to say these.
const INTERNAL: [&str; 13] = [
    "FoleyOptionalFloat",
    "FoleyOptionalInt",
    "FoleyOptionalVec3",
    "FoleyFileCallbacks",
    "FoleyEffectCallbacks",
    "FoleyPoolCallbacks",
    "FoleySetting",
    "FoleyParamSpec",
    "FoleyTriangles",
    "FoleyRoom",
    "FoleyInspectOptions",
    "FoleyMeshList",
    "FoleySkinLayout",
];

struct Writer<'a> {
    declarations: &'a [Declaration],
    out: String,
}

fn renamed(name: &str) -> &str {
    let known = NUMERICS.iter().chain(&RENAMED).find(|it| it.0 == name);
    known.map_or(name.trim_start_matches("Foley"), |it| it.1)
}

fn bare(kind: &str) -> String {
    kind.replace("const", "").replace(['*', ' '], "")
}

impl Writer<'_> {
    fn form_of(&self, kind: &str) -> Option<&Form> {
        self.declarations.iter().find(|it| it.name == bare(kind)).map(|it| &it.form)
    }

    /// A type as it lies in memory.
    fn raw(&self, kind: &str) -> String {
        let depth = kind.matches('*').count();
        match self.form_of(kind) {
            Some(Form::Callback(..)) => "IntPtr".into(),
            _ if bare(kind) == "void" && depth > 0 => "IntPtr".to_owned() + &"*".repeat(depth - 1),
            Some(Form::Opaque) => "IntPtr".to_owned() + &"*".repeat(depth - 1),
            _ => renamed(&bare(kind)).to_owned() + &"*".repeat(depth),
        }
    }

    fn parameter(&self, function: &str, Member { name, kind, .. }: &Member) -> String {
        let (is_out, ours) = (name.starts_with("out"), bare(kind));
        let kind = match (self.form_of(kind), kind.as_str()) {
            (_, "const char *") => "[MarshalAs(UnmanagedType.LPUTF8Str)] string?".into(),
            (_, "FoleyBool") => "bool".into(),
            (_, "FoleyBool *") => "out bool".into(),
            (Some(Form::Callback(..)), _) => format!("{}?", renamed(&ours)),
            (Some(Form::Opaque), _) if is_out => format!("out {}", renamed(&ours)),
            (Some(Form::Opaque), _) if !function.ends_with("_destroy") => renamed(&ours).into(),
            _ if is_out => format!("out {}", renamed(&ours)),
            _ => self.raw(kind),
        };
        format!("{kind} @{name}")
    }

    fn doc(&mut self, indent: &str, doc: &str) -> Result<()> {
        let doc = doc.replace('&', "&amp;").replace('<', "&lt;").replace('\n', " ");
        let marked = doc.split('`').enumerate().map(|(at, part)| match at % 2 {
            0 => part.to_owned(),
            _ => format!("<c>{part}</c>"),
        });
        Ok(writeln!(self.out, "{indent}/// <summary>{}</summary>", String::from_iter(marked))?)
    }

    fn id(&mut self, name: &str) -> Result<()> {
        let text = include_str!("id.cs.txt").replace("NAME", name);
        Ok(self.out.write_str(&text)?)
    }

    fn field(&mut self, access: &str, Member { doc, name, kind }: &Member) -> Result<()> {
        let (raw, public) = (self.raw(kind), name.to_upper_camel_case());
        let optional = |kind: &str| {
            let get = format!("@{name}.is_set != 0 ? @{name}.value : null");
            let set = format!(
                "new {raw} {{ is_set = value.HasValue ? 1u : 0u, value = value.GetValueOrDefault() }}"
            );
            Some((format!("{kind}?"), get, set))
        };
        let property = match kind.as_str() {
            "FoleyBool" => Some(("bool".into(), format!("@{name} != 0"), "value ? 1u : 0u".into())),
            "FoleyOptionalFloat" => optional("float"),
            "FoleyOptionalInt" => optional("uint"),
            "FoleyOptionalVec3" => optional("Vector3"),
            _ => None,
        };
        let is_hidden = kind.contains('*') || kind == "size_t" || name == "reserved";
        if is_hidden || property.is_some() || access == "internal" {
            writeln!(self.out, "        internal {raw} @{name};")?;
        }
        if is_hidden || access == "internal" {
            return Ok(());
        }
        self.doc("        ", if doc.is_empty() { &public } else { doc })?;
        match property {
            Some((kind, get, set)) => writeln!(
                self.out,
                "        public {kind} {public} {{ readonly get => {get}; set => @{name} = {set}; }}"
            ),
            None => writeln!(self.out, "        public {raw} {public};"),
        }?;
        Ok(())
    }

    fn declare(&mut self, Declaration { doc, name, form }: &Declaration) -> Result<()> {
        let access = if INTERNAL.contains(&name.as_str()) { "internal" } else { "public" };
        let ours = renamed(name);
        match form {
            Form::Struct(_) if NUMERICS.iter().any(|it| it.0 == name) => return Ok(()),
            Form::Struct(_) | Form::Enum(_) | Form::Callback(..) => self.doc("    ", doc)?,
            _ => return Ok(()),
        }
        match form {
            Form::Struct(fields) if fields[0].name == "bits" => self.id(ours)?,
            Form::Struct(fields) => {
                writeln!(self.out, "    [StructLayout(LayoutKind.Sequential)]")?;
                writeln!(self.out, "    {access} unsafe partial struct {ours}\n    {{")?;
                fields.iter().try_for_each(|field| self.field(access, field))?;
                writeln!(self.out, "    }}")?;
            }
            Form::Enum(variants) => {
                writeln!(self.out, "    {access} enum {ours} : uint\n    {{")?;
                for it in variants {
                    let own = it.name.strip_prefix(&name.to_shouty_snake_case());
                    let own = own.unwrap_or(
                        it.name.trim_start_matches("FOLEY_").trim_start_matches("ERROR"),
                    );
                    self.doc("        ", &it.doc)?;
                    writeln!(self.out, "        {} = {},", own.to_upper_camel_case(), it.kind)?;
                }
                writeln!(self.out, "    }}")?;
            }
            Form::Callback(gives, takes) => {
                let takes = takes.iter().map(|it| format!("{} @{}", self.raw(&it.kind), it.name));
                let (gives, takes) = (self.raw(gives), Vec::from_iter(takes).join(", "));
                writeln!(self.out, "    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]")?;
                writeln!(self.out, "    internal unsafe delegate {gives} {ours}({takes});")?;
            }
            _ => {}
        }
        Ok(writeln!(self.out)?)
    }

    fn import(&mut self, Declaration { name, form, .. }: &Declaration) -> Result<()> {
        match form {
            Form::Macro(value) if !value.contains('{') => {
                writeln!(self.out, "        internal const uint {name} = {value};")?;
            }
            Form::Function(gives, takes) => {
                let takes =
                    Vec::from_iter(takes.iter().map(|it| self.parameter(name, it))).join(", ");
                let gives = self.raw(gives);
                writeln!(
                    self.out,
                    "\n        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]"
                )?;
                writeln!(self.out, "        internal static extern {gives} {name}({takes});")?;
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn write(declarations: &[Declaration]) -> Result<String> {
    let mut writer = Writer { declarations, out: include_str!("start.cs.txt").into() };
    declarations.iter().try_for_each(|it| writer.declare(it))?;
    writer.out += "    internal static unsafe partial class Native\n    {\n";
    declarations.iter().try_for_each(|it| writer.import(it))?;
    Ok(writer.out + "    }\n}\n")
}
