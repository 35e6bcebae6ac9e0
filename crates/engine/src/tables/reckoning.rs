//! Reads a plain English question, such as "total fuel by depot in March", as one query.
//!
//! A wrong figure is worse than none. So every word must be one that is known here or that the table
//! has, and "not", "last week" or "over 100" leave the question to a model or to SQL.

use std::cmp::Reverse;
use std::collections::HashSet;

use lazaret_tables::{Column, ColumnKind, Entry, Finding, Mention, Role, quoted, spaced_words};

use super::TableSet;
use super::choice::Choice;

/// Words that change nothing about which rows are meant.
const FILLER: &str = "what s is was are were the a an of for in on at to from during across and did do \
    does has have had we i our my me it this these there how all overall please give show tell with \
    which whose value amount money row table file sheet spreadsheet workbook column data entry entries record \
    get got make made take took";
/// They stand for a table's one column of money, or of numbers, whatever it is called.
const DEALINGS: &str = "spend spent spending pay paid cost earn earned sell sold receive received";
const NOT_QUANTITIES: &str = "id no nr number code ref year zip postcode phone";
const RATES: &str = "price rate unit balance";
const MONTHS: &str =
    "january february march april may june july august september october november december";

const SUM: &str = "total sum altogether much";
const COUNT: &str = "many count number";
const HIGH: &str = "highest largest biggest greatest maximum max most";
const LOW: &str = "lowest smallest minimum min least fewest";
/// Among groups, these are about totals.
const MOST: &str = "most least fewest";
const OPERATIONS: [&str; 6] = [SUM, COUNT, HIGH, LOW, MEAN, MEDIAN];
const MEAN: &str = "average mean";
const MEDIAN: &str = "median";
const GREATEST_FIRST: &str = "2 DESC, 1";
pub(super) const ROW_COUNT: &str = "count(*)";
const GROUPING: &str = "by per each every which";

pub(super) struct Reckoning {
    pub table: String,
    pub conditions: Vec<String>,
    pub aggregates: Vec<Aggregate>,
    pub group: Option<Group>,
    /// The clause that puts first the rows with the greatest or least value, if that is asked for.
    ranking: Option<String>,
}

pub(super) struct Aggregate {
    /// As in "the sum of …".
    pub title: String,
    sql: String,
}

pub(super) struct Group {
    pub title: String,
    sql: String,
    order: &'static str,
}

/// Why a question gave no query.
pub(super) enum Unreckoned {
    UnknownWords(Vec<String>),
    /// It names none of these columns of numbers, or several.
    WhichColumn(Vec<String>),
}

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// In lower case, and without a plural's ending.
fn words_of(text: &str) -> Vec<String> {
    let singular = |word: &str| match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        _ if among(FILLER, word) => word.to_owned(),
        (Some(stem), _) if stem.len() > 1 => format!("{stem}y"),
        (_, Some(stem)) if stem.len() > 2 && !stem.ends_with(['s', 'u']) => stem.to_owned(),
        _ => word.to_owned(),
    };
    spaced_words(text).replace(" add up ", " sum ").split_whitespace().map(singular).collect()
}

pub(super) fn asks_for_a_figure(question: &str) -> bool {
    words_of(question).iter().any(|word| is_an_operation(word) || among("spend spent", word))
}

fn is_an_operation(word: &str) -> bool {
    OPERATIONS.iter().any(|list| among(list, word))
}

/// A column's name without the unit that follows it: `Amount (£)`, `Weight [kg]`.
fn name_of(column: &Column) -> Vec<String> {
    words_of(column.name.split(['(', '[']).next().unwrap_or_default())
}

/// The words of a question that nothing has accounted for yet. A taken one is left empty.
struct Words(Vec<String>);

impl Words {
    fn find(&self, phrase: &[String]) -> Option<usize> {
        self.0.windows(phrase.len().max(1)).position(|words| words == phrase)
    }

    fn take(&mut self, phrase: &[String]) -> bool {
        let Some(start) = self.find(phrase) else { return false };
        self.0.iter_mut().skip(start).take(phrase.len()).for_each(String::clear);
        true
    }

    /// Takes `phrase` where it follows one of `openers`, and that word with it.
    fn take_after(&mut self, openers: &str, phrase: &[String]) -> bool {
        let with = |opener: &str| [&[opener.to_owned()], phrase].concat();
        !phrase.is_empty() && openers.split(' ').any(|opener| self.take(&with(opener)))
    }

    fn take_all(&mut self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let wanted = self.0.iter_mut().filter(|word| !word.is_empty() && is_wanted(word));
        wanted.map(std::mem::take).collect()
    }

    fn has_any(&self, list: &str) -> bool {
        self.0.iter().any(|word| among(list, word))
    }

    fn take_any(&mut self, list: &str) -> bool {
        !self.take_all(|word| among(list, word)).is_empty()
    }
}

impl TableSet {
    pub(super) fn reckon(
        &self,
        question: &str,
        choice: &Choice<'_>,
    ) -> Result<Reckoning, Unreckoned> {
        let (entry, parts) = (choice.entry, self.catalog.sources_of(choice.entry));
        let mut columns: Vec<_> =
            entry.table.columns.iter().filter(|it| it.role == Role::Own).collect();
        // "Net cost" takes its words before "Cost" can.
        columns.sort_by_key(|column| Reverse(name_of(column).len()));
        let (measures, labels) = columns.iter().partition(|column| is_a_measure(column, &parts));
        let mut reading = Reading { words: Words(words_of(question)), measures, labels };

        let conditions = reading.conditions(&choice.mentions);
        let mut group = reading.group();
        let is_least = reading.words.has_any(LOW);
        if let Some(group) = group.as_mut().filter(|_| is_least || reading.words.has_any(HIGH)) {
            group.order = if is_least { "2, 1" } else { GREATEST_FIRST };
        }
        let aggregates = reading.aggregates(group.is_some());

        let own = names_of(entry, &parts);
        reading.words.take_all(|word| among(FILLER, word) || own.contains(word));
        let mut unknown = reading.words.take_all(|_| true);
        unknown.extend(question.matches(['<', '>', '≠', '≤', '≥', '%']).map(String::from));
        if !unknown.is_empty() {
            return Err(Unreckoned::UnknownWords(unknown));
        }
        let (aggregates, ranking) = aggregates?;
        Ok(Reckoning { table: entry.name.clone(), conditions, aggregates, group, ranking })
    }
}

/// The words that name a table. Several read as one have those that all of them have.
fn names_of(entry: &Entry, parts: &[&Entry]) -> HashSet<String> {
    let of = |it: &Entry| HashSet::from_iter(words_of(&format!("{} {}", it.name, it.table.title)));
    let shared = parts.iter().map(|part| of(part)).reduce(|all, one| &all & &one);
    &of(entry) | &shared.unwrap_or_default()
}

/// Numbers that can be read two ways are text until they are settled. They count here, so that the
/// query's refusal tells the user how to settle them.
fn is_a_measure(column: &Column, parts: &[&Entry]) -> bool {
    let is_unsettled = |part: &&Entry| {
        part.table.notices.iter().any(|notice| {
            let about = notice.column.and_then(|index| part.table.columns.get(index));
            matches!(notice.finding, Finding::UnsettledNumbers { .. })
                && about.is_some_and(|about| about.name == column.name)
        })
    };
    (column.kind.is_numeric() || parts.iter().any(is_unsettled))
        && !name_of(column).last().is_some_and(|word| among(NOT_QUANTITIES, word))
}

impl Reckoning {
    pub fn rows(&self) -> String {
        self.select("*") + self.ranking.as_deref().unwrap_or_default()
    }

    pub fn only_counts(&self) -> bool {
        self.aggregates.iter().all(|aggregate| aggregate.sql == ROW_COUNT)
    }

    pub fn is_ranked(&self) -> bool {
        self.ranking.is_some()
    }

    pub fn select(&self, what: &str) -> String {
        let filter = if self.conditions.is_empty() { "" } else { " WHERE " };
        format!(
            "SELECT {what} FROM {}{filter}{}",
            quoted(&self.table),
            self.conditions.join(" AND ")
        )
    }

    pub fn sql(&self) -> String {
        self.sql_by(self.group.as_ref())
    }

    pub fn sql_by(&self, group: Option<&Group>) -> String {
        let figures: Vec<_> = self.aggregates.iter().map(|it| it.sql.as_str()).collect();
        let figures = figures.join(", ");
        match group {
            Some(Group { sql, order, .. }) => {
                format!("{} GROUP BY 1 ORDER BY {order}", self.select(&format!("{sql}, {figures}")))
            }
            None => self.select(&figures),
        }
    }
}

impl Group {
    pub fn by(column: &Column) -> Self {
        Self { title: quoted(&column.name), sql: quoted(&column.name), order: GREATEST_FIRST }
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// A question, as it is read against one table's columns.
struct Reading<'a> {
    words: Words,
    measures: Vec<&'a Column>,
    labels: Vec<&'a Column>,
}

impl<'a> Reading<'a> {
    /// The table's one column of dates.
    fn date(&self) -> Option<String> {
        let is_a_date = |it: &&&Column| matches!(it.kind, ColumnKind::Date | ColumnKind::Timestamp);
        only(self.labels.iter().filter(is_a_date)).map(|column| quoted(&column.name))
    }

    fn conditions(&mut self, mentions: &[Mention]) -> Vec<String> {
        for mention in mentions {
            for value in &mention.values {
                let (name, value) = (words_of(&mention.column), words_of(value));
                // "Status open" and "the Hull depot" name the column too.
                let spellings = [[&name[..], &value].concat(), [&value[..], &name].concat(), value];
                spellings.iter().any(|words| self.words.take(words));
            }
        }
        let month = |word: &str| {
            let is_named = |name: &str| name == word || word.len() == 3 && name.starts_with(word);
            MONTHS.split(' ').position(is_named).map(|index| index + 1)
        };
        let year = |word: &str| word.parse().ok().filter(|year| (1900..2100).contains(year));
        let quarter =
            |word: &str| word.strip_prefix('q')?.parse().ok().filter(|it| (1..=4).contains(it));
        let period = [
            self.period("year", year),
            self.period("quarter", quarter),
            self.period("month", month),
        ];
        mentions.iter().map(Mention::condition).chain(period.into_iter().flatten()).collect()
    }

    /// One of each unit at most: two may be a list or a range.
    fn period(&mut self, unit: &str, read: impl Fn(&str) -> Option<usize>) -> Option<String> {
        let (date, value) =
            (self.date()?, only(self.words.0.iter().filter_map(|word| read(word)))?);
        self.words.take_all(|word| read(word).is_some());
        Some(format!("{unit}({date}) = {value}"))
    }

    /// Only a label makes groups: "per ticket", of a column of tickets sold, asks for a ratio.
    fn group(&mut self) -> Option<Group> {
        let named = self.labels.iter().find(|it| self.words.take_after(GROUPING, &name_of(it)));
        if let Some(column) = named {
            return Some(Group::by(column));
        }
        let date = self.date()?;
        let (unit, pattern) = [("day", "%Y-%m-%d"), ("month", "%Y-%m"), ("year", "%Y")]
            .into_iter()
            .find(|(unit, _)| self.words.take_after(GROUPING, &words_of(unit)))?;
        let sql = format!("strftime('{pattern}', {date}) AS {unit}");
        Some(Group { title: unit.into(), sql, order: "1" })
    }

    /// The measures that are named in full, or else by a word of their names.
    fn named_measures(&mut self) -> Vec<&'a Column> {
        let mut named = self.measures.clone();
        named.retain(|column| self.words.take(&name_of(column)));
        if named.is_empty() {
            let tells = |column: &Column, word: &str| {
                !is_an_operation(word)
                    && word.len() > 3
                    && name_of(column).iter().any(|it| it == word)
            };
            named.extend(
                self.measures.iter().filter(|it| self.words.0.iter().any(|word| tells(it, word))),
            );
            self.words.take_all(|word| named.iter().any(|column| tells(column, word)));
        }
        named
    }

    /// The measure that a question which names none must mean.
    fn implied_measure(&self, deals: bool) -> Option<&'a Column> {
        let is_money = |column: &&Column| {
            column
                .unit
                .as_deref()
                .is_some_and(|unit| unit != "%" && !unit.contains(char::is_lowercase))
                && !name_of(column).iter().any(|word| among(RATES, word))
        };
        let measures = || self.measures.iter().copied();
        only(measures()).or_else(|| only(measures().filter(is_money)).filter(|_| deals))
    }

    /// What is to be computed, and the [`Reckoning::ranking`].
    fn aggregates(
        &mut self,
        is_grouped: bool,
    ) -> Result<(Vec<Aggregate>, Option<String>), Unreckoned> {
        let counted =
            |it: &&&Column| self.words.take_after("many different distinct unique", &name_of(it));
        let distinct = self.labels.iter().find(counted).map(|column| quoted(&column.name));
        let (named, most) = (self.named_measures(), self.words.has_any(MOST));
        let [sum, count, high, low, mean, median] =
            OPERATIONS.map(|list| self.words.take_any(list));
        let deals = self.words.take_any(DEALINGS);

        let counts_groups = is_grouped && most && !(sum || deals);
        if named.is_empty() && (count || counts_groups) && !(mean || median) {
            let (title, sql) = match distinct {
                Some(it) => {
                    (format!("number of different values of {it}"), format!("count(DISTINCT {it})"))
                }
                None => ("number of rows".into(), ROW_COUNT.into()),
            };
            return Ok((vec![Aggregate { title, sql }], None));
        }
        let measure =
            if named.is_empty() { self.implied_measure(deals) } else { only(named.into_iter()) };
        let Some(measure) = measure.filter(|_| distinct.is_none()).map(|it| quoted(&it.name))
        else {
            return Err(Unreckoned::WhichColumn(
                self.measures.iter().map(|it| quoted(&it.name)).collect(),
            ));
        };
        // "Which depot has the highest cost" may mean its total or its one greatest row, and gets both.
        let only_orders = is_grouped && (most || sum || mean || median);
        let (high, low) = (high && !only_orders, low && !only_orders);
        let functions = [
            ("average", "avg", mean),
            ("median", "median", median),
            ("sum", "sum", sum || !(mean || median) && (is_grouped || !(high || low))),
            ("greatest value", "max", high),
            ("least value", "min", low),
        ];
        let aggregates = functions.into_iter().filter(|(.., is_wanted)| *is_wanted).map(
            |(title, function, _)| Aggregate {
                title: format!("{title} of {measure}"),
                sql: format!("{function}({measure})"),
            },
        );
        let direction = if high { "DESC" } else { "NULLS LAST" };
        Ok((
            aggregates.collect(),
            (high || low).then(|| format!(" ORDER BY {measure} {direction}")),
        ))
    }
}
