//! When a transition may be taken: the words, and the tests that they come to.

use super::ids::ParamKind;
use crate::Result;
use crate::animation::MarkerId;
use crate::error::error;

const MOST_WAYS: usize = 64;
const MOST_DEPTH: usize = 16;
const MOST_WORDS: usize = 2_048;

/// Lists of conditions. It holds if all of any one list do.
pub(crate) type Ways = Vec<Vec<Condition>>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Param(usize),
    /// It is 1 while a range of this name is open.
    Range(MarkerId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    pub subject: Subject,
    pub test: Test,
    pub value: f64,
}

impl Condition {
    pub fn param(&self) -> Option<usize> {
        if let Subject::Param(param) = self.subject { Some(param) } else { None }
    }

    #[inline]
    pub fn holds_at(&self, param: f64) -> bool {
        match self.test {
            Test::Less => param < self.value,
            Test::AtMost => param <= self.value,
            Test::Equal => param == self.value,
            Test::Unequal => param != self.value,
            Test::AtLeast => param >= self.value,
            Test::Greater => param > self.value,
        }
    }

    /// Whether it holds anywhere from one value to another.
    #[inline]
    pub fn holds_between(&self, [a, b]: [f64; 2]) -> bool {
        self.holds_at(a)
            || self.holds_at(b)
            || self.holds_at(self.value.max(a.min(b)).min(a.max(b)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Test {
    const SIGNS: [(&str, Self); 7] = [
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("<", Self::Less),
        (">", Self::Greater),
        ("=", Self::Equal),
    ];

    fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }
}

/// How the names in a condition are found.
pub(super) struct Names<'a> {
    pub param: &'a dyn Fn(&str) -> Result<(usize, ParamKind)>,
    pub range: &'a dyn Fn(&str) -> Result<MarkerId>,
}

/// The ways in which both hold.
pub(super) fn both(a: &Ways, b: &Ways) -> Result<Ways> {
    limited(a.iter().flat_map(|a| b.iter().map(|b| [&a[..], b].concat())).collect())
}

fn limited(ways: Ways) -> Result<Ways> {
    match ways.len() <= MOST_WAYS {
        true => Ok(ways),
        false => Err(error!(TooLarge, "a condition can hold in more than {MOST_WAYS} ways")),
    }
}

impl Names<'_> {
    pub fn parse(&self, text: &str) -> Result<Ways> {
        // A parameter's name may have brackets or an "or" in it, so the plainest reading goes first.
        let text = text.replace("&&", " and ");
        let words = Vec::from_iter(text.split_whitespace());
        let plain = words.split(|word| *word == "and").map(|words| self.compare(&words.join(" ")));
        if let Ok(all) = plain.collect() {
            return Ok(vec![all]);
        }
        let spaced = text.replace("||", " or ").replace('(', " ( ").replace(')', " ) ");
        let spaced = spaced.replace('!', " not ").replace(" not =", "!=");
        let words = Vec::from_iter(spaced.split_whitespace());
        if words.len() > MOST_WORDS {
            return Err(error!(TooLarge, "a condition has more than {MOST_WORDS} words"));
        }
        let mut rest = &words[..];
        let ways = self.joined("or", &mut rest, false, 0)?;
        match rest.first() {
            None => Ok(ways),
            Some(word) => Err(error!(Malformed, "\"{text}\" has a \"{word}\" out of place")),
        }
    }

    /// Reads what is joined by "or", or by "and", which binds more tightly.
    fn joined(&self, by: &str, rest: &mut &[&str], negated: bool, depth: usize) -> Result<Ways> {
        let next = |rest: &mut &[&str]| match by {
            "or" => self.joined("and", rest, negated, depth),
            _ => self.term(rest, negated, depth),
        };
        let mut ways = next(rest)?;
        while rest.first() == Some(&by) {
            *rest = &rest[1..];
            let more = next(rest)?;
            let needs_both = (by == "and") != negated;
            ways = if needs_both { both(&ways, &more) } else { limited([ways, more].concat()) }?;
        }
        Ok(ways)
    }

    fn term(&self, rest: &mut &[&str], negated: bool, depth: usize) -> Result<Ways> {
        if depth > MOST_DEPTH {
            return Err(error!(TooLarge, "a condition nests more than {MOST_DEPTH} deep"));
        }
        match **rest {
            ["not", ref after @ ..] => {
                *rest = after;
                self.term(rest, !negated, depth + 1)
            }
            ["(", ref after @ ..] => {
                *rest = after;
                let ways = self.joined("or", rest, negated, depth + 1)?;
                let after = rest.strip_prefix(&[")"]);
                *rest = after.ok_or_else(|| error!(Malformed, "a bracket is not closed"))?;
                Ok(ways)
            }
            _ => {
                let count =
                    rest.iter().take_while(|it| !["and", "or", "(", ")"].contains(it)).count();
                let words;
                (words, *rest) = rest.split_at(count);
                let tests = self.atom(&words.join(" "))?;
                let opposite = |it: &Condition| vec![Condition { test: it.test.negated(), ..*it }];
                Ok(if negated { tests.iter().map(opposite).collect() } else { vec![tests] })
            }
        }
    }

    fn atom(&self, text: &str) -> Result<Vec<Condition>> {
        if text.is_empty() {
            return Err(error!(
                Malformed,
                "a condition is missing beside an \"and\", \"or\" or \"not\""
            ));
        } else if let Some(name) = text.strip_prefix("in ") {
            let subject = Subject::Range((self.range)(name)?);
            return Ok(vec![Condition { subject, test: Test::Equal, value: 1.0 }]);
        }
        match text.split('<').collect::<Vec<_>>()[..] {
            [low, middle, high] => {
                let (sign, name) = middle.strip_prefix('=').map_or((">", middle), |it| (">=", it));
                let tests = [format!("{name} {sign} {low}"), format!("{name} <{high}")];
                tests.iter().map(|test| self.compare(test)).collect()
            }
            _ => Ok(vec![self.compare(text)?]),
        }
    }

    fn compare(&self, text: &str) -> Result<Condition> {
        let comparison =
            Test::SIGNS.iter().find_map(|(sign, test)| Some((text.split_once(sign)?, *test)));
        let (name, test, value) =
            match (comparison, text.strip_prefix("not ").or(text.strip_prefix('!'))) {
                (Some(((name, value), test)), _) => (name, test, value.trim()),
                (None, Some(name)) => (name, Test::Equal, "false"),
                (None, None) => (text, Test::Equal, "true"),
            };
        let (param, kind) = (self.param)(name.trim())?;
        // Floats are compared as the `f32`s that the game sets.
        let (value, wanted) = match kind {
            ParamKind::Float => (value.parse::<f32>().ok().map(f64::from), "a number"),
            ParamKind::Int => (value.parse().ok(), "a number"),
            ParamKind::Bool | ParamKind::Trigger => {
                (value.parse::<bool>().ok().map(f64::from), "true or false")
            }
        };
        match value.filter(|value| value.is_finite()) {
            Some(value) => Ok(Condition { subject: Subject::Param(param), test, value }),
            None => Err(error!(InvalidArgument, "\"{text}\" must compare with {wanted}")),
        }
    }
}
