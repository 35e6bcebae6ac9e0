//! The words that numbers are written with, in English, Russian, Uzbek, German, French, Spanish
//! and Chinese.

use std::collections::HashMap;
use std::sync::LazyLock;

const CARDINALS: &str = "
    0 zero ноль нуль nol cero zéro 零
    1 one один одна одно одного одной bir ein eins un une uno una 一
    2 two два две двух двум двумя ikki zwei deux dos 二 两
    3 three три трех трем тремя uch drei trois tres 三
    4 four четыре четырех четырем to'rt vier quatre cuatro 四
    5 five пять пяти besh fünf cinq cinco 五
    6 six шесть шести olti sechs seis 六
    7 seven семь семи yetti sieben sept siete 七
    8 eight восемь восьми sakkiz acht huit ocho 八
    9 nine девять девяти to'qqiz neun neuf nueve 九
    10 ten десять десяти o'n zehn dix diez
    11 eleven одиннадцать одиннадцати elf onze once
    12 twelve двенадцать двенадцати zwölf douze doce
    13 thirteen тринадцать тринадцати dreizehn treize trece
    14 fourteen четырнадцать четырнадцати vierzehn quatorze catorce
    15 fifteen пятнадцать пятнадцати fünfzehn quinze quince
    16 sixteen шестнадцать шестнадцати sechzehn seize dieciséis
    17 seventeen семнадцать семнадцати siebzehn diecisiete
    18 eighteen восемнадцать восемнадцати achtzehn dieciocho
    19 nineteen девятнадцать девятнадцати neunzehn diecinueve
    20 twenty двадцать двадцати yigirma zwanzig vingt vingts veinte
    30 thirty тридцать тридцати o'ttiz dreißig trente treinta
    40 forty сорок сорока qirq vierzig quarante cuarenta
    50 fifty пятьдесят пятидесяти ellik fünfzig cinquante cincuenta
    60 sixty шестьдесят шестидесяти oltmish sechzig soixante sesenta
    70 seventy семьдесят семидесяти yetmish siebzig setenta
    80 eighty восемьдесят восьмидесяти sakson achtzig ochenta
    90 ninety девяносто девяноста to'qson neunzig noventa
    100 сто ста cien
    200 двести двухсот doscientos
    300 триста трехсот trescientos
    400 четыреста четырехсот cuatrocientos
    500 пятьсот пятисот quinientos
    600 шестьсот шестисот seiscientos
    700 семьсот семисот setecientos
    800 восемьсот восьмисот ochocientos
    900 девятьсот девятисот novecientos";

const MULTIPLIERS: &str = "
    10 十
    12 dozen
    100 hundred yuz hundert cent ciento 百
    1000 thousand тысяча тысячи тысяч тысячу тыс ming tausend mille mil 千
    10000 万
    100000 lakh
    1000000 million миллион миллиона миллионов млн millionen millions millón millones mln mio
    10000000 crore
    100000000 亿
    1000000000 billion миллиард миллиарда миллиардов млрд milliard milliarde milliarden milliards mrd mlrd
    1000000000000 trillion триллион триллиона триллионов трлн";

/// Multipliers only straight after digits.
const SUFFIXES: &str = "
    1000 k
    1000000 m mn mm
    1000000000 b bn
    1000000000000 tn";

/// A source's word that an answer may give in digits.
const IMPLIED: &str = "
    1 first
    2 second twice double both
    3 third
    4 fourth
    5 fifth
    6 sixth
    7 seventh
    8 eighth
    9 ninth
    10 tenth
    11 eleventh
    12 twelfth noon
    50 half";

const MONTHS: &str = "
    1 january jan января январь
    2 february feb февраля февраль
    3 march mar марта март
    4 april apr апреля апрель
    5 may мая май
    6 june jun июня июнь
    7 july jul июля июль
    8 august aug августа август
    9 september sep sept сентября сентябрь
    10 october oct октября октябрь
    11 november nov ноября ноябрь
    12 december dec декабря декабрь";

/// Number words of other languages that mean something else in English.
pub(super) const ALSO_ENGLISH: &str = "once seize sept elf dos quince nol cent mil ming";
pub(super) const ENGLISH: &str = "the is are was were of and to in it for per";
/// Multipliers that are a number even with none before them.
pub(super) const STAND_ALONE: &str = "hundred thousand million billion trillion dozen тысяча тысячу миллион миллиард hundert tausend 十";
pub(super) const CONNECTORS: &str = "and y et und";
pub(super) const HEDGES: &str = "about around roughly approximately approx nearly almost over under than some circa ~ ≈ около примерно почти более свыше taxminan etwa rund knapp environ près aproximadamente casi 约";
pub(super) const PAGES: &str =
    "page pages p pp slide slides стр страница странице слайд слайде seite página bet";
pub(super) const PERCENT: &str = "% percent per процентов процента процент prozent foiz";
pub(super) const SOURCES: &str = "sources documents files contracts agreements reports versions источника источников документа документов договора";
/// After a number, these show that it does not count the items of a list.
pub(super) const UNITS: &str = "% $ € £ percent per am pm minutes hours days weeks months years dollars euros pounds usd eur часа часов дня дней недели месяца месяцев года лет рублей";

type Table = LazyLock<HashMap<&'static str, u64>>;

fn table(text: &'static str) -> HashMap<&'static str, u64> {
    let entries = text.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        let value: u64 = words.next()?.parse().ok()?;
        Some(words.map(move |word| (word, value)))
    });
    entries.flatten().collect()
}

pub(super) static CARDINAL: Table = LazyLock::new(|| table(CARDINALS));
pub(super) static MULTIPLIER: Table = LazyLock::new(|| table(MULTIPLIERS));
pub(super) static SUFFIX: Table = LazyLock::new(|| table(SUFFIXES));
pub(super) static MONTH: Table = LazyLock::new(|| table(MONTHS));
pub(super) static IMPLIES: Table = LazyLock::new(|| table(IMPLIED));

pub(super) fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// A German number, which is written as one word, such as `zweihundertvierundzwanzig`.
pub(super) fn compound(word: &str) -> Option<u64> {
    let part = |part: &str| CARDINAL.get(part).copied().or_else(|| compound(part));
    if word.len() > 80 {
        return None;
    }
    for (name, size) in [("tausend", 1000), ("hundert", 100)] {
        if let Some((before, after)) = word.split_once(name) {
            let before = if before.is_empty() { 1 } else { part(before)? };
            let after = if after.is_empty() { 0 } else { part(after)? };
            return before.checked_mul(size)?.checked_add(after);
        }
    }
    let (units, tens) = word.split_once("und")?;
    Some(CARDINAL.get(units)? + CARDINAL.get(tens)?)
}
