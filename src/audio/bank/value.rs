//! What a bank says, whether it comes from a file or from code.

use toml::de::{DeTable, DeValue};

/// Where something was written: a file's number, and a byte in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub file: u32,
    pub byte: u32,
}

#[derive(Clone, Debug)]
pub(super) enum Data {
    Flag(bool),
    Number(f64),
    Text(Box<str>),
    List(Vec<Value>),
    Table(Table),
}

/// What a key in a [`Table`] holds: a flag, a number, text, a list or another table.
#[derive(Clone, Debug)]
pub struct Value {
    pub(super) data: Data,
    pub(super) at: Place,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: Box<str>,
    pub at: Place,
    pub value: Value,
}

/// A bank, or a part of one, made in code. It takes the same keys as the file.
///
/// ```
/// use foley::audio::Sound;
/// use foley::audio::bank::{Bank, Table};
///
/// let click = Sound::from_samples(48_000, 1, &[0.0, 0.5, 0.0])?;
/// let event = Table::new().set("sound", "click").set("pitch", [0.9, 1.1]);
/// let bank = Table::new().set("version", 1).set("events", Table::new().set("click", event));
/// let bank = Bank::options().sound("click", &click).build(&bank)?;
/// assert_eq!(bank.events().collect::<Vec<_>>(), ["click"]);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Table(pub(super) Vec<Field>);

impl Table {
    /// A table with no keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a key. Giving one twice is a mistake, as it is in a file.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.push(Field { name: key.into(), at: Place::default(), value: value.into() });
        self
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|field| &*field.name == key).map(|field| &field.value)
    }

    /// Its keys stay in the file's order.
    pub(super) fn from_toml(table: &DeTable, file: u32) -> Self {
        let fields = table.iter().map(|(name, value)| Field {
            name: name.get_ref().as_ref().into(),
            at: Place { file, byte: name.span().start as u32 },
            value: Value::from_toml(value, file),
        });
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_key(|field| field.at.byte);
        Self(fields)
    }
}

impl Value {
    fn from_toml(value: &toml::Spanned<DeValue>, file: u32) -> Self {
        let data = match value.get_ref() {
            DeValue::Boolean(flag) => Data::Flag(*flag),
            DeValue::Integer(it) => Data::Number(
                i64::from_str_radix(it.as_str(), it.radix()).map_or(f64::NAN, |it| it as f64),
            ),
            DeValue::Float(it) => Data::Number(it.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::String(text) => Data::Text(text.as_ref().into()),
            DeValue::Datetime(date) => Data::Text(date.to_string().into()),
            DeValue::Array(items) => {
                Data::List(items.iter().map(|item| Self::from_toml(item, file)).collect())
            }
            DeValue::Table(table) => Data::Table(Table::from_toml(table, file)),
        };
        Self { data, at: Place { file, byte: value.span().start as u32 } }
    }
}

macro_rules! values {
    ($([$($generics:tt)*] $from:ty => |$it:ident| $data:expr;)*) => {$(
        impl<$($generics)*> From<$from> for Value {
            fn from($it: $from) -> Self {
                Self { data: $data, at: Place::default() }
            }
        }
    )*};
}

values! {
    [] bool => |it| Data::Flag(it);
    [] i32 => |it| Data::Number(it.into());
    [] f32 => |it| Data::Number(it.into());
    [] f64 => |it| Data::Number(it);
    [] &str => |it| Data::Text(it.into());
    [] String => |it| Data::Text(it.into());
    [] Table => |it| Data::Table(it);
    [T: Into<Value>] Vec<T> => |it| Data::List(it.into_iter().map(Into::into).collect());
    [T: Into<Value>, const N: usize] [T; N] => |it| Data::List(it.map(Into::into).into());
}
