//! Minus signs, and the words that may stand in for one: "a loss of 5" is a fair reading of -5.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lexicon::among;
use crate::answer::pattern;

/// What is written before a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Sign {
    #[default]
    None,
    /// A minus or not, as in `5-7` or `COVID-19`.
    Dash,
    /// An accountant's minus, or an aside.
    Bracket,
    Minus,
}

/// Each sign becomes a token of its own, since tokens leave hyphens out.
const TOKENS: [(&str, Sign); 3] = [("⊝", Sign::Dash), ("⊘", Sign::Bracket), ("⊖", Sign::Minus)];

static SIGNED: LazyLock<Regex> = LazyLock::new(|| pattern(r"([-−–—‐‑‒﹣－(△▲])( ?[$€£]? ?[0-9])"));
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\([0-9.,' $€£%]{1,30}\)"));
/// What a dash follows when it joins two things: `5 -7`, `5%-7%`, `5月-7月`, `COVID-19`.
static JOINED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:[0-9][%\p{Han}]? ?|[\p{L}--\p{Han}]|[-–—)\]])$"));
/// A whole cell such as `(1,234)`, `$ (5.2)`, `△5` or `45.00-`.
static ACCOUNTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^ *[$€£]? ?(?:\( ?[$€£]?([0-9][0-9., ']*%?) ?\) ?%?|[△▲]([0-9][0-9.,]*%?)",
        r"|([0-9][0-9.,]*[.,][0-9]+)-) *$",
    ))
});

/// How words start that name a negative amount.
static LACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:los[est]|deficit|shortfall|negativ|minus|below|debit|overdr|outflow|expense|discount",
        r"|убыт|потер|дефицит|минус|ниже|мороз|отрицат|отток|zarar|manfiy|verlust|fehlbetrag|defizit",
        r"|perte|déficit|négati|moins|pérdida|perd[ie]|menos|prejuízo|verlies|tekort|[亏损損负負赤零])",
    ))
});
/// Money that goes out, which a ledger shows with a minus and a person says without one.
static OUTLAY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:pa(?:y|id)|spen[dt]|expend|capex|cost|charge|fees?$|refund|withdr|used$|debt|owe[ds]?$",
        r"|(?:re)?purchas|bought|impair|depreci|amorti|deduct|долг|задолж|расход|затрат|потра[тч]|списа",
        r"|(?:за|о|у|вы)пла[тч]|xarajat|qarz|ausga|ausgegeben|kost|(?:be|ge)zahl|schuld|dépens|coût",
        r"|dette|gast[aoó]|pag[aoóu].{0,3}$|deuda|[欠付支])",
    ))
});
/// A move down.
static FALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:f[ae]ll|drop|declin|decreas|down|reduc|lower|less|fewer|shr[aiu]nk|s[lh]id|slip|cuts?$",
        r"|dip(?:s|ped)?$|plung|plummet|slump|tumbl|contract(?:ed|ion)|worse|behind|colder|smaller",
        r"|сни[зж]|сократ|сокращ|упал|паден|спад|меньше|уменьш|kamay|pasay|rückg|zurück|s[ai]nk",
        r"|gesunken|fiel|gefallen|weniger|niedriger|baiss|recul|chut|diminu|ca[íy]|baj[aó]|disminu",
        r"|descen|cal(?:o|at[oa])$|queda|caiu|daal|gedaald|[降减減跌少])",
    ))
});
static GAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:profit|gain|income|earn|surplus|positiv|plus|\+|above|r[io]se|gr[eo]w|increas|up$|higher",
        r"|прибыл|доход|рост|вырос|увелич|выше|плюс|foyda|gewinn|überschuss|stieg|gestiegen|anstieg",
        r"|bénéfice|hausse|augment|ganancia|beneficio|aument|subi|[盈增涨升])",
    ))
});

const CLAUSE_BREAKS: &str =
    ", ; ， ； and but while whereas despite although и а но und aber et mais y pero";
/// After one of these a number is a level, so "fell to 5" does not say -5.
const LEVELS: &str = "to from до auf von à 至 到";
/// Unless it follows one of these: "the fall amounted to 5".
const EQUALS: &str = "amounted amounts came comes equal up rückgang";

impl Sign {
    pub fn of(token: &str) -> Self {
        TOKENS.iter().find(|(known, _)| *known == token).map_or(Self::None, |(_, sign)| *sign)
    }

    fn token(self) -> &'static str {
        TOKENS.iter().find(|(_, sign)| *sign == self).map_or("", |(token, _)| token)
    }
}

/// `text` with a token in the place of whatever may be a sign.
pub(super) fn marked(text: &str) -> String {
    let text = text.replace(|c: char| Sign::of(c.encode_utf8(&mut [0; 4])) != Sign::None, " ");
    let replaced = SIGNED.replace_all(&text, |found: &Captures<'_>| {
        let (start, (_, [mark, digits])) = (found.get_match().start(), found.extract());
        let before = text.get(text.floor_char_boundary(start.saturating_sub(8))..start);
        let sign = match mark {
            "(" if !text.get(start..).is_some_and(|it| BRACKETED.is_match(it)) => Sign::Dash,
            "(" | "△" | "▲" => Sign::Bracket,
            "−" => Sign::Minus,
            "—" => Sign::Dash,
            _ if digits.starts_with(' ') || before.is_some_and(|it| JOINED.is_match(it)) => {
                Sign::Dash
            }
            _ => Sign::Minus,
        };
        format!("{}{digits}", sign.token())
    });
    replaced.into_owned()
}

/// A table's row, with a minus in each cell that is negative as accountants write it.
pub(super) fn with_plain_minuses(row: &str) -> String {
    let cells = row.split('\t').map(|cell| ACCOUNTED.replace(cell, "−$1$2$3"));
    cells.collect::<Vec<_>>().join("\t")
}

/// Whether any of these words speaks of a lack or a fall.
pub(super) fn speak_of_less(words: &[&str]) -> bool {
    words.iter().any(|word| LACK.is_match(word) || FALL.is_match(word))
}

/// The same, or of an outlay.
pub(super) fn speak_of_a_size(words: &[&str]) -> bool {
    !matches!(Drift::of(words), None | Some(Drift::Gain))
}

/// What the words of one sentence say about the signs of its numbers.
pub(super) struct Wording<'a> {
    words: &'a [&'a str],
    /// For each word, that of its clause, or of the sentence where the clause has none.
    drifts: Vec<Option<Drift>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Drift {
    Gain,
    Fall,
    Outlay,
    Lack,
}

impl Drift {
    /// The first kind that is found outweighs the rest: "profit fell" is a fall.
    fn of(words: &[&str]) -> Option<Self> {
        let kinds = [
            (&LACK, Self::Lack),
            (&OUTLAY, Self::Outlay),
            (&FALL, Self::Fall),
            (&GAIN, Self::Gain),
        ];
        let found = kinds.iter().find(|(starts, _)| words.iter().any(|word| starts.is_match(word)));
        found.map(|(_, drift)| *drift)
    }
}

impl<'a> Wording<'a> {
    pub fn of(words: &'a [&'a str]) -> Self {
        let whole = Drift::of(words);
        let clauses = words.split_inclusive(|word| among(CLAUSE_BREAKS, word));
        let drifts = clauses.flat_map(|it| std::iter::repeat_n(Drift::of(it).or(whole), it.len()));
        Self { words, drifts: drifts.collect() }
    }

    /// Whether they make the number at `at` negative. `None` if none points either way.
    pub fn around(&self, at: usize) -> Option<bool> {
        let before = self.words.get(..at)?.iter().rev().take(6);
        let mut before = before.filter(|word| !among("$ € £ about around", word));
        let previous = before.next().unwrap_or(&"\n");
        let is_a_level = among(LEVELS, previous) && !before.take(2).any(|it| among(EQUALS, it));
        Some(match (*self.drifts.get(at)?)? {
            Drift::Lack | Drift::Outlay => *previous != "+",
            Drift::Fall => *previous != "+" && !is_a_level,
            Drift::Gain => false,
        })
    }
}
